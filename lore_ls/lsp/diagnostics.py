"""Turns notes into diagnostics."""

from collections.abc import Iterator, Mapping
from copy import copy
from pathlib import Path

from lsprotocol import types

from lore_ls.lsp.edits import Lines, text_range
from lore_ls.lsp.note_tabs import NoteTab
from lore_ls.lsp.notebooks import Cell
from lore_ls.lsp.repos import ClientUris
from lore_ls.lsp.settings import Settings
from lore_ls.lsp.views import RepoSummary, View, is_in_file, other_places, shown_line
from lore_ls.notes.model import InvalidNoteError
from lore_ls.render import claims
from lore_ls.render.common import flatten
from lore_ls.render.hover import describe_trouble
from lore_ls.text.lines import Encoding
from lore_ls.workspace.records import Detail, Record, Trouble, describe_change, describe_spread, is_binding, noun

SOURCE = "lore"
_WITHHELD = "An outsider's words about this code wait for review"
_WARNING = types.DiagnosticSeverity.Warning
_RELATED: Mapping[Trouble | None, str] = {
    None: "The note is also here",
    "changed": "The note is also here, where the code has changed",
    "line-gone": "The note is also here, where its line is gone",
}

Diagnostics = list[types.Diagnostic]


def marked_records(view: View) -> list[Record]:
    return [detail.record for detail in marked_details(view)]


def code_of(record: Record, settings: Settings) -> str:
    """Returns the diagnostic's code, which is also the name of its severity setting."""
    if record.trouble == "lost":
        return "lost"
    if record.standing and record.standing.rivals and settings.severity("conflict"):
        return "conflict"
    is_warned_of = record.alarm == "changed" and is_binding(record) and choose_severity(record, "changed", settings)
    return "changed" if is_warned_of else noun(record)


def choose_severity(record: Record, code: str, settings: Settings) -> types.DiagnosticSeverity | None:
    """Returns the code's severity, but no louder than a notice where the note's rules or `advisory` make it one."""
    is_notice = (code == "changed" and record.rules) or (code in ("changed", "lost", "conflict") and record.advisory)
    return settings.cap(settings.severity(code), "notice") if is_notice else settings.severity(code)


def find_shown_title(record: Record) -> str:
    # Editors hand their diagnostics to agents.
    return _WITHHELD if record.claim and record.claim.is_withheld else flatten(record.title)


def in_source(view: View, settings: Settings, encoding: Encoding, uris: ClientUris) -> Diagnostics:
    found = []
    for detail in marked_details(view):
        span = text_range(view.lines, shown_line(detail.record), encoding)
        for diagnostic in _note_diagnostics(detail.record, span, settings, describe_change(detail)):
            diagnostic.related_information = _relate_other_places(detail.record, view.top, uris) or None
            found.append(diagnostic)
    if view.misreading:
        span = text_range(view.lines, 0, encoding)
        found.append(types.Diagnostic(span, flatten(view.misreading, 1000), _WARNING, code="encoding", source=SOURCE))
    return found


def in_note_file(view: View, settings: Settings, encoding: Encoding) -> Diagnostics:
    """Reports a note that is invalid or has slips, judged by the editor's text, or lost, judged by the saved note."""
    from lore_ls.notes.reader import parse_note_file  # slow to import, and the first hover does not need it

    def report(line: int, cause: str) -> Diagnostics:
        return list(_report_invalid(cause, text_range(view.lines, line - 1, encoding), settings))

    try:
        typed = view.typed_note or parse_note_file("".join(view.lines).encode(errors="replace"), view.file.name)
    except InvalidNoteError as error:
        return report(error.line, error.cause)
    found = [
        diagnostic
        for slip in sorted({*typed.remarks, *((one.line, one.cause) for one in view.slips)})
        for diagnostic in report(*slip)
    ]
    for diagnostic in found:
        # The note is served all the same, so a slip is a warning at most.
        diagnostic.severity = max(diagnostic.severity or _WARNING, _WARNING)
    span = text_range(view.lines, find_path_line(view.lines) or 0, encoding)
    lost = (detail.record for detail in view.details if detail.record.alarm == "lost")
    return found + [diagnostic for record in lost for diagnostic in _note_diagnostics(record, span, settings)]


