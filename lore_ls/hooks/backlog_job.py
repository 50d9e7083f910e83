"""The worker's part in a session's backlog: it fills the cache, and rehearses the session's next call.

The rehearsal has no deadline and works on a copy of the session's memory. It tells the agent nothing: it leaves its
slow steps in the cache, where the real call finds them. See `workspace/prepared.py`.
"""

import os
from contextlib import ExitStack, closing
from pathlib import Path

from lore_ls import deadline
from lore_ls.actor import Actor
from lore_ls.disk.roots import find_roots
from lore_ls.hooks import stale_references
from lore_ls.hooks.jobs import BacklogJob
from lore_ls.hooks.memory import HookMemory, open_memory
from lore_ls.hooks.payloads import HookCall
from lore_ls.hooks.protocols import PROTOCOLS, HookEvent
from lore_ls.hooks.repositories import open_repositories
from lore_ls.hooks.rules import follow_rules
from lore_ls.workspace.edit_impact import measure_impact
from lore_ls.workspace.tool_calls import ToolCall
from lore_ls.workspace.workspace import Workspace

# The agent goes on changing files, so the worker looks at the disk again this often.
_SLICE_SECONDS = 2
# The worker must end even if the work never does, as while git fails. A call that is still late queues the rest.
_MOST_SLICES = 150


def run(job: BacklogJob) -> None:
    wanted = _copy_memory(job.session_key).get("unfinished", {})
    if all(_fill_cache(job.agent, Path(top), list(map(Path, wanted.get(top, ())))) for top in job.tops):
        _rehearse(job)


def _fill_cache(agent: str, top: Path, first: list[Path]) -> bool:
    """Returns whether nothing is left to index, as also in a repository that has gone."""
    if not top.is_dir():
        return True
    with closing(Workspace(find_roots(top), Actor("agent", agent))) as workspace:
        return any(
            not top.is_dir() or workspace.catch_up(first, _SLICE_SECONDS).is_finished for _ in range(_MOST_SLICES)
        )


def _rehearse(job: BacklogJob) -> None:
    event, folders = HookEvent("rehearsal", "before-tool"), list(filter(os.path.isdir, job.folders))
    call = HookCall(PROTOCOLS[job.agent], event, job.session_key, folders, [], "read", subagent=job.subagent)
    memory = _copy_memory(call.session_key)
    rules = (_copy_memory(call.parent_key) if call.parent_key else memory).get("rules")
    with deadline.lifted(), ExitStack() as stack:
        repos = open_repositories(call, stack, job.tops)
        if rules:
            list(follow_rules(call, repos, rules, memory["last"], lambda _: False))
        for repo in repos:
            measure_impact(repo.workspace, memory["watched"].get(repo.top), ToolCall())
        stale_references.build_sections(call, repos, memory)


def _copy_memory(session_key: str) -> HookMemory:
    """Waits for the call that has queued the job. What is changed after the block is not stored."""
    with open_memory(session_key) as memory:
        return memory
