"""A note arrives when a command fails with the error that it quotes."""

import json
import time

import pytest

from lore_ls.text.error_texts import Output, list_error_texts
from tests.hooks.session import Agent, note, run_hook, titles
from tests.hooks.test_process import existing, imported

pytestmark = pytest.mark.usefixtures("no_failures")

TITLE, ERROR = "Rebuild the ledger", "error: ledger snapshot 41 is out of date"
ARRIVING = [
    ("It fails with `database is locked`.", "sqlite3.OperationalError: database is locked"),
    ('On "too many open files", raise the limit.', "accept4: Too many open files"),
    ("“No module named ‘psycopg2’” means no extra.", "ModuleNotFoundError: No module named 'psycopg2'"),
    ("Don't panic at 'refusing to merge\nunrelated histories'.", "fatal: refusing to merge unrelated histories"),
    ("So:\n\n```console\n$ make\nld: symbol _tls_init not found\n```", "ld: symbol _tls_init not found"),
    ("So:\n\n    error[E0382]: borrow of moved value\n", "\x1b[1;31merror[E0382]\x1b[0m: borrow of moved value: `x`"),
    ("> src/a.go:12:5: undefined: NewStore", "C:\\work\\pkg\\b.go:907:13: undefined: NewStore"),
    ("`could not acquire lease on /tmp/a/x.db after 3s`", "could not acquire lease on ~/b/y.db after 2m30s"),
    ("`open conf/tls.pem: no such file or directory`", "open /srv/conf/tls.pem: no such file or directory"),
    ("`worker 3 rejected batch 1f9e2c7ab4`", "2026-03-01T10:00:00Z worker 12 rejected batch c04d99e1f2"),
    ("`tenant <id> has no billing ... profile`", "tenant acme-west has no billing or tax profile"),
    ("`peer dependency cannot be resolved`", "npm ERR! peer dependency\r\nnpm ERR! cannot be resolved"),
    ("`checksum mismatch in vendored bundle`", "│ checksum mismatch in ven\n│ dored bundle"),
    ('```go\nreturn fmt.Errorf("shard %d is draining: %w", n, err)\n```', "shard 4 is draining: busy"),
    ("Node 17 dies with `ERR_OSSL_EVP_UNSUPPORTED`.", "  code: 'ERR_OSSL_EVP_UNSUPPORTED'"),
    ("The build says `JavaScript heap out of memory`.", "Allocation failed - JavaScript heap out of memory"),
    ("报错“无法连接到消息队列”时重启。", "错误：无法连接到消息队列 (5672)"),
]
SILENT = [
    *(
        (f"It fails with `{text}`.", text)
        for text in (
            "exit status 1",
            "No such file or directory",
            "ValueError",
            "Error: command failed with exit code 2",
            "Traceback (most recent call last):",
            "panic: runtime error: invalid memory address or nil pointer dereference",
            "cargo clippy --no-deps",
            "golangci-lint run ./...",
            "errors.Is(err, ErrStaleLedger)",
            "src/errors/ledger.py",
        )
    ),
    ("Raise `StaleLedgerError` here.", "StaleLedgerError"),
    ('The banner is "Starting the payment workers".', "Starting the payment workers"),
    ("```python\nledger is not None and ledger.failed\n```", "ledger is not None and ledger.failed"),
    ("`No module named 'yaml'`", "No module named 'yamlfix'"),
    ("`error TS2589: bad type depth`", "error TS2322: bad type depth"),
    ("`open conf/tls.pem: no such file or directory`", "open conf/app.ini: no such file or directory"),
    ("`CONFLICT (content): Merge conflict in web/yarn.lock`", "CONFLICT (content): Merge conflict in web/app.js"),
    ("`tenant <id> has no profile`", f"tenant {'word ' * 40} has no profile"),
    ("`database is locked`", '+\tstop("database is locked")\n{"hunk": "@@\\n+\\tstop(\\"database is locked\\")"}'),
    ("`database is locked`", "--- PASS: TestOpen/database_is_locked\ntest_database_is_locked PASSED"),
]


@pytest.mark.parametrize(("text", "output"), ARRIVING + SILENT)
def test_a_quote_and_an_output(text, output):
    assert any(map(Output(f"building\n{output}\ndone").has, list_error_texts([text]))) == ((text, output) in ARRIVING)


