"""Fits the table in lore_ls/anchor/weights.py to the benchmark's cases. Needs `pip install scipy`.

The model is a conditional logit: each candidate line has the odds exp(evidence · weights), and "none" has the odds 1.
Each weight may only point the way that its evidence does, so the table stays readable.
"""

import argparse
import re
from collections import Counter
from multiprocessing import Pool
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from lore_ls.anchor import weights
from lore_ls.anchor.exact import find_exact_match, find_renamed_line
from lore_ls.anchor.line_profile import profile_anchor
from lore_ls.anchor.resolve import ACCEPTED, Resolver
from lore_ls.anchor.search import LineSearch
from lore_ls.anchor.vocabulary import Vocabulary
from lore_ls.text.encoding import decode_source
from tests.anchor.memory import MemoryFiles, knowledge
from tests.anchor.programs import Program
from tests.benchmarks.anchoring import LABELS, released, scripted
from tests.benchmarks.trial import Case

KINDS = list(weights.TABLE)
FIRST_AGAINST = KINDS.index("loses rare words")
# Keeps weights that few cases speak for near zero.
PENALTY = 0.2
FOLDS = 4
# Other seeds than the benchmark's default and the tests'.
SCRIPTED_SEED = 1
PROGRAM_SEEDS = range(1000, 1400)


class Example(NamedTuple):
    suite: str
    package: str
    knows: str
    survives: bool
    evidence: list[list[float]] | None
    """A row for each candidate; None when a certain step has placed the note."""
    right: list[bool]


def programs(package):
    for seed in PROGRAM_SEEDS[int(package) :: FOLDS]:
        random = Random(seed)
        program = Program(random).edit(random.randint(1, 5))
        after = program.texts()
        touched = [place for place in program.headers if program.before[place[0]] != after.get(place[0])]
        chosen = {*random.sample(touched, min(4, len(touched))), *[p for p in touched if not program.places_of(p)][:3]}
        yield program.before, after, [Case("", *place, frozenset(program.places_of(place))) for place in sorted(chosen)]


def trials(suite, package):
    if suite == "programs":
        yield from programs(package)
        return
    for *versions, cases in {"scripted": scripted, "releases": released}[suite](package, SCRIPTED_SEED):
        old, new = ({path: text for path, data in files.items() if (text := decode_source(data))} for files in versions)
        yield old, new, cases


def examples(suite, package, wanted):
    found = []
    for old, new, cases in trials(suite, package):
        past, resolver = MemoryFiles(old, new), Resolver(MemoryFiles(new), Vocabulary())
        for case in cases:
            known = knowledge(past, case.path, case.line)
            for knows in wanted:
                anchor, origin = known[knows]
                home = resolver.files.source(case.path)
                search = LineSearch(anchor, profile_anchor(anchor, origin, home), origin, home, resolver.files.kind)
                if line := find_exact_match(search) or find_renamed_line(search):
                    evidence, right = None, [(case.path, line) in case.places]
                else:
                    matches = search.find_matches(
                        filter(None, [home, *resolver.find_other_files(search)[1]]), every=True
                    )
                    evidence = [[match.evidence.get(kind, 0) for kind in KINDS] for match in matches]
                    right = [(match.source.path, match.line) in case.places for match in matches]
                found.append(Example(suite, package, knows, bool(case.places), evidence, right))
    return found


def fit(cases):
    cases = [case for case in cases if case.evidence]
    evidence = np.array([row for case in cases for row in case.evidence], float)
    right = np.array([flag for case in cases for flag in case.right], float)
    owner = np.array([number for number, case in enumerate(cases) for _ in case.right])
    has_answer = np.bincount(owner, right) > 0
    penalty = np.array([0, *[PENALTY] * (len(KINDS) - 1)])

    def loss(row):
        odds = np.exp(np.clip(evidence @ row, -50, 50))
        total, wanted = 1 + np.bincount(owner, odds), np.where(has_answer, np.bincount(owner, odds * right), 1)
        slope = evidence.T @ (odds / total[owner] - odds * right / wanted[owner]) + 2 * penalty * row
        return np.log(total / wanted).sum() + penalty @ row**2, slope

    bounds = [(0, None) if 0 < column < FIRST_AGAINST else (None, 0) for column in range(len(KINDS))]
    return minimize(loss, np.zeros(len(KINDS)), jac=True, bounds=bounds).x


def verdict(case, row):
    if case.evidence is None:
        return "right" if case.right[0] else "wrong"
    odds = np.exp(np.array(case.evidence or np.zeros((0, len(KINDS))), float) @ row)
    if not len(odds) or odds.max() / (1 + odds.sum()) < ACCEPTED[case.knows]:
        return "missed" if case.survives else "right"
    return "right" if case.right[odds.argmax()] else "wrong"


def cross_validate(cases):
    """Each package is judged by weights fitted without it. Only the weighing is judged, not the symbol steps."""
    packages, table = sorted({case.package for case in cases}), {case.suite: Counter() for case in cases}
    for fold in range(FOLDS):
        held = packages[fold::FOLDS]
        row = fit([case for case in cases if case.package not in held])
        for case in cases:
            if case.package in held:
                table[case.suite][verdict(case, row)] += 1
    for suite, counts in table.items():
        right, wrong = (counts[name] / counts.total() for name in ("right", "wrong"))
        print(f"{cases[0].knows:10}{suite:10}{counts.total():6} notes {right:7.1%} right {wrong:6.1%} wrong")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="put the fitted table into weights.py")
    parser.add_argument(
        "--column",
        nargs="+",
        choices=weights.WEIGHTS,
        default=list(weights.WEIGHTS),
        help="fit only these",
    )
    options = parser.parse_args()
    jobs = [(suite, file.stem) for suite in ("releases", "scripted") for file in sorted(LABELS.glob("*.csv"))]
    jobs += [("programs", str(fold)) for fold in range(FOLDS)]
    with Pool() as pool:
        found = pool.starmap(examples, [(*job, options.column) for job in jobs], chunksize=1)
    columns = []
    for knows, kept in weights.WEIGHTS.items():
        if knows not in options.column:
            columns.append([kept.get(kind, 0.0) for kind in KINDS])
            continue
        cases = [case for some in found for case in some if case.knows == knows]
        cross_validate(cases)
        columns.append([round(float(weight), 1) + 0.0 for weight in fit(cases)])
    table = "".join(f'    "{kind}": {tuple(row)},\n' for kind, *row in zip(KINDS, *columns, strict=True))
    print(table)
    if options.write:
        file = Path(weights.__file__)
        file.write_text(re.sub(r'(?m)(^    "[^"]+": \(.*\n)+', table, file.read_text(), count=1))


if __name__ == "__main__":
    main()
