"""Repositories with notes and a little history, built once and kept."""

import json
import random
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from lore_ls.anchor.capture import capture_line
from lore_ls.anchor.context import capture_context
from lore_ls.anchor.meaning import capture_meaning
from lore_ls.anchor.model import Anchor
from lore_ls.anchor.paths import sample_file
from lore_ls.anchor.stored import BLOB_DIGITS, COMMIT_DIGITS, dump_anchor
from lore_ls.notes.model import Note
from lore_ls.notes.writer import dump_note
from tests.anchor.memory import MemoryFiles
from tests.benchmarks.releases import CACHE, release
from tests.benchmarks.speed import corpus
from tests.benchmarks.speed.processes import git, run
from tests.scratch import LORE_LS

# Each version is timed on the anchors that it writes.
FOLDER = CACHE / f"speed-{version('lore-ls')}"
LONG_FILE = "models.py"
OTHER_BRANCH = "other"

_NOTES_PER_FILE = 10
_LEAST_FILES = 25
_TYPES = {"note": 55, "doc": 12, "todo": 10, "warning": 13, "ai-instruction": 10}
# Shares of the notes. The others are on a line, and one is on the repository.
_ON_A_FILE, _ON_A_FOLDER = 0.04, 0.01
# Shares of the files that have changed since the notes were written.
_EDITED, _MOVED, _DELETED = 0.06, 0.004, 0.002
_MAX_SWITCHED = 1000
# What stands in when the command names no checkout, or no large file.
_PACKAGE, _LARGE_FILE = "react-native", "ReactCommon/yoga/yoga/algorithm/CalculateLayout.cpp"


@dataclass(frozen=True)
class Repository:
    folder: Path

    @property
    def root(self):
        return self.folder / "repo"

    @property
    def home(self):
        """Its cache is kept between runs."""
        return self.folder / "home"

    @property
    def label(self):
        return f"{len(self.notes):,} notes"

    def index(self):
        return run([LORE_LS, "index"], self.root, self.home)

    @contextmanager
    def edited(self, path):
        """With a line more at the file's start."""
        file = self.root / path
        before = file.read_bytes()
        try:
            file.write_bytes(b"\n" + before)
            yield
        finally:
            file.write_bytes(before)

    @cached_property
    def notes(self):
        """As they were written: `path`, `line`, `title`, `body` and `type`."""
        return json.loads((self.folder / "notes.json").read_text())

    def noted_files(self, count):
        """Different files that have notes on their lines, the same ones in every run."""
        paths = sorted({note["path"] for note in self.notes if note["line"]})
        random.Random(1).shuffle(paths)
        return [path for path in paths if (self.root / path).exists()][:count]

    def notes_in_place(self, files):
        """The notes on the lines of some files that are as they were when the notes were written."""
        paths = [path for path in self.noted_files(3 * files) if (self.root / path).read_text()[0] != "\n"]
        return [note for note in self.notes if note["line"] and note["path"] in paths[:files]]


class Repositories(Mapping):
    """What each measure is given. As a mapping, the generated repositories by size. None is built until it is used."""

    def __init__(self, sizes, checkouts=(), files=()):
        self._built, self._checkouts, self._files = dict.fromkeys(sizes), checkouts, files

    def __getitem__(self, size):
        self._built[size] = self._built[size] or with_notes(size)
        return self._built[size]

    def __iter__(self):
        return iter(self._built)

    def __len__(self):
        return len(self._built)

    def of_checkouts(self, count=500):
        """For each --checkout, its name and a clone with that many warnings."""
        for checkout in self._checkouts or [_released()]:
            yield checkout.name, with_warnings(checkout, count)

    def of_large_files(self, count=30):
        """For each --file, its path in its checkout and a clone with that many warnings on it."""
        for file in self._files or [_released() / _LARGE_FILE]:
            checkout = Path(git(file.parent, "rev-parse", "--show-toplevel").strip())
            path = file.resolve().relative_to(checkout).as_posix()
            yield path, with_warnings(checkout, count, path)


def _released():
    """A released package, as a checkout with one commit."""
    root = CACHE / "checkouts" / _PACKAGE
    if not (root / ".git/refs/heads/main").exists():
        for path, data in release(_PACKAGE, "new").items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(data)
        git(root, "init", "-q", "-b", "main")
        _commit(root, {})
    return root


