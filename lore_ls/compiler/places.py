"""Which code a new claim is about. One on the wrong code is worse than one on its file, so doubt widens the place."""

import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lore_ls.anchor.capture import capture_line, capture_path
from lore_ls.anchor.model import Origin
from lore_ls.anchor.resolve import Resolver
from lore_ls.anchor.targets import find_line, find_symbols
from lore_ls.compiler.extraction import ExtractedClaim
from lore_ls.compiler.material import ReviewedLine
from lore_ls.disk.files import is_code
from lore_ls.errors import LoreError
from lore_ls.index.snapshot import Snapshot
from lore_ls.syntax.outline import Symbol
from lore_ls.text.paths import ROOT, RepoPath, basename, lineage, repo_path
from lore_ls.text.place import Place
from lore_ls.workspace.workspace import operation

# Shorter code may stand just once in a file by chance.
_TELLING_CHARACTERS = 12
# A name that more files hold is not worth parsing them all for.
_MOST_FILES_SEARCHED = 40
_LINE_NUMBER = re.compile(r"(?::\d+(?:[-:]\d+)?|#L\d+.*)$")
# A name that cannot be a plain word: in backticks, called, dotted, or with an underscore or inner capital.
_CODE_NAME = re.compile(r"`([\w.]+)(?:\(\))?`|([\w.]+)\(|\b(\w+(?:[._]\w+)+|[A-Za-z][a-z0-9]+[A-Z]\w*)")
_ON_CODE = ("decision", "gotcha", "fact")


@operation
def place_of(snap: Snapshot, candidate: ExtractedClaim) -> Place:
    followed = {place for spot in candidate.spots if (place := _followed(snap, spot))}
    proposed = _proposed(snap, candidate)
    if len(followed) > 1:
        return _around(followed)
    for place in followed:
        return proposed if place.line is None and proposed and proposed.path == place.path else place
    return proposed or _from_edits(snap, candidate)


def _followed(snap: Snapshot, spot: ReviewedLine) -> Place | None:
    """From the commit that the reviewer saw to today. A clone that lacks the commit has only the comment's diff."""
    path, past = RepoPath(spot.path), snap.history.at(spot.commit)
    if past and is_code(path) and (old := past.source(path)):
        resolver = Resolver(snap.files, snap.index.vocabulary)
        text = old.line(spot.line or 0).strip()
        if spot.line and text and spot.text in ("", text):
            placed = resolver.place(capture_line(old, spot.line), Origin(old, spot.line, past))
            if placed.placement != "lost":
                return Place(placed.path, placed.line, placed.symbol)
        placed = resolver.place(capture_path(past, path), Origin(old, None, past))
        path = path if placed.placement == "lost" else placed.path
    if path not in snap.files.paths():
        return None
    source = snap.files.source(path)
    rows = [(number, text.strip()) for number, text in enumerate(source.lines, 1) if text.strip()] if source else []
    same = [at for at, (_, text) in enumerate(rows) if text == spot.text]
    if source and len(same) == 1 and len(spot.text) >= _TELLING_CHARACTERS:
        [at] = same
        line, around = rows[at][0], source.outline.symbol_at(rows[at][0])
        is_declaration = around is not None and around.line == line
        if is_declaration or (rows[at - 1][1] if at else "") == spot.above:
            return Place(path, line, around.qualified if around else None)
    return Place(path)


def _proposed(snap: Snapshot, candidate: ExtractedClaim) -> Place | None:
    path = _existing(snap, candidate.path) if candidate.path else None
    if path and snap.files.kind(path) == "file":
        return _in_file(snap, candidate, path)
    if candidate.symbol and (found := _elsewhere(snap, candidate, path or ROOT)):
        return found
    return Place(path) if path else None


def _existing(snap: Snapshot, proposal: str) -> RepoPath | None:
    """The file or folder that is meant, else the folder that it was said to be in."""
    spelled = _LINE_NUMBER.sub("", proposal.strip("`'\" ")).replace("\\", "/")
    paths = snap.files.paths()
    with suppress(LoreError):
        inside = snap.roots.repo_path(Path(spelled)) if Path(spelled).is_absolute() else None
        path = inside or repo_path(spelled)
        folders = {folder for one in paths for folder in lineage(one)[:-1]} | {ROOT}
        if path in paths or path in folders:
            return path
        endings = [one for one in (*paths, *folders) if one.endswith(f"/{path}")]
        if len(endings) == 1:
            return endings[0]
        return next((folder for folder in reversed(lineage(path)[1:]) if folder in folders), None)
    # Another checkout's absolute path. A bare name at its end may be any project's.
    tails = [one for one in paths if "/" in one and spelled.endswith(f"/{one}")]
    return max(tails, key=len, default=None)


