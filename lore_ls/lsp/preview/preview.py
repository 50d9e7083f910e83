"""Shows the notes of an edited text from its basis.

Notes, violations and call sites move with their lines. A note whose member (see `syntax.members`) was edited is judged
by that member alone, and keeps its last verdict while the member is half-typed. What an edit does to notes elsewhere,
such as those that read a constant, is left to the next exact view.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace as replace_fields
from itertools import filterfalse

from lore_ls.anchor.model import Candidate
from lore_ls.frozen import replace
from lore_ls.lsp.edits import LineEdit, Lines, line_at
from lore_ls.lsp.marks import LineMark
from lore_ls.lsp.preview.basis import Basis
from lore_ls.lsp.preview.changed_lines import ChangedLines
from lore_ls.lsp.preview.edited_members import EditedMembers
from lore_ls.lsp.range_marks import RangeMark, follow_marks, mark_range
from lore_ls.lsp.views import NeedsExactView, ShownViolation, View, key_of
from lore_ls.syntax.members import Member
from lore_ls.text.lines import measure_indent
from lore_ls.workspace.member_judges import Explanation
from lore_ls.workspace.records import CallSite, Detail, PlaceState, Record
from lore_ls.workspace.rule_records import Violation
from lore_ls.workspace.token_judges import MemberVerdict
from lore_ls.workspace.workspace import PlaceKey


class Preview:
    """Used only on the event loop."""

    def __init__(self, basis: Basis) -> None:
        self.basis, self._changes = basis, ChangedLines(basis.view.lines)
        self._details = {key_of(one): one for one in basis.view.details}
        self._marks = {key: self._mark(key) for key in basis.noted}
        self._members = {key: one.judge and basis.members.around(*self._span(key)) for key, one in basis.noted.items()}
        self._edited = EditedMembers(basis, self._changes)
        self._states: dict[PlaceKey, tuple[PlaceState, Explanation | None]] = {}
        """The places that have been worked out since the last edit, each with its change unless that is as it was."""
        self._judged: dict[PlaceKey, tuple[object, MemberVerdict | None]] = {}
        """The last verdict on each edited place, after the text and the lines that it is for."""
        self._harmless: set[tuple[range, str]] = set()
        self._view: View | None = None
        self._placements = {key: one.state.placement for key, one in self._details.items()}
        """As the last exact view had them."""
        self._is_held = False
        """Whether that view was of half-typed text, in which no edit changes a verdict."""

    def edit(self, edit: LineEdit) -> None:
        self._changes.apply(edit)
        self._edited.forget_cuts()
        self._marks, self._states, self._view = follow_marks(self._marks, edit, self._changes.lines), {}, None
        for key in self.basis.noted.keys() - {key for key, mark in self._marks.items() if mark.trust != "guessed"}:
            if not self._changes.within(*self._span(key)):
                self._marks[key] = self._mark(key)  # The edit was undone.

    def view(self, lines: Lines, on_line: int | None = None) -> View:
        """Returns the view of the edited text, or with `on_line` only what may show there. Raises `NeedsExactView`."""
        if self._view:
            return self._view
        keys = [key for key in self._details if on_line is None or self._may_be_on(key, on_line)]
        view = replace_fields(
            self.basis.view,
            lines=lines,
            details=tuple(map(self._restate_detail, keys)),
            violations=tuple(self._move_violations(on_line)),
            find_covered=self._find_covered,
        )
        self._view = view if on_line is None else None
        return view

    def call_sites(self, line: int) -> list[CallSite]:
        """Returns the call sites on a line, from 0. Raises `NeedsExactView`."""
        found, origin = [], self._changes.trace(line)
        for site in (one for one in self.basis.call_sites if one.line - 1 in origin):
            if (at := self._changes.find(site.line - 1, site.column, site.end_column)) and at[0] == line:
                records = tuple(map(self._restate, site.records))
                found.append(CallSite(line + 1, at[1], at[1] + site.end_column - site.column, records))
        return found

    def list_judged(self) -> list[Detail]:
        """Returns the notes that were judged since the basis, as they were last shown."""
        found = []
        for key, (_, verdict) in self._judged.items():
            if verdict:
                detail = self._details[key]
                state = replace(detail.state, freshness=verdict.freshness, symbol=verdict.symbol)
                found.append(_with_change(detail, _with_places(detail.record, {detail.place: state}), verdict.change))
        return found

    def can_answer(self) -> bool:
        with suppress(NeedsExactView):
            return all(map(self._state, self._details))
        return False

    def confirm(self, view: View) -> None:
        """Takes the exact view of a half-typed text, which does not replace the basis."""
        self._placements = {key_of(one): one.state.placement for one in view.details}
        self._is_held = True

    def is_final(self) -> bool:
        """Whether there is no sign that an exact view would say something else."""
        if not self.can_answer():
            return False
        if any(self._state(key)[0].placement != self._placements.get(key) for key in self._details):
            return False
        known, self._harmless = self._harmless, set()
        for region in filterfalse(self._changes.is_spacing, self._changes.regions):
            edited = self._edited.cut(region.old.start, region.old.stop)
            name = region.old, edited.text if edited else ""
            if name not in known and self._edited.may_reach_others(region):
                return self._is_held and self._is_any_half_typed()
            self._harmless.add(name)
        return True

    def _is_any_half_typed(self) -> bool:
        return any(self._is_half_typed(old.start, old.stop) for old, _ in self._changes.regions)

    def _is_half_typed(self, start: int, stop: int) -> bool:
        return self._edited.is_half_typed(self._edited.cut(start, stop))

    def _span(self, key: PlaceKey) -> tuple[int, int]:
        state = self._details[key].state
        assert state.line
        return state.line - 1, state.end_line or state.line

    def _mark(self, key: PlaceKey) -> LineMark | RangeMark:
        (start, stop), lines = self._span(key), self._changes.lines
        first = self._changes.move(start)
        if self._details[key].state.end_line:
            return mark_range(lines, first, first + stop - start, "tracked")
        return LineMark(first, measure_indent(line_at(lines, first)), "tracked")

    def _may_be_on(self, key: PlaceKey, line: int) -> bool:
        mark = self._marks.get(key)
        if mark is None or mark.trust == "guessed" or self._details[key].state.placement != "line":
            return True
        first, last = mark.ends
        return first <= line + 1 <= (last or first)

    def _restate_detail(self, key: PlaceKey) -> Detail:
        detail = self._details[key]
        if detail.candidates:
            detail = replace(detail, candidates=tuple(self._move_candidates(detail.candidates)))
        return _with_change(detail, self._restate(detail.record), self._state(key)[1])

    def _move_candidates(self, candidates: Iterable[Candidate]) -> Iterator[Candidate]:
        """A quick fix puts the note on a candidate's line. So one that was edited, or may have been, is left out."""
        view = self.basis.view
        for one in candidates:
            if one.line is None:
                yield one
            elif view.top / one.path == view.file and (at := self._changes.find(one.line - 1)):
                yield replace(one, line=at[0] + 1)

    def _restate(self, record: Record) -> Record:
        keys = ((record.file, index) for index in range(len(record.places)))
        return _with_places(record, {key[1]: self._state(key)[0] for key in keys if key in self._details})

    def _state(self, key: PlaceKey) -> tuple[PlaceState, Explanation | None]:
        if key not in self._states:
            self._states[key] = self._compute_state(key)
        return self._states[key]

    def _compute_state(self, key: PlaceKey) -> tuple[PlaceState, Explanation | None]:
        detail, mark = self._details[key], self._marks.get(key)
        state = detail.state
        if state.placement in ("symbol", "lost") and self._was_typed(detail.snippet):
            raise NeedsExactView
        if key not in self.basis.noted:
            return state, None
        if mark is None or (mark.trust == "guessed" and not self._is_half_typed(*self._span(key))):
            return self._report_gone(key), Explanation()
        line, end_line = mark.ends
        if (line, end_line) != (state.line, state.end_line):
            state = replace(state, line=line, end_line=end_line)
        verdict = self._judge(key, line, end_line) if state.placement == "line" else None
        if verdict is None or verdict.freshness == "fresh":
            verdict = self._judge_class(key) or verdict
        if verdict:
            return replace(state, freshness=verdict.freshness, symbol=verdict.symbol), verdict.change
        return state, None

    def _judge(self, key: PlaceKey, line: int, end_line: int | None) -> MemberVerdict | None:
        """Returns None while the verdict of the basis stands."""
        if (member := self._members[key]) and not self._changes.within(member.start, member.stop):
            self._judged.pop(key, None)
            return None
        noted, span = self.basis.noted[key], self._span(key)
        if noted.judge is None or (edited := self._edited.cut(*span)) is None:
            own = span if noted.is_of_class else (noted.covered[0] - 1, noted.covered[1])
            if not all(map(self._changes.is_spacing, self._changes.within(*own))):
                raise NeedsExactView
            return None
        shift = len(edited.member.head) - edited.start
        asked = edited.text, line + shift, end_line and end_line + shift
        known, verdict = self._judged.get(key, (None, None))
        if known != asked and not self._edited.is_half_typed(edited):
            verdict = noted.judge.judge(self._edited.parse(edited), asked[1], asked[2])
        if verdict and self._may_misjudge_rename(key, edited.member, verdict):
            raise NeedsExactView
        self._judged[key] = asked, verdict
        return verdict

    def _judge_class(self, key: PlaceKey) -> MemberVerdict | None:
        """Returns a verdict if one of a long class's own functions has a new name."""
        noted, changes = self.basis.noted[key], self._changes
        if noted.class_judge is None:
            return None
        renames = {
            region.old.start + 1: (edit, changes.read_new(region.new)[0])
            for region in changes.within(noted.covered[0] - 1, noted.covered[1])
            if (edit := self._edited.find_rename(region))
        }
        change = noted.class_judge.explain(renames)
        return change and MemberVerdict("changed", self._details[key].state.symbol, change)

    def _may_misjudge_rename(self, key: PlaceKey, member: Member, verdict: MemberVerdict) -> bool:
        """Whether a rename is harmless depends on the file's other functions, which a member's judge does not see."""
        if verdict.freshness == "changed":
            return self._edited.may_be_rename(member)
        state, overloads = self._details[key].state, self.basis.members.overloads
        is_on_declaration = (state.line or 0) <= (self.basis.noted[key].symbol_line or 0)
        is_overloaded = overloads[state.symbol] > 1 or verdict.symbol in overloads
        return is_on_declaration and verdict.symbol != state.symbol and is_overloaded

    def _report_gone(self, key: PlaceKey) -> PlaceState:
        """Puts a note whose line was deleted on its symbol. Where other code took its place, the resolver must look."""
        (start, stop), changes = self._span(key), self._changes
        is_replaced = key not in self._marks and any(
            set(map(str.strip, changes.read_new(new))).difference(["", *map(str.strip, changes.read_old(old))])
            for old, new in changes.within(start, stop)
        )
        if is_replaced or self._was_typed(changes.read_old(range(start, stop))[0]):
            raise NeedsExactView
        state, symbol_line = self._details[key].state, self.basis.noted[key].symbol_line
        if symbol_line and (at := changes.find(symbol_line - 1)):
            freshness = "unknown" if state.freshness == "unknown" else "changed"
            return replace(state, line=at[0] + 1, end_line=None, placement="symbol", freshness=freshness)
        return replace(state, line=None, end_line=None, placement="lost", freshness="unknown")

    def _was_typed(self, snippet: str | None) -> bool:
        wanted, changes = (snippet or "").strip(), self._changes
        return bool(wanted) and any(wanted in line for _, new in changes.regions for line in changes.read_new(new))

    def _move_violations(self, on_line: int | None) -> Iterator[ShownViolation]:
        """Leaves out a match whose text was edited."""
        wanted = range(len(self.basis.view.lines)) if on_line is None else self._changes.trace(on_line)
        for violation, is_new in self.basis.view.violations:
            if not violation.line or violation.end_column is None:
                record = self._restate(violation.record)
                lines = {"line": record.line, "end_line": violation.end_line and record.end_line}
                yield ShownViolation(replace(violation, record=record, **(lines if violation.line else {})), is_new)
            elif violation.line <= wanted.stop and wanted.start < (violation.end_line or violation.line):
                moved = self._move_match(violation, violation.line, violation.end_column)
                yield from [ShownViolation(moved, is_new)] if moved else []

    def _move_match(self, match: Violation, first: int, end_column: int) -> Violation | None:
        last = match.end_line or first
        last_start = match.column if first == last else 0
        end = self._changes.find(last - 1, last_start, end_column)
        start = end if first == last else self._changes.find(first - 1, match.column)
        if not start or not end:
            return None
        ends = {"end_line": end[0] + 1, "end_column": end_column + end[1] - last_start}
        return replace(match, record=self._restate(match.record), line=start[0] + 1, column=start[1], **ends)

    def _find_covered(self, detail: Detail) -> tuple[int, int]:
        line, noted = detail.record.line, self.basis.noted.get(key_of(detail))
        if line is None or noted is None:
            return 1, 1
        first, last = self._changes.move(noted.covered[0] - 1) + 1, self._changes.move(noted.covered[1])
        return min(first, line), max(last, detail.record.end_line or line)


def _with_places(record: Record, states: dict[int, PlaceState]) -> Record:
    if all(record.places[index] is state for index, state in states.items()):
        return record
    places = tuple(states.get(index, place) for index, place in enumerate(record.places))
    own, placements = places[record.place], {place.placement for place in places}
    return replace(
        record,
        places=places,
        line=own.line,
        end_line=own.end_line,
        symbol=own.symbol,
        placement=next((worst for worst in ("lost", "symbol") if worst in placements), own.placement),
        freshness="changed" if any(place.freshness == "changed" for place in places) else own.freshness,
    )


def _with_change(detail: Detail, record: Record, change: Explanation | None) -> Detail:
    if change is None:
        return detail if record is detail.record else replace(detail, record=record)
    commit = detail.commit if record.here.freshness == "changed" else None
    return replace(detail, record=record, **change._replace(commit=commit)._asdict())
