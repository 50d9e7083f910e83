"""Reads the part of a transcript that is new since a position, as events.

An event comes again when the agent repeats it or rewrites the file, and is then known by its `ref`. So a position only
saves time: without one, the same events are read once more.
"""

import glob
import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import asdict, dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from lore_ls.errors import LoreError
from lore_ls.sessions.transcripts.calls import described
from lore_ls.sessions.transcripts.cleanup import cleaned, head, speech
from lore_ls.sessions.transcripts.entries import (
    Fact,
    Malformed,
    Rewind,
    Said,
    Skill,
    Stamp,
    ToolResult,
    ToolUse,
    TranscriptEntry,
    moment,
)
from lore_ls.sessions.transcripts.formats import AGENTS, present
from lore_ls.sessions.transcripts.model import Event, Facts, Transcript
from lore_ls.sessions.transcripts.records import Reached, mark, opened, records

_VERSION = 1
# Of a longer text the start and the end are kept. Messages hold the reasoning; results are mostly code and logs.
_MESSAGE_CHARACTERS = 16_000
_RESULT_CHARACTERS = 2000
# Of a still longer result only the start is kept, to save scrubbing what would be trimmed.
_SCRUBBED_RESULT_CHARACTERS = 64_000
_FACT_CHARACTERS = 1000
_WAITING_CALLS = 64
_UNDOABLE_TURNS = 32


@dataclass
class _Place:
    """Where reading stopped in one file."""

    offset: int = 0
    mark: str = ""
    # The file's size and time. They spare a compressed file from being unpacked to find that nothing is new.
    stamp: str = ""
    # Events with no id of their own are told apart by their count since the time last changed.
    time: str = ""
    tick: int = 0
    cwd: str = ""
    # The calls that await a result, as [digest of the id, ref, tool]. The ref is empty if the result is not wanted.
    calls: list[list[str]] = field(default_factory=list)
    # The refs of the user's latest messages.
    turns: list[str] = field(default_factory=list)


class TranscriptReader:
    """Iterate once for the events. `position`, `facts` and `unreadable` hold when that has ended."""

    def __init__(self, transcript: Transcript, position: Mapping[str, Any] | None = None) -> None:
        self._transcript = transcript
        self._agent = AGENTS[transcript.agent]
        # The transcript's own place is under "", and each subagent's under its file's name.
        self._places, self._facts = _restored(position or {})
        self.unreadable = 0
        """How many records were broken. Those of an unknown type do not count: agents add new ones all the time."""

    @property
    def position(self) -> dict[str, Any]:
        places = {name: asdict(place) for name, place in self._places.items()}
        return {"version": _VERSION, "places": places, "facts": dict(self._facts)}

    @property
    def facts(self) -> Facts:
        known = self._facts
        return Facts(known.get("branch", ""), known.get("name") or known.get("title", ""), moment(known.get("ended")))

    def __iter__(self) -> Iterator[Event]:
        path = present(self._transcript.path)
        yield from self._file(path, "")
        if self._agent.subagents:
            for other in sorted(path.parent.glob(self._agent.subagents.format(glob.escape(path.stem)))):
                try:
                    yield from self._file(other, other.name)
                except LoreError:
                    self.unreadable += 1
        for fact in self._agent.beside(path, ()):
            if fact.key == "title":
                self._note(fact)

    def _file(self, path: Path, subagent: str) -> Iterator[Event]:
        with opened(path) as stream:
            status, place = path.stat(), self._places.get(subagent)
            stamp = f"{status.st_size} {status.st_mtime_ns}"
            if place and place.stamp == stamp:
                return
            if not place or not place.offset or place.mark != mark(stream, place.offset):
                place = self._places[subagent] = _Place(cwd=self._transcript.folder)
            for record in records(stream, place.offset):
                if isinstance(record, Reached):
                    place.offset = record.offset
                elif record is None:
                    self.unreadable += 1
                else:
                    yield from self._record(self._agent.entries(record), place, subagent)
            place.mark, place.stamp = mark(stream, place.offset), stamp
            if not self._agent.times_its_records and not subagent and (written := moment(status.st_mtime)):
                self._facts["ended"] = written.isoformat()

    def _record(self, entries: Iterable[TranscriptEntry], place: _Place, subagent: str) -> Iterator[Event]:
        record_id = ""
        counts: Counter[str] = Counter()
        for entry in _merged(entries):
            if isinstance(entry, Stamp):
                record_id = entry.id
                if entry.time and entry.time.isoformat() != place.time:
                    place.time, place.tick = entry.time.isoformat(), 0
            elif isinstance(entry, Malformed):
                self.unreadable += 1
            elif isinstance(entry, Fact):
                place.cwd = cleaned(entry.value, _FACT_CHARACTERS) if entry.key == "cwd" else place.cwd
                if not subagent:
                    self._note(entry)
            elif event := self._event(entry, place, bool(subagent)):
                # An event keeps its ref when its record gains tool calls, and a rewind can work out a message's.
                within = (entry.id if isinstance(entry, ToolUse | ToolResult) else "") or counts[event.kind]
                origin = (record_id, within) if record_id else (subagent, place.time, place.tick, event.text)
                event = replace(event, ref=_digest(event.kind, *origin), time=moment(place.time))
                counts[event.kind] += 1
                place.tick += 1
                if isinstance(entry, ToolUse):
                    _await(place, entry, event.ref if event.kind == "tool_call" else "", event.tool)
                elif (event.role, event.kind) == ("user", "message"):
                    place.turns = [*place.turns, event.ref][-_UNDOABLE_TURNS:]
                yield event

    def _event(
        self, entry: Said | ToolUse | ToolResult | Skill | Rewind, place: _Place, subagent: bool
    ) -> Event | None:
        """Of a subagent only the edits count: the main agent reports the rest."""
        if isinstance(entry, ToolUse):
            return _call(entry, place, subagent)
        if isinstance(entry, ToolResult):
            return _result(entry, place, subagent)
        if subagent:
            return None
        if isinstance(entry, Rewind):
            return _rewind(entry, place)
        if isinstance(entry, Skill):
            name, arguments = cleaned(entry.name, 100), cleaned(entry.arguments, _MESSAGE_CHARACTERS)
            return Event("user", "skill", arguments, tool=name) if name else None
        text = cleaned(entry.text, _MESSAGE_CHARACTERS)
        return Event("agent" if "subagent" in self._facts else entry.role, "message", text) if text else None

    def _note(self, fact: Fact) -> None:
        if fact.key in ("cwd", "session_id") or fact.value in ("", self._facts.get(fact.key)):
            return
        # Claude Code's word for having no branch.
        if (fact.key, fact.value) != ("branch", "HEAD"):
            self._facts[fact.key] = cleaned(fact.value, _FACT_CHARACTERS)


