"""An edit adds what it should to any file, and its reverse gives the same bytes back, with no backup to lean on."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lore_ls.errors import LoreError
from lore_ls.setup.document import SettingsDocument
from tests.scratch import dedent

ENTRY = {"command": 'C:\\Tools\\é "x" #1: {y}\\lore-ls.exe', "args": ["mcp"], "env": {"A": "b"}}
KEYS = ("servers", "lore-ls")
TEXTS = st.sampled_from(["", "a // b", "/* c */", "x,]", "}", 'q"', "\\", "é\u2028😀", "# no", "[t]"])


def there_and_back(name, text):
    document = SettingsDocument(Path(name), text)
    before = document.data
    document.set(KEYS, ENTRY)
    assert document.data == before | {"servers": (before.get("servers") or {}) | {"lore-ls": ENTRY}}
    added = document.text
    remaining = iter(added)
    assert all(character in remaining for character in text), "an addition only inserts"
    if "\r\n" in text:
        assert not re.search(r"(?<!\r)\n", added)
    document.set((*KEYS, "command"), "/new/lore-ls")
    assert document.get(KEYS, dict) == ENTRY | {"command": "/new/lore-ls"}
    document.delete(KEYS)
    assert document.text == text
    return added


def ending(draw, text):
    return (text + draw(st.sampled_from(["", "\n", "\n\n"]))).replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


@st.composite
def json_files(draw):
    leaves = st.none() | st.booleans() | st.integers() | TEXTS
    values = st.recursive(
        leaves, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXTS, inner), max_leaves=4
    )
    data = draw(st.dictionaries(TEXTS, values, max_size=2))
    data |= draw(st.just({}) | st.fixed_dictionaries({"servers": st.dictionaries(TEXTS, values, max_size=2)}))
    data |= draw(st.dictionaries(st.just("z"), values))
    step = draw(st.sampled_from(["  ", "    ", "\t"]))

    def spelled(value, indent):
        if not value or not isinstance(value, dict) or draw(st.integers(0, 4)) == 0:
            return json.dumps(value, ensure_ascii=False, separators=draw(st.sampled_from([None, (",", ":")])))
        lines = []
        for number, (key, inner) in enumerate(value.items(), 1):
            comma = "," if number < len(value) or draw(st.booleans()) else ""
            remark = draw(st.sampled_from(["", " ", ' // it\'s "so", }', " /* a, */", "\n", f"\n{indent}// own line"]))
            lines.append(f"{indent}{step}{json.dumps(key)}: {spelled(inner, indent + step)}{comma}{remark}")
        return "{\n" + "\n".join(lines) + f"\n{indent}}}"

    return ending(draw, draw(st.sampled_from(["", "// top {\n"])) + spelled(data, ""))


@st.composite
def toml_files(draw):
    top = ["", "# only a comment\n", 'model = "x" # why\n', "servers.dotted.command = 'y'\n", "n = nan\n"]
    sections = [
        "[servers.one]\ncommand = 'a'\n",
        '[ servers . "two" ] # spaced\n  args = [\n    [1],\n  ]\n\n# about the next\n',
        "[[language]]\nname = 'a'\n[language.debug]\nx = 1\n",
        "[[language]]\nname = 'b'\n\n\n",
        "[[language]]\nname = 'c'\n",
        '[prose]\ntext = """\n[servers.lore-ls]\n# not a comment"""\n',
        "[projects.'C:\\x']\n",
    ]
    chosen = draw(st.lists(st.sampled_from(sections), unique=True))
    return ending(draw, (draw(st.sampled_from(top)) + "".join(chosen)).removesuffix("\n"))


@st.composite
def yaml_files(draw):
    others = ["# note\n", "model: x  # why\n", "list:\n- a\n- b: c\n", "text: |+\n  kept\n\n", "é: '😀'\n", "none:\n"]
    servers = [
        "",
        "servers:\n",
        "servers:  # none yet\n  # example: {}\n",
        "servers: {}\n",
        "servers: {a: {command: b}}\n",
        "servers:\n    one:\n        command: a # why\n        args:\n        - b\n\n# after\n",
        "servers:\n  one:\n    note: >\n      folded\n",
        "base: &base {command: a}\nservers:\n  one: *base\n",
    ]
    parts = [*draw(st.lists(st.sampled_from(others), unique=True, max_size=3)), draw(st.sampled_from(servers))]
    start = draw(st.sampled_from(["", "---\n"]))
    return ending(draw, (start + "".join(draw(st.permutations(parts)))).removesuffix("\n"))


