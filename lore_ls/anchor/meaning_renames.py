"""Finds the declarations behind the names in noted code, to tell a rename from a call of something else."""

import posixpath
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from lore_ls.anchor.hashes import hash_parts
from lore_ls.anchor.meaning_form import Form, Name, read_form
from lore_ls.anchor.model import Files
from lore_ls.syntax.erasure import contains
from lore_ls.syntax.modules import HOME_STYLES
from lore_ls.syntax.outline import Symbol
from lore_ls.syntax.references import Reference, find_target_files, refers_to
from lore_ls.syntax.scopes import Route
from lore_ls.syntax.source import Source
from lore_ls.syntax.surface import Declaration
from lore_ls.text.paths import as_paths, basename, parent

# How many files are read in search of one declaration, where an import does not name its file.
_MAX_SEARCHED_FILES = 60


class Declared(NamedTuple):
    """The declarations that a name may mean. There are several if it is overloaded."""

    home: Source
    symbols: list[Symbol]
    is_noted: bool = False
    """Whether all of them lie in the noted code, whose shape then vouches for them."""

    def list_siblings(self) -> list[str]:
        """Returns the names that are declared beside these."""
        owners = {symbol.qualified.rpartition(".")[0] for symbol in self.symbols}
        return [one.name for one in self.home.outline.symbols if one.qualified.rpartition(".")[0] in owners]

    def hash_code(self, ignored: Collection[str] = ()) -> str | None:
        """Returns a hash of the declarations that leaves out their own name and the `ignored` ones."""
        parts = []
        for symbol in () if self.is_noted else self.symbols:
            if (form := read_form(self.home, symbol.node)) is None:
                return None
            skipped = {symbol.name, *ignored}
            others = (one for one in form.names if one.start != symbol.name_byte)
            parts += [form.shape, *("" if one.text in skipped and not one.is_foreign else one.text for one in others)]
        return hash_parts(parts)


def find_declared(form: Form, name: Name, files: Files | None) -> Declared | None:
    """Finds the function, or the called class, that a name means: in its file, or among `files` through an import."""
    mentions = [one for one in form.names if one.key == name.key]
    is_called, starts = any(one.is_called for one in mentions), {one.start for one in mentions}

    def find_in(source: Source) -> list[Symbol]:
        named = (one for one in source.outline.find(name.text) if one.name == name.text)
        return [one for one in named if one.kind == "function" or (one.kind == "class" and is_called)]

    symbols = find_in(form.source)
    if own := [symbol for symbol in symbols if symbol.name_byte in starts]:
        is_noted = all(contains(form.span, symbol.node.byte_range) for symbol in own)
        return Declared(form.source, own, is_noted) if all(one.kind == "function" for one in own) else None
    if name.is_foreign:
        symbols = [symbol for symbol in symbols if is_called and symbol.qualified != symbol.name]
    if symbols:
        return Declared(form.source, symbols)
    if files is None or form.source.bindings is None:
        return None
    route = next((route for node, route in form.source.bindings.uses if node.start_byte in starts), None)
    if route is None or route.origin == "file" or route.names[-1] != name.text:
        return None
    reference, paths = Reference(name.text, 0, 0, 0, route), files.paths()
    homes = find_target_files(reference, form.source, paths, files.source)
    for home in _guess_homes(route, form.source, files) if homes is None else homes:
        for symbol in find_in(home) if re.search(rf"\b{re.escape(name.text)}\b", home.text) else ():
            declaration = Declaration(*(getattr(symbol, field) for field in Declaration._fields))
            if refers_to(reference, form.source, declaration, home, paths, files.source):
                return Declared(home, [symbol])
    return None


def was_renamed(then: Form, old: Name, past: Files | None, now: Form, new: Name, files: Files) -> bool:
    """Whether the declaration that `old` meant has become the one that `new` means, and is otherwise the same."""
    after = find_declared(now, new, files)
    before = after and find_declared(then, old, past)
    if not after or not before or old.text in after.list_siblings() or new.text in before.list_siblings():
        return False
    if before.home.path != after.home.path and not (before.home is then.source and after.home is now.source):
        return False
    # Functions that call each other may be renamed together.
    renamed = _list_functions(before.home) ^ _list_functions(after.home)
    code = before.hash_code(renamed)
    return code is not None and code == after.hash_code(renamed)


def _list_functions(source: Source) -> set[str]:
    return {symbol.name for symbol in source.outline.symbols if symbol.kind == "function"}


def _guess_homes(route: Route, source: Source, files: Files) -> Iterator[Source]:
    """Yields the files that are named after a part of the route or of an import, then those of a package."""
    assert source.surface
    settings, routes, paths = source.surface.settings, [route, *source.surface.wildcards], as_paths(files.paths())
    modules = [basename(one.module.strip("<>")) for one in routes if one.module]
    stems = [*(name for one in routes for name in one.names), *(posixpath.splitext(one)[0] for one in modules)]
    extension = posixpath.splitext(source.path)[1]
    tails = [
        *(stem + ending for stem in stems for ending in (extension, *settings.get("module_endings", ()))),
        *modules,
    ]
    named = [path for tail in dict.fromkeys(tails) for path in paths.ending_with(tail)]
    yield from filter(None, map(files.source, named[:_MAX_SEARCHED_FILES]))
    if settings.get("modules") in HOME_STYLES:
        folder = parent(source.path) if route.origin == "free" and len(route.names) == 1 else None
        alike = (path for path in paths if path.endswith(extension))
        near = sorted(path for path in alike if parent(path) == folder or basename(parent(path)) in stems)
        yield from filter(None, map(files.source, near[:_MAX_SEARCHED_FILES]))
