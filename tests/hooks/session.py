"""A coding agent's session, as the payloads that its vendor documents."""

import json
import os
import re
from contextlib import closing
from unittest.mock import patch

from lore_ls import Lore
from lore_ls.actor import PERSON
from lore_ls.hooks import context, dispatch, payloads, stop
from lore_ls.hooks.memory import open_memory
from lore_ls.hooks.protocols import DEFAULT_PROTOCOL
from lore_ls.workspace.workspace import Workspace
from lore_ls.workspace.writes import NewNote, write
from tests.scratch import Repo

LOOP = """\
        for attempt in range(3):
            if gateway.send(amount):
                return True
        return False
"""
NO_LOOP = "        return gateway.send(amount)\n"


def note(repo, path, title, body="Why.", type="note", **place):
    with Lore(repo.root) as lore:
        return lore.write(path, title, body, type=type, scope=place.pop("scope", "team"), **place)


def warning_at(repo, title, *spelled, exclude=()):
    """A team warning at places that are spelled as on the command line."""
    with closing(Workspace.open(repo.root, PERSON)) as workspace:
        first, *also = map(workspace.parse_place, spelled)
        new = NewNote(title, "Why.", "warning", "team", also=also, exclude=list(map(workspace.glob, exclude)))
        return write(workspace, first, new).record


def ruled(repo, id, path, title, rules, type="ai-instruction"):
    """A team note with these lines of frontmatter."""
    text = f"---\nid: {id}\npath: {path}\ntype: {type}\n{rules}\n---\n# {title}\n\nThe reason for {id}.\n"
    repo.write(f".lore/notes/{id}.md", text)


def add_submodule(repo, path):
    """Commits a submodule that has lib.py, and returns it."""
    inner = Repo.create(repo.root / path)
    inner.write("lib.py", "def run(text):\n    return text\n")
    inner.commit()
    repo.git("submodule", "add", "-q", "./elsewhere", path)
    repo.git("submodule", "absorbgitdirs")
    repo.commit()
    return inner


def titles(text):
    """Of the notes that are shown in full."""
    return re.findall(r"^> # (.*)", text, re.MULTILINE)


def run_hook(repo, payload, *flags):
    """The installed command's answer, or None. It is started outside the repository, as some agents do."""
    done = repo.run("hook", *flags, stdin=json.dumps(payload), cwd=os.environ["HOME"])
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout) if done.stdout else None


class Agent:
    """Any agent's session, dispatched in this process. Copilot names no event."""

    def __init__(self, repo, name):
        self.name, self.common = name, {"session_id": "s", "cwd": str(repo.root)}

    def send(self, event=None, **fields):
        """Returns the text of the answer."""
        answers = [{}]
        with patch.object(dispatch, "_print", answers.append):
            data = json.dumps({**self.common, "hook_event_name": event, **fields}).encode()
            dispatch.dispatch(["--agent", self.name], data)
        answer = answers[-1].get("hookSpecificOutput", answers[-1])
        return next((text for text in answer.values() if text.startswith("<lore-hook>")), "")


class Session:
    """Claude Code's, answered in this process."""

    def __init__(self, repo, cwd=".", **common):
        self.repo = repo
        self.common = {"session_id": "s1", "transcript_path": "t.jsonl", "cwd": str(repo.root / cwd)} | common

    def payload(self, event, **more):
        return {**self.common, "hook_event_name": event, **more}

    def send(self, event, **more):
        call = payloads.parse_call(self.payload(event, **more), DEFAULT_PROTOCOL)
        with open_memory(call.session_key) as memory:
            text = (stop.build_reason if "stop" in call.event.phase else context.build_context)(call, memory)
        assert len(text.encode()) < 9000
        return text

    def start(self, source="startup"):
        return self.send("SessionStart", source=source)

    def prompt(self, text):
        return self.send("UserPromptSubmit", prompt=text)

    def stop(self, **more):
        """Returns why the agent is sent back."""
        return self.send("SubagentStop" if "agent_id" in self.common else "Stop", **more)

    def read(self, path):
        return self.send("PreToolUse", tool_name="Read", tool_input={"file_path": str(self.repo.root / path)})

    def edit(self, path, old, new, has_before=True):
        """Makes the edit. Returns what the agent is told after it."""
        tool_input = {"file_path": str(self.repo.root / path), "old_string": old, "new_string": new}
        if has_before:
            self.send("PreToolUse", tool_name="Edit", tool_input=tool_input)
        self.repo.replace(path, old, new)
        return self.send("PostToolUse", tool_name="Edit", tool_input=tool_input)

    def shell(self, command, effect=lambda: None):
        """Returns what the agent is told before and after the command."""
        before = self.send("PreToolUse", tool_name="Bash", tool_input={"command": command})
        effect()
        return before, self.send("PostToolUse", tool_name="Bash", tool_input={"command": command})
