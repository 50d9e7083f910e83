"""A settings file being edited in memory. Each edit is read back, and must have changed nothing else."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeVar

from lore_ls.errors import LoreError
from lore_ls.setup.json_text import JSON
from lore_ls.setup.syntax import KeyPath, Syntax, value_at
from lore_ls.setup.toml_text import TOML
from lore_ls.setup.yaml_text import YAML

T = TypeVar("T")

_SYNTAXES = {".json": JSON, ".toml": TOML, ".yaml": YAML}
_TYPE_NAMES = {dict: "a table", list: "a list", str: "text", bool: "true or false", int: "a number", float: "a number"}
# In `memory`: the tables and lists that were empty before, and so stay when they are empty again.
_WERE_EMPTY = "were_empty"


@dataclass(frozen=True)
class SettingsChange:
    """What the user is shown of an edit. It holds no value from the file, since any may be a secret."""

    verb: Literal["add", "change", "remove"]
    place: str
    value: Any = None
    lines: tuple[str, ...] = ()
    """The added lines of a prose file, which are shown in place of a value."""


class SettingsDocument:
    def __init__(self, file: Path, text: str, memory: dict[str, Any] | None = None) -> None:
        self.file = file
        self.text = text
        self.memory = copy.deepcopy(memory or {})
        """JSON values that are kept with the edit and handed back next time, until lore-ls is removed from the file."""
        self.changes: list[SettingsChange] = []
        self.remarks: list[str] = []
        """Sentences for the user, such as why something was left alone."""

    @cached_property
    def data(self) -> dict[str, Any]:
        """The parsed text. Callers must not change it."""
        try:
            data = self._syntax.parse(self.text)
        except (ValueError, RecursionError) as error:
            raise LoreError(f"{self.file} is not valid {self._syntax.name} ({error}); correct it") from None
        self._expect((), data, dict)
        return dict(data)

    def get(self, keys: KeyPath, kind: type[T]) -> T | None:
        """Returns a value, or None if it is missing or null. Raises if it or a parent has the wrong type."""
        value: Any = self.data
        for depth, key in enumerate(keys):
            self._expect(keys[:depth], value, list if isinstance(key, int) else dict)
            value = (value[key] if key < len(value) else None) if isinstance(key, int) else value.get(key)
            if value is None:
                return None
        self._expect(keys, value, kind)
        return value  # type: ignore[no-any-return]

    def set(self, keys: KeyPath, value: Any) -> None:
        """Sets a value, creating its parents. A table or list that exists must be changed through its members."""
        old = self.get(keys, object)
        if old == value:
            return
        self.changes.append(SettingsChange("add" if old is None else "change", format_keys(keys), value))
        while len(keys) > 1 and self.get(keys[:-1], object) is None:
            keys, value = keys[:-1], [value] if isinstance(keys[-1], int) else {keys[-1]: value}
        parent = value_at(self.data, keys[:-1])
        if not parent:
            self._remember_empty(keys[:-1])
        if isinstance(parent, dict) and parent.get(keys[-1], True) is None:
            self._remember_empty(keys)
        expected = copy.deepcopy(self.data)
        if isinstance(keys[-1], int):
            value_at(expected, keys[:-1])[keys[-1] : keys[-1] + 1] = [value]
        else:
            value_at(expected, keys[:-1])[keys[-1]] = value
        self._edit(keys, lambda: self._syntax.put(self.text, keys, value), expected)

    def append(self, keys: KeyPath, value: Any) -> None:
        self.set((*keys, len(self.get(keys, list) or [])), value)

    def delete(self, keys: KeyPath) -> None:
        """Deletes a value, and the parents that this leaves empty unless they were empty before lore-ls came."""
        if self.get(keys, object) is None:
            return
        self.changes.append(SettingsChange("remove", format_keys(keys)))
        were_empty = self.memory.get(_WERE_EMPTY, [])
        while (
            len(keys) > 1
            and len(value_at(self.data, keys[:-1])) == 1
            and _format_without_indexes(keys[:-1]) not in were_empty
        ):
            keys = keys[:-1]
        expected = copy.deepcopy(self.data)
        del value_at(expected, keys[:-1])[keys[-1]]
        self._edit(keys, lambda: self._syntax.drop(self.text, keys), expected)

    @property
    def _syntax(self) -> Syntax:
        return _SYNTAXES.get(self.file.suffix, JSON)

    def _remember_empty(self, keys: KeyPath) -> None:
        if keys and _format_without_indexes(keys) not in self.memory.setdefault(_WERE_EMPTY, []):
            self.memory[_WERE_EMPTY].append(_format_without_indexes(keys))

    def _edit(self, keys: KeyPath, edit: Callable[[], str], expected: dict[str, Any]) -> None:
        try:
            text = edit()
            data = self._syntax.parse(text)
        except Exception:  # Whatever a parser makes of an unusual layout, the answer is the same.
            data = None
        if data is None or _drop_empty(data) != _drop_empty(expected):
            raise LoreError(
                f"{self.file} is laid out so that {format_keys(keys)} cannot be changed alone; make this change by hand"
            )
        self.text, self.data = text, data

    def _expect(self, keys: KeyPath, value: object, kind: type) -> None:
        if not isinstance(value, kind):
            found = _TYPE_NAMES.get(type(value), "something else")
            place = format_keys(keys) or "the top level"
            raise LoreError(f"in {self.file}, {place} is {found} where {_TYPE_NAMES[kind]} belongs; correct it")


def format_keys(keys: KeyPath) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).removeprefix(".")


def _format_without_indexes(keys: KeyPath) -> str:
    """Formats the keys with `*` for each index, since indexes shift as the user edits."""
    return ".".join(key if isinstance(key, str) else "*" for key in keys)


def _drop_empty(value: Any) -> Any:
    """Drops the empty members of tables: YAML reads an emptied table as null, and TOML may not have it at all."""
    if isinstance(value, dict):
        members = ((key, _drop_empty(inner)) for key, inner in value.items())
        return {key: inner for key, inner in members if inner not in (None, {}, [])}
    return [_drop_empty(inner) for inner in value] if isinstance(value, list) else value
