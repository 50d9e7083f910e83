"""Printing to a terminal or a pipe, and reading text from stdin or the user's editor."""

import dataclasses
import errno
import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import click

from lore_ls.errors import LoreError, cause_and_fix
from lore_ls.text.encoding import EncodingError, decode_document, decode_source
from lore_ls.text.lines import normalize_newlines


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def is_interactive() -> bool:
    """Whether stdin and stdout are both a terminal, so that a person can be asked."""
    return is_terminal(sys.stdin) and is_terminal(sys.stdout)


def echo(*lines: str) -> None:
    if lines:
        _write("\n".join(lines), sys.stdout)


def warn(*lines: str) -> None:
    if lines:
        _write("\n".join(lines), sys.stderr)


def echo_json(value: object) -> None:
    """Prints JSON in ASCII, which survives any console. Dataclasses become objects."""
    echo(json.dumps(value, indent=2, default=dataclasses.asdict))


def echo_result(as_json: bool, value: object, lines: Iterable[str]) -> None:
    """Prints the value if --json was given, else the lines."""
    if as_json:
        echo_json(value)
    else:
        echo(*lines)


def echo_error(error: Exception | str) -> None:
    from lore_ls.render.common import strip_controls  # `--help` needs none of the records that it imports

    message = str(error)
    if isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {cause_and_fix(error)}" if error.filename else cause_and_fix(error)
    warn(f"lore-ls: {strip_controls(message)}")


def read_stdin() -> str:
    return _decode(sys.stdin.buffer.read() if sys.stdin else b"", "the input")


@contextmanager
def edit_text(title: str, body: str = "") -> Iterator[tuple[str, str]]:
    """Opens the user's editor and yields the new title and body. If the block fails, their file is kept."""
    import tempfile  # slow to import, and few commands need it

    start = f"# {title}\n\n{body}".encode(errors="replace")
    handle, name = tempfile.mkstemp(prefix="lore-note-", suffix=".md")
    with os.fdopen(handle, "wb") as opened:
        opened.write(start)
    file = Path(name)
    try:
        _run_editor(name)
        text = _decode(file.read_bytes(), name).strip()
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


def _run_editor(file: str) -> None:
    if os.name != "nt":
        click.edit(filename=file)
        return
    import shlex
    import shutil
    import subprocess

    # Click would drop a path's backslashes, and find no batch file, which `code` is.
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "notepad"
    try:
        program, *options = [editor] if os.path.isfile(editor) else shlex.split(editor.replace("\\", "\\\\"))
        # A relative answer lies in the current folder, which may be a stranger's repository.
        found = shutil.which(program) or ""
        subprocess.run([found if os.path.isabs(found) else program, *options, file], check=True)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        raise LoreError(f"the editor `{editor}` failed, so nothing was written; check VISUAL and EDITOR") from error


def _decode(data: bytes, source: str) -> str:
    if decode_source(data) is None:
        raise LoreError(f"{source} is binary; give text")
    try:
        return normalize_newlines(decode_document(data).text)
    except EncodingError as error:
        raise LoreError(f"line {error.line} of {source} is not valid UTF-8; convert the text to UTF-8") from error


def _write(text: str, stream: TextIO) -> None:
    has_colour = is_terminal(stream) and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    try:
        click.echo(text, file=stream, color=has_colour)
    except OSError as error:
        # What is still buffered would fail again when Python exits, with a message of its own.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        # Windows reports a closed pipe as an invalid argument.
        if error.errno == errno.EINVAL:
            raise BrokenPipeError(errno.EPIPE, "the pipe is closed") from error
        raise
