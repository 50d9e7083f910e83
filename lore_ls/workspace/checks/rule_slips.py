"""Finds rules that check nothing as they were typed: under a misspelt key, out of place, or in YAML's quotes.

The note reader is slow to import, and few notes need to be read again, so it is imported late.
"""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from lore_ls.anchor.model import Placed
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.placements import every_place, one_per_note
from lore_ls.index.snapshot import Snapshot
from lore_ls.text.rule import Rule
from lore_ls.workspace.check_records import Finding
from lore_ls.workspace.checks.base import Base, is_as_committed
from lore_ls.workspace.reads import parse_file_again
from lore_ls.workspace.violations import try_rules

if TYPE_CHECKING:
    from lore_ls.notes.reader import NoteFile

# With one of these a rule is plainly code, and any quotes around it are meant as YAML's.
_PLAINLY_CODE = re.compile(r"""["'`(]""")
_RULES_IN_TEXT = re.compile(r"^(require|forbid):[ \t]*(?:\[|\n[ \t]*- )", re.MULTILINE)


class _QuotedRule(NamedTuple):
    rule: Rule
    id: str
    file: str
    line: int


def report_rule_slips(
    snap: Snapshot, places: Sequence[tuple[NoteEntry, Placed]], base: Base | None
) -> tuple[list[Finding], list[str]]:
    """Returns the findings, and what goes unchecked without failing. With `base`, for notes that a change reaches."""
    findings, unchecked = [], []
    # By their places, since each trial goes through all the files there.
    quoted: dict[object, tuple[list[Placed], list[_QuotedRule]]] = {}
    with_slips = {one.file for one in snap.catalogue.remarks()}
    for entry, placed in one_per_note(places):
        note = entry.note
        if note.status != "open" or note.claim or entry.scope == "user":
            continue
        # In a code block they are an example.
        in_text = None if note.rules else _RULES_IN_TEXT.search(note.body.partition("```")[0])
        if entry.file not in with_slips and not in_text and not any(map(_may_mean_a_string, note.rules)):
            continue
        own = [one for _, one in every_place(snap, entry, placed)]
        if (base and not _is_reached(snap, base, entry, own)) or not (parsed := parse_file_again(entry)):
            continue
        from lore_ls.notes.rule_keys import describe_nested_key, find_misspelt_keys, find_nested_keys

        file, is_binding = snap.roots.display_file(entry.file), entry.scope == "team" and not note.advisory
        for key, meant, is_plain in find_misspelt_keys(parsed.frontmatter.entries):
            line = parsed.find_line(key)
            if is_plain and is_binding:
                message = f"there is no key {key!r}, so its rules could not be checked; rename it to {meant!r}"
                findings.append(Finding("invalid", note.id, file, file, line, message, "error"))
            else:
                unchecked.append(
                    f"What {file}:{line} has under {key!r} is not run; if that is a rule, rename the key to {meant!r}."
                )
        for index, key in find_nested_keys(parsed.frontmatter.entries) if is_binding else ():
            line = parsed.find_line("also", index)
            findings.append(Finding("invalid", note.id, file, file, line, describe_nested_key(key), "error"))
        if in_text:
            unchecked.append(f"{file} has {in_text[1]!r} in its text; rules run only from between the --- lines.")
        where = tuple((one.path, one.line, one.end_line, one.match, one.exclude) for one in own)
        quoted.setdefault(where, (own, []))[1].extend(_list_quoted_rules(parsed, file))
    for own, rules in quoted.values():
        findings += _report_meant_strings(snap, rules, own)
    return findings, unchecked


def _may_mean_a_string(rule: Rule) -> bool:
    return (rule.kind, rule.form) == ("forbid", "code") and not _PLAINLY_CODE.search(rule.text)


def _list_quoted_rules(parsed: "NoteFile", file: str) -> Iterator[_QuotedRule]:
    for index, rule in enumerate(parsed.note.rules):
        line = parsed.find_rule_line(index)
        if _may_mean_a_string(rule) and re.search(rf"[\"“]{re.escape(rule.text)}[\"”]", parsed.layout.lines[line - 1]):
            yield _QuotedRule(rule, parsed.note.id, file, line)


def _report_meant_strings(snap: Snapshot, quoted: Sequence[_QuotedRule], places: Sequence[Placed]) -> Iterator[Finding]:
    """Reports each rule that matches no code, while a string starts with its text."""
    as_code = try_rules(snap, [one.rule for one in quoted], places)
    idle = [one for one, trial in zip(quoted, as_code, strict=True) if not trial.breaks]
    strings = [string for one in idle for string in _list_as_strings(one.rule)]
    trials = dict(zip(strings, try_rules(snap, strings, places), strict=True))
    for rule, id, file, line in idle:
        found = max((trials[one] for one in _list_as_strings(rule)), key=lambda one: len(one.breaks))
        if found.breaks:
            path, at = found.breaks[0]
            cause = f"the quotes around `{rule.text}` are YAML's, so it is code and misses the string at {path}:{at}"
            message = f"{cause}; to forbid the string, write '{found.rule.text}'"
            yield Finding("invalid", id, file, file, line, message, "notice")


def _list_as_strings(rule: Rule) -> list[Rule]:
    # One word is the start of many strings that have nothing to do with it.
    texts = [f'"{rule.text}"', *([] if rule.text.isidentifier() else [f'"{rule.text}'])]
    return [Rule("forbid", "code", text) for text in texts]


def _is_reached(snap: Snapshot, base: Base, entry: NoteEntry, places: Sequence[Placed]) -> bool:
    is_edited = entry.scope == "team" and not is_as_committed(snap, base, entry.file)
    return is_edited or any(one.covers(path) for one in places for path in base.changed())
