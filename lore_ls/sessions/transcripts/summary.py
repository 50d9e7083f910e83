"""A session summed up without a model, in memory that does not grow with its events."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from lore_ls.sessions.transcripts import cues
from lore_ls.sessions.transcripts.dialogue import Dialogue, Turn, standing, weight
from lore_ls.sessions.transcripts.model import Event, Facts, FileEdit
from lore_ls.sessions.transcripts.sentences import sentences

_TITLE_CHARACTERS, _SUMMARY_CHARACTERS = 80, 1600
_WAITING_CALLS = 64
# Of skills, of commits and pull requests, and of files.
_LISTED = 40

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
        self._made: list[str] = []
        self._skills: list[str] = []
        self._span: list[datetime] = []

    def add(self, event: Event) -> tuple[FileEdit, ...]:
        """Takes each stored event in order. Returns the edits that this one shows to have worked."""
        if event.time:
            self._span = [min([*self._span, event.time]), max([*self._span, event.time])]
        if event.kind == "tool_call":
            return self._call(event)
        if event.kind == "tool_result":
            return self._result(event)
        if event.kind == "message":
            said = self._dialogue.user_said if event.role == "user" else self._dialogue.agent_said
            said(event.text, event.number)
        elif event.kind == "skill":
            self._skills = list(dict.fromkeys([*self._skills, event.tool]))[:_LISTED]
            if event.role == "user" and (event.text or not self._dialogue.turns):
                self._dialogue.begin(_shortened(f"/{event.tool} {event.text}", 200), event.number)
        elif event.back_to is not None:
            # Taking back a turn need not restore the files, so its edits stay.
            self._dialogue.rewind(event.back_to)
        return ()

    def summary(self, facts: Facts, files: Sequence[str]) -> Summary:
        """`files` are those that the session wrote, as they are to be shown."""
        dialogue, times = self._dialogue, [*self._span, *filter(None, [facts.ended])]
        return Summary(
            title=_shortened(facts.title, 2 * _TITLE_CHARACTERS) or _title(dialogue.turns, files),
            summary=_story(dialogue.turns),
            decisions=tuple(point.text for point in standing(dialogue.decisions)),
            open_questions=tuple(point.text for point in standing(dialogue.questions)),
            artifacts=(*self._made, *files[:_LISTED]),
            skills=tuple(self._skills),
            started=min(times, default=None),
            ended=max(times, default=None),
        )

    def _call(self, event: Event) -> tuple[FileEdit, ...]:
        self._dialogue.agent_acted(len(event.edits))
        if event.ok:
            return event.edits
        if event.edits or _MAKES_ARTIFACT.search(event.text):
            self._waiting[event.ref] = event.edits
            if len(self._waiting) > _WAITING_CALLS:
                del self._waiting[next(iter(self._waiting))]
        return ()

    def _result(self, event: Event) -> tuple[FileEdit, ...]:
        edits = self._waiting.pop(event.target, None)
        if event.ok and event.tool == "AskUserQuestion":
            for question, answer in _PICKED.findall(event.text):
                self._dialogue.decide(f"{question} Chosen: {answer}", "user", event.number)
        if edits == ():
            made = [f"commit {commit}: {subject}" for commit, subject in _COMMIT.findall(event.text)]
            made += _PULL_REQUEST.findall(event.text) if event.ok else []
            self._made = list(dict.fromkeys([*self._made, *made]))[-_LISTED:]
        return edits if edits and event.ok else ()


def _title(turns: list[Turn], files: Sequence[str]) -> str:
    opening = next((turn.request for turn in turns if turn.request), "")
    opening = opening or next((turn.outcome for turn in turns if turn.outcome), "")
    if said := sentences(opening):
        return _shortened(cues.without_preamble(said[0].text).rstrip(".。"), _TITLE_CHARACTERS)
    return _shortened(f"Edits to {', '.join(files)}", _TITLE_CHARACTERS) if files else ""


def _shortened(text: str, limit: int) -> str:
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    start = line[: limit - 1]
    return f"{(start.rpartition(' ')[0] if ' ' in start[limit // 2 :] else start).rstrip(',;:')}…"


def _story(turns: list[Turn]) -> str:
    """How the session began and ended, and as many of the weightiest turns between as fit."""
    told = [turn for turn in turns if turn.request or turn.outcome]
    chosen: dict[int, str] = {}
    room = _SUMMARY_CHARACTERS
    for turn in [*told[:1], *told[1:][-1:], *sorted(told[1:-1], key=weight, reverse=True)]:
        parts = [turn.request and f"User: {turn.request}", turn.outcome and f"Agent: {turn.outcome}"]
        if len(text := "\n".join(filter(None, parts))) < room:
            chosen[turn.since] = text
            room -= len(text) + 1
    return "\n".join(text for _, text in sorted(chosen.items()))
