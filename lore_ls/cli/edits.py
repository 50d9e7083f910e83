"""The commands that create and change notes."""

import dataclasses
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import click

from lore_ls.cli.options import PATH, combine, json_option
from lore_ls.cli.places import (
    PlaceCommand,
    change_each,
    locate_note,
    note_argument,
    notes_argument,
    open_at_places,
    open_workspace,
    parse_excludes,
    parse_place,
)
from lore_ls.cli.terminal import echo, echo_error, echo_result, edit_text, is_interactive, read_stdin
from lore_ls.errors import LoreError
from lore_ls.notes.model import NOTE_TYPES, Scope
from lore_ls.render import people
from lore_ls.render.common import SCRUBBED, flatten, format_place
from lore_ls.render.excerpts import format_command, indent_lines
from lore_ls.text.place import MAX_PLACES, Place
from lore_ls.workspace import details, edits, ignored, writes
from lore_ls.workspace.records import Record, Written
from lore_ls.workspace.workspace import Workspace

_place_argument = click.argument("place", metavar="PATH[:LINES]", type=PATH)
_symbol_option = click.option("--symbol", metavar="NAME", help="A function, class or key in the file, like Cart.total.")
_ALSO = f"A further place; {MAX_PLACES} at most in all."
_NOT_SHARED = "It is not shared until git stops ignoring it."
# What `add` and `edit` share: what else a note covers, and what it asks of that code.
coverage_options = combine(
    click.option("--also", metavar="PLACE", type=PATH, multiple=True, help=_ALSO),
    click.option("--exclude", metavar="GLOB", type=PATH, multiple=True, help="Files to leave out of a folder or glob."),
    click.option("--require", metavar="RULE", multiple=True, help="What each place must contain."),
    click.option("--forbid", metavar="RULE", multiple=True, help="What no place may contain."),
    click.option("--advisory", is_flag=True, help="Make its findings notices, which do not fail `check`."),
)


def warn_of(written: Written, prefix: str = "") -> None:
    for remark in [SCRUBBED] * written.was_scrubbed + list(written.remarks):
        echo_error(prefix + remark)


