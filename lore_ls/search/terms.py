"""Text as search terms. Records and queries are split alike, so `auto save` finds `autoSave`.

The session database stores terms. A change to what `indexed` gives needs a migration that indexes them again.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from Stemmer import Stemmer

from lore_ls.search.english import BASE_FORMS, CHATTER, STOP_WORDS

_UNSPACED = "\u0e00-\u0eff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
# `\w` leaves out the vowel signs of Indic scripts.
_LETTER = rf"[^\W{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff]"
_SIGN = r"(?:\+\+|#(?!\w))?"
# These are left to `re` to compile on first use: it takes 20 ms, and a hook seldom needs them.
_TOKEN = rf"[{_UNSPACED}]+|(?:{_LETTER})+{_SIGN}"
_ACCENTS = "[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]"
_ASCII_TOKEN = re.compile(rf"\w+{_SIGN}")
_BOUNDARY = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[a-zA-Z]{2})(?=[0-9])")
_SIGNS = {"+": "plusplus", "#": "sharp"}
# A SHA-256 fits. Anything longer is encoded data, of which the start is enough.
_LONGEST = 64
_HASH = re.compile(r"(?=.*\d)[0-9a-f]{7,}")
# Porter's algorithm, unlike its successor, is frozen, so stored terms outlive an upgrade of the library.
_STEMMER = Stemmer("porter", 0)


def words(text: str) -> list[str]:
    """In their order and in lower case, with identifiers taken apart."""
    return [part for parts, _ in _tokens(text) for part in parts]


def wholes(text: str) -> list[str]:
    """Further words to find it by, such as `autosave` for `autoSave`."""
    return [whole for _, whole in _tokens(text) if whole]


def telling_words(text: str) -> list[str]:
    """Its words and identifiers, each once, without those that any sentence has."""
    every = (word for parts, whole in _tokens(text) for word in (parts if is_unspaced(parts[0]) else (*parts, whole)))
    return [word for word in dict.fromkeys(every) if word and word not in STOP_WORDS]


def topical_words(text: str) -> list[str]:
    """Those that could tell one request to a coding agent from another."""
    return [word for word in telling_words(text) if word not in CHATTER and not word.isdigit()]


@lru_cache(maxsize=20_000)
def term(word: str) -> str:
    """What the forms of a word have in common."""
    return str(_STEMMER.stemWord(BASE_FORMS.get(word, word))) if len(word) > 2 else word


def indexed(text: str) -> str:
    """The terms as the index holds them. Whole identifiers come last, where they break no phrase."""
    tokens = list(_tokens(text))
    ordered = [part for parts, _ in tokens for part in parts] + [whole for _, whole in tokens if whole]
    return " ".join(map(term, ordered))


def terms_in(text: str) -> Iterator[str]:
    """Those of `indexed`, in another order."""
    return chain.from_iterable(map(_terms_of, _unsplit(text)))


def is_unspaced(word: str) -> bool:
    """Whether it is in a script that puts no space between words."""
    return not word.isascii() and bool(re.match(f"[{_UNSPACED}]", word))


def _tokens(text: str) -> Iterator[tuple[tuple[str, ...], str]]:
    return (split for split in map(_split, _unsplit(text)) if split[0])


def _unsplit(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_TOKEN.findall(text)
    bare = re.sub(_ACCENTS, "", unicodedata.normalize("NFKD", text))
    return re.findall(_TOKEN, unicodedata.normalize("NFC", bare))


@lru_cache(maxsize=20_000)
def _terms_of(token: str) -> tuple[str, ...]:
    parts, whole = _split(token)
    return tuple(map(term, (*parts, whole) if parts and whole else parts))


@lru_cache(maxsize=20_000)
def _split(token: str) -> tuple[tuple[str, ...], str]:
    if is_unspaced(token):
        # Overlapping pairs stand in for words. The last character starts no pair, so it is added to be found alone.
        pairs = tuple(token[start : start + 2] for start in range(max(1, len(token) - 1)))
        return pairs, token[-1] if len(token) > 1 else ""
    name, sign = token.rstrip("+#"), _SIGNS.get(token[-1], "")
    pieces = [name] if _HASH.fullmatch(name) else _BOUNDARY.split(name)
    parts = tuple(piece.casefold()[:_LONGEST] for piece in pieces if piece)
    return parts, "".join(parts)[:_LONGEST] + sign if len(parts) > 1 or sign else ""
