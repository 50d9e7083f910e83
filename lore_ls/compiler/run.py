"""Runs the compiler over a project's sessions or a repository's pull requests, and reports the outcome.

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
from lore_ls.compiler.model_calls import CapReached, ModelCalls
from lore_ls.compiler.models.failures import BadReplyError, ModelError, TooLongError
from lore_ls.compiler.models.model import Model
from lore_ls.compiler.models.providers import choose_model
from lore_ls.compiler.progress import CompileProgress, SessionProgress
from lore_ls.disk.roots import find_roots
from lore_ls.errors import LoreError
from lore_ls.notes.claim import Provenance
from lore_ls.sessions import events, links, reads, writes
from lore_ls.sessions.discovery import capture_opt_out
from lore_ls.sessions.records import Draft
from lore_ls.sessions.session_rows import NoSuchSession
from lore_ls.sessions.store import Store
from lore_ls.workspace.records import Record
from lore_ls.workspace.workspace import Workspace

# Events before the new ones that are read for their context.
_LOOK_BACK = 200
# Unattended runs leave a session that the model failed on alone this long, or it would use up the day's calls.
_RETRY_SECONDS = 6 * 3600
_LOCK_SECONDS = 600

OnStep = Callable[[int, int], None]
"""A progress callback, which gets how many steps are done and how many there are."""


class _Busy(LoreError):
    """Another process holds the compile lock."""


@dataclass(frozen=True)
class CompileSource:
    id: str
    """The session's id, or `OWNER/REPO#NUMBER`."""
    title: str
    characters: int
    parts: int
    status: Literal["compiled", "waiting", "failed"] = "waiting"
    error: str | None = None


@dataclass(frozen=True)
class _Pending:
    state: SessionProgress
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
    """How many were already a claim or a note, with nothing to add to it."""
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
        self._calls = ModelCalls(self.model, self.store, settings.get(settings.COMPILE_DAILY_CALLS))
        provenance = Provenance(self.via, self.model.name or self.model.provider)
        # Merging must know the claims that are withheld from whoever started the run.
        self._system_workspace = Workspace(self.workspace.roots, SYSTEM)
        self._merger = ClaimMerger(self._system_workspace, self.progress, provenance)

    def close(self) -> None:
        self._system_workspace.close()

    def compile_part(self, part: Material, session: str | None) -> str | None:
        """Stores the part's claims, and returns the summary so far."""
        summary = part.summary
        for found in extract(partial(self._calls.ask, session), part, self._keep):
            if session:
                # The user may have deleted it while the model was thinking.
                reads.get(self.store, session)
            self.uncited += found.uncited
            self.malformed += found.malformed
            for record in self._merger.store(found.candidates):
                if session:
                    links.link_record(self.store, session, record.id, "claim")
            summary = found.summary
        return summary

    @contextmanager
    def attempt(self, source: CompileSource) -> Iterator[None]:
        """Records the source as compiled or failed, so that one that the model fails on does not stop the others."""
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
        added, outcomes = tuple(self._merger.added.values()), self._merger.outcomes
        is_agent = self.workspace.actor.is_agent
        shown = tuple(one for one in added if not (is_agent and one.claim and one.claim.is_withheld))
        return CompileReport(
            model=self.model.describe(),
            sources=tuple(self.sources.values()),
            added=shown,
            withheld=len(added) - len(shown),
            merged=outcomes["merged"],
            known=outcomes["known"],
            forgotten=outcomes["forgotten"],
            uncited=self.uncited,
            malformed=self.malformed,
            conflicts=sum(len(record.claim.conflicts) for record in added if record.claim),
            calls=self._calls.made,
            cached=self._calls.cached,
            capped=isinstance(self.stopped, CapReached),
            error=str(self.stopped) if self.stopped else None,
        )


def plan(workspace: Workspace, model: Model | None, rebuild: bool = False) -> CompileReport:
    """Reports what `compile_sessions` would send, and changes nothing."""
    store = Store(workspace.roots.top)
    waiting = _find_pending(store, CompileProgress(store, workspace.roots.main), rebuild, None)
    return CompileReport(model.describe() if model else None, tuple(work.source for work in waiting if work.parts))


