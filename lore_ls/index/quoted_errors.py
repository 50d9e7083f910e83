"""Keeps the error texts that each note quotes in its row, and finds the notes for a command's output."""

import json

from lore_ls.index.catalogue import Catalogue, NoteEntry
from lore_ls.index.database import detect_damage
from lore_ls.notes.model import Note
from lore_ls.text.error_texts import Output, list_error_texts


def format_errors(note: Note) -> str | None:
    """Returns the note's `errors` column."""
    prose, quotes = [note.title, note.body], []
    if claim := note.claim:
        prose += [claim.action or "", *(one.text for one in claim.corrections)]
        # An outsider's words must not decide when a claim is shown, either.
        quotes += [*claim.cues, *(one.quote for one in claim.citations if claim.accepted or not one.is_outsider)]
    errors = list_error_texts(prose, quotes) if note.status == "open" else []
    return json.dumps(errors) if errors else None


def find_quoting(catalogue: Catalogue, text: str) -> list[NoteEntry]:
    """Returns the open notes that quote an error in this output, the longest quote first."""
    query = f"SELECT number, errors FROM notes WHERE errors NOT NULL AND {catalogue.visible_sql}"
    with detect_damage():
        quoted = [(number, error) for number, errors in catalogue.db.execute(query) for error in json.loads(errors)]
    if not quoted:
        return []
    output = Output(text)
    found = sorted((-sum(map(len, error)), number) for number, error in quoted if output.has(error))
    return [
        entry
        for number in dict.fromkeys(number for _, number in found)
        for entry in catalogue.entries_by_number(number)
    ]
