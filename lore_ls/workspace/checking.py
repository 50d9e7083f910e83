"""The gate: which notes need attention, and which of that the changes since a commit caused."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from lore_ls.anchor.freshness import fingerprint
from lore_ls.anchor.model import Files, Placed
from lore_ls.errors import LoreError
from lore_ls.index.catalogue import Entry
from lore_ls.notes.model import BINDING_TYPES, Note
from lore_ls.notes.store import read_file
from lore_ls.text.paths import ROOT, RepoPath, overlaps, parent
from lore_ls.workspace.anchor_conflicts import anchor_conflicts
from lore_ls.workspace.files import CommitFiles
from lore_ls.workspace.moment import Moment, operation
from lore_ls.workspace.origins import anchor_of
from lore_ls.workspace.placing import record
from lore_ls.workspace.reading import placed_around
from lore_ls.workspace.records import Finding, Record, Rival, is_binding, noun
from lore_ls.workspace.resolving import place_in
from lore_ls.workspace.roots import LORE

ADVICE = {"lost": " Reattach, resolve or forget it.", "changed": " If it still holds, verify it."}
"""What a finding's message ends with, by its rule."""


@dataclass(frozen=True)
class Report:
    findings: tuple[Finding, ...]
    """Errors, conflicts, and with `since` notices of the instructions that were removed or confirmed anew."""
    minor: tuple[Finding, ...]
    """What needs attention but does not fail the gate: other changed notes, lost or invalid personal ones."""
    checked: int
    is_since_commit: bool
    """Whether it holds only what the changes since a commit caused."""

    @property
    def fails(self) -> bool:
        return any(finding.level == "error" for finding in self.findings)


@operation
def check(now: Moment, paths: Sequence[str | Path] = (), since: str | None = None, strict: bool = False) -> Report:
    """`since` counts from where HEAD parted from that revision, as a pull request does, up to the working files."""
    workspace = now.workspace
    targets = [workspace.locate(path) for path in paths or [workspace.root]]
    # Before the first commit, as in its pre-commit hook, everything is new.
    base = _base(now, since) if since and (since != "HEAD" or now.git.head) else None
    then = _notes_at(now, base) if base else {}
    around = placed_around(now, targets, or_from=True)
    found = [(entry, placed) for entry, placed in around if entry.scope != "user" or entry.note.claim]
    every = list(_invalid(now, base, targets))
    conflicts: dict[frozenset[str], Finding] = {}
    for entry, placed in found:
        current = record(now, entry, placed)
        if entry.scope == "team":
            # The gate gives the same answer on every machine, whatever this one has retired.
            current = replace(current, status=entry.note.status)
        if entry.is_row and base:
            continue
        if (finding := _attention(current, placed, strict)) and (not base or _is_new(now, base, then, entry, placed)):
            every.append(replace(finding, level="notice") if entry.is_row else finding)
        for rival in current.standing.rivals if current.standing and current.status == "open" else ():
            pair = frozenset((current.id, rival.id))
            is_teams = current.scope == rival.scope == "team" and not entry.is_row
            if not base or (is_teams and not all(id in then and then[id].note.status == "open" for id in pair)):
                conflicts.setdefault(pair, _conflict(current, rival, is_teams or strict))
    every += [finding for finding in conflicts.values() if finding.level == "error"]
    every.sort(key=lambda finding: (finding.path, finding.line or 0, finding.file))
    errors = [finding for finding in every if finding.level == "error"]
    notices = [*(one for one in conflicts.values() if one.level == "notice"), *_notices(now, then.values(), targets)]
    minor = tuple(finding for finding in every if finding.level != "error")
    return Report((*errors, *notices), minor, len(found), base is not None)


def _attention(current: Record, placed: Placed, strict: bool) -> Finding | None:
    rule: Literal["lost", "changed"]
    if current.status == "resolved":
        return None
    if current.placement == "lost":
        rule, fails = "lost", current.scope == "team"
        message = f"this {noun(current)} is lost: {placed.how}."
    elif current.freshness == "changed":
        rule, fails = "changed", strict or is_binding(current)
        what = "the noted line is gone" if current.placement == "symbol" else "the noted code has changed"
        since = "last verified" if current.verified else "written"
        message = f"{what} since this {noun(current)} was {since}."
    else:
        return None
    level: Literal["error", "notice"] = "error" if fails else "notice"
    message = f"{current.title}: {message}{ADVICE[rule]}"
    return Finding(rule, current.id, current.file, current.path, current.line, message, level)


def _conflict(current: Record, rival: Rival, fails: bool) -> Finding:
    message = (
        f"“{current.title}” conflicts with {rival.id}, “{rival.title}”. Keep one with `lore-ls settle {current.id}`"
        f" or `lore-ls settle {rival.id}`, or add --both if they agree."
    )
    level: Literal["error", "notice"] = "error" if fails else "notice"
    return Finding("conflict", current.id, current.file, current.path, current.line, message, level)


