"""Changes that leave the noted code's own tokens alone: constants, fields and dead code.

A case is a file's name and text, and then edits with what each should do to the note. `«` marks the noted line, and `»`
the last line of a range. Other files follow a line `--- NAME`. An edit replaces the first occurrence of some text.
"""

import re
from dataclasses import replace

import pytest

from lore_ls.anchor.capture import capture_line
from lore_ls.anchor.context import capture_context, find_differences
from lore_ls.anchor.freshness import check_freshness
from lore_ls.syntax.languages import language_for, languages
from lore_ls.text.place import Place
from tests.anchor.context_cases import CASES
from tests.anchor.memory import MemoryFiles
from tests.scratch import missing


def load(path, text):
    """The files, and the marked place in the first."""
    first, *rest = re.split(r"(?m)^--- (\S+)\n", text)
    line, end_line = (first[: first.index(mark)].count("\n") + 1 if mark in first else None for mark in "«»")
    texts = {path: re.sub("[«»]", "", first), **dict(zip(rest[::2], rest[1::2], strict=True))}
    return MemoryFiles(texts), Place(path, line, end_line=end_line)


def capture(path, text):
    files, place = load(path, text)
    return replace(capture_line(files.source(path), place.line), context=capture_context(files, place))


def differences(anchor, text):
    return [one.kind for one in find_differences(anchor, *load(anchor.path, text))]


@pytest.mark.parametrize(("path", "text", "edits"), CASES, ids=[case[0] for case in CASES])
def test_each_edit_has_its_effect(path, text, edits):
    if load(path, text)[0].source(path).language.grammar is None:
        missing(f"the grammar for {path}")
    anchor = capture(path, text)
    assert re.fullmatch(r"c\S*", anchor.context)
    assert differences(anchor, text) == []
    got = []
    for old, new, _ in edits:
        assert old in text
        edited = text.replace(old, new, 1)
        found = differences(anchor, edited)
        got.append((old, new, found[0] if found else None))
        assert differences(capture(path, edited), edited) == []
    assert got == edits


def test_every_query_has_a_case_of_each_outcome():
    for language in languages():
        if (language.folder / "context.scm").is_file():
            outcomes = {edit[2] for path, _, edits in CASES if language_for(path) is language for edit in edits}
            assert None in outcomes and len(outcomes) > 1, language.name


PAY = "LIMIT = 3\n\ndef charge():\n    «send(LIMIT)\n"


def test_code_that_depends_on_nothing_stores_one_letter():
    assert capture("pay.py", "def charge():\n    «send(3)\n").context == "c"


def test_a_comment_and_a_file_without_a_grammar_store_nothing():
    assert capture("pay.py", "LIMIT = 3\n«# see LIMIT\n").context == ""
    assert capture("pay.unknown", PAY).context == ""


@pytest.mark.parametrize(
    "stored", ["", "d,dead", "c,", "c,reads=", "c,reads=abc", "c,dead,dead", "c,in=../x", "\0", "c c"]
)
def test_a_context_that_is_absent_damaged_or_newer_raises_no_alarm(stored):
    anchor = replace(capture("pay.py", PAY), context=stored)
    assert differences(anchor, PAY.replace("3", "5").replace("    «", "    return\n    «")) == []


def test_a_missing_grammar_raises_no_alarm(monkeypatch):
    anchor = capture("pay.py", PAY)
    monkeypatch.setitem(vars(language_for("pay.py")), "grammar", None)
    assert differences(anchor, PAY.replace("3", "5")) == []


def test_dead_code_that_runs_again_has_changed():
    anchor = capture("pay.c", "void f(void) {\n#if 0\n  «send();\n#endif\n}\n")
    assert anchor.context == "c,dead"
    assert differences(anchor, "void f(void) {\n  «send();\n}\n") == ["alive"]


def test_a_renamed_constant_is_known_by_its_value():
    anchor, renamed = capture("pay.py", PAY), PAY.replace("LIMIT", "MOST")
    assert differences(anchor, renamed) == []
    assert differences(anchor, renamed.replace("3", "5")) == ["constant"]


def test_renaming_a_callee_that_a_constant_also_names_is_no_change():
    text = "STEPS = [check, 3]\n\n«def charge(amount):\n    check(amount, STEPS)\n"
    renamed = text.replace("check", "audit").replace("charge", "bill").replace("amount", "total")
    assert differences(capture("pay.py", text), renamed) == []


def test_a_function_that_reads_many_constants_keeps_a_short_anchor():
    names = [f"LIMIT_{number}" for number in range(100)]
    text = "".join(f"{name} = 1\n" for name in names) + f"«def charge():\n    send({', '.join(names)})\n"
    anchor = capture("pay.py", text)
    assert len(anchor.context) < 260
    assert check_freshness(anchor.fingerprint, load("pay.py", text)[0].source("pay.py"), anchor.line) == "fresh"
    assert differences(anchor, text) == []
    assert differences(anchor, text.replace("= 1", "= 2", 1)) == ["constant"]
