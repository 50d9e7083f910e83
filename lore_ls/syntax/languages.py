"""The languages under `grammars/`. Nothing is imported or compiled until a file needs it."""

import importlib
import importlib.util
import logging
import re
import sys
import tomllib
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import tree_sitter

from lore_ls import deadline
from lore_ls.text.paths import basename

_PACKAGE = Path(__file__).parent.parent
# A wheel holds the folder inside the package; a checkout holds it beside.
GRAMMARS = _PACKAGE / "grammars" if (_PACKAGE / "grammars").is_dir() else _PACKAGE.parent / "grammars"

_DETECTION_KEYS = ("extensions", "file_names", "file_stems", "interpreters")
_NOT_INHERITED = (*_DETECTION_KEYS, "module", "entry", "bundled")
# A capsule keeps a pointer to its name, so the name must outlive it.
_CAPSULE_NAME = b"tree_sitter.Language"

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    folder: Path
    description: dict[str, Any] = field(repr=False)
    """The content of the folder's `language.toml`, over that of the language it inherits from."""
    parent: "Language | None" = field(default=None, repr=False)
    _queries: dict[str, tree_sitter.Query | None] = field(default_factory=dict, repr=False, init=False)

    @property
    def lineage(self) -> "tuple[Language, ...]":
        """The languages that it inherits from, furthest first, and then itself."""
        return (*self.parent.lineage, self) if self.parent else (self,)

    @property
    def line_comment(self) -> tuple[str, ...]:
        return tuple(self.description.get("line_comment", ()))

    @property
    def block_comment(self) -> tuple[str, str] | None:
        marks = self.description.get("block_comment")
        return (marks[0], marks[1]) if marks else None

    @cached_property
    def grammar(self) -> tree_sitter.Language | None:
        """The tree-sitter grammar, or None if its package is not installed or does not load."""
        try:
            if "bundled" in self.description:
                capsule = _load_bundled_grammar(self.description["bundled"])
            else:
                module = importlib.import_module(self.description["module"])
                capsule = getattr(module, self.description.get("entry", "language"))()
            grammar = tree_sitter.Language(capsule)
            tree_sitter.Parser(grammar)  # Only a parser checks that the grammar's ABI version is supported.
        except (ImportError, OSError, AttributeError, TypeError, ValueError) as error:
            _log.info("%s files get text anchoring, as the grammar did not load: %s", self.name, error)
            return None
        return grammar

    def query(self, name: str) -> tree_sitter.Query | None:
        """Returns its own and inherited `<name>.scm` files as one cached query, or None without files or a grammar."""
        deadline.check()
        if name not in self._queries:
            self._queries[name] = self._compile(name)
        return self._queries[name]

    def _compile(self, name: str) -> tree_sitter.Query | None:
        files = [file for language in self.lineage if (file := language.folder / f"{name}.scm").is_file()]
        if not files or self.grammar is None:
            return None
        try:
            return tree_sitter.Query(self.grammar, "\n".join(file.read_text(encoding="utf-8") for file in files))
        except tree_sitter.QueryError as error:
            _log.warning("%s does not fit the installed grammar (%s); reinstall lore-ls", files[-1], error)
            return None


def _load_bundled_grammar(name: str) -> object:
    """Loads a grammar from the shared library of tree-sitter-languages, whose Python API needs a 2024 tree-sitter."""
    import ctypes

    package = importlib.util.find_spec("tree_sitter_languages")
    if package is None or package.origin is None:
        raise ImportError("the `languages` extra is not installed")
    # The package names it .so on macOS too.
    library = Path(package.origin).with_name("languages.dll" if sys.platform == "win32" else "languages.so")
    entry = getattr(ctypes.CDLL(str(library)), f"tree_sitter_{name}")
    entry.restype = ctypes.c_void_p
    signature = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
    return signature(("PyCapsule_New", ctypes.pythonapi))(entry(), _CAPSULE_NAME, None)


@cache
def languages() -> list[Language]:
    folders = [file.parent for file in sorted(GRAMMARS.glob("*/language.toml"))]

    @cache
    def load(folder: Path) -> Language:
        own = tomllib.loads((folder / "language.toml").read_text(encoding="utf-8"))
        if "inherits" not in own:
            return Language(folder.name, folder, own)
        parent = load(GRAMMARS / own["inherits"])
        inherited = {key: value for key, value in parent.description.items() if key not in _NOT_INHERITED}
        return Language(folder.name, folder, inherited | own, parent)

    return [load(folder) for folder in folders]


@cache
def _detection_table() -> dict[tuple[str, str], Language]:
    return {
        (key, value.lower()): language
        for language in languages()
        for key in _DETECTION_KEYS
        for value in language.description.get(key, ())
    }


def _parse_shebang(first_line: str) -> str:
    """Returns the interpreter's name: `python` for `#!/usr/bin/env -S python3.12 -u`."""
    words = first_line[2:].split() if first_line.startswith("#!") else []
    programs = (basename(word) for word in words if not word.startswith("-") and "=" not in word)
    return re.sub(r"[\d.]+$", "", next((program for program in programs if program != "env"), "")).lower()


def language_for(path: str, first_line: str = "") -> Language | None:
    """Returns the file's language, by its name or shebang, whether or not the grammar is installed."""
    name = basename(path).lower()
    known = _detection_table()
    return (
        known.get(("file_names", name))
        or known.get(("extensions", "".join(name.rpartition(".")[1:])))
        or known.get(("file_stems", name.partition(".")[0]))
        or known.get(("interpreters", _parse_shebang(first_line)))
    )
