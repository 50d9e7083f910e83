"""Keeps secrets out of rules without scrubbing them: a scrubbed rule is another rule, and often matches nothing."""

import json
import re
from collections.abc import Iterator
from itertools import groupby

from lore_ls.notes.keys import Value
from lore_ls.notes.model import InvalidNoteError
from lore_ls.notes.reader import parse_note_file
from lore_ls.notes.rule_keys import read_rule
from lore_ls.text.rule import RULE_KINDS, Rule
from lore_ls.text.scrub import scrub

# What stands for other text. `password=\w+` is the shape of a secret, and holds none.
_REGEX_SYNTAX = re.compile(r"\\(\W)|\\\w|\[(?:\\.|[^]\\]){1,200}\]|\{\d*,?\d*\}|\.?[*+?]|[()|^$]")
_METAVARIABLE = re.compile(r"\$+[A-Z_\d]*")


def holds_secret(rule: Rule) -> bool:
    if rule.form == "ast-grep":
        texts = list(_list_literals(json.loads(rule.text)))
    else:
        texts = [_keep_literals(rule.text[1:].rpartition("/")[0]) if rule.form == "regex" else rule.text]
    return any(scrub(text) != text for text in texts)


def scrub_note(text: str) -> str:
    """Scrubs the text of a note's file, but for the rules that hold no secret."""
    try:
        file = parse_note_file(text.encode(), "note.md")
    except InvalidNoteError:
        return scrub(text)
    lines, spared = file.layout.lines, set[int]()
    for kind in RULE_KINDS if not file.frontmatter.is_flow else ():
        if entry := file.frontmatter.entries.get(kind):
            values: list[Value] = entry.value if isinstance(entry.value, list) else [entry.value]
            for own, rules in [(item.lines, [item.value]) for item in entry.items] or [(entry.lines, values)]:
                comments = "\n".join(lines[index].partition("#")[2] for index in own)
                if scrub(comments) == comments and not any(holds_secret(read_rule(kind, one)) for one in rules):
                    spared.update(own)
    if not spared:
        return scrub(text)
    runs = groupby(range(len(lines)), spared.__contains__)
    return "\n".join((str if is_spared else scrub)("\n".join(lines[one] for one in run)) for is_spared, run in runs)


def _keep_literals(regex: str) -> str:
    return _REGEX_SYNTAX.sub(lambda found: found[1] or "\n", regex)


def _list_literals(value: Value, key: str = "") -> Iterator[str]:
    if isinstance(value, str):
        yield _keep_literals(value) if key == "regex" else _METAVARIABLE.sub("\n", value)
    elif value:
        for name, part in value.items() if isinstance(value, dict) else ((key, one) for one in value):
            yield from _list_literals(part, name)
