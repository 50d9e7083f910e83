"""LoreConvo's tools on sessions."""

from typing import Any

from lore_ls.exchange import loreconvo_format
from lore_ls.mcp.calls import Call
from lore_ls.mcp.loreconvo.common import MAX_LISTED, in_context, preview, store, workspace
from lore_ls.mcp.loreconvo.projects import counts
from lore_ls.render import agent_data
from lore_ls.render.session_facts import whole_as_data
from lore_ls.sessions import reads, suggestions, writes
from lore_ls.sessions.filters import Filter
from lore_ls.sessions.links import SessionLink
from lore_ls.sessions.records import Draft, LinkType
from lore_ls.workspace import search as workspace_search
from lore_ls.workspace import sessions

_REASONS = {"open_questions": "It left questions open", "decisions": "It made decisions to bear in mind"}
_OUR_NAMES = {
    "skills_used": "skills",
    "start_date": "started",
    "end_date": "ended",
    "external_tool_session": "external",
}


def save_session(call: Call, session_id: str | None = None, summarize: bool = False, **given: Any) -> str:
    fields = {_OUR_NAMES.get(key, key): value for key, value in given.items() if key != "project" or value}
    session = sessions.save(workspace(call), Draft(**fields, agent=call.by.name), session_id or None, may_create=True)
    return agent_data.plain({"session_id": session.id, "status": "saved", "title": session.title})


def get_recent_sessions(
    call: Call, limit: int = 10, days_back: int = 30, project: str | None = None, skill: str | None = None
) -> str:
    wanted = Filter(project=project, days=days_back, skills=[skill] if skill else [])
    return _listed("The latest sessions:", reads.recent(store(call), wanted, min(limit, MAX_LISTED)))


def get_session(call: Call, session_id: str) -> str:
    found = sessions.get_session(workspace(call), session_id)
    ours = whole_as_data(found)
    more = {key: ours[key] for key in ("agent", "personas", "edits", "links", "notes", "superseded")}
    return agent_data.one(
        "The session:", loreconvo_format.fields(found.session) | {"date": found.session.active[:10]} | more
    )


def search_sessions(
    call: Call,
    query: str,
    limit: int = 10,
    include_external: bool = False,
    include_expired: bool = False,
    semantic: bool = False,
    after: str | None = None,
    **filters: Any,
) -> str:
    wanted = Filter(**filters, since=after, external=include_external, expired=include_expired)
    found = workspace_search.search_sessions(workspace(call), query, wanted, min(limit, MAX_LISTED))
    hits = [preview(hit.session) | {"match_score": _rounded(hit.score)} for hit in found.hits]
    return agent_data.many("Matching sessions, best first:", hits, found.total)


def get_context_for(
    call: Call, topic: str, max_results: int = 5, include_external: bool = False, semantic: bool = False
) -> str:
    wanted = Filter(external=include_external, superseded=False)
    found = workspace_search.search_sessions(workspace(call), topic, wanted, min(max_results, MAX_LISTED))
    hits = [in_context(hit.session) | {"match_score": _rounded(hit.score)} for hit in found.hits]
    return agent_data.many("Sessions on this topic, best first:", hits, found.total)


def tag_session(call: Call, session_id: str, persona_name: str, relevance_note: str | None = None) -> str:
    session = writes.add_persona(store(call), session_id, persona_name, relevance_note)
    return agent_data.plain({"status": "tagged", "session_id": session.id, "persona": persona_name})


def link_sessions(call: Call, from_id: str, to_id: str, link_type: LinkType = "continues") -> str:
    made = sessions.link(workspace(call), from_id, to_id, link_type)
    to, type = (made.to_id, made.type) if isinstance(made, SessionLink) else (made.id, made.kind)
    ends = {"from": from_id, "to": to, "type": type, "from_id": from_id, "to_id": to, "link_type": type}
    return agent_data.plain({"status": "linked", **ends})


def get_related_sessions(call: Call, session_id: str, limit: int = 10, min_shared_terms: int = 3) -> str:
    found = workspace_search.related_sessions(workspace(call), session_id, min(limit, MAX_LISTED), min_shared_terms)
    items = [
        preview(one.session)
        | {"link_type": one.link, "shared_terms": one.shared_terms, "shared_files": one.shared_files}
        for one in found
    ]
    return agent_data.many("Related sessions, closest first:", items)


def get_skill_history(call: Call, skill_name: str, days_back: int = 90) -> str:
    found = reads.recent(store(call), Filter(skills=[skill_name], days=days_back), MAX_LISTED)
    return _listed("Sessions that used this skill, newest first:", found)


def vault_suggest(
    call: Call, project: str | None = None, persona: str | None = None, days_back: int = 14, limit: int = 5
) -> str:
    found = suggestions.suggest(store(call), project, persona, days_back, min(limit, MAX_LISTED))
    items = [
        {"session_id": one.session.id, "title": one.session.title, "date": one.session.active[:10]}
        | {"type": one.type, one.type: one.items, "reason": _REASONS[one.type]}
        | {"summary_preview": preview(one.session)["summary_preview"]}
        for one in found.suggestions
    ]
    gaps = [vars(gap) | {"reason": "The project expects it, and no recent session used it"} for gap in found.skill_gaps]
    asked = {"days_back": days_back, "project_filter": project, "persona_filter": persona}
    metadata = asked | {"total_sessions_scanned": found.scanned, "suggestions_returned": len(items)}
    reply = {"suggestions": items, "skill_gaps": gaps, "sessions_scanned": found.scanned, "metadata": metadata}
    return agent_data.one("Suggestions:", reply)


def inspect_sessions(
    call: Call,
    session_id: str | None = None,
    search: str | None = None,
    tag: str | None = None,
    limit: int = 20,
    show_stats: bool = False,
    **filters: Any,
) -> str:
    if session_id:
        return get_session(call, session_id)
    found = reads.inspect(store(call), Filter(**filters, tag_part=tag), search, min(limit, MAX_LISTED))
    keys = ("id", "title", "date", "surface", "project", "superseded", "expired")
    items = [
        {key: value for key, value in preview(session).items() if key in keys}
        | {"tags": session.tags, "full_id": session.id}
        for session in found.sessions
    ]
    listing = {"total": found.total, "count": len(items), "sessions": items}
    return agent_data.one("Stored sessions:", listing | ({"stats": counts(store(call))} if show_stats else {}))


def set_session_expiry(call: Call, session_id: str, expires_at: str | None = None) -> str:
    session = writes.set_expiry(store(call), session_id, expires_at)
    return agent_data.plain({"status": "ok", "session_id": session.id, "expires_at": session.expires})


def _listed(heading: str, found: reads.SessionList) -> str:
    items = [preview(one) | {"decision_count": len(one.decisions), "skills": one.skills} for one in found.sessions]
    return agent_data.many(heading, items, found.total)


def _rounded(score: float) -> float:
    """To three digits that count: in a small store every score is close to 0."""
    return float(f"{score:.3g}")
