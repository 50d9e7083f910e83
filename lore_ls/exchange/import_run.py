"""The state of one import: where it stores things, and the outcome of each item."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from lore_ls.errors import LoreError
from lore_ls.exchange import session_merge
from lore_ls.exchange.session_merge import Merged, OnConflict
from lore_ls.sessions import session_rows
from lore_ls.sessions.database import DatabaseProblem
from lore_ls.sessions.projects import load_by_name
from lore_ls.sessions.records import LinkType, Session
from lore_ls.sessions.store import Store
from lore_ls.text.scrub import scrub
from lore_ls.workspace.workspace import Workspace

ItemKind = Literal["session", "note", "claim", "project", "agent", "link"]
ItemOutcome = Merged | Literal["failed"]


@dataclass(frozen=True)
class ImportedItem:
    kind: ItemKind
    name: str
    """Its id or name; for one that failed, where it stands in the source."""
    outcome: ItemOutcome
    detail: str | None = None
    instructs: bool = False
    """Whether it now gives agents instructions, which the user must be told. `detail` then describes it."""


@dataclass
class ImportRun:
    workspace: Workspace
    store: Store
    on_conflict: OnConflict
    dry_run: bool
    default_project: str | None
    items: list[ImportedItem] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    without_project: int = 0

    @contextmanager
    def attempt(self, kind: ItemKind, where: str) -> Iterator[None]:
        """Records an error as one failed item, so that the import goes on. A database problem still ends it."""
        try:
            yield
        except DatabaseProblem:
            raise
        except LoreError as error:
            self.items.append(ImportedItem(kind, scrub(where), "failed", scrub(str(error))))

    def add_session(self, session: Session) -> None:
        with self.store.writing() as db:
            if not session.project and session.scope != "user":
                number = isinstance(session.id, str) and session_rows.find_exact(db, session.id)
                stored = session_rows.load(db, number).project if number else None
                session = replace(session, project=stored or self.default_project)
            outcome = session_merge.merge_session(self.store, session, self.on_conflict)
        self.items.append(ImportedItem("session", session.id, outcome))
        if not session.project and session.scope != "user" and outcome != "deleted":
            self.without_project += 1

    def add_project(self, name: Any, given: dict[str, Any]) -> None:
        with self.store.writing() as db:
            before = load_by_name(db, name).instructions if isinstance(name, str) else ""
            outcome = session_merge.merge_project(self.store, name, given, self.on_conflict)
            after = load_by_name(db, name)
        detail = f"the instructions of the project {after.name}: {after.instructions}"
        instructs = after.instructions != before
        self.items.append(ImportedItem("project", after.name, outcome, detail if instructs else None, instructs))

    def add_agent(self, given: dict[str, Any]) -> None:
        outcome = session_merge.merge_agent(self.store, given, self.on_conflict)
        self.items.append(ImportedItem("agent", given["name"], outcome))

    def add_link(self, from_id: Any, to_id: Any, type: LinkType) -> None:
        outcome = session_merge.merge_link(self.store, from_id, to_id, type, self.on_conflict)
        self.items.append(ImportedItem("link", f"{from_id} {type} {to_id}", outcome))
