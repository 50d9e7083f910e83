"""Parses what is typed under `require` and `forbid`. Rules are code, which YAML would refuse or cut short.

So YAML reads only what is plainly meant as YAML: a value in quotes, a block scalar, and an ast-grep mapping. Nothing
here raises. A rule's value is its text, a mapping, or, if it cannot be read, a list of the one text that was typed.
"""

import json
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from lore_ls.notes import yaml_events
from lore_ls.notes.keys import Value, find_nearest
from lore_ls.notes.model import InvalidNoteError

_NESTING_KEYS = "all|any|not|has|inside|precedes|follows|nthChild|range|rule"
_FLOW_RULE = re.compile(rf"\{{\s*[\"'“‘]?(?:pattern|kind|regex|matches|{_NESTING_KEYS})[\"'”’]?\s*:")
_FLOW_MAPPING = re.compile(r"\{(?:\s|#.*)*+[\"'“‘]?(?:\w+[\"'”’]?\s*:|pattern\b)")
_BLOCK_KEY = re.compile(r"(\w+):(?:\s|$)")
# `kind: Pod` and `all: build` are code.
_ONE_LINE_RULE = re.compile(rf"kind:\s+[\"']?[a-z_]+[\"']?(?:\s+#.*)?$|(?:{_NESTING_KEYS}):\s+[{{\[]|nthChild: ")
_BLOCK_HEADER = re.compile(r"[|>][-+1-9]{0,2}(?:\s+#.*)?\n")
# A `#` in the lines under it is text.
OPENS_BLOCK_SCALAR = re.compile(r"(?:^|[-:]\s)[|>][-+1-9]{0,2}(?:\s+#.*)?$")

_STRAIGHT_QUOTED = r"'(?:[^']|'')*+'|(?<!\\)\"(?:[^\"\\]|\\.)*+\""
_CURLY_QUOTED = r"[“„”][^“„”]*[“”]|[‘’][^‘’]*[‘’]"
_QUOTED = re.compile(rf"({_STRAIGHT_QUOTED}|{_CURLY_QUOTED})(?:\s+#.*)?")
_CURLY_VALUE = re.compile(rf"{_STRAIGHT_QUOTED}|(?<=: )({_CURLY_QUOTED})(?=\s*(?:[,}}#]|$))", re.MULTILINE)
_STRAIGHTEN = str.maketrans("“„”‘’", '"""\'\'')
# In a regex `\b` is the edge of a word, where YAML would make a backspace of it.
_YAML_ESCAPES_ONLY = re.compile(r"(?:[^\\]|\\[\"\\/nrtuUx])*+")
_COMMENTED_REGEX = re.compile(r"(/.+?/[gi]{0,2})\s+#\s.*")
_FLAGGED_REGEX = re.compile(r"/(.+)/(g|gi|ig)")

_DASH = re.compile(r"\s*[-–—•]")
_FLOW_LIST = re.compile(r"\[(.*?)\](?:\s+#.*)?")
_FLOW_PART = re.compile(rf"{_STRAIGHT_QUOTED}|{_CURLY_QUOTED}|(?<![^\s,])/[^/]+/(?=\s*(?:,|$))|[][(){{}},]")


class TypedRule(NamedTuple):
    value: Value
    is_verbatim: bool
    """Whether a `#` in what was typed is part of the value, and no comment."""


def parse_typed(typed: str) -> TypedRule:
    """Parses one rule as a file has it after its dash or its key."""
    if quoted := _QUOTED.fullmatch(typed):
        return TypedRule(parse_text(_unquote(quoted[1])), False)
    if regex := _COMMENTED_REGEX.fullmatch(typed):
        return TypedRule(parse_text(regex[1]), False)
    if _BLOCK_HEADER.match(typed) or (typed.startswith(("'", '"')) and "\n" in typed):
        text = _load(typed)
        return TypedRule(parse_text(text) if isinstance(text, str) else [typed], False)
    value = parse_unquoted(typed)
    return TypedRule(value, not isinstance(value, dict))


def parse_unquoted(text: str) -> Value:
    """Parses a rule that has no YAML quotes around it: a mapping if it looks like one, else its text."""
    return parse_mapping(text) if _FLOW_MAPPING.match(text) or _is_block_mapping(text) else parse_text(text)


def parse_mapping(text: str) -> Value:
    straight = _CURLY_VALUE.sub(
        lambda found: json.dumps(found[1][1:-1], ensure_ascii=False) if found[1] else found[0], text
    )
    value = _load(straight if text.startswith("{") else "\n" + textwrap.indent(straight, "  "))
    return value if isinstance(value, dict) else [text]


