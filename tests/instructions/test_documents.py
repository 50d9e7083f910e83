"""What is read out of an instruction file, and where it is said to stand."""

import pytest

from lore_ls.instructions.documents import read_document
from lore_ls.instructions.names import is_instruction_file, scope_of

REFERENCES = [
    ("See `src/a.py:12` and [it](docs/a%20b.md#top).", ["path src/a.py", "path docs/a b.md"]),
    ("[x](mdc:src/a.ts), [y](https://example.com/a.md), [z](#here)", ["path src/a.ts"]),
    ("[x][one]\n\n[one]: docs/one.md", ["path docs/one.md"]),
    ("Load @docs/style.md and #[[file:api/spec.yaml]].", ["path docs/style.md", "path api/spec.yaml"]),
    ("> - 🙂 \\* **src/a.py** has\n>   `Cart.add(item)`", ["path src/a.py", "symbol Cart.add"]),
    ("| a | b |\n|---|---|\n| `jsg::Lock` | `lib/` |", ["symbol jsg::Lock", "path lib/"]),
    ("`src/pay.py::charge`", ["path src/pay.py", "symbol charge"]),
    ("`npm run -s lint`, `pnpm --filter web test:e2e`, `yarn add x`, `npm ci`", ["script lint", "script test:e2e"]),
    ("```sh\n$ CI=1 make -j 4 all docs # just so\njust fmt x\n```", ["make all", "make docs", "just fmt"]),
    ("Please make sure that you just run it, and/or not.", []),
    ("`src/**/*.py`, `src/<name>/a.py`, `/deploy`, `https://example.com/a/b`", []),
    ("<!-- `a/b.py` -->\n\n<rules>\nUse `c/d.py`\n</rules>", ["path c/d.py"]),
    ("---\nglobs: *.ts, src/main.ts\n---\n`a/b`", ["path src/main.ts", "path a/b"]),
]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(("text", "expected"), REFERENCES)
def test_finds_references_at_their_columns(text, expected, ending):
    document = read_document("AGENTS.md", "\ufeff" + text.replace("\n", ending))
    assert [f"{one.kind} {one.name}" for one in document.references] == expected
    for one in document.references:
        assert document.lines[one.line - 1][one.column : one.end_column].replace("%20", " ") == one.name


def test_a_paragraph_knows_what_it_stands_under():
    text = "# Top\n## Old\n## Pay\nAvoid:\n\n- In tests\n  - One. Call `charge()`\n    twice. Three.\n"
    last = read_document("AGENTS.md", text).paragraphs[-1]
    assert (last.line, last.end_line, last.headings, last.lead_ins) == (7, 8, ("Top", "Pay"), ("Avoid:", "In tests"))
    assert [(one.before, one.after) for one in last.references] == [("Call ", " twice. ")]


@pytest.mark.parametrize(
    "name",
    [
        *("AGENTS.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "GEMINI.md", ".claude/rules/a/b.md", ".cursorrules"),
        *(".cursor/rules/a.mdc", ".agents/rules/a.mdc", ".github/copilot-instructions.md", ".windsurf/rules/a.md"),
        *(".github/instructions/a.instructions.md", ".clinerules", ".clinerules/a.txt", ".kiro/steering/a.md"),
    ],
)
def test_knows_each_agents_files_and_their_folder(name):
    assert is_instruction_file(name) and is_instruction_file(f"web/app/{name}")
    assert (scope_of(name), scope_of(f"web/app/{name}")) == (".", "web/app")


def test_other_files_are_no_instructions():
    assert not any(map(is_instruction_file, ["README.md", "MY_AGENTS.md", "docs/rules/a.md", ".github/a.md"]))
