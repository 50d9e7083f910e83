"""What `lore-ls check` found: for people, as GitHub annotations and as SARIF."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from urllib.parse import quote

from lore_ls.actor import Actor
from lore_ls.render.colours import bold, cyan, dim, green, red
from lore_ls.render.common import flatten, format_count, format_counts
from lore_ls.render.excerpts import PathFormatter, format_evidence, format_next_steps, indent_lines
from lore_ls.workspace.check_records import CheckReport, Finding
from lore_ls.workspace.records import ADVICE, ASK_USER, Detail, format_place

Locate = Callable[[Finding], tuple[str, int | None]]
"""Returns the file to annotate, relative to the git root, and its line."""

_MAX_CHARACTERS = 2000
_RULES = {
    "lost": "The code that a note is about cannot be found.",
    "changed": "The code that a note is about has changed since the note was written or verified.",
    "invalid": "A note's file cannot be read, or has a slip in one of its keys.",
    "conflict": "Two records contradict each other.",
    "broken": "Code breaks a rule of a note.",
    "edited": "A team instruction or warning was changed.",
}
_MESSAGE_ESCAPES = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_PROPERTY_ESCAPES = {**_MESSAGE_ESCAPES, ":": "%3A", ",": "%2C"}


def format_report(
    report: CheckReport, details: Mapping[str, Detail], format_path: PathFormatter, reader: Actor
) -> list[str]:
    """Formats the report for a terminal. `details` are keyed by the note's file."""
    lines = []
    for finding in report.findings:
        is_error = finding.level == "error"
        place = flatten(format_place(finding), _MAX_CHARACTERS)
        label = red(finding.rule) if is_error else cyan("conflict" if finding.rule == "conflict" else "notice")
        detail = details.get(finding.file) if is_error and finding.rule != "conflict" else None
        message = finding.message
        for advice in (*ADVICE.values(), ASK_USER) if detail else ():  # the commands that follow replace the advice
            message = message.removesuffix(advice)
        lines.append(f"{bold(place)}: {label}: {flatten(message, _MAX_CHARACTERS)}")
        if detail:
            lines += indent_lines([*_format_troubles(detail), *format_next_steps(detail, format_path, reader)])
        elif finding.file != finding.path:
            lines += indent_lines([dim(flatten(finding.file, _MAX_CHARACTERS))])
        lines.append("")
    errors = sum(finding.level == "error" for finding in report.findings)
    verdict = red(format_count(errors, "problem")) if errors else green("no problems")
    lines.append(f"Checked {format_count(report.checked, 'note')}: {verdict}.")
    if count := sum(one.rule == "conflict" and one.level == "notice" for one in report.findings):
        lines.append(f"Not failing the check: {format_count(count, 'conflict')}. `lore-ls review` goes through them.")
    if report.minor:
        kinds = format_counts(Counter(sorted(finding.rule for finding in report.minor)))
        lines.append(f"Not failing the check: {kinds}. `lore-ls list` shows which.")
    return lines


def format_annotations(findings: Sequence[Finding], locate: Locate) -> list[str]:
    """Formats the findings as GitHub Actions workflow commands."""
    lines = []
    for finding in findings:
        file, line = locate(finding)
        properties = {"file": file, "line": line, "endLine": finding.end_line, "title": f"lore-ls {finding.rule}"}
        listed = ",".join(
            f"{name}={_escape(str(value), _PROPERTY_ESCAPES)}" for name, value in properties.items() if value
        )
        lines.append(f"::{finding.level} {listed}::{_escape(_format_message(finding), _MESSAGE_ESCAPES)}")
    return lines


def to_sarif(findings: Sequence[Finding], locate: Locate, version: str) -> dict[str, object]:
    rules = [{"id": rule, "shortDescription": {"text": text}} for rule, text in _RULES.items()]
    run = {
        "tool": {"driver": {"name": "lore-ls", "version": version, "rules": rules}},
        "results": [_to_sarif_result(finding, *locate(finding)) for finding in findings],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _format_troubles(detail: Detail) -> list[str]:
    """Formats the evidence of each place that is in trouble, under its name if there are several."""
    troubled = [one for one in detail.every_place if one.state.alarm] or [detail]
    if len(troubled) == 1:
        return format_evidence(troubled[0])
    return [line for one in troubled for line in (flatten(format_place(one.state), 400), *format_evidence(one))]


def _to_sarif_result(finding: Finding, file: str, line: int | None) -> dict[str, object]:
    artifact = {"uri": quote(file, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}
    region = {"startLine": line or 1} | ({"endLine": finding.end_line} if finding.end_line else {})
    return {
        "ruleId": finding.rule,
        "level": "error" if finding.level == "error" else "note",
        # In SARIF, brackets make a link and braces a placeholder.
        "message": {"text": _escape(_format_message(finding), {"[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})},
        # GitHub's code scanning wants a line even for a finding about a whole file.
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
        "partialFingerprints": {"note/v1": finding.id or finding.file},
    }


def _format_message(finding: Finding) -> str:
    source = "" if finding.rule == "invalid" else f" (note {finding.id}, {finding.file})"
    return flatten(finding.message + source, _MAX_CHARACTERS)


def _escape(text: str, escapes: Mapping[str, str]) -> str:
    return "".join(escapes.get(character, character) for character in text)
