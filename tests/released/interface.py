"""Describes today's public interface. `python -m tests.released.interface` saves it, once for each release.

A description leaves out what is false or absent, so that whatever a later release allows in addition is a new key.
"""

import asyncio
import dataclasses
import inspect
import json
import re
import shutil
import typing
from importlib.metadata import version

import click

import lore_ls
from lore_ls.cli.main import cli
from lore_ls.lsp.arguments import ARGUMENT_TYPES
from lore_ls.lsp.commands import COMMANDS
from lore_ls.lsp.settings import _CHOICES, _DEFAULT_SEVERITIES, SECTION, Settings
from lore_ls.settings import SETTINGS
from tests.lsp.editor import editor_with
from tests.mcp.agent import connect
from tests.released.scenario import command_shapes, reply_shapes, scratch_machine
from tests.released.stored import FOLDER

_TOOL_GROUPS = ("default", "crewlore", "loreconvo", "memora")
# Before indentation.
_LINE_CHARACTERS = 110


def _facts(**facts):
    return {name: value for name, value in facts.items() if value is not None and value is not False and value != []}


def commands(command=cli, words=("lore-ls",), parent=None):
    """Each command's positional arguments, by the word that its usage line shows, and each spelling of its flags."""
    context = click.Context(command, parent, words[-1], **command.context_settings)
    parameters = command.get_params(context)
    arguments = [one for one in parameters if isinstance(one, click.Argument)]
    own = {re.search(r"\w+", one.human_readable_name)[0]: _parameter(one, index) for index, one in enumerate(arguments)}
    own |= {
        flag: _parameter(one) for one in parameters if one not in arguments for flag in one.opts + one.secondary_opts
    }
    found = {" ".join(words): own}
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        found |= commands(command.get_command(context, name), (*words, name), context)
    return found


def _parameter(parameter, position=None):
    info = parameter.to_info_dict()
    value = "integer" if isinstance(parameter.type, click.types.IntParamType) else "text"
    return _facts(
        position=position,
        type="flag" if info.get("is_flag") else " ".join([value] * abs(parameter.nargs)),
        repeats=parameter.multiple or parameter.nargs == -1,
        required=parameter.required,
        choices=list(info["type"].get("choices", ())),
        minimum=info["type"].get("min"),
        maximum=info["type"].get("max"),
        default=info["default"] or None,
    )


def mcp_tools():
    """The arguments of each tool that a client is offered, for each value of `--tools`."""

    async def offered(folder, group):
        async with connect(folder, "--tools", group) as agent:
            tools = (await agent.client.list_tools()).tools
        return {tool.name: _properties(tool.input_schema) for tool in tools}

    with scratch_machine() as home:
        return {group: asyncio.run(offered(home, group)) for group in _TOOL_GROUPS}


def _properties(schema):
    required = schema.get("required", ())
    return {name: _schema(one, name in required) for name, one in schema.get("properties", {}).items()}


def _schema(schema, is_required=False):
    return _facts(
        type=schema["type"],
        required=is_required,
        choices=schema.get("enum"),
        minimum=schema.get("minimum"),
        maximum=schema.get("maximum"),
        items="items" in schema and _schema(schema["items"]),
        properties=_properties(schema) or None,
    )


def lsp_commands():
    """The arguments of each command that an editor is offered."""

    async def offered():
        async with editor_with() as editor:
            return editor.offered.execute_command_provider.commands

    with scratch_machine():
        names = asyncio.run(offered())
    return {
        name: {
            key: _facts(type=ARGUMENT_TYPES.get(key, str).__name__, required=key in COMMANDS[name].required)
            for key in (*COMMANDS[name].required, *COMMANDS[name].optional)
        }
        for name in names
    }


def editor_settings():
    unset = Settings()
    defaults = {f"severity.{name}": level for name, level in _DEFAULT_SEVERITIES.items()}
    defaults |= {"inlayHints": "auto" if unset.inlay_hints is None else unset.inlay_hints, "codeLens": unset.code_lens}
    return {f"{SECTION}.{name}": {"takes": list(takes), "default": defaults[name]} for name, takes in _CHOICES.items()}


