"""The language server over stdio, against an empty pygls server."""

import random
import re
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from tests.benchmarks.speed import report
from tests.benchmarks.speed.processes import LanguageServer, timed
from tests.scratch import LORE_LS

_OURS = [LORE_LS, "serve"]
_EMPTY = [sys.executable, Path(__file__).with_name("empty_server.py")]
_OPEN_FILES, _HOVERS, _STARTS = 20, 1000, 9
_EDITS, _EDITS_BETWEEN_ANSWERS = 10_000, 10
_LISTINGS, _LONG_REPLY_BYTES = 5, 100_000
_IDLE_SECONDS = 10
_TYPED = "total_2"


def hover(repositories):
    """On noted lines of twenty open files, in a random order."""
    with ExitStack() as stack:
        trials = {}
        for size, repository in repositories.items():
            repository.index()
            notes = repository.notes_in_place(_OPEN_FILES)
            for name, command in (("ours", _OURS), ("empty", _EMPTY)):
                server = stack.enter_context(_with_open(command, repository, notes))
                trials[f"{name} {size}"] = _hovers(server, random.Random(3).choices(notes, k=_HOVERS))
        times = {name: report.percentile_95(some) for name, some in report.in_turns(**trials).items()}
    for size, repository in repositories.items():
        title = f"hover, 95th percentile, {repository.label}"
        report.within(title, times[f"ours {size}"], "empty pygls", times[f"empty {size}"], 3)
    report.scaling("hover, 95th percentile", {size: times[f"ours {size}"] for size in repositories}, 1.5)


def start(repositories):
    """From starting the process to a hover that shows the note."""
    for size, repository in repositories.items():
        repository.index()
        notes = list({note["path"]: note for note in repository.notes_in_place(_STARTS)}.values())
        times = report.medians(
            ours=(_first_hover(_OURS, repository.root, repository.home, note) for note in notes),
            empty=(_first_hover(_EMPTY, repository.root, repository.home, note) for note in notes),
        )
        title, target = f"start to first hover, {repository.label}", 1.5 if size == report.LARGE else None
        report.within(title, times["ours"], "empty pygls", times["empty"], target)
        with tempfile.TemporaryDirectory() as home:
            cold = _first_hover(_OURS, repository.root, Path(home), notes[0])
        report.within("  with an empty cache, once", cold, "empty pygls", times["empty"])


def listing(repositories):
    """What an editor asks of all the notes, and an edit that moves some while a client keeps a list of them."""
    for repository in repositories.values():
        _listing(repository)


class _SkimmingClient(LanguageServer):
    """While `skims` is set, it decodes no long reply: that time would count against the hover behind it."""

    skims = False

    def _read(self):
        data = super()._read()
        is_skipped = self.skims and len(data) > _LONG_REPLY_BYTES
        return b'{%s, "result": null}' % re.search(rb'"id": ?\d+', data)[0] if is_skipped else data


def _listing(repository):
    repository.index()
    [note, *_] = repository.notes_in_place(1)
    with _SkimmingClient(_OURS, repository.root, repository.home, True, {"notifyNotesChanged": True}) as server:
        server.open(note["path"])
        server.hover(note["path"], 1)
        server.wait_until_idle()

        def moves():
            for version in range(1, _LISTINGS + 1):
                server.replace(note["path"], version, (0, 0), (0, 0), "\n")
                yield timed(_diagnostics, server, note["path"])[0]

        def asked(method, **params):
            for _ in range(_LISTINGS):
                yield timed(server.request, method, params)[0]

        trials = {
            "lore-ls.list": asked("workspace/executeCommand", command="lore-ls.list", arguments=[{}]),
            "workspace symbols, many hits": asked("workspace/symbol", query="the"),
            "workspace symbols, no hit": asked("workspace/symbol", query="zzzz"),
            "diagnostics of closed files": asked("workspace/diagnostic", previousResultIds=[]),
            "new line to diagnostics": moves(),
        }
        for name, timings in trials.items():
            report.row(f"{name}, {repository.label}", report.duration(statistics.median(timings)))
        server.skims = True
        number = server.ask("workspace/executeCommand", {"command": "lore-ls.list", "arguments": [{}]})
        report.row(f"while lore-ls.list runs, {repository.label}", "")
        line = note["line"] + _LISTINGS
        report.meanwhile(server.hovers_until(lambda one: "result" in one and one["id"] == number, note["path"], line))


def memory(repositories):
    """With twenty files open. At the size of the target, also while typing and while idle."""
    used = {}
    for size, repository in repositories.items():
        repository.index()
        notes = repository.notes_in_place(_OPEN_FILES)
        with _with_open(_OURS, repository, notes) as server:
            list(_hovers(server, notes))
            server.wait_until_idle()
            used[size], title = server.megabytes(), f"language server memory, {repository.label}"
            if size != report.LARGE:
                report.row(title, report.megabytes(used[size]))
                continue
            report.under(title, used[size], 150, report.megabytes)
            early, late = _while_typing(server, notes[0]["path"])
            report.within(f"  after {_EDITS:,} edits", late, f"after {_EDITS // 10:,}", early, 1.05, report.megabytes)
            server.wait_until_idle()
            before = server.cpu_seconds()
            time.sleep(_IDLE_SECONDS)
            share = (server.cpu_seconds() - before) / _IDLE_SECONDS
            report.under("  share of a core when idle", share, 0.0001, "{:.3%}".format)
    report.scaling("language server memory", used, 11, report.megabytes)


def _with_open(command, repository, notes):
    server = LanguageServer(command, repository.root, repository.home)
    for path in dict.fromkeys(note["path"] for note in notes):
        server.open(path)
    server.hover(notes[0]["path"], 1)
    server.wait_until_idle()
    return server


def _hovers(server, notes):
    for note in notes:
        seconds, text = server.hover(note["path"], note["line"])
        report.require(text, f"no hover at {note['path']}:{note['line']}")
        yield seconds


def _first_hover(command, root, home, note):
    begun = time.perf_counter()
    with LanguageServer(command, root, home) as server:
        server.open(note["path"])
        next(_hovers(server, [note]))
        return time.perf_counter() - begun


def _diagnostics(server, path):
    return server.request("textDocument/diagnostic", server.document(path))["items"]


def _typing(text, count):
    """Edits as a version, a start, an end and a text. Each word is typed where a name ends a line, then deleted."""
    rows = text.split("\n")
    ends = [(number, len(row)) for number, row in enumerate(rows) if row[-1:].isalpha()] or [(0, 0)]
    chance = random.Random(4)
    for version in range(count):
        typed = version % (len(_TYPED) + 1)
        if typed == 0:
            line, column = chance.choice(ends)
        cursor = (line, column + typed)
        yield version + 1, *((cursor, cursor, _TYPED[typed]) if typed < len(_TYPED) else ((line, column), cursor, ""))


def _while_typing(server, path):
    """Megabytes after a tenth of the edits and after all. A hover now and then makes the server place the notes."""
    sizes = []
    for version, *edit in _typing((server.root / path).read_text(), _EDITS):
        server.replace(path, version, *edit)
        if version % _EDITS_BETWEEN_ANSWERS == 0:
            server.hover(path, 1)
        if version in (_EDITS // 10, _EDITS):
            server.wait_until_idle()
            sizes.append(server.megabytes())
    return sizes
