"""The team's notes and claims as one page. It holds no line number, date or usage, so it changes only when they do."""

from collections.abc import Sequence
from itertools import groupby

from lore_ls.render import claims
from lore_ls.render.common import flatten, list_excludes
from lore_ls.render.editor_markdown import escape_markdown
from lore_ls.text.counts import format_count
from lore_ls.workspace.records import BOOK_MARK, PlaceState, Record, format_place

_QUOTE_CHARACTERS = 300


def format_book(records: Sequence[Record]) -> str:
    ordered = sorted(records, key=lambda one: (_folder(one).split("/"), one.path, one.symbol or "", one.title, one.id))
    count = sum(record.kind == "claim" for record in records)
    totals = f"{format_count(len(records) - count, 'note')} and {format_count(count, 'claim')}."
    parts = [BOOK_MARK, "# What the team knows", totals]
    for folder, group in groupby(ordered, _folder):
        parts.append(f"## {_escape(folder) or 'The repository'}")
        parts += [part for record in group for part in _format_entry(record)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _folder(record: Record) -> str:
    """Returns the folder that the record is on or in, with its slash."""
    folder, slash, _ = record.path.rpartition("/")
    return folder + slash


def _format_entry(record: Record) -> list[str]:
    here = record.here
    facts = [
        record.claim.category if record.claim else record.type,
        *claims.list_marks(record),
        "advisory" * record.advisory,
    ]
    facts += [_format_place(here), _format_code(record.id)]
    others = (_format_place(one) or "the repository" for one in record.places if one is not here)
    rows = [f"- **Also at:** {one}" for one in others]
    rows += [f"- **{one.kind.capitalize()}s:** {_format_code(one.text)}" for one in record.rules]
    rows += [f"- **{_escape(label)}:** {_escape(text)}" for label, text in claims.list_addenda(record, None)]
    for citation in record.claim.vetted_citations if record.claim else ():
        quote = flatten(citation.quote, _QUOTE_CHARACTERS)
        rows.append(f"- “{_escape(quote)}” ({_escape(claims.format_source(citation))})")
    # Quoted, so that a heading in the body does not enter the book's outline.
    body = "\n".join(f"> {line}".rstrip() for line in escape_markdown(record.body).split("\n")) if record.body else ""
    return [f"### {_escape(claims.format_title(record))}", " · ".join(filter(None, facts)), body, "\n".join(rows)]


def _format_place(place: PlaceState) -> str:
    path = format_place(place) if place.match else place.path * (place.path != ".")
    excludes = ", ".join(map(_format_code, list_excludes(place)))
    parts = [*map(_format_code, filter(None, [path, place.symbol])), "a range of lines" if place.end_line else ""]
    return " · ".join(filter(None, [*parts, excludes and f"except {excludes}", "lost" * (place.trouble == "lost")]))


def _escape(text: str) -> str:
    # The word in front keeps a line that starts with backticks from opening a block of code.
    return escape_markdown(f"x {flatten(text, len(text))}")[2:] if text else ""


def _format_code(text: str) -> str:
    return "`" + flatten(text, 400).replace("`", "'") + "`"
