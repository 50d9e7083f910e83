"""`lore-ls list`. It runs often, so it has a module of its own that imports nothing for searching or writing."""

import click

from lore_ls.cli.options import PATH, json_option
from lore_ls.cli.places import open_at_paths, warn_withheld
from lore_ls.cli.terminal import echo, echo_json, echo_result, warn
from lore_ls.render import people
from lore_ls.workspace import details, reads, remarks


@click.command("list")
@click.argument("path", required=False, type=PATH)
@click.option("--sessions", is_flag=True, help="List the past sessions that edited it, in place of the notes.")
@json_option
def list_notes(path: str | None, sessions: bool, as_json: bool) -> None:
    """List notes, at the places where their code is now.

    With PATH, which may be a glob in quotes, only the notes at or under it and those that it inherits. Lost and
    resolved notes are included. Note files that cannot be read, or have a slip in a key, are reported on stderr.
    """
    workspace, paths = open_at_paths([path] if path else [])
    if sessions:
        from lore_ls.render import people_sessions, session_facts
        from lore_ls.workspace.sessions import list_on_path

        found = list_on_path(workspace, paths[0] if paths else workspace.root)
        echo_result(
            as_json, list(map(session_facts.session_to_json, found)), people_sessions.format_list(found, len(found))
        )
        return
    with workspace.shared_snapshot():
        records = reads.list_records(workspace, *paths)
        outlines = [] if as_json else details.outline_many(workspace, records)
        problems = reads.list_invalid_files(workspace) + ([] if as_json else remarks.list_for_path(workspace, *paths))
    if as_json:
        echo_json(records)
    elif records:
        echo(*people.format_list(outlines))
    else:
        echo('No notes here. Write one with: lore-ls add PATH:LINE --title "..."')
    warn(*map(people.format_invalid, problems))
    warn_withheld(workspace)
