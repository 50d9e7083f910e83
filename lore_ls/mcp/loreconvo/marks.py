"""LoreConvo's tools that mark a session: as one to keep, or as an approach to avoid."""

from lore_ls.exchange.loreconvo_format import ANTI_PATTERN
from lore_ls.mcp.calls import Call
from lore_ls.mcp.loreconvo.common import MAX_LISTED, in_context, store, workspace
from lore_ls.render import agent_data
from lore_ls.sessions import reads, writes
from lore_ls.sessions.filters import Filter
from lore_ls.sessions.records import Draft
from lore_ls.workspace import search


def pin_session(call: Call, session_id: str, keep_forever: bool = True) -> str:
    session = writes.pin(store(call), session_id, keep_forever)
    return agent_data.plain({"ok": True, "session_id": session.id, "keep_forever": session.pinned})


def tag_as_anti_pattern(call: Call, session_id: str, source: str = "", reason: str = "") -> str:
    return _marked(call, session_id, True, reason)


def untag_anti_pattern(call: Call, session_id: str, source: str = "", reason: str = "") -> str:
    return _marked(call, session_id, False, reason)


def get_anti_patterns(call: Call, topic: str = "", limit: int = 10, project: str | None = None) -> str:
    wanted, limit = Filter(project=project, tags=[ANTI_PATTERN]), min(limit, MAX_LISTED)
    if topic:
        hits = search.search_sessions(workspace(call), topic, wanted, limit)
        found = reads.SessionList(tuple(hit.session for hit in hits.hits), hits.total)
    else:
        found = reads.recent(store(call), wanted, limit)
    items = [in_context(session) | {"reasoning_notes": session.reasoning_notes} for session in found.sessions]
    return agent_data.many("Approaches that failed:", items, found.total)


def _marked(call: Call, id: str, is_marked: bool, reason: str) -> str:
    sessions = store(call)
    with sessions.writing(create=False):
        session = reads.get(sessions, id).session
        others = [tag for tag in session.tags if tag.casefold() != ANTI_PATTERN]
        if is_marked == (len(others) < len(session.tags)):
            status = "already_present" if is_marked else "not_present"
        else:
            status = "added" if is_marked else "removed"
            why = f"{'An' if is_marked else 'No longer an'} anti-pattern: {reason}"
            notes = "\n\n".join(filter(None, [session.reasoning_notes, why])) if reason else None
            writes.update(sessions, session.id, Draft(tags=others + [ANTI_PATTERN] * is_marked, reasoning_notes=notes))
    return agent_data.plain({"status": status, "session_id": session.id})
