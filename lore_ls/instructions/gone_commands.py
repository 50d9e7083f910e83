"""Tells whether a repository still has a script, make target or recipe, and else which commit took it away."""

import json
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache, lru_cache

from rapidfuzz.fuzz import ratio

from lore_ls.anchor.model import Files
from lore_ls.git.changes import FileChange
from lore_ls.instructions.documents import Document, Reference
from lore_ls.instructions.names import scope_of
from lore_ls.instructions.renames import pick_clear_match
from lore_ls.instructions.roles import is_sample
from lore_ls.instructions.spellings import Kind
from lore_ls.instructions.timeline import Break, Timeline
from lore_ls.syntax.source import Source
from lore_ls.text.paths import RepoPath, is_within, parent

_FILES: dict[Kind, re.Pattern[str]] = {
    "script": re.compile(r"(?:^|/)package\.json$"),
    "make": re.compile(r"(?:^|/)(?:GNUm|[Mm])akefile(?:\.\w+)?$|\.mk$"),
    "just": re.compile(r"(?:^|/)\.?[Jj]ustfile$|\.just$"),
}
# The names, and then the rest of the line with the indented ones under it.
_BODY = r"(.*(?:\n[ \t].*)*)"
_RULES: dict[Kind, re.Pattern[str]] = {
    "make": re.compile(rf"^([^\s#:=][^#:=\n]*)::?(?![:=]){_BODY}", re.MULTILINE),
    "just": re.compile(rf"^(?:alias +(?=[\w-]+ *:=)|@?(?=[^\n]*:(?!=)))([\w-]+)[^:\n]*:{_BODY}", re.MULTILINE),
}
# How alike two commands are, of 100, when one is the other renamed, and how far ahead of any other.
_SAME_COMMAND, _LEAD = 80, 10
_MAX_RENAMES = 10


@lru_cache(maxsize=1000)
def read_commands(kind: Kind, text: str) -> dict[str, str] | None:
    """Returns what each command does, by its name. None for a `package.json` that cannot be read."""
    if kind != "script":
        return {name: body.strip() for names, body in _RULES[kind].findall(text) for name in names.split()}
    try:
        return {name: str(body) for name, body in json.loads(text).get("scripts", {}).items()}
    except (ValueError, AttributeError, RecursionError):
        return None


class PresentCommands:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._list_sources = cache(self._read_sources)

    def resolves(self, document: Document, reference: Reference) -> bool:
        return any(is_in_reach(path, document, reference) for path in self.find(document, reference))

    def find(self, document: Document, reference: Reference, name: str | None = None) -> list[RepoPath]:
        """Returns the files that have the command, or one like it with this `name`, or that may."""
        lead = document.lines[reference.line - 1][: reference.column]
        may_be_program = bool(re.search(r"\b(?:pnpm|yarn) +$", lead))
        sources = self._list_sources(reference.kind)
        return [one.path for one in sources if _offers(one, reference.kind, name or reference.name, may_be_program)]

    def _read_sources(self, kind: Kind) -> list[Source]:
        return list(filter(None, map(self._files.source, _select(kind, self._files.paths()))))


def is_in_reach(path: RepoPath, document: Document, reference: Reference) -> bool:
    """Whether the command runs from this file when it is typed as written. A makefile may include any `.mk`."""
    is_included = path.endswith((".mk", ".just"))
    return reference.is_elsewhere or is_included or is_within(scope_of(document.path), parent(path))


def _select(kind: Kind, paths: Iterable[RepoPath]) -> list[RepoPath]:
    return [path for path in paths if _FILES[kind].search(path) and not is_sample(path)]


def _offers(source: Source, kind: Kind, name: str, may_be_program: bool) -> bool:
    commands = read_commands(kind, source.text)
    if commands is None or name in commands:
        return True
    if kind == "script":
        return may_be_program and f'"{name}":' in source.text
    # A target may come from a pattern, or from a list in a variable.
    is_listed = any("$" in one for one in commands) and re.search(
        rf"^\w+ *[:+?]?=.*(?<!\S){re.escape(name)}(?!\S)", source.text, re.MULTILINE
    )
    return bool(is_listed) or any(one != "%" and fnmatchcase(name, one.replace("%", "*")) for one in commands)


class GoneCommands:
    def __init__(self, timeline: Timeline, present: PresentCommands) -> None:
        self._timeline, self._present = timeline, present
        self._list_files = cache(lambda kind: _select(kind, timeline.by_path))
        self._read = cache(self._read_version)
        self._read_bytes = cache(lambda id: timeline.read(id) or b"")
        self._list_removals = cache(self._find_removals)

    def find_break(self, document: Document, reference: Reference) -> Break | None:
        removals = self._list_removals(reference.kind, reference.name)
        near = [one for one in removals if is_in_reach(one.path, document, reference)]
        if not (removals := near or ([] if self._present.find(document, reference) else removals)):
            return None
        name: str | None = reference.name
        last = removals[0]
        for _ in range(_MAX_RENAMES):
            name = name and self._find_new_name(reference.kind, name, last)
            if name is None or last.path in self._present.find(document, reference, name):
                break
            last = next((one for one in self._list_removals(reference.kind, name) if one.path == last.path), last)
        else:
            name = None
        return Break(self._timeline.latest_first(one.commit for one in removals), name)

    def _find_removals(self, kind: Kind, name: str) -> list[FileChange]:
        changes = (change for path in self._list_files(kind) for change in self._timeline.by_path[path])
        found = [
            one for one in changes if name.encode() in self._read_bytes(one.old) and self._removes(kind, name, one)
        ]
        return sorted(found, key=lambda one: self._timeline.order[one.commit])

    def _removes(self, kind: Kind, name: str, change: FileChange) -> bool:
        before, after = self._read(kind, change.path, change.old), self._read(kind, change.path, change.new)
        return before is not None and after is not None and name in before and name not in after

    def _read_version(self, kind: Kind, path: RepoPath, id: str | None) -> dict[str, str] | None:
        source = self._timeline.source(path, id)
        return read_commands(kind, source.text) if source else None if id else {}

    def _find_new_name(self, kind: Kind, name: str, change: FileChange) -> str | None:
        before, after = (self._read(kind, change.path, id) or {} for id in (change.old, change.new))
        added = after.keys() - before.keys() if before.get(name) else ()
        scores = {one: ratio(before[name], after[one]) for one in added if not one.startswith(".")}
        return pick_clear_match(scores, _SAME_COMMAND, _LEAD)
