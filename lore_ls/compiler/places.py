"""Finds the code that a new claim is about. The wrong code is worse than the whole file, so doubt widens the place."""

import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lore_ls.anchor.capture import capture_line, capture_path
from lore_ls.anchor.model import Origin
from lore_ls.anchor.ranges import capture_range, place_range
from lore_ls.anchor.resolve import Resolver
from lore_ls.anchor.targets import find_line, find_symbols
from lore_ls.compiler.extraction import ExtractedClaim
from lore_ls.compiler.material import ReviewedLine
from lore_ls.disk.files import is_annotatable
from lore_ls.errors import LoreError
from lore_ls.index.snapshot import Snapshot
from lore_ls.syntax.outline import Symbol
from lore_ls.syntax.source import Source
from lore_ls.text.paths import ROOT, RepoPath, basename, lineage, repo_path
from lore_ls.text.place import Place
from lore_ls.workspace.workspace import operation

# Shorter code may stand just once in a file by chance.
_DISTINCT_CHARACTERS = 12
# A name that more files hold is not worth parsing them all for.
_MOST_FILES_SEARCHED = 40
_LINE_NUMBER = re.compile(r"(?::\d+(?:[-:]\d+)?|#L\d+.*)$")
# A name that cannot be a plain word: in backticks, called, dotted, or with an underscore or inner capital.
_CODE_NAME = re.compile(r"`([\w.]+)(?:\(\))?`|([\w.]+)\(|\b(\w+(?:[._]\w+)+|[A-Za-z][a-z0-9]+[A-Z]\w*)")
_ON_CODE = ("decision", "gotcha", "fact")


@operation
def find_place(snap: Snapshot, candidate: ExtractedClaim) -> Place:
    followed = {place for reviewed in candidate.reviewed_lines if (place := _follow_line(snap, reviewed))}
    proposed = _place_proposal(snap, candidate)
    if len(followed) > 1:
        return _enclose(followed)
    for place in followed:
        return proposed if place.line is None and proposed and proposed.path == place.path else place
    return proposed or _place_by_edits(snap, candidate)


def _follow_line(snap: Snapshot, reviewed: ReviewedLine) -> Place | None:
    """Follows a reviewed line from its commit to today. A clone that lacks the commit has only the comment's diff."""
    path, past = RepoPath(reviewed.path), snap.history.files_at(reviewed.commit)
    if past and is_annotatable(path) and (old := past.source(path)):
        resolver = Resolver(snap.files, snap.index.vocabulary)
        text = old.line(reviewed.line or 0).strip()
        if reviewed.line and text and reviewed.text in ("", text):
            anchor, origin = capture_line(old, reviewed.line), Origin(old, reviewed.line, past)
            if last := _find_last_line(old, reviewed.line, reviewed):
                placed = place_range(resolver, capture_range(anchor, old, last), origin)
            else:
                placed = resolver.place(anchor, origin)
            if placed.placement != "lost":
                return Place(placed.path, placed.line, placed.symbol, end_line=placed.end_line)
        placed = resolver.place(capture_path(past, path), Origin(old, None, past))
        path = path if placed.placement == "lost" else placed.path
    if path not in snap.files.paths():
        return None
    source = snap.files.source(path)
    lines = [(number, text.strip()) for number, text in enumerate(source.lines, 1) if text.strip()] if source else []
    same = [at for at, (_, text) in enumerate(lines) if text == reviewed.text]
    if source and len(same) == 1 and len(reviewed.text) >= _DISTINCT_CHARACTERS:
        [at] = same
        line, around = lines[at][0], source.outline.symbol_at(lines[at][0])
        is_declaration = around is not None and around.line == line
        if is_declaration or (lines[at - 1][1] if at else "") == reviewed.above:
            symbol = around.qualified if around else None
            return Place(path, line, symbol, end_line=_find_last_line(source, line, reviewed))
    return Place(path)


def _find_last_line(source: Source, first: int, reviewed: ReviewedLine) -> int | None:
    """Returns where a reviewed range ends, if all its lines follow the first one in this text."""
    last = first + len(reviewed.below)
    return last if reviewed.below and tuple(map(str.strip, source.lines[first:last])) == reviewed.below else None


def _place_proposal(snap: Snapshot, candidate: ExtractedClaim) -> Place | None:
    path = _find_path(snap, candidate.path) if candidate.path else None
    if path and snap.files.kind(path) == "file":
        return _place_in_file(snap, candidate, path)
    if candidate.symbol and (found := _find_elsewhere(snap, candidate, path or ROOT)):
        return found
    return Place(path) if path else None


def _find_path(snap: Snapshot, proposal: str) -> RepoPath | None:
    """Returns the file or folder that the model's path means, or else its nearest folder that exists."""
    typed = _LINE_NUMBER.sub("", proposal.strip("`'\" ")).replace("\\", "/")
    paths = snap.files.paths()
    with suppress(LoreError):
        inside = snap.roots.repo_path(Path(typed)) if Path(typed).is_absolute() else None
        path = inside or snap.disk.respell(repo_path(typed))
        folders = {folder for one in paths for folder in lineage(one)[:-1]} | {ROOT}
        if path in paths or path in folders:
            return path
        endings = [one for one in (*paths, *folders) if one.endswith(f"/{path}")]
        if len(endings) == 1:
            return endings[0]
        return next((folder for folder in reversed(lineage(path)[1:]) if folder in folders), None)
    # Another checkout's absolute path. A bare name at its end may be any project's.
    tails = [one for one in paths if "/" in one and typed.endswith(f"/{one}")]
    return max(tails, key=len, default=None)


