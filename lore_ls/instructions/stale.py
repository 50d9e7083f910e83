"""Finds the references that named something at some time while their text stood, and name nothing today."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Literal

from lore_ls.disk.files import DiskFiles
from lore_ls.git.checkout import Checkout
from lore_ls.git.commands import Git
from lore_ls.git.log import describe_commits
from lore_ls.instructions.documents import Document, Reference
from lore_ls.instructions.excuses import is_excused
from lore_ls.instructions.gone_commands import GoneCommands, PresentCommands
from lore_ls.instructions.gone_paths import GonePaths, PresentPaths
from lore_ls.instructions.gone_symbols import GoneSymbols, list_queries
from lore_ls.instructions.line_history import LineHistory
from lore_ls.instructions.spellings import COMMANDS, Kind
from lore_ls.instructions.timeline import EARLIER, WORKING, Break, Timeline
from lore_ls.text.paths import RepoPath, parent

Doubt = Literal["shallow", "limit", "failed", "partial", "sparse"]


@dataclass(frozen=True)
class Stale:
    path: RepoPath
    line: int
    column: int
    end_column: int
    kind: Kind
    name: str
    """The text between those columns."""
    commit: tuple[str, str] | None
    """The short id and subject of the commit that broke it, or None if that is not committed yet."""
    replacement: str | None


@dataclass
class Verdicts:
    stale: list[Stale] = field(default_factory=list)
    unjudged: dict[Doubt, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The places of the references that name nothing today while their past cannot be seen, by the reason."""


def find_stale(
    git: Git, checkout: Checkout, disk: DiskFiles, documents: Sequence[Document], since: str | None = None
) -> Verdicts:
    """With the commit `since`, finds only what the commits after it and the working files have made stale."""
    return _Search(git, checkout, disk, documents, since).run() if git.head and documents else Verdicts()


