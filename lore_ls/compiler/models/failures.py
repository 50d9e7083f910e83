"""How a model call fails. Callers may split on `TooLongError`, skip on `BadReplyError`, and should stop on the rest."""

import re
from dataclasses import dataclass

from lore_ls.errors import LoreError
from lore_ls.remote.replies import is_busy_or_down, is_out_of_quota, redact
from lore_ls.remote.retries import RetryableError

_TOO_LONG = re.compile(
    r"context[ _](?:length|window|size|limit)|(?:prompt|input) (?:is )?too long|too many input tokens"
    r"|request[ _]too[ _]large|input (?:token count|exceeds)|maximum (?:prompt|model) length",
    re.IGNORECASE,
)
_LOGGED_OUT = re.compile(r"not logged in|/login|invalid api key|(?:log|sign) in again", re.IGNORECASE)
_BUSY = re.compile(r"overloaded|rate limit|at capacity|timed out|disconnected|connection|high demand", re.IGNORECASE)


class ModelError(LoreError):
    """The model cannot be asked. Unless it is of a subclass, other prompts would fail too."""


class NoModelError(ModelError):
    """No model is set up, or the user has turned models off."""


class TooLongError(ModelError):
    """The prompt is too long, and a shorter one may work."""


class CutOffError(TooLongError):
    """The prompt fitted, but the reply did not."""

    def __init__(self, who: str) -> None:
        super().__init__(f"the reply of {who} was cut off at its limit; choose a model with a larger context")


class BadReplyError(ModelError):
    """The model refused this prompt, or its reply was not the JSON asked for."""


class GarbledError(BadReplyError, RetryableError):
    """The reply was not the JSON asked for, and asking again may work."""

    # A garbled or slow reply has been paid for; a refused request has not.
    tries = 3
    needs_pause = False


class TransientError(ModelError, RetryableError):
    """The failure is temporary, so the call may be retried after a pause."""


class SlowError(TransientError):
    tries = 2

    def __init__(self, who: str, seconds: float) -> None:
        super().__init__(f"{who} did not answer in {seconds:g} s; raise LORE_MODEL_TIMEOUT, or choose a faster model")


@dataclass(frozen=True)
class Complaint:
    """The error that a provider sent in place of an answer."""

    text: str
    status: int | None = None
    retry_after: float | None = None

    def to_error(self, who: str, login_fix: str, other_fix: str) -> ModelError:
        said = f"(HTTP {self.status}: {redact(self.text) or 'no reason'})" if self.status else f"({redact(self.text)})"
        status = self.status or 0
        if is_out_of_quota(status, self.text):
            return ModelError(
                f"{who} has no quota left {said}; add credit, wait for the reset, or set another LORE_MODEL_PROVIDER"
            )
        if status in (401, 403) or (not status and _LOGGED_OUT.search(self.text)):
            return ModelError(f"{who} denied access {said}; {login_fix}")
        if status == 413 or _TOO_LONG.search(self.text):
            return TooLongError(f"the prompt is too long for {who} {said}; choose a model with a larger context")
        if is_busy_or_down(status) or (not status and _BUSY.search(self.text)):
            return TransientError(f"{who} is busy or down {said}; try again later", self.retry_after)
        if re.search(r"content[ _](?:filter|policy|management)|usage polic|invalid_prompt", self.text, re.IGNORECASE):
            return make_refusal(who, self.text)
        return ModelError(f"{who} failed {said}; {other_fix}")


def make_refusal(who: str, reason: str) -> BadReplyError:
    return BadReplyError(f"{who} declined to answer ({redact(reason)}); another model may take this text")
