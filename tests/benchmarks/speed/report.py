"""One row for each figure: ours, what it is compared with, and how that stands against its target."""

import itertools
import statistics
from collections import defaultdict

# The sizes that the targets speak of.
SMALL, LARGE, HUGE = 100, 10_000, 100_000


def in_turns(**trials):
    """Each value yields one timing at a time. Taking turns spreads the machine's other load over all of them."""
    seconds = defaultdict(list)
    for timings in itertools.zip_longest(*trials.values()):
        for name, timing in zip(trials, timings, strict=True):
            if timing is not None:
                seconds[name].append(timing)
    return seconds


def medians(**trials):
    return {name: statistics.median(timings) for name, timings in in_turns(**trials).items()}


def percentile_95(timings):
    return statistics.quantiles(timings, n=20)[-1]


def duration(seconds):
    return f"{seconds:.1f} s" if seconds >= 2 else f"{seconds * 1000:.{0 if seconds >= 0.02 else 2}f} ms"


def megabytes(value):
    return f"{value:.0f} MB"


def faster(what, ours, name, theirs, target=None):
    verdict = _verdict(f"{target}x faster", theirs / ours >= target) if target else ""
    row(what, duration(ours), f"{name} {duration(theirs)}", f"{theirs / ours:.1f}x faster", verdict)


def within(what, ours, name, theirs, target=None, unit=duration):
    verdict = _verdict(f"within {target}x", ours / theirs <= target) if target else ""
    row(what, unit(ours), f"{name} {unit(theirs)}", f"{ours / theirs:.2f}x", verdict)


def under(what, value, limit, unit):
    row(what, unit(value), verdict=_verdict(f"under {unit(limit)}", value < limit))


def scaling(what, by_size, target, unit=duration):
    if LARGE in by_size and HUGE in by_size:
        within(f"{what}, {HUGE:,} notes", by_size[HUGE], f"at {LARGE:,}", by_size[LARGE], target, unit)


def meanwhile(hovers):
    row("  a hover meanwhile", duration(statistics.median(hovers)), f"slowest {duration(max(hovers))}")


def row(what, ours, theirs="", ratio="", verdict=""):
    print(f"{what:<62} {ours:>9}  {theirs:<26} {ratio:<14} {verdict}".rstrip(), flush=True)


def require(condition, problem):
    """A quick wrong answer is no result."""
    if not condition:
        raise SystemExit(f"The benchmark got a wrong answer: {problem}")


def _verdict(target, is_met):
    return f"{'met' if is_met else 'MISSED'}: {target}"