class _Search:
    def __init__(
        self, git: Git, checkout: Checkout, disk: DiskFiles, documents: Sequence[Document], since: str | None
    ) -> None:
        self._git, self._checkout, self._disk, self._documents, self._since = git, checkout, disk, documents, since
        self._paths = PresentPaths(disk, git.flags.omitted, git.flags.submodules)
        self._commands = PresentCommands(disk)
        self._extensions = {path.rpartition(".")[2] for path in disk.paths()}

    def run(self) -> Verdicts:
        doubtful = list(self._list_doubtful())
        if not doubtful:
            return Verdicts()
        names = {query.name for _, one in doubtful if one.kind == "symbol" for query in list_queries(one)}
        symbols, verdicts = GoneSymbols(self._timeline, self._disk, names), Verdicts()
        paths, commands = GonePaths(self._timeline, self._paths), GoneCommands(self._timeline, self._commands)
        broken: list[tuple[Document, Reference, Break, RepoPath | None]] = []
        unexplained = []
        for document, one in doubtful:
            path = None
            if one.kind == "path":
                path, gone = paths.find_break(document, one) or (None, None)
            else:
                gone = symbols.find_break(one) if one.kind == "symbol" else commands.find_break(document, one)
            if gone and one.kind != "path" and self._is_partly_hidden:
                verdicts.unjudged["sparse"].append(f"{document.path}:{one.line}")
            elif gone and self._stood_before(document, one, gone):
                broken.append((document, one, gone, path))
            else:
                unexplained.append((document, one))
        verdicts.stale = self._describe(broken)
        reported = {(one.path, one.line, one.column) for one in verdicts.stale}
        for document, one in unexplained:
            is_open = (document.path, one.line, one.column) not in reported
            for doubt in self._find_doubt(document, one, symbols) if is_open else ():
                verdicts.unjudged[doubt].append(f"{document.path}:{one.line}")
        return verdicts

    @cached_property
    def _timeline(self) -> Timeline:
        return Timeline(self._git, self._checkout, self._disk, self._since, [one.path for one in self._documents])

    @cached_property
    def _line_history(self) -> LineHistory:
        return LineHistory(self._timeline, [one.path for one in self._documents])

    @property
    def _is_partly_hidden(self) -> bool:
        """A symbol or a command may have moved to a file that a sparse checkout leaves out."""
        return bool(self._git.flags.omitted)

    def _list_doubtful(self) -> Iterator[tuple[Document, Reference]]:
        """Yields the references that are meant to name something, unless they plainly do."""
        for document in self._documents:
            for paragraph in document.paragraphs:
                for one in paragraph.references:
                    if one.kind == "path":
                        is_doubtful = not self._paths.resolves(document, one)
                    elif one.kind in COMMANDS:
                        is_doubtful = not self._commands.resolves(document, one)
                    else:
                        is_file = not one.is_call and "." in one.name and one.name.split(".")[-1] in self._extensions
                        is_doubtful = not is_file and bool(list_queries(one))
                    if is_doubtful and not is_excused(document, paragraph, one):
                        yield document, one

    def _stood_before(self, document: Document, reference: Reference, gone: Break) -> bool:
        """Whether the text was written before the removal, or on a branch that had not taken the removal in."""
        written, replaced = self._line_history.find_commits(document, reference)
        last, leads_to = gone.commits[0], self._timeline.leads_to
        # Whoever rewrote the line while removing the thing knew, and left the name there on purpose.
        for commit in written if last in written else written | replaced:
            if (commit != last and leads_to(commit, last)) or not any(leads_to(one, commit) for one in gone.commits):
                return True
        return False

    def _describe(self, broken: Collection[tuple[Document, Reference, Break, RepoPath | None]]) -> list[Stale]:
        # Build output that was once committed is still made. Git refuses a path that lies behind a symlink.
        top = self._checkout.root
        paths = {
            path for *_, path in broken if path and os.path.realpath(top / parent(path)) == str(top / parent(path))
        }
        ignored = self._git.find_ignored(
            [*paths, *(RepoPath(f"{path}/") for path in paths if not self._disk.kind(path))]
        )
        commits = describe_commits(self._git, {gone.commits[0] for _, _, gone, _ in broken} - {WORKING})
        found: dict[object, Stale] = {}
        for document, one, gone, path in broken:
            start, end = (one.column + at for at in gone.part) if gone.part else (one.column, one.end_column)
            name, last = document.lines[one.line - 1][start:end], gone.commits[0]
            commit = None if last == WORKING else commits.get(last, (last[:12], ""))
            if path not in ignored and f"{path}/" not in ignored:
                stale = Stale(document.path, one.line, start, end, one.kind, name, commit, gone.replacement)
                found.setdefault((document.path, one.line, start), stale)
        stale_ones = sorted(found.values(), key=lambda one: (one.path, one.line, one.column))
        # A link's text repeats the end of its target, and is worth a finding of its own only for its new name.
        repeats = {
            one for one, link in pairwise(stale_ones) if one.line == link.line and link.name.endswith(f"/{one.name}")
        }
        return [one for one in stale_ones if one.replacement or one not in repeats]

    def _may_be_own(self, path: str) -> bool:
        return not path.startswith("@") and ("/" in path or path.rpartition(".")[2] in self._extensions)

    def _find_doubt(self, document: Document, reference: Reference, symbols: GoneSymbols) -> list[Doubt]:
        """Returns why it is not known whether the reference once named something, if it is not."""
        gap, missing = self._timeline.gap, self._timeline.missing
        if not (gap or missing) or (reference.form in ("prose", "block") and reference.kind == "path"):
            return []
        if (reference.form, reference.kind) == ("block", "symbol"):
            return []  # sample code is full of names that were never the repository's
        if reference.kind == "symbol":
            if all(symbols.present.is_used(one.name.rpartition(".")[2]) for one in list_queries(reference)):
                return []
        elif reference.kind == "path" and (self._paths.may_resolve(reference) or not self._may_be_own(reference.name)):
            return []
        if gap and EARLIER in set.union(*self._line_history.find_commits(document, reference)):
            return [gap]
        lacks_files = document.path in self._line_history.unread or (
            reference.kind != "path" and self._checkout.is_partial()
        )
        return ["partial"] if lacks_files else []
