"""Recovers the text that a note was anchored on, from copies in the cache folder and from git."""

import zlib
from collections.abc import Collection
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from lore_ls.anchor.freshness import check_freshness, compute_fingerprint
from lore_ls.anchor.model import Anchor, Baseline, Origin
from lore_ls.anchor.ranges import check_range, complete_range
from lore_ls.anchor.resolve import find_noted_line
from lore_ls.anchor.stored import BLOB_DIGITS, load_anchor, load_range_anchor
from lore_ls.disk.files import CommitFiles, DiskFiles, SourceCache
from lore_ls.disk.roots import Roots
from lore_ls.frozen import replace
from lore_ls.git.commands import Git
from lore_ls.git.history import Revision
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.commits import Descent, FilesAt, HistoryFiles
from lore_ls.index.database import detect_damage
from lore_ls.index.history_cache import HistoryCache
from lore_ls.notes.model import InvalidNoteError, Note, StoredPlace
from lore_ls.settings import cache_folder
from lore_ls.syntax.source import Source
from lore_ls.text.lines import hash_blob
from lore_ls.text.paths import RepoPath, basename, join, parent
from lore_ls.text.place import Place


class History:
    """Caches git's answers, so an instance is valid only while no file changes."""

    def __init__(
        self,
        roots: Roots,
        git: Git,
        sources: SourceCache,
        today: DiskFiles,
        unsaved: Collection[RepoPath],
        stored: HistoryCache,
    ) -> None:
        self.stored = stored
        self._roots, self._git, self._sources, self._today, self._unsaved = roots, git, sources, today, unsaved
        self._commits: dict[str, CommitFiles | None] = {}
        self._baselines: dict[tuple[Path, str, int], Baseline | None] = {}
        self._open_commit: FilesAt = cache(lambda commit: HistoryFiles(git, commit, sources, today, unsaved, stored))
        self._open_descent = cache(lambda start: Descent(git, start, sources, today, self._open_commit, stored))
        self._revisions: dict[RepoPath, dict[RepoPath, list[Revision]]] = {}

    def close(self) -> None:
        """Ends git's process. Further use starts another, which must be closed too."""
        self._git.close()

    @property
    def has_failed(self) -> bool:
        """Whether git has failed, so that what was worked out from its answers must not be kept."""
        return self._git.has_failed

    @property
    def is_incomplete(self) -> bool:
        """Whether git has failed, or a partial clone has lacked something."""
        return bool(self._git.failures)

    def files_at(self, revision: str | None) -> CommitFiles | None:
        """Returns the files of a commit, or None if git does not know it."""
        if revision and revision not in self._commits:
            commit = self._git.resolve_commit(revision)
            self._commits[revision] = self._open_commit(commit) if commit else None
        return self._commits[revision] if revision else None

    def find_descent(self, entry: NoteEntry, past: CommitFiles) -> tuple[CommitFiles, Descent] | None:
        """Returns the commit to follow the note from, and the commits after it, if there are any."""
        start: CommitFiles | None = past
        if past.commit != self._git.head and not self._open_descent(past.commit).commits:
            # The note's own commit was rebased or squashed away.
            start = self._find_placing_commit(entry)[0]
        descent = self._open_descent(start.commit) if start and start.commit != self._git.head else None
        return (start, descent) if start and descent and descent.commits else None

    def find_text(self, path: RepoPath, blob: str, commit: str | None = None) -> Source | None:
        """Finds the text with this blob id, or else in `commit`, where CRLF or Latin-1 would give it another id."""
        found = self._today.reread(self._sources.get(path, blob, lambda: _load_text(blob) or self._git.read_blob(blob)))
        if found is None and (past := self.files_at(commit)):
            found = past.source(path)
        if not (found and found.has_blob(blob)):
            found = self._today.source(path)
        return found if found and found.has_blob(blob) else None

    def find_origin(self, entry: NoteEntry, anchor: Anchor) -> tuple[Anchor, Origin, bool]:
        """Returns the anchor with what history adds to it, its origin, and whether no other history could do better."""
        past = self.files_at(anchor.commit)
        if anchor.blob and (source := self.find_text(anchor.path, anchor.blob, anchor.commit)):
            origin = Origin(source, anchor.line, past or self._find_placing_commit(entry)[0])
            return complete_range(anchor, source, anchor.line), origin, True

        written, place = self._find_placing_commit(entry)
        then = replace(anchor, path=join(entry.base, place.path), line=place.line)
        if written and not written.kind(then.path) and len(namesakes := written.find_namesakes(then.path)) == 1:
            then = replace(then, path=namesakes[0])
        if written and written.kind(then.path) and not anchor.is_on_code:
            return anchor, Origin(written.source(then.path), None, written), True
        if written and (source := written.source(then.path)) and (line := find_noted_line(source, then)):
            if anchor.fingerprint is None and anchor.blob is None:
                noted = compute_fingerprint(source, line)
                anchor = replace(anchor, fingerprint=noted, verified_at=(source.blob[:BLOB_DIGITS], line))
            return complete_range(anchor, source, line), Origin(source, line, written), True

        # A bare line number will be bound to today's text by the commit that it is waiting for.
        is_bare = anchor.line and not (anchor.snippet or anchor.blob) and entry.scope == "team" and self._roots.checkout
        source = self._today.source(anchor.path) if is_bare and not self._find_placing_revision(entry)[0] else None
        if source and (line := find_noted_line(source, anchor)):
            return anchor, Origin(source, line), False

        # A note that is not committed yet was most likely written on the last commit's text, if it fits that exactly.
        head = None if anchor.blob or written else self.files_at("HEAD")
        if head and not anchor.is_on_code and head.kind(anchor.path):
            return anchor, Origin(head.source(anchor.path), None, head), False
        source = head.source(anchor.path) if head else None
        if source and anchor.line and anchor.snippet and source.line(anchor.line).strip() == anchor.snippet.strip():
            return anchor, Origin(source, anchor.line, head), False
        return anchor, Origin(past=past), False

    def find_baseline(self, entry: NoteEntry) -> Baseline | None:
        """Finds the noted code as it was when it was last fresh, if that text can be had."""
        key = (entry.file, entry.content_hash, entry.index)
        if key not in self._baselines:
            self._baselines[key] = self._find_baseline(entry)
        return self._baselines[key]

    def _find_baseline(self, entry: NoteEntry) -> Baseline | None:
        anchor, origin, _ = self.find_origin(entry, anchor_of(entry))
        source, line = origin.source, origin.line
        if anchor.verified_at and not (source and source.blob.startswith(anchor.verified_at[0])):
            source, line = self.find_text(anchor.path, anchor.verified_at[0]), anchor.verified_at[1]
        if source is None or line is None:
            return None
        if anchor.end_line:
            last = line + anchor.verified_length - 1
            is_fresh = check_range(anchor.range_fingerprint, source, line, last) == "fresh"
            return Baseline(source, line, last, origin.past) if is_fresh else None
        return (
            Baseline(source, line, None, origin.past)
            if check_freshness(anchor.fingerprint, source, line) == "fresh"
            else None
        )

    def note_at(self, commit: str, file: Path) -> Note | None:
        """Returns the note in this file of the checkout, as the commit has it."""
        return self._read_note(commit, RepoPath(file.relative_to(self._roots.top).as_posix()))

    def _find_placing_commit(self, entry: NoteEntry) -> tuple[CommitFiles | None, Place]:
        """Returns the commit that gave the note its present place, and the place as it was then."""
        commit, then = self._find_placing_revision(entry)
        return (None, entry.place) if commit in self._shallow_boundary else (self.files_at(commit), then)

    def _find_placing_revision(self, entry: NoteEntry) -> tuple[str | None, Place]:
        if entry.scope != "team":
            return None, entry.place
        question = ("placed", str(entry.file), entry.content_hash, entry.index)
        if answer := self.stored.load(*question):
            with detect_damage():
                commit, path, line = answer
            return commit, Place(path, line)
        commit, then = self._search_revisions(entry)
        if not self.is_incomplete:
            self.stored.store([commit, then.path, then.line], *question)
        return commit, then

    def _search_revisions(self, entry: NoteEntry) -> tuple[str | None, StoredPlace]:
        path = RepoPath(entry.file.relative_to(self._roots.top).as_posix())
        if parent(path) not in self._revisions:
            self._revisions[parent(path)] = self._git.revisions(parent(path))
        commit, then = None, entry.place
        for revision in self._revisions[parent(path)].get(path, []):
            note = self._read_note(revision.commit, revision.path)
            # A place keeps its history when others are added or removed before it.
            places = [note.place_at(index) for index in range(len(note.also) + 1)] if note else []
            same = [place for place in places if _place_key(place) == _place_key(entry.place)]
            if not same:
                break
            commit, then = revision.commit, min(same, key=lambda place: abs((place.line or 0) - (then.line or 0)))
        return commit, then

    def _read_note(self, commit: str, path: RepoPath) -> Note | None:
        from lore_ls.notes.reader import read_note  # slow to import, and a hook after an edit seldom needs it

        data = self._git.read_file(commit, path)
        try:
            return None if data is None else read_note(data, basename(path))
        except InvalidNoteError:
            return None

    @cached_property
    def _shallow_boundary(self) -> list[str]:
        return self._roots.checkout.shallow_boundary() if self._roots.checkout else []


def anchor_of(entry: NoteEntry) -> Anchor:
    place = entry.place
    anchor = load_anchor(replace(Anchor(**vars(place.bare())), path=entry.stored_path), place.anchor)
    return load_range_anchor(anchor, place.range_anchor)


def store_text(blob: str, data: bytes) -> None:
    if _load_text(blob) is None:
        with suppress(OSError):
            _text_file(blob).parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            _text_file(blob).write_bytes(zlib.compress(data))


def _place_key(place: StoredPlace) -> tuple[object, ...]:
    """Returns what ties a note to its code. Lore's extension updates `line` and `symbol` as the same code moves."""
    typed_end = None if place.range_anchor else place.end_snippet or place.end_line
    return (place.path, place.anchor, place.snippet or (place.symbol, place.line), typed_end)


def _load_text(blob: str) -> bytes | None:
    """Returns the stored text whose blob id starts with `blob`. A half-written copy counts as missing."""
    try:
        data = zlib.decompress(_text_file(blob).read_bytes())
    except (OSError, zlib.error):
        return None
    return data if hash_blob(data).startswith(blob) else None


def _text_file(blob: str) -> Path:
    return cache_folder() / "texts" / blob
