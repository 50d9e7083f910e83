"""The parts that terminal output shares: noted code, its diff, and the commands that deal with a note."""

import os
import re
import shlex
import textwrap
from collections.abc import Callable, Iterable, Sequence
from itertools import starmap

from lore_ls.actor import Actor
from lore_ls.frozen import replace
from lore_ls.render.colours import cyan, dim, green, red
from lore_ls.render.common import flatten, strip_controls
from lore_ls.text.counts import format_count
from lore_ls.workspace.records import ASK_USER, Detail, Excerpt, format_place, is_team_rule

PathFormatter = Callable[[str], str]
"""Converts a path from the root to one from the current folder, for use in a command."""

_GUTTER = 4
_DIFF_COLOURS = {"+": green, "-": red}

# A list shows this much of a body, to fit one line of a wide terminal.
SUMMARY_CHARACTERS = 100


def indent_lines(lines: Iterable[str], by: int = 4) -> list[str]:
    return [" " * by + line if line else "" for line in lines]


def format_code(code: Excerpt, limit: int | None = None) -> list[str]:
    return list(starmap(_add_gutter, enumerate(_dedent_rows(code.lines[:limit]), code.first_line)))


def format_noted_code(detail: Detail) -> list[str]:
    """Formats the excerpt of the noted code. A long range shows its start and its last line."""
    code, end = detail.code, detail.state.end_line
    if code is None or code.last is None or end is None:
        return format_code(code) if code else []
    *rows, last = _dedent_rows([*code.lines, code.last])
    skipped = end - code.first_line - len(rows)
    gap = [_add_gutter("", dim(f"… {format_count(skipped, 'more line')}"))] if skipped else []
    return [*starmap(_add_gutter, enumerate(rows, code.first_line)), *gap, _add_gutter(end, last)]


def format_evidence(detail: Detail) -> list[str]:
    """Formats what best explains the place's state: the diff, else the line that is gone, else the code."""
    if detail.diff:
        return [_add_gutter("", _DIFF_COLOURS.get(row[:1], str)(_clean_row(row))) for row in detail.diff]
    return format_former_line(detail) or format_noted_code(detail)


def format_former_line(detail: Detail) -> list[str]:
    is_gone = detail.state.trouble in ("lost", "line-gone")
    return [_add_gutter("was", flatten(detail.snippet))] if is_gone and detail.snippet else []


def format_next_steps(detail: Detail, format_path: PathFormatter, reader: Actor) -> list[str]:
    """Lists the commands that deal with a note, if any of its places needs attention."""
    record = detail.record
    if record.status == "open" and record.standing and record.standing.rivals:
        keep = format_command("settle", record.id)
        return [f"To keep this claim only:  {keep}", f"If they do not disagree:  {keep} {cyan('--both')}"]
    if not record.alarm:
        return []
    if reader.is_agent and is_team_rule(record):
        return [ASK_USER.strip()]
    lines = [line for one in detail.every_place if one.state.alarm for line in _format_moves(one, format_path)]
    if record.trouble == "line-gone":
        symbols = flatten(" and ".join(one.symbol or "" for one in record.places if one.trouble == "line-gone"))
        lines.append(f"If it holds for all of {symbols}: {format_command('verify', record.id)} {cyan('--keep-symbol')}")
    elif record.alarm != "lost":
        lines.append(f"If it still holds:       {format_command('verify', record.id)}")
    return [*lines, f"If it no longer applies: {format_command('resolve', record.id)}"]


def format_command(name: str, *arguments: str) -> str:
    """Formats a command that is safe to paste, although ids and paths come from the repository."""
    separator = ["--"] if any(argument.startswith("-") for argument in arguments) else []
    return cyan(" ".join(["lore-ls", name, *separator, *(_quote(_clean_row(argument)) for argument in arguments)]))


def join_paragraphs(*parts: Sequence[str]) -> list[str]:
    return [line for part in parts if part for line in ("", *part)][1:]


def _format_moves(detail: Detail, format_path: PathFormatter) -> list[str]:
    """Lists the commands that reattach one place, if it was not found."""
    id, is_one_of_several = detail.record.id, len(detail.record.places) > 1
    which = f"place {detail.place + 1}" if is_one_of_several else "it"
    command = f"reattach --{which}" if is_one_of_several else "reattach"
    lines = [f"If {which} belongs at one of these:"] if detail.candidates else []
    for candidate in detail.candidates:
        remark = dim(f"  # {flatten(candidate.text, 70)}") if candidate.text else ""
        path = format_path(candidate.path)
        place = f"{path.rstrip('/')}/{detail.state.match}" if detail.state.match else path
        lines.append(f"  {format_command(command, id, format_place(replace(candidate, path=place)))}{remark}")
    if detail.state.trouble != "changed":
        label = f"To move {which}:" if is_one_of_several else "To give it a new place:"
        lines.append(f"{label:<24} {format_command(command, id)} {cyan('PATH[:LINE]')}")
    return lines


def _quote(argument: str) -> str:
    if os.name != "nt":
        return shlex.quote(argument)
    # No escape works in both cmd and PowerShell, so what either expands inside quotes is left out.
    return argument if re.fullmatch(r"[\w./:-]+", argument) else '"' + re.sub(r'["$`%]', "", argument) + '"'


def _dedent_rows(lines: Iterable[str]) -> list[str]:
    return textwrap.dedent("\n".join(map(_clean_row, lines))).split("\n")


def _clean_row(text: str) -> str:
    return strip_controls(text).replace("\n", " ").expandtabs(4).rstrip()


def _add_gutter(label: int | str, text: str) -> str:
    return f"{dim(f'{label:>{_GUTTER}} |')} {text}".rstrip()
