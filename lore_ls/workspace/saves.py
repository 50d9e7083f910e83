"""Repairs what an editor saves from a note's tab, after the note was moved or rewritten under that tab.

Texts here have LF line endings and no byte order mark. Each write fails if its file has changed since it was read.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lore_ls.errors import LoreError
from lore_ls.index.placements import refresh
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes import store
from lore_ls.notes.layout import read_layout
from lore_ls.notes.merging import parse_text
from lore_ls.notes.names import derive_id
from lore_ls.workspace.edits import locks_folder
from lore_ls.workspace.workspace import operation


@operation
def find_successor(snap: Snapshot, file: Path, text: str) -> Path | None:
    """Returns the one other file with the note that `file` held as `text`. Without a stored id, its words tell."""
    refresh(snap)
    if (parsed := parse_text(text, file.name)) is None:
        return None
    note, catalogue = parsed.note, snap.catalogue
    found = catalogue.entries_by_ids([note.id])
    if note.id == derive_id(file.name):
        titled = (number for number, title, _ in catalogue.open_titles() if title == note.title)
        found += [one for number in list(titled) for one in catalogue.entries_by_number(number)]
        # A namesake in another package has the same id.
        found = [one for one in found if (one.note.title, one.note.body) == (note.title, note.body)]
    files = {one.file for one in found if not one.is_crewlore} - {file}
    return files.pop() if len(files) == 1 else None


def replace_text(file: Path, old: str, new: str) -> None:
    """Rewrites a note that has the text `old`, in its encoding and with its line endings."""
    data = _read_if_same(file, old)
    layout = read_layout(data)
    text = new.replace("\n", "\r\n") if "\r\n" in layout.text else new
    try:
        written = layout.encode(text)
    except UnicodeEncodeError:
        written = text.encode(errors="replace")
    store.replace(file, data, written, locks_folder())


def delete_if_same(file: Path, text: str) -> bool:
    with suppress(LoreError, OSError):
        _read_if_same(file, text)
        store.retry_while_busy(file.unlink)
        return True
    return False


@contextmanager
def lend_copy(moved: Path, old: Path) -> Iterator[None]:
    """Has a moved note at its old path too, for an editor to rename: none renames a tab whose file is missing."""
    data = store.read_file(moved, Path(moved.anchor))
    with old.open("xb") as stream:
        stream.write(data)
    try:
        yield
    finally:
        with suppress(OSError):
            if moved.exists() and old.read_bytes() == data:
                old.unlink()


def _read_if_same(file: Path, text: str) -> bytes:
    data = store.read_file(file, Path(file.anchor))
    if "\n".join(read_layout(data).lines) != text:
        raise LoreError(f"{file} has changed again, so it was left as it is; save the note once more")
    return data
