"""The files that setup edits, and the entries for the MCP server and the hooks that it keeps in them."""

import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lore_ls import settings
from lore_ls.hooks.protocols import ALWAYS_SUCCEED, HookProtocol
from lore_ls.setup import executable, folders
from lore_ls.setup.document import SettingsDocument
from lore_ls.setup.executable import NAME
from lore_ls.setup.syntax import KeyPath

_COMMAND_KEYS = ("command", "bash", "powershell")
_CALL = re.compile(r"""lore[-_]ls(\.exe)?['"]?\s+hook\b""", re.IGNORECASE)
_PLAIN_ON_WINDOWS = re.compile(r"[\w:/.~+-]+")


@dataclass(frozen=True)
class SetupTarget:
    """One file, and how to edit it. The functions may raise LoreError, and may be called more than once."""

    file: Path
    add: Callable[[SettingsDocument, str], None]
    """Registers the executable at the given path, or brings an earlier registration up to date."""
    remove: Callable[[SettingsDocument], None]
    find_programs: Callable[[SettingsDocument], list[str]]
    """Returns the programs that the file starts lore-ls with."""
    is_private: bool = True
    """False for a file in a repository: others may read it, and its backup is kept elsewhere."""
    is_ours: bool = False
    """Whether the whole file is setup's, so that removal deletes it even without a receipt."""


@dataclass(frozen=True)
class ServerEntry:
    """The MCP server's entry in a client's settings."""

    table: str = "mcpServers"
    extras: Mapping[str, object] = field(default_factory=dict)
    """What the client wants in an entry besides `command` and `args`."""
    root: str | None = None
    """The folder to serve, for a client that does not start its servers in the project's folder."""
    has_args: bool = True
    """False if `command` is a list that holds the arguments too."""
    env_key: str = "env"

    def in_file(self, file: Path) -> SetupTarget:
        return SetupTarget(file, self.add, self.remove, self.find_programs)

    def add(self, document: SettingsDocument, path: str) -> None:
        """Adds the entry. In an existing one it updates only what locates lore-ls: the rest may be the user's."""
        keys, entries = (self.table, NAME), self._find_entries(document)
        # Most clients give a server only a few of their variables.
        home = settings.get(settings.HOME)
        if self._is_ours(document):
            if not executable.is_same(entries[NAME]["command"], path):
                document.set((*keys, "command") if self.has_args else (*keys, "command", 0), path)
            if home:
                document.set((*keys, self.env_key, "LORE_HOME"), str(home))
        elif entries:
            document.remarks.append(f"The MCP server is registered by hand as {next(iter(entries))}; left as it is.")
        elif document.get(keys, object) is not None:
            document.remarks.append(f"Another server is called {NAME}, and is left alone. Rename it to make room.")
        else:
            args = ["mcp", *filter(None, [self.root])]
            entry: dict[str, object] = {"command": path, "args": args} if self.has_args else {"command": [path, *args]}
            document.set(keys, {**entry, **self.extras} | ({self.env_key: {"LORE_HOME": str(home)}} if home else {}))
        if entries and all(one.get("disabled") is True or one.get("enabled") is False for one in entries.values()):
            document.remarks.append("The MCP server is turned off in this file.")

    def remove(self, document: SettingsDocument) -> None:
        if self._is_ours(document):
            document.delete((self.table, NAME))

    def find_programs(self, document: SettingsDocument) -> list[str]:
        return [entry["command"] for entry in self._find_entries(document).values()]

    def _is_ours(self, document: SettingsDocument) -> bool:
        entry = self._find_entries(document).get(NAME)
        return entry is not None and executable.is_ours(entry["command"]) and entry["args"][0] == "mcp"

    def _find_entries(self, document: SettingsDocument) -> dict[str, dict[str, Any]]:
        """Returns the entries that start our server under any name, also through a program such as uvx."""
        found = {}
        for name, entry in (document.get((self.table,), dict) or {}).items():
            words = entry.get("command") if isinstance(entry, dict) else None
            if not self.has_args and isinstance(words, list) and words:
                found[name] = entry | {"command": words[0], "args": words[1:]}
            elif self.has_args and words:
                found[name] = entry
        return {name: one for name, one in found.items() if isinstance(one["command"], str) and _is_our_server(one)}


@dataclass(frozen=True)
class Handler:
    event: str
    keys: KeyPath
    entry: KeyPath
    """The entry that holds its matcher and is removed with it. In a shared group, only the handler itself."""
    program: str
    is_ours: bool


