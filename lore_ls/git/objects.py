"""Reads commits and files from git, as a checkout would have them. One process serves the hundreds of a cold start."""

import os
import re
from collections.abc import Callable, Iterable
from functools import cached_property
from io import BytesIO
from typing import Literal, NamedTuple

from lore_ls.git.process import GitProcesses
from lore_ls.text.paths import ROOT, RepoPath, basename, parent

FILE_MODE, SUBMODULE_MODE = "100", "160000"
"""How the mode of a regular file starts, and the mode of a submodule."""

_READ = ("cat-file", "--batch", "--follow-symlinks")
# With these attributes a working file differs from its blob by more than line endings.
_CONVERSIONS = ("filter", "ident", "working-tree-encoding")
_ATTRIBUTES = ("check-attr", "-z", "--stdin", *_CONVERSIONS)
_BROKEN_LINKS = ("symlink", "dangling", "loop", "notdir")


class _Object(NamedTuple):
    id: str
    type: str
    content: bytes


class GitObjects(GitProcesses):
    @cached_property
    def head(self) -> str | None:
        return self.resolve_commit("HEAD")

    def resolve_commit(self, revision: str) -> str | None:
        if revision == "HEAD" and self._checkout and self._checkout.copy:
            return self._checkout.copy.head
        found = self._read_object(f"{revision}^{{commit}}")
        return found.id if found and found.type == "commit" else None

    def read_blob(self, id: str) -> bytes | None:
        """Returns the content of a blob that git may never have had."""
        found = self._read_object(id)
        return found.content if found and found.type == "blob" else None

    def read_blobs(self, ids: Iterable[str]) -> dict[str, bytes]:
        """Returns the contents that git has. One process reads them all, without waiting for a request for each."""
        output = self.run("cat-file", "--batch", "--buffer", stdin="".join(f"{id}\n" for id in ids).encode())
        replies, found = BytesIO(output or b""), {}
        while header := replies.readline().decode().split():
            if header[-1].isdigit():
                found[header[0]] = replies.read(int(header[-1]))
                replies.read(1)
        return found

    def list_local_objects(self) -> set[str]:
        """Returns what a partial clone has. Asking it for any other object costs a process."""
        options = ("--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
        return set(self.run_for_text("cat-file", *options).split())

    def read_file(self, commit: str, path: RepoPath, is_plain: Callable[[str], bool] | None = None) -> bytes | None:
        """Returns a file of a commit after its smudge filter. `is_plain(blob id)` may tell sooner that it has none."""
        found = self._read_path(commit, path, None if path in self._spared else commit)
        if found is None or found.type != "blob":
            return None
        if (is_plain and is_plain(found.id)) or not self._is_converted(path):
            return found.content
        return self.run("cat-file", "--filters", f"--path={path}", found.id)

    def kind_at(self, commit: str, path: RepoPath) -> Literal["file", "folder"] | None:
        """Tells from the folder's tree, which a partial clone has when it lacks the file. A submodule is a folder."""
        mode = self._find_mode(commit, path, commit)
        return None if mode is None else "folder" if mode in ("40000", SUBMODULE_MODE) else "file"

    def _read_path(self, commit: str, path: RepoPath, needed_for: str | None) -> _Object | None:
        failures = len(self.failures)
        found = self._read_object(f"{commit}^{{tree}}" if path == ROOT else f"{commit}:{path}", needed_for)
        # Git says "missing" both of a path that the commit does not have and of an object that is not there.
        is_silent = found is None and len(self.failures) == failures
        if is_silent and self._find_mode(commit, path, needed_for) not in (None, SUBMODULE_MODE):
            self._record_failure(f"it lacks the object for {path} in commit {commit[:12]}", needed_for, True)
        return found

    def _find_mode(self, commit: str, path: RepoPath, needed_for: str | None) -> str | None:
        if path == ROOT:
            return "40000"
        tree = self._read_path(commit, parent(path), needed_for)
        pattern = rb"(100\d{3}|1[26]0000|40000) %b\0" % re.escape(os.fsencode(basename(path)))
        found = re.search(pattern, tree.content) if tree and tree.type == "tree" else None
        return found[1].decode() if found else None

    def _read_object(self, name: str, commit: str | None = None) -> _Object | None:
        if "\n" in name or "\0" in name:
            return _Object("", "unreadable", b"")
        replies = self._ask(_READ, os.fsencode(name) + b"\n", commit)
        header = replies.readline().decode(errors="replace").split() if replies else []
        if not (replies and header and header[-1].isdigit()):
            return None
        content = replies.read(int(header[-1]) + 1)[:-1]
        return _Object("", "unreadable", b"") if header[0] in _BROKEN_LINKS else _Object(header[0], header[1], content)

    def _is_converted(self, path: RepoPath) -> bool:
        replies, reply = self._ask(_ATTRIBUTES, os.fsencode(f"./{path}") + b"\0"), b""
        # The reply has the path, the name and the value for each attribute.
        while replies and reply.count(b"\0") < 3 * len(_CONVERSIONS) and (more := replies.read1()):
            reply += more
        # Git-lfs would download the file.
        return any(value not in (b"unspecified", b"unset", b"lfs") for value in reply.split(b"\0")[2::3])
