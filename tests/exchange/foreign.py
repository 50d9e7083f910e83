"""Other tools' files, with the tables and keys that their real ones have."""

import json
import sqlite3

from lore_ls.render.session_facts import session_to_json
from lore_ls.sessions import reads
from lore_ls.sessions.store import Store

SECRET = "ghp_" + "a1B2" * 9

_SESSIONS = (
    "id title surface project start_date end_date summary decisions artifacts open_questions tags created_at source"
    " external_tool_session origin_machine reasoning_notes previous_summary expires_at"
)
_OLD = {
    "sessions": _SESSIONS,
    "session_skills": "session_id skill_name skill_source invocation_count",
    "projects": "name description expected_skills default_persona instructions created_at",
    "persona_sessions": "persona_name session_id relevance_note",
    "session_links": "from_session_id to_session_id link_type",
    "session_cooccurrences": "term session_id frequency",
    "memory_digests": "id project surface digest_markdown disabled",
}
_NEW = _OLD | {
    "sessions": "keep_forever " + " ".join(reversed(_SESSIONS.split())),
    "session_skills": "session_id skill_name skill_source invocation_count position",
    "agent_context_configs": "agent_name project topics_json max_results_per_topic enabled retired_at updated_at",
    "memory_items": "id item_type session_id project tags metadata title body status closed_at created_at",
    "anti_pattern_sessions": "session_id tagged_at source",
    "project_instruction_audit": "id project_name session_id new_value",
}


class LoreConvo:
    """It stays open, as under a running server, so all its rows are only in the write-ahead log."""

    def __init__(self, file, is_new):
        file.parent.mkdir(exist_ok=True)
        self.file, self.db = file, sqlite3.connect(file, isolation_level=None)
        self.db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA wal_autocheckpoint = 0")
        for table, columns in (_NEW if is_new else _OLD).items():
            self.db.execute(f"CREATE TABLE {table} ({', '.join(columns.split())})")
        self.db.execute("CREATE VIRTUAL TABLE sessions_fts USING fts5 (title, content = 'sessions')")

    def add(self, table, **cells):
        values = [json.dumps(value) if isinstance(value, list) else value for value in cells.values()]
        self.db.execute(f"INSERT INTO {table} ({', '.join(cells)}) VALUES ({', '.join('?' * len(cells))})", values)


def session(id, **more):
    day = "2026-03-01T10:00:00Z"
    given = {"id": id, "title": f"Session {id}", "surface": "code", "project": "repo", "summary": "Capped the retries."}
    return given | {"start_date": day, "created_at": day} | more


def envelope(*sessions):
    return json.dumps({"loreconvo_export": {"version": "1.1", "sessions": sessions}})


def lines(*rows):
    return "".join((row if isinstance(row, str) else json.dumps(row)) + "\n" for row in rows)


def memora(ulid, key, memory, **more):
    sidecar = {"ulid": ulid, "index_key": key, "scope": "project", "taxonomy": "env", "project_key": "repo"}
    return {
        "sidecar": sidecar | {"created_at": 1780000000, "status": "active", "usage_shown": 3} | more,
        "memory": memory,
    }


def outcomes(report, kind="session"):
    return {item["name"]: item["outcome"] for item in report["items"] if item["kind"] == kind}


def stored(repo):
    return {
        one.id: json.loads(json.dumps(session_to_json(one)))
        for one in reads.inspect(Store(repo.root), limit=None).sessions
    }
