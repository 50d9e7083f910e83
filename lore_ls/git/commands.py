"""Read-only git commands. None writes to the repository or uses the network.

When git fails the result is empty, and `failures` says that it is no answer. See `process`.
"""

import os
from pathlib import Path

from lore_ls.git.files import GitFiles
from lore_ls.git.history import GitHistory


class Git(GitFiles, GitHistory):
    """Runs git in one checkout. Some results are cached, so use an instance for one snapshot and then close it."""

    def is_usable(self) -> bool:
        return bool(self.run_for_text("rev-parse", "--git-dir"))

    def user_name(self) -> str | None:
        return self.run_for_text("config", "user.name") or None

    def user_config_files(self) -> list[Path]:
        """Returns the paths of the user's git configuration and ignore rules, which may not exist."""
        home = Path(os.path.expanduser("~"))
        folder = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "git")
        rules = self.run_for_text("config", "--path", "core.excludesFile")
        return [home / ".gitconfig", folder / "config", (self._root or home) / rules if rules else folder / "ignore"]
