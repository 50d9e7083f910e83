"""Reads and writes the frontmatter keys of a note's places: those of the first, and the list under `also`.

A slip in one of these keys never makes a note invalid, since the rest of it is still worth serving. It is read as far
as it can be, and described in a remark.
"""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from lore_ls.errors import LoreError
from lore_ls.frozen import replace
from lore_ls.notes.keys import KEY_PARSERS, Value, normalize_key, to_list
from lore_ls.notes.model import StoredPlace
from lore_ls.text.globs import check_glob, split_glob
from lore_ls.text.paths import ROOT, repo_path
from lore_ls.text.place import MAX_PLACES, Place, read_spellings

PLACE_KEYS = ("path", "symbol", "line", "snippet", "end_line", "end_snippet", "match", "exclude")
ANCHOR_KEYS = ("anchor", "range_anchor")

_RANGE = re.compile(r"\s*([0-9]{1,9})\s*(?:[-–]|\.\.)\s*([0-9]{1,9})\s*")
_OTHER_WILDCARD = re.compile(r"\?|\{[^{},]*,[^{}]*\}")
_WANTED = {"end_line": "a line number", "match": "a glob such as '**/*.py'", "exclude": "a glob or a list of globs"}

AddRemark = Callable[[str, str], None]
"""Takes a key, and what is wrong with its value."""


def read_place(values: Mapping[str, Value], remark: AddRemark) -> StoredPlace:
    """Reads one place from its keys. Raises `LoreError` only for a path that cannot be used."""
    parsed = {key: KEY_PARSERS[key](values[key]) for key in (*PLACE_KEYS, *ANCHOR_KEYS) if key in values}
    fields: dict[str, Any] = {key: value for key, value in parsed.items() if value is not None}
    for key, wanted in _WANTED.items():
        if values.get(key) and key not in fields:
            remark(key, f"{key!r} is not {wanted}, so it is left out; correct it")
    fields["path"], fields["is_folder"] = fields.get("path", (ROOT, False))
    if isinstance(typed := values.get("line"), str) and (lines := _RANGE.fullmatch(typed)):
        fields |= {"line": int(lines[1]) or None, "end_line": int(lines[2])}
    return _read_glob(_read_range(StoredPlace(**fields), remark), remark)


def read_other_places(value: Value, remark: Callable[[int, str, str], None]) -> dict[int, StoredPlace]:
    """Reads `also`, and returns each usable place by its position in that list. A remark starts with that position."""
    places: dict[int, StoredPlace] = {}
    for position, item in enumerate(to_list(value)):
        if len(places) == MAX_PLACES - 1:
            too_many = f"a note has at most {MAX_PLACES} places, so the rest are left out; use a glob, or two notes"
            remark(position, "path", too_many)
            break
        try:
            places[position] = read_place(expand_item(item), partial(remark, position))
        except LoreError as error:
            remark(position, "path", f"this place is left out: {error}")
    return places


def expand_item(item: Value) -> dict[str, Value]:
    """Returns an item of `also` as keys, whether it has them or is spelled like `src/pay.py:10-14`."""
    if isinstance(item, str):
        path, fields = next(iter(read_spellings(item.strip())), (item, {}))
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
    return {key: value for key, value in dump_place(place).items() if value is not None} | pick_unknown_keys(old)


def pick_unknown_keys(item: Value) -> dict[str, Value]:
    pairs = item.items() if isinstance(item, dict) else ()
    return {key: value for key, value in pairs if normalize_key(key) not in (*PLACE_KEYS, *ANCHOR_KEYS)}


def _read_range(place: StoredPlace, remark: AddRemark) -> StoredPlace:
    first, last = place.line, place.end_line
    if last is None:
        return replace(place, end_snippet=None, range_anchor=None) if place.end_snippet or place.range_anchor else place
    # Another tool may have moved `line` alone, even past `end_line`, or taken the note off its code.
    if place.is_on_code and (place.end_snippet or last > (first or 0)):
        return place
    if not place.is_on_code and not place.end_snippet:
        remark("end_line", "the range has no first line, so it is left out; give a 'line' from 1")
    elif place.is_on_code and first and last < first:
        backwards = f"the range {first}-{last} ends before it starts, so only line {first} is noted"
        remark("end_line", f"{backwards}; write it as {last}-{first}")
    return replace(place, end_line=None, end_snippet=None, range_anchor=None)


def _read_glob(place: StoredPlace, remark: AddRemark) -> StoredPlace:
    # Only a star is rare enough in a file's name to mean a glob in a path that has been anchored.
    is_in_path = "*" in place.path or (place.anchor is None and bool(_OTHER_WILDCARD.search(place.path)))
    if is_in_path and not place.is_on_code and not place.match:
        folder, glob = split_glob(place.path)
        exclude = tuple(one.removeprefix(f"{folder}/") for one in place.exclude)
        place = replace(place, path=repo_path(folder), match=glob + "/" * place.is_folder, exclude=exclude)
    if not place.is_glob:
        return place
    if place.is_on_code:
        # With an anchor, these keys were left behind by another tool that moved the note onto code.
        if place.anchor is None:
            key = "match" if place.match else "exclude"
            remark(key, f"{key!r} is left out, since this place is on code; put it beside a folder's 'path'")
        return replace(place, match=None, exclude=())
    checked: dict[str, list[str]] = {"match": [], "exclude": []}
    for key, globs in (("match", [place.match] if place.match else []), ("exclude", list(place.exclude))):
        for glob in globs:
            try:
                checked[key].append(check_glob(glob))
            except LoreError as error:
                remark(key, f"{error}. Until then it is left out")
    match = next(iter(checked["match"]), None)
    return replace(place, is_folder=place.path != ROOT, match=match, exclude=tuple(checked["exclude"]))
