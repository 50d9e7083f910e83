"""Compiling sessions and pull requests into claims.

A source is marked as done only after its claims are stored, so a run that fails or is killed loses nothing.
"""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from lore_ls import settings
from lore_ls.actor import SYSTEM
from lore_ls.compiler import from_pull_request, from_session
from lore_ls.compiler.extraction import PART_CHARACTERS, extract
from lore_ls.compiler.github import pull_requests
from lore_ls.compiler.github.gh import GitHubError
from lore_ls.compiler.material import Material
from lore_ls.compiler.merger import ClaimMerger
from lore_ls.compiler.models.failures import BadReplyError, ModelError, TooLongError
from lore_ls.compiler.models.model import Model
from lore_ls.compiler.models.providers import choose
from lore_ls.compiler.progress import Calls, CapReached, CompileProgress, SessionProgress
from lore_ls.disk.roots import find_roots
from lore_ls.errors import LoreError
from lore_ls.notes.claim import Provenance
from lore_ls.sessions import events, links, reads, writes
from lore_ls.sessions.discovery import capture_opt_out
from lore_ls.sessions.records import Draft
from lore_ls.sessions.rows import NoSuchSession
from lore_ls.sessions.store import Store
from lore_ls.workspace.records import Record
from lore_ls.workspace.workspace import Workspace

# Events before the new ones that are read for their context.
_LOOK_BACK = 200
# Unattended runs leave a session that the model failed on alone this long, or it would use up the day's calls.
_REST_SECONDS = 6 * 3600
_PATIENCE_SECONDS = 600

Advance = Callable[[int, int], None]
"""Gets how many steps are done, and how many there are."""


class Busy(LoreError):
    pass


@dataclass(frozen=True)
class CompileSource:
    id: str
    """The session's, or `OWNER/REPO#NUMBER`."""
    title: str
    characters: int
    parts: int
    status: Literal["compiled", "waiting", "failed"] = "waiting"
    error: str | None = None


@dataclass(frozen=True)
class _Work:
    mark: SessionProgress
    source: CompileSource
    parts: list[Material]


@dataclass(frozen=True)
class CompileReport:
    model: str | None
    sources: tuple[CompileSource, ...]
    added: tuple[Record, ...] = ()
    withheld: int = 0
    """How many more were added, which the agent that ran this may not see."""
    merged: int = 0
    known: int = 0
    """Already a claim or a note, with nothing to add to it."""
    forgotten: int = 0
    uncited: int = 0
    malformed: int = 0
    conflicts: int = 0
    calls: int = 0
    cached: int = 0
    capped: bool = False
    error: str | None = None
    """Why the run ended early."""

    @property
    def failures(self) -> list[str]:
        failed = [f"{source.id}: {source.error}" for source in self.sources if source.error]
        return failed + ([self.error] if self.error and not self.capped else [])


@dataclass
class CompileRun:
    workspace: Workspace
    model: Model
    via: str
    sources: dict[str, CompileSource] = field(default_factory=dict)
    uncited: int = 0
    malformed: int = 0
    stopped: LoreError | None = None

    def __post_init__(self) -> None:
        self.store = Store(self.workspace.roots.top)
        self.progress = CompileProgress(self.store, self.workspace.roots.main)
        self._keep = settings.get(settings.COMPILE_KEEP)
        self._calls = Calls(self.model, self.store, settings.get(settings.COMPILE_DAILY_CALLS))
        provenance = Provenance(self.via, self.model.name or self.model.provider)
        # Merging must know the claims that are withheld from whoever started the run.
        self._merging_in = Workspace(self.workspace.roots, SYSTEM)
        self._merger = ClaimMerger(self._merging_in, self.progress, provenance)

    def close(self) -> None:
        self._merging_in.close()

    def learn(self, part: Material, session: str | None) -> str | None:
        """Stores the part's claims, and returns the summary so far."""
        summary = part.summary
        for found in extract(partial(self._calls.ask, session), part, self._keep):
            if session:
                # The user may have deleted it while the model was thinking.
                reads.get(self.store, session)
            self.uncited += found.uncited
            self.malformed += found.malformed
            for record in self._merger.take(found.candidates):
                if session:
                    links.link_record(self.store, session, record.id, "claim")
            summary = found.summary
        return summary

    @contextmanager
    def attempt(self, source: CompileSource) -> Iterator[None]:
        """A source that the model cannot deal with does not hold up the others."""
        try:
            yield
            source = replace(source, status="compiled")
        except (BadReplyError, TooLongError) as error:
            source = replace(source, status="failed", error=str(error))
        if source.id in self.sources:
            self.sources[source.id] = source

    @contextmanager
    def until_stopped(self) -> Iterator[None]:
        try:
            yield
        except (ModelError, GitHubError, CapReached) as error:
            self.stopped = error

    def report(self) -> CompileReport:
        added, fates = tuple(self._merger.added.values()), self._merger.fates
        shown = tuple(
            one for one in added if not (self.workspace.actor.is_agent and one.claim and one.claim.is_withheld)
        )
        return CompileReport(
            model=self.model.describe(),
            sources=tuple(self.sources.values()),
            added=shown,
            withheld=len(added) - len(shown),
            merged=fates["merged"],
            known=fates["known"],
            forgotten=fates["forgotten"],
            uncited=self.uncited,
            malformed=self.malformed,
            conflicts=sum(len(record.claim.conflicts) for record in added if record.claim),
            calls=self._calls.made,
            cached=self._calls.cached,
            capped=isinstance(self.stopped, CapReached),
            error=str(self.stopped) if self.stopped else None,
        )


