"""Finds the *base*, which a change is compared with, and the team's notes in it.

From then on a failure of git raises, since an empty answer would let the change pass.
"""

import os
import re
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from lore_ls.disk.files import CommitFiles
from lore_ls.disk.roots import LORE
from lore_ls.errors import LoreError
from lore_ls.index.absence import is_omitted
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes.model import Note
from lore_ls.notes.store import is_note_name, read_file
from lore_ls.text.hashes import hash_content
from lore_ls.text.paths import RepoPath, basename, parent

_RANGE = re.compile(r"(.*?)\.{2,3}(.*)")


class Base(CommitFiles):
    def changed(self) -> Collection[RepoPath]:
        """Leaves out what a sparse checkout does, which would seem to be deleted."""
        return self._changed_here

    @cached_property
    def changed_unseen(self) -> set[RepoPath]:
        omitted = self._git.flags.omitted
        return self._changed & omitted if omitted else set()

    @cached_property
    def _changed_here(self) -> set[RepoPath]:
        return self._changed - self.changed_unseen

    @cached_property
    def note_blobs(self) -> dict[RepoPath, str]:
        """The blob id of each file of a team note."""
        return {path: one.id for path, one in self._git.note_files_at(self.commit).items() if is_team_note(path)}

    @cached_property
    def stored_notes(self) -> dict[RepoPath, bytes]:
        """Those files before any filter, read all at once. One that git lacks is left out, and reading it says why."""
        ids = {path: id for path, id in self.note_blobs.items() if path not in self._git.flags.omitted}
        blobs = self._git.read_blobs(ids.values()) if ids else {}
        return {path: blobs[id] for path, id in ids.items() if id in blobs}


def find_base(snap: Snapshot, since: str) -> Base | None:
    """Returns the files from which the changes since a revision count. None before the first commit: all is new."""
    git, checkout = snap.git, snap.roots.checkout
    head = git.head
    if problem := snap.listing.git_failure or (git.has_failed and git.failures[0].explain()):
        raise LoreError(f"comparing with {since!r} needs git, but {problem}")
    if since == "HEAD" and head is None:
        return None
    commit = git.resolve_commit(since) if since.strip() else None
    if commit is None or head is None or checkout is None:
        raise LoreError(_explain_bad_revision(snap, since))
    git.insist_on(())
    fork = git.merge_base(commit, head, *_list_merged(snap))
    if fork is None and checkout.shallow_boundary():
        # Comparing with the revision itself would blame this branch for all that the other has done since.
        raise LoreError(f"this shallow clone lacks the commit where HEAD left {since!r}; run `git fetch --unshallow`")
    return _open_base(snap, fork or commit)


def find_other_bases(snap: Snapshot, base: Base, pushed_to: str | None = None) -> list[Base]:
    """Returns the commits of others that the change takes in. It did not cause the trouble that one of them has too.

    They are those of a merge or rebase under way and, for a push, those that the remote has on any branch.
    """
    git, checkout = snap.git, snap.roots.checkout
    assert checkout and git.head
    if pushed_to:
        commits = git.find_pushed_parents(git.head, pushed_to)
    else:
        commits = _list_merged(snap)
        for folder in ("rebase-merge", "rebase-apply"):
            onto, before = checkout.read_commits(f"{folder}/onto"), checkout.read_commits(f"{folder}/orig-head")
            # A rebase that only rewrites the branch's last commits takes in nothing.
            commits += onto if onto and before and git.merge_base(onto[0], before[0]) != onto[0] else []
    return [_open_base(snap, commit) for commit in commits if git.merge_base(commit, base.commit) != commit]


def read_notes_at(snap: Snapshot, base: Base) -> dict[str, NoteEntry]:
    """Returns the team's notes in a commit, by id. Those that a sparse checkout leaves out would seem removed.

    Most are as they are today, and the cache has those parsed.
    """
    top, entries = snap.roots.top, {}
    invalid = {problem.file for problem in snap.catalogue.load_errors()}
    today = {(one.file.name, one.content_hash): one.note for one in snap.catalogue.entries() if one.file not in invalid}

    def read(path: RepoPath, file: Path) -> Note | None:
        if (stored := base.stored_notes.get(path)) is not None:
            # Git may convert line endings.
            for data in (stored, stored.replace(b"\n", b"\r\n")):
                if note := today.get((file.name, hash_content(data))):
                    return note
            if file in invalid and snap.disk.read(path) == stored:
                return None
        return snap.history.note_at(base.commit, file)

    for path, blob in base.note_blobs.items():
        if not _is_left_out(snap, path) and (note := read(path, file := top / path)) and not note.is_draft:
            entries[note.id] = NoteEntry(file, "team", parent(parent(parent(path))), blob, note, None)
    return entries


def is_as_committed(snap: Snapshot, base: Base, file: Path) -> bool:
    top = snap.roots.top
    path = RepoPath(file.relative_to(top).as_posix())
    try:
        data = read_file(file, top)
    except LoreError:
        return snap.git.read_file(base.commit, path) is not None
    forms = (data, data.replace(b"\r\n", b"\n"))
    return base.stored_notes.get(path) in forms or snap.git.read_file(base.commit, path) in forms


def is_team_note(path: RepoPath) -> bool:
    return f"/{parent(path)}".endswith(f"/{LORE}/notes") and is_note_name(basename(path))


def _is_left_out(snap: Snapshot, path: RepoPath) -> bool:
    return is_omitted(snap, path) or (is_omitted(snap, parent(path)) and not snap.disk.kind(parent(path)))


def _open_base(snap: Snapshot, commit: str) -> Base:
    snap.git.insist_on([commit], but=snap.git.flags.omitted)
    return Base(snap.git, commit, snap.index.sources, snap.disk, snap.unsaved)


def _list_merged(snap: Snapshot) -> list[str]:
    """Returns the commits being merged. A merge runs its hook before it writes MERGE_HEAD, but sets variables."""
    checkout = snap.roots.checkout
    if checkout is None or (checkout.copy and checkout.copy.is_commit):
        return []
    named = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    return list(filter(None, map(snap.git.resolve_commit, checkout.read_commits("MERGE_HEAD") or named)))


def _explain_bad_revision(snap: Snapshot, since: str) -> str:
    checkout, unknown = snap.roots.checkout, f"git knows no revision {since!r} here"
    if not since.strip():
        return "the revision to compare with is empty, as from a variable that is not set; name a commit or branch"
    if checkout is None:
        return f"{unknown}, since {snap.roots.top} is in no git repository; check without a revision"
    if snap.git.head is None:
        return f"{unknown} to compare with, since this branch has no commit yet; name HEAD, for which all is new"
    if ends := _RANGE.fullmatch(since):
        other = f" with {ends[2]!r} checked out" if ends[2] not in ("", "HEAD") else ""
        return f"{since!r} is a range, and one revision is needed; name {ends[1] or 'HEAD'!r}{other}"
    if since.startswith("-"):
        return f"{unknown}, and it looks like an option; put a commit or branch straight after --since"
    if snap.git.has_failed:
        return f"{unknown} ({snap.git.failures[-1].cause}); name a commit or branch"
    if checkout.shallow_boundary():
        fetch = "`git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`"
        return f"{unknown}, in a shallow clone; fetch every branch with its history, as with {fetch}"
    return f"{unknown}; name a commit or branch, or fetch it first"
