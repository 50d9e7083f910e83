"""The Claude Code plugin says what the rest of the product does."""

import json
import re
import shlex
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml

from lore_ls.cli.main import cli
from lore_ls.hooks.protocols import PROTOCOLS
from lore_ls.mcp.server import select_tools
from tests.mcp.agent import PAY

ROOT = Path(__file__).parents[2]
PLUGIN = ROOT / "editors" / "claude-code"

pytestmark = pytest.mark.skipif(not PLUGIN.is_dir(), reason="the source distribution has no editors")


def load(file):
    return json.loads(file.read_text())


def test_the_marketplace_leads_to_a_plugin_with_the_server_and_the_hooks():
    [listed] = load(ROOT / ".claude-plugin/marketplace.json")["plugins"]
    manifest = load(ROOT / listed["source"] / ".claude-plugin/plugin.json")
    assert (manifest["name"], manifest["version"]) == (listed["name"], version("lore-ls"))
    assert load(PLUGIN / ".mcp.json") == {"mcpServers": {"lore-ls": {"command": "lore-ls", "args": ["mcp"]}}}
    assert load(PLUGIN / "hooks/hooks.json") == {"hooks": PROTOCOLS["claude-code"].build_registration("lore-ls hook")}
    # A file type has one language server there, and ours would displace the user's type checker.
    assert "lspServers" not in manifest | listed and not (PLUGIN / ".lsp.json").exists()


@pytest.mark.parametrize("name", sorted(file.relative_to(PLUGIN).as_posix() for file in PLUGIN.rglob("*.md")))
def test_its_texts_name_real_tools_and_commands(name):
    _, front, text = (PLUGIN / name).read_text().split("---\n", 2)
    assert yaml.safe_load(front)["description"]
    assert set(re.findall(r"lore_\w+", text)) <= set(select_tools([]))
    for first, rest in re.findall(r"lore-ls (\w+)([^`\n]*)", text):
        command = cli.commands[first]
        command = command.commands[rest.split()[0]] if hasattr(command, "commands") else command
        assert set(re.findall(r"--\w+", rest)) <= {flag for one in command.params for flag in one.opts}


def test_the_skills_example_writes_a_note(repo):
    repo.write("src/pay.py", PAY)
    repo.write("src/pay.py", repo.read("src/pay.py") + "".join(f"rate_{n} = {n}\n" for n in range(40)))
    [example] = re.findall(r"^lore-ls (add .*)", (PLUGIN / "skills/writing-notes/SKILL.md").read_text(), re.MULTILINE)
    assert repo.run(*shlex.split(example)).returncode == 0
    assert [(one["type"], one["line"]) for one in repo.json("list")] == [("warning", 42)]
