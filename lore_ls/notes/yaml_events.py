"""Reads YAML through the parser's events alone, so that nothing is evaluated, expanded or converted."""

import contextlib
import re
from collections.abc import Callable, Iterator
from typing import Any

import yaml

from lore_ls.notes.keys import Value
from lore_ls.notes.model import InvalidNoteError
from lore_ls.text.lines import SURROGATE

# Far beyond any frontmatter, and far below Python's recursion limit.
_MAX_DEPTH = 32
_TOO_DEEP = f"the frontmatter nests deeper than {_MAX_DEPTH} levels; flatten it"

NULLS = ("", "~", "null", "Null", "NULL")

_Loader: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

# What YAML forbids, and what only YAML 1.1 counts as a line break, which would shift every line number.
_UNREADABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_COMMENT_SIGN = re.compile(r"(?<![^ \t])#")


class YamlSyntaxError(InvalidNoteError):
    """The text is not YAML at all, as opposed to YAML that a note may not use."""


def parse_pairs(lines: list[str], start: int) -> list[tuple[str, Value, int]]:
    """Returns the key, value and line index of each entry in `lines`, which begin at index `start` of the file."""
    text = "\n".join(lines) + "\n"
    if found := _UNREADABLE.search(text):
        raise YamlSyntaxError(
            start + text.count("\n", 0, found.start()) + 1,
            f"the frontmatter holds the invisible character U+{ord(found[0]):04X}; delete it",
        )
    loader = _Loader(text)
    try:
        return _parse_document(loader.get_event, start)
    except (yaml.YAMLError, ValueError, OverflowError) as error:  # the pure parser lets chr() fail on a bad escape
        mark = getattr(error, "problem_mark", None)
        line = start + (min(mark.line, len(lines) - 1) if mark else 0) + 1
        problem = str(getattr(error, "problem", error))
        if "nesting depth" in problem:  # libyaml looks ahead, and may reach its own limit before we reach ours
            raise InvalidNoteError(line, _TOO_DEEP) from None
        raise YamlSyntaxError(
            line,
            f"the frontmatter is not valid YAML ({problem}); "
            "check the indentation, and put text with punctuation in single quotes",
        ) from None
    finally:
        loader.dispose()


def find_comments(lines: list[str]) -> list[str]:
    """Returns each line's comment with the space before it, or an empty string."""
    masked = list(lines)
    for token in _scan_scalars("\n".join(lines) + "\n"):
        first: Any = token.start_mark
        last: Any = token.end_mark
        # The header of a block scalar may carry a comment; the lines under it are all text.
        for index in range(first.line + (token.style in ("|", ">")), min(last.line + 1, len(lines))):
            line = masked[index]
            left = first.column if index == first.line else 0
            right = last.column if index == last.line else len(line)
            masked[index] = line[:left] + "x" * (right - left) + line[right:]
    signs = [_COMMENT_SIGN.search(line) for line in masked]
    return [
        line[len(line[: sign.start()].rstrip(" \t")) :] if sign else "" for line, sign in zip(lines, signs, strict=True)
    ]


def _scan_scalars(text: str) -> Iterator[yaml.ScalarToken]:
    """Yields the scalars before the first error. Past it, whatever looks like a comment is kept as one."""
    with contextlib.suppress(yaml.YAMLError, ValueError, OverflowError):
        yield from (token for token in yaml.scan(text, _Loader) if isinstance(token, yaml.ScalarToken))


def _parse_document(next_event: Callable[[], Any], start: int) -> list[tuple[str, Value, int]]:
    def make_error(event: Any, cause: str) -> InvalidNoteError:
        return InvalidNoteError(start + event.start_mark.line + 1, cause)

    def refuse_properties(event: Any) -> None:
        if event.anchor is not None:
            raise make_error(event, "YAML aliases (* and &) are not expanded; write the value out, or put it in quotes")
        if event.tag is not None:
            raise make_error(event, "YAML tags (!) are not evaluated; remove the tag, or put the value in quotes")

    def read_value(event: Any, depth: int) -> Value:
        refuse_properties(event)
        kind = type(event)
        if kind is yaml.ScalarEvent:
            text: str = event.value
            if event.style == '"' and SURROGATE.search(text):  # as the C parser does
                raise ValueError("found invalid Unicode character escape code")
            return text
        if depth > _MAX_DEPTH:
            raise make_error(event, _TOO_DEEP)
        items = []
        while not isinstance(event := next_event(), yaml.CollectionEndEvent):
            items.append(read_value(event, depth + 1))
        if kind is yaml.SequenceStartEvent:
            return items
        mapping = dict(zip(map(str, items[::2]), items[1::2], strict=True))
        return mapping if 2 * len(mapping) == len(items) else items  # with a key twice, it is no mapping

    not_a_key = "this line is not 'key: value'; correct it, or close the frontmatter with '---' above it"
    next_event(), next_event()  # the start of the stream and of the document
    if not isinstance(event := next_event(), yaml.MappingStartEvent):
        raise InvalidNoteError(start + 1, not_a_key)
    refuse_properties(event)
    found = []
    while not isinstance(key := next_event(), yaml.MappingEndEvent):
        name = read_value(key, 1)
        if not isinstance(name, str):
            raise make_error(key, not_a_key)
        value = read_value(event := next_event(), 1)
        if isinstance(value, str):
            if event.style in ("|", ">"):
                value = value.rstrip("\n")
            elif not event.style and value in NULLS:
                value = None
        found.append((name, value, start + key.start_mark.line))
    next_event()  # the end of the document
    if not isinstance(event := next_event(), yaml.StreamEndEvent):
        raise make_error(event, not_a_key)
    return found
