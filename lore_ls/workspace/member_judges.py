"""Judges a note by the member of its file that holds it, which takes a small parse and no snapshot.

A judge is made on the workspace's thread, and may then be used on any other. It does not see constants, nor
declarations outside the member.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from lore_ls.anchor import meaning  # noqa: F401  # so that no keystroke pays for the import
from lore_ls.anchor.context import may_read, without_constants
from lore_ls.anchor.freshness import is_of_class
from lore_ls.anchor.model import Anchor, Baseline, Freshness, Origin, Placed
from lore_ls.anchor.ranges import check_place, check_range
from lore_ls.anchor.resolve import place_on_line
from lore_ls.anchor.verdict import judge
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.diffs import Explanation as Explanation
from lore_ls.index.explanation import explain_without_constants
from lore_ls.index.overlay import load_anchor
from lore_ls.index.snapshot import PlaceKey, Snapshot
from lore_ls.syntax.members import Members
from lore_ls.syntax.source import Source
from lore_ls.text.paths import Paths, RepoPath
from lore_ls.text.place import Place
from lore_ls.workspace.navigation import find_covered_lines
from lore_ls.workspace.reads import locate_note_file
from lore_ls.workspace.records import Detail, PlaceState
from lore_ls.workspace.workspace import operation


class MemberVerdict(NamedTuple):
    freshness: Freshness
    symbol: str | None
    change: Explanation


@dataclass(frozen=True)
class MemberJudge:
    anchor: Anchor
    text: str
    """The note's title and body."""
    old: Baseline | None
    """The member as it was when the note was fresh."""
    symbols: Mapping[str | None, str | None]
    """The name that the whole file gives the noted symbol, by the name that it has in the member alone."""

    def judge(self, member: Source, line: int, end_line: int | None) -> MemberVerdict:
        placed, change = self.place(member, line, end_line), Explanation()
        if placed.freshness == "changed":
            change = explain_without_constants(self.anchor, self.text, _OneFile(member), placed, self.old)
        return MemberVerdict(placed.freshness, self.symbols.get(placed.symbol, placed.symbol), change)

    def place(self, member: Source, line: int, end_line: int | None) -> Placed:
        anchor, old = without_constants(self.anchor), self.old
        placed = place_on_line(anchor, Origin(old.source, old.line) if old else Origin(), member, line, "")
        if anchor.end_line:
            last = end_line or line
            placed = replace(placed, end_line=last, freshness=check_range(anchor.range_fingerprint, member, line, last))
        return judge(anchor, lambda: old, _OneFile(member), placed, self.text)


@dataclass(frozen=True)
class NotedLines:
    """What is known of the code of one place. Lines count from 1."""

    anchor: Anchor
    covered: tuple[int, int]
    """The lines that a cursor counts as in it."""
    symbol_line: int | None
    judge: MemberJudge | None = None
    """None where its member alone does not give the verdict that the whole file does."""
    member: Source | None = None

    @property
    def is_of_class(self) -> bool:
        return is_of_class(self.anchor.fingerprint) and not self.anchor.end_line

    def may_read(self, name: str) -> bool:
        return may_read(self.anchor, name)


@operation
def prepare_judges(
    snap: Snapshot, path: RepoPath, details: Sequence[Detail], members: Members, earlier: Iterable[NotedLines]
) -> dict[PlaceKey, NotedLines]:
    """Takes the places on an open file's lines. The members of an `earlier` result are not parsed again."""
    buffer, found = snap.buffers[path], {}
    source, cutter = buffer.source, _Cutter(earlier)
    cutter.members[source] = members
    for detail in details:
        state, entries = detail.state, snap.catalogue.places_in_file(locate_note_file(snap, detail.record.file))
        for entry in entries[detail.place :][:1]:
            symbol = source.outline.symbol_at(state.line or 0)
            anchor = load_anchor(snap, entry, buffer)
            noted = NotedLines(anchor, find_covered_lines(source, state), symbol.line if symbol else None)
            now = cutter.cut(source, state.line or 0, state.end_line) if state.placement == "line" else None
            if now:
                noted = replace(noted, judge=_make_judge(snap, entry, anchor, state, now, cutter), member=now.source)
            found[detail.record.file, detail.place] = noted
    if source.language:
        source.language.query("meaning")  # which is slow to compile
    return found


class _Cutter:
    def __init__(self, earlier: Iterable[NotedLines]) -> None:
        self.members: dict[Source, Members] = {}
        self._parsed = {one.member.text: one.member for one in earlier if one.member}

    def cut(self, source: Source, line: int, end_line: int | None) -> Baseline | None:
        """Returns the member that holds a place, with the place's lines in it."""
        if source not in self.members:
            self.members[source] = Members(source)
        if (member := self.members[source].around(line - 1, end_line or line)) is None:
            return None
        lines = source.lines[member.start : member.stop]
        text, shift = member.enclose(lines), len(member.head) - member.start
        parsed = self._parsed.setdefault(text, self.members[source].read(text))
        return Baseline(parsed, line + shift, end_line and end_line + shift, None)


def _make_judge(
    snap: Snapshot, entry: NoteEntry, anchor: Anchor, state: PlaceState, now: Baseline, cutter: _Cutter
) -> MemberJudge | None:
    old: Baseline | None = now
    stored = anchor.range_fingerprint if now.end_line else anchor.fingerprint
    if check_place(stored, now.source, Place(line=now.line, end_line=now.end_line)) == "changed":
        baseline = snap.history.find_baseline(entry)
        old = baseline and cutter.cut(baseline.source, baseline.line, baseline.end_line)
    made = MemberJudge(anchor, f"{entry.note.title}\n{entry.note.body}", old, {})
    alone = made.place(now.source, now.line, now.end_line)
    return replace(made, symbols={alone.symbol: state.symbol}) if alone.freshness == state.freshness else None


class _OneFile:
    def __init__(self, source: Source) -> None:
        self._source = source

    def paths(self) -> Paths:
        return Paths([self._source.path])

    def kind(self, path: RepoPath) -> Literal["file"] | None:
        return "file" if self.source(path) else None

    def has_files_in(self, path: RepoPath) -> bool:
        return False

    def source(self, path: RepoPath) -> Source | None:
        return self._source if path == self._source.path else None

    def blob(self, path: RepoPath) -> str | None:
        return self._source.blob if self.source(path) else None

    version = blob
