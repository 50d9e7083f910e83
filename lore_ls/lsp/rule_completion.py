"""Completes the keys and values of an ast-grep rule under `require` or `forbid`, in braces or on lines of their own."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lore_ls.rules.ast_grep_keys import KEYS, LANGUAGES

_RELATIONS = ("inside", "has", "precedes", "follows")
_OF_RELATION, _OF_PATTERN = ("stopBy", "field"), ("context", "selector", "strictness")
_OF_WHOLE = ("rule", "constraints", "utils", "language", "example")
_OF_RULE = tuple(key for key in KEYS if key not in (*_OF_RELATION, *_OF_PATTERN, *_OF_WHOLE))
_KEYS_UNDER: Mapping[str, tuple[str, ...]] = {
    **dict.fromkeys(("require", "forbid"), _OF_RULE + _OF_WHOLE),
    **dict.fromkeys(("rule", "all", "any", "not", "stopBy"), _OF_RULE),
    **dict.fromkeys(_RELATIONS, _OF_RULE + _OF_RELATION),
    "pattern": _OF_PATTERN,
}
_VALUES = {
    "stopBy": ("neighbor", "end"),
    "strictness": ("cst", "smart", "ast", "relaxed", "signature"),
    "language": LANGUAGES,
}
_TOKEN = re.compile(r"""(?P<key>\w+):|"(?:\\.|[^"\\])*"|'[^']*'|(?P<unclosed>["'])|[{}\[\],]|\w+""")
_BLOCK_LINE = re.compile(r"(?P<lead>[ \t]*(?:-[ \t]+)*)(?:(?P<key>\w+):(?:[ \t]+|$))?(?P<rest>.*)")


class Offers(NamedTuple):
    start: int
    """The column where the word that is being typed starts."""
    are_keys: bool
    words: Mapping[str, str | None]
    """Each with its description, if it has one."""


def complete_rule(lines: Sequence[str]) -> Offers | None:
    """Takes the lines from the key `require` or `forbid` up to the cursor."""
    typed = re.split(r"\W", lines[-1])[-1]
    start = len(lines[-1]) - len(typed)
    parent, value_of = _find_context([*lines[:-1], lines[-1][:start]])
    if value_of in _VALUES:
        return Offers(start, False, dict.fromkeys(_VALUES[value_of]))
    if parent not in _KEYS_UNDER or value_of is not None:
        return None
    return Offers(start, True, {key: KEYS[key] for key in _KEYS_UNDER[parent]})


def _find_context(lines: Sequence[str]) -> tuple[str, str | None]:
    """Returns the key of the mapping that the text ends in and, unless a key comes next, the key whose value does."""
    blocks: list[tuple[int, str]] = []
    brackets: list[tuple[str, str]] = []
    key: str | None = None
    for number, line in enumerate(lines, 1):
        rest = line
        if not brackets and (line.strip() or number == len(lines)):
            found = _BLOCK_LINE.fullmatch(line)
            assert found
            indent, key, rest = found.end("lead"), found["key"], found["rest"]
            blocks = [one for one in blocks if one[0] < indent]
            if key and not rest:
                blocks.append((indent, key))
            if not rest.startswith(("{", "[")):
                key = "" if rest else key
                continue
        for token in _TOKEN.finditer(rest):
            if token["unclosed"]:
                return "", None
            if token[0] in ("{", "["):
                around = brackets[-1][1] if brackets else blocks[-1][1] if blocks else ""
                brackets.append((token[0], key or around))
                key = None
            elif token[0] in ("}", "]"):
                brackets, key = brackets[:-1], ""
            else:
                key = None if token[0] == "," else token["key"] or ""
    if brackets:
        return brackets[-1][1], key if brackets[-1][0] == "{" else ""
    return blocks[-1][1] if blocks else "", key
