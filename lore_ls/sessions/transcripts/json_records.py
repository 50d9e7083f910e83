"""Reads the JSON records of a transcript file, in memory that grows with neither the file nor its lines."""

import hashlib
import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedIOBase
from itertools import chain, islice
from pathlib import Path

from lore_ls.errors import LoreError
from lore_ls.sessions.transcripts.entries import RawRecord, as_dict
from lore_ls.sessions.transcripts.oversized import shrink_json

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# A line up to this long is parsed whole, which is fast but takes several times its size in memory.
_LINE_BYTES = 4 * 1024 * 1024
_CHUNK_BYTES = 256 * 1024
# This many bytes at each end of what was read are hashed, to notice a rewrite.
_HASHED_BYTES = 2048
_RECOVERY_TRIES = 50

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_INDENTED_DOCUMENT = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*\n[ \t]+"')
_PADDING = re.compile(r"[\s\x00\ufeff]*")
_RECORD_START = re.compile(r'\{"(?:parentUuid|timestamp|type|role|id|\$set)":')
_DECODER = json.JSONDecoder(strict=False)


@dataclass(frozen=True)
class ReadOffset:
    """A marker among the records: every record before this offset has been yielded."""

    offset: int


@contextmanager
def open_bytes(path: Path) -> Iterator[BufferedIOBase]:
    """Opens the file for reading bytes, and decompresses it if need be."""
    try:
        if path.exists() and not path.is_file():
            raise LoreError(f"{path} is not a file; name a transcript file.")
        with path.open("rb") as file:
            if file.peek(4)[:4] != _ZSTD_MAGIC:
                yield file
            else:
                with zstd.ZstdFile(file) as unpacked:
                    yield unpacked
    except OSError as error:
        raise LoreError(f"cannot read {path} ({error.strerror or error}); check the transcript's path") from error


def read_small_text(path: Path) -> str:
    """Returns the start of a small file that an agent keeps beside its transcripts, or "" if it cannot be read."""
    try:
        with open_bytes(path) as stream:
            return stream.read(_CHUNK_BYTES).decode("utf-8", "replace")
    except (LoreError, EOFError, zstd.ZstdError):
        return ""


def read_small_json(path: Path) -> RawRecord:
    return _decode_record(read_small_text(path).strip(), 0)[0] or {}


def hash_prefix(stream: BufferedIOBase, offset: int) -> str:
    """Returns a hash of the bytes before `offset` that changes when they are rewritten or cut off."""
    digest = hashlib.sha256()
    try:
        for start in (0, max(0, offset - _HASHED_BYTES)):
            stream.seek(start)
            digest.update(stream.read(min(offset, _HASHED_BYTES)))
    except (EOFError, zstd.ZstdError):
        return ""
    return digest.hexdigest()[:16]


def read_records(stream: BufferedIOBase, offset: int = 0) -> Iterator[RawRecord | ReadOffset | None]:
    """Yields the records from `offset` on, with None for each that is unreadable. Skips an unfinished last one.

    A record that holds a whole conversation is followed by its messages, as records of their own.
    """
    try:
        stream.seek(offset)
        if offset == 0:
            document = _INDENTED_DOCUMENT.match(stream.read1(64))
            stream.seek(0)
            if document:
                yield from _read_oversized(stream, iter(lambda: stream.read(_CHUNK_BYTES), b""))
                return
        while line := stream.readline(_LINE_BYTES):
            if len(line) == _LINE_BYTES and not line.endswith(b"\n"):
                yield from _read_oversized(stream, chain([line], _read_rest_of_line(stream)))
                continue
            found = _parse_line(line)
            if None in found and not line.endswith(b"\n"):
                return
            for record in found:
                yield from _expand_messages(record)
            yield ReadOffset(stream.tell())
            # The writer may be adding to this line now.
            if not line.endswith(b"\n"):
                return
    except (EOFError, zstd.ZstdError):
        yield None


def _read_rest_of_line(stream: BufferedIOBase) -> Iterator[bytes]:
    while chunk := stream.readline(_CHUNK_BYTES):
        yield chunk
        if chunk.endswith(b"\n"):
            return


def _read_oversized(stream: BufferedIOBase, chunks: Iterable[bytes]) -> Iterator[RawRecord | ReadOffset | None]:
    whole = True
    for piece in shrink_json(chunks):
        if piece is None:
            whole = False
        else:
            yield from _parse_line(piece) or [None]
    end = stream.tell()
    if not whole:
        if stream.read(1) == b"" and stream.seek(end - 1) >= 0 and stream.read(1) != b"\n":
            return
        stream.seek(end)
        yield None
    yield ReadOffset(end)


def _parse_line(line: bytes) -> list[RawRecord | None]:
    """Parses a line. It holds one record, unless a writer died in it and the next one carried on."""
    text = line.decode("utf-8", "replace")
    found: list[RawRecord | None] = []
    at = 0
    while (padding := _PADDING.match(text, at)) and padding.end() < len(text):
        record, at = _decode_record(text, padding.end())
        found.append(record)
        if record is None:
            starts = islice(_RECORD_START.finditer(text, padding.end() + 1), _RECOVERY_TRIES)
            tries = (_decode_record(text, start.start()) for start in starts)
            return found + list(islice((last for last, end in tries if last and end >= len(text.rstrip())), 1))
    return found


def _decode_record(text: str, start: int) -> tuple[RawRecord | None, int]:
    try:
        value, end = _DECODER.raw_decode(text, start)
    except (ValueError, RecursionError):
        return None, start
    return (value, end) if isinstance(value, dict) else (None, start)


def _expand_messages(record: RawRecord | None) -> Iterator[RawRecord | None]:
    yield record
    if record and isinstance(messages := (as_dict(record.get("$set")) or record).get("messages"), list):
        yield from (message if isinstance(message, dict) else None for message in messages)
