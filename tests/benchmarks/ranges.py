"""Where do the two ends of a range land after scripted refactors of real code, and after real releases?"""

import argparse
import csv
import re
from collections import Counter, defaultdict
from itertools import pairwise
from random import Random
from statistics import median
from typing import NamedTuple

from lore_ls.anchor.capture import capture_line
from lore_ls.anchor.model import Anchor, Origin
from lore_ls.anchor.ranges import capture_range, place_range
from lore_ls.anchor.resolve import Resolver
from lore_ls.anchor.stored import dump_anchor, dump_range_anchor, load_anchor, load_range_anchor
from lore_ls.anchor.vocabulary import Vocabulary
from tests.anchor.memory import MemoryFiles
from tests.benchmarks import parsing, refactors
from tests.benchmarks.anchoring import LABELS, SUFFIXES
from tests.benchmarks.releases import PACKAGES, release
from tests.benchmarks.tree import Line, Tree

# No rule or constant was chosen by looking at these.
HELD_OUT = ("cordova-android", "greenlet", "mkdocs", "query-core")
MODES = ("history", "no history")
VERDICTS = ("right", "short", "long", "missed", "wrong")
NOTES_EACH = 8
LONGEST = 20


class Case(NamedTuple):
    kind: str
    path: str
    first: int
    last: int
    new_path: str | None
    """None if the range was deleted."""
    firsts: range = range(0)
    """The lines that are right for its start: several if its first line was wrapped."""
    lasts: range = range(0)


def delete_statement(site, _random):
    """Delete a statement of a few lines, which the range may start or end with."""
    statement = site.statement
    if not statement or statement.end_point.row > site.row + 3 or statement.parent.named_child_count < 3:
        return False
    del site.lines[site.row : statement.end_point.row + 1]
    return True


def paste_statements(site, random):
    """Add statements from the file's other functions, which are far more like the range's than invented ones."""
    others = [node for other in site.siblings for node in parsing.statements(other)]
    texts = [node.text.decode() for node in others if node.start_point.row == node.end_point.row]
    if not site.statement or len(texts) < 3:
        return False
    site.lines[site.row : site.row] = [
        Line(site.line.indent + one) for one in random.sample(texts, random.randint(1, 3))
    ]
    return True


def scripted(package, seed):
    """Trials as old texts, new texts and cases. Each line of the tree knows its origin, so the answers are exact."""
    if not (source := PACKAGES[package].get("source")):
        return
    texts = {
        path: text
        for path, text in _read(package, "new").items()
        if re.match(source, path) and parsing.suffix(path) in SUFFIXES
    }
    for number, group in enumerate((*refactors.ROUNDS, (delete_statement, paste_statements))):
        tree, random, now = Tree(texts), Random(f"{seed} {package} {number}"), defaultdict(list)
        refactored = refactors.apply(tree, group, random, NOTES_EACH * (3 if delete_statement in group else 1))
        for path, lines in tree.files.items():
            for line_number, line in enumerate(lines, 1):
                for origin in line.origins if line.text.strip() else ():
                    now[origin].append((path, line_number))
        cases = []
        for case in refactored:
            if span := _choose_range(case.path, texts[case.path], case.line, random):
                places = sorted(place for line in range(span[0], span[1] + 1) for place in now[case.path, line])
                ends = [range(line, line + 1) for _, line in places[:1] + places[-1:]]
                cases.append(Case(case.kind, case.path, *span, places[0][0] if places else None, *ends))
        yield texts, {path: tree.text(path) for path in tree.files}, cases


