"""Named agents' stored topics, and the context that those bring. Failures are statuses here, not exceptions."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import zip_longest
from typing import Any, Literal

from lore_ls.sessions import validation
from lore_ls.sessions.database import DatabaseProblem
from lore_ls.sessions.filters import Filter
from lore_ls.sessions.project_lookup import ensure_project, find_project, means_here
from lore_ls.sessions.records import HERE
from lore_ls.sessions.search import Hit, context_for
from lore_ls.sessions.store import Store, Transaction, from_json, to_json

_MAX_TOPICS = 10
_MAX_TOPIC_CHARACTERS = 200
_MAX_PER_TOPIC = 10
_DEFAULT_PER_TOPIC = 3
# An agent waits for this at its start.
_PATIENCE = timedelta(seconds=5)

_SKIPPED = {
    "agent_not_found": "no topics are stored for this agent in this project; configure it, or pass topics",
    "config_retired": "this agent was retired; configure it again, or pass topics",
    "config_disabled": "this agent's topics are disabled; enable them, or pass topics",
    "empty_topics": "this agent's list of topics is empty; configure some, or pass topics",
    "call_time_topics": "the list of topics is empty; pass some, or none to use the stored ones",
}


@dataclass(frozen=True)
class NamedAgent:
    name: str
    project: str
    topics: tuple[str, ...]
    per_topic: int
    enabled: bool
    retired: str | None
    created: str
    updated: str
    extra: Mapping[str, Any]


@dataclass(frozen=True)
class Configured:
    status: Literal["ok", "error"]
    agent: NamedAgent | None = None
    code: str | None = None
    message: str | None = None


@dataclass(frozen=True)
class TopicHit:
    topic: str
    hit: Hit


@dataclass(frozen=True)
class AgentContext:
    status: Literal["ok", "partial", "warning", "error"]
    """`partial` means that time ran out."""
    hits: tuple[TopicHit, ...] = ()
    """Each session once. Every topic's best comes before any topic's second, so the list can be cut anywhere."""
    topics_searched: tuple[str, ...] = ()
    source: str | None = None
    """`stored_config` or `call_time_topics`. For a warning, why nothing was searched."""
    has_config: bool = False
    code: str | None = None
    message: str | None = None


class _Invalid(Exception):
    """With a code and a message."""


def configure_agent(
    store: Store,
    name: str,
    project: str,
    topics: Sequence[str] | None,
    per_topic: int | None = None,
    *,
    enabled: bool = True,
    retire: bool = False,
) -> Configured:
    """Store its topics in place of any earlier ones. None keeps what is stored, as does retiring with no topics."""
    try:
        with store.reading() as db:
            given = _checked(db, name, project, topics or [], per_topic)
        with store.writing() as db:
            number = ensure_project(db, project)
            old = _stored(db, number, name)
            if old and not given and (retire or topics is None):
                given = old.topics
            db.run(
                "REPLACE INTO agents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(number, name, to_json(given), per_topic or (old.per_topic if old else _DEFAULT_PER_TOPIC), enabled),
                *(
                    db.now if retire else None,
                    old.created if old else db.now,
                    db.now,
                    to_json(old.extra if old else {}),
                ),
            )
            return Configured("ok", _stored(db, number, name))
    except _Invalid as invalid:
        return Configured("error", None, *invalid.args)
    except DatabaseProblem as problem:
        return Configured("error", None, "db_error", str(problem))


def list_agents(store: Store, project: str | None = None) -> tuple[NamedAgent, ...]:
    with store.reading() as db:
        return _agents(db, "? OR project = ?", not project, project and find_project(db, project))


def agent_context(
    store: Store,
    name: str,
    project: str = HERE,
    topics: Sequence[str] | None = None,
    per_topic: int | None = None,
) -> AgentContext:
    """Search the project for the agent's stored topics, or for those given."""
    deadline = store.clock() + _PATIENCE
    try:
        with store.reading() as db:
            given = _checked(db, name, project, [] if topics is None else topics, per_topic)
            agent = _stored(db, find_project(db, project), name)
            if reason := _reason_to_skip(agent) if topics is None else None if given else "call_time_topics":
                return AgentContext("warning", source=reason, has_config=bool(agent), message=_SKIPPED[reason])
            wanted = given or (agent.topics if agent else ())
            limit = per_topic or (agent.per_topic if agent else _DEFAULT_PER_TOPIC)
            found: dict[str, tuple[Hit, ...]] = {}
            for topic in wanted:
                if store.clock() > deadline:
                    break
                found[topic] = context_for(store, topic, Filter(project=project), limit).hits
    except _Invalid as invalid:
        return AgentContext("error", code=invalid.args[0], message=invalid.args[1])
    except DatabaseProblem as problem:
        return AgentContext("error", code="db_error", message=str(problem))
    is_whole = len(found) == len(wanted)
    return AgentContext(
        "ok" if is_whole else "partial",
        _interleaved(found),
        tuple(found),
        source="call_time_topics" if given else "stored_config",
        has_config=bool(agent),
        message=None if is_whole else f"time ran out after {len(found)} of {len(wanted)} topics",
    )


