"""lore-ls keeps what a team knows about its code attached to that code.

What this module exports is the public Python interface; see docs/reference/interfaces.md.
"""

# Not `typing`'s, whose import a hook would wait for.
TYPE_CHECKING = False

if TYPE_CHECKING:
    from lore_ls.api import Lore
    from lore_ls.errors import LoreError
    from lore_ls.workspace.check_records import Finding
    from lore_ls.workspace.records import Record

__all__ = ["Finding", "Lore", "LoreError", "Record"]

# Imported on first use, so that a front end loads only what it needs.
_HOMES = {"Finding": "workspace.check_records", "Lore": "api", "LoreError": "errors", "Record": "workspace.records"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'lore_ls' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"lore_ls.{_HOMES[name]}"), name)
