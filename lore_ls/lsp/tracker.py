"""Keeps an open source file's text in the workspace, and follows its notes through the user's edits.

A tracker is in one of three states. While the text is *clean* (as it was opened, saved or reloaded) the resolver alone
places the notes, as in every other front end. Once it is *edited*, a line or range that was tracked through the edits
overrules the resolver. While it is also *half-typed*, with a syntax error that the clean text lacks, each note keeps
its last good state and only its lines move. An automatic save does not make the text clean.
"""

import os
import time
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from lore_ls.disk.files import MAX_SOURCE_BYTES
from lore_ls.disk.stat_keys import stat_key_of
from lore_ls.lsp.edits import LineEdit, Lines, line_at
from lore_ls.lsp.marks import LineMark, Trust
from lore_ls.lsp.range_marks import RangeMark, follow_marks, mark_range
from lore_ls.lsp.views import LARGE_LINES, View, key_of, stat_signature
from lore_ls.syntax.source import Source
from lore_ls.text.lines import measure_indent
from lore_ls.workspace import details, encodings
from lore_ls.workspace.records import Detail
from lore_ls.workspace.workspace import PlaceKey, Workspace

if TYPE_CHECKING:
    from lore_ls.lsp.violations import ViolationFinder

Marks = dict[PlaceKey, LineMark | RangeMark]
Errors = Counter[tuple[str, bytes]]


class Tracker:
    """Used only on its repo's worker thread. Its tables are keyed by the note's file and the index of its place."""

    def __init__(self, workspace: Workspace, file: Path, lines: Lines) -> None:
        self._workspace, self._file, self._path = workspace, file, workspace.roots.locate(file)
        self._lines = lines
        self._source: Source | None = None
        self._clean: Source | Errors = self.source
        """The clean text or, so that its tree can go, its syntax errors."""
        self._edited_at: int | None = None
        """The time of the last edit, or None while the text is clean."""
        self._is_autosaved = False
        self._awaits_save = False
        """Whether the edited text was seen to differ from the file, and no save has been reported since."""
        self._was_on_disk = os.path.exists(file)
        self._on_disk: tuple[str | None, str | None] = None, None
        """The file's stat key and text."""
        self._misreading: str | None = None
        self._marks: Marks = {}
        self._marks_at_edit: Marks = {}
        """The marks as the last edit left them. A client may write the file before it says that it saved."""
        self._last_good: dict[PlaceKey, Detail] = {}
        self._note_stats: dict[PlaceKey, tuple[int, int, int] | None] = {}

    @property
    def source(self) -> Source:
        if self._source is None:
            self._source = Source(self._path, "".join(self._lines), self._workspace.buffer_at(self._path)[0])
        return self._source

    def edit(self, lines: Lines, edit: LineEdit) -> None:
        self._lines, self._source, self._edited_at, self._is_autosaved = lines, None, time.time_ns(), False
        self._awaits_save = False
        self._marks = follow_marks(self._marks, edit, lines)
        self._marks_at_edit = dict(self._marks)

    def catch_up(self, lines: Lines, edits: Sequence[LineEdit]) -> None:
        """Follows all the edits that gave `lines`."""
        between = list(self._lines)
        for edit in edits[:-1]:
            between[edit.line : edit.line + len(edit.old)] = edit.new
            self.edit(between, edit)
        self.edit(lines, edits[-1])

    def will_save(self, is_automatic: bool) -> None:
        """Records why the file is saved: someone whose editor saves at every pause is still typing."""
        self._is_autosaved = is_automatic

    def saved(self, trackers: Collection["Tracker"]) -> None:
        """Stores the tracked lines in their notes, unless half-typed text was saved automatically.

        `trackers` are all of the repo's. They keep their marks, since this rewrite moves no place from where they are.
        """
        from lore_ls.workspace import drift  # slow to import, and the first hover does not need it

        self._was_on_disk, self._awaits_save = True, False
        for tracker in trackers:
            tracker._forget_rewritten_notes()
        if not (self._is_autosaved and has_new_error(self.source, self._clean)):
            self._set_buffer(self._marks_at_edit)
            self._marks_at_edit = {}
            drift.store_tracked(self._workspace, self._file)
            for tracker in trackers:
                tracker._note_stats = {name: tracker._stat_note(name) for name in tracker._note_stats}

    def close(self) -> None:
        self._workspace.set_buffer(self._file, None)

    def sync_buffer(self) -> None:
        """Brings the workspace's copy of the text and of the tracked lines up to date."""
        if self._edited_at and not self._is_autosaved:
            if not self._matches_disk():
                self._awaits_save = True
            # The file may be written before the client has said that the save is an automatic one.
            elif not (self._awaits_save and has_new_error(self.source, self._clean)):
                self._clean, self._edited_at = self.source, None
        self._forget_rewritten_notes()
        if not self._edited_at and self._was_on_disk and not os.path.exists(self._file):
            # The editor still shows a file that was moved or deleted, which must not keep its notes from the new one.
            self.close()
        else:
            self._set_buffer(self._marks if self._edited_at else {})

    def view(self, previewed: Sequence[Detail] = ()) -> View:
        """Takes the notes that a preview has judged since the last call, whose last good state that is."""
        self.sync_buffer()
        self._last_good |= {key_of(detail): detail for detail in previewed if key_of(detail) in self._last_good}
        is_half_typed = bool(self._edited_at and self._last_good and has_new_error(self.source, self._clean))
        with self._workspace.shared_snapshot():
            if is_half_typed:
                found = self._hold_last_good()
            else:
                self._remember(found := details.explain_file(self._workspace, self._file))
            has_rules = any(one.record.rules and one.record.status == "open" for one in found)
            violations = self._violation_finder.find(found, is_half_typed) if has_rules else ()
        view = View(
            self._workspace.root, self._file, self._lines, tuple(found), violations=violations, source=self.source
        )
        if not self._edited_at:
            may_matter = not self.source.text.isascii() and any(view.is_own(one.record) for one in found)
            self._misreading = encodings.explain_misreading(self._workspace, self._file) if may_matter else None
        return replace(view, misreading=self._misreading, is_half_typed=is_half_typed)

    @cached_property
    def _violation_finder(self) -> "ViolationFinder":
        from lore_ls.lsp.violations import ViolationFinder  # slow to import, and only a file under a rule needs it

        return ViolationFinder(self._workspace, self._file)

    def _hold_last_good(self) -> list[Detail]:
        """Returns the notes as they were when the text last parsed, at the lines where the edits have taken them."""
        found = details.explain_file(self._workspace, self._file, but=self._last_good.keys() & self._marks.keys())
        held = {key_of(detail): detail for detail in found}
        ends = {
            name: (now.record.line, now.record.end_line)
            for name, now in held.items()
            if name in self._last_good and now.record.here.placement == self._last_good[name].record.here.placement
        } | {name: mark.ends for name, mark in self._marks.items()}
        for name, good in self._last_good.items():
            if name in ends:
                held[name] = _move_places(good, ends)
        self._remember([detail for detail in found if key_of(detail) not in self._last_good], keep=True)
        return list(held.values())

    def _remember(self, found: list[Detail], keep: bool = False) -> None:
        placed = {key_of(detail): detail for detail in found if detail.record.line}
        self._note_stats |= {name: self._stat_note(name) for name in placed.keys() - self._note_stats.keys()}
        marks = {name: self._make_mark(detail) for name, detail in placed.items()}
        self._marks = self._marks | marks if keep else marks
        self._last_good = self._last_good | placed if keep else placed

    def _make_mark(self, detail: Detail) -> LineMark | RangeMark:
        record, index = detail.record, (detail.record.line or 1) - 1
        known, written = self._marks.get(key_of(detail)), self._note_stats[key_of(detail)]
        if self._edited_at and known and known.trust == "tracked":
            return known
        is_on_this_text = not self._edited_at or (written and written[0] >= self._edited_at)
        is_sure = record.here.placement == "line" and detail.certain
        trust: Trust = "guessed" if not is_sure else "tracked" if is_on_this_text else "found"
        had = known.had if isinstance(known, RangeMark) else None
        if record.end_line or (had and record.here.placement == "line"):
            return mark_range(self._lines, index, record.end_line or index + 1, trust, had)
        return LineMark(index, measure_indent(line_at(self._lines, index)), trust)

    def _forget_rewritten_notes(self) -> None:
        for name in [name for name, seen in self._note_stats.items() if self._stat_note(name) != seen]:
            for table in (self._marks, self._marks_at_edit, self._last_good, self._note_stats):
                table.pop(name, None)

    def _stat_note(self, name: PlaceKey) -> tuple[int, int, int] | None:
        return stat_signature(os.path.join(self._workspace.root, name[0]))

    def _set_buffer(self, marks: Marks) -> None:
        tracked = {name: mark.ends for name, mark in marks.items() if mark.trust == "tracked"}
        source, lines = self._workspace.buffer_at(self._path)
        if source is None or source is not self._source or lines != tracked:
            self._workspace.set_buffer(self._file, self.source.text, tracked)
            # The workspace's own copy, so that the text is parsed once.
            self._source = self._workspace.buffer_at(self._path)[0]
            if source and source is not self._source and len(self._lines) >= LARGE_LINES:
                del source
                self._release_earlier_texts()

    def _release_earlier_texts(self) -> None:
        from lore_ls.workspace import buffer_memory  # slow to import, and the first hover does not need it

        if isinstance(self._clean, Source):
            self._clean = _count_errors(self._clean)
        buffer_memory.release_earlier_texts(self._workspace, self._path)

    def _matches_disk(self) -> bool:
        if (seen := stat_key_of(self._file)) is None or seen != self._on_disk[0]:
            self._on_disk = seen, self._read()
        return self._on_disk[1] == self.source.text

    def _read(self) -> str | None:
        try:
            with self._file.open("rb") as stream:
                text = encodings.decode(self._workspace, stream.read(MAX_SOURCE_BYTES))
        except OSError:
            return None
        return None if text is None else Source(self._path, text).text


