"""After an upgrade of lore-ls, a query or a grammar, no placement of the old install is served."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lore_ls
from lore_ls.syntax.languages import GRAMMARS
from tests.scratch import Repo
from tests.workspace.project import add_note, lay_out


@pytest.fixture
def install(tmp_path, repo):
    """A copy of lore-ls that a test may upgrade, with a warm cache in which an edited line was followed."""
    copy = Repo(tmp_path / "install")
    shutil.copytree(Path(lore_ls.__file__).parent, copy.root / "lore_ls", ignore=shutil.ignore_patterns("grammars"))
    shutil.copytree(GRAMMARS, copy.root / "grammars")
    lay_out(repo)
    repo.commit()
    add_note(repo)
    repo.replace("shop/pay.py", "timeout=30", "timeout=45")
    assert placed(copy, repo) == ("line", "Payments.charge")
    return copy


def run(install, repo, *arguments):
    env = os.environ | {"PYTHONPATH": str(install.root)}
    command = [sys.executable, "-m", "lore_ls", *arguments, "--json"]
    return json.loads(subprocess.run(command, cwd=repo.root, env=env, capture_output=True, check=True).stdout)


def placed(install, repo):
    [record] = run(install, repo, "list")
    return record["placement"], record["symbol"]


def test_the_same_install_keeps_its_cache(install, repo):
    assert run(install, repo, "index")["placed"] == 0


def test_a_change_of_the_code_that_keeps_every_size(install, repo):
    install.replace("lore_ls/anchor/resolve.py", '"old text": 0.65', '"old text": 1.01')
    install.replace("lore_ls/anchor/resolve.py", "_BEYOND_DOUBT = 0.95", "_BEYOND_DOUBT = 1.01")
    assert placed(install, repo) == ("symbol", "Payments.charge")


def test_a_change_of_a_query(install, repo):
    install.write("grammars/python/symbols.scm", "")
    assert placed(install, repo) == ("line", None)


@pytest.mark.parametrize("library", ["tree_sitter-9.0", "tree_sitter_python-9.0", "rapidfuzz-9.0", "PyYAML-9.0"])
def test_a_new_version_of_a_library(install, repo, library):
    (install.root / f"{library}.dist-info").mkdir()
    assert run(install, repo, "index")["placed"] == 1
