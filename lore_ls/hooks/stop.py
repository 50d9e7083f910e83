"""Decides whether an agent that ends its turn is sent back to a rule that its session broke."""

from contextlib import ExitStack

from lore_ls import settings
from lore_ls.hooks.memory import Breach, HookMemory
from lore_ls.hooks.payloads import HookCall
from lore_ls.hooks.repositories import find_origin, open_repositories
from lore_ls.hooks.rules import follow_rules, list_watched_folders, open_rule_memory
from lore_ls.render import agent_hooks, agent_rules
from lore_ls.render.fence import BUDGET


def build_reason(call: HookCall, memory: HookMemory) -> str:
    """Returns why the agent must go on, or nothing if it may stop, and updates the memory."""
    with open_rule_memory(call, memory) as rules, ExitStack() as stack:

        def is_due(breach: Breach) -> bool:
            # A subagent answers for its own work, and the main agent for everyone's.
            is_callers, is_first = call.subagent in ("", breach["agent"]), breach["note"] not in rules["sent_back"]
            return call.may_send_back and is_callers and is_first and breach["is_enforced"]

        repos, due = open_repositories(call, stack, list_watched_folders(rules)), []
        for news in follow_rules(call, repos, rules, memory["last"], is_due):
            roots = news.repo.workspace.roots
            if news.breach and is_due(news.breach) and settings.get(settings.SEND_BACK, roots.root, roots.top):
                news.breach["is_told"] |= not call.subagent
                due.append(news.violation)
        memory["last"] = "sent-back" if due else "stop"
        rules["sent_back"] += sorted({one.record.file for one in due})
        texts = [agent_rules.format_violations("stop", due, BUDGET).text] if due else []
        return agent_hooks.format_answer(texts, find_origin(repos))
