import contextlib

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from lore_ls.errors import LoreError
from lore_ls.notes.conflicts import split_anchor_conflict
from lore_ls.notes.model import NOTE_TYPES, InvalidNoteError, Note
from lore_ls.notes.reader import read_note
from lore_ls.notes.writer import dump_note, rewrite_note
from lore_ls.notes.yaml_values import parse_own_mapping
from lore_ls.text.place import Place
from tests.notes.fields import fields_of, with_fields

pytestmark = pytest.mark.usefixtures("either_yaml_parser")

SIGNS = [*"-?:,[]{}#&*!|>'\"%@`\\ \t\n\r.~=_ae10\x85\u2028\ufeff\xa0“”", "no", "null", "---", ": ", " #", "```"]
TEXT = st.text(min_size=1) | st.lists(st.sampled_from(SIGNS), min_size=1, max_size=8).map("".join)
ANCHORS = st.dictionaries(TEXT, TEXT | st.just("") | st.lists(TEXT, max_size=3), min_size=1, max_size=3)
PROSE = TEXT.map(lambda text: text.replace("\0", "").replace("\r", "").strip())
NOTES = st.builds(
    Note,
    id=TEXT,
    title=PROSE.map(lambda text: text.replace("\n", "")).filter(bool),
    body=PROSE.map(lambda text: f"Text\n{text}".strip()),
    place=st.builds(
        Place,
        path=st.sampled_from([".", "a.py", "no", "1.10", "[id]/a b.tsx", "@types/#a", "日本語"]),
        symbol=st.none() | TEXT,
        line=st.none() | st.integers(1, 10**8),
        snippet=st.none() | TEXT,
    ),
    type=st.sampled_from(NOTE_TYPES),
    author=st.none() | TEXT,
    verified=st.none() | TEXT,
    anchor=st.none() | ANCHORS,
)
CHANGES = st.fixed_dictionaries(
    {}, optional={"snippet": st.none() | TEXT, "line": st.none() | st.integers(1, 99), "anchor": st.none() | ANCHORS}
)
UNTOUCHED = [
    "# a comment\n",
    "\n",
    "Path:   ./src/a.py   # why\n",
    "tags: [a,   b]\n",
    "list:\n- a\n# between\n- 'b'\n",
    "text: |\n  line: 7\n\n  # no comment\n",
    "summary: Careful: retries\n",
    '"odd key": {a: 1}\n',
]
TOUCHED = ["snippet: >-\n  old\n  code\n", "LINE: '3'\n", "anchor:\n  v: [1,\n    2]\n"]
KEYS = ["path: ", "snippet: ", "symbol: ", "line: ", "id: ", "anchor:", "x: ", "\n  ", "\n", "\n<<<<<<< a\n", "# "]
NEARLY_NOTES = st.lists(st.sampled_from(SIGNS) | st.sampled_from(KEYS), max_size=14).map(
    lambda parts: ("---\n" + "".join(parts) + "\n---\n# Title\n").encode()
)


@given(NOTES)
def test_any_note_reads_back_here_and_in_a_plain_yaml_parser(note):
    data = dump_note(note)
    assert read_note(data, "a.md") == note
    keys = yaml.safe_load(data[: data.index(b"\n---\n")])
    assert keys == {key: fields_of(note)[key] for key in keys}


@given(st.lists(st.tuples(st.sampled_from(["  a:", "  b:", "    -"]), st.sampled_from(["", " x{}", " '{}'"]), TEXT)))
def test_the_quick_way_to_read_an_anchor_agrees_with_yaml(parts):
    lines = [start + value.format(text) for start, value, text in parts]
    if mapping := parse_own_mapping(lines):
        assert mapping == yaml.load("\n".join(lines), yaml.BaseLoader)


@given(st.permutations(UNTOUCHED + TOUCHED), CHANGES, st.sampled_from(["\n", "\r\n"]))
def test_a_rewrite_keeps_all_other_bytes(entries, changes, ending):
    def file(parts):
        return "".join(["\ufeff\n---\nid: a\n", *parts, "--- \n#  Title\n\n\nBody"]).replace("\n", ending).encode()

    changed = rewrite_note(file(entries), "a.md", changes)
    assert read_note(changed, "a.md") == with_fields(read_note(file(entries), "a.md"), **changes)
    kept = [entry for entry in entries if entry.partition(":")[0].lower() not in changes]
    assert rewrite_note(changed, "a.md", dict.fromkeys(changes)) == file(kept)


@given(st.binary() | NEARLY_NOTES, CHANGES)
def test_any_bytes_are_a_note_or_are_reported(data, changes):
    split_anchor_conflict(data, "a.md")
    try:
        note = read_note(data, "a.md")
    except InvalidNoteError as error:
        assert error.line >= 1
        assert error.cause
        return
    with contextlib.suppress(LoreError):
        assert read_note(rewrite_note(data, "a.md", changes), "a.md") == with_fields(note, **changes)
