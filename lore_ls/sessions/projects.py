"""Reads and sets up projects, and the user's conventions for naming and tagging."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from lore_ls.errors import LoreError
from lore_ls.sessions import validation
from lore_ls.sessions.project_lookup import (
    ensure_project,
    find_former_names,
    find_project,
    is_current,
    merge,
    project_name,
)
from lore_ls.sessions.records import HERE, Project
from lore_ls.sessions.statistics import Statistics, compute_statistics
from lore_ls.sessions.store import Store, Transaction, from_json, to_json

TagStyle = Literal["simple", "detailed"]

_SIMPLE_TAGS = {"status": ("active", "completed", "on-hold"), "priority": ("high", "medium", "low")}
_TAGS = {
    "simple": _SIMPLE_TAGS,
    "detailed": _SIMPLE_TAGS | {"effort": ("small", "medium", "large"), "work": ("feature", "fix", "research")},
}


@dataclass(frozen=True)
class ProjectDetail:
    project: Project
    statistics: Statistics


@dataclass(frozen=True)
class Onboarding:
    name: str | None
    projects: tuple[Project, ...]
    """All projects, not only the new ones."""
    agents: tuple[str, ...]
    tag_style: TagStyle
    tags: Mapping[str, tuple[str, ...]]
    """Suggested tags by their prefix, as in `status:active` and `agent:reviewer`."""


def get_project(store: Store, name: str = HERE) -> ProjectDetail:
    with store.reading() as db:
        require_project(db, name)
        return ProjectDetail(load_by_name(db, name), compute_statistics(store, name))


def list_projects(store: Store) -> tuple[Project, ...]:
    with store.reading() as db:
        numbers = db.column("SELECT number FROM projects ORDER BY folded_name")
        return tuple(load_project(db, number) for number in numbers)


def list_former_names(store: Store) -> list[str]:
    """Returns the projects that may be the current one from before its remote and its folder were renamed."""
    with store.reading() as db:
        return find_former_names(db)


def require_project(db: Transaction, name: str) -> None:
    """Raises if there is no such project. The current one exists even before anything is stored for it."""
    if not is_current(db, name) and not find_project(db, name):
        known = ", ".join(db.column("SELECT name FROM projects ORDER BY folded_name LIMIT 20"))
        advice = f"create it, or use one of {known}" if known else "create it"
        raise LoreError(f"there is no project {name!r}; {advice}")


def load_by_name(db: Transaction, name: str) -> Project:
    """Returns the project with this name, or a blank one if it is not stored."""
    if number := find_project(db, name):
        return load_project(db, number)
    return Project(project_name(db, name), "", "", (), None, db.timestamp, {}, (), 0, None)


def load_project(db: Transaction, number: int) -> Project:
    [row] = db.rows("SELECT * FROM projects WHERE number = ?", number)
    [(count, last_active)] = db.rows(
        "SELECT count(*), max(active) FROM sessions WHERE project = ? AND scope != 'user' AND source != 'memory-file'",
        number,
    )
    remotes = db.column("SELECT DISTINCT remote FROM repositories WHERE project = ? AND remote NOT NULL", number)
    return Project(
        name=row["name"],
        description=row["description"],
        instructions=row["instructions"],
        expected_skills=tuple(from_json(row["expected_skills"])),
        default_persona=row["default_persona"],
        created=row["created"],
        extra=from_json(row["extra"]),
        remotes=tuple(sorted(remotes)),
        session_count=count,
        last_active=last_active,
    )


def save_project(
    store: Store,
    name: str = HERE,
    *,
    description: str | None = None,
    instructions: str | None = None,
    expected_skills: Sequence[str] | None = None,
    default_persona: str | None = None,
    merged: str | None = None,
) -> Project:
    """Creates or changes a project. None leaves a field as it is, and an empty value clears it.

    `merged` names another project, all of which becomes this one's.
    """
    name = validation.clean_name(name, "the project's name")
    cells = {
        "description": description and validation.clean_text(description, "the description"),
        "instructions": instructions and validation.clean_text(instructions, "the instructions"),
        "expected_skills": None
        if expected_skills is None
        else to_json(validation.clean_names(expected_skills, "the skills")),
        "default_persona": default_persona and validation.clean_line(default_persona, "the default persona"),
    }
    with store.writing() as db:
        number = ensure_project(db, name)
        if merged:
            require_project(db, merged)
            if (other := ensure_project(db, merged)) == number:
                raise LoreError(f"{merged!r} is this very project; name another, from `lore-ls project list`")
            merge(db, other, number)
        for column, value in cells.items():
            if value is not None:
                stored = value or None if column == "default_persona" else value
                db.run(f"UPDATE projects SET {column} = ? WHERE number = ?", stored, number)
        return load_project(db, number)


def onboard(
    store: Store,
    name: str | None = None,
    projects: Sequence[str] = (),
    agents: Sequence[str] = (),
    tag_style: TagStyle | None = None,
) -> Onboarding:
    """Registers projects, agents and the user's tag style. A later call adds to an earlier one."""
    given = {
        "name": name and validation.clean_line(name, "the name"),
        "tag_style": tag_style and validation.check_choice(tag_style, TagStyle, "the tag style"),
    }
    projects, agents = validation.clean_names(projects, "the projects"), validation.clean_names(agents, "the agents")
    with store.writing() as db:
        stored = from_json(db.value("SELECT value FROM settings WHERE name = 'onboarding'") or "{}")
        setup = {"name": None, "tag_style": "simple"} | stored | {key: value for key, value in given.items() if value}
        setup["agents"] = agents = validation.clean_names([*stored.get("agents", ()), *agents], "the agents")
        db.run("REPLACE INTO settings VALUES ('onboarding', ?)", to_json(setup))
        for project in projects:
            ensure_project(db, project)
        tags = _TAGS[setup["tag_style"]] | ({"agent": agents} if agents else {})
        return Onboarding(setup["name"], list_projects(store), agents, setup["tag_style"], tags)
