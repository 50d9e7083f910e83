"""Both servers without inotify, against the same servers with it. Each has its own copy of the cache."""

import random
import shutil
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.benchmarks.speed import report, tools
from tests.benchmarks.speed.processes import LanguageServer, McpServer, timed
from tests.scratch import LORE_LS
from tests.without_inotify import AT_THE_LIMIT, ON_A_NETWORK_DISK

_WITH = "with inotify"
_COMMANDS = {_WITH: [LORE_LS], "without inotify": AT_THE_LIMIT, "on a network disk": ON_A_NETWORK_DISK}
_CALLS, _SLOW_CALLS, _OPEN_FILES = 100, 7, 5
# The servers take turns, so each rests for three times as long.
_PAUSE_SECONDS = 1.1
_IDLE_SECONDS = 20
_TARGET, _IDLE_TARGET = 5, 0.01


def measure(repositories):
    for size, repository in repositories.items():
        repository.index()
        target = _TARGET if size == report.LARGE else None
        with _servers(repository, McpServer, "mcp") as servers:
            _measure_tools(repository, servers, target)
        with _servers(repository, LanguageServer, "serve", pulls=True) as servers:
            _measure_editor(repository, servers, target)


def _measure_tools(repository, servers, target):
    files, note = repository.noted_files(_CALLS), repository.notes_in_place(1)[0]
    asked = tools.queries([f"{one['title']} {one['body']}" for one in repository.notes], _CALLS)

    def read(server, path):
        seconds, text = server.call("lore_read", path=path)
        report.require(f"--- {path}" in text, f"lore_read has no note on {path}")
        return seconds

    def search(server, query):
        return next(tools.searches(server, "lore_search", "query", [query], "id: "))

    def read_edited(server, path, is_renamed):
        file, before = repository.root / path, server.call("lore_read", path=path).output
        with repository.edited(path):
            if is_renamed:
                Path(shutil.copy(file, f"{file}.tmp")).replace(file)
            seconds, text = server.call("lore_read", path=path)
        report.require(text != before, f"lore_read did not see an edit of {path}")
        return seconds

    def read_after_note(server, path):
        file = repository.root / ".lore/notes/just-written.md"
        try:
            file.write_text(f"---\npath: {path}\ntype: ai-instruction\n---\n# Just written\n")
            seconds, text = server.call("lore_read", path=path)
        finally:
            file.unlink()
        report.require("Just written" in text, f"lore_read did not see a new note on {path}")
        return seconds

    few = files[:_SLOW_CALLS]
    _compare(f"lore_read, {repository.label}", servers, read, files, target)
    _compare("lore_read after a pause", servers, read, few, target, _PAUSE_SECONDS)
    _compare("lore_search", servers, search, asked)
    _compare("lore_search after a pause", servers, search, asked[:_SLOW_CALLS], pause=_PAUSE_SECONDS)
    _compare("lore_read of a file just edited", servers, lambda *given: read_edited(*given, False), few)
    _compare("lore_read of a file just renamed over", servers, lambda *given: read_edited(*given, True), few)
    _compare("lore_read after a new note", servers, read_after_note, few)
    _report_idle("MCP server", servers, target)
    _require_edit_is_seen(repository, note, servers, lambda server: server.call("lore_read", path=note["path"]))


def _measure_editor(repository, servers, target):
    notes = repository.notes_in_place(_OPEN_FILES)
    first, some = notes[0], random.Random(3).choices(notes, k=_CALLS)
    for server in servers.values():
        for path in dict.fromkeys(note["path"] for note in notes):
            server.open(path)
        server.wait_until_idle()

    def hover(server, note):
        seconds, text = server.hover(note["path"], note["line"])
        report.require(text, f"no hover at {note['path']}:{note['line']}")
        return seconds

    def keystroke(server, version):
        server.replace(first["path"], version, (0, 0), (0, 1 - version % 2), " " * (version % 2))
        seconds, found = timed(server.request, "textDocument/diagnostic", server.document(first["path"]))
        report.require(found["items"], f"no diagnostics in {first['path']}")
        return seconds

    _compare(f"hover, {repository.label}", servers, hover, some, target)
    _compare("hover after a pause", servers, hover, some[:_SLOW_CALLS], target, _PAUSE_SECONDS)
    _compare("keystroke to diagnostics", servers, keystroke, range(1, _CALLS + 1))
    _report_idle("language server", servers, target)
    _require_edit_is_seen(repository, first, servers, lambda server: server.hover(first["path"], first["line"]))


@contextmanager
def _servers(repository, kind, argument, **options):
    with ExitStack() as stack:
        servers = {}
        for name, command in _COMMANDS.items():
            home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            shutil.copytree(repository.home, home, dirs_exist_ok=True)
            servers[name] = stack.enter_context(kind([*command, argument], repository.root, home, **options))
        yield servers


def _compare(title, servers, call, cases, target=None, pause=0):
    def trial(server):
        for case in cases:
            time.sleep(pause)
            yield call(server, case)

    times = report.medians(**{name: trial(server) for name, server in servers.items()})
    usual = times.pop(_WITH)
    for name, seconds in times.items():
        report.within(f"{title}, {name}", seconds, _WITH, usual, target)


def _report_idle(title, servers, target):
    time.sleep(2 * _PAUSE_SECONDS)
    before = {name: server.cpu_seconds() for name, server in servers.items()}
    time.sleep(_IDLE_SECONDS)
    for name, server in servers.items():
        what, share = f"idle {title}, share of a core, {name}", (server.cpu_seconds() - before[name]) / _IDLE_SECONDS
        if target:
            report.under(what, share, _IDLE_TARGET, "{:.2%}".format)
        else:
            report.row(what, f"{share:.2%}")


def _require_edit_is_seen(repository, note, servers, ask):
    """A note on another file is edited in place to be on this note's line. Nothing but its own stat shows that."""
    place = f"path: {note['path']}\nline: {note['line']}"
    file = next(one for one in (repository.root / ".lore/notes").iterdir() if note["path"] not in one.read_text())
    before = file.read_bytes()
    try:
        file.write_text(f"---\n{place}\ntype: ai-instruction\n---\n# Pointed here by hand\n")
        time.sleep(1)
        for name, server in servers.items():
            report.require("Pointed here" in ask(server).output, f"{name}, a note's edit was not seen in a second")
    finally:
        file.write_bytes(before)
