"""Three views of a repository's files for the resolver: on disk, with unsaved buffers on top, and in a commit."""

from __future__ import annotations

import os
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, cached_property, lru_cache
from pathlib import Path
from stat import S_ISDIR, S_ISLNK, S_ISREG
from typing import TYPE_CHECKING, Literal
from weakref import WeakValueDictionary

from lore_ls.disk.decoding import explain_misreading
from lore_ls.disk.real_names import RealNames, spell_path
from lore_ls.disk.stat_keys import FOLDER, MISSING, FileState, stat_key
from lore_ls.text.encoding import LATIN_1, read_source
from lore_ls.text.lines import hash_blob
from lore_ls.text.paths import ROOT, Paths, RepoPath, basename, folders_above, join, parent

# These are slow to import, and a hook may only want the stat key of a symlink.
if TYPE_CHECKING:
    from lore_ls.git.commands import Git
    from lore_ls.git.files import Entry
    from lore_ls.syntax.source import Source

# A larger file takes notes on the whole file, not on its lines.
MAX_SOURCE_BYTES = 16_000_000
MAX_SOURCE_LINES = 300_000
# Parsed files are cached up to this much text. Their trees take some thirty times as much memory.
_CACHED_CHARACTERS = 2_000_000
_CACHED_BLOBS = 16
_SAMPLED_LINES = 40
# A line that more files hold is boilerplate.
_RARE_HOLDERS = 20
# Outside git there is no ignore file, so a walk skips these folders of tools and dependencies.
SKIPPED_FOLDERS = frozenset({".git", ".hg", ".svn", ".lore", ".tox", ".cache", "node_modules", "__pycache__"})


class SourceCache:
    """An LRU cache of sources by path and version, so that an unchanged file is not parsed again."""

    def __init__(self) -> None:
        self._sources: OrderedDict[tuple[RepoPath, str], Source] = OrderedDict()
        self._by_text: WeakValueDictionary[tuple[RepoPath, str, str], Source] = WeakValueDictionary()
        """One text has many versions: a stat key, a blob id and each commit that holds it."""
        self._characters = 0
        self.encoding = LATIN_1

    def set_encoding(self, encoding: str) -> None:
        """Sets the encoding of the files that are not Unicode."""
        if encoding != self.encoding:
            self._sources, self._characters, self.encoding = OrderedDict(), 0, encoding

    def get(self, path: RepoPath, version: str, read: Callable[[], bytes | None]) -> Source | None:
        if source := self._sources.get((path, version)):
            self._sources.move_to_end((path, version))
            return source
        from lore_ls.syntax.source import Source

        data = read()
        found = None if data is None or len(data) > MAX_SOURCE_BYTES else read_source(data, self.encoding)
        if found is None or _is_too_large(found[1]):
            return None
        encoding, text = found
        while self._characters > _CACHED_CHARACTERS:
            self._characters -= len(self._sources.popitem(last=False)[1].text)
        new = Source(path, text, None, encoding if encoding == self.encoding else LATIN_1)
        source = self._sources[path, version] = self.share(new)
        self._characters += len(source.text)
        return source

    def share(self, source: Source) -> Source:
        """Returns the one source that stands for this text, so that it is parsed and kept once."""
        return self._by_text.setdefault((source.path, source.text, source.encoding), source)

    def forget(self, path: RepoPath) -> None:
        for key in [key for key in self._sources if key[0] == path]:
            self._characters -= len(self._sources.pop(key).text)

    def parsed_paths(self) -> set[RepoPath]:
        return {path for (path, _), source in self._sources.items() if "tree" in vars(source)}


