"""Finds out whether git ignores the team's notes, which then never reach the team."""

import os
import re
from pathlib import Path, PurePosixPath

from lore_ls.index.snapshot import Snapshot
from lore_ls.text.paths import RepoPath
from lore_ls.workspace.workspace import operation

_RULE = re.compile(r"(.+?):(\d+):([^!].*?)\t")
# Git ignores no file that it tracks, so the first match is not always one. A few tries find the cause.
_TRIES = 5


@operation
def explain_file(snap: Snapshot, file: str | Path) -> str | None:
    """Names the rule by which git ignores a note's file, and the fix. Returns None if git does not ignore it."""
    return _explain(snap, _to_repo_path(snap, snap.roots.absolute(file)))


@operation
def explain_team_notes(snap: Snapshot) -> str | None:
    """Does the same for the first of the team's notes that git ignores, or else for one that is yet to be written."""
    folders = [one.folder for one in snap.index.note_folders.all() if one.scope == "team" and one.folder.is_dir()]
    notes = [one.file for one in snap.catalogue.entries() if one.scope == "team" and not one.is_crewlore]
    for files in (notes, [folder / "a-new-note.md" for folder in folders]):
        for path in sorted(snap.git.find_ignored([_to_repo_path(snap, file) for file in files]))[:_TRIES]:
            if said := _explain(snap, path):
                return said
    return None


def _to_repo_path(snap: Snapshot, file: Path) -> RepoPath:
    return RepoPath(Path(os.path.relpath(file, snap.roots.top)).as_posix())


def _explain(snap: Snapshot, path: RepoPath) -> str | None:
    if not snap.git.find_ignored([path]):
        return None
    if not (rule := _RULE.match(snap.git.run_for_text("check-ignore", "--verbose", "--", f"./{path}"))):
        return None
    source, folder = PurePosixPath(rule[1]), PurePosixPath(path).parent
    # Any `.gitignore` overrules the user's own list and `.git/info/exclude`.
    rules_file = source if source.name == ".gitignore" and folder.is_relative_to(source.parent) else None
    inner = folder.relative_to(rules_file.parent) if rules_file else folder
    lines = [f"`!/{one}/`" for one in (*reversed(inner.parents), inner) if one.parts] + [f"`!/{inner / '*.md'}`"]
    return (
        f"Git ignores {snap.roots.display_path(path)} because of `{rule[3]}` on line {rule[2]} of {source}, so the team"
        f" will not get it; add the lines {' '.join(lines)} to the end of {rules_file or '.gitignore'}"
    )
