"""The bytes of a new note."""

from lore_ls.notes.claim_keys import claim_keys
from lore_ls.notes.keys import KEY_PARSERS
from lore_ls.notes.markdown import DRAFT_HINT
from lore_ls.notes.model import Note
from lore_ls.notes.rewrite import rewritten
from lore_ls.text.paths import ROOT
from lore_ls.text.place import Place

_DRAFT = f"---\n---\n\n# \n\n{DRAFT_HINT}\n".encode()


def place_keys(place: Place) -> dict[str, str | int | None]:
    """Returns the frontmatter that stores a place. A folder is written with its slash."""
    path = f"{place.path}/" if place.is_folder and place.path != ROOT else place.path
    return {"path": path, "symbol": place.symbol, "line": place.line, "snippet": place.snippet}


def note_bytes(note: Note) -> bytes:
    """Returns the bytes of a new note file. Raises `LoreError` for a note that would not read back as given."""
    fields = vars(note) | place_keys(note.place)
    values = {key: fields[key] for key in KEY_PARSERS}
    if note.claim:
        values |= claim_keys(note.claim)
    if note.is_draft:
        return rewritten(_DRAFT, "note.md", values)
    return rewritten(b"---\n---\n", "note.md", values, title=note.title, body=note.body)
