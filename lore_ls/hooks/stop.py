"""Decides whether an agent that ends its turn is sent back to a rule that its session broke, or to check for one.

Most turns end with nothing due and no file changed since the last call, so what opens a repository is imported late.
"""

from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING

from lore_ls import settings
from lore_ls.hooks.handover import keep_deadline
from lore_ls.hooks.memory import Breach, HookMemory, RuleMemory, open_rule_memory
from lore_ls.hooks.payloads import HookCall
from lore_ls.workspace.unchanged_folders import digest_folders

if TYPE_CHECKING:
    from lore_ls.hooks.repositories import Repository


def build_reason(call: HookCall, memory: HookMemory) -> str:
    """Returns why the agent must go on, or nothing if it may stop, and updates the memory."""
    with keep_deadline(call, memory), open_rule_memory(memory, call.parent_key) as rules:
        watches = rules["watches"].values()
        for watch in watches:
            if watch["digest"] and watch["digest"] != digest_folders(watch["top"], watch["folders"]):
                watch["digest"] = None
        is_due = any(_is_due(call, rules, breach) for watch in watches for breach in watch["breaches"].values())
        must_look = is_due or not all(watch["digest"] for watch in watches)
        reason = _look(call, rules, memory) if must_look else ""
    memory["last"] = "sent-back" if reason else "stop"
    return reason


def _is_due(call: HookCall, rules: RuleMemory, breach: Breach) -> bool:
    # A subagent answers for its own work, and the main agent for everyone's.
    is_callers, is_first = call.subagent in ("", breach["agent"]), breach["note"] not in rules["sent_back"]
    return call.may_send_back and is_callers and is_first and breach["is_enforced"]


def _sends_back(repo: "Repository") -> bool:
    return settings.get(settings.SEND_BACK, repo.workspace.roots.root, repo.workspace.roots.top)


def _look(call: HookCall, rules: RuleMemory, memory: HookMemory) -> str:
    from lore_ls.hooks.repositories import find_origin, open_repositories
    from lore_ls.hooks.rules import follow_rules, list_unfinished
    from lore_ls.render import agent_hooks, agent_rules, fence

    is_due, due = partial(_is_due, call, rules), []
    with ExitStack() as stack:
        repos = open_repositories(call, stack, [watch["top"] for watch in rules["watches"].values()])
        for news in follow_rules(call, repos, rules, memory["last"], is_due):
            if news.breach and is_due(news.breach) and _sends_back(news.repo):
                news.breach["is_told"] |= not call.subagent
                due.append(news.violation)
        rules["sent_back"] += sorted({one.record.file for one in due})
        texts = (
            [agent_rules.format_violations("stop", due, fence.BUDGET - len(agent_hooks.UNCHECKED_AT_STOP)).text]
            if due
            else []
        )
        tops = list_unfinished(rules, repos)
        for top in tops:
            memory.setdefault("unfinished", {}).setdefault(top, [])
        if call.may_send_back and any(_sends_back(repo) for repo in repos if repo.top in tops):
            texts.append(agent_hooks.UNCHECKED_AT_STOP)
        return agent_hooks.format_answer(texts, find_origin(repos))
