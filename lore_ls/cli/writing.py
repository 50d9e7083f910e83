"""The commands that create things."""

import os
from contextlib import nullcontext
from pathlib import Path

import click

from lore_ls.cli.options import json_option, place_argument, symbol_option
from lore_ls.cli.terminal import answer, is_interactive, warn
from lore_ls.notes.model import NOTE_TYPES


@click.command()
@click.argument("folder", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@json_option
def init(folder: Path | None, as_json: bool) -> None:
    """Give the repository a .lore/ folder for its notes.

    It goes in the git root, or outside git in the current folder. Name a FOLDER to give one package notes of its own.
    Running it again changes nothing.
    """
    from lore_ls.cli.places import open_workspace
    from lore_ls.render.common import one_line
    from lore_ls.workspace import writes

    workspace = open_workspace(folder)
    unnamed = workspace.roots.top if workspace.roots.checkout else Path(os.environ.get("LORE_ROOT") or ".").expanduser()
    root = (folder or unnamed).resolve()
    created = writes.initialise(workspace, root)
    lore = one_line(str(root / ".lore"), 1000)
    lines = [
        f"Set up {lore}. Commit it with your code." if created else f"{lore} is already set up.",
        'Next, write a note: lore-ls add PATH:LINE --title "..." --team',
    ]
    answer(as_json, {"root": root.as_posix(), "created": [file.as_posix() for file in created]}, lines)


@click.command()
@place_argument
@click.option("--title", required=True, help="What the note is about, in a few words.")
@click.option("--body", help="The text, in Markdown; - reads it from stdin.")
@symbol_option
@click.option(
    "--type", type=click.Choice(NOTE_TYPES, case_sensitive=False), default="note", help="By default a plain note."
)
@click.option("--team", is_flag=True, help="Write it to .lore/notes/, to be committed.")
@click.option("--user", is_flag=True, help="Keep it for every repository of yours. PATH must be `.`.")
@json_option
def add(
    place: str, title: str, body: str | None, symbol: str | None, type: str, team: bool, user: bool, as_json: bool
) -> None:
    """Write a note on a line, symbol, file or folder.

    The note is personal, and ignored by git, unless you give --team. Without --body, a terminal opens $VISUAL or
    $EDITOR, where emptying the file cancels; anywhere else the note has only its title.
    """
    from lore_ls.cli import composing
    from lore_ls.cli.places import at_place
    from lore_ls.render import people
    from lore_ls.render.common import SCRUBBED, one_line
    from lore_ls.render.excerpts import command
    from lore_ls.workspace import details, writes

    if team and user:
        raise click.UsageError("a note has one scope; give --team or --user, not both")
    if user and (Path(place) != Path() or symbol):
        raise click.UsageError("a user note holds in every repository, so it has no place in this one; give the path .")
    workspace, target = at_place(place, symbol)
    target = workspace.place(workspace.root) if user else target
    scope = "team" if team else "user" if user else "personal"
    title = writes.require_title(title)
    is_typed = body == "-" or (body is None and is_interactive())
    if is_typed:
        writes.check_place(workspace, target)
    given = composing.piped_text() if body == "-" else body or ""
    with composing.edited(title) if is_typed and body is None else nullcontext((title, given)) as text:
        written = writes.write(workspace, target, writes.NewNote(*text, type, scope))
    record = written.record
    if written.was_scrubbed:
        warn(f"lore-ls: {SCRUBBED}")
    file = one_line(record.file, 1000)
    advice = {
        "team": f"Commit {file} to share it.",
        "personal": f"Only you see it. To give it to the team: {command('share', record.id)}",
        "user": f"It is kept in {file}.",
    }
    detail = details.detail(workspace, record.file)
    answer(as_json, record, [*people.placed("Added", detail), advice[scope]])
