"""Which sessions an operation looks at."""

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
    """All that is given must hold. Of several tags or skills, any one will do."""

    project: str | None = None
    """A name or `HERE`. None is every project."""
    ids: Sequence[str] | None = None
    tags: Sequence[str] = ()
    tag_part: str | None = None
    skills: Sequence[str] = ()
    persona: str | None = None
    """With its children."""
    agent: str | None = None
    surface: str | None = None
    branch: str | None = None
    record: str | None = None
    """The id of a note or claim that it links to."""
    since: str | None = None
    before: str | None = None
    days: float | None = None
    # Whether these are included:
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


def where(db: Transaction, wanted: Filter) -> Where:
    parts = [_project(db, wanted), *_labels(wanted), *_dates(db, wanted)]
    if wanted.ids is not None:
        parts.append(Where("s.id IN (SELECT value FROM json_each(?))", (to_json(list(wanted.ids)),)))
    if wanted.record:
        parts.append(_among("record_links", "record = ?", wanted.record))
    columns = {"agent": wanted.agent, "surface": wanted.surface, "branch": wanted.branch}
    parts += [Where(f"s.{column} = ? COLLATE NOCASE", (value,)) for column, value in columns.items() if value]
    left_out = [
        (wanted.expired, Where("s.expires IS NULL OR s.pinned OR s.expires > ?", (db.now,))),
        (wanted.external, Where("NOT s.external")),
        (wanted.superseded, Where(f"NOT {SUPERSEDED}")),
        (wanted.user_scope, Where("s.scope != 'user'")),
        (wanted.memory_files, Where("s.source != 'memory-file'")),
    ]
    return _all([*parts, *(condition for included, condition in left_out if not included)])


def checked_limit(limit: int | None) -> int:
    """As SQL takes it. None is no limit."""
    if limit is not None and limit < 0:
        raise LoreError(f"the limit is {limit}; give 0 or more")
    return min(2**31, 2**31 if limit is None else limit)


def _all(parts: list[Where]) -> Where:
    return Where(" AND ".join(f"({part.sql})" for part in parts), tuple(v for part in parts for v in part.values))


def _among(table: str, condition: str, *values: object) -> Where:
    return Where(f"s.number IN (SELECT session FROM {table} WHERE {condition})", values)


def _project(db: Transaction, wanted: Filter) -> Where:
    if not wanted.project:
        return Where("1")
    number = find_project(db, wanted.project)
    return Where("s.project = ? OR s.scope = 'user'" if wanted.user_scope else "s.project = ?", (number,))


def _labels(wanted: Filter) -> list[Where]:
    parts = [
        _among("labels", "kind = ? AND name IN (SELECT value FROM json_each(?))", kind, to_json(list(names)))
        for kind, names in (("tag", wanted.tags), ("skill", wanted.skills))
        if names
    ]
    if wanted.tag_part:
        parts.append(_among("labels", "kind = 'tag' AND instr(lower(name), lower(?))", wanted.tag_part))
    if persona := wanted.persona:
        # `;` is the character after `:`.
        family = "kind = 'persona' AND (name = ? OR (name > ? AND name < ?))"
        parts.append(_among("labels", family, persona, f"{persona}:", f"{persona};"))
    return parts


def _dates(db: Transaction, wanted: Filter) -> list[Where]:
    parts = []
    if wanted.since:
        parts.append(Where("s.active >= ?", (times.parse(wanted.since, "since"),)))
    if wanted.before:
        parts.append(Where("s.started < ?", (times.parse(wanted.before, "before"),)))
    if wanted.days is not None:
        parts.append(Where("s.active >= ?", (times.days_before(db.now, wanted.days),)))
    return parts
