"""Looks for where the code has gone that a note requires and no longer has, as into a helper function."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable
from pathlib import PurePosixPath

from lore_ls.anchor.model import Files, Placed
from lore_ls.disk.files import CommitFiles
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.history import anchor_of
from lore_ls.index.rule_matches import Hit, Matcher
from lore_ls.index.snapshot import Snapshot
from lore_ls.rules.matching import RuleError, find_matches
from lore_ls.syntax.outline import Symbol
from lore_ls.syntax.source import Source
from lore_ls.text.paths import RepoPath, parent
from lore_ls.text.rule import Rule
from lore_ls.workspace.violations.sites import Sites

# This is only advice, and must not make a failing check slow.
_MAX_FILES = 100
_WORD = re.compile(r"\w+")


def describe_move(
    snap: Snapshot, sites: Sites, entry: NoteEntry, placed: Placed, rule: Rule, base: Files | None
) -> str:
    """Says where the code is now and how to move the note there, or nothing.

    A match counts if the place calls its function, or if it is new there. One that was always there is other code.
    """
    matcher, home = sites.matcher, snap.files.source(placed.path)
    if home is None:
        return ""
    first, last = sites.find_lines(placed) if placed.line else (1, len(home.lines))
    named = set(_WORD.findall("\n".join(home.lines[first - 1 : last])))
    origin = snap.history.find_origin(entry, anchor_of(entry))[1]
    past = base or origin.past
    paths = [placed.path, *_list_other_files(snap, placed.path, rule, past)]
    matcher.run([(rule, paths)])
    ranked = []
    for path in filter(matcher.outcome(rule).hits.__contains__, paths):
        old = origin.source if path == entry.stored_path and not base else past.source(path) if past else None
        is_known = bool(old) or (past is not None and path != entry.stored_path)
        for hit, symbol, is_new in _compare(matcher, rule, path, old):
            is_around = symbol is not None and path == placed.path and symbol.start <= first <= symbol.end
            is_called = symbol is not None and symbol.name in named and not is_around
            if is_called or (is_new and is_known):
                ranked.append(((not is_called, not is_new, path != placed.path), hit, symbol))
    if not ranked:
        return ""
    (is_uncalled, *_), hit, symbol = min(ranked, key=lambda one: one[:2])
    shown, own = snap.roots.display_path(hit.path), home.outline.symbol_at(placed.line or 0)
    if not placed.line:
        target = shown
    elif symbol and own and own.line == placed.line and placed.placement == "line":
        target = f"{shown}#{symbol.qualified}"
    else:
        target = f"{shown}:{hit.match.line}"
    which = ["--place", str(entry.index + 1)] if entry.note.also else []
    command = shlex.join(["lore-ls", "reattach", *which, entry.note.id, target])
    where = f"{shown}:{hit.match.line}" + (f", in {symbol.qualified}" if symbol else "")
    how = f"It has appeared at {where}." if is_uncalled else f"It is at {where}, which this code uses."
    return f" {how} If it belongs there, move the note: `{command}`."


def _list_other_files(snap: Snapshot, home: RepoPath, rule: Rule, past: Files | None) -> list[RepoPath]:
    """Returns the likeliest files of the same kind. While the user types, only the open ones, since git is slow."""
    found = set(snap.buffers)
    if home not in snap.unsaved:
        found.update(past.changed() if isinstance(past, CommitFiles) else ())
        if rule.form == "code" and (words := _WORD.findall(rule.text)):
            found.update(snap.disk.find_files_containing(max(words, key=len), snap.git))
    suffix = PurePosixPath(home).suffix
    alike = (path for path in found if path != home and path.endswith(suffix) and snap.files.kind(path) == "file")
    return sorted(alike, key=lambda path: (parent(path) != parent(home), path))[:_MAX_FILES]


def _compare(
    matcher: Matcher, rule: Rule, path: RepoPath, old: Source | None
) -> Iterable[tuple[Hit, Symbol | None, bool]]:
    """Yields each match in the file with its symbol, and whether that symbol has more of them than it had."""
    source, hits = matcher.files.source(path), matcher.outcome(rule).hits[path]
    if source is None:
        return
    try:
        counts = Counter(_name_at(old, one.line) for one in find_matches(rule, old)) if old else Counter()
    except RuleError:
        return
    counts.subtract(_name_at(source, hit.match.line) for hit in hits)
    for hit in hits:
        yield hit, source.outline.symbol_at(hit.match.line), counts[_name_at(source, hit.match.line)] < 0


def _name_at(source: Source, line: int) -> str | None:
    symbol = source.outline.symbol_at(line)
    return symbol.qualified if symbol else None
