"""Builds anchors, which describe a place well enough to find it again without the old version of the file."""

from collections.abc import Iterable
from dataclasses import replace

from lore_ls.anchor.freshness import compute_fingerprint
from lore_ls.anchor.line_profile import SAMPLE_SIZE, has_words_role, profile_line
from lore_ls.anchor.line_table import cut_snippet, get_table
from lore_ls.anchor.model import Anchor, Files
from lore_ls.anchor.paths import find_similar_paths, sample_file, sample_folder
from lore_ls.anchor.stored import BLOB_DIGITS
from lore_ls.anchor.twins import find_twins, hash_file_name
from lore_ls.anchor.words import take_sample
from lore_ls.syntax.source import Source
from lore_ls.text.paths import ROOT, RepoPath

# Each costs two bytes in the stored anchor.
_MAX_TWIN_FILES = 20


def capture_line(source: Source, line: int, also_in: Iterable[RepoPath] = ()) -> Anchor:
    """Returns the anchor of a line that is not blank. `also_in` are the other files that hold the same line."""
    is_words = has_words_role(source, line)
    table, noted = get_table(source, is_words), profile_line(source, line, is_words)
    row = table.row_at_line(line)
    assert noted and row is not None
    return Anchor(
        path=source.path,
        symbol=source.outline.name_at(line),
        line=line,
        snippet=cut_snippet(source.line(line)),
        blob=source.blob[:BLOB_DIGITS],
        fingerprint=compute_fingerprint(source, line),
        role=noted.role,
        before=noted.before,
        after=noted.after,
        sample=take_sample(noted.body, SAMPLE_SIZE),
        copies=noted.copies,
        twins=find_twins(source, table, row),
        twin_files=_hash_twin_files(also_in, source.path),
    )


def capture_path(files: Files, path: RepoPath) -> Anchor:
    """Returns the anchor of a whole file or folder."""
    if path == ROOT:
        return Anchor(path, is_folder=True)
    if files.kind(path) == "folder":
        anchor = Anchor(path, is_folder=True, sample=sample_folder(files, path))
    else:
        anchor = Anchor(path, blob=(files.blob(path) or "")[:BLOB_DIGITS], sample=sample_file(files.source(path)))
    return replace(anchor, twin_files=_hash_twin_files(find_similar_paths(anchor, files), path))


def _hash_twin_files(paths: Iterable[RepoPath], home: RepoPath) -> str:
    """Hashes the names of the other files, keeping those nearest to `home` if there are too many."""

    def distance(path: RepoPath) -> tuple[bool, int]:
        shared = len(set(path.split("/")) & set(home.split("/")))
        return path.rpartition(".")[2] != home.rpartition(".")[2], -shared

    others = sorted((path for path in paths if path != home), key=distance)
    return "".join(list(dict.fromkeys(hash_file_name(path, home) for path in others))[:_MAX_TWIN_FILES])
