"""Keeps what an agent replaces or clears in a session or project, so that no call loses text for good.

The earlier values are in the record's `extra`, and so are deleted and exported with it.
"""

from collections.abc import Mapping
from typing import Any

from lore_ls.sessions import session_rows, writes
from lore_ls.sessions.project_lookup import find_project
from lore_ls.sessions.records import Draft, Project, Session
from lore_ls.sessions.store import Store, to_json

_KEY = "earlier_values"
_SESSION_FIELDS = ("title", "summary", "decisions", "open_questions", "artifacts", "reasoning_notes", "tags", "skills")
_PROJECT_FIELDS = ("description", "instructions", "expected_skills", "default_persona")


def save(store: Store, draft: Draft, id: str | None) -> Session:
    """Like `writes.save`, and keeps what that replaces."""
    with store.writing(create=bool(draft.title)):
        before = find_stored(store, id) if id else None
        saved = writes.save(store, draft, id)
        return keep_session(store, before, saved) if before else saved


def find_stored(store: Store, id: str) -> Session | None:
    """Returns the session that a save under this id would change."""
    with store.reading() as db:
        number = session_rows.find_exact(db, id.strip())
        return session_rows.load(db, number) if number else None


def keep_session(store: Store, before: Session, after: Session) -> Session:
    with store.writing() as db:
        number = session_rows.find(db, after.id)
        db.run("UPDATE sessions SET extra = ? WHERE number = ?", _extend(before, after, db.timestamp), number)
        return session_rows.load(db, number)


def keep_project(store: Store, before: Project, after: Project) -> None:
    with store.writing() as db:
        number = find_project(db, after.name)
        db.run("UPDATE projects SET extra = ? WHERE number = ?", _extend(before, after, db.timestamp), number)


def find_replaced(before: Session | Project, after: Session | Project) -> dict[str, Any]:
    """Returns the old value of each field that lost something. One that was only added to has not."""
    names = _PROJECT_FIELDS if isinstance(before, Project) else _SESSION_FIELDS
    pairs = {name: (getattr(before, name), getattr(after, name)) for name in names}
    pairs["metadata"] = before.extra.get("metadata"), after.extra.get("metadata")
    return {name: old for name, (old, new) in pairs.items() if old and not _is_contained(old, new)}


def list_earlier(record: Session | Project) -> list[Mapping[str, Any]]:
    """Returns the fields that each change replaced, with its time as `replaced_at`. The latest comes first."""
    kept = record.extra.get(_KEY)
    return [one for one in kept if isinstance(one, dict)] if isinstance(kept, list) else []


def _extend(before: Session | Project, after: Session | Project, timestamp: str) -> str:
    replaced = find_replaced(before, after)
    more = {_KEY: [{"replaced_at": timestamp, **replaced}, *list_earlier(after)]} if replaced else {}
    return to_json({**after.extra, **more})


def _is_contained(old: object, new: object) -> bool:
    if isinstance(old, tuple) and isinstance(new, tuple):
        return set(old) <= set(new)
    return old in new if isinstance(old, str) and isinstance(new, str) else old == new
