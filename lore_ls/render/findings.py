"""What `lore-ls check` found, for a terminal."""

import difflib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from lore_ls.actor import Actor
from lore_ls.render.colours import bold, cyan, dim, green, red, yellow
from lore_ls.render.common import flatten, format_counts
from lore_ls.render.excerpts import PathFormatter, format_evidence, format_next_steps, indent_lines
from lore_ls.text.counts import format_count
from lore_ls.workspace.check_records import CheckReport, Edit, Finding
from lore_ls.workspace.records import ADVICE, ASK_USER, Detail, format_place

MESSAGE_CHARACTERS = 2000
IGNORE_REFERENCE = "If a reference is meant as it is, put `<!-- lore-ls: ignore -->` on its line."
_QUOTED_CHARACTERS = 150
_REASON_CHARACTERS = 500
_EDIT_LINES = 30
_WORD_CHARACTERS = 20
# A message quotes a field of one line in full, up to about this length.
_SHORT_FIELD = 200


def format_report(
    report: CheckReport, details: Mapping[str, Detail], format_path: PathFormatter, reader: Actor
) -> list[str]:
    """Formats the report for a terminal. `details` are keyed by the note's file."""
    lines = []
    groups = [[report.findings[index] for index in group] for group in group_matches(report.findings)]
    for finding, *others in groups:
        detail, message = details.get(finding.file), finding.message
        if finding.rule == "broken":
            message = drop_reason(message, detail.record.body if detail else "")
            rest = _format_matches(finding, others, detail, reader)
        elif finding.rule == "reference":
            rest = indent_lines([f"{dim(f'{finding.line:>4} |')} {quote_reference(finding)}"])
        elif detail and is_about_code(finding):
            message = drop_advice(message)
            rest = indent_lines([*_format_troubles(detail), *format_next_steps(detail, format_path, reader)])
        else:
            rows = [row for edit in finding.edits if not _is_short(edit) for row in diff_edit(edit)]
            rest = [{"-": red, "+": green}.get(row[0], str)(f"{row[0]} {flatten(row[1:], 400)}") for row in rows]
            rest = indent_lines(
                rest + [dim(flatten(finding.file, MESSAGE_CHARACTERS))] * (finding.file != finding.path)
            )
        lines += [f"{_format_start(finding)}: {flatten(message, MESSAGE_CHARACTERS)}", *rest, ""]
    lines += [f"{yellow('Not checked')}: {flatten(one, MESSAGE_CHARACTERS)}" for one in report.unchecked]
    paint = red if report.fails else yellow if report.unchecked else green
    lines.append(f"Checked {format_checked(report)}: {paint(format_verdict(report))}.")
    if any(one.rule == "reference" for one in report.findings):
        lines.append(IGNORE_REFERENCE)
    if count := sum(one.rule == "conflict" and one.level == "notice" for one in report.findings):
        lines.append(f"Not failing the check: {format_count(count, 'conflict')}. `lore-ls review` goes through them.")
    if report.minor:
        kinds = format_counts(Counter(sorted(finding.rule for finding in report.minor)))
        lines.append(f"Not failing the check: {kinds}. `lore-ls list` shows which.")
    return lines


def format_checked(report: CheckReport) -> str:
    notes, files = format_count(report.checked, "note"), report.instruction_files
    return notes if files is None else f"{notes} and {format_count(files, 'instruction file')}"


