"""Parses the frontmatter into entries, each with its key, its value and its lines.

Each entry is parsed alone. So a value that was typed without the quotes YAML wants can be read as its text, and a
rewrite knows which lines to leave. The same goes for each item of the lists `also` and `exclude`, and for rules.
"""

import json
import re
from contextlib import suppress
from typing import NamedTuple

from lore_ls.notes import rule_values, yaml_events
from lore_ls.notes.keys import KEY_PARSERS, Value, find_meant_rule_key, normalize_key
from lore_ls.notes.markdown import CONFLICT
from lore_ls.notes.model import InvalidNoteError
from lore_ls.notes.yaml_events import NULLS
from lore_ls.notes.yaml_values import parse_own_mapping
from lore_ls.text.rule import RULE_KINDS

_CONFLICT_MARKER = re.compile(r"(?:<{7,}|>{7,}|\|{7,}|={7,})(?: |$)")
_KEY = re.compile(r"[ \t]*([A-Za-z_][\w-]*)[ \t]*:")
_INDENT = re.compile(r"^[ \t]+")
_CONTINUATION = re.compile(r"[ \t\]}]|[-:](?:[ \t]|$)")
_KEEPS_BLANK_LINES = re.compile(r"(?<!\S)[|>]\d?\+")

# Nearly every line has this form, and taking it without a parser is what makes thousands of notes quick to read.
_SIMPLE_ENTRY = re.compile(r"(?!require:|forbid:)([a-z]+): (?:([\w./][^#:]*+)(?<!\s)|'([^']*)')")
_PLAIN = re.compile(r"[\w./][^#:]*")
_SINGLE_QUOTED = re.compile(r"'([^']*)'")

_BLOCK_HEADER = re.compile(r"[|>][-+1-9]{0,2}(?:\s+#.*)?")
# `!ok` and `!!found` are code, but these can only be tags.
_TAG = re.compile(r"!<|!!(?:[a-z]+/|(?:str|int|float|bool|null|binary|timestamp|seq|map|set|omap|pairs)\s+[^\s&|?=;])")
_TYPOGRAPHIC_QUOTES = re.compile(r"[“„”‘’«](.*)[“”‘’»]")

_DASH = re.compile(r" *-(?=[ \t]|$)")
_BLOCK_KEY = re.compile(r"\s*[A-Za-z_][\w-]*:(?:\s|$)")
_GLOB_IN_BRACKETS = re.compile(r"(?<=[\[,])\s*(\*(?:\{[^{}']*\}|[^,\]'\s])*+)|'[^']*'|\"[^\"]*\"")


class ListItem(NamedTuple):
    value: Value
    lines: range
    keys: "dict[str, FrontmatterEntry]"
    """Its entries, if it is a mapping with a line for each."""
    is_verbatim: bool = False
    """Whether a `#` in it starts no comment."""


class FrontmatterEntry(NamedTuple):
    value: Value
    lines: range
    """Indexes in the file, without the comments and blank lines that lead to the next key."""
    is_one_line: bool = False
    """Whether the value is on the key's line, so that any further lines are comments."""
    is_verbatim: bool = False
    """Whether the value is all that follows the colon, so that a `#` in it starts no comment."""
    items: tuple[ListItem, ...] = ()
    """For `also`, `exclude` and rules, if each item is on lines of its own."""


class Frontmatter(NamedTuple):
    entries: dict[str, FrontmatterEntry]
    indent: str = ""
    is_flow: bool = False
    """Whether it is written as one `{...}`, so that entries share lines."""


