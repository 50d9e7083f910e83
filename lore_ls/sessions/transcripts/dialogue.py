"""A conversation as a list of turns, each with what the user said, what the agent did and what it answered."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from lore_ls.sessions.transcripts.entries import as_dict, extract_texts
from lore_ls.sessions.transcripts.model import SessionEvent
from lore_ls.sessions.transcripts.sentences import Sentence, split_sentences

# Past this many turns the oldest go, except the first. It bounds the memory and time that a huge transcript takes.
_MAX_TURNS = 1000

# The tools through which the agents put a question to the user.
_ASKING_TOOLS = ("AskUserQuestion", "request_user_input", "ask_user", "question")
_ANSWERED = re.compile(r'"([^"\n]{1,300})"="([^"\n]{1,300})"')
# Stored arguments are JSON that may have been cut short.
_ARGUMENT = re.compile(r'"(plan|question)": "((?:[^"\\\n]|\\[^u\n]|\\u\w{4})*+)')


@dataclass
class Turn:
    """A message from the user, and all up to the next."""

    number: int
    prompt: str = ""
    edits: int = 0
    # The agent's first and last messages, and whether it stopped there or went on to call a tool.
    opening: str = ""
    reply: str = ""
    is_finished: bool = False
    # The plan that the agent submitted through a tool, unless the user rejected it.
    plan: str = ""
    # The questions that the agent asked through a tool: those that still wait, and the others with their answers.
    waiting: list[str] = field(default_factory=list)
    answers: list[tuple[str, str]] = field(default_factory=list)

    @cached_property
    def said(self) -> list[Sentence]:
        return split_sentences(self.prompt)

    @property
    def closing(self) -> list[Sentence]:
        """The message with which the agent handed the turn back, if it did."""
        return split_sentences(self.reply) if self.is_finished else []


class Dialogue:
    def __init__(self) -> None:
        self.turns: list[Turn] = []
        self._plan_call = ""

    def begin_turn(self, prompt: str, number: int) -> None:
        self.turns.append(Turn(number, prompt))
        if len(self.turns) > _MAX_TURNS:
            del self.turns[1]

    def rewind(self, number: int) -> None:
        while self.turns and self.turns[-1].number >= number:
            self.turns.pop()

    def add(self, event: SessionEvent) -> None:
        """Takes a message, a tool call or a result."""
        if event.role == "user":
            self.begin_turn(event.text, event.number)
            return
        if not self.turns:
            self.begin_turn("", event.number)
        turn = self.turns[-1]
        if event.kind == "message":
            turn.opening, turn.reply, turn.is_finished = turn.opening or event.text, event.text, True
        elif event.kind == "tool_call":
            turn.edits += len(event.edits)
            # Ticking off a to-do list after the last message does not reopen the turn.
            turn.is_finished &= "todo" in event.tool.lower()
            if event.tool in _ASKING_TOOLS:
                turn.waiting = _read_arguments(event.text, "question")
            elif "plan" in event.tool.lower() and (plans := _read_arguments(event.text, "plan")):
                turn.plan, turn.edits, self._plan_call = plans[0], 0, event.ref
        elif event.tool in _ASKING_TOOLS:
            turn.answers += _read_answers(turn.waiting, event.text) if event.ok else []
            turn.waiting = []
        elif event.target == self._plan_call and not event.ok:
            turn.plan = ""


def _read_arguments(arguments: str, name: str) -> list[str]:
    with suppress(ValueError):
        return [json.loads(f'"{value}"') for key, value in _ARGUMENT.findall(arguments) if key == name]
    return []


def _read_answers(questions: list[str], result: str) -> list[tuple[str, str]]:
    """Reads `"question"="answer"` pairs, JSON with one answer to each question, or `User selected: answer`."""
    if pairs := _ANSWERED.findall(result):
        return pairs
    answers = re.findall(r"\AUser (?:selected|responded): (.+)", result)
    with suppress(ValueError, RecursionError):
        given = as_dict(as_dict(json.loads(result)).get("answers")).values()
        answers = [", ".join(extract_texts(as_dict(one).get("answers", one))) for one in given]
    return list(zip(questions, answers, strict=True)) if len(questions) == len(answers) else []
