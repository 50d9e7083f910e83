"""Checks a command's arguments, and converts the places that they name."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lore_ls.errors import LoreError
from lore_ls.lsp.repos import require_file
from lore_ls.text.place import Place
from lore_ls.text.rule import RULE_KINDS
from lore_ls.workspace import reads
from lore_ls.workspace.workspace import Workspace

Arguments = Mapping[str, Any]
"""The one JSON object that a command takes."""

ARGUMENT_TYPES: Mapping[str, type] = {
    **dict.fromkeys(("line", "endLine", "column", "limit", "place"), int),
    **dict.fromkeys(("strict", "fromComment", "both", "keepSymbol", "advisory"), bool),
    **dict.fromkeys(("also", "exclude", *RULE_KINDS), list),
}
"""Every other argument is a string."""
_TYPE_NAMES = {str: "a string", int: "a whole number", bool: "true or false", list: "a list of strings"}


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
    if line is not None and end_line in (None, line):
        return reads.place_at_cursor(workspace, file, line)
    return workspace.place(file, line, end_line=end_line)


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
