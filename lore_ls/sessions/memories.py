"""Memories: single facts, each stored as a session whose source is `memory` and looked up by its title."""

from dataclasses import replace
from itertools import chain, count

from lore_ls.errors import LoreError
from lore_ls.notes.names import new_id
from lore_ls.sessions import session_rows, validation, writes
from lore_ls.sessions.filters import NEWEST_FIRST, Filter, build_where
from lore_ls.sessions.records import HERE, Session
from lore_ls.sessions.store import Store

_TITLE_CHARACTERS = 80
_THIS_PROJECT = Filter(project=HERE)


def list_memories(store: Store, wanted: Filter = _THIS_PROJECT) -> tuple[Session, ...]:
    """Returns the memories that pass the filter, newest first."""
    return _select(store, wanted, "source = 'memory'")


def find_by_title(store: Store, key: str) -> tuple[Session, ...]:
    """Returns the memories and sessions, of this project or the user scope, whose title or whole id is `key`."""
    return _select(store, _THIS_PROJECT, "? IN (id, title)", key)


def remember(store: Store, content: str, agent: str | None) -> Session:
    """Stores a fact, unless the same text is stored. Its first line becomes a title that no other memory here has."""
    text = validation.clean_text(content, "the content").strip()
    if not text:
        raise LoreError("the content is empty; give the fact to remember")
    start = " ".join(text.split("\n")[0].split())[:_TITLE_CHARACTERS].rstrip()
    with store.writing() as db:
        known = list_memories(store)
        if same := next((one for one in known if one.summary == text), None):
            return same
        taken = {one.title for one in known}
        title = next(one for one in chain([start], (f"{start} ({n})" for n in count(2))) if one not in taken)
        new = Session(id=new_id(), title=title, summary=text, started=db.timestamp, project=HERE, agent=agent)
        return put_memory(store, new)


def put_memory(store: Store, memory: Session) -> Session:
    """Stores the memory, replacing any with its id."""
    with store.writing() as db:
        updated = db.timestamp if memory.created else ""
        writes.put(store, replace(memory, source="memory", updated=updated), overwrite=True)
        return session_rows.load(db, session_rows.find(db, memory.id))


def _select(store: Store, wanted: Filter, condition: str, *given: str) -> tuple[Session, ...]:
    with store.reading() as db:
        sql, values = build_where(db, wanted)
        query = f"SELECT number FROM sessions s WHERE {condition} AND {sql} ORDER BY {NEWEST_FIRST}"
        return session_rows.load_all(db, db.column(query, *given, *values))