def with_notes(count):
    def fill(root, chance):
        files = corpus.source_files(max(_LEAST_FILES, count // _NOTES_PER_FILE))
        notes = _annotate(root, files, count, chance)
        _age(root, files, notes, chance)
        _branch(root, files, chance)
        return notes

    return _kept(str(count), fill)


def with_long_file(lines=10_000, count=100):
    return _kept(
        "long", lambda root, chance: _annotate(root, {LONG_FILE: corpus.long_python_file(lines)}, count, chance)
    )


def with_warnings(checkout, count, path=None):
    """A clone with its history, and warnings on one file or on the files of its commonest language."""

    def fill(root, chance):
        git(root, "pull", "-q", checkout.resolve(), "HEAD")
        paths = [path] if path else corpus.main_language(root)
        files = {one: (root / one).read_bytes().decode(errors="replace") for one in paths}
        return _annotate(root, files, count, chance, {"warning": 1})

    head = git(checkout, "rev-parse", "--short", "HEAD").strip()
    return _kept("-".join(filter(None, (checkout.name, head, path and Path(path).name, str(count)))), fill)


def _kept(name, fill):
    repository = Repository(FOLDER / name)
    if not (repository.folder / "notes.json").exists():
        print(f"Building {repository.root} ...", flush=True)
        shutil.rmtree(repository.folder, ignore_errors=True)
        repository.root.mkdir(parents=True)
        git(repository.root, "init", "-q", "-b", "main")
        notes = fill(repository.root, random.Random(name))
        git(repository.root, "gc", "-q")
        (repository.folder / "notes.json").write_text(json.dumps(notes))
    if git(repository.root, "branch", "--show-current").strip() != "main" or git(repository.root, "status", "-s"):
        # An interrupted run has left its edits.
        git(repository.root, "switch", "-qf", "main")
    return repository


def _annotate(root, files, count, chance, types=_TYPES):
    """`Lore.write` would search the whole repository for each note's line, so the anchors are captured directly."""
    commit = _commit(root, files)[:COMMIT_DIGITS]
    (root / ".lore/notes").mkdir(parents=True)
    notes = []
    for number, anchor in enumerate(_anchors(files, count, chance)):
        first, *others = chance.sample(corpus.sentences(), chance.randint(2, 5))
        title, [kind] = " ".join(first[:-1].split()[:9]), chance.choices(list(types), list(types.values()))
        body = " ".join([*others, f"See `{anchor.symbol}`."] if anchor.symbol and number % 3 == 0 else others)
        stored = None if anchor.path == "." else dump_anchor(replace(anchor, commit=commit))
        note = Note(f"{chance.getrandbits(40):010x}", title, body, anchor.relative_to("."), type=kind, anchor=stored)
        name = re.sub(r"[^a-z0-9]+", "-", title.lower())[:50]
        (root / f".lore/notes/{name}-{number}.md").write_bytes(dump_note(replace(note, created="2026-01-05")))
        notes.append({"path": anchor.path, "line": anchor.line, "title": title, "body": body, "type": kind})
    _commit(root, {})
    return notes


def _anchors(files, count, chance):
    """A longer file gets more notes, and half of them are on declarations."""
    holders = defaultdict(list)
    for path, text in files.items():
        for line in set(map(str.strip, text.split("\n"))):
            holders[line].append(path)
    is_whole, tree = len(files) > 1, MemoryFiles(files)
    if is_whole:
        yield Anchor(".", is_folder=True)
    drawn = Counter(chance.choices(list(files), [len(text) ** 0.6 for text in files.values()], k=count - is_whole))
    for path, wanted in drawn.items():
        source = tree.source(path)
        worded = [number for number, line in enumerate(source.lines, 1) if re.search(r"\w{3}", line)]
        declared = [symbol.line for symbol in source.outline.symbols] or worded
        for _ in range(wanted):
            luck = chance.random() if is_whole else 1
            if luck < _ON_A_FOLDER:
                yield Anchor(path.rpartition("/")[0], is_folder=True)
            elif luck < _ON_A_FOLDER + _ON_A_FILE:
                yield Anchor(path, blob=source.blob[:BLOB_DIGITS], sample=sample_file(source))
            else:
                line = chance.choice(chance.choice((worded, declared)))
                anchor = capture_line(source, line, holders[source.line(line).strip()][:50])
                yield replace(anchor, meaning=capture_meaning(tree, anchor), context=capture_context(tree, anchor))


def _age(root, files, notes, chance):
    """A later commit edits, renames and deletes some files. In an edited one, a noted line is changed or removed."""
    lines = defaultdict(list)
    for note in notes:
        if note["line"]:
            lines[note["path"]].append(note["line"])
    order = chance.sample(sorted(lines), len(lines))
    edited, moved, deleted = (
        [order.pop() for _ in range(max(least, round(share * len(files))))]
        for share, least in ((_EDITED, 2), (_MOVED, 1), (_DELETED, 0))
    )
    for number, path in enumerate(edited):
        rows, row = files[path].split("\n"), chance.choice(lines[path]) - 1
        rows[row : row + 1] = [re.sub(r"(\w{3,})(?!.*\w{3})", r"\1_v2", rows[row])] if number % 2 else []
        files[path] = "\n" + "\n".join(rows)
    for path in moved:
        folder, _, name = path.rpartition("/")
        files[f"{folder}/new_{name}"] = files[path]
    for path in moved + deleted:
        del files[path]
        (root / path).unlink()
    _commit(root, files)


def _branch(root, files, chance):
    """The other branch has a line more in a tenth of the files."""
    git(root, "switch", "-qc", OTHER_BRANCH)
    touched = chance.sample(sorted(files), min(_MAX_SWITCHED, round(len(files) / 10)))
    _commit(root, {path: "\n" + files[path] for path in touched})
    git(root, "switch", "-q", "main")


def _commit(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.encode())
    git(root, "add", "--all", "--force")
    git(root, "commit", "--allow-empty", "-qm", "step")
    return git(root, "rev-parse", "HEAD").strip()
