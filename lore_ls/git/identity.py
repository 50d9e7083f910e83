"""Identifies the project that a folder belongs to, alike in every worktree and clone. With a remote, git is not run."""

import os
import re
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lore_ls.git.checkout import Checkout, find_checkout
from lore_ls.git.commands import Git
from lore_ls.text.windows_paths import to_native

_SECTION = re.compile(r'\s*\[\s*(?:remote\s+"(?P<remote>.*?)"|[^\]]*)\s*\]', re.IGNORECASE)
_URL_LINE = re.compile(r'\s*url\s*=\s*(?:"(?P<quoted>[^"]*)"|(?P<bare>[^#;]*))', re.IGNORECASE)
# A password may hold a slash or a second `@`. Two characters of host tell `host:path` from a Windows drive.
_URL = re.compile(r"[\w+.-]+://(?:.*@)?(?P<host>\[.*?\]|[^/:]+)(?::\d*)?(?P<path>/[^?#]*)")
_SCP = re.compile(r"(?:[^/]*@)?(?P<host>[^/\\:]{2,}):(?P<path>[^?#]*)")
_LOGGED_URL = re.compile(r"\t(?:clone: from|branch '.*' of) (\S+)$", re.MULTILINE)
# These give a repository one name, where its host has different ones for SSH and for HTTPS.
_REMOTE_REWRITES = [
    (r"^(?:ssh|altssh|www)\.", ""),
    (r"^dev\.azure\.com/v3/", "dev.azure.com/"),
    (r"/_git/", "/"),
    (r"/?\.git$", ""),
]
# Clones of clones on one disk are followed this far; two that name each other would never end.
_MAX_LOCAL_CLONES = 5


@dataclass(frozen=True)
class Identity:
    name: str
    """A short name for people: the last part of the remote, or else of the folder."""
    remote: str | None
    """The normalised remote, such as `github.com/owner/repo`: lowercase, with no scheme, port or credentials."""
    folder: Path
    """The folder that all worktrees share: the main checkout, or the folder itself outside git."""
    checkout: Checkout | None
    source: Checkout | None
    """Where the history is read: this checkout, or the one on this disk that it was cloned from."""

    @property
    def root(self) -> Path:
        """The folder that this worktree's paths are relative to."""
        return self.checkout.root if self.checkout else self.folder

    @cached_property
    def root_commit(self) -> str | None:
        """The first commit. None before there is one, and in a shallow clone, whose oldest only seems to be the first.

        This walks the whole history. Where a candidate is known, try `find_commits` first.
        """
        if not self.source:
            return None
        root = Git(self.source.root).root_commit()
        return root if root and root not in self.source.shallow_boundary() else None

    def find_commits(self, commits: set[str]) -> set[str] | None:
        """Returns those of the commits that the repository has, or None if git fails."""
        if not self.source or not commits:
            return set()
        with closing(Git(self.source.root)) as git:
            held = {commit for commit in commits if git.resolve_commit(commit)}
            return held if held or git.is_usable() else None

    @property
    def former_remotes(self) -> set[str]:
        """The remotes that the checkout was cloned from, and last fetched from."""
        if not self.source:
            return set()
        logs = "\n".join(_read_text(self.source.common_folder / name) for name in ("logs/HEAD", "FETCH_HEAD"))
        return set(filter(None, map(normalize_remote, _LOGGED_URL.findall(logs))))

    @property
    def branch(self) -> str | None:
        head = _read_text(self.checkout.git_folder / "HEAD") if self.checkout else ""
        # A repository that keeps its references in a reftable has a stand-in here.
        found = re.match(r"ref: refs/heads/(?!\.invalid)(\S+)", head)
        return found[1] if found else None


def identify(folder: Path) -> Identity:
    folder = Path(os.path.realpath(folder))
    checkout = source = find_checkout(folder)
    remote = None
    for _ in range(_MAX_LOCAL_CLONES):
        if not source or not (url := _read_remote_url(source)) or (remote := normalize_remote(url)):
            break
        if not (cloned := _find_local_repository(source.main / to_native(url.removeprefix("file://")))):
            break
        source = cloned
    name = remote.rpartition("/")[2] if remote else _folder_name(source.main if source else folder)
    return Identity(name, remote, checkout.main if checkout else folder, checkout, source)


def normalize_remote(url: str) -> str | None:
    """Returns a remote's URL as `host/path`, or None if the remote is a folder on this machine."""
    found = (_URL if "://" in url else _SCP).match(url)
    if not found or url.startswith("file://"):
        return None
    remote = "/".join([found["host"], *filter(None, found["path"].split("/"))]).lower()
    for pattern, replacement in _REMOTE_REWRITES:
        remote = re.sub(pattern, replacement, remote)
    return remote


def _read_remote_url(checkout: Checkout) -> str | None:
    """Returns the URL of `origin`, or else of the first remote."""
    urls: dict[str, str] = {}
    remote = None
    for line in _read_text(checkout.common_folder / "config").splitlines():
        if section := _SECTION.match(line):
            remote = section["remote"]
        if remote and (url := _URL_LINE.match(line, section.end() if section else 0)):
            urls.setdefault(remote, (url["quoted"] or url["bare"] or "").strip().replace("\\\\", "\\"))
    return urls.get("origin") or next(iter(urls.values()), None)


def _find_local_repository(path: Path) -> Checkout | None:
    folder = Path(os.path.realpath(path))
    if folder.name != ".git" and os.path.isfile(folder / "HEAD"):
        return Checkout(folder, folder, folder)
    found = find_checkout(folder)
    return found if found and folder in (found.root, found.git_folder) else None


def _folder_name(folder: Path) -> str:
    # `project/.bare` is the usual home of a repository that has only worktrees.
    name = folder.parent.name if folder.name == ".bare" else folder.name.removesuffix(".git")
    return name.encode(errors="replace").decode() or "root"


def _read_text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
