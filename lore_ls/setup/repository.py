"""The repository that setup, doctor or config is run in."""

from pathlib import Path

from lore_ls import settings
from lore_ls.disk.roots import Roots, find_roots
from lore_ls.errors import LoreError
from lore_ls.text.paths import ROOT


def current_roots() -> Roots | None:
    """None in a folder that has neither git nor notes, such as the home folder."""
    try:
        folder = settings.get(settings.ROOT) or Path.cwd()
    except FileNotFoundError:
        return None
    if not folder.is_dir():
        raise LoreError(f"{folder} is not a folder; set LORE_ROOT to the repository's folder, or unset it")
    roots = find_roots(folder)
    return roots if roots.checkout or roots.has_notes_in(ROOT) else None
