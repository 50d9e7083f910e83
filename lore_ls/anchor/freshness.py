"""Whether the noted code is still what it was when the note was written or last verified.

A fingerprint is a letter for its method and then hex digits. Notes keep them for ever, so a change to what is hashed
needs a new letter.

| Letter | Of | Digits |
|---|---|---|
| `t` | Tokens from the tree | 1 for the form of the unit, 1 for its size, 10 of hash |
| `x` | Tokens from text alone | 12 of hash |
| `w` | The words of a comment or prose line | 2 for their count, 6 of hash, 3 each of the words before and after |
"""

import re
import sys
from weakref import WeakKeyDictionary

from lore_ls.anchor.hashes import hash_parts
from lore_ls.anchor.model import Freshness
from lore_ls.syntax import plain_text
from lore_ls.syntax.comments import comment_on, is_prose
from lore_ls.syntax.outline import Symbol
from lore_ls.syntax.roles import roles_of
from lore_ls.syntax.source import Source
from lore_ls.syntax.tokens import tokenize
from lore_ls.syntax.units import BLOCK_KINDS, Block, NodePath, Units

_FINGERPRINT = re.compile(r"t[1-9a-f][0-9a-f]{11}|x[0-9a-f]{12}|w[0-9a-f]{14}")
# The form's digit is one of these, or else the number of statements.
_FORMS = {"function": 0xE, "class": 0xF}
MAX_STATEMENTS = 0xD
_MAX_SIZE = 0xF
_MAX_WORDS = 0xFF
# How many lines without words may lie between a line and the word beside it.
_MAX_GAP_LINES = 3

_units: WeakKeyDictionary[Source, Units] = WeakKeyDictionary()
# Placing, judging and explaining a note all ask about the same lines.
_are_words: WeakKeyDictionary[Source, dict[int, bool]] = WeakKeyDictionary()
# Many notes lie in the same large statement. Each hash comes after the highest limit on tokens that it serves for.
_tree_hashes: WeakKeyDictionary[Source, dict[tuple[int, int], tuple[int, str]]] = WeakKeyDictionary()


def compute_fingerprint(source: Source, line: int) -> str:
    if is_comment_or_prose(source, line):
        own = plain_text.extract_words(source.line(line))
        before = [words[-1] for words in _read_neighbours(source, line, -1, 1)]
        after = [words[0] for words in _read_neighbours(source, line, 1, 1)]
        return f"w{min(len(own), _MAX_WORDS):02x}{hash_parts(own, 6)}{hash_parts(before, 3)}{hash_parts(after, 3)}"
    if (units := _get_units(source)) and (unit := units.find_unit(line, MAX_STATEMENTS)):
        return _hash_tree(source, units, unit.run, _FORMS.get(unit.form, len(unit.run)))
    return "x" + hash_parts(plain_text.tokenize_statement(source, line)[0], 12)


def check_freshness(stored: str | None, source: Source, line: int) -> Freshness:
    """Checks a stored fingerprint against the file as it is read now, and as it was read for older anchors."""
    state = _check_reading(stored, source, line)
    if state != "fresh" and any(_check_reading(stored, one, line) == "fresh" for one in source.former_readings):
        return "fresh"
    return state


def _check_reading(stored: str | None, source: Source, line: int) -> Freshness:
    """Checks a stored fingerprint against each piece of code that `line` is part of, since formatters join lines."""
    if stored is None or not _FINGERPRINT.fullmatch(stored):
        return "unknown"
    if not 1 <= line <= len(source.lines):
        return "changed"
    if stored[0] == "x":
        around = plain_text.tokenize_enclosing(source, line)
        return _to_freshness(any(hash_parts(found, 12) == stored[1:] for found in around))
    if stored[0] == "w":
        if is_comment_or_prose(source, line):
            return _to_freshness(_has_same_words(stored, source, line))
        # A formatter can pull a comment up to the end of a line of code.
        if (own := plain_text.extract_words(comment_on(source, line))) and hash_parts(own, 6) == stored[3:9]:
            return "fresh"
        # Only a grammar can tell that the line is in a docstring.
        return "unknown" if source.language and source.tree is None else "changed"
    if (units := _get_units(source)) is None:
        return "unknown"
    form, size = int(stored[1], 16), int(stored[2], 16)
    # Knowing the size saves reading all of each large statement around the line.
    limit = 1 << size if size < _MAX_SIZE else sys.maxsize
    runs = units.find_runs(line, form if form <= MAX_STATEMENTS else 1)
    return _to_freshness(any(_hash_tree(source, units, run, form, limit) == stored for run in runs))


def is_settled_by_part(stored: str | None, verdict: Freshness, part: Source, line: int) -> bool:
    """Whether a verdict reached in `part`, some whole statements of a file, holds whatever code surrounds them."""
    if stored is None or not _FINGERPRINT.fullmatch(stored):
        return True
    if stored[0] == "x":
        return False
    if verdict == "fresh":
        return True
    if stored[0] == "t":
        return int(stored[1], 16) in (1, *_FORMS.values())
    # Words can be re-flowed into any line up to the nearest code.
    sides = (range(line, 0, -1), range(line, len(part.lines) + 1))
    return not any(all(is_comment_or_prose(part, number) for number in side) for side in sides)


def find_noted_range(source: Source, line: int) -> tuple[int, int]:
    """Returns the first and last line of the code that a note on `line` covers."""
    if is_comment_or_prose(source, line):
        return line, line
    if (units := _get_units(source)) and (unit := units.find_unit(line, MAX_STATEMENTS)):
        nodes = units.collect_nodes(unit.run)
        first = nodes[0].start_point.row + 1
        last = first + source.data[nodes[0].start_byte : nodes[-1].end_byte].rstrip().count(b"\n")
        return min(first, line), max(last, line)
    return line, plain_text.tokenize_statement(source, line)[1]


