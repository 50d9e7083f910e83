"""Links the sessions that are parts of one conversation: resumed, forked, compacted, or handed a plan.

Each session leaves *marks*: hashes of what another part would have in common with it. Two sessions are linked when
their marks meet, in whichever order they are captured. Only a new mark links, so a link that the user removes stays
removed.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from lore_ls.sessions import migrations, session_rows
from lore_ls.sessions.store import Transaction
from lore_ls.sessions.transcripts.claude import find_named_transcript
from lore_ls.sessions.transcripts.model import Facts, SessionEvent

# A plan is known by its first words. With fewer than the least, two plans could be alike by chance.
_PLAN_WORDS, _LEAST_PLAN_WORDS = 24, 8
_PLAN_CHARACTERS = 1000
_PLAN_ARGUMENT = re.compile(r'"plan": "((?:[^"\\]|\\.)*)')
_PROPOSED_PLAN = re.compile(r"<proposed_plan>(.*?)(?:</proposed_plan>|\Z)", re.DOTALL)
_HANDED_PLAN = re.compile(r"[^\n]*\bplan\b[^\n]*\n(.*?)(?:If you need specific details|\Z)", re.DOTALL)
_MARK_DIGITS = 20

_Side = Literal["earlier", "later", "either"]
_OTHER_SIDE: dict[_Side, _Side] = {"earlier": "later", "later": "earlier", "either": "either"}


class Mark(NamedTuple):
    side: _Side
    """Which part of the conversation a session with this mark is. With `either`, their times tell."""
    key: str


class MarkCollector:
    def __init__(self, session_id: str, agent: str) -> None:
        self._marks = {Mark("earlier", f"session {session_id}")}
        # A fork keeps the times and the ids of what it copies, except that opencode's gives it new ids.
        self._keeps_ids = agent != "opencode"
        self._prompt: SessionEvent | None = None
        self._has_begun = False

    def add(self, event: SessionEvent) -> None:
        if event.role == "user" and event.kind != "rewind":
            if not self._has_begun:
                self._marks.add(Mark("later", f"session {find_named_transcript(event.text)}"))
                self._add_plan("later", _HANDED_PLAN.match(event.text))
            self._prompt, self._has_begun = event, True
        elif event.role == "agent":
            # A prompt alone is also the same when it is sent to several agents at once.
            if self._prompt and event.time:
                turn = [one.ref if self._keeps_ids else f"{one.time} {one.text}" for one in (self._prompt, event)]
                self._marks.add(Mark("either", f"turn {turn}"))
            self._prompt = None
            pattern = _PLAN_ARGUMENT if event.kind == "tool_call" else _PROPOSED_PLAN
            self._add_plan("earlier", pattern.search(event.text))

    def list_marks(self, facts: Facts) -> list[Mark]:
        named = [Mark("later", f"session {facts.parent}"), Mark("either", f"thread {facts.thread}")]
        records = [Mark("later", f"record {facts.follows}"), *(Mark("earlier", f"record {id}") for id in facts.tip)]
        marks = (mark for mark in (*self._marks, *named, *records) if mark.key.partition(" ")[2])
        # Those that say which part came first lead.
        return sorted(marks, key=lambda mark: (mark.side == "either", mark.key))

    def _add_plan(self, side: _Side, found: re.Match[str] | None) -> None:
        words = re.findall(r"\w+", re.sub(r"\\.", " ", found[1][:_PLAN_CHARACTERS])) if found else []
        if len(words) >= _LEAST_PLAN_WORDS:
            self._marks.add(Mark(side, f"plan {' '.join(words[:_PLAN_WORDS])}"))


def link_parts(db: Transaction, number: int, marks: list[Mark]) -> None:
    """Stores the session's marks, and links it to the project's sessions that the new ones lead to."""
    migrations.add_conversation_marks(db.connection)
    for mark in marks:
        if db.run("INSERT OR IGNORE INTO conversation_marks VALUES (?, ?)", _hash(mark), number).rowcount:
            for later, earlier in _find_pairs(db, number, mark):
                db.run(
                    "INSERT OR IGNORE INTO links SELECT ?1, ?2, 'continues'"
                    " WHERE NOT EXISTS (SELECT 1 FROM links WHERE session = ?2 AND target = ?1)",
                    *(later, earlier),
                )


def _find_pairs(db: Transaction, number: int, mark: Mark) -> Iterator[tuple[int, int]]:
    """Yields (later, earlier) for the sessions that the mark joins."""
    found = db.column(
        "SELECT number FROM conversation_marks CROSS JOIN sessions ON number = session WHERE mark = ?"
        " AND project IS (SELECT project FROM sessions WHERE number = ?) ORDER BY started, active, number",
        *(_hash(Mark(_OTHER_SIDE[mark.side], mark.key)), number),
    )
    if mark.side == "either":
        yield from (pair for pair in zip(found[1:], found, strict=False) if number in pair)
    else:
        yield from ((number, other) if mark.side == "later" else (other, number) for other in found if other != number)


def _hash(mark: Mark) -> str:
    return session_rows.hash_id(ascii(tuple(mark)))[:_MARK_DIGITS]
