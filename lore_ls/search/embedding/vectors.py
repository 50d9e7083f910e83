"""A corpus's vectors, held in memory for as long as the stored ones stay the same."""

import sqlite3
from collections.abc import Mapping, Sequence

import numpy as np

from lore_ls.search.documents import Document, passages
from lore_ls.search.embedding.model import EmbeddingModel, Vectors, unit

# A record is as alike as its best passage, and more so if its next best agree.
_PASSAGE_SHARES = (0.6, 0.2, 0.2)
# Each is a call of the model.
_MAX_WORDS = _MAX_OPENING_PASSAGES = 12
# A vector is stored as one byte a dimension, scaled so that its largest is this.
_LARGEST = 127
# Bytes are turned into floats this many rows at a time, which stay in the processor's cache.
_BLOCK = 512


def stored(model: EmbeddingModel, documents: Sequence[Document]) -> list[bytes]:
    """The vectors of each document's passages."""
    texts = [passages(document) or ["-"] for document in documents]
    vectors = model.passages([text for some in texts for text in some])
    scaled = np.rint(vectors * _LARGEST / np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9)).astype(np.int8)
    return [part.tobytes() for part in np.split(scaled, np.cumsum([len(some) for some in texts])[:-1])]


def of_query(model: EmbeddingModel, text: str, rarities: Mapping[str, float]) -> Vectors:
    """Half the question and half its rare words. The model cannot know which names are in every record here."""
    words = sorted(rarities, key=lambda word: (-rarities[word], word))[:_MAX_WORDS]
    vectors = model.queries([text, *words])
    return unit(vectors[0] + unit(np.array([rarities[word] for word in words], np.float32) @ vectors[1:]))


def of_document(model: EmbeddingModel, document: Document) -> Vectors:
    return unit(model.passages((passages(document) or ["-"])[:_MAX_OPENING_PASSAGES]).mean(axis=0))


class Matrix:
    def __init__(self, db: sqlite3.Connection, model: EmbeddingModel) -> None:
        rows = db.execute("SELECT number, digest, data FROM vectors WHERE model = ?", [model.key]).fetchall()
        self._model = model
        self._state = (model.key, len(rows), sum(row[1] for row in rows))
        rows = [row for row in rows if isinstance(row[2], bytes) and row[2] and len(row[2]) % model.dimensions == 0]
        self._numbers: list[int] = [row[0] for row in rows]
        self._sizes = np.array([len(row[2]) // model.dimensions for row in rows], np.intp)
        self._starts = np.cumsum(self._sizes) - self._sizes
        whole = np.frombuffer(b"".join(row[2] for row in rows), np.int8).reshape(-1, model.dimensions)
        self._blocks = [whole[start : start + _BLOCK] for start in range(0, len(whole), _BLOCK)]
        self._lengths = [np.maximum(np.linalg.norm(block.astype(np.float32), axis=1), 1) for block in self._blocks]

    def is_current(self, db: sqlite3.Connection, model: EmbeddingModel) -> bool:
        now = db.execute("SELECT ?1, count(*), ifnull(sum(digest), 0) FROM vectors WHERE model = ?1", [model.key])
        return self._state == tuple(now.fetchone())

    def likenesses(self, vector: Vectors) -> dict[int, float]:
        if not self._numbers:
            return {}
        pairs = zip(self._blocks, self._lengths, strict=True)
        cosines = np.concatenate([block.astype(np.float32) @ vector / lengths for block, lengths in pairs])
        total = best = np.zeros(len(self._numbers), np.float32)
        for share in _PASSAGE_SHARES:
            highest = np.maximum.reduceat(cosines, self._starts)
            # A record that has run out of passages counts its last again.
            best = np.where(np.isfinite(highest), highest, best)
            total = total + share * best
            cosines[cosines == np.repeat(highest, self._sizes)] = -np.inf
        baseline = self._model.baseline
        return dict(zip(self._numbers, ((total - baseline) / (1 - baseline)).tolist(), strict=True))
