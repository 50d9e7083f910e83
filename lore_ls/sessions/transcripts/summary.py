"""Summarises a session without a model, from its stored events."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from lore_ls.sessions.transcripts import cues, plans
from lore_ls.sessions.transcripts.calls import MADE_COMMIT, MAKES_ARTIFACT
from lore_ls.sessions.transcripts.decisions import find_decisions
from lore_ls.sessions.transcripts.dialogue import Dialogue, Turn
from lore_ls.sessions.transcripts.model import Facts, FileEdit, SessionEvent
from lore_ls.sessions.transcripts.questions import find_open_questions
from lore_ls.sessions.transcripts.sentences import is_unspaced, join_sentences, split_sentences, stem_words

_TITLE_CHARACTERS, _SUMMARY_CHARACTERS = 80, 1600
_REQUEST_CHARACTERS, _OUTCOME_CHARACTERS = 240, 300
_WAITING_CALLS = 64
# The most skills, the most commits and pull requests, and the most files that a summary lists.
_MAX_LISTED = 40

_PULL_REQUEST = re.compile(r"https://\S{1,200}/(?:pull|merge_requests)/\d+")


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
        if event.kind in ("message", "tool_call", "tool_result"):
            self._dialogue.add(event)
        if event.kind == "tool_call":
            return self._add_call(event)
        if event.kind == "tool_result":
            return self._add_result(event)
        if event.kind == "skill":
            self._skills = list(dict.fromkeys([*self._skills, event.tool]))[:_MAX_LISTED]
            if event.role == "user" and (event.text or not self._dialogue.turns):
                self._dialogue.begin_turn(_shorten(f"/{event.tool} {event.text}", 200), event.number)
        elif event.back_to is not None:
            # Taking back a turn need not restore the files, so its edits stay.
            self._dialogue.rewind(event.back_to)
        return ()

    def summarise(self, facts: Facts, files: Sequence[str]) -> Summary:
        """Returns the summary so far. `files` are those that the session wrote, as they are to be shown."""
        turns, times = self._dialogue.turns, [*self._span, *filter(None, [facts.ended])]
        decisions = [decision.text for decision in find_decisions(turns)]
        commits = [made.partition(": ")[2] for made in self._artifacts]
        return Summary(
            title=_shorten(facts.title, 2 * _TITLE_CHARACTERS)
            or _make_title(turns, [*commits, *decisions], facts.branch, files),
            summary=_format_turns(turns),
            decisions=tuple(decisions),
            open_questions=tuple(find_open_questions(turns)),
            artifacts=(*self._artifacts, *files[:_MAX_LISTED]),
            skills=tuple(self._skills),
            started=min(times, default=None),
            ended=max(times, default=None),
        )

    def _add_call(self, event: SessionEvent) -> tuple[FileEdit, ...]:
        if event.ok:
            return event.edits
        if event.edits or MAKES_ARTIFACT.search(event.text):
            self._waiting[event.ref] = event.edits
            if len(self._waiting) > _WAITING_CALLS:
                del self._waiting[next(iter(self._waiting))]
        return ()

    def _add_result(self, event: SessionEvent) -> tuple[FileEdit, ...]:
        edits = self._waiting.pop(event.target, None)
        if edits == ():
            made = [f"commit {commit}: {subject}" for commit, subject in MADE_COMMIT.findall(event.text)]
            made += _PULL_REQUEST.findall(event.text) if event.ok else []
            self._artifacts = list(dict.fromkeys([*self._artifacts, *made]))[-_MAX_LISTED:]
        return edits if edits and event.ok else ()


def _make_title(turns: list[Turn], results: list[str], branch: str, files: Sequence[str]) -> str:
    """Returns the first of these to name a subject: the opening request, a result, a later request, an outcome."""

    def list_candidates() -> Iterator[str]:
        yield from _list_requests(turns[0])[:3] if turns else []
        yield from results
        yield from (request for turn in turns[1:] for request in _list_requests(turn)[:1])
        yield from map(_extract_outcome, turns)

    fallback = ""
    for candidate in list_candidates():
        first = next((one.text for one in split_sentences(candidate)), "")
        title = _shorten(cues.to_imperative(first).rstrip(".。:"), _TITLE_CHARACTERS) if first else ""
        if len(cues.find_subject(title)) > 1 or is_unspaced(title):
            return title
        fallback = fallback or title
    if fallback:
        return _shorten(f"{fallback} ({branch})" if branch else fallback, _TITLE_CHARACTERS)
    return _shorten(f"Edits to {', '.join(files)}", _TITLE_CHARACTERS) if files else ""


def _shorten(text: str, limit: int) -> str:
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    start = line[: limit - 1]
    return f"{(start.rpartition(' ')[0] if ' ' in start[limit // 2 :] else start).rstrip(',;:')}…"


def _format_turns(turns: list[Turn]) -> str:
    """Formats the first turn, the last, and as many of those that tell most between them as fit."""
    told = []
    for turn in turns:
        request, outcome = join_sentences(_list_requests(turn)[:2], _REQUEST_CHARACTERS), _extract_outcome(turn)
        score = 3 * min(turn.edits, 3) + min(len(stem_words(request)), 6) + min(len(stem_words(outcome)), 12) // 2
        if text := "\n".join(filter(None, [request and f"User: {request}", outcome and f"Agent: {outcome}"])):
            told.append((-score, turn.number, text))
    chosen: dict[int, str] = {}
    room = _SUMMARY_CHARACTERS
    for _, number, text in [*told[:1], *told[1:][-1:], *sorted(told[1:-1])]:
        if len(text) < room:
            chosen[number] = text
            room -= len(text) + 1
    return "\n".join(text for _, text in sorted(chosen.items()))


def _list_requests(turn: Turn) -> list[str]:
    texts = [one.text for one in turn.said if not (cues.PICK.match(one.text) or cues.DISMISSAL.match(one.text))]
    if plans.is_handed_over(turn.prompt):
        texts = [plans.find_title(turn.prompt), *texts[1:]]
    return [cues.tidy(text) for text in texts if _has_content(text)]


def _extract_outcome(turn: Turn) -> str:
    said = split_sentences(turn.reply)
    # A list before a question holds options, which nobody has acted on.
    lists_options = any(cues.is_question(one.text) for one in said)
    texts = [one.text for one in said if _has_content(one.text) and not (one.is_listed and lists_options)]
    texts = [text for text in texts if not (text.endswith(":") or cues.is_question(text) or cues.NARRATION.match(text))]
    return join_sentences(texts[:2], _OUTCOME_CHARACTERS)


def _has_content(text: str) -> bool:
    return len(stem_words(text)) > 1 or (bool(stem_words(text)) and len(text.split()) > 3) or not text.isascii()