def _in_file(snap: Snapshot, candidate: ExtractedClaim, path: RepoPath) -> Place:
    source = snap.files.source(path)
    symbol = _declared(snap, path, candidate.symbol)
    if source is None or (candidate.symbol and not (symbol and _is_borne_out(candidate, path, symbol))):
        return Place(path)
    named = [one for name in _code_names(candidate) if (one := _declared(snap, path, name))]
    if symbol and named and not any(_is_related(symbol, one) for one in named) and not _says(candidate, symbol.name):
        return Place(path)
    if len(candidate.snippet) >= _TELLING_CHARACTERS and candidate.snippet in " ".join(_seen(candidate).split()):
        with suppress(LoreError):
            line = find_line(source, None, symbol.qualified if symbol else None, candidate.snippet)
            around = source.outline.symbol_at(line)
            return Place(path, line, around.qualified if around else None)
    return Place(path, symbol.line, symbol.qualified) if symbol else Place(path)


def _elsewhere(snap: Snapshot, candidate: ExtractedClaim, folder: RepoPath) -> Place | None:
    """The proposed symbol, where its file was not given or is gone, if the name is that of one thing only."""
    edited = [RepoPath(edit.path) for edit in candidate.material.edits]
    name = re.split(r"[.:#]", candidate.symbol.removesuffix("()"))[-1]
    is_distinctive = bool(name and _CODE_NAME.search(candidate.symbol))
    holders = snap.git.find_files_containing(name) if is_distinctive else []
    for paths in (edited, holders if len(holders) <= _MOST_FILES_SEARCHED else []):
        within = {path for path in paths if folder in lineage(path) and path in snap.files.paths()}
        found = [path for path in within if _declared(snap, path, candidate.symbol)]
        if found:
            return _in_file(snap, candidate, found[0]) if len(found) == 1 else None
    return None


def _from_edits(snap: Snapshot, candidate: ExtractedClaim) -> Place:
    """What was edited and is also named in the claim; else, for a claim about code, all that was edited."""
    edits = [(RepoPath(edit.path), edit.symbol) for edit in candidate.material.edits if edit.path in snap.files.paths()]
    names = _code_names(candidate)
    symbols = [(path, _declared(snap, path, name)) for path, name in edits if name]
    named = {
        Place(path, one.line, one.qualified) for path, one in symbols if one and {one.name, one.qualified} & names
    } or {Place(path) for path, _ in edits if _says(candidate, basename(path))}
    if not named and candidate.claim.category in _ON_CODE:
        named = {Place(path) for path, _ in edits}
    return _around(named)


def _around(places: set[Place]) -> Place:
    if len(places) == 1:
        return next(iter(places))
    return Place(RepoPath(posixpath.commonpath([place.path for place in places] or [ROOT]) or ROOT))


def _declared(snap: Snapshot, path: RepoPath, name: str) -> Symbol | None:
    source = snap.files.source(path)
    if source and name:
        with suppress(LoreError):
            line = find_line(source, None, name.strip("`"), None)
            return next(symbol for symbol in find_symbols(source, name.strip("`")) if symbol.line == line)
    return None


def _is_borne_out(candidate: ExtractedClaim, path: RepoPath, symbol: Symbol) -> bool:
    """It was edited or spoken of. Otherwise the model has guessed a name that happens to exist."""
    edited = (edit.symbol for edit in candidate.material.edits if edit.path == path and edit.symbol)
    if any(f"{name}.".startswith(f"{symbol.qualified}.") for name in edited):
        return True
    return _holds(_seen(candidate), symbol.name)


def _is_related(one: Symbol, other: Symbol) -> bool:
    """A claim on a function may well name the constants and classes that it uses."""
    return other.kind != "function" or (one.start <= other.end and other.start <= one.end)


def _code_names(candidate: ExtractedClaim) -> set[str]:
    return {"".join(groups) for text in _said(candidate) for groups in _CODE_NAME.findall(text)}


def _says(candidate: ExtractedClaim, name: str) -> bool:
    return _holds("\n".join(_said(candidate)), name)


def _said(candidate: ExtractedClaim) -> Iterable[str]:
    return (candidate.statement, *(citation.quote for citation in candidate.claim.citations))


def _seen(candidate: ExtractedClaim) -> str:
    return "\n".join(remark.shown for remark in (*candidate.material.earlier, *candidate.material.remarks))


def _holds(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?:s|e?d)?(?!\w)", text, re.IGNORECASE))
