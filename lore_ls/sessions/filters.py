"""`Filter`, which selects the sessions that an operation looks at, and its translation to SQL."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lore_ls.errors import LoreError
from lore_ls.sessions import times
from lore_ls.sessions.project_lookup import find_project
from lore_ls.sessions.store import Transaction, to_json

SUPERSEDED = "s.number IN (SELECT target FROM links WHERE type = 'supersedes')"
NEWEST_FIRST = "s.active DESC, s.number DESC"


@dataclass(frozen=True, kw_only=True)
class Filter:
    """Conditions that a session must all meet. Of several tags or skills, any one will do."""

    project: str | None = None
    """A name or `HERE`. None is every project."""
    ids: Sequence[str] | None = None
    tags: Sequence[str] = ()
    tag_part: str | None = None
    skills: Sequence[str] = ()
    persona: str | None = None
    """A persona's name, which matches its children too."""
    agent: str | None = None
    surface: str | None = None
    branch: str | None = None
    record: str | None = None
    """The id of a note or claim that the session links to."""
    since: str | None = None
    before: str | None = None
    days: float | None = None
    # Whether each of these kinds of session is included:
    expired: bool = False
    external: bool = False
    superseded: bool = True
    user_scope: bool = True
    memory_files: bool = True


ANY = Filter()


class Where(NamedTuple):
    """A condition on `sessions AS s`."""

    sql: str
    values: tuple[object, ...] = ()


def build_where(db: Transaction, wanted: Filter) -> Where:
    parts = [_match_project(db, wanted), *_match_labels(wanted), *_match_dates(db, wanted)]
    if wanted.ids is not None:
        parts.append(Where("s.id IN (SELECT value FROM json_each(?))", (to_json(list(wanted.ids)),)))
    if wanted.record:
        parts.append(_match_in_table("record_links", "record = ?", wanted.record))
    columns = {"agent": wanted.agent, "surface": wanted.surface, "branch": wanted.branch}
    parts += [Where(f"s.{column} = ? COLLATE NOCASE", (value,)) for column, value in columns.items() if value]
    left_out = [
        (wanted.expired, Where("s.expires IS NULL OR s.pinned OR s.expires > ?", (db.timestamp,))),
        (wanted.external, Where("NOT s.external")),
        (wanted.superseded, Where(f"NOT {SUPERSEDED}")),
        (wanted.user_scope, Where("s.scope != 'user'")),
        (wanted.memory_files, Where("s.source != 'memory-file'")),
    ]
    return _join_conditions([*parts, *(condition for included, condition in left_out if not included)])


def to_sql_limit(limit: int | None) -> int:
    """Validates a limit and returns it as a value for SQL's LIMIT. None is no limit."""
    if limit is not None and limit < 0:
        raise LoreError(f"the limit is {limit}; give 0 or more")
    return min(2**31, 2**31 if limit is None else limit)


def _join_conditions(parts: list[Where]) -> Where:
    return Where(" AND ".join(f"({part.sql})" for part in parts), tuple(v for part in parts for v in part.values))


def _match_in_table(table: str, condition: str, *values: object) -> Where:
    return Where(f"s.number IN (SELECT session FROM {table} WHERE {condition})", values)


def _match_project(db: Transaction, wanted: Filter) -> Where:
    if not wanted.project:
        return Where("1")
    number = find_project(db, wanted.project)
    return Where("s.project = ? OR s.scope = 'user'" if wanted.user_scope else "s.project = ?", (number,))


def _match_labels(wanted: Filter) -> list[Where]:
    parts = [
        _match_in_table("labels", "kind = ? AND name IN (SELECT value FROM json_each(?))", kind, to_json(list(names)))
        for kind, names in (("tag", wanted.tags), ("skill", wanted.skills))
        if names
    ]
    if wanted.tag_part:
        parts.append(_match_in_table("labels", "kind = 'tag' AND instr(lower(name), lower(?))", wanted.tag_part))
    if persona := wanted.persona:
        # `;` is the character after `:`.
        family = "kind = 'persona' AND (name = ? OR (name > ? AND name < ?))"
        parts.append(_match_in_table("labels", family, persona, f"{persona}:", f"{persona};"))
    return parts


def _match_dates(db: Transaction, wanted: Filter) -> list[Where]:
    parts = []
    if wanted.since:
        parts.append(Where("s.active >= ?", (times.parse(wanted.since, "since"),)))
    if wanted.before:
        parts.append(Where("s.started < ?", (times.parse(wanted.before, "before"),)))
    if wanted.days is not None:
        parts.append(Where("s.active >= ?", (times.days_before(db.timestamp, wanted.days),)))
    return parts
