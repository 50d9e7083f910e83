"""`lore-ls search`."""

from typing import Any

import click

from lore_ls.cli.options import PATH, json_option
from lore_ls.cli.session_scope import chosen_project, filter_options, project_options
from lore_ls.cli.terminal import complain, say, say_json
from lore_ls.errors import LoreError


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--kind", type=click.Choice(["note", "claim", "session"]), help="Only records of this kind.")
@click.option("--path", metavar="PATH", type=PATH, help="Only what `list PATH` gives, with or without --sessions.")
@project_options
@filter_options
@click.option("--limit", metavar="N", type=click.IntRange(min=1), default=10, show_default=True, help="How many hits.")
@json_option
def search(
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
    from lore_ls.cli.places import at_paths
    from lore_ls.render import people
    from lore_ls.sessions.filters import Filter
    from lore_ls.workspace import details, sessions
    from lore_ls.workspace import search as workspace_search

    workspace, paths = at_paths([path] if path else [])
    only = Filter(project=chosen_project(sessions.store(workspace), project, all_projects), **filters)
    hits = workspace_search.search(workspace, " ".join(query), kind, paths[0] if paths else None, limit, only)
    if as_json:
        say_json(hits.records)
    elif hits.records:
        files = [record.file for record in hits.records if record.kind != "session"]
        say(*people.hits(hits, details.details(workspace, files), " ".join(query)))
    else:
        say("Nothing matches. Try other words, or `lore-ls list`.")
    for remark in filter(None, [hits.problem and f"past sessions are left out: {hits.problem}", *hits.remarks]):
        complain(LoreError(remark))
