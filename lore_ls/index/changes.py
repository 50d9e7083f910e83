"""Detects what has changed on disk since the last snapshot.

The detector starts by *polling*: it stats every folder and tracked path for each snapshot. On the third poll it tries
once to start *watching* with inotify, and then stats only the *dirty* paths, which events have named, and the
*uncovered* ones, which no watch reports on. Dropped events, or any change that invalidates the listing, make every path
dirty again. Other processes share the cache and may overwrite it with something older, so after they have written, the
recent events are replayed.

Where inotify cannot watch, it goes on polling, since no other event is sure to come before the next question. It then
keeps the listing over saves (`PolledListing`), and has the note folders watched for edits in place.
"""

import os
import time
from collections.abc import Callable, Collection
from stat import S_ISDIR
from typing import TYPE_CHECKING

from lore_ls import deadline
from lore_ls.disk.folder_digest import lstat_within
from lore_ls.disk.listing import Listing
from lore_ls.disk.roots import Roots
from lore_ls.disk.stat_keys import FOLDER, FileState, has_stat_key, read_inode
from lore_ls.index.catalogue import Catalogue
from lore_ls.index.note_folders import ChangedNames, NoteFolders
from lore_ls.text.paths import RepoPath, join

# These and `scan` are slow to import, and a hook needs none of them while nothing changes.
if TYPE_CHECKING:
    from lore_ls.disk.files import DiskFiles
    from lore_ls.disk.inotify import FileEvent, Inotify
    from lore_ls.disk.polled_listing import PolledListing

# Setting up inotify costs about as much as two polls without it.
_POLLS_WITHOUT_INOTIFY = 2
# For this long after a change, another process may still overwrite the cache with what it read before the change.
_REPLAY_SECONDS = 120
# Of more files than this with new times, a hook reads only those with notes, and takes the others for changed.
_MOST_READ_BY_A_HOOK = 500


