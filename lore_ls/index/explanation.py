"""Explains why a note is `changed`, part by part: dead code, constants, blocks and the code itself.

It is slow to import, and a fresh note does not need it, so it is imported late.
"""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from lore_ls.anchor.context import Difference, find_differences, find_stored_constants, without_constants
from lore_ls.anchor.freshness import find_blocks, find_noted_class, guess_former_blocks, is_comment_or_prose
from lore_ls.anchor.line_table import cut_snippet
from lore_ls.anchor.meaning_form import read_rows_without_types
from lore_ls.anchor.model import Anchor, Baseline, Files, Placed
from lore_ls.anchor.ranges import check_place, find_noted_lines
from lore_ls.anchor.removed_names import find_removed_names
from lore_ls.disk.files import BufferedFiles
from lore_ls.frozen import replace
from lore_ls.index.blame import Blame, find_blame
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.diffs import DIFF_LINES, GAP, MAX_COMPARED_LINES, Explanation, make_diff, shorten
from lore_ls.index.history import anchor_of
from lore_ls.index.snapshot import Snapshot
from lore_ls.index.verdicts import Verdict, find_verdict, has_changed_surroundings, narrow
from lore_ls.syntax.comments import comment_on
from lore_ls.syntax.constants import Constant
from lore_ls.syntax.fields import find_inner_symbols
from lore_ls.syntax.source import Source
from lore_ls.syntax.token_edits import TokenEdit
from lore_ls.text.place import Place

_QUOTED_CHARACTERS = 60
_MAX_CONSTANTS = 3
_INDENT = "    "
_LAYOUT = re.compile(r"[\s,]")

_DEAD = {
    "switched off": "it is under {}",
    "exit": "it comes after {}",
    "replaced": "a later definition, {}, replaces it",
}
_BLOCKS = {"loop": "a loop", "entry": "a literal", "if": "an `if`", "else": "an `else`"}
_NO_OLD_TEXT = "Its old text is not in this clone."


class _Code(NamedTuple):
    source: Source
    place: Place


class _Part(NamedTuple):
    """One thing that has changed."""

    diff: Sequence[str] = ()
    reason: str = ""
    old: Sequence[str] = ()
    new: Sequence[str] = ()
    """The code before and after, in which to look for names."""


class ExplainedLines(NamedTuple):
    """What an explanation reads of some noted code, by line."""

    shown: dict[int, str]
    """The rows of a diff."""
    code: dict[int, str]
    """The lines in which to look for names."""

    def explain(self, text: str, edits: Mapping[int, tuple[TokenEdit, str]]) -> Explanation:
        """Explains the edit of one name on each of some lines, given with the line's new text."""
        shown, code = dict(self.shown), dict(self.code)
        for line, (edit, row) in edits.items():
            gained = len(edit.new) - len(edit.old)
            if line in shown:
                shown[line] = row[-len(shown[line]) - gained :]
            if line in code:
                code[line] = row[: len(code[line]) + gained]
        is_named = any(edit.old in text for edit, _ in edits.values())
        removed = find_removed_names(text, self.code.values(), code.values()) if is_named else ()
        return Explanation(shorten(make_diff([*self.shown.values()], [*shown.values()])), removed_names=removed)


# Typing elsewhere in a file leaves a note's verdict, and so its explanation, as they are.
_explained: WeakKeyDictionary[Verdict, Explanation] = WeakKeyDictionary()


def explain_change(snap: Snapshot, entry: NoteEntry, placed: Placed) -> Explanation:
    """Compares the noted code, and what it depends on, with what they were when the note was last fresh."""
    if placed.line is None or snap.files.source(placed.path) is None:
        return Explanation()
    blame, verdict = find_blame(snap, entry), find_verdict(snap, entry)
    if verdict is None or (found := _explained.get(verdict)) is None:
        found = _explain(snap, entry, placed, blame, verdict)
        if verdict:
            _explained[verdict] = found
    return found._replace(commit=blame.commit)


