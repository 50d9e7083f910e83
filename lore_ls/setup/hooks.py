"""The hooks' entries in an agent's settings."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lore_ls.hooks.agents import HookProtocol
from lore_ls.setup import executable, folders
from lore_ls.setup.document import Document
from lore_ls.setup.model import Target
from lore_ls.setup.syntax import Keys

_COMMAND_KEYS = ("command", "bash", "powershell")
_CALL = re.compile(r"""lore[-_]ls(\.exe)?['"]?\s+hook\b""", re.IGNORECASE)
_PLAIN_ON_WINDOWS = re.compile(r"[\w:/.~+-]+")


@dataclass(frozen=True)
class _Handler:
    event: str
    keys: Keys
    entry: Keys
    """What holds its matcher, and goes with it. Only the handler itself, if it shares its group."""
    program: str
    is_ours: bool


@dataclass(frozen=True)
class Hooks:
    agent: HookProtocol
    has_version: bool = False
    """Its file must say `"version": 1`."""

    def in_file(self, file: Path) -> Target:
        return Target(file, self.add, self.remove, self.registered)

    def add(self, document: Document, path: str) -> None:
        if self.has_version and document.get(("version",), object) is None:
            document.set(("version",), 1)
            document.memory["added_version"] = True
        command = self._command(path)
        wanted = self.agent.build_registration(command)
        self._remove_stale(document, set(wanted))
        written = document.memory.setdefault("matchers", {})
        for event, [entry] in wanted.items():
            present = [handler for handler in self._handlers(document) if handler.event == event]
            if not present:
                document.append(("hooks", event), entry)
                written[event] = entry.get("matcher")
            elif ours := next((handler for handler in present if handler.is_ours), None):
                if not executable.is_same(ours.program, path):
                    document.set((*ours.keys, "command"), command)
                # A new version may watch further tools, but a matcher that the user has edited stays.
                matcher = (*ours.entry, "matcher")
                if "matcher" in entry and written.get(event) and document.get(matcher, object) == written[event]:
                    document.set(matcher, entry["matcher"])
                    written[event] = entry["matcher"]
        if not all(handler.is_ours for handler in self._handlers(document)):
            document.remarks.append("Hooks that were registered by hand are left as they are.")
        if document.data.get("disableAllHooks") is True:
            document.remarks.append("No hook runs while disableAllHooks is true in this file.")

    def remove(self, document: Document) -> None:
        self._remove_stale(document, set())
        if document.memory.get("added_version") and not document.get(("hooks",), dict):
            document.delete(("version",))

    def registered(self, document: Document) -> list[str]:
        return [handler.program for handler in self._handlers(document)]

    def _remove_stale(self, document: Document, events: set[str]) -> None:
        """Leaves one of our handlers for each of the events. Each removal shifts the indexes, so it looks again."""
        while True:
            ours = [handler for handler in self._handlers(document) if handler.is_ours]
            first = {handler.event: handler for handler in reversed(ours)}
            stale = [handler for handler in ours if handler.event not in events or handler != first[handler.event]]
            if not stale:
                return
            document.delete(stale[0].entry)

    def _handlers(self, document: Document) -> Iterator[_Handler]:
        """Those that call `lore-ls hook`, whoever wrote them."""
        for event, entries in (document.get(("hooks",), dict) or {}).items():
            for index, entry in _tables(entries):
                keys: Keys = ("hooks", event, index)
                grouped = [((*keys, "hooks", number), one) for number, one in _tables(entry.get("hooks"))]
                for place, handler in grouped or [(keys, entry)]:
                    command = next((handler[key] for key in _COMMAND_KEYS if isinstance(handler.get(key), str)), "")
                    if _CALL.search(command):
                        program, *arguments = _words(command)
                        is_ours = executable.is_ours(program) and tuple(arguments) == self.agent.arguments
                        is_alone = not grouped or len(entry["hooks"]) == 1
                        yield _Handler(
                            event, place, keys if is_alone else place, program, is_ours and "command" in handler
                        )

    def _command(self, path: str) -> str:
        """For the shell that the agent runs its hooks in."""
        arguments = " ".join(self.agent.arguments)
        if folders.system() != "windows":
            return f"{shlex.quote(path)} {arguments}"
        # With forward slashes and no quotes, it means the same to Git Bash, PowerShell and cmd.
        path = path.replace("\\", "/")
        if _PLAIN_ON_WINDOWS.fullmatch(path):
            return f"{path} {arguments}"
        if self.agent.name == "claude-code":
            return f"{shlex.quote(path)} {arguments}"
        doubled = path.replace("'", "''")
        return f"& '{doubled}' {arguments}"


def _tables(value: object) -> list[tuple[int, dict[str, Any]]]:
    return [(index, one) for index, one in enumerate(value) if isinstance(one, dict)] if isinstance(value, list) else []


def _words(command: str) -> list[str]:
    if call := re.fullmatch(r"& '((?:[^']|'')*)'(.*)", command):
        return [call[1].replace("''", "'"), *call[2].split()]
    try:
        return shlex.split(command.replace("\\", "/") if folders.system() == "windows" else command)
    except ValueError:
        return command.split()
