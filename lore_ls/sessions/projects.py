"""Reading projects."""

from dataclasses import dataclass

from lore_ls.errors import LoreError
from lore_ls.sessions.project_lookup import find_project, is_current, project_name
from lore_ls.sessions.records import HERE, Project
from lore_ls.sessions.statistics import Statistics, statistics
from lore_ls.sessions.store import Store, Transaction, from_json


@dataclass(frozen=True)
class ProjectDetail:
    project: Project
    statistics: Statistics


def get_project(store: Store, name: str = HERE) -> ProjectDetail:
    with store.reading() as db:
        require_project(db, name)
        return ProjectDetail(project_named(db, name), statistics(store, name))


def list_projects(store: Store) -> tuple[Project, ...]:
    with store.reading() as db:
        numbers = db.column("SELECT number FROM projects ORDER BY folded_name")
        return tuple(load_project(db, number) for number in numbers)


def require_project(db: Transaction, name: str) -> None:
    """Raises if there is no such project. The current one exists even before anything is stored for it."""
    if not is_current(db, name) and not find_project(db, name):
        known = ", ".join(db.column("SELECT name FROM projects ORDER BY folded_name LIMIT 20"))
        advice = f"create it, or use one of {known}" if known else "create it"
        raise LoreError(f"there is no project {name!r}; {advice}")


def project_named(db: Transaction, name: str) -> Project:
    """Returns the project with this name, or a blank one if it is not stored."""
    if number := find_project(db, name):
        return load_project(db, number)
    return Project(project_name(db, name), "", "", (), None, db.now, {}, (), 0, None)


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
