"""The ways in which languages map imports to files. A language picks one with `modules` under `[references]`.

Each style takes a route that leaves its file, and yields the files that it certainly leads to, each with the names to
look up there.
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from lore_ls.syntax.scopes import Names, Route
from lore_ls.syntax.source import Source
from lore_ls.syntax.surface import Declaration, Surface
from lore_ls.text.paths import ROOT, Paths, RepoPath, basename, is_within, lineage, parent, relative_to

# A file's imports join the same few paths again and again.
_CACHED_PATHS = 2000


@dataclass(frozen=True)
class Repository:
    files: Paths
    read: Callable[[RepoPath], Source | None]


@dataclass(frozen=True)
class ImportSearch(Repository):
    """A repository, with the declaration being searched for and `home`, the file that declares it."""

    symbol: Declaration | None
    """None in a search for a constant."""
    home: Source
    home_surface: Surface


ImportTargets = Iterator[tuple[RepoPath, Names]]


def _resolve_dotted(route: Route, path: RepoPath, surface: Surface, search: Repository) -> ImportTargets:
    """Resolves `a.b` to the file `a/b` under a source root. Leading dots start from the importing file's folder."""
    for imported in _candidate_imports(route, surface, may_clash=True):
        dots = len(imported.module) - len(imported.module.lstrip("."))
        written = tuple(filter(None, imported.module.split(".")))
        chain = written + imported.names
        for length in range(len(chain) - 1, len(written) - 1, -1):
            if dots:
                stem = _join(parent(path), *[".."] * (dots - 1), *chain[:length])
                found = _module_files(stem, surface, search)[:1]
            else:
                found = _find_under_roots(chain[:length], path, surface, search) if length else []
            if len(found) == 1:
                yield found[0], chain[length:]
            if found:
                break


def _find_under_roots(module: Names, path: RepoPath, surface: Surface, search: Repository) -> list[RepoPath]:
    def is_package(folder: RepoPath) -> bool:
        return any(_join(folder, index) in search.files for index in _index_files(surface))

    stem = "/".join(module)
    files = (file for ending in surface.settings["module_endings"] for file in search.files.ending_with(stem + ending))
    roots = {_join(f"/{file}".rpartition(f"/{stem}")[0][1:]) for file in files}
    return [
        _module_files(_join(root, stem), surface, search)[0]
        for root in roots
        if (root == ROOT or not is_package(root))
        # A lone `tools/json.py` is not what the rest of the repository means by `json`.
        and (is_within(path, root) or basename(root) == "src" or is_package(_join(root, module[0])))
        and _module_files(_join(root, stem), surface, search)
    ]


def _resolve_relative(route: Route, path: RepoPath, surface: Surface, search: Repository) -> ImportTargets:
    """Resolves `./a` to a file or a folder's index, with or without extension. Other modules count as external."""
    passed_on = [one.extend(route.names) for one in surface.wildcards] if route.origin == "free" else []
    for imported in [route] if route.origin == "import" else passed_on:
        if imported.names and imported.module.partition("/")[0] in (".", ".."):
            written = _join(parent(path), imported.module)
            # A compiled language imports its own files under the names that they will have once built.
            stem = RepoPath(re.sub(surface.settings["built_extension"], "", written))
            found = [written] if written in search.files else _module_files(stem, surface, search)
            if not found and (declarations := RepoPath(stem + surface.settings["declaration_ending"])) in search.files:
                found = [declarations]
            if len(found) == 1:
                yield found[0], imported.names


def _resolve_tree(route: Route, path: RepoPath, surface: Surface, search: ImportSearch) -> ImportTargets:
    """Resolves a path from `crate`, `super`, `self`, a child module or another crate. Modules nest as folders do."""
    roots = surface.settings["root_files"]

    def is_root(folder: RepoPath) -> bool:
        return any(_join(folder, name) in search.files for name in roots)

    own = parent(path) if basename(path) in _index_files(surface) else RepoPath(posixpath.splitext(path)[0])
    crate = next(filter(is_root, reversed(lineage(parent(path)))), own)
    as_written = [route] if route.origin == "free" and len(route.names) > 1 else []
    for imported in [*as_written, *_candidate_imports(route, surface, may_clash=True)]:
        here = _join(own, *imported.inside)
        head, *rest = imported.names
        starts = {"crate": crate, "self": here, "super": parent(here)}
        start = starts.get(head) or _find_crate(head, surface, search) or _join(here, head)
        address = _join(start, *(".." if name == "super" else name for name in rest))
        for module in reversed(lineage(parent(address))):
            found = [path] if module == own else _module_files(module, surface, search)
            if len(found) == 1:
                yield found[0], tuple(relative_to(address, module).split("/"))
            if found:
                break


def _find_crate(name: str, surface: Surface, search: ImportSearch) -> RepoPath | None:
    """Returns the source folder of the declaration's crate, if that crate has this name."""
    folder, declared = _read_manifest(surface, search)
    return _join(folder, "src") if declared.replace("-", "_") == name else None


def _resolve_folder(route: Route, path: RepoPath, surface: Surface, search: ImportSearch) -> ImportTargets:
    """Resolves a package that is a folder, imported by its manifest's name plus its path from the manifest."""
    home = search.home.path
    if re.search(surface.settings["one_platform"], home):
        return  # Each other platform has its own declaration of the name.
    if route.origin != "import" and parent(path) == parent(home) and surface.package == search.home_surface.package:
        yield home, route.names
    for imported in _candidate_imports(route, surface, may_clash=False):
        folder, declared = _read_manifest(surface, search)
        if declared and imported.names and imported.module == _join(declared, relative_to(parent(home), folder)):
            yield home, imported.names