def parse_text(text: str) -> Value:
    """Reads text as it was meant where, taken as code, it would match nothing in silence."""
    text = text.strip()
    if _FLOW_RULE.match(text):
        return parse_mapping(text)
    if regex := _FLAGGED_REGEX.fullmatch(text):
        return f"/{regex[1]}/{regex[2].strip('g')}"
    if not text.startswith("/") and not {"'", '"'} & set(text) and re.search(_CURLY_QUOTED, text):
        return text.translate(_STRAIGHTEN)
    return text or [text]


def parse_beside_key(lines: list[str]) -> TypedRule:
    """Parses a value that is no list of dashes: one rule, or a list in brackets. The lines start after the colon."""
    typed = textwrap.dedent("\n".join(map(_expand_indent, lines))).strip()
    if typed.startswith("["):
        comments = yaml_events.find_comments(lines) if "\n" in typed else [""] * len(lines)
        joined = " ".join(line.removesuffix(comment).strip() for line, comment in zip(lines, comments, strict=True))
        if flow := _FLOW_LIST.fullmatch(joined.strip()):
            return TypedRule([parse_typed(one).value for one in _split_at_commas(flow[1]) if one], False)
        if typed.count("[") > typed.count("]"):
            return TypedRule([[typed]], True)
    value, is_verbatim = parse_typed(typed)
    if isinstance(value, str) and is_verbatim and "\n" in typed:
        value = [typed]  # rules without their dashes, or a key that was indented by mistake
    return TypedRule([value], is_verbatim)


def parse_dashed(lines: list[str], span: range) -> list[tuple[range, TypedRule]]:
    """Parses the list of dashes in these lines, and returns each rule after its own. Without a dash there are none."""
    groups: list[list[int]] = []
    column, has_block_scalar = 0, False
    for index in span:
        line = _expand_indent(lines[index])
        text, depth = line.strip(), len(line) - len(line.lstrip())
        first = _undash(lines[groups[-1][0]]).strip() if groups else ""
        is_inside = bool(groups) and depth > column
        is_scalar = is_inside and has_block_scalar
        if not text or (text[0] == "#" and not is_scalar):
            continue
        if _DASH.match(line):
            is_inside = is_inside and bool(is_scalar or not first or _BLOCK_KEY.match(first))
        elif not groups:
            return []
        if is_inside or text[0] in "]}":
            groups[-1].append(index)
        else:
            groups.append([index])
            column = depth
        has_block_scalar = bool(is_scalar or OPENS_BLOCK_SCALAR.search(line))
    return [(range(group[0], group[-1] + 1), _parse_item([lines[index] for index in group])) for group in groups]


def _parse_item(own: list[str]) -> TypedRule:
    if not _DASH.match(own[0]):
        return TypedRule(["\n".join(own).strip()], True)
    return parse_typed(textwrap.dedent("\n".join([_undash(own[0]), *map(_expand_indent, own[1:])])).strip())


def _undash(line: str) -> str:
    return _expand_indent(_DASH.sub(lambda dash: dash[0][:-1] + " ", line, count=1) if _DASH.match(line) else line)


def _expand_indent(line: str) -> str:
    text = line.lstrip()
    return " " * len(line[: len(line) - len(text)].expandtabs()) + text


def _is_block_mapping(text: str) -> bool:
    if not (key := _BLOCK_KEY.match(text)):
        return False
    has_value = bool(text[key.end() :].strip())
    is_text_rule = has_value and find_nearest(key[1], ("pattern", "regex"))
    return bool("\n" in text or is_text_rule or _ONE_LINE_RULE.match(text))


def _unquote(quoted: str) -> str:
    inner = quoted[1:-1]
    if quoted[0] == '"' and _YAML_ESCAPES_ONLY.fullmatch(inner) and isinstance(text := _load(quoted), str):
        return text
    return inner.replace("''", "'") if quoted[0] == "'" else inner


def _load(text: str) -> Value:
    with suppress(InvalidNoteError):
        pairs = yaml_events.parse_pairs(("rule: " + text.replace("\n", "\n  ")).split("\n"), 0)
        return pairs[0][1]
    return None


def _split_at_commas(text: str) -> Iterator[str]:
    """Splits at the commas outside quotes and brackets. A bracket that is never closed, as in `eval(`, holds none."""
    commas: list[int] = []
    opened: list[int] = []
    for part in _FLOW_PART.finditer(text):
        if part[0] == ",":
            commas.append(part.start())
        elif part[0] in ("(", "[", "{"):
            opened.append(len(commas))
        elif part[0] in (")", "]", "}") and opened:
            del commas[opened.pop() :]
    for start, end in zip([-1, *commas], [*commas, len(text)], strict=True):
        yield text[start + 1 : end].strip()
