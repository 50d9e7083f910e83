"""Works out a claim's standing: its rivals, whether this machine has retired it, and its weight in a search."""

import datetime
from typing import TYPE_CHECKING

from lore_ls.frozen import replace
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes.claim import Claim, label_title
from lore_ls.notes.model import Note, Scope, note_from_json
from lore_ls.sessions.claim_usage import ClaimUsage, UsageReader
from lore_ls.workspace.records import Retirement, Rival, Standing, compute_support, is_doubted

if TYPE_CHECKING:
    from lore_ls.search.corpus import Corpus


# An unused claim is retired after this long. One on code that is touched once a quarter survives.
_UNUSED_DAYS = 90
# A claim is retired after this many overrides. One may be the agent's mistake.
_OVERRIDES = 2
# In a search, standing only decides among near equals, and a doubted claim ranks as a resolved one.
_SHARE_PER_SOURCE, _MAX_SOURCES, _DOUBTED_SHARE = 0.03, 4, 0.7


def compute_standing(snap: Snapshot, entry: NoteEntry, claim: Claim) -> Standing:
    usage = snap.resource(UsageReader).get(entry.note.id)
    is_open = entry.note.status == "open"
    retired = _find_retirement(entry.note, entry.scope, claim, usage) if usage and is_open else None
    rivals = (
        Rival(other.note.id, label_title(other.note.title, other.note.claim.adoption), other.scope)
        for other in (snap.catalogue.rival_entries(entry.note.id, claim.conflicts) if is_open else [])
        if other.note.claim
    )
    usage = usage or ClaimUsage()
    return Standing(
        claim.authority, claim.is_withheld, tuple(rivals), retired, usage.served, usage.influential, usage.overridden
    )


def boost_by_standing(snap: Snapshot, corpus: "Corpus") -> "Corpus":
    """Returns the corpus with each claim's search score weighted by its standing."""

    def boost(stored: str, scope: Scope) -> float:
        note = note_from_json(stored)
        claim, usage = note.claim or Claim(), snap.resource(UsageReader).get(note.id) or ClaimUsage()
        if is_doubted(claim, usage) or _find_retirement(note, scope, claim, usage):
            return _DOUBTED_SHARE
        sources = min(compute_support(claim, usage) + bool(claim.accepted), _MAX_SOURCES)
        return 1 + _SHARE_PER_SOURCE * (sources - _MAX_SOURCES)

    snap.catalogue.standing_boost = boost
    return replace(corpus, boost=f"{corpus.boost} * iif(s.kind = 'claim', standing_boost(s.note, s.scope), 1)")


def _find_retirement(note: Note, scope: Scope, claim: Claim, usage: ClaimUsage) -> Retirement | None:
    if usage.overridden >= _OVERRIDES and usage.overridden > usage.influential:
        return "overridden"
    # One machine's disuse says nothing of a team's claim, and a withheld one has had no chance.
    if scope == "team" or claim.accepted or claim.is_withheld:
        return None
    oldest = datetime.datetime.now(datetime.UTC).date() - datetime.timedelta(_UNUSED_DAYS)
    last = max(note.created or "", usage.last_used or "")
    return "unused" if last and last < oldest.isoformat() else None
