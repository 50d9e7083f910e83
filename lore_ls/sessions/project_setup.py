"""Setting up projects, and the user's conventions for naming and tagging."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from lore_ls.sessions import validation
from lore_ls.sessions.project_lookup import ensure_project
from lore_ls.sessions.projects import list_projects, load_project
from lore_ls.sessions.records import HERE, Project
from lore_ls.sessions.store import Store, from_json, to_json

TagStyle = Literal["simple", "detailed"]

_SIMPLE_TAGS = {"status": ("active", "completed", "on-hold"), "priority": ("high", "medium", "low")}
_TAGS = {
    "simple": _SIMPLE_TAGS,
    "detailed": _SIMPLE_TAGS | {"effort": ("small", "medium", "large"), "work": ("feature", "fix", "research")},
}


@dataclass(frozen=True)
class Onboarding:
    name: str | None
    projects: tuple[Project, ...]
    """All projects, not only the new ones."""
    agents: tuple[str, ...]
    tag_style: TagStyle
    tags: Mapping[str, tuple[str, ...]]
    """Suggested tags by their prefix, as in `status:active` and `agent:reviewer`."""


def save_project(
    store: Store,
    name: str = HERE,
    *,
    description: str | None = None,
    instructions: str | None = None,
    expected_skills: Sequence[str] | None = None,
    default_persona: str | None = None,
) -> Project:
    """Creates or changes a project. None leaves a field as it is, and an empty value clears it."""
    name = validation.name(name, "the project's name")
    cells = {
        "description": description and validation.text(description, "the description"),
        "instructions": instructions and validation.text(instructions, "the instructions"),
        "expected_skills": None
        if expected_skills is None
        else to_json(validation.names(expected_skills, "the skills")),
        "default_persona": default_persona and validation.line(default_persona, "the default persona"),
    }
    with store.writing() as db:
        number = ensure_project(db, name)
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
        "name": name and validation.line(name, "the name"),
        "tag_style": tag_style and validation.choice(tag_style, TagStyle, "the tag style"),
    }
    projects, agents = validation.names(projects, "the projects"), validation.names(agents, "the agents")
    with store.writing() as db:
        stored = from_json(db.value("SELECT value FROM settings WHERE name = 'onboarding'") or "{}")
        setup = {"name": None, "tag_style": "simple"} | stored | {key: value for key, value in given.items() if value}
        setup["agents"] = agents = validation.names([*stored.get("agents", ()), *agents], "the agents")
        db.run("REPLACE INTO settings VALUES ('onboarding', ?)", to_json(setup))
        for project in projects:
            ensure_project(db, project)
        tags = _TAGS[setup["tag_style"]] | ({"agent": agents} if agents else {})
        return Onboarding(setup["name"], list_projects(store), agents, setup["tag_style"], tags)
