"""Which URL an HTTP provider is reached at, and which key may go there."""

import ipaddress
import os
import re
from dataclasses import dataclass, field
from urllib.parse import SplitResult, urlsplit

from lore_ls.compiler.models.failures import ModelError, NoModelError

_OWN_KEY = "LORE_MODEL_API_KEY"
_SETTING = "LORE_MODEL_BASE_URL (model.base_url)"


@dataclass(frozen=True)
class Vendor:
    url: str
    route: str
    key_variable: str
    url_variable: str
    issued: re.Pattern[str]
    """Matches the keys that the vendor itself issues. Other services' keys are often kept in its variable."""


VENDORS = {
    "anthropic": Vendor(
        "https://api.anthropic.com", "/v1/messages", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", re.compile("^sk-ant-")
    ),
    "openai": Vendor(
        "https://api.openai.com/v1",
        "/chat/completions",
        "OPENAI_API_KEY",
        "OPENAI_BASE_URL",
        re.compile("^sk-(?:proj|svcacct|admin)-|T3BlbkFJ"),
    ),
}


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)
    key: str | None = field(repr=False)
    origin: str
    """The URL without its path and query, which may hold a secret."""
    is_local: bool
    is_custom: bool
    """Whether it is neither the vendor's own, nor the stand-in that the vendor's variable names."""
    login_fix: str


def locate(provider: str, base_url: str, *, is_named: bool) -> Endpoint:
    """Returns the provider's endpoint. `is_named` says that the user chose this provider, and `auto` did not."""
    vendor = VENDORS[provider]
    usual = _parse_url(os.environ.get(vendor.url_variable, "").strip() or vendor.url, vendor.url_variable)
    url = _parse_url(base_url, _SETTING) if base_url else usual
    owner = _find_vendor(url)
    if owner not in (provider, None):
        raise ModelError(
            f"{url.hostname} belongs to {owner}, but the provider is {provider}; set LORE_MODEL_PROVIDER={owner}"
        )
    is_custom = (url.scheme, url.netloc) != (usual.scheme, usual.netloc)
    is_local = _is_loopback(url.hostname or "")

    variable = _OWN_KEY if base_url and _read_key(_OWN_KEY) else vendor.key_variable
    key, fix = _read_key(variable), f"check the key in {variable}"
    if key and is_custom and variable != _OWN_KEY:
        is_foreign = url.scheme == "https" and not vendor.issued.search(key)
        if not (is_named and (is_local or is_foreign)):
            key, fix = None, f"{variable} is not sent there, so put that endpoint's key in {_OWN_KEY}"
    elif not key:
        if owner:
            raise NoModelError(f"{variable} is not set")
        fix = f"put that endpoint's key in {_OWN_KEY if base_url else variable}"
    full = url._replace(path=_complete_path(url.path, vendor.route), fragment="").geturl()
    return Endpoint(full, key, f"{url.scheme}://{url.netloc}", is_local, is_custom, fix)


def detect_provider(base_url: str) -> str:
    return _find_vendor(_parse_url(base_url, _SETTING)) or "openai"


def _find_vendor(url: SplitResult) -> str | None:
    return next((name for name, vendor in VENDORS.items() if urlsplit(vendor.url).hostname == url.hostname), None)


def _complete_path(base: str, route: str) -> str:
    """Completes the URL's path, since people give the host alone, the path up to `/v1`, or the whole route."""
    base = base.rstrip("/").removesuffix(route)
    return base.removesuffix("/v1") + route if route.startswith("/v1/") else (base or "/v1") + route


def _parse_url(text: str, where: str) -> SplitResult:
    try:
        url = urlsplit(text)
        is_whole = url.scheme in ("http", "https") and url.hostname and url.port != 0 and not re.search(r"\s", text)
    except ValueError:
        is_whole = False
    if not is_whole or not text.isprintable():
        raise ModelError(f"{where} is not a URL; write it like http://127.0.0.1:8080/v1")
    if "@" in url.netloc:
        raise ModelError(f"{where} holds a user or password; take it out, and put the key in {_OWN_KEY}")
    return url


def _read_key(variable: str) -> str | None:
    key = os.environ.get(variable, "").strip()
    # The HTTP library would quote such a header in its error.
    if not re.fullmatch(r"[ -~]*", key):
        raise ModelError(f"{variable} holds a line break or a character outside ASCII; copy the key again")
    return key or None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
