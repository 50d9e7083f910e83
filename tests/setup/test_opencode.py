"""opencode's config, and the plugin under Node. tests/agents runs the plugin in opencode itself."""

import json
import subprocess

import pytest

from tests.scratch import LORE_LS, program

FOLDER = ".config/opencode"
PLUGIN = f"{FOLDER}/plugins/lore-ls.js"
# Calls the plugin's hooks with the steps in its input, and prints what each left in its second argument.
DRIVER = """
    import { readFileSync } from "node:fs";
    import { LoreLs } from "./plugin.mjs";
    const prompts = [];
    const session = {
      get: async ({ path }) => ({ data: { parentID: { child: "main" }[path.id] } }),
      prompt: async ({ body }) => prompts.push(body),
    };
    const hooks = await LoreLs({ client: { session }, directory: process.cwd() });
    const steps = JSON.parse(readFileSync(0, "utf8"));
    for (const [name, input, output] of steps) await hooks[name](input, output);
    console.log(JSON.stringify({ outputs: steps.map((step) => step[2]), prompts }));
    """
# Answers with the event's name, and sends the agent back whenever it may.
HOOK = """
    const input = require("fs").readFileSync(0, "utf8");
    require("fs").appendFileSync("payloads", `${input}\\n`);
    const { hook_event_name: name, stop_hook_active } = JSON.parse(input);
    const block = stop_hook_active ? {} : { decision: "block", reason: "Go back." };
    console.log(JSON.stringify(name.endsWith("Stop") ? block : { hookSpecificOutput: { additionalContext: name } }));
    """


@pytest.fixture(scope="module")
def node():
    """Found before the machine empties PATH."""
    return program("node")


def test_a_new_config_and_the_plugin_come_and_go(machine):
    machine.setup("opencode")
    entry = {"type": "local", "command": [LORE_LS, "mcp"], "environment": {"LORE_HOME": str(machine.home / "lore")}}
    assert machine.read(f"{FOLDER}/opencode.json") == {"mcp": {"lore-ls": entry}}
    assert set(machine.files()) == {f"{FOLDER}/opencode.json", PLUGIN}
    assert "Nothing to change" in machine.setup("opencode").output
    moved = machine.install_at('Jo\'s "new" $HOME\\1/lore-ls')
    machine.setup("opencode")
    assert machine.read(f"{FOLDER}/opencode.json")["mcp"]["lore-ls"]["command"] == [moved, "mcp"]
    assert json.dumps(moved).encode() in machine.files()[PLUGIN]
    machine.setup("--remove")
    assert machine.files() == {}


def test_the_server_goes_in_the_strongest_config_and_stays_where_it_is(machine):
    machine.write(f"{FOLDER}/config.json", {"theme": "dark"})
    machine.write(f"{FOLDER}/opencode.json", '{\n  // Mine.\n  "mcp": {"docs": {"type": "remote"},},\n}\n')
    before = machine.files()
    machine.setup("opencode")
    assert set(machine.read(f"{FOLDER}/opencode.json")["mcp"]) == {"docs", "lore-ls"}
    later = machine.write(f"{FOLDER}/opencode.jsonc", {"mcp": {"lore-ls": {"enabled": False}}})
    output = machine.setup("opencode").output
    assert "Nothing to change" in output and "turned off in opencode.jsonc" in output
    later.unlink()
    machine.setup("--remove")
    assert machine.files() == before


def test_what_the_user_wrote_is_left_alone(machine, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(machine.home / "moved"))
    machine.write("moved/opencode/opencode.jsonc", {"mcp": {"notes": {"command": ["uvx", "lore-ls", "mcp"]}}})
    machine.write("moved/opencode/plugins/lore-ls.js", "export const Mine = async () => ({});\n")
    before = machine.files()
    output = machine.setup("opencode").output
    assert "registered by hand as notes" in output and "Another plugin has this name" in output
    machine.setup("--remove")
    assert machine.files() == before


@pytest.fixture
def drive(node, machine):
    def run(hook, *steps, seconds=20):
        file = machine.folder / machine.install_at("odd $(dir)/lore-ls")
        machine.setup("opencode")
        file.write_text(f"#!{node}\n{hook}") if hook else file.unlink()
        source = (machine.home / PLUGIN).read_text()
        machine.write("plugin.mjs", source.replace('"seconds": 20', f'"seconds": {seconds}').encode())
        driver = machine.write("driver.mjs", DRIVER)
        done = subprocess.run([node, driver], input=json.dumps(steps), capture_output=True, text=True, check=True)
        return json.loads(done.stdout)

    return run


