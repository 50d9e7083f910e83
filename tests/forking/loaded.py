"""What the forking process does once, so that no forked command has to."""

import importlib
import pkgutil

import lore_ls
from lore_ls.anchor.capture import capture_line
from lore_ls.syntax.source import Source

_HEAVY = ("lore_ls.lsp", "lore_ls.mcp", "lore_ls.search.embedding")
_OURS = [part.name for part in pkgutil.walk_packages(lore_ls.__path__, "lore_ls.") if not part.name.startswith(_HEAVY)]

# A fault's module may import pytest. The other libraries are imported late by lore-ls.
for _name in (*_OURS, "charset_normalizer", "filelock", "importlib.metadata", "pytest"):
    try:
        importlib.import_module(_name)
    except ModuleNotFoundError as error:
        if error.name != "ast_grep_py":  # the `rules` extra
            raise

_source = Source("a.py", "def f():\n    return 1\n")
capture_line(_source, 2)
for _query in _source.language.folder.glob("*.scm"):
    _source.language.query(_query.stem)