def explain_without_constants(
    anchor: Anchor, text: str, files: Files, placed: Placed, old: Baseline | None
) -> Explanation:
    """Explains a change from the code alone, with no snapshot. `text` is the note's title and body."""
    return _explain_code(without_constants(anchor), text, files, placed, _to_code(old) if old else None, None)


def read_explained_lines(source: Source, line: int) -> ExplainedLines:
    code = _Code(source, Place(source.path, line))
    numbers = _list_compared_lines(*code, keep_comments=False)
    return ExplainedLines(dict(zip(numbers, _read_lines(source, numbers), strict=False)), _read_bare_lines(code))


def _explain(snap: Snapshot, entry: NoteEntry, placed: Placed, blame: Blame, verdict: Verdict | None) -> Explanation:
    def explain_constant(constant: Constant, is_new: bool) -> _Part:
        return _explain_constant(snap, constant, is_new, _find_old_constants(snap, entry, blame))

    anchor, files = anchor_of(entry), snap.files
    if verdict and not has_changed_surroundings(snap, verdict, anchor, placed):
        anchor, files, place = narrow(snap, anchor, placed)
        placed = replace(placed, line=place.line, end_line=place.end_line)
    text, old = f"{entry.note.title}\n{entry.note.body}", _find_old_code(snap, entry, blame)
    return _explain_code(anchor, text, files, placed, old, explain_constant)


def _explain_code(
    anchor: Anchor,
    text: str,
    files: Files,
    placed: Placed,
    old: _Code | None,
    explain_constant: Callable[[Constant, bool], _Part] | None,
) -> Explanation:
    source, place = files.source(placed.path), placed.bare()
    assert source
    now = _Code(source, place)
    differences = find_differences(anchor, files, place) if placed.placement == "line" else ()
    constants = [(one.constant, one.is_new) for one in differences if one.constant][:_MAX_CONSTANTS]
    parts = [_explain_reach(one, now) for one in differences if one.kind in ("dead", "alive")]
    parts += (explain_constant(*one) for one in constants if explain_constant)
    has_other_fields = any(one.kind == "fields" for one in differences)
    if placed.placement != "line":
        parts.append(_explain_gone_line(anchor, old, now))
    elif has_other_fields or not parts or check_place(anchor.range_fingerprint or anchor.fingerprint, *now) != "fresh":
        part = _compare_code(old, now) if old else _explain_without_old_text(anchor, now, has_other_fields)
        owner = find_noted_class(source, place.line or 0) if has_other_fields else None
        parts.append(part._replace(reason=f"The fields of `{owner.name}` have changed.") if owner else part)
    diff = [row for part in parts if part.diff for row in (GAP, *part.diff)][1:]
    before, after = (row for part in parts for row in part.old), (row for part in parts for row in part.new)
    removed = find_removed_names(text, before, after)
    return Explanation(shorten(diff), " ".join(part.reason for part in parts if part.reason) or None, None, removed)


def _to_code(old: Baseline) -> _Code:
    return _Code(old.source, Place(old.source.path, old.line, end_line=old.end_line))


def _find_old_code(snap: Snapshot, entry: NoteEntry, blame: Blame) -> _Code | None:
    if old := snap.history.find_baseline(entry):
        return _to_code(old)
    sources = ((files.source(place.path), place) for files, place in _find_fresh_states(snap, entry, blame))
    return next((_Code(source, place) for source, place in sources if source), None)


def _find_fresh_states(snap: Snapshot, entry: NoteEntry, blame: Blame) -> Iterator[tuple[Files, Place]]:
    if entry.placed and entry.placed.freshness == "fresh":
        yield snap.disk, entry.placed
    if blame.last_fresh and (files := snap.history.files_at(blame.last_fresh[0])):
        yield files, blame.last_fresh[1]


