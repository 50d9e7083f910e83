"""Note files as people type them."""

import codecs
import unicodedata

import pytest

from lore_ls.notes.layout import MAX_NOTE_BYTES
from lore_ls.notes.model import InvalidNoteError, Note
from lore_ls.notes.reader import read_note
from lore_ls.text.place import Place
from tests.notes.fields import fields_of

pytestmark = pytest.mark.usefixtures("either_yaml_parser")

CLEAN = """\
---
path: src/café.py
symbol: Payments.charge
line: 12
snippet: 'for attempt in range(3):'
type: ai-instruction
status: resolved
author: tëster
created: '2026-03-01'
id: '0123456'
verified: 2026-04-02 by tëster
anchor:
  v: 1
  before:
    - no
    - ''
---

# Retry loop

Never remove it.

It hides a flaky gateway.
"""
NOTE = Note(
    id="0123456",
    title="Retry loop",
    body="Never remove it.\n\nIt hides a flaky gateway.",
    place=Place("src/café.py", 12, "Payments.charge", "for attempt in range(3):"),
    type="ai-instruction",
    status="resolved",
    author="tëster",
    created="2026-03-01",
    verified="2026-04-02 by tëster",
    anchor={"v": "1", "before": ["no", ""]},
)


def read(text, name="a-note.md"):
    return read_note(text if isinstance(text, bytes) else text.encode(), name)


def with_keys(keys):
    return read(f"---\n{keys}\n---\n# Title\n")


