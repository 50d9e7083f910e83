"""Globs, the spellings of a place, and places as a person types them in a note's file."""

import pytest

from lore_ls.errors import LoreError
from lore_ls.notes.conflicts import split_anchor_conflict
from lore_ls.notes.reader import parse_note_file
from lore_ls.notes.writer import rewrite_note
from lore_ls.text.globs import check_glob, glob_within, matches_glob, split_glob
from lore_ls.text.place import MAX_PLACES, Place, read_spellings
from tests.notes.test_conflicts import NAME, merged


def file_with(keys):
    return f"---\n{keys}\n---\n\n# Title\n".encode()


def read(keys):
    return parse_note_file(file_with(keys), NAME)


@pytest.mark.parametrize(
    ("glob", "matching", "others"),
    [
        ("*.py", "a.py .b.py", "src/a.py a.pyi A.PY"),
        ("**/*.py", "a.py src/a.py a/b/c.py", "a.py/b"),
        ("**.py", "a.py src/a.py", "a.ts"),
        ("a/**/b", "a/b a/x/y/b", "a/x b"),
        ("*/?.{ts,tsx}", "x/a.ts x/a.tsx", "a.ts x/ab.ts x/y/a.ts"),
        ("{src/a,lib}/*", "src/a/x lib/x", "src/x"),
        ("[id]/*.tsx", "[id]/page.tsx i/page.tsx", "id/page.tsx"),
        ("**/" * 40 + "*a" * 30 + "b", "a" * 30 + "b", "a/" * 60 + "a" * 200),
    ],
)
def test_what_a_glob_matches(glob, matching, others):
    assert [path for path in f"{matching} {others}".split() if matches_glob(glob, path)] == matching.split()


def test_a_glob_is_split_and_narrowed_at_folders():
    assert split_glob("app/[id]/**/*.tsx") == ("app/[id]", "**/*.tsx")
    assert split_glob("app/[ab]/x.py", {"app"}.__contains__) == ("app", "[ab]/x.py")
    assert split_glob("*.py") == (".", "*.py")
    assert glob_within("*/gen/**", "src") == ["gen/**"]
    assert glob_within("lib/*.py", "src") == []


@pytest.mark.parametrize("glob", ["../*.py", "/etc/*", "{..,a}/*", "a\nb*", "{a,b}" * 7])
def test_a_glob_that_is_refused(glob):
    with pytest.raises(LoreError, match="the glob"):
        check_glob(glob)


def test_an_exclude_leaves_out_what_a_folder_holds():
    place = Place("src", match="**/*.py", exclude=("gen", "**/*_test.py"))
    paths = ["src/a.py", "src/x/a.py", "src/gen/a.py", "src/x/a_test.py", "srcs/a.py", "src"]
    assert list(filter(place.glob_covers, paths)) == ["src/a.py", "src/x/a.py"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a.py:3", ("a.py", {"line": 3, "end_line": None})),
        ("a.py:3-9", ("a.py", {"line": 3, "end_line": 9})),
        ("a.py:3:14", ("a.py", {"line": 3, "end_line": None})),
        ("a.py#L3-L9", ("a.py", {"line": 3, "end_line": 9})),
        ("C#/a.cs#Cart.Add", ("C#/a.cs", {"symbol": "Cart.Add"})),
        ("a.css##main", ("a.css", {"symbol": "#main"})),
        ("src/C#/a.cs", None),
        ("a.py", None),
    ],
)
def test_the_likeliest_reading_of_a_spelling(text, expected):
    assert next(iter(read_spellings(text)), None) == expected


GLOB = Place("src", is_folder=True, match="**/*.py")


@pytest.mark.parametrize(
    ("keys", "place"),
    [
        ("path: a.py\nline: 3\nend_line: 9", Place("a.py", 3, end_line=9)),
        ("path: a.py\nline: 3-9", Place("a.py", 3, end_line=9)),
        ("path: a.py\nline: 3\nEnd-Line: 3", Place("a.py", 3)),
        ("path: src/**/*.py", GLOB),
        ("path: src\nmatch: **/*.py  # all of them", GLOB),
        ("path: src/\nmatch: '**/*.py'", GLOB),
        ("path: *.py", Place(match="*.py")),
        ("path: {a,b}.py", Place(match="{a,b}.py")),
        ("match: [*.py, '*.ts']", Place(match="{*.py,*.ts}")),
        ("exclude: [*.{a,b}, 'x, *y', gen/]", Place(exclude=("*.{a,b}", "x, *y", "gen/**"))),
        (
            "path: src/*\nexclude:\n- **/a\n- src/b # old",
            Place("src", is_folder=True, match="*", exclude=("**/a", "b")),
        ),
        ("path: app/[id]/page.tsx", Place("app/[id]/page.tsx")),
    ],
)
def test_a_typed_place(keys, place):
    file = read(keys)
    assert (file.note.place, file.remarks) == (place, [])


