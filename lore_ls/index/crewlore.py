"""Serves crewlore's claims from crewlore's own file. A note file or a tombstone with the same id hides a claim."""

import posixpath
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lore_ls.disk.roots import FORGOTTEN, NoteFolder, real_path
from lore_ls.disk.stat_keys import stat_key_of
from lore_ls.errors import LoreError
from lore_ls.index.catalogue import Catalogue
from lore_ls.notes.crewlore import CLAIMS, CONFLICTS, CORRECTIONS, CrewloreRow, read_rows
from lore_ls.notes.model import Note, StoredPlace
from lore_ls.text.globs import check_glob, split_glob
from lore_ls.text.hashes import hash_repr
from lore_ls.text.paths import ROOT, RepoPath, basename, is_within, lineage, relative_to, repo_path
from lore_ls.text.place import MAX_PLACES, Place

# A comma between braces belongs to a glob.
_SEPARATOR = r",(?![^{}]{0,200}\})"
_RANGE = r"L?([0-9]{1,9})-L?([0-9]{1,9})"


class CrewlorePaths:
    """Maps the free text of crewlore's `scope` field to places, relative to the `.lore/`'s folder."""

    def __init__(self, listing: Collection[RepoPath], base: RepoPath) -> None:
        self.files = {relative_to(path, base) for path in listing if is_within(path, base)}
        self._by_name: dict[str, set[RepoPath]] = {}
        for path in {above for file in self.files for above in lineage(file)}:
            self._by_name.setdefault(basename(path), set()).add(path)

    def find_places(self, crewlore_scope: str) -> list[Place]:
        """Returns the places that the text names, with any range as it was typed."""
        found = []
        for part in re.split(_SEPARATOR, crewlore_scope):
            text, _, rest = part.partition(":")
            lines = re.fullmatch(_RANGE, rest.strip(" `"))
            with suppress(LoreError):
                if place := self._find_place(text.strip(" `")):
                    found.append(replace(place, line=int(lines[1]), end_line=int(lines[2])) if lines else place)
        return [one for one in found if one.path in self._by_name.get(basename(one.path), ())] or found[:1]

    def make_note(self, row: CrewloreRow) -> Note:
        """Returns the claim as a note on its files, folders and globs. Line numbers may be stale, so it has none."""
        places = list(dict.fromkeys(replace(one, line=None, end_line=None) for one in self.find_places(row.scope)))
        if len(places) > MAX_PLACES:
            path = RepoPath(posixpath.commonpath([one.path for one in places]) or ROOT)
            places = [Place(path, is_folder=path != ROOT)]
        first, *others = places or [Place()]
        return replace(row.note, place=first, also=tuple(StoredPlace(**vars(one)) for one in others))

    def _find_place(self, text: str) -> Place | None:
        """Finds one place. A model wrote the text, so it may be a path's end, a loose pattern, or no path."""
        folder, glob = split_glob(text) if re.search(r"\*|\{.*,", text) else (text, "")
        path = repo_path(folder)
        namesakes = self._by_name.get(basename(path), set())
        ends = [path] if path in namesakes else [one for one in namesakes if one.endswith(f"/{path}")]
        if len(ends) != 1:
            return Place(path) if " " not in path and ("/" in text or "." in basename(path)) else None
        whole = Place(ends[0], is_folder=ends[0] != ROOT and ends[0] not in self.files)
        if glob.strip("*/"):
            # A pattern without a slash, such as `*.py`, is meant for every folder.
            matching = replace(whole, match=check_glob(glob if "/" in text else f"**/{glob}"))
            return matching if any(map(matching.glob_covers, self.files)) else whole
        return whole


def read_crewlore_file(file: Path, within: Path | None) -> tuple[list[CrewloreRow], dict[int, str]]:
    """Reads the claims, with the conflicts and corrections beside them. No symlink may lead outside `within`."""
    contents = []
    for one in (file, file.with_name(CONFLICTS), file.with_name(CORRECTIONS)):
        if within and not real_path(one).is_relative_to(within):
            return [], {1: f"{one.name} is a symlink that leads outside {within}; put the file itself in its place"}
        try:
            contents.append(one.read_bytes() if one.is_file() else b"")
        except OSError as error:
            return [], {1: f"{one.name} cannot be read ({error.strerror}); check its permissions"}
    return read_rows(*contents)


def sync_claims(
    catalogue: Catalogue,
    folder: NoteFolder,
    notes: Sequence[NoteFolder],
    listing: Collection[RepoPath],
    forgotten_ids: Callable[[], Collection[str]],
) -> None:
    """Reloads the folder's claims if their files, the notes, the tombstones or the listing have changed."""
    watched = [folder.folder / name for name in (CLAIMS, CONFLICTS, CORRECTIONS)]
    watched += [folder.folder.with_name(FORGOTTEN), *(one.folder for one in notes)]
    stat_keys = [stat_key_of(path) for path in watched]
    cache_key = None if None in stat_keys else hash_repr([stat_keys, *listing], 24)
    if cache_key and cache_key == catalogue.stored_stat_key(folder, CLAIMS):
        return
    from lore_ls.index import load  # slow to import, and a hook does not need it while nothing changes

    forgotten = forgotten_ids()
    found, problems = read_crewlore_file(folder.folder / CLAIMS, folder.within)
    paths = CrewlorePaths(listing, folder.base)
    kept = [row for row in found if row.note.id not in forgotten and not catalogue.has_file_for(row.note.id)]
    load.store_crewlore_claims(catalogue, folder, CLAIMS, cache_key, [paths.make_note(row) for row in kept], problems)
