"""Opens the workspace, and interprets a command's paths and ids from the folder where it was typed."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import click
from click.shell_completion import CompletionItem

from lore_ls.actor import shell_actor
from lore_ls.cli.terminal import echo_error, warn
from lore_ls.disk.roots import real_path
from lore_ls.errors import LoreError
from lore_ls.render.common import flatten
from lore_ls.text.counts import format_count
from lore_ls.text.place import Place
from lore_ls.text.windows_paths import to_native
from lore_ls.workspace import reads
from lore_ls.workspace.records import Record
from lore_ls.workspace.workspace import Workspace, split_place

# A shell inserts a completion unquoted, and an id typed into a note's file can be any text.
_PLAIN_ID = re.compile(r"\w[\w.-]*")
_TITLE_CHARACTERS = 60


class NoteId(click.types.StringParamType):
    """The type of an argument that is a note's id, the start of one, or a note's file."""

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        try:
            with closing(Workspace.open(None, shell_actor())) as workspace:
                records = reads.list_records(workspace)
        except (LoreError, OSError):
            return []
        matching = [one for one in records if one.id.startswith(incomplete) and _PLAIN_ID.fullmatch(one.id)]
        items = [CompletionItem(one.id, help=flatten(one.title, _TITLE_CHARACTERS)) for one in matching]
        return items or [CompletionItem(incomplete, type="file")]


class PlaceCommand(click.Command):
    """A command that takes a place, and explains the arguments that a shell makes of an unquoted glob."""

    allow_extra_args = True

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        extra = super().parse_args(ctx, args)
        if extra and not ctx.resilient_parsing:
            shown = flatten(" ".join(extra))
            if all(map(os.path.lexists, extra)):
                ctx.fail(
                    f"got more paths than it takes ({shown}). If your shell expanded a glob, put it in quotes, like"
                    " 'src/**/*.py'. A new note takes further places with --also."
                )
            ctx.fail(f"Got unexpected extra argument{'s' * (len(extra) > 1)} ({shown})")
        return extra


note_argument = click.argument("note", metavar="ID", type=NoteId())
notes_argument = click.argument("notes", metavar="ID...", nargs=-1, required=True, type=NoteId())


def open_workspace(folder: Path | None = None) -> Workspace:
    """Opens the workspace for whoever runs the command, and closes it when the command ends."""
    workspace = Workspace.open(folder, shell_actor())
    click.get_current_context().call_on_close(workspace.close)
    return workspace


def open_at_paths(texts: Sequence[str]) -> tuple[Workspace, list[Path]]:
    """Returns the workspace that holds the paths, and the paths, which may be globs and need not exist."""
    workspace = open_workspace()
    paths = [_parse_path(workspace, text) for text in texts]
    holder = _find_holder(workspace, paths, "run the command once for each")
    for text, path in zip(texts, paths, strict=True):
        if not holder.place(path).match and not os.path.exists(path):
            warn(f"lore-ls: {flatten(text)} does not exist; going by the notes that name it or a folder above it")
    return holder, paths


def open_at_places(texts: Sequence[str], symbol: str | None = None) -> tuple[Workspace, list[Place]]:
    """Returns the workspace that holds the spelled places, and the places. `symbol` is for the first."""
    workspace = open_workspace()
    split = [split_place(text, partial(_parse_path, workspace)) for text in texts]
    holder = _find_holder(workspace, [file for file, _ in split], "write a note in each")
    if symbol and split[0][1].setdefault("symbol", symbol) != symbol:
        raise click.UsageError(f"{texts[0]} names a symbol already; leave out --symbol")
    return holder, [holder.place(file, **fields) for file, fields in split]


def parse_place(workspace: Workspace, text: str) -> Place:
    return workspace.parse_place(text, partial(_parse_path, workspace))


def parse_excludes(workspace: Workspace, texts: Sequence[str]) -> list[str]:
    return [workspace.glob(_parse_path(workspace, text)) for text in texts]


def locate_note(workspace: Workspace, text: str) -> tuple[Workspace, str | Path]:
    """Returns the workspace in which to look a note up, and the note's id, id prefix or file."""
    file = _parse_path(workspace, text)
    if file.suffix.lower() != ".md" or not os.path.lexists(file):
        return reads.find_workspace(workspace, text), text
    holder = workspace.at(file.parent)
    # Personal notes lie in the main checkout, but are about the worktree that reads them.
    is_shared_by_worktrees = file.parent.name == "local" and holder.roots.main == workspace.roots.main
    return workspace if is_shared_by_worktrees else holder, file


def change_each(notes: Sequence[str], change: Callable[[Workspace, str | Path], Record]) -> list[Record]:
    """Changes each note and returns the new records. One that fails is reported, and the others are still changed."""
    workspace, changed = open_workspace(), []
    for note in notes:
        try:
            changed.append(change(*locate_note(workspace, note)))
        except LoreError as error:
            echo_error(error)
    return changed


def format_path(workspace: Workspace, path: str) -> str:
    """Formats a path from the root as it must be typed in the current folder."""
    if workspace.roots.checkout and workspace.roots.checkout.copy:
        workspace = open_workspace().at(workspace.roots.checkout.copy.original)
    file = workspace.root / path
    if _parse_path(workspace, path) == file:
        return path
    here = real_path(Path.cwd())
    # No relative path leads to another drive.
    return (Path(os.path.relpath(file, here)) if file.anchor == here.anchor else file).as_posix()


def warn_withheld(workspace: Workspace) -> None:
    if count := reads.count_withheld(workspace):
        warn(
            f"lore-ls: left out {format_count(count, 'claim')} from outsiders, because an agent runs this command;"
            " a person can review them in their own terminal"
        )


def _find_holder(workspace: Workspace, paths: Sequence[str | Path], advice: str) -> Workspace:
    for path in paths:
        workspace.at(path).roots.locate(path)
    holders = list(dict.fromkeys(map(workspace.at, paths))) or [workspace]
    if len(holders) > 1:
        roots = " and ".join(str(holder.root) for holder in holders)
        raise LoreError(f"the paths lie in different repositories ({roots}); {advice}")
    return holders[0]


def _parse_path(workspace: Workspace, text: str) -> Path:
    """Takes a path to start at the current folder, or at the root if it, or a glob's folder, exists only there."""
    from_root = workspace.roots.absolute(text)
    try:
        here = real_path(Path.cwd())
    except FileNotFoundError:
        return from_root
    typed = here / to_native(text)
    # With LORE_ROOT, the current folder may have nothing to do with the repository.
    if workspace.at(typed).roots.repo_path(typed) is None and workspace.roots.repo_path(from_root) is not None:
        return from_root if workspace.roots.repo_path(here) is None else typed
    if os.path.lexists(typed) or os.path.exists(from_root):
        return typed if os.path.lexists(typed) else from_root
    from lore_ls.text.globs import is_glob, split_glob  # a path that exists never needs it

    folder = split_glob(text.replace("\\", "/"))[0]
    return (
        from_root
        if is_glob(text) and os.path.exists(workspace.root / folder) and not os.path.exists(here / folder)
        else typed
    )
