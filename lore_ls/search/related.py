"""Which records are on the same subject as one. Nobody asked for them by name, so a doubtful match is none."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from lore_ls.errors import LoreError
from lore_ls.search.corpus import Corpus
from lore_ls.search.documents import Document
from lore_ls.search.english import EVERYDAY_WORDS, STOP_WORDS
from lore_ls.search.keywords import rarity
from lore_ls.search.ranking import Embedder, Likenesses
from lore_ls.search.tables import WEIGHTS
from lore_ls.search.terms import term, words

# How many rare words must be shared, and how many if the record has them only in passing.
MIN_SHARED_WORDS, _MIN_PASSING_WORDS = 3, 6
# A word or file in more than this share of all records says nothing about a subject,
_RARE_SHARE = 0.2
# but in a small store a few records on one subject are already a large share.
_ALWAYS_RARE = 5
# How many of a record's most used words stand for it, and how much of its body is read for them.
_SUBJECT_WORDS, _READ_CHARACTERS = 64, 50_000
# Two records on one subject are more alike than a question and its answer. A likeness of 1 is worth this many words.
_MIN_LIKENESS, _LIKENESS_WORDS = 0.4, 10


@dataclass
class Relation:
    score: float = 0
    words: list[str] = field(default_factory=list)
    """The rare ones that both have."""
    is_alike: bool = False
    """In meaning."""
    has_headline_word: bool = False
    """One of the words is in the document's title or labels."""

    @property
    def is_sure(self) -> bool:
        return self.is_alike or len(self.words) >= (MIN_SHARED_WORDS if self.has_headline_word else _MIN_PASSING_WORDS)


def is_rare(frequency: int, total: int) -> bool:
    return frequency <= max(_ALWAYS_RARE, total * _RARE_SHARE)


def relations(
    corpora: Sequence[Corpus], document: Document, meaning: Embedder | None
) -> defaultdict[tuple[Corpus, int], Relation]:
    """What each record that passes its corpus's filter has in common with the document, its own record included."""
    total = sum(corpus.size() for corpus in corpora)
    found: defaultdict[tuple[Corpus, int], Relation] = defaultdict(Relation)
    headline = set(map(term, words("\n".join([document.title, *document.cues, *document.labels]))))
    for word in _subject(document):
        frequency = sum(corpus.frequency(term(word)) for corpus in corpora)
        for corpus in corpora if is_rare(frequency, total) else ():
            for number in corpus.matching(f'- places: "{term(word)}"'):
                found[corpus, number].score += rarity(frequency, total)
                found[corpus, number].words.append(word)
                found[corpus, number].has_headline_word |= term(word) in headline
    alike: Likenesses = {}
    # A search says why the model fails. Here the words will do.
    with suppress(LoreError):
        alike = meaning.like_document(corpora, document) if meaning else {}
    for corpus, likenesses in alike.items():
        for number in corpus.matching(None):
            if likenesses.get(number, 0) >= _MIN_LIKENESS:
                found[corpus, number].score += _LIKENESS_WORDS * likenesses[number] * rarity(2, total)
                found[corpus, number].is_alike = True
    return found


def _subject(document: Document) -> list[str]:
    """The words that it uses most, in one form each."""
    texts = {
        "title": [document.title],
        "labels": [*document.cues, *document.labels],
        "points": document.points,
        "body": [document.body[:_READ_CHARACTERS]],
    }
    uses: Counter[str] = Counter()
    spelt: dict[str, str] = {}
    for column, some in texts.items():
        for word in filter(_could_name_a_subject, words("\n".join(some))):
            uses[spelt.setdefault(term(word), word)] += round(2 * WEIGHTS[column])
    return [word for word, _ in uses.most_common(_SUBJECT_WORDS)]


def _could_name_a_subject(word: str) -> bool:
    is_plain = word in STOP_WORDS or word in EVERYDAY_WORDS or word.isdigit()
    return not is_plain and (len(word) > 2 or not word.isascii())
