import pytest

from tests.rules.marked import find, make_notebook


@pytest.mark.parametrize(
    ("rule", "path", "text", "expected"),
    [
        ("f(", "a.py", "f(1)  # lore-ls: allow a-b, c because\nf(2)", [("a-b", "c"), ()]),
        ("f(", "a.py", "f('# lore-ls: allow a')", [()]),
        ("f(", "a.py", "# lore-ls: allow a\nf(1)\n# lore-ls: allow a", [()]),
        ("f(", "a.c", "int a = f(1); /* lore-ls: allow a*/", [("a",)]),
        ("/f/", "a.py", "f  # lore-ls: allow a.", [("a",)]),
        ("/f/", "a.md", "f <!-- lore-ls: allow a-->", [("a",)]),
        ("f(", "a.unknown", "f(1) // lore-ls: allow a", [("a",)]),
        ({"pattern": "f($$$)"}, "a.py", "f(\n  1,  # lore-ls: allow a\n)", [("a",)]),
        ("f(", "a.ipynb", make_notebook(("code", "f(1)  # lore-ls: allow a\nf(2)")), [("a",), ()]),
        # Where formatters leave the comment of a line that they wrap
        ("f(", "a.py", "f(\n    1,\n)  # lore-ls: allow a", [("a",)]),
        ("f(", "a.py", "g(\n    f(1),\n    h(2),\n)  # lore-ls: allow a", [("a",)]),
        ("f(", "a.js", "f(1)\n  .g()\n  .h(); // lore-ls: allow a", [("a",)]),
        ("f(", "a.js", "if (f(1)) {\n  // lore-ls: allow a\n  g();\n}", [("a",)]),
        # A neighbour's comment
        ("f(", "a.py", "f(1)\nf(\n    2,\n)  # lore-ls: allow a", [(), ("a",)]),
        ("f(", "a.py", "g(\n    f(1),\n    f(2),  # lore-ls: allow a\n)", [(), ("a",)]),
        ("f(", "a.js", "g(() => {\n  f(1);\n}); // lore-ls: allow a", [()]),
        (".f(", "a.js", "g\n  .f(1)\n  .f(2); // lore-ls: allow a", [(), ("a",)]),
    ],
)
def test_allowances(rule, path, text, expected):
    assert [match.allowed_by for match in find(rule, path, text)] == expected
