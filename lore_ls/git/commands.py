"""Read-only git commands. None writes to the repository or uses the network; without git, each result is empty."""

import math
import os
import subprocess
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Literal

from lore_ls.text.paths import RepoPath

# A partial clone would otherwise fetch a missing blob.
_GIT = ("git", "-c", "protocol.allow=never", "-c", "log.showSignature=false", "-c", "log.follow=false")
_SAFE_ENV = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}
# Git sets these for its hooks, and they may name another checkout than the one we ask about.
_PATH_ENV = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_LITERAL_PATHSPECS")
# Notes may outnumber all other files, so commands about code exclude them.
_NOTES = ".lore"
_WITHOUT_NOTES = (".", f":(exclude,glob)**/{_NOTES}/**")
_MAX_ARGUMENTS = 200


@dataclass(frozen=True)
class Revision:
    """A file as one commit left it."""

    commit: str
    blob: str


@dataclass(frozen=True)
class Rename:
    old: RepoPath
    new: RepoPath
    time: float
    """In seconds since 1970, and infinite if it is not committed yet."""


class Git:
    """Runs git in one checkout. Some results are cached, so use an instance for one snapshot and then close it."""

    def __init__(self, root: Path | None) -> None:
        """Takes the checkout's root, or None for a folder that is not in a repository."""
        self._root = root
        self._environment = {name: value for name, value in os.environ.items() if name not in _PATH_ENV} | _SAFE_ENV
        self._reader: subprocess.Popen[bytes] | None = None

    def close(self) -> None:
        if self._reader:
            with suppress(OSError):
                self._reader.communicate()
            self._reader = None

    @cached_property
    def head(self) -> str | None:
        return self.resolve_commit("HEAD")

    def resolve_commit(self, revision: str) -> str | None:
        found = self._read_object(f"{revision}^{{commit}}")
        return found[0] if found else None

    def read_blob(self, name: str) -> bytes | None:
        """Returns the content of a blob, named by its id or as `COMMIT:PATH`."""
        found = self._read_object(name)
        return found[2] if found and found[1] == "blob" else None

    def kind_at(self, commit: str, path: RepoPath) -> Literal["file", "folder"] | None:
        found = self._read_object(f"{commit}:./{path}")
        return None if found is None else "file" if found[1] == "blob" else "folder"

    def merge_base(self, one: str, other: str) -> str | None:
        return self.run_for_text("merge-base", one, other) or None

    def root_commit(self) -> str | None:
        return self.run_for_text("rev-list", "--max-parents=0", "--first-parent", "HEAD", "--") or None

    def is_usable(self) -> bool:
        return bool(self.run_for_text("rev-parse", "--git-dir"))

    def user_name(self) -> str | None:
        return self.run_for_text("config", "user.name") or None

    def list_files(self) -> list[RepoPath] | None:
        """Returns the tracked files, deleted ones too, and the untracked ones, without notes. None if git fails."""
        tracked = self._run("ls-files", "-z", "--", *_WITHOUT_NOTES)
        return None if tracked is None else _split_fields(tracked) + self.untracked

    @cached_property
    def untracked(self) -> list[RepoPath]:
        """The untracked files that are not ignored. Nested repositories, which have their own notes, are left out."""
        listed = _split_fields(self._run("ls-files", "-z", "--others", "--exclude-standard", f"--exclude={_NOTES}"))
        return [path for path in listed if not path.endswith("/")]

    def inner_repositories(self) -> list[RepoPath]:
        """Returns the submodules, and the nested clones that are not ignored."""
        rows = _split_fields(self._run("ls-files", "-z", "--stage", "--others", "--exclude-standard"))
        return [RepoPath(row.split("\t", 1)[-1]) for row in rows if row.startswith("160000 ") or row.endswith("/")]

    def find_ignored(self, folders: Collection[RepoPath]) -> set[RepoPath]:
        # `./` keeps a name that starts with a colon from being read as a pattern.
        asked = b"".join(os.fsencode(f"./{folder}\0") for folder in folders)
        found = self._run("check-ignore", "-z", "--stdin", "--no-index", stdin=asked) if folders else None
        return {RepoPath(folder.removeprefix("./")) for folder in _split_fields(found)}

    def user_config_files(self) -> list[Path]:
        """Returns the paths of the user's git configuration and ignore rules, which may not exist."""
        home = Path(os.path.expanduser("~"))
        folder = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "git")
        rules = self.run_for_text("config", "--path", "core.excludesFile")
        return [home / ".gitconfig", folder / "config", (self._root or home) / rules if rules else folder / "ignore"]

    def files_at(self, commit: str, with_notes: bool = False) -> dict[RepoPath, str]:
        """Returns the blob id of each regular file in a commit. Skipping the root's notes may save most of the work."""
        tops = [] if with_notes else _split_fields(self._run("ls-tree", "-z", "--name-only", commit))
        can_skip_notes = _NOTES in tops and 1 < len(tops) <= _MAX_ARGUMENTS
        only = [f"./{name}" for name in tops if name != _NOTES] if can_skip_notes else []
        rows = (row.split("\t", 1) for row in _split_fields(self._run("ls-tree", "-rz", commit, "--", *only)))
        return {RepoPath(path): metadata.split()[2] for metadata, path in rows if metadata.startswith("100")}

    def changed_since(self, commit: str, unless: Callable[[RepoPath, str], bool] | None = None) -> list[RepoPath]:
        """Returns the tracked files that may differ from the commit. `git diff` is exact, but it rewrites the index.

        A file that git has not compared is left out if `unless(path, blob id in the commit)` is true.
        """
        fields = _split_fields(self._run("diff-index", "-z", "--raw", "--no-renames", commit, "--", *_WITHOUT_NOTES))
        changed = []
        for metadata, path in zip(fields[::2], fields[1::2], strict=True):
            *_, old, new, _ = metadata.split()
            is_same = old == new if new.strip("0") else unless and unless(path, old)
            if not is_same:
                changed.append(path)
        return changed

    def find_files_containing(self, text: str) -> list[RepoPath]:
        return _split_fields(self._run("grep", "-zlIF", "--no-color", "--untracked", "-e", text, "--", *_WITHOUT_NOTES))

    def revisions(self, folder: RepoPath) -> dict[RepoPath, list[Revision]]:
        """Returns the revisions of each file in the folder since it was added, newest first and following renames."""
        options = ("--format=%H", "-z", "--raw", "--no-abbrev", "--root", "--topo-order", "--find-renames")
        fields = iter(_split_fields(self._run("log", *options, "HEAD", "--", f":(literal){folder}")))
        history: dict[RepoPath, list[Revision]] = {}
        # Walking back, maps a path to the file's current path, or to None once it names an earlier, deleted file.
        current_names: dict[RepoPath, RepoPath | None] = {}
        commit = ""
        for field in fields:
            if not field.lstrip().startswith(":"):
                commit = field.strip()
                continue
            *_, blob, status = field.split()
            old = next(fields)
            new = next(fields) if status[0] in "RC" else old
            name = current_names.get(new, new)
            if name and status != "D":
                history.setdefault(name, []).append(Revision(commit, blob))
            if status[0] in "ADR":
                current_names[new] = None
            if status[0] == "R":
                current_names[old] = name
        return history

    def line_of_descent(self, start: str, limit: int) -> list[str]:
        """Returns up to `limit` commits that lead from `start` to HEAD, oldest first, after the one before them."""
        listed = self.run_for_text("rev-list", "--ancestry-path", "--parents", f"{start}..HEAD", "--")
        parents = {commit: others for commit, *others in map(str.split, listed.splitlines())}
        line = [self.head] if self.head and self.head in parents else []
        while line and line[-1] != start and len(line) <= limit:
            line.append(next(one for one in parents[line[-1]] if one in parents or one == start))
        return line[::-1]

    def commits_changing(self, line: Sequence[str], path: RepoPath) -> list[str]:
        """Returns the commits in which the path differs from the commit before them in `line`."""
        pairs = "".join(f"{commit} {before}\n" for before, commit in pairwise(line)).encode()
        found = self._run("diff-tree", "--stdin", "-r", "--no-renames", "--", f":(literal){path}", stdin=pairs)
        return [row.decode() for row in (found or b"").splitlines() if not row.startswith(b":")]

    def paths_committed_since(self, commit: str) -> set[RepoPath] | None:
        """Returns the paths changed on the way from a commit to HEAD, or None unless first parents join the two."""
        line = self.run_for_text("rev-list", "--first-parent", "--parents", f"{commit}...HEAD", "--").splitlines()
        pairs = [row.split()[:2] for row in line]
        forks = {commit, self.head, *(pair[-1] for pair in pairs)}.difference(pair[0] for pair in pairs)
        if not pairs or len(forks) != 1:
            return None
        options = ("--stdin", "-r", "-z", "--no-renames", "--name-only", "--no-commit-id")
        found = self._run("diff-tree", *options, stdin="".join(" ".join(pair) + "\n" for pair in pairs).encode())
        return None if found is None else set(_split_fields(found))

    def committed_renames(self, commits: int) -> list[Rename]:
        """Returns the renames in the latest `commits` commits, oldest first."""
        options = ("--format=%ct", "-z", "--name-status", "--find-renames", "--topo-order", f"--max-count={commits}")
        return _parse_renames(self._run("log", *options, "HEAD", "--"))[::-1]

    def staged_renames(self) -> list[Rename]:
        output = self._run("diff-index", "--cached", "-z", "--name-status", "--find-renames", "HEAD", "--")
        return _parse_renames(output)

    def run_for_text(self, *arguments: str) -> str:
        return (self._run(*arguments) or b"").decode(errors="replace").strip()

    def _run(self, *arguments: str, stdin: bytes | None = None) -> bytes | None:
        try:
            with self._start(*arguments) as process:
                output, _ = process.communicate(stdin)
        except (OSError, ValueError):
            return None
        return output if process.returncode == 0 else None

    def _read_object(self, name: str) -> tuple[str, str, bytes] | None:
        """Returns an object's id, type and content. One process serves the hundreds that a cold start reads."""
        if "\n" in name or "\0" in name:
            return None
        try:
            self._reader = self._reader or self._start("cat-file", "--batch")
            requests, replies = self._reader.stdin, self._reader.stdout
            assert requests and replies
            requests.write(os.fsencode(name) + b"\n")
            requests.flush()
            header = replies.readline().decode(errors="replace").split()
            if not header:
                self.close()
            if len(header) != 3 or not header[2].isdigit():
                return None
            return header[0], header[1], replies.read(int(header[2]) + 1)[:-1]
        except OSError:
            self.close()
            return None

    def _start(self, *arguments: str) -> subprocess.Popen[bytes]:
        if self._root is None:
            raise FileNotFoundError
        # Never our own stdin or stdout: a server speaks its protocol there.
        return subprocess.Popen(
            [*_GIT, *arguments],
            cwd=self._root,
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )


def _split_fields(output: bytes | None) -> list[RepoPath]:
    return [RepoPath(field) for field in os.fsdecode(output or b"").split("\0") if field]


def _parse_renames(output: bytes | None) -> list[Rename]:
    fields, time, found = iter(_split_fields(output)), math.inf, []
    for field in fields:
        if (status := field.strip()).isdecimal():
            time = int(status)
            continue
        old = next(fields)
        new = next(fields) if status[0] in "RC" else old
        if status[0] == "R":
            found.append(Rename(old, new, time))
    return found
