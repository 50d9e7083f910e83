"""Checks which notes need attention, and which of that the changes since a commit caused."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from lore_ls.actor import Actor
from lore_ls.anchor.freshness import compute_fingerprint
from lore_ls.anchor.model import Files, Placed
from lore_ls.disk.files import CommitFiles
from lore_ls.disk.roots import LORE
from lore_ls.errors import LoreError
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.history import anchor_of
from lore_ls.index.path_filter import PathFilter
from lore_ls.index.placements import notes_applying_to
from lore_ls.index.placer import place_in
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes.model import BINDING_TYPES, Note
from lore_ls.notes.store import read_file
from lore_ls.text.paths import ROOT, parent
from lore_ls.workspace import records
from lore_ls.workspace.edits import find_anchor_conflicts
from lore_ls.workspace.reads import make_record
from lore_ls.workspace.records import ADVICE, ASK_USER, CheckReport, Finding, Record, Rival
from lore_ls.workspace.workspace import operation


@operation
def check(
    snap: Snapshot, paths: Sequence[str | Path] = (), since: str | None = None, strict: bool = False
) -> CheckReport:
    """Reports on the notes at the paths. `since` compares the working files with where HEAD left that revision."""
    targets = [snap.roots.locate(path) for path in paths or [snap.roots.root]]
    wanted = PathFilter(targets, and_inside=True)
    # Before the first commit, as in its pre-commit hook, everything is new.
    base = _find_base(snap, since) if since and (since != "HEAD" or snap.git.head) else None
    then = _read_notes_at(snap, base) if base else {}
    around = notes_applying_to(snap, targets, and_inside=True, and_moved_away=True)
    found = [(entry, placed) for entry, placed in around if entry.scope != "user" or entry.note.claim]
    findings = list(_report_invalid_files(snap, base, wanted))
    conflicts: dict[frozenset[str], Finding] = {}
    for entry, placed in found:
        current = make_record(snap, entry, placed)
        if entry.scope == "team":
            # The check gives the same answer on every machine, whatever this one has retired.
            current = replace(current, status=entry.note.status)
        if entry.is_crewlore and base:
            continue
        finding = _report_alarm(snap.actor, current, placed, strict)
        if finding and (not base or _is_new_trouble(snap, base, then, entry, placed)):
            findings.append(replace(finding, level="notice") if entry.is_crewlore else finding)
        for rival in current.standing.rivals if current.standing and current.status == "open" else ():
            pair = frozenset((current.id, rival.id))
            is_teams = current.scope == rival.scope == "team" and not entry.is_crewlore
            if not base or (is_teams and not all(id in then and then[id].note.status == "open" for id in pair)):
                conflicts.setdefault(pair, _report_conflict(current, rival, is_teams or strict))
    findings += [finding for finding in conflicts.values() if finding.level == "error"]
    findings.sort(key=lambda finding: (finding.path, finding.line or 0, finding.file))
    errors = [finding for finding in findings if finding.level == "error"]
    notices = [one for one in conflicts.values() if one.level == "notice"]
    notices += _report_dropped_or_verified(snap, then.values(), wanted)
    minor = tuple(finding for finding in findings if finding.level != "error")
    return CheckReport((*errors, *notices), minor, len(found), base is not None)


def _report_alarm(actor: Actor, current: Record, placed: Placed, strict: bool) -> Finding | None:
    if (rule := current.alarm) is None:
        return None
    noun = records.noun(current)
    if rule == "lost":
        fails, message = current.scope == "team", f"this {noun} is lost: {placed.how}."
    else:
        what = "the noted line is gone" if current.trouble == "line-gone" else "the noted code has changed"
        since = "last verified" if current.verified else "written"
        fails, message = strict or records.is_binding(current), f"{what} since this {noun} was {since}."
    advice = ASK_USER if actor.is_agent and records.is_team_rule(current) else ADVICE[rule]
    message = f"{current.title}: {message}{advice}"
    return Finding(rule, current.id, current.file, current.path, current.line, message, "error" if fails else "notice")


def _report_conflict(current: Record, rival: Rival, fails: bool) -> Finding:
    message = (
        f"“{current.title}” conflicts with {rival.id}, “{rival.title}”. Keep one with `lore-ls settle {current.id}`"
        f" or `lore-ls settle {rival.id}`, or add --both if they agree."
    )
    level: Literal["error", "notice"] = "error" if fails else "notice"
    return Finding("conflict", current.id, current.file, current.path, current.line, message, level)


def _report_invalid_files(snap: Snapshot, base: CommitFiles | None, wanted: PathFilter) -> Iterator[Finding]:
    """Reports the invalid files of each `.lore/` that covers a target, since they may be about any path."""
    conflicts = find_anchor_conflicts(snap)
    bases = {folder.folder: folder.base for folder in snap.index.note_folders.all()}
    for problem in snap.catalogue.load_errors():
        if not wanted.matches(bases.get(problem.file.parent, ROOT)):
            continue
        if base and (problem.scope != "team" or _is_as_committed(snap, base, problem.file)):
            continue
        file, sides = snap.roots.display_file(problem.file), conflicts.get(problem.file)
        cause = f"two branches changed this note's anchor; settle it with `lore-ls verify {file}`" if sides else None
        level: Literal["error", "notice"] = "error" if problem.scope == "team" else "notice"
        note_id = sides[0][0].note.id if sides else None
        yield Finding("invalid", note_id, file, file, problem.line, cause or problem.cause, level)


def _is_as_committed(snap: Snapshot, base: CommitFiles, file: Path) -> bool:
    top = snap.roots.top
    committed = snap.git.read_blob(f"{base.commit}:{file.relative_to(top).as_posix()}")
    try:
        data = read_file(file, top)
    except LoreError:
        return committed is not None
    return committed in (data, data.replace(b"\r\n", b"\n"))


def _find_base(snap: Snapshot, since: str) -> CommitFiles:
    commit, head = snap.git.resolve_commit(since), snap.git.head
    if head is None and snap.roots.checkout and not snap.git.is_usable():
        raise LoreError(f"comparing with {since!r} needs git, which does not run here; see that `git status` works")
    if commit is None or head is None:
        raise LoreError(f"git knows no revision {since!r} here; name a commit or branch, or fetch it first")
    fork, checkout = snap.git.merge_base(commit, head), snap.roots.checkout
    if fork is None and checkout and checkout.shallow_boundary():
        # Comparing with the revision itself would blame this branch for all that the other has done since.
        raise LoreError(f"this shallow clone lacks the commit where HEAD left {since!r}; run `git fetch --unshallow`")
    base = snap.history.files_at(fork or commit)
    assert base
    return base


def _read_notes_at(snap: Snapshot, base: CommitFiles) -> dict[str, NoteEntry]:
    """Returns the team's notes in a commit, by id."""
    top, entries = snap.roots.top, {}
    for path in snap.git.files_at(base.commit, with_notes=True):
        is_note = f"/{parent(path)}".endswith(f"/{LORE}/notes") and path.lower().endswith(".md")
        if is_note and (note := snap.history.note_at(base.commit, top / path)) and not note.is_draft:
            entries[note.id] = NoteEntry(top / path, "team", parent(parent(parent(path))), "", note, None)
    return entries