def plan(workspace: Workspace, model: Model | None, rebuild: bool = False) -> CompileReport:
    """What `compile_sessions` would send. It changes nothing."""
    store = Store(workspace.roots.top)
    waiting = _waiting(store, CompileProgress(store, workspace.roots.main), rebuild, None)
    return CompileReport(model.describe() if model else None, tuple(work.source for work in waiting if work.parts))


def compile_sessions(
    workspace: Workspace,
    model: Model,
    *,
    rebuild: bool = False,
    spacing: int | None = None,
    patience: float = 0,
    advance: Advance = lambda done, total: None,
) -> CompileReport:
    """An unattended run gives `spacing`: the seconds for which a session is left alone after it was compiled."""
    with _turn(patience), closing(CompileRun(workspace, model, "compile")) as run:
        waiting = list(_waiting(run.store, run.progress, rebuild, spacing))
        run.sources.update((work.source.id, work.source) for work in waiting if work.parts)
        done, total = 0, sum(len(work.parts) for work in waiting)
        advance(done, total)
        with run.until_stopped():
            for work in waiting:
                with run.attempt(work.source), suppress(NoSuchSession):
                    for _ in _compile(run, work):
                        advance(done := done + 1, total)
        return run.report()


def compile_unattended(folder: Path, has_ended: bool) -> None:
    """After a hook in `folder`. A running session is not sent at each turn; one that has ended gets no later hook."""
    roots = find_roots(folder)
    if capture_opt_out(folder) or not roots.is_project:
        return
    spacing, patience = (0, _PATIENCE_SECONDS) if has_ended else (settings.get(settings.COMPILE_INTERVAL), 0)
    store = Store(roots.top)
    if not any(_waiting(store, CompileProgress(store, roots.main), False, spacing)):
        return
    with closing(Workspace(roots, SYSTEM)) as workspace, suppress(Busy):
        report = compile_sessions(workspace, choose(), spacing=spacing, patience=patience)
        if report.failures:
            # A failed source's error may quote the model, and so the session.
            raise LoreError(report.error or "the model failed on a session; `lore-ls compile` shows why")


def import_pull_requests(
    workspace: Workspace,
    model: Model,
    repository: str,
    *,
    all_authors: bool,
    limit: int,
    state: str,
    rebuild: bool = False,
    advance: Advance = lambda done, total: None,
) -> tuple[CompileReport, pull_requests.Tally]:
    key = "/".join(filter(None, pull_requests.parse_repository(repository))).lower()
    with _turn(0), closing(CompileRun(workspace, model, "import-prs")) as run:
        tally = pull_requests.Tally()
        known = {} if rebuild else run.progress.pull_requests(key)
        pulls = pull_requests.pull_requests(
            repository, known=known, all_authors=all_authors, limit=limit, state=state, tally=tally
        )
        with run.until_stopped():
            for pull in pulls:
                material = from_pull_request.material(pull)
                parts = list(material.parts(PART_CHARACTERS))
                source = CompileSource(from_pull_request.origin(pull), pull.title, material.size, len(parts))
                run.sources[source.id] = source
                with run.attempt(source):
                    for part in parts:
                        run.learn(part, None)
                    run.progress.save_pull_request(key, pull.number, pull.updated)
                advance(tally.fetched + tally.unchanged, limit)
        return run.report(), tally


def _compile(run: CompileRun, work: _Work) -> Iterator[None]:
    """Yields after each part."""
    mark = replace(work.mark, has_failed=False)
    for part in work.parts:
        try:
            summary = run.learn(replace(part, summary=mark.summary), mark.id)
        except (BadReplyError, TooLongError):
            run.progress.save(replace(mark, has_failed=True))
            raise
        mark = replace(mark, event=part.remarks[-1].number, summary=summary or "")
        # The summary of half a session would be worse than the capture's of all of it.
        if part is work.parts[-1] and mark.summary:
            writes.update(run.store, mark.id, Draft(summary=mark.summary), "model")
        run.progress.save(mark)
        yield
    run.progress.save(replace(mark, event=mark.last))


def _waiting(store: Store, progress: CompileProgress, rebuild: bool, spacing: int | None) -> Iterator[_Work]:
    for stored in progress.sessions():
        mark = SessionProgress(stored.id, stored.last) if rebuild else stored
        if mark.event >= mark.last:
            continue
        if spacing is not None and mark.tried:
            since = (store.clock() - datetime.fromisoformat(mark.tried)).total_seconds()
            if since < (_REST_SECONDS if mark.has_failed else spacing):
                continue
        with suppress(NoSuchSession):
            session, start = reads.get(store, mark.id).session, max(0, mark.event - _LOOK_BACK)
            said = events.events_of(store, mark.id, start, mark.last - start)
            material = from_session.material(session, said, mark.event, mark.summary)
            parts = list(material.parts(PART_CHARACTERS))
            yield _Work(mark, CompileSource(session.id, session.title, material.size, len(parts)), parts)


@contextmanager
def _turn(patience: float) -> Iterator[None]:
    """One run at a time for the user, since all repositories share the cap and the user's own claims."""
    folder = settings.cache_folder()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / "compile.lock").acquire(timeout=patience)
    except Timeout:
        raise Busy("another lore-ls is compiling, perhaps in the background; try again when it has finished") from None
    with held:
        yield