@dataclass(frozen=True)
class HookEntries:
    """The hooks' entries in an agent's settings."""

    protocol: HookProtocol
    has_version: bool = False
    """Whether the file must say `"version": 1`."""

    def in_file(self, file: Path) -> SetupTarget:
        return SetupTarget(file, self.add, self.remove, self.find_programs)

    def add(self, document: SettingsDocument, path: str) -> None:
        if self.has_version and document.get(("version",), object) is None:
            document.set(("version",), 1)
            document.memory["added_version"] = True
        command = self._format_command(path)
        wanted = self.protocol.build_registration(command)
        commands = {event.name: event.format_command(command) for event in self.protocol.events}
        self._remove_stale(document, set(wanted))
        written = document.memory.setdefault("matchers", {})
        for event, [entry] in wanted.items():
            present = [handler for handler in self.find_handlers(document) if handler.event == event]
            if not present:
                document.append(("hooks", event), entry)
                written[event] = entry.get("matcher")
            elif ours := next((handler for handler in present if handler.is_ours), None):
                if not executable.is_same(ours.program, path):
                    document.set((*ours.keys, "command"), commands[event])
                # A new version may watch further tools, but a matcher that the user has edited stays.
                matcher = (*ours.entry, "matcher")
                if "matcher" in entry and written.get(event) and document.get(matcher, object) == written[event]:
                    document.set(matcher, entry["matcher"])
                    written[event] = entry["matcher"]
        if not all(handler.is_ours for handler in self.find_handlers(document)):
            document.remarks.append("Hooks that were registered by hand are left as they are.")
        if document.data.get("disableAllHooks") is True:
            document.remarks.append("No hook runs while disableAllHooks is true in this file.")

    def remove(self, document: SettingsDocument) -> None:
        self._remove_stale(document, set())
        if document.memory.get("added_version") and not document.get(("hooks",), dict):
            document.delete(("version",))

    def find_programs(self, document: SettingsDocument) -> list[str]:
        return [handler.program for handler in self.find_handlers(document)]

    def _remove_stale(self, document: SettingsDocument, events: set[str]) -> None:
        """Leaves one of our handlers for each of the events. Each removal shifts the indexes, so it looks again."""
        while True:
            ours = [handler for handler in self.find_handlers(document) if handler.is_ours]
            first = {handler.event: handler for handler in reversed(ours)}
            stale = [handler for handler in ours if handler.event not in events or handler != first[handler.event]]
            if not stale:
                return
            document.delete(stale[0].entry)

    def find_handlers(self, document: SettingsDocument) -> Iterator[Handler]:
        """Yields the handlers that call `lore-ls hook`, whoever wrote them."""
        for event, entries in (document.get(("hooks",), dict) or {}).items():
            for index, entry in _enumerate_tables(entries):
                keys: KeyPath = ("hooks", event, index)
                grouped = [((*keys, "hooks", number), one) for number, one in _enumerate_tables(entry.get("hooks"))]
                for place, handler in grouped or [(keys, entry)]:
                    command = next((handler[key] for key in _COMMAND_KEYS if isinstance(handler.get(key), str)), "")
                    if _CALL.search(command):
                        program, *arguments = _split_command(command.removesuffix(ALWAYS_SUCCEED))
                        is_ours = executable.is_ours(program) and tuple(arguments) == self.protocol.arguments
                        is_alone = not grouped or len(entry["hooks"]) == 1
                        yield Handler(
                            event, place, keys if is_alone else place, program, is_ours and "command" in handler
                        )

    def _format_command(self, path: str) -> str:
        """Returns the hook's command, quoted for the shell that the agent runs it in."""
        arguments = " ".join(self.protocol.arguments)
        if folders.system() != "windows":
            return f"{shlex.quote(path)} {arguments}"
        # With forward slashes and no quotes, it means the same to Git Bash, PowerShell and cmd.
        path = path.replace("\\", "/")
        if _PLAIN_ON_WINDOWS.fullmatch(path):
            return f"{path} {arguments}"
        if self.protocol.name == "claude-code":
            return f"{shlex.quote(path)} {arguments}"
        doubled = path.replace("'", "''")
        return f"& '{doubled}' {arguments}"


def _is_our_server(entry: dict[str, Any]) -> bool:
    words = [entry["command"], *entry["args"]] if isinstance(entry.get("args"), list) else []
    return "mcp" in words and any(executable.is_lore_ls(word) or word == "lore_ls" for word in words)


def _enumerate_tables(value: object) -> list[tuple[int, dict[str, Any]]]:
    return [(index, one) for index, one in enumerate(value) if isinstance(one, dict)] if isinstance(value, list) else []


def _split_command(command: str) -> list[str]:
    if call := re.fullmatch(r"& '((?:[^']|'')*)'(.*)", command):
        return [call[1].replace("''", "'"), *call[2].split()]
    try:
        return shlex.split(command.replace("\\", "/") if folders.system() == "windows" else command)
    except ValueError:
        return command.split()
