"""Scratch repositories, and `lore-ls` run inside them."""

import json
import os
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest

from tests.forking.command import LORE_LS as LORE_LS
from tests.forking.command import command_line

# Read at import, before the `home` fixture clears the environment.
_NO_SKIPS = os.environ.get("LORE_TEST_NO_SKIPS") == "1"


def missing(what):
    """Skip a test that needs something which is not installed. CI installs it all, so there the test fails."""
    (pytest.fail if _NO_SKIPS else pytest.skip)(f"{what} is not installed")


def program(name):
    return shutil.which(name) or missing(name)


def dedent(text):
    """An indented triple-quoted string as the file that it shows."""
    return textwrap.dedent(text[1:]) if text.startswith("\n ") else text


class Repo:
    def __init__(self, root):
        self.root = Path(root).resolve()
        self.root.mkdir(parents=True, exist_ok=True)

    @classmethod
    def create(cls, root):
        repo = cls(root)
        repo.git("init", "-q", "-b", "main")
        return repo

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(dedent(content).encode() if isinstance(content, str) else content)
        return file

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def replace(self, path, old, new):
        text = self.read(path)
        assert old in text
        (self.root / path).write_bytes(text.replace(old, new, 1).encode())

    def line_of(self, path, text):
        [number] = [number for number, line in enumerate(self.read(path).split("\n"), 1) if text in line]
        return number

    def git(self, *args, check=True):
        return subprocess.run(["git", *args], cwd=self.root, check=check, capture_output=True, text=True).stdout

    def delete_git_folder(self):
        # Git's objects are read-only, and Windows does not delete such a file.
        for file in (self.root / ".git/objects").glob("*/*"):
            file.chmod(0o600)
        shutil.rmtree(self.root / ".git")

    def commit(self, message="step"):
        self.git("add", "-A")
        self.git("commit", "-qm", message, "--allow-empty")
        return self.git("rev-parse", "HEAD").strip()

    def run(self, *args, stdin="", cwd=".", env=None):
        environment = os.environ | (env or {})
        return subprocess.run(
            command_line(args, environment),
            cwd=self.root / cwd,
            env=environment,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            check=False,
        )

    def json(self, *args, **options):
        done = self.run(*args, "--json", **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)
