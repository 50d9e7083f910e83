"""What a file's path alone says: what kind of text it holds, whether it is derived, and how near another it lies."""

import re
from collections.abc import Iterable
from functools import lru_cache

from rapidfuzz.distance import LCSseq

from lore_ls.syntax.comments import is_prose
from lore_ls.syntax.source import Source
from lore_ls.text.paths import RepoPath, basename

_COPIES = re.compile(
    r"(^|/)(dist|build|out|target|generated|vendor(ed)?|third[-_]?party|node_modules)/"
    r"|[.-](min|bundle|generated)\.|\.(bak|orig|rej|tmp)$|~$"
)
# A lock file repeats its manifest's lines, and no note is meant for it.
_LOCK_FILE = re.compile(
    r"\.(lockb?|lockfile|locked|resolved|freeze)$|(^|[.-])(lock|shrinkwrap)\.(json|ya?ml|toml|hcl)$"
    r"|^(pylock\..*toml|go(\.work)?\.sum|(Julia)?Manifest(-v.*)?\.toml|cpanfile\.snapshot|maven_install\.json)$"
)


def compare_folders(home: RepoPath, path: RepoPath) -> float:
    """Returns how much of their folders two paths share, from 0 to 1."""
    ours, theirs = home.split("/")[:-1], path.split("/")[:-1]
    return (1 + 2 * LCSseq.similarity(ours, theirs)) / (1 + len(ours) + len(theirs))


def is_among_copies(home: RepoPath, path: RepoPath) -> bool:
    """Whether `path` is where copies are kept, such as build output, and `home` is not."""
    return bool(_COPIES.search(path)) and not _COPIES.search(home)


def is_derived(path: RepoPath) -> bool:
    """Whether the path is that of a lock file, or of built, vendored or generated code."""
    return bool(_COPIES.search(path) or _LOCK_FILE.search(basename(path)))


def find_like_files(path: RepoPath, paths: Iterable[RepoPath]) -> list[RepoPath]:
    """Returns the other files that could hold the same text: those of its kind, or of its name with any extension.

    Lock files are a kind of their own.
    """
    kind, stem = _split_name(basename(path))
    others = ((other, *_split_name(basename(other))) for other in paths if other != path)
    return [other for other, its_kind, its_stem in others if its_kind == kind or its_stem == stem]


@lru_cache(maxsize=100_000)
def _split_name(name: str) -> tuple[str, str]:
    if _LOCK_FILE.search(name):
        return "lock file", f"/{name}"
    stem, dot, extension = name.rpartition(".")
    empty = Source(RepoPath(name), "")
    kind = empty.language.lineage[0].name if empty.language else dot + extension * bool(dot)
    return "prose" if is_prose(empty) else kind, stem or name
