"""Imports LoreConvo's exports and its database. The columns differ between versions, so all are read by name."""

import json
import shutil
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from lore_ls.errors import LoreError
from lore_ls.exchange.import_run import ImportRun
from lore_ls.exchange.loreconvo_format import ANTI_PATTERN, ENVELOPE, ITEM_LISTS, parse_session
from lore_ls.exchange.source import ImportSource, number_entries, require_object
from lore_ls.sessions import digests
from lore_ls.sessions.records import LinkType, Persona, Session

TableRow = dict[str, Any]
Tables = dict[str, list[TableRow]]

_LISTS = ("decisions", "artifacts", "open_questions", "tags", "expected_skills", "topics_json")
# Indexes and counters, which say nothing that the sessions do not.
_DERIVED = {"session_cooccurrences", "cap_state", "schema_migration_log", "anti_pattern_rate_state"}
_OWN_MEANING = {
    *("sessions", "projects", "session_links", "persona_sessions", "memory_items", "memory_digests"),
    "agent_context_configs",
}
_AGENT_KEYS = {
    "agent_name": "name",
    "project": "project",
    "topics_json": "topics",
    "max_results_per_topic": "per_topic",
    "enabled": "enabled",
    "retired_at": "retired",
    "created_at": "created",
    "updated_at": "updated",
}


def is_export(source: ImportSource) -> bool:
    return source.has_row(
        lambda row: ENVELOPE in row or ({"id", "title"} <= row.keys() and bool({"start_date", "surface"} & row.keys()))
    )


def import_file(run: ImportRun, source: ImportSource) -> None:
    match source.document:
        case {"loreconvo_export": envelope}:
            entries = number_entries(envelope.get("sessions") if isinstance(envelope, dict) else None, "session")
        case _:
            entries = source.rows
    for where, entry in entries:
        with run.attempt("session", where):
            run.add_session(parse_session(require_object(entry)))


def is_database(source: ImportSource) -> bool:
    return source.is_database


def import_database(run: ImportRun, source: ImportSource) -> None:
    tables: Tables = defaultdict(list, _read_tables(source.path))
    if not {"sessions", "session_skills"} <= tables.keys():
        raise LoreError(
            f"{source.path} is not LoreConvo's database; for that of lore-ls or memora-mcp, import its export instead"
        )
    by_session, by_project = _group_other_rows(run, tables)
    for row in map(_parse_lists, tables["projects"]):
        with run.attempt("project", f"project {row.get('name')}"):
            name, created = row.pop("name", None), row.pop("created_at", None)
            run.add_project(name, row | {"created": created} | by_project[name])
    personas = defaultdict(list)
    for row in tables["persona_sessions"]:
        personas[row.get("session_id")].append(Persona(row.get("persona_name", ""), row.get("relevance_note")))
    for row in map(_parse_lists, tables["sessions"]):
        with run.attempt("session", f"session {row.get('id')}"):
            session = _convert_session(row, by_session[row.get("id")])
            run.add_session(replace(session, personas=tuple(personas[session.id])))
    for row in map(_parse_lists, tables["memory_items"]):
        with run.attempt("session", f"memory item {row.get('id')}"):
            run.add_session(_convert_memory(row))
            if row.get("session_id"):
                with run.attempt("link", f"the link of memory item {row['id']}"):
                    run.add_link(row["id"], row["session_id"], "related")
    _import_links(run, tables["session_links"])
    for row in map(_parse_lists, tables["agent_context_configs"]):
        with run.attempt("agent", f"agent {row.get('agent_name')}"):
            known = {ours: row.pop(theirs) for theirs, ours in _AGENT_KEYS.items() if theirs in row}
            run.add_agent(known | {"extra": row})
    _import_digests(run, tables["memory_digests"])


def _group_other_rows(run: ImportRun, tables: Tables) -> tuple[dict[Any, Tables], dict[Any, Tables]]:
    """Groups the rows of the other tables, even unknown ones, by the session or project whose `extra` keeps them."""
    by_session: dict[Any, Tables] = defaultdict(dict)
    by_project: dict[Any, Tables] = defaultdict(dict)
    ids, names = {row.get("id") for row in tables["sessions"]}, {row.get("name") for row in tables["projects"]}
    for table in sorted(tables.keys() - _DERIVED - _OWN_MEANING):
        left = 0
        for row in tables[table]:
            if (name := row.get("project_name") or row.get("project")) in names:
                by_project[name].setdefault(table, []).append(row)
            elif row.get("session_id") in ids:
                by_session[row.pop("session_id")].setdefault(table, []).append(row)
            else:
                left += 1
        if left:
            run.remarks.append(f"Rows of the table {table} that belong to no session or project, left out: {left}.")
    return by_session, by_project


