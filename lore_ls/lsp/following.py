"""Keeps a note's tab with its note, whatever happens to the file, so that nothing typed is lost and one note results.

After a command of this editor's, a moved note's tab is renamed and a rewritten one's unsaved text is merged, both by
workspace edits. A move by anyone else is only announced, since a write then could cross theirs. Whatever the editor
could not do, or was not asked to, is repaired when the tab is saved. Writing is slow to import, so it is imported late.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lore_ls.lsp import edits
from lore_ls.lsp.connection import Connection
from lore_ls.lsp.marks import count_unchanged
from lore_ls.lsp.note_tabs import NoteTab, read_text, to_text
from lore_ls.lsp.open_repo import OpenDocument
from lore_ls.lsp.replies import show_file
from lore_ls.workspace.workspace import Workspace

NOTE_MOVED = "lore-ls/noteMoved"
# An editor that reloads a file, or changes its language, closes it and opens it again.
_REOPEN_SECONDS = 0.1


def list_tabs(connection: Connection) -> list[tuple[OpenDocument, NoteTab]]:
    return [(one, one.tab) for one in connection.repos.documents.values() if one.tab]


@asynccontextmanager
async def writing(connection: Connection) -> AsyncIterator[None]:
    """Surrounds a command that writes notes. The tabs whose notes it moves follow them before it answers."""
    for document, tab in list_tabs(connection):
        tab.look(document.lines)
    present = [tab for _, tab in list_tabs(connection) if not tab.is_gone]
    connection.running_writes += 1
    try:
        yield
    finally:
        connection.running_writes -= 1
        connection.notes_written()
    for document, tab in list_tabs(connection):
        await catch_up(connection, document, tab, may_rename=tab in present)


async def catch_up(connection: Connection, document: OpenDocument, tab: NoteTab, may_rename: bool = False) -> None:
    """Tells the editor what has happened to the note's file, once."""
    if tab.is_following or (connection.running_writes and not may_rename):
        return
    tab.look(document.lines)
    from lore_ls.workspace import saves

    was_gone = tab.is_gone
    run = document.repo.run_indexed if was_gone else document.repo.run
    moved = (
        await run(partial(saves.find_successor, file=document.file, text=tab.base)) if document.repo.is_active else None
    )
    # A tab that is given a new name also opens without a file, and with the text of the note that it showed before.
    if moved and moved not in connection.opened_notes:
        was_gone |= tab.notice_early_move(moved)
    tab.look(document.lines)
    if tab.is_gone != was_gone or tab.is_following:
        return
    if moved and not was_gone:
        tab.copies.add(moved)
    if was_gone:
        moved = None if moved in tab.copies - tab.likely_homes else moved
        tab.moved_to, is_new, tab.announced = moved, tab.announced != [moved], [moved]
        tab.likely_homes.update(filter(None, [moved]))
        if moved and may_rename:
            await _follow(connection, document, tab, moved)
        elif is_new:
            _announce(connection, document, moved)
    elif _takes_versioned_edits(connection) and (theirs := tab.find_rewrite(typed := to_text(document.lines))):
        is_new = theirs != tab.announced and theirs == read_text(document.file)
        # An editor reloads a clean tab by itself, and an edit would make it dirty.
        if is_new and tab.is_dirty(typed):
            tab.announced = theirs
            if changes := _build_merge(connection, document, tab, theirs):
                # The editor may ask its user first, and no update should wait for that.
                connection.start(
                    _update_tab(connection, tab, types.WorkspaceEdit(document_changes=_pin(document, changes)), theirs)
                )


def saved(connection: Connection, document: OpenDocument, tab: NoteTab) -> None:
    """Queues the repair at once, because `:wq` shuts the server down next."""
    typed = to_text(document.lines)
    theirs, base, was_gone = tab.find_rewrite(typed), tab.base, tab.is_gone
    origin = tab.origin
    tab.saved(typed)
    was_draft, finishes = document.file in connection.drafts, not tab.is_autosaved

    def repair(workspace: Workspace) -> Path | None:
        from lore_ls.notes.merging import finish_draft, merge_notes
        from lore_ls.workspace import saves

        moved = saves.find_successor(workspace, document.file, base)
        moved = moved if moved and (moved in tab.likely_homes or (was_gone and moved not in tab.copies)) else None
        other = read_text(moved) if moved else theirs
        merged = typed if other is None else merge_notes(origin if moved else base, typed, other, document.file.name)
        if merged is None:
            tab.base, tab.origin = base, origin  # so that the save which mends the text is repaired
            return None
        if moved and other is not None:
            tab.likely_homes.add(moved)
            saves.replace_text(moved, other, merged)
            saves.delete_if_same(document.file, typed)
        elif (merged := finish_draft(merged, document.file.name, was_draft) if finishes else merged) != typed:
            saves.replace_text(document.file, typed, merged)
        return moved

    async def finish(repaired: "asyncio.Future[Path | None]") -> None:
        moved = await repaired
        connection.notes_written()
        if tab.base != typed and theirs:
            tab.keep_rewrite(theirs)
        if tab.base == typed:
            tab.is_gone, tab.moved_to, tab.announced = bool(moved), moved, moved and [moved]
        if moved and connection.repos.documents.get(document.uri) is document:
            await _follow(connection, document, tab, moved)

    connection.start(finish(document.repo.run(repair)))


