"""The tools of memora-mcp. A memory's key is its title, or its id."""

from collections.abc import Sequence

from lore_ls.errors import LoreError
from lore_ls.mcp import calls
from lore_ls.mcp.arguments import Argument
from lore_ls.mcp.checkouts import Caller
from lore_ls.mcp.tools import define_tool
from lore_ls.render import claims, fence
from lore_ls.render.common import flatten
from lore_ls.render.fence import BUDGET
from lore_ls.sessions import memories, writes
from lore_ls.workspace import reads, search, sessions
from lore_ls.workspace.records import Record

_VALUE_CHARACTERS = 600


def memory_search(caller: Caller, query: str, top_k: int = 5) -> str:
    hits = search.search(caller.workspace, query, limit=min(top_k, calls.MAX_LISTED))
    found = _format_list("Matching memories, best first:", hits.records, hits.total, "No matching memories.")
    return fence.join_lines(found, fence.format_sessions_error(hits.problem))


def memory_save(caller: Caller, content: str, kind: str = "note") -> str:
    saved = memories.remember(caller.store, content, caller.actor.name)
    return f"Stored 1 memory:\n- {fence.inline(saved.title)}"


def memory_get(caller: Caller, key: str) -> str:
    return calls.lore_get(caller, _find_by_key(caller, key).id)


def memory_forget(caller: Caller, key: str) -> str:
    record = _find_by_key(caller, key)
    if record.kind != "session":
        return calls.lore_update(caller, record.id, forget=True)
    if record.id not in {memory.id for memory in memories.list_memories(caller.store)}:
        raise LoreError(f"that is a whole session; ask your user, who can run `lore-ls session delete {record.id}`")
    writes.delete(caller.store, record.id)
    return f"Deleted: {fence.inline(record.title)}"


def memory_list(caller: Caller, limit: int = 20) -> str:
    notes = reads.list_records(caller.workspace)
    found = [sessions.to_record(caller.store, memory) for memory in memories.list_memories(caller.store)]
    found += [record for record in notes if record.kind == "claim" and record.status == "open"]
    found.sort(key=lambda record: record.created or "", reverse=True)
    return _format_list("The latest memories:", found[:limit], len(found), "The memory store is empty.")


def _find_by_key(caller: Caller, key: str) -> Record:
    """Finds any record that a search can show. The key must match in full, since `memory_forget` acts on it."""
    every = [*reads.list_records(caller.workspace)]
    every += [sessions.to_record(caller.store, one) for one in memories.find_by_title(caller.store, key.strip())]
    found = [one for one in every if key.strip() in (one.id, one.title)]
    if len(found) > 1:
        ids = ", ".join(one.id for one in found[:10])
        raise LoreError(f"{len(found)} memories have that key; give one's id: {ids}")
    if not found:
        raise LoreError(f"no memory has the key {flatten(key)!r}; give one that memory_search or memory_list showed")
    return found[0]


def _format_list(heading: str, records: Sequence[Record], total: int, if_none: str) -> str:
    if not records:
        return if_none
    lines = fence.take_fitting(map(_format_memory, records), BUDGET - fence.FRAME_CHARACTERS)
    return fence.enclose(heading, [fence.join_lines(*lines)], [fence.format_left_out(total - len(lines))])


def _format_memory(record: Record) -> str:
    kind = "memory" if record.kind == "session" else f"{record.scope} {record.kind}"
    place = [] if record.kind == "session" else [f"on {fence.format_location(record)}"]
    state = ["no longer current"] if record.status == "resolved" else []
    marks = [*claims.list_marks(record), *state, *filter(None, [fence.format_places(record)])]
    label = ", ".join([kind, f"id {fence.inline(record.id)}", *place, *marks])
    rules = [f"({fence.list_rules(record)})"] if record.rules else []
    value = " ".join([fence.format_caution(record), *claims.format_addenda(record), *rules, record.body])
    return f"- {fence.inline(record.title)} [{label}]: {fence.inline(value, _VALUE_CHARACTERS)}"


_KEY = Argument("key", "A memory's title as listed, or its id", is_required=True)

MEMORA = (
    define_tool(
        memory_search,
        "reads",
        "Find what is remembered on a topic: this project's memories, sessions, claims and notes, and the user's.",
        Argument("query", "Words or a question", is_required=True),
        Argument("top_k", "Default 5", "integer"),
    ),
    define_tool(
        memory_save,
        "adds",
        "Remember one fact for later sessions in this project. Its first line becomes its key.",
        Argument("content", is_required=True),
        Argument("kind", "Accepted; the content is stored as given"),
    ),
    define_tool(memory_get, "reads", "Get one whole memory.", _KEY),
    define_tool(memory_forget, "changes", "Delete a memory that is wrong or out of date.", _KEY),
    define_tool(
        memory_list, "reads", "List the latest memories and claims.", Argument("limit", "Default 20", "integer")
    ),
)
