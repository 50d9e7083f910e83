"""Handles one hook call, from the agent's payload to the answer."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from lore_ls import settings
from lore_ls.errors import LoreError
from lore_ls.hooks import payloads
from lore_ls.hooks.failures import log_failure
from lore_ls.hooks.memory import has_memory, open_memory
from lore_ls.hooks.payloads import HookCall
from lore_ls.hooks.protocols import DEFAULT_PROTOCOL, PROTOCOLS, HookProtocol


def dispatch(arguments: Sequence[str], data: bytes) -> None:
    """Prints the event's context, if any, and queues a capture if one is due. Logs any failure."""
    protocol = call = None
    try:
        protocol = _parse_arguments(arguments)
        payload = payloads.parse_payload(data)
        protocol = payloads.detect_protocol(payload, protocol)
        if not (call := payloads.parse_call(payload, protocol)):
            return
        if call.event.phase not in ("stop", "end") and _may_concern_notes(call):
            _print_context(call)
        if call.event.phase in ("stop", "end", "compaction") and settings.get(settings.AUTO_CAPTURE):
            from lore_ls.hooks import jobs

            has_ended = call.event.phase == "end"
            jobs.submit(jobs.CaptureJob(protocol.name, call.folders[0], call.transcript, call.session_id, has_ended))
    except Exception as error:
        agent, event = protocol.name if protocol else "", call.event.name if call else ""
        log_failure(error, agent, event, is_private=bool(call and call.prompt))


def _parse_arguments(arguments: Sequence[str]) -> HookProtocol:
    match [part for argument in arguments for part in argument.split("=", 1)]:
        case []:
            return DEFAULT_PROTOCOL
        case ["--agent", name] if name in PROTOCOLS:
            return PROTOCOLS[name]
    raise LoreError(f"`lore-ls hook {' '.join(arguments)}` is wrong; its one flag is --agent {'|'.join(PROTOCOLS)}")


def _may_concern_notes(call: HookCall) -> bool:
    """Whether notes may apply, judged without opening a repository. Only a session's start looks into subfolders."""
    if call.event.phase == "start" or has_memory(call.session_key):
        return True
    if call.event.phase == "compaction":
        return False
    paths = [Path(os.path.realpath(path)) for path in (*call.folders, *call.files) if "\0" not in path]
    upward = {folder for path in paths for folder in (path, *path.parents)}
    # A `.git` file marks a worktree, whose personal notes lie in the main checkout.
    is_marked = any(os.path.isdir(folder / ".lore") or os.path.isfile(folder / ".git") for folder in upward)
    return is_marked or os.path.isdir(settings.data_folder() / "notes")


def _print_context(call: HookCall) -> None:
    from lore_ls.hooks import context

    with open_memory(call.session_key) as memory:
        if text := context.build_context(call, memory):
            # Written and flushed within the block, so that what was not delivered is not remembered.
            with open(1, "wb", closefd=False) as stdout:
                stdout.write(json.dumps(call.protocol.build_answer(call.event.name, text)).encode() + b"\n")
