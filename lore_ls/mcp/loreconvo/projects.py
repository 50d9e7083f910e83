"""LoreConvo's tools on projects, digests and named agents."""

from collections.abc import Sequence
from typing import Any

from lore_ls.mcp.calls import Call
from lore_ls.mcp.loreconvo.common import MAX_LISTED, preview, store
from lore_ls.render import agent_data, agent_sessions
from lore_ls.render.session_facts import as_markdown
from lore_ls.sessions import digests, named_agents, project_setup, projects, statistics
from lore_ls.sessions.records import Project
from lore_ls.sessions.store import Store

_MODE = "heuristic"
_CHARACTERS_PER_TOKEN = 4
# What fits in a reply once it is JSON.
_MAX_DIGEST_BYTES = 10_000


def create_project(call: Call, name: str, session_id: str = "", **fields: Any) -> str:
    saved = project_setup.save_project(store(call), name, **fields)
    return agent_data.plain({"status": "created", "project": saved.name, "name": saved.name})


def get_project(call: Call, project_name: str) -> str:
    found = projects.get_project(store(call), project_name)
    usage = {"skill_usage": found.statistics.by_skill, "recent_sessions": list(map(preview, found.statistics.newest))}
    return agent_data.one(
        "The project:", _project(found.project) | {"instructions": found.project.instructions} | usage
    )


def list_projects(call: Call) -> str:
    return agent_data.many("The projects:", list(map(_project, projects.list_projects(store(call)))))


def loreconvo_onboard(call: Call, **given: Any) -> str:
    done = project_setup.onboard(store(call), **given)
    names = [project.name for project in done.projects]
    tags = [f"- Tags: {', '.join(f'{prefix}:{tag}' for tag in values)}" for prefix, values in done.tags.items()]
    reference = "\n".join(["# Conventions for saved sessions", "", f"- Projects: {', '.join(names)}", *tags])
    theirs = {"status": "initialized", "projects_registered": names, "reference_doc": reference}
    return agent_data.one("The setup:", vars(done) | {"projects": names} | theirs)


def consolidate_memories(
    call: Call, project: str, surface: str | None = None, max_sessions: int | None = None, **ignored: object
) -> str:
    return _digest(digests.consolidate(store(call), project, surface, max_sessions))


def get_memory_digest(
    call: Call, project: str, surface: str | None = None, disable: bool | None = None, max_tokens: int = 2000
) -> str:
    return _digest(digests.get_digest(store(call), project, surface, disable), max_tokens)


def get_dream_log(call: Call, project: str | None = None, surface: str | None = None, limit: int = 10) -> str:
    entries = [
        vars(entry) | {"ts": entry.time, "trigger": entry.cause, "source_count": entry.sessions, "mode": _MODE}
        for entry in digests.digest_log(store(call), project, surface, min(limit, MAX_LISTED))
    ]
    return agent_data.one("The digests' log, newest first:", {"status": "ok", "entries": entries})


def configure_agent_context(
    call: Call, agent_name: str, project: str, topics: Sequence[str], max_results_per_topic: int = 3, **flags: Any
) -> str:
    done = named_agents.configure_agent(store(call), agent_name, project, topics, max_results_per_topic, **flags)
    if not (agent := done.agent):
        return agent_data.plain({"status": done.status, "code": done.code, "message": done.message})
    return agent_data.plain(
        {"status": done.status, "agent_name": agent.name, "project": agent.project, "topics": agent.topics}
        | {"max_results_per_topic": agent.per_topic, "enabled": agent.enabled, "retired_at": agent.retired}
        | {"topic_count": len(agent.topics)}
    )


def inject_agent_context(
    call: Call,
    agent_name: str,
    project: str,
    topics: Sequence[str] | None = None,
    max_results_per_topic: int | None = None,
    semantic: bool = False,
) -> str:
    found = named_agents.agent_context(store(call), agent_name, project, topics, max_results_per_topic)
    if found.status == "error":
        return agent_data.plain({"status": found.status, "code": found.code, "message": found.message})
    text, count = agent_sessions.agent_context(found)
    reply: dict[str, object] = {
        "status": found.status,
        "session_count": count,
        "topics_searched": found.topics_searched,
    }
    reply |= {"source": found.source, "timed_out": found.status == "partial", "warning": found.message}
    return agent_data.plain(reply | {"has_config": found.has_config}, fenced={"context": text})


def get_stats(call: Call) -> str:
    return agent_data.one("Statistics:", counts(store(call)))


def counts(sessions: Store) -> dict[str, object]:
    found = statistics.statistics(sessions)
    newest = [{key: preview(one)[key] for key in ("id", "title", "date", "surface", "project")} for one in found.newest]
    theirs = {"total_sessions": found.total, "top_tags": found.by_tag, "recent_sessions": newest}
    storage = {"db_size_bytes": found.file_bytes, "db_size_mb": round(found.file_bytes / 2**20, 2)}
    return vars(found) | theirs | {"newest": newest, "storage": storage | {"estimated_tokens": found.estimated_tokens}}


def _project(project: Project) -> dict[str, object]:
    keys = ("name", "description", "expected_skills", "default_persona", "session_count", "last_active")
    return {key: getattr(project, key) for key in keys}


def _digest(digest: digests.Digest, max_tokens: int = 2000) -> str:
    reply = {"status": "ok", "project": digest.project, "surface": digest.surface, "disabled": digest.disabled}
    text = as_markdown(digest, min(_MAX_DIGEST_BYTES, max_tokens * _CHARACTERS_PER_TOKEN))
    found = {"decisions_found": len(digest.decisions), "open_questions_found": len(digest.open_questions)}
    about = {"source_count": digest.session_count, "mode": _MODE, "updated_at": digest.last_active}
    return agent_data.one("The digest:", {**reply, **found, **about, "digest_markdown": text})
