"""Runs git so that a user's settings change no answer, and keeps every failure.

A read or an editor must go on without git, so a command that fails returns None. The failure is kept in `failures`:
whoever stores an answer looks there first. The gate calls `insist_on`, after which a failure raises.
"""

import os
import re
import subprocess
from collections.abc import Collection, Sequence
from contextlib import suppress
from io import BufferedIOBase, BufferedReader, BytesIO
from pathlib import Path
from typing import Literal, NamedTuple

from lore_ls import deadline
from lore_ls.errors import LoreError
from lore_ls.git.checkout import Checkout, find_checkout
from lore_ls.text.paths import RepoPath

_SETTINGS = {
    "color.diff": "never",
    "color.grep": "never",
    "core.abbrev": "auto",
    # Empty, since git before 2.36 takes `false` for a program.
    "core.fsmonitor": "",
    "diff.orderFile": os.devnull,
    "diff.renameLimit": "1000",
    "i18n.logOutputEncoding": "UTF-8",
    "log.follow": "false",
    "log.showRoot": "true",
    "log.showSignature": "false",
    "submodule.recurse": "false",
}
# A copy shares the checkout's git folder, and must neither write there nor run its hooks.
_COPY_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.ignoreStat": "false",
    # The copy lies deeper than the checkout, and Git for Windows stops at 260 characters.
    "core.longpaths": "true",
    "core.sparseCheckout": "false",
    "core.splitIndex": "false",
    "core.untrackedCache": "false",
}
_ENVIRONMENT = {
    # A partial clone would otherwise fetch a missing blob, and git-lfs a large file.
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_LFS_SKIP_SMUDGE": "1",
    "GIT_FLUSH": "1",
    "GIT_GRAFT_FILE": "",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LANGUAGE": "en",
}
# Git sets some of these for its hooks, where they may name another checkout than the one we ask about.
_DROPPED = re.compile(
    r"GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX|CONFIG|ATTR_SOURCE|\w+_PATHSPECS|TRACE\w*|REDIRECT_\w+)"
)
# These exit with 1 to say that there is none.
_SEARCHES = ("check-ignore", "config", "grep", "merge-base")
_COMPLAINT = re.compile(r"^(?:error|fatal): (.*)", re.MULTILINE)
_LACKS_OBJECT = re.compile(r"promisor|lazy fetch|transport .* not allowed|unable to read|not a tree")
_MAX_ARGUMENTS = 200
# Windows takes 32,767 for the whole command line.
_MAX_ARGUMENT_CHARACTERS = 24_000


class GitFailure(NamedTuple):
    kind: Literal["not installed", "not fetched", "failed"]
    """What is `not fetched` is an object that a partial clone has left on its remote."""
    cause: str
    commit: str | None = None
    """The commit that was being read."""

    def explain(self) -> str:
        """Returns the cause and the fix."""
        if self.kind == "not fetched":
            fetch = f"git diff --stat {self.commit[:12]}" if self.commit else "git fetch --refetch --no-filter"
            what = f"files of commit {self.commit[:12]}" if self.commit else "files"
            return f"this partial clone lacks {what}, and lore-ls fetches nothing; run `{fetch}`, which fetches them"
        if self.kind == "not installed":
            return "git is not on PATH; install it"
        if "dubious ownership" in self.cause or "unsafe repository" in self.cause:
            fix = "if you trust it, run `git config --global --add safe.directory PATH` with its path"
            return f"git refuses a repository that another user owns ({self.cause}); {fix}"
        return f"git failed ({self.cause}); mend that, and see that `git status` and `git fsck` work here"


