"""Loads in advance what the first read after an edit needs. Loading it takes far longer than that read."""

import gc
from collections.abc import Iterator
from importlib import import_module

_MODULES = ("index.placer", "index.explanation", "anchor.meaning", "notes.reader", "search.tables")
_QUERIES = ("symbols", "references", "context", "meaning")


def warm_up(path: str) -> Iterator[None]:
    """Loads the resolver, and the grammar and queries of the file's language. Yields after each step."""
    from lore_ls.syntax.comments import comment_query
    from lore_ls.syntax.languages import language_for

    for module in _MODULES:
        import_module(f"lore_ls.{module}")
        yield
    if language := language_for(path):
        for name in _QUERIES:
            language.query(name)
            yield
        comment_query(language)
        yield
    # What was loaded lives for good, and the first collection would otherwise go through all of it.
    gc.collect(1)
