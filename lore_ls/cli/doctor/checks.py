"""The checks of `lore-ls doctor`. Each is a function that yields any number of results.

A check imports what it examines when it runs, so that a library that does not load fails that check alone.
"""

import json
import os
import platform
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from lore_ls import settings
from lore_ls.actor import shell_actor
from lore_ls.cli import config
from lore_ls.cli.demo.sandbox import LORE_LS, TIMEOUT_SECONDS, AgentClient, EditorClient, Sandbox
from lore_ls.cli.doctor import REINSTALL
from lore_ls.cli.doctor.clients import check_client
from lore_ls.cli.doctor.results import CheckResult, describe_error, format_time
from lore_ls.errors import LoreError
from lore_ls.hooks import failures, jobs
from lore_ls.setup import executable
from lore_ls.setup.clients import CLIENTS
from lore_ls.setup.folders import current_roots
from lore_ls.text.counts import format_count

_GIT_SECONDS = 30
_EXTRA = 'the `languages` extra, as in `pipx install --force ".[languages]"`'
# tree-sitter-languages has no build for later versions.
_LAST_PYTHON_OF_EXTRA = (3, 12)
_CAUSES_SHOWN = 3
# Older failures are still listed, but their cause has most likely gone.
_FAILING_SECONDS = 24 * 3600
# The round trip's file, its code, and the lines that are then inserted above that code.
_FILE = "pay.py"
_CODE = "def charge(order):\n    return order.total\n"
_ABOVE = "import os\n\n\n"


def check_install() -> Iterator[CheckResult]:
    path, on_path = executable.find(), shutil.which("lore-ls")
    yield CheckResult("ok", f"lore-ls {version('lore-ls')} at {path}, on Python {platform.python_version()}")
    if on_path is None:
        yield CheckResult("notice", "lore-ls is not on PATH, where editors look for it", "add its folder to PATH")
    elif not executable.is_same(on_path, path):
        yield CheckResult("notice", f"PATH leads to {on_path}", "if that is another install, remove one of the two")


def check_git() -> Iterator[CheckResult]:
    if shutil.which("git") is None:
        yield CheckResult("fail", "git is not on PATH, so notes cannot follow code through history", "install git")
        return
    roots = current_roots()
    answer = _run_git("--version")
    if not answer.returncode and roots and roots.checkout:
        # This is where git refuses a checkout that belongs to another user.
        refusal = _run_git("-C", str(roots.top), "rev-parse", "--git-dir")
        answer = refusal if refusal.returncode else answer
    if answer.returncode:
        yield CheckResult("fail", f"git fails: {answer.stderr.strip()}", "run `git status` here, and follow its advice")
    else:
        yield CheckResult("ok", answer.stdout.strip())


def check_grammars() -> Iterator[CheckResult]:
    from lore_ls.syntax.languages import languages

    has_extra = find_spec("tree_sitter_languages") is not None
    absent = [one.name for one in languages() if "bundled" in one.description and not has_extra]
    expected = [one for one in languages() if one.name not in absent]
    broken = [one.name for one in expected if one.grammar is None or one.query("symbols") is None]
    if broken or not expected:
        yield CheckResult("fail", f"these grammars do not load: {', '.join(broken) or 'all'}", REINSTALL)
    else:
        yield CheckResult("ok", f"{format_count(len(expected), 'grammar')} load")
    if absent:
        python = "" if sys.version_info[:2] <= _LAST_PYTHON_OF_EXTRA else " on Python 3.11 or 3.12"
        message = f"notes on {', '.join(absent)} are anchored by text alone"
        yield CheckResult("notice", message, f"for their grammars, install lore-ls again{python} with {_EXTRA}")


def check_settings() -> Iterator[CheckResult]:
    paths, ignored = config.load_configuration().paths, config.list_ignored()
    files = [file for file in (paths["user_settings"], paths["repository_settings"]) if file and os.path.exists(file)]
    yield CheckResult("ok", f"read from {' and '.join(files)}" if files else "no settings file, so the defaults hold")
    for reason in ignored:
        yield CheckResult("notice", reason, "correct or remove it")