def find_noted_class(source: Source, line: int) -> Symbol | None:
    """Returns the class that a note on `line` is about as a whole. Its fingerprint leaves out the class's body."""
    units = _get_units(source)
    unit = units.find_unit(line, MAX_STATEMENTS) if units else None
    return units.find_declared(unit.run[0]) if units and unit and unit.form == "class" else None


def is_of_plain_text(stored: str | None) -> bool:
    return bool(stored and stored.startswith("x"))


def is_of_words(stored: str | None) -> bool:
    return bool(stored and stored.startswith("w"))


def is_of_class(stored: str | None) -> bool:
    return bool(stored and stored.startswith(f"t{_FORMS['class']:x}"))


def find_blocks(source: Source, line: int) -> list[Block]:
    """Returns the blocks around the line that are part of its fingerprint, the innermost first."""
    units = None if is_comment_or_prose(source, line) else _get_units(source)
    unit = units.find_unit(line, MAX_STATEMENTS) if units else None
    return units.enclosing_blocks(unit.run[0]) if units and unit and unit.form == "statements" else []


def guess_former_blocks(stored: str | None, source: Source, line: int) -> list[str] | None:
    """Returns the kinds of block that were around the line, if all that has changed is that one came or went."""
    units = _get_units(source)
    unit = units.find_unit(line, MAX_STATEMENTS) if units and stored else None
    if units is None or unit is None or stored is None or unit.form != "statements":
        return None
    kinds, found = units.enclosing_kinds(unit.run[0]), tokenize(units.collect_nodes(unit.run), source.data, units.roles)
    guesses = [kinds[:index] + kinds[index + 1 :] for index in range(len(kinds))]
    guesses += [[*kinds[:index], kind, *kinds[index:]] for index in range(len(kinds) + 1) for kind in BLOCK_KINDS]
    return next((guess for guess in guesses if hash_parts([*guess, "", *found, ""], 10) == stored[3:]), None)


def is_comment_or_prose(source: Source, line: int) -> bool:
    """Whether the line is prose, a comment, part of a docstring or blank."""
    known = _are_words.setdefault(source, {})
    if line not in known:
        known[line] = _is_comment_or_prose(source, line)
    return known[line]


def _is_comment_or_prose(source: Source, line: int) -> bool:
    if is_prose(source) or source.line(line).split() == comment_on(source, line).split():
        return True
    units = _get_units(source)
    return units is not None and units.is_in_docstring(line)


def has_syntax_error(source: Source, line: int) -> bool:
    """Whether the parse is broken in or around the noted code, as it is while someone types there."""
    units = _get_units(source)
    return units is not None and 1 <= line <= len(source.lines) and units.has_error_near(line)


def _to_freshness(same: bool) -> Freshness:
    return "fresh" if same else "changed"


def _get_units(source: Source) -> Units | None:
    if source.language is None or is_prose(source) or source.tree is None:
        return None
    if source not in _units:
        _units[source] = Units(source.tree.root_node, source.data, roles_of(source.language), source.outline)
    return _units[source]


def _hash_tree(source: Source, units: Units, run: tuple[NodePath, ...], form: int, limit: int = sys.maxsize) -> str:
    computed, key = _tree_hashes.setdefault(source, {}), (run[0].node.id, form)
    if key in computed and limit <= computed[key][0]:
        return computed[key][1]
    body, names = (form == _FORMS["class"] and units.find_members(run[0])) or (None, [])
    found = tokenize(units.collect_nodes(run), source.data, units.roles, without=body, limit=limit)
    size = min(len(found).bit_length(), _MAX_SIZE)
    context = units.enclosing_kinds(run[0]) if form <= MAX_STATEMENTS else []
    fingerprint = f"t{form:x}{size:x}{hash_parts([*context, '', *found, '', *names], 10)}"
    computed[key] = limit if len(found) > limit else sys.maxsize, fingerprint
    return fingerprint


def _has_same_words(stored: str, source: Source, line: int) -> bool:
    """Whether the line has the fingerprinted words, even if they have been wrapped differently."""
    own = plain_text.extract_words(source.line(line))
    count, digest, before, after = int(stored[1:3], 16), stored[3:9], stored[9:12], stored[12:]
    if hash_parts(own, 6) == digest:
        return True
    if not own or not count:
        return False
    # The words may have been re-flowed. Where they start or end within a line, the word beside them must be the one
    # that was there, or a "not" put before them would pass.
    text: list[str] = []
    breaks = {0}
    for words in (*reversed(_read_neighbours(source, line, -1, count)), own, *_read_neighbours(source, line, 1, count)):
        text += words
        breaks.add(len(text))
        if words is own:
            starts = range(max(0, len(text) - len(own) - count + 1), len(text))
    return any(
        hash_parts(text[start : start + count], 6) == digest
        and (start in breaks or hash_parts(text[start - 1 : start], 3) == before)
        and (start + count in breaks or hash_parts(text[start + count : start + count + 1], 3) == after)
        for start in starts
    )


def _read_neighbours(source: Source, line: int, step: int, count: int) -> list[list[str]]:
    """Returns the words of the lines before or after this one, nearest first, up to `count` words or to code."""
    found: list[list[str]] = []
    gap = 0
    while count > 0 and gap <= _MAX_GAP_LINES and 1 <= (line := line + step) <= len(source.lines):
        if not is_comment_or_prose(source, line):
            break
        if words := plain_text.extract_words(source.line(line)):
            found.append(words)
        count -= len(words)
        gap = 0 if words else gap + 1
    return found
