"""Scores search on the model-labelled questions about code, or times it on a large store."""

import argparse
import os
import random
import sysconfig
import tempfile
import time
import tomllib
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import median

from lore_ls.actor import PERSON
from lore_ls.search.terms import extract_keywords
from lore_ls.workspace import embeddings, search
from lore_ls.workspace.workspace import Workspace
from tests.scratch import Repo
from tests.search.store import Shop

LABELS = Path(__file__).parent / "labels" / "search.toml"
_PARAGRAPHS_A_SESSION = 6
_QUERIES, _QUERY_WORDS = 200, 4


def score(shop, is_verbose):
    records = tomllib.loads(LABELS.read_text(encoding="utf-8"))["record"]
    for number, record in enumerate(records):
        if "path" in record:
            shop.repo.write(record["path"], "\n")
            shop.note(f"r{number}", record["title"], record["body"], path=record["path"])
        else:
            shop.session(f"r{number}", record["title"], record["body"], decisions=record["decisions"])
    _embed(shop)
    ranks = defaultdict(list)
    for number, record in enumerate(records):
        for sort, question in record["ask"].items():
            found = shop.ids(question, limit=5)
            rank = found.index(f"r{number}") + 1 if f"r{number}" in found else None
            ranks[sort].append(rank)
            if is_verbose and rank != 1:
                print(f"{rank or '-'}  {question!r}")
    print(f"{len(records)} records\n{'sort':<12}{'asked':>6}{'first':>7}{'top 5':>7}")
    for sort, found in ranks.items():
        print(f"{sort:<12}{len(found):>6}{found.count(1):>7}{len(found) - found.count(None):>7}")


def speed(shop, size):
    """The text is paragraphs of Python's standard library, and a query is words from one of them."""
    chance = random.Random(1)
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    texts = [part for file in files for part in file.read_text("utf-8").split("\n\n") if 200 < len(part) < 700]
    texts = [text for text in texts if len(extract_keywords(text)) >= _QUERY_WORDS]

    def some_words():
        return " ".join(chance.sample(extract_keywords(chance.choice(texts)), _QUERY_WORDS))

    with shop.store.writing():
        for number in range(size):
            shop.note(f"n{number}", some_words(), chance.choice(texts))
            shop.session(f"s{number}", some_words(), "\n".join(chance.sample(texts, _PARAGRAPHS_A_SESSION)))
    _embed(shop)
    queries = [some_words() for _ in range(_QUERIES)]
    for kind in ("note", "session", None):
        times = []
        for query in queries:
            start = time.process_time()
            search.search(shop.workspace, query, kind)
            times.append(1000 * (time.process_time() - start))
        slow = sorted(times)[len(times) * 95 // 100]
        print(f"{kind or 'both':<8} median {median(times):.1f} ms, 95th percentile {slow:.1f} ms of processor time")


def _embed(shop):
    if model := embeddings.load_model():
        start = time.perf_counter()
        count = sum(embeddings.embed(shop.workspace, model))
        print(f"Embedded {count:,} records in {time.perf_counter() - start:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--semantic", action="store_true", help="with embeddings; LORE_EMBEDDING_MODEL names the model")
    parser.add_argument("--speed", type=int, metavar="N", help="time it on N notes and N sessions")
    parser.add_argument("-v", "--verbose", action="store_true", help="print each question whose answer is not first")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(LORE_HOME=f"{scratch}/home", LORE_SEMANTIC=str(int(options.semantic)))
        repo = Repo.create(Path(scratch, "repo"))
        with closing(Workspace.open(repo.root, PERSON)) as workspace:
            if options.speed:
                speed(Shop(repo, workspace), options.speed)
            else:
                score(Shop(repo, workspace), options.verbose)


if __name__ == "__main__":
    main()
