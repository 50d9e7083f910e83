"""How a claim stands today. It is worked out at each read, so neither use nor disuse ever changes a file."""

import datetime
from collections.abc import Iterable
from typing import TYPE_CHECKING

from lore_ls.frozen import replace
from lore_ls.index.catalogue import Entry
from lore_ls.notes.claim import Claim, labelled
from lore_ls.notes.model import Note, Scope, note_from_json
from lore_ls.sessions.claim_usage import ClaimUsage, count_served
from lore_ls.workspace.moment import Moment
from lore_ls.workspace.records import Record, Retirement, Rival, Standing

if TYPE_CHECKING:
    from lore_ls.search.corpus import Corpus

# Long enough that a claim on code which is touched once a quarter survives.
_UNUSED_DAYS = 90
# Once may be the agent's mistake.
_OVERRIDES = 2
# An agent can praise a claim at will, so praise counts for no more than this many sources.
_MAX_PRAISE = 3
# In a search the words matter most: standing only decides among near equals, and doubt costs what being resolved does.
_SHARE_PER_SOURCE, _MAX_SOURCES, _DOUBTED_SHARE = 0.03, 4, 0.7


def standing_of(now: Moment, entry: Entry, claim: Claim) -> Standing:
    usage = now.usage.of(entry.note.id)
    is_open = entry.note.status == "open"
    retired = _retirement(entry.note, entry.scope, claim, usage) if usage and is_open else None
    rivals = (
        Rival(other.note.id, labelled(other.note.title, other.note.claim.adoption), other.scope)
        for other in (now.catalogue.rivals(entry.note.id, claim.conflicts) if is_open else [])
        if other.note.claim
    )
    usage = usage or ClaimUsage()
    return Standing(
        claim.authority, claim.is_withheld, tuple(rivals), retired, usage.served, usage.influential, usage.overridden
    )


def rank(record: Record) -> tuple[int, int, int]:
    """The weightiest first: what a person wrote, what a person accepted, the unreviewed, then the doubted."""
    claim, standing = record.claim, record.standing
    if claim is None or standing is None:
        return (0, 0, 0)
    tier = 3 if _is_doubted(claim, standing) else 1 if claim.accepted else 2
    return (tier, -_support(claim, standing), -standing.served)


def weighed(now: Moment, corpus: "Corpus") -> "Corpus":
    """The corpus with each claim's standing in its worth to a search."""

    def share(stored: str, scope: Scope) -> float:
        note = note_from_json(stored)
        claim, usage = note.claim or Claim(), now.usage.of(note.id) or ClaimUsage()
        if _is_doubted(claim, usage) or _retirement(note, scope, claim, usage):
            return _DOUBTED_SHARE
        return 1 + _SHARE_PER_SOURCE * (min(_support(claim, usage) + bool(claim.accepted), _MAX_SOURCES) - _MAX_SOURCES)

    now.catalogue.standing = share
    return replace(corpus, boost=f"{corpus.boost} * iif(s.kind = 'claim', standing(s.note, s.scope), 1)")


def served(records: Iterable[Record], reply: str) -> str:
    """Counts the open claims among the records that found room in the reply, and returns the reply."""
    if ids := {one.id for one in records if one.claim and one.status == "open" and one.id in reply}:
        count_served(ids)
    return reply


def _retirement(note: Note, scope: Scope, claim: Claim, usage: ClaimUsage) -> Retirement | None:
    if usage.overridden >= _OVERRIDES and usage.overridden > usage.influential:
        return "overridden"
    # One machine's disuse says nothing of a team's claim, and a withheld one has had no chance.
    if scope == "team" or claim.accepted or claim.is_withheld:
        return None
    oldest = datetime.datetime.now(datetime.UTC).date() - datetime.timedelta(_UNUSED_DAYS)
    last = max(note.created or "", usage.last_used or "")
    return "unused" if last and last < oldest.isoformat() else None


def _support(claim: Claim, usage: ClaimUsage | Standing) -> int:
    return claim.authority + min(usage.influential, _MAX_PRAISE) - usage.overridden


def _is_doubted(claim: Claim, usage: ClaimUsage | Standing) -> bool:
    return bool(claim.corrections) or usage.overridden > usage.influential
