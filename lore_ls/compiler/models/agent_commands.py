"""The user's logged-in `claude` and `codex` commands, used as plain models."""

import json
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lore_ls.agents import AGENTS
from lore_ls.compiler.models import failures, schemas, subprocesses
from lore_ls.compiler.models.failures import Complaint, CutOffError, GarbledError, ModelError, NoModelError
from lore_ls.remote.replies import Json

_STATUS_SECONDS = 15
_STATUS = re.compile(r"(?:API Error|status)\W{1,3}([45]\d\d)\b")
# Warnings come first on stderr, and the cause last.
_LAST_LINES = 6

_CLAUDE_VARIABLES: dict[str, str | None] = {
    # Otherwise `@path` in a transcript or in a stranger's comment would attach that file.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    # These tie it to the session whose hook started us.
    "CLAUDECODE": None,
    "CLAUDE_CODE_SSE_PORT": None,
    "CLAUDE_PROJECT_DIR": None,
    "OPENAI_API_KEY": None,
    "CODEX_API_KEY": None,
}
_CODEX_VARIABLES: dict[str, str | None] = {"ANTHROPIC_API_KEY": None, "ANTHROPIC_AUTH_TOKEN": None}
# Set with `-c`, which passes over a name that this version does not know; `--disable` fails on one.
_CODEX_FEATURES = (
    *("hooks", "codex_hooks", "shell_tool", "unified_exec", "shell_snapshot", "view_image", "image_generation"),
    *("apps", "plugins", "memories", "multi_agent", "browser_use", "computer_use"),
)
_CODEX_OPTIONS = {f"features.{name}": False for name in _CODEX_FEATURES} | {
    # This, and not the feature `multi_agent`, takes away the tools that start subagents.
    "agents.enabled": False,
    "web_search": "disabled",
    "approval_policy": "never",
    "history.persistence": "none",
    "project_doc_max_bytes": 0,
    "model_reasoning_effort": "low",
}
# The user's config is left out for its MCP servers and hooks. These say where the login is, and where it leads.
_CODEX_LOGIN = ("cli_auth_credentials_store", "openai_base_url", "chatgpt_base_url")


class Claude:
    location = "the `claude` command"

    def __init__(self, name: str, seconds: float) -> None:
        self._program = subprocesses.find("claude")
        self._name = name
        self._seconds = seconds

    def check_login(self) -> None:
        # The option makes a version without this command fail, where it would take the words for a prompt.
        status = _run_status([self._program, "auth", "status", "--json"], _CLAUDE_VARIABLES)
        if re.search(r'"loggedIn":\s*false', status):
            raise NoModelError("`claude` is not logged in")

    def complete(self, system: str, prompt: str, schema: Json) -> str:
        with subprocesses.scratch_folder() as folder:
            command = [
                *(self._program, "-p", "--output-format", "json", "--model", self._name, "--tools", ""),
                *("--settings", '{"disableAllHooks":true}', "--strict-mcp-config", "--disable-slash-commands"),
                *("--no-session-persistence", "--json-schema", json.dumps(schema, separators=(",", ":"))),
                *("--system-prompt-file", _write(folder / "system.md", system)),
            ]
            done = subprocesses.run(command, folder, _CLAUDE_VARIABLES, prompt, self._seconds)
        result = next((event for event in _parse_events(done.stdout) if "result" in (event.get("type"), *event)), {})
        text = str(result.get("result") or "")
        if result.get("subtype") == "error_max_structured_output_retries":
            raise GarbledError(f"{self.location} did not give the JSON asked for; try a larger LORE_MODEL")
        if result.get("stop_reason") == "refusal":
            raise failures.make_refusal(self.location, text or "refusal")
        has_failed = done.returncode or not result or result.get("is_error")
        if result.get("stop_reason") == "max_tokens" or (has_failed and "output token maximum" in text):
            raise CutOffError(self.location)
        if has_failed:
            said = text or str(result.get("errors") or "") or _tail(done.stderr or done.stdout, done.returncode)
            fixes = ("run `claude auth login`", "check LORE_MODEL, or run `claude update`")
            raise _parse_complaint(said, result.get("api_error_status")).to_error(self.location, *fixes)
        return json.dumps(result["structured_output"]) if result.get("structured_output") is not None else text


