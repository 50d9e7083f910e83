"""What an agent has not been told yet."""

import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from lore_ls.actor import Actor
from lore_ls.disk.roots import LORE, find_roots, real
from lore_ls.errors import LoreError
from lore_ls.frozen import frozen, replace
from lore_ls.hooks.memory import Memory
from lore_ls.hooks.payloads import Call
from lore_ls.render import agent_hooks
from lore_ls.render.fence import Told
from lore_ls.workspace import briefing, edit_impact, reads
from lore_ls.workspace.records import Cause, Detail, Record, content_key
from lore_ls.workspace.workspace import Workspace

Part = Callable[[int], Told]
"""Renders one part of the answer within a budget."""


@frozen
class _Place:
    workspace: Workspace
    folder: Path | None
    """Where in it the agent works; None if the agent only reaches into it."""
    files: list[Path]


def news(call: Call, memory: Memory) -> str:
    """The text for the agent, or none. Updates the memory."""
    occasion, last = call.event.occasion, memory["last"]
    memory["last"] = occasion
    # Hooks that are registered twice report one start twice.
    if occasion == "compaction" or (call.source in ("clear", "compact") and last != call.source):
        memory["shown"].clear()
    if occasion == "compaction":
        return ""
    if occasion == "start":
        memory["last"] = call.source
        if call.source != "compact":
            memory["watched"].clear()
    with ExitStack() as opened:
        places = _places(call, opened)
        parts = _disturbed(call, places, memory, is_bracketed=last == "before-tool")
        parts += _offered(call, places, memory)
        texts: list[str] = []
        for index, part in enumerate(parts):
            told = part(agent_hooks.share(texts, len(parts) - index))
            texts.append(reads.count_as_served(told.records, told.text))
            memory["shown"].update({record.file: content_key(record) for record in told.records})
        home = next((place for place in places if place.folder), None)
        return agent_hooks.marked(texts, home.workspace.root if home and home.folder != home.workspace.root else None)


def _places(call: Call, opened: ExitStack) -> list[_Place]:
    """The repositories that the agent works in, then those that only its files lie in."""
    places: dict[Path, _Place] = {}
    for spelled in (*call.folders, *call.files):
        with suppress(LoreError):
            path = real(Path(spelled))
            roots, is_folder = find_roots(path), spelled in call.folders and os.path.isdir(path)
            if not roots.is_project:
                continue
            if roots.top not in places:
                workspace = Workspace(roots if is_folder else find_roots(roots.top), Actor("agent", call.agent.name))
                opened.callback(workspace.close)
                opened.enter_context(workspace.shared_snapshot())
                places[roots.top] = _Place(workspace, path if is_folder else None, [])
            if spelled in call.files and not {LORE, ".git"} & set(path.relative_to(roots.top).parts):
                places[roots.top].files.append(path)
    return list(places.values())


def _disturbed(call: Call, places: list[_Place], memory: Memory, is_bracketed: bool) -> list[Part]:
    """`is_bracketed`: the last call came just before a tool, so what has changed since is that tool's doing."""
    has_run = call.event.occasion == "after-tool"
    found: dict[Cause, list[Detail]] = {"edit": [], "shell": [], "unknown": []}
    for place in places:
        top = str(place.workspace.roots.top)
        tool_call = edit_impact.ToolCall(place.files, call.action, has_run, is_bracketed, call.replaced)
        impact = edit_impact.measure_impact(place.workspace, memory["watched"].get(top), tool_call)
        if impact.has_notes:
            memory["watched"][top] = impact.checkpoint
        for change in impact.changes:
            found[change.cause].append(replace(change.detail, record=_spelled(places, place, change.detail.record)))
    return [partial(agent_hooks.disturbed, cause, details) for cause, details in found.items() if details]


def _offered(call: Call, places: list[_Place], memory: Memory) -> list[Part]:
    """Each part leaves out what those before it have shown."""

    def unseen(found: Iterable[tuple[_Place, Iterable[Record]]]) -> list[Record]:
        spelled = {one.file: one for place, some in found for one in map(partial(_spelled, places, place), some)}
        return [record for file, record in spelled.items() if memory["shown"].get(file) != content_key(record)]

    def brief(place: _Place, budget: int) -> Told:
        from lore_ls.render import agent_briefing

        whole, key = briefing.briefing(place.workspace, place.folder), str(place.workspace.root)
        records = unseen([(place, whole.general)])
        if not whole.total or (key in memory["shown"] and not records):
            return Told("")
        memory["shown"][key] = "briefed"
        return agent_briefing.opening(replace(whole, general=tuple(records)), min(budget, agent_briefing.BUDGET))

    def on_files(budget: int) -> Told:
        found = [(place, briefing.applying(place.workspace, place.files)) for place in places if place.files]
        return agent_hooks.applying(unseen(found), budget)

    def on_prompt(budget: int) -> Told:
        found = [(place, briefing.relevant(place.workspace, call.prompt)) for place in places if place.folder]
        return agent_hooks.relevant(unseen(found), budget)

    if call.event.occasion == "start":
        return [partial(brief, place) for place in places if place.folder]
    return [part for part, is_wanted in ((on_files, call.files), (on_prompt, call.prompt)) if is_wanted]


def _spelled(places: list[_Place], place: _Place, record: Record) -> Record:
    """With its file in full, and its path too if it belongs to another repository than the agent's first."""
    root = place.workspace.root
    record = replace(record, file=os.path.normpath(root / record.file))
    if (place is places[0] and place.folder) or record.scope == "user":
        return record
    return replace(record, path=(root / record.path).as_posix() + ("/" if record.path.endswith("/") else ""))
