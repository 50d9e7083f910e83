"""Splits a note file at a git conflict that is only about where the note is anchored, and who signed it."""

import re
import shlex

from lore_ls.notes.keys import to_list
from lore_ls.notes.layout import read_layout
from lore_ls.notes.model import InvalidNoteError
from lore_ls.notes.place_keys import ANCHOR_KEYS, pick_unknown_keys
from lore_ls.notes.reader import NoteFile, parse_note_file
from lore_ls.notes.yaml_events import find_comments
from lore_ls.text.lines import split_with_endings

_ANCHOR_KEYS = ("path", "symbol", "line", "snippet", "end_line", "end_snippet", "id", *ANCHOR_KEYS, "also")
_SIGNATURE_KEYS = ("verified", "verified_reason", "edited")

_MARKER = re.compile(r"([<|=>])\1{6,}(?:\s|$)")
_NEXT_SECTION = {
    ("both", "<"): "ours",
    ("ours", "|"): "base",
    ("ours", "="): "theirs",
    ("base", "="): "theirs",
    ("theirs", ">"): "both",
}


def split_anchor_conflict(data: bytes, file_name: str) -> tuple[bytes, bytes] | None:
    """Returns our side and theirs as clean files, or None if there is no conflict or it needs a person."""
    try:
        sides = _split_sides(data)
        if sides is None:
            return None
        ours, theirs = (_drop_anchor_lines(parse_note_file(side, file_name)) for side in sides)
    except InvalidNoteError:
        return None
    # Git joins nearby conflicts, so other keys may stand between the markers. It is enough that they agree.
    return sides if ours == theirs else None


def describe_anchor_conflict(id_or_file: str) -> str:
    return f"two branches changed this note's anchor; settle it with `lore-ls verify {shlex.quote(id_or_file)}`"


def _split_sides(data: bytes) -> tuple[bytes, bytes] | None:
    layout = read_layout(data)
    sides: dict[str, list[str]] = {"ours": [], "theirs": []}
    section, has_conflict = "both", False
    for index, line in enumerate(split_with_endings(layout.text)):
        if index in (layout.frontmatter or ()) and (marker := _MARKER.match(line)):
            if (section, marker[1]) not in _NEXT_SECTION:
                return None
            section, has_conflict = _NEXT_SECTION[section, marker[1]], True
            continue
        for side, lines in sides.items():
            if section in (side, "both"):
                lines.append(line)
    if section != "both" or not has_conflict:
        return None
    return layout.encode("".join(sides["ours"])), layout.encode("".join(sides["theirs"]))


def _drop_anchor_lines(file: NoteFile) -> list[object]:
    """Returns all of the file that does not say where its places are anchored."""
    entries = {} if file.frontmatter.is_flow else file.frontmatter.entries
    anchor_lines = {
        index for key in (*_ANCHOR_KEYS, *_SIGNATURE_KEYS) if key in entries for index in entries[key].lines
    }
    kept: list[object] = [line for index, line in enumerate(file.layout.lines) if index not in anchor_lines]
    if also := entries.get("also"):
        # A place that one side added or removed, or a word that it wrote beside one, is more than a change of anchors.
        items = enumerate(to_list(also.value))
        kept += [pick_unknown_keys(item) if position in file.positions else item for position, item in items]
        kept += [(one.match, one.exclude) for one in file.note.also]
        kept += filter(None, map(str.strip, find_comments(file.layout.lines[also.lines.start : also.lines.stop])))
    return kept
