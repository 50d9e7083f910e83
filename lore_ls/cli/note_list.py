"""`lore-ls list`. It runs often, so it has a module of its own that imports nothing for searching or writing."""

from collections.abc import Sequence
from pathlib import Path

import click

from lore_ls.cli.options import PATH, json_option
from lore_ls.cli.places import open_at_paths, warn_withheld
from lore_ls.cli.terminal import echo, echo_json, echo_result, warn
from lore_ls.render import people
from lore_ls.render.common import flatten
from lore_ls.workspace import details, reads, remarks
from lore_ls.workspace.records import Record
from lore_ls.workspace.rule_records import Violation
from lore_ls.workspace.workspace import Workspace

_WARNING_CHARACTERS = 2000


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
        from lore_ls.workspace.past_work import list_on_path

        found = list_on_path(workspace, paths[0] if paths else workspace.root)
        echo_result(
            as_json, list(map(session_facts.session_to_json, found)), people_sessions.format_list(found, len(found))
        )
        return
    with workspace.shared_snapshot():
        records = reads.list_records(workspace, *paths) if since is None else _list_touched(workspace, since, paths)
        outlines = [] if as_json else details.outline_many(workspace, records)
        broken = [] if as_json else _list_broken(workspace, records, paths)
        left_out = _list_left_out(workspace)
        problems = reads.list_invalid_files(workspace) + ([] if as_json else remarks.list_for_path(workspace, *paths))
    if as_json:
        echo_json(records)
    elif records:
        echo(*people.format_list(outlines, broken))
    elif left_out:
        echo("No notes to list in what is checked out.")
    elif since is not None:
        echo(f"The changes since {flatten(since)} touch no notes{' here' if path else ''}.")
    else:
        echo('No notes here. Write one with: lore-ls add PATH:LINE --title "..."')
    warn(*map(people.format_invalid, problems))
    warn(*(f"lore-ls: {flatten(one, _WARNING_CHARACTERS)}" for one in left_out))
    warn_withheld(workspace)


def _list_touched(workspace: Workspace, since: str, paths: Sequence[Path]) -> list[Record]:
    from lore_ls.workspace.checks.touches import list_touched

    return [touch.record for touch in list_touched(workspace, since, paths)]


def _list_broken(workspace: Workspace, records: Sequence[Record], paths: Sequence[Path]) -> list[Violation]:
    if not any(one.rules for one in records):
        return []
    from lore_ls.workspace.violations import list_violations

    return list_violations(workspace, paths)


def _list_left_out(workspace: Workspace) -> list[str]:
    if not (workspace.roots.checkout and workspace.roots.checkout.is_sparse()):
        return []
    from lore_ls.workspace.checks.coverage import list_left_out

    return list_left_out(workspace)
