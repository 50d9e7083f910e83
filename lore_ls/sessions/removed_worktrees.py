"""Recognises the sessions that ran in a worktree which has been removed, and maps their paths to the repository's.

Git keeps no record of such a worktree, and a deleted checkout of another project looks the same from outside. So a
folder counts as this repository's only on evidence: one strong sign, or two weak ones.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path, PurePosixPath

from lore_ls.disk.roots import Roots
from lore_ls.errors import LoreError
from lore_ls.git.checkout import find_checkout
from lore_ls.git.commands import Git
from lore_ls.sessions.records import TRUNKS
from lore_ls.sessions.transcripts.calls import MADE_COMMIT
from lore_ls.sessions.transcripts.entries import slugify
from lore_ls.sessions.transcripts.json_records import read_small_text
from lore_ls.sessions.transcripts.model import SessionEvent, Transcript
from lore_ls.sessions.transcripts.reader import TranscriptReader

# Every `capture` reads this much of each vanished folder, whoever's it was. More finds more, and takes longer.
_SAMPLED_SESSIONS, _SAMPLED_EVENTS = 3, 300
# Shorter text may stand in the files of two projects by chance.
_DISTINCTIVE_CHARACTERS = 60

_WORKTREES = re.compile(r"(?:.*[._-])?worktrees|\.worktree|\.trees|\.wt")
_ABSOLUTE = re.compile(r"(?:[A-Za-z]:)?[/\\]")
# Files that unrelated projects have in common.
_COMMON_FILE = re.compile(
    r"\..*|[A-Z_]+(?:\.\w+)?|\w+file|(?:index|main|app|lib|mod|setup|conftest|utils|__init__)\.\w+"
    r"|.*\.(?:json|toml|lock|ya?ml|mod|sum|txt|xml|gradle)"
)


def find_sessions(roots: Roots, homeless: Sequence[Transcript]) -> list[Transcript]:
    """Returns those of the sessions whose vanished folder was a checkout of this repository."""
    by_folder = defaultdict(list)
    for transcript in homeless:
        by_folder[transcript.folder].append(transcript)
    with closing(Git(roots.top)) as git:
        ours = [
            some for some in by_folder.values() if any(_is_ours(roots, git, one) for one in some[:_SAMPLED_SESSIONS])
        ]
    return [transcript for some in ours for transcript in some]


def _is_ours(roots: Roots, git: Git, transcript: Transcript) -> bool:
    reader = TranscriptReader(transcript)
    events: list[SessionEvent] = []
    with suppress(LoreError):
        events += islice(reader, _SAMPLED_EVENTS)
    made = [commit for event in events if event.kind == "tool_result" for commit, _ in MADE_COMMIT.findall(event.text)]
    if any(map(git.resolve_commit, filter(None, [reader.facts.commit, *made]))):
        return True
    paths = WorktreePaths(roots.top, transcript.folder)
    here = {
        file: roots.top / path
        for file in {file for event in events for file in event.files}
        if (path := paths.find(file)) and not _COMMON_FILE.fullmatch(PurePosixPath(path).name)
    }
    texts = ((edit.path, text.strip()) for event in events for edit in event.edits for text in (edit.new, edit.old))
    for file, text in texts:
        if file in here and len(text) >= _DISTINCTIVE_CHARACTERS and text in read_small_text(here[file]):
            return True
    branch = "" if reader.facts.branch in TRUNKS else reader.facts.branch
    folder = Path(transcript.folder)
    created = {edit.path for event in events for edit in event.edits if edit.action == "write"}
    found = [path for file, path in here.items() if file not in created or os.path.isfile(path)]
    weak_signs = [
        _has_name(folder, roots.main) or (branch and slugify(branch).endswith(slugify(folder.name))),
        branch and any(git.resolve_commit(f"refs/{kind}/{branch}") for kind in ("heads", "remotes/origin")),
        2 * sum(map(os.path.isfile, found)) > len(found),
    ]
    return sum(map(bool, weak_signs)) >= 2


def _has_name(path: Path, checkout: Path) -> bool:
    """Returns whether the path, where it parts from the checkout's, is named after the checkout."""
    parts = (folder.name for folder in (path, *path.parents) if folder not in checkout.parents)
    return any(f"-{slugify(checkout.name)}-" in f"-{slugify(part)}-" for part in parts)


class WorktreePaths:
    """Maps files of a vanished checkout to the one at `root`. The agent began in `folder`, on any machine."""

    def __init__(self, root: Path, folder: str) -> None:
        self._root, self._folder = root, _to_posix(folder)
        self._tops: set[PurePosixPath] = set()

    def find(self, file: str) -> str | None:
        """Returns the file's path from the top of its checkout, or None if it lay in no checkout that is gone."""
        path = _to_posix(file)
        tops = list(self._list_possible_tops(path)) if _ABSOLUTE.match(file) else []
        # Of equally good tops the deepest is taken, which is the agent's own folder.
        top = max(reversed(tops), key=lambda top: self._measure_fit(path, top), default=None)
        # Below a worktree that is still there, a folder was merely deleted.
        if top is None or ((around := find_checkout(_to_local(top))) and around.root != self._root):
            return None
        is_own = path.is_relative_to(self._folder) and not os.path.isdir(self._folder)
        is_inside = _to_local(path).is_relative_to(self._root)
        fits = any(self._measure_fit(path, top))
        if not (is_own or fits):
            top = tops[0]
        if is_inside:
            # A folder of the repository that was deleted keeps its place in the paths.
            is_checkout = names_worktree(_to_local(top).relative_to(self._root).as_posix()) or (is_own and fits)
        else:
            is_checkout = is_own or (fits and _has_name(_to_local(top), self._root))
        if not is_checkout:
            return None
        self._tops.add(top)
        return str(path.relative_to(top))

    def _list_possible_tops(self, path: PurePosixPath) -> Iterator[PurePosixPath]:
        """Yields the vanished folders above the file that may have been the top of a checkout, outermost first."""
        gone = [folder for folder in reversed(path.parents) if folder.name and not os.path.isdir(folder)]
        if path.is_relative_to(self._folder) and self._folder in gone:
            gone = gone[: gone.index(self._folder) + 1]
        names = [folder.name for folder in gone]
        holders = [index + 1 for index, name in enumerate(names) if _WORKTREES.fullmatch(name)]
        namesakes = [index for index, name in enumerate(names) if name == self._root.name]
        yield from gone[max([0, *holders[:1], *namesakes[:1]]) :] or gone[-1:]

    def _measure_fit(self, path: PurePosixPath, top: PurePosixPath) -> tuple[int, int, bool]:
        """Returns how well the rest of the path fits the repository: as a file, as folders, and as earlier ones did."""
        rest = path.relative_to(top)
        folders = sum(os.path.isdir(self._root / folder) for folder in rest.parents if folder.name)
        return len(rest.parts) * os.path.isfile(self._root / rest), folders, top in self._tops


def names_worktree(path: str) -> bool:
    """Returns whether the path leads through a folder of the kind in which people and agents keep worktrees."""
    return any(map(_WORKTREES.fullmatch, path.split("/")[:-1]))


def _to_local(path: PurePosixPath) -> Path:
    # Given the parts, Python 3.11 would make `C:work` of `C:/work`.
    return Path(str(path))


def _to_posix(path: str) -> PurePosixPath:
    return PurePosixPath(path.replace("\\", "/"))