class DiskFiles:
    """The files on disk, by their real names. It stats each path once, so an instance is valid for one snapshot."""

    def __init__(self, top: Path, paths: Callable[[], Paths], sources: SourceCache, encoding: str = LATIN_1) -> None:
        self._top, self._paths, self._sources = str(top), paths, sources
        sources.set_encoding(encoding)
        self._stats: dict[RepoPath, os.stat_result | None] = {}
        self._versions: dict[RepoPath, str | None] = {}
        self._holders: dict[str, list[RepoPath]] = {}
        self._names = RealNames()
        self._respelt: dict[RepoPath, RepoPath] = {}
        """The real paths of those whose last name opens a file that is spelt otherwise."""

    def paths(self) -> Paths:
        return self._paths()

    def kind(self, path: RepoPath) -> Literal["file", "folder"] | None:
        stat = self._stat(path)
        mode = stat.st_mode if stat else 0
        return "file" if S_ISREG(mode) else "folder" if S_ISDIR(mode) else None

    def respell(self, path: RepoPath) -> RepoPath:
        """Returns the path with real names, as far as it exists. Git keeps a name that was changed only in case."""
        if path == ROOT or self._stat(path):
            return path
        path = join(self.respell(parent(path)), RepoPath(basename(path)))
        return path if self._stat(path) else self._respelt.get(path, path)

    def has_files_in(self, path: RepoPath) -> bool:
        return self.kind(path) == "folder" and (path == ROOT or any(self._walk(path)))

    def source(self, path: RepoPath) -> Source | None:
        version = self.version(path)
        return self._sources.get(path, version, lambda: self.read(path)) if version else None

    def blob(self, path: RepoPath) -> str | None:
        if source := self.source(path):
            return source.blob
        return self._hash_bytes(path) if self.kind(path) == "file" else None

    def version(self, path: RepoPath) -> str | None:
        if path not in self._versions:
            is_file = self.kind(path) == "file"
            self._versions[path] = (self.stat_key(path) or self._hash_bytes(path)) if is_file else None
        return self._versions[path]

    def stat_key(self, path: RepoPath) -> str | None:
        stat = self._stat(path)
        if stat and self.kind(path) == "file":
            return stat_key(stat)
        return FOLDER if self.has_files_in(path) else "empty" if stat else MISSING

    def has_blob(self, path: RepoPath, blob: str | None) -> bool:
        """Returns whether git would give the file's bytes this blob id."""
        return blob is not None and self.kind(path) == "file" and self._hash_bytes(path) == blob

    def read(self, path: RepoPath) -> bytes | None:
        try:
            with open(os.path.join(self._top, path), "rb") as file:
                # A limit allocates that many bytes, which takes longer than reading a usual file.
                return file.read(MAX_SOURCE_BYTES + 1 if os.fstat(file.fileno()).st_size > MAX_SOURCE_BYTES else -1)
        except OSError:
            return None

    def reread(self, stored: Source | None) -> Source | None:
        """Returns a text that was stored while its file was read as Latin-1, as that file is read now."""
        from lore_ls.syntax.source import Source

        is_set = self._sources.encoding != LATIN_1
        if is_set and stored and (today := self.source(stored.path)) and today.encoding != stored.encoding:
            return Source(stored.path, today.reread(stored.text), None, today.encoding)
        return stored

    def explain_misreading(self, path: RepoPath, shown: str | None = None) -> str | None:
        """Says why the file's text may be garbled, if it may be. `shown` is its text in an editor."""
        data = self.read(path) if self.kind(path) == "file" else None
        return explain_misreading(Path(self._top), path, data, shown) if data and not data.isascii() else None

    def read_state(self, path: RepoPath) -> FileState:
        return FileState(path, self.stat_key(path), self.blob(path) or self.stat_key(path))

    def find_files_containing(self, text: str, git: Git) -> list[RepoPath]:
        if text in self._holders:
            return self._holders[text]
        if (found := git.find_files_containing(text)) is not None:
            return list(filter(is_annotatable, map(self.respell, found)))
        wanted = text.encode(errors="replace")
        return [path for path in self.paths() if wanted in (self.read(path) or b"")]

    def find_files_with_lines(self, lines: Collection[str]) -> dict[str, list[RepoPath]]:
        """Finds the files that have each of many lines, indentation aside, in one pass.

        `find_files_containing` then answers from this, instead of searching every file again for each line.
        """
        found: dict[bytes, list[RepoPath]] = {line.encode(errors="replace"): [] for line in lines}
        for path in self.paths() if found else ():
            data = self.read(path) if self.kind(path) == "file" else None
            for line in found.keys() & map(bytes.strip, (data or b"").splitlines()):
                found[line].append(path)
        self._holders |= {line: found[line.encode(errors="replace")] for line in lines}
        return self._holders

    def narrow_to_like(self, source: Source) -> DiskFiles | None:
        """Returns only the files that share a rare line with this one, if its `sample_lines` have been searched for."""
        lines = sample_lines(source)
        if not lines or not all(line in self._holders for line in lines):
            return None
        rare = (self._holders[line] for line in lines if len(self._holders[line]) <= _RARE_HOLDERS)
        paths = Paths([source.path, *(path for holders in rare for path in holders)])
        return DiskFiles(Path(self._top), lambda: paths, self._sources, self._sources.encoding)

    def _walk(self, start: RepoPath) -> Iterator[RepoPath]:
        for folder, folders, names in os.walk(os.path.join(self._top, start)):
            folders[:] = [] if "pyvenv.cfg" in names else sorted(set(folders) - SKIPPED_FOLDERS)
            prefix = os.path.relpath(folder, self._top).replace(os.sep, "/")
            yield from (join(RepoPath(prefix), RepoPath(name)) for name in names if not _is_finder_file(name))

    def _stat(self, path: RepoPath) -> os.stat_result | None:
        """Returns None for a path that is missing or misspelt, or lies behind a symlink that leaves the repository."""
        if path not in self._stats:
            file = os.path.join(self._top, path)
            try:
                stat = os.lstat(file) if path == ROOT or self._stat(parent(path)) else None
                if stat and (real := self._find_real_name(path)) != basename(path):
                    stat, self._respelt[path] = None, join(parent(path), RepoPath(real))
                if stat and (S_ISLNK(stat.st_mode) or _is_junction(stat)):
                    target = spell_path(os.path.realpath(file), os.path.join(self._top, ""))
                    stat = os.stat(file) if Path(target).is_relative_to(self._top) else None
            except (OSError, ValueError):
                stat = None
            self._stats[path] = stat
        return self._stats[path]

    def _find_real_name(self, path: RepoPath) -> str:
        folder, _, name = path.rpartition("/")
        return self._names.find(f"{self._top}/{folder}", name)

    def _hash_bytes(self, path: RepoPath) -> str:
        return hash_blob(self.read(path) or b"")


