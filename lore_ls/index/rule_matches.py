"""Runs rules on files, and keeps what they found by the file's content.

A row of `matches` is about one text of one path: its `version` and `blob` tell which, `rules` has the keys of the rules
that have run on it, and `found` has for each its matches, if any, or why it is not for the file's language. Another
failure is never stored, since its cause, such as a time limit or a permission, may pass. Nor is what was found in
unsaved text. The rows for the files of a commit are stored only by a hook, among the `answers`.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from lore_ls import deadline
from lore_ls.anchor.model import Files
from lore_ls.anchor.words import strip_layout
from lore_ls.disk.files import MAX_SOURCE_BYTES, MAX_SOURCE_LINES, CommitFiles
from lore_ls.index.answers import Answers
from lore_ls.index.database import detect_damage
from lore_ls.index.snapshot import Snapshot
from lore_ls.rules.matching import Match, OtherLanguageError, RuleError, find_matches
from lore_ls.syntax.languages import language_for
from lore_ls.syntax.source import Source
from lore_ls.text.encoding import read_source
from lore_ls.text.hashes import hash_repr
from lore_ls.text.paths import RepoPath
from lore_ls.text.rule import Rule

# The keys in `found` that are no rule's.
_BINARY, _BLANK = "binary", "blank"
# Each rule that was ever tried on a file would otherwise stay in its row.
_KEPT_RULES = 300
_SHOWN_CHARACTERS = 160
# Enough to tell a binary file, in any encoding.
_PROBE_BYTES = 32_000
# Code with a stray NUL has none of these, and a binary with a language's extension, such as a `.ts` video, has many.
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x1a]")


class Hit(NamedTuple):
    """A match, with what is shown of it."""

    path: RepoPath
    match: Match
    code: str
    """Its line, cut short."""

    @property
    def identity(self) -> str:
        return strip_layout(self.code)


@dataclass
class Outcome:
    """What one rule has found so far."""

    hits: dict[RepoPath, list[Hit]] = field(default_factory=dict)
    problems: dict[RepoPath, str] = field(default_factory=dict)
    """Why it could not be run on a file."""
    skipped: dict[RepoPath, str] = field(default_factory=dict)
    """Why it is not for a file's language."""


@dataclass
class _Row:
    version: str | None
    blob: str | None
    rules: tuple[str, ...] = ()
    found: dict[str, Any] = field(default_factory=dict)


