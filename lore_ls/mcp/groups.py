"""The groups of tools that `--tools` can add to the default ones."""

from collections.abc import Mapping, Sequence

from lore_ls.errors import LoreError
from lore_ls.mcp.compat.crewlore import CREWLORE
from lore_ls.mcp.compat.loreconvo.tools import LORECONVO
from lore_ls.mcp.compat.memora import MEMORA
from lore_ls.mcp.tools import DEFAULT, Tool

GROUPS: Mapping[str, Sequence[Tool]] = {
    "default": DEFAULT,
    "crewlore": CREWLORE,
    "loreconvo": LORECONVO,
    "memora": MEMORA,
}


def tools_in(groups: Sequence[str]) -> dict[str, Tool]:
    """Returns the default tools and those of the groups, by name."""
    for group in groups:
        if group not in GROUPS:
            raise LoreError(f"there is no tool group {group!r}; the groups are: {', '.join(GROUPS)}")
    return {tool.name: tool for group in ("default", *groups) for tool in GROUPS[group]}
