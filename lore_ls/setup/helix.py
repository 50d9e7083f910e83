"""Registers lore-ls with Helix, as a language server.

Helix has no list of servers for all languages, and a language's list in the user's file replaces its default one. So
setup generates a `[[language]]` table for each of some 280 languages, with the default servers and lore-ls. Each table
carries a checksum of its values, so that one which the user has edited counts as theirs, on any machine.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit

from lore_ls.errors import LoreError
from lore_ls.setup import executable
from lore_ls.setup.document import SettingsChange, SettingsDocument
from lore_ls.setup.executable import NAME
from lore_ls.setup.syntax import KeyPath, append_block, detect_newline, remove_block
from lore_ls.setup.targets import SetupTarget

LanguageServers = list[str | dict[str, Any]]
LanguageTable = dict[str, Any]

PROGRAMS = ("hx", "helix")

_SERVER = ("language-server", NAME)
_LIST = "language-servers"
# In `memory`: the languages to whose own table setup added lore-ls.
_EXTENDED = "extended"

_HEADER = re.compile(rb"\n\[\[language\]\]\r?\n")
_RUNTIME_FOLDERS = re.compile(r"^Runtime directories: (.+)", re.MULTILINE)
# Longer than any one language's table, and short enough to parse once per line.
_LAST_TABLE_BYTES = 8000
_HEALTH_SECONDS = 30

_PREFACE = (
    "# `lore-ls setup helix` wrote the marked tables: Helix's default servers, then lore-ls.",
    "# Run it again after upgrading Helix. Your own tables go below them, where they win.",
)
_PREFACE_LINES = re.compile("^" + "".join(re.escape(line) + r"\r?\n" for line in _PREFACE), re.MULTILINE)
_MARKED = re.compile(
    r"""^\[\[language\]\][ ]+\#[ ]lore-ls[ ](?P<checksum>\w+)\r?\n
    (?P<body>(?:[^\[\#\r\n][^\#\n]*(?:\n|\Z))++)
    # No further key or inner table belongs to it.
    (?=(?:\s|\#.*)*+(?:\[(?!\[?\s*language\s*\.)|\Z))""",
    re.MULTILINE | re.VERBOSE,
)
_FIRST_LANGUAGE = re.compile(r"""(?:^[ \t]*\#.*\n)*^[ \t]*\[\[\s*["']?language["']?\s*\]\]""", re.MULTILINE)


def targets(folder: Path) -> list[SetupTarget]:
    return [SetupTarget(folder / "languages.toml", _add, _remove, _find_programs)]


def _add(document: SettingsDocument, path: str) -> None:
    _define_server(document, path)
    defaults = _read_default_servers()
    own = list(_user_tables(document))
    have_servers = {name for _, name, servers in own if servers is not None}
    for keys, name, servers in own:
        is_new_language = defaults is not None and name not in defaults and name not in have_servers
        # An empty list is how a user turns all servers off.
        if is_new_language or (servers and not any(map(_is_lore_ls, servers))):
            document.append(keys, NAME)
            document.memory.setdefault(_EXTENDED, []).append(name)
    if defaults is None:
        document.remarks.append(
            "Helix's default servers could not be read, so languages without a language-servers list of yours are "
            "left as they are. Run this again with hx on PATH (for an AppImage, the one that it extracts)."
        )
    else:
        _replace_generated(
            document, [{"name": name, _LIST: _add_lore_ls(servers)} for name, servers in defaults.items()]
        )


def _define_server(document: SettingsDocument, path: str) -> None:
    command = document.get((*_SERVER, "command"), str)
    if document.get(_SERVER, dict) is None:
        document.set(_SERVER, {"command": path, "args": ["serve"]})
    elif not command or not executable.is_ours(command):
        document.remarks.append(f"The language server {NAME} was not added by setup, and is left alone.")
    elif not executable.is_same(command, path):
        document.set((*_SERVER, "command"), path)


def _remove(document: SettingsDocument) -> None:
    _replace_generated(document, [])
    is_ours = executable.is_ours(document.get((*_SERVER, "command"), str))
    for keys, name, servers in list(_user_tables(document)):
        if is_ours or name in document.memory.get(_EXTENDED, []):
            for index in reversed([index for index, server in enumerate(servers or []) if _is_lore_ls(server)]):
                document.delete((*keys, index))
    if is_ours:
        document.delete(_SERVER)


def _user_tables(document: SettingsDocument) -> Iterator[tuple[KeyPath, str, LanguageServers | None]]:
    """Yields, for each of the user's own tables, the key path of its servers, its language, and those servers."""
    ours = _generated_tables(document)
    for index, table in enumerate(document.get(("language",), list) or []):
        keys, name = ("language", index, _LIST), document.get(("language", index, "name"), str)
        if name and table != ours.get(name):
            yield keys, name, document.get(keys, list)


def _add_lore_ls(servers: LanguageServers) -> LanguageServers:
    return servers if any(map(_is_lore_ls, servers)) else [*servers, NAME]


def _is_lore_ls(server: object) -> bool:
    return (server.get("name") if isinstance(server, dict) else server) == NAME


def _find_programs(document: SettingsDocument) -> list[str]:
    command = document.get((*_SERVER, "command"), str)
    return [command] if command and executable.is_lore_ls(command) else []


def _read_default_servers() -> dict[str, LanguageServers] | None:
    """Returns each language's default servers, in Helix's order. None if Helix is not on PATH or cannot be read.

    They are in a languages.toml that is compiled into it. `hx --health` lists them too, but without the features that
    are turned off for a server, and without the order of the languages, which decides who gets a shared file extension.
    """
    # A relative answer lies in the current folder, which may be a stranger's repository.
    for program in filter(os.path.isabs, filter(None, map(shutil.which, PROGRAMS))):
        if found := _extract_servers(Path(program)):
            return found
        for real in _find_real_executables(program):
            if found := _extract_servers(real):
                return found
    return None


def _find_real_executables(launcher: str) -> list[Path]:
    """Finds Helix behind the script or shim that a packager put on PATH: it lies beside its last runtime folder."""
    with suppress(OSError, subprocess.SubprocessError):
        done = subprocess.run(
            [launcher, "--health"], stdin=subprocess.DEVNULL, capture_output=True, timeout=_HEALTH_SECONDS, check=False
        )
        if listed := _RUNTIME_FOLDERS.search(os.fsdecode(done.stdout)):
            folder = Path(listed[1].split(";")[-1].strip()).parent
            return [file for name in PROGRAMS for file in sorted(folder.glob(f"*{name}*")) if file.is_file()]
    return []


def _extract_servers(program: Path) -> dict[str, LanguageServers] | None:
    with suppress(OSError, LookupError, ValueError):
        data = program.read_bytes()
        starts = [header.start() for header in _HEADER.finditer(data)]
        last = data[starts[-1] : starts[-1] + _LAST_TABLE_BYTES]
        # Nothing marks the end of the text: other strings follow it at once.
        while not _is_toml(last):
            last = last.rpartition(b"\n")[0].removesuffix(b"\r")
        languages = tomllib.loads((data[starts[0] : starts[-1]] + b"\n" + last).decode().replace("\r", ""))["language"]
        return {language["name"]: language.get("language-servers", []) for language in languages}
    return None


def _is_toml(data: bytes) -> bool:
    try:
        tomllib.loads(data.decode())
    except ValueError:
        return False
    return True


def _generated_tables(document: SettingsDocument) -> dict[str, LanguageTable]:
    """Returns the tables that are still as setup wrote them, by language."""
    return {table["name"]: table for _, table in _find_intact(document.text)}


def _replace_generated(document: SettingsDocument, tables: list[LanguageTable]) -> None:
    """Replaces the generated tables in one edit: `SettingsDocument` would parse the file and list a change for each.

    They go above the user's. Helix lets the last table win, both for a setting and for a file extension.
    """
    old, languages = [table for _, table in _find_intact(document.text)], document.get(("language",), list) or []
    if old == tables == languages[: len(tables)]:
        return
    own = list(languages)
    for table in filter(own.__contains__, old):
        own.remove(table)
    text = _insert_generated(_remove_generated(document.text), tables)
    expected = {key: value for key, value in document.data.items() if key != "language"}
    expected |= {"language": tables + own} if tables or own else {}
    if _parse_toml(text) != expected:
        raise LoreError(f"{document.file} is laid out so that its languages cannot be changed; use [[language]] tables")
    document.text, document.data = text, expected
    place = f"language-servers of {len(tables or old)} languages"
    change = SettingsChange("change" if old else "add", place, ["(Helix's defaults)", "lore-ls"])
    document.changes.append(change if tables else SettingsChange("remove", place))


def _find_intact(text: str) -> list[tuple[re.Match[str], LanguageTable]]:
    marked = ((match, _parse_toml(match["body"])) for match in _MARKED.finditer(text))
    return [(match, table) for match, table in marked if table and _checksum(table) == match["checksum"]]


def _remove_generated(text: str) -> str:
    spans = [match.span() for match in _PREFACE_LINES.finditer(text)] + [
        match.span() for match, _ in _find_intact(text)
    ]
    for start, end in sorted(spans, reverse=True):
        text = remove_block(text, start, end)
    return text


def _insert_generated(text: str, tables: list[LanguageTable]) -> str:
    if not tables:
        return text
    lines = [*_PREFACE, *(line for table in tables for line in _format_table(table))]
    first = _FIRST_LANGUAGE.search(text)
    if first is None:
        return append_block(text, lines)
    # The blank line goes before the block, where `remove_block` takes it out again.
    newline, above, below = detect_newline(text), text[: first.start()], text[first.start() :]
    if above.endswith(2 * newline):
        above, below = above.removesuffix(newline), newline + below
    return above + (newline if above else "") + "".join(line + newline for line in lines) + below


def _format_table(table: LanguageTable) -> list[str]:
    servers = tomlkit.array()
    servers.extend(table["language-servers"])
    name = tomlkit.item(table["name"]).as_string()
    return [f"[[language]] # lore-ls {_checksum(table)}", f"name = {name}", f"language-servers = {servers.as_string()}"]


def _checksum(table: LanguageTable) -> str:
    return hashlib.sha256(json.dumps(table, sort_keys=True, default=str).encode()).hexdigest()[:6]


def _parse_toml(text: str) -> LanguageTable | None:
    with suppress(tomllib.TOMLDecodeError):
        return tomllib.loads(text)
    return None
