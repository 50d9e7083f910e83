"""Proposes a claim for each revert with a reason, on the code that it restored as that code stands today."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from lore_ls.anchor.capture import capture_line
from lore_ls.anchor.file_kinds import is_derived
from lore_ls.anchor.line_table import cut_snippet
from lore_ls.anchor.model import Origin
from lore_ls.anchor.resolve import Resolver
from lore_ls.compiler.merger import PlacedClaim
from lore_ls.compiler.scan.own_files import is_document, is_generated, is_test_or_example
from lore_ls.compiler.scan.proposals import make_key, to_quote
from lore_ls.compiler.scan.revert_messages import MessageLog, Revert
from lore_ls.compiler.scan.stages import OnStage
from lore_ls.disk.files import DiskFiles, is_annotatable
from lore_ls.git.log import Hunk, read_hunks, read_messages
from lore_ls.index.snapshot import Snapshot
from lore_ls.notes.claim import STRANGER, Citation, Claim, Provenance
from lore_ls.search.terms import extract_keywords
from lore_ls.syntax.source import Source
from lore_ls.text.paths import Paths, RepoPath, basename
from lore_ls.text.place import Place

# How far back a scan looks. Each costs about a tenth of a millisecond, and each revert a diff and two parses.
MAX_COMMITS = 20_000
MAX_REVERTS = 100
# A wider revert has no one place.
_MOST_FILES = 25
_HUNKS_TRIED = 3
# A shorter line may stand in a file, or anywhere, by chance.
_DISTINCT_IN_FILE, _DISTINCT_ANYWHERE = 8, 30
# With this share of its lines or new names back, a change has landed again.
_BACK = 0.5
_LEAST_MOVED_LINES = 3
_TITLE_CHARACTERS, _NAME_CHARACTERS = 160, 60

_NOT_TELLING = re.compile(
    r"//|/\*|\*|#(?!define)|--|<!--|\"\"\"|(?:import|using|use|package)\s|from \S+ import|export (?:\*|\{)|\} from "
    r"|(?:\w+ )?\"[\w.-]+(?:/[\w.-]+)*\"$|.*\brequire\(|\W*(?:else|try|end|return|break|continue|pass|finally)?\W*$"
)
_COINED = re.compile(r"\b(?=\w{8})[A-Za-z][a-z0-9]*(?:_[A-Za-z0-9]+|[A-Z][a-z0-9]+)+\b")


@dataclass(frozen=True)
class FoundReverts:
    proposals: tuple[PlacedClaim, ...]
    commits: int
    unread: tuple[str, ...]
    """What could not be looked at. Each is a sentence, with the fix if there is one."""


def find_reverts(snap: Snapshot, advance: OnStage) -> FoundReverts:
    checkout, git = snap.roots.checkout, snap.git
    if not checkout:
        return FoundReverts((), 0, ("This folder is not in a git repository, so there is no history to read.",))
    advance("history", 0, 1)
    messages = read_messages(git, MAX_COMMITS + 1)
    reverts = list(islice(MessageLog(messages[:MAX_COMMITS]).list_reverts(), MAX_REVERTS + 1))
    diffs = {one: read_hunks(git, one.message, _MOST_FILES) for one in reverts[:MAX_REVERTS] if one.message.parents}
    lines = {line for hunks in diffs.values() for hunk in hunks for line in _keep_telling(*hunk.added, *hunk.removed)}
    holders = snap.disk.find_files_with_lines(lines)
    proposals = []
    for done, (revert, hunks) in enumerate(diffs.items()):
        advance("history", done, len(diffs))
        if hunks and (place := _Restored(snap, revert, hunks, holders).find_place()):
            proposals.append(_make_proposal(revert, place))
    limits = {
        "There are no commits yet, so there is no history to read.": not (messages or git.failures),
        f"Only the latest {MAX_COMMITS:,} commits were read.": len(messages) > MAX_COMMITS,
        f"Only the latest {MAX_REVERTS} reverts with a reason were read.": len(reverts) > MAX_REVERTS,
        "This clone is shallow, so older reverts were not read; `git fetch --unshallow` gets them.": bool(
            checkout.shallow_boundary()
        ),
    }
    unread = [sentence for sentence, holds in limits.items() if holds]
    # One fetch for the whole clone is better advice than one for each commit.
    causes = dict.fromkeys(failure._replace(commit=None).explain() for failure in git.failures)
    unread += [f"Some history could not be read: {cause}." for cause in islice(causes, 2)]
    return FoundReverts(tuple(proposals), min(len(messages), MAX_COMMITS), tuple(unread))


class _Restored:
    """The code that one revert left, and what has become of it."""

    def __init__(
        self, snap: Snapshot, revert: Revert, hunks: Sequence[Hunk], holders: Mapping[str, Sequence[RepoPath]]
    ) -> None:
        self._snap, self._holders = snap, holders
        self._past = snap.history.files_at(revert.message.id)
        self._words = set(extract_keywords(f"{revert.change or revert.message.subject} {revert.reason}"))
        code = [
            one for one in hunks if is_annotatable(one.path) and not (is_derived(one.path) or is_document(one.path))
        ]
        code = [one for one in code if not one.path.endswith((".patch", ".diff"))]
        self._hunks = [one for one in code if not is_test_or_example(one.path)] or (code if revert.change else [])

    def find_place(self) -> Place | None:
        hunks = [one for one in self._hunks if _keep_telling(*one.added, *one.removed) and self._read_old(one.path)]
        weights = Counter(one.path for one in hunks for _ in _keep_telling(*one.removed))
        hunks.sort(key=lambda one: (self._rate(one), weights[one.path]), reverse=True)
        # If the code that matters most is gone, a lesser hunk would be a wrong place for the reason.
        for hunk in (one for one in hunks[:_HUNKS_TRIED] if self._rate(one)[0] == self._rate(hunks[0])[0]):
            if place := self._place_hunk(hunk):
                return None if self._has_landed_again(hunk.path, place.path) else place
        return None

    def _rate(self, hunk: Hunk) -> tuple[int, bool, int]:
        """Rates a hunk by the words that it shares with the message. One that puts lines back has an exact place."""
        lines = _keep_telling(*hunk.added, *hunk.removed)
        shared = self._words.intersection(extract_keywords(" ".join([basename(hunk.path), *lines[:200]])))
        return min(len(shared), 3), bool(_keep_telling(*hunk.added)), len(shared)

    def _place_hunk(self, hunk: Hunk) -> Place | None:
        old = self._read_old(hunk.path)
        assert old
        removed = set(_keep_telling(*hunk.removed))
        restored = [at for at, text in enumerate(hunk.added, hunk.line) if set(_keep_telling(text)) - removed]
        if restored:
            restored.sort(key=lambda at: -len(self._words.intersection(extract_keywords(old.line(at)))))
            return next(filter(None, (self._follow(old, line, True) for line in restored[:_HUNKS_TRIED])), None)
        # Only lines were taken out, so what is restored is the function or class that they were in.
        around = old.outline.symbol_at(hunk.line)
        while around and around.end <= hunk.line and around.node.type != "function_definition":
            around = around.parent
        if around and (around.end > hunk.line or hunk.removed[0][:1].isspace()):
            return self._follow(old, around.line, False)
        is_only_file = len({one.path for one in self._hunks}) == 1
        return Place(hunk.path) if is_only_file and self._snap.files.source(hunk.path) else None

    def _follow(self, old: Source, line: int, must_be_same: bool) -> Place | None:
        """Follows a line to today. Only files that have gained it are searched: ranking all takes seconds."""
        snap, text = self._snap, cut_snippet(old.line(line))
        others = {*self._holders.get(text, ()), *snap.disk.paths().ending_with(basename(old.path))} - {old.path}
        near = sorted(others, key=lambda path: (basename(path) != basename(old.path), path))[:_MOST_FILES]
        gained = [path for path in near if not ((then := self._read_old(path)) and text in then.text)]
        paths = Paths([old.path, *gained])
        files = DiskFiles(snap.roots.top, lambda: paths, snap.index.sources, snap.listing.encoding)
        placed = Resolver(files, snap.index.vocabulary).place(capture_line(old, line), Origin(old, line))
        today = files.source(placed.path)
        if placed.placement != "line" or not (today and placed.line) or is_derived(placed.path):
            return None
        is_same = _squeeze(today.line(placed.line)) == _squeeze(old.line(line))
        if not (is_same or placed.freshness == "fresh" or (placed.is_certain and not must_be_same)):
            return None
        return Place(placed.path, placed.line, placed.symbol)

    def _has_landed_again(self, home: RepoPath, new_home: RepoPath) -> bool:
        """Whether much of what the revert took out is back: its lines, or the names that only those lines had."""
        paths = {one.path for one in self._hunks}
        then = "\n".join(source.text for path in paths if (source := self._read_old(path)))
        today = "\n".join(source.text for path in {*paths, new_home} if (source := self._snap.files.source(path)))
        lines_then, lines_today = (Counter(map(_squeeze, text.split("\n"))) for text in (then, today))
        for hunks in (self._hunks, [one for one in self._hunks if one.path == home]):
            lines = {line for hunk in hunks for line in _keep_telling(*hunk.removed) if not lines_then[_squeeze(line)]}
            lines = {line for line in lines if len(line) >= _DISTINCT_IN_FILE} or lines
            long = [line for line in lines if len(line) >= _DISTINCT_ANYWHERE]
            names = {name for name in _COINED.findall("\n".join(lines)) if name not in then}
            if (
                _are_most([bool(lines_today[_squeeze(line)]) for line in lines])
                or _are_most([name in today for name in names])
                or (len(long) >= _LEAST_MOVED_LINES and _are_most([self._is_new_anywhere(line) for line in long]))
            ):
                return True
        return False

    def _is_new_anywhere(self, line: str) -> bool:
        holders = [path for path in self._holders.get(line, ()) if not is_document(path)]
        return 0 < len(holders) <= 2 and not all((then := self._read_old(one)) and line in then.text for one in holders)

    def _read_old(self, path: RepoPath) -> Source | None:
        source = self._past.source(path) if self._past else None
        return None if source is None or is_generated(source.content) else source


def _keep_telling(*lines: str) -> list[str]:
    """Returns, without their indentation, the lines that do something: no comments, imports or bare brackets."""
    return [text for text in map(cut_snippet, lines) if not _NOT_TELLING.match(text)]


def _squeeze(line: str) -> str:
    return "".join(line.split()).replace("'", '"').rstrip(";,")


def _are_most(answers: Sequence[bool]) -> bool:
    return bool(answers) and sum(answers) >= _BACK * len(answers)


def _make_proposal(revert: Revert, place: Place) -> PlacedClaim:
    message, reason = revert.message, to_quote(revert.reason)
    # A revert's own subject may say what it does, which is the opposite of what was not adopted.
    change = to_quote(revert.change or message.subject, _TITLE_CHARACTERS)
    if not revert.change:
        change = f"The change undone by “{change}”"
    elif revert.is_partial:
        change = f"Part of “{change}”"
    citation = Citation(
        reason,
        source="commit",
        origin=message.id[:12],
        login=to_quote(message.author, _NAME_CHARACTERS) or None,
        association=STRANGER,
        date=message.date,
    )
    provenance = Provenance(made_from=make_key("revert", message.id))
    claim = Claim("decision", "not_adopted", citations=(citation,), provenance=provenance)
    return PlacedClaim(f"{change}.", f"It was reverted: {reason}", claim, (place,))
