"""Follows the rules that a session's work breaks.

A session's agents share their files, so they share one `RuleMemory`, which the main agent's memory holds. Each call
asks what has appeared since the last call of any of them. What the user or git put there is passed over for good. The
rest becomes a `Breach`, which is told to the agent that made the call and kept for the end of the turn.
"""

import time
from collections.abc import Callable, Iterator, Sequence

from lore_ls.disk.roots import real_path
from lore_ls.frozen import frozen, replace
from lore_ls.hooks.commands import classify_command
from lore_ls.hooks.memory import Breach, RuleMemory, Watch
from lore_ls.hooks.payloads import HookCall
from lore_ls.hooks.repositories import Repository
from lore_ls.render.agent_rules import Topic
from lore_ls.text.hashes import hash_repr
from lore_ls.workspace.records import Cause
from lore_ls.workspace.rule_impact import Question, follow_violations
from lore_ls.workspace.rule_records import Violation
from lore_ls.workspace.tool_calls import ToolCall
from lore_ls.workspace.unchanged_folders import digest_folders

# A file that was written longer ago than this, on top of the time that a command took, was not written by it.
_SLACK_SECONDS = 20


@frozen
class RuleNews:
    """A violation that an agent may need to hear of, with its paths as the agent must see them."""

    violation: Violation
    repo: Repository
    breach: Breach | None
    """None for a rule that cannot be run."""
    cause: Cause = "unknown"


def find_untold(
    call: HookCall, repos: Sequence[Repository], rules: RuleMemory, last: str
) -> dict[Topic, list[Violation]]:
    """Returns what this agent has not been told about rules, by section."""

    def is_untold(breach: Breach) -> bool:
        return not call.subagent and not breach["is_told"]

    found: dict[Topic, list[Violation]] = {}
    for news in follow_rules(call, repos, rules, last, is_untold):
        one = news.violation
        if news.breach:
            news.breach["is_told"] |= not call.subagent
            found.setdefault("allowed" if one.state == "allowed" else news.cause, []).append(one)
        elif (said := hash_repr((call.subagent, one.record.file, one.rule), 12)) not in rules["said"]:
            rules["said"].append(said)
            found.setdefault("unchecked", []).append(one)
    return found


def follow_rules(
    call: HookCall, repos: Sequence[Repository], rules: RuleMemory, last: str, is_wanted: Callable[[Breach], bool]
) -> Iterator[RuleNews]:
    """Updates the memory. Yields the wanted breaches that stand, new or not, and the rules that could not be run.

    `last` is the phase of this agent's previous call.
    """
    began = time.time_ns()
    for holder in repos:
        for repo in repos:
            if repo is holder or repo.top in holder.superprojects:
                yield from _follow(call, repo, holder, rules["watches"], last, is_wanted, began)


def list_unfinished(rules: RuleMemory, repos: Sequence[Repository]) -> set[str]:
    """Returns the tops of the repositories whose code there was no time to check."""
    tops = {watch["top"] for watch in rules["watches"].values() if watch.get("is_unfinished")}
    return tops.intersection(repo.top for repo in repos)


def _follow(
    call: HookCall,
    repo: Repository,
    holder: Repository,
    watches: dict[str, Watch],
    last: str,
    is_wanted: Callable[[Breach], bool],
    began: int,
) -> Iterator[RuleNews]:
    """Follows the rules of `repo` on the code of `holder`. No file was read before the time `began`."""
    name = f"{repo.top}\n{holder.top}"
    watch = watches.get(name) or Watch(top=holder.top, checkpoint=(), breaches={}, folders=[], digest=None)
    breaches, has_run = watch["breaches"], call.event.phase == "after-tool"
    wanted = {key for key, breach in breaches.items() if is_wanted(breach)}
    effect = classify_command(call.command) if has_run and call.command else "writes"
    asked = Question(
        ToolCall(repo.files, call.action, has_run, last == "before-tool", call.replaced),
        own=set(breaches),
        wants_standing=bool(wanted),
        wants_folders=watch["digest"] is None,
        # Without an event for prompts, nothing was seen of what the user did between two turns.
        has_gap=last == "stop" and not call.protocol.reports_prompts,
        seconds=call.seconds + _SLACK_SECONDS if effect == "writes" else 0,
        may_apply_stash="stash" in call.command,
        is_others=call.starts_turn or effect == "checks-out",
    )
    found = follow_violations(repo.workspace, holder.workspace, watch["checkpoint"], asked)
    if found is None:
        watches.pop(name, None)
        return
    watches[name], watch["checkpoint"] = watch, found.checkpoint
    watch["is_unfinished"] = not found.is_finished
    if not found.is_finished:
        watch["digest"] = None
        return
    if found.folders is not None:
        watch["folders"], watch["digest"] = found.folders, digest_folders(holder.top, found.folders, began)
    added = {} if asked.is_others and not found.is_late else {one.key: one for one in found.added}
    for key in wanted.difference(one.key for one in (*found.standing, *found.added)):
        del breaches[key]
    for one in (*found.standing, *added.values()):
        shown = _qualify(repo, one)
        if one.key in added:
            # What has changed before a subagent starts is its parent's doing.
            agent = "" if call.event.phase == "start" else call.subagent
            breaches[one.key] = Breach(note=shown.record.file, agent=agent, is_enforced=False, is_told=False)
        breach = breaches[one.key]
        breach["is_enforced"] = one.state != "allowed" and not one.record.advisory
        if is_wanted(breach) or (one.key in added and call.subagent == breach["agent"]):
            is_of_this_call = one.key in added and not found.is_late
            yield RuleNews(shown, repo, breach, _attribute(repo, one, asked.call) if is_of_this_call else "unknown")
    if asked.call.has_written or found.is_late:
        yield from (RuleNews(_qualify(repo, one), repo, None) for one in found.unchecked)


def _attribute(repo: Repository, one: Violation, tool: ToolCall) -> Cause:
    """Blames the tool call only on evidence: it ran between two hook calls, or it edited that file."""
    if tool.has_written and tool.action == "shell":
        return "shell" if tool.is_bracketed else "unknown"
    return "edit" if tool.has_written and real_path(repo.workspace.root / one.path) in tool.files else "unknown"


def _qualify(repo: Repository, one: Violation) -> Violation:
    path = one.path if repo.is_home else (repo.workspace.root / one.path).as_posix()
    return replace(one, record=repo.qualify(one.record), path=path)
