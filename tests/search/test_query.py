import sqlite3
from contextlib import closing
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lore_ls.errors import LoreError
from lore_ls.search import tables
from lore_ls.search.corpus import Corpus
from lore_ls.search.documents import Document, make_excerpt, split_passages
from lore_ls.search.periods import parse_period
from lore_ls.search.query import MAX_QUERY_CHARACTERS, parse
from lore_ls.search.ranking import rank
from lore_ls.search.terms import format_terms, split_words

TODAY = date(2026, 3, 11)
PIECES = [*"\"“”'*^:()-+{}\\%_\0\ud800#", "AND", "OR", "NOT", "NEAR", "red", "green", "autoSave", "C++", "夜", "再試行"]
PIECES += [" ", " ", " ", "31 february", "0000-01", "9999-12-31", "999 years ago", "title:"]
QUERIES = st.text() | st.lists(st.sampled_from(PIECES), max_size=60).map("".join)
COLOURS = ["red", "green", "blue"]
MIXES = [" ".join(word for bit, word in enumerate(COLOURS) if number >> bit & 1) for number in range(8)]


def ranked(bodies, query):
    """The indexes of the bodies that are found, best first."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(f"{tables.SCHEMA}; CREATE INDEX searchable ON vectors (number)")
        for number, body in enumerate(bodies):
            tables.index_record(db, number, Document("", body))
        corpus = Corpus(db, "vectors", "''", "1", "s.number", "''", "1")
        ranking = rank([corpus], parse(query), len(bodies), TODAY)
    assert ranking.totals[corpus] == len(ranking.matches)
    return [match.number for match in ranking.matches]


@settings(max_examples=400)
@given(QUERIES)
def test_no_query_is_an_error(query):
    found = ranked([*MIXES, "autoSave in C++ 再試行"], query)
    assert len(set(found)) == len(found)


@given(st.text(min_size=1, max_size=40).filter(lambda text: not set(text) & set('"“”') and split_words(text)))
def test_any_text_finds_itself_as_a_phrase(text):
    assert ranked([text], f'"{text}"') == [0]


def joined(parts):
    pair = st.tuples(parts, st.sampled_from(["AND", "OR"]), parts).map(" ".join)
    return pair | pair.map("({})".format)


@given(st.recursive(st.sampled_from(COLOURS), joined, max_leaves=6))
def test_and_or_and_brackets_mean_what_they_do_in_python(query):
    code = query.replace("AND", "and").replace("OR", "or")
    expected = [number for number, mix in enumerate(MIXES) if eval(code, {one: one in mix for one in COLOURS})]
    assert sorted(ranked(MIXES, query)) == expected


@pytest.mark.parametrize(
    "query",
    ["(" * 5000, "(red AND " * 30, "(red OR blue AND " * 6 + '"red"', '"red" ' * 1000, " ".join(map(str, range(2000)))],
    ids=["brackets", "nested", "mixed", "phrases", "words"],
)
def test_the_longest_queries_are_answered(query):
    assert bool(ranked(MIXES, query)) == ("red" in query)


def test_the_length_is_limited():
    assert parse("a" * MAX_QUERY_CHARACTERS).words
    with pytest.raises(LoreError, match="10,001 characters; keep it under 10,000"):
        parse("a" * (MAX_QUERY_CHARACTERS + 1))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('"retry loop"', [0]),
        ("“retries loops”", [0]),
        ('"loop retry"', []),
        ('"the retry" OR "a retry"', [0, 1]),
        ('"retry" gateway', [0, 1]),
        ("retry AND gateway", [0]),
        ("retry and gateway", [0, 2, 1]),
        ("retry AND zeppelin", []),
        ('"auto save runs"', [3]),
        ("C++ AND runs", []),
        ("gat*", [2, 0]),
        ("gat* AND loop", [0]),
        ("gatewya", [2, 0]),
        ("configuration", [3]),
        ("NOT NULL failed", [4]),
        ("wrote", [4]),
        ("5f3a9c1", [4]),
        ("हिन्दी", [5]),
        ("行", [5]),
    ],
)
def test_syntax(query, expected):
    bodies = [
        "The retry loop guards the gateway.",
        "A retry is no event loop.",
        "Gateway",
        "autoSave runs by the config in C",
        "NOT NULL constraint on write, since 5f3a9c1d77e0",
        "हिन्दी 再試行",
    ]
    assert ranked(bodies, query) == expected


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("on 3 March 2025", "2025-03-03", "2025-03-03"),
        ("on March 3rd, 2025", "2025-03-03", "2025-03-03"),
        ("the 3rd of Dec", "2025-12-03", "2025-12-03"),
        ("in February", "2026-02-01", "2026-02-28"),
        ("in May", "2025-05-01", "2025-05-31"),
        ("2025-07", "2025-07-01", "2025-07-31"),
        ("in 2024", "2024-01-01", "2024-12-31"),
        ("yesterday", "2026-03-10", "2026-03-10"),
        ("last week", "2026-03-02", "2026-03-08"),
        ("3 months ago", "2025-12-01", "2025-12-31"),
    ],
)
def test_periods(text, first, last):
    assert parse_period(text, TODAY) == (date.fromisoformat(first), date.fromisoformat(last))


@pytest.mark.parametrize("text", ["it may fail", "port 2024", "30 February 2025", "hex to dec"])
def test_no_period(text):
    assert parse_period(text, TODAY) is None


def test_the_terms_that_session_databases_hold():
    """If this fails, the change needs a migration that indexes the sessions again."""
    expected = "retri of pars http server in c cafe 再試 試行 write parsehttpserv cplusplu 行"
    assert format_terms("Retries of parseHTTPServer in C++: Café 再試行 wrote") == expected


def test_passages_leave_nothing_out():
    body = "\n".join(
        f"Sentence {number} is here. And {'-'.join(map(str, range(number, 2 * number)))}."
        for number in range(0, 300, 10)
    )
    title, *rest = split_passages(Document("Title", body))
    assert "".join("".join(rest).split()) == title + "".join(body.split())


def test_an_excerpt_starts_at_what_was_asked_for():
    body = f"Filler about the gateway. {'Some more. ' * 9}{'very ' * 30}old gateways retry twice. The end."
    assert (
        make_excerpt(Document("", body), "gateway retries", 60) == "… very very very old gateways retry twice. The end."
    )
