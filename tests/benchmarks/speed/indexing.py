"""Indexing with an empty cache, and after a switch to another branch."""

import json
import shutil
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.benchmarks.speed import report
from tests.benchmarks.speed.processes import LanguageServer, git, run, run_with_peak, timed
from tests.benchmarks.speed.repositories import OTHER_BRANCH
from tests.scratch import LORE_LS

_INDEX = [LORE_LS, "index", "--json"]


def cold(repositories):
    runs = _side_by_side(_cold, repositories)
    seconds, peaks = ({size: statistics.mean(run[part] for run in runs[size]) for size in runs} for part in (0, 1))
    for size, repository in repositories.items():
        files = len([path for path in git(repository.root, "ls-files").splitlines() if not path.startswith(".lore/")])
        title = f"cold indexing, {repository.label} on {files:,} files"
        report.row(title, report.duration(seconds[size]), f"peak {report.megabytes(peaks[size])}")
    report.scaling("cold indexing", seconds, 11)
    report.scaling("cold indexing's memory", peaks, 11, report.megabytes)


def cold_server(repositories):
    """From the start to the end of its progress. With few notes it shows none."""
    runs = _side_by_side(_cold_server, {size: one for size, one in repositories.items() if size > report.SMALL})
    seconds = {size: statistics.mean(run[0] for run in runs[size]) for size in runs}
    for size in runs:
        first, others = (
            statistics.mean(run[1][0] for run in runs[size]),
            [one for run in runs[size] for one in run[1][1:]],
        )
        report.row(f"cold indexing in the language server, {repositories[size].label}", report.duration(seconds[size]))
        report.row("  the first hover", report.duration(first))
        report.meanwhile(others)
    report.scaling("cold indexing in the language server", seconds, 11)


def _side_by_side(measure, repositories):
    """The smaller ones are measured again and again while the largest is, so that all meet the same load."""
    if not repositories:
        return {}
    *smaller, largest = sorted(repositories)
    runs = {size: [] for size in repositories}
    for repository in repositories.values():
        # Otherwise only those that are indexed more than once would find their files in the system's cache.
        git(repository.root, "grep", "-c", "")
    with ThreadPoolExecutor(1) as pool:
        slowest = pool.submit(measure, repositories[largest])
        while smaller and not (slowest.done() and all(runs[size] for size in smaller)):
            for size in smaller:
                runs[size].append(measure(repositories[size]))
        runs[largest].append(slowest.result())
    return runs


def _cold_server(repository):
    def is_end(message):
        return message.get("method") == "$/progress" and message["params"]["value"]["kind"] == "end"

    [note, *_] = repository.notes_in_place(1)
    with (
        tempfile.TemporaryDirectory() as home,
        LanguageServer([LORE_LS, "serve"], repository.root, Path(home)) as server,
    ):
        server.open(note["path"])
        return timed(server.hovers_until, is_end, note["path"], note["line"])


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
