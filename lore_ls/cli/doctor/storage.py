"""Checks of what lore-ls reads and writes for this user and repository."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import closing

from lore_ls import settings
from lore_ls.actor import shell_actor
from lore_ls.cli import configuration
from lore_ls.cli.doctor.results import Result
from lore_ls.render.common import counted
from lore_ls.setup.repository import current_roots


def settings_files() -> Iterator[Result]:
    paths, ignored = configuration.current().paths, configuration.ignored()
    files = [file for file in (paths["user_settings"], paths["repository_settings"]) if file and os.path.exists(file)]
    yield Result("ok", f"read from {' and '.join(files)}" if files else "no settings file, so the defaults hold")
    for reason in ignored:
        yield Result("notice", reason, "correct or remove it")


def folders() -> Iterator[Result]:
    for folder in (settings.data_folder(), settings.cache_folder()):
        nearest = next(above for above in (folder, *folder.parents) if os.path.lexists(above))
        try:
            tempfile.TemporaryFile(dir=nearest).close()
        except OSError as error:
            fix = f"make {nearest} a folder that you can write to, or set LORE_HOME to one"
            yield Result("fail", f"cannot write in {folder} ({error.strerror})", fix)
            return
    yield Result("ok", f"data in {settings.data_folder()}, cache in {settings.cache_folder()}")


def index() -> Iterator[Result]:
    from lore_ls.index import database
    from lore_ls.workspace import reads
    from lore_ls.workspace.workspace import Workspace

    database.in_memory().close()
    if current_roots() is None:
        yield Result("ok", "SQLite has full-text search; this folder is in no repository")
        return
    with closing(Workspace.open(None, shell_actor())) as workspace:
        notes = workspace.catch_up().total
        invalid = reads.invalid_files(workspace)
    yield Result("ok", f"{counted(notes, 'note')} for {workspace.root}")
    if invalid:
        message = f"{counted(len(invalid), 'note file')} cannot be read, such as {invalid[0].file}"
        yield Result("notice", message, "`lore-ls index` gives each cause")
