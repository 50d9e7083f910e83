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
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

from lore_ls.errors import LoreError
from lore_ls.sessions.transcripts.branches import Branches
from lore_ls.sessions.transcripts.calls import BESIDE_OURS, describe_call, keep_artifacts
from lore_ls.sessions.transcripts.cleanup import clean, cut_unscrubbed, extract_speech
from lore_ls.sessions.transcripts.entries import (
    Fact,
    Header,
    HookReason,
    InnerCall,
    Link,
    Malformed,
    Message,
    RawRecord,
    Rewind,
    Skill,
    ToolResult,
    ToolUse,
    TranscriptEntry,
    parse_time,
)
from lore_ls.sessions.transcripts.finding import locate_file
from lore_ls.sessions.transcripts.formats import TRANSCRIPT_FORMATS
from lore_ls.sessions.transcripts.json_records import ReadOffset, hash_prefix, open_bytes, read_records
from lore_ls.sessions.transcripts.model import Facts, SessionEvent, Transcript

# A release reads from the start if a position has another version, so a new field needs a new one.
_VERSION = 2
# Of a longer text the start and the end are kept. Messages hold the reasoning; results are mostly code and logs.
_MESSAGE_CHARACTERS = 16_000
_RESULT_CHARACTERS = 2000
# Of a still longer result only the start is kept, to save scrubbing what would be trimmed.
_SCRUBBED_RESULT_CHARACTERS = 64_000
_FACT_CHARACTERS = 1000
_WAITING_CALLS = 64
_UNDOABLE_TURNS = 32
# Nobody answers this soon: the message was typed ahead, or is a stop hook's. Longer would risk the user's own words.
_UNANSWERABLE_SECONDS = 1


@dataclass
class _FilePosition:
    """Where reading stopped in one file. The field names are stored in bookmarks."""

    offset: int = 0
    mark: str = ""  # A hash that shows whether the bytes before `offset` were rewritten.
    # The file's size and mtime. They spare a compressed file from being unpacked to find that nothing is new.
    stamp: str = ""
    # Events with no id of their own are told apart by their count since the time last changed.
    time: str = ""
    tick: int = 0
    cwd: str = ""
    # The calls that await a result, as [hash of the id, ref, tool]. The ref is empty if the result is not wanted.
    # A fourth item says that only its commits and pull requests are.
    calls: list[list[str]] = field(default_factory=list)
    # The refs of the user's latest messages.
    turns: list[str] = field(default_factory=list)
    # The hashes of stop hooks' reasons that have not come back as a message yet.
    reasons: list[str] = field(default_factory=list)
    # The time of the agent's message, while that is the last event.
    answered: str = ""
    # The ref of the first message that the file had and has no longer, until another takes its place.
    cut: str = ""
    branches: Branches = field(default_factory=Branches)


