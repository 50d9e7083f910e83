"""LoreConvo's tools on projects, digests and named agents."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from lore_ls.errors import LoreError
from lore_ls.mcp import blanks
from lore_ls.mcp.calls import MAX_LISTED
from lore_ls.mcp.checkouts import Caller
from lore_ls.mcp.compat import replies
from lore_ls.mcp.compat.loreconvo.sessions import to_preview
from lore_ls.render import agent_sessions
from lore_ls.render.agent_replies import format_replaced
from lore_ls.render.session_facts import format_digest
from lore_ls.sessions import digests, named_agents, projects, replaced_values
from lore_ls.sessions.records import Project

_MODE = "heuristic"
_CHARACTERS_PER_TOKEN = 4
# A digest of this size still fits in a reply once it is JSON.
_MAX_DIGEST_BYTES = 10_000


def create_project(caller: Caller, name: str, session_id: str = "", **fields: Any) -> str:
    store = caller.store
    with store.writing() as db:
        before = projects.load_by_name(db, name)
        fields, left_alone = blanks.sift(fields, vars(before))
        saved = projects.save_project(store, name, **fields)
        replaced_values.keep_project(store, before, saved)
    kept = replies.describe_kept(
        left_alone, format_replaced(replaced_values.find_replaced(before, saved), "call get_project")
    )
    return replies.format_status({"status": "created", "project": saved.name, "name": saved.name} | kept)


def get_project(caller: Caller, project_name: str) -> str:
    found = projects.get_project(caller.store, project_name)
    project = _project_to_json(found.project) | {"instructions": found.project.instructions}
    recent = list(map(to_preview, found.statistics.newest))
    usage = {"skill_usage": found.statistics.by_skill, "recent_sessions": recent}
    replaced = {"earlier_values": values} if (values := replaced_values.list_earlier(found.project)) else {}
    return replies.format_object("The project:", {**project, **usage, **replaced})


def list_projects(caller: Caller) -> str:
    return replies.format_array("The projects:", list(map(_project_to_json, projects.list_projects(caller.store))))


def loreconvo_onboard(caller: Caller, **given: Any) -> str:
    setup = projects.onboard(caller.store, **given)
    names = [project.name for project in setup.projects]
    tags = [f"- Tags: {', '.join(f'{prefix}:{tag}' for tag in values)}" for prefix, values in setup.tags.items()]
    reference = "\n".join(["# Conventions for saved sessions", "", f"- Projects: {', '.join(names)}", *tags])
    theirs = {"status": "initialized", "projects_registered": names, "reference_doc": reference}
    return replies.format_object("The setup:", vars(setup) | {"projects": names} | theirs)


def consolidate_memories(
    caller: Caller, project: str, surface: str | None = None, max_sessions: int | None = None, **ignored: object
) -> str:
    return _format_digest(digests.consolidate(caller.store, project, surface, max_sessions))


def get_memory_digest(
    caller: Caller, project: str, surface: str | None = None, disable: bool | None = None, max_tokens: int = 2000
) -> str:
    return _format_digest(digests.get_digest(caller.store, project, surface, disable), max_tokens)


def get_dream_log(caller: Caller, project: str | None = None, surface: str | None = None, limit: int = 10) -> str:
    entries = [
        vars(entry) | {"ts": entry.time, "trigger": entry.cause, "source_count": entry.sessions, "mode": _MODE}
        for entry in digests.digest_log(caller.store, project, surface, min(limit, MAX_LISTED))
    ]
    return replies.format_object("The digests' log, newest first:", {"status": "ok", "entries": entries})


def configure_agent_context(
    caller: Caller,
    agent_name: str,
    project: str,
    topics: Sequence[str],
    max_results_per_topic: int | None = None,
    **flags: Any,
) -> str:
    old, left_alone = None, list[str]()
    with suppress(LoreError):  # configuring reports it, as a status
        old = next((one for one in named_agents.list_agents(caller.store, project) if one.name == agent_name), None)
    if old:
        stored = {"enabled": old.enabled, "retire": bool(old.retired)}
        has_other_change = not flags.items() <= stored.items() or max_results_per_topic not in (None, old.per_topic)
        left_alone = blanks.sift({"topics": topics}, vars(old), has_other_change).left_alone
    wanted = None if left_alone else topics
    result = named_agents.configure_agent(caller.store, agent_name, project, wanted, max_results_per_topic, **flags)
    if not (agent := result.agent):
        return replies.format_status({"status": result.status, "code": result.code, "message": result.message})
    dropped = [topic for topic in old.topics if topic not in agent.topics] if old else []
    return replies.format_status(
        {"status": result.status, "agent_name": agent.name, "project": agent.project, "topics": agent.topics}
        | {"max_results_per_topic": agent.per_topic, "enabled": agent.enabled, "retired_at": agent.retired}
        | {"topic_count": len(agent.topics)}
        | ({"removed_topics": dropped} if dropped else {})
        | replies.describe_kept(left_alone, "")
    )


def inject_agent_context(
    caller: Caller,
    agent_name: str,
    project: str,
    topics: Sequence[str] | None = None,
    max_results_per_topic: int | None = None,
    semantic: bool = False,
) -> str:
    found = named_agents.build_agent_context(caller.store, agent_name, project, topics, max_results_per_topic)
    if found.status == "error":
        return replies.format_status({"status": found.status, "code": found.code, "message": found.message})
    text, count = agent_sessions.format_agent_context(found)
    reply = {"status": found.status, "session_count": count, "topics_searched": found.topics_searched}
    about = {"source": found.source, "timed_out": found.status == "partial", "warning": found.message}
    return replies.format_status({**reply, **about, "has_config": found.has_config}, fenced={"context": text})


def _project_to_json(project: Project) -> dict[str, object]:
    keys = ("name", "description", "expected_skills", "default_persona", "session_count", "last_active")
    return {key: getattr(project, key) for key in keys}


def _format_digest(digest: digests.Digest, max_tokens: int = 2000) -> str:
    reply = {"status": "ok", "project": digest.project, "surface": digest.surface, "disabled": digest.disabled}
    text = format_digest(digest, min(_MAX_DIGEST_BYTES, max_tokens * _CHARACTERS_PER_TOKEN))
    found = {"decisions_found": len(digest.decisions), "open_questions_found": len(digest.open_questions)}
    about = {"source_count": digest.session_count, "mode": _MODE, "updated_at": digest.last_active}
    return replies.format_object("The digest:", {**reply, **found, **about, "digest_markdown": text})
