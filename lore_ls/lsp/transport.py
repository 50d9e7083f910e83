"""Carries messages over stdio, so that neither reading one nor writing a long reply holds up the event loop."""

import asyncio
import json
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams, JsonRpcInvalidRequest
from pygls.io_ import StdoutWriter, run_async
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

# The loop waits this long for a busy worker after each system call, of which a request makes several.
_SWITCH_SECONDS = 0.0002
_READ_BYTES = 1 << 16
# No other thread runs while this many items of a list are encoded.
_ITEMS_AT_ONCE = 200


class _Encoded(NamedTuple):
    """A result as JSON, in parts."""

    parts: list[bytes]


class Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        """Answers a malformed request with an error. pygls would leave its client waiting."""
        try:
            return super().structure_message(data)
        except JsonRpcException:
            if "id" in data and "method" in data:
                error = JsonRpcInvalidParams(f"the parameters of {data['method']} are not as the protocol defines them")
                self._send_response(data["id"], error=error.to_response_error())
            raise

    def handle_message(self, message: Any) -> None:
        """Refuses a request after `shutdown`, which pygls would leave unanswered."""
        if self._shutdown and hasattr(message, "id") and hasattr(message, "method"):
            error = JsonRpcInvalidRequest("the server has been shut down, and takes only `exit`")
            self._send_response(message.id, error=error.to_response_error())
        else:
            super().handle_message(message)

    def _send_response(self, msg_id: int | str, result: Any = None, error: types.ResponseError | None = None) -> None:
        if not (isinstance(result, _Encoded) and self.writer):
            super()._send_response(msg_id, result, error)
            return
        self._result_types.pop(msg_id, None)
        body = [b'{"jsonrpc": "2.0", "id": %s, "result": ' % json.dumps(msg_id).encode(), *result.parts, b"}"]
        for part in (b"Content-Length: %d\r\n\r\n" % sum(map(len, body)), *body):
            self.writer.write(part)


class _Input(asyncio.StreamReader):
    async def readexactly(self, n: int) -> bytes:
        # The handler of the message before must start on the text that it was asked about.
        await asyncio.sleep(0)
        return await super().readexactly(n)


def listen(server: LanguageServer) -> None:
    """Handles the messages on stdin until it ends, or the client asks to exit."""

    async def run() -> None:
        # pygls's own reader goes to a thread and back for each line of a header.
        reader, loop = _Input(sys.maxsize // 2), asyncio.get_running_loop()
        threading.Thread(target=_read_stdin, args=(loop, reader), daemon=True).start()
        await run_async(threading.Event(), reader, server.protocol, error_handler=server.report_server_error)

    sys.setswitchinterval(_SWITCH_SECONDS)
    server.protocol.set_writer(StdoutWriter(sys.stdout.buffer))
    with suppress(BrokenPipeError, asyncio.IncompleteReadError, KeyboardInterrupt, SystemExit):
        asyncio.run(run())


async def encode_if_long(reply: Mapping[str, Any]) -> object:
    """Returns what to answer a command with. A reply with a long list is encoded on a thread."""
    if not any(isinstance(value, list) and len(value) > _ITEMS_AT_ONCE for value in reply.values()):
        return reply
    return _Encoded(await asyncio.to_thread(lambda: [part.encode() for part in _encode(reply)]))


def _encode(reply: Mapping[str, Any]) -> Iterator[str]:
    for index, (key, value) in enumerate(reply.items()):
        yield f"{', ' if index else '{'}{json.dumps(key)}: "
        if isinstance(value, list) and value:
            for start in range(0, len(value), _ITEMS_AT_ONCE):
                yield (", " if start else "[") + json.dumps(value[start : start + _ITEMS_AT_ONCE], default=vars)[1:-1]
            yield "]"
        else:
            yield json.dumps(value, default=vars)
    yield "}"


def _read_stdin(loop: asyncio.AbstractEventLoop, reader: asyncio.StreamReader) -> None:
    # The loop may close first.
    with suppress(RuntimeError):
        with suppress(OSError), open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as stream:
            while data := stream.read(_READ_BYTES):
                loop.call_soon_threadsafe(reader.feed_data, data)
        loop.call_soon_threadsafe(reader.feed_eof)