class TranscriptReader:
    """Yields a transcript's events. Iterate once; `position`, `facts` and `unreadable` are valid afterwards."""

    def __init__(self, transcript: Transcript, position: Mapping[str, Any] | None = None) -> None:
        self._transcript = transcript
        self._format = TRANSCRIPT_FORMATS[transcript.agent]
        # The transcript's own position is under "", and each subagent's under its file's name.
        self._positions, self._facts = _parse_position(position or {}, self._format.has_branches)
        # Facts that wait for the record that they are about to be found, by that record's id.
        self._unconfirmed: dict[str, Fact] = {}
        self.unreadable = 0
        """How many records were broken. Those of an unknown type do not count: agents add new ones all the time."""

    @property
    def position(self) -> dict[str, Any]:
        places = {name: asdict(place) for name, place in self._positions.items()}
        return {"version": _VERSION, "places": places, "facts": dict(self._facts)}

    @property
    def facts(self) -> Facts:
        branches = self._positions.get("", _FilePosition()).branches
        return replace(parse_facts(self._facts), follows=branches.origin, tip=tuple(branches.tip))

    def __iter__(self) -> Iterator[SessionEvent]:
        path = locate_file(self._transcript.path)
        if self._format.database:
            for id, stamp, records in self._format.database.read_session(path, self._transcript.session_id):
                yield from self._read_rows(records, _hash(stamp), "" if id == self._transcript.session_id else id)
            return
        yield from self._read_file(path, "")
        if self._unconfirmed:
            self._confirm_facts(path)
        if self._format.subagents:
            for other in sorted(path.parent.glob(self._format.subagents.format(glob.escape(path.stem)))):
                try:
                    yield from self._read_file(other, other.name)
                except LoreError:
                    self.unreadable += 1
        for fact in self._format.read_side_files(path, ()):
            if fact.key == "title":
                self._store_fact(fact)

    def _read_file(self, path: Path, subagent: str) -> Iterator[SessionEvent]:
        with open_bytes(path) as stream:
            stat, place = path.stat(), self._positions.get(subagent)
            stamp = f"{stat.st_size} {stat.st_mtime_ns}"
            if place and place.stamp == stamp:
                return
            known_turns = []
            if not place or not place.offset or place.mark != hash_prefix(stream, place.offset):
                known_turns = [*place.turns, place.cut] if place and self._format.cuts_undone_turns else []
                place = self._positions[subagent] = _FilePosition(cwd=self._transcript.folder)
            events = self._read_records(read_records(stream, place.offset), place, subagent)
            yield from _add_rewind_at_cut(events, known_turns, place)
            place.mark, place.stamp = hash_prefix(stream, place.offset), stamp
            if not self._format.has_timestamps and not subagent and (written := parse_time(stat.st_mtime)):
                self._facts["ended"] = written.isoformat()

    def _read_records(
        self, records: Iterable[RawRecord | ReadOffset | None], place: _FilePosition, subagent: str
    ) -> Iterator[SessionEvent]:
        for record in records:
            if isinstance(record, ReadOffset):
                place.offset = record.offset
            elif record is None:
                self.unreadable += 1
            else:
                entries = list(self._format.parse_entries(record))
                events = list(self._convert(entries, place, subagent))
                for link in (entry for entry in entries if isinstance(entry, Link)):
                    prompt = events[0].ref if events and link.kind == "input" else ""
                    if undone := place.branches.add(link, prompt):
                        yield _make_rewind(undone, events[0])
                yield from events

    def _confirm_facts(self, path: Path) -> None:
        """Stores the facts whose records the file has. They may lie anywhere in it, so all of it is read again."""
        waiting, self._unconfirmed = self._unconfirmed, {}
        with open_bytes(path) as stream:
            for record in read_records(stream, 0):
                header = next(iter(self._format.parse_entries(record)), None) if isinstance(record, dict) else None
                if isinstance(header, Header) and (fact := waiting.get(header.id)):
                    self._store_fact(replace(fact, about=""))

    def _read_rows(self, records: Iterable[RawRecord], stamp: str, subagent: str) -> Iterator[SessionEvent]:
        """Reads a session from a database. Its rows change in place, so all are read again if any has changed."""
        before = self._positions.get(subagent, _FilePosition())
        if before.stamp == stamp:
            return
        place = self._positions[subagent] = _FilePosition(cwd=self._transcript.folder, stamp=stamp)
        events = [one for row in records for one in self._convert(self._format.parse_entries(row), place, subagent)]
        # An undo deletes rows.
        refs = {event.ref for event in events}
        if undone := next((ref for ref in before.turns if ref not in refs), None):
            yield SessionEvent("user", "rewind", ref=_hash("rewind", undone), target=undone)
        yield from events

    def _choose_entries(self, entries: Iterable[TranscriptEntry], place: _FilePosition) -> Iterator[TranscriptEntry]:
        """Leaves out what an agent records twice: a script beside its calls, and a call as two records."""
        for entry in entries:
            if isinstance(entry, InnerCall):
                if not any(call[0] == _hash(entry.use.id) for call in place.calls):
                    yield from (entry.use, entry.result)
            elif isinstance(entry, ToolUse) and entry.is_script and "inner_calls" in self._facts:
                _expect_result(place, entry, "", "")
            else:
                yield entry

    def _is_from_hook(self, message: Message, place: _FilePosition) -> bool:
        """Whether a message in the user's name is a stop hook's reason for making the agent go on."""
        if (key := _hash(message.text.strip())) in place.reasons:
            place.reasons.remove(key)
            return True
        before, now = parse_time(place.answered), parse_time(place.time)
        is_instant = before and now and 0 < (now - before).total_seconds() < _UNANSWERABLE_SECONDS
        return bool(is_instant) and not self._format.was_typed(self._transcript.path, message.text)

    def _convert(
        self, entries: Iterable[TranscriptEntry], place: _FilePosition, subagent: str
    ) -> Iterator[SessionEvent]:
        record_id = ""
        counts: Counter[str] = Counter()
        for entry in _merge_messages(self._choose_entries(entries, place)):
            if isinstance(entry, Header):
                record_id = entry.id
                if entry.time and entry.time.isoformat() != place.time:
                    place.time, place.tick = entry.time.isoformat(), 0
            elif isinstance(entry, Malformed):
                self.unreadable += 1
            elif isinstance(entry, HookReason):
                place.reasons = [*place.reasons, _hash(extract_speech(entry.text).strip())][-_WAITING_CALLS:]
            elif isinstance(entry, Fact):
                place.cwd = clean(entry.value, _FACT_CHARACTERS) if entry.key == "cwd" else place.cwd
                if not subagent:
                    self._store_fact(entry)
            elif not isinstance(entry, InnerCall | Link) and (event := self._to_event(entry, place, bool(subagent))):
                # An event keeps its ref when its record gains tool calls, and a rewind can work out a message's.
                within = (entry.id if isinstance(entry, ToolUse | ToolResult) else "") or counts[event.kind]
                origin = (record_id, within) if record_id else (subagent, place.time, place.tick, event.text)
                event = replace(event, ref=_hash(event.kind, *origin), time=parse_time(place.time))
                counts[event.kind] += 1
                place.tick += 1
                place.answered = place.time if (event.role, event.kind) == ("agent", "message") else ""
                if isinstance(entry, ToolUse):
                    _expect_result(place, entry, event.ref if event.kind == "tool_call" else "", event.tool, event.text)
                elif (event.role, event.kind) == ("user", "message"):
                    place.turns = [*place.turns, event.ref][-_UNDOABLE_TURNS:]
                yield event

    def _to_event(
        self, entry: Message | ToolUse | ToolResult | Skill | Rewind, place: _FilePosition, subagent: bool
    ) -> SessionEvent | None:
        """Converts an entry to an event. Of a subagent only the edits count: the main agent reports the rest."""
        if isinstance(entry, ToolUse):
            return _convert_call(entry, place, subagent)
        if isinstance(entry, ToolResult):
            return _convert_result(entry, place, subagent)
        if subagent:
            return None
        if isinstance(entry, Rewind):
            return _convert_rewind(entry, place)
        if isinstance(entry, Skill):
            name, arguments = clean(entry.name, 100), clean(entry.arguments, _MESSAGE_CHARACTERS)
            return SessionEvent("user", "skill", arguments, tool=name) if name else None
        text = clean(entry.text, _MESSAGE_CHARACTERS)
        if text and entry.role == "user" and self._is_from_hook(entry, place):
            return None
        return SessionEvent("agent" if "subagent" in self._facts else entry.role, "message", text) if text else None

    def _store_fact(self, fact: Fact) -> None:
        if fact.about:
            self._unconfirmed[fact.about] = fact
            return
        # A later title outranks any that still waits.
        if fact.key == "title":
            self._unconfirmed.clear()
        if fact.key in ("cwd", "session_id") or fact.value in ("", self._facts.get(fact.key)):
            return
        # Claude Code's word for having no branch.
        if (fact.key, fact.value) != ("branch", "HEAD"):
            self._facts[fact.key] = clean(fact.value, _FACT_CHARACTERS)