SAVED_AS = {
    "clean": CLEAN,
    "UTF-8 mark": codecs.BOM_UTF8 + CLEAN.encode(),
    "two marks": codecs.BOM_UTF8 * 2 + CLEAN.encode(),
    "UTF-16 LE": codecs.BOM_UTF16_LE + CLEAN.encode("utf-16-le"),
    "UTF-16 BE": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "blank lines first": "\n \n" + CLEAN,
    "spaces after the dashes": CLEAN.replace("---\n", "---  \n"),
    "named YAML": CLEAN.replace("---", "---yaml", 1),
    "tab indents": CLEAN.replace("  ", "\t"),
    "indented keys": CLEAN[: CLEAN.index("\n---")].replace("\n", "\n  ") + CLEAN[CLEAN.index("\n---") :],
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_reads_the_same_however_it_was_saved(form):
    assert read(SAVED_AS[form]) == NOTE


@pytest.mark.parametrize(
    "code",
    [
        "def f():",
        "@cache",
        "[a, b]",
        "{x}",
        "}",
        "x = 1  # why",
        "*p = 0;",
        "*args",
        "&mut self,",
        "#include <a.h>",
        "# a comment",
        '"a": 1,',
        '"""Charge once."""',
        "'a', 'b'",
        '"unclosed',
        r'"\d+"',
        "!ok",
        "!!found && ready",
        "|x| x + 1",
        "> quoted",
        "- name: build",
        "? a : b",
        "%token",
        "`cmd`",
        "1.10",
        "true",
        "a\tb\x0c\u2028c",
    ],
)
def test_an_unquoted_snippet_is_its_text(code):
    note = with_keys(f"snippet: {code}\npath: a.py")
    assert (note.place.snippet, note.place.path) == (code, "a.py")


@pytest.mark.parametrize(
    ("keys", "field", "value"),
    [
        ("snippet: >-\n  total = charge(amount,\n  retries=3)", "snippet", "total = charge(amount, retries=3)"),
        ("snippet: >-\n  #include <a.h>", "snippet", "#include <a.h>"),
        ("snippet: |\n  x = 1", "snippet", "x = 1"),
        ("snippet: 'it''s'  # why", "snippet", "it's"),
        (r'snippet: "a\tb \ud83d\ude00"', "snippet", "a\tb 😀"),
        ("snippet:", "snippet", None),
        ("created: 2026-03-01", "created", "2026-03-01"),
        ('created: "2026-03-01"', "created", "2026-03-01"),
        ("created: 2026-03-01T00:00:00.000Z", "created", "2026-03-01"),
        ('line: "12"', "line", 12),
        ("line: 012  # was 9", "line", 12),
        ("id: 0123456", "id", "0123456"),
        ("symbol: no", "symbol", "no"),
        ("symbol: #main", "symbol", "#main"),
        ("symbol: # none yet", "symbol", None),
        ("symbol: null", "symbol", None),
        ("author: @zoe", "author", "@zoe"),
        ("Path: a.py", "path", "a.py"),
        ("path:a.py", "path", "a.py"),
        ("path\u00a0: a.py", "path", "a.py"),
        ('"path": a.py', "path", "a.py"),
        ("path: “a.py”", "path", "a.py"),
        ("path: a.py # the entry point", "path", "a.py"),
        ("path: [id]/page.tsx", "path", "[id]/page.tsx"),
        ("{path: a.py,\nline: 3}", "line", 3),
        ("Type: AI-Instruction", "type", "ai-instruction"),
        ("STATUS: Resolved", "status", "resolved"),
        ("summary: Careful: retries\ntags:\n- a\nmore: [\n  b,\n]\nline: 3", "line", 3),
    ],
)
def test_reads_what_was_meant(keys, field, value):
    assert fields_of(with_keys(keys))[field] == value


@pytest.mark.parametrize(
    ("spelling", "path", "is_folder"),
    [
        ("./src/a.py", "src/a.py", False),
        ("src\\a.py", "src/a.py", False),
        ("./", ".", False),
        (".", ".", False),
        ("src/", "src", True),
        ("src\\", "src", True),
        ("src", "src", False),
    ],
)
def test_path_spellings(spelling, path, is_folder):
    note = with_keys(f"path: {spelling}")
    assert (note.place.path, note.place.is_folder) == (path, is_folder)


@pytest.mark.parametrize(
    "keys",
    [
        "line: 0",
        "line: -3",
        "line: twelve",
        "line: 1.5",
        "line: " + "9" * 5000,
        "line: [1]",
        "symbol: [a, b]",
        "snippet:\n  - a",
        "type: rumour",
        "status: {a: b}",
        "id: []",
        "anchor: text",
        "anchor: [a",
        "anchor:\n  v: {nested: map}",
        "anchor:\n  v: [[a]]",
        "anchor:\n  v: 1\n  v: 2",
        "anchor:\n  v: 'unclosed\n w: 2",
    ],
    ids=lambda keys: keys[:30],
)
def test_a_wrongly_typed_value_takes_the_default(keys):
    assert with_keys(f"{keys}\npath: a.py") == with_keys("path: a.py")


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(50))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("---\npath: /etc/hosts\n---\n", 2, "absolute"),
        ("---\npath: C:\\src\\a.py\n---\n", 2, "absolute"),
        ("\n\n---\nline: 1\npath: ../a.py\n---\n", 5, "'..'"),
        ("---\npath: [a.py, b.py]\n---\n", 2, "one file or folder"),
        ("---\npath:\n- a.py\n---\n", 2, "one file or folder"),
        ("---\npath:\n---\n", 2, "empty"),
        ('---\npath: "src\\new.py"\n---\n', 2, "forward slashes"),
        ("---\npath: [a.py, b.py\n---\n", 2, "not valid YAML"),
        ("---\npath: 'a.py\nline: 3\n---\n", 2, "not valid YAML"),
        ("---\ntype: todo\n path: a.py\n---\n", 3, "not valid YAML"),
        ("---\nanchor:\n  v: 1\n path: a.py\n---\n", 4, "not valid YAML"),
        ("---\npath = a.py\n---\n", 2, "not 'key: value'"),
        ("---\npath: a.py\nline: 1\nPath: b.py\n---\n", 4, "duplicate key 'path', first given on line 2"),
        ("---\nowner: a\nowner: b\n---\n", 3, "duplicate"),
        ("---\npath: a.py\n\n# Title\n", 1, "never closed"),
        ("---\npath: a.py\n\n# Title\n\nSome words.\n\n---\n", 6, "close the frontmatter"),
        ("path: a.py\n---\n# Title\n", 1, "outside the frontmatter"),
        ("# Title\n---\npath: a.py\n---\n", 3, "outside the frontmatter"),
        ("+++\npath = 'a.py'\n+++\n", 2, "outside the frontmatter"),
        ("```markdown\n---\npath: a.py\n---\n# Title\n```\n", 3, "outside the frontmatter"),
        ("---\n<<<<<<< HEAD\nline: 1\n=======\nline: 2\n>>>>>>> topic\n---\n", 2, "conflict"),
        ("# Title\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n", 2, "conflict"),
        ("---js\n{path: 'a' + '.py'}\n---\n", 1, "---js"),
        ("---\npath: !!python/name:os.sep\n---\n", 2, "tags"),
        ("---\nsnippet: !!python/object/apply:os.getcwd []\n---\n", 2, "tags"),
        ("---\nextra:\n  - !custom x\n---\n", 3, "tags"),
        (f"---\n{BOMB}---\n", 2, "aliases"),
        ("---\nextra: " + "[" * 2000 + "]" * 2000 + "\n---\n", 2, "deeper than 32"),
        ("---\nextra:\n  - a\x1bb\n---\n", 3, "U+001B"),
        ('---\nauthor: "\\ud800"\n---\n', 2, "not valid YAML"),
        ("x" * (MAX_NOTE_BYTES + 1), 1, "1 MiB"),
        ("# Title\n".encode("utf-16-le"), 1, "UTF-8"),
        ("# Café\n".encode() + b"\xff", 2, "UTF-8"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_an_invalid_file_is_reported_with_its_line_and_cause(text, line, cause):
    with pytest.raises(InvalidNoteError) as raised:
        read(text)
    assert raised.value.line == line
    assert cause in raised.value.cause


@pytest.mark.parametrize(
    ("text", "title", "body"),
    [
        ("Just words.", "a note", "Just words."),
        ("# Title #\nBody", "Title", "Body"),
        ("# Port to C#", "Port to C#", ""),
        ("Before\n\n# Title\n\nAfter\n\n# Second", "Title", "Before\n\nAfter\n\n# Second"),
        ("Title\n=======\n\nBody", "Title", "Body"),
        ("# Title\n\nPart\n=======", "Title", "Part\n======="),
        ("## Small\n#hashtag", "a note", "## Small\n#hashtag"),
        ("```sh\n# comment\n```\n# Title", "Title", "```sh\n# comment\n```"),
        ("````\n```\n# comment\n````", "a note", "````\n```\n# comment\n````"),
        ("# T\n~~~\n<<<<<<< a\n=======\n>>>>>>> b\n~~~", "T", "~~~\n<<<<<<< a\n=======\n>>>>>>> b\n~~~"),
        ("# T\n```\n---\npath: a.py\n---\n```", "T", "```\n---\npath: a.py\n---\n```"),
    ],
)
def test_title_and_body(text, title, body):
    note = read(text)
    assert (note.title, note.body, note.place.path, note.is_draft) == (title, body, ".", False)


@pytest.mark.parametrize("start", ["", "---", "---\n---\n#", "a\n==", "```"])
def test_a_very_long_line_is_read(start):
    assert read(start + " " * 900_000 + "!").place.path == "."


def test_an_empty_file_is_a_draft_but_keys_alone_are_a_note():
    assert read("\n").is_draft
    assert not read("---\npath: a.py\n---\n").is_draft


def test_a_derived_id_depends_on_the_stem_alone():
    assert read("# One", "retry.md").id == read("# Two", "retry.MD").id == "6jvkr118"
    assert read("", "retry-2.md").id != read("", "retry.md").id
    assert read("", "café.md").id == read("", unicodedata.normalize("NFD", "café.md")).id
