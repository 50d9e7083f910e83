"""Creates notes, and holds what every write shares: anchoring, signing, scrubbing and choosing the folder."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from lore_ls.actor import Actor
from lore_ls.anchor.stored import dump_anchor
from lore_ls.disk.roots import LORE, NoteFolder, require_inside
from lore_ls.errors import LoreError
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes import store
from lore_ls.notes.claim import Claim, join_statement
from lore_ls.notes.model import NOTE_TYPES, SCOPES, Note, Scope
from lore_ls.notes.names import new_id
from lore_ls.notes.rule_keys import GivenRule, parse_rules
from lore_ls.notes.signatures import name_agent
from lore_ls.notes.writer import dump_note
from lore_ls.sessions.times import today
from lore_ls.syntax.source import Source
from lore_ls.text.paths import ROOT, RepoPath, is_within, join, relative_to
from lore_ls.text.place import Place
from lore_ls.text.rule import Rule
from lore_ls.workspace import encodings, ignored, reads, rule_advice
from lore_ls.workspace.places import capture_anchor, capture_places, find_common_folder, to_stored
from lore_ls.workspace.records import Written
from lore_ls.workspace.workspace import Workspace, operation

Option = TypeVar("Option", bound=str)

NO_RULES_IN_CLAIMS = "a claim cannot have rules; write them in a note of their own"

# A shorter line, such as `return False`, may stand once in a file by chance.
_MIN_QUOTED_CHARACTERS = 20
_CODE = re.compile(r"[=({\[]")
_CODE_SPAN = re.compile(r"`([^`\n]+)`")
# A plain word names a symbol only where it is marked as code.
_NAME = re.compile(r"(?<=`)[\w.]+(?=`)|[\w.]*\w(?=\()|[\w.]*(?:_|[a-z][A-Z]|\w\.\w)[\w.]*")


@dataclass(frozen=True)
class NewNote:
    title: str | None
    """None makes a draft: a note with its anchor and no text, which is not served until a person has filled it in."""
    body: str = ""
    type: str = "note"
    scope: str = "personal"
    claim: Claim | None = None
    id: str | None = None
    also: Sequence[Place] = ()
    """The places after the first."""
    exclude: Sequence[str] = ()
    """Globs from `Workspace.glob`, for the files to leave out of its folders and globs."""
    require: Sequence[GivenRule] = ()
    forbid: Sequence[GivenRule] = ()
    advisory: bool = False
    with_context: bool = True
    """Whether its ranges also watch the constants that they read. Otherwise they do from the first `verify`."""

    @property
    def rules(self) -> tuple[Rule, ...]:
        return (*parse_rules("require", self.require), *parse_rules("forbid", self.forbid))


def write(workspace: Workspace, place: Place, new: NewNote) -> Written:
    """Creates a note, signed by the workspace's actor."""
    title, body = scrub_for(workspace.actor, new.title), scrub_for(workspace.actor, new.body)
    remarks: list[str] = []
    file = operation(create)(workspace, place, replace(new, title=require_title(title or ""), body=body or ""), remarks)
    record = reads.get(workspace, file)
    on_lines = dict.fromkeys(one.path for one in record.places if one.line)
    misreadings = (encodings.explain_misreading(workspace, workspace.root / path) for path in on_lines)
    unshared = ignored.explain_file(workspace, file) if record.scope == "team" else None
    said = tuple(filter(None, (*misreadings, *remarks, unshared)))
    return Written(record, (title, body) != (new.title, new.body), said)


@operation
def check_new(snap: Snapshot, place: Place, new: NewNote) -> None:
    """Raises what a write would, so that nobody types a note for a place that is not there or a rule that fails."""
    rule_advice.try_new_rules(snap, new.rules, capture_places(snap, [place, *new.also], new.exclude))


@operation
def initialise(snap: Snapshot, folder: Path | None) -> tuple[Path, list[Path]]:
    """Gives a `.lore/` to the folder, else the git root, else the opened folder. Returns it, and the new files."""
    root = folder.resolve() if folder else (not snap.roots.checkout and snap.roots.start) or snap.roots.top
    lore = snap.roots.top / snap.roots.locate(root) / LORE
    created = []
    # Git keeps no empty folder, and `.lore/` marks a root in every clone only if it holds a file.
    for file, text in ((lore / ".gitignore", "local/\n"), (lore / "notes" / ".gitkeep", "")):
        require_inside(file, snap.roots.top)
        if not os.path.exists(file):
            store.put(file, text.encode())
            created.append(file)
    snap.index.note_folders.expire()
    return root, created


