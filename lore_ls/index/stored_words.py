"""Keeps the words of each file among the `answers`. A search for one lost note may have to read thousands."""

from lore_ls import deadline
from lore_ls.anchor.model import Files
from lore_ls.anchor.vocabulary import Vocabulary
from lore_ls.anchor.words import HASHES
from lore_ls.disk.files import SourceCache
from lore_ls.index.answers import Answers
from lore_ls.index.catalogue import Catalogue
from lore_ls.index.database import detect_damage
from lore_ls.text.paths import RepoPath

# A call that is cut short loses fewer files than this, and commits once for so many.
_BATCH = 40
_BITS_BYTES = HASHES // 8 + 1


class StoredVocabulary(Vocabulary):
    def __init__(self, catalogue: Catalogue, sources: SourceCache) -> None:
        super().__init__()
        self._answers, self._sources = Answers(catalogue), sources
        self._unstored: dict[str, bytes] = {}

    def read_words(self, path: RepoPath, files: Files) -> tuple[str, int]:
        deadline.check()
        key = f"words {path} {files.version(path)} {self._sources.encoding}"
        if stored := self._answers.load_bytes(key):
            with detect_damage():
                return stored[_BITS_BYTES:].decode(), int.from_bytes(stored[:_BITS_BYTES])
        stream, present = super().read_words(path, files)
        # Without words, the file may only be unreadable for now.
        if stream:
            self._unstored[key] = present.to_bytes(_BITS_BYTES) + stream.encode()
        if len(self._unstored) >= _BATCH:
            self._answers.store_bytes(self._unstored)
            self._unstored = {}
        return stream, present
