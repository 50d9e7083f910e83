"""Tries a call again after a failure that may pass, with growing pauses or the one that the service asks for."""

import math
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from lore_ls.errors import LoreError

T = TypeVar("T")
Sleep = Callable[[float], None]

_FIRST_PAUSE = 2.0
# Someone waits for the answer, so the same tries fit into four or five seconds.
_FIRST_HURRIED_PAUSE = 0.25
# Rate limits are per minute. A longer wait is better spent outside the program.
LONGEST_PAUSE = 120.0

patient_sleep: ContextVar[Sleep | None] = ContextVar("patient_sleep", default=None)
"""How this thread pauses, if it is within `patiently`."""


class RetryableError(LoreError):
    """The same call may work next time. Each subclass has its own count of tries."""

    tries = 5
    needs_pause = True

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


@contextmanager
def patiently(sleep: Sleep = time.sleep) -> Iterator[None]:
    """Marks work that no search waits for, so that calls which serve both may take the long pauses."""
    token = patient_sleep.set(sleep)
    try:
        yield
    finally:
        patient_sleep.reset(token)


def call_with_retries(call: Callable[[], T], sleep: Sleep, deadline: float = math.inf) -> T:
    """Returns the call's result, or raises its last error. No pause ends after `deadline`, a `time.monotonic()`."""
    first_pause = _FIRST_PAUSE if deadline == math.inf else _FIRST_HURRIED_PAUSE
    failures: Counter[type[RetryableError]] = Counter()
    while True:
        try:
            return call()
        except RetryableError as error:
            failures[type(error)] += 1
            if failures[type(error)] >= error.tries:
                raise
            growing = first_pause * 2.0 ** (failures[type(error)] - 1) * random.uniform(1, 1.25)
            pause = growing if error.retry_after is None else error.retry_after
            if pause > min(LONGEST_PAUSE, deadline - time.monotonic()):
                if error.retry_after:
                    asked = f"{pause / 60:.0f} minutes" if pause > LONGEST_PAUSE else f"{math.ceil(pause)} s"
                    raise type(error)(f"{error}: it asks for {asked}", pause) from None
                raise
            if error.needs_pause:
                sleep(pause)