def read_frontmatter(lines: list[str], span: range | None, is_item: bool = False) -> Frontmatter:
    starts: list[int] = []
    indent, is_flow = "", False
    for index in span or ():
        line = lines[index]
        sign = line.lstrip()[:1]
        if not sign or sign == "#":
            continue
        if sign in "<>|=" and _CONFLICT_MARKER.match(line):
            raise InvalidNoteError(index + 1, CONFLICT)
        if not starts:
            indent, is_flow = line[: len(line) - len(line.lstrip(" \t"))], sign == "{"
        elif is_flow or (line.startswith(indent) and _CONTINUATION.match(line, len(indent))):
            continue
        starts.append(index)
    if span is None or not starts:
        return Frontmatter({})

    entries: dict[str, FrontmatterEntry] = {}
    for start, stop in zip(starts, [*starts[1:], span.stop], strict=True):
        if stop == start + 1 and (simple := _SIMPLE_ENTRY.fullmatch(lines[start])) and simple[2] not in NULLS:
            found = [(simple[1], FrontmatterEntry(simple[2] or simple[3], range(start, stop), True, True))]
        else:
            found = _parse_entries(lines, _trim_span(lines, start, stop, indent), is_item)
        for key, entry in found:
            if key in entries:
                raise InvalidNoteError(
                    entry.lines.start + 1,
                    f"duplicate key {key!r}, first given on line {entries[key].lines.start + 1}; keep one of the two",
                )
            entries[key] = entry
    return Frontmatter(entries, indent, is_flow)


def _trim_span(lines: list[str], start: int, stop: int, indent: str) -> range:
    end = stop
    while end > start + 1 and (not lines[end - 1].strip() or "#" in lines[end - 1][: len(indent) + 1]):
        end -= 1
    if end < stop and any(_KEEPS_BLANK_LINES.search(line) for line in lines[start:end]):
        while end < stop and not lines[end].strip():
            end += 1
    return range(start, end)


def _parse_entries(lines: list[str], span: range, is_item: bool) -> list[tuple[str, FrontmatterEntry]]:
    own = lines[span.start : span.stop]
    if own[0] == "anchor:" and (anchor := parse_own_mapping(own[1:])):
        return [("anchor", FrontmatterEntry(anchor, span))]
    head = _KEY.match(own[0])
    if head and not is_item and ((key := normalize_key(head[1])) in RULE_KINDS or find_meant_rule_key(key)):
        return [(key, _parse_rules(lines, span, own[0][head.end() :].strip()))]
    if head and (len(own) == 1 or all(line.lstrip()[:1] in ("", "#") for line in own[1:])):
        key, rest = normalize_key(head[1]), own[0][head.end() :]
        typed = rest.strip()
        # `path:a.py` is plainly a key, but `https://example.com` is not.
        if (key in KEY_PARSERS or not rest[:1].strip()) and not (own[1:] and _BLOCK_HEADER.fullmatch(typed)):
            value, is_verbatim = _parse_one_line(key, typed, span.start)
            return [(key, FrontmatterEntry(value, span, True, is_verbatim))]
    if head and own[0][head.end() :].lstrip()[:1] in ("", "#"):
        key = normalize_key(head[1])
        if (key == "exclude" or (key == "also" and not is_item)) and (items := _parse_items(lines, span, key)):
            return [(key, FrontmatterEntry([item.value for item in items], span, items=items))]
    try:
        pairs = _parse_block(own, span.start)
    except yaml_events.YamlSyntaxError:
        # A note works without its anchor, unless the damage has swallowed its path.
        if _parse_key(own[0]) != "anchor" or any(_parse_key(line) == "path" for line in own):
            raise
        pairs = [("anchor", None, span.start)]
    return [(normalize_key(name), FrontmatterEntry(value, range(index, span.stop))) for name, value, index in pairs]


def _parse_rules(lines: list[str], span: range, typed: str) -> FrontmatterEntry:
    """Parses the entry of `require` or `forbid`, whose value is always a list. `typed` follows the key's colon."""
    below = lines[span.start + 1 : span.stop]
    filled = [line for line in below if line.lstrip()[:1] not in ("", "#")]
    # `#include` is code, unless the rules follow below it.
    if typed.startswith("#") and (filled or not typed[1:2].strip()):
        typed = ""
    if not filled and typed in NULLS:
        return FrontmatterEntry(None, span, True)
    if not typed and (found := rule_values.parse_dashed(lines, span[1:])):
        items = tuple(ListItem(rule.value, own, {}, rule.is_verbatim) for own, rule in found)
        return FrontmatterEntry([item.value for item in items], span, items=items)
    has_block_scalar = any(map(rule_values.OPENS_BLOCK_SCALAR.search, [typed, *filled]))
    value, is_verbatim = rule_values.parse_beside_key([typed, *(below if has_block_scalar else filled)])
    return FrontmatterEntry(value, span, not filled, is_verbatim)


