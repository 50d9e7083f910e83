"""Scans a repository: proposes claims from all sources, stores the new ones, and counts the stale references."""

from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from filelock import FileLock, Timeout

from lore_ls import settings
from lore_ls.actor import SYSTEM
from lore_ls.compiler.merger import ClaimMerger, PlacedClaim
from lore_ls.compiler.progress import CompileProgress
from lore_ls.compiler.scan.own_files import OwnFiles
from lore_ls.compiler.scan.paragraphs import find_paragraphs
from lore_ls.compiler.scan.reverts import find_reverts
from lore_ls.compiler.scan.stages import OnStage
from lore_ls.compiler.scan.sync_groups import find_groups
from lore_ls.errors import LoreError
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes.claim import Citation, Provenance, label_title
from lore_ls.sessions.store import Store
from lore_ls.text.hashes import hash_repr
from lore_ls.workspace import claims
from lore_ls.workspace.check_records import Finding
from lore_ls.workspace.records import PlaceState, Record
from lore_ls.workspace.stale_references import check_references
from lore_ls.workspace.workspace import Workspace, operation

# A scan takes less, so whoever holds the lock for longer is stuck.
_LOCK_SECONDS = 60


@dataclass(frozen=True)
class Proposal:
    id: str | None
    """The claim's id. A dry run stores none."""
    source: str
    """That of its citations: `commit`, `comment` or `document`."""
    title: str
    body: str
    places: tuple[PlaceState, ...]
    citations: tuple[Citation, ...]


@dataclass(frozen=True)
class ScanReport:
    dry_run: bool
    proposals: tuple[Proposal, ...]
    """The new ones."""
    added: tuple[Record, ...]
    """The claims that were stored for them."""
    withheld: int
    """How many more are new, which the agent that ran this may not see."""
    merged: int
    known: int
    forgotten: int
    waiting: int
    """How many claims wait for review, from this scan or from before."""
    stale: tuple[Finding, ...]
    commits: int
    files: int
    instruction_files: int
    unchecked: tuple[str, ...]
    """What could not be looked at. Each is a sentence."""


@dataclass(frozen=True)
class _Found:
    candidates: tuple[PlacedClaim, ...]
    commits: int
    files: int
    unread: tuple[str, ...]


def scan(workspace: Workspace, dry_run: bool = False, advance: OnStage = lambda stage, done, total: None) -> ScanReport:
    """Scans the files as they are saved, in a workspace of its own, so that a server's stays free to answer."""
    workspace.roots.require_project()
    roots = workspace.roots
    # Merging must know the claims that are withheld from whoever started the scan.
    with closing(Workspace(roots, SYSTEM)) as own:
        found = _find_candidates(own, advance)
        advance("references", 0, 1)
        references = check_references(own)
        merger = ClaimMerger(own, CompileProgress(Store(roots.top), roots.main), Provenance("scan"))
        try:
            with _make_lock(workspace):
                new = merger.store_placed(found.candidates, dry_run, partial(advance, "storing"))
        except Timeout:
            raise LoreError("another lore-ls is scanning this repository; try again when it has finished") from None
        waiting = len(claims.list_awaiting_review(own))
    records: list[Record | None] = [*merger.added.values()] or [None] * len(new)
    shown = [
        pair for pair in zip(new, records, strict=True) if not (workspace.actor.is_agent and pair[0].claim.is_withheld)
    ]
    return ScanReport(
        dry_run=dry_run,
        proposals=tuple(_to_proposal(workspace, *pair) for pair in shown),
        added=tuple(record for _, record in shown if record),
        withheld=len(new) - len(shown),
        merged=merger.outcomes["merged"],
        known=merger.outcomes["known"],
        forgotten=merger.outcomes["forgotten"],
        waiting=waiting,
        stale=references.findings,
        commits=found.commits,
        files=found.files,
        instruction_files=references.instruction_files or 0,
        unchecked=(*found.unread, *references.unchecked),
    )


@operation
def _find_candidates(snap: Snapshot, advance: OnStage) -> _Found:
    files = OwnFiles(snap)
    reverts, groups = find_reverts(snap, advance), find_groups(files, advance)
    candidates = (*_join_repeats(reverts.proposals), *groups.proposals, *find_paragraphs(files, advance))
    return _Found(candidates, reverts.commits, len(files.paths), (*reverts.unread, *groups.unread))


def _join_repeats(reverts: tuple[PlacedClaim, ...]) -> list[PlacedClaim]:
    """Makes one claim of a revert that was made on several branches, or of a change that was reverted twice."""
    joined: dict[object, PlacedClaim] = {}
    for one in reverts:
        first = joined.setdefault(key := (one.title, one.places[0].path), one)
        if first is not one:
            keys = " ".join(sorted(first.claim.provenance.source_keys | one.claim.provenance.source_keys))
            cited = {citation.quote: citation for citation in (*first.claim.citations, *one.claim.citations)}
            claim = replace(first.claim, citations=tuple(cited.values()), provenance=Provenance(made_from=keys))
            joined[key] = replace(first, claim=claim)
    return list(joined.values())


def _make_lock(workspace: Workspace) -> FileLock:
    """Two scans at once would each store the same claims. Worktrees share them, so the lock is the main checkout's."""
    name = f"scan-{hash_repr(str(workspace.roots.main), 16)}.lock"
    return FileLock(settings.cache_folder() / "locks" / name, timeout=_LOCK_SECONDS)


def _to_proposal(workspace: Workspace, one: PlacedClaim, record: Record | None) -> Proposal:
    places = tuple(
        PlaceState(
            workspace.roots.display_path(at.path),
            at.line,
            at.end_line,
            at.symbol,
            "line" if at.line else "path",
            "unknown",
        )
        for at in one.places
    )
    title, citations = label_title(one.title, one.claim.adoption), one.claim.citations
    return Proposal(
        record.id if record else None,
        citations[0].source,
        title,
        one.body,
        record.places if record else places,
        citations,
    )
