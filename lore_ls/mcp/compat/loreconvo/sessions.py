"""LoreConvo's tools that save, find, count and mark sessions."""

from typing import Any

from lore_ls.exchange import loreconvo_format
from lore_ls.exchange.loreconvo_format import ANTI_PATTERN
from lore_ls.mcp import blanks
from lore_ls.mcp.calls import MAX_LISTED
from lore_ls.mcp.checkouts import Caller
from lore_ls.mcp.compat import replies
from lore_ls.render.agent_replies import format_replaced
from lore_ls.render.session_facts import linked_session_to_json
from lore_ls.sessions import reads, replaced_values, statistics, suggestions, writes
from lore_ls.sessions.filters import Filter
from lore_ls.sessions.links import SessionLink
from lore_ls.sessions.records import Draft, LinkType, Session
from lore_ls.sessions.store import Store
from lore_ls.workspace import search, sessions

_REASONS = {"open_questions": "It left questions open", "decisions": "It made decisions to bear in mind"}
_OUR_NAMES = {
    "skills_used": "skills",
    "start_date": "started",
    "end_date": "ended",
    "external_tool_session": "external",
}
_PREVIEW_CHARACTERS = 300
_BRIEF_KEYS = ("id", "title", "date", "surface", "project")


def save_session(caller: Caller, session_id: str | None = None, summarize: bool = False, **given: Any) -> str:
    fields, left_alone = {_OUR_NAMES.get(key, key): value for key, value in given.items()}, list[str]()
    before = replaced_values.find_stored(caller.store, session_id) if session_id else None
    if before:
        fields, left_alone = blanks.sift_session(fields, before)
    draft = Draft(**fields, agent=caller.actor.name)
    if caller.is_outside:
        session = replaced_values.save(caller.store, draft, session_id)
    else:
        session = sessions.save(caller.workspace, draft, session_id, may_create=True)
    kept = replies.describe_kept(
        left_alone, format_replaced(replaced_values.find_replaced(before, session) if before else ())
    )
    return replies.format_status({"session_id": session.id, "status": "saved", "title": session.title} | kept)


def get_recent_sessions(
    caller: Caller, limit: int = 10, days_back: int = 30, project: str | None = None, skill: str | None = None
) -> str:
    wanted = Filter(project=project, days=days_back, skills=[skill] if skill else [])
    return _format_list("The latest sessions:", reads.list_recent(caller.store, wanted, min(limit, MAX_LISTED)))


def get_session(caller: Caller, session_id: str) -> str:
    found = sessions.get_session(caller.workspace, session_id)
    ours = linked_session_to_json(found)
    more = {key: ours[key] for key in ("agent", "personas", "edits", "links", "notes", "superseded")}
    theirs = loreconvo_format.dump_session(found.session) | {"date": found.session.active[:10]}
    return replies.format_object("The session:", theirs | more)


def search_sessions(
    caller: Caller,
    query: str,
    limit: int = 10,
    include_external: bool = False,
    include_expired: bool = False,
    semantic: bool = False,
    after: str | None = None,
    **filters: Any,
) -> str:
    wanted = Filter(**filters, since=after, external=include_external, expired=include_expired)
    found = search.search_sessions(caller.workspace, query, wanted, min(limit, MAX_LISTED))
    hits = [to_preview(hit.session) | {"match_score": _round_score(hit.score)} for hit in found.hits]
    return replies.format_array("Matching sessions, best first:", hits, found.total)


def get_context_for(
    caller: Caller, topic: str, max_results: int = 5, include_external: bool = False, semantic: bool = False
) -> str:
    wanted = Filter(external=include_external, superseded=False)
    found = search.search_sessions(caller.workspace, topic, wanted, min(max_results, MAX_LISTED))
    hits = [_context_to_json(hit.session) | {"match_score": _round_score(hit.score)} for hit in found.hits]
    return replies.format_array("Sessions on this topic, best first:", hits, found.total)


def tag_session(caller: Caller, session_id: str, persona_name: str, relevance_note: str | None = None) -> str:
    session = writes.add_persona(caller.store, session_id, persona_name, relevance_note)
    return replies.format_status({"status": "tagged", "session_id": session.id, "persona": persona_name})


def link_sessions(caller: Caller, from_id: str, to_id: str, link_type: LinkType = "continues") -> str:
    made = sessions.link(caller.workspace, from_id, to_id, link_type)
    to, type = (made.to_id, made.type) if isinstance(made, SessionLink) else (made.id, made.kind)
    ends = {"from": from_id, "to": to, "type": type, "from_id": from_id, "to_id": to, "link_type": type}
    return replies.format_status({"status": "linked", **ends})


def get_related_sessions(caller: Caller, session_id: str, limit: int = 10, min_shared_terms: int = 3) -> str:
    found = search.find_related_sessions(caller.workspace, session_id, min(limit, MAX_LISTED), min_shared_terms)
    items = [
        to_preview(one.session)
        | {"link_type": one.link, "shared_terms": one.shared_terms, "shared_files": one.shared_files}
        for one in found
    ]
    return replies.format_array("Related sessions, closest first:", items)


def get_skill_history(caller: Caller, skill_name: str, days_back: int = 90) -> str:
    found = reads.list_recent(caller.store, Filter(skills=[skill_name], days=days_back), MAX_LISTED)
    return _format_list("Sessions that used this skill, newest first:", found)


