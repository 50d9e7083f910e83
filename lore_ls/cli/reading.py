"""The commands that read notes."""

import dataclasses
from functools import partial

import click

from lore_ls.cli.options import PATH, json_option, note_argument
from lore_ls.cli.terminal import answer, say, say_json, warn


@click.command("list")
@click.argument("path", required=False, type=PATH)
@click.option("--sessions", is_flag=True, help="List the past sessions that edited it, in place of the notes.")
@json_option
def list_notes(path: str | None, sessions: bool, as_json: bool) -> None:
    """List notes, at the places where their code is now.

    With PATH, only the notes at or under it and those that it inherits. Lost and resolved notes are included. Note
    files that cannot be read are reported on stderr.
    """
    from lore_ls.cli.places import at_paths, mention_withheld
    from lore_ls.render import people
    from lore_ls.workspace import details, reads

    workspace, paths = at_paths([path] if path else [])
    if sessions:
        from lore_ls.cli.sessions import say_sessions
        from lore_ls.workspace.sessions import sessions_on

        found = sessions_on(workspace, paths[0] if paths else workspace.root)
        say_sessions(found, len(found), as_json)
        return
    records = reads.list_records(workspace, *paths)
    if as_json:
        say_json(records)
    elif records:
        say(*people.listing(details.details(workspace, [record.file for record in records])))
    else:
        say('No notes here. Write one with: lore-ls add PATH:LINE --title "..."')
    warn(*map(people.invalid, reads.invalid_files(workspace)))
    mention_withheld(workspace)


@click.command()
@note_argument
@json_option
def show(note: str, as_json: bool) -> None:
    """Show one note with its code, or one session.

    A changed note comes with a diff, and a lost one with the places where it may belong. Records on the same
    subject follow.
    """
    from lore_ls.cli.places import at_note, open_workspace, spelled
    from lore_ls.render import people, people_sessions, session_facts
    from lore_ls.workspace import search
    from lore_ls.workspace.records import LinkedSession

    workspace, reference = at_note(open_workspace(), note)
    found = search.get_with_related(workspace, reference)
    detail, related = found.subject, found.related
    if isinstance(detail, LinkedSession):
        data, lines = session_facts.whole_as_data(detail), people_sessions.whole(detail)
    else:
        fields = dataclasses.asdict(detail)
        data, lines = fields.pop("record") | fields, people.whole(detail, partial(spelled, workspace), workspace.actor)
    answer(as_json, data | {"related": related}, [*lines, *people.related(related)])
