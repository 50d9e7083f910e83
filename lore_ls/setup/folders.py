"""Where programs keep their settings on each system."""

import sys
from pathlib import Path

from lore_ls.agents import path_from_variable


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
