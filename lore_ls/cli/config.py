"""`lore-ls config`: the settings that hold in the current folder."""

import json
from dataclasses import dataclass
from pathlib import Path

import click

from lore_ls import settings
from lore_ls.cli.options import json_option
from lore_ls.cli.terminal import echo_result, warn
from lore_ls.render.colours import bold, dim
from lore_ls.render.common import flatten, strip_controls
from lore_ls.sessions.transcripts.formats import TRANSCRIPT_FORMATS
from lore_ls.setup.folders import current_roots

_SOURCES = {"default": "default", "user": "your file", "repository": "{origin}", "variable": "variable {origin}"}


@dataclass(frozen=True)
class SettingValue:
    value: object
    source: settings.SettingSource
    origin: str | None


@dataclass(frozen=True)
class Configuration:
    settings: dict[str, SettingValue]
    paths: dict[str, str | None]


@click.command()
@json_option
def config(as_json: bool) -> None:
    """Print each setting's value and where it came from."""
    found = load_configuration()
    echo_result(as_json, found, _format_configuration(found))
    warn(*(f"lore-ls: {reason}" for reason in list_ignored()))


def load_configuration() -> Configuration:
    roots = _find_roots()
    default_folders = {
        settings.TRANSCRIPT_FOLDERS[name].name: agent.folders() for name, agent in TRANSCRIPT_FORMATS.items()
    }
    rows = {}
    for name, setting in settings.SETTINGS.items():
        value, source, origin = settings.resolve(setting, *roots)
        value = default_folders.get(name) if value is None else value
        # The round trip through JSON turns paths into text.
        rows[name] = SettingValue(json.loads(json.dumps(value, default=str)), source, origin)
    paths: dict[str, Path | None] = {
        "repository": roots[0] if roots else None,
        "repository_settings": settings.repository_file(roots[0]) if roots else None,
        "user_settings": settings.user_file(),
        "data": settings.data_folder(),
        "cache": settings.cache_folder(),
    }
    return Configuration(rows, {name: str(path) if path else None for name, path in paths.items()})


def list_ignored() -> list[str]:
    """Returns a message for each entry of the settings files that is ignored."""
    return [flatten(reason, 600) for root in (None, *_find_roots()) for reason in settings.explain_ignored(root)]


def _format_configuration(configuration: Configuration) -> list[str]:
    width = max(map(len, [*configuration.settings, *configuration.paths]))
    lines = [bold("Settings")]
    for name, row in configuration.settings.items():
        source = strip_controls(_SOURCES[row.source].format(origin=row.origin))
        lines.append(f"  {name:<{width}}  {_format_value(row.value)}  {dim(f'({source})')}")
    lines += ["", bold("Paths")]
    return lines + [f"  {name:<{width}}  {_format_value(path)}" for name, path in configuration.paths.items()]


def _find_roots() -> list[Path]:
    roots = current_roots()
    return list(dict.fromkeys([roots.root, roots.top])) if roots else []


def _format_value(value: object) -> str:
    if value is None:
        return "none"
    return strip_controls(value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False))
