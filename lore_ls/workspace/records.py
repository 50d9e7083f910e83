"""The plain data that front ends get. Paths are relative to the workspace's root, and lines count from 1."""

from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest
from types import MappingProxyType
from typing import TYPE_CHECKING, Literal, Protocol

from lore_ls.anchor.model import Candidate, Freshness, Placement
from lore_ls.frozen import frozen
from lore_ls.notes.claim import Claim
from lore_ls.notes.model import BINDING_TYPES, NOTE_TYPES, NoteType, Scope, Status
from lore_ls.text.hashes import hash_repr
from lore_ls.text.rule import Rule

# A hook loads this module, and must not pay for the sessions.
if TYPE_CHECKING:
    from lore_ls.sessions.briefing import SessionBriefing
    from lore_ls.sessions.claim_usage import ClaimUsage
    from lore_ls.sessions.links import SessionLink
    from lore_ls.sessions.named_agents import AgentContext
    from lore_ls.sessions.records import Session

RecordKind = Literal["note", "claim", "session"]
Retirement = Literal["overridden", "unused"]
Trouble = Literal["lost", "line-gone", "changed"]
Cause = Literal["edit", "shell", "unknown"]
"""The kind of tool call by which an agent changed some noted code."""

VERDICTS = ("influential", "overridden", "corrected")

ADVICE = {
    "lost": " Reattach, resolve or forget it.",
    "line-gone": " Reattach it or, if it holds for the whole symbol, verify it.",
    "changed": " If it still holds, verify it.",
}
"""The last sentence of a finding's message, by its trouble."""
ASK_USER = " If your change goes against it, fix the code. Otherwise ask your user, who decides whether it still holds."
"""The last sentence for an agent, if the note is a team instruction or warning."""
# The content of a file or folder is not compared, so nothing is claimed of it.
_SPREAD = {"lost": "Lost", "line-gone": "Line gone", "changed": "Changed", "fresh": "Not changed", "unknown": "Also on"}
# An agent can praise a claim at will, so praise counts for no more than this many sources.
_MAX_PRAISE = 3

# `update_book` recognises its own files by this exact text.
BOOK_MARK = "<!-- Written by `lore-ls book`. Change the notes, not this file. -->"


@frozen
class Rival:
    """An open claim that contradicts another."""

    id: str
    title: str
    scope: Scope


@frozen
class Standing:
    """The evidence for and against a claim. The fields from `retired` on are this user's alone."""

    authority: int
    withheld: bool
    rivals: tuple[Rival, ...]
    retired: Retirement | None
    """Why its record has the status `resolved` although its file does not."""
    served: int
    influential: int
    overridden: int


@frozen
class PlaceState:
    """One of a note's places as it stands today. A lost one keeps its last path."""

    path: str
    line: int | None
    end_line: int | None
    symbol: str | None
    placement: Placement
    freshness: Freshness
    match: str | None = None
    """A glob that starts at `path`."""
    exclude: tuple[str, ...] = ()

    @property
    def trouble(self) -> Trouble | None:
        return _find_trouble(self.placement, self.freshness)

    @property
    def alarm(self) -> Literal["lost", "changed"] | None:
        return "lost" if self.placement == "lost" else "changed" if self.freshness == "changed" else None


@frozen
class Record:
    """A note as it stands today.

    `path`, `line`, `end_line` and `symbol` are those of its first place or, if it was asked for by path, of the first
    that applies there. `placement` and `freshness` are the worst among its places.
    """

    id: str
    kind: RecordKind
    title: str
    body: str
    type: NoteType
    scope: Scope
    status: Status
    file: str
    """The note's own file; absolute if it lies outside the checkout."""
    path: str
    """A folder ends with a slash, and the repository is `.`."""
    line: int | None
    symbol: str | None
    placement: Placement
    freshness: Freshness
    author: str | None
    created: str | None
    verified: str | None
    claim: Claim | None = None
    standing: Standing | None = None
    end_line: int | None = None
    places: tuple[PlaceState, ...] = ()
    place: int = 0
    """The index in `places` of the one that `path` and `line` describe."""
    rules: tuple[Rule, ...] = ()
    advisory: bool = False
    verified_reason: str | None = None
    edited: str | None = None
    """When and by which agent it was last changed, if it binds the team."""

    @property
    def trouble(self) -> Trouble | None:
        """What is wrong with the note, if anything is. Every wording for it is a table with these keys."""
        return _find_trouble(self.placement, self.freshness)

    @property
    def here(self) -> PlaceState:
        """The place that `path` and `line` describe, with its own placement and freshness."""
        if self.places:
            return self.places[self.place]
        return PlaceState(self.path, self.line, self.end_line, self.symbol, self.placement, self.freshness)

    @property
    def alarm(self) -> Literal["lost", "changed"] | None:
        """The rule by which `check` reports the trouble. A resolved note has none, nor one of unknown freshness."""
        if self.status == "resolved" or self.trouble is None:
            return None
        return "lost" if self.trouble == "lost" else "changed" if self.freshness == "changed" else None

    @property
    def is_crewlore(self) -> bool:
        """Whether it is served from crewlore's file. `file` is then that file with `#` and the id."""
        return self.file.endswith(f".jsonl#{self.id}")

    is_row = is_crewlore  # its name in 0.1.0

    @property
    def file_on_disk(self) -> str:
        return self.file.rpartition("#")[0] if self.is_crewlore else self.file


