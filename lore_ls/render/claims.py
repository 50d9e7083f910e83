"""The words for a claim, which are the same for people and agents. The caller makes stored text safe to show."""

from lore_ls.notes.claim import Citation, Claim, join_statement
from lore_ls.render.common import flatten
from lore_ls.text.counts import format_count
from lore_ls.workspace.records import Record, Standing

# A claim's title is its first sentence, which is often all that it says.
STATEMENT_CHARACTERS = 600
# Where a claim is one of many, the latest corrections and the first rivals stand for the others.
_MAX_ADDENDA = 3
_SESSION_ID_CHARACTERS = 40
_RETIRED = {"overridden": "it was overridden more often than followed", "unused": "no agent has needed it for months"}

_WITHHELD = "It rests on {}, so agents do not get it until you accept it."
_SOURCES = {"comment": "comment in", "document": "paragraph of"}


def format_title(record: Record, limit: int = 200) -> str:
    """Formats the title of any record. A claim's is its statement, so it gets more room than `limit`."""
    return flatten(record.title, STATEMENT_CHARACTERS if record.claim else limit)


def list_marks(record: Record) -> list[str]:
    """Lists the states of a claim that a reader must see even where only the title has room."""
    claim, standing = record.claim, record.standing
    if claim is None or standing is None:
        return []
    states = {
        "unreviewed": not claim.accepted,
        "withheld": standing.withheld,
        "corrected": claim.corrections,
        "in conflict": standing.rivals,
    }
    return [mark for mark, holds in states.items() if holds]


def format_status(record: Record) -> str:
    return "retired" if record.standing and record.standing.retired else record.status


def list_addenda(record: Record, limit: int | None = _MAX_ADDENDA) -> list[tuple[str, str]]:
    """Lists the action, corrections and conflicts that go wherever the statement does, as labels and texts."""
    claim, standing = record.claim, record.standing
    if claim is None or standing is None:
        return []
    rows = [(_action_label(claim), claim.action)] if claim.action else []
    for one in claim.corrections[-(limit or 0) :]:
        rows.append((f"Corrected by {one.by}" if one.by else "Corrected", one.text))
    rows += [(f"Conflicts with {rival.id}", rival.title) for rival in standing.rivals[:limit]]
    return [(flatten(label, 100), flatten(text, STATEMENT_CHARACTERS)) for label, text in rows]


def explain_withholding(claim: Claim) -> str:
    is_commit = all(one.source == "commit" for one in claim.citations if one.is_outsider)
    return _WITHHELD.format("a commit message, which anyone may have written" if is_commit else "an outsider's words")


def is_repeated(record: Record, citation: Citation) -> bool:
    """Whether the claim's own text is the quote, as `scan` makes it, so that showing the source is enough."""
    return citation.source in ("commit", "document") and citation.quote in join_statement(record.title, record.body)


def format_source(citation: Citation) -> str:
    """Formats a citation's source as `user, session 3f2a, 2026-03-01`, with the parts that it has."""
    standing = "outsider" if citation.is_outsider else citation.association
    # Git does not say how an author stands to the project.
    standing = None if citation.source == "commit" else standing
    who = " ".join(filter(None, [citation.login or citation.actor, standing and f"({standing})"]))
    origin = flatten(citation.origin or "", _SESSION_ID_CHARACTERS if citation.source == "session" else 200)
    place = f"{_SOURCES.get(citation.source) or citation.source.replace('-', ' ')} {origin}".strip()
    return flatten(", ".join(filter(None, [who, place, citation.date])), 300)


def format_provenance(claim: Claim) -> str:
    return flatten(", from ".join(filter(None, [claim.provenance.via, claim.provenance.model])))


def collect_grounds(claim: Claim, standing: Standing) -> dict[str, str]:
    """Returns the facts on why the claim is held, other than its citations, by label."""
    counts = {"served": standing.served, "influential": standing.influential, "overridden": standing.overridden}
    facts = {
        "Authority": format_count(standing.authority, "independent source"),
        "Review": f"accepted {flatten(claim.accepted)}" if claim.accepted else "unreviewed",
        "Made by": format_provenance(claim),
        "Supersedes": flatten(", ".join(claim.supersedes)),
        "Cues": flatten(", ".join(claim.cues)),
        "Used here": ", ".join(f"{name} {format_count(count, 'time')}" for name, count in counts.items() if count),
        "Retired": f"on this machine, as {_RETIRED[standing.retired]}" if standing.retired else "",
    }
    return {name: fact for name, fact in facts.items() if fact}


def format_addenda(record: Record) -> list[str]:
    return [f"{label}: {text}" for label, text in list_addenda(record)]


def _action_label(claim: Claim) -> str:
    return "Instead" if claim.adoption == "not_adopted" else "Do"
