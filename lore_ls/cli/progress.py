"""A progress bar for work whose length is known only once it has begun."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import click

from lore_ls.cli.terminal import is_terminal


@contextmanager
def progress_bar(label: str = "") -> Iterator[Callable[[int, int], None]]:
    """Yields a callback that draws a bar once its length is known, and only in a terminal."""
    with ExitStack() as stack:
        bar = None

        def advance(done: int, total: int) -> None:
            nonlocal bar
            if bar is None and total and is_terminal(sys.stderr):
                bar = stack.enter_context(click.progressbar(length=total, label=label, show_pos=True, file=sys.stderr))
            if bar:
                bar.update(done - bar.pos)

        yield advance
