"""Scores the judge of likeness on the labelled pairs: `python -m tests.benchmarks.likeness [PART...]`."""

import sys
from collections import Counter
from pathlib import Path

from lore_ls.compiler.likeness import Wording, is_rewording, judge

LABELS = ("duplicate", "conflicting", "similar")


def wording(text):
    return Wording(text.removeprefix("!"), not text.startswith("!"))


def pairs(part):
    text = (Path(__file__).parent / "labels" / "claim-pairs.txt").read_text(encoding="utf-8")
    rows = text.partition(f"[{part}]\n")[2].partition("\n[")[0].strip().splitlines()
    return [(label, wording(one), wording(other)) for label, one, other in (row.split(" | ") for row in rows)]


def verdict(one, other):
    return judge(one, other).replace("unrelated", "similar")


def main(parts):
    for part in parts:
        counts = Counter()
        for label, one, other in pairs(part):
            given = verdict(one, other)
            counts.update([(label, given), (label, "reworded", is_rewording(one, other))])
            if given != label:
                print(f"  {label}, judged {given}: {one.statement} | {other.statement}")
        print(f"{part:<14}{'merged':>10}{'conflict':>10}{'neither':>10}{'reworded':>10}")
        for label in LABELS:
            cells = [*(counts[label, given] for given in LABELS), counts[label, "reworded", True]]
            print(f"{label:<14}{''.join(f'{cell:>10}' for cell in cells)}")


if __name__ == "__main__":
    main(sys.argv[1:] or ["tuning", "held-out"])
