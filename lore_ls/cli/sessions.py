"""`lore-ls session`: the commands that read sessions. Those that change one are in `session_changes`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from lore_ls.cli import session_changes
from lore_ls.cli.options import json_option, session_argument
from lore_ls.cli.session_scope import chosen_project, filter_options, open_store, project_options
from lore_ls.cli.terminal import answer

if TYPE_CHECKING:
    from lore_ls.sessions.records import Session

_POSITIVE = click.IntRange(min=1)


@click.command("list")
@click.argument("query", nargs=-1)
@project_options
@filter_options
@click.option("--agent", metavar="NAME", help="Of this agent.")
@click.option("--surface", metavar="NAME", help="On this surface.")
@click.option("--branch", metavar="NAME", help="On this branch.")
@click.option("--days", metavar="N", type=_POSITIVE, help="Active in the last N days.")
@click.option("--hidden", is_flag=True, help="Also the expired and external ones.")
@click.option("--limit", metavar="N", type=_POSITIVE, default=20, show_default=True, help="How many.")
@json_option
def list_sessions(
    query: tuple[str, ...],
    project: str | None,
    all_projects: bool,
    hidden: bool,
    limit: int,
    as_json: bool,
    **filters: Any,
) -> None:
    """List sessions, newest first, or with QUERY best match first."""
    from lore_ls.cli.places import open_workspace
    from lore_ls.sessions import reads
    from lore_ls.sessions.filters import Filter
    from lore_ls.workspace import search, sessions

    workspace = open_workspace()
    store = sessions.store(workspace)
    wanted = Filter(project=chosen_project(store, project, all_projects), expired=hidden, external=hidden, **filters)
    if query:
        hits = search.search_sessions(workspace, " ".join(query), wanted, limit)
        say_sessions([hit.session for hit in hits.hits], hits.total, as_json)
    else:
        found = reads.recent(store, wanted, limit)
        say_sessions(found.sessions, found.total, as_json)


@click.command()
@session_argument
@json_option
def show(id: str, as_json: bool) -> None:
    """Show one session, with its links."""
    from lore_ls.cli.places import open_workspace
    from lore_ls.render import people_sessions, session_facts
    from lore_ls.workspace import sessions

    found = sessions.get_session(open_workspace(), id)
    answer(as_json, session_facts.whole_as_data(found), people_sessions.whole(found))


@click.command()
@session_argument
@click.option("--limit", metavar="N", type=_POSITIVE, default=10, show_default=True, help="How many.")
@json_option
def related(id: str, limit: int, as_json: bool) -> None:
    """List the sessions on the same subject, in any project."""
    from lore_ls.cli.places import open_workspace
    from lore_ls.render import people_sessions, session_facts
    from lore_ls.workspace import search

    found = search.related_sessions(open_workspace(), id, limit)
    data = [vars(one) | {"session": session_facts.as_data(one.session)} for one in found]
    answer(as_json, data, people_sessions.related(found))


@click.command()
@project_options
@click.option("--persona", metavar="NAME", help="For this persona or one of its children.")
@click.option("--days", metavar="N", type=_POSITIVE, default=14, show_default=True, help="How far to look back.")
@click.option("--limit", metavar="N", type=_POSITIVE, default=5, show_default=True, help="How many.")
@json_option
def suggest(project: str | None, all_projects: bool, persona: str | None, days: int, limit: int, as_json: bool) -> None:
    """Suggest open questions, decisions and skills to pick up."""
    from lore_ls.render import people_sessions, session_facts
    from lore_ls.sessions import suggestions

    store = open_store()
    found = suggestions.suggest(store, chosen_project(store, project, all_projects), persona, days, limit)
    items = [vars(one) | {"session": session_facts.as_data(one.session)} for one in found.suggestions]
    answer(as_json, vars(found) | {"suggestions": items}, people_sessions.suggestions(found))


@click.group(commands=[list_sessions, show, related, suggest, *session_changes.COMMANDS])
def session() -> None:
    """Save, find, link and delete sessions.

    An ID is a session's id, or at least its first four characters.
    """


@click.command()
@click.option("--project", metavar="NAME", help="Only this project; . is the current one.")
@json_option
def stats(project: str | None, as_json: bool) -> None:
    """Count the stored sessions, by project, agent, tag and skill."""
    from lore_ls.render import people_sessions, session_facts
    from lore_ls.sessions.statistics import statistics

    store = open_store()
    found = statistics(store, chosen_project(store, project, all_projects=not project))
    data = vars(found) | {"newest": list(map(session_facts.as_data, found.newest))}
    answer(as_json, data, people_sessions.statistics(found))


def say_sessions(sessions: Sequence["Session"], total: int, as_json: bool) -> None:
    from lore_ls.render import people_sessions, session_facts

    answer(as_json, list(map(session_facts.as_data, sessions)), people_sessions.listing(sessions, total))
