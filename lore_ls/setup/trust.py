"""Finds what keeps an agent from using a registration that is in order. It reads settings, and starts no agent."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from lore_ls.agents import AGENTS, path_from_variable
from lore_ls.hooks.protocols import PROTOCOLS
from lore_ls.setup import opencode, plans
from lore_ls.setup.folders import current_roots
from lore_ls.setup.targets import HookEntries

# Codex fills in and caps a timeout, and drops a matcher that the event ignores, before it hashes a hook.
_CODEX_SECONDS, _CODEX_END_SECONDS, _CODEX_MAX_END_SECONDS = 600, 1, 3
_CODEX_UNMATCHED = ("user_prompt_submit", "stop")


class Obstacle(NamedTuple):
    message: str
    fix: str


def check_codex() -> Iterator[Obstacle]:
    """Codex runs a hook only if its config holds that hook's present hash."""
    home = AGENTS["codex"].home()
    hooks = plans.open_document(home / "hooks.json")
    stored = plans.open_document(home / "config.toml").get(("hooks", "state"), dict) or {}
    files = (hooks.file, os.path.realpath(home) + os.sep + hooks.file.name)
    handlers = list(HookEntries(PROTOCOLS["codex"]).find_handlers(hooks))
    skipped: dict[str, list[str]] = {}
    for handler in handlers:
        event = re.sub(r"(?<!^)(?=[A-Z])", "_", handler.event).lower()
        keys = (f"{file}:{event}:{handler.keys[2]}:{handler.keys[-1]}" for file in files)
        state: dict[str, Any] = next((stored[key] for key in keys if isinstance(stored.get(key), dict)), {})
        matcher = hooks.get((*handler.keys[:3], "matcher"), str)
        if state.get("enabled") is False:
            skipped.setdefault("are turned off", []).append(handler.event)
        elif "trusted_hash" not in state:
            skipped.setdefault("are not trusted yet", []).append(handler.event)
        elif state["trusted_hash"] != _hash_codex_hook(event, matcher, hooks.get(handler.keys, dict) or {}):
            skipped.setdefault("have changed since you trusted them", []).append(handler.event)
    for reason, events in skipped.items():
        which = "" if len(events) == len(handlers) else f" for {', '.join(events)}"
        verb = "turn on" if reason == "are turned off" else "trust"
        yield Obstacle(
            f"Codex skips lore-ls's hooks{which}, which {reason}", f"start `codex` and {verb} the hooks in /hooks"
        )


def _hash_codex_hook(event: str, matcher: str | None, handler: dict[str, Any]) -> str:
    seconds = handler["timeout"] if isinstance(handler.get("timeout"), int) else None
    if event == "session_end":
        seconds = min(seconds or _CODEX_END_SECONDS, _CODEX_MAX_END_SECONDS)
    hook = {"async": False, **handler, "timeout": _CODEX_SECONDS if seconds is None else max(seconds, 1)}
    group = {"matcher": matcher} if matcher is not None and event not in _CODEX_UNMATCHED else {}
    identity = {"event_name": event, "hooks": [hook], **group}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"


def check_gemini() -> Iterator[Obstacle]:
    home, roots = AGENTS["gemini"].home(), current_roots()
    user = plans.open_document(home / "settings.json")
    if user.get(("hooksConfig", "enabled"), object) is False:
        yield Obstacle("Gemini CLI runs no hook while hooksConfig.enabled is false", f"remove that from {user.file}")
    asks = user.get(("security", "folderTrust", "enabled"), object) is not False
    if roots and asks and os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") != "true":
        rules = plans.open_document(path_from_variable("GEMINI_CLI_TRUSTED_FOLDERS_PATH", home / "trustedFolders.json"))
        if not _is_trusted_by_gemini(roots.root, rules.data):
            yield Obstacle(
                f"Gemini CLI does not trust {roots.root}, so it does not use lore-ls there",
                "start `gemini` there and trust the folder, with /permissions if it does not ask",
            )


def _is_trusted_by_gemini(folder: Path, rules: dict[str, Any]) -> bool:
    """Of the rules that cover the folder, the one with the longest path decides."""
    for path in sorted(rules, key=len, reverse=True):
        covered = os.path.dirname(path) if rules[path] == "TRUST_PARENT" else path
        if "\0" not in path and folder.is_relative_to(os.path.realpath(covered)):
            return rules[path] in ("TRUST_FOLDER", "TRUST_PARENT")
    return False


def check_opencode() -> Iterator[Obstacle]:
    """A repository's config overrules the user's."""
    roots = current_roots()
    for folder in dict.fromkeys([roots.root, roots.top] if roots else []):
        for file in (place / name for place in (folder, folder / ".opencode") for name in opencode.CONFIG_NAMES[:2]):
            if opencode.is_turned_off(plans.open_document(file)):
                yield Obstacle(f"{file} turns the MCP server off", "remove mcp.lore-ls.enabled from that file")
