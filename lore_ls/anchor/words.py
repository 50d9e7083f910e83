"""Text as a run of hashed words, which reads the same however it is wrapped, spaced or quoted.

Each word becomes one character, so comparing two passages is one call into rapidfuzz. Anchors store these hashes:
changing how a word is found or hashed needs a new anchor version.
"""

import re
import string
import zlib
from operator import add

_DIGITS = string.digits + string.ascii_letters
_VALUES = bytes.maketrans(_DIGITS.encode(), bytes(range(len(_DIGITS))))
HASHES = len(_DIGITS) ** 2
# Clear of ASCII, so that a hash is never taken for text.
FIRST_HASH = 0x100
_HIGH_VALUES = [FIRST_HASH + high * len(_DIGITS) for high in range(len(_DIGITS))]

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
_WORD = re.compile(rf"[^\W{_UNSPACED}]+|[{_UNSPACED}]")
_ASCII_WORD = re.compile(r"\w+", re.ASCII)
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]|[^\w\s'\"`,;()#$@]+")
_LAYOUT = b" \t\f\v'\"`,;()\\"
_MAX_REMEMBERED = 200_000


class _Hashes(dict[str, str]):
    def __missing__(self, word: str) -> str:
        if len(self) > _MAX_REMEMBERED:
            self.clear()
        folded = word.replace("_", "").lower().encode(errors="replace")
        hashed = self[word] = chr(FIRST_HASH + zlib.crc32(folded) % HASHES)
        return hashed


hash_word = _Hashes().__getitem__


def hash_words(text: str) -> str:
    # Both patterns find the same words in ASCII, where the simple one is twice as quick.
    return "".join(map(hash_word, (_ASCII_WORD if text.isascii() else _WORD).findall(text)))


def hash_pieces(text: str) -> str:
    """Hashes finer tokens than words: the parts of identifiers, and operators."""
    return "".join(map(hash_word, _PIECE.findall(text)))


def strip_layout(text: str) -> str:
    """Removes the spaces, quotes and punctuation that formatters add and remove."""
    # Bytes are translated far more quickly than text.
    return text.encode(errors="surrogatepass").translate(None, _LAYOUT).decode(errors="surrogatepass")


def to_shape(text: str) -> str:
    """Returns what is left of a line without its words and its layout."""
    return strip_layout(_WORD.sub("w", text))


def encode_hashes(hashes: str) -> str:
    """Returns hashes as they are stored: two letters or digits each."""
    pairs = (divmod(ord(hashed) - FIRST_HASH, len(_DIGITS)) for hashed in hashes)
    return "".join(_DIGITS[high] + _DIGITS[low] for high, low in pairs)


def decode_hashes(text: str) -> str:
    """Reverses `encode_hashes`. The result is empty for text that it cannot have written."""
    if len(text) % 2 or not (text.isascii() and text.isalnum()):
        return ""
    values = text.encode().translate(_VALUES)
    return "".join(map(chr, map(add, map(_HIGH_VALUES.__getitem__, values[::2]), values[1::2])))


def take_sample(hashes: str, size: int) -> str:
    """Returns the smallest distinct hashes (a MinHash sketch). Two such samples tell how alike the whole sets are."""
    return "".join(sorted(set(hashes))[:size])


def estimate_overlap(stored_sample: str, hashes: str, size: int, ignored: str = "") -> float:
    """Estimates the share of hashes that the sampled set and `hashes` have in common (Dice's coefficient)."""
    ours, theirs = set(stored_sample).difference(ignored), set(hashes).difference(ignored)
    if len(stored_sample) >= size:
        highest = max(stored_sample)
        theirs = {hashed for hashed in theirs if hashed <= highest}
    return 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours else 0.0
