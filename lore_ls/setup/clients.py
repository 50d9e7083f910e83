"""The table of agents and editors that setup knows, and where each keeps the user's settings."""

import os
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from lore_ls.agents import AGENTS, path_from_variable
from lore_ls.errors import LoreError
from lore_ls.hooks.protocols import PROTOCOLS
from lore_ls.setup import folders, helix, opencode, plans, trust
from lore_ls.setup.document import SettingsDocument
from lore_ls.setup.executable import NAME
from lore_ls.setup.folders import current_roots
from lore_ls.setup.targets import HookEntries, ServerEntry, SetupTarget

FindFolders = Callable[[], list[Path]]
"""Returns a client's folders: the usual one first, then those of its other builds."""
FindTargets = Callable[[Path], list[SetupTarget]]
"""Returns the files to edit in one of a client's folders."""


@dataclass(frozen=True)
class SetupClient:
    """An agent or editor that lore-ls can be registered with."""

    name: str
    title: str
    targets: Callable[[], list[SetupTarget]]
    folders: Callable[[], list[Path]]
    """Any one of them, or of the programs on PATH, shows that the client is installed."""
    programs: tuple[str, ...]
    next_step: str
    """What the user must do before the client uses lore-ls."""
    find_obstacles: Callable[[], Iterable[trust.Obstacle]] = tuple
    """Returns what keeps the client from using its registration. It may raise LoreError."""
    headless: str = ""
    """What an agent needs before it calls the tools with nobody to ask. Only the user may allow that."""

    def is_present(self) -> bool:
        return any(map(os.path.exists, self.folders())) or any(map(shutil.which, self.programs))


def _client(
    name: str, title: str, find_folders: FindFolders, find_targets: FindTargets, programs: str, next_step: str
) -> SetupClient:
    """Returns a client that is set up in each of its folders that exists, or else in the usual one."""

    def targets() -> list[SetupTarget]:
        found = [folder for folder in find_folders() if os.path.exists(folder)] or find_folders()[:1]
        return [target for folder in found for target in find_targets(folder)]

    return SetupClient(name, title, targets, find_folders, tuple(programs.split()), next_step)


def _agent(
    name: str,
    find_targets: FindTargets,
    programs: str,
    next_step: str = "Start a new session.",
    find_obstacles: Callable[[], Iterable[trust.Obstacle]] = tuple,
    headless: str = "",
) -> SetupClient:
    """Returns the client for a row of the table of agents, which has its title and its folder."""
    agent = AGENTS[name]
    client = _client(name, agent.title, lambda: [agent.home()], find_targets, programs, next_step)
    return replace(client, find_obstacles=find_obstacles, headless=headless)


def _server_only(server: ServerEntry, file_name: str) -> FindTargets:
    return lambda folder: [server.in_file(folder / file_name)]


def _claude_state_file() -> Path:
    """Returns `.claude.json`, which lies beside Claude Code's folder, or inside it if that was moved."""
    return path_from_variable(AGENTS["claude-code"].home.variable, Path.home()) / ".claude.json"


def _claude_code_targets(folder: Path) -> list[SetupTarget]:
    """Returns Claude Code's files. If our plugin brings the server and the hooks, adding removes setup's entries."""
    server = ServerEntry(extras={"type": "stdio"}).in_file(_claude_state_file())
    hooks = HookEntries(PROTOCOLS["claude-code"]).in_file(folder / "settings.json")
    if not _has_plugin(hooks.file):
        return [server, hooks]
    return [
        replace(server, add=partial(_defer_to_plugin, server, "MCP server")),
        # The plugin starts the lore-ls that is on PATH.
        replace(
            hooks,
            add=partial(_defer_to_plugin, hooks, "hooks"),
            find_programs=lambda found: [NAME, *hooks.find_programs(found)],
        ),
    ]


def _has_plugin(settings: Path) -> bool:
    try:
        plugins = plans.open_document(settings).get(("enabledPlugins",), dict) or {}
    except LoreError:
        # The error is reported when the file's changes are planned.
        return False
    return any(name.partition("@")[0] == NAME and is_on for name, is_on in plugins.items())


def _defer_to_plugin(target: SetupTarget, part: str, document: SettingsDocument, path: str) -> None:
    target.remove(document)
    document.remarks.append(f"The {NAME} plugin is enabled and brings the {part}.")


def _claude_desktop_folders() -> list[Path]:
    found = [folders.native_config() / "Claude"]
    if folders.system() == "windows":
        # Windows gives a packaged program its own copy of the roaming folder.
        found += sorted(folders.local_app_data().glob("Packages/Claude_*/LocalCache/Roaming/Claude"))
    return found


def _claude_desktop_targets(folder: Path) -> list[SetupTarget]:
    roots = current_roots()
    return [ServerEntry(root=str(roots.root) if roots else None).in_file(folder / "claude_desktop_config.json")]


def _codex_targets(folder: Path) -> list[SetupTarget]:
    server = ServerEntry("mcp_servers")

    def add(document: SettingsDocument, path: str) -> None:
        server.add(document, path)
        if document.get(("features", "hooks"), object) is False:
            document.remarks.append("No hook runs while features.hooks is false in this file.")

    settings = SetupTarget(folder / "config.toml", add, server.remove, server.find_programs)
    return [settings, HookEntries(PROTOCOLS["codex"]).in_file(folder / "hooks.json")]


def _cursor_targets(folder: Path) -> list[SetupTarget]:
    server = ServerEntry(extras={"type": "stdio"}, root="${workspaceFolder}")
    hooks = HookEntries(PROTOCOLS["cursor"], has_version=True)
    return [server.in_file(folder / "mcp.json"), hooks.in_file(folder / "hooks.json")]