def say(text, session="main"):
    message = {"id": "msg_1", "agent": "plan", "model": {"providerID": "p", "modelID": "m"}}
    return [["chat.message", {"sessionID": session}, {"message": message, "parts": [part(text)]}]]


def part(text):
    return {"id": "prt_1", "type": "text", "text": text}


def use(tool, session="main", **args):
    call = {"tool": tool, "sessionID": session, "callID": "call"}
    return [
        ["tool.execute.before", call, {"args": args}],
        ["tool.execute.after", call | {"args": args}, {"output": "Result"}],
    ]


def event(type, **properties):
    return [["event", {"event": {"type": type, "properties": {"sessionID": "main"} | properties}}, None]]


def finish(id, reason="stop", **fields):
    return event("message.updated", info={"id": id, "role": "assistant", "finish": reason, **fields})


def read_payloads(machine):
    return [json.loads(line) for line in (machine.home / "payloads").read_text().splitlines()]


def test_the_plugin_hands_events_over_and_answers_back(machine, drive):
    prompt = "Fix `touch x` and $(touch y) 'now'"
    edit = use("edit", "child", filePath="a.py", oldString="1", newString="2")
    steps = [*say(prompt), *use("grep"), *say("Help.", "child"), *edit, *event("session.compacted"), *use("read")]
    outputs = drive(HOOK, *steps)["outputs"]
    assert [(one.get("synthetic"), one["text"]) for one in outputs[0]["parts"]] == [
        (None, prompt),
        (True, "SessionStart\n\nUserPromptSubmit"),
    ]
    assert outputs[3]["parts"][1]["text"] == "SubagentStart"
    results = [one["output"].split() for one in outputs if one and "output" in one]
    assert results == [["Result"], ["Result", "PreToolUse", "PostToolUse"], ["Result", "SessionStart", "PreToolUse"]]
    _, asked, _, _, edited, compacted, _ = read_payloads(machine)
    assert (asked["prompt"], compacted["source"]) == (prompt, "compact")
    assert (edited["session_id"], edited["agent_id"], edited["tool_name"]) == ("main", "child", "Edit")
    assert edited["tool_input"] == {"file_path": "a.py", "old_string": "1", "new_string": "2"}


def test_a_commands_output_and_exit_code_are_handed_over(machine, drive):
    before, after = use("bash", command="make")
    after[2]["metadata"] = {"exit": 2}
    drive(HOOK, before, after)
    assert read_payloads(machine)[-1]["tool_response"] == {"output": "Result", "exit_code": 2}


def test_notes_for_a_tool_that_fails_come_with_the_next(drive):
    failed = event("message.part.updated", part={"type": "tool", "callID": "call", "state": {"status": "error"}})
    *_, result = drive(HOOK, *say("Go."), use("edit")[0], *failed, *use("read"))["outputs"]
    assert result["output"].split() == ["Result", "PreToolUse", "PreToolUse"]


def test_the_agent_is_sent_back_only_when_it_ends_a_turn(machine, drive):
    with_tool = event("message.part.updated", part={"type": "tool", "messageID": "b", "state": {}})
    unfinished = [*finish("a", "tool-calls"), *with_tool, *finish("b"), *finish("c", summary=True)]
    again = [*say("Go back."), *finish("d"), *finish("e"), *event("session.idle")]
    prompts = drive(HOOK, *say("Go."), *unfinished, *finish("d"), *again, ["dispose", None, None])["prompts"]
    model = {"providerID": "p", "modelID": "m"}
    assert prompts == [{"agent": "plan", "model": model, "parts": [{"type": "text", "text": "Go back."}]}]
    seen = [(one["hook_event_name"], one.get("stop_hook_active")) for one in read_payloads(machine)[2:]]
    assert seen == [("Stop", False), ("Stop", True), ("SessionEnd", None)]


@pytest.mark.parametrize("hook", [None, "console.log('<html>')", "process.exit(2)", "setInterval(() => {}, 1000)"])
def test_a_hook_that_is_gone_broken_or_stuck_changes_nothing(drive, hook):
    steps = [*use("bash", command="x" * 1_000_000), *finish("a")]
    # The start has a timeout of its own, which this spares.
    hook = hook and f"if (!require('fs').existsSync('began')) require('fs').writeFileSync('began', ''); else {hook}"
    found = drive(hook, *say("Go."), *steps, seconds=0.2)
    assert (found["outputs"][0]["parts"], found["outputs"][2]) == ([part("Go.")], {"output": "Result"})
    assert found["prompts"] == []
