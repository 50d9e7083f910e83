"""Finds the commits in which a reference's text stood, through rewording and moves between instruction files."""

import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator

from rapidfuzz.fuzz import ratio

from lore_ls.instructions.documents import Document, Reference
from lore_ls.instructions.names import is_instruction_file
from lore_ls.instructions.timeline import EARLIER, WORKING, Timeline
from lore_ls.text.encoding import decode_source
from lore_ls.text.lines import split_with_endings
from lore_ls.text.paths import RepoPath

# How alike two lines are, of 100 and without the name itself, when one is the other reworded.
_SAME_LINE = 70
_WORD = re.compile(r"\w+")


class LineHistory:
    """Every line that the instruction files have had, with the commits that added it."""

    def __init__(self, timeline: Timeline, documents: Collection[RepoPath]) -> None:
        self._timeline = timeline
        self.unread: set[RepoPath] = set()
        """The files with a version that this clone does not have."""
        # Each file's versions, the latest first, and for each line that any has had the commits that added it.
        self._versions: dict[RepoPath, list[tuple[str, frozenset[str]]]] = {}
        self._added: dict[str, set[str]] = defaultdict(set)
        paths = {*documents, *filter(is_instruction_file, timeline.by_path)}
        ids = [id for path in paths for one in timeline.by_path.get(path, ()) for id in (one.old, one.new)]
        found = timeline.read_many([*ids, *map(timeline.committed.get, paths)])
        self._lines: dict[str | None, frozenset[str]] = {id: _split(data) for id, data in found}
        for path in paths:
            self._read_versions(path)
        self._by_word: dict[str, list[str]] = defaultdict(list)
        for line in self._added:
            for word in set(_WORD.findall(line)):
                self._by_word[word].append(line)

    def find_commits(self, document: Document, reference: Reference) -> tuple[set[str], set[str]]:
        """Returns the commits that wrote this line or one like it, and those in which a line that it replaced stood."""
        line = document.lines[reference.line - 1]
        name = line[reference.column : reference.end_column]
        whole = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])")
        rarest = min((self._by_word.get(word, []) for word in _WORD.findall(name)), key=len, default=[])
        rest = line.strip().replace(name, "")
        alike = (one for one in rarest if name in one and ratio(one.replace(name, ""), rest) >= _SAME_LINE)
        written = {commit for one in alike if whole.search(one) for commit in self._added[one]}
        return written or {WORKING}, set(self._find_replaced(document, name, whole))

    def _find_replaced(self, document: Document, name: str, whole: re.Pattern[str]) -> Iterator[str]:
        today = {line.strip() for line in document.lines if name in line}
        for commit, lines in self._versions.get(document.path, ()):
            then = {line for line in lines if name in line and whole.search(line)}
            if not then:
                return
            if then - today:
                yield commit

    def _read_versions(self, path: RepoPath) -> None:
        changes = self._timeline.by_path.get(path, [])
        first = changes[-1].old if changes else self._timeline.committed.get(path)
        self._versions[path] = []
        for commit, old, new in [*((one.commit, one.old, one.new) for one in changes), (EARLIER, None, first)]:
            if not self._timeline.missing.isdisjoint((old, new)):
                self.unread.add(path)
            lines = self._lines.get(new, frozenset())
            self._versions[path].append((commit, lines))
            for line in lines.difference(self._lines.get(old, ())):
                self._added[line].add(commit)


def _split(data: bytes) -> frozenset[str]:
    """Returns a version's lines. Versions share most of theirs, so each is kept once."""
    return frozenset(sys.intern(line.strip()) for line in split_with_endings(decode_source(data) or ""))
