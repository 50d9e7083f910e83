"""Builds the context that a hook adds: the notes that the agent has not seen, and those whose code has changed."""

import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from lore_ls.actor import Actor
from lore_ls.disk.roots import LORE, find_roots, real_path
from lore_ls.errors import LoreError
from lore_ls.frozen import frozen, replace
from lore_ls.hooks.memory import HookMemory
from lore_ls.hooks.payloads import HookCall
from lore_ls.render import agent_hooks
from lore_ls.render.fence import AgentText
from lore_ls.workspace import briefing, edit_impact, reads
from lore_ls.workspace.records import Cause, Detail, Record, content_key
from lore_ls.workspace.workspace import Workspace

RenderSection = Callable[[int], AgentText]
"""Renders one section of the context within a budget."""


@frozen
class _Repository:
    workspace: Workspace
    folder: Path | None
    """The folder in it where the agent works. None if the agent only reaches into it."""
    files: list[Path]


def build_context(call: HookCall, memory: HookMemory) -> str:
    """Returns the text for the agent, which may be empty, and updates the memory."""
    phase, last = call.event.phase, memory["last"]
    memory["last"] = phase
    # Hooks that are registered twice report one start twice.
    if phase == "compaction" or (call.source in ("clear", "compact") and last != call.source):
        memory["shown"].clear()
    if phase == "compaction":
        return ""
    if phase == "start":
        memory["last"] = call.source
        if call.source != "compact":
            memory["watched"].clear()
    with ExitStack() as stack:
        repos = _open_repositories(call, stack)
        sections = _change_sections(call, repos, memory, is_bracketed=last == "before-tool")
        sections += _note_sections(call, repos, memory)
        texts: list[str] = []
        for index, render in enumerate(sections):
            told = render(agent_hooks.allot_budget(texts, len(sections) - index))
            texts.append(reads.count_as_served(told.records, told.text))
            memory["shown"].update({record.file: content_key(record) for record in told.records})
        home = next((repo for repo in repos if repo.folder), None)
        return agent_hooks.format_answer(
            texts, home.workspace.root if home and home.folder != home.workspace.root else None
        )


def _open_repositories(call: HookCall, stack: ExitStack) -> list[_Repository]:
    """Opens the repositories that the agent works in, then those that only its files lie in."""
    repos: dict[Path, _Repository] = {}
    for given in (*call.folders, *call.files):
        with suppress(LoreError):
            path = real_path(Path(given))
            roots, is_folder = find_roots(path), given in call.folders and os.path.isdir(path)
            if not roots.is_project:
                continue
            if roots.top not in repos:
                workspace = Workspace(roots if is_folder else find_roots(roots.top), Actor("agent", call.protocol.name))
                stack.callback(workspace.close)
                stack.enter_context(workspace.shared_snapshot())
                repos[roots.top] = _Repository(workspace, path if is_folder else None, [])
            if given in call.files and not {LORE, ".git"} & set(path.relative_to(roots.top).parts):
                repos[roots.top].files.append(path)
    return list(repos.values())


def _change_sections(
    call: HookCall, repos: list[_Repository], memory: HookMemory, is_bracketed: bool
) -> list[RenderSection]:
    """Returns a section for each cause of change to noted code since the last call.

    `is_bracketed` says that the last call came just before a tool, so that this tool made the changes.
    """
    has_run = call.event.phase == "after-tool"
    found: dict[Cause, list[Detail]] = {"edit": [], "shell": [], "unknown": []}
    for repo in repos:
        top = str(repo.workspace.roots.top)
        tool_call = edit_impact.ToolCall(repo.files, call.action, has_run, is_bracketed, call.replaced)
        impact = edit_impact.measure_impact(repo.workspace, memory["watched"].get(top), tool_call)
        if impact.has_notes:
            memory["watched"][top] = impact.checkpoint
        for change in impact.changes:
            found[change.cause].append(replace(change.detail, record=_qualify_paths(repos, repo, change.detail.record)))
    return [partial(agent_hooks.format_edit_impact, cause, details) for cause, details in found.items() if details]


def _note_sections(call: HookCall, repos: list[_Repository], memory: HookMemory) -> list[RenderSection]:
    """Returns the sections for the briefing, the files or the prompt. Each leaves out what was shown before it."""

    def drop_shown(found: Iterable[tuple[_Repository, Iterable[Record]]]) -> list[Record]:
        records = (_qualify_paths(repos, repo, record) for repo, some in found for record in some)
        by_file = {record.file: record for record in records}
        return [record for file, record in by_file.items() if memory["shown"].get(file) != content_key(record)]

    def render_briefing(repo: _Repository, budget: int) -> AgentText:
        from lore_ls.render import agent_briefing

        whole, key = briefing.build(repo.workspace, repo.folder), str(repo.workspace.root)
        records = drop_shown([(repo, whole.general)])
        if not whole.total or (key in memory["shown"] and not records):
            return AgentText("")
        memory["shown"][key] = "briefed"
        return agent_briefing.format_briefing(
            replace(whole, general=tuple(records)), min(budget, agent_briefing.BUDGET)
        )

    def render_files(budget: int) -> AgentText:
        found = [(repo, briefing.find_for_files(repo.workspace, repo.files)) for repo in repos if repo.files]
        return agent_hooks.format_file_notes(drop_shown(found), budget)

    def render_prompt(budget: int) -> AgentText:
        found = [(repo, briefing.find_for_prompt(repo.workspace, call.prompt)) for repo in repos if repo.folder]
        return agent_hooks.format_prompt_notes(drop_shown(found), budget)

    if call.event.phase == "start":
        return [partial(render_briefing, repo) for repo in repos if repo.folder]
    return [one for one, is_wanted in ((render_files, call.files), (render_prompt, call.prompt)) if is_wanted]


def _qualify_paths(repos: list[_Repository], repo: _Repository, record: Record) -> Record:
    """Makes the record's file absolute, and its paths too if it lies outside the agent's first repository."""
    root = repo.workspace.root
    record = replace(record, file=os.path.normpath(root / record.file))
    if (repo is repos[0] and repo.folder) or record.scope == "user":
        return record

    def qualify(path: str) -> str:
        return (root / path).as_posix() + ("/" if path == "." or path.endswith("/") else "")

    places = tuple(replace(one, path=qualify(one.path)) for one in record.places)
    return replace(record, path=qualify(record.path), places=places)
