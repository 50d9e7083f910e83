"""The process that runs the queued jobs, compiles if the user wants that, and exits. One at a time has each queue."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

from lore_ls import settings
from lore_ls.errors import LoreError
from lore_ls.hooks import jobs
from lore_ls.hooks.failures import log_failure

# An agent may write the end of a turn to its transcript just after the hook has fired.
_SETTLE_SECONDS = 0.5
_EVENT = "capture"


def work() -> None:
    # A model is slow, so it is asked only when the next worker is free to capture.
    captured = dict.fromkeys(_run_queued(jobs.CaptureJob, _capture))
    list(_run_queued(jobs.BacklogJob, _work_off_backlog))
    for job in captured:
        if settings.get(settings.AUTO_COMPILE):
            _compile(job)
    # Hooks have no time for it, and may be all that a user runs.
    from lore_ls.workspace.workspace import prune_cache

    prune_cache()


def _run_queued(kind: type[jobs.Job], run: Callable[[jobs.Job], None]) -> Iterator[jobs.Job]:
    from filelock import FileLock, Timeout

    # Check the queue again after releasing the lock: a job whose own worker found it held is there by then.
    while jobs.list_waiting(kind):
        try:
            held = FileLock(jobs.folder(kind) / "worker.lock").acquire(blocking=False)
        except Timeout:
            return
        with held:
            for job in jobs.take(kind):
                run(job)
                yield job


def _capture(job: jobs.CaptureJob) -> None:
    try:
        time.sleep(_SETTLE_SECONDS)
        from lore_ls.sessions.discovery import capture_live

        capture_live(Path(job.folder), Path(job.transcript) if job.transcript else None, job.session_id)
    except Exception as error:
        log_failure(error, job.agent, _EVENT, is_private=not isinstance(error, LoreError))


def _work_off_backlog(job: jobs.BacklogJob) -> None:
    try:
        from lore_ls.hooks import backlog_job

        backlog_job.run(job)
    except Exception as error:
        log_failure(error, job.agent, "backlog")


def _compile(job: jobs.CaptureJob) -> None:
    try:
        from lore_ls.compiler.run import compile_unattended

        compile_unattended(Path(job.folder), job.has_ended)
    except Exception as error:
        log_failure(error, job.agent, "compile", is_private=not isinstance(error, LoreError))


if __name__ == "__main__":
    try:
        work()
    except Exception as error:
        log_failure(error, event=_EVENT)
