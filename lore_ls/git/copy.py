"""Keeps a folder equal to what is staged, or to a commit, as a private checkout with an index of its own.

Git writes the files, so filters and line endings apply as in the checkout. Nothing is written in the repository. The
folder is kept between runs, and only what differs is written again.
"""

import os
import shutil
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

from lore_ls.errors import LoreError
from lore_ls.frozen import replace
from lore_ls.git.checkout import Checkout, Copy
from lore_ls.git.commands import Git
from lore_ls.git.files import NOTES, Entry
from lore_ls.git.process import split_fields
from lore_ls.text.paths import RepoPath, basename, lineage, parent


def update_copy(original: Checkout, folder: Path, revision: str | None) -> Checkout:
    """Makes the copy in `folder` hold a commit or, with None, what is staged."""
    head, entries, left_out = _read_contents(original, revision)
    copy, is_whole = (
        Copy(original.root, folder / "index", head, folder / "head", revision is not None),
        folder / "whole",
    )
    checkout = replace(original, root=folder / "files", copy=copy)
    with closing(Git(checkout.root, checkout)) as git:
        git.insist_on(())
        before, were_left_out = _read_index(git) if is_whole.exists() and checkout.root.is_dir() else ({}, set())
        differing = {path for path, _ in before.items() ^ entries.items()} | (were_left_out ^ left_out)
        # If this is cut short, the next run starts afresh.
        is_whole.unlink(missing_ok=True)
        if not before or any(basename(path) == ".gitattributes" for path in differing):
            shutil.rmtree(folder)
            checkout.root.mkdir(parents=True)
            before, differing = {}, set(entries)
        for path in differing & before.keys():
            _remove(checkout.root, path)
        removals = [f"0 {before[path].id}\t{path}" for path in differing & before.keys()]
        additions = [f"{entries[path].mode} {entries[path].id}\t{path}" for path in sorted(differing & entries.keys())]
        _feed(git, [*removals, *additions], "update-index", "-z", "--index-info")
        _feed(git, differing & left_out, "update-index", "-z", "--skip-worktree", "--stdin")
        _feed(git, sorted((differing & entries.keys()) - left_out), "checkout-index", "-z", "-f", "-u", "--stdin")
        _require_success(git)
    if not copy.head_file.exists() or copy.head_file.read_text("ascii") != str(head):
        copy.head_file.write_text(str(head), "ascii")
    is_whole.touch()
    return checkout


def _read_contents(checkout: Checkout, revision: str | None) -> tuple[str | None, dict[RepoPath, Entry], set[RepoPath]]:
    """Returns the copy's HEAD, its entries, and those that a sparse checkout leaves out of it."""
    with closing(Git(checkout.root, checkout)) as git:
        git.insist_on(())
        if index := _find_hook_index(checkout):
            git.use_index(index)
        head = git.resolve_commit(revision or "HEAD")
        if revision and head is None:
            raise LoreError(f"git knows no commit {revision!r} here, which pre-commit names as pushed; fetch it first")
        entries = git.files_at(head, with_notes=True) if revision and head else _read_staged(git)
        # Notes are small, so they are read from git even if the checkout leaves them out, if git has them.
        has_all = not checkout.is_partial()
        omitted = {path for path in git.flags.omitted if not (has_all and NOTES in path.split("/"))}
        _require_success(git)
        return head, entries, omitted & entries.keys()


def _find_hook_index(checkout: Checkout) -> Path | None:
    """Returns the index that git names for its hooks. `git commit -a` and `git commit PATH` make a temporary one."""
    name = os.environ.get("GIT_INDEX_FILE")
    if not name or not (file := checkout.root / name).is_file():
        return None
    is_another_checkouts = (file.parent / "HEAD").exists() and not file.parent.samefile(checkout.git_folder)
    return None if is_another_checkouts else file


def _read_staged(git: Git) -> dict[RepoPath, Entry]:
    """Returns what a commit would hold. The index itself also lists the files that are only intended to be added."""
    start = git.head or git.run_for_text("hash-object", "-t", "tree", "--stdin")
    entries = git.files_at(start, with_notes=True)
    options = ("--cached", "-z", "--raw", "--no-renames", "--ita-invisible-in-index", "--ignore-submodules=none")
    fields = split_fields(git.run("diff-index", *options, start, "--"))
    for metadata, path in zip(fields[::2], fields[1::2], strict=True):
        _, mode, _, id, status = metadata.split()
        if status == "U":
            raise LoreError(
                f"{path} has a merge conflict, so nothing can be committed yet; resolve it and `git add` it"
            )
        if status == "D":
            entries.pop(path, None)
        else:
            entries[path] = Entry(mode, id)
    return entries


def _require_success(git: Git) -> None:
    if git.failures:
        raise LoreError(f"the files to check cannot be read: {git.failures[0].explain()}")


def _read_index(git: Git) -> tuple[dict[RepoPath, Entry], set[RepoPath]]:
    """Returns the copy's entries, and those that have no file. Returns none if a cleaner has been at the files."""
    rows = [row.split("\t", 1) for row in split_fields(git.run("ls-files", "-z", "--stage", "-t"))]
    entries = {RepoPath(path): Entry(*metadata.split()[1:3]) for metadata, path in rows}
    if git.run("diff-files", "--name-only", "--ignore-submodules"):
        return {}, set()
    return entries, {RepoPath(path) for metadata, path in rows if metadata.startswith("S")}


def _remove(top: Path, path: RepoPath) -> None:
    """Removes a file or a submodule's empty folder, and the folders that this leaves empty."""
    with suppress(FileNotFoundError):
        (os.rmdir if (top / path).is_dir() and not (top / path).is_symlink() else os.unlink)(top / path)
    with suppress(OSError):
        for folder in reversed(lineage(parent(path))[1:]):
            os.rmdir(top / folder)


def _feed(git: Git, rows: Iterable[str], *arguments: str) -> None:
    if data := b"".join(os.fsencode(row) + b"\0" for row in rows):
        git.run(*arguments, stdin=data)
