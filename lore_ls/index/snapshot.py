"""The cache of one repository, and one operation's view of it.

An `Index` lives as long as its workspace. Each operation gets a new `Snapshot`, which first checks the index against
the disk. While `is_indexing` is set, `catch_up` has work left: other operations then answer from what is indexed so
far, and refresh only the notes at the paths that they ask about.

What is slow to import is imported on first use, so that a hook does not pay for it while nothing changes.
"""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar

from lore_ls import deadline
from lore_ls.actor import Actor
from lore_ls.anchor.model import Anchor, Files, Placed
from lore_ls.disk.roots import Roots
from lore_ls.frozen import frozen, replace
from lore_ls.index.catalogue import BATCH, Catalogue, NoteEntry
from lore_ls.index.changes import ChangeDetector
from lore_ls.index.database import CacheError, is_busy
from lore_ls.index.note_folders import ForgottenIds, NoteFolders
from lore_ls.text.paths import RepoPath

if TYPE_CHECKING:
    from lore_ls.anchor.vocabulary import Vocabulary
    from lore_ls.disk.files import DiskFiles, SourceCache
    from lore_ls.git.commands import Git
    from lore_ls.index.history import History
    from lore_ls.syntax.pieces import Pieces
    from lore_ls.syntax.source import Source

# While indexing, a snapshot loads only this many changed notes. They are the latest, so one just written is included.
_LOADED_WHILE_INDEXING = 50
# A hook waits this long for another process's transaction, and then works on a copy of the cache.
_HURRIED_WAIT_MILLISECONDS = 100


class _Closable(Protocol):
    def close(self) -> None: ...


T = TypeVar("T")
Resource = TypeVar("Resource", bound=_Closable)


@frozen
class IndexProgress:
    stage: Literal["reading", "placing", "references", "done"]
    done: int
    total: int
    """The number of notes while reading and placing, and of files while following references."""

    @property
    def is_finished(self) -> bool:
        return self.stage == "done"


OnProgress = Callable[[IndexProgress], object]


PlaceKey = tuple[str, int]
"""Names one place of a note: the record's `file`, and the index among its `places`."""
Tracked = Mapping[PlaceKey, tuple[int, int | None]]
"""The first line of each of some places and, for a range, the last."""


@frozen
class Buffer:
    """An editor's text of a file."""

    source: "Source"
    tracked: Tracked
    """The lines that the editor has followed through the user's own edits, by their place."""
    pieces: "Pieces"
    anchors: dict[tuple[Path, str, int, str | None], Anchor]
    """The tracked notes' anchors, by file, content hash, place and, if history gave the fingerprint, history key."""
    placed: dict[tuple[Path, str, int], Placed]
    """The placements already computed in this text, by the note's file, content hash and place."""


class Index:
    """The state that is kept between operations. Safe to share between threads: a lock serialises operations."""

    def __init__(self, roots: Roots, actor: Actor, forgotten_ids: ForgottenIds) -> None:
        self.roots, self.actor = roots, actor
        self.lock = threading.RLock()
        self.catalogue = Catalogue(roots.top, hides_withheld=actor.is_agent)
        self.note_folders = NoteFolders(roots, forgotten_ids)
        self.changes = ChangeDetector(roots, self.catalogue, self.note_folders)
        self.buffers: Mapping[RepoPath, Buffer] = {}
        self.is_indexing = False
        self.first: Collection[RepoPath] | None = None
        """Set by `hurry`: the paths whose notes are wanted first."""
        self.unloaded_rules: dict[Path, set[str]] = {}
        """Set by `backlog`: the dirty names in each note folder that may have rules, or had some."""
        self.placed_count = 0
        """How many placements this index has had to compute and store."""
        self.cached_history: tuple[object, History] | None = None
        """The `History` of the last slice of indexing, after the cache key that it is valid for."""
        self._shared: Callable[[], Snapshot] | None = None

    @cached_property
    def sources(self) -> "SourceCache":
        from lore_ls.disk.files import SourceCache

        return SourceCache()

    @cached_property
    def vocabulary(self) -> "Vocabulary":
        return self.make_vocabulary()

    def make_vocabulary(self) -> "Vocabulary":
        if self.first is not None:
            from lore_ls.index.stored_words import StoredVocabulary

            return StoredVocabulary(self.catalogue, self.sources)
        from lore_ls.anchor.vocabulary import Vocabulary

        return Vocabulary()

    def hurry(self, first: Collection[RepoPath]) -> None:
        """Makes operations answer by the deadline, from what is indexed by then. See `backlog`."""
        self.first, self.is_indexing = first, True
        if not deadline.is_lifted():
            self.catalogue.db.execute(f"PRAGMA busy_timeout = {_HURRIED_WAIT_MILLISECONDS}")

    def run(self, job: "Callable[[Snapshot], T]") -> T:
        """Runs the job on a snapshot, and again on an empty cache if the cache turns out to be broken."""

        def attempt() -> T:
            if self._shared:
                return job(self._shared())
            with ExitStack() as opened:
                return job(Snapshot(self, opened))

        with self.lock:
            for in_memory in (False, True):
                try:
                    return attempt()
                except CacheError as error:
                    if self.first is not None and is_busy(error):
                        self.catalogue.go_private()
                    else:
                        self.reset(in_memory)
            return attempt()

    @contextmanager
    def shared_snapshot(self) -> Iterator[None]:
        """Makes the jobs in the block share one snapshot, so they must not write notes or code."""
        with self.lock, ExitStack() as opened:
            outer = self._shared
            self._shared = outer or cache(lambda: Snapshot(self, opened))
            try:
                yield
            finally:
                # A reset in the block has ended the outer sharing too.
                self._shared = None if self._shared is None else outer

    def set_buffer(self, path: RepoPath, text: str | None, tracked: Tracked) -> None:
        """Replaces `buffers` with a changed copy, so that it need not wait for a running operation."""
        from lore_ls.disk.decoding import read_encoding
        from lore_ls.syntax.pieces import Pieces
        from lore_ls.syntax.source import Source

        others = {other: buffer for other, buffer in self.buffers.items() if other != path}
        if text is not None:
            known = self.buffers.get(path)
            source = Source(path, text, known.source if known else None, read_encoding(self.roots.top))
            if known and known.source.text == source.text:
                others[path] = replace(known, tracked=tracked, placed={})
            else:
                source = self.sources.share(source)
                pieces = Pieces(source, known.pieces if known else None)
                others[path] = Buffer(source, tracked, pieces, known.anchors if known else {}, {})
        self.buffers = others

    def reset(self, in_memory: bool) -> None:
        """Starts again with an empty cache."""
        self.catalogue.reset(in_memory)
        self.changes.reset()
        self.note_folders.expire()
        self._shared = self.cached_history = None
        self.is_indexing |= self.first is not None

    def close(self) -> None:
        with self.lock:
            self.changes.close()
            self.catalogue.close()