class GitProcesses:
    def __init__(self, root: Path | None, checkout: Checkout | None = None) -> None:
        """Takes the checkout's root, or None for a folder that is not in a repository."""
        checkout = checkout or (find_checkout(root) if root else None)
        self._root, self._checkout = root, checkout
        self._environment = {name: value for name, value in os.environ.items() if not _DROPPED.fullmatch(name)}
        self._environment |= _ENVIRONMENT
        settings = _SETTINGS | (_COPY_SETTINGS if checkout and checkout.copy else {})
        self._command = ["git", *(word for name, value in settings.items() for word in ("-c", f"{name}={value}"))]
        if checkout and checkout.copy:
            self._command += [f"--git-dir={checkout.git_folder}", f"--work-tree={checkout.root}"]
            self.use_index(checkout.copy.index)
        self._servers: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}
        self._needed: set[str] | None = None
        self._spared: Collection[str] = ()
        self.failures: list[GitFailure] = []

    def close(self) -> None:
        for arguments in list(self._servers):
            self._stop(arguments)

    def use_index(self, file: Path) -> None:
        self._environment["GIT_INDEX_FILE"] = str(file)

    @property
    def has_failed(self) -> bool:
        """Whether asking again might give a better answer. What a partial clone lacks, it lacks until a fetch."""
        return any(failure.kind != "not fetched" for failure in self.failures)

    def insist_on(self, commits: Collection[str], but: Collection[str] = ()) -> None:
        """Makes each failure raise, earlier ones too. A partial clone may still lack other commits, and these files."""
        self._spared = but
        self._needed = {*commits, *(self._needed or ())}
        for failure in self.failures:
            self._raise_if_needed(failure)

    def run(self, *arguments: str, stdin: bytes | None = None, commit: str | None = None) -> bytes | None:
        """Returns the output, or None if git fails. `commit` is the one that the command reads."""
        if self._root is None:
            return None
        deadline.check()
        seconds = deadline.seconds_left()
        try:
            with deadline.waiting(), self._start(arguments, subprocess.PIPE) as process:
                try:
                    output, errors = process.communicate(stdin, seconds)
                except subprocess.TimeoutExpired:
                    process.kill()
                    raise deadline.OutOfTime from None
        except OSError as error:
            is_missing = isinstance(error, FileNotFoundError) and error.filename in (None, "git")
            self._record(GitFailure("not installed" if is_missing else "failed", str(error)))
            return None
        except ValueError:
            return b""  # an argument holds a NUL, which no path or revision does
        said = errors.decode(errors="replace")
        complaint = _COMPLAINT.search(said)
        # When a filter fails, git complains and passes the file on as it is.
        is_quiet = not complaint or (process.returncode == 0 and "filter" not in complaint[1])
        if is_quiet and process.returncode in ((0, 1) if arguments[0] in _SEARCHES else (0,)):
            return output
        cause = complaint[1] if complaint else said.strip().partition("\n")[0] or f"exit code {process.returncode}"
        self._record_failure(f"`git {arguments[0]}`: {cause.strip()}", commit, bool(_LACKS_OBJECT.search(said)))
        return None

    def run_for_text(self, *arguments: str) -> str:
        return (self.run(*arguments) or b"").decode(errors="replace").strip()

    def _ask(self, arguments: tuple[str, ...], request: bytes, commit: str | None = None) -> BufferedIOBase | None:
        """Sends a request to a command that keeps running, and returns the stream that holds its reply."""
        if self._root is None:
            return None
        deadline.check()
        with suppress(OSError), deadline.waiting():
            if arguments not in self._servers:
                # Nobody would empty a pipe of its warnings.
                self._servers[arguments] = self._start(arguments, subprocess.DEVNULL)
            requests, replies = self._servers[arguments].stdin, self._servers[arguments].stdout
            assert requests and isinstance(replies, BufferedReader)
            requests.write(request)
            requests.flush()
            if replies.peek(1):
                return replies
        self._stop(arguments)
        # It has died, and a run of its own tells why.
        output = self.run(*arguments, stdin=request, commit=commit)
        return BytesIO(output) if output else None

    def _record_failure(self, cause: str, commit: str | None, lacks_object: bool) -> None:
        is_unfetched = lacks_object and self._checkout and self._checkout.is_partial()
        self._record(GitFailure("not fetched" if is_unfetched else "failed", cause, commit))

    def _record(self, failure: GitFailure) -> None:
        self.failures.append(failure)
        self._raise_if_needed(failure)

    def _raise_if_needed(self, failure: GitFailure) -> None:
        if self._needed is not None and (failure.kind != "not fetched" or failure.commit in self._needed):
            raise LoreError(f"checking a change needs git, but {failure.explain()}")

    def _stop(self, arguments: tuple[str, ...]) -> None:
        if server := self._servers.pop(arguments, None):
            with suppress(OSError):
                server.communicate()

    def _start(self, arguments: tuple[str, ...], stderr: int) -> subprocess.Popen[bytes]:
        # Never our own stdin or stdout: a server speaks its protocol there.
        return subprocess.Popen(
            [*self._command, *arguments],
            cwd=self._root,
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
        )


def split_fields(output: bytes | None) -> list[RepoPath]:
    return [RepoPath(field) for field in os.fsdecode(output or b"").split("\0") if field]


def fit_one_command(paths: Collection[RepoPath]) -> bool:
    return len(paths) <= _MAX_ARGUMENTS and sum(map(len, paths)) <= _MAX_ARGUMENT_CHARACTERS


def split_among_commands(paths: Sequence[RepoPath]) -> list[Sequence[RepoPath]]:
    if len(paths) < 2 or fit_one_command(paths):
        return [paths] if paths else []
    middle = len(paths) // 2
    return split_among_commands(paths[:middle]) + split_among_commands(paths[middle:])
