"""Which files and lines a note's places give its rules to run on, and where the rules are broken there."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from lore_ls.anchor.model import Placed
from lore_ls.anchor.ranges import find_noted_lines
from lore_ls.index.rule_matches import Hit, Matcher
from lore_ls.syntax.comments import is_prose
from lore_ls.syntax.languages import language_for
from lore_ls.syntax.source import Source
from lore_ls.text.paths import RepoPath, is_within
from lore_ls.text.place import Place
from lore_ls.text.rule import Rule, RuleKind

# What stands beside the code in a folder, and is not meant when each file there must have something.
_NOT_CODE = frozenset({"markdown", "json", "yaml", "toml", "css", "make", "dockerfile"})


@dataclass(frozen=True, eq=False)
class Site:
    """One place, with its files."""

    place: Placed
    paths: Collection[RepoPath]
    is_folder: bool
    index: int
    """Which of the note's places it is."""


class Sites:
    """Turns places into sites, among some of the files of one view."""

    def __init__(self, matcher: Matcher, among: Iterable[RepoPath]) -> None:
        self.matcher, self._listed = matcher, among
        self._paths_in = cache(self._find_paths_in)
        self._narrow = cache(self._find_meant_paths)

    def of(self, places: Iterable[Placed]) -> list[Site]:
        """Returns a site for each place that is not lost."""
        found = []
        for index, place in enumerate(places):
            if place.placement != "lost":
                is_folder = place.is_folder or place.is_glob or self.matcher.files.kind(place.path) == "folder"
                paths = self._paths_in(place.path, place.match, place.exclude) if is_folder else (place.path,)
                found.append(Site(place, paths, is_folder, index))
        return found

    def list_paths(self, rule: Rule, site: Site) -> Collection[RepoPath]:
        """Returns the files to run the rule on.

        In a folder that has code, a `require` means the code alone, and forbidden code may be spoken of in prose.
        """
        is_whole_folder = site.is_folder and site.place.match in (None, "**", "**/*")
        if is_whole_folder and (rule.kind == "require" or rule.form == "code"):
            return self._narrow(site.place.path, site.place.match, site.place.exclude, rule.kind)
        return site.paths

    def run(self, jobs: Iterable[tuple[Rule, Sequence[Site]]]) -> None:
        self.matcher.run((rule, self.list_paths(rule, site)) for rule, sites in jobs for site in sites)

    def find_hits(self, rule: Rule, sites: Sequence[Site]) -> list[Hit]:
        """Returns the matches in the sites, each once. Like all below, it needs `run` first."""
        by_path, hits = self.matcher.outcome(rule).hits, set()
        for site in sites if by_path else ():
            for path in filter(self.list_paths(rule, site).__contains__, by_path):
                hits.update(self._keep(site, by_path[path]))
        return sorted(hits)

    def find_lacking(self, rule: Rule, sites: Sequence[Site]) -> list[tuple[Site, RepoPath]]:
        """Returns each place, or file of a folder, that has no match. An empty file in a folder needs none."""
        matcher, outcome = self.matcher, self.matcher.outcome(rule)
        found: dict[object, tuple[Site, RepoPath]] = {}
        # A sparse checkout may leave out a noted file.
        for site in (one for one in sites if one.is_folder or matcher.files.kind(one.place.path)):
            for path in self.list_paths(rule, site):
                is_exempt = (
                    matcher.is_binary(path) or path in outcome.skipped or (site.is_folder and matcher.is_blank(path))
                )
                if not (is_exempt or path in outcome.problems or self._keep(site, outcome.hits.get(path, []))):
                    found.setdefault((path, site.place.line, site.place.end_line), (site, path))
        return list(found.values())

    def find_problems(self, rule: Rule, sites: Sequence[Site]) -> dict[RepoPath, str]:
        """Returns why the rule could not be run on some of the files."""
        problems = self.matcher.outcome(rule).problems
        found = (
            {path: problems[path] for site in sites for path in self.list_paths(rule, site) if path in problems}
            if problems
            else {}
        )
        for site in sites:
            if not site.is_folder and self.matcher.is_binary(site.place.path):
                found[site.place.path] = "the file is binary; remove the rule, or move the note"
        return dict(sorted(found.items()))

    def explain_no_language(self, rule: Rule, places: Sequence[Placed]) -> str | None:
        """Says why the rule is for none of the places' files, if that is so. It stops at the first that it is for."""
        matcher, outcome = self.matcher, self.matcher.outcome(rule)
        whole = Sites(matcher, matcher.files.paths())
        paths = {path for site in whole.of(places) for path in whole.list_paths(rule, site)}
        causes = []
        for path in sorted(paths, key=lambda path: (not _is_code(path), path)):
            matcher.run([(rule, [path])])
            if path in outcome.skipped:
                causes.append(outcome.skipped[path])
            elif not (matcher.is_binary(path) or matcher.is_blank(path)):
                return None
        return next(iter(causes), None)

    def is_all_skipped(self, rule: Rule, sites: Sequence[Site]) -> bool:
        """Whether the rule met files in the sites, and none of its own language."""
        matcher, skipped = self.matcher, self.matcher.outcome(rule).skipped
        paths = [path for site in sites for path in self.list_paths(rule, site)] if skipped else []
        is_idle = (path in skipped or matcher.is_binary(path) or matcher.is_blank(path) for path in paths)
        return not skipped.keys().isdisjoint(paths) and all(is_idle)

    def find_lines(self, place: Placed) -> tuple[int, int]:
        """Returns the first and last line of a place on code."""
        if place.line and place.end_line:
            return place.line, place.end_line
        name = f"{place.placement} {place.line} {place.symbol}"
        return self.matcher.remember_lines(place.path, name, lambda source: _find_lines(source, place))

    @cached_property
    def _among(self) -> list[RepoPath]:
        return sorted(self._listed)

    def _keep(self, site: Site, hits: list[Hit]) -> list[Hit]:
        if not (hits and site.place.line):
            return hits
        first, last = self.find_lines(site.place)
        return [hit for hit in hits if first <= hit.match.line <= last]

    def _find_paths_in(self, folder: RepoPath, match: str | None, exclude: tuple[str, ...]) -> Collection[RepoPath]:
        inside = (path for path in self._among if is_within(path, folder))
        glob = Place(folder, match=match, exclude=exclude)
        return dict.fromkeys(filter(glob.glob_covers, inside) if glob.is_glob else inside)

    def _find_meant_paths(
        self, folder: RepoPath, match: str | None, exclude: tuple[str, ...], kind: RuleKind
    ) -> Collection[RepoPath]:
        paths, glob = self._paths_in(folder, match, exclude), Place(folder, exclude=exclude)
        meant = dict.fromkeys(filter(_is_code if kind == "require" else _is_no_prose, paths))
        inside = (path for path in self.matcher.files.paths() if is_within(path, folder))
        is_all = len(meant) == len(paths) or not any(_is_code(path) and glob.glob_covers(path) for path in inside)
        return paths if is_all else meant


def _is_no_prose(path: RepoPath) -> bool:
    return not is_prose(Source(path, ""))


def _find_lines(source: Source, place: Placed) -> tuple[int, int]:
    """Returns the noted code's lines. A note on a heading covers its section, and one whose line is gone its symbol."""
    assert place.line
    symbol = source.outline.symbol_at(place.line)
    if place.placement == "symbol" and symbol:
        around = (one for one in source.outline.find_exact(place.symbol or "") if one.start <= place.line <= one.end)
        symbol = next(around, symbol)
        return symbol.start, symbol.end
    first, last = find_noted_lines(source, place)
    return (min(first, symbol.start), max(last, symbol.end)) if symbol and symbol.line == place.line else (first, last)


def _is_code(path: RepoPath) -> bool:
    language = language_for(path)
    return language is not None and language.name not in _NOT_CODE
