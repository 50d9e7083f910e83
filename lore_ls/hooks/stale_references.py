"""Tells an agent, once, of each reference in an instruction file that goes stale while it works."""

from collections.abc import Callable, Sequence
from functools import partial

from lore_ls import deadline, settings
from lore_ls.frozen import replace
from lore_ls.hooks.memory import HookMemory
from lore_ls.hooks.payloads import HookCall
from lore_ls.hooks.repositories import Repository
from lore_ls.render.fence import AgentText
from lore_ls.text.hashes import hash_repr

# No repository has this digest, so the next call looks again.
_UNFINISHED = "unfinished"


def list_unfinished(memory: HookMemory) -> list[str]:
    """Returns the tops of the repositories whose references the last call had no time for."""
    return [top for top, (_, digest) in memory.get("looks", {}).items() if digest == _UNFINISHED]


def build_sections(call: HookCall, repos: Sequence[Repository], memory: HookMemory) -> list[Callable[[int], AgentText]]:
    """Looks only around a tool that may write, and only where `check.docs` is on."""
    may_write = call.event.phase in ("before-tool", "after-tool") and call.action != "read"
    # The setting may have been turned off since, so each call that runs out of time says so anew.
    unfinished = {top: memory["looks"].pop(top) for top in list_unfinished(memory)}
    if not (may_write or unfinished):
        return []
    watched = [one for one in repos if settings.get(settings.CHECK_DOCS, one.workspace.root, one.workspace.roots.top)]
    if not watched:
        return []
    from lore_ls.hooks.commands import classify_command
    from lore_ls.workspace.stale_reference_watch import Look, find_newly_stale, take_look

    effect = classify_command(call.command) if call.command else "writes"
    looks, told, untold = memory.setdefault("looks", {}), memory.setdefault("told_stale", []), []
    for repo in (one for one in watched if one.top in unfinished or (may_write and effect != "reads")):
        last = Look(*stored) if (stored := unfinished.get(repo.top) or looks.get(repo.top)) else None
        if effect == "checks-out" or (call.event.phase == "before-tool" and repo.top not in unfinished):
            # What the user or git has done is not the agent's to mend.
            looks[repo.top] = take_look(repo.workspace)
            continue
        try:
            looks[repo.top], findings = find_newly_stale(repo.workspace, last)
        except deadline.OutOfTime:
            looks[repo.top] = Look(last.head if last else None, _UNFINISHED)
            continue
        keys = {one: hash_repr((repo.top, one.path, one.pattern), 12) for one in findings}
        new = [one for one in findings if keys[one] not in told]
        told += sorted({keys[one] for one in new})
        untold += [one if repo.is_home else replace(one, path=f"{repo.workspace.root}/{one.path}") for one in new]
    if not untold:
        return []
    from lore_ls.render.agent_stale_references import format_stale_references

    return [partial(format_stale_references, untold)]