@frozen
class InvalidFile:
    file: str
    scope: Scope
    line: int
    cause: str


@frozen
class Hits:
    records: tuple[Record, ...]
    total: int
    """How many matched, those beyond the limit included."""
    sessions: int = 0
    """How many of those are sessions."""
    problem: str | None = None
    """Why no session could be searched."""
    remarks: tuple[str, ...] = ()
    """How the search differed from what was asked for."""
    partial: int = 0
    """How many of the total have only some of the query, or are only close to it."""
    partial_sessions: int = 0

    @property
    def counts(self) -> tuple[int, int]:
        """How many notes and how many sessions match in full or, if none does, in part."""
        if self.partial == self.total:
            return self.total - self.sessions, self.sessions
        sessions = self.sessions - self.partial_sessions
        return self.total - self.partial - sessions, sessions


@frozen
class Excerpt:
    first_line: int
    lines: tuple[str, ...]
    last: str | None = None
    """The last line of a range that is too long for `lines`."""


@frozen
class Detail:
    """A record with what explains one of its places."""

    record: Record
    how: str
    """How it was placed, in a line."""
    snippet: str | None
    """The noted line as the note stores it."""
    code: Excerpt | None
    """The noted code today, cut short if it is long."""
    diff: tuple[str, ...]
    """For a changed note whose old text can be had: unified diff lines, without headers and cut short."""
    candidates: tuple[Candidate, ...]
    """For a note whose line or path was not found: the likeliest places, best first."""
    certain: bool = False
    """Whether it was placed without a guess."""
    place: int = 0
    """The index of that place in the record's `places`."""
    reason: str | None = None
    """What has changed, as a sentence, where the diff alone would not say it."""
    commit: str | None = None
    """The commit that changed the code, as its short id and subject, if history has one."""
    removed_names: tuple[str, ...] = ()
    """The names that the note's text uses and the change removed."""
    also: "tuple[Detail, ...]" = ()
    """The same for the note's other places."""

    @property
    def state(self) -> PlaceState:
        """The place that it explains."""
        return self.record.here

    @property
    def every_place(self) -> "tuple[Detail, ...]":
        return (self, *self.also)


@frozen
class CallSite:
    """A call or import of a function or class that has open notes on its declaration."""

    line: int
    column: int
    end_column: int
    """In code points, from 0."""
    records: tuple[Record, ...]


@frozen
class DriftPlace(Candidate):
    end_line: int | None = None
    match: str | None = None


@frozen
class Drift:
    """A note whose stored anchor no longer describes the code."""

    record: Record
    stored: DriftPlace
    found: DriftPlace | None
    """None when the note is lost."""
    certain: bool
    how: str
    written: bool = False
    """Whether the found place has just been stored."""
    place: int = 0
    """Which of the record's `places` has drifted."""


@frozen
class Written:
    record: Record
    was_scrubbed: bool
    """Whether something like a secret was taken out of an agent's text. That can be wrong, so the agent is told."""
    remarks: tuple[str, ...] = ()
    """What else the writer should know about the result."""


@frozen
class LinkedSession:
    session: "Session"
    links: "tuple[SessionLink, ...]"
    records: tuple[Record, ...]
    """The linked notes that this checkout has."""
    absent_records: tuple[str, ...]
    """The ids of the others."""
    transcripts: tuple[str, ...]


@frozen
class PastWork:
    sessions: "tuple[Session, ...]" = ()
    """Newest first."""
    total: int = 0
    problem: str | None = None
    """Why the sessions could not be read."""


@frozen
class FileContext:
    """Everything that an agent should know about one file or folder."""

    path: str
    kind: Literal["file", "folder"] | None
    """None for a path that does not exist yet."""
    records: Sequence[Record]
    call_sites: Sequence[CallSite]
    """Its uses of code in other files that has instructions or warnings."""
    invalid: Sequence[InvalidFile]
    past_work: PastWork
    inside: int
    """How many notes are on what a folder holds."""


@frozen
class RecordContext:
    """A note or a session, with what is related to it."""

    subject: Detail | LinkedSession
    related: tuple[Record, ...]
    """The records on the same subject, but for those given below."""
    neighbours: Sequence[Record] = ()
    """The notes that apply to a note's path."""
    sessions: "tuple[Session, ...]" = ()
    """The sessions that link to a note."""


@frozen
class Recall:
    """What a briefing takes from past sessions."""

    past: "SessionBriefing | None" = None
    topics: Mapping[str, Hits] = MappingProxyType({})
    """The sessions on each topic that was asked for, then on each of the agent's stored ones."""
    agent: "AgentContext | None" = None
    """The agent's context, if it is configured in this project."""
    problem: str | None = None
    """Why the sessions could not be read."""


@frozen
class Topic:
    name: str
    records: tuple[Record, ...]
    """The best matches."""
    total: int


