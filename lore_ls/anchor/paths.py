"""Places a note on a whole file or folder, following it to a new name. A *share* is how much of it a path has kept."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from lore_ls.anchor.file_kinds import find_like_files
from lore_ls.anchor.model import Anchor, Candidate, Files, Origin, Placed
from lore_ls.anchor.twins import hash_file_name
from lore_ls.anchor.words import estimate_overlap, hash_word, strip_layout, take_sample
from lore_ls.syntax.source import Source
from lore_ls.text.paths import ROOT, RepoPath, basename, is_within, lineage, parent, relative_to

_SAMPLE_SIZE = 40
# The share of lines, or of files, that a successor must have kept; git's rename detection asks for as much.
_LEAST_SHARE = 0.5
# How far the best candidate must be ahead of the second.
_LEAD = 0.15
# What keeping its name adds to a candidate's share.
_SAME_NAME = 0.2
# Without the old files, what was already there is known only through the anchor, so the bar is higher.
_UNPROVEN = 0.15
# A folder is recognised by at most this many of its files.
_MAX_MEMBERS = 60
_OFFERED = 3


def place_path(anchor: Anchor, origin: Origin, files: Files) -> Placed:
    kind = files.kind(anchor.path)
    is_folder = anchor.is_folder or kind == "folder" or bool(origin.past and origin.past.kind(anchor.path) == "folder")
    what = "folder" if is_folder else "file"
    # `git mv` and `git switch` leave a folder behind when it holds ignored files, such as __pycache__.
    is_emptied = kind == "folder" and anchor.path != ROOT and _was_emptied(anchor, origin, files)
    if kind and not is_emptied:
        how = f"the {what} is in its place"
        return Placed(anchor.path, placement="path", how=how, is_folder=kind == "folder", is_certain=True)
    shares = _score_folders(anchor, origin, files) if is_folder else _score_files(anchor, origin, files)
    scores = {
        path: share + _SAME_NAME * (basename(path) == basename(anchor.path)) - _UNPROVEN * (origin.past is None)
        for path, share in shares.items()
        if not was_there(path, anchor, origin)
    }
    if best := _pick_clear_best(scores):
        how = f"the {what} moved from {anchor.path}; {shares[best]:.0%} of it is the same"
        return Placed(
            best, placement="path", how=how, is_folder=is_folder, is_certain=shares[best] > 0.9, looked_elsewhere=True
        )
    if kind:
        how = "the folder is in its place"
        return Placed(anchor.path, placement="path", how=how, is_folder=True, looked_elsewhere=True)
    offered = [path for path in sorted(shares, key=shares.__getitem__, reverse=True) if shares[path] > _LEAST_SHARE / 2]
    candidates = tuple(Candidate(path, None, None, "") for path in offered[:_OFFERED])
    how = f"the {what} {anchor.path} is gone"
    return Placed(
        anchor.path, placement="lost", how=how, is_folder=is_folder, candidates=candidates, looked_elsewhere=True
    )


def sample_file(source: Source | None) -> str:
    return take_sample(_hash_lines(source), _SAMPLE_SIZE) if source else ""


def sample_folder(files: Files, folder: RepoPath) -> str:
    return take_sample(_hash_names(_list_members(files.paths(), folder)), _SAMPLE_SIZE)


def find_similar_paths(anchor: Anchor, files: Files) -> list[RepoPath]:
    """Returns the other files or folders that the anchor would resolve to if its own were deleted."""
    shares = _score_folders(anchor, Origin(), files) if anchor.is_folder else _score_files(anchor, Origin(), files)
    return [path for path, share in shares.items() if share >= _LEAST_SHARE - _SAME_NAME]


def may_be_same_file(anchor: Anchor, origin: Origin, path: RepoPath, files: Files) -> bool:
    """Whether nothing that is known of the noted file's content speaks against the file at `path` being it."""
    is_unknown = origin.source is None and (anchor.is_on_code or not anchor.blob)
    if is_unknown or has_blob(files, path, anchor.blob):
        return True
    return compare_files(anchor, origin.source, anchor.blob, [path], files)[path] >= _LEAST_SHARE - _SAME_NAME


def _was_emptied(anchor: Anchor, origin: Origin, files: Files) -> bool:
    had_files = anchor.sample or (origin.past and origin.past.kind(anchor.path))
    return bool(had_files) and not files.has_files_in(anchor.path)