@settings(max_examples=100)
@given(json_files())
def test_any_json(text):
    there_and_back("a.json", text)


@settings(max_examples=150)
@given(toml_files())
def test_any_toml(text):
    there_and_back("a.toml", text)


@settings(max_examples=100)
@given(yaml_files())
def test_any_yaml(text):
    there_and_back("a.yaml", text)


def test_json_follows_the_files_own_style():
    document = SettingsDocument(Path("a.json"), '{\n\t"list": [\n\t\t1, // one\n\t],\n}\n')
    document.append(("list",), {"a": 2})
    assert document.text == '{\n\t"list": [\n\t\t1, // one\n\t\t{\n\t\t\t"a": 2\n\t\t},\n\t],\n}\n'


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.json", '{"servers": {"lore-ls": {}, "b": 1}}', '{"servers": { "b": 1}}'),
        ("a.json", '{"servers": {\n  // mine\n  "lore-ls": {}\n}, "b": 1}', '{// mine\n "b": 1}'),
        ("a.toml", "[servers.lore-ls]\n# mine\na = 1\n[b]\n[servers.lore-ls.env]\nc = 1\n", "# mine\n[b]\n"),
        ("a.toml", "[servers]\nlore-ls = {a = 1}\nb = 2\n", "[servers]\nb = 2\n"),
        ("a.yaml", "servers:\n  lore-ls:\n    # mine\n    a: 1\n  b: 2\n", "servers:\n    # mine\n  b: 2\n"),
    ],
)
def test_a_removal_keeps_what_the_user_added_since(name, before, after):
    document = SettingsDocument(Path(name), before)
    document.delete(KEYS)
    assert document.text == after


def test_toml_values_change_inside_tables_that_lie_apart():
    before = dedent("""
        [[language]]
        name = "go"
        servers = [ "gopls" ]  # mine

        # about rust
        [server.x]
        command = "x"

        [[language]]
        name = "rust"
        """)
    document = SettingsDocument(Path("a.toml"), before)
    document.append(("language", 0, "servers"), "lore-ls")
    document.set(("language", 1, "servers"), [{"name": "a"}])
    document.append(("language",), {"name": "zig"})
    assert document.data["language"] == [
        {"name": "go", "servers": ["gopls", "lore-ls"]},
        {"name": "rust", "servers": [{"name": "a"}]},
        {"name": "zig"},
    ]
    for keys in (("language", 2), ("language", 1, "servers"), ("language", 0, "servers", 1)):
        document.delete(keys)
    assert document.text == before


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.toml", "servers = { a = { command = 'x' } }\n"),
        ("a.toml", "servers = {}\n"),
        ("a.json", '{"servers": null}'),
        ("a.json", '{"servers": {"a": 1}, "servers": {"b": 2}}'),
        ("a.json", "// nothing yet"),
        ("a.yaml", "servers: null\n"),
        ("a.yaml", "{servers: {a: 1}}"),
        ("a.yaml", "a: 1\n...\n"),
    ],
)
def test_unusual_but_valid_layouts(name, text):
    document = SettingsDocument(Path(name), text)
    document.set(KEYS, ENTRY)
    assert SettingsDocument(Path(name), document.text).get(KEYS, dict) == ENTRY
    document.delete(KEYS)
    assert SettingsDocument(Path(name), document.text).get(KEYS, dict) is None


def test_an_edit_that_would_reach_through_an_alias_is_refused():
    text = "shared: &shared\n  a: 1\nservers: *shared\n"
    document = SettingsDocument(Path("a.yaml"), text)
    with pytest.raises(LoreError, match=r"servers\.lore-ls cannot be changed alone"):
        document.set(KEYS, ENTRY)
    assert document.text == text
