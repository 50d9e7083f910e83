"""Embeds records and queries, and computes their semantic similarity to the stored records of a corpus."""

import sqlite3
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from lore_ls.search.corpus import Corpus
from lore_ls.search.documents import Document, split_passages
from lore_ls.search.embedding.model import EmbeddingModel, Vectors, normalize
from lore_ls.search.ranking import Similarities
from lore_ls.search.terms import extract_keywords

# A record is as similar as its best passage, and more so if its next best agree.
_PASSAGE_SHARES = (0.6, 0.2, 0.2)
# Each word or passage costs a call of the model.
_MAX_WORDS = _MAX_OPENING_PASSAGES = 12
# A vector is stored as one byte a dimension, scaled so that its largest is this.
_MAX_INT8 = 127
# Bytes are turned into floats this many rows at a time, which stay in the processor's cache.
_BLOCK_ROWS = 512


class _Matrix:
    """A corpus's vectors, cached in memory for as long as the stored ones stay the same."""

    def __init__(self, db: sqlite3.Connection, model: EmbeddingModel) -> None:
        rows = db.execute("SELECT number, digest, data FROM vectors WHERE model = ?", [model.key]).fetchall()
        self._model = model
        self._state = (model.key, len(rows), sum(row[1] for row in rows))
        rows = [row for row in rows if isinstance(row[2], bytes) and row[2] and len(row[2]) % model.dimensions == 0]
        self._numbers: list[int] = [row[0] for row in rows]
        self._sizes = np.array([len(row[2]) // model.dimensions for row in rows], np.intp)
        self._starts = np.cumsum(self._sizes) - self._sizes
        whole = np.frombuffer(b"".join(row[2] for row in rows), np.int8).reshape(-1, model.dimensions)
        self._blocks = [whole[start : start + _BLOCK_ROWS] for start in range(0, len(whole), _BLOCK_ROWS)]
        self._lengths = [np.maximum(np.linalg.norm(block.astype(np.float32), axis=1), 1) for block in self._blocks]

    def is_current(self, db: sqlite3.Connection, model: EmbeddingModel) -> bool:
        stored = db.execute("SELECT ?1, count(*), ifnull(sum(digest), 0) FROM vectors WHERE model = ?1", [model.key])
        return self._state == tuple(stored.fetchone())

    def compare(self, vector: Vectors) -> dict[int, float]:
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


# Cached by table name. Each is checked against its database on every use, so all workspaces of a process can share it.
_matrices: dict[str, _Matrix] = {}


class ModelEmbedder:
    def __init__(self, model: EmbeddingModel, scrub: Callable[[str], str] = str) -> None:
        """Applies `scrub` to whole texts: once split into passages or words, a secret would not be recognised."""
        self._model = model
        self._scrub = scrub
        self.key = model.key

    def embed(self, documents: Sequence[Document]) -> list[bytes]:
        return _embed_for_storage(self._model, list(map(self._scrub_document, documents)))

    def compare_query(self, corpora: Sequence[Corpus], text: str, idfs: Mapping[str, float]) -> Similarities:
        text = self._scrub(text)
        vector = _embed_query(self._model, text, {word: idfs[word] for word in extract_keywords(text) if word in idfs})
        return {corpus: self._load_matrix(corpus).compare(vector) for corpus in corpora}

    def compare_document(self, corpora: Sequence[Corpus], document: Document) -> Similarities:
        vector = _embed_document(self._model, self._scrub_document(document))
        return {corpus: self._load_matrix(corpus).compare(vector) for corpus in corpora}

    def _scrub_document(self, document: Document) -> Document:
        cues, points = (list(map(self._scrub, texts)) for texts in (document.cues, document.points))
        return Document(self._scrub(document.title), self._scrub(document.body), cues, points=points)

    def _load_matrix(self, corpus: Corpus) -> _Matrix:
        matrix = _matrices.get(corpus.table)
        if matrix is None or not matrix.is_current(corpus.db, self._model):
            _matrices[corpus.table] = matrix = _Matrix(corpus.db, self._model)
        return matrix


def _embed_for_storage(model: EmbeddingModel, documents: Sequence[Document]) -> list[bytes]:
    """Embeds each document's passages, and returns its vectors quantised to bytes."""
    texts = [split_passages(document) or ["-"] for document in documents]
    vectors = model.embed_passages([text for some in texts for text in some])
    scaled = np.rint(vectors * _MAX_INT8 / np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9)).astype(np.int8)
    return [part.tobytes() for part in np.split(scaled, np.cumsum([len(some) for some in texts])[:-1])]


def _embed_query(model: EmbeddingModel, text: str, idfs: Mapping[str, float]) -> Vectors:
    """Embeds a query as half its text and half its rare words, since the model cannot know which are common here."""
    words = sorted(idfs, key=lambda word: (-idfs[word], word))[:_MAX_WORDS]
    vectors = model.embed_queries([text, *words])
    return normalize(vectors[0] + normalize(np.array([idfs[word] for word in words], np.float32) @ vectors[1:]))


def _embed_document(model: EmbeddingModel, document: Document) -> Vectors:
    """Embeds a document as the mean of its opening passages."""
    return normalize(model.embed_passages((split_passages(document) or ["-"])[:_MAX_OPENING_PASSAGES]).mean(axis=0))
