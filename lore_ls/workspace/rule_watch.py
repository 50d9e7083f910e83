"""Which violations have appeared between two hook calls.

Each call leaves a `Checkpoint`. It lists only the violations that a commit, the *base*, does not have, so that no call
runs the rules on more than the uncommitted files. While its token holds, nothing that is slow to import is needed, so
those imports stand in the functions that use them.
"""

import os
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from lore_ls.anchor.model import Files
from lore_ls.frozen import frozen, replace
from lore_ls.index.snapshot import Snapshot
from lore_ls.text.hashes import hash_repr
from lore_ls.text.paths import ROOT, RepoPath, is_within, relative_to
from lore_ls.text.rule import Rule
from lore_ls.workspace.rule_files import compute_rules_token, find_inner_repository
from lore_ls.workspace.rule_records import Violation
from lore_ls.workspace.workspace import operation

if TYPE_CHECKING:
    from lore_ls.workspace.rule_pairs import Trace


class _Known(NamedTuple):
    """A violation at a checkpoint. The hook stores it as a JSON array, so the order is fixed."""

    key: str
    rule: str
    state: str
    trace: Sequence[Any] | None
    """A `Trace`, for a match."""


class Checkpoint(NamedTuple):
    """The state at one hook call, stored likewise."""

    token: str
    head: str | None
    base: str | None
    rules: Sequence[str]
    inner: Sequence[RepoPath]
    """The files in submodules that were edited."""
    known: Sequence[Sequence[Any]]


@frozen
class RuleWatch:
    checkpoint: Sequence[Any] | None
    """Plain data, to pass to the next call. None if there are no rules."""
    added: Sequence[Violation] = ()
    standing: Sequence[Violation] = ()
    """Those that were asked about and are still there, with no comment to allow them."""


@operation
def watch_rules(
    snap: Snapshot, stored: Sequence[Any] | None, edited: Sequence[Path] = (), recall: Collection[str] = ()
) -> RuleWatch:
    """Finds the violations that are new since `stored` or, without it, the uncommitted ones in `edited`.

    From one checkpoint to the next a violation keeps its `key`, also when it is moved or edited. `recall` takes such.
    """
    if not snap.catalogue.has_rules():
        return RuleWatch(None)
    earlier, paths = Checkpoint(*stored) if stored else None, list(map(snap.roots.locate, edited))
    inner = sorted({*(earlier.inner if earlier else ()), *(one for one in paths if find_inner_repository(snap, one))})
    token, head = compute_rules_token(snap, inner), snap.listing.head
    if (
        earlier
        and (earlier.token, earlier.head) == (token, head)
        and not any(one[0] in recall for one in earlier.known)
    ):
        return RuleWatch(stored)
    # What the agent commits is still its own, but not what a pull or a switch brings.
    base = earlier.base if earlier and _has_only_committed(snap, earlier.head) else head
    found = _find_since(snap, base, inner)
    before = [_Known(*one) for one in earlier.known] if earlier else []
    known, is_known = _identify(snap, found, before)
    # After a reset, HEAD lacks what was committed before.
    is_reset = earlier is not None and earlier.base != base and not all(is_known)
    uncommitted = set(map(_locate, _find_since(snap, earlier.base, inner) if earlier and is_reset else found))
    added, standing = [], []
    for one, now, is_old in zip(found, known, is_known, strict=True):
        is_watched = earlier or any(is_within(snap.roots.locate(snap.roots.root / one.path), path) for path in paths)
        was_in_force = (earlier and now.rule in earlier.rules) or not _predates_its_note(snap, one)
        if is_watched and was_in_force and not is_old and _locate(one) in uncommitted:
            added.append(replace(one, key=now.key))
        if now.key in recall and one.state != "allowed":
            standing.append(replace(one, key=now.key))
    notes = (entry.note for entry in snap.catalogue.entries_with_rules())
    rules = sorted({_name_rule(note.id, rule) for note in notes for rule in note.rules})
    return RuleWatch(Checkpoint(token, head, base, rules, inner, known), added, standing)


