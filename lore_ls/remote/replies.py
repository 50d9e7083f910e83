"""Reads what another program or service replied, above all when it failed."""

import json
import math
import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from lore_ls.text.scrub import scrub

_LONGEST = 300
_KEY_VARIABLES = (
    "LORE_MODEL_API_KEY",
    "LORE_EMBEDDING_API_KEY",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "OPENAI_API_KEY",
    "CODEX_API_KEY",
)
# A shorter key is a placeholder for a local server, and blanking it would garble every message.
_SHORTEST_KEY = 8
_QUOTA = re.compile(
    r"insufficient[ _](?:quota|credits|balance)|credit balance|billing_(?:error|hard_limit|not_active)|quota exceeded\."
    r"|usage[ _]limit|spend(?:ing)?[ _]limit|hit your (?:\w+ )?limit|(?:hour|weekly|session) limit reached",
    re.IGNORECASE,
)

Json = dict[str, Any]


def format_error(text: str) -> str:
    """Returns another program's error text as one short, scrubbed line that is safe for a terminal or a log."""
    line = " ".join("".join(letter if letter.isprintable() else " " for letter in scrub(text)).split())
    return line if len(line) <= _LONGEST else line[:_LONGEST] + "…"


def redact(text: str) -> str:
    """Returns a provider's text as one line without any API key, since some echo the key that they refuse."""
    for name in _KEY_VARIABLES:
        if len(key := os.environ.get(name, "").strip()) >= _SHORTEST_KEY:
            text = text.replace(key, f"[{name}]")
    return format_error(text)


def is_out_of_quota(status: int, text: str) -> bool:
    """Whether waiting cannot help. OpenAI says so with a 429, as for a rate limit, so the text decides."""
    return status == 402 or bool(_QUOTA.search(text))


def is_busy_or_down(status: int) -> bool:
    return status in (408, 409, 429) or (status >= 500 and status != 501)


def parse_error(reply: Any) -> str:
    """Returns the message and codes of an error body, or an empty string if it has another shape."""
    error = reply.get("error", reply) if isinstance(reply, dict) else None
    if isinstance(error, dict):
        labels = dict.fromkeys(value for key in ("code", "type", "param") if isinstance(value := error.get(key), str))
        if isinstance(message := error.get("message"), str):
            return f"{message} [{', '.join(labels)}]" if labels else message
        return json.dumps(error)
    return error if isinstance(error, str) else ""


def parse_retry_after(headers: Mapping[str, str]) -> float | None:
    from email.utils import parsedate_to_datetime  # slow to import, and only a failure needs it

    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(headers[name]) * unit):
                return max(seconds, 0)
    with suppress(KeyError, ValueError, OverflowError):
        return max(parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(), 0)
    return None