def _invalid(now: Moment, base: CommitFiles | None, targets: list[RepoPath]) -> Iterator[Finding]:
    """An invalid note may be about any path, so each `.lore/` that covers a target counts."""
    workspace, conflicts = now.workspace, anchor_conflicts(now)
    bases = {folder.folder: folder.base for folder in workspace.note_folders.all()}
    for problem in now.catalogue.problems():
        if not overlaps(bases.get(problem.file.parent, ROOT), targets):
            continue
        if base and (problem.scope != "team" or _is_as_committed(now, base, problem.file)):
            continue
        file, sides = workspace.shown_file(problem.file), conflicts.get(problem.file)
        cause = f"two branches changed this note's anchor; settle it with `lore-ls verify {file}`" if sides else None
        level: Literal["error", "notice"] = "error" if problem.scope == "team" else "notice"
        note_id = sides[0][0].note.id if sides else None
        yield Finding("invalid", note_id, file, file, problem.line, cause or problem.cause, level)


def _is_as_committed(now: Moment, base: CommitFiles, file: Path) -> bool:
    top = now.workspace.roots.top
    committed = now.git.blob(f"{base.commit}:{file.relative_to(top).as_posix()}")
    try:
        data = read_file(file, top)
    except LoreError:
        return committed is not None
    return committed in (data, data.replace(b"\r\n", b"\n"))


def _base(now: Moment, since: str) -> CommitFiles:
    commit, head = now.git.commit(since), now.git.head
    if head is None and now.workspace.roots.checkout and not now.git.is_usable():
        raise LoreError(f"comparing with {since!r} needs git, which does not run here; see that `git status` works")
    if commit is None or head is None:
        raise LoreError(f"git knows no revision {since!r} here; name a commit or branch, or fetch it first")
    fork, checkout = now.git.merge_base(commit, head), now.workspace.roots.checkout
    if fork is None and checkout and checkout.shallow_edge():
        # Comparing with the revision itself would blame this branch for all that the other has done since.
        raise LoreError(f"this shallow clone lacks the commit where HEAD left {since!r}; run `git fetch --unshallow`")
    base = now.history.at(fork or commit)
    assert base
    return base


def _notes_at(now: Moment, base: CommitFiles) -> dict[str, Entry]:
    """The team's notes in a commit, by id."""
    top, entries = now.workspace.roots.top, {}
    for path in now.git.files_at(base.commit, with_notes=True):
        is_note = f"/{parent(path)}".endswith(f"/{LORE}/notes") and path.lower().endswith(".md")
        if is_note and (note := now.history.note_at(base.commit, top / path)) and not note.is_draft:
            entries[note.id] = Entry(top / path, "team", parent(parent(parent(path))), "", note, None)
    return entries


def _is_new(now: Moment, base: CommitFiles, then: dict[str, Entry], entry: Entry, placed: Placed) -> bool:
    """Whether the note's trouble is not just what it already had in `base`."""
    if entry.scope == "team":
        before = then.get(entry.note.id)
        if before is None or _terms(before.note) != _terms(entry.note):
            return True
    was = place_in(now, base, entry)
    if entry.scope != "team" and was.freshness != "fresh":
        # A personal note may be younger than `base`, and then that commit says nothing about it.
        written = now.git.commit(anchor_of(entry.note, entry.base).commit or "HEAD")
        if written and now.git.merge_base(written, base.commit) == base.commit:
            return True
    return _state(base, was) != _state(now.files, placed)


def _terms(note: Note) -> tuple[object, ...]:
    return (note.path, note.snippet, note.anchor, note.type, note.status)


def _state(files: Files, placed: Placed) -> tuple[str, str | None]:
    source = files.source(placed.path) if placed.placement == "line" else None
    return placed.placement, fingerprint(source, placed.line) if source and placed.line else None


def _notices(now: Moment, then: Iterable[Entry], targets: list[RepoPath]) -> Iterator[Finding]:
    """A change can pass the gate by dropping or confirming an instruction, so a reviewer should see those."""
    for before in then:
        old = before.note
        if old.type not in BINDING_TYPES or old.status != "open" or not overlaps(before.home, targets):
            continue
        file = now.workspace.shown_file(before.file)
        path = now.workspace.shown(before.home, old.is_folder)
        notice = Finding("lost", old.id, file, path, None, "", "notice")
        after = next((one for one in now.catalogue.with_id(old.id) if one.scope == "team"), None)
        if after is None:
            if not any(problem.file == before.file for problem in now.catalogue.problems()):
                yield replace(notice, message=f"{old.title}: this {old.type} was removed.")
            continue
        if after.placed:
            current = record(now, after, after.placed)
            notice = replace(notice, file=current.file, path=current.path, line=current.line)
        if after.note.status != "open" or after.note.type not in BINDING_TYPES:
            how = "resolved" if after.note.status != "open" else f"made a {after.note.type}"
            yield replace(notice, message=f"{old.title}: this {old.type} was removed: it was {how}.")
        elif after.note.verified != old.verified or _fingerprint(now, after) != _fingerprint(now, before):
            when = f" ({after.note.verified})" if after.note.verified else ""
            yield replace(notice, rule="changed", message=f"{old.title}: this {old.type} was re-verified{when}.")


def _fingerprint(now: Moment, entry: Entry) -> str | None:
    anchor = anchor_of(entry.note, entry.base)
    return anchor.fingerprint or now.history.origin(entry, anchor)[0].fingerprint
