"""How a model call fails. Callers may split on `TooLongError`, skip on `BadReplyError`, and should stop on the rest."""

import os
import re
from dataclasses import dataclass

from lore_ls.compiler.error_text import one_line
from lore_ls.errors import LoreError

_KEY_VARIABLES = ("LORE_MODEL_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "CODEX_API_KEY")

# A shorter key is a placeholder for a local server, and blanking it would garble every message.
_SHORTEST_KEY = 8

_TOO_LONG = re.compile(
    r"context[ _](?:length|window|size|limit)|(?:prompt|input) (?:is )?too long|too many input tokens"
    r"|request[ _]too[ _]large|input (?:token count|exceeds)|maximum (?:prompt|model) length",
    re.IGNORECASE,
)
_QUOTA = re.compile(
    r"insufficient[ _](?:quota|credits|balance)|credit balance|billing_(?:error|hard_limit|not_active)|quota exceeded\."
    r"|usage[ _]limit|spend(?:ing)?[ _]limit|hit your (?:\w+ )?limit|(?:hour|weekly|session) limit reached",
    re.IGNORECASE,
)
_LOGGED_OUT = re.compile(r"not logged in|/login|invalid api key|(?:log|sign) in again", re.IGNORECASE)
_PASSING = re.compile(r"overloaded|rate limit|at capacity|timed out|disconnected|connection|high demand", re.IGNORECASE)


class ModelError(LoreError):
    """The model cannot be asked. Unless it is of a subclass, other prompts would fail too."""


class NoModelError(ModelError):
    """None is set up, or the user has turned models off."""


class TooLongError(ModelError):
    """A shorter prompt may work."""


class CutOffError(TooLongError):
    """The prompt fitted, but the reply did not."""


class BadReplyError(ModelError):
    """The model refused this prompt, or its reply was not the JSON asked for."""


class GarbledError(BadReplyError):
    """Worth asking again."""


class PassingError(ModelError):
    """Worth trying again after a pause."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class SlowError(PassingError):
    def __init__(self, who: str, seconds: float) -> None:
        super().__init__(f"{who} did not answer in {seconds:g} s; raise LORE_MODEL_TIMEOUT, or choose a faster model")


@dataclass(frozen=True)
class Complaint:
    """What a provider said in place of an answer."""

    text: str
    status: int | None = None
    retry_after: float | None = None

    def error(self, who: str, login_fix: str, other_fix: str) -> ModelError:
        said = f"(HTTP {self.status}: {quoted(self.text) or 'no reason'})" if self.status else f"({quoted(self.text)})"
        status = self.status or 0
        if status == 402 or _QUOTA.search(self.text):
            return ModelError(
                f"{who} has no quota left {said}; add credit, wait for the reset, or set another LORE_MODEL_PROVIDER"
            )
        if status in (401, 403) or (not status and _LOGGED_OUT.search(self.text)):
            return ModelError(f"{who} denied access {said}; {login_fix}")
        if status == 413 or _TOO_LONG.search(self.text):
            return TooLongError(f"the prompt is too long for {who} {said}; choose a model with a larger context")
        if (
            status in (408, 409, 429)
            or (status >= 500 and status != 501)
            or (not status and _PASSING.search(self.text))
        ):
            return PassingError(f"{who} is busy or down {said}; try again later", self.retry_after)
        if re.search(r"content[ _](?:filter|policy|management)|usage polic|invalid_prompt", self.text, re.IGNORECASE):
            return refusal(who, self.text)
        return ModelError(f"{who} failed {said}; {other_fix}")


def refusal(who: str, reason: str) -> BadReplyError:
    return BadReplyError(f"{who} declined to answer ({quoted(reason)}); another model may take this text")


def cut_off(who: str) -> CutOffError:
    return CutOffError(f"the reply of {who} was cut off at its limit; choose a model with a larger context")


def quoted(text: str) -> str:
    """Some providers echo the key that they refuse."""
    for name in _KEY_VARIABLES:
        if len(key := os.environ.get(name, "").strip()) >= _SHORTEST_KEY:
            text = text.replace(key, f"[{name}]")
    return one_line(text)
