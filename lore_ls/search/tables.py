"""The tables that make a database's records searchable. Notes have them in the cache and sessions in their own file,
so that text, terms and vectors are written and deleted in one transaction."""

import hashlib
import sqlite3
from collections.abc import Iterable

from lore_ls.search.documents import Document, split_passages
from lore_ls.search.terms import format_terms

# The weight of a match in each column. A title or decision says what a record is about; a body also wanders.
WEIGHTS = {"title": 3.0, "labels": 2.5, "points": 1.5, "body": 1.0, "places": 1.5}

# `vectors` has a row for every record. Its model is '' until the text that `digest` stands for has been embedded.
SCHEMA = f"""
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 ({", ".join(WEIGHTS)}, tokenize = 'ascii');
CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab (words, row);
CREATE TABLE IF NOT EXISTS vectors (
    number INTEGER PRIMARY KEY, digest INTEGER NOT NULL, model TEXT NOT NULL, data BLOB
);
CREATE INDEX IF NOT EXISTS vectors_by_model ON vectors (model, digest)
"""
_UNEMBEDDED = "model = '' OR model < ?1 OR model > ?1"


def format_delete_trigger(table: str) -> str:
    """Returns the SQL for a trigger that deletes a record's terms and vectors with its row in `table`."""
    return (
        f"CREATE TRIGGER IF NOT EXISTS drop_from_search AFTER DELETE ON {table} BEGIN"
        " DELETE FROM words WHERE rowid = old.number; DELETE FROM vectors WHERE number = old.number; END"
    )


def index_record(db: sqlite3.Connection, number: int, document: Document) -> None:
    """Indexes a record, replacing its earlier terms. Its vectors are kept only if the embedded text is unchanged."""
    labels = (*document.cues, *document.labels)
    cells = map(_format_cell, ([document.title], labels, document.points, [document.body], document.places))
    db.execute(f"REPLACE INTO words (rowid, {', '.join(WEIGHTS)}) VALUES (?, ?, ?, ?, ?, ?)", (number, *cells))
    db.execute(
        "INSERT INTO vectors VALUES (?, ?, '', NULL) ON CONFLICT (number)"
        " DO UPDATE SET digest = excluded.digest, model = '', data = NULL WHERE digest != excluded.digest",
        (number, _digest(number, document)),
    )


def update_places(db: sqlite3.Connection, number: int, places: Iterable[str]) -> None:
    db.execute("UPDATE words SET places = ?1 WHERE rowid = ?2 AND places != ?1", (_format_cell(places), number))


def compact(db: sqlite3.Connection) -> None:
    """Merges the FTS5 segments that many small writes leave, all of which a search must read."""
    db.execute("INSERT INTO words (words) VALUES ('optimize')")


def count_unembedded(db: sqlite3.Connection, model: str | None) -> int:
    """Counts the records that have no vectors from this model or, if it is None, from any model."""
    return int(db.execute(f"SELECT count(*) FROM vectors WHERE {_UNEMBEDDED}", (model,)).fetchone()[0])


def list_unembedded(db: sqlite3.Connection, model: str, limit: int) -> dict[int, int]:
    """Returns the digests, by record number, of the newest records that have no vectors from this model."""
    rows = db.execute(
        f"SELECT number, digest FROM vectors WHERE {_UNEMBEDDED} ORDER BY +number DESC LIMIT ?2", (model, limit)
    )
    return dict(map(tuple, rows))


def store_vectors(db: sqlite3.Connection, number: int, digest: int, model: str, data: bytes) -> None:
    """Stores a record's vectors, unless it was changed or deleted while it was being embedded."""
    db.execute("UPDATE vectors SET model = ?, data = ? WHERE number = ? AND digest = ?", (model, data, number, digest))


def _format_cell(texts: Iterable[str]) -> str:
    return format_terms("\n".join(texts))


def _digest(number: int, document: Document) -> int:
    """Hashes a record's passages to an integer small enough that SQLite can sum those of millions of records."""
    text = ascii((number, split_passages(document)))
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=5).digest())
