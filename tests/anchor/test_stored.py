"""The `anchor:` key. What a release has stored must be read alike by every later one."""

import argparse
from dataclasses import replace
from pathlib import Path

import pytest

from lore_ls.anchor.capture import capture_line
from lore_ls.anchor.model import Anchor
from lore_ls.anchor.stored import dump_anchor, load_anchor
from lore_ls.notes.model import Note
from lore_ls.notes.writer import dump_note
from lore_ls.syntax.source import Source

SOURCE = Source("pay.py", "def charge(card):\n    if not card:\n        return None\n    send(card)\n    return None\n")
ANCHOR = capture_line(SOURCE, 3, ["old/pay.py"])
LORE_FIELDS = Anchor("pay.py", symbol="charge", line=3, snippet="return None")
VERSION_1 = {
    "v1": "at=e588c0ec blob=6313f30dc445 code=t128f07786362 role=statement copies=2",
    "before": "Q1ooBlgshLBl",
    "after": "qBBlOzaL",
    "sample": "aLgshLooqBBlOzQ1",
    "twins": "fhooeS007300",
    "others": "Tf",
}


def test_version_1_is_written_and_read_as_it_was_released():
    assert dump_anchor(ANCHOR) == VERSION_1
    assert load_anchor(LORE_FIELDS, VERSION_1) == ANCHOR


@pytest.mark.parametrize("stored", [None, {}, {"v2": VERSION_1["v1"]}, {"v1": 7}, {"v1": "at=zz blob=../x"}])
def test_what_is_missing_later_or_damaged_leaves_lores_fields(stored):
    assert load_anchor(LORE_FIELDS, stored) == LORE_FIELDS


def test_a_note_that_another_tool_moved_keeps_only_its_fingerprint():
    moved = replace(LORE_FIELDS, line=5)
    assert load_anchor(moved, VERSION_1) == replace(moved, fingerprint=ANCHOR.fingerprint)


def test_the_largest_anchor_stays_under_600_bytes():
    source = Source("argparse.py", Path(argparse.__file__).read_text(encoding="utf-8"))
    others = [f"copy{number}.py" for number in range(50)]
    bare = len(dump_note(Note(id="a", title="A", body="")))
    sizes = []
    for line in range(1, len(source.lines), 11):
        if source.line(line).strip():
            anchor = replace(capture_line(source, line, others), commit="a" * 12, verified_at=("b" * 12, 99999))
            sizes.append(len(dump_note(Note(id="a", title="A", body="", anchor=dump_anchor(anchor)))) - bare)
    assert 300 < max(sizes) < 600
