"""`claude` and `codex` as fakes on a scratch PATH, and which provider is chosen."""

import json
import os
import re
import select
import sys
import tomllib
from pathlib import Path

import pytest

from lore_ls.compiler.models.endpoints import locate
from lore_ls.compiler.models.failures import BadReplyError, CutOffError, ModelError, NoModelError, TooLongError
from lore_ls.compiler.models.providers import choose_model
from tests.systems.needs import require

SCHEMA = {"type": "object", "properties": {"claims": {"type": "array"}}, "required": ["claims"]}
GOOD = {"claims": ["é"]}
ISSUED = "sk-" + "proj-" + "x" * 20

FAKE = """
import json, os, sys, time
plan, arguments = json.load(open(__file__ + ".plan")), sys.argv[1:]
if "status" in arguments:
    print(plan["status"], file=sys.stderr)
    sys.exit()
files = {name: open(name, encoding="utf-8").read() for name in os.listdir()}
call = dict(arguments=arguments, stdin=sys.stdin.buffer.read().decode(), folder=os.getcwd(), files=files)
with open(__file__ + ".calls", "a") as calls:
    print(json.dumps(call | {"variables": dict(os.environ)}), file=calls)
if "hold" in plan:
    held = os.open(plan["hold"], os.O_WRONLY)
    os.fork()
    time.sleep(60)
if "reply" in plan:
    open(arguments[arguments.index("-o") + 1], "w", encoding="utf-8").write(plan["reply"])
for event in plan.get("events", []):
    print(json.dumps(event))
print(plan.get("stderr", ""), file=sys.stderr)
sys.exit(plan.get("code", 0))
"""


@pytest.fixture(autouse=True)
def fake(tmp_path, variables):
    """Installs a fake, and gives a function that returns its calls."""
    variables(PATH=tmp_path, LORE_MODEL_PROVIDER=None)

    def install(name, status="", **plan):
        require("posix", "the fake is a script")
        (tmp_path / name).write_text(f"#!{sys.executable} -IS\n{FAKE}")
        (tmp_path / name).chmod(0o755)
        (tmp_path / f"{name}.plan").write_text(json.dumps(plan | {"status": status}))
        return lambda: [json.loads(line) for line in (tmp_path / f"{name}.calls").read_text().splitlines()]

    return install


def ask(prompt="We never retry."):
    return choose_model(lambda _: None).ask("Find claims.", prompt, SCHEMA)


def result(**fields):
    return {"type": "result", "subtype": "success", "is_error": False} | fields


def after(call, option):
    return call["arguments"][call["arguments"].index(option) + 1]


def check_kept_apart(call, prompt):
    assert call["stdin"] == prompt and "Find claims." not in str(call["arguments"])
    assert call["files"]["system.md"].startswith("Find claims.")
    assert call["folder"] != os.getcwd() and not os.path.exists(call["folder"])
    assert call["variables"]["LORE_MODEL_CALL"] == "1" and "withheld" not in call["variables"].values()


def test_claude_runs_without_hooks_tools_or_a_transcript(fake, variables):
    variables(**dict.fromkeys(("CLAUDECODE", "OPENAI_API_KEY", "LORE_MODEL_API_KEY", "GIT_DIR"), "withheld"))
    calls = fake("claude", events=[result(result="Done.", structured_output=GOOD)])
    prompt = "日本 @notes.txt " * 50_000
    assert ask(prompt) == GOOD
    [call] = calls()
    check_kept_apart(call, prompt)
    assert {"-p", "--no-session-persistence", "--strict-mcp-config"} <= set(call["arguments"])
    assert (after(call, "--tools"), after(call, "--model")) == ("", "haiku")
    assert json.loads(after(call, "--settings")) == {"disableAllHooks": True}
    assert json.loads(after(call, "--json-schema")) == SCHEMA
    assert call["variables"]["CLAUDE_CODE_DISABLE_ATTACHMENTS"] == "1"


def test_claude_in_verbose_mode_with_a_fenced_reply(fake):
    fake("claude", events=[[{"type": "system"}, result(result=f"```json\n{json.dumps(GOOD)}\n```")]])
    assert ask() == GOOD


