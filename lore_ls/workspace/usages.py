"""Notes where their symbol is used, in files other than their own or far from the declaration."""

from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

from lore_ls.syntax.references import Reference, references
from lore_ls.syntax.scopes import DEFAULT
from lore_ls.syntax.source import Source
from lore_ls.text.paths import RepoPath
from lore_ls.workspace.links import Link, followed, links_of, to_home, with_surface
from lore_ls.workspace.moment import Moment, operation
from lore_ls.workspace.placing import placed_at, record, settle
from lore_ls.workspace.records import Record, Usage, is_binding


@operation
def usages(now: Moment, path: str | Path, only_binding: bool = False) -> list[Usage]:
    """The file's references that certainly mean a noted symbol, in the file's order.

    `only_binding` keeps to the instructions and warnings in other files.
    """
    target = now.workspace.locate(path)
    settle(now, [target])
    if not now.catalogue.has_notes():
        return []
    if now.unsaved and (source := now.files.source(target)):
        links, open_names = followed(source, _likely(now, source), now.files.paths(), partial(_read, now))
    else:
        links, open_names = links_of(now, target)
    others = now.catalogue.declaring(open_names, only_binding) | now.unsaved if open_names else set()
    links = [*links, *_held_against(now, target, others - {target} if only_binding else others)]
    if only_binding:
        links = [link for link in links if link.home != target]
    symbols = {(link.symbol.rpartition(".")[2], link.home) for link in links}
    homes = now.catalogue.declaring_in(symbols, only_binding) | (now.unsaved & {link.home for link in links})
    noted: dict[tuple[RepoPath, str | None], dict[int, list[Record]]] = {}
    wanted = {(link.home, link.symbol) for link in links}
    for entry, placed in placed_at(now, homes) if homes else ():
        if placed.placement == "line" and placed.line and (placed.path, placed.symbol) in wanted:
            one = record(now, entry, placed)
            if is_binding(one) if only_binding else entry.note.status == "open":
                noted.setdefault((placed.path, placed.symbol), {}).setdefault(placed.line, []).append(one)
    found = [
        Usage(link.line, link.column, link.end_column, tuple(records))
        for link in links
        for line, records in noted.get((link.home, link.symbol), {}).items()
        if link.first <= line <= link.last
    ]
    return sorted(found, key=lambda usage: (usage.line, usage.column))


def _read(now: Moment, path: RepoPath) -> Source | None:
    return with_surface(now, now.files.source(path))


def _likely(now: Moment, source: Source) -> list[Reference]:
    """The references with the name of a noted symbol, or of one in unsaved text, where a note may have gone."""
    used = references(source)
    unsaved = (now.buffers[path].source for path in now.unsaved)
    names = {DEFAULT, *(symbol.name for one in unsaved for symbol in one.outline.symbols)}
    names |= {name for name in {one.name for one in used} - names if now.catalogue.declaring([name], False)}
    return [reference for reference in used if reference.name in names]


def _held_against(now: Moment, path: RepoPath, homes: Collection[RepoPath]) -> Iterator[Link]:
    if not homes:
        return
    from lore_ls.anchor.vocabulary import relatives  # slow to import, and most languages never need it

    kin = [home for home in sorted(homes) if home == path or relatives(path, [home])]
    if kin and (source := now.files.source(path)):
        used = references(source)
        for home in filter(None, map(partial(_read, now), kin)):
            yield from to_home(source, used, home, now.files.paths(), partial(_read, now))
