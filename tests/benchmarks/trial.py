"""One trial: write notes on the old files, swap in the new ones, and ask `lore-ls` where the notes are."""

import json
import os
import re
import shutil
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import yaml

import lore_ls
from tests.scratch import Repo

MODES = {
    "history": "the old code is in git history",
    "plain": "the same, but the notes hold only the keys of Lore 1.0",
    "shallow": "a clone of depth 1",
    "no-git": "a folder that is no git repository",
}
VERDICTS = ("right", "coarse", "missed", "wrong")
LORE_KEYS = ("path", "symbol", "line", "snippet")


@dataclass(frozen=True)
class Case:
    kind: str
    path: str
    line: int
    places: frozenset[tuple[str, int]]
    """Each path and line that holds the noted text now: several if it was wrapped, none if it was deleted."""
    symbols: frozenset[tuple[str, int]] = frozenset()
    """Where the symbols that enclosed it are named now."""


@dataclass(frozen=True)
class Outcome:
    records: list[dict]
    """What `list` says, in the order of the cases."""
    cold_seconds: float
    warm_seconds: float
    anchor_sizes: list[int]


def verdict(case, record):
    place = record["path"], record["line"]
    if record["placement"] not in ("line", "symbol"):
        return "missed" if case.places else "right"
    if place in case.places:
        return "right"
    if record["placement"] == "symbol" and place in case.symbols:
        return "coarse" if case.places else "right"
    return "wrong"


def describe(case, record):
    wanted = "{}:{}".format(*min(case.places)) if case.places else "gone"
    found = f"{record['placement']} {record['path']}:{record['line']} {record['freshness']}"
    return f"{case.path}:{case.line} should be {wanted}, is {found}"


def run(old, new, cases, mode):
    with scratch_folder() as folder:
        repo = Repo(folder / "repo") if mode == "no-git" else Repo.create(folder / "repo")
        replace_files(repo, old, mode)
        lore = lore_ls.Lore(repo.root)
        for number, case in enumerate(cases):
            lore.write(case.path, f"Note {number}", "Why it is so.", line=case.line, scope="team")
        notes = list(repo.root.glob(".lore/notes/*.md"))
        if mode == "plain":
            for note in notes:
                _keep_lore_keys(note)
        sizes = [
            len(anchor) for note in notes for anchor in re.findall(rb"(?m)^anchor:.*\n(?: .*\n)*", note.read_bytes())
        ]
        _commit(repo, mode)
        replace_files(repo, new, mode)
        if mode == "shallow":
            repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(folder / "clone"))
            repo = Repo(folder / "clone")
        records, cold_seconds = _list(repo, folder / "reader")
        again, warm_seconds = _list(repo, folder / "reader")
    for title, record in records.items():
        if again.get(title) != record:
            print(f"The cache changed an answer. Cold: {record}. Warm: {again.get(title)}.")
    return Outcome([records[f"Note {number}"] for number in range(len(cases))], cold_seconds, warm_seconds, sizes)


@contextmanager
def scratch_folder():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        (folder / ".gitconfig").write_text("[user]\nname = benchmark\nemail = benchmark@example.com\n[gc]\nauto = 0\n")
        kept = {key: value for key, value in os.environ.items() if not key.startswith(("LORE_", "GIT_", "XDG_"))}
        ours = {"HOME": name, "USERPROFILE": name, "LORE_HOME": str(folder / "writer"), "GIT_CONFIG_NOSYSTEM": "1"}
        with mock.patch.dict(os.environ, kept | ours, clear=True):
            yield folder


def replace_files(repo, files, mode):
    for entry in repo.root.iterdir():
        if entry.name not in (".git", ".lore"):
            (shutil.rmtree if entry.is_dir() else os.remove)(entry)
    for path, data in files.items():
        repo.write(path, data)
    _commit(repo, mode)


def _commit(repo, mode):
    if mode != "no-git":
        repo.git("add", "--all", "--force")  # A release can hold files that its own .gitignore names.
        repo.commit()


def _keep_lore_keys(note):
    _, front, body = re.split(r"(?m)^---\n", note.read_text(encoding="utf-8"), maxsplit=2)
    keys = {key: value for key, value in yaml.safe_load(front).items() if key in LORE_KEYS}
    note.write_text(f"---\n{yaml.safe_dump(keys, sort_keys=False)}---\n{body}", encoding="utf-8")


def _list(repo, lore_home):
    start = time.perf_counter()
    done = repo.run("list", "--json", env={"LORE_HOME": str(lore_home)})
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"lore-ls list failed:\n{done.stderr}")
    return {record["title"]: record for record in json.loads(done.stdout)}, seconds