def _convert_call(entry: ToolUse, place: _FilePosition, subagent: bool) -> SessionEvent | None:
    call = describe_call(entry, place.cwd)
    if call.is_ours or (subagent and not call.edits):
        _expect_result(place, entry, "", "")
        return None
    if call.skill:
        return SessionEvent("agent", "skill", tool=call.skill)
    ok = None if entry.result_follows else True
    return SessionEvent("agent", "tool_call", call.text, tool=call.tool, files=call.files, edits=call.edits, ok=ok)


def _expect_result(place: _FilePosition, call: ToolUse, ref: str, tool: str, text: str = "") -> None:
    if call.result_follows:
        mark = ["artifacts"] if text.endswith(BESIDE_OURS) else []
        place.calls = [*place.calls, [_hash(call.id), ref, tool, *mark]][-_WAITING_CALLS:]


def _convert_result(entry: ToolResult, place: _FilePosition, subagent: bool) -> SessionEvent | None:
    key = _hash(entry.id)
    call = next((call for call in reversed(place.calls) if call[0] == key), None)
    if call:
        place.calls.remove(call)
    _, ref, tool, *only_artifacts = call or ("", "", "")
    if not ref and (call or subagent):
        return None
    output = keep_artifacts(entry.text) if only_artifacts else entry.text
    text = clean(cut_unscrubbed(output, _SCRUBBED_RESULT_CHARACTERS), _RESULT_CHARACTERS)
    return SessionEvent("tool", "tool_result", text, tool=tool, target=ref, ok=entry.ok)


