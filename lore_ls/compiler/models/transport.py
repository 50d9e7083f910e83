"""Sends one JSON request to a model's endpoint."""

import json
import time

import httpx2

from lore_ls.compiler.models.endpoints import Endpoint
from lore_ls.compiler.models.failures import Complaint, ModelError, SlowError, TransientError
from lore_ls.remote.replies import Json, parse_error, parse_retry_after, redact

CHECK_SETTINGS = "check LORE_MODEL and LORE_MODEL_BASE_URL"

_CONNECT_SECONDS = 15
_LARGEST_REPLY = 8_000_000


def post(endpoint: Endpoint, headers: dict[str, str], body: Json, seconds: float) -> Json | Complaint:
    response, text = _send(endpoint, headers, body, seconds)
    status = response.status_code
    if 300 <= status < 400:
        target = redact(response.headers.get("location", "nowhere").partition("?")[0])
        raise ModelError(
            f"{endpoint.origin} redirects to {target}, which was not followed; if you trust that address, "
            "put it in LORE_MODEL_BASE_URL"
        )
    try:
        reply = json.loads(text)
    except (ValueError, RecursionError):
        reply = None
    if status >= 400:
        return Complaint(parse_error(reply) or text, status, parse_retry_after(response.headers))
    if not isinstance(reply, dict):
        if "html" in response.headers.get("content-type", ""):
            raise ModelError(f"{endpoint.origin} sent a web page; check the path in LORE_MODEL_BASE_URL")
        raise TransientError(f"{endpoint.origin} did not send JSON ({redact(text) or 'nothing'}); {CHECK_SETTINGS}")
    # A gateway that has already sent its status reports a failure in the body.
    if error := reply.get("error"):
        code = error.get("code") if isinstance(error, dict) else None
        return Complaint(parse_error(reply), code if isinstance(code, int) else None)
    return reply


def _send(endpoint: Endpoint, headers: dict[str, str], body: Json, seconds: float) -> tuple[httpx2.Response, str]:
    deadline = time.monotonic() + seconds
    timeout = httpx2.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS))
    content = bytearray()
    try:
        # A local model's prompts stay local, whatever the proxy variables say.
        with (
            httpx2.Client(timeout=timeout, follow_redirects=False, trust_env=not endpoint.is_local) as client,
            client.stream("POST", endpoint.url, headers=headers, json=body) as response,
        ):
            # The library's timeout is for each read, and gateways send blanks to keep a connection alive.
            for chunk in response.iter_bytes():
                content += chunk
                if time.monotonic() > deadline:
                    raise SlowError(endpoint.origin, seconds)
                if len(content) > _LARGEST_REPLY:
                    raise ModelError(f"{endpoint.origin} sends more than any model's reply; {CHECK_SETTINGS}")
    except (httpx2.ReadTimeout, httpx2.WriteTimeout):
        raise SlowError(endpoint.origin, seconds) from None
    except httpx2.HTTPError as error:
        cause = redact(str(error)) or type(error).__name__
        message = f"cannot reach {endpoint.origin} ({cause})"
        if "CERTIFICATE" in cause:
            raise ModelError(f"{message}; if a proxy signs it, name the proxy's certificate in SSL_CERT_FILE") from None
        if endpoint.is_local and isinstance(error, httpx2.ConnectError):
            raise ModelError(f"{message}; start the server, or correct LORE_MODEL_BASE_URL") from None
        raise TransientError(f"{message}; check the network and LORE_MODEL_BASE_URL") from None
    except (httpx2.InvalidURL, ImportError, OSError, ValueError) as error:
        raise ModelError(
            f"cannot connect to {endpoint.origin} ({redact(str(error))}); "
            "check LORE_MODEL_BASE_URL, HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE"
        ) from None
    return response, content.decode("utf-8-sig", errors="replace")
