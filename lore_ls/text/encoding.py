"""The one place where a file of unknown encoding becomes text."""

import codecs
import json
from typing import NamedTuple

from lore_ls.errors import LoreError
from lore_ls.text.lines import normalize_newlines

LATIN_1 = "latin-1"
_COMMON_ENCODINGS = (
    *(LATIN_1, "cp1252", "cp1250", "cp1251", "koi8-r", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("iso8859-2", "iso8859-15", "shift_jis", "cp932", "euc_jp", "gbk", "gb18030", "big5", "cp950", "cp949"),
)
# As git does: a NUL this early marks a binary file.
_BINARY_PROBE_CHARACTERS = 8000


class Decoded(NamedTuple):
    """A file's text, and how to write it back: `mark + text.encode(encoding)`."""

    mark: bytes
    encoding: str
    text: str


class EncodingError(LoreError):
    def __init__(self, line: int) -> None:
        super().__init__("the text is not valid UTF-8; save the file as UTF-8")
        self.line = line


def read_source(data: bytes, legacy: str = LATIN_1) -> tuple[str, str] | None:
    """Returns a source file's encoding and text, or None for a binary file.

    What is not Unicode is in the `legacy` encoding if it fits that, and else Latin-1, which takes any byte.
    """
    if data.isascii() and b"\0" not in data:
        return "utf-8", data.decode()  # most files, of which a search through history reads thousands
    found = _decode(data, legacy, LATIN_1)
    return found if found and "\0" not in found[1][:_BINARY_PROBE_CHARACTERS] else None


def decode_source(data: bytes, legacy: str = LATIN_1) -> str | None:
    return found[1] if (found := read_source(data, legacy)) else None


def find_encoding_of(data: bytes, text: str) -> str | None:
    """Returns a common encoding in which the bytes are exactly this text, line endings aside. Only for advice."""
    wanted = normalize_newlines(text).rstrip("\n")
    readings = ((name, normalize_newlines(data.decode(name, "replace"))) for name in _COMMON_ENCODINGS)
    return next((name for name, reading in readings if reading.rstrip("\n") == wanted), None)


def decode_document(data: bytes) -> Decoded:
    """Decodes a note. What is not Unicode is Windows-1252, unless that would garble a person's words."""
    encoding, text = _decode(data, "cp1252") or ("", "")
    # Any sound UTF-8 sequence in such a file shows damage, or another code page.
    if not encoding or (encoding == "cp1252" and not data.decode(errors="ignore").isascii()):
        raise EncodingError(len((data.decode(errors="replace").partition("\ufffd")[0] + ".").encode().splitlines()))
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if data.startswith(b"\xff") else "-be"
    # A tool that does not know the mark adds a second one, which would hide the first line.
    text = text.lstrip("\ufeff")
    return Decoded(data.removesuffix(text.encode(encoding)), encoding, text)


def decode_json(data: bytes) -> str:
    """Decodes JSON, which is always Unicode. A damaged byte becomes a lone surrogate, so that only its row fails."""
    encoding = json.detect_encoding(data)
    return data.decode(encoding, "surrogateescape" if encoding.startswith("utf-8") else "replace")


def _decode(data: bytes, *legacy: str) -> tuple[str, str] | None:
    """Returns the first encoding that fits, Unicode before `legacy`, and the text without its byte order mark."""
    from charset_normalizer import from_bytes  # slow to import, and a hook seldom needs it

    names = ["utf-8", "utf-16", "utf-32", *legacy]
    # With no sample to judge by, it does not guess: it gives those that fit, or only the one that a mark names.
    found = from_bytes(data, steps=1, chunk_size=0, cp_isolation=names, preemptive_behaviour=False)
    fits = {codecs.lookup(name).name: one for one in found for name in one.could_be_from_charset}
    return next(((name, str(fits[key])) for name in names if (key := codecs.lookup(name).name) in fits), None)
