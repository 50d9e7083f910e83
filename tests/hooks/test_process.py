"""The hook as a process: it fails open, loads little, and bears company."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import pytest

from lore_ls.hooks.failures import log_failure, log_file, recent_failures
from lore_ls.settings import cache_folder
from tests.hooks.session import LOOP, NO_LOOP, Session, note, run_hook, titles
from tests.mcp.agent import PAY
from tests.scratch import LORE_LS

RULE = ["Keep the retry loop"]
# Setup for `after`. Reading the constant before setting it makes a rename fail loudly.
EVERY_FOLDER_IS_LARGE = """
import os
from lore_ls.disk import folder_digest
folder_digest._LARGE_FOLDER_BYTES *= 0
if sys.platform == "linux":
    os.register_at_fork(after_in_parent=lambda: os.write(2, b"forked"))
"""


@pytest.fixture
def read(session):
    return session.payload("PreToolUse", tool_name="Read", tool_input={"file_path": "src/pay.py"})


def after(setup, payload, *options):
    """The hook, with some Python run first."""
    script = f"import sys\n{setup}\nfrom lore_ls.__main__ import main\nmain()"
    command = [sys.executable, *options, "-c", script, "hook"]
    done = subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True, check=False)
    assert done.returncode == 0
    return done


def imported(payload):
    rows = after("", payload, "-X", "importtime").stderr.splitlines()
    return {row.rpartition("|")[2].strip() for row in rows}


def existing(*modules):
    """The names as a set, each checked to be a module's: nothing imports a name that was renamed away."""
    for name in modules:
        spec = find_spec(name)
        # A folder left with only its __pycache__ is found too, but has no origin.
        assert spec and spec.origin, f"there is no module {name}; name the one that took its place"
    return set(modules)


def frameworks():
    # numpy comes with an extra, which may not be installed.
    return existing("pygls", "lsprotocol", "mcp", "click") | {"numpy"}


@pytest.mark.usefixtures("no_failures")
def test_no_framework_is_imported(repo, rule, session):
    repo.replace("src/pay.py", LOOP, NO_LOOP)
    edit = session.payload("PostToolUse", tool_name="Write", tool_input={"file_path": "src/pay.py"})
    for payload in (edit, session.payload("SessionStart"), session.payload("UserPromptSubmit", prompt="retry loop")):
        modules = imported(payload)
        assert "lore_ls.hooks.context" in modules
        assert not {name.split(".")[0] for name in modules} & frameworks()


@pytest.mark.usefixtures("no_failures")
def test_while_nothing_changes_nothing_slow_is_imported(repo, rule, read):
    repo.write(".gitignore", "dist/\n")
    note(repo, repo.write("dist/app.js", "built();\n").parent, "Never edit")
    # A status stands for a file only once the file system's clock has moved on.
    time.sleep(0.1)
    assert run_hook(repo, read)
    slow = existing("tree_sitter", "rapidfuzz", "yaml", "subprocess", "dataclasses", "platformdirs", "snowballstemmer")
    assert not imported(read | {"session_id": "another"}) & slow


@pytest.mark.usefixtures("no_failures")
def test_an_edit_that_only_shifts_a_note_loads_neither_search_nor_explanations(repo, rule, read):
    assert run_hook(repo, read)
    repo.replace("src/pay.py", "import gateway", "import os\nimport gateway")
    modules = imported(read | {"hook_event_name": "PostToolUse", "tool_name": "Write"})
    assert "lore_ls.index.placer" in modules
    assert not modules & existing("lore_ls.search.tables", "lore_ls.index.explanation")


@pytest.mark.usefixtures("no_failures")
def test_other_processes_that_check_a_large_folder_miss_no_edit(repo, rule, read):
    large = EVERY_FOLDER_IS_LARGE + "folder_digest._SHARE_BYTES //= folder_digest._SHARE_BYTES"
    time.sleep(0.1)
    assert [bool(after(large, read).stdout) for _ in range(3)] == [True, False, False]
    repo.replace(rule.file, "# Keep the", "# Mind the")
    done = after(large, read)
    assert "Mind the retry loop" in done.stdout
    assert ("forked" in done.stderr) == (sys.platform == "linux")


@pytest.mark.usefixtures("no_failures")
@pytest.mark.parametrize("setup", ["", EVERY_FOLDER_IS_LARGE], ids=["small", "large"])
def test_a_note_that_is_pointed_at_the_file_in_place_is_told(repo, read, setup):
    repo.write("src/other.py", "x = 1\n")
    repo.write(".lore/notes/a.md", "---\npath: src/other.py\n---\n# Came here\n")
    repo.write(".lore/notes/.a.md.swp", "an editor's")
    time.sleep(0.1)
    assert [after(setup, read).stdout for _ in range(2)] == ["", ""]
    repo.replace(".lore/notes/a.md", "other.py", "pay.py")
    assert "Came here" in after(setup, read).stdout


