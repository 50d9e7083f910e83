"""The public Python interface. Everything else in the package is internal."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from lore_ls.actor import PERSON
from lore_ls.notes.rule_keys import GivenRule
from lore_ls.workspace import checks, edits, reads, search, writes
from lore_ls.workspace.check_records import Finding
from lore_ls.workspace.records import Record
from lore_ls.workspace.workspace import Workspace


class Lore:
    """The notes of one repository, always at today's positions. Methods raise `LoreError` for what cannot be done.

    Paths are absolute or relative to `root`. Lines count from 1.
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        """Opens the repository that holds `folder`; by default LORE_ROOT, else the current folder."""
        self._workspace = Workspace.open(folder, PERSON)

    @property
    def root(self) -> Path:
        return self._workspace.root

    def read(self, path: str | Path, *, symbol: str | None = None, line: int | None = None) -> list[Record]:
        """Returns the records that apply to a file or folder, broadest first."""
        return reads.read(self._workspace, path, symbol, line)

    def records(self, path: str | Path | None = None) -> list[Record]:
        """Returns every record at or under `path` and those that it inherits, as `lore-ls list` gives them."""
        return reads.list_records(self._workspace, path)

    def search(
        self, query: str, *, kind: str | None = None, path: str | Path | None = None, limit: int = 10
    ) -> list[Record]:
        """Searches the notes and this project's sessions, and returns the best matches first."""
        return list(search.search(self._workspace, query, kind, path, limit).records)

    def write(
        self,
        path: str | Path,
        title: str,
        body: str = "",
        *,
        line: int | None = None,
        end_line: int | None = None,
        symbol: str | None = None,
        also: Sequence[str | Path] = (),
        exclude: Sequence[str | Path] = (),
        type: str = "note",
        scope: str = "personal",
        require: Sequence[str | Mapping[str, object]] = (),
        forbid: Sequence[str | Mapping[str, object]] = (),
        advisory: bool = False,
    ) -> Record:
        """Creates a note on a line, range or symbol, or with none of those on the whole file, folder or glob.

        `also` adds places, spelled like `src/pay.py:10-14` or `src/pay.py#charge`. `exclude` takes globs for the files
        to leave out of the note's folders and globs. A rule in `require` or `forbid` is code, a `/regex/` or an
        ast-grep mapping. One that cannot be run is refused, as is a `require` that does not hold today.
        """
        workspace = self._workspace
        others = [workspace.parse_place(str(one)) for one in _to_list(also)]
        new = writes.NewNote(
            title,
            body,
            type,
            scope,
            also=others,
            exclude=list(map(workspace.glob, _to_list(exclude))),
            require=_to_rules(require),
            forbid=_to_rules(forbid),
            advisory=advisory,
        )
        return writes.write(workspace, workspace.place(path, line, symbol, end_line=end_line), new).record

    def verify(self, note: str | Path, *, reason: str | None = None) -> Record:
        """Confirms that a note, given by its id or file, holds for its code as it is now. `reason` says why."""
        return edits.verify(self._workspace, note, reason)

    def check(
        self,
        paths: Sequence[str | Path] = (),
        *,
        since: str | None = None,
        strict: bool = False,
        docs: bool | None = None,
    ) -> list[Finding]:
        """Returns the findings that `lore-ls check` reports."""
        return list(checks.check(self._workspace, paths, since, strict, docs=docs).findings)

    def close(self) -> None:
        self._workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _to_list(paths: Sequence[str | Path]) -> list[str | Path]:
    """Takes one path where several may be given, since a string is also a sequence of strings."""
    return [paths] if isinstance(paths, str | Path) else list(paths)


def _to_rules(rules: Sequence[GivenRule] | Mapping[str, object]) -> list[GivenRule]:
    return [rules] if isinstance(rules, str | Mapping) else list(rules)
