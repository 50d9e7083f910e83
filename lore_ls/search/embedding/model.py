"""An embedding model, local or remote: it turns texts into vectors of unit length."""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from lore_ls.errors import LoreError

Vectors = NDArray[np.float32]
Encode = Callable[[Sequence[str]], Vectors]

# The query and passage prefixes that a family of models was trained with, by a part of the model's name.
_PREFIXES = {
    "e5-": ("query: ", "passage: "),
    "nomic-embed": ("search_query: ", "search_document: "),
    "bge-": ("Represent this sentence for searching relevant passages: ", ""),
}
# Some models give unrelated texts a cosine of 0.05 and others 0.75. These calibrate it, so one threshold serves all.
_UNRELATED = (
    "The parser rejects a trailing comma.",
    "Invoices are rounded to whole cents.",
    "Her garden flooded last spring.",
    "Use a darker colour for the sidebar.",
    "The train to the coast leaves at noon.",
    "Rotate the signing keys every quarter.",
)


class EmbeddingModel:
    def __init__(self, name: str, version: str, encode: Encode) -> None:
        self.name = name
        self._encode = encode
        self._prefixes = next((pair for part, pair in _PREFIXES.items() if part in name.lower()), ("", ""))
        self.dimensions = 0
        samples = self.embed_passages(_UNRELATED)
        self.dimensions = samples.shape[1]
        self.baseline = min(0.95, float((samples @ samples.T)[np.triu_indices(len(samples), 1)].mean()))
        """The cosine of unrelated texts."""
        self.key = hashlib.sha256(ascii((name, version, self.dimensions)).encode()).hexdigest()[:12]

    def embed_queries(self, texts: Sequence[str]) -> Vectors:
        return self._embed(self._prefixes[0], texts)

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        return self._embed(self._prefixes[1], texts)

    def _embed(self, prefix: str, texts: Sequence[str]) -> Vectors:
        found = self._encode([prefix + text.encode(errors="replace").decode() for text in texts])
        fits = found.ndim == 2 and len(found) == len(texts) and found.shape[1] == (self.dimensions or found.shape[1])
        if not (fits and found.size and np.isfinite(found).all()):
            raise LoreError(f"{self.name} does not give one vector of a fixed size for each text; choose another model")
        return normalize(found)


def normalize(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-9))
    return scaled
