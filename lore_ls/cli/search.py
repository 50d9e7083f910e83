"""The commands that look up notes and sessions: `show` and `search`."""

import dataclasses
from functools import partial
from typing import Any

import click

from lore_ls.cli.options import PATH, filter_options, json_option, project_options
from lore_ls.cli.places import format_path, locate_note, note_argument, open_at_paths, open_workspace
from lore_ls.cli.projects import choose_project
from lore_ls.cli.terminal import echo, echo_error, echo_json, echo_result
from lore_ls.render import people, people_sessions, session_facts
from lore_ls.sessions.filters import Filter
from lore_ls.workspace import details, search, sessions
from lore_ls.workspace.records import Detail, LinkedSession, Record
from lore_ls.workspace.rule_records import Violation
from lore_ls.workspace.workspace import Workspace


@click.command()
@note_argument
@json_option
def show(note: str, as_json: bool) -> None:
    """Show one note with its code, or one session.

    A changed note comes with a diff, and a lost one with the places where it may belong. Of several places,
    each has its own state and code. Records on the same subject follow.
    """
    workspace, reference = locate_note(open_workspace(), note)
    found = search.get_with_related(workspace, reference)
    detail, related = found.subject, found.related
    if isinstance(detail, LinkedSession):
        data, lines = session_facts.linked_session_to_json(detail), people_sessions.format_session(detail)
    else:
        also = [dataclasses.asdict(one.state) | _explanation_to_json(one) for one in detail.also]
        data = dataclasses.asdict(detail.record) | _explanation_to_json(detail) | {"also": also}
        broken = [] if as_json else _list_violations(workspace, detail.record)
        lines = people.format_detail(detail, partial(format_path, workspace), workspace.actor, broken)
    echo_result(as_json, data | {"related": related}, [*lines, *people.format_related(related)])


@click.command("search")
@click.argument("query", nargs=-1, required=True)
@click.option("--kind", type=click.Choice(["note", "claim", "session"]), help="Only records of this kind.")
@click.option("--path", metavar="PATH", type=PATH, help="Only what `list PATH` gives, with or without --sessions.")
@project_options
@filter_options
@click.option("--limit", metavar="N", type=click.IntRange(min=1), default=10, show_default=True, help="How many hits.")
@json_option
def search_records(
    query: tuple[str, ...],
    kind: str | None,
    path: str | None,
    project: str | None,
    all_projects: bool,
    limit: int,
    as_json: bool,
    **filters: Any,
) -> None:
    """Find notes and this project's sessions, best match first.

    QUERY is a question, words, identifiers or an error message. A phrase in double quotes must be there as it
    stands, as must the words on both sides of AND. Only sessions have tags, skills and personas.
    """
    workspace, paths = open_at_paths([path] if path else [])
    only = Filter(project=choose_project(sessions.open_store(workspace), project, all_projects), **filters)
    hits = search.search(workspace, " ".join(query), kind, paths[0] if paths else None, limit, only)
    if as_json:
        echo_json(hits.records)
    elif hits.records:
        notes = [record for record in hits.records if record.kind != "session"]
        echo(*people.format_hits(hits, details.outline_many(workspace, notes), " ".join(query)))
    else:
        echo("Nothing matches. Try other words, or `lore-ls list`.")
    for remark in filter(None, [hits.problem and f"past sessions are left out: {hits.problem}", *hits.remarks]):
        echo_error(remark)


def _list_violations(workspace: Workspace, record: Record) -> list[Violation]:
    if not record.rules:
        return []
    from lore_ls.workspace.violations import list_violations  # slow to import, and most notes have no rule

    found = list_violations(workspace, [workspace.root / one.path for one in record.places])
    return [one for one in found if one.record.file == record.file]


def _explanation_to_json(detail: Detail) -> dict[str, Any]:
    return {name: value for name, value in vars(detail).items() if name not in ("record", "also")}
