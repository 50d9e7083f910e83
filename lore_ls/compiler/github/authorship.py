"""Tells from its traces whether a coding agent wrote a pull request."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class _Traces(NamedTuple):
    logins: tuple[str, ...]
    signature: str
    """A pattern for its whole name, so that a person called Claude or Devin is not taken for it."""
    address: str
    """A pattern for its mail address, or for the link to its task."""
    branch: str


# Named as lore-ls names agents elsewhere.
_AGENTS = {
    "claude-code": _Traces(
        ("claude",),
        r"claude(?: code| (?:[\d.]+ )?(?:opus|sonnet|haiku)[^<\n]{0,30})?",
        r"noreply@anthropic\.com|claude\.ai/code/session",
        "claude/",
    ),
    "codex": _Traces(
        ("codex", "chatgpt-codex-connector"),
        r"(?:openai )?codex(?: cli)?",
        r"(?:codex|noreply)@openai\.com|chatgpt\.com/codex/(?:cloud/)?tasks/",
        "codex/",
    ),
    "copilot": _Traces(
        ("copilot", "copilot-swe-agent"),
        # Plain `Copilot` also signs a person's commit that takes one of its review suggestions.
        r"copilot-swe-agent|(?:github )?copilot (?:cli|coding agent)",
        r"223556219\+copilot@",
        "copilot/",
    ),
    "cursor": _Traces(
        ("cursor", "cursoragent"), r"cursor(?: ?agent)?", r"cursoragent@cursor\.com|cursor\.com/agents\?id=", "cursor/"
    ),
    "devin": _Traces(("devin-ai-integration",), r"devin(?: ai)?", r"devin-ai-integration|app\.devin\.ai/sessions/", ""),
    "gemini": _Traces(("gemini-cli",), r"gemini(?:[ -]cli)?", r"gemini-cli(?:\[bot\])?@", ""),
    "jules": _Traces(("google-labs-jules",), r"jules", r"google-labs-jules|jules\.google\.com/task/", ""),
}
# These are also people's whole names or logins, so a trailer needs the agent's address too.
_FIRST_NAMES = r"(?!(?:claude|devin|jules) *<)"
_MARKS = {
    agent: re.compile(
        rf"^ *(?:co-authored-by|assisted-by|made-with): *{_FIRST_NAMES}(?:{traces.signature})(?:\[bot\])? *(?:<|$)"
        rf"|(?:generated (?:with|by)|made with) \[?(?:{traces.signature})\b(?! (?-i:[a-z]))|{traces.address}",
        re.IGNORECASE | re.MULTILINE,
    )
    for agent, traces in _AGENTS.items()
}
_DISCLOSURE = re.compile(
    r"\bai[ -]assisted\b|generated (?:with|by) [^.\n]{0,30}\bai\b|🤖 *generated with", re.IGNORECASE
)
# A template's hints and unticked boxes, quotations, and denials are not the author saying so.
_UNSAID = re.compile(
    r"<!--.*?(?:-->|\Z)|^ *(?:[-*+] \[ \]|>)[^\n]*|\b(?:not|no|never|without)\b[^.\n]{0,12}(?:\bai\b|generated)"
    r"|\bai[ -]assisted\W{1,6}no\b",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)


def detect_agent(login: str, branch: str, body: str, commit_messages: Iterable[str]) -> str | None:
    """Returns the name of the agent that wrote it, `unspecified` or None. The surest trace decides."""
    for agent, traces in _AGENTS.items():
        if login.lower().removesuffix("[bot]") in traces.logins:
            return agent
    # A dependency bot's text quotes other projects' release notes and commits.
    if login.lower().removesuffix("[bot]") in ("dependabot", "renovate"):
        return None
    said = _UNSAID.sub("", body)
    for text in (*commit_messages, said):
        for agent, mark in _MARKS.items():
            if mark.search(text.replace("\r", "")):
                return agent
    for agent, traces in _AGENTS.items():
        if traces.branch and branch.startswith(traces.branch):
            return agent
    return "unspecified" if _DISCLOSURE.search(said) else None
