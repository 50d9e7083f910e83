"""`lore_read` and `lore_search` through the MCP server, against the peer's `lore_explain` and `lore_query`."""

import itertools
import random
import re
import shutil
import statistics
import time
from contextlib import ExitStack
from pathlib import Path

from tests.benchmarks.speed import peer, report
from tests.benchmarks.speed.processes import McpServer
from tests.scratch import LORE_LS

_CALLS, _PEER_CALLS, _SLOW_CALLS = 200, 9, 9
# Longer than a server may trust what it has seen of the note files.
_PAUSE_SECONDS = 1.1
_WARMING_CALLS = 3
_EDITED_FILES, _EDITED_TARGET = 15, 10


def _add_line(rows, row):
    return [b"", *rows]


def _change_line(rows, row):
    """The line added above makes the reply differ even if the change is harmless."""
    return [b"", *rows[:row], re.sub(rb"(\w{3,})(?!.*\w{3})", rb"\1_v3", rows[row]), *rows[row + 1 :]]


def _remove_line(rows, row):
    return [*rows[:row], *rows[row + 1 :]]


def _save_by_rename(file, data):
    (temporary := file.with_name(f"{file.name}.tmp")).write_bytes(data)
    shutil.copymode(file, temporary)
    temporary.replace(file)


_EDITS = {
    "a line added at the top": (_add_line, Path.write_bytes),
    "the same, saved by a rename": (_add_line, _save_by_rename),
    "a noted line changed": (_change_line, Path.write_bytes),
    "a noted line removed": (_remove_line, Path.write_bytes),
}


def read(repositories):
    with ExitStack() as stack:
        servers = {size: stack.enter_context(_ours(one)) for size, one in repositories.items()}
        files = {size: one.noted_files(_CALLS + _SLOW_CALLS) for size, one in repositories.items()}
        peers = {size: stack.enter_context(_theirs(one)) for size, one in repositories.items()}
        times = report.medians(
            **{f"ours {size}": _reads(servers[size], files[size][:_CALLS]) for size in servers},
            **{f"theirs {size}": _spread(_explains(peers[size], files[size][:_PEER_CALLS])) for size in servers},
        )
        ours = {size: times[f"ours {size}"] for size in servers}
        for size, repository in repositories.items():
            theirs, target = times[f"theirs {size}"], 100 if size == report.LARGE else None
            others = files[size][-_SLOW_CALLS:]
            report.faster(f"lore_read, {repository.label}", ours[size], peer.NAME, theirs, target)
            paused = statistics.median(_reads(servers[size], others, _PAUSE_SECONDS))
            report.faster("  after a pause", paused, peer.NAME, theirs)
    report.scaling("lore_read", ours, 1.5)


def read_after_edit(repositories):
    named = [(one.label, one, size == report.LARGE) for size, one in repositories.items()]
    named += [(f"{name}, {one.label}", one, True) for name, one in repositories.of_checkouts()]
    for label, repository, has_target in named:
        target, lines = _EDITED_TARGET if has_target else None, _intact_lines(repository)
        # A small repository has too few files for each edit to have its own.
        paths = itertools.cycle(lines)
        with _ours(repository) as server:
            warm = statistics.median(_reads(server, list(lines)))
            report.row(f"lore_read, {label}", report.duration(warm))
            server.wait_until_idle()
            path = next(paths)
            first = _read_edited(server, repository, path, lines[path], *_EDITS["a line added at the top"])
            report.within("  after the server's first edit", first, "warm", warm)
            for name, edit in _EDITS.items():
                some = itertools.islice(paths, _EDITED_FILES)
                seconds = statistics.median(_read_edited(server, repository, one, lines[one], *edit) for one in some)
                report.within(f"  after {name}", seconds, "warm", warm, target)


def search(repositories):
    for size, repository in repositories.items():
        asked = queries([f"{note['title']} {note['body']}" for note in repository.notes], _CALLS)
        with _ours(repository) as ours, _theirs(repository) as theirs:
            times = report.medians(
                ours=searches(ours, "lore_search", "query", asked, "id: "),
                theirs=_spread(searches(theirs, "lore_query", "task", asked[:_PEER_CALLS], '"statement"')),
            )
        target = 100 if size == report.LARGE else None
        report.faster(f"lore_search, {repository.label}", times["ours"], peer.NAME, times["theirs"], target)


def queries(texts, count):
    """Two to four words of one text each."""
    chance = random.Random(2)
    worded = (re.findall(r"\b[a-z]{4,}\b", text.lower()) for text in chance.choices(texts, k=count))
    return [" ".join(chance.sample(words, chance.randint(2, 4))) for words in worded if len(words) > 4]


def searches(server, tool, parameter, asked, sign, **arguments):
    for query in asked:
        seconds, text = server.call(tool, **{parameter: query}, **arguments)
        report.require(sign in text, f"{tool} found nothing for {query!r}")
        yield seconds


def _ours(repository):
    repository.index()
    server = McpServer([LORE_LS, "mcp"], repository.root, repository.home)
    for _ in range(_WARMING_CALLS):
        server.call("lore_read", path="absent.py")
    return server


def _theirs(repository):
    theirs = peer.peer_of(repository)
    server = McpServer([theirs.program, "serve"], theirs.root, theirs.home)
    server.call("lore_explain", scope="absent.py")
    return server


def _spread(timings):
    """The peer's few calls, at even distances among ours."""
    for seconds in timings:
        yield from [seconds, *[None] * (_CALLS // _PEER_CALLS - 1)]


def _explains(server, paths):
    for path in paths:
        seconds, text = server.call("lore_explain", scope=path)
        report.require('"statement"' in text, f"the peer has no claim on {path}")
        yield seconds


def _reads(server, paths, pause=0):
    """Each file is read for the first time."""
    for path in paths:
        time.sleep(pause)
        seconds, text = server.call("lore_read", path=path)
        report.require(f"--- {path}" in text, f"lore_read has no note on {path}")
        yield seconds


def _intact_lines(repository):
    """One noted line of each of some files, by path."""
    notes = repository.notes_in_place(_EDITED_FILES * len(_EDITS) + 1)
    return {note["path"]: note["line"] for note in notes}


def _read_edited(server, repository, path, line, edit, save):
    file, before = repository.root / path, server.call("lore_read", path=path).output
    old = file.read_bytes()
    try:
        save(file, b"\n".join(edit(old.split(b"\n"), line - 1)))
        seconds, text = server.call("lore_read", path=path)
    finally:
        file.write_bytes(old)
    report.require(text != before, f"lore_read did not see an edit of {path}")
    report.require(server.call("lore_read", path=path).output == before, f"lore_read did not see {path} restored")
    return seconds