def _resolve_package(route: Route, path: RepoPath, surface: Surface, search: ImportSearch) -> ImportTargets:
    """Resolves a name by the package that each file declares, wherever the file is."""
    home, package = search.home.path, search.home_surface.package
    if package is None:
        return
    chains = [imported.names for imported in _candidate_imports(route, surface, may_clash=False)]
    if route.origin == "free" and surface.package is not None:
        neighbour = _join(parent(path), route.names[0] + posixpath.splitext(path)[1])
        chains = [surface.package + route.names, route.names, *([] if neighbour in search.files else chains)]
    ending = "/".join(home.split("/")[-len(package) - 1 :])
    for chain in chains:
        if (
            chain[: len(package)] == package
            and chain != package
            and (parent(path) == parent(home) or (package and len(search.files.ending_with(ending)) <= 1))
        ):
            yield home, chain[len(package) :]


def _resolve_include(route: Route, path: RepoPath, surface: Surface, search: ImportSearch) -> ImportTargets:
    """Resolves a name in the included headers, and in the source file that goes with each header."""
    home = search.home.path
    namespaces: list[Names] = [()]
    if route.origin == "free":
        namespaces = [route.inside[:length] for length in range(len(route.inside), -1, -1)]
        namespaces += [used.names for used in surface.wildcards if used.names]
    chains = (namespace + route.names for namespace in namespaces)
    names = next((chain for chain in chains if search.home_surface.find_exact(".".join(chain))), None)
    if names is None:
        return
    headers = _find_headers(path, surface, search)
    if home != path and len(headers) != 1:
        return  # Several are alternatives, under `#ifdef`.
    if home == path or home in headers:
        yield home, names
    elif (
        (symbol := search.symbol) and symbol.kind == "function" and symbol.name_byte not in search.home_surface.private
    ):
        shared = headers & _find_headers(home, search.home_surface, search)
        same_named = search.files.ending_with(basename(home))
        if shared and (len(same_named) == 1 or parent(home) in map(parent, shared)):
            yield home, names


def _find_headers(path: RepoPath, surface: Surface, search: ImportSearch) -> set[RepoPath]:
    """Returns the included files that have the same name as the declaration's file, extension aside."""
    stem = posixpath.splitext(basename(search.home.path))[0]
    headers = set()
    for written in (included.module.strip("<>") for included in surface.wildcards):
        if posixpath.splitext(basename(written))[0] == stem:
            beside = _join(parent(path), written)
            found = [beside] if beside in search.files else search.files.ending_with(written)
            headers.update(found if len(found) == 1 else [])
    return headers


def find_included(written: str, path: RepoPath, files: Paths) -> RepoPath | None:
    """Returns the file that `path` includes: the one beside it, or else the only one whose path ends that way."""
    # A script finds its own folder with something like `$(dirname "$0")/` or `__DIR__`.
    written = re.sub(r".*\$[^/]*/|^/|[<>\"']", "", written)
    extension = posixpath.splitext(path)[1]
    for spelling in dict.fromkeys((written, written + extension, written.replace(".", "/") + extension)):
        beside = _join(parent(path), spelling)
        found = [beside] if beside in files else files.ending_with(_join(spelling))
        if len(found) == 1:
            return found[0]
    return None


def _candidate_imports(route: Route, surface: Surface, *, may_clash: bool) -> list[Route]:
    """Returns the imports that may bind a route. With `may_clash`, none of several wildcard imports counts."""
    if route.origin != "free":
        return [route] if route.origin == "import" else []
    if may_clash and len(set(surface.wildcards)) > 1:
        return []
    return [wildcard.extend(route.names) for wildcard in surface.wildcards]


def _read_manifest(surface: Surface, search: ImportSearch) -> tuple[RepoPath, str]:
    """Returns the folder of the manifest nearest to the declaration, and the name that it declares, if any."""
    for folder in reversed(lineage(parent(search.home.path))):
        if (path := _join(folder, surface.settings["manifest"])) in search.files:
            manifest = search.read(path)
            declared = manifest and re.search(surface.settings["manifest_name"], manifest.text, re.MULTILINE)
            return folder, declared[1] if declared else ""
    return ROOT, ""


def _module_files(stem: RepoPath, surface: Surface, search: Repository) -> list[RepoPath]:
    paths = (_join(stem + ending) for ending in surface.settings["module_endings"])
    return [path for path in paths if path in search.files]


def _index_files(surface: Surface) -> list[str]:
    return [ending[1:] for ending in surface.settings["module_endings"] if ending.startswith("/")]


@lru_cache(_CACHED_PATHS)
def _join(*parts: str) -> RepoPath:
    return RepoPath(posixpath.normpath(posixpath.join(*parts)))


# These styles find files from the import alone, without knowing the declaration.
PATH_STYLES: dict[str, Callable[[Route, RepoPath, Surface, Repository], ImportTargets]] = {
    "dotted": _resolve_dotted,
    "relative": _resolve_relative,
}
# These only confirm that an import leads to a given file, since a package may have any number.
HOME_STYLES = ("folder", "package")
STYLES: dict[str, Callable[[Route, RepoPath, Surface, ImportSearch], ImportTargets]] = {
    **PATH_STYLES,
    "tree": _resolve_tree,
    "folder": _resolve_folder,
    "package": _resolve_package,
    "include": _resolve_include,
}
