"""One scripted session in each real agent, judged by what its model was sent.

An agent is slow to start, so each has one test, and each thing that its session shows is a subtest.
"""

import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from tests.agents import shop
from tests.agents.drivers import TITLE, ClaudeCode, Codex, Copilot, Gemini, Opencode
from tests.agents.mock import Model
from tests.agents.wire import Call

BRIEFING = "open Lore notes"
EDITED = "This edit changed or removed the code under a Lore warning"
CHANGED = "the code under a Lore warning was changed"
SENT_BACK = "This turn would end with a rule of a Lore ai-instruction broken"
DECISION = "We decided to never retry a charge, because the gateway bills each try."
CLAIM = {
    "statement": "A charge is never retried, because the gateway bills each try.",
    "category": "decision",
    "adoption": "current",
    "path": "src/pay.py",
    "quotes": [DECISION],
}
# The whole command takes as long as a turn, most of it for grammars and servers.
SOME_OF_DOCTOR = """
import sys
from lore_ls.cli.doctor.checks import CHECKS
for name in sys.argv[1:]:
    for result in CHECKS[name]():
        print(result.status, result.message)
"""


def test_claude_code(sandbox, subtests):
    agent = ClaudeCode(sandbox)
    check_session(agent, subtests)
    with subtests.test("compile"):
        request = compile_session(sandbox, Call("StructuredOutput", {"claims": [CLAIM]}))
        assert [tool["name"] for tool in request.body["tools"]] == ["StructuredOutput"]
    check_next_briefing(agent, Codex(sandbox), subtests)


def test_codex(sandbox, subtests):
    agent = Codex(sandbox)
    agent.set_up()
    with subtests.test("doctor knows that the hooks are not trusted"):
        notices = [row["message"] for row in sandbox.json("doctor") if row["status"] == "notice"]
        assert "Codex skips lore-ls's hooks, which are not trusted yet" in notices
    check_session(agent, subtests)
    with subtests.test("compile"):
        request = compile_session(sandbox, json.dumps({"claims": [CLAIM]}))
        [tools] = [json.dumps(item) for item in request.body["input"] if item.get("type") == "additional_tools"]
        assert not [tool for tool in ("spawn_agent", "### `exec_command`", "lore_read") if tool in tools]
    check_next_briefing(agent, ClaudeCode(sandbox), subtests)


def test_gemini(sandbox, subtests):
    agent = Gemini(sandbox)
    # It is briefed again, though a headless session keeps what came with its first prompt.
    check_session(agent, subtests, briefings_on_resume=2)
    check_next_briefing(agent, ClaudeCode(sandbox), subtests)


def test_copilot(sandbox, subtests):
    agent = Copilot(sandbox)
    check_session(agent, subtests)
    check_next_briefing(agent, ClaudeCode(sandbox), subtests)


def test_opencode(sandbox, subtests):
    agent = Opencode(sandbox)
    check_session(agent, subtests)
    check_next_briefing(agent, ClaudeCode(sandbox), subtests)


def test_the_plugin_in_claude_code(sandbox):
    agent = ClaudeCode(sandbox)
    agent.server = "plugin_lore-ls_lore-ls"
    sandbox.run("claude", "plugin", "marketplace", "add", Path(__file__).parents[2])
    sandbox.run("claude", "plugin", "install", "lore-ls@lore-ls")
    script = {
        "read": agent.read("src/pay.py"),
        **agent.find_tools(),
        "mcp": agent.mcp("lore_read", path="src/tax.py"),
        **agent.delegate("Cut costs.", background=True),
    }
    model = agent.run(shop.PROMPT, script, subagent=build_subagent(agent))
    first = model.requests[0].text
    assert BRIEFING in first and "lore-ls:writing-notes" in first and shop.ON_CHARGE not in first
    assert shop.ON_CHARGE in model.told("read")
    assert shop.ON_TAX in model.told("mcp")
    assert shop.ON_SHIP in model.told("wait")


def build_script(agent):
    return {
        "read": agent.read("src/pay.py"),
        "edit": agent.edit("src/pay.py", "retries=3", "retries=0"),
        **agent.find_tools(),
        "mcp": agent.mcp("lore_read", path="src/tax.py"),
        "save": agent.mcp("lore_save_session", title="Saved over MCP", summary="Stopped the retries."),
        "fail": agent.shell(f"sed -i s/True/False/ src/refund.py && echo 'error: {shop.ERROR}' >&2 && false"),
        "add": agent.shell("lore-ls add src/stock.py --title 'From the shell'"),
        "commit": agent.shell("git commit -am 'Stop retrying'"),
        **agent.delegate("Cut costs."),
        "break": agent.shell("sed -i s/queue/send_now/ src/mail.py"),
        "stop": "That is all.",
    }


def build_subagent(agent):
    return Model({"edit": agent.shell("sed -i s/True/False/ src/ship.py"), "answer": agent.answer("Costs are cut.")})


