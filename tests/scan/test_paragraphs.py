"""Paragraphs of instruction files and decision records."""

import pytest

from tests.scan.scanning import PAY, propose

RULE = "`charge()` must send the same key on every attempt, or the card is billed twice."
RECORD = "# 3. Keys\n\n## Status\n\n{}\n\n## {}\n\n" + RULE + "\n"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("AGENTS.md", f"# Shop\n\nRun the tests.\n\n{RULE}\n"),
        (".cursor/rules/pay.mdc", f"---\nglobs: *.py\n---\n- **Important:** {RULE}\n- Be brief.\n"),
        ("doc/adr/0003-keys.md", RECORD.format("Accepted", "Decision")),
        ("docs/architecture docs/adrs/ADR 3 - Keys.md", RECORD.format("Accepted. Supersedes ADR 1.", "Consequences")),
    ],
)
def test_a_paragraph_about_one_symbol(repo, path, text):
    repo.write("pay.py", PAY)
    repo.write("tests/test_pay.py", "def charge():\n    pass\n")
    repo.write(path, text)
    repo.write("CLAUDE.md", RULE)
    [one] = propose(repo)
    assert (one.title, one.source, one.places[0].path, one.places[0].symbol) == (RULE, "document", "pay.py", "charge")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("README.md", RULE),
        ("AGENTS.md", "`charge()` must never be called after `refund()` for one card."),
        ("AGENTS.md", "`charge()` is the function that takes the money from a card."),
        ("AGENTS.md", "Functions must have short names, such as `charge()` has."),
        ("AGENTS.md", "Never do these:\n\n- Call `charge()` from a loop over all the cards."),
        ("AGENTS.md", "Always call `charge()` in the way that is shown below:"),
        ("AGENTS.md", RULE.replace("charge", "make_fee")),
        ("AGENTS.md", RULE.replace("charge", "twice_declared")),
        ("AGENTS.md", "`charge()` gains a key, which every caller must pass."),
        ("AGENTS.md", "Never use `require()` in any of these modules."),
        ("web/AGENTS.md", RULE),
        ("doc/adr/0003-keys.md", RECORD.format("Superceded by [4. Tokens](0004.md)", "Decision")),
        ("doc/adr/0003-keys.md", RECORD.format("Accepted", "Considered Options")),
        ("docs/decisions/0003-keys.md", f"---\nstatus: rejected\n---\n# Keys\n\n## Decision Outcome\n\n{RULE}\n"),
    ],
)
def test_what_is_left_alone(repo, path, text):
    repo.write("pay.py", PAY + "\n\ndef twice_declared():\n    pass\n")
    repo.write("index.js", "const require = createRequire(import.meta.url);\n")
    repo.write("other.py", "def twice_declared():\n    pass\n")
    repo.write(path, text)
    assert propose(repo) == ()
