"""An embedding model behind an OpenAI-compatible `/embeddings` endpoint."""

import json
import os
import re
import time
from collections.abc import Sequence
from urllib.parse import urlsplit

import httpx2
import numpy as np

from lore_ls.errors import LoreError
from lore_ls.search.embedding.model import EmbeddingModel, Vectors

_KEY_ENV = "LORE_EMBEDDING_API_KEY"
_LOOPBACK = re.compile(r"localhost|127(?:\.\d+){3}|::1")
# Texts in one request: the smallest limit among the usual servers.
_BATCH = 32
# A local server may first have to load the model.
_TIMEOUT_SECONDS = 30
# After a timeout, requests fail at once for this long, so that a hung server does not hold up every search.
_BACKOFF_SECONDS = 120


def connect(name: str, base_url: str) -> EmbeddingModel:
    url = f"{base_url.rstrip('/')}/embeddings"
    try:
        address = urlsplit(url)
    except ValueError:
        address = urlsplit("")
    if address.scheme not in ("http", "https") or not address.hostname or "@" in address.netloc:
        raise LoreError(f"the embedding endpoint must look like http://localhost:11434/v1, with any key in {_KEY_ENV}")
    # OpenAI's own key goes to no one else.
    is_openai = (address.scheme, address.hostname) == ("https", "api.openai.com")
    key = (os.environ.get(_KEY_ENV) or (os.environ.get("OPENAI_API_KEY", "") if is_openai else "")).strip()
    if not (key.isascii() and key.isprintable()):
        raise LoreError(f"the key for {url} has characters that no key has; set {_KEY_ENV} again")

    headers = {"Authorization": f"Bearer {key}"} if key else {}
    is_local, retry_at = bool(_LOOPBACK.fullmatch(address.hostname)), 0.0

    def encode(texts: Sequence[str]) -> Vectors:
        nonlocal retry_at
        if time.monotonic() < retry_at:
            raise LoreError(f"{url} did not answer in time; check that it runs")
        batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
        try:
            # Proxy settings are ignored for a local server, so that the text stays on this machine.
            with httpx2.Client(timeout=_TIMEOUT_SECONDS, headers=headers, trust_env=not is_local) as client:
                return np.array([row for batch in batches for row in _request(client, url, name, batch)], np.float32)
        except httpx2.HTTPStatusError as error:
            status, reason = error.response.status_code, error.response.reason_phrase
            advice = f"set {_KEY_ENV}" if status in (401, 403) else f"check that it serves {name}"
            raise LoreError(f"{url} answered {status} {reason}; {advice}") from error
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ImportError) as error:
            if isinstance(error, httpx2.TimeoutException):
                retry_at = time.monotonic() + _BACKOFF_SECONDS
            raise LoreError(f"cannot reach {url} ({error}); check that it runs") from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise LoreError(f"{url} did not answer with embeddings; check that it is OpenAI-compatible") from error

    return EmbeddingModel(name, url, encode)


def _request(client: httpx2.Client, url: str, name: str, texts: Sequence[str]) -> list[list[float]]:
    # Not through `json=`, which cannot encode a lone surrogate.
    body = json.dumps({"model": name, "input": list(texts)})
    reply = client.post(url, content=body, headers={"Content-Type": "application/json"}).raise_for_status()
    return [row["embedding"] for row in sorted(reply.json()["data"], key=lambda row: row.get("index", 0))]