def check_folders() -> Iterator[CheckResult]:
    for folder in (settings.data_folder(), settings.cache_folder()):
        nearest = next(above for above in (folder, *folder.parents) if os.path.lexists(above))
        try:
            tempfile.TemporaryFile(dir=nearest).close()
        except OSError as error:
            fix = f"make {nearest} a folder that you can write to, or set LORE_HOME to one"
            yield CheckResult("fail", f"cannot write in {folder} ({error.strerror})", fix)
            return
    yield CheckResult("ok", f"data in {settings.data_folder()}, cache in {settings.cache_folder()}")


def check_index() -> Iterator[CheckResult]:
    from lore_ls.index import database
    from lore_ls.workspace import ignored, reads, remarks
    from lore_ls.workspace.checks import coverage
    from lore_ls.workspace.workspace import Workspace

    database.connect_in_memory().close()
    if current_roots() is None:
        yield CheckResult("ok", "SQLite has full-text search; this folder is in no repository")
        return
    with closing(Workspace.open(None, shell_actor())) as workspace:
        notes = workspace.catch_up().total
        invalid, slips = reads.list_invalid_files(workspace), remarks.list_for_path(workspace)
        unshared = ignored.explain_team_notes(workspace)
        left_out = coverage.list_left_out(workspace)
    yield CheckResult("ok", f"{format_count(notes, 'note')} for {workspace.root}")
    for sentence in left_out:
        message, _, fix = sentence.rstrip(".").rpartition("; ")
        yield CheckResult("notice", message[0].lower() + message[1:], fix)
    if unshared:
        message, _, fix = unshared.rpartition("; ")
        yield CheckResult("fail", message, fix)
    if invalid:
        message = f"{format_count(len(invalid), 'note file')} cannot be read, such as {invalid[0].file}"
        yield CheckResult("notice", message, "`lore-ls index` gives each cause")
    if slips:
        message = (
            f"{format_count(len(slips), 'slip')} in note files, such as on line {slips[0].line} of {slips[0].file}"
        )
        yield CheckResult("notice", message, "`lore-ls check` gives each cause")


def check_search() -> Iterator[CheckResult]:
    """Says whether search is by keywords only, and why. It downloads nothing."""
    from lore_ls.workspace import embeddings
    from lore_ls.workspace.workspace import Workspace

    try:
        model = embeddings.load_model(may_download=False)
    except LoreError as error:
        failure = describe_error(error, REINSTALL)
        yield failure._replace(status="notice", message=f"by keywords only, since {failure.message}")
        return
    if model is None:
        needs = "" if find_spec("onnxruntime") else "needs the `semantic` extra and "
        yield CheckResult(
            "ok", f"by keywords only; search by meaning {needs}is turned on by {settings.SEMANTIC.variable}=1"
        )
        return
    yield CheckResult("ok", f"by keywords and by meaning, with {settings.get(settings.EMBEDDING_MODEL)}")
    if current_roots():
        with closing(Workspace.open(None, shell_actor())) as workspace:
            if left := embeddings.count_unembedded(workspace, model):
                yield CheckResult("notice", f"{format_count(left, 'record')} not embedded yet", "run `lore-ls index`")


def check_round_trip() -> Iterator[CheckResult]:
    """Writes a note in a scratch repository, and reads it back through a real process of every front end."""
    if shutil.which("git") is None:
        yield CheckResult("notice", "not tried, as it needs git", "install git")
        return
    title = f"Round trip {secrets.token_hex(4)}"
    try:
        with tempfile.TemporaryDirectory(prefix="lore-doctor-", ignore_cleanup_errors=True) as name:
            answers = _run_round_trip(Sandbox(Path(name).resolve()), title)
    except LoreError as error:
        # The last line of a traceback has the cause.
        first, *rest = str(error).strip().splitlines()
        yield CheckResult("fail", ": ".join([first, *rest[-1:]]), REINSTALL)
        return
    if silent := [reader for reader, answer in answers.items() if title not in answer]:
        yield CheckResult("fail", f"a note written over MCP was not shown by {', '.join(silent)}", REINSTALL)
    else:
        yield CheckResult("ok", f"a note written over MCP followed its code, and was shown by {', '.join(answers)}")