class Matcher:
    """Runs rules on one view of the files. Call `store` when done."""

    def __init__(self, snap: Snapshot, files: Files) -> None:
        self._snap, self.files = snap, files
        self._rows: dict[RepoPath, _Row] = {}
        self._dirty: set[RepoPath] = set()
        self._outcomes: dict[str, Outcome] = defaultdict(Outcome)
        self._asked: dict[RepoPath, set[str]] = defaultdict(set)
        self._rules: dict[str, Rule] = {}
        is_hooks_commit = isinstance(files, CommitFiles) and deadline.is_set()
        self._answers = Answers(snap.catalogue, snap.listing.history_key) if is_hooks_commit else None
        """Where its rows are kept, if not in `matches`."""

    def run(self, jobs: Iterable[tuple[Rule, Collection[RepoPath]]]) -> None:
        """Runs each rule on its paths. Many jobs at once are quicker, since each file is then read only once."""
        wanted: dict[RepoPath, set[str]] = defaultdict(set)
        for rule, paths in jobs:
            self._rules[key := _hash_rule(rule.form, rule.text)] = rule
            for path in paths:
                wanted[path].add(key)
        stored = self._select([path for path in wanted if path not in self._rows])
        try:
            for path, keys in wanted.items():
                if keys := keys - self._asked[path]:
                    deadline.check()
                    self._asked[path] |= keys
                    self._run_on(path, self._open(path, stored), keys)
        finally:
            # The caller may be cut short before it stores.
            if deadline.is_set():
                self.store()

    def outcome(self, rule: Rule) -> Outcome:
        return self._outcomes[_hash_rule(rule.form, rule.text)]

    def is_binary(self, path: RepoPath) -> bool:
        return _BINARY in self._rows[path].found

    def is_blank(self, path: RepoPath) -> bool:
        return _BLANK in self._rows[path].found

    def remember_lines(self, path: RepoPath, name: str, find: Callable[[Source], tuple[int, int]]) -> tuple[int, int]:
        """Returns the first and last line that `find` gives for the file, which takes a parse the first time."""
        found = self.remember(path, name, lambda: find(source) if (source := self.files.source(path)) else None)
        first, last = found or (1, MAX_SOURCE_LINES)
        return first, last

    def remember(self, path: RepoPath, name: str, find: Callable[[], Sequence[Any] | None]) -> Sequence[Any] | None:
        """Returns what `find` gives for the file's present text. It is kept as JSON, unless it is None."""
        row = self._open(path, self._select([] if path in self._rows else [path]))
        if name not in row.found and (found := find()) is not None:
            row.found[name] = found
            self._dirty.add(path)
            if deadline.is_set():
                self.store()
                self._advance()
        return row.found.get(name)

    def store(self) -> None:
        snap, db = self._snap, self._snap.catalogue.db
        rows = [
            (path, row.version, row.blob, " ".join(row.rules), json.dumps(row.found))
            for path, row in self._rows.items()
            if path in self._dirty and path not in snap.buffers and row.version
        ]
        self._dirty.clear()
        if rows and self._answers:
            answers = {self._make_question(row[0]): json.dumps(row[1:]).encode() for row in rows}
            self._answers.store_bytes(answers, is_progress=False)
        elif rows and self.files is snap.files:
            with snap.catalogue.transaction():
                db.executemany("REPLACE INTO matches VALUES (?, ?, ?, ?, ?)", rows)
                is_large = db.execute("SELECT count(*) FROM matches").fetchone()[0] > 2 * len(snap.listing.files)
                # The next hook may go on with the rows of a submodule's files, which are not listed.
                if is_large and not deadline.is_set():
                    gone = "DELETE FROM matches WHERE path NOT IN (SELECT value FROM json_each(?))"
                    db.execute(gone, [json.dumps(list(snap.listing.files))])

    def _select(self, paths: list[RepoPath]) -> dict[RepoPath, tuple[str, str, str, str]]:
        query = "SELECT * FROM matches WHERE path IN (SELECT value FROM json_each(?))"
        rows = {row[0]: row[1:] for row in self._snap.catalogue.db.execute(query, [json.dumps(paths)])} if paths else {}
        for path in paths:
            if self._answers and (stored := self._answers.load_bytes(self._make_question(path))):
                with detect_damage():
                    rows[path] = tuple(json.loads(stored))
        return rows

    def _make_question(self, path: RepoPath) -> str:
        return f"matches {self.files.version(path)} {path}"

    def _advance(self) -> None:
        if self._answers or self.files is self._snap.files:
            deadline.advance()

    def _open(self, path: RepoPath, stored: dict[RepoPath, tuple[str, str, str, str]]) -> _Row:
        """Returns the row for the file's present text: the stored one if that is about it, else an empty one."""
        if path not in self._rows:
            # The same bytes are another text in another encoding.
            version = (own := self.files.version(path)) and f"{own} {self._snap.listing.encoding}"
            known_version, known_blob, rules, found = stored.get(path, ("", "", "", "{}"))
            blob = known_blob if version == known_version else self.files.blob(path)
            with detect_damage():
                is_known = blob == known_blob
                row = _Row(version, blob, _split(rules), dict(json.loads(found))) if is_known else _Row(version, blob)
            self._rows[path] = row
            if version != known_version:
                self._dirty.add(path)
        return self._rows[path]

    def _run_on(self, path: RepoPath, row: _Row, keys: set[str]) -> None:
        if row.version and (new := sorted(keys.difference(row.rules))) and _BINARY not in row.found:
            source, done = self.files.source(path), []
            problem = None if source else self._explain_unread(path)
            if not (problem or (source and source.text.strip())):
                row.found[_BLANK if source else _BINARY] = True
            for key in new:
                try:
                    if problem:
                        raise RuleError(problem)
                    if source and (matches := find_matches(self._rules[key], source)):
                        row.found[key] = [(*one, _cut_code(source, one)) for one in matches]
                    done.append(key)
                except OtherLanguageError as error:
                    row.found[key] = str(error)
                    done.append(key)
                except RuleError as error:
                    self._outcomes[key].problems[path] = str(error)
            others = [key for key in row.rules if key not in self._asked[path]]
            for key in (dropped := others[:-_KEPT_RULES]):
                row.found.pop(key, None)
            row.rules = (*(key for key in row.rules if key not in dropped), *done)
            self._dirty.add(path)
            if done:
                self._advance()
        with detect_damage():
            for key in keys.intersection(row.found):
                if isinstance(row.found[key], str):
                    self._outcomes[key].skipped[path] = row.found[key]
                    continue
                hits = (Hit(path, Match._make([*where, tuple(ids)]), code) for *where, ids, code in row.found[key])
                self._outcomes[key].hits[path] = list(hits)

    def _explain_unread(self, path: RepoPath) -> str | None:
        """Says why a file gives no text, unless that is because it is binary."""
        data = self._snap.disk.read(path)
        if data is None:
            return "the file cannot be read; check its permissions"
        if read_source(start := data[:_PROBE_BYTES]) is None:
            is_text = language_for(path) and not _CONTROL.search(start)
            return "the file has a NUL byte; remove that, or save the file as UTF-8" if is_text else None
        limits = f"{MAX_SOURCE_BYTES // 1_000_000} MB or {MAX_SOURCE_LINES:,} lines"
        return f"the file is too large, over {limits}; exclude it from the note"


@lru_cache(1000)
def _hash_rule(form: str, text: str) -> str:
    return hash_repr((form, text), 12)


@lru_cache
def _split(rules: str) -> tuple[str, ...]:
    return tuple(rules.split())


def _cut_code(source: Source, match: Match) -> str:
    line = source.line(match.line)
    start = match.column - _SHOWN_CHARACTERS // 4 if match.column > _SHOWN_CHARACTERS else 0
    return line[start : start + 2 * _SHOWN_CHARACTERS].strip()[:_SHOWN_CHARACTERS]