def has_new_error(source: Source, clean: Source | Errors) -> bool:
    """Whether the text has a syntax error that the clean text lacks.

    An error anywhere counts: an unclosed quote makes the code below it a string, and shows further down still.
    """
    if not source.has_error:
        return False
    known = _count_errors(clean) if isinstance(clean, Source) else clean
    return not known or bool(_count_errors(source) - known)


def _count_errors(source: Source) -> Errors:
    """Counts syntax errors by their text, and not by their place, which edits elsewhere change."""
    found: Errors = Counter()
    pending = [source.tree.root_node] if source.has_error and source.tree else []
    while pending:
        node = pending.pop()
        inner = [] if node.is_error else [child for child in node.children if child.has_error]
        if not inner:
            found[node.type, source.data[node.start_byte : node.end_byte]] += 1
        pending += inner
    return found


def _move_places(detail: Detail, ends: Mapping[PlaceKey, tuple[int | None, int | None]]) -> Detail:
    """Returns the detail with each place that is in `ends` on its new lines."""
    places = list(detail.record.places)
    for index, place in enumerate(places):
        line, end_line = ends.get((detail.record.file, index), (place.line, place.end_line))
        places[index] = replace(place, line=line, end_line=end_line)
    own = places[detail.place]
    return replace(detail, record=replace(detail.record, line=own.line, end_line=own.end_line, places=tuple(places)))
