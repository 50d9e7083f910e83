import codecs
import re

import pytest

from lore_ls.errors import LoreError
from lore_ls.notes.model import InvalidNoteError, Note
from lore_ls.notes.names import new_id
from lore_ls.notes.reader import read_note
from lore_ls.notes.writer import dump_note, rewrite_note
from lore_ls.text.place import Place
from tests.notes.fields import with_fields

pytestmark = pytest.mark.usefixtures("either_yaml_parser")

NOTE = Note(id="k3f9q2ab", title="Retry loop", body="Never remove it.", place=Place("src/pay.py"))


def read(data):
    return read_note(data, "a-note.md")


def rewrite(text, changes, **parts):
    return rewrite_note(text.encode(), "a-note.md", changes, **parts).decode()


def test_new_ids_are_short_unambiguous_and_distinct():
    ids = {new_id() for _ in range(200)}
    assert len(ids) == 200
    assert all(re.fullmatch("[0-9a-hjkmnp-tv-z]{8}", each) for each in ids)


def test_a_new_file():
    note = with_fields(
        NOTE,
        symbol="charge",
        line=12,
        snippet="for attempt in range(3):",
        author="tester",
        created="2026-03-01",
        verified="2026-04-02 by tester",
        anchor={"v": "1", "before": ["x = 1", "no"], "after": []},
    )
    assert dump_note(note).decode() == (
        "---\npath: src/pay.py\nsymbol: charge\nline: 12\nsnippet: 'for attempt in range(3):'\n"
        "type: note\nstatus: open\nauthor: tester\ncreated: '2026-03-01'\n"
        "id: 'k3f9q2ab'\nverified: '2026-04-02 by tester'\n"
        "anchor:\n  v: '1'\n  before:\n    - x = 1\n    - 'no'\n  after: []\n"
        "---\n\n# Retry loop\n\nNever remove it.\n"
    )


def test_a_folder_has_its_slash():
    assert b"path: src/\n" in dump_note(with_fields(NOTE, path="src", is_folder=True))


def test_a_body_with_its_own_heading_does_not_change_or_repeat_the_title():
    assert dump_note(with_fields(NOTE, body="# Retry loop\n\nNever remove it.")) == dump_note(NOTE)
    other = with_fields(NOTE, body="# Another\n\nText")
    assert read(dump_note(other)) == other


def test_a_title_is_one_line():
    assert read(dump_note(with_fields(NOTE, title="Retry\r\n loop\n"))) == NOTE


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"body": "<<<<<<< HEAD"}, "conflict"),
        ({"body": "x" * 2_000_000}, "1 MiB"),
        ({"body": "a\0b"}, "NUL"),
        ({"body": "\udc80"}, "remove it"),
        ({"snippet": "\udc80"}, "Unicode"),
        ({"anchor": {"before": ["\udc80"]}}, "anchor"),
        ({"line": 0}, "'line'"),
        ({"type": "rumour"}, "'type'"),
        ({"path": "../a.py"}, "'..'"),
    ],
)
def test_refuses_a_note_that_would_not_read_back(fields, cause):
    with pytest.raises(LoreError, match=cause) as raised:
        dump_note(with_fields(NOTE, **fields))
    assert not isinstance(raised.value, InvalidNoteError)


def test_a_draft_is_one_until_a_title_or_a_body_is_typed():
    draft = dump_note(with_fields(NOTE, line=3, is_draft=True))
    assert read(draft) == with_fields(NOTE, title="a note", body="", line=3, is_draft=True)
    assert read(draft.replace(b"# \n", b"#\n").replace(b"\n", b"\r\n")).is_draft
    assert read(rewrite_note(draft, "a-note.md", {"line": 4})).is_draft
    assert read(draft.replace(b"# \n", b"# Typed\n")) == with_fields(NOTE, title="Typed", body="", line=3)
    assert read(draft + b"Typed\n") == with_fields(NOTE, title="Typed", body="Typed", line=3)
    assert read(draft + b"# Typed\n") == with_fields(NOTE, title="Typed", body="", line=3)


