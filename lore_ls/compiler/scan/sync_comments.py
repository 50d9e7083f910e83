"""Reads comments that ask in words for some code to be kept in sync with other code, and say which."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from lore_ls.anchor.freshness import find_noted_range
from lore_ls.compiler.scan.own_files import OwnFiles, find_symbol, is_test_or_example
from lore_ls.compiler.scan.sync_blocks import Marker, Target, find_file, strip_comment_marks
from lore_ls.syntax.comments import comment_on, is_prose
from lore_ls.syntax.source import Source
from lore_ls.text.lines import measure_indent
from lore_ls.text.paths import RepoPath, is_within, lineage, parent
from lore_ls.text.place import Place

HINTS = tuple(
    map(
        re.compile,
        (
            rb"sync(?<=[\s-]sync)(?:hroni[sz]ed|ed)?\b(?![.(]\w)",
            rb"step(?:(?<=in step)|(?<=lockstep)|(?<=lock-step))",
            rb"match(?:(?<=must match)|(?<=should match)|(?<=needs to match)|(?<=has to match))",
            rb"update(?:(?<=also update)|(?<=, update)|(?<=sure to update)|(?<=remember to update)|(?<=must update)"
            rb"|(?<=please update))",
            rb"also change",
        ),
    )
)
"""In lower case. Each starts with plain letters, which makes it quick enough to try on every file."""

# A longer run of lines under a comment is more than the comment is about.
_MOST_LINES = 25
_MOST_COMMENT_LINES = 60
_MOST_HINTS = 500

_ASKS = r"(?:keep|kept|must|should|needs? to|ha(?:s|ve) to|ensure|make sure)"
_IN_SYNC = re.compile(
    rf"(?i)\b{_ASKS}\b.{{0,120}}?\bin[ -](?:sync|step|lock-?step)\b"
    r"|\bke(?:ep|pt)\b.{0,60}?\bsync(?:hroni[sz])?ed(?= (?:with|to)\b)"
)
_MUST_MATCH = re.compile(r"(?i)\b(?:must|should|needs to|has to) match\b")
_ALSO_UPDATE = re.compile(
    r"(?i)\b(?:if|when|whenever)\b.{0,30}\b(?:chang|updat|modif|edit|add|renam|remov)\w+.{0,100}?"
    r"\b(?:update|also change)\b|\b(?:remember to|be sure to|make sure to) (?:also )?update\b"
)
_NEGATED = re.compile(r"(?i)(?:\b(?:no|not|never|without|used to|longer)|n't)\b[\w ]{0,16}$")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)[.!?](?:\s+|$)")
_PATH = re.compile(
    r"(?<![\w./:@-])((?:\.{0,2}/)*\.?[\w@+-]+(?:[./][\w@+-]+)+|Makefile|Dockerfile)(?:(?:::?|#)([A-Za-z_][\w.]*\w))?"
)
_NAME = re.compile(r"(`?)\b([A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*)(\(\))?")
_LOOKS_LIKE_CODE = re.compile(r"[a-z][A-Z]|\w_\w|\w\.\w|::")
_FILE_HEAD = re.compile(r"\s*(?:package|import|from|using|use|namespace|#\s*(?:include|pragma|ifndef))\b")


def read_comments(source: Source, files: OwnFiles) -> Iterator[Marker]:
    """Yields a marker for each such comment, with the files and symbols that it names."""
    if is_prose(source):
        return
    seen, lowered = 0, source.content.lower()
    hints = (found.start() for hint in HINTS for found in islice(hint.finditer(lowered), _MOST_HINTS))
    for number in sorted({lowered.count(b"\n", 0, start) + 1 for start in hints}):
        # Parsing the file is most of the cost, so it waits until the lines around look like a request.
        around = " ".join(map(strip_comment_marks, source.lines[max(0, number - 3) : number + 1]))
        if number <= seen or not _find_request(around) or not comment_on(source, number):
            continue
        first, seen = _find_comment(source, number)
        text = " ".join(strip_comment_marks(comment_on(source, at)) or "." for at in range(first, seen + 1))
        for sentence in _SENTENCE_END.split(text):
            if (marker := _read_sentence(sentence, source, first, seen, files)) is not None:
                yield marker
                break


def _find_request(text: str) -> re.Match[str] | None:
    return _IN_SYNC.search(text) or _ALSO_UPDATE.search(text) or _MUST_MATCH.search(text)


def _read_sentence(sentence: str, source: Source, first: int, last: int, files: OwnFiles) -> Marker | None:
    asked = _find_request(sentence)
    if not asked or _NEGATED.search(sentence[: asked.start()]) or re.search(r"\bnot\b|n't", asked[0]):
        return None
    is_for_file = re.search(r"(?i)\bthis file\b", sentence[: asked.end()])
    place = Place(source.path) if is_for_file else _find_code(source, first, last)
    if place is None:
        return None
    # A test's comment that says "must match" explains an assertion, unless it is on a constant.
    if asked.re is _MUST_MATCH and is_test_or_example(source.path) and not (place.symbol or "").isupper():
        return None
    # A request in brackets ends with them.
    rest = (
        re.split(r"(?<!\()\)", sentence[asked.end() :])[0]
        if "(" in sentence[: asked.start()]
        else sentence[asked.end() :]
    )
    # In "keep A and B in sync" the other end comes first. What follows a reason is not an end.
    about = rest if re.match(r"\s+(?:with|to)\b", rest) or asked.re is not _IN_SYNC else sentence
    about = re.split(
        r"\b(?:because|since|so that|otherwise|or else|which|e\.g)\b|, (?:so|as|or|but)\b| [—–-]+ ", about
    )[0]
    about = re.sub(r"\w+://\S+", "", about)
    names = [found[2] for found in _NAME.finditer(_PATH.sub(_blank_files, about)) if _is_code(found)]
    targets, is_lost = [], False
    for found in _PATH.finditer(about):
        path = _find_named_file(found[1], source.path, files)
        is_lost |= path is None and "/" in found[1] and "." in found[1]
        if path and path != source.path:
            other = files.snap.files.source(path)
            words = [found[2] or "", *names, *re.findall(r"(\w+) (?:\w+ )?in `?$", about[: found.start()])]
            own = [(place.symbol or "").rpartition(".")[2]]
            named = [word for word in words if word and find_symbol(other, word)]
            named = named or [word for word in own if word and find_symbol(other, word)]
            targets += [Target(path, name) for name in dict.fromkeys(named)] or [Target(path)]
    # "Must match `x`" is mostly said of values at run time. A name may be one in the file that is not here.
    is_doubtful = is_lost or (asked.re is _MUST_MATCH and not any(map(str.isupper, names)))
    marker = Marker(place, "", targets, f"{sentence.strip(' .')}.", is_block=False)
    return marker if targets else None if is_doubtful or not names else replace(marker, names=names)


def _blank_files(found: re.Match[str]) -> str:
    return " " if "/" in found[1] or re.search(r"\.[a-z+]{1,5}$", found[1]) else found[0]


def _is_code(found: re.Match[str]) -> bool:
    return bool(found[1] or found[3] or _LOOKS_LIKE_CODE.search(found[2]) or (found[2].isupper() and len(found[2]) > 4))


def _find_named_file(spelled: str, home: RepoPath, files: OwnFiles) -> RepoPath | None:
    """Finds a file by its path, or else by its ending if one such file is nearer than all others."""
    if found := find_file(spelled, home, files.snap.disk.paths()):
        return found
    alike = [path for path in files.paths.ending_with(spelled) if path != home]
    for folder in reversed(lineage(parent(home))):
        if near := [path for path in alike if is_within(path, folder)]:
            return near[0] if len(near) == 1 else None
    return None


def _is_comment_line(source: Source, line: int) -> bool:
    return bool(source.line(line).strip()) and comment_on(source, line).strip() == source.line(line).strip()


def _find_comment(source: Source, line: int) -> tuple[int, int]:
    first = last = line
    if _is_comment_line(source, line):
        while line - first < _MOST_COMMENT_LINES and _is_comment_line(source, first - 1):
            first -= 1
        while last - line < _MOST_COMMENT_LINES and _is_comment_line(source, last + 1):
            last += 1
    return first, last


def _find_code(source: Source, first: int, last: int) -> Place | None:
    """Returns the code that a comment is about: beside it, under it, or for a file's heading the whole file."""
    is_beside = not _is_comment_line(source, first)
    below = range(last + 1, len(source.lines) + 1)
    line = first if is_beside else next((at for at in below if _is_code_line(source, at)), None)
    is_heading = not any(_is_code_line(source, at) for at in range(1, first))
    if line is None or not re.search(r"\w", source.line(line)):
        return None
    if not is_beside and (_FILE_HEAD.match(source.line(line)) or (is_heading and line > last + 1)):
        return Place(source.path)
    symbol = source.outline.symbol_at(line)
    name = symbol.qualified if symbol else None
    if symbol and symbol.start >= line and symbol.kind in ("function", "class"):
        return Place(source.path, symbol.line, name)
    end = own_end = find_noted_range(source, line)[1]
    indent = measure_indent(source.line(line))
    while not is_beside and _is_code_line(source, end + 1) and measure_indent(source.line(end + 1)) >= indent:
        end += 1
    if is_heading and end > own_end and not any(map(str.strip, source.lines[end:])):
        return Place(source.path)
    is_run = own_end < end < line + _MOST_LINES
    return Place(source.path, line, name, end_line=end if is_run else None)


def _is_code_line(source: Source, line: int) -> bool:
    return bool(source.line(line).strip()) and not _is_comment_line(source, line)
