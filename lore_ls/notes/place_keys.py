"""Reads and writes the frontmatter keys of a note's places: those of the first, and the list under `also`.

A slip in one of these keys never makes a note invalid, since the rest of it is still worth serving. It is read as far
as it can be, and described in a remark.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

from lore_ls.errors import LoreError
from lore_ls.frozen import replace
from lore_ls.notes.keys import KEY_PARSERS, Value, normalize_key
from lore_ls.notes.model import StoredPlace
from lore_ls.text.globs import check_glob, split_glob
from lore_ls.text.paths import ROOT, repo_path
from lore_ls.text.place import MAX_PLACES, Place, read_spellings

PLACE_KEYS = ("path", "symbol", "line", "snippet", "end_line", "end_snippet", "match", "exclude")
ANCHOR_KEYS = ("anchor", "range_anchor")

_RANGE = re.compile(r"\s*([0-9]{1,9})\s*(?:[-–]|\.\.)\s*([0-9]{1,9})\s*")

AddRemark = Callable[[str, str], None]
"""Takes a key, and what is wrong with its value."""


def read_place(values: Mapping[str, Value], remark: AddRemark) -> StoredPlace:
    """Reads one place from its keys. Raises `LoreError` only for a path that cannot be used."""
    parsed = {key: KEY_PARSERS[key](values[key]) for key in (*PLACE_KEYS, *ANCHOR_KEYS) if key in values}
    fields: dict[str, Any] = {key: value for key, value in parsed.items() if value is not None}
    fields["path"], fields["is_folder"] = fields.get("path", (ROOT, False))
    if isinstance(typed := values.get("line"), str) and (lines := _RANGE.fullmatch(typed)):
        fields |= {"line": int(lines[1]) or None, "end_line": int(lines[2])}
    place = StoredPlace(**fields)
    if "*" in place.path and not place.is_on_code and not place.match:
        folder, glob = split_glob(place.path)
        place = replace(place, path=repo_path(folder), match=f"{glob}/" if place.is_folder else glob)
    return _read_glob(_read_range(place, remark), remark)


def read_other_places(value: Value, remark: AddRemark) -> dict[int, StoredPlace]:
    """Reads `also`, and returns each usable place by its position in that list."""
    places: dict[int, StoredPlace] = {}
    for position, item in enumerate(KEY_PARSERS["also"](value) or ()):
        if len(places) == MAX_PLACES - 1:
            remark(
                "also", f"a note has at most {MAX_PLACES} places, so the rest are left out; use a glob, or two notes"
            )
            break
        try:
            places[position] = read_place(expand_item(item), lambda _, text: remark("also", text))
        except LoreError as error:
            remark("also", f"place {position + 2} is left out: {error}")
    return places


def expand_item(item: Value) -> dict[str, Value]:
    """Returns an item of `also` as keys, whether it has them or is spelled like `src/pay.py:10-14`."""
    if isinstance(item, str):
        path, fields = next(read_spellings(item.strip()), (item, {}))
        return {key: str(value) for key, value in {"path": path, **fields}.items() if value is not None}
    keys = {normalize_key(key): value for key, value in item.items()} if isinstance(item, dict) else {}
    if "path" not in keys:
        raise LoreError("it has no 'path'; give it one, or write it like src/pay.py:10-14")
    return keys


def dump_place(place: Place) -> dict[str, Any]:
    """Returns the keys that store a place, with None for each that it lacks. A folder is written with its slash."""
    path = f"{place.path}/" if place.is_folder and place.path != ROOT else place.path
    keys = {key: getattr(place, key) for key in PLACE_KEYS} | {"path": path, "exclude": list(place.exclude) or None}
    return keys | {key: getattr(place, key) for key in ANCHOR_KEYS if isinstance(place, StoredPlace)}


def dump_item(place: StoredPlace, old: Value = None) -> dict[str, Any]:
    """Returns a place as an item of `also`, with any unknown keys of the item that it replaces."""
    keys = dump_place(place)
    unknown = (
        {key: value for key, value in old.items() if normalize_key(key) not in keys} if isinstance(old, dict) else {}
    )
    return {key: value for key, value in keys.items() if value is not None} | unknown


def _read_range(place: StoredPlace, remark: AddRemark) -> StoredPlace:
    if place.end_line and place.is_on_code and (place.end_snippet or place.end_line > (place.line or 0)):
        # Another tool may have moved `line` alone, even past `end_line`. The snippet then finds the end.
        return place
    if place.end_line and not place.is_on_code:
        remark("end_line", "'end_line' has no first line, so it is left out; add 'line'")
    elif place.end_line and place.line and place.end_line < place.line:
        backwards = f"the range {place.line}-{place.end_line} ends before it starts, so only its first line is noted"
        remark("end_line", f"{backwards}; swap the numbers")
    return replace(place, end_line=None, end_snippet=None, range_anchor=None)


def _read_glob(place: StoredPlace, remark: AddRemark) -> StoredPlace:
    # Another tool that moves a note onto code leaves these keys behind.
    if place.is_glob and not place.is_on_code:
        try:
            match, exclude = place.match and check_glob(place.match), tuple(map(check_glob, place.exclude))
            return replace(place, match=match, exclude=exclude)
        except LoreError as error:
            remark("match" if place.match else "exclude", f"{error}. Until then the note is on the whole folder")
    return replace(place, match=None, exclude=())
