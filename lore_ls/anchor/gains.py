"""Tells whether a file has gained anything like the noted code. Code that moves into a file is new there."""

from collections import Counter
from weakref import WeakKeyDictionary

from lore_ls.anchor.model import Clues, Files
from lore_ls.anchor.words import hash_words, strip_layout
from lore_ls.syntax.source import Source
from lore_ls.text.paths import RepoPath

NEARBY_WORDS = 16
# The share of the line's words, or of its neighbours', that the new lines must hold. With less, more edits of
# unrelated files make each lost note be searched for again.
_LEAST_SHARE = 0.5

# By the new and the old version of a file. All the notes that are lost ask about the same edit.
_gained: WeakKeyDictionary[Source, WeakKeyDictionary[Source, set[str]]] = WeakKeyDictionary()
_stripped_texts: WeakKeyDictionary[Source, str] = WeakKeyDictionary()


def may_have_gained(clues: Clues, path: RepoPath, files: Files, past: Files | None) -> bool:
    """Whether the file is new, or its new lines have the words of the noted line, its neighbours or its symbol."""
    old, new = past and past.source(path), files.source(path)
    if not (old and new):
        return True
    gained = _find_gained_words(old, new)
    parts = (clues.words, clues.before[-NEARBY_WORDS:] + clues.after[:NEARBY_WORDS], clues.name)
    return any((held := gained.intersection(part)) and len(held) >= _LEAST_SHARE * len(set(part)) for part in parts)


def make_search_text(snippet: str | None, symbol: str | None) -> str:
    """Returns the text, without layout, that a file contains once the noted line is in it."""
    return strip_layout(snippet or (symbol or "").rpartition(".")[2])


def has_gained_text(wanted: str, old: Source | None, new: Source) -> bool:
    """Whether `wanted`, from `make_search_text`, was just typed or pasted into the file."""
    count = _get_stripped_text(new).count(wanted) if wanted else 0
    return count > 0 and count > (_get_stripped_text(old).count(wanted) if old else 0)


def _find_gained_words(old: Source, new: Source) -> set[str]:
    if (known := _gained.get(new)) is None:
        known = _gained[new] = WeakKeyDictionary()
    if (words := known.get(old)) is None:
        lines = Counter(map(str.strip, new.lines)) - Counter(map(str.strip, old.lines))
        words = known[old] = set(hash_words("\n".join(lines)))
    return words


def _get_stripped_text(source: Source) -> str:
    if source not in _stripped_texts:
        _stripped_texts[source] = strip_layout(source.text)
    return _stripped_texts[source]