class BufferedFiles:
    """The files on disk with an editor's unsaved text on top."""

    def __init__(self, disk: DiskFiles, buffers: Mapping[RepoPath, Source]) -> None:
        self._disk, self._buffers = disk, buffers

    def paths(self) -> Collection[RepoPath]:
        return self._paths

    @cached_property
    def _paths(self) -> Paths:
        listed = self._disk.paths()
        others = [path for path in self._buffers if path not in listed and is_annotatable(path)]
        return Paths([*listed, *others]) if others else listed

    def kind(self, path: RepoPath) -> Literal["file", "folder"] | None:
        return "file" if path in self._buffers else self._disk.kind(path)

    def has_files_in(self, path: RepoPath) -> bool:
        return self._disk.has_files_in(path)

    def source(self, path: RepoPath) -> Source | None:
        if buffer := self._buffers.get(path):
            return None if _is_too_large(buffer.text) else buffer
        return self._disk.source(path)

    def blob(self, path: RepoPath) -> str | None:
        return self._buffers[path].blob if path in self._buffers else self._disk.blob(path)

    def version(self, path: RepoPath) -> str | None:
        return self._buffers[path].blob if path in self._buffers else self._disk.version(path)


class CommitFiles:
    def __init__(
        self, git: Git, commit: str, sources: SourceCache, today: DiskFiles, unsaved: Collection[RepoPath]
    ) -> None:
        self.commit, self._git, self._sources, self._today, self._unsaved = commit, git, sources, today, unsaved
        self._data = lru_cache(_CACHED_BLOBS)(self._read)
        self.differs = cache(self._differs)
        """Tells whether a file on disk is among `changed`, at less cost when only a few are asked about."""

    def paths(self) -> Collection[RepoPath]:
        return self._blobs

    def kind(self, path: RepoPath) -> Literal["file", "folder"] | None:
        return "file" if path in self._blobs else "folder" if path in self._folders else None

    def has_files_in(self, path: RepoPath) -> bool:
        return path in self._folders

    def source(self, path: RepoPath) -> Source | None:
        return self._sources.get(path, self.commit, lambda: self._data(path))

    def blob(self, path: RepoPath) -> str | None:
        return self._blobs.get(path)

    version = blob

    def changed(self) -> Collection[RepoPath]:
        return self._changed

    def find_namesakes(self, path: RepoPath) -> list[RepoPath]:
        return self._paths.find_namesakes(path)

    def has_file(self, path: RepoPath) -> bool:
        """Checks for one file without listing the commit's files, as `kind` must."""
        return self._data(path) is not None

    def _read(self, path: RepoPath) -> bytes | None:
        return self._git.read_file(self.commit, path)

    def _differs(self, path: RepoPath) -> bool:
        then, today = self._data(path), self._today.read(path)
        if then is None or today is None or then == today:
            return then != today
        old, new = self.source(path), self._today.source(path)
        # Git may convert line endings and encodings.
        return not (old and new) or old.text != new.text or path in self._changed

    @cached_property
    def _blobs(self) -> dict[RepoPath, str]:
        return {path: entry.id for path, entry in self._entries.items() if not entry.is_submodule}

    @cached_property
    def _paths(self) -> Paths:
        return Paths(self._entries)

    @cached_property
    def submodules(self) -> set[RepoPath]:
        return self._entries.keys() - self._blobs.keys()

    @cached_property
    def _entries(self) -> dict[RepoPath, Entry]:
        return {path: entry for path, entry in self._git.files_at(self.commit).items() if is_annotatable(path)}

    @cached_property
    def _folders(self) -> set[RepoPath]:
        return folders_above(self._entries) | self.submodules | {ROOT}

    @cached_property
    def _changed(self) -> set[RepoPath]:
        # Git also lists a file that was only written again, until something refreshes its index.
        listed = self._git.changed_since(self.commit, unless=self._today.has_blob)
        untracked = (path for path in self._git.untracked if not self._today.has_blob(path, self.blob(path)))
        changed = {*listed, *untracked}
        return {*changed, *map(self._today.respell, changed), *self._unsaved}