def has_blob(files: Files, path: RepoPath, blob: str | None) -> bool:
    """Whether the file has this blob id, of which an anchor stores only the start."""
    return bool(blob and (files.blob(path) or "").startswith(blob))


def was_there(path: RepoPath, anchor: Anchor, origin: Origin) -> bool:
    """Whether the path already stood beside the noted one, and so cannot be where that went."""
    return hash_file_name(path, anchor.path) in anchor.twin_files or bool(origin.past and origin.past.kind(path))


def _pick_clear_best(scores: dict[RepoPath, float]) -> RepoPath | None:
    best, second, *_ = [*sorted(scores.values(), reverse=True), 0.0, 0.0]
    return max(scores, key=scores.__getitem__) if best >= _LEAST_SHARE and best - second >= _LEAD else None


def _score_files(anchor: Anchor, origin: Origin, files: Files) -> dict[RepoPath, float]:
    paths: Collection[RepoPath] = files.paths()
    if origin.past:
        paths = [path for path in paths if origin.past.kind(path) is None]
    blob = anchor.blob or (origin.past.blob(anchor.path) if origin.past else None)
    old = origin.source or (origin.past.source(anchor.path) if origin.past and not anchor.blob else None)
    return compare_files(anchor, old, blob, find_like_files(anchor.path, paths), files)


def compare_files(
    anchor: Anchor, old: Source | None, blob: str | None, paths: Iterable[RepoPath], files: Files
) -> dict[RepoPath, float]:
    """Returns how much each file has in common with the old one, from 0 to 1."""
    old_lines = _collect_lines(old) if old else set()
    shares = {}
    for path in paths if old or blob or anchor.sample else ():
        source = files.source(path)
        if source is None:
            shares[path] = float(has_blob(files, path, blob))
        elif old:
            lines = _collect_lines(source)
            both = len(lines) + len(old_lines)
            # Empty files, such as __init__.py, are all alike.
            shares[path] = 2 * len(lines & old_lines) / both if both else _LEAST_SHARE - _SAME_NAME
        else:
            shares[path] = estimate_overlap(anchor.sample, _hash_lines(source), _SAMPLE_SIZE)
    return shares


def _score_folders(anchor: Anchor, origin: Origin, files: Files) -> dict[RepoPath, float]:
    if origin.past and (members := _list_members(origin.past.paths(), anchor.path)):
        return _follow_members(anchor.path, members[:: 1 + len(members) // _MAX_MEMBERS], origin.past, files)
    names: dict[RepoPath, list[RepoPath]] = defaultdict(list)
    for path in files.paths() if anchor.sample else ():
        for folder in lineage(parent(path))[1:]:
            names[folder].append(relative_to(path, folder))
    # One or two names, such as index.js, fit many folders by chance.
    weight = min(1.0, _LEAST_SHARE + len(anchor.sample) / 8)
    return {path: weight * estimate_overlap(anchor.sample, _hash_names(names[path]), _SAMPLE_SIZE) for path in names}


def _follow_members(folder: RepoPath, members: list[RepoPath], past: Files, files: Files) -> dict[RepoPath, float]:
    """Returns the share of the folder's files that went to each other folder."""
    new = [path for path in files.paths() if past.kind(path) is None]
    votes: Counter[RepoPath] = Counter()
    for member in members:
        path = RepoPath(f"{folder}/{member}")
        namesakes = [other for other in new if other.endswith(f"/{member}")]
        others = namesakes or find_like_files(path, new)
        shares = compare_files(Anchor(path), past.source(path), past.blob(path), others, files)
        for other, share in shares.items():
            if share + _SAME_NAME * bool(namesakes) >= _LEAST_SHARE and other.count("/") > member.count("/"):
                votes[lineage(other)[-2 - member.count("/")]] += 1
    return {other: min(1.0, count / len(members)) for other, count in votes.items()}


def _list_members(paths: Iterable[RepoPath], folder: RepoPath) -> list[RepoPath]:
    return [relative_to(path, folder) for path in paths if is_within(path, folder)]


def _collect_lines(source: Source) -> set[str]:
    """Returns the distinct lines, except those of a character or two, such as a brace, which are in every file."""
    return {line for line in strip_layout(source.text).split("\n") if len(line) > 2}


def _hash_lines(source: Source) -> str:
    return "".join(map(hash_word, _collect_lines(source)))


def _hash_names(names: Iterable[RepoPath]) -> str:
    return "".join(map(hash_word, names))