def _call(entry: ToolUse, place: _Place, subagent: bool) -> Event | None:
    call = described(entry, place.cwd)
    if call.ours or (subagent and not call.edits):
        _await(place, entry, "", "")
        return None
    if call.skill:
        return Event("agent", "skill", tool=call.skill)
    ok = None if entry.result_follows else True
    return Event("agent", "tool_call", call.text, tool=call.tool, files=call.files, edits=call.edits, ok=ok)


def _await(place: _Place, call: ToolUse, ref: str, tool: str) -> None:
    if call.result_follows:
        place.calls = [*place.calls, [_digest(call.id), ref, tool]][-_WAITING_CALLS:]


def _result(entry: ToolResult, place: _Place, subagent: bool) -> Event | None:
    key = _digest(entry.id)
    call = next((call for call in reversed(place.calls) if call[0] == key), None)
    if call:
        place.calls.remove(call)
    _, ref, tool = call or ("", "", "")
    if not ref and (call or subagent):
        return None
    text = cleaned(head(entry.text, _SCRUBBED_RESULT_CHARACTERS), _RESULT_CHARACTERS)
    return Event("tool", "tool_result", text, tool=tool, target=ref, ok=entry.ok)


def _rewind(entry: Rewind, place: _Place) -> Event | None:
    if entry.id:
        return Event("user", "rewind", target=_digest("message", entry.id, 0))
    if entry.turns <= 0 or not place.turns:
        return None
    place.turns, undone = place.turns[: -entry.turns], place.turns[-entry.turns :]
    return Event("user", "rewind", target=undone[0])


def _merged(entries: Iterable[TranscriptEntry]) -> Iterator[TranscriptEntry]:
    """Neighbouring blocks of text are one message, and a `<private>` span may run across them."""
    wanted = (entry for entry in entries if not isinstance(entry, Fact) or entry.value)
    for role, group in groupby(wanted, lambda entry: entry.role if isinstance(entry, Said) else None):
        if role is None:
            yield from group
        else:
            blocks = (entry.text for entry in group if isinstance(entry, Said))
            yield Said(role, "\n\n".join(filter(None, map(speech, blocks) if role == "user" else blocks)))


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def _restored(position: Mapping[str, Any]) -> tuple[dict[str, _Place], dict[str, str]]:
    if position.get("version") != _VERSION:
        return {}, {}
    return {name: _Place(**place) for name, place in deepcopy(position["places"]).items()}, dict(position["facts"])
