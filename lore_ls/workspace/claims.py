"""Lists, creates, amends and reviews claims."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lore_ls.anchor.line_table import cut_snippet
from lore_ls.disk.files import sample_lines
from lore_ls.errors import LoreError
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.placements import refresh
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes.claim import Citation, Claim, Correction, join_statement, label_title, split_statement
from lore_ls.notes.claim_keys import dump_claim
from lore_ls.notes.model import Scope
from lore_ls.notes.reader import parse_note_file
from lore_ls.sessions import claim_usage
from lore_ls.sessions.store import Store
from lore_ls.sessions.times import today
from lore_ls.sessions.tombstones import read_tombstones
from lore_ls.text.paths import join
from lore_ls.text.place import Place
from lore_ls.text.scrub import scrub
from lore_ls.workspace import reads, writes
from lore_ls.workspace.edits import NoteRef, edit_operation, read_unchanged, rewrite
from lore_ls.workspace.permissions import require_permission
from lore_ls.workspace.records import VERDICTS, Record, needs_review
from lore_ls.workspace.workspace import Workspace, operation

# crewlore's limit. A correction is shown wherever its claim is.
_CORRECTION_CHARACTERS = 500


@dataclass(frozen=True)
class Tombstone:
    id: str
    statement: str
    claim: Claim
    """Its category, adoption, action and cues, and what `scan` made it from."""
    path: str
    """The path, formatted as a record's is."""
    symbol: str | None
    scope: Scope


@operation
def list_all(snap: Snapshot) -> list[Record]:
    """Returns the claims of all scopes, oldest first, including resolved and lost ones."""
    refresh(snap)
    entries = snap.catalogue.claim_entries()
    entries.sort(key=lambda entry: (entry.note.created or "", entry.file, entry.note.id))
    return reads.make_records(snap, entries)


def list_awaiting_review(workspace: Workspace, path: Path | None = None) -> list[Record]:
    """Returns the open claims that are unreviewed or in conflict, the withheld ones first."""
    found = [record for record in reads.list_records(workspace, path) if needs_review(record)]
    return sorted(found, key=lambda one: (not (one.claim and one.claim.is_withheld), one.path, one.line or 0))


@operation
def list_tombstones(snap: Snapshot) -> list[Tombstone]:
    """Returns the forgotten claims: the team's, this project's personal ones and the user's."""
    found = read_tombstones(snap.roots, snap.index.note_folders.all())
    return [
        Tombstone(
            note.id,
            join_statement(note.title, note.body),
            note.claim or Claim(),
            snap.roots.display_path(join(base, note.place.path), note.place.is_folder),
            note.place.symbol,
            scope,
        )
        for note, base, scope in found
    ]


@edit_operation
def add(
    snap: Snapshot, place: Place, statement: str, claim: Claim, scope: str = "personal", id: str | None = None
) -> Path:
    title, body = split_statement(writes.require_title(statement), claim.adoption)
    return writes.create(snap, place, writes.NewNote(title, body, scope=scope, claim=claim, id=id))


def add_many(
    workspace: Workspace, news: Sequence[tuple[Place, writes.NewNote]], advance: Callable[[int, int], object]
) -> list[Record]:
    """Stores the claims, with one pass over the repository for the anchors of them all."""

    def create_all(snap: Snapshot) -> list[Path]:
        places = (place for first, new in news for place in (first, *new.also))
        sources = ((snap.files.source(place.path), place.line) for place in places)
        lines = ([cut_snippet(one.line(line))] if line else sample_lines(one) for one, line in sources if one)
        snap.disk.find_files_with_lines({line for some in lines for line in some})
        files: list[Path] = []
        for place, new in news:
            advance(len(files), len(news))
            files.append(writes.create(snap, place, new))
        return files

    files = operation(create_all)(workspace)
    workspace.expire_notes()
    with workspace.shared_snapshot():
        return [reads.get(workspace, file) for file in files]


