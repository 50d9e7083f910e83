"""`lore-ls project`, and the choice of a project for the other commands on sessions."""

import shlex
from typing import Any

import click

from lore_ls.cli.options import json_option, project_option
from lore_ls.cli.places import open_workspace
from lore_ls.cli.terminal import echo_result, read_stdin, warn
from lore_ls.errors import LoreError
from lore_ls.render import agent_briefing, people_sessions
from lore_ls.render.common import strip_controls
from lore_ls.render.session_facts import format_digest
from lore_ls.sessions import digests, named_agents, projects
from lore_ls.sessions.records import HERE
from lore_ls.sessions.store import Store
from lore_ls.workspace import sessions
from lore_ls.workspace.briefing import build

_name_argument = click.argument("name", default=".", metavar="[NAME]")
_surface_option = click.option("--surface", metavar="NAME", help="Only the sessions on this surface.")


def open_store() -> Store:
    return sessions.open_store(open_workspace())


def choose_project(store: Store, project: str | None, all_projects: bool) -> str | None:
    """Returns the project that the options name, or None for all. A misspelled name is an error, not an empty list."""
    if project and all_projects:
        raise click.UsageError("give --project or --all-projects, not both")
    if project:
        with store.reading() as db:
            projects.require_project(db, project)
    return None if all_projects else project or HERE


def mention_former_names(store: Store) -> None:
    for name in map(strip_controls, projects.list_former_names(store)):
        warn(
            f"lore-ls: the project {name} has this repository's history, and its folder is gone. If this is that "
            f"project renamed, `lore-ls project set --merge {shlex.quote(name)}` brings its sessions here."
        )


@click.group("project")
def project_group() -> None:
    """Manage projects: their instructions, digests and named agents.

    A NAME is by default the current repository's project.
    """


@project_group.command("list")
@json_option
def list_projects(as_json: bool) -> None:
    """List the projects."""
    found = projects.list_projects(open_store())
    echo_result(as_json, found, people_sessions.format_projects(found))


@project_group.command()
@_name_argument
@json_option
def show(name: str, as_json: bool) -> None:
    """Show a project, its instructions, skills, agents and latest sessions."""
    store = open_store()
    found, named = projects.get_project(store, name), named_agents.list_agents(store, name)
    data = vars(found.project) | {"skills_used": found.statistics.by_skill, "agents": named}
    echo_result(as_json, data, people_sessions.format_project(found, named))
    if name == HERE:
        mention_former_names(store)


@project_group.command("set")
@_name_argument
@click.option("--description", metavar="TEXT", help="What it is.")
@click.option("--instructions", metavar="TEXT", help="What opens each briefing; - reads it from stdin.")
@click.option("--skill", "skills", metavar="SKILL", multiple=True, help="A skill that it expects; can be repeated.")
@click.option("--persona", "default_persona", metavar="NAME", help="The persona that its new sessions get.")
@click.option("--merge", "merged", metavar="OTHER", help="Move another project's sessions and settings into it.")
@json_option
def set_project(name: str, skills: tuple[str, ...], as_json: bool, **fields: Any) -> None:
    """Create a project, or change the fields given. An empty value clears one."""
    if fields["instructions"] == "-":
        fields["instructions"] = read_stdin()
    saved = projects.save_project(open_store(), name, expected_skills=skills or None, **fields)
    echo_result(as_json, saved, [f"Saved {line}" for line in people_sessions.format_projects([saved])])


@project_group.command("digest")
@_name_argument
@_surface_option
@click.option("--consolidate", is_flag=True, help="Also log what it holds now.")
@click.option("--cover", metavar="N", type=click.IntRange(min=1), help="From now on cover N sessions; at first 50.")
@click.option("--disable/--enable", default=None, help="Take it out of the briefing, or put it back.")
@json_option
def show_digest(
    name: str, surface: str | None, consolidate: bool, cover: int | None, disable: bool | None, as_json: bool
) -> None:
    """Print a project's standing decisions and open questions, as Markdown."""
    store = open_store()
    if consolidate or cover:
        digests.consolidate(store, name, surface, cover)
    found = digests.get_digest(store, name, surface, disable)
    echo_result(as_json, found, [format_digest(found)])
    if found.disabled:
        warn("lore-ls: this digest is left out of briefings; --enable puts it back")


@project_group.command("log")
@_name_argument
@_surface_option
@click.option("--limit", metavar="N", type=click.IntRange(min=1), default=10, show_default=True, help="How many.")
@json_option
def show_log(name: str, surface: str | None, limit: int, as_json: bool) -> None:
    """List the changes to a project's digest, newest first."""
    store = open_store()
    entries = digests.digest_log(store, choose_project(store, name, False), surface, limit)
    echo_result(as_json, entries, people_sessions.format_log(entries))


@project_group.command("agent")
@click.argument("name")
@click.option("--topic", "topics", metavar="TEXT", multiple=True, help="A topic; give up to 10 to replace the old.")
@click.option("--per-topic", metavar="N", type=int, help="How many sessions on each, from 1 to 10; at first 3.")
@click.option("--disable/--enable", help="Keep its topics but do not use them, or use them again.")
@click.option("--retire", is_flag=True, help="The agent is no longer in use.")
@project_option
@json_option
def configure_agent(
    name: str,
    topics: tuple[str, ...],
    per_topic: int | None,
    disable: bool,
    retire: bool,
    project: str | None,
    as_json: bool,
) -> None:
    """Store the topics that a named agent is briefed on.

    Without --disable or --retire, the agent is in use afterwards.
    """
    store = open_store()
    done = named_agents.configure_agent(
        store, name, project or ".", topics or None, per_topic, enabled=not disable, retire=retire
    )
    if not done.agent:
        raise LoreError(done.message)
    echo_result(as_json, done.agent, [people_sessions.format_agent(done.agent)])


@project_group.command("briefing")
@click.option("--topic", "topics", metavar="TEXT", multiple=True, help="Add the best on this topic.")
@click.option("--agent", metavar="NAME", help="Add the best on this agent's stored topics.")
@json_option
def show_briefing(topics: tuple[str, ...], agent: str | None, as_json: bool) -> None:
    """Print what an agent is told at its start in this repository."""
    text = agent_briefing.format_briefing(build(open_workspace(), None, topics, agent)).text
    echo_result(as_json, {"text": text}, [text])
