"""Judges a note by the member of its file that holds it, which takes a small parse and no snapshot.

A judge is made on the workspace's thread, and may then be used on any other. It does not see constants, nor
declarations outside the member.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from lore_ls.anchor.context import may_read, without_constants
from lore_ls.anchor.freshness import check_freshness, compute_fingerprint, is_of_class
from lore_ls.anchor.meaning import Rigidity, find_rigidity
from lore_ls.anchor.model import Anchor, Baseline, Freshness, Origin, Placed
from lore_ls.anchor.ranges import check_place, check_range
from lore_ls.anchor.resolve import place_on_line
from lore_ls.anchor.verdict import judge
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.diffs import Explanation as Explanation
from lore_ls.index.explanation import explain_without_constants
from lore_ls.index.overlay import load_anchor
from lore_ls.index.snapshot import PlaceKey, Snapshot
from lore_ls.syntax.members import Member, Members, find_edited_name
from lore_ls.syntax.outline import read_name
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
    rigidity: Rigidity | None = None
    """That of `old`."""

    def judge(self, member: Source, line: int, end_line: int | None) -> MemberVerdict:
        placed, change = self.place(member, line, end_line), Explanation()
        if placed.freshness == "changed":
            change = explain_without_constants(self.anchor, self.text, _OneFile(member), placed, self.old)
        return MemberVerdict(placed.freshness, self.symbols.get(placed.symbol, placed.symbol), change)

    def place(self, member: Source, line: int, end_line: int | None) -> Placed:
        anchor, old = without_constants(self.anchor), self.old
        if self._has_other_name(member, line):
            symbol = member.outline.symbol_at(line)
            name = symbol.qualified if symbol else None
            return Placed(member.path, line, name, placement="line", freshness="changed")
        placed = place_on_line(anchor, Origin(old.source, old.line) if old else Origin(), member, line, "")
        if anchor.end_line:
            last = end_line or line
            placed = replace(placed, end_line=last, freshness=check_range(anchor.range_fingerprint, member, line, last))
        return judge(anchor, lambda: old, _OneFile(member), placed, self.text)

    def _has_other_name(self, member: Source, line: int) -> bool:
        """Whether one edited name proves a change. It takes no tokens, which are most of a judgement's cost."""
        old, rigidity = self.old, self.rigidity
        if not (old and rigidity and old.line == line and (names := find_edited_name(old.source, member))):
            return False
        before, after = read_name(names[0], old.source.data), read_name(names[1], member.data)
        is_new = before.casefold() != after.casefold() and not member.outline.find(after)
        return is_new and rigidity.holds_for(names[0].byte_range)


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

    def mentions(self, name: str) -> bool:
        """Whether its member has the name."""
        text = self.member.text if self.member else ""
        return name in text and re.search(rf"\b{re.escape(name)}\b", text) is not None


@operation
def prepare_judges(
    snap: Snapshot, path: RepoPath, details: Sequence[Detail], members: Members, earlier: Collection[NotedLines]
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
            member = members.around(state.line - 1, state.end_line or state.line) if state.line else None
            if member and state.placement == "line" and (noted.is_of_class or not member.is_heading):
                now = cutter.cut(source, member, state.line or 0, state.end_line)
                made = _make_judge(snap, entry, anchor, state, now, member.is_heading, cutter)
                noted = replace(noted, judge=made, member=now.source)
            found[detail.record.file, detail.place] = noted
    if source.language:
        source.language.query("meaning")  # which is slow to compile
    return found


class _Cutter:
    """Cuts members out of files, and keeps what was worked out for those that an earlier result had."""

    def __init__(self, earlier: Collection[NotedLines]) -> None:
        self.members: dict[Source, Members] = {}
        self._parsed = {one.member.text: one.member for one in earlier if one.member}
        judges = (one.judge for one in earlier if one.judge)
        self._rigidities = {(one.anchor.fingerprint, one.old): one.rigidity for one in judges}

    def cut(self, source: Source, member: Member, line: int, end_line: int | None) -> Baseline:
        """Returns the member alone, with a place's lines in it."""
        text, shift = member.enclose(source.lines[member.start : member.stop]), len(member.head) - member.start
        parsed = self._parsed.setdefault(text, self.members[source].read(text))
        return Baseline(parsed, line + shift, end_line and end_line + shift, None)

    def cut_baseline(self, old: Baseline, is_heading: bool) -> Baseline | None:
        if old.source not in self.members:
            self.members[old.source] = Members(old.source)
        member = self.members[old.source].around(old.line - 1, old.end_line or old.line)
        if member is None or member.is_heading != is_heading:
            return None
        return self.cut(old.source, member, old.line, old.end_line)

    def find_rigidity(self, anchor: Anchor, old: Baseline) -> Rigidity | None:
        if (key := (anchor.fingerprint, old)) not in self._rigidities:
            is_as_stored = not anchor.end_line and check_freshness(anchor.fingerprint, old.source, old.line) == "fresh"
            self._rigidities[key] = find_rigidity(anchor, old.source, old.line) if is_as_stored else None
        return self._rigidities[key]


def _make_judge(
    snap: Snapshot,
    entry: NoteEntry,
    anchor: Anchor,
    state: PlaceState,
    now: Baseline,
    is_heading: bool,
    cutter: _Cutter,
) -> MemberJudge | None:
    stored = anchor.range_fingerprint if now.end_line else anchor.fingerprint
    place = Place(line=now.line, end_line=now.end_line)
    old: Baseline | None = now
    if (state.freshness if is_heading else check_place(stored, now.source, place)) == "changed":
        baseline = snap.history.find_baseline(entry)
        old = baseline and cutter.cut_baseline(baseline, is_heading)
    if is_heading:
        if old is None:
            return None
        # The stored hashes take in the class's members, so its heading is compared with the old one instead.
        anchor = replace(anchor, fingerprint=compute_fingerprint(old.source, old.line), context="", meaning="")
    made = MemberJudge(anchor, f"{entry.note.title}\n{entry.note.body}", old, {})
    alone = made.place(now.source, now.line, now.end_line)
    if alone.freshness != state.freshness:
        return None
    rigidity = cutter.find_rigidity(anchor, old) if old else None
    return replace(made, symbols={alone.symbol: state.symbol}, rigidity=rigidity)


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
