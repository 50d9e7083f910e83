"""How each real agent is pointed at the mock and run headless, and how its model calls its tools."""

import json
from typing import ClassVar
from urllib.parse import quote

from tests.agents.mock import URL, Model
from tests.agents.wire import Call

TITLE = "A title by the model"


class Driver:
    name: str
    """The agent's name in lore-ls."""
    program: str
    variables: ClassVar[dict]
    settings: ClassVar = {}
    """The user's files before `lore-ls setup`, by their path in the home folder."""
    options: tuple
    """What comes between the program and the prompt."""
    resume_options: tuple

    def __init__(self, sandbox):
        self.sandbox = sandbox
        sandbox.install(self.program)
        sandbox.variables |= self.variables
        for path, content in self.settings.items():
            sandbox.write(path, content)

    def set_up(self):
        return self.sandbox.run("lore-ls", "setup", self.name, "--yes", "--capture")

    def trust(self):
        """Does what the agent asks of its user before it runs our hooks, and what `lore-ls setup` says to allow."""

    def run(self, prompt, script=(), resume=False, options=None, subagent=None):
        """Runs one turn, and returns the model with what it was sent.

        `subagent` is a second model, for the requests that lack the prompt. It starts after the step named "wait".
        """

        def aside(request):
            if self.asks_for_title(request.body):
                return TITLE
            if subagent and prompt not in request.text:
                model.wait_for("wait")
                return subagent.reply(request)
            return None

        model = Model(script, aside)
        command = [*(options or (self.resume_options if resume else self.options)), prompt]
        self.sandbox.run(self.program, *command, model=model)
        return model

    def asks_for_title(self, body):
        return not body.get("tools")

    def answer(self, text):
        """A subagent's last reply."""
        return text

    def find_tools(self):
        """The steps that a model takes before it can call an MCP tool."""
        return {}

    def full_path(self, path):
        return str(self.sandbox.repo.root / path)


