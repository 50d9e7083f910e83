"""Judges a note with and without history. `«` marks the noted line, and `»` the last line of a range."""

from dataclasses import replace

from lore_ls.anchor.capture import capture_line
from lore_ls.anchor.meaning import capture_meaning
from lore_ls.anchor.model import Anchor, Baseline, Placed
from lore_ls.anchor.ranges import capture_range, check_place
from lore_ls.anchor.stored import dump_anchor, load_anchor
from lore_ls.anchor.verdict import judge
from tests.anchor.memory import MemoryFiles

MODES = ("history", "no meaning", "no history")


def unmark(path, text, others=None):
    """The files, and the first and last noted line."""
    line, end_line = (text.count("\n", 0, text.find(mark)) + 1 if mark in text else None for mark in "«»")
    return MemoryFiles({path: text.replace("«", "").replace("»", "") + "\n", **(others or {})}), line or 1, end_line


def capture(files, path, line, end_line=None):
    source = files.source(path)
    anchor = capture_line(source, line)
    anchor = capture_range(anchor, source, end_line) if end_line else anchor
    anchor = replace(anchor, meaning=capture_meaning(files, anchor))
    assert load_anchor(Anchor(path, line, anchor.symbol, anchor.snippet), dump_anchor(anchor)).meaning == anchor.meaning
    return anchor


def decide(anchor, past, files, line, end_line=None, note="Why."):
    """The freshness of the note if it is placed on these lines. `past` is None without history."""
    placed = Placed(anchor.path, line, end_line=end_line, placement="line")
    stored = anchor.range_fingerprint if end_line else anchor.fingerprint
    placed = replace(placed, freshness=check_place(stored, files.source(anchor.path), placed))
    baseline = past and Baseline(past.source(anchor.path), anchor.line, anchor.end_line, past)
    return judge(anchor, lambda: baseline, files, placed, note).freshness


def verdicts(path, before, after, note="Why.", others=(None, None)):
    """The freshness in each of `MODES`."""
    assert before != after
    (past, *noted), (files, *now) = unmark(path, before, others[0]), unmark(path, after, others[1])
    anchor = capture(past, path, *noted)
    knowing = ((anchor, past), (replace(anchor, meaning=""), past), (anchor, None))
    return [decide(*knows, files, *now, note=note) for knows in knowing]
