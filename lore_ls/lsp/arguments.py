"""Checks a command's arguments, and converts the places that they name."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lsprotocol import types

from lore_ls.errors import LoreError
from lore_ls.lsp.repos import is_note_file, require_file
from lore_ls.text.place import Place
from lore_ls.text.rule import RULE_KINDS, Rule
from lore_ls.workspace import reads
from lore_ls.workspace.workspace import Workspace

Arguments = Mapping[str, Any]
"""The one JSON object that a command takes."""

MAX_POSITION = 2**31 - 1

ARGUMENT_TYPES: Mapping[str, type] = {
    **dict.fromkeys(("line", "endLine", "column", "limit", "place", "removePlace"), int),
    **dict.fromkeys(("strict", "fromComment", "both", "keepSymbol", "advisory"), bool),
    **dict.fromkeys(("addPlace", "backwards", "show", "ask", "onlyDraft", "dryRun"), bool),
    "selection": dict,
    **dict.fromkeys(("also", "exclude", "types", *RULE_KINDS), list),
}
"""Every other argument is a string."""
_RANGE = "a range: {start: {line, character}, end: {line, character}}, counted from 0"
_TYPE_NAMES = {dict: _RANGE, str: "a string", int: "a whole number", bool: "true or false", list: "a list of strings"}


def parse_arguments(
    name: str, required: Sequence[str], optional: Sequence[str], given: Sequence[Any] | None
) -> Arguments:
    """Checks the keys and their types, and drops the keys that are null."""
    known = (*required, *optional)
    # Lua serialises an empty table as a list.
    found = given[0] if given and given[0] not in (None, []) else {}
    if len(given or ()) > 1 or not isinstance(found, dict):
        raise LoreError(f"{name} takes one JSON object, with the keys {', '.join(known)}")
    arguments = {key: value for key, value in found.items() if value is not None}
    for key, value in arguments.items():
        if key not in known:
            raise LoreError(f"{name} has no argument {key!r}; it takes {', '.join(known)}")
        wanted, items = ARGUMENT_TYPES.get(key, str), (str, dict) if key in RULE_KINDS else str
        if type(value) is not wanted or (isinstance(value, list) and not all(isinstance(one, items) for one in value)):
            more = " and ast-grep rules" if key in RULE_KINDS else ""
            raise LoreError(f"the argument {key!r} of {name} must be {_TYPE_NAMES[wanted]}{more}")
    if missing := [key for key in required if key not in arguments]:
        raise LoreError(f"{name} needs the argument {missing[0]!r}")
    return arguments


def read_place(workspace: Workspace, arguments: Arguments) -> Place:
    """Returns the place in `uri`, `line` and `endLine`. Without lines, `uri` may be a folder or a glob."""
    file, line, end_line = require_file(arguments["uri"]), arguments.get("line"), arguments.get("endLine")
    if is_note_file(file):
        raise LoreError("this is a note's own file; put the cursor in the code that the note is to be on")
    if line is not None and end_line in (None, line):
        return reads.place_at_cursor(workspace, file, line)
    return workspace.place(file, line, end_line=end_line)


def read_selection(given: Mapping[str, Any]) -> types.Range:
    try:
        ends = [(given[end]["line"], given[end]["character"]) for end in ("start", "end")]
        if all(type(number) is int for end in ends for number in end):
            # Neovim ends a selection of whole lines at the largest column that it has.
            return types.Range(*(types.Position(*(min(number, MAX_POSITION) for number in end)) for end in ends))
    except (KeyError, TypeError, ValueError):
        pass
    raise LoreError(f"the argument 'selection' must be {_RANGE}")


def read_rule(arguments: Arguments) -> Rule:
    """Returns the selected code as a rule of the kind in `rule`."""
    from lore_ls.notes.rule_keys import parse_rule  # slow to import, and the first hover does not need it

    if (kind := arguments["rule"]) not in RULE_KINDS:
        raise LoreError(f"`rule` cannot be {kind!r}; use {' or '.join(RULE_KINDS)}")
    if not (text := arguments.get("selected")):
        raise LoreError(f"nothing is selected; select the code to {kind}, and give it as `selection`")
    # Code between slashes would be read back as a regex.
    is_like_regex = text.startswith("/") and parse_rule(kind, text).form == "regex"
    return Rule(kind, "regex", f"/{re.escape(text)}/") if is_like_regex else Rule(kind, "code", text)


def read_more_places(workspace: Workspace, arguments: Arguments) -> dict[str, Any]:
    """Converts `also` and `exclude`, where they are given, for the fields of those names."""

    def to_file(path: str) -> Path:
        # What follows a `#` or `?` is part of the place or the glob, and would be dropped from a URI.
        uri = path.replace("#", "%23").replace("?", "%3F")
        return require_file(uri) if path.startswith("file:") else workspace.roots.absolute(path)

    found = {
        "also": [workspace.parse_place(text, to_file) for text in arguments.get("also", ())],
        "exclude": [workspace.glob(to_file(text)) for text in arguments.get("exclude", ())],
    }
    return {key: value for key, value in found.items() if key in arguments}
