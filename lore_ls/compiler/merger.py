"""Takes new claims in among those that are known: adds, merges or stops each, and notes disagreements."""

from collections import Counter
from dataclasses import replace
from typing import Literal

from lore_ls.compiler.extraction import ExtractedClaim
from lore_ls.compiler.likeness import Wording, judge, rewords
from lore_ls.compiler.places import place_of
from lore_ls.compiler.progress import CompileProgress
from lore_ls.notes.claim import Citation, Claim, Provenance, statement_of
from lore_ls.text.paths import ROOT, RepoPath, overlaps
from lore_ls.text.place import Place
from lore_ls.workspace import claims, reads
from lore_ls.workspace.claims import Tombstone, tombstones
from lore_ls.workspace.records import Record
from lore_ls.workspace.workspace import Workspace

Fate = Literal["added", "merged", "known", "forgotten"]


class ClaimMerger:
    """Serves one run."""

    def __init__(self, workspace: Workspace, progress: CompileProgress, provenance: Provenance) -> None:
        self._workspace, self._progress, self._provenance = workspace, progress, provenance
        self.added: dict[str, Record] = {}
        self.fates: Counter[Fate] = Counter()
        self._claims: list[Record] = []
        self._notes: list[Record] = []
        self._tombstones: list[Tombstone] = []

    def take(self, candidates: tuple[ExtractedClaim, ...]) -> list[Record]:
        """Returns the claims that were added, or merged into."""
        if candidates:
            # People edit and forget claims while the model is thinking.
            self._claims, self._tombstones = claims.every_claim(self._workspace), tombstones(self._workspace)
            self._notes = [record for record in reads.list_records(self._workspace) if record.kind == "note"]
        taken = []
        for candidate in candidates:
            fate, record = self._take(candidate)
            self.fates[fate] += 1
            if record:
                self._progress.save_citations(record.id, candidate.claim.citations)
                self._claims = [*(one for one in self._claims if one.file != record.file), record]
                if fate == "added" or record.id in self.added:
                    self.added[record.id] = record
                taken.append(record)
        return taken

    def _take(self, candidate: ExtractedClaim) -> tuple[Fate, Record | None]:
        is_preference = candidate.claim.category == "preference"
        place = Place(ROOT) if is_preference else place_of(self._workspace, candidate)
        nearby = [record for record in self._claims if self._meets(record, place)]
        verdicts = [(record, judge(candidate.wording, _wording(record))) for record in nearby]
        for record, verdict in verdicts:
            if verdict == "duplicate":
                return self._merge(candidate, record)
        if any(self._was_made_before(candidate, record) for record in self._claims) or self._is_noted(candidate, place):
            return "known", None
        if self._was_forgotten(candidate, place):
            return "forgotten", None
        rivals = tuple(one.id for one, verdict in verdicts if verdict == "conflicting" and one.status == "open")
        claim = replace(candidate.claim, conflicts=rivals, provenance=self._provenance)
        target = (
            self._workspace.place(self._workspace.root, place.line)
            if place.path == ROOT
            else Place(place.path, place.line)
        )
        scope = "user" if is_preference else "personal"
        return "added", claims.add(self._workspace, target, candidate.statement, claim, scope)

    def _merge(self, candidate: ExtractedClaim, record: Record) -> tuple[Fate, Record | None]:
        """Only a person changes a committed claim, or one in another tool's store."""
        fresh = [one for one in candidate.claim.citations if self._is_news(one, record)]
        if not fresh or record.scope == "team" or record.status != "open":
            return "known", None
        cues = () if any(one.is_outsider for one in fresh) else candidate.claim.cues
        return "merged", claims.amend(self._workspace, self._workspace.root / record.file, citations=fresh, cues=cues)

    def _is_news(self, citation: Citation, record: Record) -> bool:
        cited = _claim(record).citations
        # A forked session starts with copies of its parent's events.
        if any(
            _said(one) == _said(citation) and (one.origin == citation.origin or one.ref == citation.ref)
            for one in cited
        ):
            return False
        # An agent that may have been told the claim is no second source for it.
        was_served = record.id not in self.added and (record.created or "") <= (citation.date or "")
        is_echo = was_served and (citation.source, citation.actor) == ("session", "agent")
        return not is_echo or any(one.origin == citation.origin for one in cited)

    def _was_made_before(self, candidate: ExtractedClaim, record: Record) -> bool:
        """From the same sentences, in an earlier run. The model may now word it otherwise, or a person has since."""
        ours, theirs = (
            {(one.origin, one.quote) for one in claim.citations} for claim in (candidate.claim, _claim(record))
        )
        if record.id in self.added or not ours & theirs or candidate.claim.adoption != _claim(record).adoption:
            return False
        return ours <= theirs or rewords(candidate.wording, _wording(record))

    def _is_noted(self, candidate: ExtractedClaim, place: Place) -> bool:
        said = ((note, text) for note in self._notes for text in (note.title, note.body))
        return any(
            judge(candidate.wording, Wording(text)) == "duplicate" and self._meets(note, place) for note, text in said
        )

    def _was_forgotten(self, candidate: ExtractedClaim, place: Place) -> bool:
        """By its wording wherever it is, by a looser likeness on the same symbol, or by the sentences that it cites."""
        made = self._progress.claims_citing(candidate.claim.citations) if self._tombstones else set()
        for stone in self._tombstones:
            wording = Wording(stone.statement, stone.claim.adoption == "current")
            is_here = bool(place.symbol) and (stone.path, stone.symbol) == (
                self._workspace.roots.display_path(place.path),
                place.symbol,
            )
            if stone.id in made or rewords(candidate.wording, wording, is_here):
                return True
        return False

    def _meets(self, record: Record, place: Place) -> bool:
        """Whether some code is under both. `Never retry` says different things of two functions."""
        path = self._workspace.roots.repo_path(self._workspace.root / record.path) or ROOT
        if record.scope != "user" and not overlaps(path, [place.path]):
            return False
        if not (record.symbol and place.symbol):
            return True
        return overlaps(RepoPath(record.symbol.replace(".", "/")), [RepoPath(place.symbol.replace(".", "/"))])


def _claim(record: Record) -> Claim:
    assert record.claim
    return record.claim


def _wording(record: Record) -> Wording:
    return Wording(statement_of(record.title, record.body), _claim(record).adoption == "current")


def _said(citation: Citation) -> tuple[str | None, ...]:
    return citation.quote, citation.login, citation.date