@pytest.mark.parametrize(
    ("before", "changes", "after"),
    [
        ("Line:  3  # was 2\nx:   [1,2]\n", {"line": 4}, "Line: 4  # was 2\nx:   [1,2]\n"),
        ("# top\nline: 3\n\n# next\nx: 1\n", {"line": None}, "# top\n\n# next\nx: 1\n"),
        ("line: 3  # why\n", {"line": None}, "# why\n"),
        ("line: # unknown\n", {"line": 2}, "line: 2 # unknown\n"),
        ("snippet: 'a # b'  # why\n", {"snippet": "c"}, "snippet: 'c'  # why\n"),
        ("snippet: a  # code\n", {"snippet": "c"}, "snippet: c\n"),
        ("snippet: >- # why\n  a\n  # code\nx: 1\n", {"snippet": "c"}, "snippet: 'c' # why\nx: 1\n"),
        ("snippet: def f():\n", {"status": "resolved"}, "snippet: def f():\nstatus: resolved\n"),
        ("path: a.py\n# kind\ntype: doc\n", {"line": 2}, "path: a.py\nline: 2\n# kind\ntype: doc\n"),
        ("x: |\n  a\nline: 1\n  # why\n", {"line": None}, "x: |\n  a\n# why\n"),
        (
            "anchor: # ours\n  # old\n  v: '1' # one\n  w: 'a # b'\nx: 1\n",
            {"anchor": {"v": "2"}},
            "anchor: # ours\n  v: '2'\n  # old\n# one\nx: 1\n",
        ),
        ("anchor:\n  v: [1\n", {"anchor": {"v": "2"}}, "anchor:\n  v: '2'\n"),
        (
            'Path: .\\a.py\nline: "3"\nType: TODO\n',
            {"path": "a.py", "line": 3, "type": "todo", "symbol": None},
            'Path: .\\a.py\nline: "3"\nType: TODO\n',
        ),
        ("path: src\n", {"path": "src/"}, "path: src/\n"),
    ],
)
def test_a_rewrite_touches_only_what_changes(before, changes, after):
    file = "\n---\n{}id: a1\n---\n#  Title\n\n\nBody  ".format
    assert rewrite(file(before), changes) == file(after)


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be"), (b"", "cp1252")],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_rewrite_keeps_the_encoding_and_line_endings(mark, encoding, ending):
    def saved(text):
        return mark + text.replace("\n", ending).encode(encoding)

    data = rewrite_note(saved("---\nline: 1\nid: a\n---\n# Café"), "a.md", {"line": 2, "symbol": "é"})
    assert data == saved("---\nsymbol: é\nline: 2\nid: a\n---\n# Café")


def test_refuses_text_that_the_encoding_cannot_hold():
    with pytest.raises(LoreError, match="as UTF-8"):
        rewrite_note("# Café".encode("cp1252"), "a.md", {}, body="日本語")


def test_the_first_rewrite_adds_frontmatter_and_stores_the_id():
    derived = read(b"# Title").id
    assert rewrite("# Title", {"status": "resolved"}) == f"---\nstatus: resolved\nid: '{derived}'\n---\n# Title"
    assert read_note(rewrite_note(b"# Title", "a-note.md", {}), "renamed.md").id == derived


def test_a_key_that_we_do_not_know_goes_last():
    assert rewrite("---\nid: a\nx: |+\n  a\n\n---\n", {"z": "b"}) == "---\nid: a\nx: |+\n  a\n\nz: b\n---\n"


def test_indented_frontmatter_stays_indented():
    assert rewrite("---\n  id: a\n---\n", {"anchor": {"v": "x"}}) == "---\n  id: a\n  anchor:\n    v: x\n---\n"


def test_frontmatter_in_braces_is_refused_with_the_fix():
    with pytest.raises(LoreError, match="one 'key: value' a line"):
        rewrite("---\n{path: a.py}\n---\n", {"line": 2})


def test_an_invalid_file_is_never_rewritten():
    with pytest.raises(InvalidNoteError, match="line 3: duplicate"):
        rewrite("---\nline: 1\nline: 2\n---\n", {"line": 3})


@pytest.mark.parametrize(
    ("before", "parts", "after"),
    [
        ("Intro\n# Old\n\n\nBody", {"title": "New"}, "Intro\n# New\n\n\nBody"),
        ("Old\n===\nBody", {"title": "New"}, "# New\nBody"),
        ("Body", {"title": "New"}, "\n# New\n\nBody"),
        ("#  Old\nBody\n", {"body": "One\r\nTwo"}, "#  Old\n\nOne\nTwo\n"),
        ("Intro\n# Old\nBody\n", {"body": ""}, "\n# Old\n"),
        ("Body\n", {"body": "# Part"}, "\n# a note\n\n# Part\n"),
        ("#  Old\nBody", {"title": "Old", "body": "Body"}, "#  Old\nBody"),
    ],
)
def test_rewrites_the_title_or_the_body(before, parts, after):
    keys = "---\nid: a\n---\n"
    assert rewrite(keys + before, {}, **parts) == keys + after
