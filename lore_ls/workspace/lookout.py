"""What may have changed on disk since a workspace last looked.

A short-lived process asks every folder and file for its status. One that keeps asking has the kernel keep a record
instead, where that is possible.
"""

import os
import stat
import time
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from lore_ls.index.ledger import Ledger, Sighting
from lore_ls.index.stamps import FOLDER, MISSING, stamp
from lore_ls.index.statuses import opened
from lore_ls.text.paths import RepoPath, join
from lore_ls.workspace.folders import Touched
from lore_ls.workspace.listing import Listing, stored_listing

if TYPE_CHECKING:
    from lore_ls.index.inotify import Event, Inotify
    from lore_ls.workspace.moment import Moment

# Setting up the record costs about as much as two looks without it.
_LOOKS_WITHOUT_RECORD = 2
# For so long after a change, another process may still store what it saw before it.
_OVERTAKING_SECONDS = 120


class Lookout:
    def __init__(self, top: str) -> None:
        self._top, self._looks = top, 0
        self._inotify: Inotify | None = None
        self.forget()

    def forget(self) -> None:
        """For a new cache, or after a look that failed."""
        self._listing: Listing | None = None
        self._watched: dict[str, int | None] = {}
        """The root and the note folders, with their inodes: nothing tells when these come to be other folders."""
        self._due: set[RepoPath] | None = None
        """The paths that may differ from the ledger. None stands for all."""
        self._uncovered: set[RepoPath] = set()
        self._followed = self._foreign_writes = 0
        self._recent: dict[Event, float] = {}

    def close(self) -> None:
        if self._inotify:
            self._inotify.close()
        self._inotify = None

    def look(self, now: "Moment") -> tuple[Listing, Touched]:
        self._looks += 1
        notes, events = now.workspace.note_folders, self._events(now.catalogue.ledger)
        if self._listing and events is not None and not self._is_reshaped(self._listing, events):
            notes.find_bases(self._listing)
            if self._watched == self._inodes(now):
                return self._listing, self._sorted(events)
        self._due, watched = None, self._watched
        while True:
            listing = self._listing = self._current(now)
            notes.find_bases(listing)
            # What changed before a watch began is found by looking once more.
            if not self._watch(now, listing):
                break
        if events is not None and watched == self._watched:
            return listing, self._sorted(events)
        if self._inotify:
            notes.expire()
        return listing, {}

    def check(self, now: "Moment", also: Collection[RepoPath]) -> None:
        """Enters the changes in the ledger."""
        ledger, listing = now.catalogue.ledger, now.listing
        if self._inotify:
            for number, path in ledger.followed_after(self._followed):
                self._followed = number
                if not listing.covers(path):
                    self._uncovered.add(path)
        known = ledger.stamps(None if self._due is None else {*self._due, *self._uncovered, *also})
        with opened(self._top) as ask:
            doubted = [(path, seen) for path, seen in known if not seen or seen != _plain_stamp(ask, listing, path)]
        if changed := [now.disk.sighting(path) for path, seen in doubted if not seen or seen != now.disk.stamp(path)]:
            with now.catalogue.transaction():
                ledger.see(changed)
        self._due = set()

    def follow_all(self, now: "Moment") -> None:
        """From now on the ledger follows every file, and not only those that notes name."""
        if not now.catalogue.ledger.follows_all():
            stamps = ((path, now.disk.stamp(path)) for path in now.listing.files)
            sightings = [Sighting(path, seen, None) if seen else now.disk.sighting(path) for path, seen in stamps]
            with now.catalogue.transaction():
                now.catalogue.ledger.follow_all(sightings)

    def _events(self, ledger: Ledger) -> "set[Event] | None":
        events = self._inotify.events() if self._inotify else None
        if events is None:
            return None
        before, self._foreign_writes = self._foreign_writes, ledger.foreign_writes()
        again = set(self._recent) if before != self._foreign_writes else set()
        if events or again:
            clock = time.monotonic()
            self._recent = {event: at for event, at in self._recent.items() if clock - at < _OVERTAKING_SECONDS}
            self._recent |= {event._replace(is_renaming=False): clock for event in events}
        return events | again

    def _is_reshaped(self, listing: Listing, events: "set[Event]") -> bool:
        """Saving a file by way of a temporary one leaves the same files."""
        for event in events:
            if path := self._path(event):
                file = f"{event.folder}/{event.name}"
                is_as_listed = os.path.isfile(file) if path in listing.files else not os.path.lexists(file)
                is_link = path in listing.outside or os.path.islink(file)
                if event.name == ".gitignore" or (event.is_renaming and (is_link or not is_as_listed)):
                    return True
        return not listing.has_same_git_state()

    def _sorted(self, events: "set[Event]") -> Touched:
        touched: dict[str, list[str]] = {folder: [] for folder, inode in self._watched.items() if inode}
        for event in events:
            touched.get(event.folder, []).append(event.name)
            if self._due is not None and (path := self._path(event)):
                self._due.add(path)
        return touched

    def _path(self, event: "Event") -> RepoPath | None:
        folder = RepoPath(event.folder.removeprefix(f"{self._top}/"))
        return join(folder, RepoPath(event.name)) if self._listing and folder in self._listing.folders else None

    def _current(self, now: "Moment") -> Listing:
        if self._listing and self._listing.holds(self._top):
            return self._listing
        if (listing := stored_listing(now.catalogue.ledger)) is None or not listing.holds(self._top):
            from lore_ls.workspace.surveying import survey

            listing = survey(now.workspace.roots)
            with now.catalogue.transaction():
                listing.store(now.catalogue.ledger)
        self._uncovered, self._followed = set(), 0
        return listing

    def _watch(self, now: "Moment", listing: Listing) -> bool:
        """Returns whether a folder is watched that was not before."""
        is_time = self._looks == _LOOKS_WITHOUT_RECORD + 1
        if not (self._inotify or is_time):
            return False
        from lore_ls.index.inotify import CannotWatch, Inotify

        try:
            self._inotify = self._inotify or Inotify()
            self._watched = self._inodes(now)
            return self._inotify.watch([*self._watched, *(f"{self._top}/{folder}" for folder in listing.folders)])
        except CannotWatch:
            self.close()
            return False

    def _inodes(self, now: "Moment") -> dict[str, int | None]:
        folders = [f"{self._top}/.", *(str(one.folder) for one in now.workspace.note_folders.all())]
        return dict(zip(folders, map(_inode, folders), strict=True))


def _plain_stamp(status_of: Callable[[str], os.stat_result], listing: Listing, path: RepoPath) -> str | None:
    """What `DiskFiles.stamp` would say, in the usual cases that cost one call."""
    if not listing.covers(path):
        return None
    try:
        status = status_of(path)
    except (OSError, ValueError):
        return MISSING
    return stamp(status) if stat.S_ISREG(status.st_mode) else FOLDER if listing.is_filled(path) else None


def _inode(folder: str) -> int | None:
    try:
        return os.stat(folder).st_ino
    except OSError:
        return None