class ChangeDetector:
    def __init__(self, roots: Roots, catalogue: Catalogue, note_folders: NoteFolders) -> None:
        self._roots, self._catalogue, self._note_folders = roots, catalogue, note_folders
        self._top, self._polls = str(roots.top), 0
        self._inotify: Inotify | None = None
        self.reset()

    def reset(self) -> None:
        """Forgets all that is known of the disk, after the cache was replaced or a poll failed."""
        self._listing: Listing | None = None
        self._polled: PolledListing | None = None
        self._watched: dict[str, int | None] = {}
        """The inodes of the root and the note folders. No event tells when one of these paths gets another folder."""
        self._dirty: set[RepoPath] | None = None
        """The paths whose state may differ from the stored one. None stands for all."""
        self._uncovered: set[RepoPath] = set()
        self._last_tracked = self._data_version = 0
        self._recent_events: dict[FileEvent, float] = {}

    def close(self) -> None:
        if self._inotify:
            self._inotify.close()
        self._inotify = None
        self._note_folders.close()

    def poll(self) -> tuple[Listing, ChangedNames]:
        """Returns the current listing, and the changed names in each note folder for which events are complete."""
        self._polls += 1
        notes, events = self._note_folders, self._read_events()
        if self._listing and events is not None and not self._invalidates_listing(self._listing, events):
            notes.find_bases(self._listing)
            if self._watched == self._inodes():
                return self._listing, self._apply_events(events)
        self._dirty, watched = None, self._watched
        while True:
            listing = self._listing = self._load_listing()
            notes.find_bases(listing)
            # A change made before a new watch began has no event, so the listing is checked once more.
            if not self._watch(listing):
                break
        if events is not None and watched == self._watched:
            return listing, self._apply_events(events)
        if self._inotify:
            notes.expire()
        elif self._polls > _POLLS_WITHOUT_INOTIFY:
            self._prepare_polls(listing)
        return listing, {}

    def record_changes(self, listing: Listing, disk: "Callable[[], DiskFiles]", also: Collection[RepoPath]) -> None:
        """Stats the dirty and uncovered paths and those in `also`, and stores the states that have changed."""
        file_states = self._catalogue.file_states
        if self._inotify:
            for number, path in file_states.tracked_after(self._last_tracked):
                self._last_tracked = number
                if not listing.covers(path):
                    self._uncovered.add(path)
        known = file_states.stat_keys(None if self._dirty is None else {*self._dirty, *self._uncovered, *also})
        with lstat_within(self._top) as lstat:
            unequal = [(path, key) for path, key in known if not _is_unchanged(lstat, listing, path, key)]
        paths = [path for path, key in unequal if not key or key != disk().stat_key(path)]
        is_hurried = len(paths) > _MOST_READ_BY_A_HOOK and deadline.is_set()
        read = set(self._catalogue.noted_paths() if is_hurried else paths)
        if changed := [disk().read_state(path) if path in read else _stat_state(disk(), path) for path in paths]:
            with self._catalogue.transaction():
                file_states.record(changed)
        self._dirty = set()

    def track_all(self, disk: "DiskFiles") -> None:
        """Starts tracking every file, and not only those that notes name."""
        if not self._catalogue.file_states.is_tracking_all():
            states = [_stat_state(disk, path) for path in disk.paths()]
            with self._catalogue.transaction():
                self._catalogue.file_states.track_all(states)

    def _read_events(self) -> "set[FileEvent] | None":
        """Returns the new and the replayed events, or None if there is no complete record of changes."""
        events = self._inotify.read_events() if self._inotify else None
        if events is None:
            return None
        before, self._data_version = self._data_version, self._catalogue.file_states.data_version()
        replayed = set(self._recent_events) if before != self._data_version else set()
        if events or replayed:
            now = time.monotonic()
            kept = {event: at for event, at in self._recent_events.items() if now - at < _REPLAY_SECONDS}
            self._recent_events = kept | {event._replace(is_create_or_delete=False): now for event in events}
        return events | replayed

    def _invalidates_listing(self, listing: Listing, events: "set[FileEvent]") -> bool:
        """Returns whether the set of files may have changed. Saving through a temporary file leaves it the same."""
        for event in events:
            if path := self._event_path(event):
                file = f"{event.folder}/{event.name}"
                is_as_listed = os.path.isfile(file) if path in listing.files else not os.path.lexists(file)
                is_symlink = path in listing.excluded or os.path.islink(file)
                if event.name == ".gitignore" or (event.is_create_or_delete and (is_symlink or not is_as_listed)):
                    return True
        return not listing.has_same_git_state()

    def _apply_events(self, events: "set[FileEvent]") -> ChangedNames:
        """Marks the events' paths dirty, and returns their names by watched note folder."""
        changed_names: dict[str, list[str]] = {folder: [] for folder, inode in self._watched.items() if inode}
        for event in events:
            changed_names.get(event.folder, []).append(event.name)
            if self._dirty is not None and (path := self._event_path(event)):
                self._dirty.add(path)
        return changed_names

    def _event_path(self, event: "FileEvent") -> RepoPath | None:
        folder = RepoPath(event.folder.removeprefix(f"{self._top}/"))
        return join(folder, RepoPath(event.name)) if self._listing and folder in self._listing.folders else None

    def _load_listing(self) -> Listing:
        """Returns the listing in memory or else the one in the cache, if it is current. Otherwise scans."""
        if self._listing and self._is_current(self._listing):
            return self._listing
        if (listing := self._catalogue.file_states.stored_listing()) is None or not listing.is_current(self._top):
            from lore_ls.disk.scan import scan

            listing = scan(self._roots)
            with self._catalogue.transaction():
                self._catalogue.file_states.store_listing(listing)
        self._uncovered, self._last_tracked = set(), 0
        return listing

    def _is_current(self, listing: Listing) -> bool:
        if not self._polled or self._polled.listing is not listing:
            return listing.is_current(self._top)
        if not self._polled.is_current():
            return False
        # Another process may have placed notes among files that came and went.
        stored = self._catalogue.file_states.stored_listing() if self._polled.has_new_times else listing
        return stored is listing or bool(stored and list(stored.files) == list(listing.files))

    def _prepare_polls(self, listing: Listing) -> None:
        from lore_ls.disk.polled_listing import PolledListing

        if not self._polled or self._polled.listing is not listing:
            self._polled = PolledListing(self._top, listing, self._polled)
        self._note_folders.watch_digests(self._catalogue)

    def _watch(self, listing: Listing) -> bool:
        """Updates the watches, and returns whether a folder is watched that was not before."""
        is_first_try = self._polls == _POLLS_WITHOUT_INOTIFY + 1
        if not (self._inotify or is_first_try):
            return False
        from lore_ls.disk.inotify import CannotWatch, Inotify

        try:
            self._inotify = self._inotify or Inotify()
            self._watched = self._inodes()
            return self._inotify.watch([*self._watched, *(f"{self._top}/{folder}" for folder in listing.folders)])
        except CannotWatch:
            self.close()
            return False

    def _inodes(self) -> dict[str, int | None]:
        folders = [f"{self._top}/.", *(str(one.folder) for one in self._note_folders.all())]
        return dict(zip(folders, map(read_inode, folders), strict=True))


def _stat_state(disk: "DiskFiles", path: RepoPath) -> FileState:
    """Returns the state without the content, unless the file is too new for its times to stand for that."""
    return FileState(path, key, None) if (key := disk.stat_key(path)) else disk.read_state(path)


def _is_unchanged(lstat: Callable[[str], os.stat_result], listing: Listing, path: RepoPath, key: str | None) -> bool:
    """Returns whether one `lstat` shows that `DiskFiles.stat_key` would give this key."""
    if not listing.covers(path):
        return False
    if key != FOLDER:
        return has_stat_key(lstat, path, key)
    try:
        return listing.has_files_in(path) and S_ISDIR(lstat(path).st_mode)
    except OSError:
        return False
