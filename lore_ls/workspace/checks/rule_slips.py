"""Finds rules that check nothing as they were typed: under a misspelt key, out of place, or in YAML's quotes.

The note reader is slow to import, and few notes need to be read again, so it is imported late.
"""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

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


def report_rule_slips(
    snap: Snapshot, places: Sequence[tuple[NoteEntry, Placed]], base: Base | None
) -> tuple[list[Finding], list[str]]:
    """Returns the findings, and what goes unchecked without failing. With `base`, for notes that a change reaches."""
    findings, unchecked = [], []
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
        for line, message in _find_meant_strings(snap, parsed, own):
            findings.append(Finding("invalid", note.id, file, file, line, message, "notice"))
    return findings, unchecked


def _may_mean_a_string(rule: Rule) -> bool:
    return (rule.kind, rule.form) == ("forbid", "code") and not _PLAINLY_CODE.search(rule.text)


def _find_meant_strings(snap: Snapshot, parsed: "NoteFile", places: Sequence[Placed]) -> Iterator[tuple[int, str]]:
    """Yields each rule typed in quotes that matches no code, while a string starts with its text."""
    for index, rule in enumerate(parsed.note.rules):
        line = parsed.find_rule_line(index)
        is_quoted = re.search(rf"[\"“]{re.escape(rule.text)}[\"”]", parsed.layout.lines[line - 1])
        if not (_may_mean_a_string(rule) and is_quoted):
            continue
        # One word is the start of many strings that have nothing to do with it.
        literals = [f'"{rule.text}"', *([] if rule.text.isidentifier() else [f'"{rule.text}'])]
        as_code, *as_strings = try_rules(snap, [rule, *(Rule("forbid", "code", one) for one in literals)], places)
        found = max(as_strings, key=lambda one: len(one.breaks))
        if found.breaks and not as_code.breaks:
            path, at = found.breaks[0]
            cause = f"the quotes around `{rule.text}` are YAML's, so it is code and misses the string at {path}:{at}"
            yield line, f"{cause}; to forbid the string, write '{found.rule.text}'"


def _is_reached(snap: Snapshot, base: Base, entry: NoteEntry, places: Sequence[Placed]) -> bool:
    is_edited = entry.scope == "team" and not is_as_committed(snap, base, entry.file)
    return is_edited or any(one.covers(path) for one in places for path in base.changed())
