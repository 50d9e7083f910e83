"""Builds the context that a hook adds: broken rules, notes whose code has changed, and notes not yet seen."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from lore_ls.frozen import replace
from lore_ls.hooks import stale_references
from lore_ls.hooks.handover import keep_deadline
from lore_ls.hooks.memory import HookMemory, open_rule_memory
from lore_ls.hooks.payloads import HookCall
from lore_ls.hooks.repositories import Repository, find_origin, open_repositories
from lore_ls.render import agent_hooks
from lore_ls.render.fence import AgentText
from lore_ls.workspace import backlog, briefing, edit_impact, reads
from lore_ls.workspace.records import Cause, Detail, Record, content_key
from lore_ls.workspace.tool_calls import ToolCall

# While there is a backlog, this many of the latest files are remembered, to bring the notes that have moved into them.
_REMEMBERED_FILES = 20

RenderSection = Callable[[int], AgentText]
"""Renders one section of the context within a budget."""


def build_context(call: HookCall, memory: HookMemory) -> str:
    """Returns the text for the agent, which may be empty, and updates the memory."""
    phase, last = call.event.phase, memory["last"]
    memory["last"] = phase
    # Hooks that are registered twice report one start twice.
    is_emptied = call.source in ("clear", "compact") and last != call.source
    if phase == "compaction" or is_emptied or (call.source == "resume" and call.protocol.forgets_on_resume):
        memory["shown"].clear()
        memory.pop("unsent", None)
    if phase == "compaction":
        # Not every agent reports a start after it.
        memory["is_briefing_due"] = True
        return ""
    if phase == "start":
        memory["last"] = call.source
        if call.source != "compact":
            memory["watched"].clear()
    with keep_deadline(call, memory), ExitStack() as stack:
        repos = open_repositories(call, stack, list(memory.get("unfinished", ())))
        if phase == "start" and not call.event.takes_text:
            if any(_may_have_notes(repo) for repo in repos if repo.folder):
                memory["is_briefing_due"] = True
            return ""
        asked = memory.pop("unfinished", {})
        sections, broken, unruled = _rule_sections(call, repos, memory, last)
        stale_sections = stale_references.build_sections(call, repos, memory)
        impacts = {repo.top: _measure_impact(call, repo, memory, last == "before-tool") for repo in repos}
        sections += _change_sections(repos, impacts, memory, broken) + stale_sections
        files = {repo.top: list(dict.fromkeys([*asked.get(repo.top, ()), *map(str, repo.files)])) for repo in repos}
        unplaced = {file for impact in impacts.values() for file in impact.unplaced}
        sections += _note_sections(call, repos, memory, files, unplaced) if call.event.takes_text else []
        unchecked = _remember_unfinished(call, memory, files, impacts, unruled)
        # What must wait leaves room for the event that will bring it.
        texts, parts = memory.pop("unsent", []), len(sections) + (not call.event.takes_text)
        for index, render in enumerate(sections):
            told = render(agent_hooks.allot_budget([*texts, unchecked], parts - index))
            texts.append(reads.count_as_served(told.records, told.text))
            for record in told.records:
                memory["shown"][record.file] = _key_if_fresh(record) if record.file in unplaced else content_key(record)
        if not call.event.takes_text:
            if texts:
                memory["unsent"] = texts
            return ""
        return agent_hooks.format_answer([*texts, unchecked], find_origin(repos))


def _may_have_notes(repo: Repository) -> bool:
    return backlog.has_backlog(repo.workspace) or bool(briefing.build(repo.workspace, repo.folder).total)


def _key_if_fresh(record: Record) -> str:
    return content_key(replace(record, placement="line", freshness="fresh"))


def _remember_unfinished(
    call: HookCall,
    memory: HookMemory,
    files: Mapping[str, list[str]],
    impacts: Mapping[str, edit_impact.Impact],
    unruled: Collection[str],
) -> str:
    """Tells the next call where to go on, and returns what the agent is told of that."""
    references = stale_references.list_unfinished(memory)
    for top, impact in impacts.items():
        is_owed = impact.unplaced or (files[top] and not call.event.takes_text)
        if is_owed or impact.unchecked or top in unruled or top in references:
            memory.setdefault("unfinished", {})[top] = files[top][-_REMEMBERED_FILES:] if is_owed else []
    return agent_hooks.format_unchecked(sum(one.unchecked for one in impacts.values()), bool(unruled), bool(references))


def _rule_sections(
    call: HookCall, repos: Sequence[Repository], memory: HookMemory, last: str
) -> tuple[list[RenderSection], set[str], set[str]]:
    """Returns a section for each kind of news about rules, and the files of the notes whose rules are broken.

    Last come the tops of the repositories whose code there was no time to check.
    """
    with open_rule_memory(memory, call.parent_key) as rules:
        if not rules["watches"] and not any(backlog.may_have_rules(repo.workspace) for repo in repos):
            return [], set(), set()
        # A repository without rules does not pay for these.
        from lore_ls.hooks.rules import find_untold, list_unfinished
        from lore_ls.render.agent_rules import format_violations

        found = find_untold(call, repos, rules, last)
        unfinished = list_unfinished(rules, repos)
    broken = {one.record.file for topic, some in found.items() if topic != "unchecked" for one in some}
    return [partial(format_violations, *pair) for pair in found.items()], broken, unfinished


def _measure_impact(call: HookCall, repo: Repository, memory: HookMemory, is_bracketed: bool) -> edit_impact.Impact:
    """`is_bracketed` says that the last call came just before a tool, so that this tool made the changes."""
    has_run = call.event.phase == "after-tool"
    tool_call = ToolCall(repo.files, call.action, has_run, is_bracketed, call.replaced)
    impact = edit_impact.measure_impact(repo.workspace, memory["watched"].get(repo.top), tool_call)
    if impact.has_notes:
        memory["watched"][repo.top] = impact.checkpoint
    return impact


def _change_sections(
    repos: Sequence[Repository], impacts: Mapping[str, edit_impact.Impact], memory: HookMemory, broken: set[str]
) -> list[RenderSection]:
    """Returns a section for each cause of change to noted code since the last call, and one for notes with rules."""
    found: dict[Cause, list[Detail]] = {"edit": [], "shell": [], "unknown": []}
    within_rules: dict[str, Record] = {}
    for repo in repos:
        for change in impacts[repo.top].changes:
            record = repo.qualify(change.detail.record)
            if record.file in broken:
                continue
            if change.keeps_rules:
                within_rules[record.file] = record
            else:
                found[change.cause].append(replace(change.detail, record=record))
    sections: list[RenderSection] = [
        partial(agent_hooks.format_edit_impact, cause, details) for cause, details in found.items() if details
    ]
    if within_rules:
        from lore_ls.render.agent_rules import format_kept_rules

        sections.append(partial(format_kept_rules, list(within_rules.values()), memory["shown"]))
    return sections


def _note_sections(
    call: HookCall,
    repos: list[Repository],
    memory: HookMemory,
    files: Mapping[str, list[str]],
    unplaced: Collection[str],
) -> list[RenderSection]:
    """Returns the sections for the briefing, files, prompt or failure. Each leaves out what was shown before it."""
    is_briefing_due = memory.pop("is_briefing_due", False)

    def is_shown(record: Record) -> bool:
        if (key := memory["shown"].get(record.file)) is None:
            return False
        # A note that came without its line comes again only if something turns out to be wrong with its code.
        return (
            record.file in unplaced
            or key == content_key(record)
            or (key == _key_if_fresh(record) and not record.trouble)
        )

    def drop_shown(found: Iterable[tuple[Repository, Iterable[Record]]]) -> list[Record]:
        records = (repo.qualify(record) for repo, some in found for record in some)
        by_file = {record.file: record for record in records}
        return [record for record in by_file.values() if not is_shown(record)]

    def render_briefing(repo: Repository, budget: int) -> AgentText:
        from lore_ls.render import agent_briefing

        whole, key = briefing.build(repo.workspace, repo.folder), str(repo.workspace.root)
        records = list(map(repo.qualify, whole.general)) if is_briefing_due else drop_shown([(repo, whole.general)])
        if not whole.total or (key in memory["shown"] and not records and not is_briefing_due):
            return AgentText("")
        memory["shown"][key] = "briefed"
        return agent_briefing.format_briefing(
            replace(whole, general=tuple(records)), min(budget, agent_briefing.BUDGET), bool(unplaced)
        )

    def render_files(budget: int) -> AgentText:
        named = [(repo, list(map(Path, files[repo.top]))) for repo in repos]
        found = [(repo, briefing.find_for_files(repo.workspace, some)) for repo, some in named if some]
        return agent_hooks.format_file_notes(drop_shown(found), budget)

    def render_prompt(budget: int) -> AgentText:
        found = [(repo, briefing.find_for_prompt(repo.workspace, call.prompt)) for repo in repos if repo.folder]
        return agent_hooks.format_prompt_notes(drop_shown(found), budget)

    def render_failure(budget: int) -> AgentText:
        found = [(repo, briefing.find_for_failure(repo.workspace, call.failure)) for repo in repos]
        new: list[Record] = []
        known: list[Record] = []
        for record in (repo.qualify(record) for repo, some in found for record in some):
            # An agent that met the note long before its error needs reminding, but only once.
            if memory["shown"].get(key := f"{record.file}\nerror") != content_key(record):
                memory["shown"][key] = content_key(record)
                (known if memory["shown"].get(record.file) == content_key(record) else new).append(record)
        return agent_hooks.format_failure_notes(new, known, budget)

    is_briefed = is_briefing_due or call.event.phase == "start"
    briefings: list[RenderSection] = [partial(render_briefing, repo) for repo in repos if repo.folder and is_briefed]
    wanted = (
        (render_failure, call.failure),
        (render_files, call.files or any(files.values())),
        (render_prompt, call.prompt),
    )
    return briefings + [one for one, is_wanted in wanted if is_wanted]
