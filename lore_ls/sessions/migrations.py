"""The schema of `sessions.db`. A released migration is never changed: add one at the end of the list.

`PRAGMA user_version` counts those that have run. Lists and mappings are JSON text, and an `extra` column keeps what an
import brought that has no column of its own.

A release refuses a database that has had more migrations than it knows, and one user may run several releases. So a
table that an older release can do without is an *addition*: it is not counted, and its writer creates it.
"""

import sqlite3
from collections.abc import Callable

APPLICATION_ID = int.from_bytes(b"lore")

_FIRST_SCHEMA = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE projects (
    number INTEGER PRIMARY KEY,
    name TEXT NOT NULL, folded_name TEXT NOT NULL UNIQUE,
    description TEXT NOT NULL DEFAULT '', instructions TEXT NOT NULL DEFAULT '',
    expected_skills TEXT NOT NULL DEFAULT '[]', default_persona TEXT,
    created TEXT NOT NULL, extra TEXT NOT NULL DEFAULT '{}'
);
CREATE TABLE repositories (
    project INTEGER NOT NULL REFERENCES projects, folder TEXT NOT NULL, remote TEXT, root_commit TEXT,
    PRIMARY KEY (project, folder)
);
CREATE TABLE agents (
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE, name TEXT NOT NULL,
    topics TEXT NOT NULL, per_topic INTEGER NOT NULL, enabled INTEGER NOT NULL, retired TEXT,
    created TEXT NOT NULL, updated TEXT NOT NULL, extra TEXT NOT NULL,
    PRIMARY KEY (project, name)
);

-- The long texts come last in a row, so that filtering never reads them.
CREATE TABLE sessions (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE, project INTEGER REFERENCES projects, scope TEXT NOT NULL, source TEXT NOT NULL,
    started TEXT NOT NULL, ended TEXT, active TEXT NOT NULL, created TEXT NOT NULL, updated TEXT NOT NULL,
    expires TEXT, pinned INTEGER NOT NULL, external INTEGER NOT NULL,
    agent TEXT, surface TEXT, branch TEXT, origin TEXT, title TEXT NOT NULL, authors TEXT NOT NULL,
    decisions TEXT NOT NULL, open_questions TEXT NOT NULL, artifacts TEXT NOT NULL, cues TEXT NOT NULL,
    summary TEXT NOT NULL, reasoning_notes TEXT, previous_summary TEXT, extra TEXT NOT NULL
);
CREATE INDEX sessions_by_project ON sessions (project, active);
CREATE INDEX sessions_by_scope ON sessions (scope, active);
CREATE INDEX sessions_by_time ON sessions (active);
CREATE INDEX searchable ON sessions (number, project, scope, active, expires, pinned, external, id);
CREATE INDEX memory_files ON sessions (project, origin) WHERE source = 'memory-file';
CREATE TABLE labels (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    kind TEXT NOT NULL, position INTEGER NOT NULL, name TEXT NOT NULL COLLATE NOCASE, note TEXT,
    PRIMARY KEY (session, kind, position)
) WITHOUT ROWID;
CREATE INDEX labels_by_name ON labels (kind, name);
CREATE TABLE edits (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE, path TEXT NOT NULL, symbol TEXT NOT NULL,
    PRIMARY KEY (session, path, symbol)
) WITHOUT ROWID;
CREATE INDEX edits_by_path ON edits (path);

CREATE TABLE links (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    target INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE, type TEXT NOT NULL,
    PRIMARY KEY (session, target)
) WITHOUT ROWID;
CREATE INDEX links_by_target ON links (target, type);
CREATE TABLE record_links (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE, record TEXT NOT NULL, kind TEXT NOT NULL,
    PRIMARY KEY (session, record)
) WITHOUT ROWID;
CREATE INDEX record_links_by_record ON record_links (record);

CREATE TABLE events (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE, number INTEGER NOT NULL, ref TEXT NOT NULL,
    kind TEXT NOT NULL, role TEXT NOT NULL, time TEXT, text TEXT NOT NULL, detail TEXT NOT NULL,
    PRIMARY KEY (session, number), UNIQUE (session, ref)
);
CREATE TABLE bookmarks (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE, transcript TEXT NOT NULL,
    summarised INTEGER NOT NULL, position TEXT NOT NULL,
    PRIMARY KEY (session, transcript)
);

