"""Writes and imports our own export: one JSON document with notes, sessions, links, projects and named agents."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lore_ls.errors import LoreError
from lore_ls.exchange import note_files, session_merge
from lore_ls.exchange.import_run import ImportedItem, ImportRun
from lore_ls.exchange.source import ImportSource, number_entries, require_object
from lore_ls.git.identity import Identity, identify
from lore_ls.sessions import links, named_agents, projects, session_rows
from lore_ls.sessions.project_lookup import project_name
from lore_ls.sessions.records import HERE, STORED_FIELDS, EditedCode, Persona, Session
from lore_ls.text.paths import ROOT
from lore_ls.workspace import sessions as workspace_sessions
from lore_ls.workspace.records import Record
from lore_ls.workspace.workspace import Workspace

_MARK, _VERSION = "lore_ls_export", 1
_PARTS = ("notes", "sessions", "links", "note_links", "projects", "agents")
_PAIRS: dict[str, Any] = {"edits": EditedCode, "personas": Persona}
_PROJECT_KEYS = ("name", "description", "instructions", "expected_skills", "default_persona", "created", "extra")


def build_bundle(
    workspace: Workspace, records: Sequence[Record], sessions: Sequence[Session], project_names: Sequence[str]
) -> dict[str, Any]:
    """Returns the export document. A link is included if both of its sessions are."""
    store, identity = workspace_sessions.open_store(workspace), identify(workspace.roots.top)
    notes = note_files.pack_notes(workspace, records)
    with store.reading() as db:
        numbers = {session.id: session_rows.find(db, session.id) for session in sessions}
        found = dict.fromkeys(link for number in numbers.values() for link in links.load_links(db, number))
        chosen = [project for project in projects.list_projects(store) if project.name in project_names]
        return {
            _MARK: _VERSION,
            "repository": {
                "project": project_name(db, HERE),
                "remote": identity.remote,
                "root_commit": identity.root_commit,
            },
            "notes": notes,
            "sessions": list(map(_dump_session, sessions)),
            "links": [
                {"from_id": link.from_id, "type": link.type, "to_id": link.to_id}
                for link in found
                if link.from_id in numbers and link.to_id in numbers
            ],
            "note_links": [
                {"session_id": id, **vars(link)} for id in numbers for link in links.load_record_links(db, numbers[id])
            ],
            "projects": [{key: getattr(project, key) for key in _PROJECT_KEYS} for project in chosen],
            "agents": [vars(agent) for agent in named_agents.list_agents(store) if agent.project in project_names],
        }


def is_bundle(source: ImportSource) -> bool:
    return isinstance(source.document, dict) and _MARK in source.document


def import_bundle(run: ImportRun, source: ImportSource) -> None:
    document = source.document
    if document[_MARK] != _VERSION:
        raise LoreError(f"{source.path} is from a newer lore-ls (export version {document[_MARK]!r}); upgrade this one")
    parts = {part: number_entries(document.get(part, []), part.removesuffix("s").replace("_", " ")) for part in _PARTS}
    theirs = document["repository"] if isinstance(document.get("repository"), dict) else {}
    identity = identify(run.workspace.roots.top)
    # Two clones may call their project differently.
    is_same = _is_same_repository(identity, theirs)

    def localise(project: Any) -> Any:
        return HERE if is_same and project and project == theirs.get("project") else project

    for where, row in parts["projects"]:
        with run.attempt("project", where):
            given = _flatten(require_object(row))
            run.add_project(localise(given.pop("name", None)), given)
    for where, row in parts["sessions"]:
        with run.attempt("session", where):
            session = _load_session(require_object(row))
            run.add_session(replace(session, project=localise(session.project)))
    for where, row in parts["agents"]:
        with run.attempt("agent", where):
            given = require_object(row)
            run.add_agent(given | {"project": localise(given.get("project"))})
    _import_links(run, parts)
    note_files.import_notes(run, parts["notes"], _explain_mismatch(run.workspace, identity, theirs, is_same))
    if unknown := sorted(document.keys() - {_MARK, "repository", *_PARTS}):
        run.remarks.append(f"Left out, since this release does not know them: {', '.join(unknown)}.")


def _import_links(run: ImportRun, parts: dict[str, list[tuple[str, Any]]]) -> None:
    for where, row in parts["links"]:
        with run.attempt("link", where):
            run.add_link(require_object(row).get("from_id"), row.get("to_id"), row.get("type"))
    for where, row in parts["note_links"]:
        with run.attempt("link", where):
            require_object(row)
            outcome = session_merge.merge_record_link(run.store, row.get("session_id"), row.get("id"), row.get("kind"))
            run.items.append(ImportedItem("link", f"{row['session_id']} to {row.get('id')}", outcome))


def _is_same_repository(identity: Identity, theirs: dict[str, Any]) -> bool:
    if identity.remote and theirs.get("remote"):
        # A fork has another remote, with the same name and history.
        is_namesake = str(theirs["remote"]).rpartition("/")[2] == identity.name
        if identity.remote == theirs["remote"] or not is_namesake:
            return is_namesake
    return bool(theirs.get("root_commit")) and theirs["root_commit"] == identity.root_commit


def _explain_mismatch(workspace: Workspace, identity: Identity, theirs: dict[str, Any], is_same: bool) -> str | None:
    """Returns why the export's notes do not belong in this repository, or None if they do."""
    if not workspace.roots.checkout and not workspace.roots.has_notes_in(ROOT):
        return "this folder is not in a repository; import again in the one that the note is about"
    if identity.remote and theirs.get("remote") and not is_same:
        return f"it is about {theirs['remote']}, and this is {identity.remote}; import again there"
    return None


def _dump_session(session: Session) -> dict[str, Any]:
    data = {key: getattr(session, key) for key in STORED_FIELDS}
    return data | {key: [pair._asdict() for pair in data[key]] for key in _PAIRS}


def _load_session(row: dict[str, Any]) -> Session:
    if missing := [key for key in ("id", "title", "started") if row.get(key) is None]:
        raise LoreError(f"it has no {' or '.join(missing)}; add what is missing")
    known = {key: row[key] for key in STORED_FIELDS if row.get(key) is not None}
    for key, pair in _PAIRS.items():
        if isinstance(known.get(key), list):
            known[key] = [pair(*map(require_object(one).get, pair._fields)) for one in known[key]]
    known["extra"] = _flatten({key: value for key, value in row.items() if key == "extra" or key not in STORED_FIELDS})
    return Session(**known)


def _flatten(row: dict[str, Any]) -> dict[str, Any]:
    """Returns the row with the keys of `extra` moved up beside the others, where a later release puts its own."""
    extra = row.get("extra") or {}
    return extra | {key: row[key] for key in row if key != "extra"} if isinstance(extra, dict) else dict(row)
