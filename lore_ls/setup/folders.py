"""The folders that setup works in: where programs keep their settings on each system, and the current repository."""

import sys
from pathlib import Path

from lore_ls import settings
from lore_ls.agents import path_from_variable
from lore_ls.disk.roots import Roots, find_roots
from lore_ls.errors import LoreError


def system() -> str:
    return {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")


def roaming_app_data() -> Path:
    return path_from_variable("APPDATA", Path.home() / "AppData" / "Roaming")


def local_app_data() -> Path:
    return path_from_variable("LOCALAPPDATA", Path.home() / "AppData" / "Local")


def xdg_config() -> Path:
    """Returns the settings folder of programs that follow XDG on macOS too."""
    return (
        roaming_app_data() if system() == "windows" else path_from_variable("XDG_CONFIG_HOME", Path.home() / ".config")
    )


def native_config() -> Path:
    """Returns the settings folder of desktop programs."""
    return Path.home() / "Library" / "Application Support" if system() == "macos" else xdg_config()


def flatpak_config(application: str) -> Path:
    return Path.home() / ".var" / "app" / application / "config"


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