def test_codex_runs_without_hooks_tools_or_a_transcript(fake, variables, home):
    variables(ANTHROPIC_API_KEY="withheld", LORE_MODEL="gpt-9")
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text('cli_auth_credentials_store = "keyring"\nnotify = ["x"]\n')
    calls = fake("codex", reply=json.dumps(GOOD), events=[{"type": "error", "message": "Reconnecting... 1/5"}])
    assert ask() == GOOD
    [call] = calls()
    check_kept_apart(call, "We never retry.")
    arguments = call["arguments"]
    assert (arguments[0], arguments[-1], after(call, "--model")) == ("exec", "-", "gpt-9")
    assert {"--ephemeral", "--ignore-user-config", "--skip-git-repo-check"} <= set(arguments)
    options = tomllib.loads("\n".join(arguments[at + 1] for at, word in enumerate(arguments) if word == "-c"))
    assert options["features"]["hooks"] is options["features"]["shell_tool"] is False
    assert (options["web_search"], after(call, "--sandbox")) == ("disabled", "read-only")
    assert options["agents"]["enabled"] is False
    assert options["cli_auth_credentials_store"] == "keyring" and "notify" not in options
    assert json.loads(call["files"][Path(after(call, "--output-schema")).name])["additionalProperties"] is False


def claude_says(text, **fields):
    return "claude", {"events": [result(is_error=True, result=text, **fields)], "code": 1}


def codex_says(text):
    return "codex", {"events": [{"type": "turn.failed", "error": {"message": text}}], "code": 1}


@pytest.mark.parametrize(
    ("name", "plan", "kind", "message", "tries"),
    [
        (*claude_says("Not logged in · Please run /login"), ModelError, "run `claude auth login`", 1),
        (*claude_says("You've hit your limit · resets 3pm", api_error_status=429), ModelError, "3pm.*the reset", 1),
        (*claude_says("Prompt is too long"), TooLongError, "too long", 1),
        (*claude_says("API Error: response exceeded the 32000 output token maximum"), CutOffError, "cut off", 1),
        (*claude_says("API Error: 529 Overloaded"), ModelError, "busy or down", 5),
        (*claude_says("", subtype="error_max_structured_output_retries"), BadReplyError, "the JSON asked for", 3),
        ("claude", {"stderr": "error: unknown option '--tools'", "code": 1}, ModelError, "tools.*claude update", 1),
        ("claude", {}, ModelError, "no output", 1),
        (*codex_says("unexpected status 401 Unauthorized"), ModelError, "run `codex login`", 1),
        (*codex_says("You've hit your usage limit."), ModelError, "no quota left", 1),
        (*codex_says("Codex ran out of room in the model's context window."), TooLongError, "too long", 1),
        ("codex", {"stderr": "error: unexpected argument", "code": 2}, ModelError, "argument.*update codex", 1),
        ("codex", {}, BadReplyError, "an empty reply", 3),
    ],
)
def test_failures(fake, name, plan, kind, message, tries):
    calls = fake(name, **plan)
    with pytest.raises(kind, match=message):
        ask()
    assert len(calls()) == tries


def test_a_command_that_hangs_is_ended_with_its_children(fake, variables, tmp_path):
    os.mkfifo(tmp_path / "held")
    held = os.open(tmp_path / "held", os.O_RDONLY | os.O_NONBLOCK)
    variables(LORE_MODEL_TIMEOUT=1)
    fake("claude", hold=str(tmp_path / "held"))
    with pytest.raises(ModelError, match="`claude` did not answer in 1 s"):
        choose_model().backend.complete("", "", SCHEMA)
    # The pipe ends once no process holds it.
    assert select.select([held], [], [], 30)[0] and os.read(held, 1) == b""
    os.close(held)


def test_auto_takes_the_first_that_is_available(fake, variables):
    with pytest.raises(NoModelError, match=r"`claude` is not on PATH.*OPENAI_API_KEY is not set\. To get a model"):
        choose_model()
    variables(OPENAI_API_KEY="k")
    assert choose_model().describe() == "gpt-6-luna through https://api.openai.com (openai)"
    variables(ANTHROPIC_API_KEY="k")
    fake("claude", status='{\n  "loggedIn": false\n}')
    fake("codex", status="Not logged in")
    assert choose_model().provider == "anthropic"
    fake("codex", status="Logged in using ChatGPT")
    assert choose_model().provider == "codex-cli"
    fake("claude", status='{"loggedIn": true}')
    assert choose_model().describe() == "haiku through the `claude` command (claude-cli)"
    variables(LORE_MODEL="gpt-9")
    assert choose_model().provider == "codex-cli"
    variables(LORE_MODEL_BASE_URL="http://127.0.0.1:8080")
    assert choose_model().describe() == "gpt-9 through http://127.0.0.1:8080 (openai)"


