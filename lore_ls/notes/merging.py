"""Merges a note as someone typed it with what was written to its file meanwhile, and finishes a draft."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from lore_ls.notes.markdown import DRAFT_HINT, format_heading
from lore_ls.notes.model import InvalidNoteError
from lore_ls.notes.reader import NoteFile, parse_note_file

# Both sides may add items to these. Any other key has one value.
_LISTS = ("also", "exclude", "require", "forbid")
_OPENING, _CLOSING, _TEXT = "\nopening", "\nclosing", "\ntext"


class _Change(NamedTuple):
    start: int
    stop: int
    new: tuple[str, ...]
    is_theirs: bool


def parse_text(text: str, file_name: str) -> NoteFile | None:
    try:
        return parse_note_file(text.encode(errors="replace"), file_name)
    except InvalidNoteError:
        return None


def merge_notes(base: str, typed: str, theirs: str, file_name: str) -> str | None:
    """Returns `typed` with the changes from `base` to `theirs`, or None if a side or the result is no valid note.

    Where both changed a key, the typed value wins. Where both changed the text, both versions stay.
    """
    if not theirs.strip() or (base.startswith("---") and theirs.count("---") < 2):
        return typed  # the file was read while it was being written
    if typed in (base, theirs):
        return theirs
    if theirs == base:
        return typed
    was, ours, other = (parse_text(text, file_name) for text in (base, typed, theirs))
    if not (ours and other):
        return None
    old, own, new = _split(was) if was else {}, _split(ours), _split(other)
    order = list(own)
    for before, key in zip([None, *new], new, strict=False):
        if key not in order:
            order.insert(order.index(before) + 1 if before else 0, key)
    lines: list[str] = []
    for key in order:
        sides = old.get(key, []), own.get(key, []), new.get(key, [])
        lines += _merge_lines(*sides) if key in (*_LISTS, _TEXT) else sides[2] if sides[1] == sides[0] else sides[1]
    merged = "\n".join(lines)
    return merged if parse_text(merged, file_name) else None


def finish_draft(text: str, file_name: str, was_draft: bool) -> str:
    """Takes the hint out of a draft that has been filled in, and gives it its first sentence if it has no title."""
    file = parse_text(text, file_name)
    if file is None or file.note.is_draft or not (was_draft or DRAFT_HINT in text):
        return text
    lines, start, heading = list(file.layout.lines), file.layout.markdown_start, file.markdown.heading
    if not file.markdown.title and (title := file.markdown.first_sentence):
        span = slice(heading.start, heading.stop) if heading else slice(start, start)
        lines[span] = [format_heading(title)] if heading else ["", format_heading(title), *[""] * bool(lines[start])]
    text = "\n".join(lines).replace(f"\n\n{DRAFT_HINT}\n\n", "\n\n").replace(f"\n{DRAFT_HINT}\n", "\n")
    return text.replace(DRAFT_HINT, "").rstrip() + "\n"


def _split(file: NoteFile) -> dict[str, list[str]]:
    """Returns the lines of each key, with the comments after it, and of the parts around the keys."""
    lines, span = file.layout.lines, file.layout.frontmatter
    if span is None:
        return {_TEXT: lines}
    starts = [(_OPENING, 0), *((key, entry.lines.start) for key, entry in file.frontmatter.entries.items())]
    starts = sorted([*starts, (_CLOSING, span.stop), (_TEXT, span.stop + 1)], key=lambda one: one[1])
    stops = [start for _, start in starts[1:]] + [len(lines)]
    return {key: lines[start:stop] for (key, start), stop in zip(starts, stops, strict=True)}


def _merge_lines(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
    """Applies both sides' changes. Where they meet, ours come first, then those of their lines that ours lack."""
    changes = [
        _Change(start, stop, tuple(side[first:last]), is_theirs)
        for is_theirs, side in ((False, ours), (True, theirs))
        for kind, start, stop, first, last in SequenceMatcher(None, base, side, autojunk=False).get_opcodes()
        if kind != "equal"
    ]
    own = [one for one in changes if not one.is_theirs]
    merged: list[str] = []
    position = 0
    for change in sorted(changes, key=lambda one: (one.start, one.is_theirs)):
        met = (one for one in own if change.is_theirs and one.start <= change.stop and change.start <= one.stop)
        typed = {line for one in met for line in one.new}
        merged += [*base[position : change.start], *(line for line in change.new if line not in typed)]
        position = max(position, change.stop)
    return [*merged, *base[position:]]
