"""Asks a model for the claims in some material, and keeps those whose quotes are really in it."""

import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from lore_ls.compiler import prompt
from lore_ls.compiler.citations import Cited, cite, cite_outsider
from lore_ls.compiler.likeness import Wording
from lore_ls.compiler.material import Material, ReviewedLine
from lore_ls.compiler.models.failures import BadReplyError, TooLongError
from lore_ls.notes.claim import ADOPTIONS, CATEGORIES, NOT_ADOPTED, Category, Claim
from lore_ls.remote.replies import Json
from lore_ls.sessions.transcripts.cleanup import sanitise
from lore_ls.sessions.transcripts.sentences import stem_words

# With the instructions and the reply, this fits a context of 16,000 tokens. More needs fewer calls and a larger model.
PART_CHARACTERS = 30_000
# The share of a summary's words that the record must have too.
_GROUNDED = 0.2

Ask = Callable[[str, str, Json], Json]


@dataclass(frozen=True)
class ExtractedClaim:
    statement: str
    claim: Claim
    path: str
    """This and the next two are the model's proposals, empty if it made none."""
    symbol: str
    snippet: str
    reviewed_lines: tuple[ReviewedLine, ...]
    """The lines that the cited review comments were written on."""
    material: Material

    @property
    def wording(self) -> Wording:
        return Wording(self.statement, self.claim.adoption == "current")


@dataclass(frozen=True)
class Extracted:
    candidates: tuple[ExtractedClaim, ...]
    uncited: int
    malformed: int
    summary: str | None


def extract(ask: Ask, material: Material, keep: str) -> Iterator[Extracted]:
    """Yields a result for each model call. Material that is too long is split until it fits, so none is left out."""
    waiting, summary = [material], material.summary
    refused = None
    while waiting:
        part = replace(waiting.pop(0), summary=summary)
        if refused and part.size >= refused and (smaller := part.shrink()):
            waiting[:0] = smaller
            continue
        try:
            reply = ask(
                prompt.build_instructions(part, keep), prompt.build_record(part), prompt.build_schema(part, keep)
            )
        except TooLongError:
            if not (smaller := part.shrink()):
                raise
            waiting[:0], refused = smaller, part.size
            continue
        found = _check_reply(reply, part)
        summary = found.summary
        yield found


def require_claims(reply: Json) -> Json:
    """Raises if the reply has claims and none can be read, which is not the same as having nothing to report."""
    if reply["claims"] and not any(map(_is_well_formed, reply["claims"])):
        raise BadReplyError("none of the model's claims has a statement and an adoption; try a larger LORE_MODEL")
    return reply


def _check_reply(reply: Json, material: Material) -> Extracted:
    items = list(filter(_is_well_formed, reply["claims"]))
    found = tuple(filter(None, (_parse_claim(item, material) for item in items)))
    summary = _choose_summary(_to_line(reply.get("summary"), prompt.LONGEST_SUMMARY), material)
    return Extracted(found, len(items) - len(found), len(reply["claims"]) - len(items), summary)


def _choose_summary(given: str, material: Material) -> str | None:
    """Returns the model's summary if enough of its words are in the record, and else the summary that there was."""
    if material.summary is None:
        return None
    known = stem_words(given) & stem_words(prompt.build_record(material))
    return given if known and len(known) >= _GROUNDED * len(stem_words(given)) else material.summary


def _is_well_formed(item: object) -> bool:
    """Whether the item has a statement and a known adoption. A guess could serve declined work as advice."""
    if not isinstance(item, dict) or _to_word(item.get("adoption", "current")) not in ADOPTIONS:
        return False
    statement = _to_line(item.get("statement"))
    return len(statement) <= 2 * prompt.LONGEST_STATEMENT and any(map(str.isalpha, statement))


def _parse_claim(item: Json, material: Material) -> ExtractedClaim | None:
    # Whoever said it first is its source.
    remarks = [*sorted(material.remarks, key=lambda remark: remark.number), *material.earlier]
    cited = list(dict.fromkeys(filter(None, (cite(quote, remarks) for quote in _to_texts(item.get("quotes"))))))
    if not any(one.remark in material.remarks for one in cited):
        return None
    statement, action = _to_line(item["statement"]), _to_line(item.get("action"), prompt.LONGEST_STATEMENT)
    is_adopted = _to_word(item.get("adoption", "current")) == "current" and not statement.startswith(NOT_ADOPTED)
    category = _choose_category(_to_word(item.get("category")), cited)
    # A pitfall stays true when the work that met it is turned down.
    if is_adopted and category != "gotcha" and all(one.remark.is_declined for one in cited):
        is_adopted, action = False, ""
    if not any(one.citation.is_outsider for one in cited):
        cited += filter(None, [cite_outsider(f"{statement} {action}", remarks)])
    cues = dict.fromkeys(filter(None, (_to_line(cue, 80) for cue in _to_texts(item.get("cues")))))
    claim = Claim(
        category=category,
        adoption="current" if is_adopted else "not_adopted",
        action=action or None,
        cues=tuple(cues)[: prompt.MOST_CUES],
        citations=tuple(one.citation for one in cited),
    )
    reviewed = tuple(dict.fromkeys(one.remark.reviewed for one in cited if one.remark.reviewed))
    path, symbol, snippet = (_to_line(item.get(key)) for key in ("path", "symbol", "snippet"))
    return ExtractedClaim(statement.removeprefix(NOT_ADOPTED), claim, path, symbol, snippet, reviewed, material)


def _choose_category(given: str, cited: list[Cited]) -> Category:
    """Returns a valid category. A preference holds in every repository, so only the user's own words make one."""
    is_users = any((one.citation.source, one.citation.actor) == ("session", "user") for one in cited)
    if given == "preference" and not is_users:
        return "style"
    return next((category for category in CATEGORIES if category == given), "fact")


def _to_texts(value: Any) -> list[str]:
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, str)]


def _to_word(value: object) -> str:
    return "_".join(str(value).lower().replace("-", " ").split())


def _to_line(value: object, longest: int | None = None) -> str:
    line = " ".join(sanitise(value).split()) if isinstance(value, str) else ""
    return textwrap.shorten(line, longest, placeholder="…") if longest else line
