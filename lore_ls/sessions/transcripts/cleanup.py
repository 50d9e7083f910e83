"""Cleans text for storage: removes what the agent's program or lore-ls injected, then secrets, then excess length."""

import re

from lore_ls.sessions.transcripts.oversized import CUT
from lore_ls.text.lines import SURROGATE
from lore_ls.text.scrub import scrub

# Longer than any secret that the scrubber needs to see whole. This much is dropped before a cut in unscrubbed text.
_CUT_MARGIN = 4200
_GAP = "\n[… trimmed …]\n"

_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]{0,40}[ -/]?[@-~]")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")

# The tags in which hook output, and with it our own notes, can reach any message or result.
_INJECTED = (
    r"lore-(?:hook|notes)|system[-_]reminder|hook_context|hook_prompt"
    r"|(?:session-start|user-prompt-submit|post-tool-use)-hook"
)
# The tags in which the agents' programs speak in the user's name.
_NOT_SPEECH = (
    r"(?:local-)?command-(?:name|message|args|stdout|stderr|caveat)|bash-(?:input|stdout|stderr)"
    r"|ide_(?:opened_file|selection|diagnostics)|task-notification|teammate-message"
    r"|environment_context|user_instructions|INSTRUCTIONS|user_shell_command|turn_aborted|subagent_notification|skill"
    r"|user_action|recommended_plugins|codex_internal_context|session_context|loaded_context|state_snapshot"
    r"|user_info|attached_files|code_selection|additional_data|open_and_recently_viewed_files|agent_skills"
    r"|current_datetime|reminder|system_notification|skill-context"
)
_INJECTED_TAG = re.compile(rf"<({_INJECTED})(?: [^<>\n]{{0,300}})?>")
_NOT_SPEECH_TAG = re.compile(rf"(?<![^\s>])<({_NOT_SPEECH})(?: [^<>\n]{{0,300}})?>")
# Gemini CLI escapes the tags in a hook's text.
_ESCAPED_TAG = re.compile(r"&lt;(/?lore-(?:hook|notes))&gt;")
_FENCE_HEADING = re.compile(r"[^\n]*\bLore\b[^\n]*:\n+\Z")
_NOT_SPEECH_START = re.compile(
    r"\s*(?:# AGENTS\.md instructions|\[Request interrupted by user|Caveat: The messages below were generated"
    r"|This session is being continued from a previous|Another language model started to solve"
    r"|Base directory for this skill:|Stop hook feedback:|Warning: apply_patch was requested via"
    r"|Operation stopped by hook:|The user wants to clarify these questions"
    r"|This is the Gemini CLI\. We are setting up|System: Please continue)"
)


def extract_speech(text: str) -> str:
    """Returns what the user typed, without what the agent's program added to a message sent in their name."""
    return "" if _NOT_SPEECH_START.match(text) else _remove_elements(_NOT_SPEECH_TAG, text)


def clean(text: str, limit: int) -> str:
    """Returns the text as it may be stored: scrubbed, and at most `limit` characters from its start and its end."""
    text = sanitise(_remove_elements(_INJECTED_TAG, _ESCAPED_TAG.sub(r"<\1>", text))).strip()
    if len(text) <= limit:
        return text
    tail = limit // 4
    return text[: limit - tail - len(_GAP)] + _GAP + text[-tail:]


def sanitise(text: str) -> str:
    """Scrubs text, after removing characters that would hide a secret or could not be written as UTF-8."""
    text = _CONTROL.sub("", _ESCAPE_SEQUENCE.sub("", text))
    *cut, last = scrub(text if text.isascii() else SURROGATE.sub("\ufffd", text)).split(CUT)
    return _GAP.join([*(part[:-_CUT_MARGIN] for part in cut), last])


def cut_unscrubbed(text: str, limit: int) -> str:
    """Cuts unscrubbed text short, and marks the cut so that `sanitise` drops a secret that it has split."""
    return text if len(text) <= limit + _CUT_MARGIN else text[: limit + _CUT_MARGIN] + CUT


def _remove_elements(opening: re.Pattern[str], text: str) -> str:
    """Removes the tags' elements. An unclosed tag counts only at the start of a line: elsewhere it is a mention."""
    kept, at = [], 0
    unclosed: set[str] = set()
    for tag in opening.finditer(text):
        if tag.start() < at:
            continue
        closing = f"</{tag[1]}>"
        end = -1 if closing in unclosed else text.find(closing, tag.end())
        if end < 0 and text[max(0, tag.start() - 1) : tag.start()] not in ("", "\n"):
            unclosed.add(closing)
            continue
        before = text[at : tag.start()]
        if tag[1] == "lore-notes":
            start = before.rstrip("\n").rfind("\n") + 1
            before = before[:start] if _FENCE_HEADING.match(before[start : start + 500]) else before
        kept.append(before)
        at = len(text) if end < 0 else end + len(closing)
    return "".join(kept) + text[at:]