def _parse_lists(row: TableRow) -> TableRow:
    return row | {key: _parse_list(row[key]) for key in _LISTS if row.get(key)}


def _parse_list(cell: Any) -> list[Any]:
    """Parses a cell as a JSON array of strings. Any other cell becomes the only item."""
    try:
        items = json.loads(cell)
    except (ValueError, TypeError, RecursionError):
        return [str(cell)]
    items = items if isinstance(items, list) else [items]
    return [item if isinstance(item, str) else json.dumps(item) for item in items if item is not None]


def _convert_session(row: TableRow, attached: Tables) -> Session:
    skills = sorted(attached.get("session_skills", ()), key=lambda skill: str(skill.get("position") or 0).zfill(9))
    marks = [ANTI_PATTERN] if "anti_pattern_sessions" in attached else []
    lists = {"skills_used": [skill.get("skill_name") for skill in skills], "tags": [*(row.get("tags") or ()), *marks]}
    return parse_session(row | attached | lists)


def _convert_memory(row: TableRow) -> Session:
    """Converts a memory item to a session. A closed item becomes an expired one, so that it is no longer recalled."""
    given = {key: value for key, value in row.items() if key != "body"} | {"summary": row.get("body")}
    if key := ITEM_LISTS.get(row.get("item_type", "")):
        given[key] = [row.get("title")]
    given["expires_at"] = row.get("closed_at")
    with suppress(ValueError, TypeError, RecursionError):
        given["metadata"] = json.loads(row.get("metadata", ""))
    if given.get("project") == "unspecified":
        given["project"] = None
    return replace(parse_session(given), source="memory")


def _import_links(run: ImportRun, found: Iterable[TableRow]) -> None:
    automatic = 0
    for row in found:
        ends, type = (row.get("from_session_id"), row.get("to_session_id")), row.get("link_type")
        if str(type).startswith("auto:"):
            automatic += 1
            continue
        with run.attempt("link", "the link from {} to {}".format(*ends)):
            known = next((one for one in get_args(LinkType) if one == type), None)
            run.add_link(*ends, known or "related")
            if not known:
                run.remarks.append("The link from {} to {} was {!r}, and is now 'related'.".format(*ends, type))
    if automatic:
        run.remarks.append(f"Automatic links, left out because `session related` works them out: {automatic}.")


def _import_digests(run: ImportRun, found: list[TableRow]) -> None:
    """Imports only that a digest was switched off, and never over a choice that was made here."""
    for row in (row for row in found if row.get("disabled")):
        with run.attempt("project", f"the digest of {row.get('project')}"):
            place = str(row.get("project")), row.get("surface")
            if not digests.digest_log(run.store, *place):
                digests.get_digest(run.store, *place, disable=True)
    if found:
        run.remarks.append(f"Digests, whose text is left out because `project digest` works it out: {len(found)}.")


def _read_tables(file: Path) -> Tables:
    """Reads one snapshot of the database's ordinary tables, including what is still in the write-ahead log."""
    file = file.resolve()
    try:
        try:
            return _query_tables(file)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
                raise
        # SQLite needs to write beside the file to read its log, which a backup's folder may forbid.
        with tempfile.TemporaryDirectory() as folder:
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{file}-wal", Path(folder, "copy-wal"))
            return _query_tables(shutil.copyfile(file, Path(folder, "copy")))
    except sqlite3.DatabaseError as error:
        raise LoreError(f"cannot read {file} ({error}); close the program that has it, or use a backup") from error


def _query_tables(file: Path) -> Tables:
    with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True, isolation_level=None)) as db:
        db.text_factory = _decode
        db.execute("BEGIN")
        found = db.execute("SELECT name, rootpage FROM sqlite_master WHERE type = 'table'").fetchall()
        # A virtual table, such as a full-text index, has no page, and its own tables begin with its name.
        internal = ("sqlite_", *(f"{name}_" for name, page in found if not page))
        return {name: _read_rows(db, name) for name, page in found if page and not name.startswith(internal)}


def _read_rows(db: sqlite3.Connection, table: str) -> list[dict[str, Any]]:
    found = db.execute('SELECT * FROM "{}"'.format(table.replace('"', '""')))
    names = [column[0] for column in found.description]
    return [
        {name: _decode(cell) if isinstance(cell, bytes) else cell for name, cell in zip(names, row, strict=True)}
        for row in found
    ]


def _decode(data: bytes) -> str:
    return data.decode(errors="backslashreplace")
