"""The time that a hook's call may take. Without `limit`, as in every other process, all of this does nothing.

Slow work calls `check` between its parts. That raises `OutOfTime` once the time is up, but only inside `interruptible`,
whose caller knows how to do without the result. Nothing that was cut short is ever returned, so none of it is stored.

Work that has stored something for the next call says so with `advance`. What a call gets nowhere with is handed to the
worker, whose deadline is `lifted`: see `hooks/handover.py`.
"""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property

# The default is this many times what the process has taken to start, so it suits fast and slow machines. That is some
# 18 runs of `python -c "import json, sqlite3"`. With the work in hand and the answer, a call stays under 40.
_TIMES_THE_START = 24
# For a process that started far more quickly or slowly than it works, as a fork does, or one on a cold disk.
_LEAST_SECONDS, _MOST_SECONDS = 0.3, 0.9
# A busy machine gets more time, up to this factor. An agent must still have its answer within 20 seconds.
_MOST_SLOWDOWN = 8
# In seconds. A wait for a process refuses a timeout of weeks, which a setting could ask for.
_LONGEST_WAIT = 3600


class OutOfTime(BaseException):
    """Not an `Exception`, so that no handler of failures takes it for one and stores that."""


class _Clock:
    def __init__(self, default_seconds: float) -> None:
        self.default_seconds, self.waited = default_seconds, 0.0
        self._wall, self._processor = time.perf_counter(), time.process_time()

    def read(self) -> tuple[float, float]:
        """Returns how long an idle machine would have taken so far, and how many times longer this one has."""
        wall, processor = time.perf_counter() - self._wall, time.process_time() - self._processor
        slowdown = min(max(1, (wall - self.waited) / (processor or math.inf)), _MOST_SLOWDOWN)
        return wall / slowdown, slowdown


class Deadline:
    def __init__(self, clock: _Clock, read_milliseconds: Callable[[], int | None]) -> None:
        self.clock, self._read_milliseconds = clock, read_milliseconds
        self.has_advanced = self.is_cut_short = self.is_lifted = False
        self.share: float | None = None
        """The part of the time that the running block may use. None if it cannot be interrupted."""

    @cached_property
    def seconds(self) -> float:
        """Read on first use, since most calls have no work."""
        milliseconds = self._read_milliseconds()
        return self.clock.default_seconds if milliseconds is None else milliseconds / 1000


_process_clock: ContextVar[_Clock | None] = ContextVar("clock", default=None)
_current: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


def start_clock() -> None:
    """Counts from here. A hook's process calls this as soon as it has started."""
    _process_clock.set(_Clock(min(max(_TIMES_THE_START * time.process_time(), _LEAST_SECONDS), _MOST_SECONDS)))


@contextmanager
def limit(read_milliseconds: Callable[[], int | None]) -> Iterator[Deadline]:
    """Sets the deadline of the block. None stands for the default, and 0 for one step of work."""
    deadline = Deadline(_process_clock.get() or _Clock(math.inf), read_milliseconds)
    token = _current.set(deadline)
    try:
        yield deadline
    finally:
        _current.reset(token)


@contextmanager
def lifted() -> Iterator[None]:
    """Makes the block store its steps as a hook does, but never interrupts it."""
    with limit(lambda: None) as deadline:
        deadline.is_lifted = True
        yield


@contextmanager
def interruptible(share: float = 1) -> Iterator[None]:
    """Lets `OutOfTime` be raised in the block, once this share of the time has passed."""
    if (deadline := _current.get()) is None:
        yield
        return
    # An invalid setting must raise here, and not where some handler would take the error for its own.
    outer, deadline.share, _ = deadline.share, share, deadline.seconds
    try:
        yield
    except OutOfTime:
        deadline.is_cut_short = True
        raise
    finally:
        deadline.share = outer


@contextmanager
def waiting() -> Iterator[None]:
    """Marks a wait for another process, which would otherwise pass for a busy machine."""
    clock, began = deadline.clock if (deadline := _current.get()) else _process_clock.get(), time.perf_counter()
    try:
        yield
    finally:
        if clock:
            clock.waited += time.perf_counter() - began


def is_set() -> bool:
    return _current.get() is not None


def is_lifted() -> bool:
    return (deadline := _current.get()) is not None and deadline.is_lifted


def seconds_left(share: float = math.inf) -> float | None:
    """Returns how long the work may go on, or None if nothing limits it."""
    deadline = _current.get()
    if deadline is None or deadline.share is None or deadline.is_lifted:
        return None
    if deadline.seconds == 0 and not deadline.has_advanced:
        return None
    spent, slowdown = deadline.clock.read()
    return min(max(0, deadline.seconds * min(share, deadline.share) - spent) * slowdown, _LONGEST_WAIT)


def check(share: float = math.inf) -> None:
    if seconds_left(share) == 0:
        raise OutOfTime


def advance() -> None:
    """Notes that something was done which no later call has to do again."""
    if deadline := _current.get():
        deadline.has_advanced = True
