"""The scene and the steps that the tests of the gate share."""

import os
import subprocess

from tests.cli.shop import note
from tests.scratch import LORE_LS, Repo
from tests.systems.needs import require


def start_work(shop):
    """Commits an instruction on `charge` to `main`, checks out the branch `work`, and returns the note."""
    written = note(shop, "Retry", "charge", type="ai-instruction")
    shop.write("docs/guide.md", "# Guide\n")
    shop.commit()
    shop.git("switch", "-qc", "work")
    return written


def write_rule(repo, path, rule="forbid: sleep(", name="rule"):
    repo.write(f".lore/notes/{name}.md", f"---\nid: {name}\ntitle: Rule\npath: {path}\n{rule}\n---\n")


def clone(repo, *options):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("config", "uploadpack.allowAnySHA1InWant", "true")
    folder = repo.root.with_name("clone")
    repo.git("clone", "-q", *options, repo.root.as_uri(), str(folder))
    return Repo(folder)


def check(repo, *args, **options):
    """The exit code, and all that was printed."""
    done = repo.run("check", *args, **options)
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, done.stdout + done.stderr


def install_hook(repo, name, command):
    require("posix", "git's hook is a script")
    repo.write(f".git/hooks/{name}", f"#!/bin/sh\n{command}\n").chmod(0o755)


def git_with_hooks(repo, *args):
    """Runs git with the installed command on PATH. Returns the exit code, and all that was printed."""
    env = os.environ | {"PATH": os.path.dirname(LORE_LS) + os.pathsep + os.environ["PATH"]}
    done = subprocess.run(["git", *args], cwd=repo.root, env=env, capture_output=True, text=True, check=False)
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, done.stdout + done.stderr