def _convert_rewind(entry: Rewind, place: _FilePosition) -> SessionEvent | None:
    if entry.id:
        return SessionEvent("user", "rewind", target=_hash("message", entry.id, 0))
    if entry.turns <= 0 or not place.turns:
        return None
    place.turns, undone = place.turns[: -entry.turns], place.turns[-entry.turns :]
    return SessionEvent("user", "rewind", target=undone[0])


def _make_rewind(undone: str, prompt: SessionEvent) -> SessionEvent:
    return SessionEvent("user", "rewind", ref=_hash("rewind", undone), time=prompt.time, target=undone)


def _add_rewind_at_cut(
    events: Iterable[SessionEvent], known_turns: list[str], place: _FilePosition
) -> Iterator[SessionEvent]:
    """Adds a rewind where a file that is read again has a new turn in the place of a known one.

    Turns that are missing from the start may have been compacted, and those at the end may be yet to be written.
    """
    following = dict(pairwise(known_turns))
    for event in events:
        if (event.role, event.kind) == ("user", "message"):
            if place.cut and event.ref not in (*following, place.cut):
                yield _make_rewind(place.cut, event)
                following = {}
            place.cut = following.get(event.ref, "")
        yield event


def _merge_messages(entries: Iterable[TranscriptEntry]) -> Iterator[TranscriptEntry]:
    """Joins neighbouring blocks of text into one message, since a `<private>` span may run across them."""
    wanted = (entry for entry in entries if not isinstance(entry, Fact) or entry.value)
    for role, group in groupby(wanted, lambda entry: entry.role if isinstance(entry, Message) else None):
        if role is None:
            yield from group
        else:
            blocks = (entry.text for entry in group if isinstance(entry, Message))
            yield Message(role, "\n\n".join(filter(None, map(extract_speech, blocks) if role == "user" else blocks)))


def _hash(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def parse_facts(stored: Mapping[str, str]) -> Facts:
    """Returns the facts that a position of any version holds under `facts`."""
    plain: dict[str, Any] = {key: stored.get(key, "") for key in ("branch", "commit", "parent", "thread")}
    return Facts(title=stored.get("name") or stored.get("title", ""), ended=parse_time(stored.get("ended")), **plain)


def _parse_position(position: Mapping[str, Any], has_branches: bool) -> tuple[dict[str, _FilePosition], dict[str, str]]:
    # The first version knew nothing of branches, and took any summary for the transcript's own.
    if position.get("version") not in (_VERSION, _VERSION if has_branches else 1):
        return {}, {}
    places = {
        name: _FilePosition(**place | {"branches": Branches(**place.get("branches", {}))})
        for name, place in deepcopy(position["places"]).items()
    }
    return places, dict(position["facts"])