class ClaudeCode(Driver):
    name, program = "claude-code", "claude"
    variables: ClassVar = {
        "ANTHROPIC_BASE_URL": URL,
        "ANTHROPIC_API_KEY": "dummy",
        "DISABLE_AUTOUPDATER": "1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    server = "lore-ls"
    options = ("--allowedTools", "Bash,mcp__lore-ls,mcp__plugin_lore-ls_lore-ls", "--permission-mode=acceptEdits", "-p")
    resume_options = ("--continue", *options)

    def __init__(self, sandbox):
        super().__init__(sandbox)
        sandbox.variables["CLAUDE_CODE_TMPDIR"] = sandbox.variables["TMPDIR"]

    def read(self, path):
        return Call("Read", {"file_path": self.full_path(path)})

    def edit(self, path, old, new):
        return Call("Edit", {"file_path": self.full_path(path), "old_string": old, "new_string": new})

    def shell(self, command):
        return Call("Bash", {"command": command})

    def find_tools(self):
        # It also waits for the server.
        return {"find tools": Call("ToolSearch", {"query": "+lore", "max_results": 10})}

    def mcp(self, tool, **arguments):
        return Call(f"mcp__{self.server}__{tool}", arguments)

    def delegate(self, prompt, background=False):
        call = Call("Agent", {"description": "Help", "prompt": prompt, "run_in_background": background})
        return {"delegate": call, "wait": "It is under way."} if background else {"wait": call}


class Codex(Driver):
    """With its default model, which calls tools from JavaScript."""

    name = program = "codex"
    variables: ClassVar = {"CODEX_API_KEY": "dummy"}
    settings: ClassVar = {
        ".codex/config.toml": f"""
            openai_base_url = "{URL}/v1"
            check_for_update_on_startup = false
            analytics.enabled = false
            feedback.enabled = false
            features.plugins = false
            # The scratch home lies there, and a real one cannot be written to from Codex's shell.
            sandbox_workspace_write.exclude_slash_tmp = true
            """
    }
    # Otherwise it does not wait for the server, and the mock is done before that has started.
    _wait = ("-c", "mcp_servers.lore-ls.required=true", "-c", "mcp_servers.lore-ls.startup_timeout_sec=120")
    options = ("exec", *_wait, "--sandbox", "workspace-write", "--add-dir", ".git")
    # Only the second turn allows the tools that overwrite, so the first shows what works without.
    resume_options = (*options, "-c", 'mcp_servers.lore-ls.default_tools_approval_mode="approve"', "resume", "--last")

    def trust(self):
        """Trusts the hooks as /hooks does."""
        with self.sandbox.start("codex", "app-server") as server:

            def ask(method, **params):
                print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
                return next(one for one in map(json.loads, server.stdout) if one.get("id") == method)["result"]

            ask("initialize", clientInfo={"name": "test", "version": "1"})
            [found] = ask("hooks/list", cwds=[str(self.sandbox.repo.root)])["data"]
            state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in found["hooks"]}
            ask("config/batchWrite", edits=[{"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}])

    def asks_for_title(self, body):
        return False

    def read(self, path):
        return self.shell(f"cat {path}")

    def edit(self, path, old, new):
        [line] = [line for line in self.sandbox.repo.read(path).splitlines() if old in line]
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{line}\n+{line.replace(old, new)}\n*** End Patch"
        return self._script("apply_patch", patch)

    def shell(self, command):
        return self._script("exec_command", {"cmd": command, "yield_time_ms": 30_000})

    def mcp(self, tool, **arguments):
        return self._script(f"mcp__lore_ls__{tool}", arguments)

    def delegate(self, prompt):
        spawn = Call("spawn_agent", {"task_name": "help", "message": prompt, "fork_turns": "none"}, "collaboration")
        return {"delegate": spawn, "wait": Call("wait_agent", {"timeout_ms": 120_000}, "collaboration")}

    def _script(self, tool, argument):
        # A model may compute an argument, so capture must not count on reading it in the script.
        computed = f'JSON.parse(decodeURIComponent("{quote(json.dumps(argument))}"))'
        # A script that is still running after this time returns without its result.
        return Call("exec", f'// @exec: {{"yield_time_ms": 120000}}\ntext(await tools.{tool}({computed}))', "functions")


class Gemini(Driver):
    name = program = "gemini"
    variables: ClassVar = {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_CLI_NO_RELAUNCH": "true"}
    settings: ClassVar = {
        ".gemini/settings.json": {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "telemetry": {"enabled": False},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
    }
    options = ("--model", "gemini-2.5-pro", "--approval-mode", "auto_edit", "--allowed-tools=run_shell_command", "-p")
    resume_options = ("--resume", "latest", *options)

    def trust(self):
        self.sandbox.write(".gemini/trustedFolders.json", {str(self.sandbox.repo.root): "TRUST_FOLDER"})
        settings = json.loads((self.sandbox.home / ".gemini/settings.json").read_text())
        settings["mcpServers"]["lore-ls"]["trust"] = True
        self.sandbox.write(".gemini/settings.json", settings)

    def read(self, path):
        return Call("read_file", {"file_path": path})

    def edit(self, path, old, new):
        return Call("replace", {"file_path": path, "instruction": "Edit", "old_string": old, "new_string": new})

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def mcp(self, tool, **arguments):
        return Call(f"mcp_lore-ls_{tool}", arguments)

    def delegate(self, prompt):
        return {"wait": Call("invoke_agent", {"agent_name": "generalist", "prompt": prompt})}

    def answer(self, text):
        return Call("complete_task", {"result": {"response": text}})


class Copilot(Driver):
    name = program = "copilot"
    variables: ClassVar = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
        "COPILOT_PROVIDER_API_KEY": "dummy",
        "COPILOT_MODEL": "mock",
    }
    options = ("--allow-tool=lore-ls", "--allow-tool=write", "--allow-tool=shell", "--disable-client-telemetry", "-p")
    resume_options = ("--continue", *options)

    def read(self, path):
        return Call("view", {"path": self.full_path(path)})

    def edit(self, path, old, new):
        return Call("edit", {"path": self.full_path(path), "old_str": old, "new_str": new})

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run", "initial_wait": 120})

    def mcp(self, tool, **arguments):
        return Call(f"lore-ls-{tool}", arguments)

    def delegate(self, prompt):
        arguments = {"name": "help", "description": "Help", "prompt": prompt, "agent_type": "general-purpose"}
        return {"wait": Call("task", arguments)}


class Opencode(Driver):
    name = program = "opencode"
    variables: ClassVar = {"npm_config_offline": "true"} | {
        f"OPENCODE_DISABLE_{what}": "1"
        for what in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SHARE")
    }
    settings: ClassVar = {
        ".config/opencode/opencode.json": {
            "model": "mock/model",
            "enabled_providers": ["mock"],
            "provider": {
                "mock": {
                    "npm": "@ai-sdk/openai-compatible",
                    "options": {"baseURL": f"{URL}/v1", "apiKey": "dummy"},
                    "models": {"model": {}},
                }
            },
        }
    }
    options = ("run",)
    resume_options = (*options, "--continue")

    def read(self, path):
        return Call("read", {"filePath": self.full_path(path)})

    def edit(self, path, old, new):
        return Call("edit", {"filePath": self.full_path(path), "oldString": old, "newString": new})

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run"})

    def mcp(self, tool, **arguments):
        return Call(f"lore-ls_{tool}", arguments)

    def delegate(self, prompt):
        return {"wait": Call("task", {"description": "Help", "prompt": prompt, "subagent_type": "general"})}
