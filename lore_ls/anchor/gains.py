"""Tells whether a file has gained anything like the noted code. Code that moves into a file is new there."""

from collections import Counter
from weakref import WeakKeyDictionary

from lore_ls.anchor.model import Clues
from lore_ls.anchor.words import hash_words
from lore_ls.syntax.source import Source

NEARBY_WORDS = 16
# The share of the line's words, or of its neighbours', that the new lines must hold. With less, more edits of
# unrelated files make each lost note be searched for again.
_LEAST_SHARE = 0.5

# By the new and the old version of a file. All the notes that are lost ask about the same edit.
_gained: WeakKeyDictionary[Source, WeakKeyDictionary[Source, set[str]]] = WeakKeyDictionary()


def may_have_gained(clues: Clues, old: Source, new: Source) -> bool:
    """Whether the lines that are new in a file have the words of the noted line, its neighbours or its symbol."""
    gained = _find_gained_words(old, new)
    parts = map(set, (clues.words, clues.before[-NEARBY_WORDS:] + clues.after[:NEARBY_WORDS], clues.name))
    return bool(gained) and any(words and len(words & gained) >= _LEAST_SHARE * len(words) for words in parts)


def _find_gained_words(old: Source, new: Source) -> set[str]:
    known = _gained.setdefault(new, WeakKeyDictionary())
    if old not in known:
        lines = Counter(map(str.strip, new.lines)) - Counter(map(str.strip, old.lines))
        known[old] = set(hash_words("\n".join(lines)))
    return known[old]