def _place_in_file(snap: Snapshot, candidate: ExtractedClaim, path: RepoPath) -> Place:
    source = snap.files.source(path)
    symbol = _find_symbol(snap, path, candidate.symbol)
    if source is None or (candidate.symbol and not (symbol and _is_confirmed(candidate, path, symbol))):
        return Place(path)
    named = [one for name in _find_code_names(candidate) if (one := _find_symbol(snap, path, name))]
    names_others = symbol and named and not any(_is_related(symbol, one) for one in named)
    if symbol and names_others and not _mentions(candidate, symbol.name):
        return Place(path)
    if len(candidate.snippet) >= _DISTINCT_CHARACTERS and candidate.snippet in " ".join(_join_shown(candidate).split()):
        with suppress(LoreError):
            line = find_line(source, None, symbol.qualified if symbol else None, candidate.snippet)
            around = source.outline.symbol_at(line)
            return Place(path, line, around.qualified if around else None)
    return Place(path, symbol.line, symbol.qualified) if symbol else Place(path)


def _find_elsewhere(snap: Snapshot, candidate: ExtractedClaim, folder: RepoPath) -> Place | None:
    """Looks for the proposed symbol when its file was not given or is gone. The name must be unique."""
    edited = [RepoPath(edit.path) for edit in candidate.material.edits]
    name = re.split(r"[.:#]", candidate.symbol.removesuffix("()"))[-1]
    is_distinctive = bool(name and _CODE_NAME.search(candidate.symbol))
    holders = snap.disk.find_files_containing(name, snap.git) if is_distinctive else []
    for paths in (edited, holders if len(holders) <= _MOST_FILES_SEARCHED else []):
        within = {path for path in paths if folder in lineage(path) and path in snap.files.paths()}
        found = [path for path in within if _find_symbol(snap, path, candidate.symbol)]
        if found:
            return _place_in_file(snap, candidate, found[0]) if len(found) == 1 else None
    return None


def _place_by_edits(snap: Snapshot, candidate: ExtractedClaim) -> Place:
    """Returns the edited code that the claim names, or else, for a claim about code, all that was edited."""
    edits = [(RepoPath(edit.path), edit.symbol) for edit in candidate.material.edits if edit.path in snap.files.paths()]
    names = _find_code_names(candidate)
    symbols = [(path, _find_symbol(snap, path, name)) for path, name in edits if name]
    named = {
        Place(path, one.line, one.qualified) for path, one in symbols if one and {one.name, one.qualified} & names
    } or {Place(path) for path, _ in edits if _mentions(candidate, basename(path))}
    if not named and candidate.claim.category in _ON_CODE:
        named = {Place(path) for path, _ in edits}
    return _enclose(named)


def _enclose(places: set[Place]) -> Place:
    if len(places) == 1:
        return next(iter(places))
    return Place(RepoPath(posixpath.commonpath([place.path for place in places] or [ROOT]) or ROOT))


def _find_symbol(snap: Snapshot, path: RepoPath, name: str) -> Symbol | None:
    source = snap.files.source(path)
    if source and name:
        with suppress(LoreError):
            line = find_line(source, None, name.strip("`"), None)
            return next(symbol for symbol in find_symbols(source, name.strip("`")) if symbol.line == line)
    return None


def _is_confirmed(candidate: ExtractedClaim, path: RepoPath, symbol: Symbol) -> bool:
    """Whether the symbol was edited or mentioned. Otherwise the model has guessed a name that happens to exist."""
    edited = (edit.symbol for edit in candidate.material.edits if edit.path == path and edit.symbol)
    if any(f"{name}.".startswith(f"{symbol.qualified}.") for name in edited):
        return True
    return _has_name(_join_shown(candidate), symbol.name)


def _is_related(one: Symbol, other: Symbol) -> bool:
    """Whether a claim on `one` may well name `other`: a function that overlaps it, or any constant or class."""
    return other.kind != "function" or (one.start <= other.end and other.start <= one.end)


def _find_code_names(candidate: ExtractedClaim) -> set[str]:
    return {"".join(groups) for text in _list_claim_texts(candidate) for groups in _CODE_NAME.findall(text)}


def _mentions(candidate: ExtractedClaim, name: str) -> bool:
    return _has_name("\n".join(_list_claim_texts(candidate)), name)


def _list_claim_texts(candidate: ExtractedClaim) -> Iterable[str]:
    return (candidate.statement, *(citation.quote for citation in candidate.claim.citations))


def _join_shown(candidate: ExtractedClaim) -> str:
    return "\n".join(remark.shown for remark in (*candidate.material.earlier, *candidate.material.remarks))


def _has_name(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?:s|e?d)?(?!\w)", text, re.IGNORECASE))
