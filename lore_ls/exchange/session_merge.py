"""Merges imported sessions, projects, named agents and links with those already stored."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Literal

from lore_ls.errors import LoreError
from lore_ls.sessions import links, named_agents, session_rows, times, validation, writes
from lore_ls.sessions.project_lookup import ensure_project, find_project, project_name
from lore_ls.sessions.projects import load_project, save_project
from lore_ls.sessions.records import STORED_FIELDS, LinkType, Session
from lore_ls.sessions.store import Store, Transaction, to_json

Merged = Literal["added", "updated", "unchanged", "kept", "deleted"]
"""`kept`: the two differ, and the stored one stays. `deleted`: its user deleted it here, so it stays out."""
OnConflict = Literal["keep", "merge", "overwrite"]

_BOOKKEEPING = ("created", "updated", "authors", "previous_summary")
_PROJECT_FIELDS: Mapping[str, Callable[[object, str], object]] = {
    "description": validation.clean_text,
    "instructions": validation.clean_text,
    "expected_skills": validation.clean_names,
    "default_persona": validation.clean_line,
}


def merge_session(store: Store, session: Session, on_conflict: OnConflict) -> Merged:
    """Stores one session. One without `updated` is from a tool that has no such time and only some of our fields."""
    with store.writing() as db:
        number = session_rows.find_exact(db, validation.clean_field("id", session.id))
        if not number:
            return "added" if writes.put(store, session, overwrite=on_conflict == "overwrite") == "added" else "deleted"
        ours, theirs = session_rows.load(db, number), _validate(db, session)
        if not theirs.updated:
            theirs = _fill_gaps(theirs, ours)
        if all(getattr(ours, key) == getattr(theirs, key) for key in STORED_FIELDS if key not in _BOOKKEEPING):
            return "unchanged"
        if on_conflict == "keep" or (on_conflict == "merge" and not _is_newer(theirs, ours)):
            return "kept"
        if ours.summary not in ("", theirs.summary):
            theirs = replace(theirs, previous_summary=ours.summary)
        writes.put(store, theirs, overwrite=True)
        return "updated"


def merge_project(store: Store, name: str, given: Mapping[str, Any], on_conflict: OnConflict) -> Merged:
    """Stores one project. It has no update time, so a merge fills only empty fields. Unknown keys go to `extra`."""
    name = validation.clean_name(name, "the project's name")
    theirs = {key: clean(given[key], key) for key, clean in _PROJECT_FIELDS.items() if given.get(key)}
    created = given.get("created") and times.parse(given["created"], "created")
    extra = validation.clean_mapping(
        {key: given[key] for key in given if key not in (*_PROJECT_FIELDS, "created")}, "extra"
    )
    with store.writing() as db:
        is_new = not find_project(db, name)
        number = ensure_project(db, name)
        ours = load_project(db, number)
        differing = {key: value for key, value in theirs.items() if value != getattr(ours, key)}
        taken: dict[str, Any] = {
            key: value for key, value in differing.items() if on_conflict == "overwrite" or not getattr(ours, key)
        }
        save_project(store, name, **taken)
        db.run(
            "UPDATE projects SET created = ?, extra = ? WHERE number = ?",
            *(min(ours.created, created or ours.created), to_json({**ours.extra, **extra}), number),
        )
        return "added" if is_new else "kept" if taken != differing else "updated" if taken else "unchanged"


def merge_agent(store: Store, given: Mapping[str, Any], on_conflict: OnConflict) -> Merged:
    """Stores one named agent. `given` has the keys of a `NamedAgent`."""
    name, project = (validation.clean_name(given.get(key), f"the agent's {key}") for key in ("name", "project"))
    topics, enabled = validation.clean_names(given.get("topics"), "the topics"), bool(given.get("enabled", True))
    stamps = {key: validation.clean_field("created", given.get(key)) for key in ("retired", "created", "updated")}
    extra = validation.clean_mapping(given.get("extra") or {}, "extra")
    with store.writing() as db:
        number = ensure_project(db, project)
        ours = next((one for one in named_agents.list_agents(store, project) if one.name == name), None)
        if ours:
            theirs = topics, given.get("per_topic") or ours.per_topic, enabled, stamps["retired"]
            if theirs == (ours.topics, ours.per_topic, ours.enabled, ours.retired):
                return "unchanged"
            if on_conflict != "overwrite" and (stamps["updated"] or "") <= ours.updated:
                return "kept"
        done = named_agents.configure_agent(store, name, project, topics, given.get("per_topic"), enabled=enabled)
        if done.status == "error":
            raise LoreError(done.message)
        db.run(
            "UPDATE agents SET retired = ?, created = coalesce(?, created), updated = coalesce(?, updated), extra = ?"
            " WHERE project = ? AND name = ?",
            *(*stamps.values(), to_json(extra), number, name),
        )
        return "updated" if ours else "added"


def merge_link(store: Store, from_id: str, to_id: str, type: LinkType, on_conflict: OnConflict) -> Merged:
    with store.writing() as db:
        ends = [_find_link_end(db, id) for id in (from_id, to_id)]
        if None in ends:
            return "deleted"
        ours = db.value("SELECT type FROM links WHERE session = ? AND target = ?", *ends)
        if ours and (ours == type or on_conflict != "overwrite"):
            return "unchanged" if ours == type else "kept"
        links.link(store, from_id, to_id, type)
        return "updated" if ours else "added"


def merge_record_link(store: Store, id: str, record_id: str, kind: links.RecordKind) -> Merged:
    with store.writing() as db:
        if not (number := _find_link_end(db, id)):
            return "deleted"
        before = links.load_record_links(db, number)
        return "unchanged" if links.link_record(store, id, record_id, kind) == before else "added"


def _find_link_end(db: Transaction, id: str) -> int | None:
    """Returns a session's number, or None if it was deleted. The id must be whole: a prefix could name another."""
    number = session_rows.find_exact(db, id := validation.clean_field("id", id))
    if not number and not session_rows.was_deleted(db, id):
        raise LoreError(f"there is no session {id!r} to link; import that one too")
    return number


def _validate(db: Transaction, session: Session) -> Session:
    values = validation.clean_session(session)
    values["project"] = values["project"] and project_name(db, values["project"])
    return Session(**values)


def _fill_gaps(theirs: Session, ours: Session) -> Session:
    """Fills their empty fields from ours, so that an export does not blank what its database had brought."""
    values = {
        key: getattr(theirs, key) or getattr(ours, key) for key in STORED_FIELDS if key not in ("updated", "authors")
    }
    values["extra"] = {**ours.extra, **theirs.extra}
    if set(theirs.skills) == set(ours.skills):
        values["skills"] = ours.skills  # LoreConvo 0.7.5 gives them in no fixed order
    if theirs.source == "memory" and (theirs.title, theirs.summary) == (ours.title, ours.summary):
        # A memory file's time also moves when it is only copied.
        values["started"] = ours.started
    return Session(**values)


def _is_newer(theirs: Session, ours: Session) -> bool:
    if theirs.updated:
        return theirs.updated > ours.updated
    if ours.source == "captured" and not ours.authors:
        # What someone wrote is better than our capture, and LoreConvo's own capture is not.
        return "auto-captured" not in theirs.tags
    # An import sets the two times alike, and every change here moves one.
    is_as_imported = ours.origin == theirs.origin and ours.updated == ours.created
    is_earlier_text = theirs.created == ours.created and theirs.summary == ours.previous_summary != ours.summary
    return is_as_imported and theirs.created >= ours.created and not is_earlier_text