-- Only the hash of the id, since a caller may have put words in an id.
CREATE TABLE tombstones (id_hash TEXT PRIMARY KEY, deleted TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE erasures_due (number INTEGER PRIMARY KEY AUTOINCREMENT);

-- Settings and counts only. The text of a digest is worked out from the sessions, so it cannot outlive one.
CREATE TABLE digests (
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE, surface TEXT NOT NULL COLLATE NOCASE,
    max_sessions INTEGER, disabled INTEGER NOT NULL DEFAULT 0, consolidated TEXT,
    PRIMARY KEY (project, surface)
) WITHOUT ROWID;
CREATE TABLE digest_log (
    number INTEGER PRIMARY KEY,
    project INTEGER NOT NULL REFERENCES projects, surface TEXT NOT NULL COLLATE NOCASE,
    time TEXT NOT NULL, cause TEXT NOT NULL, sessions INTEGER NOT NULL, decisions INTEGER NOT NULL,
    open_questions INTEGER NOT NULL, superseded INTEGER NOT NULL, repeated INTEGER NOT NULL
);

-- `folder` is the checkout that holds the claims, and `summary` the model's of the events up to `event`.
CREATE TABLE compiled (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE, folder TEXT NOT NULL,
    event INTEGER NOT NULL, summary TEXT NOT NULL, tried TEXT NOT NULL, failed INTEGER NOT NULL,
    PRIMARY KEY (session, folder)
);
CREATE TABLE imported_pull_requests (
    folder TEXT NOT NULL, repository TEXT NOT NULL, number INTEGER NOT NULL, updated TEXT NOT NULL,
    PRIMARY KEY (folder, repository, number)
) WITHOUT ROWID;
-- `sentence` and `prompt` are hashes.
CREATE TABLE cited (sentence TEXT NOT NULL, claim TEXT NOT NULL, PRIMARY KEY (sentence, claim)) WITHOUT ROWID;
CREATE TABLE model_replies (
    prompt TEXT PRIMARY KEY, session INTEGER REFERENCES sessions ON DELETE CASCADE, reply TEXT NOT NULL
);
CREATE INDEX model_replies_by_session ON model_replies (session);
CREATE TABLE model_calls (day TEXT PRIMARY KEY, calls INTEGER NOT NULL) WITHOUT ROWID;

-- By the claim's id alone, which is the same in every clone and worktree.
CREATE TABLE claim_usage (
    id TEXT PRIMARY KEY, served INTEGER NOT NULL DEFAULT 0, last_used TEXT,
    influential INTEGER NOT NULL DEFAULT 0, overridden INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
-- A claim of the user scope has no project. `note` is the text that a team's tombstone has in its file.
CREATE TABLE forgotten_claims (project INTEGER REFERENCES projects, id TEXT NOT NULL, note TEXT NOT NULL);
CREATE INDEX forgotten_claims_by_project ON forgotten_claims (project, id)
"""


def create_tables(connection: sqlite3.Connection) -> None:
    # Imported here, so that a hook does not pay for it.
    from lore_ls.search import tables

    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    _run(connection, _FIRST_SCHEMA)
    # The search tables hold only derived data. A release that changes them adds a migration that rebuilds them.
    _run(connection, tables.SCHEMA)
    connection.execute(tables.format_delete_trigger("sessions"))


MIGRATIONS: list[Callable[[sqlite3.Connection], None]] = [create_tables]


def add_conversation_marks(connection: sqlite3.Connection) -> None:
    """Adds the hashes by which the transcripts of one conversation find each other."""
    _run(
        connection,
        """
        CREATE TABLE IF NOT EXISTS conversation_marks (
            mark TEXT NOT NULL, session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
            PRIMARY KEY (mark, session)
        ) WITHOUT ROWID;
        CREATE INDEX IF NOT EXISTS conversation_marks_by_session ON conversation_marks (session)
        """,
    )


def _run(connection: sqlite3.Connection, script: str) -> None:
    # `executescript` would commit the transaction that makes the migration atomic.
    for statement in script.split(";"):
        connection.execute(statement)
