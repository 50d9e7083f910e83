"""The commands on sessions: `session` and `stats`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import click

from lore_ls.cli.options import filter_options, json_option, project_option, project_options
from lore_ls.cli.places import open_workspace
from lore_ls.cli.projects import choose_project, mention_former_names, open_store
from lore_ls.cli.terminal import echo, echo_result, is_interactive, read_stdin, warn
from lore_ls.render import people_sessions, session_facts
from lore_ls.render.excerpts import indent_lines
from lore_ls.sessions import reads, suggestions, writes
from lore_ls.sessions.filters import Filter
from lore_ls.sessions.records import Draft, Session
from lore_ls.sessions.statistics import compute_statistics
from lore_ls.text.counts import format_count
from lore_ls.workspace import sessions
from lore_ls.workspace.workspace import Workspace

_POSITIVE = click.IntRange(min=1)
_session_argument = click.argument("id", metavar="ID")


@click.command()
@click.option("--project", metavar="NAME", help="Only this project; . is the current one.")
@json_option
def stats(project: str | None, as_json: bool) -> None:
    """Count the stored sessions, by project, agent, tag and skill."""
    store = open_store()
    found = compute_statistics(store, choose_project(store, project, all_projects=not project))
    data = vars(found) | {"newest": list(map(session_facts.session_to_json, found.newest))}
    echo_result(as_json, data, people_sessions.format_statistics(found))


@click.group("session")
def session_group() -> None:
    """Save, find, link and delete sessions.

    An ID is a session's id, or at least its first four characters.
    """


@session_group.command("list")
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
    workspace = open_workspace()
    store = sessions.open_store(workspace)
    wanted = Filter(project=choose_project(store, project, all_projects), expired=hidden, external=hidden, **filters)
    if query:
        from lore_ls.workspace import search  # slow to import, and few of these commands search

        hits = search.search_sessions(workspace, " ".join(query), wanted, limit)
        _echo_sessions([hit.session for hit in hits.hits], hits.total, as_json)
        if hits.partial and not as_json:
            echo(f"With only a partial match: {hits.partial:,} of the {hits.total:,}.")
    else:
        found = reads.list_recent(store, wanted, limit)
        _echo_sessions(found.sessions, found.total, as_json)
    if not project and not all_projects:
        mention_former_names(store)


@session_group.command()
@_session_argument
@json_option
def show(id: str, as_json: bool) -> None:
    """Show one session, with its links."""
    found = sessions.get_session(open_workspace(), id)
    echo_result(as_json, session_facts.linked_session_to_json(found), people_sessions.format_session(found))


@session_group.command("related")
@_session_argument
@click.option("--limit", metavar="N", type=_POSITIVE, default=10, show_default=True, help="How many.")
@json_option
def list_related(id: str, limit: int, as_json: bool) -> None:
    """List the sessions on the same subject, in any project."""
    from lore_ls.workspace import search

    found = search.find_related_sessions(open_workspace(), id, limit)
    data = [vars(one) | {"session": session_facts.session_to_json(one.session)} for one in found]
    echo_result(as_json, data, people_sessions.format_related(found))


@session_group.command()
@project_options
@click.option("--persona", metavar="NAME", help="For this persona or one of its children.")
@click.option("--days", metavar="N", type=_POSITIVE, default=14, show_default=True, help="How far to look back.")
@click.option("--limit", metavar="N", type=_POSITIVE, default=5, show_default=True, help="How many.")
@json_option
def suggest(project: str | None, all_projects: bool, persona: str | None, days: int, limit: int, as_json: bool) -> None:
    """Suggest open questions, decisions and skills to pick up."""
    store = open_store()
    found = suggestions.suggest(store, choose_project(store, project, all_projects), persona, days, limit)
    items = [vars(one) | {"session": session_facts.session_to_json(one.session)} for one in found.suggestions]
    echo_result(as_json, vars(found) | {"suggestions": items}, people_sessions.format_suggestions(found))


@session_group.command()
@click.option("--title", help="What it was about. A new session needs one.")
@click.option("--summary", help="What was done and why; - reads it from stdin.")
@click.option("--decision", "decisions", metavar="TEXT", multiple=True, help="Something that was decided.")
@click.option("--question", "open_questions", metavar="TEXT", multiple=True, help="Something that was left open.")
@click.option("--artifact", "artifacts", metavar="TEXT", multiple=True, help="A result, or an edited PATH[:SYMBOL].")
@click.option("--reasoning", "reasoning_notes", metavar="TEXT", help="What was tried and dropped.")
@click.option("--tag", "tags", metavar="TAG", multiple=True, help="A tag.")
@click.option("--skill", "skills", metavar="SKILL", multiple=True, help="A skill that was used.")
@click.option("--persona", "personas", metavar="NAME", multiple=True, help="Whom it concerns, like ops:database.")
@click.option("--agent", metavar="NAME", help="The agent that did the work.")
@click.option("--surface", metavar="NAME", help="Where it took place, like code or chat.")
@click.option("--started", metavar="DATE", help="By default now.")
@click.option("--ended", metavar="DATE", help="When it ended.")
@project_option
@click.option("--user", is_flag=True, help="Recall it in every project.")
@click.option("--external", is_flag=True, help="Leave it out of searches and briefings.")
@click.option("--note", "notes", metavar="ID", multiple=True, help="A note to link.")
@click.option("--continues", metavar="ID", help="The session that it continues.")
@click.option("--supersedes", metavar="ID", help="A session whose decisions no longer hold.")
@click.option("--id", metavar="ID", help="Change this session: each field given replaces its own.")
@json_option
def save(
    id: str | None,
    user: bool,
    notes: tuple[str, ...],
    continues: str | None,
    supersedes: str | None,
    as_json: bool,
    **fields: Any,
) -> None:
    """Save a session by hand, or change one.

    An option for a list can be repeated. An empty value clears its field.
    """
    if not id and not fields["title"]:
        raise click.UsageError("give --title, or --id to change a session")
    workspace = open_workspace()
    given = {key: value for key, value in fields.items() if value not in (None, (), False)}
    if given.get("summary") == "-":
        given["summary"] = read_stdin()
    if "artifacts" in given:
        given["artifacts"] = [_normalise_artifact(workspace, text) for text in given["artifacts"]]
    if "personas" in given:
        given["personas"] = list(filter(None, given["personas"]))
    draft = Draft(**given, scope="user" if user else None)
    saved = sessions.save(workspace, draft, id, continues=continues, supersedes=supersedes, notes=notes)
    _echo_changed("Updated" if id else "Saved", saved, as_json)


@session_group.command("persona")
@_session_argument
@click.argument("persona")
@click.option("--why", metavar="TEXT", help="What makes it relevant.")
@json_option
def add_persona(id: str, persona: str, why: str | None, as_json: bool) -> None:
    """Mark a session for a persona, like ops or ops:database."""
    _echo_changed("Marked", writes.add_persona(open_store(), id, persona, why), as_json)


@session_group.command()
@_session_argument
@click.argument("other")
@click.option(
    "--type",
    type=click.Choice(["continues", "related", "supersedes"]),
    default="continues",
    show_default=True,
    help="What ID does to the other session.",
)
@json_option
def link(id: str, other: str, type: Literal["continues", "related", "supersedes"], as_json: bool) -> None:
    """Link a session to an earlier one, or to a note."""
    sessions.link(open_workspace(), id, other, type)
    _echo_links("Linked", id, as_json)


@session_group.command()
@_session_argument
@click.argument("other")
@json_option
def unlink(id: str, other: str, as_json: bool) -> None:
    """Remove a session's link to another, or to a note."""
    sessions.unlink(open_workspace(), id, other)
    _echo_links("Unlinked", id, as_json)


