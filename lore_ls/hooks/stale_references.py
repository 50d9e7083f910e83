"""Tells an agent, once, of each reference in an instruction file that goes stale while it works."""

from collections.abc import Callable, Sequence
from functools import partial

from lore_ls import settings
from lore_ls.frozen import replace
from lore_ls.hooks.memory import HookMemory
from lore_ls.hooks.payloads import HookCall
from lore_ls.hooks.repositories import Repository
from lore_ls.render.fence import AgentText
from lore_ls.text.hashes import hash_repr


def build_sections(call: HookCall, repos: Sequence[Repository], memory: HookMemory) -> list[Callable[[int], AgentText]]:
    """Looks only around a tool that may write, and only where `check.docs` is on."""
    if call.event.phase not in ("before-tool", "after-tool") or call.action == "read":
        return []
    watched = [one for one in repos if settings.get(settings.CHECK_DOCS, one.workspace.root, one.workspace.roots.top)]
    if not watched:
        return []
    from lore_ls.hooks.commands import classify_command
    from lore_ls.workspace.stale_reference_watch import Look, find_newly_stale, take_look

    effect = classify_command(call.command) if call.command else "writes"
    looks, told, untold = memory.setdefault("looks", {}), memory.setdefault("told_stale", []), []
    for repo in watched if effect != "reads" else ():
        last = Look(*looks[repo.top]) if repo.top in looks else None
        if call.event.phase == "before-tool" or effect == "checks-out":
            # What the user or git has done is not the agent's to mend.
            looks[repo.top] = take_look(repo.workspace)
            continue
        looks[repo.top], findings = find_newly_stale(repo.workspace, last)
        keys = {one: hash_repr((repo.top, one.path, one.pattern), 12) for one in findings}
        new = [one for one in findings if keys[one] not in told]
        told += sorted({keys[one] for one in new})
        untold += [one if repo.is_home else replace(one, path=f"{repo.workspace.root}/{one.path}") for one in new]
    if not untold:
        return []
    from lore_ls.render.agent_stale_references import format_stale_references

    return [partial(format_stale_references, untold)]