@frozen
class Briefing:
    general: tuple[Record, ...]
    """The open notes that hold everywhere: the user's, the repository's, and those of the agent's folder."""
    topics: tuple[Topic, ...]
    notes: int
    """How many open notes there are."""
    alarms: int
    """How many instructions and warnings are lost, or are on code that has changed."""
    invalid: int
    recall: Recall | None
    """None until a session or project has been stored."""
    tokens: int
    """The budget that the settings ask for."""

    @property
    def total(self) -> int:
        """How many things there are to report: notes, sessions, the project's instructions, or a problem."""
        past = self.recall and self.recall.past
        stored = past.total + bool(past.project.instructions) if past else 0
        return self.notes + stored + bool(self.recall and self.recall.problem)


class _Located(Protocol):
    @property
    def path(self) -> str: ...

    @property
    def line(self) -> int | None: ...


def format_place(place: _Located) -> str:
    """Spells a place as the command line takes it: `src/pay.py:10-14`, or `src/**/*.py`."""
    match = getattr(place.here if isinstance(place, Record) else place, "match", None)
    if match:
        return f"{'' if place.path == '.' else place.path}{match}"
    lines = "-".join(str(one) for one in (place.line, getattr(place, "end_line", None)) if one)
    return f"{place.path}:{lines}" if place.line else place.path


def describe_change(detail: Detail) -> str:
    """Says what is known of a change besides its diff: the names that it removed, its kind, and its commit."""
    names = ", ".join(f"`{name}`" for name in detail.removed_names)
    parts = [
        names and f"The change removed {names}, which the note names.",
        detail.reason,
        detail.commit and f"Changed in {detail.commit.rstrip('.')}.",
    ]
    return " ".join(filter(None, parts))


def describe_spread(record: Record) -> str:
    """Says, of a note with several places, which of them are in trouble and which are not. Otherwise it is empty."""
    if len(record.places) < 2 or not record.trouble:
        return ""
    groups: dict[str, list[str]] = {}
    for one in record.places:
        groups.setdefault(one.trouble or one.freshness, []).append(format_place(one))
    return " ".join(f"{word}: {', '.join(groups[key])}." for key, word in _SPREAD.items() if key in groups)


def is_binding(record: Record) -> bool:
    """Returns whether the record is an open instruction or warning, or an open note with rules."""
    return (record.type in BINDING_TYPES or bool(record.rules)) and record.status == "open"


def is_team_rule(record: Record) -> bool:
    """Whether it is an open team instruction or warning, or has rules: an agent leaves those to a person."""
    return record.scope == "team" and is_binding(record)


def content_key(record: Record) -> str:
    """Returns a hash of the note's text and state, but not its line. An agent is told of it again when that changes."""
    said: tuple[object, ...] = (record.title, record.body, record.type)
    if len(record.places) > 1:
        said += tuple((one.path, one.match, one.trouble) for one in record.places)
    else:
        said += (record.placement, record.freshness)
    if record.rules:
        said += (record.rules, record.advisory)
    if record.claim and record.standing:
        said += (record.claim.action, record.claim.corrections, record.standing.rivals)
    return hash_repr(said, 12)


def find_alarm(record: Record) -> str | None:
    """Returns why the note needs attention. One with rules is judged by them, so a change to its code asks for none."""
    return None if record.rules and record.alarm == "changed" else record.alarm


def needs_review(record: Record) -> bool:
    claim, standing = record.claim, record.standing
    return bool(record.status == "open" and claim and standing and (not claim.accepted or standing.rivals))


def list_allowed_types(claim: Claim | None) -> list[NoteType]:
    return [one for one in NOTE_TYPES if not (claim and one == "ai-instruction")]


def noun(record: Record) -> str:
    """Returns the word for the record: its type, or "claim" for a claim that no person has given one."""
    return "claim" if record.claim and record.type == "note" else record.type


def interleave(notes: Sequence[Record], sessions: Sequence[Record]) -> tuple[Record, ...]:
    """Merges two rankings by taking from each in turn."""
    return tuple(filter(None, chain.from_iterable(zip_longest(notes, sessions))))


def claim_rank(record: Record) -> tuple[int, int, int]:
    """Returns a sort key: what a person wrote, then accepted claims, unreviewed ones, and last the doubted."""
    claim, standing = record.claim, record.standing
    if claim is None or standing is None:
        return (0, 0, 0)
    tier = 3 if is_doubted(claim, standing) else 1 if claim.accepted else 2
    return (tier, -compute_support(claim, standing), -standing.served)


def compute_support(claim: Claim, usage: "ClaimUsage | Standing") -> int:
    return claim.authority + min(usage.influential, _MAX_PRAISE) - usage.overridden


def is_doubted(claim: Claim, usage: "ClaimUsage | Standing") -> bool:
    return bool(claim.corrections) or usage.overridden > usage.influential


def _find_trouble(placement: Placement, freshness: Freshness) -> Trouble | None:
    if placement in ("lost", "symbol"):
        return "lost" if placement == "lost" else "line-gone"
    return "changed" if freshness == "changed" else None
