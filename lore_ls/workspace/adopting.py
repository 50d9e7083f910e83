"""Giving a row of crewlore's a note file of its own, on the code that it quotes or names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from lore_ls.anchor.stored import stored_form
from lore_ls.errors import LoreError
from lore_ls.index.catalogue import Entry
from lore_ls.notes import store
from lore_ls.notes.claim import Claim, statement_of
from lore_ls.notes.model import Note, Scope
from lore_ls.notes.writer import note_bytes
from lore_ls.syntax.source import Source
from lore_ls.text.paths import RepoPath, is_within, join, relative_to
from lore_ls.workspace.anchoring import anchor_at
from lore_ls.workspace.moment import Moment
from lore_ls.workspace.writing import prepared_folder

# A shorter line, such as `return False`, may stand once in a file by chance.
_MIN_QUOTED_CHARACTERS = 20
_CODE = re.compile(r"[=({\[]")
_SPAN = re.compile(r"`([^`\n]+)`")
# A plain word names a symbol only where it is marked as code.
_NAME = re.compile(r"(?<=`)[\w.]+(?=`)|[\w.]*\w(?=\()|[\w.]*(?:_|[a-z][A-Z]|\w\.\w)[\w.]*")


def with_own_file(now: Moment, entry: Entry) -> Entry:
    """The entry itself, unless it is a row: crewlore's file is never rewritten, so a change goes to a copy."""
    if not entry.is_row:
        return entry
    note = entry.note
    if entry.placed and entry.placed.placement == "path" and is_within(entry.placed.path, entry.base):
        note = replace(note, path=relative_to(entry.placed.path, entry.base))
    file = store_note(now, anchor_row(now, note, entry.base, [note.path]), "team", entry.base)
    now.workspace.note_folders.read_now(now.catalogue, now.workspace.roots.folder_for("team", entry.base), [file.name])
    if adopted := now.catalogue.at_file(file):
        return adopted
    raise LoreError(f"{file} has just been moved by someone else; look at it and try again")


def store_note(now: Moment, note: Note, scope: Scope, base: RepoPath) -> Path:
    siblings = [now.workspace.roots.folder_for(other, base).folder for other in ("team", "personal")]
    return store.create(prepared_folder(now, scope, base).folder, note.title, note_bytes(note), avoid=siblings)


def anchor_row(now: Moment, note: Note, base: RepoPath, files: Sequence[RepoPath]) -> Note:
    sources = [source for file in files if (source := now.files.source(join(base, file)))]
    path, line = next(_places(note, sources), (join(base, note.path), None))
    if path == base or not now.files.kind(path):
        return note
    anchor = anchor_at(now, path, line)
    note = replace(note, path=relative_to(path, base), is_folder=anchor.is_folder, anchor=stored_form(anchor))
    return replace(note, symbol=anchor.symbol, line=anchor.line, snippet=anchor.snippet)


def _places(note: Note, sources: Sequence[Source]) -> Iterator[tuple[RepoPath, int | None]]:
    """Quoted code that stands once in the files, then each symbol that the claim names and they declare once."""
    claim = note.claim or Claim()
    quotes = [citation.quote for citation in claim.citations]
    for text in (text for quote in quotes for text in (*quote.split("\n"), *_SPAN.findall(quote))):
        code = _squeezed(text.strip().lstrip("+-"))
        if len(code) >= _MIN_QUOTED_CHARACTERS and _CODE.search(code):
            found = [(one.path, n) for one in sources for n, line in enumerate(one.lines, 1) if _squeezed(line) == code]
            yield from found if len(found) == 1 else []
    # The topic names what the claim is about, where the statement also names things in passing.
    for name in _NAME.findall(" ".join([*claim.cues, statement_of(note.title, note.body)])):
        found = [(one.path, symbol.line) for one in sources for symbol in one.outline.named(name.strip("."))]
        yield from found if len(found) == 1 else []


def _squeezed(text: str) -> str:
    return "".join(text.split())
