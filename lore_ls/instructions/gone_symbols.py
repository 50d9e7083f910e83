"""Finds the symbols that the code once declared and no longer does, with the commit and the new name.

Asking git for each name's history would take minutes. So old versions of the changed files are searched once for all
the names. That tells which files had a name, and only their history is then read and parsed.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cache, lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from lore_ls.disk.files import DiskFiles
from lore_ls.git.changes import FileChange
from lore_ls.instructions.documents import Reference
from lore_ls.instructions.present_code import PresentCode, find_declared, find_words, list_code_lines, rate_declaring
from lore_ls.instructions.renames import pick_clear_match
from lore_ls.instructions.roles import is_code, is_test, is_test_case
from lore_ls.instructions.spellings import DISTINCTIVE
from lore_ls.instructions.timeline import Break, Timeline
from lore_ls.syntax.outline import Symbol
from lore_ls.text.encoding import decode_source
from lore_ls.text.paths import RepoPath

MAX_VERSIONS = 5000
"""Past this many old versions of files, those close together in time are thinned out."""
# For one name: how many files are looked at, and how many of those are parsed.
_MAX_RATED, _MAX_PARSED = 30, 4
# A new name is also sought in the other files of a commit that changed no more than this many.
_MAX_OTHER_FILES = 12
# How alike two declarations are, of 100, when one is the other renamed, and how far ahead of any other.
_SAME_CODE, _LEAD = 75, 8
_MAX_RENAMES = 5
_CACHED_TEXTS = 500
_PART = re.compile(r"[\w$]+")


class Query(NamedTuple):
    name: str
    """One name, or an owner and its member with a dot between them."""
    part: tuple[int, int]
    """Where its last name stands in the reference."""


class _Removal(NamedTuple):
    change: FileChange
    symbol: Symbol


def list_queries(reference: Reference) -> list[Query]:
    """Returns the names that the reference needs. A lower-case word is English, unless it is called or has an owner."""
    parts, queries = list(_PART.finditer(reference.name)), []
    for index, part in enumerate(parts):
        is_alone = len(parts) == 1 and (reference.is_call or part[0].startswith("_"))
        is_type = index == 0 and re.fullmatch(r"[A-Z][a-z]{2,}\d*", part[0])
        if DISTINCTIVE.search(part[0]) or is_alone or is_type:
            queries.append(Query(part[0], part.span()))
        if index and parts[index - 1][0][0].isupper():
            queries.append(Query(f"{parts[index - 1][0]}.{part[0]}", part.span()))
    return queries


class GoneSymbols:
    def __init__(self, timeline: Timeline, disk: DiskFiles, names: Collection[str]) -> None:
        self._timeline, self._disk = timeline, disk
        words = {word for name in names for word in name.split(".")}
        wanted = frozenset(word.encode() for word in words)
        # For each word and each file that had it, the latest version that did.
        self._former: dict[str, dict[RepoPath, FileChange]] = defaultdict(dict)
        self._oldest: dict[tuple[str, RepoPath], FileChange] = {}
        versions = _choose_versions(timeline) if words else []
        # Git stores a file's versions as differences from each other, and reads them much faster together.
        ids = (one.old for one in sorted(versions, key=lambda one: one.path))
        found = {id: find_words(data, wanted) for id, data in timeline.read_many(ids)}
        for change in versions:
            for word in map(bytes.decode, found.get(change.old or "", ())):
                self._former[word].setdefault(change.path, change)
                self._oldest[word, change.path] = change
        self._is_thinned = len(versions) < sum(bool(one.old) and is_code(one.path) for one in timeline.changes)
        self.present = PresentCode(disk, words)
        self._read = lru_cache(_CACHED_TEXTS)(lambda id: decode_source(timeline.read(id) or b"") or "")
        self._find = cache(self._find_gone)

    def find_break(self, reference: Reference) -> Break | None:
        found = ((query, self._find(query.name)) for query in list_queries(reference))
        return next((gone._replace(part=query.part) for query, gone in found if gone), None)

    def _find_gone(self, name: str) -> Break | None:
        owner, _, word = name.rpartition(".")
        former = self._former[word]
        # After a small change this settles most names, and today's files need not be read.
        if len(former) <= _MAX_PARSED and not any(self._has_lost_lines(name, path) for path in former):
            return None
        if self.present.seems_declared(name):
            return None
        is_used = self.present.is_used(word)
        if self._is_thinned and not is_used and not self._choose_files(name, is_used):
            self._search_last_user(word)
        paths = [path for path in self._choose_files(name, is_used) if self._has_lost_lines(name, path)]
        if not paths or (owner and any(self.present.list_declaring(name, _MAX_PARSED))):
            return None
        if not (removals := [one for path in paths if (one := self._find_removal(name, path))]):
            return None
        last = min(removals, key=lambda one: self._timeline.order[one.change.commit])
        new_name = self._follow(last)
        if self._lives_in_tests(name, last) or (is_used and self._lives_on(name, last, new_name)):
            return None
        return Break((last.change.commit,), new_name)

    def _search_last_user(self, word: str) -> None:
        """Thinning can skip a short-lived declaration. The commit that ended a use of it is likely to have ended it."""
        seen = next(iter(self._former[word].values()))
        last = next(one for one in self._timeline.by_path[seen.path] if one == seen or word in self._read(one.old))
        changes = {one.old: one for one in self._timeline.by_commit[last.commit] if is_code(one.path)}
        for id, data in self._timeline.read_many(islice(changes, _CACHED_TEXTS)):
            if find_words(data, frozenset([word.encode()])):
                self._former[word].setdefault(changes[id].path, changes[id])
                self._oldest.setdefault((word, changes[id].path), changes[id])

    def _has_lost_lines(self, name: str, path: RepoPath) -> bool:
        """Whether the file has lost a line that had the name. If not, no parse is needed."""
        owner, _, word = name.rpartition(".")
        today = self._read(self._timeline.by_path[path][0].new)
        kept = Counter(list_code_lines(path, today, word) if owner in today else ())
        versions = (self._former[word][path], self._oldest[word, path])
        return any(Counter(list_code_lines(path, self._read(one.old), word)) - kept for one in versions)

    def _choose_files(self, name: str, is_used: bool) -> list[RepoPath]:
        """Returns the files that are likeliest to have declared the name, and to have stopped."""
        owner, _, word = name.rpartition(".")
        versions = list(self._former[word].values())
        if owner:
            versions = [one for one in versions if one.path in self._former[owner]]
        elif is_used:
            holders = set(self.present.list_holders(word))
            versions = [one for one in versions if not is_test(one.path)]
            versions = [
                one for one in versions if one.path not in holders or not self.present.is_used_in(one.path, word)
            ]
            versions = [one for one in versions if self._disk.kind(one.path) or not DISTINCTIVE.search(word)]
        rated: dict[RepoPath, int] = {}
        # When a name has gone from the code, its callers have changed too, and may be hundreds.
        for one in sorted(versions, key=lambda one: is_test(one.path))[: _MAX_RATED if is_used else _CACHED_TEXTS]:
            if len(rated) >= _MAX_RATED and 2 in rated.values():
                break
            rated[one.path] = rate_declaring(one.path, self._read(one.old), word)
        least = 2 if is_used and not owner and DISTINCTIVE.search(word) and len(versions) > _MAX_PARSED else 1
        return sorted((path for path in rated if rated[path] >= least), key=lambda path: -rated[path])[:_MAX_PARSED]

    def _find_removal(self, name: str, path: RepoPath, added_in: str | None = None) -> _Removal | None:
        """Bisects the file's history for the commit that took the declaration out, if it is out."""
        (owner, _, word), changes = name.rpartition("."), self._timeline.by_path[path]
        verdicts: dict[object, bool] = {}

        def read_uses(id: str | None) -> object:
            text = self._read(id)
            return tuple(list_code_lines(path, text, word)), owner in text

        def declares(id: str | None) -> bool:
            if (uses := read_uses(id)) not in verdicts:
                may = rate_declaring(path, self._read(id), word)
                verdicts[uses] = bool(may and find_declared(self._timeline.source(path, id), name))
            return verdicts[uses]

        if added_in:
            starts = [one for one, earlier in pairwise(changes) if earlier.commit == added_in]
        else:
            # Uses may have outlasted the declaration.
            starts = [self._former[word][path], self._oldest[word, path]]
        today = changes[0].new
        start = next((one for one in starts if read_uses(one.old) != read_uses(today) and declares(one.old)), None)
        if start is None or declares(today):
            return None
        index = bisect_left(changes, True, hi=changes.index(start), key=lambda one: declares(one.old))
        # Commits of several branches are mixed, and one that has the declaration on both sides did not take it out.
        near = sorted(range(len(changes)), key=lambda other: abs(other - index))[:_MAX_RATED]
        change = next((one for at in near if declares((one := changes[at]).old) and not declares(one.new)), None)
        if change is None or change.new in self._timeline.missing:
            return None
        before, after = (self._timeline.source(path, id) for id in (change.old, change.new))
        # Half-written code hides its declarations.
        is_hidden = after and word in after.text and after.has_error and not (before and before.has_error)
        symbols = [] if is_hidden else find_declared(before, name)
        return _Removal(change, symbols[0]) if symbols else None

    def _lives_in_tests(self, name: str, removal: _Removal) -> bool:
        """Whether it was always a part of the tests, or has moved there. A mock of a deleted function is neither."""
        word = name.rpartition(".")[2]
        if is_test(removal.change.path):
            return any(self.present.is_used_in(path, word) for path in self.present.list_holders(word))
        holders = set(filter(is_test, self.present.list_holders(word)))
        changes = (one for one in self._timeline.by_commit[removal.change.commit] if one.path in holders)
        return any(
            rate_declaring(one.path, self.present.read(one.path), word) == 2
            and rate_declaring(one.path, self._read(one.old), word) < 2
            and any(symbol.kind == removal.symbol.kind for symbol in find_declared(self._disk.source(one.path), name))
            for one in changes
        )

    def _lives_on(self, name: str, removal: _Removal, new_name: str | None) -> bool:
        """Whether the uses that today's code has of the name are still of the thing that was declared."""
        owner, _, word = name.rpartition(".")
        if owner:
            return self._is_still_member(owner, word)
        if removal.symbol.kind != "function" and not new_name:
            return True
        if DISTINCTIVE.search(word) and not new_name:
            # It may come from a dependency, or be declared in a way that has no outline.
            return True
        paths = [path for path in self.present.list_holders(word) if not is_test(path)]
        for path in paths:
            for before, after in list_code_lines(path, self.present.read(path), word):
                is_alias = new_name is not None and new_name in _PART.findall(before + " " + after)
                if is_alias or (before.endswith(("'", '"')) and after.startswith(before[-1])):
                    return True
        return any(self.present.list_declaring(word, _MAX_RATED))

    def _is_still_member(self, owner: str, word: str) -> bool:
        """Whether the owner has the member in another way: as a field, or from a class that it names as its base."""
        homes = list(self.present.list_declaring(owner, _MAX_PARSED))
        for home in homes:
            if re.search(rf"\b(?:self|this)\.{re.escape(word)}\b|^\s*{re.escape(word)}\??:", home.text, re.MULTILINE):
                return True
            heads = {name for one in find_declared(home, owner) for name in _PART.findall(home.line(one.line))}
            for other in self.present.list_declaring(word, _MAX_RATED):
                if any(one.parent and one.parent.name in heads for one in find_declared(other, word)):
                    return True
        # If the owner itself is gone, that is the finding.
        return not homes

    def _follow(self, removal: _Removal) -> str | None:
        """Follows a declaration through its renames to a name that the code has today."""
        for _ in range(_MAX_RENAMES):
            if (found := self._find_successor(removal)) is None:
                return None
            path, name = found
            later = self._find_removal(name, path, removal.change.commit)
            if later is None:
                return name if self.present.is_used_in(path, name) else None
            if later.change.new is None and self._has_moved(name, later):
                return name
            removal = later
        return None

    def _has_moved(self, name: str, removal: _Removal) -> bool:
        added = (one.path for one in self._timeline.by_commit[removal.change.commit] if not one.old)
        return any(self.present.is_used_in(path, name) for path in added if is_code(path) and not is_test(path))

    def _find_successor(self, removal: _Removal) -> tuple[RepoPath, str] | None:
        """Returns the declaration that the same commit added and that reads like the removed one."""
        old, own = removal.symbol, removal.change
        others = [one for one in self._timeline.by_commit[own.commit] if one.new and is_code(one.path) and one != own]
        others = [one for one in others if is_test(one.path) == is_test(own.path) and not one.old]
        others.sort(key=lambda one: -ratio(one.path, own.path))
        scores: dict[tuple[RepoPath, str], float] = {}
        for change in [own] if own.new else others[:_MAX_OTHER_FILES]:
            before = self._timeline.source(own.path, own.old)
            after = self._timeline.source(change.path, change.new)
            known = {one.name for one in before.outline.symbols} if before else set()
            for new in after.outline.symbols if after else ():
                if new.kind == old.kind and new.name not in known and bool(new.parent) == bool(old.parent):
                    scores[change.path, new.name] = _compare(old, new)
        return pick_clear_match(scores, _SAME_CODE, _LEAD)


def _compare(old: Symbol, new: Symbol) -> float:
    """Returns how alike two declarations are, but for their names. Short ones are alike by chance, so must be equal."""
    first, second = (
        [word for word in re.findall(r"[\w$]+|\S", (one.node.text or b"").decode(errors="replace")) if word != one.name]
        for one in (old, new)
    )
    return ratio(first, second) if len(first) > 20 else 100.0 * (first == second)


def _choose_versions(timeline: Timeline) -> list[FileChange]:
    """Returns the changes whose old side is searched, the latest first. A file's last version always is."""
    moved = {(one.commit, one.new) for one in timeline.changes if not one.old}
    changes = [one for one in timeline.changes if one.old and (one.commit, one.old) not in moved and is_code(one.path)]
    if len(changes) > MAX_VERSIONS:
        changes = [one for one in changes if not is_test_case(one.path)]
    # Each round keeps, for each file, the oldest version in each stretch of this many commits.
    commits = 1
    while len(changes) > MAX_VERSIONS and commits < len(timeline.order):
        commits *= 2
        changes = list(
            {(one.path, timeline.order[one.commit] // commits, not one.new): one for one in changes}.values()
        )
    return sorted(changes, key=lambda one: timeline.order[one.commit])
