"""Tells a subagent's calls from its parent's, for an agent whose payloads do not.

The calls between the start and the return of the tool that delegates are the subagent's. They get a memory of their
own, so that what the subagent is told does not count as told to its parent.
"""

import time

from lore_ls.frozen import replace
from lore_ls.hooks.memory import open_memory
from lore_ls.hooks.payloads import HookCall


def attribute_call(call: HookCall) -> HookCall:
    """Returns the call, as a subagent's if one is running."""
    with open_memory(call.session_key) as memory:
        # A subagent that is cancelled never returns, so any event but its own tools' ends it.
        if call.action in (None, "delegate"):
            is_starting = call.event.phase == "before-tool"
            memory["subagent"] = str(time.time_ns()) if is_starting else ""
            return call
        subagent = memory.get("subagent", "")
    return replace(call, subagent=subagent, session_key=call.session_key + subagent)
