"""A tool's arguments, declared once for both the schema that agents see and the check of what they send."""

import difflib
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from lore_ls.errors import LoreError
from lore_ls.render.common import flatten

JsonType = Literal["string", "integer", "boolean", "array", "object"]

_SHOWN_CHARACTERS = 60
# Enough for two swapped letters; any less takes `file` for `title`.
_MIN_SIMILARITY = 0.75
# What clients and models send for an argument that they mean to leave out.
_PLACEHOLDERS = ("", "null", "none", "nil", "undefined", "n/a", "[]", "{}")


@dataclass(frozen=True)
class Argument:
    name: str
    description: str = ""
    type: JsonType = "string"
    """An array holds strings."""
    is_required: bool = False
    choices: Sequence[str] = ()
    minimum: int | None = 1
    takes_objects: bool = False
    """Whether an array may hold objects too."""
    is_verbatim: bool = False
    """Whether an empty string, or a word such as `none`, may be meant. The handler then decides."""


def build_schema(arguments: Sequence[Argument]) -> dict[str, Any]:
    properties = {argument.name: _build_property(argument) for argument in arguments}
    required = [argument.name for argument in arguments if argument.is_required]
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return schema | {"required": required} if required else schema


def validate(arguments: Sequence[Argument], given: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the arguments as they were meant, without those that only fill a gap. Reports every fault at once."""
    known = {argument.name: argument for argument in arguments}
    read = {name: _read(known[name], value) if name in known else value for name, value in given.items()}
    values = {name: value for name, value in read.items() if value is not None}
    faults = [
        f"there is no argument {_format_value(name)}{suggest(name, known)}" for name in values if name not in known
    ]
    for name, argument in known.items():
        if name not in values and argument.is_required:
            faults.append(f"{name} is required")
        elif name in values and not _is_valid(argument, values[name]):
            faults.append(f"{name} must be {_describe_type(argument)}, not {_format_value(values[name])}")
    if faults:
        usage = ", ".join(argument.name + ("" if argument.is_required else "?") for argument in arguments)
        raise LoreError(f"{'; '.join(faults)}. The arguments are: {usage}")
    return values


def is_placeholder(value: object) -> bool:
    return isinstance(value, str) and value.strip().lower() in _PLACEHOLDERS


def suggest(name: str, known: Iterable[str]) -> str:
    """Returns ` (did you mean X?)` if a known name is close to this one."""
    closest = difflib.get_close_matches(name[:_SHOWN_CHARACTERS].lower(), list(known), n=1, cutoff=_MIN_SIMILARITY)
    return f" (did you mean {closest[0]}?)" if closest else ""


def _build_property(argument: Argument) -> dict[str, Any]:
    items = {"type": ["string", "object"] if argument.takes_objects else "string"}
    fields = {
        "type": argument.type,
        "description": argument.description or None,
        "enum": list(argument.choices) or None,
        "minimum": argument.minimum if argument.type == "integer" else None,
        "items": items if argument.type == "array" else None,
    }
    return {key: value for key, value in fields.items() if value is not None}


def _read(argument: Argument, given: object) -> object:
    """Returns the value in the argument's type, or None if it stands for no value. A wrong one comes back as given."""
    value = _convert(argument.type, given)
    is_valid = _is_valid(argument, value)
    if argument.is_required or (is_valid and argument.is_verbatim):
        return value if is_valid else given
    if is_placeholder(value) or value in ([""], [None]) or not (is_valid or value):
        return None
    return value if is_valid else given


def _convert(type: JsonType, value: object) -> object:
    """Decodes a value that was sent as the text of its JSON. Strings, and the items of an array, stay as they are."""
    if isinstance(value, str) and type != "string":
        with suppress(ValueError, RecursionError):
            value = json.loads(value.lower() if type == "boolean" else value)
    if type == "boolean" and value in (0, 1):
        return bool(value)
    # JSON Schema counts 12.0 as an integer.
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _is_valid(argument: Argument, value: object) -> bool:
    match value:
        case bool():
            return argument.type == "boolean"
        case int():
            return argument.type == "integer" and (argument.minimum is None or value >= argument.minimum)
        case str():
            return argument.type == "string" and (not argument.choices or value in argument.choices)
        case list():
            kinds = (str, dict) if argument.takes_objects else str
            return argument.type == "array" and all(isinstance(item, kinds) for item in value)
        case dict():
            return argument.type == "object"
    return False


def _describe_type(argument: Argument) -> str:
    return {
        "string": f"one of {', '.join(argument.choices)}" if argument.choices else "a string",
        "integer": "an integer" if argument.minimum is None else f"an integer from {argument.minimum}",
        "boolean": "true or false",
        "array": "an array of strings or objects" if argument.takes_objects else "an array of strings",
        "object": "an object",
    }[argument.type]


def _format_value(value: object) -> str:
    return flatten(json.dumps(value, ensure_ascii=False), _SHOWN_CHARACTERS)
