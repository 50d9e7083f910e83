"""Files and notes for the tests of how paths are spelt."""

import re

from lore_ls import Lore
from tests.workspace.project import clear_cache

COMPOSED, DECOMPOSED = "caf\u00e9", "cafe\u0301"
PAY = """\
def charge(amount):
    for attempt in range(3):
        receipt = gateway.send(amount, attempt)
    return receipt
"""
OTHER = "import csv\n\nROWS = list(csv.reader(open('rates.csv')))\n"


def write(folder, path, title, line=None):
    with Lore(folder) as lore:
        return lore.write(path, title, "Why.", type="warning", scope="team", line=line)


def misspell(repo, note, path):
    """Stores another path in the note, as 0.1.0 did with one that was typed on a Mac."""
    repo.write(note.file, re.sub(r"(?m)^path: .*", f"path: {path}", repo.read(note.file)))


def stored_paths(repo):
    texts = (file.read_text(encoding="utf-8") for file in repo.root.glob(".lore/notes/*.md"))
    return sorted(path.strip("'\"") for text in texts for path in re.findall(r"(?m)^[ -]*path: (.*)", text))


def places(folder, path=None):
    """The path, line and placement of the notes that apply to a path, or of all, by title."""
    with Lore(folder) as lore:
        records = lore.records() if path is None else lore.read(path)
    assert len({one.title for one in records}) == len(records)
    return {one.title: (one.path, one.line, one.placement) for one in records}


def places_warm_and_cold(folder, path=None):
    warm = places(folder, path)
    clear_cache()
    assert places(folder, path) == warm
    return warm