def sample_lines(source: Source) -> list[str]:
    """Returns some lines from all over the file. One that has much of its text will have some of them."""
    lines = [line for line in map(str.strip, source.lines) if line]
    return lines[:: max(1, len(lines) // _SAMPLED_LINES)]


def is_annotatable(path: RepoPath) -> bool:
    """Returns whether a note can be on this path. Not in `.lore/`: notes quote code, so it would seem to move there."""
    return ".lore" not in path.split("/") and is_unicode(path) and not _is_finder_file(path)


def is_unicode(name: str) -> bool:
    """Returns whether the file name is valid Unicode. SQLite cannot store any other."""
    return name.isascii() or name == name.encode(errors="replace").decode()


def _is_finder_file(path: str) -> bool:
    """Whether macOS made the file for itself: a folder's view settings, or the attributes of the file beside it."""
    return path.endswith(".DS_Store") or "/._" in path or path.startswith("._")


def _is_too_large(text: str) -> bool:
    has_many_lines = len(text) > MAX_SOURCE_LINES and max(text.count("\n"), text.count("\r")) > MAX_SOURCE_LINES
    return has_many_lines or len(text) > MAX_SOURCE_BYTES


def _is_junction(stat: os.stat_result) -> bool:
    return bool(getattr(stat, "st_reparse_tag", 0))
