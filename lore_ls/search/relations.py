"""Finds the records on the same subject as a document. Nobody searched for them, so a doubtful match is left out."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from lore_ls.errors import LoreError
from lore_ls.search.corpus import Corpus
from lore_ls.search.documents import Document
from lore_ls.search.keywords import compute_idf
from lore_ls.search.ranking import Embedder, Similarities
from lore_ls.search.tables import WEIGHTS
from lore_ls.search.terms import EVERYDAY_WORDS, STOP_WORDS, split_words, to_term

# How many rare words must be shared, and how many if none of them is in the document's headline.
MIN_SHARED_WORDS, _MIN_BODY_WORDS = 3, 6
# A word or file in more than this share of all records says nothing about a subject,
_RARE_SHARE = 0.2
# but in a small store a few records on one subject are already a large share.
_ALWAYS_RARE = 5
# How many of a record's most used words stand for it, and how much of its body is read for them.
_SUBJECT_WORDS, _READ_CHARACTERS = 64, 50_000
# Two records on one subject are more similar than a query and its hit. A similarity of 1 counts as this many words.
_MIN_SIMILARITY, _SIMILARITY_WORDS = 0.4, 10


@dataclass
class Relation:
    score: float = 0
    words: list[str] = field(default_factory=list)
    """The rare words that both have."""
    is_similar: bool = False
    """Whether their embeddings are similar."""
    has_headline_word: bool = False
    """Whether one of the words is in the document's title, cues or labels."""

    @property
    def is_confident(self) -> bool:
        return self.is_similar or len(self.words) >= (MIN_SHARED_WORDS if self.has_headline_word else _MIN_BODY_WORDS)


def is_rare(frequency: int, total: int) -> bool:
    return frequency <= max(_ALWAYS_RARE, total * _RARE_SHARE)


def find_relations(
    corpora: Sequence[Corpus], document: Document, embedder: Embedder | None
) -> defaultdict[tuple[Corpus, int], Relation]:
    """Returns what the document has in common with each record that passes its corpus's filter, its own included."""
    total = sum(corpus.size() for corpus in corpora)
    found: defaultdict[tuple[Corpus, int], Relation] = defaultdict(Relation)
    headline = set(map(to_term, split_words("\n".join([document.title, *document.cues, *document.labels]))))
    for word in _pick_subject_words(document):
        frequency = sum(corpus.count_with_term(to_term(word)) for corpus in corpora)
        for corpus in corpora if is_rare(frequency, total) else ():
            for number in corpus.find(f'- places: "{to_term(word)}"'):
                found[corpus, number].score += compute_idf(frequency, total)
                found[corpus, number].words.append(word)
                found[corpus, number].has_headline_word |= to_term(word) in headline
    by_corpus: Similarities = {}
    # A search reports a failing embedder. Here the shared words are enough.
    with suppress(LoreError):
        by_corpus = embedder.compare_document(corpora, document) if embedder else {}
    for corpus, similarities in by_corpus.items():
        for number in corpus.find(None):
            if similarities.get(number, 0) >= _MIN_SIMILARITY:
                found[corpus, number].score += _SIMILARITY_WORDS * similarities[number] * compute_idf(2, total)
                found[corpus, number].is_similar = True
    return found


def _pick_subject_words(document: Document) -> list[str]:
    """Returns the words that the document uses most, in one form each."""
    texts = {
        "title": [document.title],
        "labels": [*document.cues, *document.labels],
        "points": document.points,
        "body": [document.body[:_READ_CHARACTERS]],
    }
    uses: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for column, some in texts.items():
        for word in filter(_is_subject_word, split_words("\n".join(some))):
            uses[spellings.setdefault(to_term(word), word)] += round(2 * WEIGHTS[column])
    return [word for word, _ in uses.most_common(_SUBJECT_WORDS)]


def _is_subject_word(word: str) -> bool:
    is_plain = word in STOP_WORDS or word in EVERYDAY_WORDS or word.isdigit()
    return not is_plain and (len(word) > 2 or not word.isascii())
