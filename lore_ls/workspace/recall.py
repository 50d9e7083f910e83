"""The part of a briefing that comes from past sessions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from lore_ls.git.identity import identify
from lore_ls.sessions import briefing
from lore_ls.sessions.database import DatabaseProblem
from lore_ls.sessions.filters import Filter
from lore_ls.sessions.named_agents import AgentContext, agent_context
from lore_ls.sessions.records import HERE
from lore_ls.sessions.search import context_for
from lore_ls.text.paths import RepoPath
from lore_ls.workspace.moment import Moment
from lore_ls.workspace.records import Hits
from lore_ls.workspace.sessions import as_record, store

# Where a branch may have begun, the likeliest first.
_BASES = ("origin/HEAD", "main", "master")
# More than the largest budget has room to name.
_SESSIONS = 12


@dataclass(frozen=True)
class Recall:
    past: briefing.SessionBriefing | None = None
    topics: Mapping[str, Hits] = field(default_factory=dict)
    """The sessions on each topic that was asked for, then on each of the agent's stored ones."""
    agent: AgentContext | None = None
    """For an agent that is configured in this project."""
    problem: str | None = None
    """Why the sessions could not be read."""


def recall(now: Moment, topics: Sequence[str], agent: str | None, per_topic: int) -> Recall:
    sessions = store(now.workspace)
    found = {}
    try:
        with sessions.reading():
            past = briefing.briefing(sessions, identify(now.workspace.roots.top).branch, _changed(now), _SESSIONS)
            for topic in topics:
                hits = context_for(sessions, topic, Filter(project=HERE), per_topic)
                found[topic] = Hits(tuple(as_record(sessions, hit.session) for hit in hits.hits), hits.total)
            context = agent_context(sessions, agent) if agent else None
    except DatabaseProblem as problem:
        return Recall(problem=str(problem))
    if not context or not context.has_config:
        return Recall(past, found)
    for topic in context.topics_searched:
        records = tuple(as_record(sessions, one.hit.session) for one in context.hits if one.topic == topic)
        found.setdefault(topic, Hits(records, len(records)))
    return Recall(past, found, context)


def _changed(now: Moment) -> list[RepoPath]:
    """The files that this branch and its uncommitted work have touched."""
    if not now.git.head:
        return now.git.untracked
    base = next(filter(now.git.commit, _BASES), None)
    start = base and now.git.merge_base(base, now.git.head)
    return [*now.git.changed_since(start or now.git.head), *now.git.untracked]
