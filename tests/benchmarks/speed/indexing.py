"""`lore-ls index` with an empty cache, and after a switch to another branch."""

import json
import shutil
import statistics
from concurrent.futures import ThreadPoolExecutor

from tests.benchmarks.speed import report
from tests.benchmarks.speed.processes import git, run, run_with_peak
from tests.benchmarks.speed.repositories import OTHER_BRANCH
from tests.scratch import LORE_LS

_INDEX = [LORE_LS, "index", "--json"]


def cold(repositories):
    """The smaller ones are indexed again and again while the largest is, so that all meet the same load."""
    *smaller, largest = sorted(repositories)
    runs = {size: [] for size in repositories}
    for repository in repositories.values():
        # Otherwise only those that are indexed more than once would find their files in the system's cache.
        git(repository.root, "grep", "-c", "")
    with ThreadPoolExecutor(1) as pool:
        slowest = pool.submit(_cold, repositories[largest])
        while smaller and not (slowest.done() and all(runs[size] for size in smaller)):
            for size in smaller:
                runs[size].append(_cold(repositories[size]))
        runs[largest].append(slowest.result())
    seconds, peaks = ({size: statistics.median(run[part] for run in runs[size]) for size in runs} for part in (0, 1))
    for size, repository in repositories.items():
        files = len([path for path in git(repository.root, "ls-files").splitlines() if not path.startswith(".lore/")])
        title = f"cold indexing, {repository.label} on {files:,} files"
        report.row(title, report.duration(seconds[size]), f"peak {report.megabytes(peaks[size])}")
    report.scaling("cold indexing", seconds, 11)
    report.scaling("cold indexing's memory", peaks, 11, report.megabytes)


def _cold(repository):
    shutil.rmtree(repository.home, ignore_errors=True)
    (seconds, output), peak = run_with_peak(_INDEX, repository.root, repository.home)
    report.require(json.loads(output)["placed"] == len(repository.notes), f"lore-ls index said {output}")
    return seconds, peak


def switch(repositories):
    """Lost and moved notes are resolved again too where a touched file is among the likeliest homes of their code."""
    for repository in repositories.values():
        repository.index()
        touched = set(git(repository.root, "diff", "--name-only", "main", OTHER_BRANCH).splitlines())
        git(repository.root, "switch", "-q", OTHER_BRANCH)
        try:
            seconds, output = run(_INDEX, repository.root, repository.home)
        finally:
            git(repository.root, "switch", "-q", "main")
        theirs, resolved = sum(note["path"] in touched for note in repository.notes), json.loads(output)["placed"]
        title = f"branch switch of {len(touched):,} files, {repository.label}"
        report.row(title, report.duration(seconds), f"their notes {theirs:,}", f"resolved {resolved:,}")
