"""Summarises a session without a model, in memory that does not grow with its events."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from lore_ls.sessions.transcripts import cues
from lore_ls.sessions.transcripts.dialogue import Dialogue, Turn, keep_current, score_turn
from lore_ls.sessions.transcripts.model import Facts, FileEdit, SessionEvent
from lore_ls.sessions.transcripts.sentences import split_sentences

_TITLE_CHARACTERS, _SUMMARY_CHARACTERS = 80, 1600
_WAITING_CALLS = 64
# The most skills, the most commits and pull requests, and the most files that a summary lists.
_MAX_LISTED = 40

_MAKES_ARTIFACT = re.compile(r"\bgit\b[^\n|;&]{0,100}\bcommit\b|\bgh pr create\b|\bglab mr create\b")
_COMMIT = re.compile(r"^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] (.{1,200})", re.MULTILINE)
_PULL_REQUEST = re.compile(r"https://\S{1,200}/(?:pull|merge_requests)/\d+")
# How Claude Code reports what the user picked when the agent asked through a tool.
_PICKED = re.compile(r'"([^"\n]{1,300}\?)"="([^"\n]{1,200})"')


@dataclass(frozen=True)
class Summary:
    title: str
    summary: str
    decisions: tuple[str, ...]
    open_questions: tuple[str, ...]
    # Commits, pull requests and files.
    artifacts: tuple[str, ...]
    skills: tuple[str, ...]
    started: datetime | None
    ended: datetime | None


class Summariser:
    def __init__(self) -> None:
        self._dialogue = Dialogue()
        # The edits of each call that awaits its result, by the call's ref. A call that makes a commit has none.
        self._waiting: dict[str, tuple[FileEdit, ...]] = {}
        self._artifacts: list[str] = []
        self._skills: list[str] = []
        self._span: list[datetime] = []

    def add(self, event: SessionEvent) -> tuple[FileEdit, ...]:
        """Takes the next stored event, and returns the edits that it shows to have succeeded."""
        if event.time:
            self._span = [min([*self._span, event.time]), max([*self._span, event.time])]
        if event.kind == "tool_call":
            return self._add_call(event)
        if event.kind == "tool_result":
            return self._add_result(event)
        if event.kind == "message":
            add = self._dialogue.add_user_message if event.role == "user" else self._dialogue.add_agent_message
            add(event.text, event.number)
        elif event.kind == "skill":
            self._skills = list(dict.fromkeys([*self._skills, event.tool]))[:_MAX_LISTED]
            if event.role == "user" and (event.text or not self._dialogue.turns):
                self._dialogue.begin_turn(_shorten(f"/{event.tool} {event.text}", 200), event.number)
        elif event.back_to is not None:
            # Taking back a turn need not restore the files, so its edits stay.
            self._dialogue.rewind(event.back_to)
        return ()

    def summarise(self, facts: Facts, files: Sequence[str]) -> Summary:
        """Returns the summary so far. `files` are those that the session wrote, as they are to be shown."""
        dialogue, times = self._dialogue, [*self._span, *filter(None, [facts.ended])]
        return Summary(
            title=_shorten(facts.title, 2 * _TITLE_CHARACTERS) or _make_title(dialogue.turns, files),
            summary=_format_turns(dialogue.turns),
            decisions=tuple(point.text for point in keep_current(dialogue.decisions)),
            open_questions=tuple(point.text for point in keep_current(dialogue.questions)),
            artifacts=(*self._artifacts, *files[:_MAX_LISTED]),
            skills=tuple(self._skills),
            started=min(times, default=None),
            ended=max(times, default=None),
        )

    def _add_call(self, event: SessionEvent) -> tuple[FileEdit, ...]:
        self._dialogue.add_tool_call(len(event.edits))
        if event.ok:
            return event.edits
        if event.edits or _MAKES_ARTIFACT.search(event.text):
            self._waiting[event.ref] = event.edits
            if len(self._waiting) > _WAITING_CALLS:
                del self._waiting[next(iter(self._waiting))]
        return ()

    def _add_result(self, event: SessionEvent) -> tuple[FileEdit, ...]:
        edits = self._waiting.pop(event.target, None)
        if event.ok and event.tool == "AskUserQuestion":
            for question, answer in _PICKED.findall(event.text):
                self._dialogue.decide(f"{question} Chosen: {answer}", "user", event.number)
        if edits == ():
            made = [f"commit {commit}: {subject}" for commit, subject in _COMMIT.findall(event.text)]
            made += _PULL_REQUEST.findall(event.text) if event.ok else []
            self._artifacts = list(dict.fromkeys([*self._artifacts, *made]))[-_MAX_LISTED:]
        return edits if edits and event.ok else ()


def _make_title(turns: list[Turn], files: Sequence[str]) -> str:
    opening = next((turn.request for turn in turns if turn.request), "")
    opening = opening or next((turn.outcome for turn in turns if turn.outcome), "")
    if said := split_sentences(opening):
        return _shorten(cues.strip_preamble(said[0].text).rstrip(".。"), _TITLE_CHARACTERS)
    return _shorten(f"Edits to {', '.join(files)}", _TITLE_CHARACTERS) if files else ""


def _shorten(text: str, limit: int) -> str:
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    start = line[: limit - 1]
    return f"{(start.rpartition(' ')[0] if ' ' in start[limit // 2 :] else start).rstrip(',;:')}…"


def _format_turns(turns: list[Turn]) -> str:
    """Formats the first turn, the last, and as many of the highest-scoring turns between them as fit."""
    with_text = [turn for turn in turns if turn.request or turn.outcome]
    chosen: dict[int, str] = {}
    room = _SUMMARY_CHARACTERS
    for turn in [*with_text[:1], *with_text[1:][-1:], *sorted(with_text[1:-1], key=score_turn, reverse=True)]:
        parts = [turn.request and f"User: {turn.request}", turn.outcome and f"Agent: {turn.outcome}"]
        if len(text := "\n".join(filter(None, parts))) < room:
            chosen[turn.since] = text
            room -= len(text) + 1
    return "\n".join(text for _, text in sorted(chosen.items()))