def _is_new_trouble(
    snap: Snapshot, base: CommitFiles, then: dict[str, NoteEntry], entry: NoteEntry, placed: Placed
) -> bool:
    """Returns whether the note's trouble differs from what it already had in `base`."""
    if entry.scope == "team":
        before = then.get(entry.note.id)
        if before is None or _note_key(before.note) != _note_key(entry.note):
            return True
    was = place_in(snap, base, entry)
    if entry.scope != "team" and was.freshness != "fresh":
        # A personal note may be younger than `base`, and then that commit says nothing about it.
        written = snap.git.resolve_commit(anchor_of(entry.note, entry.base).commit or "HEAD")
        if written and snap.git.merge_base(written, base.commit) == base.commit:
            return True
    return _code_key(base, was) != _code_key(snap.files, placed)


def _note_key(note: Note) -> tuple[object, ...]:
    return (note.place.path, note.place.snippet, note.anchor, note.type, note.status)


def _code_key(files: Files, placed: Placed) -> tuple[str, str | None]:
    source = files.source(placed.path) if placed.placement == "line" else None
    return placed.placement, compute_fingerprint(source, placed.line) if source and placed.line else None


def _report_dropped_or_verified(snap: Snapshot, then: Iterable[NoteEntry], wanted: PathFilter) -> Iterator[Finding]:
    """Reports removed or re-verified instructions: a change can pass that way, so a reviewer should see them."""
    for before in then:
        old = before.note
        if old.type not in BINDING_TYPES or old.status != "open" or not wanted.matches(before.stored_path):
            continue
        file = snap.roots.display_file(before.file)
        path = snap.roots.display_path(before.stored_path, old.place.is_folder)
        notice = Finding("lost", old.id, file, path, None, "", "notice")
        after = next((one for one in snap.catalogue.entries_by_id_prefix(old.id) if one.scope == "team"), None)
        if after is None:
            if not any(problem.file == before.file for problem in snap.catalogue.load_errors()):
                yield replace(notice, message=f"{old.title}: this {old.type} was removed.")
            continue
        if after.placed:
            current = make_record(snap, after, after.placed)
            notice = replace(notice, file=current.file, path=current.path, line=current.line)
        if after.note.status != "open" or after.note.type not in BINDING_TYPES:
            how = "resolved" if after.note.status != "open" else f"made a {after.note.type}"
            yield replace(notice, message=f"{old.title}: this {old.type} was removed: it was {how}.")
        elif after.note.verified != old.verified or _find_fingerprint(snap, after) != _find_fingerprint(snap, before):
            when = f" ({after.note.verified})" if after.note.verified else ""
            yield replace(notice, rule="changed", message=f"{old.title}: this {old.type} was re-verified{when}.")


def _find_fingerprint(snap: Snapshot, entry: NoteEntry) -> str | None:
    anchor = anchor_of(entry.note, entry.base)
    return anchor.fingerprint or snap.history.find_origin(entry, anchor)[0].fingerprint
