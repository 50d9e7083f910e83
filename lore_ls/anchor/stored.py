"""Reads and writes the keys `anchor:`, version 1, and `range_anchor:`. docs/reference/note-format.md has each part."""

import re
import zlib
from collections.abc import Mapping
from typing import get_args

from lore_ls.anchor.model import Anchor, LineRole
from lore_ls.anchor.words import decode_hashes, encode_hashes
from lore_ls.frozen import replace

VERSION = "1"
BLOB_DIGITS = 12
COMMIT_DIGITS = 12
# A well-formed fingerprint that no line has, for a line whose code nobody has confirmed.
NO_LINE = "x000000000000"

_HASHES = {"before": "before", "after": "after", "sample": "sample", "twins": "twins", "others": "twin_files"}
_FRESHNESS_PARTS = ("meaning", "context")
_RANGE_ANCHOR = re.compile(r"([\w.]{1,80})/(\d{1,9})(?: ([^+]*?))??(?: \+(.*))?")
_UNKNOWN = "unknown"
_ID = "[0-9a-f]{7,64}"
_SHAPES = {
    "at": "[0-9a-f]{8}",
    "blob": _ID,
    "commit": _ID,
    "code": r"\w{1,64}",
    "seen": _ID + r":[1-9]\d{0,8}",
    "role": "|".join(get_args(LineRole)),
    "copies": r"\d{1,9}",
}


def dump_anchor(anchor: Anchor) -> dict[str, str]:
    """Returns the value of the `anchor:` key. Short fields share one line, so that it stays a few lines long."""
    facts = {
        "at": _compute_checksum(anchor) if anchor.is_on_code else None,
        "blob": anchor.blob,
        "commit": anchor.commit,
        "code": anchor.fingerprint,
        "seen": "{}:{}".format(*anchor.verified_at) if anchor.verified_at else None,
        "role": anchor.role,
        "copies": anchor.copies,
    }
    line = " ".join(f"{name}={value}" for name, value in facts.items() if value)
    hashes = {key: encode_hashes(getattr(anchor, field)) for key, field in _HASHES.items()}
    parts = hashes | {key: getattr(anchor, key) for key in _FRESHNESS_PARTS}
    return {f"v{VERSION}": line or "path"} | {key: value for key, value in parts.items() if value}


def dump_range_anchor(anchor: Anchor) -> str | None:
    """Returns the value of the `range_anchor:` key. It repeats `context`, which 0.1.0 drops from `anchor:`."""
    parts = (
        f"{anchor.range_fingerprint or _UNKNOWN}/{anchor.verified_length}",
        anchor.range_clues,
        anchor.context and f"+{anchor.context}",
    )
    return " ".join(filter(None, parts)) if anchor.end_line else None


def load_range_anchor(anchor: Anchor, stored: str | None) -> Anchor:
    """Returns the anchor with what `range_anchor:` adds, unless that is damaged.

    Lore and release 0.1.0 keep that key while they move or verify the first line. If they have moved the note to a
    line that is none of the range's, it is a note on that line, which nobody has confirmed unless they verified it too.
    """
    if not (found := _RANGE_ANCHOR.fullmatch(stored or "")):
        return anchor
    # These are slow to import, and only a range needs them.
    from lore_ls.anchor.range_freshness import apply_line_verification
    from lore_ls.anchor.range_rows import is_rewritten, load_clues

    fingerprint = apply_line_verification(found[1], anchor.fingerprint)
    ranged = replace(
        anchor,
        range_fingerprint=None if fingerprint == _UNKNOWN else fingerprint,
        verified_length=int(found[2]),
        range_clues=found[3] or "",
        context=anchor.context or found[4] or "",
    )
    profile = load_clues(ranged.range_clues) if is_rewritten(ranged) else None
    if profile is None or profile.find_like_row(anchor) is not None:
        return ranged
    of_line = anchor.fingerprint if fingerprint != found[1] else NO_LINE
    return replace(anchor, end_line=None, end_snippet=None, fingerprint=of_line, meaning="", context="")


def load_anchor(lore_fields: Anchor, stored: Mapping[str, object] | None) -> Anchor:
    """Returns Lore's fields with what `anchor:` adds. A part that is damaged, or of a later version, is left out."""
    texts = {key: value for key, value in (stored or {}).items() if isinstance(value, str)}
    if f"v{VERSION}" not in texts:
        return lore_fields
    pairs = (fact.partition("=") for fact in texts[f"v{VERSION}"].split())
    facts = {name: value for name, _, value in pairs if name in _SHAPES and re.fullmatch(_SHAPES[name], value)}
    if lore_fields.is_on_code != ("at" in facts):
        return lore_fields
    blob, _, line = facts.get("seen", "").partition(":")
    anchor = replace(
        lore_fields,
        fingerprint=facts.get("code"),
        verified_at=(blob, int(line)) if blob else None,
        meaning=texts.get("meaning", ""),
        context=texts.get("context", ""),
    )
    if lore_fields.is_on_code and facts["at"] != _compute_checksum(lore_fields):
        # Another tool has moved the note. Its fields say where; moving a note does not make it fresh.
        return anchor
    return replace(
        anchor,
        blob=facts.get("blob"),
        commit=facts.get("commit"),
        role=next((role for role in get_args(LineRole) if role == facts.get("role")), None),
        copies=int(facts.get("copies", 0)),
        before=decode_hashes(texts.get("before", "")),
        after=decode_hashes(texts.get("after", "")),
        sample=decode_hashes(texts.get("sample", "")),
        twins=decode_hashes(texts.get("twins", "")),
        twin_files=decode_hashes(texts.get("others", "")),
    )


def _compute_checksum(anchor: Anchor) -> str:
    """Returns a checksum of `line` and `snippet`, which shows later whether another tool has changed them."""
    snippet = (anchor.snippet or "").strip().encode(errors="replace")
    return f"{zlib.crc32(b'%d:%s' % (anchor.line or 0, snippet)):08x}"