def _find_since(snap: Snapshot, commit: str | None, inner: Sequence[RepoPath]) -> list[Violation]:
    from lore_ls.workspace.violations import find_violations

    found = find_violations(snap, [ROOT], snap.history.files_at(commit))
    return found + find_violations(snap, inner, _read_committed(snap, inner)) if inner else found


def _read_committed(snap: Snapshot, inner: Sequence[RepoPath]) -> Files:
    """Returns today's files, but for these in submodules, which are as their own HEAD has them."""
    from lore_ls.disk.files import BufferedFiles
    from lore_ls.git.commands import Git
    from lore_ls.syntax.source import Source
    from lore_ls.text.encoding import decode_source

    sources = {}
    for path in inner:
        if root := find_inner_repository(snap, path):
            with closing(Git(snap.roots.top / root)) as git:
                data = git.read_blob(f"HEAD:{relative_to(path, root)}") or b""
            sources[path] = Source(path, decode_source(data, snap.listing.encoding) or "")
    return BufferedFiles(snap.disk, sources)


def _identify(snap: Snapshot, found: Sequence[Violation], before: Sequence[_Known]) -> tuple[list[_Known], list[bool]]:
    """Gives each violation the key that it had before, or a new one. Also says which were there, in the same state."""
    from lore_ls.workspace.rule_pairs import Trace, pair_with_remembered

    now = [_Known(one.key, _name_rule(one.record.id, one.rule), one.state, _trace(snap, one)) for one in found]
    lacks = {one.key: one for one in before if one.trace is None}
    was = {index: lacks[one.key] for index, one in enumerate(now) if one.key in lacks}
    for rule in {one.rule for one in now}:
        old = [(one, Trace(*one.trace)) for one in before if one.rule == rule and one.trace]
        new = [(index, Trace(*one.trace)) for index, one in enumerate(now) if one.rule == rule and one.trace]
        pairs = pair_with_remembered([trace for _, trace in old], [trace for _, trace in new], snap.files)
        was |= {new[mine][0]: old[theirs][0] for mine, theirs in pairs.items()}
    taken = {one.key for one in before}
    for index, one in enumerate(now):
        key = was[index].key if index in was else one.key
        while index not in was and key in taken:
            key = hash_repr(key, len(key))
        taken.add(key)
        now[index] = one._replace(key=key)
    return now, [index in was and was[index].state == one.state for index, one in enumerate(now)]


def _trace(snap: Snapshot, one: Violation) -> "Trace | None":
    from lore_ls.rules.matching import Match
    from lore_ls.workspace.rule_pairs import trace

    if one.line is None or one.end_line is None or one.end_column is None:
        return None
    path = snap.roots.locate(snap.roots.root / one.path)
    return trace(path, Match(one.line, one.column, one.end_line, one.end_column), snap.files)


def _has_only_committed(snap: Snapshot, since: str | None) -> bool:
    """Whether HEAD has moved from there by nothing but `git commit`, as far as the reflog tells."""
    if since == snap.listing.head:
        return True
    with suppress(OSError):
        log = (snap.roots.checkout.git_folder / "logs/HEAD").read_bytes() if snap.roots.checkout else b""
        for row in reversed(log.decode(errors="replace").splitlines()):
            if not row.partition("\t")[2].startswith(("commit:", "commit (amend):", "commit (initial):")):
                break
            if row.startswith(since or "0" * 40):
                return True
    return False


def _predates_its_note(snap: Snapshot, one: Violation) -> bool:
    """Whether a match stood in its file before its note was last written."""
    with suppress(OSError):
        code, note = (os.stat(snap.roots.root / path).st_mtime_ns for path in (one.path, one.record.file_on_disk))
        return one.state in ("matched", "allowed") and code < note
    return False


def _name_rule(id: str, rule: Rule) -> str:
    return hash_repr((id, rule.kind, rule.text), 8)


def _locate(one: Violation) -> tuple[object, ...]:
    return one.record.file, one.rule, one.path, one.line, one.column
