"""Tells an empty value that clears a field from one that only fills an argument which the model had no use for.

Beside a real change, which is a value that differs from the stored one, an empty value leaves its field alone.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lore_ls.mcp.arguments import is_placeholder
from lore_ls.notes.rule_keys import parse_rules
from lore_ls.sessions.records import Draft, Session
from lore_ls.sessions.writes import clean_draft
from lore_ls.text.place import Place
from lore_ls.text.rule import RULE_KINDS
from lore_ls.workspace import reads
from lore_ls.workspace.records import PlaceState, Record
from lore_ls.workspace.workspace import Workspace


class Sifted(NamedTuple):
    fields: dict[str, Any]
    """What to write."""
    left_alone: list[str]
    """The fields that were sent empty, and keep what they hold."""


def is_blank(value: object) -> bool:
    if isinstance(value, list):
        return all(isinstance(item, str) and not item.strip() for item in value)
    return value == {} or is_placeholder(value)


def sift(
    given: Mapping[str, Any],
    stored: Mapping[str, Any],
    has_other_change: bool = False,
    differs: Callable[[str], bool] | None = None,
) -> Sifted:
    """Takes out the empty values, if there is a real change. A word such as `null` is text only if it comes alone."""
    blank = [name for name, value in given.items() if is_blank(value)]
    differs = differs or (lambda name: _to_comparable(given[name]) != _to_comparable(stored[name]))
    if blank and not (has_other_change or any(differs(name) for name in given if name not in blank)):
        blank = [name for name in blank if len(given) > 1 and isinstance(given[name], str) and given[name].strip()]
    kept = {name: value for name, value in given.items() if name not in blank}
    return Sifted(kept, [name for name in blank if stored[name]])


def sift_session(given: Mapping[str, Any], session: Session, has_other_change: bool = False) -> Sifted:
    cleaned = clean_draft(Draft(**given))
    # Each save of a session names its project again, perhaps by another of its names.
    stored = vars(session) | ({"project": cleaned["project"]} if "project" in cleaned else {})
    return sift(given, stored, has_other_change, lambda name: cleaned[name] != stored[name])


def sift_note(
    workspace: Workspace,
    given: Mapping[str, Any],
    record: Record,
    has_other_change: bool,
    convert: Callable[[Mapping[str, Any]], Mapping[str, Any]],
) -> Sifted:
    """Sifts the fields of a note. `convert` turns `also` into places, and `exclude` into globs."""
    stored: dict[str, Any] = {name: getattr(record, name) for name in ("title", "body", "type", "status")}
    stored["also"] = record.places[1:]
    stored["exclude"] = [Path(one.path, glob) for one in record.places for glob in one.exclude]
    for kind in RULE_KINDS:
        stored[kind] = [rule for rule in record.rules if rule.kind == kind]

    def differs(name: str) -> bool:
        value = convert({name: given[name]}).get(name, given[name])
        if name in RULE_KINDS:
            return set(parse_rules(name, value, stored[name])) != set(stored[name])
        if name == "also":
            return len(value) != len(stored[name]) or not all(is_at(workspace, one, stored[name]) for one in value)
        if name == "exclude":
            return set(value) != set(map(workspace.glob, stored[name]))
        return bool(value.strip() != stored[name].strip())

    return sift(given, stored, has_other_change, differs)


def is_at(workspace: Workspace, place: Place, states: Sequence[PlaceState], keeps_path: bool = False) -> bool:
    """Whether a note that has these places is plainly at `place` already."""
    return not place.snippet and any(
        state.placement in ("line", "path")
        and (keeps_path or workspace.roots.locate(state.path) == place.path)
        and (place.match or "**") == (state.match or "**")
        and (place.end_line, place.is_on_code) == (state.end_line, bool(state.line))
        and place.line in (None, state.line)
        and (not place.symbol or f".{state.symbol}".endswith(f".{place.symbol}"))
        for state in states
    )


def drop_placeholder_symbol(workspace: Workspace, file: Path, symbol: str | None) -> str | None:
    """Returns the symbol, unless it is a word such as `None` that the file does not declare."""
    if symbol is None or not is_placeholder(symbol):
        return symbol
    declared = (name.rpartition(".")[2] for name, _ in reads.list_symbols(workspace, file))
    return symbol if symbol in declared else None


def drop_placeholder_snippet(workspace: Workspace, file: Path, snippet: str | None) -> str | None:
    """Returns the snippet, unless it is a word such as `None` that is not a whole line of the file."""
    if snippet is None or not is_placeholder(snippet):
        return snippet
    lines = (line.strip(" \t,;") for line in reads.list_lines(workspace, file))
    return snippet if snippet.strip() and snippet.strip() in lines else None


def _to_comparable(value: object) -> object:
    return tuple(value) if isinstance(value, list) else value