@pytest.mark.usefixtures("no_failures")
def test_what_does_not_concern_notes_opens_no_repository(repo, session, read):
    workspace = existing("lore_ls.workspace")
    assert run_hook(repo, session.payload("SessionStart")) is None
    assert not imported(read) & workspace
    note(repo, ".", "Everywhere")
    assert not imported(read | {"tool_name": "WebSearch"}) & workspace
    assert not imported(session.payload("Notification")) & workspace


@pytest.mark.usefixtures("no_failures")
def test_a_package_with_its_own_notes_is_watched_from_the_top(repo, session):
    repo.write("shop/pay.py", PAY)
    repo.write("shop/.lore/notes/a.md", "---\npath: pay.py\nsymbol: Payments.charge\ntype: warning\n---\n# Retry\n")
    assert run_hook(repo, session.payload("SessionStart"))
    repo.replace("shop/pay.py", LOOP, NO_LOOP)
    answer = run_hook(repo, session.payload("PostToolUse", tool_name="Bash", tool_input={"command": "make"}))
    assert titles(answer["hookSpecificOutput"]["additionalContext"]) == ["Retry"]


@pytest.mark.parametrize(
    ("flags", "stdin", "cause"),
    [
        (["--agnet", "codex"], "{}", "its one flag is --agent claude-code|codex|"),
        (["--agent", "nobody"], "{}", "--agent nobody` is wrong"),
        (["--agent"], "{}", "--agent` is wrong"),
        ([], "", "(0 bytes) is not a JSON object"),
        ([], '{"prompt": "secret', "is not a JSON object"),
        ([], '["secret"]', "is not a JSON object"),
    ],
)
def test_a_wrong_call_is_logged_and_exits_with_0(repo, flags, stdin, cause):
    done = repo.run("hook", *flags, stdin=stdin)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    [failure] = recent_failures()
    assert cause in failure.cause and "secret" not in log_file().read_text()


@pytest.mark.usefixtures("no_failures")
def test_values_of_the_wrong_type_are_passed_over(repo, rule, session):
    for odd in (None, 7, [], [None], {"file_path": [1], "command": {}}, "text"):
        for tool in ("Read", "Edit", "Bash"):
            assert session.send("PostToolUse", tool_name=tool, tool_input=odd, agent_id=odd, workspace_roots=odd) == ""
        assert session.prompt(odd) == ""


@pytest.mark.parametrize("module", ["tree_sitter", "sqlite3", "lore_ls.hooks.failures"])
def test_a_broken_install(repo, rule, read, module):
    repo.replace("src/pay.py", LOOP, NO_LOOP)
    done = after(f"sys.modules[{module!r}] = None", read)
    assert (done.stdout, done.stderr) == ("", "")
    assert [module in failure.cause for failure in recent_failures()] == ([] if "failures" in module else [True])


def test_a_failure_on_a_prompt_does_not_log_the_prompt(rule, session):
    broken = "from lore_ls.workspace import briefing\nbriefing.find_for_prompt = lambda _, prompt: {}[prompt]"
    assert after(broken, session.payload("UserPromptSubmit", prompt="secret plan")).stdout == ""
    [failure] = recent_failures()
    assert (failure.agent, failure.event) == ("claude-code", "UserPromptSubmit") and "KeyError at" in failure.cause
    assert "secret" not in log_file().read_text()


def test_an_answer_that_nobody_reads_does_not_count_as_shown(rule, session, read):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([LORE_LS, "hook"], input=json.dumps(read).encode(), stdout=writing, check=False)
    os.close(writing)
    assert done.returncode == 0 and len(recent_failures()) == 1
    assert titles(session.read("src/pay.py")) == RULE


@pytest.mark.usefixtures("no_failures")
def test_of_calls_at_once_exactly_one_shows_the_note(repo, rule, read):
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: run_hook(repo, read), range(6)))
    assert len(list(filter(None, answers))) == 1


def test_the_memory_is_disposable_and_pruned(repo, rule, session):
    session.read("src/pay.py")
    [file] = (cache_folder() / "hooks").iterdir()
    file.write_bytes(b"not a database" * 100)
    assert [titles(session.read("src/pay.py")) for _ in range(2)] == [RULE, []]
    os.utime(file, (0, 0))
    Session(repo, session_id="later").read("src/pay.py")
    assert not file.exists()


def test_notes_are_shown_when_nothing_can_be_remembered(rule, session):
    (cache_folder() / "hooks").write_text("in the way")
    assert titles(session.read("src/pay.py")) == RULE
    assert "hooks" in recent_failures()[0].cause


def test_the_log_is_bounded_and_keeps_the_latest():
    for number in range(1000):
        log_failure(ValueError(f"{number} {'x' * 1000}"))
    with log_file().open("a") as log:
        log.write('{"time": "cut sh')
    assert sum(file.stat().st_size for file in cache_folder().iterdir()) < 140_000
    assert recent_failures()[-1].cause.startswith("ValueError: 999 ")
    assert recent_failures(seconds=-60) == []
