"""Reads a failed command's output from a payload. Each agent says in its own way that a command failed, or does not."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from lore_ls.hooks.commands import only_shows_text

# Of a longer output, the start has the first error and the end has the summary.
_END_CHARACTERS = 40_000
# A failure with no more output than this has printed its message, and no file.
_MESSAGE_CHARACTERS = 500
_TEXT_KEYS = ("stdout", "stderr", "output", "llmContent", "textResultForLlm", "text_result_for_llm")
# Gemini and Copilot end the text with the exit code, and Gemini leaves out a 0.
_EXIT_CODE = r"(?m)^(?:Exit Code: |Signal: |<.*exit code )(-?\w+)"
_EXIT_CODE_CHARACTERS = 300
# Where the exit code is unknown or hidden, an output with none of these is taken for a success.
_SIGNS_OF_FAILURE = (
    *("error", "err!", "fail", "fatal", "panic", "exception", "abort", "denied", "refused", "rejected", "invalid"),
    *("cannot", "can't", "could not", "couldn't", "unable to", "not found", "no such", "not exist", "timed out"),
    *("undefined", "unknown", "unexpected", "missing", "exceeded", "exit status", "错误", "失败", "エラー"),
)


def read_failure(payload: Mapping[str, Any], command: str) -> str:
    """Returns the output, cut to a limit, of a command that has failed or seems to have. Otherwise returns nothing."""
    text, has_failed = _read_result(payload)
    if len(text) > 2 * _END_CHARACTERS:
        text = f"{text[:_END_CHARACTERS]}\n{text[-_END_CHARACTERS:]}"
    if has_failed and len(text) <= _MESSAGE_CHARACTERS:
        return text
    # The code of `make | tail` or `make; echo done` is not that of `make`.
    if has_failed is None or (not has_failed and any(sign in command.strip() for sign in "|;\n")):
        lowered = text.lower()
        has_failed = any(sign in lowered for sign in _SIGNS_OF_FAILURE)
    # A file or a diff that holds an error's text is not that error.
    return text if has_failed and not only_shows_text(command) else ""


def _read_result(payload: Mapping[str, Any]) -> tuple[str, bool | None]:
    """Returns the output, and whether the command ended with an error code. Codex does not say."""
    if isinstance(error := payload.get("error", payload.get("error_message")), str) and error:
        return error, True
    result = next(filter(None, map(payload.get, ("tool_response", "toolResult", "tool_result", "tool_output"))), "")
    if "tool_output" in payload and isinstance(result, str):
        # Cursor sends JSON as text.
        with suppress(ValueError, RecursionError):
            result = json.loads(result)
    if not isinstance(result, dict):
        return result if isinstance(result, str) else "", None
    text = "\n".join(part for key in _TEXT_KEYS if isinstance(part := result.get(key), str))
    if result.keys() & {"stdout", "output"}:
        return text, result.get("exit_code", result.get("exitCode", 0)) != 0
    codes = re.findall(_EXIT_CODE, text[-_EXIT_CODE_CHARACTERS:])
    return text, bool(codes) and codes[-1] != "0"
