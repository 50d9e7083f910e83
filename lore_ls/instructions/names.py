"""Tells an instruction file by its path. Hooks import this, so it loads almost nothing."""

import re

from lore_ls.text.paths import RepoPath

# The first group is the folder that the file is about.
_INSTRUCTION_FILE = re.compile(
    r"""((?:.*?/)??)(?:
        (?:\.claude/|\.gemini/)?(?:AGENTS|AGENTS\.override|CLAUDE|CLAUDE\.local|GEMINI)\.md
      | \.(?:agents|claude|cursor|devin|windsurf)/rules/.+\.mdc?
      | \.github/(?:copilot-instructions|instructions/.+\.instructions)\.md
      | \.clinerules(?:/.+\.(?:md|txt))?
      | \.kiro/steering/.+\.md
      | \.(?:cursor|windsurf)rules
    )""",
    re.VERBOSE,
)
ENDINGS = (".md", ".mdc", ".txt", "rules")
"""How the name of an instruction file can end."""


def is_instruction_file(path: str) -> bool:
    """Whether an agent loads the file for its name alone. Such a file may import others."""
    return path.endswith(ENDINGS) and _INSTRUCTION_FILE.fullmatch(path) is not None


def scope_of(path: RepoPath) -> RepoPath:
    """Returns the folder that the file is about: `web` for `web/AGENTS.md` and for `web/.cursor/rules/a.mdc`."""
    found = _INSTRUCTION_FILE.fullmatch(path)
    return RepoPath((found[1] if found else path.rpartition("/")[0]).rstrip("/") or ".")
