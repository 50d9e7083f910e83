"""Searching many sessions, and capturing a long transcript."""

import json
import os
import random
import statistics
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock

from lore_ls.sessions import writes
from lore_ls.sessions.records import Draft, EditedCode
from lore_ls.sessions.store import Store
from tests.benchmarks.speed import corpus, report, tools
from tests.benchmarks.speed.processes import McpServer, environment, run_with_peak
from tests.benchmarks.speed.repositories import with_notes
from tests.scratch import LORE_LS

_SESSIONS, _QUERIES = 10_000, 100
_TRANSCRIPT_MEGABYTES = (20, 200)


def search(_):
    repository = with_notes(report.SMALL)
    home, files = repository.folder / "sessions-home", repository.noted_files(_QUERIES)
    drafts = list(_drafts(files))
    if not (home / "filled").exists():
        with mock.patch.dict(os.environ, environment(home), clear=True):
            store = Store(repository.root)
            with store.writing():
                for number, draft in enumerate(drafts):
                    writes.save(store, draft, f"session-{number}")
        (home / "filled").touch()
    asked = tools.queries([draft.summary for draft in drafts], _QUERIES)
    with McpServer([LORE_LS, "mcp"], repository.root, home) as server:
        found = statistics.median(tools.searches(server, "lore_search", "query", asked, "id: ", kind="session"))
        read = statistics.median(server.call("lore_read", path=path).seconds for path in files)
    report.row(f"lore_search, {_SESSIONS:,} sessions", report.duration(found))
    report.row(f"lore_read, {_SESSIONS:,} sessions on {len(files)} files", report.duration(read))


def capture(_):
    root, peaks = with_notes(report.SMALL).root, []
    for size in _TRANSCRIPT_MEGABYTES:
        with tempfile.TemporaryDirectory() as folder:
            transcript = Path(folder, "transcript.jsonl")
            with transcript.open("w") as file:
                for record in _conversation(root):
                    file.write(json.dumps(record) + "\n")
                    if file.tell() > size * 1e6:
                        break
            (seconds, _), peak = run_with_peak([LORE_LS, "capture", transcript], root, Path(folder, "home"))
        peaks.append(peak)
        report.row(f"capture, {size} MB transcript", report.duration(seconds), f"peak {report.megabytes(peak)}")
    report.within("  its memory", peaks[1], f"at {_TRANSCRIPT_MEGABYTES[0]} MB", peaks[0], 1.2, report.megabytes)


def _drafts(files):
    chance, sentences = random.Random(5), corpus.sentences()
    for number in range(_SESSIONS):
        yield Draft(
            title=chance.choice(sentences)[:70],
            summary=" ".join(chance.sample(sentences, 6)),
            decisions=chance.sample(sentences, 2),
            started=(datetime.now(UTC) - timedelta(hours=number)).isoformat(),
            edits=[EditedCode(chance.choice(files))],
        )


def _conversation(root):
    """Claude Code's records, without end: a prompt, six source files that are read, an edit and a reply."""
    chance, files, sentences = random.Random(6), corpus.source_files(1000), corpus.sentences()
    start, number = datetime(2026, 3, 2, tzinfo=UTC), 0

    def record(role, *blocks):
        nonlocal number
        number += 1
        time = (start + timedelta(seconds=number)).isoformat()
        common = {"type": role, "uuid": f"u{number}", "sessionId": "long", "cwd": str(root), "timestamp": time}
        return common | {"message": {"role": role, "content": list(blocks)}}

    def tool(name, result, **arguments):
        yield record("assistant", {"type": "tool_use", "id": (id := f"t{number}"), "name": name, "input": arguments})
        yield record("user", {"type": "tool_result", "tool_use_id": id, "content": result})

    while True:
        yield record("user", {"type": "text", "text": " ".join(chance.sample(sentences, 2))})
        for path in chance.sample(list(files), 6):
            yield from tool("Read", files[path], file_path=str(root / path))
        yield from tool("Edit", "Done.", file_path=str(root / path), old_string="a", new_string="b")
        yield record("assistant", {"type": "text", "text": " ".join(chance.sample(sentences, 8))})
