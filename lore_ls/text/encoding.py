"""The one place where a file of unknown encoding becomes text."""

import json
from typing import NamedTuple

from lore_ls.errors import LoreError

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


def decode_source(data: bytes) -> str | None:
    """Returns a source file's text, or None for a binary file. What is not Unicode is Latin-1, which takes any byte."""
    found = _decode(data, "latin_1")
    return found[1] if found and "\0" not in found[1][:_BINARY_PROBE_CHARACTERS] else None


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


def _decode(data: bytes, legacy: str) -> tuple[str, str] | None:
    """Returns the encoding, and the text without its byte order mark."""
    from charset_normalizer import from_bytes  # slow to import, and a hook seldom needs it

    # With no sample to judge by, it does not guess: it takes the first of these that fits, by the mark if there is one.
    found = from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=["utf_8", "utf_16", "utf_32", legacy], preemptive_behaviour=False
    ).best()
    return None if found is None else (found.encoding.replace("_", "-"), str(found))
