"""`lore-ls project`."""

from typing import Any

import click

from lore_ls.cli.options import json_option
from lore_ls.cli.session_scope import chosen_project, open_store, project_option
from lore_ls.cli.terminal import answer, warn
from lore_ls.errors import LoreError

_name_argument = click.argument("name", default=".", metavar="[NAME]")
_surface_option = click.option("--surface", metavar="NAME", help="Only the sessions on this surface.")


@click.command("list")
@json_option
def list_projects(as_json: bool) -> None:
    """List the projects."""
    from lore_ls.render import people_sessions
    from lore_ls.sessions import projects

    found = projects.list_projects(open_store())
    answer(as_json, found, people_sessions.projects(found))


@click.command()
@_name_argument
@json_option
def show(name: str, as_json: bool) -> None:
    """Show a project, its instructions, skills, agents and latest sessions."""
    from lore_ls.render import people_sessions
    from lore_ls.sessions import named_agents, projects

    store = open_store()
    found, named = projects.get_project(store, name), named_agents.list_agents(store, name)
    data = vars(found.project) | {"skills_used": found.statistics.by_skill, "agents": named}
    answer(as_json, data, people_sessions.project(found, named))


@click.command("set")
@_name_argument
@click.option("--description", metavar="TEXT", help="What it is.")
@click.option("--instructions", metavar="TEXT", help="What opens each briefing; - reads it from stdin.")
@click.option("--skill", "skills", metavar="SKILL", multiple=True, help="A skill that it expects; can be repeated.")
@click.option("--persona", "default_persona", metavar="NAME", help="The persona that its new sessions get.")
@json_option
def set_project(name: str, skills: tuple[str, ...], as_json: bool, **fields: Any) -> None:
    """Create a project, or change the fields given. An empty value clears one."""
    from lore_ls.cli import composing
    from lore_ls.render import people_sessions
    from lore_ls.sessions import project_setup

    if fields["instructions"] == "-":
        fields["instructions"] = composing.piped_text()
    saved = project_setup.save_project(open_store(), name, expected_skills=skills or None, **fields)
    answer(as_json, saved, [f"Saved {line}" for line in people_sessions.projects([saved])])


@click.command()
@_name_argument
@_surface_option
@click.option("--consolidate", is_flag=True, help="Also log what it holds now.")
@click.option("--cover", metavar="N", type=click.IntRange(min=1), help="From now on cover N sessions; at first 50.")
@click.option("--disable/--enable", default=None, help="Take it out of the briefing, or put it back.")
@json_option
def digest(
    name: str, surface: str | None, consolidate: bool, cover: int | None, disable: bool | None, as_json: bool
) -> None:
    """Print a project's standing decisions and open questions, as Markdown."""
    from lore_ls.render.session_facts import as_markdown
    from lore_ls.sessions import digests

    store = open_store()
    if consolidate or cover:
        digests.consolidate(store, name, surface, cover)
    found = digests.get_digest(store, name, surface, disable)
    answer(as_json, found, [as_markdown(found)])
    if found.disabled:
        warn("lore-ls: this digest is left out of briefings; --enable puts it back")


@click.command()
@_name_argument
@_surface_option
@click.option("--limit", metavar="N", type=click.IntRange(min=1), default=10, show_default=True, help="How many.")
@json_option
def log(name: str, surface: str | None, limit: int, as_json: bool) -> None:
    """List the changes to a project's digest, newest first."""
    from lore_ls.render import people_sessions
    from lore_ls.sessions import digests

    store = open_store()
    entries = digests.digest_log(store, chosen_project(store, name, False), surface, limit)
    answer(as_json, entries, people_sessions.log(entries))


@click.command()
@click.argument("name")
@click.option("--topic", "topics", metavar="TEXT", multiple=True, help="A topic; give up to 10 to replace the old.")
@click.option("--per-topic", metavar="N", type=int, help="How many sessions on each, from 1 to 10; at first 3.")
@click.option("--disable/--enable", help="Keep its topics but do not use them, or use them again.")
@click.option("--retire", is_flag=True, help="The agent is no longer in use.")
@project_option
@json_option
def agent(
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
    from lore_ls.render import people_sessions
    from lore_ls.sessions import named_agents

    store = open_store()
    done = named_agents.configure_agent(
        store, name, project or ".", topics or None, per_topic, enabled=not disable, retire=retire
    )
    if not done.agent:
        raise LoreError(done.message)
    answer(as_json, done.agent, [people_sessions.agent(done.agent)])


@click.command()
@click.option("--topic", "topics", metavar="TEXT", multiple=True, help="Add the best on this topic.")
@click.option("--agent", metavar="NAME", help="Add the best on this agent's stored topics.")
@json_option
def briefing(topics: tuple[str, ...], agent: str | None, as_json: bool) -> None:
    """Print what an agent is told at its start in this repository."""
    from lore_ls.cli.places import open_workspace
    from lore_ls.render import agent_briefing
    from lore_ls.workspace.briefing import briefing

    text = agent_briefing.opening(briefing(open_workspace(), None, topics, agent)).text
    answer(as_json, {"text": text}, [text])


@click.group(commands=[list_projects, show, set_project, digest, log, agent, briefing])
def project() -> None:
    """Manage projects: their instructions, digests and named agents.

    A NAME is by default the current repository's project.
    """
