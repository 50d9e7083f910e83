"""File names for notes that work on every file system."""

import hashlib
import itertools
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator

# Lore's limit. At four bytes a character it still leaves room for a number under the usual 255 bytes.
_MAX_CHARACTERS = 60
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d")

# No i, l, o or u, which are misread. Eight of these make 40 bits: 100,000 notes hold a clash one time in 200.
_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
_LENGTH = 8


def name_for(title: str) -> str:
    """Lore's rule, except that accents are dropped and the letters of other scripts are kept."""
    spelled = "".join(map(_spelled, unicodedata.normalize("NFKC", title).lower().replace("i\u0307", "i")))
    words = [word for word in spelled.split("-") if any(map(str.isalnum, word))]
    stem = "-".join(words)[:_MAX_CHARACTERS].rstrip("-") or "note"
    return f"{stem}-note.md" if _WINDOWS_DEVICE.fullmatch(stem) else f"{stem}.md"


def free_names(name: str, taken: Iterable[str]) -> Iterator[str]:
    """`name`, then with `-2`, `-3` and so on, without those that a clone on macOS or Windows would find taken."""
    folded = set(map(_folded, taken))
    stem, suffix = os.path.splitext(name)
    numbered = (f"{stem}-{number}{suffix}" for number in itertools.count(2))
    return (candidate for candidate in itertools.chain([name], numbered) if _folded(candidate) not in folded)


def _spelled(character: str) -> str:
    base = unicodedata.normalize("NFD", character)[0]
    if base.isascii():
        return base if base.isalnum() else "-"
    try:
        os.fsencode(character)
    except UnicodeEncodeError:
        return "-"
    # Marks are the vowels of Indic scripts and Thai, but also the selectors that follow an emoji.
    is_letter = unicodedata.category(character)[0] in "LMN" and not "\ufe00" <= character <= "\ufe0f"
    return character if is_letter else "-"


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def new_id() -> str:
    return _in_alphabet(os.urandom(_LENGTH))


def derived_id(file_name: str) -> str:
    return _in_alphabet(hashlib.sha256(stem(file_name).encode()).digest()[:_LENGTH])


def stem(file_name: str) -> str:
    """The name without `.md`, alike on every system: macOS may decompose accents and Linux allows any bytes."""
    name = file_name[:-3] if file_name.lower().endswith(".md") else file_name
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def _in_alphabet(data: bytes) -> str:
    return "".join([_ALPHABET[byte % len(_ALPHABET)] for byte in data])