@click.command()
@click.argument("folder", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@json_option
def init(folder: Path | None, as_json: bool) -> None:
    """Give the repository a .lore/ folder for its notes.

    It goes in the git root, or outside git in the current folder. Name a FOLDER to give one package notes of its own.
    Running it again changes nothing.
    """
    root, created = writes.initialise(open_workspace(folder), folder)
    lore = flatten(str(root / ".lore"), 1000)
    lines = [
        f"Set up {lore}. Commit it with your code." if created else f"{lore} is already set up.",
        "Next, see what the repository already knows: lore-ls scan",
        'Or write a note: lore-ls add PATH:LINE --title "..." --team',
    ]
    echo_result(as_json, {"root": root.as_posix(), "created": [file.as_posix() for file in created]}, lines)


@click.command(cls=PlaceCommand)
@_place_argument
@click.option("--title", required=True, help="What the note is about, in a few words.")
@click.option("--body", help="The text, in Markdown; - reads it from stdin.")
@_symbol_option
@coverage_options
@click.option(
    "--type", type=click.Choice(NOTE_TYPES, case_sensitive=False), default="note", help="By default a plain note."
)
@click.option("--team", is_flag=True, help="Write it to .lore/notes/, to be committed.")
@click.option("--user", is_flag=True, help="Keep it for every repository of yours. PATH must be `.`.")
@json_option
def add(
    place: str,
    title: str,
    body: str | None,
    symbol: str | None,
    also: tuple[str, ...],
    exclude: tuple[str, ...],
    require: tuple[str, ...],
    forbid: tuple[str, ...],
    advisory: bool,
    type: str,
    team: bool,
    user: bool,
    as_json: bool,
) -> None:
    """Write a note on lines, a symbol, a file, a folder or a glob.

    A place is PATH, PATH:LINE, PATH:FIRST-LAST, PATH#SYMBOL, or a glob in quotes such as 'src/**/*.py', where * stops
    at a slash and ** does not. --also, --exclude, --require and --forbid can be repeated.

    A RULE is a piece of code, a /regex/, or an ast-grep rule in braces. One that cannot be run is refused, as is a
    --require that does not hold today.

    The note is personal, and ignored by git, unless you give --team. Without --body, a terminal opens $VISUAL or
    $EDITOR, where emptying the file cancels; anywhere else the note has only its title.
    """
    if team and user:
        raise click.UsageError("a note has one scope; give --team or --user, not both")
    if user and (Path(place) != Path() or symbol or also or exclude):
        raise click.UsageError("a user note holds in every repository, so it has no place in this one; give the path .")
    workspace, (target, *others) = open_at_places([place, *also], symbol)
    target, globs = workspace.place(workspace.root) if user else target, parse_excludes(workspace, exclude)
    scope = "team" if team else "user" if user else "personal"
    new = writes.NewNote(
        title, type=type, scope=scope, also=others, exclude=globs, require=require, forbid=forbid, advisory=advisory
    )
    title = writes.require_title(title)
    needs_input = body == "-" or (body is None and is_interactive())
    if needs_input:
        writes.check_new(workspace, target, new)
    given = read_stdin() if body == "-" else body or ""
    with edit_text(title) if needs_input and body is None else nullcontext((title, given)) as text:
        written = writes.write(workspace, target, dataclasses.replace(new, title=text[0], body=text[1]))
    warn_of(written)
    record, file = written.record, flatten(written.record.file, 1000)
    advice = {
        "team": _NOT_SHARED if team and ignored.explain_file(workspace, record.file) else f"Commit {file} to share it.",
        "personal": f"Only you see it. To give it to the team: {format_command('share', record.id)}",
        "user": f"It is kept in {file}.",
    }
    detail = details.explain(workspace, record.file)
    lines = [*people.format_outcome_at("Added", detail), *indent_lines(people.format_rules(record), 2), advice[scope]]
    echo_result(as_json, record, lines)


@click.command()
@notes_argument
@click.option("--reason", metavar="TEXT", help="Why the notes still hold, for `show` and for reviewers.")
@click.option("--keep-symbol", is_flag=True, help="If a noted line is gone, keep the note on the symbol that held it.")
@json_option
def verify(notes: tuple[str, ...], reason: str | None, keep_symbol: bool, as_json: bool) -> None:
    """Confirm that notes hold for their code as it is now.

    This makes them fresh at all their places and records who confirmed them. It also settles a merge conflict that is
    only in a note's anchors. If one ID fails, the others are still verified.

    If a noted line is gone, a terminal asks where the note belongs. Anywhere else the note stays on the symbol that
    held the line, and stderr says so.
    """
    asks = is_interactive() and not (keep_symbol or as_json)
    verified = change_each(notes, partial(_verify_one, reason=reason, asks=asks))
    echo_result(
        as_json,
        verified,
        [f"{people.format_outcome('Verified', one)}  {people.describe_places(one)}" for one in verified],
    )
    if len(verified) < len(notes):
        raise click.exceptions.Exit(1)


@click.command(cls=PlaceCommand)
@note_argument
@_place_argument
@_symbol_option
@click.option(
    "--place", "number", metavar="N", type=click.IntRange(min=1), help="Which place to move, as `show` counts."
)
@json_option
def reattach(note: str, place: str, symbol: str | None, number: int | None, as_json: bool) -> None:
    """Move a note to other lines, a symbol, file, folder or glob.

    The new place is spelled as for `add`. Of several places, the one that moves is the only one that was not found, or
    that is in the same file; otherwise give --place.

    That does not make it fresh: on other code than it was written on, it is `changed` until you verify it.
    """
    workspace, [target] = open_at_places([place], symbol)
    written = edits.update(workspace, locate_note(workspace, note)[1], edits.Changes(place=target, place_number=number))
    warn_of(written)
    record = written.record
    detail = details.explain(workspace, record.file)
    echo_result(
        as_json,
        record,
        [*people.format_outcome_at("Reattached", detail), *people.format_verify_advice(record, workspace.actor)],
    )


@click.command()
@note_argument
@click.option("--undo", is_flag=True, help="Open the note again, as `reopen` does.")
@json_option
def resolve(note: str, undo: bool, as_json: bool) -> None:
    """Mark a note as dealt with.

    It stays in `list`, and no longer fails `check`.
    """
    record = edits.set_status(*locate_note(open_workspace(), note), status="open" if undo else "resolved")
    echo_result(as_json, record, [people.format_outcome("Reopened" if undo else "Resolved", record)])


@click.command()
@note_argument
@json_option
def reopen(note: str, as_json: bool) -> None:
    """Open a resolved note again."""
    record = edits.set_status(*locate_note(open_workspace(), note), status="open")
    echo_result(as_json, record, [people.format_outcome("Reopened", record)])


@click.command()
@note_argument
@json_option
def share(note: str, as_json: bool) -> None:
    """Give a personal note to the team.

    Its file moves to .lore/notes/, for you to commit.
    """
    _set_scope(note, "team", "Shared", "Commit {} so that the team gets it.", as_json)


@click.command()
@note_argument
@json_option
def unshare(note: str, as_json: bool) -> None:
    """Make a team note personal.

    Its file moves to .lore/local/, which git ignores.
    """
    _set_scope(note, "personal", "Unshared", "It is now {}. If it was committed, commit its removal.", as_json)


@click.command()
@note_argument
@json_option
def forget(note: str, as_json: bool) -> None:
    """Remove a note.

    Its file goes to the trash in your data folder, from where you can move it back. A claim leaves a tombstone, so that
    it is not learned again.
    """
    record, trash = edits.forget(*locate_note(open_workspace(), note))
    advice = flatten(f"Its file is in the trash. To undo, move {trash} back to {record.file}", 2000)
    lines = [people.format_outcome("Forgot", record), advice]
    if record.claim and record.scope == "team":
        lines.append("Commit its tombstone in .lore/forgotten/, so that no teammate's lore-ls learns it again.")
    echo_result(as_json, dataclasses.asdict(record) | {"trash": str(trash)}, lines)


def _set_scope(note: str, scope: Scope, verb: str, advice: str, as_json: bool) -> None:
    workspace, reference = locate_note(open_workspace(), note)
    record = edits.set_scope(workspace, reference, scope)
    if scope == "team" and (cause := ignored.explain_file(workspace, record.file)):
        echo_error(cause)
        verb, advice = "Moved", _NOT_SHARED
    echo_result(as_json, record, [people.format_outcome(verb, record), advice.format(flatten(record.file, 1000))])


def _verify_one(workspace: Workspace, note: str | Path, reason: str | None, asks: bool) -> Record:
    choices: dict[int, Place] = {}
    while True:
        try:
            changes = edits.Changes(verify=True, reason=reason, choices=choices if asks else None)
            written = edits.update(workspace, note, changes)
        except edits.LineGone as gone:
            choices[gone.place] = _ask_where(workspace, gone)
        else:
            warn_of(written, f"{flatten(written.record.id)}: ")
            return written.record


def _ask_where(workspace: Workspace, gone: edits.LineGone) -> Place:
    offered = {str(number): one for number, one in enumerate(gone.candidates, 1)}
    echo(
        f"{flatten(gone.title)}: the noted line is gone from {format_place(gone.symbol)}. It may belong on:",
        *(f"  {key}) {people.format_candidate(one)}" for key, one in offered.items()),
        f"  s) the whole of {flatten(gone.symbol.symbol or '')}",
    )
    answer = click.prompt("Where? Or type PATH:LINE; Enter skips", default="", show_default=False).strip()
    if not answer:
        raise LoreError(f"{gone.title!r} was not verified; reattach it, or resolve it if it no longer applies")
    chosen = (offered | {"s": gone.symbol}).get(answer.lower())
    return workspace.place(workspace.root / chosen.path, chosen.line) if chosen else parse_place(workspace, answer)
