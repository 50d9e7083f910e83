"""Serves crewlore's claims from crewlore's own file. A note file or a tombstone with the same id hides a claim."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lore_ls.disk.roots import FORGOTTEN, NoteFolder, real_path
from lore_ls.disk.stat_keys import stat_key_of
from lore_ls.errors import LoreError
from lore_ls.index.catalogue import Catalogue
from lore_ls.notes.crewlore import CLAIMS, CONFLICTS, CORRECTIONS, CrewloreRow, read_rows
from lore_ls.notes.model import Note
from lore_ls.text.hashes import hash_repr
from lore_ls.text.paths import ROOT, RepoPath, basename, is_within, lineage, relative_to, repo_path
from lore_ls.text.place import Place


class CrewlorePaths:
    """Maps the free text of crewlore's `scope` field to files and folders, relative to the `.lore/`'s folder."""

    def __init__(self, listing: Collection[RepoPath], base: RepoPath) -> None:
        self.files = {relative_to(path, base) for path in listing if is_within(path, base)}
        self._by_name: dict[str, set[RepoPath]] = {}
        for path in {above for file in self.files for above in lineage(file)}:
            self._by_name.setdefault(basename(path), set()).add(path)

    def find_paths(self, crewlore_scope: str) -> list[RepoPath]:
        """Returns the paths that the text names. A model wrote it, so it may be a path's end, a pattern, or no path."""
        found = []
        for part in crewlore_scope.split(","):
            with suppress(LoreError):
                text = part.partition(":")[0].strip(" `")
                path = repo_path(text.partition("*")[0].rpartition("/")[0] if "*" in text else text)
                namesakes = self._by_name.get(basename(path), set())
                ends = [path] if path in namesakes else [one for one in namesakes if one.endswith(f"/{path}")]
                is_path = " " not in path and ("/" in text or "." in basename(path))
                found += ends if len(ends) == 1 else [path] if is_path else []
        return [path for path in found if path in self._by_name.get(basename(path), ())] or found[:1]

    def make_note(self, row: CrewloreRow) -> Note:
        """Returns the claim as a note on the deepest path that holds all the paths that it names."""
        first, *others = self.find_paths(row.scope) or [ROOT]
        path = next(above for above in reversed(lineage(first)) if all(is_within(one, above) for one in others))
        is_folder = path != ROOT and path not in self.files and path in self._by_name.get(basename(path), ())
        return replace(row.note, place=Place(path, is_folder=is_folder))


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