ALSO = """\
path: a.py
id: 'a'
also:  # in step
  # the client
  - b.py:3-9  # its loop
  - path: c.py
    line: 4  # the table
    snippet: for x in y: pass
    reviewed: true
  - **/*.sql
  -
    path: docs/
    exclude:
      - *.png
  - {path: d.py, symbol: f}
owner: payments"""


def test_further_places_are_strings_or_mappings():
    assert [one.bare() for one in read(ALSO).note.also] == [
        Place("b.py", 3, end_line=9),
        Place("c.py", 4, snippet="for x in y: pass"),
        Place(match="**/*.sql"),
        Place("docs", is_folder=True, exclude=("*.png",)),
        Place("d.py", symbol="f"),
    ]
    assert [one.path for one in read("also: [a.py:1, *.py]").note.also] == ["a.py", "."]
    assert [one.symbol for one in read("also: a.py#f").note.also] == ["f"]


def with_item(data, position, change):
    items = list(parse_note_file(data, NAME).frontmatter.entries["also"].value)
    items[position : position + 1] = change(items[position])
    return rewrite_note(data, NAME, {"also": items})


@pytest.mark.parametrize(
    ("position", "change", "old", "new"),
    [
        (1, lambda item: [item | {"line": 5}], "line: 4", "line: 5"),
        (3, lambda item: [item | {"path": "doc/"}], "path: docs/", "path: doc/"),
        (
            0,
            lambda _: [{"path": "b.py", "line": 4}],
            "- b.py:3-9  # its loop",
            "# its loop\n  - path: b.py\n    line: 4",
        ),
        (0, lambda _: [], "- b.py:3-9  # its loop", "# its loop"),
        (2, lambda item: [item, "e.py"], "*.sql\n", "*.sql\n  - e.py\n"),
    ],
)
def test_a_rewrite_touches_only_what_changes_in_one_item(position, change, old, new):
    assert with_item(file_with(ALSO), position, change) == file_with(ALSO.replace(old, new))


def test_a_rewrite_removes_an_empty_key_of_an_item():
    before = file_with("id: a\nalso:\n- path: b/\n  exclude:")
    assert with_item(before, 0, lambda _: [{"path": "c/"}]) == file_with("id: a\nalso:\n- path: c/")


@pytest.mark.parametrize(
    ("keys", "line", "words", "places"),
    [
        ("path: a.py\nline: 9-3", 3, "ends before it starts", 1),
        ("path: a.py\nend_line: 3", 3, "no first line", 1),
        ("path: a.py\nline: 1\nend_line: last", 4, "not a line number", 1),
        ("path: src/\nmatch: ../*.py", 3, "leads outside", 1),
        ("path: a.py\nline: 1\nexclude: gen", 4, "is on code", 1),
        ("also:\n  - a.py\n  - ../b.py\n  - c.py", 4, "holds '..'", 3),
        ("also:\n  - /etc/hosts", 3, "is absolute", 1),
        ("also:\n  - a.py\n  - path: b.py\n    line: 9\n    end_line: 3", 6, "write it as 3-9", 3),
        ("also:\n  - line: 3", 3, "no 'path'", 1),
        ("also:" + "".join(f"\n- {n}.py" for n in range(25)), MAX_PLACES + 2, "at most 20 places", MAX_PLACES),
        ("path: a.py\ntype: warn", 3, "did you mean 'warning'", 1),
        ("status: done", 2, "did you mean 'resolved'", 1),
        ("type: [a]", 2, "use one of note,", 1),
    ],
)
def test_a_slip_is_reported_on_its_line_and_the_rest_is_read(keys, line, words, places):
    file = read(keys)
    [(found_line, text)] = file.remarks
    assert (found_line, len(file.note.places)) == (line, places)
    assert words in text


@pytest.mark.parametrize(
    ("theirs", "is_settled"),
    [
        (lambda item: [item | {"line": 7, "range_anchor": "r2/3"}], True),
        (lambda item: [item | {"line": 7, "reviewed": "false"}], False),
        (lambda _: [], False),
    ],
)
def test_a_conflict_in_a_further_place_is_split_only_if_it_is_about_anchors(repo, theirs, is_settled):
    base = file_with(ALSO)
    sides = with_item(base, 1, lambda item: [item | {"line": 5, "range_anchor": "r1/3"}]), with_item(base, 1, theirs)
    assert (split_anchor_conflict(merged(repo, *sides, base=base), NAME) is not None) == is_settled
