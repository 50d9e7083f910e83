"""An embedding model behind an OpenAI-compatible `/embeddings` endpoint."""

import json
import math
import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from urllib.parse import urlsplit

import httpx2
import numpy as np

from lore_ls.errors import LoreError
from lore_ls.remote.replies import is_busy_or_down, is_out_of_quota, parse_error, parse_retry_after, redact
from lore_ls.remote.retries import LONGEST_PAUSE, RetryableError, call_with_retries, patient_sleep
from lore_ls.search.embedding.model import EmbeddingModel, Vectors

_KEY_ENV = "LORE_EMBEDDING_API_KEY"
_LOOPBACK = re.compile(r"localhost|127(?:\.\d+){3}|::1")
# Texts in one request: the smallest limit among the usual servers.
_BATCH = 32
# A local server may first have to load the model.
_TIMEOUT_SECONDS = 30
# A search tries again for this long, and then goes by keywords.
_HURRIED_SECONDS = 5
# Once the tries are spent, searches go by keywords at once for this long, unless the server names a time.
_REST_SECONDS = 30


class _SlowError(RetryableError):
    tries = 2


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
    is_local, rest_until, last_failure = bool(_LOOPBACK.fullmatch(address.hostname)), 0.0, ""

    def encode(texts: Sequence[str]) -> Vectors:
        nonlocal rest_until, last_failure
        sleep = patient_sleep.get()
        if not sleep and time.monotonic() < rest_until:
            raise LoreError(last_failure)
        deadline = math.inf if sleep else time.monotonic() + _HURRIED_SECONDS
        batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
        try:
            # Proxy settings are ignored for a local server, so that the text stays on this machine.
            with httpx2.Client(timeout=_TIMEOUT_SECONDS, headers=headers, trust_env=not is_local) as client:
                request = partial(_request, client, url, name, retries_connecting=bool(sleep) and not is_local)
                replies = (call_with_retries(partial(request, one), sleep or time.sleep, deadline) for one in batches)
                return np.array([row for rows in replies for row in rows], np.float32)
        except RetryableError as error:
            # A hung server holds up a search for longest, so it is left alone for longest.
            rest = LONGEST_PAUSE if isinstance(error, _SlowError) else error.retry_after or _REST_SECONDS
            rest_until, last_failure = time.monotonic() + min(rest, LONGEST_PAUSE), str(error)
            raise
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ImportError) as error:
            raise LoreError(f"cannot reach {url} ({redact(str(error))}); check that it runs") from error
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise LoreError(f"{url} did not answer with embeddings; check that it is OpenAI-compatible") from error

    return EmbeddingModel(name, url, encode)


def _request(
    client: httpx2.Client, url: str, name: str, texts: Sequence[str], retries_connecting: bool
) -> list[list[float]]:
    # Not through `json=`, which cannot encode a lone surrogate.
    body = json.dumps({"model": name, "input": list(texts)})
    try:
        reply = client.post(url, content=body, headers={"Content-Type": "application/json"})
    except httpx2.TimeoutException as error:
        raise _SlowError(f"{url} did not answer in {_TIMEOUT_SECONDS} s; check that it runs") from error
    except httpx2.ConnectError as error:
        if not retries_connecting or "CERTIFICATE" in str(error):
            raise
        raise RetryableError(f"cannot reach {url} ({redact(str(error))}); check the network") from error
    except (httpx2.NetworkError, httpx2.RemoteProtocolError) as error:
        cause = redact(str(error)) or type(error).__name__
        raise RetryableError(f"{url} dropped the connection ({cause}); try again later") from error
    if not reply.is_success:
        raise _explain_refusal(url, name, reply)
    return [row["embedding"] for row in sorted(reply.json()["data"], key=lambda row: row.get("index", 0))]


def _explain_refusal(url: str, name: str, reply: httpx2.Response) -> LoreError:
    status, text = reply.status_code, reply.text
    with suppress(ValueError, RecursionError):
        text = parse_error(reply.json()) or text
    said = f"(HTTP {status}: {redact(text) or redact(reply.reason_phrase) or 'no reason'})"
    if is_out_of_quota(status, text):
        return LoreError(f"{url} has no quota left {said}; add credit, or wait for the reset")
    if status in (401, 403):
        return LoreError(f"{url} denied access {said}; set {_KEY_ENV}")
    if is_busy_or_down(status):
        state = "limits the rate of requests" if status == 429 else "is busy or down"
        return RetryableError(f"{url} {state} {said}; try again later", parse_retry_after(reply.headers))
    if reply.is_redirect:
        return LoreError(f"{url} redirects {said}, which is not followed; set embedding.base_url to its new address")
    return LoreError(f"{url} refused the request {said}; check the address, and that it serves {name}")
