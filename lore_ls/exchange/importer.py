"""Recognises a source's format by its content, and imports it.

What goes to the database is one transaction. Each note is written atomically and is known again by its id, so an
import that was killed is finished by running it again.
"""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from lore_ls.actor import SYSTEM
from lore_ls.errors import LoreError
from lore_ls.exchange import bundle, claude_memory, crewlore, loreconvo, memora
from lore_ls.exchange.import_run import ImportedItem, ImportRun
from lore_ls.exchange.session_merge import OnConflict
from lore_ls.exchange.source import ImportSource
from lore_ls.workspace import sessions
from lore_ls.workspace.workspace import Workspace


@dataclass(frozen=True)
class ImportFormat:
    name: str
    """The name that `--json` prints."""
    description: str
    matches: Callable[[ImportSource], bool]
    read: Callable[[ImportRun, ImportSource], None]
    """Imports the source, adding an item for each thing. A dry run writes no file; the database is rolled back."""


LORECONVO_EXPORT = ImportFormat("loreconvo-export", "a LoreConvo export", loreconvo.is_export, loreconvo.import_file)
FORMATS = (
    ImportFormat("lore-ls", "a lore-ls export", bundle.is_bundle, bundle.import_bundle),
    LORECONVO_EXPORT,
    ImportFormat("loreconvo-database", "LoreConvo's sessions.db", loreconvo.is_database, loreconvo.import_database),
    ImportFormat("crewlore-claims", "crewlore's claims.jsonl", crewlore.is_claims_file, crewlore.import_claims),
    ImportFormat("memora-export", "a memora-mcp export", memora.is_export, memora.import_file),
    ImportFormat("claude-memory", "Claude Code's memory", claude_memory.has_memories, claude_memory.import_memories),
)


@dataclass(frozen=True)
class ImportReport:
    format: ImportFormat
    items: tuple[ImportedItem, ...]
    remarks: tuple[str, ...]
    without_project: int
    """How many sessions belong to no project, so that no repository recalls them."""


def import_path(
    workspace: Workspace,
    path: Path,
    *,
    on_conflict: OnConflict = "merge",
    dry_run: bool = False,
    project: str | None = None,
    formats: Sequence[ImportFormat] = FORMATS,
) -> ImportReport:
    """Imports a file or folder in the first format that recognises it. `project` is for sessions that name none."""
    if not os.path.exists(path):
        raise LoreError(f"{path} does not exist; name an export, a database or a memory folder")
    source = ImportSource(path)
    format = next((one for one in formats if one.matches(source)), None)
    if not format:
        known = ", or ".join(one.description for one in formats)
        flaw = f" (as JSON it fails at {error})" if (error := source.find_syntax_error()) else ""
        raise LoreError(f"{path} is empty, cut short or of an unknown kind{flaw}; give {known}")
    # An import must know the claims that are withheld from whoever started it, or it would store them twice.
    run = ImportRun(Workspace(workspace.roots, SYSTEM), sessions.open_store(workspace), on_conflict, dry_run, project)
    with closing(run.workspace), run.store.writing(create=not dry_run) as db:
        db.run("SAVEPOINT import")
        format.read(run, source)
        if dry_run:
            db.run("ROLLBACK TO import")
    workspace.expire_notes()
    return ImportReport(format, tuple(run.items), tuple(run.remarks), run.without_project)
