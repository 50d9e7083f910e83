"""The repository that setup, doctor or config is run in."""

from pathlib import Path

from lore_ls import settings
from lore_ls.disk.roots import Roots, find_roots
from lore_ls.errors import LoreError


def current_roots() -> Roots | None:
    """Returns the repository that the command runs in, or None outside any project, as in the home folder."""
    try:
        folder = settings.get(settings.ROOT) or Path.cwd()
    except FileNotFoundError:
        return None
    if not folder.is_dir():
        raise LoreError(f"{folder} is not a folder; set LORE_ROOT to the repository's folder, or unset it")
    roots = find_roots(folder)
    return roots if roots.is_project else None
