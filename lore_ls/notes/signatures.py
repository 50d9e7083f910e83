"""The text of the keys that say who wrote, verified or edited a note."""

# 0.1.0 rewrites `verified` and keeps `verified_reason`, so a reason counts only while this ending is there.
_HAS_REASON = ", with a reason"
_AGENT, _UNNAMED_AGENT = " (agent)", "an agent"


def name_agent(name: str | None) -> str:
    return " ".join(name.split())[:60] + _AGENT if name else _UNNAMED_AGENT


def is_by_agent(signature: str | None) -> bool:
    """Returns whether a note's `author`, `verified` or `edited` names an agent."""
    return f" by {signature}".endswith((_AGENT, f" by {_UNNAMED_AGENT}"))


def dump_verification(signature: str | None, reason: str | None) -> dict[str, str | None]:
    return {"verified": signature + _HAS_REASON if signature and reason else signature, "verified_reason": reason}


def read_verification(verified: str | None, reason: str | None) -> dict[str, str | None]:
    signature = verified and verified.removesuffix(_HAS_REASON)
    return {"verified": signature, "verified_reason": reason if signature != verified else None}