def quote_reference(finding: Finding) -> str:
    """Returns a stale reference's line or, of a long one, the part around the name."""
    line = finding.code or ""
    start = max(0, line.find(finding.pattern or "") - _QUOTED_CHARACTERS // 3) * (len(line) > _QUOTED_CHARACTERS)
    return flatten("…" * bool(start) + line[start:], _QUOTED_CHARACTERS)


def format_verdict(report: CheckReport) -> str:
    errors = sum(finding.level == "error" for finding in report.findings)
    if report.unchecked:
        return f"{format_count(errors, 'problem') if errors else 'nothing fails'}, but the check is incomplete"
    return format_count(errors, "problem") if errors else "no problems"


def group_matches(findings: Iterable[Finding]) -> list[list[int]]:
    """Returns the findings' indexes in groups: the matches of one rule together, and any other finding alone."""
    groups: dict[object, list[int]] = {}
    for index, one in enumerate(findings):
        key = (one.file, one.pattern, one.message, one.level) if one.rule == "broken" else index
        groups.setdefault(key, []).append(index)
    return list(groups.values())


def is_about_code(finding: Finding) -> bool:
    """Whether it says that the noted code has changed or is lost."""
    return finding.rule in ("lost", "changed") and not finding.edits


def drop_advice(message: str) -> str:
    """Returns the message without its last sentence, where commands take the place of that."""
    for advice in (*ADVICE.values(), ASK_USER):
        message = message.removesuffix(advice)
    return message


def advise_on_rule(finding: Finding, detail: Detail | None, reader: Actor) -> str:
    """Says what to do about a `broken` finding."""
    if finding.level == "notice":
        is_advisory = detail is not None and detail.record.advisory
        return (
            "The note is advisory, so this fails nothing." if is_advisory else "Make sure that the exception is meant."
        )
    if reader.is_agent and detail and detail.record.scope == "team":
        return "Change the code. If the rule seems wrong, ask your user."
    excuse = f" If a match is meant, put a comment `lore-ls: allow {finding.id}` on its line."
    return f"Change the code or, with `lore-ls edit {finding.id}`, the rule.{excuse * is_forbidden(finding, detail)}"


def is_forbidden(finding: Finding, detail: Detail | None) -> bool:
    """Whether a `broken` finding is a match of a `forbid`, and not the lack of a `require`."""
    rules = detail.record.rules if detail else ()
    return any((rule.kind, rule.text) == ("forbid", finding.pattern) for rule in rules)


def drop_reason(message: str, body: str) -> str:
    """Returns a broken rule's message without the start of the note's body, where more of that follows."""
    return message.partition(f" Why: {body.split()[0][:_WORD_CHARACTERS]}")[0] if body.strip() else message


def diff_edit(edit: Edit) -> list[str]:
    rows = list(difflib.unified_diff(edit.before.splitlines(), edit.after.splitlines(), n=1, lineterm=""))[3:]
    rows = [" …" if row.startswith("@@") else row for row in rows]
    left_out = [f" … {format_count(len(rows) - _EDIT_LINES, 'more line')}"] if len(rows) > _EDIT_LINES else []
    return rows[:_EDIT_LINES] + left_out


def _is_short(edit: Edit) -> bool:
    return edit.field == "verified_reason" or max(len(edit.before), len(edit.after)) <= _SHORT_FIELD


def _format_start(finding: Finding) -> str:
    notice = cyan("conflict" if finding.rule == "conflict" else "notice")
    place = bold(flatten(format_place(finding), MESSAGE_CHARACTERS))
    return f"{place}: {red(finding.rule) if finding.level == 'error' else notice}"


def _format_matches(first: Finding, others: Sequence[Finding], detail: Detail | None, reader: Actor) -> list[str]:
    """Gives each further match one line, and then once the note's reason and what to do."""
    lines = indent_lines([f"{dim(f'{first.line or 1:>4} |')} {flatten(first.code)}"] if first.code else [])
    lines += [f"{_format_start(one)}: {flatten(one.code or 'the same')}" for one in others]
    after = []
    if others:
        files = format_count(len({one.path for one in (first, *others)}), "file")
        after.append(f"{len(others) + 1:,} times in {files}: {flatten(first.pattern or '')}")
    if detail and detail.record.body:
        after.append(f"Why: {flatten(detail.record.body, _REASON_CHARACTERS)}")
    after.append(flatten(advise_on_rule(first, detail, reader), MESSAGE_CHARACTERS))
    return lines + indent_lines([*after, dim(flatten(first.file, MESSAGE_CHARACTERS))])


def _format_troubles(detail: Detail) -> list[str]:
    """Formats the evidence of each place that is in trouble, under its name if there are several."""
    troubled = [one for one in detail.every_place if one.state.alarm] or [detail]
    if len(troubled) == 1:
        return format_evidence(troubled[0])
    return [line for one in troubled for line in (flatten(format_place(one.state), 400), *format_evidence(one))]
