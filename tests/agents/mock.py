"""A model that replies from a script, and keeps what it was sent."""

import json
import threading
import uuid
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.agents import wire

PORT = 8123
"""Always free, since each command has a network of its own."""
URL = f"http://127.0.0.1:{PORT}"


class Request:
    def __init__(self, body):
        self.body = body
        self.strings = Counter(_find_strings(body))
        self.text = "\n".join(self.strings.elements())

    def since(self, earlier):
        """The text that this request has and the earlier one had not."""
        return "\n".join((self.strings - earlier.strings).elements())


class Model:
    """Gives each request the next reply of `script`, whose steps are named, and then says that it is done.

    `aside` returns the reply to a request that is no part of this conversation, and otherwise None.
    """

    def __init__(self, script, aside=lambda request: None):
        self.script = dict(script)
        self.requests = []
        self._aside = aside
        self._answered = {step: threading.Event() for step in self.script}

    def before(self, step):
        """The request that this step answered."""
        return self._request(step, 0)

    def after(self, step):
        return self._request(step, 1)

    def told(self, step):
        """What the model learned from this step: the tool's result, and whatever the hooks added."""
        return self.after(step).since(self.before(step))

    def reply(self, request):
        if reply := self._aside(request):
            return reply
        self.requests.append(request)
        for step, reply in list(self.script.items())[len(self.requests) - 1 :]:
            self._answered[step].set()
            return reply
        return "Done."

    def wait_for(self, step):
        self._answered[step].wait()

    @contextmanager
    def serving(self, listener):
        with ThreadingHTTPServer(("127.0.0.1", PORT), _Handler, bind_and_activate=False) as server:
            server.socket.close()
            server.socket, server.model = listener, self
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            try:
                yield
            finally:
                server.shutdown()

    def _request(self, step, offset):
        index = list(self.script).index(step) + offset
        assert index < len(self.requests), f"the agent stopped after {len(self.requests)} of {list(self.script)}"
        return self.requests[index]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        # Told so, Codex gives up its WebSocket at once.
        self.send_error(426 if self.headers["Upgrade"] else 404)

    def do_POST(self):
        data, path = self.rfile.read(int(self.headers["Content-Length"])), self.path.partition("?")[0]
        encode = next((encode for end, encode in wire.BY_PATH_END.items() if path.endswith(end)), None)
        if not encode:
            self.send_error(404)
            return
        stream = encode(self.server.model.reply(Request(json.loads(data))), uuid.uuid4().hex).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(stream)))
        self.end_headers()
        self.wfile.write(stream)

    def log_message(self, *_):
        pass


def _find_strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _find_strings(part)
