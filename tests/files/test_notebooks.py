"""A notebook's cells are code, on the lines that the file gives them."""

import json

import pytest

from lore_ls import LoreError
from lore_ls.syntax.source import Source
from tests.files.samples import CELLS, CHANGED, CHARGE, FRESH, LOOP, note, notebook, states

PATH = "pay.ipynb"


def names(text):
    return [one.name for one in Source(PATH, text).outline.symbols]


def test_removing_a_loop_is_a_change_and_running_again_is_none(repo):
    repo.write(PATH, notebook())
    done = repo.run("add", PATH, "--symbol", "charge", "--type", "warning", "--title", "Retry", "--body", "Because.")
    assert done.returncode == 0, done.stderr
    repo.write(PATH, notebook(run=2, indent=2, ensure_ascii=True))
    [found] = repo.json("list")
    assert (found["symbol"], found["line"], found["freshness"]) == ("charge", repo.line_of(PATH, "def charge"), "fresh")
    repo.write(PATH, notebook(CELLS[0], CHARGE.replace(LOOP, "    receipt = gateway.send(amount)\n"), run=3))
    assert repo.json("list")[0]["freshness"] == "changed"
    assert "| -    for attempt in range(3):\n" in repo.run("show", found["id"]).stdout


@pytest.mark.parametrize(
    ("old", "new", "state"),
    [
        ("return receipt", "return receipt\n\n\ndef refund(): pass", FRESH),
        ("three tries", "3 tries", FRESH),
        ("receipt", "answer", FRESH),
        ('"税\\n"', "'税\\n'", FRESH),
        ('"税\\n"', '"税\\\\n"', CHANGED),
        ("    return", "        return", CHANGED),
        ("    return", "    !rm receipts\n    return", CHANGED),
    ],
)
def test_a_cell_is_judged_as_python_is(repo, old, new, state):
    repo.write(PATH, notebook())
    note(repo, PATH, symbol="charge")
    repo.write(PATH, notebook(CHARGE.replace(old, new)))
    assert states(repo) == [state]


@pytest.mark.parametrize(("text", "old", "new"), [("!pip", "gateway", "bank"), ("Pay once", "once", "twice")])
def test_a_magic_and_markdown_take_notes(repo, text, old, new):
    repo.write(PATH, notebook())
    note(repo, PATH, text)
    repo.write(PATH, notebook(run=2))
    assert states(repo) == [FRESH]
    repo.replace(PATH, old, new)
    assert states(repo) == [CHANGED]


def test_a_note_does_not_move_to_an_output_that_quotes_its_line(repo):
    repo.write(PATH, notebook("def printed():\n    return 1"))
    note(repo, PATH, symbol="printed")
    repo.write(PATH, notebook("pass", run=2))
    assert states(repo)[0][0] == "lost"


@pytest.mark.parametrize(
    "other",
    ["%%bash\nfor f in *; do echo '$f; done", "pip install x", "f(", '"""', "  indented()", "gateway.send??", "", "\n"],
)
def test_no_other_cell_harms_a_function(other):
    source = Source(PATH, notebook(other, CHARGE, other, 'def refund():\n    """Undoes it."""'))
    assert [(one.name, one.end - one.start) for one in source.outline.symbols] == [("charge", 4), ("refund", 1)]
    assert not source.has_error


def test_only_code_cells_declare_symbols():
    assert names(notebook()) == ["charge", "files"]
    assert names(notebook("left = (7\n  %size\n  != 0)\n\n")) == ["left"]


def test_the_keys_of_a_cell_may_come_in_any_order():
    cell = {"source": ["def f():\r\n", "    pass\r\n", ""], "outputs": [{"source": ["g = 1"]}], "cell_type": "code"}
    assert names(json.dumps({"nbformat": 4, "cells": [cell]}, indent="\t")) == ["f"]


def test_spaces_after_the_lines_and_windows_line_endings_do_no_harm():
    assert names(notebook().replace("\n", " \r\n")) == ["charge", "files"]


def test_another_kernel_is_read_by_its_own_grammar():
    assert names(notebook("def charge\n  1\nend", language="ruby")) == ["charge"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (notebook(indent=None), "line of its own, as it would if Jupyter saved it"),
        (notebook(language="matlab"), "a notebook in matlab, for which there is no grammar"),
        (notebook(CHARGE + "("), "a cell at line 28 that does not parse"),
    ],
)
def test_what_cannot_be_parsed_says_why_and_takes_notes_as_text(repo, text, cause):
    repo.write(PATH, text)
    with pytest.raises(LoreError, match=cause):
        note(repo, PATH, symbol="charge")
    note(repo, PATH, "range(3)")
    assert states(repo) == [FRESH]
    repo.replace(PATH, "range(3)", "range(1)")
    assert states(repo)[0][1] == "changed"


@pytest.mark.parametrize("ensure_ascii", [False, True])
def test_a_column_is_that_of_the_file(ensure_ascii):
    source = Source(PATH, notebook('print("税\\n", charge)', ensure_ascii=ensure_ascii))
    row = next(row for row, line in enumerate(source.lines) if "charge" in line)
    assert source.find_column(row, source.data.split(b"\n")[row].index(b"charge")) == source.lines[row].index("charge")


def test_a_notebook_that_is_cut_short_anywhere_keeps_its_rows():
    text = notebook()
    for end in range(0, len(text), 7):
        source = Source(PATH, text[:end])
        assert source.data.count(b"\n") == source.text.count("\n")
        assert all(one.name in source.line(one.line) for one in source.outline.symbols)


def test_a_range_across_cells_ignores_what_a_run_changes(repo):
    repo.write(PATH, notebook())
    note(repo, PATH, "for attempt", end_line=repo.line_of(PATH, "charge(5)"))
    repo.write(PATH, notebook(run=2))
    assert states(repo) == [FRESH]
    repo.replace(PATH, "!ls", "!ls -a")
    assert states(repo) == [CHANGED]
