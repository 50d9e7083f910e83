"""`check --since HEAD` on a clean tree with a warm cache, against the start of a bare Python."""

import re
import sys
from contextlib import contextmanager

from tests.benchmarks.speed import report
from tests.benchmarks.speed.processes import git, run
from tests.scratch import LORE_LS

_RUNS, _TARGET = 9, 15
_CHANGED, _DELETED = 20, 2
_BRANCH = "troubled"
_RULE = "---\ntitle: Rule\npath: .\nforbid:\n  - never_called(\n  - /NEVER_\\w+/\n---\n"


def measure(repositories):
    for name, repository in repositories.of_checkouts():
        _time(repository, f"check --since HEAD, {name}, {repository.label}")
        with _with_old_trouble(repository):
            _time(repository, "  with rules, and notes already changed or lost")
            _time(repository, "  the same with --json", "--json")


def _time(repository, title, *options):
    def check():
        seconds, output = run([LORE_LS, "check", "--since", "HEAD", *options], repository.root, repository.home)
        report.require(output.endswith("[]\n" if options else "no problems.\n"), f"a clean tree gave {output}")
        return seconds

    repository.index()
    check()
    bare = [sys.executable, "-c", "import json, sqlite3"]
    times = report.medians(
        ours=(check() for _ in range(_RUNS)),
        bare=(run(bare, repository.folder, repository.home).seconds for _ in range(_RUNS)),
    )
    report.within(title, times["ours"], "json, sqlite3", times["bare"], _TARGET)


@contextmanager
def _with_old_trouble(repository):
    """On a branch whose last commit adds rules, edits some noted lines and deletes some noted files."""
    root, paths = repository.root, repository.noted_files(_CHANGED + _DELETED)
    lines = {note["path"]: note["line"] for note in repository.notes if note["line"]}
    git(root, "switch", "-qC", _BRANCH)
    try:
        for path in paths[:_DELETED]:
            (root / path).unlink()
        for path in paths[_DELETED:]:
            rows, row = (root / path).read_bytes().split(b"\n"), lines[path] - 1
            rows[row] = re.sub(rb"(\w{3,})(?!.*\w{3})", rb"\1_v2", rows[row])
            (root / path).write_bytes(b"\n".join(rows))
        (root / ".lore/notes/rule.md").write_text(_RULE, encoding="utf-8")
        git(root, "add", "--all", "--force")
        git(root, "commit", "-qm", "trouble")
        listed = run([LORE_LS, "list", "--json"], root, repository.home).output
        report.require('"freshness": "changed"' in listed and '"placement": "lost"' in listed, "no note is in trouble")
        yield
    finally:
        git(root, "switch", "-qf", "main")
        git(root, "branch", "-qD", _BRANCH)