@edit_operation
def amend(snap: Snapshot, reference: NoteRef, *, citations: Iterable[Citation] = (), cues: Iterable[str] = ()) -> Path:
    """Adds the citations and cues that the claim lacks. With nothing new, its file is not touched."""
    entry = reads.find_note(snap, reference)[0]
    claim = _require_claim(entry)
    cited = {_citation_key(one): one for one in claim.citations}
    for one in citations:
        cited.setdefault(_citation_key(one), replace(one, added=today()))
    amended = replace(claim, citations=tuple(cited.values()), cues=_union(claim.cues, cues))
    return entry.file if amended == claim else _store_claim(snap, entry, amended)


@edit_operation
def accept(snap: Snapshot, reference: NoteRef) -> Path:
    entry = reads.find_note(snap, reference)[0]
    if _require_claim(entry).accepted:
        return entry.file
    return rewrite(snap, entry, {"accepted": writes.sign_today(snap)})


@edit_operation
def reword(snap: Snapshot, reference: NoteRef, title: str, body: str, action: str) -> Path:
    entry = reads.find_note(snap, reference)[0]
    title, body, action = (writes.scrub_for(snap.actor, text) or "" for text in (title, body, action))
    title = label_title(writes.require_title(title), _require_claim(entry).adoption)
    return rewrite(snap, entry, {"action": " ".join(action.split())}, title=title, body=body)


@edit_operation
def settle(snap: Snapshot, reference: NoteRef, both: bool = False) -> Path:
    """Accepts the claim and resolves those that it conflicts with; with `both`, only ends the conflict."""
    entry = reads.find_note(snap, reference)[0]
    id, claim = entry.note.id, _require_claim(entry)
    rivals = snap.catalogue.rival_entries(id, claim.conflicts) if entry.note.status == "open" else []
    if not rivals:
        raise LoreError(f"{id} is in no conflict; `lore-ls check` lists the claims that are")
    ids = [rival.note.id for rival in rivals]
    for rival in rivals:
        theirs = _require_claim(rival)
        if not both:
            rewrite(snap, rival, {"status": "resolved"})
        elif id in theirs.conflicts:
            others = tuple(one for one in theirs.conflicts if one != id)
            _store_claim(snap, rival, replace(theirs, conflicts=others))
    if both:
        settled = replace(claim, conflicts=tuple(one for one in claim.conflicts if one not in ids))
    else:
        settled = replace(
            claim, supersedes=_union(claim.supersedes, ids), accepted=claim.accepted or writes.sign_today(snap)
        )
    return entry.file if settled == claim else _store_claim(snap, entry, settled)


@edit_operation
def give_feedback(snap: Snapshot, reference: NoteRef, verdict: str, correction: str | None = None) -> Path:
    """Records a verdict. A correction goes into the claim's file; the others are counted for this user alone."""
    entry = reads.find_note(snap, reference)[0]
    claim, verdict = _require_claim(entry), writes.require_choice(VERDICTS, verdict, "verdict")
    text = " ".join((correction or "").split())
    if verdict != "corrected":
        if text:
            raise LoreError("a correction goes with the verdict corrected; give that, or leave the text out")
        with Store().writing() as db:
            claim_usage.count_verdict(
                db.connection, entry.note.id, "influential" if verdict == "influential" else "overridden"
            )
        return entry.file
    if not 0 < len(text) <= _CORRECTION_CHARACTERS:
        raise LoreError(f"a correction must say what is right, in 1 to {_CORRECTION_CHARACTERS} characters")
    text = scrub(text)
    if any(one.text == text for one in claim.corrections):
        return entry.file
    corrections = (*claim.corrections, Correction(text, writes.signature(snap), today()))
    return _store_claim(snap, require_permission(snap, entry), replace(claim, corrections=corrections))


def _require_claim(entry: NoteEntry) -> Claim:
    if entry.note.claim is None:
        id = entry.note.id
        raise LoreError(f"{id} is a note, and this is only for claims; edit, resolve or forget the note instead")
    return entry.note.claim


def _store_claim(snap: Snapshot, entry: NoteEntry, claim: Claim) -> Path:
    entry = writes.ensure_own_file(snap, entry)
    stored = parse_note_file(read_unchanged(entry), entry.file.name).frontmatter.entries
    return rewrite(snap, entry, dump_claim(claim, stored))


def _union(known: Iterable[str], more: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*known, *filter(str.strip, more)]))


def _citation_key(citation: Citation) -> tuple[object, ...]:
    return citation.source, citation.origin, citation.login, citation.quote
