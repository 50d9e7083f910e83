"""An OpenAI-compatible embedding server whose vectors count the words of a few topics."""

import json
import re
import threading
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

_TOPICS = (("car", "automobile"), ("doctor", "physician"), ("sofa", "couch"))
_OTHER_DIMENSIONS = 200


def _vector(text):
    words = re.findall(r"\w+", text.lower())
    others = [0] * _OTHER_DIMENSIONS
    others[zlib.crc32(text.encode()) % _OTHER_DIMENSIONS] = 0.3
    return [sum(map(words.count, topic)) for topic in _TOPICS] + others


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.texts += asked["input"]
        self.server.last = (self.path, asked["model"], self.headers["Authorization"])
        self.server.meanwhile()
        rows = [{"index": index, "embedding": _vector(text)} for index, text in enumerate(asked["input"])]
        failure = self.server.failures.pop(0) if self.server.failures else self.server.reply
        if failure == "drop":
            return
        status, body, *headers = failure or (200, json.dumps({"data": rows[::-1]}))
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.texts, server.reply, server.meanwhile = [], None, lambda: None
        server.failures = []
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
