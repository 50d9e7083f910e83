"""The queue of captures that hooks have asked for.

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
from typing import NamedTuple

from lore_ls import settings
from lore_ls.detached import start_in_background


class CaptureJob(NamedTuple):
    agent: str
    folder: str
    transcript: str
    """Empty if the agent did not say where it is."""
    session_id: str
    has_ended: bool = False


def folder() -> Path:
    return settings.cache_folder() / "capture"


def submit(job: CaptureJob) -> None:
    """Queues the job and then starts a worker, which exits at once if another is running."""
    text = json.dumps(job._asdict())
    folder().mkdir(parents=True, exist_ok=True, mode=0o700)
    unfinished = folder() / f"{os.getpid()}.tmp"
    unfinished.write_text(text, encoding="ascii")
    os.replace(unfinished, folder() / f"{hashlib.sha256(text.encode()).hexdigest()[:24]}.job")
    start_in_background("lore_ls.hooks.worker", folder())


def list_waiting() -> list[Path]:
    """Returns the files of unfinished jobs, first those that a killed worker had taken."""
    return [*folder().glob("*.taken"), *folder().glob("*.job")]


def count_overdue() -> int:
    """Counts the jobs queued over an hour ago. They are the only sign of a worker that was killed."""
    count = 0
    for file in list_waiting():
        with suppress(OSError):
            count += time.time() - file.stat().st_mtime > 3600
    return count


def take(files: list[Path]) -> Iterator[CaptureJob]:
    """Dequeues each job before yielding it, so that it can be queued again meanwhile. Needs the worker's lock."""
    for file in files:
        taken = file.with_suffix(".taken")
        os.replace(file, taken)
        data = taken.read_bytes()
        # A job that has outlived one worker may be what killed it, so it gets no third try.
        if file == taken:
            taken.unlink()
        if job := _parse_job(data):
            yield job
        taken.unlink(missing_ok=True)


def _parse_job(data: bytes) -> CaptureJob | None:
    with suppress(ValueError, TypeError):
        return CaptureJob(**json.loads(data))
    return None
