"""Extracts the edits that a tool call asks for. The agents' tools differ in little but their arguments' names."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace

from lore_ls.sessions.transcripts.cleanup import cut_unscrubbed, sanitise
from lore_ls.sessions.transcripts.entries import RawRecord, as_dict, as_list, as_str
from lore_ls.sessions.transcripts.model import EditAction, FileEdit
from lore_ls.text.lines import count_common_prefix

# Enough of each side to find the code again, and little enough to keep for every edit.
_SIDE_CHARACTERS = 1500
_CONTEXT_LINES = 2
# Shared lines are dropped from so much of each side, so that the cap falls on the change and not on its context.
_COMPARED_CHARACTERS = 40_000

PATH_KEYS = ("file_path", "path", "notebook_path", "target_notebook", "target_file", "absolute_path", "filePath")
_OLD_KEYS = ("old_string", "old_str", "oldString")
_NEW_KEYS = (
    *("new_string", "new_str", "newString", "new_source", "insert_text"),
    *("content", "contents", "file_text", "code_edit"),
)
_ACTIONS: dict[str, EditAction] = {
    **dict.fromkeys(["edit", "multiedit", "notebookedit", "editnotebook", "strreplace", "searchreplace"], "change"),
    **dict.fromkeys(["replace", "insert", "editfile"], "change"),
    **dict.fromkeys(["write", "writefile", "create"], "write"),
    **dict.fromkeys(["delete", "deletefile"], "delete"),
}

_PATCH_START = "*** Begin Patch"
_PATCH_IN_SCRIPT = re.compile(r'"\*\*\* Begin Patch\\n(?:[^"\\\n]++|\\.)*+"')
_PATCH_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)\n?(?:\*\*\* Move to: (.+)\n?)?", re.MULTILINE)
_HUNK_START = re.compile(r"^((?:@@.*\n)+)", re.MULTILINE)


def first_string(arguments: RawRecord, keys: tuple[str, ...]) -> str:
    return next((arguments[key] for key in keys if as_str(arguments.get(key))), "")


def extract_edits(tool: str, arguments: RawRecord, command: str) -> Iterator[FileEdit]:
    """Yields the call's edits, with their texts scrubbed and their paths as the agent gave them."""
    name = tool.lower().replace("_", "")
    if name in ("strreplaceeditor", "strreplacebasededittool"):
        name = command.replace("_", "")
    if (action := _ACTIONS.get(name)) and (path := first_string(arguments, PATH_KEYS)):
        for change in map(as_dict, as_list(arguments.get("edits")) or [arguments]):
            yield _make_edit(path, action, first_string(change, _OLD_KEYS), first_string(change, _NEW_KEYS))
    elif _PATCH_START in command and (name == "applypatch" or re.search(r"apply_?patch", command)):
        for patch in _find_patches(command):
            yield from _parse_patch(patch)


def _find_patches(command: str) -> Iterator[str]:
    literals = _PATCH_IN_SCRIPT.findall(command)
    if not literals or f"{_PATCH_START}\n" in command:
        yield command
        return
    for literal in literals:
        try:
            yield json.loads(literal, strict=False)
        except ValueError:
            continue


def _parse_patch(patch: str) -> Iterator[FileEdit]:
    parts = _PATCH_FILE.split(patch.replace("\r\n", "\n"))[1:]
    for verb, path, target, body in zip(parts[::4], parts[1::4], parts[2::4], parts[3::4], strict=True):
        action: EditAction = "write" if verb == "Add" else "delete" if verb == "Delete" else "change"
        pieces = ["", *_HUNK_START.split(f"\n{body}".partition("\n*** End")[0][1:])]
        hunks = [(header, rows) for header, rows in zip(pieces[::2], pieces[1::2], strict=True) if rows.strip()]
        for header, rows in hunks or [("", "")]:
            lines = rows.removesuffix("\n").split("\n")
            old, new = ("\n".join(line[1:] for line in lines if line[:1] != other) for other in "+-")
            edit = _make_edit((target or path).strip(), action, old, new)
            within = sanitise(cut_unscrubbed(header.strip().rpartition("@@")[2], 200)).strip()[:200]
            yield replace(edit, within=within, moved_from=path.strip() if target else "")


def _make_edit(path: str, action: EditAction, old: str, new: str) -> FileEdit:
    size = _COMPARED_CHARACTERS if old else _SIDE_CHARACTERS
    before, after = (sanitise(cut_unscrubbed(side, size)).split("\n") for side in (old, new))
    start = max(0, count_common_prefix(before, after) - _CONTEXT_LINES)
    before, after = before[start:], after[start:]
    spare = max(0, count_common_prefix(before[:_CONTEXT_LINES:-1], after[:_CONTEXT_LINES:-1]) - _CONTEXT_LINES)
    old, new = (_truncate("\n".join(side[: len(side) - spare]), _SIDE_CHARACTERS) for side in (before, after))
    return FileEdit(path, action, old, new)


def _truncate(code: str, limit: int) -> str:
    """Cuts code to `limit`, at the end of a line if there is one, so that what is left can be searched for."""
    return code if len(code) <= limit else code[:limit].rpartition("\n")[0] or code[:limit]
