"""The cache's tables. `file_states.py` explains how they are kept up to date.

`notes` has a row for each note file, crewlore claim and load error. A rewritten note gets a new row and `number`. Each
further place of a note has the next row, with its index in `place`. It has no `id` or `kind`, and is not searched.

- `folder`, `name`, `stat_key`, `content_hash`: the file. `base` is the folder that holds its `.lore/`.
- `problem`, `problem_line`: why it did not load. `id` is NULL then, and for a draft. `remarks`: JSON of lesser slips.
- `note`, `placed`, `code`: JSON of the `Note`, its last `Placed` and, for an instruction or warning, its `NotedCode`.
- `stored_path`: the path that the note names. `path` and `symbol_name` (unqualified): where it was last placed.
- `is_binding`: an open instruction or warning. `is_changed_or_moved`: one that is not fresh, or not at `stored_path`.
- `has_rules`: an open note with `require` or `forbid`. `errors`: JSON of the error texts that an open note quotes.
- `history_key`: the listing's key when the note was placed, if other git history could place it better.
- `deps`: JSON of what its search in other files depended on, if it had one.

`conflicts` has the ids that each claim contradicts, `folder_digests` the note folders whose rows are up to date,
`files` the state of each tracked path, and `pending` the notes to place again. `search_deps` has the revision at which
each `deps` held, apart because every edit rewrites it, and the text that was `sought`. `depends` has each placement's
`Placed.depends_on`.
`uses` and `surfaces` cache each file's references and declarations.
`answers` has what took git, and the parts of a hook's unfinished work: see `answers.py`.
`matches` has what the rules found in each file: see `rule_matches.py`.
`meta` has the listing, a random `cache_id`, and `placements_revision`, which grows with every stored batch.
"""

from lore_ls.search import tables

SCHEMA = f"""
CREATE TABLE IF NOT EXISTS notes (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    folder TEXT NOT NULL, name TEXT NOT NULL, stat_key TEXT, content_hash TEXT, scope TEXT NOT NULL, base TEXT NOT NULL,
    problem TEXT, problem_line INTEGER, id TEXT, kind TEXT, withheld INTEGER, created TEXT, path TEXT, stored_path TEXT,
    is_open INTEGER, is_binding INTEGER, is_changed_or_moved INTEGER, symbol_name TEXT, history_key TEXT,
    has_rules INTEGER, placed TEXT, note TEXT, code TEXT, remarks TEXT, errors TEXT, place INTEGER NOT NULL DEFAULT 0,
    deps TEXT, UNIQUE (folder, name, place)
);
CREATE INDEX IF NOT EXISTS by_id ON notes (id);
CREATE INDEX IF NOT EXISTS claims ON notes (kind) WHERE kind = 'claim';
CREATE TABLE IF NOT EXISTS conflicts (id TEXT, number INTEGER, PRIMARY KEY (id, number)) WITHOUT ROWID;
CREATE TRIGGER IF NOT EXISTS add_conflicts AFTER INSERT ON notes WHEN new.kind = 'claim' BEGIN
    INSERT OR IGNORE INTO conflicts SELECT value, new.number FROM json_each(new.note, '$.claim.conflicts');
END;
CREATE TRIGGER IF NOT EXISTS drop_conflicts AFTER DELETE ON notes WHEN old.kind = 'claim' BEGIN
    DELETE FROM conflicts WHERE number = old.number
    AND id IN (SELECT value FROM json_each(old.note, '$.claim.conflicts'));
END;
CREATE INDEX IF NOT EXISTS searchable ON notes (number, id, kind, withheld, created, name, is_open);
CREATE INDEX IF NOT EXISTS by_path ON notes (path);
CREATE INDEX IF NOT EXISTS by_stored_path ON notes (stored_path);
CREATE INDEX IF NOT EXISTS by_symbol_name ON notes (symbol_name, is_binding, path) WHERE symbol_name IS NOT NULL;
CREATE INDEX IF NOT EXISTS by_history ON notes (history_key) WHERE history_key IS NOT NULL;
CREATE INDEX IF NOT EXISTS changed_or_moved ON notes (number) WHERE is_changed_or_moved;
CREATE INDEX IF NOT EXISTS with_rules ON notes (number) WHERE has_rules;
CREATE INDEX IF NOT EXISTS with_errors ON notes (number) WHERE errors IS NOT NULL;
CREATE INDEX IF NOT EXISTS withheld ON notes (number) WHERE withheld;
CREATE INDEX IF NOT EXISTS problems ON notes (number) WHERE problem IS NOT NULL;
CREATE INDEX IF NOT EXISTS remarks ON notes (number) WHERE remarks IS NOT NULL;
CREATE INDEX IF NOT EXISTS without_stat_key ON notes (folder, name) WHERE stat_key IS NULL;
CREATE TABLE IF NOT EXISTS folder_digests (folder TEXT PRIMARY KEY, stat_key TEXT, digest TEXT);
CREATE TABLE IF NOT EXISTS files (
    number INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, stat_key TEXT, content_id TEXT, revision INTEGER
);
CREATE INDEX IF NOT EXISTS files_by_revision ON files (revision);
CREATE TABLE IF NOT EXISTS pending (number INTEGER PRIMARY KEY, stored_path TEXT);
CREATE INDEX IF NOT EXISTS pending_by_path ON pending (stored_path);
CREATE TABLE IF NOT EXISTS search_deps (number INTEGER PRIMARY KEY, revision INTEGER, sought TEXT);
CREATE INDEX IF NOT EXISTS search_deps_by_revision ON search_deps (revision);
CREATE TABLE IF NOT EXISTS depends (path TEXT, number INTEGER, PRIMARY KEY (path, number)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS depends_by_number ON depends (number);
CREATE TABLE IF NOT EXISTS answers (history_key TEXT, question TEXT, answer BLOB, PRIMARY KEY (history_key, question));
CREATE TABLE IF NOT EXISTS uses (path TEXT PRIMARY KEY, uses TEXT);
CREATE TABLE IF NOT EXISTS surfaces (path TEXT PRIMARY KEY, blob TEXT, surface TEXT);
CREATE TABLE IF NOT EXISTS matches (path TEXT PRIMARY KEY, version TEXT, blob TEXT, rules TEXT, found TEXT);
CREATE TABLE IF NOT EXISTS meta (name TEXT PRIMARY KEY, value TEXT);
INSERT OR IGNORE INTO meta VALUES ('cache_id', hex(randomblob(8))), ('placements_revision', '0');
CREATE TRIGGER IF NOT EXISTS add_note AFTER INSERT ON notes BEGIN
    DELETE FROM folder_digests WHERE folder = new.folder;
    INSERT INTO pending SELECT new.number, new.stored_path WHERE new.stored_path IS NOT NULL;
END;
CREATE TRIGGER IF NOT EXISTS drop_note AFTER DELETE ON notes BEGIN
    DELETE FROM folder_digests WHERE folder = old.folder;
    DELETE FROM pending WHERE number = old.number;
    DELETE FROM search_deps WHERE number = old.number;
    DELETE FROM depends WHERE number = old.number;
END;
{tables.SCHEMA};
{tables.format_delete_trigger("notes")};
"""
