"""Stores what each session and subagent has been shown. This is a cache: if it is lost, notes are shown again."""

import json
import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from lore_ls import deadline
from lore_ls.hooks.failures import log_failure
from lore_ls.hooks.memory_files import locate_memory, mark_rules_met

# How long a call waits for the session's other calls. It must leave time to answer within the agent's timeout.
_WAIT_SECONDS = 10
# A session that is resumed later than this is told everything again.
_KEPT_SECONDS = 14 * 24 * 3600


class Breach(TypedDict):
    """A violation that the session's work added."""

    note: str
    """The note's file."""
    agent: str
    """The subagent whose call found it, or empty for the main agent."""
    is_enforced: bool
    is_told: bool
    """Whether the main agent has been told."""


class Watch(TypedDict):
    """One repository's rules on one checkout's code."""

    top: str
    checkpoint: Sequence[Any]
    breaches: dict[str, Breach]
    folders: Sequence[str]
    """Where a change may concern the rules."""
    digest: str | None
    """Of those folders, as they were at the checkpoint."""
    is_unfinished: NotRequired[bool]
    """Whether the last call ran out of time before it had checked them."""


class RuleMemory(TypedDict):
    """What a session and its subagents know about rules."""

    watches: dict[str, Watch]
    said: list[str]
    """The rules that an agent was told cannot be run."""
    sent_back: list[str]
    """The files of the notes that an agent was sent back for."""


class HookMemory(TypedDict):
    """Stored as JSON. A running session may span an upgrade, so no key may change, and a new one is optional."""

    shown: dict[str, str]
    """A hash of each note as it was shown, by its file, and by a second key once it was shown for an error.

    The root of a repository is here once it was briefed on.
    """
    watched: dict[str, Sequence[Any]]
    """A checkpoint of the code under each instruction and warning at the last call, by repository."""
    last: str
    """The phase of the last call, or its `source` if it was a start."""
    rules: NotRequired[RuleMemory]
    """Only for a session's main agent, once the session has met a rule."""
    is_briefing_due: NotRequired[bool]
    """Whether the next call brings the briefing, because the agent could not be given it at a start."""
    looks: NotRequired[dict[str, Sequence[Any]]]
    """By repository, its state when references were last checked. Only where `check.docs` is on."""
    told_stale: NotRequired[list[str]]
    """A hash of each stale reference that the agent was told of."""
    unsent: NotRequired[list[str]]
    """The sections that were found at an event which takes no text."""
    unfinished: NotRequired[dict[str, list[str]]]
    """The tops of the repositories where the last call left work, each with the files that may have further notes."""
    late_calls: NotRequired[int]
    """How many calls have run out of time since the last that left no work."""
    subagent: NotRequired[str]
    """Stands for the id of the subagent that is running, for an agent whose payloads name none."""


@contextmanager
def open_memory(session_key: str) -> Iterator[HookMemory]:
    """Locks and loads a session's memory. Changes are stored only if the block raises nothing."""
    with deadline.waiting():
        database, stored = _lock(session_key)
    with closing(database):
        memory: HookMemory = json.loads(stored) if stored else {"shown": {}, "watched": {}, "last": ""}
        yield memory
        is_watching = memory["watched"] or "rules" in memory or "looks" in memory
        is_needed = stored or is_watching or memory.get("is_briefing_due")
        if is_needed and (text := json.dumps(memory)) != stored:
            database.execute("REPLACE INTO memory (rowid, json) VALUES (1, ?)", [text])
            database.execute("COMMIT")
            if "rules" in memory and session_key:
                mark_rules_met(session_key)


@contextmanager
def open_rule_memory(memory: HookMemory, parent_key: str) -> Iterator[RuleMemory]:
    """Gives the session's memory of rules. A subagent locks its parent's after its own, and never the other way."""
    with open_memory(parent_key) if parent_key else nullcontext(memory) as main:
        rules = main.get("rules") or RuleMemory(watches={}, said=[], sent_back=[])
        yield rules
        if rules["watches"]:
            main["rules"] = rules


def _lock(session_key: str) -> tuple[sqlite3.Connection, str | None]:
    if session_key:
        file = locate_memory(session_key)
        try:
            if not file.exists():
                file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                _prune(file.parent)
            return _begin(file)
        except (OSError, sqlite3.OperationalError) as error:
            log_failure(error)
        except sqlite3.DatabaseError:
            file.unlink(missing_ok=True)
            return _begin(file)
    return _begin(":memory:")


def _begin(file: Path | str) -> tuple[sqlite3.Connection, str | None]:
    database = sqlite3.connect(file, timeout=_WAIT_SECONDS, isolation_level=None)
    try:
        database.executescript("PRAGMA synchronous = OFF; BEGIN IMMEDIATE; CREATE TABLE IF NOT EXISTS memory (json);")
        return database, database.execute("SELECT max(json) FROM memory WHERE json_valid(json)").fetchone()[0]
    except sqlite3.Error:
        database.close()
        raise


def _prune(folder: Path) -> None:
    for entry in os.scandir(folder):
        with suppress(OSError):
            if time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
                os.unlink(entry)