@pytest.fixture
def quoting(repo):
    repo.write("ledger.py", "x = 1\n")
    return note(repo, "ledger.py", TITLE, "Run `make ledger` when it fails with `ledger snapshot 7 is out of date`.")


def run(name, command, output, code):
    """An agent's event and payload after a command."""
    shell = {"tool_name": "Bash", "tool_input": {"command": command}}
    if name == "claude-code" and code:
        return "PostToolUseFailure", shell | {"error": f"Exit code {code}\n{output}"}
    gemini = f"<untrusted_context>\nOutput: {output}\n{f'Exit Code: {code}' * bool(code)}\n</untrusted_context>"
    copilot = {"resultType": "success", "textResultForLlm": f"{output}\n<shellId: 0 completed with exit code {code}>"}
    cursor = json.dumps({"exitCode": code, "stdout": output})
    return {
        "claude-code": ("PostToolUse", shell | {"tool_response": {"stdout": output, "stderr": ""}}),
        "codex": ("PostToolUse", shell | {"tool_response": output}),
        "opencode": ("PostToolUse", shell | {"tool_response": {"output": output, "exit_code": code}}),
        "gemini": ("AfterTool", shell | {"tool_name": "run_shell_command", "tool_response": {"llmContent": gemini}}),
        "copilot": (None, {"toolName": "bash", "toolArgs": {"command": command}, "toolResult": copilot}),
        "cursor": ("postToolUse", shell | {"tool_name": "Shell", "tool_output": cursor}),
    }[name]


def tell(repo, name, *result, session="s"):
    event, fields = run(name, *result)
    return Agent(repo, name).send(event, **fields, session_id=session)


@pytest.mark.parametrize("name", ["claude-code", "codex", "opencode", "gemini", "copilot", "cursor"])
def test_the_note_comes_once_after_a_failure_in(repo, quoting, name):
    assert tell(repo, name, "make", "error: disk quota", 2) == ""
    assert tell(repo, name, "git log -p | head; grep -r snapshot .", ERROR, 0) == ""
    # Codex gives no exit code, so only the output can tell.
    assert tell(repo, name, "make", ERROR.removeprefix("error: " * (name == "codex")), 0) == ""
    told = tell(repo, name, "make", ERROR, 2)
    assert titles(told) == [TITLE] and "A Lore note quotes an error in this command's output:" in told
    assert tell(repo, name, "make", ERROR, 2) == ""
    assert titles(tell(repo, name, "make 2>&1 | tail", ERROR, 0, session="piped")) == [TITLE]


def test_a_note_that_came_earlier_is_named_once(repo, quoting, session):
    session.read("ledger.py")
    told = [tell(repo, "claude-code", "make", ERROR, 2, session="s1") for _ in range(2)]
    assert f"> {TITLE}" in told[0] and "make ledger" not in told[0] and told[1] == ""


def test_only_the_ends_of_a_large_output_are_read(repo, quoting):
    filler = "compiling a/b.c\n" * 100_000
    assert tell(repo, "claude-code", "make", f"{filler}{ERROR}\n{filler}", 2) == ""
    assert titles(tell(repo, "claude-code", "make", f"{'x' * 1_000_000}\n{' ' * 39_000}\n{ERROR}", 2)) == [TITLE]


def test_a_claims_citation_counts_but_no_withheld_or_resolved_one_comes(repo):
    def write(id, source, more=""):
        claim = f"kind: claim\ncitations:\n  - {{quote: '{ERROR}', source: {source}}}"
        body = f"It fails with `{ERROR}`." * (id != "cited")
        repo.write(f".lore/notes/{id}.md", f"---\nid: {id}\n{more}{claim}\n---\n# {id}\n\n{body}\n")

    write("cited", "session")
    write("withheld", "pull-request")
    write("resolved", "session", "status: resolved\n")
    assert titles(tell(repo, "claude-code", "make", ERROR, 2)) == ["cited"]


def test_a_success_loads_nothing_for_it(repo, quoting, session):
    # A status stands for a file only once the file system's clock has moved on.
    time.sleep(0.1)
    assert run_hook(repo, session.payload("SessionStart"))
    assert run_hook(repo, session.payload("PreToolUse", tool_name="Read", tool_input={"file_path": "ledger.py"}))
    event, fields = run("claude-code", "make", ERROR, 0)
    assert not imported(session.payload(event, **fields)) & existing("lore_ls.text.error_texts", "tree_sitter")
