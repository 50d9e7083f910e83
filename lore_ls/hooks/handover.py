"""Gives a call its deadline, and hands to the worker what the calls would finish late or never."""

from collections.abc import Iterator
from contextlib import contextmanager

from lore_ls import deadline, settings
from lore_ls.hooks.failures import log_failure
from lore_ls.hooks.memory import HookMemory
from lore_ls.hooks.payloads import HookCall

# Each call imports and parses anew, so a backlog that outlasts this many is done far sooner by one process.
_MOST_LATE_CALLS = 3


@contextmanager
def keep_deadline(call: HookCall, memory: HookMemory) -> Iterator[None]:
    """The block notes in the memory what it leaves `unfinished`."""
    with deadline.limit(lambda: settings.get(settings.HOOK_DEADLINE)) as limit:
        yield
    if "unfinished" not in memory:
        memory.pop("late_calls", None)
    elif limit.is_cut_short:
        memory["late_calls"] = memory.get("late_calls", 0) + 1
        if not limit.has_advanced or memory["late_calls"] >= _MOST_LATE_CALLS:
            _submit(call, sorted(memory["unfinished"]))


def _submit(call: HookCall, tops: list[str]) -> None:
    from lore_ls.hooks import jobs  # slow to import

    try:
        jobs.submit(jobs.BacklogJob(call.protocol.name, call.session_key, call.subagent, call.folders, tops))
    except OSError as error:
        # The agent must still get its answer.
        log_failure(error, call.protocol.name, call.event.name)
