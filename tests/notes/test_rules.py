"""Rules as people type them in a note's file, and as lore-ls writes them."""

import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from lore_ls.notes.model import Note
from lore_ls.notes.reader import parse_note_file, read_note
from lore_ls.notes.rule_keys import dump_rules, parse_rule
from lore_ls.notes.signatures import dump_verification
from lore_ls.notes.writer import dump_note, rewrite_note
from tests.notes.test_properties import SIGNS

pytestmark = pytest.mark.usefixtures("either_yaml_parser")

CODE = [
    *("except Exception:", "timeout: 0", "*args", "@Deprecated", "!important", "#include <x>", "x # y", "[0]", "null"),
    *("kind: Pod", "all: build", "else:", "{{ user }}", "{}", "&mut x", "'a' in b", '"a" + "b"', "- x", "|", "`x`"),
]
NESTED = {"pattern": "get($$$)", "not": {"any": [{"kind": "a"}, {"regex": "^b"}]}}
ITEMS = {
    **{one: ("code", one) for one in CODE},
    '"use strict"': ("code", "use strict"),
    "'\"use strict\"'  # with its quotes": ("code", '"use strict"'),
    "“print(”": ("code", "print("),
    "mode=“w”": ("code", 'mode="w"'),
    "|\n    #if 0\n    x": ("code", "#if 0\nx"),
    "except Exception:\n      pass": ("code", "except Exception:\n  pass"),
    "/a: b#c/": ("regex", "/a: b#c/"),
    "/usr/bin/": ("regex", "/usr/bin/"),
    "/a # b/": ("regex", "/a # b/"),
    "/a/  # see docs/": ("regex", "/a/"),
    "/todo/i": ("regex", "/todo/i"),
    "/todo/gi": ("regex", "/todo/i"),
    r'"/\bsleep\(/"': ("regex", r"/\bsleep\(/"),
    "pattern: f($A)": ("ast-grep", {"pattern": "f($A)"}),
    "patern: f($A)": ("ast-grep", {"patern": "f($A)"}),
    "pattern: |\n      #include $A": ("ast-grep", {"pattern": "#include $A\n"}),
    "kind: call": ("ast-grep", {"kind": "call"}),
    "{pattern: “f($A, $B)”}  # why": ("ast-grep", {"pattern": "f($A, $B)"}),
    "'{pattern: f($A)}'": ("ast-grep", {"pattern": "f($A)"}),
    "{\n    pattern: f($A)\n  }": ("ast-grep", {"pattern": "f($A)"}),
    json.dumps(NESTED): ("ast-grep", NESTED),
    "pattern: get($$$)\n    not:\n      any:\n      - kind: a\n      # or\n      - regex: ^b": ("ast-grep", NESTED),
    '{pattern: "f($A)"': ("unreadable", '{pattern: "f($A)"'),
    "pattern: *args": ("unreadable", "pattern: *args"),
    "": ("unreadable", ""),
}


def file_with(keys):
    return f"---\npath: a.py\n{keys}\ntype: warning\nid: a\n---\n# Title\n".encode()


def rules_in(data):
    note = read_note(data, "a.md")
    assert (note.place.path, note.type) == ("a.py", "warning")
    return [(one.form, json.loads(one.text) if one.form == "ast-grep" else one.text) for one in note.rules]


def with_rules(data, change):
    return rewrite_note(data, "a.md", {"forbid": dump_rules(change(read_note(data, "a.md").rules), "forbid")})


def test_each_item_is_read_as_it_was_meant_and_kept_as_it_was_typed():
    for typed, meant in ITEMS.items():
        item = f"  - {typed}\n"
        data = file_with(f"forbid:  # never\n  - first\n  # about it\n{item}  - last")
        for saved in (data, data.replace(b"\n", b"\r\n")):
            assert rules_in(saved) == [("code", "first"), meant, ("code", "last")]
        file = parse_note_file(data, "a.md")
        assert list(map(file.find_rule_line, range(3))) == [4, 6, 6 + item.count("\n")]
        added = with_rules(data, lambda rules: [*rules[1:], parse_rule("forbid", "new")])
        assert added == data.replace(b"  - first\n", b"").replace(b"last\n", b"last\n  - new\n")


