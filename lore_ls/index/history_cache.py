"""Keeps what was worked out from git's history in the cache, for as long as that history stays the same."""

from collections.abc import Callable

from lore_ls import deadline
from lore_ls.anchor.stored import BLOB_DIGITS
from lore_ls.disk.files import CommitFiles, DiskFiles
from lore_ls.disk.listing import Listing
from lore_ls.disk.stat_keys import stat_key_of
from lore_ls.git.commands import Git
from lore_ls.index.answers import Answers
from lore_ls.index.catalogue import Catalogue
from lore_ls.index.database import detect_damage
from lore_ls.index.file_states import REVISIONS_KEPT
from lore_ls.text.hashes import hash_repr
from lore_ls.text.paths import RepoPath

# Comparing more files than this one by one takes longer than asking git about them all.
_MOST_COMPARED = 100
# Their output depends on the commits alone, which a history key stands for. With `-g` they read the reflog.
_WALKS = ("log", "rev-list", "diff-tree")
# A hook has git compare up to this many edited files at once. More are compared, and stored, so many at a time.
_FILES_PER_STEP = 200


class HistoryCache(Answers):
    def __init__(self, catalogue: Catalogue, listing: Listing, git: Git, today: DiskFiles) -> None:
        super().__init__(catalogue, listing.history_key)
        self._listing, self._git, self._today = listing, git, today

    def store(self, answer: object, *question: object) -> None:
        """Stores the answer, unless git has failed."""
        if not self._git.has_failed:
            super().store(answer, *question)

    def load_changed(self, past: CommitFiles, ask_git: Callable[[], set[RepoPath]]) -> set[RepoPath]:
        """Returns the saved files that differ from a commit. Needs `placements.refresh` first.

        Git looks at every file to tell. So its answer is stored, and only the files edited since are compared again.
        """
        file_states = self._catalogue.file_states
        if not file_states.is_tracking_all():
            return ask_git()
        revision = file_states.revision()
        with detect_damage():
            at, paths = self.load("changed", past.commit) or (-REVISIONS_KEPT, ())
            changed, is_recent = set(paths), revision - at < REVISIONS_KEPT
        edited = file_states.changed_after(at) if is_recent else []
        if is_recent and len(edited) <= _MOST_COMPARED and all(map(self._is_plain_file, edited)):
            changed = changed.difference(edited).union(filter(past.differs, edited))
        else:
            changed = ask_git()
        if at != revision:
            self.store([revision, list(changed)], "changed", past.commit)
        return changed

    def is_anchored_on(self, path: RepoPath, blob: str) -> bool:
        """Whether a note on the file was anchored on the text with this blob id."""
        query = "SELECT 1 FROM notes WHERE stored_path = ? AND instr(note, ?)"
        return self._catalogue.db.execute(query, (path, f"blob={blob[:BLOB_DIGITS]}")).fetchone() is not None

    def _is_plain_file(self, path: RepoPath) -> bool:
        """Only git can tell what it makes of a symlink, or of a file that has gone or is ignored."""
        return path in self._listing.files and self._listing.covers(path) and self._today.kind(path) == "file"


class ResumingGit(Git):
    """Walks through history, and compares many files, once for all of a hook's calls."""

    answers: Answers

    def run(self, *arguments: str, stdin: bytes | None = None, commit: str | None = None) -> bytes | None:
        if arguments[0] not in _WALKS or "-g" in arguments:
            return super().run(*arguments, stdin=stdin, commit=commit)
        question = f"git {hash_repr((arguments, stdin), 24)}"
        output = self.answers.load_bytes(question)
        if output is None and (output := super().run(*arguments, stdin=stdin, commit=commit)) is not None:
            self.answers.store_bytes({question: output})
        return output

    def _find_differing(
        self, blobs: dict[RepoPath, str], unless: Callable[[RepoPath, str], bool] | None
    ) -> list[RepoPath]:
        if len(blobs) <= _FILES_PER_STEP:
            return super()._find_differing(blobs, unless)
        paths, differing = list(blobs), []
        for start in range(0, len(paths), _FILES_PER_STEP):
            deadline.check()
            some = {path: blobs[path] for path in paths[start : start + _FILES_PER_STEP]}
            versions = [stat_key_of(f"{self._root}/{path}") for path in some]
            question = ("differing", hash_repr((some, versions), 24))
            if (found := self.answers.load(*question)) is None:
                found = super()._find_differing(some, unless)
                if all(versions) and not self.has_failed:
                    self.answers.store(found, *question)
            with detect_damage():
                differing += found
        return differing
