"""`lore_search` for a name that one note has, and one of whose parts every note has, against a search for words."""

import tempfile
from pathlib import Path

from tests.benchmarks.speed import report, tools
from tests.benchmarks.speed.processes import McpServer, git
from tests.benchmarks.speed.repositories import Repository
from tests.scratch import LORE_LS

_CALLS, _TARGET = 50, 2
# What each note says, with its own number.
_MENTION = "See retry_budget_{0}, and Jobs.handler_{0} in src/jobs/worker_{0}.py."
_QUERIES = {
    "an identifier": "retry_budget_{}",
    "the same in another case": "RetryBudget{}",
    "a dotted name": "Jobs.handler_{}",
    "a path": "src/jobs/worker_{}.py",
}


def search(repositories):
    """The rows for plain words, and then those for names."""
    tools.search(repositories)
    if report.LARGE in repositories:
        with tempfile.TemporaryDirectory() as folder:
            _measure(Repository(Path(folder)), repositories[report.LARGE].notes)


def _measure(repository, notes):
    (repository.root / ".lore/notes").mkdir(parents=True)
    git(repository.root, "init", "-q")
    for number, note in enumerate(notes):
        text = f"---\nid: n{number}\n---\n# {note['title']}\n\n{note['body']} {_MENTION.format(number)}\n"
        (repository.root / f".lore/notes/n{number}.md").write_text(text, encoding="utf-8")
    repository.index()
    plain = tools.queries([f"{note['title']} {note['body']}" for note in notes], _CALLS)
    numbers = range(len(notes) // 2, len(notes), len(notes) // (2 * _CALLS))
    with McpServer([LORE_LS, "mcp"], repository.root, repository.home) as server:
        named = {kind: _searches(server, query, numbers) for kind, query in _QUERIES.items()}
        times = report.medians(plain=tools.searches(server, "lore_search", "query", plain, "id: "), **named)
    for kind in _QUERIES:
        report.within(f"lore_search for {kind}, {len(notes):,} notes", times[kind], "words", times["plain"], _TARGET)


def _searches(server, query, numbers):
    for number in numbers:
        seconds, text = server.call("lore_search", query=query.format(number))
        is_first = text.partition("id: ")[2].startswith(f"n{number} ")
        report.require(text.startswith("1 Lore note(s) match") and is_first, f"{query.format(number)} gave {text}")
        yield seconds
