"""Turns text into search terms: stemmed words. Records and queries are split alike, so `auto save` finds `autoSave`.

Stop words and stemming are English only; other languages are matched by whole words and prefixes.
The session database stores terms. A change to what `format_terms` returns needs a migration that indexes them again.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

UNSPACED = "\u0e00-\u0eff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
# `\w` leaves out the vowel signs of Indic scripts.
_LETTER = rf"[^\W{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff]"
_SIGN = r"(?:\+\+|#(?!\w))?"
# These are left to `re` to compile on first use: it takes 20 ms, and a hook seldom needs them.
_TOKEN = rf"[{UNSPACED}]+|(?:{_LETTER})+{_SIGN}"
_ACCENTS = "[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]"
_ASCII_TOKEN = re.compile(rf"\w+{_SIGN}")
_BOUNDARY = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[a-zA-Z]{2})(?=[0-9])")
_SIGNS = {"+": "plusplus", "#": "sharp"}
# A SHA-256 fits. Anything longer is encoded data, of which the start is enough.
_MAX_WORD_LENGTH = 64
_HASH = re.compile(r"(?=.*\d)[0-9a-f]{7,}")

# No stemmer handles these. Forms that are words of their own in code, such as `left` and `bit`, are not listed.
_IRREGULAR = """become became, begin began begun, break broke broken, bring brought, build built, buy bought,
    catch caught, child children, choose chose chosen, come came, draw drew drawn, drive drove driven, eat ate eaten,
    fall fell fallen, feel felt, find found, fly flew flown, forbid forbade forbidden, forget forgot forgotten,
    freeze froze frozen, get got gotten, give gave given, go goes went gone, grow grew grown, hang hung, hear heard,
    hide hid hidden, hold held, index indices, keep kept, know knew known, lose lost, make made, matrix matrices,
    mean meant, meet met, override overrode overridden, overwrite overwrote overwritten, pay paid, rebuild rebuilt,
    rewrite rewrote rewritten, run ran, say said, see saw seen, sell sold, send sent, show shown, sleep slept,
    speak spoke spoken, spend spent, steal stole stolen, stick stuck, take took taken, teach taught, tell told,
    think thought, throw threw thrown, understand understood, vertex vertices, wake woke woken, write wrote written"""
_BASE_FORMS = {form: base for base, *forms in map(str.split, _IRREGULAR.split(",")) for form in forms}


def _word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


STOP_WORDS = _word_set(
    """a about also am an and any are as at be been being both but by can could d did didn do does doesn doing don
    during ever for from had has have having he her hers him his how i if in into is isn it its kind likely ll m many
    may me might much my of on or our re s shall she should so some such t than that the their them then there these
    they this those to us ve was we were what when where which who whom whose why will with would you your"""
)

_PROMPT_WORDS = _word_set(
    """add after again ahead all always bad before bug change changes check code commit continue done each else error
    errors every explain fail failed failing fails file files fine first fix function get give go good great help here
    issue just keep know last let like line look looks make more most must need needs never new next no not now off ok
    okay one only other out over please problem right run same see show src still sure take tell test tests thank
    thanks thing think through time too try up update use used using very want way well work works write wrong yes"""
)
"""Words that any request to a coding agent has."""

EVERYDAY_WORDS = _PROMPT_WORDS | _word_set(
    """added adds assistant because changed day days decided down fixed found got kept left made move moved needed old
    once own per runs session set three two under until user uses went while without worked wrote yet"""
)
"""Words that any account of work on code has, so sharing them does not put two texts on one subject."""


def split_words(text: str) -> list[str]:
    """Returns the text's words in order and in lower case, with identifiers split into their parts."""
    return [part for parts, _ in _tokenize(text) for part in parts]


def extract_compounds(text: str) -> list[str]:
    """Returns the unsplit form of each identifier, such as `autosave` for `autoSave`."""
    return [compound for _, compound in _tokenize(text) if compound]


def extract_keywords(text: str) -> list[str]:
    """Returns the text's distinct words and compounds, without stop words."""
    tokens = _tokenize(text)
    every = (word for parts, compound in tokens for word in (parts if is_unspaced(parts[0]) else (*parts, compound)))
    return [word for word in dict.fromkeys(every) if word and word not in STOP_WORDS]


def extract_topic_words(text: str) -> list[str]:
    """Returns the keywords that could tell one request to a coding agent from another."""
    return [word for word in extract_keywords(text) if word not in _PROMPT_WORDS and not word.isdigit()]


@lru_cache(maxsize=20_000)
def to_term(word: str) -> str:
    """Returns the word's stem, which all its forms share."""
    import snowballstemmer  # slow to import where PyStemmer, its compiled form, is not installed

    # Porter's algorithm, unlike its successor, is frozen, so stored terms outlive an upgrade of the library.
    # A stemmer holds the word that it works on, so threads cannot share one.
    return str(snowballstemmer.stemmer("porter").stemWord(_BASE_FORMS.get(word, word))) if len(word) > 2 else word


def format_terms(text: str) -> str:
    """Returns the text's terms as the index stores them. Compounds come last, where they break no phrase."""
    tokens = list(_tokenize(text))
    ordered = [part for parts, _ in tokens for part in parts] + [compound for _, compound in tokens if compound]
    return " ".join(map(to_term, ordered))


def iter_terms(text: str) -> Iterator[str]:
    """Yields the same terms as `format_terms`, in another order."""
    return chain.from_iterable(map(_token_terms, _find_raw_tokens(text)))


def is_unspaced(word: str) -> bool:
    """Whether the word is in a script that puts no space between words."""
    return not word.isascii() and bool(re.match(f"[{UNSPACED}]", word))


def _tokenize(text: str) -> Iterator[tuple[tuple[str, ...], str]]:
    return (split for split in map(_split_token, _find_raw_tokens(text)) if split[0])


def _find_raw_tokens(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_TOKEN.findall(text)
    unaccented = re.sub(_ACCENTS, "", unicodedata.normalize("NFKD", text))
    return re.findall(_TOKEN, unicodedata.normalize("NFC", unaccented))


@lru_cache(maxsize=20_000)
def _token_terms(token: str) -> tuple[str, ...]:
    parts, compound = _split_token(token)
    return tuple(map(to_term, (*parts, compound) if parts and compound else parts))


@lru_cache(maxsize=20_000)
def _split_token(token: str) -> tuple[tuple[str, ...], str]:
    """Returns a token's words, and its compound or ''."""
    if is_unspaced(token):
        # Overlapping pairs stand in for words. The last character starts no pair, so it is added to be found alone.
        pairs = tuple(token[start : start + 2] for start in range(max(1, len(token) - 1)))
        return pairs, token[-1] if len(token) > 1 else ""
    name, sign = token.rstrip("+#"), _SIGNS.get(token[-1], "")
    pieces = [name] if _HASH.fullmatch(name) else _BOUNDARY.split(name)
    parts = tuple(piece.casefold()[:_MAX_WORD_LENGTH] for piece in pieces if piece)
    return parts, "".join(parts)[:_MAX_WORD_LENGTH] + sign if len(parts) > 1 or sign else ""
