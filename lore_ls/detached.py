"""Starts work that nothing waits for."""

import os
import subprocess
import sys
from pathlib import Path

from lore_ls import settings


def start_in_background(module: str, folder: Path) -> None:
    """Runs the module in a process of its own, in the folder."""
    home = settings.get(settings.HOME)
    # It shares no pipe, process group or folder with the agent, which would wait for it or kill it.
    subprocess.Popen(
        [sys.executable, "-m", module],
        cwd=folder,
        env=os.environ | ({"LORE_HOME": str(home)} if home else {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0) | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
