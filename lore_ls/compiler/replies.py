"""What the clients of GitHub and of the models share for handling replies."""

from typing import Any

from lore_ls.text.scrub import scrub

_LONGEST = 300

Json = dict[str, Any]


def format_error(text: str) -> str:
    """Returns another program's error text as one short, scrubbed line that is safe for a terminal or a log."""
    line = " ".join("".join(letter if letter.isprintable() else " " for letter in scrub(text)).split())
    return line if len(line) <= _LONGEST else line[:_LONGEST] + "…"
