"""What a shell command or a patch does to files.

The grammar and `glob` are imported, and patterns compiled, only by a call that needs them.
"""

import os
import re
from contextlib import suppress
from functools import lru_cache
from itertools import islice, pairwise
from typing import TYPE_CHECKING, Literal

from lore_ls.text.windows_paths import join_typed, to_native

if TYPE_CHECKING:
    from lore_ls.syntax.shell import ShellCommand

_PRINTERS = frozenset({"cat", "head", "tail", "nl", "tac", "less", "more", "bat", "get-content", "gc", "type"})
_READERS = _PRINTERS | {"sed", "awk"}
_NAMING_FILES = _READERS | {"tee", "apply_patch"}
_HARMLESS = _PRINTERS | {"", "cd", "pushd", "popd", "ls", "pwd", "echo", "grep", "rg", "wc", "diff", "true"}
_SHOWING = _HARMLESS | _READERS | {"cut", "find", "jq", "lore-ls", "sort", "tr", "uniq"}
_GIT_SHOWS = frozenset({"blame", "branch", "cat-file", "diff", "grep", "log", "ls-files", "show", "status"})
_GIT_CHECKS_OUT = frozenset(
    {"checkout", "switch", "restore", "reset", "stash", "pull", "merge", "rebase", "cherry-pick", "revert"}
)
_GIT_WRITES = frozenset({"apply", "am", "clean", "mv", "rm"})
_PATCHED = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$"
# A command that reads more files than this is a survey, and their notes would not fit anyway.
_MAX_MATCHES = 30


def files_in_command(text: str, folder: str) -> list[str]:
    """Returns the files that a shell command prints, edits with `sed`, patches, or redirects from or into."""
    if not _may_name_files(text):
        return []
    files = []
    for command in _list_commands(text):
        here = join_typed(folder, command.folder)
        if command.program == "apply_patch":
            files += files_in_patch(text, here)
        patterns = [*command.reads, *(_list_operands(command) if command.program in _READERS else ())]
        files += [file for pattern in patterns for file in expand_glob(pattern, here)]
        files += [join_typed(here, name) for name in _list_written(command) if "$" not in name]
    return files


def classify_command(text: str) -> Literal["reads", "checks-out", "writes"]:
    """Says whether a command plainly changes no file, or only has git put code in place. Any other may write."""
    commands = _list_commands(text)
    verbs = {_find_verb(command) for command in commands if command.program == "git"}
    if not commands or verbs & _GIT_WRITES or not all(one.program == "git" or _is_harmless(one) for one in commands):
        return "writes"
    return "checks-out" if verbs & _GIT_CHECKS_OUT else "reads"


def only_shows_text(text: str) -> bool:
    """Whether all that the command prints comes from files, their history or the notes."""
    commands = _list_commands(text)
    return bool(commands) and all(
        _find_verb(one) in _GIT_SHOWS if one.program == "git" else one.program in _SHOWING for one in commands
    )


def files_in_patch(patch: str, folder: str) -> list[str]:
    return [join_typed(folder, name.strip()) for name in re.findall(_PATCHED, patch)]


def expand_glob(pattern: str, folder: str) -> list[str]:
    with suppress(OSError, ValueError):
        if os.path.isfile(file := join_typed(folder, pattern)):
            return [file]
        if any(sign in pattern for sign in "*?["):
            import glob

            found = islice(glob.iglob(to_native(pattern), root_dir=folder), _MAX_MATCHES)
            return sorted(filter(os.path.isfile, (os.path.join(folder, name) for name in found)))
    return []


def _may_name_files(text: str) -> bool:
    """Spares the grammar a command that has neither a redirection nor the name of a program that reads."""
    bare = text.replace("2>&1", "").replace(">/dev/null", "")
    return "<" in bare or ">" in bare or not _NAMING_FILES.isdisjoint(re.findall(r"[\w-]+", bare.lower()))


@lru_cache(1)
def _list_commands(text: str) -> list["ShellCommand"]:
    from lore_ls.syntax.shell import list_commands

    return list_commands(text)


def _list_operands(command: "ShellCommand") -> list[str]:
    return [word for word in command.arguments if word[:1] != "-"]


def _list_written(command: "ShellCommand") -> list[str]:
    names = _list_operands(command) if command.program == "tee" else command.writes
    return [name for name in names if not name.startswith("/dev/") and name.lower() not in ("$null", "nul")]


def _is_harmless(command: "ShellCommand") -> bool:
    is_printing = command.program == "sed" and command.arguments[:1] == ["-n"]
    return (command.program in _HARMLESS or is_printing) and not _list_written(command)


def _find_verb(git: "ShellCommand") -> str:
    """Returns the first word that is neither an option nor the value of one."""
    pairs = pairwise(["", *git.arguments])
    return next((word for last, word in pairs if word[:1] != "-" and last.lower() != "-c"), "")