def _reason_to_skip(agent: NamedAgent | None) -> str | None:
    if not agent:
        return "agent_not_found"
    reasons = {"config_retired": agent.retired, "config_disabled": not agent.enabled, "empty_topics": not agent.topics}
    return next((reason for reason, applies in reasons.items() if applies), None)


def _interleaved(found: dict[str, tuple[Hit, ...]]) -> tuple[TopicHit, ...]:
    hits: dict[str, TopicHit] = {}
    for rank in zip_longest(*found.values()):
        for topic, hit in zip(found, rank, strict=True):
            if hit:
                hits.setdefault(hit.session.id, TopicHit(topic, hit))
    return tuple(hits.values())


def _checked(db: Transaction, name: str, project: str, topics: object, per_topic: int | None) -> tuple[str, ...]:
    """The topics, clean."""
    if not re.fullmatch(r"[a-z][a-z0-9-]{1,63}", name):
        raise _Invalid("invalid_agent_name", "name the agent with 2 to 64 of a-z, 0-9 and -, starting with a letter")
    if not _is_project(db, project):
        raise _Invalid("invalid_project", "name an existing project, or a new one with only a-z, 0-9 and _")
    if not isinstance(topics, list | tuple) or not all(_is_topic(topic) for topic in topics):
        raise _Invalid("invalid_topics", f"give a list of topics, each of 1 to {_MAX_TOPIC_CHARACTERS} characters")
    if len(topics) > _MAX_TOPICS:
        raise _Invalid("too_many_topics", f"there are {len(topics)} topics; give at most {_MAX_TOPICS}")
    if len(cleaned := validation.names(topics, "the topics")) < len(topics):
        raise _Invalid("duplicate_topics", "a topic is given twice; give each once")
    if per_topic is not None and per_topic not in range(1, _MAX_PER_TOPIC + 1):
        raise _Invalid("invalid_max_results", f"ask for 1 to {_MAX_PER_TOPIC} results for each topic")
    return cleaned


def _is_project(db: Transaction, project: str) -> bool:
    if not project.isprintable() or validation.line(project[: validation.MAX_CHARACTERS], "the project") != project:
        return False
    if means_here(db, project):
        return bool(db.identity)
    return bool(re.fullmatch(r"[a-z0-9_]+", project) or find_project(db, project))


def _is_topic(topic: object) -> bool:
    return isinstance(topic, str) and len(topic) <= _MAX_TOPIC_CHARACTERS and bool(validation.line(topic, "a topic"))


def _stored(db: Transaction, project: int | None, name: str) -> NamedAgent | None:
    return next(iter(_agents(db, "project = ? AND a.name = ?", project, name)), None)


def _agents(db: Transaction, condition: str, *values: object) -> tuple[NamedAgent, ...]:
    found = db.run(
        "SELECT a.name, p.name, topics, per_topic, enabled, retired, a.created, updated, a.extra"
        f" FROM agents a JOIN projects p ON p.number = project WHERE {condition} ORDER BY 2, 1",
        *values,
    )
    return tuple(
        NamedAgent(
            name, project, tuple(from_json(topics)), most, bool(enabled), retired, created, updated, from_json(extra)
        )
        for name, project, topics, most, enabled, retired, created, updated, extra in found
    )
