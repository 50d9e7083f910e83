"""Finds the notes on the same code that a new note repeats or contradicts."""

import re
from itertools import product

from lore_ls.compiler.likeness import Likeness, Wording, is_rewording, judge
from lore_ls.workspace import reads
from lore_ls.workspace.records import Record
from lore_ls.workspace.workspace import Workspace

# These bound the time of a write. A note makes its point at its start.
_MAX_NOTES, _MAX_SENTENCES, _MAX_CHARACTERS = 60, 6, 400
# Two notes may share a sentence as short as `See above.` and nothing else.
_MIN_SENTENCE_CHARACTERS = 12
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n\s*\n|\n\s*[-*] ")
_ORDER: tuple[Likeness, ...] = ("conflicting", "duplicate", "similar")


def find_alike(workspace: Workspace, new: Record) -> list[tuple[Likeness, Record]]:
    """Returns the open notes that apply where the new one does and are like it, contradictions first."""
    applying = {
        other.id: other
        for place in new.places
        for other in reads.read(workspace, workspace.root / place.path, line=place.line)
        if other.id != new.id and other.status == "open"
    }
    # A file's own notes come after those that it inherits.
    judged = [(_compare(new, other), other) for other in reversed(list(applying.values())[-_MAX_NOTES:])]
    return [(likeness, other) for wanted in _ORDER for likeness, other in judged if likeness == wanted]


def _compare(new: Record, other: Record) -> Likeness:
    ours, theirs = _list_statements(new), _list_statements(other)
    pairs = list(product(ours, theirs))
    verdicts = {judge(*pair) for pair in pairs}
    for likeness in _ORDER[:2]:
        if likeness in verdicts:
            return likeness
    # On the very same code, a shared subject is reason enough to look.
    is_same_code = any(
        (one.path, one.symbol or one.line, one.match) == (two.path, two.symbol or two.line, two.match) and one.line
        for one, two in product(new.places, other.places)
    )
    if is_same_code and "similar" in (judge(ours[0], theirs[0]), judge(_join(ours), _join(theirs))):
        return "similar"
    return "similar" if "similar" in verdicts and any(is_rewording(*pair) for pair in pairs) else "unrelated"


def _list_statements(record: Record) -> list[Wording]:
    """Returns the title, and then the first sentences."""
    sentences = [one for one in _SENTENCE_END.split(record.body) if len(one.strip()) >= _MIN_SENTENCE_CHARACTERS]
    is_adopted = not record.claim or record.claim.adoption == "current"
    texts = (record.title, *sentences[:_MAX_SENTENCES])
    return [Wording(" ".join(text[:_MAX_CHARACTERS].split()), is_adopted) for text in texts]


def _join(statements: list[Wording]) -> Wording:
    return Wording(". ".join(one.statement for one in statements)[:_MAX_CHARACTERS], statements[0].is_adopted)
