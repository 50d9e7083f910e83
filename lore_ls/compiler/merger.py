"""Merges new claims with the stored ones: each is added, merged or dropped, and conflicts are recorded."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

from lore_ls.compiler.extraction import ExtractedClaim
from lore_ls.compiler.likeness import Wording, is_rewording, judge
from lore_ls.compiler.places import find_place
from lore_ls.compiler.progress import CompileProgress
from lore_ls.notes.claim import Citation, Claim, Provenance, join_statement, label_title
from lore_ls.text.paths import ROOT, RepoPath, overlaps
from lore_ls.text.place import Place
from lore_ls.workspace import claims, reads
from lore_ls.workspace.claims import Tombstone, list_tombstones
from lore_ls.workspace.records import PlaceState, Record
from lore_ls.workspace.workspace import Workspace
from lore_ls.workspace.writes import NewNote

MergeOutcome = Literal["added", "merged", "known", "forgotten"]

# Finding the constants that a longer range reads takes a second or two, and a scan may store a hundred ranges. Such a
# claim watches its constants from its first `verify`.
_MOST_LINES_WITH_CONTEXT = 30


@dataclass(frozen=True)
class PlacedClaim:
    """A claim that is not stored yet, with the code that it is about."""

    title: str
    body: str
    claim: Claim
    places: tuple[Place, ...]

    @property
    def wording(self) -> Wording:
        return Wording(join_statement(self.title, self.body), self.claim.adoption == "current")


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
        """Stores a model's candidates, and returns the claims that were added or merged into."""
        if candidates:
            # People edit and forget claims while the model is thinking.
            self._read_stored()
        stored = []
        for candidate in candidates:
            outcome, record = self._store_one(candidate)
            self.outcomes[outcome] += 1
            if record:
                self._remember(record, candidate.claim, outcome)
                stored.append(record)
        return stored

    def store_placed(
        self, candidates: Sequence[PlacedClaim], dry_run: bool, advance: Callable[[int, int], object]
    ) -> list[PlacedClaim]:
        """Stores candidates that differ from each other, and returns the new ones. A dry run only counts."""
        self._read_stored()
        new = []
        for candidate in candidates:
            outcome, duplicate, claim = self._decide(candidate)
            self.outcomes[outcome] += 1
            if outcome == "added":
                new.append(replace(candidate, claim=claim))
            elif duplicate and not dry_run:
                self._remember(self._merge(candidate, duplicate), claim, outcome)
        if new and not dry_run:
            notes = list(map(_to_note, new))
            for one, record in zip(new, claims.add_many(self._workspace, notes, advance), strict=True):
                self._remember(record, one.claim, "added")
        return new

    def _read_stored(self) -> None:
        self._claims, self._tombstones = claims.list_all(self._workspace), list_tombstones(self._workspace)
        self._notes = [record for record in reads.list_records(self._workspace) if record.kind == "note"]

    def _remember(self, record: Record, claim: Claim, outcome: MergeOutcome) -> None:
        self._progress.save_citations(record.id, claim.citations)
        self._claims = [*(one for one in self._claims if one.file != record.file), record]
        if outcome == "added" or record.id in self.added:
            self.added[record.id] = record

    def _store_one(self, extracted: ExtractedClaim) -> tuple[MergeOutcome, Record | None]:
        workspace, is_preference = self._workspace, extracted.claim.category == "preference"
        place = Place(ROOT) if is_preference else find_place(workspace, extracted)
        candidate = PlacedClaim(extracted.statement, "", extracted.claim, (place,))
        outcome, duplicate, claim = self._decide(candidate)
        if outcome != "added":
            return outcome, duplicate and self._merge(candidate, duplicate)
        target = workspace.place(workspace.root) if place.path == ROOT else replace(place, symbol=None)
        scope = "user" if is_preference else "personal"
        return outcome, claims.add(workspace, target, extracted.statement, claim, scope)

    def _decide(self, candidate: PlacedClaim) -> tuple[MergeOutcome, Record | None, Claim]:
        """Returns what is to become of the candidate, the claim that it is to be merged into, and what to store."""
        claim, place = candidate.claim, candidate.places[0]
        if any(claim.provenance.source_keys & _get_claim(one).provenance.source_keys for one in self._claims):
            return "known", None, claim
        rivals: tuple[str, ...] = ()
        if len(candidate.places) > 1:
            # All groups are worded alike, so only their places tell them apart.
            if any(self._has_places_of(one, candidate) for one in (*self._claims, *self._notes)):
                return "known", None, claim
            if any(self._is_forgotten_group(one, candidate) for one in self._tombstones):
                return "forgotten", None, claim
        else:
            nearby = [record for record in self._claims if self._overlaps(record, place)]
            verdicts = [(record, judge(candidate.wording, _to_wording(record))) for record in nearby]
            for record in (record for record, verdict in verdicts if verdict == "duplicate"):
                # Only a person changes a committed claim, or another tool's.
                is_ours = record.scope != "team" and record.status == "open"
                has_news = any(self._is_new(one, record) for one in claim.citations)
                return ("merged", record, claim) if is_ours and has_news else ("known", None, claim)
            if any(self._was_made_before(candidate, one) for one in self._claims) or self._is_noted(candidate, place):
                return "known", None, claim
            if self._was_forgotten(candidate, place):
                return "forgotten", None, claim
            rivals = tuple(one.id for one, verdict in verdicts if verdict == "conflicting" and one.status == "open")
        provenance = replace(self._provenance, made_from=claim.provenance.made_from)
        return "added", None, replace(claim, conflicts=rivals, provenance=provenance)

    def _merge(self, candidate: PlacedClaim, record: Record) -> Record:
        """Adds the new citations to a duplicate."""
        fresh = [one for one in candidate.claim.citations if self._is_new(one, record)]
        cues = () if any(one.is_outsider for one in fresh) else candidate.claim.cues
        return claims.amend(self._workspace, self._workspace.root / record.file, citations=fresh, cues=cues)

    def _has_places_of(self, record: Record, group: PlacedClaim) -> bool:
        """Whether the record is on the group's code today, or has one of its places and its title."""
        shared = {
            noted
            for noted, place in product(record.places, group.places)
            if noted.path == self._workspace.roots.display_path(place.path) and _is_same_span(noted, place)
        }
        # A whole file is an end of many groups.
        is_telling = any(one.line for one in shared) or not any(one.line for one in group.places)
        return is_telling and (len(shared) > 1 or (bool(shared) and record.title == group.title))

    def _is_forgotten_group(self, tombstone: Tombstone, group: PlacedClaim) -> bool:
        keys, roots = tombstone.claim.provenance.source_keys, self._workspace.roots
        if keys & group.claim.provenance.source_keys:
            return True
        # Release 0.1.0 leaves the keys out of a tombstone.
        is_here = any(roots.display_path(place.path) == tombstone.path for place in group.places)
        return is_here and tombstone.statement == group.title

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

    def _was_made_before(self, candidate: PlacedClaim, record: Record) -> bool:
        """Whether an earlier run made the claim from the same sentences, even if it is worded otherwise now."""
        ours, theirs = (
            {(one.origin, one.quote) for one in claim.citations} for claim in (candidate.claim, _get_claim(record))
        )
        if record.id in self.added or not ours & theirs or candidate.claim.adoption != _get_claim(record).adoption:
            return False
        return ours <= theirs or is_rewording(candidate.wording, _to_wording(record))

    def _is_noted(self, candidate: PlacedClaim, place: Place) -> bool:
        said = ((note, Wording(text)) for note in self._notes for text in (note.title, note.body))
        return any(judge(candidate.wording, one) == "duplicate" and self._overlaps(note, place) for note, one in said)

    def _was_forgotten(self, candidate: PlacedClaim, place: Place) -> bool:
        """Whether a tombstone matches by key, cited sentences or wording, which may be looser on the same symbol."""
        made = self._progress.find_citing(candidate.claim.citations) if self._tombstones else set()
        path = self._workspace.roots.display_path(place.path)
        for tombstone in self._tombstones:
            wording = Wording(tombstone.statement, tombstone.claim.adoption == "current")
            is_here = bool(place.symbol) and (tombstone.path, tombstone.symbol) == (path, place.symbol)
            has_key = tombstone.claim.provenance.source_keys & candidate.claim.provenance.source_keys
            if has_key or tombstone.id in made or is_rewording(candidate.wording, wording, is_here):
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


def _to_note(candidate: PlacedClaim) -> tuple[Place, NewNote]:
    first, *also = (replace(place, symbol=None) for place in candidate.places)
    title = label_title(candidate.title, candidate.claim.adoption)
    with_context = all((one.end_line or 0) - (one.line or 0) < _MOST_LINES_WITH_CONTEXT for one in candidate.places)
    return first, NewNote(title, candidate.body, claim=candidate.claim, also=also, with_context=with_context)


def _is_same_span(noted: PlaceState, place: Place) -> bool:
    """Whether most lines are the same. One block may lie inside another, so to overlap is not enough."""
    if not (noted.line and place.line):
        return noted.line == place.line and noted.placement != "lost"
    ours, theirs = (
        set(range(line, (end or line) + 1))
        for line, end in ((noted.line, noted.end_line), (place.line, place.end_line))
    )
    return 2 * len(ours & theirs) > len(ours | theirs)


def _get_claim(record: Record) -> Claim:
    assert record.claim
    return record.claim


def _to_wording(record: Record) -> Wording:
    return Wording(join_statement(record.title, record.body), _get_claim(record).adoption == "current")


def _identify(citation: Citation) -> tuple[str | None, ...]:
    return citation.quote, citation.login, citation.date
