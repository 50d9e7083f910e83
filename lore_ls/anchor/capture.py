"""Describing a place well enough to find it again without the file as it was."""

from collections.abc import Iterable
from dataclasses import replace

from lore_ls.anchor.freshness import fingerprint
from lore_ls.anchor.model import Anchor, Files
from lore_ls.anchor.paths import file_sample, folder_sample, lookalikes
from lore_ls.anchor.rows import rows_of, snippet_of
from lore_ls.anchor.stored import BLOB_DIGITS
from lore_ls.anchor.subject import SAMPLE_SIZE, is_words_at, subject_at
from lore_ls.anchor.twins import file_mark, twins_of
from lore_ls.anchor.words import sample
from lore_ls.syntax.source import Source
from lore_ls.text.paths import ROOT, RepoPath

# Each costs two bytes in the stored anchor.
_MAX_TWIN_FILES = 20


def capture_line(source: Source, line: int, also_in: Iterable[RepoPath] = ()) -> Anchor:
    """The anchor of a line that is not blank. `also_in` are the other files that hold the same line."""
    is_words = is_words_at(source, line)
    rows, subject = rows_of(source, is_words), subject_at(source, line, is_words)
    row = rows.at_line(line)
    assert subject and row is not None
    symbol = source.outline.symbol_at(line)
    return Anchor(
        path=source.path,
        symbol=symbol.qualified if symbol else None,
        line=line,
        snippet=snippet_of(source.line(line)),
        blob=source.blob[:BLOB_DIGITS],
        fingerprint=fingerprint(source, line),
        role=subject.role,
        before=subject.before,
        after=subject.after,
        sample=sample(subject.body, SAMPLE_SIZE),
        copies=subject.copies,
        twins=twins_of(source, rows, row),
        twin_files=_hashed(also_in, source.path),
    )


def capture_path(files: Files, path: RepoPath) -> Anchor:
    """The anchor of a whole file or folder."""
    if path == ROOT:
        return Anchor(path, is_folder=True)
    if files.kind(path) == "folder":
        anchor = Anchor(path, is_folder=True, sample=folder_sample(files, path))
    else:
        anchor = Anchor(path, blob=(files.blob(path) or "")[:BLOB_DIGITS], sample=file_sample(files.source(path)))
    return replace(anchor, twin_files=_hashed(lookalikes(anchor, files), path))


def _hashed(paths: Iterable[RepoPath], home: RepoPath) -> str:
    """Those nearest to the note's own file first, in case there are too many."""

    def distance(path: RepoPath) -> tuple[bool, int]:
        shared = len(set(path.split("/")) & set(home.split("/")))
        return path.rpartition(".")[2] != home.rpartition(".")[2], -shared

    others = sorted((path for path in paths if path != home), key=distance)
    return "".join(list(dict.fromkeys(file_mark(path, home) for path in others))[:_MAX_TWIN_FILES])
