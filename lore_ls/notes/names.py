"""Makes ids for notes, and file names that work on every file system."""

import hashlib
import itertools
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator

from lore_ls.text.paths import fold

# Lore's limit. At four bytes a character it still leaves room for a number under the usual 255 bytes.
_MAX_CHARACTERS = 60
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d")

# No i, l, o or u, which are misread. Eight of these make 40 bits: 100,000 notes hold a clash one time in 200.
_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
_LENGTH = 8


def make_name(title: str) -> str:
    """Returns the file name for a title by Lore's rule, but drops accents and keeps the letters of other scripts."""
    dashed = "".join(map(_to_name_character, unicodedata.normalize("NFKC", title).lower().replace("i\u0307", "i")))
    words = [word for word in dashed.split("-") if any(map(str.isalnum, word))]
    stem = "-".join(words)[:_MAX_CHARACTERS].rstrip("-") or "note"
    return f"{stem}-note.md" if _WINDOWS_DEVICE.fullmatch(stem) else f"{stem}.md"


def find_free_names(name: str, taken: Iterable[str]) -> Iterator[str]:
    """Yields `name`, then it with `-2`, `-3` and so on, skipping any that macOS or Windows would find taken."""
    folded = set(map(fold, taken))
    stem, suffix = os.path.splitext(name)
    numbered = (f"{stem}-{number}{suffix}" for number in itertools.count(2))
    return (candidate for candidate in itertools.chain([name], numbered) if fold(candidate) not in folded)


def strip_suffix(file_name: str) -> str:
    """Returns the name without `.md`, normalised: macOS may decompose accents, and Linux allows any bytes."""
    name = file_name[:-3] if file_name.lower().endswith(".md") else file_name
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def new_id() -> str:
    return _encode_id(os.urandom(_LENGTH))


def derive_id(file_name: str) -> str:
    return _encode_id(hashlib.sha256(strip_suffix(file_name).encode()).digest()[:_LENGTH])


def _to_name_character(character: str) -> str:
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


def _encode_id(data: bytes) -> str:
    return "".join([_ALPHABET[byte % len(_ALPHABET)] for byte in data])