def check_capture() -> Iterator[CheckResult]:
    from lore_ls.sessions.discovery import capture_opt_out

    found, roots = settings.resolve(settings.AUTO_CAPTURE), current_roots()
    if found.source == "default":
        yield CheckResult("notice", "automatic capture of sessions is off", "`lore-ls setup --capture` turns it on")
    elif origin := (roots and capture_opt_out(roots.root)) or (not found.value and found.origin):
        yield CheckResult("ok", f"automatic capture is turned off by {origin}")
    else:
        yield CheckResult("ok", "automatic capture is on")
    if overdue := jobs.count_overdue():
        fix = f"run `lore-ls capture` in each repository, and delete {jobs.folder()}"
        yield CheckResult("notice", f"{format_count(overdue, 'capture')} queued over an hour ago did not finish", fix)


def check_model() -> Iterator[CheckResult]:
    """Says which model would make claims. Nothing is sent to it."""
    from lore_ls.compiler.models.failures import NoModelError
    from lore_ls.compiler.models.providers import choose_model

    is_automatic = settings.get(settings.AUTO_COMPILE)
    try:
        model = choose_model()
    except NoModelError as error:
        lack = "compile.auto is on, but" if is_automatic else "only `compile`, `watch` and `import-prs` need one, and"
        yield CheckResult("fail" if is_automatic else "notice", f"{lack} {error}")
        return
    yield CheckResult("ok", f"{model.describe()} makes claims{', in the background too' if is_automatic else ''}")
    if is_automatic and not settings.get(settings.AUTO_CAPTURE):
        yield CheckResult(
            "notice", "compile.auto does nothing without automatic capture", "run `lore-ls setup --capture`"
        )


def check_hooks() -> Iterator[CheckResult]:
    recent = failures.recent_failures()
    if not recent:
        yield CheckResult("ok", "no hook has failed in the last week")
    counts = Counter(failure.cause for failure in recent)
    latest = {failure.cause: failure for failure in recent}
    for failure in sorted(latest.values(), reverse=True)[:_CAUSES_SHOWN]:
        when = format_time(failure.time)
        hook = " ".join(filter(None, (failure.agent, failure.event))) or "a hook"
        message = f"{hook} failed {format_count(counts[failure.cause], 'time')}, last at {when}: {failure.cause}"
        fix = f"mend the cause, or report it if it is a fault of lore-ls; then delete {failures.log_file()}"
        yield CheckResult("fail" if time.time() - failure.time < _FAILING_SECONDS else "notice", message, fix)


CHECKS: dict[str, Callable[[], Iterable[CheckResult]]] = {
    "install": check_install,
    "git": check_git,
    "grammars": check_grammars,
    "settings": check_settings,
    "folders": check_folders,
    "index": check_index,
    "search": check_search,
    **{name: partial(check_client, client) for name, client in CLIENTS.items()},
    "round-trip": check_round_trip,
    "capture": check_capture,
    "model": check_model,
    "hooks": check_hooks,
}


def run_checks() -> Iterator[tuple[str, CheckResult]]:
    for name, check in CHECKS.items():
        try:
            for result in check():
                yield name, result
        except Exception as error:  # A broken install can raise anything, and the other checks must still run.
            yield name, describe_error(error, REINSTALL)


def _run_git(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        ["git", *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=_GIT_SECONDS,
        check=False,
    )


def _run_round_trip(sandbox: Sandbox, title: str) -> dict[str, str]:
    sandbox.write({_FILE: _CODE})
    file = str(sandbox.root / _FILE)
    reading = {"tool_name": "Read", "tool_input": {"file_path": file}}
    event = {"hook_event_name": "PreToolUse", "session_id": "doctor", "cwd": str(sandbox.root), **reading}
    with closing(AgentClient(sandbox)) as agent, closing(EditorClient(sandbox)) as editor:
        agent.connect()
        editor.connect()
        agent.call("lore_write", path=_FILE, line=2, title=title, body="Written by lore-ls doctor.")
        sandbox.write({_FILE: _ABOVE + _CODE})
        return {
            "MCP": agent.call("lore_read", path=_FILE),
            "the command line": _read_output(sandbox, "list"),
            "a hook": _read_output(sandbox, "hook", json.dumps(event)),
            "the language server": editor.inspect(_FILE, _ABOVE.count("\n") + 2)[0],
        }


def _read_output(sandbox: Sandbox, command: str, stdin: str = "") -> str:
    return subprocess.run(
        [*LORE_LS, command],
        cwd=sandbox.root,
        env=sandbox.env,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=TIMEOUT_SECONDS,
        check=False,
    ).stdout
