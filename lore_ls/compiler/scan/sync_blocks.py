"""Reads the blocks that linters guard: `LINT.IfChange` in its dialects, `if-changed`, checksync's and blockwatch's."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lore_ls.instructions.documents import read_document
from lore_ls.syntax.comments import comment_on, is_prose
from lore_ls.syntax.source import Source
from lore_ls.text.globs import matches_glob
from lore_ls.text.paths import Paths, RepoPath, basename, lineage, parent
from lore_ls.text.place import MAX_PLACES, Place

NEEDLES = (b"lint.ifchange", b"lint.label", b"if-changed", b"sync-start:", b"<block ")
"""In lower case. A file with none of these has no block."""

_MOST_TARGET_LINES = 40
_COMMENT_MARK = r"\s*(?:(?://[/!]?|/\*+|\*|#+|--|;+|%+|<!--|\{/\*|\{#|\(\*|\.\.|::|!|REM\b|dnl\b)\s*)"
_COMMENT_END = re.compile(r"\s*(?:\*/\}?|-->|#\}|\*\))\s*$")
_OPENS = re.compile(r"(?i)(?:LINT\.(?:IfChange|Label)|if-changed)\s*(?:\(\s*[\"']?([^()\"']*)[\"']?\s*\))?\.?")
_CLOSES = re.compile(r"(?is)(?:LINT\.ThenChange|then-change)\s*\((.*)|LINT\.EndLabel")
_SYNC_START = re.compile(r"sync-start:(\S+)\s+(?:\d+\s+)?(\S+)")
_SYNC_END = re.compile(r"sync-end:(\S+)")
_TAG = re.compile(r"<block(\s[^<>]*)>")
_ATTRIBUTE = re.compile(r"([\w-]+)=[\"']([^\"']*)[\"']")


class Target(NamedTuple):
    path: RepoPath
    name: str = ""
    """A block's label, or a symbol."""


@dataclass(eq=False)
class Marker:
    """Some code, and what its comments say must change with it."""

    place: Place
    label: str
    targets: list[Target]
    quote: str
    is_block: bool = True
    names: list[str] = field(default_factory=list)
    """The symbols that a comment names without their file."""


@dataclass
class _Open:
    line: int
    label: str
    targets: list[str]
    quotes: list[str]


def read_blocks(source: Source, paths: Paths) -> Iterator[Marker]:
    """Yields each block that is closed and guards something. Its place takes in the lines that open and close it."""
    opened: list[_Open] = []
    for line, text in _list_comment_lines(source):
        block, end = None, line
        if found := _OPENS.fullmatch(text):
            opened.append(_Open(line, (found[1] or "").strip(), [], []))
        elif found := _SYNC_START.fullmatch(text):
            if not (opened and opened[-1].label == found[1]):
                opened.append(_Open(line, found[1], [], []))
            opened[-1].targets.append(f"{found[2]}#{found[1]}")
            opened[-1].quotes.append(f"sync-start:{found[1]} {found[2]}")
        elif found := _TAG.fullmatch(text):
            attributes = dict(_ATTRIBUTE.findall(found[1]))
            opened.append(_Open(line, attributes.get("name", ""), attributes.get("affects", "").split(","), [text]))
        elif opened and (found := _CLOSES.match(text)):
            block = opened.pop()
            if found[1] is not None:
                listed, end = _read_list(source, line, found[1])
                block.targets += re.split(r"[,\n]", listed)
                block.quotes.append(f"{text.partition('(')[0]}({' '.join(listed.split())})")
        elif found := _SYNC_END.fullmatch(text):
            block = next((one for one in opened if one.label == found[1]), None)
            opened = [one for one in opened if one is not block]
        elif opened and text == "</block>":
            block = opened.pop()
        if block and any(map(str.strip, source.lines[block.line : line - 1])):
            targets = [one for spelled in block.targets for one in _resolve_target(spelled, source.path, paths)]
            place = Place(source.path, block.line, end_line=end)
            yield Marker(place, block.label, list(dict.fromkeys(targets)), " ".join(block.quotes))


def find_file(spelled: str, home: RepoPath, paths: Paths) -> RepoPath | None:
    """Returns the file that a path means, from the folder of `home`, a folder above that, or the root."""
    starts: list[str] = [""] if spelled.startswith("/") else [parent(home)]
    starts += [] if spelled.startswith(("/", "./", "../")) else reversed(lineage(parent(home)))
    found = (RepoPath(posixpath.normpath(posixpath.join(start, spelled.lstrip("/")))) for start in starts)
    return next((path for path in found if path in paths), None)


def strip_comment_marks(line: str) -> str:
    return _COMMENT_END.sub("", re.sub(f"^{_COMMENT_MARK}", "", line.strip())).strip()


def _list_comment_lines(source: Source) -> Iterator[tuple[int, str]]:
    """Yields the text of the comment lines that may be a marker. One in a string or a code block is an example."""
    examples: set[int] = set()
    if is_prose(source):
        blocks = (one for one in read_document(source.path, source.text).paragraphs if one.kind == "code")
        examples = {line for one in blocks for line in range(one.line, one.end_line + 1)}
    for number, line in enumerate(source.lines, 1):
        if not re.search(r"(?i)lint\.|-change|sync-|block", line) or number in examples or len(line) > 2000:
            continue
        is_marked = re.match(_COMMENT_MARK, line) is not None
        if is_prose(source):
            above = "\n".join(source.lines[max(0, number - _MOST_TARGET_LINES) : number])
            is_comment = "<!--" in line or above.rfind("<!--") > above.rfind("-->") or line.startswith((".. ", "//"))
        else:
            is_comment = bool(comment_on(source, number)) or (is_marked and (source.has_error or not source.tree))
        if is_comment:
            yield number, strip_comment_marks(strip_comment_marks(line))


def _read_list(source: Source, line: int, start: str) -> tuple[str, int]:
    """Returns the text up to the closing bracket, which may be some comment lines below, and the line of that."""
    listed = start
    for end in range(line, line + _MOST_TARGET_LINES):
        if ")" in listed:
            return listed.partition(")")[0].replace("\\\n", ""), end
        listed += "\n" + strip_comment_marks(source.line(end + 1))
    return "", line


def _resolve_target(spelled: str, home: RepoPath, paths: Paths) -> list[Target]:
    spelled = spelled.strip(" \t[]\"'`")
    if not spelled or "://" in spelled:
        return []
    split = re.fullmatch(r"(.*)[:#]\s*([\w.-]*)", spelled)
    path, label = (split[1].strip(), split[2]) if split else (spelled, "")
    path = re.sub(r"^<\w+>", "", path.replace("\\", "/"))
    if found := find_file(path, home, paths) if path else home:
        return [Target(found, label)]
    if "*" in path:
        glob = posixpath.normpath(path.lstrip("/") if path.startswith("/") else posixpath.join(parent(home), path))
        matches = [one for one in paths if "{" not in glob and matches_glob(glob, one) and one != home]
        return [Target(one, label) for one in matches if len(matches) < MAX_PLACES]
    if not path.startswith("//"):
        return []
    # A project that is exported from a larger repository keeps that one's paths, with more folders in front.
    parts = path.strip("/").split("/")
    for tail in (RepoPath("/".join(parts[start:])) for start in range(max(1, len(parts) - 1))):
        if tail in paths:
            return [Target(tail, label)]
        # Bazel's `//folder:name` stands for the sources of that name.
        named = (one for one in paths if label and parent(one) == tail)
        if sources := [Target(one) for one in named if basename(one).partition(".")[0] == label and one != home]:
            return sources
    return []
