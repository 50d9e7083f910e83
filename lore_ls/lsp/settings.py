"""The editor's settings for lore-ls. A bad value is reported and takes its default."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from lsprotocol.types import DiagnosticSeverity

SECTION = "lore"

_SEVERITIES = {severity.name.lower(): severity for severity in DiagnosticSeverity}
_DEFAULT_SEVERITIES = {
    "note": "hint",
    "doc": "hint",
    "claim": "hint",
    "ai-instruction": "information",
    "warning": "information",
    "todo": "information",
    "changed": "warning",
    "broken": "error",
    "broken-before": "warning",
    "notice": "information",
    "lost": "warning",
    "conflict": "warning",
    "invalid": "error",
}
_CHOICES: Mapping[str, tuple[object, ...]] = {
    "inlayHints": ("auto", True, False),
    "codeLens": (True, False),
    **{f"severity.{name}": (*_SEVERITIES, "off") for name in _DEFAULT_SEVERITIES},
}


@dataclass(frozen=True)
class Settings:
    values: Mapping[str, object] = field(default_factory=dict)

    @property
    def inlay_hints(self) -> bool | None:
        """Whether to show inlay hints. None means only where nothing else shows the title."""
        value = self.values.get("inlayHints")
        return value if isinstance(value, bool) else None

    @property
    def code_lens(self) -> bool:
        return self.values.get("codeLens") is True

    def severity(self, name: str) -> DiagnosticSeverity | None:
        """Returns the severity for a diagnostic's code, or None if it is turned off."""
        return _SEVERITIES.get(str(self.values.get(f"severity.{name}", _DEFAULT_SEVERITIES[name])))

    def cap(self, severity: DiagnosticSeverity | None, name: str) -> DiagnosticSeverity | None:
        """Returns the quieter of a severity and the setting of this name. Off is the quietest."""
        limit = self.severity(name)
        return max(severity, limit) if severity and limit else None


def read_settings(*layers: object) -> tuple[Settings, list[str]]:
    """Merges the layers, the last winning, and lists their problems. Unknown keys belong to the editor's extension."""
    values, problems = {}, []
    for key, value in (pair for layer in layers for pair in _flatten(layer)):
        choices = _CHOICES.get(key, ())
        if any(value == choice and type(value) is type(choice) for choice in choices):
            values[key] = value
        elif choices:
            listed = ", ".join(map(json.dumps, choices))
            problems.append(f"the setting {SECTION}.{key} is {json.dumps(value)[:80]}; use one of {listed}")
        elif key.partition(".")[0] == "severity":
            names = ", ".join(_DEFAULT_SEVERITIES)
            problems.append(f"there is no setting {SECTION}.{key}; {SECTION}.severity has the keys {names}")
    return Settings(values), problems


def _flatten(layer: object) -> Iterator[tuple[str, object]]:
    """Yields dotted keys and their values, from the section or an object that holds it, nested or dotted."""
    for key, value in layer.items() if isinstance(layer, dict) else ():
        name = key.removeprefix(f"{SECTION}.")
        if name == SECTION:
            yield from _flatten(value)
        elif name == "severity" and isinstance(value, dict):
            yield from ((f"severity.{inner}", level) for inner, level in value.items() if level is not None)
        elif value not in (None, []):  # Lua serialises an empty table as a list.
            yield name, value