@session_group.command()
@_session_argument
@json_option
def pin(id: str, as_json: bool) -> None:
    """Keep a session from expiring, and rank it higher in briefings."""
    _echo_changed("Pinned", writes.pin(open_store(), id), as_json)


@session_group.command()
@_session_argument
@json_option
def unpin(id: str, as_json: bool) -> None:
    """Undo `pin`."""
    _echo_changed("Unpinned", writes.pin(open_store(), id, False), as_json)


@session_group.command()
@_session_argument
@click.argument("when", metavar="DATE|now|never")
@json_option
def expire(id: str, when: str, as_json: bool) -> None:
    """Hide a session from a date on, without deleting it."""
    store = open_store()
    date = {"never": None, "now": store.clock().isoformat()}.get(when, when)
    _echo_changed("Set the expiry of" if date else "Took the expiry off", writes.set_expiry(store, id, date), as_json)


@session_group.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@json_option
def delete(ids: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Erase sessions from the database, for good.

    No capture brings them back. The agents' own transcripts are not touched.
    """
    store = open_store()
    if not yes:
        if not is_interactive():
            raise click.UsageError("a deleted session cannot be brought back; give --yes to go ahead")
        echo(*(people_sessions.format_headline(reads.get(store, id).session) for id in ids))
        click.confirm("Delete for good?", abort=True)
    done = writes.delete(store, *ids)
    data = {"deleted": [session.id for session in done.sessions], "erased": done.erased}
    echo_result(as_json, data, [f"Deleted {people_sessions.format_headline(session)}" for session in done.sessions])
    if not done.erased:
        warn("lore-ls: another reader or a full disk keeps the bytes in the file; the next change erases them")


@session_group.command()
@json_option
def reindex(as_json: bool) -> None:
    """Read MEMORY.md, and rebuild the search index of sessions."""
    count = sessions.reindex(open_workspace())
    echo_result(as_json, {"indexed": count}, [f"Indexed {format_count(count, 'record')}."])


def _echo_sessions(sessions: Sequence[Session], total: int, as_json: bool) -> None:
    echo_result(
        as_json, list(map(session_facts.session_to_json, sessions)), people_sessions.format_list(sessions, total)
    )


def _echo_changed(verb: str, session: Session, as_json: bool) -> None:
    echo_result(as_json, session_facts.session_to_json(session), [f"{verb} {people_sessions.format_headline(session)}"])


def _echo_links(verb: str, id: str, as_json: bool) -> None:
    found = sessions.get_session(open_workspace(), id)
    lines = [
        f"{verb} {people_sessions.format_headline(found.session)}",
        *indent_lines(people_sessions.format_links(found), 2),
    ]
    echo_result(as_json, session_facts.linked_session_to_json(found), lines)


def _normalise_artifact(workspace: Workspace, text: str) -> str:
    """Makes the path in `PATH[:SYMBOL]` relative to the root. Any other text stays as it is."""
    name, colon, within = text.partition(":")
    if not os.path.isfile(name) or not (path := workspace.roots.repo_path(Path(name).absolute())):
        return text
    return workspace.roots.display_path(path) + colon + within