def settings():
    """`reach` says who may set it. `takes` holds its choices, or else the sample values that it accepts."""

    def takes(kind):
        words = kind.expects.removeprefix("one of ").split(", ") if kind.read("text") is None else []
        return [value for value in (True, 7, "text", ["text"], *words) if kind.read(value) is not None]

    return {
        name: _facts(variable=one.variable, reach=one.reach, takes=takes(one.kind)) | {"default": one.default}
        for name, one in SETTINGS.items()
    }


def python():
    members = {
        name: "property" if isinstance(member, property) else signature(member)
        for name, member in inspect.getmembers(lore_ls.Lore)
        if name == "__init__" or not name.startswith("_")
    }
    return {
        "__all__": [name for name in lore_ls.__all__ if hasattr(lore_ls, name)],
        "Lore": members | {name: "method" for name in ("__enter__", "__exit__") if hasattr(lore_ls.Lore, name)},
        "Record": _fields(lore_ls.Record),
        "Finding": _fields(lore_ls.Finding),
    }


def signature(method):
    """The parameters after `self`. One with no position can be given only by keyword."""
    _, *parameters = inspect.signature(method).parameters.values()
    return {
        one.name: _facts(
            position=one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD, one.VAR_POSITIONAL) and index,
            keyword=one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY, one.VAR_KEYWORD),
            required=one.default is one.empty and one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD),
            default=one.default is not one.empty and repr(one.default),
        )
        for index, one in enumerate(parameters)
    }


def _fields(cls, prefix=""):
    """A dataclass's fields. Those of a nested one go by their path, since its class's name is not public."""
    found, hints = {}, typing.get_type_hints(cls)
    for index, field in enumerate(dataclasses.fields(cls)):
        parts = list(_parts(hints[field.name]))
        types = [part if isinstance(part, type) else type(part) for part in parts]
        names = {"dataclass" if dataclasses.is_dataclass(one) else one.__name__ for one in types}
        found[prefix + field.name] = _facts(
            position=index,
            type=" ".join(sorted(names)),
            values=[part for part in parts if not isinstance(part, type)],
            required=field.default is field.default_factory is dataclasses.MISSING,
            default=isinstance(field.default, str | int | tuple | None) and repr(field.default),
        )
        for nested in filter(dataclasses.is_dataclass, types):
            found |= _fields(nested, f"{prefix}{field.name}.")
    return found


def _parts(hint):
    """The classes and the literal values in a type hint."""
    if hasattr(hint, "__supertype__"):
        yield from _parts(hint.__supertype__)
    elif origin := typing.get_origin(hint):
        if origin in (tuple, list, dict, set, frozenset):
            yield origin
        for argument in typing.get_args(hint):
            yield from _parts(argument)
    elif hint is not Ellipsis:
        yield hint


def lsp_replies():
    return asyncio.run(reply_shapes())


DECLARATIONS = {one.__name__: one for one in (commands, mcp_tools, lsp_commands, editor_settings, settings, python)}
SHAPES = {"command_output": command_shapes, "lsp_replies": lsp_replies}


def _lines(value, head=""):
    """JSON for people to review: what fits stays on one line, and the plain members of an object share lines."""
    if len(line := head + json.dumps(value)) < _LINE_CHARACTERS or not isinstance(value, dict | list):
        return [line]
    is_object, rows, may_share = isinstance(value, dict), [], False
    for key, member in value.items() if is_object else enumerate(value):
        *lines, last = _lines(member, f"{json.dumps(key)}: " if is_object else "")
        is_plain = not lines and "{" not in last
        if may_share and is_plain and len(rows[-1] + last) < _LINE_CHARACTERS:
            rows[-1] += f" {last},"
        else:
            rows += [*lines, f"{last},"]
        may_share = is_plain
    rows[-1] = rows[-1].removesuffix(",")
    return [head + ("{" if is_object else "["), *(f" {row}" for row in rows), "}" if is_object else "]"]


def save():
    file = FOLDER / version("lore-ls") / "interface.json"
    assert not file.exists(), f"{file} is what that release promised, and stays as it is"
    assert shutil.which("gh"), "put gh on PATH, since import-prs needs it"
    described = {name: describe() for name, describe in (DECLARATIONS | SHAPES).items()}
    file.parent.mkdir(exist_ok=True)
    file.write_text("\n".join(_lines(described)) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    save()
