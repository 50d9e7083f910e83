"""Finds the path by which clients start lore-ls, and recognises it in their settings."""

import os
import re
import shutil
import sys
import sysconfig
from pathlib import PurePosixPath, PureWindowsPath

from lore_ls.errors import LoreError

NAME = "lore-ls"
"""What our entry is called in a client's settings."""


def find() -> str:
    """Returns the absolute path of lore-ls, since a program started from a desktop lacks the shell's PATH.

    A symlink is not followed: the one that pipx, uv or Homebrew made outlives an upgrade, and its target may not.
    """
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    folders = [sysconfig.get_path("scripts", scheme) for scheme in schemes]
    if is_lore_ls(sys.argv[0]):
        folders.insert(0, os.path.dirname(os.path.abspath(sys.argv[0])))
    for folder in folders:
        if found := shutil.which(os.path.join(folder, f"{NAME}.exe" if os.name == "nt" else NAME)):
            return found
    raise LoreError(
        f"there is no {NAME} executable in {folders[0]}; install it with `pipx install` or `uv tool install`"
    )


def is_lore_ls(command: object) -> bool:
    return isinstance(command, str) and PureWindowsPath(command).name.lower() in (NAME, f"{NAME}.exe")


def is_ours(command: object) -> bool:
    """Whether setup can have written the command: it writes an absolute path, and people write the bare name."""
    return is_lore_ls(command) and any(kind(str(command)).is_absolute() for kind in (PurePosixPath, PureWindowsPath))


def is_same(one: str, other: str) -> bool:
    """Whether both paths lead to one file, so that changing one to the other is not worth an edit."""
    return os.path.realpath(one) == os.path.realpath(other)


def is_temporary(path: str) -> bool:
    """Whether the path lies in the cache of `uvx` or `pipx run`."""
    return bool(re.search(r"/(archive-v\d+|\.cache/pipx|pipx/\.?cache|caches/pipx)/", path.replace("\\", "/").lower()))
