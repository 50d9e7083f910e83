"""Stores topics for named agents, and searches for them. Failures are returned as statuses, not raised."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import zip_longest
from typing import Any, Literal

from lore_ls.sessions import validation
from lore_ls.sessions.database import DatabaseProblem
from lore_ls.sessions.filters import Filter
from lore_ls.sessions.project_lookup import ensure_project, find_project, is_current
from lore_ls.sessions.records import HERE
from lore_ls.sessions.search import Hit, find_context
from lore_ls.sessions.store import Store, Transaction, from_json, to_json

_MAX_TOPICS = 10
_MAX_TOPIC_LENGTH = 200
_MAX_PER_TOPIC = 10
_DEFAULT_PER_TOPIC = 3
# An agent waits for this search when it starts.
_TIMEOUT = timedelta(seconds=5)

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
class ConfigureResult:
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


class _InvalidArgument(Exception):
    """An invalid argument. Its `args` are a code and a message."""


def configure_agent(
    store: Store,
    name: str,
    project: str,
    topics: Sequence[str] | None,
    per_topic: int | None = None,
    *,
    enabled: bool = True,
    retire: bool = False,
) -> ConfigureResult:
    """Replaces the agent's topics. `topics=None` keeps the stored ones, as does retiring with no topics."""
    try:
        with store.reading() as db:
            given = _validate(db, name, project, topics or [], per_topic)
        with store.writing() as db:
            number = ensure_project(db, project)
            old = _load_agent(db, number, name)
            if old and not given and (retire or topics is None):
                given = old.topics
            created, extra = (old.created, old.extra) if old else (db.timestamp, {})
            db.run(
                "REPLACE INTO agents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(number, name, to_json(given), per_topic or (old.per_topic if old else _DEFAULT_PER_TOPIC), enabled),
                *(db.timestamp if retire else None, created, db.timestamp, to_json(extra)),
            )
            return ConfigureResult("ok", _load_agent(db, number, name))
    except _InvalidArgument as invalid:
        return ConfigureResult("error", None, *invalid.args)
    except DatabaseProblem as problem:
        return ConfigureResult("error", None, "db_error", str(problem))


def list_agents(store: Store, project: str | None = None) -> tuple[NamedAgent, ...]:
    with store.reading() as db:
        return _select_agents(db, "? OR project = ?", not project, project and find_project(db, project))


def build_agent_context(
    store: Store, name: str, project: str = HERE, topics: Sequence[str] | None = None, per_topic: int | None = None
) -> AgentContext:
    """Searches the project for the agent's stored topics, or for those given."""
    deadline = store.clock() + _TIMEOUT
    try:
        with store.reading() as db:
            given = _validate(db, name, project, [] if topics is None else topics, per_topic)
            agent = _load_agent(db, find_project(db, project), name)
            if reason := _find_skip_reason(agent) if topics is None else None if given else "call_time_topics":
                return AgentContext("warning", source=reason, has_config=bool(agent), message=_SKIPPED[reason])
            wanted = given or (agent.topics if agent else ())
            limit = per_topic or (agent.per_topic if agent else _DEFAULT_PER_TOPIC)
            found: dict[str, tuple[Hit, ...]] = {}
            for topic in wanted:
                if store.clock() > deadline:
                    break
                found[topic] = find_context(store, topic, Filter(project=project), limit).hits
    except _InvalidArgument as invalid:
        return AgentContext("error", code=invalid.args[0], message=invalid.args[1])
    except DatabaseProblem as problem:
        return AgentContext("error", code="db_error", message=str(problem))
    is_complete = len(found) == len(wanted)
    return AgentContext(
        "ok" if is_complete else "partial",
        _interleave(found),
        tuple(found),
        source="call_time_topics" if given else "stored_config",
        has_config=bool(agent),
        message=None if is_complete else f"time ran out after {len(found)} of {len(wanted)} topics",
    )


def _find_skip_reason(agent: NamedAgent | None) -> str | None:
    if not agent:
        return "agent_not_found"
    reasons = {"config_retired": agent.retired, "config_disabled": not agent.enabled, "empty_topics": not agent.topics}
    return next((reason for reason, applies in reasons.items() if applies), None)


def _interleave(found: dict[str, tuple[Hit, ...]]) -> tuple[TopicHit, ...]:
    hits: dict[str, TopicHit] = {}
    for rank in zip_longest(*found.values()):
        for topic, hit in zip(found, rank, strict=True):
            if hit:
                hits.setdefault(hit.session.id, TopicHit(topic, hit))
    return tuple(hits.values())


def _validate(db: Transaction, name: str, project: str, topics: object, per_topic: int | None) -> tuple[str, ...]:
    """Validates the arguments, and returns the cleaned topics."""
    if not re.fullmatch(r"[a-z][a-z0-9-]{1,63}", name):
        raise _InvalidArgument(
            "invalid_agent_name", "name the agent with 2 to 64 of a-z, 0-9 and -, starting with a letter"
        )
    if not _is_project(db, project):
        raise _InvalidArgument("invalid_project", "name an existing project, or a new one with only a-z, 0-9 and _")
    if not isinstance(topics, list | tuple) or not all(_is_topic(topic) for topic in topics):
        raise _InvalidArgument("invalid_topics", f"give a list of topics, each of 1 to {_MAX_TOPIC_LENGTH} characters")
    if len(topics) > _MAX_TOPICS:
        raise _InvalidArgument("too_many_topics", f"there are {len(topics)} topics; give at most {_MAX_TOPICS}")
    if len(cleaned := validation.clean_names(topics, "the topics")) < len(topics):
        raise _InvalidArgument("duplicate_topics", "a topic is given twice; give each once")
    if per_topic is not None and per_topic not in range(1, _MAX_PER_TOPIC + 1):
        raise _InvalidArgument("invalid_max_results", f"ask for 1 to {_MAX_PER_TOPIC} results for each topic")
    return cleaned


def _is_project(db: Transaction, project: str) -> bool:
    start = project[: validation.MAX_CHARACTERS]
    if not project.isprintable() or validation.clean_line(start, "the project") != project:
        return False
    if is_current(db, project):
        return bool(db.identity)
    return bool(re.fullmatch(r"[a-z0-9_]+", project) or find_project(db, project))


def _is_topic(topic: object) -> bool:
    return isinstance(topic, str) and len(topic) <= _MAX_TOPIC_LENGTH and bool(validation.clean_line(topic, "a topic"))


def _load_agent(db: Transaction, project: int | None, name: str) -> NamedAgent | None:
    return next(iter(_select_agents(db, "project = ? AND a.name = ?", project, name)), None)


def _select_agents(db: Transaction, condition: str, *values: object) -> tuple[NamedAgent, ...]:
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
