"""Judges a note by the member of its file that holds it, which takes a small parse and no snapshot.

A judge is made on the workspace's thread, and may then be used on any other. It does not see constants, nor
declarations outside the member.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from lore_ls.anchor.context import has_context_changed, may_read, without_constants
from lore_ls.anchor.freshness import compute_fingerprint, find_noted_range, is_of_class, is_of_plain_text, is_of_words
from lore_ls.anchor.meaning import find_rigidity
from lore_ls.anchor.model import Anchor, Baseline, Origin, Placed
from lore_ls.anchor.ranges import check_place, check_range
from lore_ls.anchor.resolve import place_on_line
from lore_ls.anchor.verdict import judge
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.diffs import Explanation as Explanation
from lore_ls.index.explanation import explain_without_constants, read_explained_lines
from lore_ls.index.overlay import load_anchor
from lore_ls.index.snapshot import PlaceKey, Snapshot
from lore_ls.syntax.members import Member, Members
from lore_ls.syntax.source import Source
from lore_ls.syntax.token_edits import TokenEdit, has_word
from lore_ls.text.paths import Paths, RepoPath
from lore_ls.text.place import Place
from lore_ls.workspace.navigation import find_covered_lines
from lore_ls.workspace.reads import locate_note_file
from lore_ls.workspace.records import Detail, PlaceState
from lore_ls.workspace.token_judges import ClassJudge, MemberVerdict, TokenJudge, make_class_judge
from lore_ls.workspace.workspace import operation


@dataclass(frozen=True)
class MemberJudge:
    anchor: Anchor
    text: str
    """The note's title and body."""
    old: Baseline | None
    """The member as it was when the note was fresh."""
    symbols: Mapping[str | None, str | None]
    """The name that the whole file gives the noted symbol, by the name that it has in the member alone."""
    by_token: TokenJudge | None = None

    def judge(self, member: Source, line: int, end_line: int | None) -> MemberVerdict:
        if self.by_token and (verdict := self.by_token.judge(member, line, self.text)):
            return verdict._replace(symbol=self.symbols.get(verdict.symbol, verdict.symbol))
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
    class_judge: ClassJudge | None = None
    """Only for a fresh note on a long class."""

    @property
    def is_of_class(self) -> bool:
        return is_of_class(self.anchor.fingerprint) and not self.anchor.end_line

    def may_read(self, name: str) -> bool:
        return may_read(self.anchor, name)

    def mentions(self, name: str) -> bool:
        """Whether its member has the name."""
        return self.member is not None and has_word(self.member.text, name)

    def may_depend_on(self, rename: TokenEdit) -> bool:
        """A note without a judge may be fresh only because an earlier rename of the function is harmless."""
        is_named = self.mentions(rename.new) or (self.judge is None and self.mentions(rename.old))
        return is_named or self.may_read(rename.old) or self.may_read(rename.new)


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
                if made and member.is_heading and state.freshness == "fresh":
                    noted = replace(noted, class_judge=make_class_judge(source, state.line or 0, made.text))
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
        self._by_token = {(one.anchor, one.old): one.by_token for one in judges}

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

    def find_token_judge(self, anchor: Anchor, old: Baseline) -> TokenJudge | None:
        if (anchor, old) not in self._by_token:
            self._by_token[anchor, old] = _make_token_judge(anchor, old)
        return self._by_token[anchor, old]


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
    by_token = cutter.find_token_judge(anchor, old) if old else None
    return replace(made, symbols={alone.symbol: state.symbol}, by_token=by_token)


def _make_token_judge(anchor: Anchor, old: Baseline) -> TokenJudge | None:
    source, line, stored = old.source, old.line, anchor.fingerprint
    if anchor.end_line or is_of_plain_text(stored) or stored != compute_fingerprint(source, line):
        return None
    if has_context_changed(without_constants(anchor), _OneFile(source), Place(source.path, line)):
        return None
    lines, rigidity = find_noted_range(source, line), find_rigidity(anchor, source, line)
    return TokenJudge(old, lines, is_of_words(stored), rigidity, read_explained_lines(source, line))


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
