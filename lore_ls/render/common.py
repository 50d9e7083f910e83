"""Formatting that every reader shares. Stored text is data: it must not steer a terminal, an editor or an agent."""

import re
from collections.abc import Mapping

from lore_ls.anchor.model import Candidate
from lore_ls.frozen import replace
from lore_ls.workspace.records import PlaceState, Record
from lore_ls.workspace.records import format_place as spell_place

_ESCAPE_SEQUENCE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))"
# Control characters, those that reorder text, lone surrogates, and invisible tags that can smuggle words to a model.
_UNPRINTABLE = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
_HIDDEN = f"{_ESCAPE_SEQUENCE}|{_UNPRINTABLE}"

SCRUBBED = "Text that looked like a secret, or was marked <private>, was left out of the note."

_GIST_CHARACTERS = 160
_SESSION_MARKUP = r"(?m)^## .*\n|^- "


def strip_controls(text: str) -> str:
    """Removes escape sequences, invisible characters, and control characters other than newlines and tabs."""
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(_HIDDEN, "", text.replace("\u2028", "\n").replace("\u2029", "\n"))


def flatten(text: str, limit: int = 200) -> str:
    """Makes the text one printable line of at most `limit` characters."""
    line = " ".join(strip_controls(text).split())
    return line if len(line) <= limit else f"{line[: limit - 1].rstrip()}…"


def format_place(place: Record | PlaceState | Candidate) -> str:
    """Formats a place as `src/pay.py:12-14 (Payments.charge)` or `src/**/*.py`, with the parts that it has."""
    return flatten(spell_place(place) + (f" ({place.symbol})" if place.symbol else ""), 400)


def list_excludes(place: PlaceState) -> list[str]:
    """Returns the place's excludes as a caller gives them, which is from where its path starts."""
    return [("" if place.path == "." else place.path) + glob for glob in place.exclude]


def format_counts(counts: Mapping[str, int]) -> str:
    """Formats counts as `3 added, 1 failed`, leaving out the zeros."""
    return ", ".join(f"{count:,} {words}" for words, count in counts.items() if count)


def alarm_if_open(record: Record) -> str | None:
    """Returns the alarm that the record would have if it were open."""
    return replace(record, status="open").alarm


def rank_nearness(record: Record) -> int:
    """Returns a sort key that puts the nearest of a file's notes first, which is the one with the longest path."""
    return 0 if record.scope == "user" or record.path.startswith("..") else -len(record.path)


def format_gist(record: Record, query: str, characters: int = _GIST_CHARACTERS) -> str:
    """Returns the part of the record's text that best matches the query, on one line."""
    # Imported here, so that the hook on each file does not pay for it.
    from lore_ls.search import documents
    from lore_ls.search.documents import Document

    body = strip_controls(record.body)
    # Each of a session's decisions stands alone, where a note's lines are one wrapped text.
    is_list = record.kind == "session"
    text = Document("", points=re.sub(_SESSION_MARKUP, "", body).split("\n")) if is_list else Document("", body)
    return flatten(documents.make_excerpt(text, query, characters), characters)
