"""Links from a session to other sessions, and to notes and claims."""

from dataclasses import dataclass
from typing import Literal

from lore_ls.errors import LoreError
from lore_ls.sessions import session_rows, validation
from lore_ls.sessions.records import LinkType
from lore_ls.sessions.store import Store, Transaction

RecordKind = Literal["note", "claim"]


@dataclass(frozen=True)
class SessionLink:
    """A link between sessions: `from_id` continues, is related to, or supersedes `to_id`."""

    from_id: str
    from_title: str
    type: LinkType
    to_id: str
    to_title: str


@dataclass(frozen=True)
class RecordLink:
    id: str
    kind: RecordKind


def link(store: Store, from_id: str, to_id: str, type: LinkType = "continues") -> SessionLink:
    """Links one session to another, replacing any link in that direction."""
    validation.check_choice(type, LinkType, "a link's type")
    with store.writing(create=False) as db:
        session, target = session_rows.find(db, from_id), session_rows.find(db, to_id)
        if session == target:
            raise LoreError(f"{from_id!r} and {to_id!r} are the same session; name two")
        if type == "supersedes" and _is_superseding(db, target, session):
            raise LoreError(f"{to_id!r} already supersedes {from_id!r}, so neither would hold; unlink them first")
        db.run("REPLACE INTO links VALUES (?, ?, ?)", session, target, type)
        return _select_links(db, "session = ? AND target = ?", session, target)[0]


def unlink(store: Store, one_id: str, other_id: str) -> bool:
    """Removes the links between two sessions in both directions, and returns whether there were any."""
    with store.writing(create=False) as db:
        one, other = session_rows.find(db, one_id), session_rows.find(db, other_id)
        removal = "DELETE FROM links WHERE session = ? AND target = ?"
        return db.run(removal, one, other).rowcount + db.run(removal, other, one).rowcount > 0


def link_record(store: Store, id: str, record_id: str, kind: RecordKind = "note") -> tuple[RecordLink, ...]:
    """Links a session to a note or claim. The caller checks that its file exists, and gives its whole id."""
    record_id = validation.check_id(record_id, "the record's id")
    validation.check_choice(kind, RecordKind, "the record's kind")
    with store.writing(create=False) as db:
        number = session_rows.find(db, id)
        db.run("REPLACE INTO record_links VALUES (?, ?, ?)", number, record_id, kind)
        return load_record_links(db, number)


def unlink_record(store: Store, id: str, record_id: str) -> bool:
    with store.writing(create=False) as db:
        removal = "DELETE FROM record_links WHERE session = ? AND record = ?"
        return db.run(removal, session_rows.find(db, id), record_id).rowcount > 0


def load_links(db: Transaction, number: int) -> tuple[SessionLink, ...]:
    return _select_links(db, "session = ? OR target = ?", number, number)


def load_record_links(db: Transaction, number: int) -> tuple[RecordLink, ...]:
    return tuple(RecordLink(*row) for row in db.run("SELECT record, kind FROM record_links WHERE session = ?", number))


def _select_links(db: Transaction, condition: str, *values: int) -> tuple[SessionLink, ...]:
    found = db.run(
        "SELECT a.id, a.title, type, b.id, b.title FROM links JOIN sessions a ON a.number = session"
        f" JOIN sessions b ON b.number = target WHERE {condition} ORDER BY a.active, b.active",
        *values,
    )
    return tuple(SessionLink(*row) for row in found)


def _is_superseding(db: Transaction, newer: int, older: int) -> bool:
    """Returns whether `newer` supersedes `older`, directly or through other sessions."""
    query = (
        "WITH RECURSIVE replaced (number) AS (SELECT ? UNION SELECT target FROM links, replaced"
        " WHERE session = number AND type = 'supersedes') SELECT 1 FROM replaced WHERE number = ?"
    )
    return bool(db.value(query, newer, older))
