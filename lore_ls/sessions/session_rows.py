"""Loads and stores a `Session` as database rows and as a search document. In the database it is known by its number."""

import hashlib
import sqlite3
from collections.abc import Iterable
from typing import Any

from lore_ls.errors import LoreError
from lore_ls.search import tables
from lore_ls.search.corpus import Corpus
from lore_ls.search.documents import Document
from lore_ls.sessions.filters import NEWEST_FIRST, SUPERSEDED, Filter, build_where, to_sql_limit
from lore_ls.sessions.records import EditedCode, Persona, Session
from lore_ls.sessions.store import Transaction, from_json, to_json

_PLAIN = (
    *("id", "scope", "source", "started", "ended", "created", "updated", "expires", "agent", "surface", "branch"),
    *("origin", "title", "summary", "reasoning_notes", "previous_summary"),
)
_FLAGS = ("pinned", "external")
_LISTS = ("decisions", "open_questions", "artifacts", "cues")
_MAPPINGS = ("authors", "extra")

# As long as a note's id. An id of up to twice this is shown whole.
_SHORT_ID = 8
# With fewer characters, a typo could match a session.
_MIN_PREFIX = 4
_LAST_CHARACTER = "\U0010ffff"

# An ancient session loses this share of its score: enough to settle a near tie, too little to hide a better match.
_AGE_SHARE = 0.05
_HALF_AGED_DAYS = 30
# A superseded session keeps this share of its score, so that it ranks below its replacement but is still found.
_SUPERSEDED_SHARE = 0.5
_TEXT = "s.title || char(10) || s.summary || char(10) || s.decisions || s.open_questions || s.artifacts"


class NoSuchSession(LoreError):
    """No session has this id or prefix."""


def find_exact(db: Transaction, id: str) -> int | None:
    number: int | None = db.value("SELECT number FROM sessions WHERE id = ?", id)
    return number


def find(db: Transaction, id: str) -> int:
    """Returns the number of the session with this id or unique prefix. Raises if there is none, or several."""
    id = id.strip()
    if number := find_exact(db, id):
        return number
    found = db.rows("SELECT number, id FROM sessions WHERE id > ? AND id < ? LIMIT 5", id, id + _LAST_CHARACTER)
    if not found or len(id) < _MIN_PREFIX:
        raise NoSuchSession(f"no session has the id {id!r}; give at least {_MIN_PREFIX} characters of a listed one")
    if len(found) > 1:
        raise LoreError(f"several sessions start with {id!r} ({', '.join(row[1] for row in found)}); give more of it")
    return int(found[0][0])


def hash_id(id: str) -> str:
    return hashlib.sha256(id.encode()).hexdigest()


def was_deleted(db: Transaction, id: str) -> bool:
    return bool(db.value("SELECT 1 FROM tombstones WHERE id_hash = ?", hash_id(id)))


def find_newest(db: Transaction, wanted: Filter, limit: int | None, order: str = NEWEST_FIRST) -> list[int]:
    sql, values = build_where(db, wanted)
    query = f"SELECT number FROM sessions s WHERE {sql} ORDER BY {order} LIMIT ?"
    return db.column(query, *values, to_sql_limit(limit))


def count(db: Transaction, wanted: Filter) -> int:
    sql, values = build_where(db, wanted)
    return int(db.value(f"SELECT count(*) FROM sessions s WHERE {sql}", *values))


def load_all(db: Transaction, numbers: Iterable[int]) -> tuple[Session, ...]:
    return tuple(load(db, number) for number in numbers)