def check_session(agent, subtests, briefings_on_resume=1):
    agent.set_up()
    agent.trust()
    subagent = build_subagent(agent)
    model = agent.run(shop.PROMPT, build_script(agent), subagent=subagent)
    check_first_turn(model, subtests)
    with subtests.test("a subagent is briefed, and warned after its edit"):
        assert shop.GENERAL in subagent.after("edit").text
        assert shop.ON_SHIP in subagent.told("edit")
    update = agent.mcp("lore_update", id=".lore/local/from-the-shell.md", body="Updated over MCP.")
    resumed = agent.run(DECISION, {**agent.find_tools(), "update": update}, resume=True).requests[0]
    with subtests.test("resumed, it has the first prompt"):
        assert shop.PROMPT in resumed.text and DECISION in resumed.text
    with subtests.test("resumed, it has the briefing"):
        assert resumed.text.count(BRIEFING) == briefings_on_resume
    check_stored(agent, subtests)
    with subtests.test("doctor finds the hook trusted and run, and no failure"):
        rows = agent.sandbox.run(sys.executable, "-c", SOME_OF_DOCTOR, agent.name, "hooks").splitlines()
        assert [row for row in rows if not row.startswith("ok ")] == []
        assert any("its hook last ran" in row for row in rows)


def check_first_turn(model, subtests):
    first = model.requests[0].text
    with subtests.test("the briefing"):
        assert first.count(BRIEFING) == first.count(shop.GENERAL) == 1
    with subtests.test("the note that matches the prompt, and no other"):
        assert [word for word in shop.WORDS if word in first] == [shop.GENERAL, shop.ON_PROMPT]
    with subtests.test("a file's note comes with the read"):
        assert shop.ON_CHARGE not in first
        assert model.told("read").count(shop.ON_CHARGE) == 1
    with subtests.test("the warning after an edit"):
        assert EDITED in model.told("edit") and shop.ON_CHARGE in model.told("edit")
    with subtests.test("an MCP call"):
        assert shop.ON_TAX in model.told("mcp")
    with subtests.test("a session is saved over MCP"):
        assert "Saved session" in model.told("save")
    with subtests.test("the warning after a command that fails"):
        assert f"While this command ran, {CHANGED}" in model.told("fail") and shop.ON_REFUND in model.told("fail")
    with subtests.test("the note that quotes the command's error"):
        assert shop.ON_ERROR not in model.before("fail").text and shop.ON_ERROR in model.told("fail")
    with subtests.test("what a subagent changed is told on its return"):
        assert shop.ON_SHIP in model.told("wait")
    with subtests.test("a broken rule is told at once"):
        assert "a rule of a Lore ai-instruction was broken" in model.told("break")
    with subtests.test("sent back for the broken rule, once"):
        assert SENT_BACK in model.told("stop") and shop.RULE in model.told("stop")
        assert len(model.requests) == len(model.script) + 1


def check_stored(agent, subtests):
    sandbox = agent.sandbox
    [note] = [one for one in sandbox.json("list") if one["title"] == "From the shell"]
    with subtests.test("the agent's shell is recognised"):
        assert note["author"] == f"{agent.name} (agent)"
    with subtests.test("what setup says to allow lets it overwrite a note"):
        assert note["body"] == "Updated over MCP."
    with subtests.test("both turns are captured as one session, with its edit and its commit"):
        [session] = [one for one in sandbox.json("session", "list") if one["source"] == "captured"]
        assert session["agent"] == agent.name
        assert session["title"].rstrip(".") in (shop.PROMPT.rstrip("."), TITLE)
        assert "src/pay.py" in [edit["path"] for edit in session["edits"]]
        assert any("Stop retrying" in artifact for artifact in session["artifacts"])
        assert any("never retry" in decision for decision in session["decisions"])
    with subtests.test("nothing that lore-ls said is captured"):
        with closing(sqlite3.connect(sandbox.home / "lore/sessions.db")) as database:
            stored = "\n".join(database.iterdump())
        assert DECISION in stored
        assert [word for word in shop.WORDS if word in stored] == []


def check_next_briefing(agent, next_agent, subtests):
    with subtests.test("the session is in the next agent's briefing"):
        next_agent.set_up()
        next_agent.trust()
        [request] = next_agent.run("Hello.").requests
        assert "never retry" in request.text and f"by: {agent.name}" in request.text


def compile_session(sandbox, reply):
    """Runs `compile` through the one agent that is installed, and returns what its model was sent."""
    model = Model({"claims": reply})
    report = sandbox.json("compile", model=model)
    assert [(claim["path"], claim["title"]) for claim in report["added"]] == [("src/pay.py", CLAIM["statement"])]
    request = model.before("claims")
    assert DECISION in request.text and BRIEFING not in request.text
    return request
