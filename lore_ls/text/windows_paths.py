"""Converts the ways in which Unix shells and URLs spell a path on a Windows drive."""

import os
import re


def to_native(path: str) -> str:
    """On Windows, makes `C:/work` of Git Bash's `/c/work`, Cygwin's `/cygdrive/c/work` and a URL's `/c:/work`."""
    if os.name != "nt":
        return path
    return re.sub(r"^/(?:cygdrive/)?([A-Za-z]):?(?:[/\\]|$)", lambda found: f"{found[1].upper()}:/", path)


def join_typed(folder: str, path: str) -> str:
    """Returns where a path leads that an agent gave in the folder. It may be absolute, or start with `~`."""
    return os.path.join(folder, os.path.expanduser(to_native(path)))
