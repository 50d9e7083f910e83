"""Writes the book: one page with the team's notes and claims."""

from collections.abc import Callable
from dataclasses import replace

from lore_ls.disk.roots import LORE, require_inside
from lore_ls.errors import LoreError
from lore_ls.index.placements import notes_applying_to, one_per_note
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes import store
from lore_ls.text.lines import normalize_newlines
from lore_ls.workspace import reads
from lore_ls.workspace.records import BOOK_MARK, Record
from lore_ls.workspace.workspace import Workspace, operation


@operation
def _list_records(snap: Snapshot) -> list[Record]:
    """Returns the team's open records, the same in every clone. Agents read the book, so withheld claims stay out."""
    found = []
    for entry, placed in one_per_note(notes_applying_to(snap, [snap.roots.locate(snap.roots.root)], and_inside=True)):
        if entry.scope == "team" and entry.note.status == "open":
            found.append(replace(reads.make_record(snap, entry, placed), status="open"))
    found = [one for one in found if not (one.claim and one.claim.is_withheld)]
    ids = {one.id for one in found}
    return [_keep_rivals_among(one, ids) for one in found]


def update_book(
    workspace: Workspace, format_book: Callable[[list[Record]], str], check: bool, overwrite: bool
) -> tuple[str, bool]:
    """Writes the book if it is out of date, or with `check` raises. Returns its file, and whether that changed."""
    file = workspace.root / LORE / "knowledge" / "README.md"
    require_inside(file, workspace.roots.top)
    shown, text = workspace.roots.display_file(file), format_book(_list_records(workspace))
    old = normalize_newlines(file.read_bytes().decode("utf-8-sig", "replace")) if file.exists() else ""
    if old == text:
        return shown, False
    if check:
        raise LoreError(f"{shown} is out of date; run `lore-ls book` and commit it")
    if old.strip() and not old.startswith(BOOK_MARK) and not overwrite:
        raise LoreError(
            f"{shown} was written by another tool or by hand, and is left as it is; give --overwrite to replace it"
        )
    store.put(file, text.encode())
    return shown, True


def _keep_rivals_among(one: Record, ids: set[str]) -> Record:
    if one.standing is None:
        return one
    rivals = tuple(rival for rival in one.standing.rivals if rival.id in ids)
    return replace(one, standing=replace(one.standing, rivals=rivals))