def _find_old_constants(snap: Snapshot, entry: NoteEntry, blame: Blame) -> Iterator[Constant]:
    """Yields the constants with the value that the note stores, from wherever they can be had."""
    for files, place in _find_fresh_states(snap, entry, blame):
        yield from find_stored_constants(anchor_of(entry), files, place)
    if old := snap.history.find_baseline(entry):
        place = Place(old.source.path, old.line, end_line=old.end_line)
        yield from find_stored_constants(anchor_of(entry), BufferedFiles(snap.disk, {place.path: old.source}), place)
        if old.past:
            yield from find_stored_constants(anchor_of(entry), old.past, place)


def _explain_constant(snap: Snapshot, constant: Constant, is_new: bool, stored: Iterable[Constant]) -> _Part:
    def read(one: Constant) -> list[str]:
        numbers = {number for value in one.values for number in range(value.first, value.last + 1)}
        return _read_lines(one.source, sorted(numbers))

    path, new = snap.roots.display_path(constant.source.path), read(constant)
    reason = f"The constant `{constant.name}` in {path}, which the noted code reads, has another value."
    if is_new:
        reason = f"The noted code reads the constant `{constant.name}` in {path} in place of another."
    old = next((read(one) for one in stored if one.name == constant.name), [])
    return _Part((old and make_diff(old, new)) or [f" {row}" for row in new], reason, old, new)


def _explain_reach(difference: Difference, now: _Code) -> _Part:
    if (dead := difference.dead) is None:
        return _Part(reason="The noted code could not run before, and now can.")
    line = max(dead.first, now.place.line or 0) if dead.cause != "replaced" else dead.first
    first, last = sorted((line, dead.cause_line))
    rows = zip((first, last), _read_lines(now.source, (first, last)), strict=False)
    diff = [("+" if number == dead.cause_line else " ") + row for number, row in rows]
    diff[1:1] = [GAP] if last > first + 1 else []
    cause = _DEAD[dead.cause].format(_quote(_read_lines(now.source, [dead.cause_line])[0]))
    return _Part(diff, f"The noted code can no longer run: {cause}.")


def _explain_gone_line(anchor: Anchor, old: _Code | None, now: _Code) -> _Part:
    """Explains a note that is shown on its symbol. A name counts as removed only if all of that lacks it."""
    new = _read_code(*now, keep_comments=False)
    if old is None:
        return _Part(old=[anchor.snippet or ""], new=new)
    lines = _read_code(*old, keep_comments=False) or _read_code(*old, keep_comments=True)
    return _Part(make_diff(lines, []), old=_list_code(old), new=new)


def _compare_code(old: _Code, now: _Code) -> _Part:
    (old_kinds, old_heads), (new_kinds, new_heads) = _read_blocks(old), _read_blocks(now)
    if old_kinds == new_kinds:
        old_heads = new_heads = []
    margin = _INDENT if old_heads or new_heads else ""
    # Reworded comments and docstrings would crowd out the code, so they are shown only if nothing else differs.
    for keep_comments in (False, True):
        before, after = ([margin + row for row in _read_code(*code, keep_comments)] for code in (old, now))
        if diff := make_diff([*old_heads, *before], [*new_heads, *after]):
            break
    if len(diff) > DIFF_LINES and not margin and 0 < len(shorter := _compare_without_types(old, now)) < len(diff):
        return _Part(shorter, "The diff leaves out type annotations.", _list_code(old), _list_code(now))
    reasons = [f"The noted code is now inside {_quote(head)}." for head in new_heads if head not in old_heads]
    reasons += (f"The noted code is no longer inside {_quote(head)}." for head in old_heads if head not in new_heads)
    return _Part(diff, "".join(reasons[:1]), [*old_heads, *_list_code(old)], [*new_heads, *_list_code(now)])


def _compare_without_types(old: _Code, now: _Code) -> list[str]:
    """Returns a diff in which new type hints cannot crowd out the code, or none if nothing else differs."""

    def read(code: _Code) -> list[str]:
        rows = read_rows_without_types(code.source, *find_noted_lines(*code))
        kept = (rows[n - 1] for n in _list_compared_lines(*code, keep_comments=False) if n <= len(rows))
        return textwrap.dedent("\n".join(kept)).split("\n")

    before, after = read(old), read(now)
    is_same = _LAYOUT.sub("", "".join(before)) == _LAYOUT.sub("", "".join(after))
    return [] if is_same else make_diff(before, after)