def create(snap: Snapshot, place: Place, new: NewNote, remarks: list[str] | None = None) -> Path:
    """Stores a new note and returns its file. Leaves in `remarks` what the writer should be told of its rules.

    A claim has no author: its citations say who spoke.
    """
    if new.claim and new.rules:
        raise LoreError(NO_RULES_IN_CLAIMS)
    type, scope = require_choice(NOTE_TYPES, new.type, "type"), require_choice(SCOPES, new.scope, "scope")
    if scope == "user":
        if place != Place(snap.roots.locate(snap.roots.root), is_folder=place.is_folder) or new.also or new.exclude:
            raise LoreError("a user note holds in every repository, so it has no place in this one; give the path '.'")
        place = Place()
    anchors = capture_places(snap, [place, *new.also], new.exclude, new.with_context)
    common = find_common_folder(one.path for one in anchors)
    base = ROOT if scope == "user" else snap.index.note_folders.base_for(common)
    first, *also = (to_stored(anchor, base) for anchor in anchors)
    note = Note(
        id=new.id or new_id(),
        title=new.title or "",
        body=new.body.strip(),
        place=first.bare(),
        type=type,
        author=None if new.claim else signature(snap),
        created=today(),
        anchor=first.anchor,
        range_anchor=first.range_anchor,
        also=tuple(also),
        is_draft=new.title is None,
        claim=new.claim,
        rules=new.rules,
        advisory=new.advisory,
    )
    said = rule_advice.try_new_rules(snap, note.rules, anchors)
    if remarks is not None:
        remarks[:] = [*said, *rule_advice.suggest(snap, note, anchors)]
    return store_note(snap, note, scope, base)


def store_note(snap: Snapshot, note: Note, scope: Scope, base: RepoPath) -> Path:
    """Writes the note to a new file, whose name is unique across scopes so that sharing it never renames it."""
    data, name = dump_note(note), note.title or note.place.symbol or Path(join(base, note.place.path)).name
    siblings = [snap.roots.folder_for(other, base).folder for other in ("team", "personal")]
    return store.create(prepare_folder(snap, scope, base).folder, name, data, avoid=siblings)


def prepare_folder(snap: Snapshot, scope: Scope, base: RepoPath) -> NoteFolder:
    """Returns the folder for new notes of a scope. Git is made to ignore a personal one before anything is in it."""
    folder = snap.roots.folder_for(scope, base)
    require_inside(folder.folder, folder.within)
    if scope == "personal":
        store.ignore_in_git(folder.folder)
    return folder


def ensure_own_file(snap: Snapshot, entry: NoteEntry) -> NoteEntry:
    """Returns the entry, after copying a crewlore claim to a note file: crewlore's file is never rewritten."""
    if not entry.is_crewlore:
        return entry
    note = entry.note
    if entry.placed and entry.placed.placement == "path" and is_within(entry.placed.path, entry.base):
        note = replace(note, place=replace(note.place, path=relative_to(entry.placed.path, entry.base)))
    file = store_note(snap, anchor_crewlore_claim(snap, note, entry.base, [note.place.path]), "team", entry.base)
    snap.index.note_folders.load_now(snap.catalogue, snap.roots.folder_for("team", entry.base), [file.name])
    if adopted := snap.catalogue.entry_at_file(file):
        return adopted
    raise LoreError(f"{file} has just been moved by someone else; look at it and try again")


def anchor_crewlore_claim(snap: Snapshot, note: Note, base: RepoPath, files: Sequence[RepoPath]) -> Note:
    """Anchors a crewlore claim on the code that it quotes or names in these files, or else on its path."""
    sources = [source for file in files if (source := snap.files.source(join(base, file)))]
    path, line = next(_find_named_places(note, sources), (join(base, note.place.path), None))
    if path == base or not snap.files.kind(path):
        return note
    anchor = capture_anchor(snap, Place(path, line) if line else replace(note.place, path=path))
    return replace(note, place=anchor.relative_to(base), anchor=dump_anchor(anchor))


def require_choice(choices: Sequence[Option], given: str, what: str) -> Option:
    for choice in choices:
        if choice == given.strip().lower():
            return choice
    raise LoreError(f"there is no {what} {given!r}; use one of {', '.join(choices)}")


def require_title(title: str) -> str:
    if not title.split():
        raise LoreError("the title is empty; give the note a few words that say what it is about")
    return " ".join(title.split())


def scrub_for(actor: Actor, text: str | None) -> str | None:
    """Takes secrets out of an agent's text. A person's is stored as typed."""
    if not (text and actor.is_agent):
        return text
    from lore_ls.text.scrub import scrub  # slow to import, and an editor never needs it

    return scrub(text)


def signature(snap: Snapshot) -> str | None:
    """Returns the name that the actor's notes and confirmations carry."""
    return name_agent(snap.actor.name) if snap.actor.is_agent else snap.git.user_name()


def sign_today(snap: Snapshot) -> str:
    name = signature(snap)
    return f"{today()} by {name}" if name else today()


def _find_named_places(note: Note, sources: Sequence[Source]) -> Iterator[tuple[RepoPath, int | None]]:
    """Yields the quoted code that occurs once in the files, then each named symbol that they declare once."""
    claim = note.claim or Claim()
    quotes = [citation.quote for citation in claim.citations]
    for text in (text for quote in quotes for text in (*quote.split("\n"), *_CODE_SPAN.findall(quote))):
        code = _unspace(text.strip().lstrip("+-"))
        if len(code) >= _MIN_QUOTED_CHARACTERS and _CODE.search(code):
            found = [(one.path, n) for one in sources for n, line in enumerate(one.lines, 1) if _unspace(line) == code]
            yield from found if len(found) == 1 else []
    # The topic names what the claim is about, where the statement also names things in passing.
    for name in _NAME.findall(" ".join([*claim.cues, join_statement(note.title, note.body)])):
        found = [(one.path, symbol.line) for one in sources for symbol in one.outline.find(name.strip("."))]
        yield from found if len(found) == 1 else []


def _unspace(text: str) -> str:
    return "".join(text.split())
