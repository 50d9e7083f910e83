"""The commands under `lore-ls session` that change something."""

from typing import TYPE_CHECKING, Any, Literal

import click

from lore_ls.cli.options import json_option, session_argument
from lore_ls.cli.session_scope import open_store, project_option
from lore_ls.cli.terminal import answer, is_interactive, say, warn

if TYPE_CHECKING:
    from lore_ls.sessions.records import Session


@click.command()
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
    from lore_ls.cli import composing
    from lore_ls.cli.places import artifact_from_root, open_workspace
    from lore_ls.sessions.records import Draft
    from lore_ls.workspace import sessions

    if not id and not fields["title"]:
        raise click.UsageError("give --title, or --id to change a session")
    workspace = open_workspace()
    given = {key: value for key, value in fields.items() if value not in (None, (), False)}
    if given.get("summary") == "-":
        given["summary"] = composing.piped_text()
    if "artifacts" in given:
        given["artifacts"] = [artifact_from_root(workspace, text) for text in given["artifacts"]]
    if "personas" in given:
        given["personas"] = list(filter(None, given["personas"]))
    draft = Draft(**given, scope="user" if user else None)
    saved = sessions.save(workspace, draft, id, continues=continues, supersedes=supersedes, notes=notes)
    _done("Updated" if id else "Saved", saved, as_json)


@click.command()
@session_argument
@click.argument("persona")
@click.option("--why", metavar="TEXT", help="What makes it relevant.")
@json_option
def persona(id: str, persona: str, why: str | None, as_json: bool) -> None:
    """Mark a session for a persona, like ops or ops:database."""
    from lore_ls.sessions import writes

    _done("Marked", writes.add_persona(open_store(), id, persona, why), as_json)


@click.command()
@session_argument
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
    from lore_ls.cli.places import open_workspace
    from lore_ls.workspace import sessions

    sessions.link(open_workspace(), id, other, type)
    _say_links("Linked", id, as_json)


@click.command()
@session_argument
@click.argument("other")
@json_option
def unlink(id: str, other: str, as_json: bool) -> None:
    """Remove a session's link to another, or to a note."""
    from lore_ls.cli.places import open_workspace
    from lore_ls.workspace import sessions

    sessions.unlink(open_workspace(), id, other)
    _say_links("Unlinked", id, as_json)


@click.command()
@session_argument
@json_option
def pin(id: str, as_json: bool) -> None:
    """Keep a session from expiring, and rank it higher in briefings."""
    from lore_ls.sessions import writes

    _done("Pinned", writes.pin(open_store(), id), as_json)


@click.command()
@session_argument
@json_option
def unpin(id: str, as_json: bool) -> None:
    """Undo `pin`."""
    from lore_ls.sessions import writes

    _done("Unpinned", writes.pin(open_store(), id, False), as_json)


@click.command()
@session_argument
@click.argument("when", metavar="DATE|now|never")
@json_option
def expire(id: str, when: str, as_json: bool) -> None:
    """Hide a session from a date on, without deleting it."""
    from lore_ls.sessions import writes

    store = open_store()
    date = {"never": None, "now": store.clock().isoformat()}.get(when, when)
    _done("Set the expiry of" if date else "Took the expiry off", writes.set_expiry(store, id, date), as_json)


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@json_option
def delete(ids: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Erase sessions from the database, for good.

    No capture brings them back. The agents' own transcripts are not touched.
    """
    from lore_ls.render.people_sessions import headline
    from lore_ls.sessions import reads, writes

    store = open_store()
    if not yes:
        if not is_interactive():
            raise click.UsageError("a deleted session cannot be brought back; give --yes to go ahead")
        say(*(headline(reads.get(store, id).session) for id in ids))
        click.confirm("Delete for good?", abort=True)
    done = writes.delete(store, *ids)
    data = {"deleted": [session.id for session in done.sessions], "erased": done.erased}
    answer(as_json, data, [f"Deleted {headline(session)}" for session in done.sessions])
    if not done.erased:
        warn("lore-ls: another reader or a full disk keeps the bytes in the file; the next change erases them")


@click.command()
@json_option
def reindex(as_json: bool) -> None:
    """Read MEMORY.md, and rebuild the search index of sessions."""
    from lore_ls.cli.places import open_workspace
    from lore_ls.render.common import counted
    from lore_ls.workspace import sessions

    count = sessions.reindex(open_workspace())
    answer(as_json, {"indexed": count}, [f"Indexed {counted(count, 'record')}."])


COMMANDS = [save, persona, link, unlink, pin, unpin, expire, delete, reindex]


def _done(verb: str, session: "Session", as_json: bool) -> None:
    from lore_ls.render import people_sessions, session_facts

    answer(as_json, session_facts.as_data(session), [f"{verb} {people_sessions.headline(session)}"])


def _say_links(verb: str, id: str, as_json: bool) -> None:
    from lore_ls.cli.places import open_workspace
    from lore_ls.render import people_sessions, session_facts
    from lore_ls.render.excerpts import indented
    from lore_ls.workspace import sessions

    found = sessions.get_session(open_workspace(), id)
    lines = [f"{verb} {people_sessions.headline(found.session)}", *indented(people_sessions.links(found), 2)]
    answer(as_json, session_facts.whole_as_data(found), lines)
