"""opencode's settings: the MCP server's entry in its config, and the plugin that stands in for hooks."""

import json
import os
import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import resources
from pathlib import Path

from lore_ls.errors import LoreError
from lore_ls.hooks.protocols import PROTOCOLS
from lore_ls.setup import executable, plans
from lore_ls.setup.document import SettingsChange, SettingsDocument
from lore_ls.setup.targets import ServerEntry, SetupTarget

SERVER = ServerEntry("mcp", {"type": "local"}, has_args=False, env_key="environment")
# opencode merges all of these, and an earlier one overrules a later.
CONFIG_NAMES = ("opencode.jsonc", "opencode.json", "config.json")

_NEW_CONFIG = "opencode.json"
_SETTINGS_LINE = re.compile(r"^const LORE_LS = (\{.*\});(?=\r?$)", re.MULTILINE)
_PLUGIN = "the plugin that runs `lore-ls hook --agent opencode`"


def targets(folder: Path) -> list[SetupTarget]:
    """Returns each config and the plugin. The server goes in one config: that which has it, or else the strongest."""
    configs = [folder / name for name in CONFIG_NAMES if os.path.lexists(folder / name)] or [folder / _NEW_CONFIG]
    holder = next(filter(_has_server, configs), configs[0])
    return [
        SERVER.in_file(holder),
        *(replace(SERVER.in_file(file), add=_add_nothing) for file in configs if file != holder),
        SetupTarget(
            folder / "plugins" / "lore-ls.js", _add_plugin, _remove_plugin, _find_plugin_programs, is_ours=True
        ),
    ]


def is_turned_off(document: SettingsDocument) -> bool:
    """Whether the config turns the server off. It can do so without repeating the command."""
    return document.get((SERVER.table, executable.NAME, "enabled"), object) is False


def _has_server(file: Path) -> bool:
    # The error is reported when the file's changes are planned.
    with suppress(LoreError):
        return bool(SERVER.find_programs(plans.open_document(file)))
    return False


def _add_nothing(document: SettingsDocument, path: str) -> None:
    if is_turned_off(document):
        document.remarks.append(f"The MCP server is turned off in {document.file.name}.")


def _add_plugin(document: SettingsDocument, path: str) -> None:
    programs = _find_plugin_programs(document)
    if document.text.strip() and not programs:
        document.remarks.append("Another plugin has this name, and is left alone. Rename it to make room.")
        return
    text = _format_plugin(next(filter(partial(executable.is_same, path), programs), path))
    if document.text.replace("\r\n", "\n") != text:
        document.changes.append(SettingsChange("change" if programs else "add", _PLUGIN))
        document.text = text


def _remove_plugin(document: SettingsDocument) -> None:
    if _find_plugin_programs(document):
        document.changes.append(SettingsChange("remove", _PLUGIN))
        document.text = ""


def _find_plugin_programs(document: SettingsDocument) -> list[str]:
    if found := _SETTINGS_LINE.search(document.text):
        with suppress(ValueError, LookupError, TypeError):
            return [str(json.loads(found[1])["command"][0])]
    return []


def _format_plugin(path: str) -> str:
    protocol = PROTOCOLS["opencode"]
    events = {one.name: {"matcher": one.matcher, "seconds": one.timeout_seconds} for one in protocol.events}
    line = f"const LORE_LS = {json.dumps({'command': [path, *protocol.arguments], 'events': events})};"
    source = resources.files("lore_ls.setup").joinpath("opencode_plugin.js").read_text(encoding="utf-8")
    return _SETTINGS_LINE.sub(lambda _: line, source, count=1)
