"""Imports memora-mcp's export, in which each line has a row of its database and the memory from its vector store."""

import ast
import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from lore_ls.errors import LoreError
from lore_ls.exchange.import_run import ImportRun
from lore_ls.exchange.source import ImportSource, require_object
from lore_ls.sessions import times
from lore_ls.sessions.records import Session

_PRINTED_FIELD = re.compile(r"""\b(\w+)=('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")""")


def is_export(source: ImportSource) -> bool:
    return source.has_row(lambda row: {"sidecar", "memory"} <= row.keys())


def import_file(run: ImportRun, source: ImportSource) -> None:
    for where, row in source.rows:
        with run.attempt("session", where):
            run.add_session(_to_session(require_object(row)))


def _to_session(row: dict[str, Any]) -> Session:
    if not isinstance(row.get("sidecar"), dict):
        raise LoreError("it has no sidecar; export it again")
    facts = {key: value for key, value in row["sidecar"].items() if value not in (None, "")}
    if missing := [key for key in ("ulid", "index_key", "created_at") if key not in facts]:
        raise LoreError(f"its sidecar has no {' or '.join(missing)}; export it again")
    memory = _parse_memory(row.get("memory"))
    created, project = _parse_time(facts.pop("created_at")), facts.pop("project_key", None)
    cues = memory.pop("cue_indices", None) or memory.pop("cues", None) or ()
    return Session(
        id=facts.pop("ulid"),
        title=facts.pop("index_key"),
        summary=memory.pop("value", ""),
        cues=tuple(cues.split("||")) if isinstance(cues, str) else cues,
        tags=(facts.pop("taxonomy"),) if "taxonomy" in facts else (),
        project=None if project == "unknown" else project,
        scope="user" if facts.get("scope") == "user" else "project",
        agent=facts.pop("harness", None),
        started=created,
        created=created,
        expires=None if facts.get("status", "active") == "active" else created,
        source="memory",
        origin="memora-mcp",
        extra=row | {"sidecar": facts, "memory": memory},
    )


def _parse_memory(given: object) -> dict[str, Any]:
    """Returns a memory's fields. The export holds whatever the store gave: an object, or its Python `repr`."""
    if isinstance(given, dict):
        inner = given.get("metadata")
        return {key: given[key] for key in given if key != "metadata"} | inner if isinstance(inner, dict) else {**given}
    if not isinstance(given, str):
        return {} if given is None else {"value": given}
    fields = {}
    for key, literal in _PRINTED_FIELD.findall(given):
        with suppress(ValueError, SyntaxError):
            fields[key] = ast.literal_eval(literal)
    return fields if {"value", "index"} <= fields.keys() else {"value": given}


def _parse_time(value: Any) -> str:
    """Converts seconds since 1970, or a date as text, to a timestamp."""
    with suppress(TypeError, ValueError, OverflowError, OSError):
        return times.to_timestamp(datetime.fromtimestamp(value, UTC))
    return times.parse(value, "created_at")
