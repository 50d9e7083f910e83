"""Edits the mappings of a YAML file. A library that writes the whole file again would reformat the rest of it."""

import json
import re
from typing import Any

import yaml

from lore_ls.setup.syntax import KeyPath, Syntax, detect_newline, line_end, line_start

_INDENT = 2


def _parse(text: str) -> Any:
    try:
        loaded = yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        # What follows a quote mark is a piece of the file.
        raise ValueError(re.split(r"""\s['"]""", error.problem or "")[0].removesuffix(", but found") + line) from None
    except (yaml.YAMLError, ValueError):
        raise ValueError("it holds a character or a date that YAML does not allow") from None
    return {} if loaded is None else _copy_aliases(loaded)


def _copy_aliases(value: Any) -> Any:
    """Gives each alias its own copy, so that an edit that reaches further than it should is noticed."""
    if isinstance(value, dict):
        return {key: _copy_aliases(inner) for key, inner in value.items()}
    return [_copy_aliases(inner) for inner in value] if isinstance(value, list) else value


def _put(text: str, keys: KeyPath, value: Any) -> str:
    newline, name = detect_newline(text), str(keys[-1])
    mapping = _find_node(text, keys[:-1])
    if not isinstance(mapping, yaml.MappingNode):
        return _insert_lines(text, len(text), _format_block({name: value}, 0))
    if pair := _find_pair(mapping, name):
        key, old = pair
        start, end = old.start_mark.index, _content_end(old)
        if start == end and isinstance(value, dict) and not mapping.flow_style:
            return _insert_lines(text, line_end(text, end), _format_block(value, key.start_mark.column + _INDENT))
        return text[:start] + (" " if start == end else "") + _format_flow(value) + text[end:]
    if mapping.flow_style:
        at = text.index("{", mapping.start_mark.index) + 1
        return f"{text[:at]}{name}: {_format_flow(value)}{', ' if mapping.value else ''}{text[at:]}"
    first = mapping.value[0][0].start_mark
    lines = _format_block({name: value}, first.column)
    last = _last_leaf(mapping)
    if getattr(last, "style", None) in ("|", ">") or last.start_mark.index < mapping.value[-1][0].start_mark.index:
        # Blank lines after a block of text may belong to it, and an alias does not say where it stands.
        at = line_start(text, first.index)
        return text[:at] + newline.join(lines) + newline + text[at:]
    return _insert_lines(text, line_end(text, _content_end(mapping)), lines)


def _drop(text: str, keys: KeyPath) -> str:
    mapping = _find_node(text, keys[:-1])
    pair = _find_pair(mapping, str(keys[-1]))
    assert pair
    start, end = pair[0].start_mark.index, _content_end(pair[1])
    if mapping.flow_style:
        comma = re.match(r"\s*, ?", text[end:])
        return text[:start] + text[end + (comma.end() if comma else 0) :]
    start, end = line_start(text, start), line_end(text, end)
    if comments := re.findall(r"^[ \t]*#[^\r\n]*", text[start:end], re.MULTILINE):
        return text[:start] + detect_newline(text).join(comments) + text[end:]
    if end == len(text):
        return re.sub(r"\r?\n\Z", "", text[:start])
    return text[:start] + text[text.index("\n", end) + 1 :]


def _find_node(text: str, keys: KeyPath) -> Any:
    node = yaml.compose(text, yaml.SafeLoader)
    for key in keys:
        pair = _find_pair(node, str(key))
        if pair is None:
            raise ValueError("a merge key supplies it")
        node = pair[1]
    return node


def _find_pair(mapping: Any, name: str) -> tuple[Any, Any] | None:
    return next((pair for pair in reversed(mapping.value) if pair[0].value == name), None)


def _last_leaf(node: Any) -> Any:
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return node


def _content_end(node: Any) -> int:
    """Returns the offset after the node's last value. A block's own end mark lies after the comments that follow it."""
    return int(_last_leaf(node).end_mark.index)


def _insert_lines(text: str, at: int, lines: list[str]) -> str:
    newline = detect_newline(text)
    block = newline.join(lines)
    return text[:at] + (block + newline if at == line_start(text, at) else newline + block) + text[at:]


def _format_block(mapping: dict[str, Any], column: int) -> list[str]:
    lines = []
    for key, value in mapping.items():
        if isinstance(value, dict) and value:
            lines += [f"{' ' * column}{key}:", *_format_block(value, column + _INDENT)]
        else:
            lines.append(f"{' ' * column}{key}: {_format_flow(value)}")
    return lines


def _format_flow(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


YAML = Syntax("YAML", _parse, _put, _drop)
