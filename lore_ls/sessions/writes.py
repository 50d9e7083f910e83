"""Saves, changes and deletes sessions."""

from dataclasses import dataclass, fields, replace
from typing import Any, Literal, get_args

from lore_ls.errors import LoreError
from lore_ls.notes.names import new_id
from lore_ls.sessions import session_rows, validation
from lore_ls.sessions.digests import log_change
from lore_ls.sessions.project_lookup import ensure_project, is_current
from lore_ls.sessions.records import HERE, Draft, Persona, Session, WrittenBy
from lore_ls.sessions.store import Store, Transaction

SaveOutcome = Literal["added", "replaced", "skipped", "deleted"]

_STRENGTH = get_args(WrittenBy).index


@dataclass(frozen=True)
class Deletion:
    sessions: tuple[Session, ...]
    erased: bool
    """False if another program's long read or a full disk kept their bytes on disk. The next write tries again."""


def save(store: Store, draft: Draft, id: str | None = None) -> Session:
    """Saves a session as written by hand. With a stored one's whole id, replaces the fields that the draft sets."""
    changes = clean_draft(draft)
    if changes.get("ended") and changes["ended"] < changes.get("started", ""):
        raise LoreError(f"the session ends ({draft.ended}) before it starts ({draft.started}); correct one of them")
    id = None if id is None else validation.clean_field("id", id)
    with store.writing(create=bool(changes.get("title"))) as db:
        while id is None:
            id = None if session_rows.find_exact(db, fresh := new_id()) else fresh
        number = session_rows.find_exact(db, id)
        if not changes.get("title") and (not number or "title" in changes):
            raise LoreError("the session has no title; give one")
        blank = Session(id=id, title="", started=db.timestamp, created=db.timestamp)
        session = _add_branch_and_edits(db, session_rows.load(db, number) if number else blank, changes)
        return session_rows.load(db, apply(db, number, session, changes, "hand"))


def update(store: Store, id: str, draft: Draft, author: WrittenBy = "hand") -> Session:
    """Changes a stored session. A model's changes leave alone what was written by hand."""
    changes = clean_draft(draft)
    if changes.get("title") == "":
        raise LoreError("the title is empty; give one, or leave it out to keep the old one")
    with store.writing(create=False) as db:
        number = session_rows.find(db, id)
        return session_rows.load(db, apply(db, number, session_rows.load(db, number), changes, author))


def put(store: Store, session: Session, *, overwrite: bool = False) -> SaveOutcome:
    """Stores a whole session, as from an import. Only `overwrite` replaces a stored one or restores a deleted one."""
    values = validation.clean_session(session)
    with store.writing() as db:
        known = session_rows.find_exact(db, values["id"])
        if not overwrite and (known or session_rows.was_deleted(db, values["id"])):
            return "skipped" if known else "deleted"
        values["created"] = values["created"] or db.timestamp
        values["updated"] = values["updated"] or values["created"]
        if not values["authors"] and values["source"] != "captured":
            values["authors"] = {each.name: "hand" for each in fields(Draft) if values[each.name]}
        session_rows.write(db, Session(**values), values["project"] and ensure_project(db, values["project"]))
        return "replaced" if known else "added"


def add_persona(store: Store, id: str, persona: str, note: str | None = None) -> Session:
    with store.writing(create=False) as db:
        known = session_rows.load(db, session_rows.find(db, id)).personas
        notes = {each.name.casefold(): each.note for each in known}
        added = Persona(persona, notes.get(persona.casefold()) if note is None else note)
        return update(store, id, Draft(personas=[*known, added]))


def pin(store: Store, id: str, pinned: bool = True) -> Session:
    with store.writing(create=False) as db:
        return _set_column(db, session_rows.find(db, id), "pinned", pinned)


def set_expiry(store: Store, id: str, expires: str | None) -> Session:
    """Sets the time after which the session is left out unless asked for. It is not deleted; None restores it."""
    with store.writing(create=False) as db:
        session = _set_column(db, session_rows.find(db, id), "expires", expires)
        if session.pinned and session.expires:
            raise LoreError(f"session {session.short_id} is pinned, so it cannot expire; unpin it first")
        return session


def delete(store: Store, *ids: str) -> Deletion:
    """Deletes all of the sessions or none; no capture restores them. It rewrites the file, so give several at once."""
    with store.writing(create=False) as db:
        numbers = list(dict.fromkeys(session_rows.find(db, id) for id in ids))
        sessions = session_rows.load_all(db, numbers)
        projects = {session_rows.get_project_number(db, number) for number in numbers}
        for number, session in zip(numbers, sessions, strict=True):
            db.run("DELETE FROM sessions WHERE number = ?", number)
            db.run("REPLACE INTO tombstones VALUES (?, ?)", session_rows.hash_id(session.id), db.timestamp)
        for project in filter(None, projects):
            log_change(db, project, "delete")
        db.run("INSERT INTO erasures_due DEFAULT VALUES")
        db.has_deleted = True
    with store.reading() as db:
        return Deletion(sessions, erased=not db.value("SELECT 1 FROM erasures_due"))


def clean_draft(draft: Draft) -> dict[str, Any]:
    """Returns the fields that the draft sets, cleaned. Scrubbing is slow, so this precedes the write lock."""
    return {key: validation.clean_field(key, value) for key, value in vars(draft).items() if value is not None}


def apply(db: Transaction, number: int | None, session: Session, changes: dict[str, Any], author: WrittenBy) -> int:
    """Writes the changes that `author` may make, and returns the session's number. Pass None for a new session."""
    authors = dict(session.authors)
    allowed = {
        key: value for key, value in changes.items() if _STRENGTH(author) >= _STRENGTH(authors.get(key, "capture"))
    }
    if author != "capture":
        authors |= dict.fromkeys(allowed, author)
        if session.summary and allowed.get("summary", session.summary) != session.summary:
            allowed["previous_summary"] = session.summary
    elif "edits" in changes:
        # One session can have several transcripts, and a list given by hand is seldom complete.
        allowed["edits"] = validation.sort_edits([*session.edits, *changes["edits"]])
    if number and "project" not in allowed:
        project = session_rows.get_project_number(db, number)
    else:
        name = allowed.pop("project", db.folder and HERE)
        project = ensure_project(db, name) if name else None
    if not number and "personas" not in allowed:
        default = db.value("SELECT default_persona FROM projects WHERE number = ?", project)
        allowed["personas"] = (Persona(default),) if default else ()
    if not number and "started" not in allowed and allowed.get("ended"):
        allowed["started"] = min(db.timestamp, allowed["ended"])
    return session_rows.write(db, replace(session, **allowed, authors=authors, updated=db.timestamp), project)


def _set_column(db: Transaction, number: int, key: str, value: object) -> Session:
    value = validation.clean_field(key, value)
    db.run(f"UPDATE sessions SET {key} = ?, updated = ? WHERE number = ?", value, db.timestamp, number)
    return session_rows.load(db, number)


def _add_branch_and_edits(db: Transaction, session: Session, changes: dict[str, Any]) -> Session:
    """Takes `edits` out of `changes`, and adds them and the branch to the session unless it is another project's."""
    project, edits = changes.get("project", session.project or HERE), changes.pop("edits", None)
    if not db.identity or not project or not is_current(db, project):
        return session
    if edits is not None:
        # A list given by hand is seldom as complete as a transcript.
        kept = session.edits if session.source == "captured" else ()
        session = replace(session, edits=validation.sort_edits([*kept, *edits]))
    return replace(session, branch=session.branch or validation.clean_field("branch", db.identity.branch))
