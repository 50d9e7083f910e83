"""The public Python interface, as docs/reference/interfaces.md gives it."""

import re
from pathlib import Path

import pytest

import lore_ls
from lore_ls import Lore, LoreError
from tests.workspace.project import lay_out


@pytest.fixture
def lore(repo):
    lay_out(repo)
    repo.commit()
    with Lore(repo.root / "shop") as opened:
        yield opened


def test_exports():
    assert [getattr(lore_ls, name).__name__ for name in lore_ls.__all__] == ["Finding", "Lore", "LoreError", "Record"]


def test_the_documented_example_runs(repo, lore, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs/reference/interfaces.md").read_text(encoding="utf-8")
    monkeypatch.chdir(repo.root)
    exec(re.search(r"(?s)```python\n(.*?)```", page)[1], {})
    assert capsys.readouterr().out == "Keep the retry loop shop/pay.py 7 fresh\n"


def test_write_read_search_and_check(repo, lore):
    rule = lore.write("shop/pay.py", "Keep the retries", symbol="charge", type="ai-instruction", scope="team")
    folder = lore.write("shop", "Amounts are cents")
    assert (rule.symbol, rule.line, rule.freshness, folder.path) == ("Payments.charge", 7, "fresh", "shop/")
    assert lore.read("shop/pay.py") == [folder, rule]
    assert lore.read("shop/pay.py", symbol="refund") == lore.read("shop/not/yet.py") == [folder]
    assert lore.search("retry") == [rule]
    assert lore.check() == []
    repo.replace("shop/pay.py", "range(3)", "range(1)")
    assert [(one.rule, one.id, one.line) for one in lore.check()] == [("changed", rule.id, 7)]


@pytest.mark.parametrize(
    ("path", "options", "words"),
    [
        ("shop/pey.py", {}, "did you mean shop/pay.py"),
        ("../outside.py", {}, "outside the repository"),
        ("shop/pay.py", {"line": 500}, "1 to 18"),
        ("shop/pay.py", {"line": 2}, "blank"),
        ("shop/pay.py", {"symbol": "chrage"}, "Payments.charge"),
        ("shop", {"line": 1}, "a folder"),
        ("shop/pay.py", {"type": "rule"}, "ai-instruction"),
        ("shop/pay.py", {"scope": "user"}, "every repository"),
    ],
)
def test_a_bad_write_says_what_to_do_and_writes_nothing(repo, lore, path, options, words):
    with pytest.raises(LoreError, match=words):
        lore.write(path, "A title", **options)
    assert list(repo.root.rglob(".lore/**/*.md")) == []
