"""Globs over repository paths: `*` and `?` stop at a slash, `**` does not, and `[ab]` and `{a,b}` offer choices.

Globs arrive by `git pull`, so they are matched one path segment at a time, which takes no exponential time.
"""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import lru_cache

from lore_ls.errors import LoreError

_MAX_ALTERNATIVES = 64
_WILDCARD = re.compile(r"[*?]|\{[^{}]*,[^{}]*\}|\[.+\]")
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")

_Segments = tuple[str, ...]


def is_glob(text: str) -> bool:
    return bool(_WILDCARD.search(text))


def split_glob(glob: str, exists: Callable[[str], bool] | None = None) -> tuple[str, str]:
    """Splits a glob into its fixed folder and the rest.

    A folder such as `app/[id]` is fixed if it `exists` or, where that is not known, if it has only square brackets.
    """
    parts = glob.split("/")
    fixed = 0
    for part in parts[:-1]:
        is_literal = exists("/".join(parts[: fixed + 1])) if exists else not re.search(r"[*?{]", part)
        if re.search(r"[*?{\[]", part) and not is_literal:
            break
        fixed += 1
    return "/".join(parts[:fixed]) or ("/" if glob.startswith("/") else "."), "/".join(parts[fixed:])


def check_glob(glob: str) -> str:
    """Returns the glob in its stored spelling, and refuses one that could lead outside its folder."""
    slashed = glob.strip().replace("\\", "/").removeprefix("./")
    if not slashed.isprintable():
        raise LoreError(f"the glob {glob!r} holds a control character; write it on one line")
    if any(not one or ".." in one for one in _expand(slashed)) or slashed.startswith("/"):
        raise LoreError(f"the glob {glob!r} leads outside its folder; write it like **/*.py")
    return f"{slashed}**" if slashed.endswith("/") else slashed


def matches_glob(glob: str, path: str) -> bool:
    return any(set(rest) <= {"**"} for rest in _remainders(glob, path))


def glob_within(glob: str, folder: str) -> list[str]:
    """Returns the globs that match, from inside the folder, what this one matches there, if anything."""
    return sorted({"/".join(rest) or "**" for rest in _remainders(glob, folder)})


def _remainders(glob: str, path: str) -> set[_Segments]:
    """Returns what may be left of the glob once it has matched all of the path's segments."""
    states = set(_expand(glob))
    for name in path.split("/") if path != "." else ():
        states |= {rest[1:] for rest in states if rest[:1] == ("**",)}
        states = {
            rest if rest[0] == "**" else rest[1:]
            for rest in states
            if rest and (rest[0] == name or fnmatchcase(name, rest[0]))
        }
    return states


@lru_cache
def _expand(glob: str) -> list[_Segments]:
    """Expands the braces, and splits each result into segments with no two `**` in a row."""
    done: list[_Segments] = []
    waiting = [glob]
    while waiting:
        if len(done) + len(waiting) > _MAX_ALTERNATIVES:
            raise LoreError(f"the glob {glob[:80]!r} has over {_MAX_ALTERNATIVES} alternatives; use fewer braces")
        text = waiting.pop()
        if found := _BRACES.search(text):
            waiting += [text[: found.start()] + one + text[found.end() :] for one in found[1].split(",")]
        else:
            # `**.py` is a common way to write `**/*.py`.
            text = re.sub(r"(?:^|(?<=/))\*\*(?=[^/*])", "**/*", text)
            done.append(tuple(filter(None, re.sub(r"(?:\*\*/)+(?=\*\*(?:/|$))", "", text).split("/"))))
    return done
