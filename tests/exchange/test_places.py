"""Ranges, several places and globs in the book, in each export, and after an import."""

import pytest

from tests.exchange.test_export import Teammate, exported
from tests.hooks.session import warning_at
from tests.mcp.agent import PAY

FILE, BOOK = "src/pay.py", ".lore/knowledge/README.md"


@pytest.fixture
def noted(repo):
    for path in (FILE, "web/pay.js", "db/1.sql", "db/old/0.sql"):
        repo.write(path, PAY if path == FILE else "select(1);\n")
    repo.commit()
    return warning_at(repo, "In step", f"{FILE}:6-9", "web/pay.js:1", "db/**/*.sql", exclude=["db/old"])


def test_our_export_carries_every_place_whole(repo, noted, tmp_path):
    mate, file = Teammate(repo, tmp_path), tmp_path / "out.json"
    exported(repo, "-o", file)
    said = mate.run("import", file).stdout
    assert "team warning on src/pay.py:6-9: In step (also on web/pay.js, db/**/*.sql)" in said
    assert mate.read(noted.file) == repo.read(noted.file)
    assert mate.json("list") == repo.json("list")


def test_the_markdown_exports_name_every_place_even_if_one_is_lost(repo, noted, tmp_path):
    (repo.root / "web/pay.js").unlink()
    exported(repo, "--format", "memory", "-o", tmp_path / "memory")
    [page] = (tmp_path / "memory").glob("in-step*.md")
    for text in (page.read_text(), exported(repo, "--format", "markdown", "--kind", "note")):
        assert "- Team warning on src/pay.py:6-9 (Payments.charge)\n- Also on web/pay.js" in text
        assert "- Also on db/**/*.sql (except db/old)\n" in text and "- Lost: web/pay.js" in text


def test_the_book_names_every_place_and_no_line(repo, noted):
    repo.run("book")
    assert repo.read(BOOK).split("\n\n")[2:] == [
        "1 note and 0 claims.",
        "## src/",
        "### In step",
        f"warning · `src/pay.py` · `Payments.charge` · a range of lines · `{noted.id}`",
        "> Why.",
        "- **Also at:** `web/pay.js`\n- **Also at:** `db/**/*.sql` · except `db/old`\n",
    ]
    repo.replace(FILE, "                return True\n", "                # Sent.\n                return True\n")
    assert repo.run("book", "--check").returncode == 0
