"""The hash behind fingerprints, meanings and contexts. Notes store its digits for ever, so it cannot change."""

import hashlib
from collections.abc import Iterable


def hash_parts(parts: Iterable[str], digits: int | None = None) -> str:
    """Returns the first hex digits of the parts' hash, or all of them."""
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:digits]
