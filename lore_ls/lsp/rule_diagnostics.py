"""Turns broken rules into diagnostics: on the offending code, and on the rule's line in its note's own file.

Only open files are judged, so a team's old violations never fill the editor's list of problems.
"""

from collections.abc import Iterator

from lsprotocol import types

from lore_ls.lsp.diagnostics import SOURCE, find_shown_title, start_of
from lore_ls.lsp.edits import Lines, source_position, text_range
from lore_ls.lsp.repos import ClientUris
from lore_ls.lsp.settings import Settings
from lore_ls.lsp.views import ShownViolation, View
from lore_ls.render.common import flatten
from lore_ls.text.counts import format_count, join_first
from lore_ls.text.lines import Encoding
from lore_ls.workspace.rule_records import Trial, Violation

# Every keystroke that moves them sends them all again, and an editor shows only so many.
_MAX_IN_FILE = 200
_REASON_CHARACTERS = 200
_MAX_NAMED_PLACES = 3


def in_source(view: View, settings: Settings, encoding: Encoding, uris: ClientUris) -> list[types.Diagnostic]:
    """Reports the file's violations. If there are too many, the uncommitted ones come before the others."""
    ranked = sorted(view.violations, key=lambda one: (not one.is_new, one.violation.record.advisory))
    shown = [(one.violation, severity) for one in ranked if (severity := _choose_severity(one, settings))]
    found = [_build(view, *pair, encoding, uris) for pair in shown[:_MAX_IN_FILE]]
    if len(shown) > _MAX_IN_FILE:
        more = format_count(len(shown) - len(found), "more violation")
        found[-1].message += f" (This file has {more}; `lore-ls check` lists them all.)"
    return found


def in_note_file(view: View, settings: Settings, encoding: Encoding) -> Iterator[types.Diagnostic]:
    """Reports each rule that cannot be run, and each `require` that does not hold, by the editor's text."""
    if (typed := view.typed_note) is None:
        return
    for index, trial in enumerate(view.trials):
        if trial.problem:
            code, message, severity = "invalid", trial.problem, settings.severity("invalid")
        elif trial.rule.kind == "require" and trial.breaks:
            code, message = "broken", _describe_lack(trial)
            severity = settings.severity("notice" if typed.note.advisory else "broken")
        else:
            continue
        if severity:
            span = text_range(view.lines, typed.find_rule_line(index) - 1, encoding)
            yield types.Diagnostic(span, flatten(message, 1000), severity, code=code, source=SOURCE)


def _find_span(lines: Lines, violation: Violation, encoding: Encoding) -> types.Range:
    """Returns the range of a match. Anything else is marked on the first line of its place."""
    first = violation.line or 1
    if violation.end_column is None:
        return text_range(lines, first - 1, encoding)
    ends = (first, violation.column), (violation.end_line or first, violation.end_column)
    return types.Range(*(source_position(lines, *end, encoding) for end in ends))


def _choose_severity(shown: ShownViolation, settings: Settings) -> types.DiagnosticSeverity | None:
    violation = shown.violation
    if violation.state == "allowed":
        return None
    if violation.state == "unchecked":
        # The fault is the note's, and not this code's.
        return settings.cap(settings.severity("invalid"), "notice" if violation.record.advisory else "broken-before")
    if violation.record.advisory:
        return settings.severity("notice")
    severity = settings.severity("broken")
    return severity if shown.is_new else settings.cap(severity, "broken-before")


def _build(
    view: View, violation: Violation, severity: types.DiagnosticSeverity, encoding: Encoding, uris: ClientUris
) -> types.Diagnostic:
    record = violation.record
    title, uri = find_shown_title(record), uris.uri(view.top / record.file_on_disk)
    is_withheld = record.claim and record.claim.is_withheld
    reason = "" if is_withheld else flatten(record.body.strip().partition("\n\n")[0], _REASON_CHARACTERS)
    return types.Diagnostic(
        _find_span(view.lines, violation, encoding),
        f"{title}: {flatten(violation.message, 600)} {reason}".rstrip(),
        severity,
        code="invalid" if violation.state == "unchecked" else "broken",
        code_description=types.CodeDescription(uri),
        source=SOURCE,
        related_information=[types.DiagnosticRelatedInformation(types.Location(uri, start_of(0)), f"Note: {title}")],
        data={"id": record.id, **({"endLine": violation.end_line} if violation.end_line else {})},
    )


def _describe_lack(trial: Trial) -> str:
    named = join_first([f"{path}:{line}" if line else path for path, line in trial.breaks], _MAX_NAMED_PLACES)
    return f"this is required, but missing from {named}; correct the rule or the code"