def in_cell(cell: Cell, of_notebook: Diagnostics, encoding: Encoding) -> Diagnostics:
    found = [copy(one) for one in of_notebook if cell.shows(one.range.start.line)]
    for one in found:
        is_inside = one.range.start.line in cell.rows
        one.range = cell.range_from_file(one.range, encoding) if is_inside else text_range(cell.lines, 0, encoding)
        if one.data and "endLine" in one.data:
            one.data = one.data | {"endLine": cell.find_line(one.data["endLine"])}
    return found


def in_stale_tab(tab: NoteTab, top: Path) -> Diagnostics:
    """Says what saving will do in the tab of a note whose file has gone."""
    if not tab.is_gone:
        return []
    message = "This note's file has been deleted. Saving brings the note back."
    if moved := tab.moved_to:
        name = moved.relative_to(top).as_posix() if moved.is_relative_to(top) else str(moved)
        message = f"This note has moved to {flatten(name, 400)}. Saving takes your changes there."
    return [types.Diagnostic(start_of(0), message, types.DiagnosticSeverity.Information, code="moved", source=SOURCE)]


def in_closed_files(top: Path, summary: RepoSummary, settings: Settings) -> Iterator[tuple[Path, types.Diagnostic]]:
    for record in summary.lost:
        for diagnostic in _note_diagnostics(record, start_of(0), settings):
            yield top / record.file_on_disk, diagnostic
            if record.path in summary.existing_paths:
                yield top / record.path, diagnostic
    for invalid in summary.invalid:
        for diagnostic in _report_invalid(invalid.cause, start_of(invalid.line - 1), settings):
            yield top / invalid.file, diagnostic


def find_path_line(lines: Lines) -> int | None:
    """Returns the line, from 0, on which a note file has its `path:`."""
    return next((index for index, line in enumerate(lines) if line.lower().startswith("path:")), None)


def marked_details(view: View) -> list[Detail]:
    """Returns the places to point out unasked, one for each note and line.

    The note of a folder or a glob would be in all its files, so it counts only if it is binding.
    """
    marked: dict[tuple[str, int], Detail] = {}
    for detail in view.details:
        record = detail.record
        is_marked = record.status == "open" and (view.is_own(record) or (is_binding(record) and record.scope != "user"))
        if is_marked and ((key := (record.file, shown_line(record))) not in marked or record.here.trouble):
            marked[key] = detail
    return list(marked.values())


def _note_diagnostics(
    record: Record, span: types.Range, settings: Settings, change: str = ""
) -> Iterator[types.Diagnostic]:
    code, title, spread = code_of(record, settings), find_shown_title(record), describe_spread(record)
    remarks = []
    if code in ("lost", "changed") or record.trouble == "line-gone" or spread:
        more = " ".join(filter(None, [change, spread])).removesuffix(".")
        remarks.append(". ".join(filter(None, [describe_trouble(record), more])))
    if record.claim:
        remarks.insert(0, ", ".join(["claim", *claims.list_marks(record)]))
    data = {"id": record.id, **({"endLine": record.end_line} if record.end_line else {})}
    if severity := choose_severity(record, code, settings):
        message = f"{title} ({'; '.join(remarks)})" if remarks else title
        yield types.Diagnostic(span, flatten(message, 1000), severity, code=code, source=SOURCE, data=data)


def _relate_other_places(record: Record, top: Path, uris: ClientUris) -> list[types.DiagnosticRelatedInformation]:
    return [
        types.DiagnosticRelatedInformation(
            types.Location(uris.uri(top / place.path), start_of(shown_line(place))), _RELATED[place.trouble]
        )
        for place in filter(is_in_file, other_places(record))
    ]


def _report_invalid(cause: str, span: types.Range, settings: Settings) -> Iterator[types.Diagnostic]:
    if severity := settings.severity("invalid"):
        yield types.Diagnostic(span, flatten(cause, 1000), severity, code="invalid", source=SOURCE)


def start_of(index: int) -> types.Range:
    return types.Range(types.Position(index, 0), types.Position(index, 0))
