"""How alike the records on some corpora are to a query or to another record."""

from collections.abc import Callable, Mapping, Sequence

from lore_ls.search.corpus import Corpus
from lore_ls.search.documents import Document
from lore_ls.search.embedding.model import EmbeddingModel
from lore_ls.search.embedding.vectors import Matrix, of_document, of_query, stored
from lore_ls.search.ranking import Likenesses
from lore_ls.search.terms import telling_words

# By table. Each is checked against its database whenever it is used, so all workspaces of a process can share them.
_matrices: dict[str, Matrix] = {}


class ByModel:
    def __init__(self, model: EmbeddingModel, scrub: Callable[[str], str] = str) -> None:
        """Texts are scrubbed whole: once split into passages or words, a secret would not be recognised."""
        self._model = model
        self._scrub = scrub
        self.key = model.key

    def vectors(self, documents: Sequence[Document]) -> list[bytes]:
        return stored(self._model, list(map(self._scrubbed, documents)))

    def like_query(self, corpora: Sequence[Corpus], text: str, rarities: Mapping[str, float]) -> Likenesses:
        text = self._scrub(text)
        vector = of_query(self._model, text, {word: rarities[word] for word in telling_words(text) if word in rarities})
        return {corpus: self._matrix(corpus).likenesses(vector) for corpus in corpora}

    def like_document(self, corpora: Sequence[Corpus], document: Document) -> Likenesses:
        vector = of_document(self._model, self._scrubbed(document))
        return {corpus: self._matrix(corpus).likenesses(vector) for corpus in corpora}

    def _scrubbed(self, document: Document) -> Document:
        cues, points = (list(map(self._scrub, texts)) for texts in (document.cues, document.points))
        return Document(self._scrub(document.title), self._scrub(document.body), cues, points=points)

    def _matrix(self, corpus: Corpus) -> Matrix:
        matrix = _matrices.get(corpus.table)
        if matrix is None or not matrix.is_current(corpus.db, self._model):
            _matrices[corpus.table] = matrix = Matrix(corpus.db, self._model)
        return matrix