def vault_suggest(
    caller: Caller, project: str | None = None, persona: str | None = None, days_back: int = 14, limit: int = 5
) -> str:
    found = suggestions.suggest(caller.store, project, persona, days_back, min(limit, MAX_LISTED))
    items = [
        {"session_id": one.session.id, "title": one.session.title, "date": one.session.active[:10]}
        | {"type": one.type, one.type: one.items, "reason": _REASONS[one.type]}
        | {"summary_preview": one.session.summary[:_PREVIEW_CHARACTERS]}
        for one in found.suggestions
    ]
    gaps = [vars(gap) | {"reason": "The project expects it, and no recent session used it"} for gap in found.skill_gaps]
    asked = {"days_back": days_back, "project_filter": project, "persona_filter": persona}
    metadata = asked | {"total_sessions_scanned": found.scanned, "suggestions_returned": len(items)}
    reply = {"suggestions": items, "skill_gaps": gaps, "sessions_scanned": found.scanned, "metadata": metadata}
    return replies.format_object("Suggestions:", reply)


def inspect_sessions(
    caller: Caller,
    session_id: str | None = None,
    search: str | None = None,
    tag: str | None = None,
    limit: int = 20,
    show_stats: bool = False,
    **filters: Any,
) -> str:
    if session_id:
        return get_session(caller, session_id)
    found = reads.inspect(caller.store, Filter(**filters, tag_part=tag), search, min(limit, MAX_LISTED))
    keys = (*_BRIEF_KEYS, "superseded", "expired")
    items = [
        {key: value for key, value in to_preview(session).items() if key in keys}
        | {"tags": session.tags, "full_id": session.id}
        for session in found.sessions
    ]
    listing = {"total": found.total, "count": len(items), "sessions": items}
    stats = {"stats": _statistics_to_json(caller.store)} if show_stats else {}
    return replies.format_object("Stored sessions:", listing | stats)


def set_session_expiry(caller: Caller, session_id: str, expires_at: str | None = None) -> str:
    session = writes.set_expiry(caller.store, session_id, expires_at)
    return replies.format_status({"status": "ok", "session_id": session.id, "expires_at": session.expires})


def get_stats(caller: Caller) -> str:
    return replies.format_object("Statistics:", _statistics_to_json(caller.store))


def to_preview(session: Session) -> dict[str, object]:
    return {
        "id": session.id,
        "title": session.title,
        "date": session.active[:10],
        "surface": session.surface,
        "project": session.project,
        "summary_preview": session.summary[:_PREVIEW_CHARACTERS],
        "decisions": session.decisions,
    } | {state: True for state in ("superseded", "expired") if getattr(session, state)}


def pin_session(caller: Caller, session_id: str, keep_forever: bool = True) -> str:
    session = writes.pin(caller.store, session_id, keep_forever)
    return replies.format_status({"ok": True, "session_id": session.id, "keep_forever": session.pinned})


def tag_as_anti_pattern(caller: Caller, session_id: str, source: str = "", reason: str = "") -> str:
    return _set_anti_pattern(caller, session_id, True, reason)


def untag_anti_pattern(caller: Caller, session_id: str, source: str = "", reason: str = "") -> str:
    return _set_anti_pattern(caller, session_id, False, reason)


def get_anti_patterns(caller: Caller, topic: str = "", limit: int = 10, project: str | None = None) -> str:
    wanted, limit = Filter(project=project, tags=[ANTI_PATTERN]), min(limit, MAX_LISTED)
    if topic:
        hits = search.search_sessions(caller.workspace, topic, wanted, limit)
        found = reads.SessionList(tuple(hit.session for hit in hits.hits), hits.total)
    else:
        found = reads.list_recent(caller.store, wanted, limit)
    items = [_context_to_json(session) | {"reasoning_notes": session.reasoning_notes} for session in found.sessions]
    return replies.format_array("Approaches that failed:", items, found.total)


def _format_list(heading: str, found: reads.SessionList) -> str:
    items = [to_preview(one) | {"decision_count": len(one.decisions), "skills": one.skills} for one in found.sessions]
    return replies.format_array(heading, items, found.total)


def _round_score(score: float) -> float:
    """Rounds to three significant digits, since in a small store every score is close to 0."""
    return float(f"{score:.3g}")


def _statistics_to_json(store: Store) -> dict[str, object]:
    found = statistics.compute_statistics(store)
    newest = [{key: to_preview(one)[key] for key in _BRIEF_KEYS} for one in found.newest]
    theirs = {"total_sessions": found.total, "top_tags": found.by_tag, "recent_sessions": newest}
    storage = {"db_size_bytes": found.file_bytes, "db_size_mb": round(found.file_bytes / 2**20, 2)}
    return vars(found) | theirs | {"newest": newest, "storage": storage | {"estimated_tokens": found.estimated_tokens}}


def _context_to_json(session: Session) -> dict[str, object]:
    named = {"session_id": session.id, "session_title": session.title, "date": session.active[:10]}
    return named | {key: getattr(session, key) for key in ("project", "summary", "decisions", "open_questions")}


def _set_anti_pattern(caller: Caller, id: str, is_marked: bool, reason: str) -> str:
    store = caller.store
    with store.writing(create=False):
        session = reads.get(store, id).session
        others = [tag for tag in session.tags if tag.casefold() != ANTI_PATTERN]
        if is_marked == (len(others) < len(session.tags)):
            status = "already_present" if is_marked else "not_present"
        else:
            status = "added" if is_marked else "removed"
            why = f"{'An' if is_marked else 'No longer an'} anti-pattern: {reason}"
            notes = "\n\n".join(filter(None, [session.reasoning_notes, why])) if reason else None
            writes.update(store, session.id, Draft(tags=others + [ANTI_PATTERN] * is_marked, reasoning_notes=notes))
    return replies.format_status({"status": status, "session_id": session.id})
