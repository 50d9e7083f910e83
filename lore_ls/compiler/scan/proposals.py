"""What the sources of a scan have in common."""

import textwrap
from collections.abc import Callable

from lore_ls.sessions.transcripts.cleanup import cut_unscrubbed, sanitise
from lore_ls.text.hashes import hash_repr

OnStep = Callable[[str, int, int], object]
"""A progress callback, which gets the stage, and how many of its steps are done and how many there are."""

STAGES = {
    "history": "reading reverts",
    "comments": "reading comments",
    "documents": "reading documents",
    "references": "checking references",
    "storing": "storing claims",
}
"""In order, each with the words for it."""

QUOTE_CHARACTERS = 600
_KEY_DIGITS = 10


def to_percent(stage: str, done: int, total: int) -> int:
    return int(100 * (list(STAGES).index(stage) + done / max(total, 1)) / len(STAGES))


def make_key(kind: str, *parts: object) -> str:
    """Returns a key for `Provenance.made_from`. Claims keep theirs for ever, so what one hashes must not change."""
    return f"{kind}:{hash_repr(parts, _KEY_DIGITS)}"


def to_quote(text: str, limit: int = QUOTE_CHARACTERS) -> str:
    """Returns the text as it may be stored: scrubbed, on one line, and no longer than the limit."""
    words = " ".join(sanitise(cut_unscrubbed(text, 4 * limit)).split())
    return textwrap.shorten("".join(filter(str.isprintable, words)), limit, placeholder="…", break_on_hyphens=False)