def _gemini_targets(folder: Path) -> list[SetupTarget]:
    parts = (ServerEntry(), HookEntries(PROTOCOLS["gemini"]))

    def add(document: SettingsDocument, path: str) -> None:
        for part in parts:
            part.add(document, path)

    def remove(document: SettingsDocument) -> None:
        for part in parts:
            part.remove(document)

    def find_programs(document: SettingsDocument) -> list[str]:
        return [program for part in parts for program in part.find_programs(document)]

    return [SetupTarget(folder / "settings.json", add, remove, find_programs)]


def _copilot_targets(folder: Path) -> list[SetupTarget]:
    server = ServerEntry(extras={"type": "local", "tools": ["*"]})
    hooks = HookEntries(PROTOCOLS["copilot"], has_version=True)
    return [server.in_file(folder / "mcp-config.json"), hooks.in_file(folder / "hooks" / "lore-ls.json")]


def _hermes_folders() -> list[Path]:
    usual = folders.local_app_data() / "hermes" if folders.system() == "windows" else Path.home() / ".hermes"
    return [path_from_variable("HERMES_HOME", usual)]


def _windsurf_folders() -> list[Path]:
    """Returns Windsurf's folder, and the one that it has under its new name, Devin Desktop."""
    return [Path.home() / ".codeium" / "windsurf", folders.xdg_config() / "devin"]


def _cline_folders() -> list[Path]:
    """Returns Cline's folder and, if that is missing, the editor's storage, which it used before version 4."""
    shared = path_from_variable("CLINE_DATA_DIR", path_from_variable("CLINE_DIR", Path.home() / ".cline") / "data")
    stored = [folder / "globalStorage" / "saoudrizwan.claude-dev" for folder in _vscode_folders()]
    return [shared] if os.path.exists(shared) else [shared, *stored]


def _cline_targets(folder: Path) -> list[SetupTarget]:
    file = path_from_variable("CLINE_MCP_SETTINGS_PATH", folder / "settings" / "cline_mcp_settings.json")
    return [ServerEntry().in_file(file)]


def _zed_folders() -> list[Path]:
    return {
        "linux": [folders.xdg_config() / "zed", folders.flatpak_config("dev.zed.Zed") / "zed"],
        "macos": [Path.home() / ".config" / "zed"],
        "windows": [folders.roaming_app_data() / "Zed"],
    }[folders.system()]


def _vscode_folders() -> list[Path]:
    builds = [folders.native_config() / build / "User" for build in ("Code", "Code - Insiders", "VSCodium")]
    return [*builds, folders.flatpak_config("com.visualstudio.code") / "Code" / "User"]


_CLIENTS = (
    replace(
        _agent(
            "claude-code",
            _claude_code_targets,
            "claude",
            headless="`claude -p` calls the MCP tools only if they are allowed, as by --allowedTools mcp__lore-ls.",
        ),
        folders=lambda: [AGENTS["claude-code"].home(), _claude_state_file()],
    ),
    _client(
        "claude-desktop",
        "Claude Desktop",
        _claude_desktop_folders,
        _claude_desktop_targets,
        "claude-desktop",
        'Quit it and start it again. It has no current project: it serves the folder after "mcp" in args.',
    ),
    _agent(
        "codex",
        _codex_targets,
        "codex",
        "Start a new session and trust the hooks in /hooks. It skips new and changed hooks until you do.",
        trust.check_codex,
        "`codex exec` calls the MCP tools that overwrite, such as lore_update, only if they are allowed, as by"
        ' default_tools_approval_mode = "approve" under [mcp_servers.lore-ls] in config.toml.',
    ),
    _agent("cursor", _cursor_targets, "cursor cursor-agent", "Restart it."),
    _agent(
        "gemini",
        _gemini_targets,
        "gemini",
        "Start a new session, in a folder that you have trusted.",
        trust.check_gemini,
        '`gemini -p` offers the MCP tools only if they are allowed, as by "trust": true in mcpServers.lore-ls'
        " in settings.json.",
    ),
    _agent(
        "copilot",
        _copilot_targets,
        "copilot",
        headless="`copilot -p` calls the MCP tools that write only if they are allowed, as by --allow-tool lore-ls.",
    ),
    _agent("opencode", opencode.targets, "opencode", "Restart it.", trust.check_opencode),
    _client(
        "hermes",
        "Hermes",
        _hermes_folders,
        _server_only(ServerEntry("mcp_servers"), "config.yaml"),
        "hermes",
        "Restart it.",
    ),
    _client(
        "windsurf",
        "Windsurf",
        _windsurf_folders,
        _server_only(ServerEntry(), "mcp_config.json"),
        "windsurf",
        "Restart it.",
    ),
    _client("cline", "Cline", _cline_folders, _cline_targets, "cline", "Restart it, or reload the editor's window."),
    _client(
        "zed",
        "Zed",
        _zed_folders,
        _server_only(ServerEntry("context_servers"), "settings.json"),
        "zed zeditor",
        "Restart it. Notes in the editor need the lore-ls extension too.",
    ),
    _client(
        "vscode",
        "VS Code",
        _vscode_folders,
        _server_only(ServerEntry("servers", {"type": "stdio"}), "mcp.json"),
        "code",
        "Trust the server when chat first starts it. Notes in the editor need the lore-ls extension too.",
    ),
    _client(
        "helix",
        "Helix",
        lambda: [folders.xdg_config() / "helix"],
        helix.targets,
        " ".join(helix.PROGRAMS),
        "Restart it. Run this again after you upgrade it, to take up its new default servers.",
    ),
)

CLIENTS = {client.name: client for client in _CLIENTS}
