"""Cuts JSON that is too big to parse whole into pieces that are not.

Streaming JSON parsers hold each string whole, and one string can be most of a transcript.
"""

import json
import re
from collections.abc import Iterable, Iterator

# Ends a text that was cut before it was scrubbed. A noncharacter, so no real text holds it.
CUT = "\ufdd0"

_STRING_BYTES = 128 * 1024
# Past the first size, a piece keeps only the short strings that give it its shape. Past the second it is given up.
_CROWDED_BYTES, _PIECE_BYTES = 2 * 1024 * 1024, 4 * 1024 * 1024
_CROWDED_STRING_BYTES = 200

_STRUCTURE = re.compile(rb'["{}\[\]]')
_STRING_BODY = re.compile(rb'(?:[^"\\]++|\\.)*+', re.DOTALL)
_WHOLE_ESCAPES = re.compile(rb"(?:[^\\]++|\\u[0-9a-fA-F]{4}|\\[^u])*+")
_MESSAGES = re.compile(rb'"messages"\s*:\s*\Z')
_CUT_BYTES = json.dumps(CUT)[1:-1].encode()


def shrink_json(chunks: Iterable[bytes]) -> Iterator[bytes | None]:
    """Yields each JSON value with its long strings cut: empty if it is still too big, None if it is unfinished.

    A value with a list of `messages` comes as what precedes the list, each message, then the value with null for it.
    """
    piece, outer = bytearray(), bytearray()
    depth = list_depth = 0
    for token in _tokenise(chunks):
        if len(piece) > _CROWDED_BYTES and token.startswith(b'"'):
            token = _quote(token[1:-1], _CROWDED_STRING_BYTES)  # noqa: PLW2901
        if token == b"[" and not list_depth and 0 < depth <= 2 and _MESSAGES.search(piece[-64:]):
            yield bytes(piece + b"[]" + b"}" * depth)
            piece, outer, list_depth = bytearray(), piece + b"null", depth + 1
        elif token == b"]" and depth == list_depth > 0:
            piece, list_depth = outer, 0
        elif (depth > list_depth or token in (b"{", b"[")) and len(piece) <= _PIECE_BYTES:
            piece += token
        if token in (b"{", b"["):
            depth += 1
        elif token in (b"}", b"]") and depth:
            depth -= 1
            if depth == list_depth:
                yield bytes(piece) if len(piece) <= _PIECE_BYTES else b""
                piece = bytearray()
    if depth:
        yield None


def _tokenise(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Yields brackets, strings, and the stretches between them."""
    string: bytearray | None = None
    carried = b""
    for chunk in chunks:
        data, at, carried = carried + chunk, 0, b""
        while at < len(data):
            if string is not None:
                end = _match_end(_STRING_BODY, data, at)
                if len(string) <= _STRING_BYTES:
                    string += data[at : min(end, at + _STRING_BYTES + 1)]
                if data[end : end + 1] != b'"':
                    carried = data[end:]
                    break
                yield _quote(bytes(string), _STRING_BYTES)
                string, at = None, end + 1
            elif found := _STRUCTURE.search(data, at):
                if found.start() > at:
                    yield data[at : found.start()]
                if found[0] == b'"':
                    string = bytearray()
                else:
                    yield found[0]
                at = found.end()
            else:
                yield data[at:]
                break


def _quote(body: bytes, limit: int) -> bytes:
    if len(body) > limit:
        body = body[: _match_end(_WHOLE_ESCAPES, body[:limit], 0)] + _CUT_BYTES
    return b'"' + body + b'"'


def _match_end(pattern: re.Pattern[bytes], data: bytes, at: int) -> int:
    found = pattern.match(data, at)
    return found.end() if found else at
