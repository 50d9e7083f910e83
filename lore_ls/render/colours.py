"""Terminal colours. The code that prints them strips them where there is no terminal."""

from functools import partial


def _paint(code: int, text: str) -> str:
    return f"\x1b[{code}m{text}\x1b[0m" if text else ""


bold = partial(_paint, 1)
dim = partial(_paint, 2)
red = partial(_paint, 31)
green = partial(_paint, 32)
yellow = partial(_paint, 33)
cyan = partial(_paint, 36)
