"""The paragraph in a repository's AGENTS.md or CLAUDE.md that tells agents about the notes."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from pathlib import Path

from lore_ls.errors import LoreError
from lore_ls.setup.document import SettingsChange, SettingsDocument
from lore_ls.setup.syntax import append_block, remove_block
from lore_ls.setup.targets import SetupTarget

_LINES = [
    "This repository keeps notes on its code with lore-ls. Read a file's notes before you change it: `lore_read`.",
    "Leave a note when you learn what the code cannot say: `lore_write`. Before you finish, run `lore_check`.",
    "Without these tools, use `lore-ls list PATH`, `lore-ls add PATH:LINE --title ...` and `lore-ls check`.",
]
_START, _END = "<!-- lore-ls -->", "<!-- /lore-ls -->"
_MARKED = re.compile(rf"^{_START}\s*$(?:(?!{_START}).)*?^{_END}[ \t]*(?:\r?\n|\Z)", re.MULTILINE | re.DOTALL)
_PLACE = "the paragraph on lore-ls"


def find_targets(root: Path) -> list[SetupTarget]:
    """Returns the files that may hold the paragraph. One is often a symlink to the other."""
    files = {os.path.realpath(root / name): root / name for name in ("CLAUDE.md", "AGENTS.md")}
    return [
        SetupTarget(file, partial(_add, root), partial(_remove, root), _no_programs, False) for file in files.values()
    ]


def choose_targets(root: Path, clients: Collection[str]) -> list[SetupTarget]:
    """Returns the files that exist, or else a new one. A CLAUDE.md that imports AGENTS.md needs no paragraph."""
    targets = find_targets(root)
    if existing := [target for target in targets if os.path.lexists(target.file)]:
        return existing[1:] if len(existing) > 1 and _has_agents_import(existing[0].file) else existing
    return [targets[0] if set(clients) == {"claude-code"} else targets[-1]]


def _has_agents_import(file: Path) -> bool:
    with suppress(OSError):
        return file.is_file() and bool(re.search(rb"@(\./)?AGENTS\.md", file.read_bytes()))
    return False


def _add(root: Path, document: SettingsDocument, executable: str) -> None:
    """Adds the paragraph if it is missing. One that is there stays as the team has worded it."""
    if _START not in document.text:
        _check_inside(root, document.file)
        document.text = append_block(document.text, [_START, *_LINES, _END])
        document.changes.append(SettingsChange("add", _PLACE, lines=tuple(_LINES)))


def _remove(root: Path, document: SettingsDocument) -> None:
    while found := _MARKED.search(document.text):
        _check_inside(root, document.file)
        document.text = remove_block(document.text, found.start(), found.end())
        document.changes.append(SettingsChange("remove", _PLACE))


def _no_programs(document: SettingsDocument) -> list[str]:
    return []


def _check_inside(root: Path, file: Path) -> None:
    if not Path(os.path.realpath(file)).is_relative_to(root):
        raise LoreError(
            f"{file} is a symlink that leads outside the repository; edit the file that it leads to by hand"
        )
