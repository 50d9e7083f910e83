"""A machine with no agent on it: a scratch home folder, and only git on PATH."""

import json
import os
import shutil
import sys
import tomllib
from pathlib import Path

import yaml
from click.testing import CliRunner

from lore_ls.cli.main import cli
from lore_ls.setup import folders
from lore_ls.setup.json_text import JSON
from tests.scratch import dedent
from tests.systems.needs import require

_MOVING = ("APPDATA", "LOCALAPPDATA", "COPILOT_", "GEMINI_", "HERMES_", "CLINE_", "HELIX_")


class Machine:
    def __init__(self, home, folder, monkeypatch):
        self.home, self.folder, self._monkeypatch = home, folder, monkeypatch
        self.bin = folder / "bin"
        self.bin.mkdir()
        git = Path(shutil.which("git"))
        if os.name == "posix":
            (self.bin / "git").symlink_to(git)
        for name in list(os.environ):
            if name.startswith(_MOVING):
                monkeypatch.delenv(name)
        # Git for Windows finds its parts from its own folder, which holds no agent.
        monkeypatch.setenv("PATH", str(self.bin) if os.name == "posix" else f"{self.bin};{git.parent}")
        monkeypatch.chdir(home)
        self.become("linux")

    def become(self, system):
        self._monkeypatch.setattr(folders, "system", lambda: system)

    def program(self, path):
        """One that leaves a mark if it is run."""
        require("posix", "the stand-in for a program is a script")
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"#!/bin/sh\n: > '{self.folder}/was-run'\n")
        file.chmod(0o755)
        return str(file)

    def install_at(self, path):
        """Later runs take lore-ls to be there."""
        self._monkeypatch.setattr(sys, "argv", [self.program(path)])
        return sys.argv[0]

    def write(self, path, content):
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(content, indent=2) if isinstance(content, dict) else content
        file.write_bytes(dedent(text).encode() if isinstance(text, str) else text)
        return file

    def read(self, path):
        file = self.home / path
        parse = {".toml": tomllib.loads, ".yaml": yaml.safe_load}.get(file.suffix, JSON.parse)
        return parse(file.read_text(encoding="utf-8-sig"))

    def files(self, backups=False):
        """All but lore-ls's own."""
        return {
            file.relative_to(self.home).as_posix(): file.read_bytes()
            for file in self.home.rglob("*")
            if file.is_file()
            and file.name != ".gitconfig"
            and not file.is_relative_to(self.home / "lore")
            and (backups or file.suffix != ".bak")
        }

    def run(self, *args, code=0):
        done = CliRunner().invoke(cli, args, catch_exceptions=False)
        assert done.exit_code == code, done.output
        return done

    def setup(self, *args, code=0):
        return self.run("setup", "--yes", *args, code=code)