def compile_sessions(
    workspace: Workspace,
    model: Model,
    *,
    rebuild: bool = False,
    spacing: int | None = None,
    wait: float = 0,
    advance: OnStep = lambda done, total: None,
) -> CompileReport:
    """Compiles the new events of each session.

    An unattended run skips a session tried in the last `spacing` seconds. It waits `wait` seconds for the lock.
    """
    with _lock(wait), closing(CompileRun(workspace, model, "compile")) as run:
        waiting = list(_find_pending(run.store, run.progress, rebuild, spacing))
        run.sources.update((work.source.id, work.source) for work in waiting if work.parts)
        done, total = 0, sum(len(work.parts) for work in waiting)
        advance(done, total)
        with run.until_stopped():
            for work in waiting:
                with run.attempt(work.source), suppress(NoSuchSession):
                    for _ in _compile_session(run, work):
                        advance(done := done + 1, total)
        return run.report()


def compile_unattended(folder: Path, has_ended: bool) -> None:
    """Compiles after a hook. A running session is sent at intervals; an ended one at once, as no hook follows."""
    roots = find_roots(folder)
    if capture_opt_out(folder) or not roots.is_project:
        return
    spacing, wait = (0, _LOCK_SECONDS) if has_ended else (settings.get(settings.COMPILE_INTERVAL), 0)
    store = Store(roots.top)
    if not any(_find_pending(store, CompileProgress(store, roots.main), False, spacing)):
        return
    with closing(Workspace(roots, SYSTEM)) as workspace, suppress(_Busy):
        report = compile_sessions(workspace, choose_model(), spacing=spacing, wait=wait)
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
    advance: OnStep = lambda done, total: None,
) -> tuple[CompileReport, pull_requests.FetchCounts]:
    key = "/".join(filter(None, pull_requests.parse_repository(repository))).lower()
    with _lock(0), closing(CompileRun(workspace, model, "import-prs")) as run:
        tally = pull_requests.FetchCounts()
        known = {} if rebuild else run.progress.list_pull_requests(key)
        pulls = pull_requests.fetch_pull_requests(
            repository, known=known, all_authors=all_authors, limit=limit, state=state, tally=tally
        )
        with run.until_stopped():
            for pull in pulls:
                material = from_pull_request.make_material(pull)
                parts = list(material.split(PART_CHARACTERS))
                source = CompileSource(from_pull_request.format_origin(pull), pull.title, material.size, len(parts))
                run.sources[source.id] = source
                with run.attempt(source):
                    for part in parts:
                        run.compile_part(part, None)
                    run.progress.save_pull_request(key, pull.number, pull.updated)
                advance(tally.fetched + tally.unchanged, limit)
        return run.report(), tally


def _compile_session(run: CompileRun, work: _Pending) -> Iterator[None]:
    """Compiles one session, and yields after each part."""
    state = replace(work.state, has_failed=False)
    for part in work.parts:
        try:
            summary = run.compile_part(replace(part, summary=state.summary), state.id)
        except (BadReplyError, TooLongError):
            run.progress.save(replace(state, has_failed=True))
            raise
        state = replace(state, event=part.remarks[-1].number, summary=summary or "")
        # The summary of half a session would be worse than the capture's of all of it.
        if part is work.parts[-1] and state.summary:
            writes.update(run.store, state.id, Draft(summary=state.summary), "model")
        run.progress.save(state)
        yield
    run.progress.save(replace(state, event=state.last))


def _find_pending(store: Store, progress: CompileProgress, rebuild: bool, spacing: int | None) -> Iterator[_Pending]:
    for stored in progress.list_sessions():
        state = SessionProgress(stored.id, stored.last) if rebuild else stored
        if state.event >= state.last:
            continue
        if spacing is not None and state.tried:
            since = (store.clock() - datetime.fromisoformat(state.tried)).total_seconds()
            if since < (_RETRY_SECONDS if state.has_failed else spacing):
                continue
        with suppress(NoSuchSession):
            session, start = reads.get(store, state.id).session, max(0, state.event - _LOOK_BACK)
            said = events.list_events(store, state.id, start, state.last - start)
            material = from_session.make_material(session, said, state.event, state.summary)
            parts = list(material.split(PART_CHARACTERS))
            yield _Pending(state, CompileSource(session.id, session.title, material.size, len(parts)), parts)


@contextmanager
def _lock(wait: float) -> Iterator[None]:
    """Holds the user's compile lock, since all repositories share the cap and the user's own claims."""
    try:
        held = FileLock(settings.cache_folder() / "compile.lock").acquire(timeout=wait)
    except Timeout:
        raise _Busy("another lore-ls is compiling, perhaps in the background; try again when it has finished") from None
    with held:
        yield