@pytest.mark.parametrize(
    ("typed", "texts"),
    [
        *((f" {one}", [one]) for one in ("except Exception:", "*args", "#include <x>", "[a] + b", "/a: b/", "x")),
        ("\n  print(", ["print("]),
        (
            " [eval(, f(a, b), *args, 'c, d', /e,f/, timeout: 0]  # why",
            ["eval(", "f(a, b)", "*args", "c, d", "/e,f/", "timeout: 0"],
        ),
        (" [\n  a,  # why\n  b,\n]", ["a", "b"]),
        (" []", []),
        ("\n\t- a\n\t-\tb", ["a", "b"]),
        ("\n- a\n   - b\n  -c\n  – d", ["a", "b", "c", "d"]),
        (" [{pattern: a}, b]", [{"pattern": "a"}, "b"]),
        (" |\n  #if 0", ["#if 0"]),
        ("\n  pattern: |\n    #include $A", [{"pattern": "#include $A\n"}]),
        (" {pattern: a}", [{"pattern": "a"}]),
        ("\n\tpattern: a\n\tnot:\n\t\tkind: b", [{"pattern": "a", "not": {"kind": "b"}}]),
        ("\n  -\n    pattern: a", [{"pattern": "a"}]),
    ],
)
def test_other_shapes_of_the_list(typed, texts):
    data = file_with(f"forbid:{typed}")
    assert [text for _, text in rules_in(data)] == texts
    added = with_rules(data, lambda rules: [*rules, parse_rule("forbid", "new")])
    assert [text for _, text in rules_in(added)] == [*texts, "new"]
    assert added.count(b"# why") == data.count(b"# why")


@pytest.mark.parametrize("typed", [" [a, b", " {pattern: a", "\n  a\n  b", "\n  - a\n  status: resolved", " a\n  - b"])
def test_what_cannot_be_read_is_an_unreadable_rule(typed):
    assert rules_in(file_with(f"forbid:{typed}"))[-1][0] == "unreadable"


@pytest.mark.parametrize(
    ("keys", "line", "said"),
    [
        ("requires:\n  - *args", 3, "did you mean 'require'?"),
        ("forbidden: print(", 3, "did you mean 'forbid'?"),
        ("Forbids: [a, b", 3, "did you mean 'forbid'?"),
        ("advisery: true", 3, "did you mean 'advisory'?"),
        ("advisory: yes", 3, "read as 'false'; did you mean 'true'?"),
        ("forbid:", 3, "has no rule"),
        ("forbid:\n  - a\n  - b  # why", 5, "part of this rule"),
        ("kind: claim\nforbid: a", 4, "a claim has no rules"),
    ],
)
def test_slips(keys, line, said):
    file = parse_note_file(file_with(keys), "a.md")
    [(found, text)] = file.remarks
    assert found == line and said in text
    assert not file.note.advisory and not (file.note.claim and file.note.rules)


def test_a_removed_rule_leaves_no_comment_of_its_code():
    data = file_with("forbid:\n  - #include <x>\n  # stays\n  - a # b")
    assert with_rules(data, lambda rules: []) == file_with("# stays")
    assert with_rules(data, lambda rules: rules[1:]) == data.replace(b"  - #include <x>\n", b"")


PARTS = st.lists(st.sampled_from([*SIGNS, "/", "pattern: ", "kind: ", "\n  - ", "\n    "]), min_size=1, max_size=8)


@given(
    st.lists(
        st.sampled_from([*CODE, NESTED, {"nthChild": 2}]) | PARTS.map(lambda one: "x" + "".join(one)),
        min_size=1,
        max_size=3,
    )
)
def test_what_is_written_is_yaml_and_reads_back(texts):
    rules = tuple(rule for one in texts if (rule := parse_rule("require", one)).form != "unreadable")
    note = Note("a", "Title", "", rules=rules, advisory=True)
    data = dump_note(note)
    assert read_note(data, "a.md") == note
    assert yaml.safe_load(data[: data.index(b"\n---\n")]).get("require", []) == dump_rules(rules, "require")


@given(PARTS.map("".join))
def test_no_item_makes_the_note_invalid(typed):
    indented = typed.replace("\r", "\n").replace("\n", "\n  ")
    assert rules_in(file_with(f"forbid:\n  - {indented}"))
    rules_in(file_with(f"forbid: {indented}"))


def test_a_reason_is_not_shown_for_a_later_verify_that_kept_its_key():
    data = rewrite_note(file_with("line: 1"), "a.md", dump_verification("2026-03-01 by a", "Only a rename."))
    note = read_note(data, "a.md")
    assert (note.verified, note.verified_reason) == ("2026-03-01 by a", "Only a rename.")
    assert read_note(rewrite_note(data, "a.md", {"verified": "2026-03-01 by a"}), "a.md").verified_reason is None
