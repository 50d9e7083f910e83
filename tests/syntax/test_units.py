"""In each case `«` ends the noted line, and `|` starts every line of the noted code."""

import pytest

from lore_ls.anchor.freshness import find_noted_range
from lore_ls.syntax.source import Source

ROWS = "".join(f"     {number},\n" for number in range(8))
CASES = {
    "function.py": " x = 1\n|@cached\n|def f(a):«\n|    return a\n y = 2",
    "decorator.py": "|@cached(«\n|    1)\n|def f(a):\n|    return a",
    "parameter.py": "|def f(\n|    a=[\n|        1,«\n|    ],\n|):\n|    return a",
    "statement.py": " def f():\n|    for a in b:«\n|        c()\n     d()",
    "first_of_a_block.py": " def f():\n|    a()«\n     b()",
    "continuation.py": " a()\n|b(\n|    c,«\n|)",
    "closing_bracket.py": "|b(\n|    c,\n|)«\n d()",
    "else.py": " if a:\n     b()\n|else:«\n|    c()",
    "except.py": " try:\n     b()\n|except E:«\n|    c()\n finally:\n     d()",
    "case.py": " match a:\n|    case 1:«\n|        b()\n     case 2:\n         c()",
    "small_literal.py": "|x = [\n|    1,«\n|    2,\n|]",
    "large_literal.py": f" x = [\n{ROWS}|    (a,«\n|     b),\n ]",
    "row_of_several_entries.py": f"|x = [\n{ROWS.replace('     ', '|    ')}|    a, b,«\n|]",
    "comment.py": " # one\n|# two«\n x = 1",
    "docstring.py": ' def f():\n     """One.\n|    Two.«\n     """',
    "string.py": '|x = """One.\n|Two.«\n|"""',
    "exported.js": "|export function f() {«\n|  a();\n|}\n b();",
    "else.js": " if (a) {\n   b();\n|} else {«\n|  c();\n|}",
    "case.js": " switch (a) {\n|  case 1:«\n|    b();\n   case 2:\n     c();\n }",
    "in_a_case.js": " switch (a) {\n   case 1:\n|    const b = 1;«\n     c();\n }",
    "object_method.js": " x = {\n   a: 1,\n|  f() {«\n|  },\n };",
    "after_a_comment.js": " function f() {\n|  /* why */ a();«\n }",
    "decorator.ts": " class A {\n|  @bound«\n|  f() {}\n   g() {}\n }",
    "parameter_type.ts": "|function f(a: {\n|  b: string;«\n|}) {\n|  c();\n|}",
    "member.ts": " interface A {\n|  b: string;«\n   c: number;\n }",
    "variant.ts": " enum A {\n|  B,«\n   C = 2,\n }",
    "field.go": " package a\n type A struct {\n|  b int«\n   c int\n }",
    "else.go": " package a\n func f() {\n   if a {\n     b()\n|  } else {«\n|    c()\n|  }\n }",
    "case.go": " package a\n func f() {\n   switch a {\n|  case 1:«\n|    b()\n   default:\n   }\n }",
    "attribute.rs": " use a;\n|#[test]«\n|// why\n|fn f() {\n|}",
    "variant.rs": " enum A {\n|  B(u8),«\n   C,\n }",
    "arm.rs": " fn f() {\n   match a {\n|    B => {«\n|      c()\n|    }\n     _ => d(),\n   }\n }",
    "annotation.java": " class A {\n|  @Override«\n|  void f() {\n|  }\n }",
    "catch.java": " class A { void f() {\n   try {\n|  } catch (E e) {«\n|    b();\n|  }\n } }",
    "guarded.c": " #ifdef A\n|int b;«\n int c;\n #endif",
    "heredoc.rb": "|a = <<~END«\n|  b\n|END\n c",
    "key.yaml": " a:\n|  b:«\n|    - 1\n   c: 2",
    "item.yaml": " a:\n|  - b: 1«\n|    c: 2\n   - d",
    "key.json": ' {\n|  "a": {«\n|    "b": 1\n|  },\n   "c": 2\n }',
    "key.toml": " [a]\n|b = [«\n|  1,\n|]\n c = 2",
    "table.toml": "|[a]«\n|b = 1\n \n [c]",
    "declaration.css": " a {\n|  b: c;«\n   d: e;\n }",
    "prose.md": " One\n|two«\n three",
    "block.unknown": "|when a«\n|  b\n|\n|  c\n d",
    "brackets.unknown": "|f(a,«\n|b)\n g()",
}


@pytest.mark.parametrize("name", CASES)
def test_noted_code(name):
    lines = CASES[name].split("\n")
    source = Source(name, "\n".join(line[1:].removesuffix("«") for line in lines) + "\n")
    noted = next(number for number, line in enumerate(lines, 1) if line.endswith("«"))
    expected = [number for number, line in enumerate(lines, 1) if line.startswith("|")]
    assert find_noted_range(source, noted) == (expected[0], expected[-1])