class Snapshot:
    """The files and the notes as one operation sees them. Placements are current only after `placements.refresh`."""

    def __init__(self, index: Index, closing: ExitStack) -> None:
        self.index, self.roots, self.actor = index, index.roots, index.actor
        self.catalogue, self.buffers = index.catalogue, index.buffers
        self.is_refreshed = False
        self._closing = closing
        self._resources: dict[object, Any] = {}
        try:
            self.listing, changed_names = index.changes.poll()
            has_grown = index.note_folders.poll(self.catalogue, changed_names, may_sweep=not index.is_indexing)
        except BaseException:
            index.changes.reset()
            index.note_folders.expire()
            raise
        if not index.is_indexing:
            sum(index.note_folders.load_dirty(self.catalogue, self.listing, BATCH))
        elif has_grown:
            next(index.note_folders.load_dirty(self.catalogue, self.listing, _LOADED_WHILE_INDEXING), None)

    def place_key(self, entry: NoteEntry) -> PlaceKey:
        return self.roots.display_file(entry.file), entry.index

    def resource(self, create: Callable[[], Resource]) -> Resource:
        """Returns this snapshot's one instance of what `create` makes, which is closed with the snapshot."""
        if create not in self._resources:
            self._resources[create] = self._closing.enter_context(closing(create()))
        resource: Resource = self._resources[create]
        return resource

    @cached_property
    def git(self) -> "Git":
        from lore_ls.git.commands import Git

        checkout = self.roots.checkout
        top = self.roots.top if checkout else None
        if self.index.first is None:
            return self._closing.enter_context(closing(Git(top, checkout)))
        from lore_ls.index.answers import Answers
        from lore_ls.index.history_cache import ResumingGit

        git = ResumingGit(top, checkout)
        git.answers = Answers(self.catalogue, self.listing.history_key)
        return self._closing.enter_context(closing(git))

    @cached_property
    def disk(self) -> "DiskFiles":
        from lore_ls.disk.files import DiskFiles

        return DiskFiles(self.roots.top, lambda: self.listing.files, self.index.sources, self.listing.encoding)

    @cached_property
    def unsaved(self) -> set[RepoPath]:
        """The paths whose buffer differs from the file on disk."""
        return {path for path, buffer in self.buffers.items() if buffer.source.blob != self.disk.blob(path)}

    @cached_property
    def files(self) -> Files:
        """The disk with the editor's buffers on top."""
        from lore_ls.disk.files import BufferedFiles

        sources = {path: buffer.source for path, buffer in self.buffers.items()}
        return BufferedFiles(self.disk, sources) if sources else self.disk

    @cached_property
    def history(self) -> "History":
        from lore_ls.index.history import History
        from lore_ls.index.history_cache import HistoryCache

        stored = HistoryCache(self.catalogue, self.listing, self.git, self.disk)
        return History(self.roots, self.git, self.index.sources, self.disk, self.unsaved, stored)

    def reuse_history(self) -> None:
        """Reuses the `History` of the last snapshot that called this, if no file has changed. Needs `refresh` first."""
        states, cached = self.catalogue.file_states, self.index.cached_history
        key = (self.listing, states.is_tracking_all(), states.revision(), self.unsaved)
        if cached and cached[0] == key:
            self.history = self._closing.enter_context(closing(cached[1]))
        self.index.cached_history = key, self.history
