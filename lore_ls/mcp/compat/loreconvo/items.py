"""LoreConvo's tools on memory items: one decision, open question or artifact each."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lore_ls.errors import LoreError
from lore_ls.exchange.loreconvo_format import ITEM_LISTS
from lore_ls.mcp import blanks
from lore_ls.mcp.calls import MAX_LISTED
from lore_ls.mcp.checkouts import Caller
from lore_ls.mcp.compat import replies
from lore_ls.notes.names import new_id
from lore_ls.render.agent_replies import format_replaced
from lore_ls.sessions import links, memories, reads, replaced_values, validation
from lore_ls.sessions.filters import Filter
from lore_ls.sessions.project_lookup import project_name
from lore_ls.sessions.records import HERE, Session
from lore_ls.sessions.store import Store

TRANSITIONS = {"retire": "retired", "answer": "answered", "wont-answer": "wont-answer"}
_KEPT_IN_EXTRA = (
    "item_type",
    "status",
    "session_id",
    "metadata",
    "external_id",
    "closed_reason",
    "closed_by_session_id",
)


def save_memory_item(
    caller: Caller,
    item_type: str,
    title: str,
    body: str = "",
    project: str | None = None,
    tags: Sequence[str] = (),
    **extra: Any,
) -> str:
    store, project = caller.store, project or (None if caller.is_outside else HERE)
    with store.writing() as db:
        known = _list_items(store, Filter(project=project, expired=True)) if extra.get("external_id") else []
        item = next((one for one in known if one.extra.get("external_id") == extra["external_id"]), None)
        is_new = item is None
        if item is None:
            if extra.get("session_id"):
                extra["session_id"] = reads.get(store, extra["session_id"]).session.id
            extra |= {"item_type": item_type, "status": "open" if item_type == "open_question" else "active"}
            item = Session(id=new_id(), title="", summary=body, started=db.timestamp, project=project, extra=extra)
            item = memories.put_memory(
                store, _set_title(replace(item, tags=tuple(tags), agent=caller.actor.name), title)
            )
            if extra.get("session_id"):
                links.link(store, item.id, extra["session_id"], "related")
    return replies.format_status({"ok": True, "id": item.id, "status": item.extra.get("status"), "created": is_new})


def query_memory_items(
    caller: Caller, project: str | None = None, days: int | None = None, limit: int = 50, **wanted: str
) -> str:
    every = _list_items(caller.store, Filter(project=project, days=days, expired=True))
    found = [item for item in every if all(item.extra.get(key) == value for key, value in wanted.items() if value)]
    items = list(map(_item_to_json, found[: min(limit, MAX_LISTED)]))
    return replies.format_object("Memory items, newest first:", {"ok": True, "items": items, "count": len(items)})


def transition_memory_item(
    caller: Caller, item_id: str, transition: str, reason: str | None = None, closing_session_id: str | None = None
) -> str:
    store = caller.store
    with store.writing(create=False) as db:
        item = _get_item(store, item_id)
        if (item.extra["item_type"] == "open_question") == (transition == "retire"):
            raise LoreError("use answer or wont-answer for an open question, and retire for any other item")
        if item.expired:
            raise LoreError(f"the item is closed already ({item.extra.get('status')}); save a new one")
        closing = {"status": TRANSITIONS[transition], "closed_reason": reason}
        extra = {**item.extra, **closing, "closed_by_session_id": closing_session_id}
        memories.put_memory(store, replace(item, extra=extra, expires=db.timestamp, pinned=False))
    return replies.format_status({"ok": True, "id": item.id, "status": closing["status"]})


def update_memory_item(
    caller: Caller, item_id: str, new_project: str | None = None, allow_project_change: bool = False, **given: Any
) -> str:
    store = caller.store
    with store.writing(create=False) as db:
        before = _get_item(store, item_id)
        is_moved = new_project is not None and project_name(db, new_project) != before.project
        if is_moved and not allow_project_change:
            raise LoreError("this would move the item to another project; set allow_project_change to do that")
        fields, left_alone = blanks.sift(given, _item_to_json(before), is_moved)
        item = replace(
            before,
            summary=fields.get("body", before.summary),
            tags=tuple(fields.get("tags", before.tags)),
            extra={**before.extra, "metadata": fields["metadata"]} if "metadata" in fields else before.extra,
            project=new_project or before.project,
        )
        item = memories.put_memory(store, _set_title(item, fields["title"]) if "title" in fields else item)
        replaced_values.keep_session(store, before, item)
    kept = replies.describe_kept(left_alone, format_replaced(replaced_values.find_replaced(before, item)))
    return replies.format_status({"ok": True, "id": item.id, **kept})


def _list_items(store: Store, wanted: Filter) -> list[Session]:
    return [memory for memory in memories.list_memories(store, wanted) if memory.extra.get("item_type") in ITEM_LISTS]


def _get_item(store: Store, id: str) -> Session:
    item = reads.get(store, id).session
    if item.source != "memory" or item.extra.get("item_type") not in ITEM_LISTS:
        raise LoreError(f"{id!r} is not a memory item; give an id from query_memory_items")
    return item


def _set_title(item: Session, title: str) -> Session:
    """Sets the title, also in the list for the item's type, from which briefings and digests are built."""
    title = validation.clean_name(title, "the title")
    listed: dict[str, Any] = {ITEM_LISTS[item.extra["item_type"]]: (title,)}
    return replace(item, title=title, **listed)


def _item_to_json(item: Session) -> dict[str, object]:
    data = {"id": item.id, "title": item.title, "body": item.summary, "project": item.project, "tags": item.tags}
    times = {"created_at": item.created, "updated_at": item.updated, "closed_at": item.expires}
    return data | {key: item.extra.get(key) for key in _KEPT_IN_EXTRA} | times
