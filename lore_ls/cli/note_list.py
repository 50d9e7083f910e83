"""`lore-ls list`. It runs often, so it has a module of its own that imports nothing for searching or writing."""

import click

from lore_ls.cli.options import PATH, json_option
from lore_ls.cli.places import open_at_paths, warn_withheld
from lore_ls.cli.terminal import echo, echo_json, echo_result, warn
from lore_ls.render import people
from lore_ls.render.common import flatten
from lore_ls.workspace import details, reads, remarks


@click.command("list")
@click.argument("path", required=False, type=PATH)
@click.option("--sessions", is_flag=True, help="List the past sessions that edited it, in place of the notes.")
@click.option("--since", metavar="REV", help="List only the notes that the changes since this commit or branch touch.")
@json_option
def list_notes(path: str | None, sessions: bool, since: str | None, as_json: bool) -> None:
    """List notes, at the places where their code is now.

    With PATH, which may be a glob in quotes, only the notes at or under it and those that it inherits. Lost and
    resolved notes are included. Note files that cannot be read, or have a slip in a key, are reported on stderr.

    With --since, only the notes whose code was edited, moved or deleted, even harmlessly, and those that were
    themselves added or edited. A resolved note, or one on the whole repository, is listed only in the second case.
    """
    if sessions and since is not None:
        raise click.UsageError("--since selects notes, and --sessions lists sessions; give one or the other")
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
        if since is None:
            records = reads.list_records(workspace, *paths)
        else:
            from lore_ls.workspace.touches import list_touched

            records = [touch.record for touch in list_touched(workspace, since, paths)]
        outlines = [] if as_json else details.outline_many(workspace, records)
        broken = []
        if not as_json and any(one.rules for one in records):
            from lore_ls.workspace.violations import list_violations

            broken = list_violations(workspace, paths)
        problems = reads.list_invalid_files(workspace) + ([] if as_json else remarks.list_for_path(workspace, *paths))
    if as_json:
        echo_json(records)
    elif records:
        echo(*people.format_list(outlines, broken))
    elif since is not None:
        echo(f"The changes since {flatten(since)} touch no notes{' here' if path else ''}.")
    else:
        echo('No notes here. Write one with: lore-ls add PATH:LINE --title "..."')
    warn(*map(people.format_invalid, problems))
    warn_withheld(workspace)