class Codex:
    location = "the `codex` command"

    def __init__(self, name: str, seconds: float) -> None:
        self._program = subprocesses.find("codex")
        self._name = name
        self._seconds = seconds
        config = _read_codex_config()
        if config.get("model_provider", "openai") != "openai":
            raise NoModelError("`codex` has a model_provider of its own, and here it would send to OpenAI instead")
        self._login = {key: config[key] for key in _CODEX_LOGIN if isinstance(config.get(key), str)}

    def check_login(self) -> None:
        if os.environ.get("CODEX_API_KEY"):
            return
        if "not logged in" in _run_status([self._program, "login", "status"], _CODEX_VARIABLES).lower():
            raise NoModelError("`codex` is not logged in")

    def complete(self, system: str, prompt: str, schema: Json) -> str:
        with subprocesses.scratch_folder() as folder:
            reply = folder / "reply.json"
            options = _CODEX_OPTIONS | self._login | {"model_instructions_file": _write(folder / "system.md", system)}
            command = [
                *(self._program, "exec", "--json", "--model", self._name, "--sandbox", "read-only", "--ephemeral"),
                *("--ignore-user-config", "--skip-git-repo-check", "-o", str(reply)),
                *("--output-schema", _write(folder / "schema.json", json.dumps(schemas.to_openai(schema)))),
            ]
            for key, value in options.items():
                command += ["-c", f"{key}={json.dumps(value, ensure_ascii=False)}"]
            done = subprocesses.run([*command, "-"], folder, _CODEX_VARIABLES, prompt, self._seconds)
            text = reply.read_text(encoding="utf-8", errors="replace") if reply.exists() else ""
        # An `error` event alone may be a reconnection that succeeded.
        errors = [event for event in _parse_events(done.stdout) if event.get("type") in ("error", "turn.failed")]
        if not done.returncode and not any(event["type"] == "turn.failed" for event in errors):
            return text
        error = errors[-1].get("error", errors[-1]) if errors else _tail(done.stderr, done.returncode)
        said = str(error.get("message", error) if isinstance(error, dict) else error)
        if "max_output_tokens" in said:
            raise CutOffError(self.location)
        fixes = ("run `codex login`", "check LORE_MODEL, or update codex")
        raise _parse_complaint(said, None).to_error(self.location, *fixes)


def _read_codex_config() -> Json:
    home = AGENTS["codex"].home()
    with suppress(OSError, ValueError):
        return tomllib.loads((home / "config.toml").read_text(encoding="utf-8-sig"))
    return {}


def _run_status(command: list[str], variables: dict[str, str | None]) -> str:
    try:
        with subprocesses.scratch_folder() as folder:
            done = subprocesses.run(command, folder, variables, "", _STATUS_SECONDS)
    except ModelError:
        raise NoModelError(f"{command[0]} does not start") from None
    return done.stdout + done.stderr


def _write(file: Path, text: str) -> str:
    file.write_text(text, encoding="utf-8")
    return str(file)


def _parse_events(output: str) -> Iterator[Json]:
    """Yields the JSON events: one to a line, or in a list if `verbose` is set. A wrapper's other lines are skipped."""
    for line in output.split("\n"):
        with suppress(ValueError):
            found = json.loads(line)
            yield from (event for event in (found if isinstance(found, list) else [found]) if isinstance(event, dict))


def _tail(output: str, exit_code: int) -> str:
    return " ".join(output.strip().splitlines()[-_LAST_LINES:]) or f"no output, exit code {exit_code}"


def _parse_complaint(said: str, status: object) -> Complaint:
    named = _STATUS.search(said)
    return Complaint(said, status if isinstance(status, int) else int(named[1]) if named else None)
