"""One hook call, from the agent's input to our answer."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from lore_ls import settings
from lore_ls.errors import LoreError
from lore_ls.hooks import payloads
from lore_ls.hooks.agents import AGENTS, DEFAULT_AGENT, Agent
from lore_ls.hooks.failures import log_failure
from lore_ls.hooks.memory import has_memory, remembering
from lore_ls.hooks.payloads import Call


def answer(arguments: Sequence[str], data: bytes) -> None:
    """Prints an answer or nothing, and logs what fails."""
    agent = call = None
    try:
        agent = _registered(arguments)
        payload = payloads.load(data)
        agent = payloads.sender(payload, agent)
        if not (call := payloads.understood(payload, agent)):
            return
        if call.event.occasion not in ("stop", "end") and _may_concern_notes(call):
            _tell(call)
        if call.event.occasion in ("stop", "end", "compaction") and settings.get(settings.AUTO_CAPTURE):
            from lore_ls.hooks import jobs

            has_ended = call.event.occasion == "end"
            jobs.submit(jobs.Job(agent.name, call.folders[0], call.transcript, call.session_id, has_ended))
    except Exception as error:
        log_failure(error, agent.name if agent else "", call.event.name if call else "", bool(call and call.prompt))


def _registered(arguments: Sequence[str]) -> Agent:
    match [part for argument in arguments for part in argument.split("=", 1)]:
        case []:
            return DEFAULT_AGENT
        case ["--agent", name] if name in AGENTS:
            return AGENTS[name]
    raise LoreError(f"`lore-ls hook {' '.join(arguments)}` is wrong; its one flag is --agent {'|'.join(AGENTS)}")


def _may_concern_notes(call: Call) -> bool:
    """Spares a repository without notes the cost of opening it. Only a session's start looks into its subfolders."""
    if call.event.occasion == "start" or has_memory(call.listener):
        return True
    if call.event.occasion == "compaction":
        return False
    paths = [Path(os.path.realpath(path)) for path in (*call.folders, *call.files) if "\0" not in path]
    upward = {folder for path in paths for folder in (path, *path.parents)}
    # A `.git` file marks a worktree, whose personal notes lie in the main checkout.
    is_marked = any(os.path.isdir(folder / ".lore") or os.path.isfile(folder / ".git") for folder in upward)
    return is_marked or os.path.isdir(settings.data_folder() / "notes")


def _tell(call: Call) -> None:
    from lore_ls.hooks import telling

    with remembering(call.listener) as memory:
        if text := telling.news(call, memory):
            # Written and flushed within the block, so that what was not delivered is not remembered.
            with open(1, "wb", closefd=False) as stdout:
                stdout.write(json.dumps(call.agent.answer(call.event.name, text)).encode() + b"\n")
