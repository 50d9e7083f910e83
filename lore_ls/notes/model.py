"""The `Note` type, which holds the content of a note file."""

import json
from collections.abc import Mapping
from typing import Literal, get_args

from lore_ls.errors import LoreError
from lore_ls.frozen import frozen
from lore_ls.notes.claim import Claim, claim_from_json
from lore_ls.text.place import Place, place_fields_from_json
from lore_ls.text.rule import Rule

NoteType = Literal["note", "ai-instruction", "warning", "todo", "doc"]
Status = Literal["open", "resolved"]
Scope = Literal["team", "personal", "user"]

NOTE_TYPES: tuple[NoteType, ...] = get_args(NoteType)
STATUSES: tuple[Status, ...] = get_args(Status)
SCOPES: tuple[Scope, ...] = get_args(Scope)

# The types that tell a reader what to do or avoid, so it matters most when their code changes.
BINDING_TYPES: tuple[NoteType, ...] = ("ai-instruction", "warning")

StoredAnchor = Mapping[str, str | list[str]]
"""The `anchor:` key as text. Only `lore_ls.anchor` knows what it means."""


@frozen
class StoredPlace(Place):
    """One of a note's places as its file has it, with the keys that find it again."""

    anchor: StoredAnchor | None = None
    range_anchor: str | None = None


@frozen
class Note:
    id: str
    title: str
    body: str
    """The Markdown after the frontmatter, without the title's heading."""
    place: Place = Place()
    """The first place. A place's path is relative to the folder that holds the note's `.lore/`."""
    type: NoteType = "note"
    status: Status = "open"
    author: str | None = None
    created: str | None = None
    verified: str | None = None
    """When and by whom it was last confirmed: `2026-03-01 by NAME`."""
    anchor: StoredAnchor | None = None
    is_draft: bool = False
    """Whether nothing has been written in it yet. A draft is not served."""
    claim: Claim | None = None
    range_anchor: str | None = None
    """What finds a range's end and judges its code. It is a key of its own, so that a rewrite by 0.1.0 keeps it."""
    also: tuple[StoredPlace, ...] = ()
    """The places after the first."""
    rules: tuple[Rule, ...] = ()
    advisory: bool = False
    """Whether all its findings are notices."""
    verified_reason: str | None = None
    """Why it still held when it was last confirmed."""
    edited: str | None = None
    """When and by which agent it was last changed, if it binds the team: `2026-03-01T09:30:12Z by NAME (agent)`."""

    @property
    def is_guarded(self) -> bool:
        """Whether, while it is open, a change to its code can fail a check. Weakening the team's is up to a person."""
        return self.type in BINDING_TYPES or bool(self.rules)

    def place_at(self, index: int) -> StoredPlace:
        if index:
            return self.also[index - 1]
        return StoredPlace(**vars(self.place), anchor=self.anchor, range_anchor=self.range_anchor)

    @property
    def places(self) -> tuple[StoredPlace, ...]:
        return (self.place_at(0), *self.also)


class InvalidNoteError(LoreError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(line, cause)
        self.line = line
        """The line number in the note file, from 1."""
        self.cause = cause
        """What is wrong and how to fix it."""

    def __str__(self) -> str:
        return f"line {self.line}: {self.cause}"


def note_to_json(note: Note) -> str:
    """Serialises a note for the cache."""
    return json.dumps(note, default=vars)


def note_from_json(text: str) -> Note:
    fields = json.loads(text)
    claim = fields["claim"] and claim_from_json(fields["claim"])
    also = tuple(StoredPlace(**place_fields_from_json(one)) for one in fields["also"])
    place, rules = Place(**place_fields_from_json(fields["place"])), tuple(Rule(**one) for one in fields["rules"])
    return Note(**fields | {"place": place, "claim": claim, "also": also, "rules": rules})
