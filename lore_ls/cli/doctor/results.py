"""The result of one of doctor's checks."""

import time
from typing import Literal, NamedTuple


class CheckResult(NamedTuple):
    status: Literal["ok", "notice", "fail"]
    """A notice is something to know, which does not fail the command."""
    message: str
    fix: str | None = None


def describe_error(error: Exception, default_fix: str) -> CheckResult:
    """Turns an error into a failure. A `LoreError` ends with its fix, after a semicolon; others get `default_fix`."""
    message, separator, fix = str(error).rpartition("; ")
    return (
        CheckResult("fail", message, fix) if separator else CheckResult("fail", str(error) or repr(error), default_fix)
    )


def format_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
