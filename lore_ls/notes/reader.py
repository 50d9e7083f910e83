"""Parses a note file's bytes into a `Note`."""

from typing import NamedTuple

from lore_ls.errors import LoreError
from lore_ls.notes.claim_keys import read_claim
from lore_ls.notes.frontmatter import Frontmatter, read_frontmatter
from lore_ls.notes.keys import KEY_PARSERS
from lore_ls.notes.layout import NoteLayout, read_layout
from lore_ls.notes.markdown import Markdown, read_markdown, refuse_stray_frontmatter
from lore_ls.notes.model import InvalidNoteError, Note
from lore_ls.notes.names import derive_id, strip_suffix
from lore_ls.text.place import Place


class NoteFile(NamedTuple):
    """A note, and where each part of it stands in its file."""

    note: Note
    layout: NoteLayout
    frontmatter: Frontmatter
    markdown: Markdown


def read_note(data: bytes, file_name: str) -> Note:
    """Returns the note. Whatever the bytes, the only error that it raises is `InvalidNoteError`."""
    return parse_note_file(data, file_name).note


def parse_note_file(data: bytes, file_name: str) -> NoteFile:
    layout = read_layout(data)
    frontmatter = read_frontmatter(layout.lines, layout.frontmatter)
    markdown = read_markdown(layout.lines, layout.markdown_start)
    if layout.frontmatter is None:
        refuse_stray_frontmatter(layout.lines)

    fields = {}
    for key, entry in frontmatter.entries.items():
        try:
            if key in KEY_PARSERS and (value := KEY_PARSERS[key](entry.value)) is not None:
                fields[key] = value
        except LoreError as error:
            raise InvalidNoteError(entry.lines.start + 1, str(error)) from None
    if "path" in fields:
        fields["path"], fields["is_folder"] = fields["path"]
    fields["place"] = Place(**{key: fields.pop(key) for key in vars(Place()) if key in fields})
    if "id" not in fields:
        fields["id"] = derive_id(file_name)
    title = markdown.title or strip_suffix(file_name).replace("-", " ").strip() or file_name
    claim = read_claim(frontmatter.entries)
    if claim and fields.get("type") == "ai-instruction":
        del fields["type"]  # a model's words never bind an agent
    note = Note(title=title, body=markdown.body, is_draft=markdown.is_draft, claim=claim, **fields)
    return NoteFile(note, layout, frontmatter, markdown)
