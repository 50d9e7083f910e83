"""The key and the quotes of a proposed claim, which all sources make alike."""

import textwrap

from lore_ls.sessions.transcripts.cleanup import cut_unscrubbed, sanitise
from lore_ls.text.hashes import hash_repr

QUOTE_CHARACTERS = 600
_KEY_DIGITS = 10


def make_key(kind: str, *parts: object) -> str:
    """Returns a key for `Provenance.made_from`. Claims keep theirs for ever, so what one hashes must not change."""
    return f"{kind}:{hash_repr(parts, _KEY_DIGITS)}"


def to_quote(text: str, limit: int = QUOTE_CHARACTERS) -> str:
    """Returns the text as it may be stored: scrubbed, on one line, and no longer than the limit."""
    words = " ".join(sanitise(cut_unscrubbed(text, 4 * limit)).split())
    return textwrap.shorten("".join(filter(str.isprintable, words)), limit, placeholder="…", break_on_hyphens=False)
