"""The findings in the formats that code hosts read: GitHub's annotations, SARIF and GitLab's Code Quality."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple
from urllib.parse import quote

from lore_ls.actor import PERSON
from lore_ls.render.common import flatten, strip_controls
from lore_ls.render.findings import MESSAGE_CHARACTERS, advise_on_rule, drop_reason, group_matches
from lore_ls.text.hashes import hash_repr
from lore_ls.workspace.check_records import Explained, Review


class _Rule(NamedTuple):
    summary: str
    description: str
    help: str
    level: str = "error"


_RULES = {
    "lost": _Rule(
        "The code that a note is about cannot be found.",
        "The code that a team note is about was deleted, or changed beyond recognition. As a note, it says that an"
        " instruction or warning was itself removed or resolved.",
        "Move the note with `lore-ls reattach ID PLACE`. If it no longer applies, run `lore-ls resolve ID`.",
    ),
    "changed": _Rule(
        "The code that a note is about has changed since the note was written or verified.",
        "The noted code may do something else than it did, so the change may go against the note. As a note, it may"
        " say that someone confirmed the note for the new code.",
        "Read the note, and fix the code if it goes against it. If the note still holds, run"
        " `lore-ls verify ID --reason TEXT`.",
    ),
    "invalid": _Rule(
        "A note's file cannot be read, or has a slip in one of its keys.",
        "A note whose file cannot be read is shown to nobody, and a rule that cannot be run guards nothing.",
        "Correct the line that the message names.",
    ),
    "conflict": _Rule(
        "Two records contradict each other.",
        "Two open claims say opposite things about one subject.",
        "Keep one with `lore-ls settle ID`, or add `--both` if they agree.",
    ),
    "broken": _Rule(
        "Code breaks a rule of a note.",
        "The code has something that a note forbids, or lacks something that it requires.",
        "Change the code, or `lore-ls edit` the rule. A comment `lore-ls: allow ID` excuses its line's match.",
    ),
    "edited": _Rule(
        "A team instruction or warning was changed.",
        "The text, type, places or rules of a note that guards code were changed, which can let a change pass.",
        "Compare the two versions in the message, and make sure that the team means it.",
        "note",
    ),
    "reference": _Rule(
        "An instruction file names a path, symbol or command that is gone.",
        "Coding agents load this file and follow it, but what it names was removed or renamed after it was written.",
        "Write the new name, or remove the text. `<!-- lore-ls: ignore -->` silences its line.",
    ),
}
_MESSAGE_ESCAPES = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_PROPERTY_ESCAPES = {**_MESSAGE_ESCAPES, ":": "%3A", ",": "%2C"}
# In SARIF, brackets make a link and braces a placeholder.
_SARIF_ESCAPES = {"[": "\\[", "]": "\\]", "{": "{{", "}": "}}"}
_TEXT_CHARACTERS = 1500


def format_annotations(review: Review) -> list[str]:
    """Formats the findings as GitHub Actions workflow commands."""
    lines = []
    # GitHub shows only the first ten of each level, so the matches of one rule must not crowd out the others.
    groups = group_matches(one.finding for one in review.findings)
    for index in (index for turn in zip_longest(*groups) for index in turn if index is not None):
        one = review.findings[index]
        mark, finding = one.mark, one.finding
        properties = {
            "file": mark.path,
            "line": mark.line,
            "endLine": mark.end_line,
            "title": f"lore-ls {finding.rule}",
        }
        listed = ",".join(
            f"{name}={_escape(str(value), _PROPERTY_ESCAPES)}" for name, value in properties.items() if value
        )
        lines.append(f"::{finding.level} {listed}::{_escape(_format_message(one), _MESSAGE_ESCAPES)}")
    for text in review.report.unchecked:
        lines.append(
            f"::warning title=lore-ls not checked::{_escape(flatten(text, MESSAGE_CHARACTERS), _MESSAGE_ESCAPES)}"
        )
    return lines


def to_sarif(review: Review, version: str) -> dict[str, object]:
    rules = [
        {
            "id": name,
            "name": name,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": rule.description},
            "help": {"text": rule.help, "markdown": rule.help},
            "defaultConfiguration": {"level": rule.level},
            "properties": {
                "tags": ["maintainability"],
                "precision": "high",
                "problem.severity": "error" if rule.level == "error" else "recommendation",
            },
        }
        for name, rule in _RULES.items()
    ]
    unchecked = [
        {"level": "warning", "message": {"text": _escape(f"Not checked: {text}", _SARIF_ESCAPES)}}
        for text in review.report.unchecked
    ]
    run = {
        "tool": {"driver": {"name": "lore-ls", "version": version, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": unchecked}],
        "columnKind": "unicodeCodePoints",
        "results": list(map(_to_sarif_result, review.findings, _compute_fingerprints(review.findings))),
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def to_code_quality(review: Review) -> list[dict[str, object]]:
    return [
        {
            "description": " ".join(_format_message(one).split()),
            "check_name": f"lore-ls/{one.finding.rule}",
            "fingerprint": fingerprint,
            "severity": "major" if one.finding.level == "error" else "info",
            "location": {"path": one.mark.path, "lines": {"begin": one.mark.line or 1}},
        }
        for one, fingerprint in zip(review.findings, _compute_fingerprints(review.findings), strict=True)
    ]


def _to_sarif_result(one: Explained, fingerprint: str) -> dict[str, object]:
    finding, mark = one.finding, one.mark
    artifact = {"uri": quote(mark.path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}
    # GitHub's code scanning wants lines and columns even for a finding about a whole file.
    first, last = mark.line or 1, mark.end_line or mark.line or 1
    is_match = finding.end_column and (first, last) == (finding.line, finding.end_line or finding.line)
    start, end = (finding.column or 0, finding.end_column or 0) if is_match else (0, one.width)
    region = {"startLine": first, "startColumn": start + 1, "endLine": last, "endColumn": end + 1}
    return {
        "ruleId": finding.rule,
        "ruleIndex": list(_RULES).index(finding.rule),
        "level": "error" if finding.level == "error" else "note",
        "message": {"text": _escape(_format_message(one), _SARIF_ESCAPES)},
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
        # Code scanning reads only the second.
        "partialFingerprints": {"note/v1": finding.id or finding.file, "primaryLocationLineHash": fingerprint},
    }


def _compute_fingerprints(findings: Sequence[Explained]) -> Iterator[str]:
    """Yields a hash for each finding that no other has, and that does not depend on line numbers."""
    seen: Counter[object] = Counter()
    for finding in (one.finding for one in findings):
        # One note can have several slips or conflicts, and only the message tells which this is.
        which = re.sub(r"\b\d+\b", "", finding.message) if finding.rule in ("invalid", "conflict") else None
        match = finding.key or (finding.path, finding.code) if finding.rule == "broken" else None
        key = (finding.rule, finding.id or finding.file, bool(finding.edits), finding.pattern, which, match)
        seen[key] += 1
        yield hash_repr((key, seen[key]), 32)


def _format_message(one: Explained) -> str:
    """Formats the finding's message, and under it the note's text."""
    finding, text = one.finding, strip_controls(one.text).strip()
    if finding.rule in ("invalid", "reference"):
        return flatten(finding.message, MESSAGE_CHARACTERS)
    said = finding.message
    if finding.rule == "broken":
        said = f"{drop_reason(said, text)} {advise_on_rule(finding, one.detail, PERSON)}"
    message = f"{flatten(said, MESSAGE_CHARACTERS)} {flatten(f'(note {finding.id}, {finding.file})', 400)}"
    text = text if len(text) <= _TEXT_CHARACTERS else f"{text[:_TEXT_CHARACTERS]}…"
    return f"{message}\n\n{text}" if text else message


def _escape(text: str, escapes: Mapping[str, str]) -> str:
    return "".join(escapes.get(character, character) for character in text)
