"""What hooks leave for `doctor`: when each last ran, and a log of failures, which must never hold up an agent."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lore_ls.errors import LoreError
from lore_ls.settings import cache_folder

# The log is rotated at this size, and one older file is kept: some hundreds of failures in all.
_LOG_BYTES = 64_000
_CAUSE_CHARACTERS = 400
_RECENT_SECONDS = 7 * 24 * 3600


class HookFailure(NamedTuple):
    time: float
    """Seconds since the epoch."""
    agent: str
    event: str
    """Like `agent`, empty if the hook failed before it knew."""
    cause: str


def log_file() -> Path:
    return cache_folder() / "hook-failures.jsonl"


def log_failure(error: BaseException, agent: str = "", event: str = "", is_private: bool = False) -> None:
    """Logs the error and never raises. `is_private` leaves out its message, which may quote a prompt or transcript."""
    with suppress(Exception):
        file = log_file()
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with suppress(OSError):
            if file.stat().st_size > _LOG_BYTES:
                os.replace(file, _rotated_file(file))
        failure = HookFailure(time.time(), agent, event, _format_cause(error, is_private)[:_CAUSE_CHARACTERS])
        with open(file, "ab") as log:
            log.write(json.dumps(failure._asdict()).encode() + b"\n")


def recent_failures(seconds: float = _RECENT_SECONDS) -> list[HookFailure]:
    """Returns the failures of the last `seconds`, oldest first."""
    failures = []
    for file in (_rotated_file(log_file()), log_file()):
        with suppress(OSError):
            for row in file.read_bytes().splitlines():
                with suppress(ValueError, TypeError):
                    if (failure := HookFailure(**json.loads(row))).time > time.time() - seconds:
                        failures.append(failure)
    return failures


def record_run(agent: str) -> None:
    """Notes that the agent's hook is running, as the time of an empty file. It never raises."""
    with suppress(OSError, LoreError):
        file = _run_file(agent)
        try:
            os.utime(file)
        except FileNotFoundError:
            file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            file.touch()


def last_run(agent: str) -> float | None:
    """Returns when the agent's hook last ran, in seconds since the epoch."""
    with suppress(OSError):
        return _run_file(agent).stat().st_mtime
    return None


def _run_file(agent: str) -> Path:
    return cache_folder() / f"hook-ran-{agent}"


def _rotated_file(file: Path) -> Path:
    return file.with_suffix(".old.jsonl")


def _format_cause(error: BaseException, is_private: bool) -> str:
    message = " ".join(str(error).split()) if isinstance(error, ImportError) or not is_private else ""
    if message and isinstance(error, LoreError):
        return message
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    place = f" at {os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}" if trace else ""
    return f"{type(error).__name__}{place}{f': {message}' if message else ''}"
