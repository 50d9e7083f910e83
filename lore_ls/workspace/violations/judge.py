"""Runs the rules of some notes and words what they find. Front ends reach it through this package."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property

from lore_ls.anchor.model import Files, Placed
from lore_ls.disk.files import is_annotatable
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.rule_matches import Hit, Matcher
from lore_ls.index.snapshot import Snapshot
from lore_ls.rules.matching import RuleError, check_rule
from lore_ls.text.hashes import hash_repr
from lore_ls.text.paths import ROOT, RepoPath, lineage
from lore_ls.text.place import Place
from lore_ls.text.rule import Rule, quote_rule
from lore_ls.workspace.reads import make_record, parse_file_again
from lore_ls.workspace.records import Record, noun
from lore_ls.workspace.rule_records import Trial, Violation
from lore_ls.workspace.violations.changes import Change, Places
from lore_ls.workspace.violations.files import find_inner_repository
from lore_ls.workspace.violations.moves import describe_move
from lore_ls.workspace.violations.sites import Site, Sites

# A shorter start of an id could excuse the matches of many notes.
_LEAST_ID = 4
_SHOWN_CHARACTERS = 120


class Judge:
    """Finds the violations at some paths: all of them, or with `base` those that are new since."""

    def __init__(
        self, snap: Snapshot, paths: Collection[RepoPath], base: Files | None, then: Mapping[str, NoteEntry] | None
    ) -> None:
        self._snap, self._targets, self._matcher = snap, set(paths), Matcher(snap, snap.files)
        self._change = Change(snap, base, then, self._asked) if base else None
        self._record = cache(self._make_record)
        self._places: dict[int, tuple[NoteEntry, Placed]] = {}
        self._all = Sites(self._matcher, self._asked)

    def judge(self, notes: Sequence[Places]) -> list[Violation]:
        self._places = {entry.number: (entry, placed) for places in notes for entry, placed in places}
        found: list[Violation] = []
        jobs = []
        for places in notes:
            found += self._report_lost(places)
            for rule in dict.fromkeys(places[0][0].note.rules):
                view, sites = self._choose_sites(places, rule)
                try:
                    check_rule(rule)
                    jobs.append((places, rule, view, sites))
                except RuleError as error:
                    found += self._report_unreadable(places, rule, view, sites, str(error))
        self._matcher.run((rule, view.list_paths(rule, site)) for _, rule, view, sites in jobs for site in sites)
        said: set[tuple[int, RepoPath, str]] = set()
        for places, rule, view, sites in jobs:
            report = self._report_matches if rule.kind == "forbid" else self._report_lacks
            found += report(places, rule, view, sites)
            found += self._report_problems(places, rule, view, sites, said)
            if view.is_all_skipped(rule, sites) and (cause := view.explain_no_language(rule, [at for _, at in places])):
                found += self._report_unreadable(places, rule, view, sites, cause)
        self._matcher.store()
        return sorted(found, key=lambda one: (one.path, one.line or 0, one.column, one.record.file))

    def try_rules(self, rules: Sequence[Rule], places: Sequence[Place], id: str) -> list[Trial]:
        view, show = self._all, self._snap.roots.display_path
        sites, trials = view.of(map(_as_placed, places)), {}
        for rule in rules:
            try:
                check_rule(rule)
            except RuleError as error:
                trials[rule] = Trial(rule, str(error))
        readable = [rule for rule in rules if rule not in trials]
        view.run((rule, sites) for rule in readable)
        for rule in readable:
            problem = next(
                (f"in {show(path)}, {cause}" for path, cause in view.find_problems(rule, sites).items()), None
            )
            if view.is_all_skipped(rule, sites):
                problem = view.explain_no_language(rule, [site.place for site in sites])
            breaks: list[tuple[str, int | None]]
            if rule.kind == "forbid":
                hits = (hit for hit in view.find_hits(rule, sites) if not _is_allowed(hit, id))
                breaks = [(show(hit.path), hit.match.line) for hit in hits]
            else:
                breaks = [(show(path), site.place.line) for site, path in view.find_lacking(rule, sites)]
            trials[rule] = Trial(rule, problem, tuple(breaks))
        self._matcher.store()
        return [trials[rule] for rule in rules]

    @cached_property
    def _asked(self) -> list[RepoPath]:
        """The files at the paths that a note on a folder covers."""
        snap = self._snap
        named = {path for path in self._targets if snap.files.kind(path) == "file"}
        listed = snap.files.paths() if self._targets - named else ()
        inside = listed if ROOT in self._targets else filter(self._is_asked, listed)
        inner = (path for path in named if find_inner_repository(snap, path))
        return [*filter(self._is_listed, {*inside, *named}), *inner]

    @cached_property
    def _changed(self) -> Sites:
        assert self._change
        asked = set(self._asked)
        return Sites(self._matcher, [path for path in self._change.paths if path in asked or self._is_listed(path)])

    def _is_asked(self, path: RepoPath) -> bool:
        return ROOT in self._targets or not self._targets.isdisjoint(lineage(path))

    def _is_listed(self, path: RepoPath) -> bool:
        """Whether git counts the file, or would once it is saved. A symlink would repeat its target's violations."""
        snap = self._snap
        if path in snap.listing.files:
            return path not in snap.listing.excluded
        return path in snap.buffers and is_annotatable(path) and snap.listing.covers(path) and not snap.disk.kind(path)

    def _choose_sites(self, places: Places, rule: Rule) -> tuple[Sites, list[Site]]:
        """Returns where to run a rule. A change can break an old rule only in the files that it touches."""
        change, entry, placed = self._change, places[0][0], [one for _, one in places]
        if change and not (
            rule.kind == "require" and (change.is_new_rule(entry, rule) or change.has_new_places(entry))
        ):
            sites = self._changed.of(placed)
            if rule.kind == "forbid":
                return self._changed, [site for site in sites if site.is_folder or site.place.path in change.paths]
            return self._changed, [site for site in sites if site.is_folder or change.reaches(*places[site.index])]
        return self._all, [site for site in self._all.of(placed) if site.is_folder or self._is_asked(site.place.path)]

    def _report_matches(self, places: Places, rule: Rule, view: Sites, sites: Sequence[Site]) -> Iterator[Violation]:
        hits, id = view.find_hits(rule, sites), places[0][0].note.id
        asked = [hit for hit in hits if self._is_asked(hit.path)]
        pairs = self._change.pair(places, rule, hits, view) if self._change and asked else {}
        seen: Counter[tuple[RepoPath, str]] = Counter()
        for hit in asked:
            seen[hit.path, hit.identity] += 1
            is_allowed = _is_allowed(hit, id)
            if hit in pairs and _is_allowed(pairs[hit], id) == is_allowed:
                continue
            if is_allowed:
                message = f"{quote_rule(rule)} is forbidden here, and a comment allows it."
            else:
                message = f"{quote_rule(rule)} is forbidden here" + (
                    ", and its allow comment is gone." if hit in pairs else "."
                )
            line, column, end_line, end_column, _ = hit.match
            yield Violation(
                self._record(places[_find_site(hit, view, sites).index][0].number),
                rule,
                "allowed" if is_allowed else "matched",
                message,
                self._snap.roots.display_path(hit.path),
                line,
                end_line,
                column,
                end_column,
                hit.code,
                _make_key(id, rule, hit.identity),
                seen[hit.path, hit.identity] - 1,
            )

    def _report_lacks(self, places: Places, rule: Rule, view: Sites, sites: Sequence[Site]) -> Iterator[Violation]:
        snap, change = self._snap, self._change
        lacking = [(site, path) for site, path in view.find_lacking(rule, sites) if self._is_asked(path)]
        for site, path in change.drop_old_lacks(places, rule, lacking) if change else lacking:
            entry, placed = places[site.index]
            record, source = self._record(entry.number), snap.files.source(path) if placed.line else None
            if placed.placement == "symbol":
                message = (
                    f"{quote_rule(rule)} is required, but the noted line is gone and {placed.symbol} does not have it."
                )
            else:
                message = f"{quote_rule(rule)} is required {'here' if placed.line else 'in this file'}, and is missing."
            if not site.is_folder:
                message += describe_move(snap, view, entry, placed, rule, change.base if change else None)
            code = source.line(placed.line or 0).strip()[:_SHOWN_CHARACTERS] if source else ""
            key = _make_key(record.id, rule, path if site.is_folder else site.index)
            shown = snap.roots.display_path(path)
            yield Violation(record, rule, "missing", message, shown, placed.line, placed.end_line, code=code, key=key)

    def _report_problems(
        self, places: Places, rule: Rule, view: Sites, sites: Sequence[Site], said: set[tuple[int, RepoPath, str]]
    ) -> Iterator[Violation]:
        """Reports at the first file that the rule could not be run on, unless another rule has `said` the same."""
        problems = [pair for pair in view.find_problems(rule, sites).items() if self._is_asked(pair[0])]
        if problems and (mark := (places[0][0].number, *problems[0])) not in said:
            said.add(mark)
            path, cause = problems[0]
            record = self._record(places[next(site.index for site in sites if path in site.paths)][0].number)
            others = f", nor on {len(problems) - 1:,} more" if len(problems) > 1 else ""
            message = f"{quote_rule(rule)} could not be checked on this file{others}: {cause.rstrip('.')}."
            shown = self._snap.roots.display_path(path)
            yield Violation(record, rule, "unchecked", message, shown, key=_make_key(record.id, rule, (path, cause)))

    def _report_unreadable(
        self, places: Places, rule: Rule, view: Sites, sites: Sequence[Site], cause: str
    ) -> Iterator[Violation]:
        change, entry = self._change, places[0][0]
        if not change or change.is_new_rule(entry, rule) or any(change.touches(places, one, view) for one in sites):
            record, line = self._record(entry.number), _find_rule_line(entry, rule)
            message = f"A rule could not be checked: {cause.rstrip('.')}."
            yield Violation(
                record, rule, "unchecked", message, record.file, line, key=_make_key(record.id, rule, cause)
            )

    def _report_lost(self, places: Places) -> Iterator[Violation]:
        for entry, placed in places:
            if placed.placement != "lost" or not self._is_asked(placed.path):
                continue
            if not self._change or placed.path in self._change.paths:
                record, rule = self._record(entry.number), entry.note.rules[0]
                message = (
                    f"Its rules are not checked, since this {noun(record)} is lost. Reattach, resolve or forget it."
                )
                yield Violation(record, rule, "unchecked", message, record.path, key=_make_key(record.id, rule, "lost"))

    def _make_record(self, number: int) -> Record:
        return replace(make_record(self._snap, *self._places[number]), status="open")


def _as_placed(place: Place) -> Placed:
    if isinstance(place, Placed):
        return place
    return Placed(**vars(place.bare()), placement="line" if place.line else "path")


def _find_site(hit: Hit, view: Sites, sites: Sequence[Site]) -> Site:
    def holds(site: Site) -> bool:
        first, last = view.find_lines(site.place) if site.place.line else (hit.match.line, hit.match.line)
        return first <= hit.match.line <= last

    return next(site for site in sites if hit.path in site.paths and holds(site))


def _find_rule_line(entry: NoteEntry, rule: Rule) -> int | None:
    file = parse_file_again(entry)
    return file.find_rule_line(file.note.rules.index(rule)) if file and rule in file.note.rules else None


def _is_allowed(hit: Hit, id: str) -> bool:
    return any(one == id or (len(one) >= _LEAST_ID and id.startswith(one)) for one in hit.match.allowed_by)


def _make_key(id: str, rule: Rule, what: object) -> str:
    return hash_repr((id, rule.kind, rule.text, what), 16)