def _choose_range(path, text, line, random):
    """Some lines of the refactored line's function that start or end with it, hold it, or end just above it."""
    lines = text.split("\n")
    functions = parsing.functions(parsing.parse(path, text)) if parsing.suffix(path) in parsing.CODE else ()
    rows = next((one.rows for one in functions if one.rows.start < line <= one.rows.stop), None)
    if rows is None:
        # Outside a function, keep to the paragraph, since its neighbours may move without it.
        blank = [0, *(number for number, one in enumerate(lines, 1) if not one.strip()), len(lines) + 1]
        rows = next(slice(above, below - 1) for above, below in pairwise(blank) if above < line < below)
    filled = [number for number in range(rows.start + 1, rows.stop + 1) if lines[number - 1].strip()]
    at, reach = filled.index(line), random.randint(1, LONGEST // 2)
    spans = [(at, at + reach), (at - reach, at), (at - reach, at + reach), (at - 1 - reach, at - 1)]
    spans = [(max(0, first), min(last, len(filled) - 1)) for first, last in spans]
    spans = [(filled[first], filled[last]) for first, last in spans if first < last]
    return random.choice(spans) if spans else None


def released(package, seed):
    """Each range has a labelled line at one end, and at the other a labelled one, or one unique in both files."""
    old, new, random = _read(package, "old"), _read(package, "new"), Random(f"{seed} {package}")
    with (LABELS / f"{package}.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["first"] and row["path"] in old]
    cases, known = set(), defaultdict(dict)
    for row in rows:
        lines = range(int(row["first"]), int(row["last"]) + 1)
        known[row["path"], row["new_path"] or row["path"]][int(row["line"])] = (row["kind"], lines)
    for (path, new_path), labelled in known.items():
        was, now = _find_unique_lines(old[path]), _find_unique_lines(new.get(new_path, ""))
        ends = {was[text]: range(line, line + 1) for text, line in now.items() if text in was}
        ends |= {line: lines for line, (_, lines) in labelled.items()}
        for line, (kind, _) in labelled.items():
            spans = sorted(sorted((line, other)) for other in ends if 0 < abs(other - line) < LONGEST)
            # Ends that changed places, or moved far apart, no longer have a range between them.
            spans = [(a, b) for a, b in spans if 0 <= ends[b].start - ends[a].start <= 2 * (b - a) + LONGEST // 2]
            if spans:
                first, last = random.choice(spans)
                # Lines that changed places with an end, and stayed close, are still in the range.
                near = range(ends[first].start - LONGEST // 2, ends[last].stop + LONGEST // 2)
                held = [ends[one] for one in range(first, last + 1) if one in ends and ends[one].start in near]
                held.sort(key=lambda lines: lines.start)
                cases.add(Case(kind, path, first, last, new_path, held[0], held[-1]))
    yield old, new, sorted(cases, key=lambda case: case[:4])


def _find_unique_lines(text):
    lines = [line.strip() for line in text.split("\n")]
    counts = Counter(lines)
    return {line: number for number, line in enumerate(lines, 1) if counts[line] == 1 and len(line) > LONGEST}


def _read(package, which):
    files = release(package, which).items()
    return {path: data.decode(errors="replace") for path, data in files if b"\0" not in data and b"\r" not in data}


SUITES = {"scripted": scripted, "releases": released}


def run(old, new, cases):
    """Yields each case, the size of its `range_anchor`, and its placement in each mode."""
    past, resolver = MemoryFiles(old, new), Resolver(MemoryFiles(new), Vocabulary())
    for case in cases:
        source = past.source(case.path)
        holders = [path for path, text in old.items() if source.line(case.first).strip() in text]
        captured = capture_range(capture_line(source, case.first, holders), source, case.last)
        stored = dump_range_anchor(captured)
        anchor = load_range_anchor(load_anchor(Anchor(**vars(captured.bare())), dump_anchor(captured)), stored)
        origins = dict(zip(MODES, (Origin(source, case.first, past), Origin()), strict=True))
        yield case, len(stored), {mode: place_range(resolver, anchor, origin) for mode, origin in origins.items()}


def verdict(case, placed):
    """`short` is within the right lines, `long` has some of them and others too, and `wrong` has none of them."""
    if placed.placement != "line":
        return "missed" if case.new_path else "right"
    if placed.path != case.new_path or placed.end_line < case.firsts.start or placed.line > case.lasts[-1]:
        return "wrong"
    if placed.line in case.firsts and placed.end_line in case.lasts:
        return "right"
    return "short" if placed.line >= case.firsts.start and placed.end_line <= case.lasts[-1] else "long"


def main():
    packages = sorted(file.stem for file in LABELS.glob("*.csv"))
    parser = argparse.ArgumentParser(description=__doc__, epilog="Without an option, all of its choices are run.")
    parser.add_argument("--suite", nargs="+", choices=SUITES, default=SUITES)
    parser.add_argument("--package", nargs="+", choices=packages, default=packages)
    parser.add_argument("--seed", type=int, default=0, help="chooses the refactors and the ranges")
    parser.add_argument("-v", "--verbose", action="store_true", help="print each range that is not right")
    options = parser.parse_args()
    table, sizes = defaultdict(Counter), []
    for suite in options.suite:
        for package in options.package:
            part = "held out" if package in HELD_OUT else "tuning"
            trials = SUITES[suite](package, options.seed)
            for case, size, placements in (outcome for trial in trials for outcome in run(*trial)):
                sizes.append(size)
                for mode, placed in placements.items():
                    given = verdict(case, placed)
                    for row in ((mode, suite, part), (mode, "total", "")):
                        table[row][given] += 1
                    if options.verbose and given != "right":
                        found = f"{placed.placement} {placed.path}:{placed.line}-{placed.end_line}"
                        print(f"{given:7}{mode}: {package} {case} is {found}")
    print(f"{'':30}{'ranges':>7}" + "".join(f"{name:>8}" for name in VERDICTS))
    for (mode, suite, part), row in sorted(table.items()):
        shares = "".join(f"{row[name] / row.total():8.1%}" for name in VERDICTS)
        print(f"{mode:12}{suite:9}{part:9}{row.total():7}{shares}")
    print(f"range_anchor (bytes): median {median(sizes):.0f}, largest {max(sizes)}")


if __name__ == "__main__":
    main()
