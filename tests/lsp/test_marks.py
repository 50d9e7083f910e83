"""Edits and line arithmetic, with no server. `§` is the noted line's mark and `«…»` the text that an edit replaces."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lsprotocol import types

from lore_ls.lsp import edits
from lore_ls.lsp.marks import LineMark, follow
from lore_ls.text.lines import to_units


def position(text, offset, encoding="utf-32"):
    *above, start = edits.split(text[:offset])
    return types.Position(len(above), to_units(start, len(start), encoding))


def edited(before, new):
    """The text after the edit, with `§` where the note is tracked to."""
    bare = before.replace("§", "")
    text = bare.replace("«", "").replace("»", "")
    mark = position(text, before.replace("«", "").replace("»", "").index("§"))
    span = types.Range(position(text, bare.index("«")), position(text, bare.index("»") - 1))
    lines, edit = edits.apply(edits.split(text), span, new, "utf-32")
    moved = follow({"note": LineMark(mark.line, mark.character, "tracked")}, edit).get("note")
    if moved and moved.trust == "tracked":
        lines[moved.line] = f"{lines[moved.line][: moved.column]}§{lines[moved.line][moved.column :]}"
    return "".join(lines)


CASES = {
    "lines above": ("«»a\n§b\n", "x\ny\n", "x\ny\na\n§b\n"),
    "enter at the start": ("«»  §b()\n", "\n", "\n  §b()\n"),
    "enter after the indent": ("  «»§b()\n", "\n  ", "  \n  §b()\n"),
    "enter at the end": ("§b()«»\nc\n", "\n", "§b()\n\nc\n"),
    "enter after typing in front": ("log()«»§b()\n", "\n", "log()\n§b()\n"),
    "split": ("§f(a,« »b)\n", "\n  ", "§f(a,\n  b)\n"),
    "joined to the line above": ("a;«\n  »§b\n", " ", "a; §b\n"),
    "the line below joined": ("§a;«\n  »b\n", " ", "§a; b\n"),
    "first word changed": ("  «§old»(1)\n", "new", "  §new(1)\n"),
    "line deleted before its twin": ("«§a()\n»a()\n", "", "a()\n"),
    "twin above deleted": ("«a()\n»§a()\n", "", "§a()\n"),
    "line emptied": ("  «§a()»\n", "", "  \n"),
    "its half of a joined line deleted": ("a(); «§b()»\n", "", "a(); \n"),
    "whole line sent for a small change": ("«  §send(a, 3)\n»b\n", "  send(a, 5)\n", "  §send(a, 5)\nb\n"),
    "whole line replaced": ("«§send(a)\n»b\n", "stop(b)\n", "stop(b)\nb\n"),
    "whole text sent for an insertion": ("«a\n§b\nc\n»", "a\nx\nb\nc\n", "a\nx\n§b\nc\n"),
    "whole text sent without the line": ("«§x = f(1)\nx = f(2)\n»", "x = f(2)\n", "x = f(2)\n"),
    "whole text sent without one twin": ("«a\n§b\nb\nc\n»", "a\nb\nc\n", "a\nb\nc\n"),
    "whole text sent unchanged": ("«a\n§b\n»", "a\nb\n", "a\n§b\n"),
    "whole text rewrapped": ("«f(a,\n  b)\n§g( c )\n»", "f(a, b)\ng(c)\n", "f(a, b)\n§g(c)\n"),
    "whole text changed on both sides": ("«a\n§b\nc\n»", "x\nb\ny\n", "x\nb\ny\n"),
    "a like line put above, sent trimmed": ("§x = «»1\n", "0\nx = ", "x = 0\n§x = 1\n"),
    "deleted before a like line, sent trimmed": ("§x = «1\nx = »2\n", "", "x = 2\n"),
}


@pytest.mark.parametrize(("before", "new", "after"), CASES.values(), ids=CASES)
def test_a_mark_goes_with_its_text_or_is_dropped(before, new, after):
    assert edited(before, new) == after


TEXTS = st.text("ab é😀\f\u2028\r\n", max_size=12)


@given(TEXTS, TEXTS, st.data(), st.sampled_from(["utf-8", "utf-16", "utf-32"]))
def test_an_edit_gives_the_text_that_the_editor_has(text, new, data, encoding):
    offsets = [
        offset for offset in range(len(text) + 1) if text[max(0, offset - 1) : offset + 1] != "\r\n" or not offset
    ]
    start, end = sorted(data.draw(st.sampled_from(offsets)) for _ in "ab")
    span = types.Range(position(text, start, encoding), position(text, end, encoding))
    lines, edit = edits.apply(edits.split(text), span, new, encoding)
    assert lines == edits.split(text[:start] + new + text[end:])
    old = edits.split(text)
    marks = {index: LineMark(index, line.index("a"), "tracked") for index, line in enumerate(old) if "a" in line}
    assert all(0 <= mark.line < len(lines) for mark in follow(marks, edit).values())


def test_a_position_past_the_end_means_the_end():
    span = types.Range(types.Position(0, 99), types.Position(99, 0))
    assert edits.apply(edits.split("a\nb"), span, "!", "utf-16")[0] == ["a!"]
