"""Merges new claims with the stored ones: each is added, merged or dropped, and conflicts are recorded."""

from collections import Counter
from dataclasses import replace
from typing import Literal

from lore_ls.compiler.extraction import ExtractedClaim
from lore_ls.compiler.likeness import Wording, is_rewording, judge
from lore_ls.compiler.places import find_place
from lore_ls.compiler.progress import CompileProgress
from lore_ls.notes.claim import Citation, Claim, Provenance, join_statement
from lore_ls.text.paths import ROOT, RepoPath, overlaps
from lore_ls.text.place import Place
from lore_ls.workspace import claims, reads
from lore_ls.workspace.claims import Tombstone, list_tombstones
from lore_ls.workspace.records import PlaceState, Record
from lore_ls.workspace.workspace import Workspace

MergeOutcome = Literal["added", "merged", "known", "forgotten"]


class ClaimMerger:
    """Stores the claims of one run, and counts their outcomes."""

    def __init__(self, workspace: Workspace, progress: CompileProgress, provenance: Provenance) -> None:
        self._workspace, self._progress, self._provenance = workspace, progress, provenance
        self.added: dict[str, Record] = {}
        self.outcomes: Counter[MergeOutcome] = Counter()
        self._claims: list[Record] = []
        self._notes: list[Record] = []
        self._tombstones: list[Tombstone] = []

    def store(self, candidates: tuple[ExtractedClaim, ...]) -> list[Record]:
        """Stores the candidates, and returns the claims that were added or merged into."""
        if candidates:
            # People edit and forget claims while the model is thinking.
            self._claims, self._tombstones = claims.list_all(self._workspace), list_tombstones(self._workspace)
            self._notes = [record for record in reads.list_records(self._workspace) if record.kind == "note"]
        stored = []
        for candidate in candidates:
            outcome, record = self._store_one(candidate)
            self.outcomes[outcome] += 1
            if record:
                self._progress.save_citations(record.id, candidate.claim.citations)
                self._claims = [*(one for one in self._claims if one.file != record.file), record]
                if outcome == "added" or record.id in self.added:
                    self.added[record.id] = record
                stored.append(record)
        return stored

    def _store_one(self, candidate: ExtractedClaim) -> tuple[MergeOutcome, Record | None]:
        is_preference = candidate.claim.category == "preference"
        place = Place(ROOT) if is_preference else find_place(self._workspace, candidate)
        nearby = [record for record in self._claims if self._overlaps(record, place)]
        verdicts = [(record, judge(candidate.wording, _to_wording(record))) for record in nearby]
        for record, verdict in verdicts:
            if verdict == "duplicate":
                return self._merge(candidate, record)
        if any(self._was_made_before(candidate, record) for record in self._claims) or self._is_noted(candidate, place):
            return "known", None
        if self._was_forgotten(candidate, place):
            return "forgotten", None
        rivals = tuple(one.id for one, verdict in verdicts if verdict == "conflicting" and one.status == "open")
        claim = replace(candidate.claim, conflicts=rivals, provenance=self._provenance)
        workspace = self._workspace
        target = workspace.place(workspace.root) if place.path == ROOT else replace(place, symbol=None)
        scope = "user" if is_preference else "personal"
        return "added", claims.add(workspace, target, candidate.statement, claim, scope)

    def _merge(self, candidate: ExtractedClaim, record: Record) -> tuple[MergeOutcome, Record | None]:
        """Adds the new citations to a duplicate. Only a person changes a committed claim, or another tool's."""
        fresh = [one for one in candidate.claim.citations if self._is_new(one, record)]
        if not fresh or record.scope == "team" or record.status != "open":
            return "known", None
        cues = () if any(one.is_outsider for one in fresh) else candidate.claim.cues
        return "merged", claims.amend(self._workspace, self._workspace.root / record.file, citations=fresh, cues=cues)

    def _is_new(self, citation: Citation, record: Record) -> bool:
        cited = _get_claim(record).citations
        # A forked session starts with copies of its parent's events.
        if any(
            _identify(one) == _identify(citation) and (one.origin == citation.origin or one.ref == citation.ref)
            for one in cited
        ):
            return False
        # An agent that may have been told the claim is no second source for it.
        was_served = record.id not in self.added and (record.created or "") <= (citation.date or "")
        is_echo = was_served and (citation.source, citation.actor) == ("session", "agent")
        return not is_echo or any(one.origin == citation.origin for one in cited)

    def _was_made_before(self, candidate: ExtractedClaim, record: Record) -> bool:
        """Whether an earlier run made the claim from the same sentences, even if it is worded otherwise now."""
        ours, theirs = (
            {(one.origin, one.quote) for one in claim.citations} for claim in (candidate.claim, _get_claim(record))
        )
        if record.id in self.added or not ours & theirs or candidate.claim.adoption != _get_claim(record).adoption:
            return False
        return ours <= theirs or is_rewording(candidate.wording, _to_wording(record))

    def _is_noted(self, candidate: ExtractedClaim, place: Place) -> bool:
        said = ((note, Wording(text)) for note in self._notes for text in (note.title, note.body))
        return any(judge(candidate.wording, one) == "duplicate" and self._overlaps(note, place) for note, one in said)

    def _was_forgotten(self, candidate: ExtractedClaim, place: Place) -> bool:
        """Whether a tombstone matches by wording, by a looser likeness on the same symbol, or by cited sentences."""
        made = self._progress.find_citing(candidate.claim.citations) if self._tombstones else set()
        path = self._workspace.roots.display_path(place.path)
        for tombstone in self._tombstones:
            wording = Wording(tombstone.statement, tombstone.claim.adoption == "current")
            is_here = bool(place.symbol) and (tombstone.path, tombstone.symbol) == (path, place.symbol)
            if tombstone.id in made or is_rewording(candidate.wording, wording, is_here):
                return True
        return False

    def _overlaps(self, record: Record, place: Place) -> bool:
        """Whether the two cover some of the same code. `Never retry` says different things of two functions."""
        return record.scope == "user" or any(self._overlaps_at(one, place) for one in record.places)

    def _overlaps_at(self, noted: PlaceState, place: Place) -> bool:
        roots = self._workspace.roots
        path = roots.repo_path(roots.root / noted.path) or ROOT
        if noted.match:
            glob = Place(path, match=noted.match, exclude=noted.exclude)
            return glob.glob_covers(place.path, (roots.top / place.path).is_dir())
        if not overlaps(path, [place.path]):
            return False
        if not (noted.symbol and place.symbol):
            return True
        return overlaps(RepoPath(noted.symbol.replace(".", "/")), [RepoPath(place.symbol.replace(".", "/"))])


def _get_claim(record: Record) -> Claim:
    assert record.claim
    return record.claim


def _to_wording(record: Record) -> Wording:
    return Wording(join_statement(record.title, record.body), _get_claim(record).adoption == "current")


def _identify(citation: Citation) -> tuple[str | None, ...]:
    return citation.quote, citation.login, citation.date
