"""The settings that hold in the current folder."""

import json
from dataclasses import dataclass
from pathlib import Path

from lore_ls import settings
from lore_ls.render.colours import bold, dim
from lore_ls.render.common import one_line, printable
from lore_ls.sessions.transcripts.formats import AGENTS
from lore_ls.setup.repository import current_roots

_SOURCES = {"default": "default", "user": "your file", "repository": "{origin}", "variable": "variable {origin}"}


@dataclass(frozen=True)
class Row:
    value: object
    source: settings.SettingSource
    origin: str | None


@dataclass(frozen=True)
class Configuration:
    settings: dict[str, Row]
    paths: dict[str, str | None]


def current() -> Configuration:
    roots = _roots()
    usual = {settings.TRANSCRIPT_FOLDERS[name].name: agent.folders() for name, agent in AGENTS.items()}
    rows = {}
    for name, setting in settings.SETTINGS.items():
        value, source, origin = settings.resolve(setting, *roots)
        value = usual.get(name) if value is None else value
        # As JSON has it, with paths as text.
        rows[name] = Row(json.loads(json.dumps(value, default=str)), source, origin)
    paths: dict[str, Path | None] = {
        "repository": roots[0] if roots else None,
        "repository_settings": settings.repository_file(roots[0]) if roots else None,
        "user_settings": settings.user_file(),
        "data": settings.data_folder(),
        "cache": settings.cache_folder(),
    }
    return Configuration(rows, {name: str(path) if path else None for name, path in paths.items()})


def ignored() -> list[str]:
    return [one_line(reason, 600) for root in (None, *_roots()) for reason in settings.ignored(root)]


def as_lines(configuration: Configuration) -> list[str]:
    width = max(map(len, [*configuration.settings, *configuration.paths]))
    lines = [bold("Settings")]
    for name, row in configuration.settings.items():
        source = printable(_SOURCES[row.source].format(origin=row.origin))
        lines.append(f"  {name:<{width}}  {_spelled(row.value)}  {dim(f'({source})')}")
    lines += ["", bold("Paths")]
    return lines + [f"  {name:<{width}}  {_spelled(path)}" for name, path in configuration.paths.items()]


def _roots() -> list[Path]:
    roots = current_roots()
    return list(dict.fromkeys([roots.root, roots.top])) if roots else []


def _spelled(value: object) -> str:
    if value is None:
        return "none"
    return printable(value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False))
