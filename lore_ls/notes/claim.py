"""The fields that make a note a claim: its citations, and what people have said of it since."""

import re
from collections.abc import Mapping
from typing import Any, Literal, get_args

from lore_ls.frozen import frozen

Category = Literal["decision", "gotcha", "procedure", "style", "preference", "fact"]
Adoption = Literal["current", "not_adopted"]

CATEGORIES: tuple[Category, ...] = get_args(Category)
ADOPTIONS: tuple[Adoption, ...] = get_args(Adoption)

# Other Lore tools show only the Markdown, where a declined approach would read as advice.
NOT_ADOPTED = "Not adopted: "

INSIDERS = ("owner", "member", "collaborator")
STRANGER = "none"
"""The association of a commit's author. Release 0.1.0 withholds by this too, though it does not know the source."""
_SENTENCE_END = r"(?<=[\w)`'\"]{2}[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.) (?=[A-Z`])"


@frozen
class Citation:
    quote: str
    source: str = "session"
    """`session`, `pull-request`, `commit`, `comment` or `document`."""
    origin: str | None = None
    """The session's id, `OWNER/REPO#NUMBER`, a commit or a path. Citations with the same one are not independent."""
    ref: str | None = None
    """The event or URL within the origin."""
    actor: str | None = None
    """`user`, `agent` or `tool`."""
    login: str | None = None
    association: str | None = None
    """The speaker's relation to the repository, as GitHub names it."""
    date: str | None = None
    added: str | None = None
    """The day on which it was added to an existing claim, whose wording therefore does not rest on it."""

    @property
    def is_outsider(self) -> bool:
        if self.association is None:
            return self.source in ("pull-request", "commit")
        return self.association.lower() not in INSIDERS


@frozen
class Correction:
    text: str
    by: str | None = None
    date: str | None = None


@frozen
class Provenance:
    via: str | None = None
    """What made the claim: `compile`, `import-prs`, `scan` or the name of another tool."""
    model: str | None = None
    made_from: str | None = None
    """Keys with spaces between, by which `scan` knows its source again once the claim is edited or forgotten."""

    @property
    def source_keys(self) -> set[str]:
        return set((self.made_from or "").split())


@frozen
class Claim:
    """The extra fields of a note that is a claim. The statement itself is the note's title and body."""

    category: Category = "fact"
    adoption: Adoption = "current"
    action: str | None = None
    """What to do; for what was not adopted, what to do instead."""
    cues: tuple[str, ...] = ()
    accepted: str | None = None
    """When and by whom: `2026-03-01 by NAME`. Without it the claim is unreviewed."""
    conflicts: tuple[str, ...] = ()
    """The ids of claims that it disagrees with. Only one of the two names the other."""
    supersedes: tuple[str, ...] = ()
    corrections: tuple[Correction, ...] = ()
    citations: tuple[Citation, ...] = ()
    provenance: Provenance = Provenance()

    @property
    def is_withheld(self) -> bool:
        """Whether agents are denied it, because it rests on an outsider's words and no person has accepted it."""
        return not self.accepted and any(one.is_outsider and not one.added for one in self.citations)

    @property
    def vetted_citations(self) -> tuple[Citation, ...]:
        """The citations without those that outsiders added later, which accepting the claim may not have covered."""
        return tuple(one for one in self.citations if not (one.is_outsider and one.added))

    @property
    def authority(self) -> int:
        """The number of sessions and pull requests in which it was said, not counting outsiders."""
        return len({one.origin for one in self.citations if not one.is_outsider})


def split_statement(statement: str, adoption: Adoption) -> tuple[str, str]:
    """Splits a statement into a title, which is its first sentence, and a body."""
    title, *rest = re.split(_SENTENCE_END, " ".join(statement.split()), maxsplit=1)
    return label_title(title, adoption), "".join(rest)


def join_statement(title: str, body: str) -> str:
    return f"{title.removeprefix(NOT_ADOPTED)} {body}".strip()


def label_title(title: str, adoption: Adoption) -> str:
    """Adds or removes the `Not adopted: ` prefix, so that the title agrees with `adoption`."""
    return NOT_ADOPTED * (adoption == "not_adopted") + title.removeprefix(NOT_ADOPTED)


def claim_from_json(fields: Mapping[str, Any]) -> Claim:
    """Rebuilds a claim from the output of `dataclasses.asdict`."""
    parts: dict[str, Any] = {key: tuple(fields[key]) for key in ("cues", "conflicts", "supersedes")}
    parts["corrections"] = tuple(Correction(**one) for one in fields["corrections"])
    parts["citations"] = tuple(Citation(**one) for one in fields["citations"])
    parts["provenance"] = Provenance(**fields["provenance"])
    return Claim(**{**fields, **parts})