def _explain_without_old_text(anchor: Anchor, now: _Code, has_other_fields: bool) -> _Part:
    """Says what the anchor alone tells: whether a block came or went, or the noted line itself was edited."""
    source, line = now.source, now.place.line or 0
    former = None if anchor.end_line else guess_former_blocks(anchor.fingerprint, source, line)
    if former is not None:
        blocks = find_blocks(source, line)
        kinds = [block.kind for block in blocks]
        at = next(at for at in range(len(kinds) + 1) if kinds[at : at + 1] != former[at : at + 1])
        if len(former) > len(kinds):
            return _Part(reason=f"The noted code is no longer inside {_BLOCKS.get(former[at], f'a `{former[at]}`')}.")
        [head], [first] = _read_lines(source, [blocks[at].line]), _read_lines(source, [line])
        return _Part([f"+{head}", f" {_INDENT}{first}"], f"The noted code is now inside {_quote(head)}.")
    was, today = anchor.snippet or "", cut_snippet(source.line(line))
    shorter, longer = sorted(("".join(text.split()) for text in (was, today)), key=len)
    # A line that was only wrapped or joined is not the change.
    if longer.startswith(shorter):
        return _Part(reason="" if has_other_fields else _NO_OLD_TEXT)
    reason = "Only the old text of its first line is in this clone."
    is_whole = find_noted_lines(*now) == (line, line)
    return _Part([f"-{was.strip()}", f"+{today}"], "" if is_whole else reason, [was], _list_code(now))


def _read_blocks(code: _Code) -> tuple[list[str], list[str]]:
    """Returns the kinds of block around the code, and the lines above it that start them, the outermost first."""
    blocks = find_blocks(code.source, code.place.line or 0)[::-1]
    first = find_noted_lines(*code)[0]
    numbers = dict.fromkeys(block.line for block in blocks if block.line < first)
    return [block.kind for block in blocks], [row.strip() for row in _read_lines(code.source, numbers)]


def _read_code(source: Source, place: Place, keep_comments: bool) -> list[str]:
    return _read_lines(source, _list_compared_lines(source, place, keep_comments))


def _list_compared_lines(source: Source, place: Place, keep_comments: bool) -> list[int]:
    first, last = find_noted_lines(source, place)
    owner = None if place.end_line else find_noted_class(source, place.line or 0)
    # A note on a class does not cover the code of its methods.
    inner = find_inner_symbols(source, owner) if owner else []
    bodies = {n for one in inner for n in range(one.line + 1, one.end + 1)}
    numbers = (n for n in range(first, last + 1)[:MAX_COMPARED_LINES] if n not in bodies)
    return [n for n in numbers if keep_comments or not is_comment_or_prose(source, n)]


def _list_code(code: _Code) -> list[str]:
    return list(_read_bare_lines(code).values())


def _read_bare_lines(code: _Code) -> dict[int, str]:
    """Returns the lines without their comments, unless the note is on one."""
    first, last = find_noted_lines(*code)
    source, numbers = code.source, range(first, last + 1)[:MAX_COMPARED_LINES]
    kept = (n for n in numbers if not is_comment_or_prose(source, n))
    return {n: source.line(n).removesuffix(comment_on(source, n)) for n in kept} or {n: source.line(n) for n in numbers}


def _read_lines(source: Source, numbers: Iterable[int]) -> list[str]:
    """Returns the lines without their common margin, and a notebook's without their quoting."""
    rows = source.data.decode(errors="replace").split("\n") if source.has_quoted_code else source.lines
    lines = [rows[number - 1] for number in numbers if number <= len(rows)]
    return textwrap.dedent("\n".join(lines)).split("\n") if lines else []


def _quote(row: str) -> str:
    text = " ".join(row.replace("`", "'").split())
    return f"`{text[: _QUOTED_CHARACTERS - 1]}…`" if len(text) > _QUOTED_CHARACTERS else f"`{text}`"