def test_a_codex_that_is_set_to_another_provider_is_not_sent_to_openai(fake, home):
    fake("codex")
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text('model_provider = "azure"\n')
    with pytest.raises(NoModelError, match="model_provider of its own"):
        choose_model()


def test_a_repository_chooses_nothing(fake, tmp_path, variables, monkeypatch):
    (tmp_path / ".lore").mkdir()
    (tmp_path / ".lore/lore-ls.toml").write_text('[model]\nprovider = "openai"\nbase_url = "http://127.0.0.1:8080"\n')
    fake("claude")
    monkeypatch.chdir(tmp_path)
    variables(PATH=".", LORE_ROOT=tmp_path)
    with pytest.raises(NoModelError, match="`claude` is not on PATH"):
        choose_model()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"LORE_MODEL_PROVIDER": "none", "OPENAI_API_KEY": "k"}, "turned off by LORE_MODEL_PROVIDER"),
        ({"LORE_MODEL_PROVIDER": "codex-cli", "OPENAI_API_KEY": "k"}, "asks for codex-cli, but `codex` is not on PATH"),
        ({"LORE_MODEL_PROVIDER": "anthropic", "OPENAI_API_KEY": "k"}, "but ANTHROPIC_API_KEY is not set"),
        ({"LORE_MODEL": "--help"}, "must be a model's name"),
        ({"LORE_MODEL_BASE_URL": "localhost:8080"}, "is not a URL"),
        ({"LORE_MODEL_BASE_URL": "http://localhost:port"}, "is not a URL"),
        ({"LORE_MODEL_BASE_URL": "http://me:hidden@localhost"}, "holds a user or password"),
        ({"OPENAI_API_KEY": "hidden\nkey"}, "OPENAI_API_KEY holds a line break"),
        ({"LORE_MODEL_PROVIDER": "anthropic", "LORE_MODEL_BASE_URL": "https://api.openai.com"}, "belongs to openai"),
    ],
)
def test_wrong_settings(variables, values, message):
    variables(**values)
    with pytest.raises(ModelError, match=re.escape(message)) as raised:
        choose_model()
    assert "hidden" not in str(raised.value)


@pytest.mark.parametrize(
    ("provider", "base", "url"),
    [
        ("openai", "http://localhost:1", "http://localhost:1/v1/chat/completions"),
        ("openai", "http://localhost:1/v1beta/openai/", "http://localhost:1/v1beta/openai/chat/completions"),
        ("openai", "http://localhost:1/a/chat/completions?v=2", "http://localhost:1/a/chat/completions?v=2"),
        ("anthropic", "http://localhost:1/v1/", "http://localhost:1/v1/messages"),
        ("anthropic", "http://localhost:1/a/v1/messages", "http://localhost:1/a/v1/messages"),
    ],
)
def test_a_url_as_people_write_it(provider, base, url):
    assert locate(provider, base, is_named=True).url == url


@pytest.mark.parametrize(
    ("key", "base", "usual", "is_named", "is_sent"),
    [
        (ISSUED, "", None, False, True),
        (ISSUED, "", "https://gateway.invalid", False, True),
        (ISSUED, "https://other.invalid", None, True, False),
        (ISSUED, "http://[::1]:1", None, True, True),
        ("theirs", "https://other.invalid", None, True, True),
        ("theirs", "https://other.invalid", None, False, False),
        ("theirs", "http://other.invalid", None, True, False),
    ],
)
def test_where_the_vendors_variable_may_go(variables, key, base, usual, is_named, is_sent):
    variables(OPENAI_API_KEY=key, OPENAI_BASE_URL=usual)
    endpoint = locate("openai", base, is_named=is_named)
    assert endpoint.key == (key if is_sent else None) and key not in repr(endpoint)
