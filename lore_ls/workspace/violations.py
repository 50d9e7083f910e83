"""Judges code by the rules of the notes that cover it. Every front end gets its answer here."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from lore_ls.anchor.model import Files, Placed
from lore_ls.anchor.ranges import find_noted_lines
from lore_ls.index.placements import notes_applying_to
from lore_ls.index.snapshot import Snapshot
from lore_ls.rules.matching import Match, RuleError, find_matches
from lore_ls.text.paths import RepoPath, is_within
from lore_ls.text.place import Place
from lore_ls.text.rule import Rule
from lore_ls.workspace.reads import make_record
from lore_ls.workspace.rule_records import Trial, Violation
from lore_ls.workspace.workspace import operation


@operation
def list_violations(snap: Snapshot, paths: Sequence[str | Path] = ()) -> list[Violation]:
    """Returns all violations in these files and folders, by default everywhere. Unsaved text counts."""
    return find_violations(snap, [snap.roots.locate(path) for path in paths or [snap.roots.root]])


def find_violations(snap: Snapshot, paths: Sequence[RepoPath], base: Files | None = None) -> list[Violation]:
    """Returns the violations at the paths. With `base`, only those that are new since; moved code adds none."""
    found = []
    for entry, placed in notes_applying_to(snap, paths, and_inside=True):
        for rule in entry.note.rules if entry.note.status == "open" else ():
            record = make_record(snap, entry, placed)
            try:
                before = {(path, code) for path, _, code in _find_breaks(base, rule, placed)} if base else set()
                for path, match, code in _find_breaks(snap.files, rule, placed):
                    if (path, code) in before or not any(is_within(path, one) for one in paths):
                        continue
                    shown, key = snap.roots.display_path(path, False), f"{record.id} {rule.text} {path} {code}"
                    if match:
                        where = match.line, match.end_line, match.column, match.end_column
                        message = f"`{rule.text}` is forbidden here."
                        found.append(Violation(record, rule, "matched", message, shown, *where, code, key))
                    else:
                        message = f"`{rule.text}` is required here."
                        found.append(Violation(record, rule, "missing", message, shown, placed.line, key=key))
            except RuleError as error:
                found.append(Violation(record, rule, "unchecked", str(error), record.file))
    return found


def try_rules(snap: Snapshot, rules: Sequence[Rule], places: Sequence[Place]) -> list[Trial]:
    """Runs rules that are not stored yet on these places, whose lines are today's."""
    trials = []
    for rule in rules:
        try:
            breaks = [
                (snap.roots.display_path(path, False), match.line if match else place.line)
                for place in places
                for path, match, _ in _find_breaks(snap.files, rule, place)
            ]
            trials.append(Trial(rule, None, tuple(breaks)))
        except RuleError as error:
            trials.append(Trial(rule, str(error)))
    return trials


def _find_breaks(files: Files, rule: Rule, place: Place | Placed) -> Iterator[tuple[RepoPath, Match | None, str]]:
    for path in files.paths():
        is_covered = place.glob_covers(path) if place.is_glob else is_within(path, place.path)
        if is_covered and (source := files.source(path)):
            first, last = find_noted_lines(source, place) if place.line else (1, len(source.lines))
            matches = [one for one in find_matches(rule, source) if first <= one.line <= last]
            if rule.kind == "forbid":
                yield from ((path, one, source.line(one.line).strip()) for one in matches)
            elif not matches:
                yield path, None, ""
