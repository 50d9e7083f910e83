"""The queues of work that hooks have handed to the worker: captures, and what they had no time for.

A job is a small file that names a session and holds none of its text. It ends in `.job` while it waits, and in `.taken`
while a worker has it. The next release may read it, so its keys must not change.
"""

import hashlib
import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from lore_ls import settings
from lore_ls.detached import start_in_background


class CaptureJob(NamedTuple):
    agent: str
    folder: str
    transcript: str
    """Empty if the agent did not say where it is."""
    session_id: str
    has_ended: bool = False


class BacklogJob(NamedTuple):
    agent: str
    session_key: str
    subagent: str
    folders: list[str]
    tops: list[str]
    """Of the repositories where work is left."""


Job = TypeVar("Job", CaptureJob, BacklogJob)
JobKind = type[CaptureJob | BacklogJob]


def folder(kind: JobKind = CaptureJob) -> Path:
    """Each kind has a queue and a lock of its own, so that no capture waits for a backlog."""
    return settings.cache_folder() / ("capture" if kind is CaptureJob else "backlog")


def submit(job: CaptureJob | BacklogJob) -> None:
    """Queues the job and then starts a worker, which exits at once if another is running."""
    text, queue = json.dumps(job._asdict()), folder(type(job))
    queue.mkdir(parents=True, exist_ok=True, mode=0o700)
    unfinished = queue / f"{os.getpid()}.tmp"
    unfinished.write_text(text, encoding="ascii")
    os.replace(unfinished, queue / f"{hashlib.sha256(text.encode()).hexdigest()[:24]}.job")
    start_in_background("lore_ls.hooks.worker", queue)


def list_waiting(kind: JobKind = CaptureJob) -> list[Path]:
    """Returns the files of unfinished jobs, first those that a killed worker had taken."""
    return [*folder(kind).glob("*.taken"), *folder(kind).glob("*.job")]


def count_overdue() -> int:
    """Counts the captures queued over an hour ago. They are the only sign of a worker that was killed."""
    count = 0
    for file in list_waiting():
        with suppress(OSError):
            count += time.time() - file.stat().st_mtime > 3600
    return count


def take(kind: type[Job]) -> Iterator[Job]:
    """Dequeues each job before yielding it, so that it can be queued again meanwhile. Needs the worker's lock."""
    for file in list_waiting(kind):
        taken = file.with_suffix(".taken")
        os.replace(file, taken)
        data = taken.read_bytes()
        # A job that has outlived one worker may be what killed it, so it gets no third try.
        if file == taken:
            taken.unlink()
        if job := _parse_job(kind, data):
            yield job
        taken.unlink(missing_ok=True)


def _parse_job(kind: type[Job], data: bytes) -> Job | None:
    with suppress(ValueError, TypeError):
        return kind(**json.loads(data))
    return None
