"""What another program said of its failure, made fit for a terminal or a log."""

from lore_ls.text.scrub import scrub

_LONGEST = 300


def one_line(text: str) -> str:
    line = " ".join("".join(letter if letter.isprintable() else " " for letter in scrub(text)).split())
    return line if len(line) <= _LONGEST else line[:_LONGEST] + "…"