def load(db: Transaction, number: int) -> Session:
    [row] = db.rows(
        "SELECT s.*, (SELECT name FROM projects WHERE number = s.project) AS project_name,"
        " EXISTS (SELECT 1 FROM links WHERE target = s.number AND type = 'supersedes') AS superseded"
        " FROM sessions s WHERE number = ?",
        number,
    )
    labels: dict[str, list[sqlite3.Row]] = {"tag": [], "skill": [], "persona": []}
    for label in db.run("SELECT * FROM labels WHERE session = ? ORDER BY kind, position", number):
        labels[label["kind"]].append(label)
    edits = db.run("SELECT path, symbol FROM edits WHERE session = ? ORDER BY path, symbol", number)
    stored: dict[str, Any] = {key: row[key] for key in _PLAIN}
    stored |= {key: bool(row[key]) for key in (*_FLAGS, "superseded")}
    stored |= {key: tuple(from_json(row[key])) for key in _LISTS} | {key: from_json(row[key]) for key in _MAPPINGS}
    return Session(
        **stored,
        project=row["project_name"],
        tags=tuple(label["name"] for label in labels["tag"]),
        skills=tuple(label["name"] for label in labels["skill"]),
        personas=tuple(Persona(label["name"], label["note"]) for label in labels["persona"]),
        edits=tuple(EditedCode(path, symbol or None) for path, symbol in edits),
        short_id=_shorten_id(db, row["id"]),
        expired=bool(row["expires"] and row["expires"] <= db.timestamp and not row["pinned"]),
    )


def get_project_number(db: Transaction, number: int) -> int | None:
    project: int | None = db.value("SELECT project FROM sessions WHERE number = ?", number)
    return project


def write(db: Transaction, session: Session, project: int | None) -> int:
    """Stores a session whose values are validated, replacing any with its id, and returns its number."""
    cells = {key: getattr(session, key) for key in (*_PLAIN, *_FLAGS, "active")} | {"project": project}
    cells |= {key: to_json(getattr(session, key)) for key in (*_LISTS, *_MAPPINGS)}
    if number := find_exact(db, session.id):
        db.run(f"UPDATE sessions SET {' = ?, '.join(cells)} = ? WHERE number = ?", *cells.values(), number)
        db.run("DELETE FROM labels WHERE session = ?", number)
        db.run("DELETE FROM edits WHERE session = ?", number)
    else:
        insert = f"INSERT INTO sessions ({', '.join(cells)}) VALUES ({', '.join('?' * len(cells))})"
        number = db.run(insert, *cells.values()).lastrowid or 0
    labels = [
        *(("tag", tag, None) for tag in session.tags),
        *(("skill", skill, None) for skill in session.skills),
        *(("persona", *persona) for persona in session.personas),
    ]
    for position, (kind, name, note) in enumerate(labels):
        db.run("INSERT INTO labels VALUES (?, ?, ?, ?, ?)", number, kind, position, name, note)
    for edit in session.edits:
        db.run("INSERT INTO edits VALUES (?, ?, ?)", number, edit.path, edit.symbol or "")
    tables.index_record(db.connection, number, to_document(session))
    return number


def to_document(session: Session) -> Document:
    return Document(
        title=session.title,
        body="\n".join(filter(None, [session.summary, session.reasoning_notes])),
        cues=session.cues,
        labels=[*session.tags, *session.skills],
        points=[*session.decisions, *session.open_questions],
        places=[*session.artifacts, *(" ".join(filter(None, edit)) for edit in session.edits), session.branch or ""],
    )


def build_corpus(db: Transaction, wanted: Filter) -> Corpus:
    """Returns the sessions that pass the filter as a search corpus, with older and superseded ones ranked lower."""
    age = f"max(0, julianday('{db.timestamp}') - julianday(s.active))"
    boost = f"iif({SUPERSEDED}, {_SUPERSEDED_SHARE}, 1) * (1 - {_AGE_SHARE} * {age} / ({age} + {_HALF_AGED_DAYS}))"
    sql, values = build_where(db, wanted)
    return Corpus(db.connection, "sessions", "s.active", boost, "s.id", _TEXT, sql, values)


def _shorten_id(db: Transaction, id: str) -> str:
    if len(id) <= 2 * _SHORT_ID:
        return id
    # Ids that begin with a time, as Codex's do, share their first characters.
    neighbours = db.rows(
        "SELECT (SELECT max(id) FROM sessions WHERE id < ?), (SELECT min(id) FROM sessions WHERE id > ?)", id, id
    )[0]
    prefixes = (id[:length] for length in range(_SHORT_ID, len(id)))
    return next((one for one in prefixes if not any((other or "").startswith(one) for other in neighbours)), id)
