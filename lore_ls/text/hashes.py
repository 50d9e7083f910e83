"""Short hashes for cache keys. They are apart from `lines` so that a hook does not import `hashlib`."""

# It is `hashlib.blake2b`, without the OpenSSL that `hashlib` loads and a hook would wait for.
from _blake2 import blake2b


def hash_repr(value: object, digits: int) -> str:
    """Returns `digits` hex digits of the hash of the value's `repr`."""
    return blake2b(ascii(value).encode(), digest_size=digits // 2).hexdigest()


def hash_content(data: bytes) -> str:
    """Returns the hash by which the cache knows a note file's bytes."""
    return blake2b(data, digest_size=12).hexdigest()