def _parse_items(lines: list[str], span: range, key: str) -> tuple[ListItem, ...]:
    """Parses the list under a key. Returns nothing unless its dashes are in one column, left of all else."""
    filled = [index for index in span[1:] if lines[index].lstrip()[:1] not in ("", "#")]
    if not (dash := _DASH.match(lines[filled[0]])):
        return ()
    groups: list[list[int]] = []
    for index in filled:
        if (found := _DASH.match(lines[index])) and found[0] == dash[0]:
            groups.append([index])
        elif lines[index].startswith(" " * dash.end()):
            groups[-1].append(index)
        else:
            return ()
    items, undashed = [], list(lines)
    for own in (range(group[0], group[-1] + 1) for group in groups):
        first, keys = lines[own.start].replace("-", " ", 1), {}
        if key == "also" and _BLOCK_KEY.match(first if first.strip() else lines[own[:2][-1]]):
            undashed[own.start] = first
            keys = read_frontmatter(undashed, own, is_item=True).entries
            value: Value = {name: entry.value for name, entry in keys.items()}
        else:
            value = _parse_item(key, lines[own.start : own.stop], own.start)
        items.append(ListItem(value, own, keys))
    return tuple(items)


def _parse_item(key: str, own: list[str], start: int) -> Value:
    if len(own) == 1:
        with suppress(InvalidNoteError):
            return _parse_one_line(key, own[0].partition("-")[2].strip(), start)[0]
    items = _parse_block(["key:", *own], start - 1)[0][1]
    return items[0] if isinstance(items, list) else items


def _parse_key(line: str) -> str | None:
    return normalize_key(head[1]) if (head := _KEY.match(line)) else None


def _parse_block(lines: list[str], start: int) -> list[tuple[str, Value, int]]:
    try:
        return yaml_events.parse_pairs(lines, start)
    except yaml_events.YamlSyntaxError:
        # YAML forbids indenting with tabs, but some editors do it unasked.
        return yaml_events.parse_pairs([_INDENT.sub(lambda tabs: tabs[0].expandtabs(), line) for line in lines], start)


def _parse_one_line(key: str, typed: str, index: int) -> tuple[Value, bool]:
    """Returns the value, and whether it takes up all that was typed."""
    if typed in NULLS:
        return None, True
    if quoted := _SINGLE_QUOTED.fullmatch(typed):
        return quoted[1], True
    if key in ("path", "match", "exclude", "also"):
        # To YAML, a glob that starts with a star is an alias.
        if typed[0] == "*":
            return re.split(r"\s+#", typed)[0], False
        if typed[0] == "[":
            typed = _GLOB_IN_BRACKETS.sub(lambda found: f"'{found[1]}'" if found[1] else found[0], typed)
    if _PLAIN.fullmatch(typed) or _is_code(key, typed):
        return typed, True
    if (text := _unquote_other(typed)) is not None:
        return text, True
    try:
        return yaml_events.parse_pairs([f"key: {typed}"], index)[0][1], False
    except yaml_events.YamlSyntaxError:
        if key not in ("snippet", "end_snippet", "anchor", "range_anchor") and _is_broken_yaml(typed):
            raise
        return typed, True


def _is_code(key: str, typed: str) -> bool:
    """Whether the value means its text, whatever YAML would make of it."""
    if key in ("snippet", "end_snippet"):
        return typed[0] not in "'\"" and not _TAG.match(typed) and not _BLOCK_HEADER.fullmatch(typed)
    return key == "symbol" and typed[0] == "#" and typed[1:2].isalpha()  # `#main` in CSS, `#count` in JavaScript


def _unquote_other(typed: str) -> str | None:
    """Returns the text in quotes that YAML parsers get wrong: a word processor's, and JSON's with a surrogate pair."""
    if quoted := _TYPOGRAPHIC_QUOTES.fullmatch(typed):
        return quoted[1]
    if typed[0] != '"':
        return None
    try:
        return str(json.loads(typed)).encode().decode()
    except ValueError:
        return None


def _is_broken_yaml(typed: str) -> bool:
    """Whether a value that does not parse was meant as YAML (`[a, b`) and not as text (`[id].tsx`, `@types`)."""
    unbalanced = typed.count("[") != typed.count("]") or typed.count("{") != typed.count("}")
    return unbalanced or typed.startswith(("'", '"', "- ", "!", "&", ":"))
