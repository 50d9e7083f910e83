"""A range through edits, with no server. `|` starts each of its lines, and `«old→new»` is an edit."""

import re

import pytest
from lsprotocol import types

from lore_ls.lsp import edits
from lore_ls.lsp.range_marks import follow_range, mark_range
from tests.lsp.test_marks import position

_EDIT = re.compile(r"(?s)«(.*)→(.*)»")


def edited(*steps):
    """The text after the steps, with `|` where the range is tracked to. The first step says where it starts."""
    marked = [index for index, line in enumerate(_EDIT.sub(r"\1", steps[0]).split("\n")) if "|" in line]
    mark = None
    for number, step in enumerate(step.replace("|", "") for step in steps):
        found, text = _EDIT.search(step), _EDIT.sub(r"\1", step)
        mark = mark if number else mark_range(edits.split(text), marked[0], marked[-1] + 1, "tracked")
        span = types.Range(position(text, found.start()), position(text, found.start() + len(found[1])))
        lines, edit = edits.apply(edits.split(text), span, found[2], "utf-32")
        mark = mark and follow_range(mark, edit, lines)
    first, last = mark.ends if mark else (0, 0)
    return "".join("|" * (first <= number <= last) + line for number, line in enumerate(lines, 1))


CASES = {
    "lines above": ("«→x\ny\n»|a\n|b\n", "x\ny\n|a\n|b\n"),
    "lines below": ("|a\n|b«→\nx»\nc\n", "|a\n|b\nx\nc\n"),
    "a line inside": ("|a«→\nx»\n|b\nc\n", "|a\n|x\n|b\nc\n"),
    "the last line split": ("|a\n|f(1,« →\n  »2)\nc\n", "|a\n|f(1,\n|  2)\nc\n"),
    "the last line replaced": ("|a\n|«b\n→x\ny\n»c\n", "|a\n|x\n|y\nc\n"),
    "the first line deleted": ("z\n«|a\n→»|b\n|c\n", "z\n|b\n|c\n"),
    "the last line deleted before its twin": ("|a\n|b\n«|}\n→»}\n", "|a\n|b\n}\n"),
    "its twin deleted": ("|a\n|}\n«}\n→»c\n", "|a\n|}\nc\n"),
    "all but the first line deleted": ("|# a«\n|b\n|c→»\nd\n", "|# a\nd\n"),
    "its end deleted with what follows": ("|a\n|\n«|b\nc\n→»d\n", "|a\n\nd\n"),
    "its start deleted with what precedes": ("y\n«z\n|a\n→»|b\n|c\n", "y\n|b\n|c\n"),
    "all deleted before a copy": ("«|a\n|b\n→»a\nb\n", "a\nb\n"),
    "all replaced": ("|«a\n|b→x\ny»\n", "x\ny\n"),
    "all but its ends' edges replaced": ("|f(«a,\n|b→x»)\nc\n", "|f(x)\nc\n"),
    "its end replaced with what follows": ("|a\n«|b\nc\n→x\ny\n»", "a\nx\ny\n"),
    "indented": ("«|a\n|b\n→  a\n  b\n»c\n", "|  a\n|  b\nc\n"),
    "whole text sent for a line inside": ("«z\n|a\n|b\nc\n→z\na\nx\nb\nc\n»", "z\n|a\n|x\n|b\nc\n"),
    "whole text sent for its last line": ("«z\n|a\n|b\nc\n→z\na\nx\nc\n»", "z\n|a\n|x\nc\n"),
    "whole text sent for its last line and more": ("«z\n|a\n|b\nc\n→z\na\nx\ny\nc\n»", "z\na\nx\ny\nc\n"),
    "whole text rewrapped": ("«z( )\n|a\n|f(1, 2)\nc( )\n→z()\na\nf(1,\n2)\nc()\n»", "z()\n|a\n|f(1,\n|2)\nc()\n"),
    "the last line emptied and typed anew": ("|a\n|«b→»\nc\n", "a\n«→x»\nc\n", "|a\n|x\nc\n"),
    "a deleted end put back": ("|a\n|\n«|b\nc\n→»d\n", "a\n\n«→b\nc\n»d\n", "|a\n|\n|b\nc\nd\n"),
    "a deleted start put back": ("z\n«|a\n|b\n→»|c\n", "z\n«→b\n»c\n", "z\n«→a\n»b\nc\n", "z\n|a\n|b\n|c\n"),
    "other code put where its end was": ("|a\n«|b\n→»c\n", "a\n«→x\n»c\n", "|a\nx\nc\n"),
    "its last line copied below": ("|a\n|b«→\nb»\n", "|a\n|b\nb\n"),
}


@pytest.mark.parametrize("steps", CASES.values(), ids=CASES)
def test_a_range_keeps_its_own_lines_or_is_dropped(steps):
    assert edited(*steps[:-1]) == steps[-1]
