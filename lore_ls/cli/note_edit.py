"""`lore-ls edit`."""

import os
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import partial

import click
from click.shell_completion import CompletionItem

from lore_ls.actor import shell_actor
from lore_ls.cli.edits import coverage_options, warn_of
from lore_ls.cli.options import PATH, json_option
from lore_ls.cli.places import PlaceCommand, locate_note, note_argument, open_workspace, parse_excludes, parse_place
from lore_ls.cli.terminal import echo_result, edit_text, is_interactive, read_stdin
from lore_ls.errors import LoreError
from lore_ls.notes.model import NOTE_TYPES
from lore_ls.notes.rule_keys import parse_rule
from lore_ls.render import people
from lore_ls.render.common import flatten
from lore_ls.render.excerpts import indent_lines
from lore_ls.text.rule import Rule
from lore_ls.workspace import details, edits, reads
from lore_ls.workspace.records import Record, Written, format_place
from lore_ls.workspace.workspace import Workspace


def _list_rules(record: Record) -> list[str]:
    return [f"{rule.kind} {flatten(rule.text)}" for rule in record.rules]


def _list_places(record: Record) -> list[str]:
    return list(map(format_place, record.places))


def _complete_number(part: str, ctx: click.Context, _: click.Parameter, incomplete: str) -> list[CompletionItem]:
    """Offers the numbers of the rules or places of the note that the command line names."""
    with suppress(LoreError, OSError), closing(Workspace.open(None, shell_actor())) as workspace:
        record = reads.get(*locate_note(workspace, ctx.params.get("note") or "".join(ctx.args[:1])))
        numbered = enumerate(_list_rules(record) if part == "rule" else _list_places(record), 1)
        return [CompletionItem(str(n), help=flatten(text, 60)) for n, text in numbered if str(n).startswith(incomplete)]
    return []


@click.command(cls=PlaceCommand)
@note_argument
@click.option("--title", help="A new title.")
@click.option("--body", help="A new text, in Markdown; - reads it from stdin.")
@click.option("--type", type=click.Choice(NOTE_TYPES, case_sensitive=False), help="A new type.")
@coverage_options
@click.option("--no-advisory", is_flag=True, help="Let its findings fail `check` again.")
@click.option(
    "--remove-place",
    metavar="PLACE",
    multiple=True,
    shell_complete=partial(_complete_number, "place"),
    help="A place to take away, or its number in `show`.",
)
@click.option("--remove-exclude", metavar="GLOB", type=PATH, multiple=True, help="Files to take in again.")
@click.option(
    "--remove-rule",
    metavar="RULE",
    multiple=True,
    shell_complete=partial(_complete_number, "rule"),
    help="A rule to take away, or its number in `show`.",
)
@json_option
def edit(
    note: str,
    title: str | None,
    body: str | None,
    type: str | None,
    also: tuple[str, ...],
    exclude: tuple[str, ...],
    require: tuple[str, ...],
    forbid: tuple[str, ...],
    advisory: bool,
    no_advisory: bool,
    remove_place: tuple[str, ...],
    remove_exclude: tuple[str, ...],
    remove_rule: tuple[str, ...],
    as_json: bool,
) -> None:
    """Change a note's text, type, places or rules.

    --also, --exclude, --require and --forbid add to what the note has, and are spelled as for `add`. They and the
    --remove options can be repeated. All changes are made, or none. With no option, $VISUAL or $EDITOR opens on the
    title and text.

    An edit does not make a note fresh; `verify` does. To move a place, use `reattach`.
    """
    if advisory and no_advisory:
        raise click.UsageError("give --advisory or --no-advisory, not both")
    for name, added, removed in (("exclude", exclude, remove_exclude), ("place", also, remove_place)):
        if both := set(added) & set(removed):
            raise click.UsageError(f"the {name} {flatten(min(both))} is both added and removed; give one of the two")
    workspace, reference = locate_note(open_workspace(), note)
    record = reads.get(workspace, reference)
    changes = edits.Changes(
        title=title,
        body=read_stdin() if body == "-" else body,
        type=type,
        add_places=tuple(parse_place(workspace, one) for one in also),
        remove_places=tuple(_find_place(workspace, record, one) for one in remove_place),
        add_excludes=tuple(parse_excludes(workspace, exclude)),
        remove_excludes=tuple(parse_excludes(workspace, remove_exclude)),
        add_rules=(*(("require", one) for one in require), *(("forbid", one) for one in forbid)),
        remove_rules=tuple(rule for text in remove_rule for rule in _find_rules(record, text)),
        advisory=advisory if advisory or no_advisory else None,
    )
    if any(parse_rule(kind, text) in changes.remove_rules for kind, text in changes.add_rules):
        raise click.UsageError("a rule is both added and removed; give one of the two")
    is_asked = changes != edits.Changes()
    written = edits.update(workspace, record.file, changes) if is_asked else _edit_in_editor(workspace, record)
    warn_of(written)
    verb = "Nothing changed in" if written.record == record else "Edited"
    lines = people.format_outcome_at(verb, details.explain(workspace, written.record.file))
    echo_result(as_json, written.record, [*lines, *indent_lines(people.format_rules(written.record), 2)])


def _edit_in_editor(workspace: Workspace, record: Record) -> Written:
    # An editor with a window of its own needs no terminal, but an agent would wait for it for ever.
    has_editor = (os.environ.get("VISUAL") or os.environ.get("EDITOR")) and not workspace.actor.is_agent
    if not (is_interactive() or has_editor):
        raise click.UsageError("say what to change, as with --title, --body or --forbid; or run it in a terminal")
    with edit_text(record.title, f"{record.body}\n" if record.body else "") as (title, body):
        if (title.strip(), body.strip()) == (record.title, record.body):
            return Written(record, False)
        workspace.expire_notes()
        now = reads.get(workspace, record.file)
        if (now.title, now.body) != (record.title, record.body):
            raise LoreError(f"{record.file} was changed while your editor was open; look at it and try again")
        return edits.update(workspace, record.file, edits.Changes(title=title, body=body))


def _find_rules(record: Record, text: str) -> list[Rule]:
    named = [rule for rule in record.rules if text == rule.text or parse_rule(rule.kind, text) == rule]
    return named or [record.rules[_read_number(text, "rule", _list_rules(record)) - 1]]


def _find_place(workspace: Workspace, record: Record, text: str) -> int:
    """Returns the number of the one place that has all that the text spells out, or else the number that it is."""
    numbers = []
    with suppress(LoreError):
        place = parse_place(workspace, text)
        path = workspace.roots.display_path(place.path)
        numbers = [
            number
            for number, one in enumerate(record.places, 1)
            if one.path.rstrip("/") == path and place.match in (None, one.match)
            if place.line in (None, one.line) and place.end_line in (None, one.end_line)
            if place.symbol is None or f".{one.symbol}".endswith(f".{place.symbol}")
        ]
    return numbers[0] if len(numbers) == 1 else _read_number(text, "place", _list_places(record))


def _read_number(text: str, noun: str, choices: Sequence[str]) -> int:
    if text in map(str, range(1, len(choices) + 1)):
        return int(text)
    listed = ", ".join(f"{number} is {one}" for number, one in enumerate(choices, 1))
    raise LoreError(
        f"{flatten(text)!r} does not name one {noun} of this note; give its number: {listed}"
        if choices
        else f"this note has no {noun}; leave out --remove-{noun}"
    )
