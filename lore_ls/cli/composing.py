"""Getting a note's text from its author: through their editor, or from stdin."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from lore_ls.cli.terminal import warn
from lore_ls.errors import LoreError
from lore_ls.text.encoding import decode_source
from lore_ls.text.lines import with_newlines


def piped_text() -> str:
    return _text(sys.stdin.buffer.read() if sys.stdin else b"", "the input")


@contextmanager
def edited(title: str, body: str = "") -> Iterator[tuple[str, str]]:
    """The title and body as the author left them. Their file outlives a block that fails."""
    start = f"# {title}\n\n{body}".encode(errors="replace")
    handle, name = tempfile.mkstemp(prefix="lore-note-", suffix=".md")
    with os.fdopen(handle, "wb") as opened:
        opened.write(start)
    file = Path(name)
    try:
        click.edit(filename=name)
        text = _text(file.read_bytes(), name).strip()
        if not text:
            raise LoreError("the text is empty, so no note was written")
        heading, _, rest = text.partition("\n")
        yield (heading[2:], rest) if heading.startswith("# ") else (title, text)
    except BaseException:
        if file.exists() and file.read_bytes().strip() not in (b"", start.strip()):
            warn(f"lore-ls: your text is kept in {file}")
        else:
            file.unlink(missing_ok=True)
        raise
    file.unlink()


def _text(data: bytes, source: str) -> str:
    text = decode_source(data)
    if text is None:
        raise LoreError(f"{source} is binary; give text")
    return with_newlines(text)