def closed(connection: Connection, document: OpenDocument) -> None:
    async def leave() -> None:
        await asyncio.sleep(_REOPEN_SECONDS)
        if connection.repos.document(document.uri) is None:
            leave_draft(connection, document.file)

    if document.file in connection.drafts:
        connection.start(leave())


def leave_draft(connection: Connection, file: Path) -> bool:
    """Deletes a draft of this server's if it is as it was made, and says so. One that was filled in is finished."""
    if (draft := connection.drafts.pop(file, None)) is None:
        return False
    from lore_ls.notes.merging import finish_draft
    from lore_ls.workspace import saves

    if saves.delete_if_same(file, draft.text):
        return True
    if (text := read_text(file)) and (finished := finish_draft(text, file.name, was_draft=True)) != text:
        saves.replace_text(file, text, finished)
    return False


def list_left_drafts(connection: Connection) -> list[Path]:
    """Returns the drafts that the editor has opened, but for those with unsaved text, which it may restore."""
    unsaved = {document.file for document, tab in list_tabs(connection) if tab.is_dirty(to_text(document.lines))}
    return [file for file, draft in connection.drafts.items() if draft.was_opened and file not in unsaved]


async def _follow(connection: Connection, document: OpenDocument, tab: NoteTab, moved: Path) -> None:
    """Renames the tab with its unsaved text, or else shows the new file beside it."""
    from lore_ls.workspace import saves

    theirs, uri = read_text(moved), connection.repos.uris.uri(moved)
    changes = _build_merge(connection, document, tab, theirs) if theirs is not None else None
    if changes is not None and connection.client.renames_files and connection.repos.document(uri) is None:
        rename = types.RenameFile(document.uri, uri, options=types.RenameFileOptions(overwrite=True))
        edit = _pin(document, changes)
        tab.is_following = True
        try:
            with suppress(OSError), saves.lend_copy(moved, document.file):
                if await _apply(connection, types.WorkspaceEdit(document_changes=[*edit, rename]), "Move the note"):
                    return
        finally:
            tab.is_following = False
            connection.notes_written()
    _announce(connection, document, moved)
    await show_file(connection, moved, None, "the note has moved to")


async def _update_tab(connection: Connection, tab: NoteTab, edit: types.WorkspaceEdit, theirs: str) -> None:
    base = tab.base
    if await _apply(connection, edit, "Update the note") and tab.base == base:
        tab.rebase(theirs)


def _announce(connection: Connection, document: OpenDocument, moved: Path | None) -> None:
    if connection.client.wants_note_changes:
        connection.server.protocol.notify(
            NOTE_MOVED, {"from": document.uri, "to": moved and connection.repos.uris.uri(moved)}
        )


def _build_merge(
    connection: Connection, document: OpenDocument, tab: NoteTab, theirs: str
) -> list[types.TextEdit] | None:
    """Returns the edit, if any, that brings another version into the tab. None means that they cannot be merged."""
    from lore_ls.notes.merging import merge_notes

    typed = to_text(document.lines)
    if (merged := merge_notes(tab.base, typed, theirs, document.file.name)) is None or merged == typed:
        return None if merged is None else []
    old, new = edits.split(typed), edits.split(merged)
    head, tail = count_unchanged(old, new)
    head = min(head, len(old) - 1)
    last = len(old) - tail if tail else len(old) - 1
    end = edits.position(document.lines, last, 0 if tail else len(document.lines[-1]), connection.client.encoding)
    text = "".join(new[head : len(new) - tail]).replace("\n", "\r\n" if document.lines[0].endswith("\r\n") else "\n")
    return [types.TextEdit(types.Range(types.Position(head, 0), end), text)]


def _takes_versioned_edits(connection: Connection) -> bool:
    """Without a version, an edit could land in text that was typed since."""
    client = connection.client
    return client.renames_files or (client.applies_edits and client.versions_edits)


def _pin(document: OpenDocument, changes: list[types.TextEdit]) -> list[types.TextDocumentEdit]:
    identifier = types.OptionalVersionedTextDocumentIdentifier(uri=document.uri, version=document.version)
    return [types.TextDocumentEdit(identifier, changes)] if changes else []


async def _apply(connection: Connection, edit: types.WorkspaceEdit, label: str) -> bool:
    with suppress(JsonRpcException):
        return (await connection.server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit, label))).applied
    return False
