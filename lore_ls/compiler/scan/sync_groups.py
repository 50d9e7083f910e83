"""Joins keep-in-sync markers to their other ends, and proposes one claim for each group, on all its places."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from lore_ls.compiler.merger import PlacedClaim
from lore_ls.compiler.scan import sync_blocks, sync_comments
from lore_ls.compiler.scan.own_files import Declared, OwnFiles, find_symbol
from lore_ls.compiler.scan.proposals import make_key, to_quote
from lore_ls.compiler.scan.stages import OnStage
from lore_ls.compiler.scan.sync_blocks import Marker, Target
from lore_ls.notes.claim import Citation, Claim, Provenance
from lore_ls.search.terms import extract_keywords
from lore_ls.syntax.comments import comment_on
from lore_ls.syntax.source import Source
from lore_ls.text.paths import RepoPath
from lore_ls.text.place import MAX_PLACES, Place

_NAMED_IN_TITLE = 3
_MOST_CITATIONS = 4
# The share of their words that two unlabelled blocks must have in common to be taken for each other's end.
_ALIKE = 0.2


@dataclass(frozen=True)
class FoundGroups:
    proposals: tuple[PlacedClaim, ...]
    unread: tuple[str, ...]


def find_groups(files: OwnFiles, advance: OnStage) -> FoundGroups:
    markers = list(_read_markers(files, advance))
    linker = _Linker(files, markers)
    groups = [group for group in linker.join() if len(group) > 1]
    small = [group for group in groups if len(group) <= MAX_PLACES]
    unread = [
        f"The keep-in-sync group at {group[0].path}:{group[0].line} has over {MAX_PLACES} places, the most for a note."
        for group in groups
        if len(group) > MAX_PLACES
    ]
    keys = [linker.list_keys(group) for group in small]
    # A key that two groups share would make one of them pass for the other.
    counts = Counter(key for some in keys for key in some)
    own = ([key for key in some if counts[key] == 1] for some in keys)
    return FoundGroups(tuple(map(linker.make_proposal, small, own)), tuple(unread))


def _read_markers(files: OwnFiles, advance: OnStage) -> Iterator[Marker]:
    for done, path in enumerate(files.paths):
        advance("comments", done, len(files.paths))
        data = files.read(path).lower()
        has_blocks = any(needle in data for needle in sync_blocks.NEEDLES)
        has_comments = any(hint.search(data) for hint in sync_comments.HINTS)
        if (has_blocks or has_comments) and (source := files.snap.files.source(path)):
            blocks = list(sync_blocks.read_blocks(source, files.snap.disk.paths())) if has_blocks else []
            yield from blocks
            for comment in sync_comments.read_comments(source, files) if has_comments else ():
                if not any(one.targets and _overlap(one.place, comment.place) for one in blocks):
                    yield comment


class _Linker:
    def __init__(self, files: OwnFiles, markers: Sequence[Marker]) -> None:
        self._files, self._markers = files.snap.files, markers
        self._by_path: dict[RepoPath, list[Marker]] = defaultdict(list)
        for marker in markers:
            self._by_path[marker.place.path].append(marker)
        self._declared = files.find_declarations({name for marker in markers for name in marker.names})
        for marker in markers:
            marker.targets += filter(None, (self._find_named(marker, name) for name in marker.names))

    def join(self) -> list[list[Place]]:
        """Returns the groups of places. A whole file is an end of many things, so it joins no two groups."""
        groups: list[list[Place]] = []
        for marker in self._markers:
            ends = [end for target in marker.targets for end in self._find_ends(marker, target)]
            places = list(dict.fromkeys([marker.place, *ends]))
            if len(places) > 1:
                joining = {place for place in places if place.line or self._list_markers_at(place)}
                linked = [group for group in groups if joining.intersection(group)]
                groups = [group for group in groups if group not in linked]
                groups.append(list(dict.fromkeys(place for group in (*linked, places) for place in group)))
        return [[one for one in group if one.line or not _has_lines_in(group, one.path)] for group in groups]

    def list_keys(self, group: Sequence[Place]) -> list[str]:
        """Returns two keys for each marker. One outlasts a move of its code, and the other an edit of it."""
        keys = []
        for marker in (one for place in group for one in self._list_markers_at(place)):
            name = self._name(marker.place)
            keys += [make_key("sync", "".join("".join(self._read_code(marker.place)).split()))]
            keys += [make_key("sync", marker.place.path, name, marker.quote)]
        return list(dict.fromkeys(keys))

    def make_proposal(self, group: Sequence[Place], keys: Sequence[str]) -> PlacedClaim:
        markers = [one for place in group for one in self._list_markers_at(place) if one.targets]
        cited = (Citation(to_quote(one.quote), source="comment", origin=one.place.path) for one in markers)
        citations = tuple(dict.fromkeys(cited))[:_MOST_CITATIONS]
        claim = Claim("procedure", citations=citations, provenance=Provenance(made_from=" ".join(keys) or None))
        return PlacedClaim(to_quote(self._make_title(group)), "", claim, tuple(group))

    def _find_named(self, marker: Marker, name: str) -> Target | None:
        """Finds a symbol that a comment names without its file. The commented code's own names are no other end."""
        home = marker.place.path
        own = find_symbol(self._files.source(home), name)
        found = [Declared(home, own)] if own else self._declared.get(name) or []
        others = [one for one in found if not self._is_within(one, marker.place)]
        if own and not others:
            others = [one for one in self._declared.get(name) or [] if one.path != home]
        # A field or variable is kept in sync by the running program, and not by whoever edits it.
        is_state = (
            len(others) == 1 and others[0].symbol.kind == "value" and others[0].symbol.parent and not name.isupper()
        )
        return Target(others[0].path, others[0].symbol.qualified) if len(others) == 1 and not is_state else None

    def _is_within(self, declared: Declared, place: Place) -> bool:
        span = Place(declared.path, declared.symbol.start, end_line=declared.symbol.end)
        return _overlap(span, place)

    def _find_ends(self, marker: Marker, target: Target) -> list[Place]:
        there = [one for one in self._by_path.get(target.path, ()) if one is not marker]
        if target.name:
            labelled = [one for one in there if one.label == target.name]
            if labelled := labelled or [one for one in there if one.label.lower() == target.name.lower()]:
                return [labelled[0].place]
        back = [one for one in there if any(end.path == marker.place.path for end in one.targets)]
        if namesakes := [one for one in back if target.name and self._name(one.place) == target.name]:
            return [namesakes[0].place]
        if target.name and (symbol := find_symbol(self._files.source(target.path), target.name)):
            declared = Declared(target.path, symbol)
            around = [one.place for one in back if one.place.line and self._is_within(declared, one.place)]
            return around[:1] or [declared.place]
        if named := [one for one in back if self._names(one, marker)]:
            return [one.place for one in named]
        # One that names other code here is that code's end.
        free = [one for one in back if not any(self._names(one, own) for own in self._by_path[marker.place.path])]
        if chosen := self._choose_among(marker, free) if free else ():
            return [one.place for one in chosen]
        if not back and len(ring := [one for one in there if self._leads_to(one, marker.place.path)]) == 1:
            return [ring[0].place]
        return [] if target.path == marker.place.path else [Place(target.path)]

    def _leads_to(self, marker: Marker, goal: RepoPath) -> bool:
        """Whether the goal is reached by way of other files, as where each of three names only the next."""
        seen, waiting = {marker.place.path}, [marker]
        while waiting and goal not in seen:
            paths = {end.path for end in waiting.pop().targets} - seen
            seen |= paths
            waiting += (one for path in paths for one in self._by_path.get(path, ()))
        return goal in seen and goal != marker.place.path

    def _names(self, marker: Marker, other: Marker) -> bool:
        """Whether one of the marker's targets is the other's label or symbol."""
        own = {other.label.lower(), self._name(other.place).lower()} - {""}
        return any(
            end.path == other.place.path and end.name.rpartition(".")[2].lower() in own for end in marker.targets
        )

    def _choose_among(self, marker: Marker, back: Sequence[Marker]) -> Sequence[Marker]:
        """Pairs unlabelled blocks by their words, where each of two files has several for the other."""
        here = self._by_path[marker.place.path]
        rivals = [one for one in here if any(end.path == back[0].place.path for end in one.targets)]
        if len(rivals) == 1 or (len(back) == 1 and marker.is_block):
            return back
        best = max(back, key=lambda one: self._compare(marker, one))
        is_mutual = max(rivals, key=lambda one: self._compare(best, one)) is marker
        if is_mutual and self._compare(marker, best) >= _ALIKE:
            return [best]
        # A linter holds such blocks together, but comments that name only a file may be about unrelated parts of it.
        return back if marker.is_block else ()

    def _compare(self, one: Marker, other: Marker) -> float:
        first, second = (set(extract_keywords(" ".join(self._read_code(each.place)))) for each in (one, other))
        return len(first & second) / max(1, len(first | second))

    def _list_markers_at(self, place: Place) -> list[Marker]:
        return [one for one in self._by_path.get(place.path, ()) if one.place == place]

    def _read_code(self, place: Place) -> list[str]:
        source = self._files.source(place.path)
        if source is None:
            return []
        lines = range(place.line or 1, (place.end_line or place.line or len(source.lines)) + 1)
        return [source.line(at).replace(comment_on(source, at), "") for at in lines]

    def _name(self, place: Place) -> str:
        """Returns the one symbol that a place declares or lies in, or else its label."""
        source = self._files.source(place.path)
        label = next((one.label for one in self._list_markers_at(place) if one.label), "")
        return (_name_lines(source, place.line, place.end_line or place.line) if source and place.line else "") or label

    def _make_title(self, group: Sequence[Place]) -> str:
        paths = list(dict.fromkeys(place.path for place in group))
        depth = next(depth for depth in count(1) if len({_shorten(path, depth) for path in paths}) == len(paths))
        ends = []
        for path in paths:
            here = [place for place in group if place.path == path]
            names = [self._name(place) for place in here]
            if len(set(names)) < len(names):
                names = [place.symbol or name for place, name in zip(here, names, strict=True)]
            file = _shorten(path, depth)
            is_named = all(names) and len(set(names)) == len(names) <= _NAMED_IN_TITLE
            unnamed = f"{len(here)} parts of {file}" if len(here) > 1 else file
            ends.append(f"{_join_words([f'`{name}`' for name in names])} in {file}" if is_named else unnamed)
        if len(ends) > _NAMED_IN_TITLE + 1:
            ends[_NAMED_IN_TITLE:] = [f"{len(ends) - _NAMED_IN_TITLE} more files"]
        return f"Keep {ends[0]} in sync with {_join_words(ends[1:])}." if ends[1:] else f"Keep {ends[0]} in sync."


def _shorten(path: RepoPath, depth: int) -> str:
    return "/".join(path.split("/")[-depth:])


def _join_words(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _name_lines(source: Source, first: int, last: int) -> str:
    inside = [one for one in source.outline.symbols if first <= one.line <= last]
    outermost = [one for one in inside if one.parent not in inside]
    if outermost and not (outermost[0].kind == "value" and outermost[0].parent and not outermost[0].name.isupper()):
        is_one = len(outermost) == 1 or (
            outermost[0].kind == "class" and {one.kind for one in outermost[1:]} == {"function"}
        )
        return outermost[0].name if is_one else ""
    if len(outermost) == 1 and first == last:
        return outermost[0].name
    around = source.outline.symbol_at(first)
    return around.name if around and around.end >= last and "namespace" not in around.node.type else ""


def _overlap(one: Place, other: Place) -> bool:
    if one.path != other.path or not (one.line and other.line):
        return one.path == other.path
    return one.line <= (other.end_line or other.line) and other.line <= (one.end_line or one.line)


def _has_lines_in(group: Sequence[Place], path: RepoPath) -> bool:
    return any(one.path == path and one.line for one in group)
