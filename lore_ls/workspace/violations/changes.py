"""Tells which violations of a note's rules a change added, by running the rules on the files before it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property

from lore_ls.anchor.model import Files, Placed
from lore_ls.anchor.words import strip_layout
from lore_ls.disk.files import CommitFiles
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.placer import place_in
from lore_ls.index.rule_matches import Hit, Matcher
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes.model import Note
from lore_ls.text.hashes import hash_repr
from lore_ls.text.paths import RepoPath
from lore_ls.text.rule import Rule
from lore_ls.workspace.violations.pairs import pair_hits
from lore_ls.workspace.violations.sites import Site, Sites

Places = Sequence[tuple[NoteEntry, Placed]]
"""All places of one note, in order."""

# As for a note on a file, and as git does: a file that keeps this share of its lines was renamed.
_KEPT_BY_A_RENAME = 0.5


class Change:
    """The difference between `base` and today's files."""

    def __init__(
        self, snap: Snapshot, base: Files, then: Mapping[str, NoteEntry] | None, asked: Collection[RepoPath]
    ) -> None:
        """Takes the team's notes in `base` if they have been read. Unless it is a commit, only `asked` can differ."""
        self._snap, self.base, self._then, self._asked = snap, base, then, asked
        self._matcher = Matcher(snap, base)
        self._note_before = cache(self._find_note_before)

    @cached_property
    def paths(self) -> set[RepoPath]:
        """The files that are new, changed or deleted."""
        base, today = self.base, self._snap.files
        if isinstance(base, CommitFiles):
            return set(base.changed())
        touched = (path for path in self._asked if base.version(path) != today.version(path))
        return {path for path in touched if base.blob(path) != today.blob(path)}

    def is_new_rule(self, entry: NoteEntry, rule: Rule) -> bool:
        before = self._note_before(entry.number - entry.index)
        return before is None or before.status != "open" or rule not in before.rules

    def has_new_places(self, entry: NoteEntry) -> bool:
        before = self._note_before(entry.number - entry.index)
        return before is None or before.places != entry.note.places

    def reaches(self, entry: NoteEntry, placed: Placed) -> bool:
        """Whether it has changed the file that a place names, or the one that it is in."""
        return placed.path in self.paths or entry.stored_path in self.paths

    def touches(self, places: Places, site: Site, today: Sites) -> bool:
        """Whether the change has altered what is in the site, whose files are among the changed ones."""
        if site.is_folder:
            return bool(site.paths)
        if not self.reaches(*places[site.index]):
            return False
        old, new = self.base.source(site.place.path), today.matcher.files.source(site.place.path)
        if not (site.place.line and old and new):
            return True
        first, last = today.find_lines(site.place)
        return strip_layout("".join(new.lines[first - 1 : last])) not in strip_layout("".join(old.lines))

    def pair(self, places: Places, rule: Rule, hits: Sequence[Hit], today: Sites) -> dict[Hit, Hit]:
        """Returns the match that each of today's was in the base, if it was any. `today` has the changed files."""
        entry, old = places[0][0], self._old
        placed = [self._place_before(*pair) for pair in places]
        is_young = self.is_new_rule(entry, rule) or (entry.scope != "team" and any(map(_is_lost, placed)))
        if self.has_new_places(entry):
            placed += self._place_old_note(entry)
        # A note whose line is gone covers its symbol, and what already stood there is not new.
        placed += [replace(was, placement="symbol", end_line=None) for was in placed if _has_fallen_back(was, places)]
        sites = [site for site in old.of(placed) if site.is_folder or site.place.path in self.paths]
        old.run([(rule, sites)])
        inside = old.find_hits(rule, sites)
        pairs = pair_hits(inside, old.matcher, hits, today.matcher)
        if is_young and (left := [hit for hit in hits if hit not in pairs]):
            # No rule was in force when this code was written, wherever it stood.
            others = self._find_everywhere(today.matcher, rule) - set(hits)
            spare = self._find_everywhere(old.matcher, rule) - set(pairs.values())
            pairs |= pair_hits(sorted(spare), old.matcher, sorted({*left, *others}), today.matcher)
        return pairs

    def drop_old_lacks(
        self, places: Places, rule: Rule, lacking: Sequence[tuple[Site, RepoPath]]
    ) -> list[tuple[Site, RepoPath]]:
        """Returns those of today's places without a match that had one in the base, or were not under the rule."""
        entry = places[0][0]
        if not lacking or self.is_new_rule(entry, rule):
            return list(lacking)
        is_edited = self.has_new_places(entry)
        placed = self._place_old_note(entry) if is_edited else [self._place_before(*pair) for pair in places]
        among = {*(path for _, path in lacking), *self._deleted}
        old = Sites(self._matcher, [path for path in among if self.base.kind(path) == "file"])
        sites = old.of(placed)
        old.run([(rule, sites)])
        before = old.find_lacking(rule, sites)
        on_code = [site for site, _ in before if site.place.line]
        files = {path for site, path in before if not site.place.line}
        renamed = files & self._deleted

        def was_lacking(site: Site, path: RepoPath) -> bool:
            if site.place.line:
                # The same note finds its own place again; an edited one has it where the old note's code has gone.
                same = on_code if len(placed) == len(places) and (not is_edited or path in self.paths) else []
                return any(one.index == site.index for one in same) or any(
                    (one.place.path, one.place.symbol) == (path, site.place.symbol) for one in on_code if is_edited
                )
            if path in files or self.base.kind(path):
                return path in files
            former = next((one for one in sorted(renamed) if self._is_renamed(one, path)), None)
            renamed.difference_update([former])
            return former is not None

        return [pair for pair in lacking if not was_lacking(*pair)]

    @cached_property
    def _old(self) -> Sites:
        return Sites(self._matcher, [path for path in self.paths if self.base.kind(path) == "file"])

    @cached_property
    def _deleted(self) -> set[RepoPath]:
        return {path for path in self.paths if self._snap.files.kind(path) != "file"}

    def _find_everywhere(self, matcher: Matcher, rule: Rule) -> set[Hit]:
        matcher.run([(rule, [path for path in self.paths if matcher.files.kind(path) == "file"])])
        return {hit for path, hits in matcher.outcome(rule).hits.items() if path in self.paths for hit in hits}

    def _find_note_before(self, number: int) -> Note | None:
        """Returns the note as the base has it. Only the team's are in a commit, so any other counts as unchanged."""
        [entry] = self._snap.catalogue.entries_by_number(number)
        if entry.scope != "team" or not isinstance(self.base, CommitFiles):
            return entry.note
        if self._then is None:
            return self._snap.history.note_at(self.base.commit, entry.file)
        before = self._then.get(entry.note.id)
        return before.note if before else None

    def _place_old_note(self, entry: NoteEntry) -> list[Placed]:
        before = self._note_before(entry.number - entry.index)
        if before is None:
            return []
        old = self._then[entry.note.id] if self._then else entry
        old = replace(old, note=before, content_hash=hash_repr(before, 24), placed=None)
        return [place_in(self._snap, self.base, replace(old, index=index)) for index in range(len(before.places))]

    def _place_before(self, entry: NoteEntry, placed: Placed) -> Placed:
        is_unmoved = placed.path == entry.stored_path or not isinstance(self.base, CommitFiles)
        if placed.placement == "path" and is_unmoved and (placed.is_folder or self.base.kind(placed.path)):
            return placed
        return place_in(self._snap, self.base, entry)

    def _is_renamed(self, old: RepoPath, new: RepoPath) -> bool:
        sources = (self.base.source(old), self._snap.files.source(new))
        one, other = ({strip_layout(line) for line in source.lines} - {""} if source else set() for source in sources)
        return len(one & other) >= _KEPT_BY_A_RENAME * max(len(one), len(other))


def _is_lost(placed: Placed) -> bool:
    return placed.placement == "lost"


def _has_fallen_back(was: Placed, places: Places) -> bool:
    return bool(was.line) and any(now.placement == "symbol" and now.symbol == was.symbol for _, now in places)
