import argparse
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from snowballstemmer.porter_stemmer import PorterStemmer

from lore_ls.actor import PERSON
from lore_ls.errors import LoreError
from lore_ls.search import terms
from lore_ls.workspace import search
from lore_ls.workspace.workspace import Workspace

NOTES = {
    "dotted": ("", "Ordering", "Call Foo.bar before anything else."),
    "foo": ("", "Foo is slow", "Cache it."),
    "cpp": ("", "Bindings", "They are written in C++."),
    "c": ("", "Driver", "It is plain C."),
    "csharp": ("", "Desktop client", "It is in C#."),
    "quote": ("", "Escaping", 'A lone " breaks the importer.'),
    "camel": ("", "Drafts", "autoSave runs every minute."),
    "apart": ("", "Images", "We save thumbnails. The size is auto."),
    "compound": ("", "Sign in", "The healthcheck needs no session."),
    "retries": ("", "Gateway", "Three retries, because the bank drops payments at night."),
    "snake": ("", "Start-up", "load_config reads HTTPServer settings."),
    "hook": ("path: src/webhook.py", "Signatures", "Compare in constant time."),
    "other": ("path: lib/other.py", "Imports", "Keep them lazy."),
    "symbol": ("path: lib/other.py\nsymbol: rebuild_ledger", "Slow", "Takes an hour."),
    "japanese": ("", "決済の再試行", "ゲートウェイは夜間に失敗します。"),
    "accent": ("", "Café prices", "Включая налог."),
    "titled": ("", "Timeout", "Thirty seconds is enough for all of them."),
    "passing": ("", "Workers", "Each has its own queue and timeout."),
}


@pytest.fixture
def workspace(repo):
    repo.write("src/webhook.py", "pass\n")
    repo.write("lib/other.py", "def rebuild_ledger():\n    pass\n")
    for name, (keys, title, body) in NOTES.items():
        repo.write(f".lore/notes/{name}.md", f"---\nid: {name}\n{keys}\n---\n# {title}\n\n{body}\n")
    with closing(Workspace.open(repo.root, PERSON)) as opened:
        yield opened


def found(workspace, query, **options):
    return [record.id for record in search.search(workspace, query, **options).records]


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("Foo.bar", "dotted"),
        ("C++", "cpp"),
        ("C#", "csharp"),
        ('"', "quote"),
        ("gateway\0", "retries"),
        ("auto save", "camel"),
        ("autosave", "camel"),
        ("health check", "compound"),
        ("retry", "retries"),
        ("loadConfig", "snake"),
        ("http server", "snake"),
        ("webhook.py", "hook"),
        ("ledger", "symbol"),
        ("再試行", "japanese"),
        ("夜", "japanese"),
        ("なぜ決済は失敗しますか", "japanese"),
        ("cafe", "accent"),
        ("ВКЛЮЧАЯ", "accent"),
        ("thumbn", "apart"),
        ("timeout", "titled"),
        ("Why do we retry a payment when the bank is down?", "retries"),
        ('title:gateway OR (NOT "bank* NEAR', "retries"),
    ],
)
def test_the_best_hit(workspace, query, best):
    assert found(workspace, query)[0] == best


@pytest.mark.parametrize("query", ["", "  ", "\0", "zeppelin", "what is the zeppelin?"])
def test_finds_nothing(workspace, query):
    assert found(workspace, query) == []


def test_no_query_is_an_error(workspace):
    @given(st.text() | st.text("\"'*^:()-+{}\\%_\0 aNOT"))
    def check(query):
        hits = search.search(workspace, query, limit=3)
        assert len(hits.records) == min(hits.total, 3)

    check()


def test_filters(workspace):
    assert sorted(found(workspace, "slow lazy signatures", path="lib")) == ["foo", "other", "symbol"]
    assert found(workspace, "timeout", limit=1) == ["titled"]
    assert found(workspace, "timeout", kind="session") == []
    with pytest.raises(LoreError, match="keep it under"):
        found(workspace, "a" * 20_000)


def test_a_note_is_found_by_the_name_that_its_file_has_now(workspace, repo):
    repo.commit()
    repo.git("mv", "lib/other.py", "lib/accounts.py")
    assert "other" in found(workspace, "accounts")


def test_stored_terms_are_the_same_with_and_without_the_compiled_stemmer():
    text = Path(argparse.__file__).read_text(encoding="utf-8") + " cafés naïvely 𠀀ing skies dying"
    words = [word for word in set(terms.split_words(text)) if len(word) > 2 and word not in terms._BASE_FORMS]
    assert [terms.to_term(word) for word in words] == PorterStemmer().stemWords(words)
    assert terms.format_terms("retries generously relational wrote") == "retri gener relat write"
