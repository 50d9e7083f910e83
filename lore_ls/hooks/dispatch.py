"""Handles one hook call, from the agent's payload to the answer."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from lore_ls import settings
from lore_ls.errors import LoreError
from lore_ls.hooks import payloads
from lore_ls.hooks.failures import log_failure, record_run
from lore_ls.hooks.memory_files import has_memory, has_met_rules
from lore_ls.hooks.payloads import HookCall
from lore_ls.hooks.protocols import DEFAULT_PROTOCOL, PROTOCOLS, HookProtocol


def dispatch(arguments: Sequence[str], data: bytes) -> None:
    """Prints the event's answer, if any, and queues a capture if one is due. Logs any failure."""
    protocol = None
    try:
        protocol = _parse_arguments(arguments)
        payload = payloads.parse_payload(data)
        protocol = payloads.detect_protocol(payload, protocol)
        call = payloads.parse_call(payload, protocol)
    except Exception as error:
        log_failure(error, protocol.name if protocol else "")
        return
    record_run(protocol.name)
    if call is None:
        return
    # One failing must not keep the other from running.
    for step in (_answer, _queue_capture):
        try:
            step(call)
        except Exception as error:
            log_failure(error, protocol.name, call.event.name, is_private=bool(call.prompt))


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


def _answer(call: HookCall) -> None:
    if not call.protocol.names_subagents and has_memory(call.session_key):
        from lore_ls.hooks.delegation import attribute_call

        call = attribute_call(call)
    # Each prints within the block, so that what was not delivered is not remembered.
    if call.event.phase in ("stop", "subagent-stop"):
        if has_met_rules(call.parent_key or call.session_key):
            from lore_ls.hooks import stop
            from lore_ls.hooks.memory import open_memory

            with open_memory(call.session_key) as memory:
                if reason := stop.build_reason(call, memory):
                    _print(call.protocol.build_send_back(reason))
    elif call.event.phase != "end" and _may_concern_notes(call):
        from lore_ls.hooks import context
        from lore_ls.hooks.memory import open_memory

        with open_memory(call.session_key) as memory:
            if text := context.build_context(call, memory):
                _print(call.protocol.build_answer(call.event.name, text))


def _queue_capture(call: HookCall) -> None:
    if call.event.phase in ("stop", "end", "compaction") and settings.get(settings.AUTO_CAPTURE):
        from lore_ls.hooks import jobs

        has_ended = call.event.phase == "end"
        jobs.submit(jobs.CaptureJob(call.protocol.name, call.folders[0], call.transcript, call.session_id, has_ended))


def _print(answer: dict[str, object]) -> None:
    with open(1, "wb", closefd=False) as stdout:
        stdout.write(json.dumps(answer).encode() + b"\n")
