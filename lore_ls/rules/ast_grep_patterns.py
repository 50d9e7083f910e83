"""Makes an ast-grep pattern mean what it says in a language, or tells that it is not code there.

ast-grep parses a pattern as a whole file and accepts any result, so it takes Go's `fmt.Println($A)` for a conversion
and `f(` for a pattern that nothing matches. Here the pattern is tried on itself: its metavariables are filled in, and
it is put in each of a few surroundings. Where that parses but the pattern misses it, the surroundings are its context.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from ast_grep_py import SgNode, SgRoot

from lore_ls.rules.ast_grep_keys import Json

METAVARIABLE = re.compile(r"\$\$\$(?:[A-Z_][A-Z_\d]*)?|\$\$?[A-Z_][A-Z_\d]*")

_REST_OF_LIST = re.compile(r"(?<=[(\[{])\s*\$\$\$\w*\s*,|,\s*\$\$\$\w*")
# Each doubles the patterns to search for.
_MAX_OPTIONAL_PARTS = 3

_HOLE = "…"
_METHOD = ("class T { void t() { …; } }", "class T { void t() { … } }", "class T { … }", "class T { … void t() {} }")
_FUNCTION = ("void t() { …; }", "void t() { … }", "void t() { t(…); }")
_SCRIPT = ("class T { … }", "t({ … })", "try {} …")
_SURROUNDINGS = {
    "python": ("t(…)", "t({…})", "try: t\n…", "…\ndef t(): t"),
    "javascript": (*_SCRIPT, "<t … />"),
    "typescript": (*_SCRIPT, "let t: …"),
    "tsx": (*_SCRIPT, "let t: …", "<t … />"),
    "go": ("func t() {\n…\n}", "var t = T{…}"),
    "rust": ("fn t() { …; }", "type T = …;", "fn t() { match t { … } }"),
    "c": _FUNCTION,
    "cpp": _FUNCTION,
    "java": (*_METHOD, "class T { void t() { try {} … } }"),
    "csharp": (*_METHOD, "class T { void t() { try {} … } }"),
    "dart": _FUNCTION,
    "zig": ("fn t() void { …; }", "fn t() void { … }"),
    "solidity": ("contract T { function t() { …; } }", "contract T { … }"),
    "php": ("<?php …", "<?php …;", "<?php class T { … }"),
    "ruby": ("t(…)", "begin\n…\nend"),
    "lua": ("t = …",),
    "haskell": ("t = …",),
    "hcl": ("t = …",),
    "css": ("t { … }", "t { …; }", "t { t: …; }"),
    "json": ("{…}",),
}
# A pattern for several statements would match only a block that starts with them.
_STATEMENTS = re.compile("block$|statement_list|statements|body")
# Any text parses in these. Unless the rule names its language, a pattern must look like theirs.
_SHAPES = {"yaml": r"""[\w$"'./-]+:(?:\s|$)|- """, "html": r"<\w"}


def surround(code: str, language: str) -> Iterator[tuple[str, int]]:
    """Yields the code alone and in each of the language's surroundings, with the offset at which it starts."""
    for frame in (_HOLE, *_SURROUNDINGS.get(language, ())):
        yield frame.replace(_HOLE, code) + "\n", frame.index(_HOLE)


def looks_like(pattern: str, language: str) -> bool:
    return bool(re.match(_SHAPES.get(language, ""), pattern))


def list_variants(pattern: str) -> list[str]:
    """Returns the pattern, and it without each `$$$` of a list: ast-grep wants the comma even beside no items."""
    variants = [pattern]
    for part in reversed(list(_REST_OF_LIST.finditer(pattern))[:_MAX_OPTIONAL_PARTS]):
        variants += [one[: part.start()] + one[part.end() :] for one in variants]
    return variants


@lru_cache(maxsize=4096)
def list_readings(pattern: str, language: str) -> list[str | Json]:
    """Returns ast-grep patterns that between them match this code wherever it stands, or none if it is not code."""
    readings: list[str | Json] = []
    for sample in _fill_in(pattern):
        for (text, start), (context, _) in zip(surround(sample, language), surround(pattern, language), strict=True):
            root, span = SgRoot(text, language).root(), (start, start + len(sample))
            if not _is_sound(root) or any(_finds(root, reading, span) for reading in readings):
                continue
            candidates: list[str | Json] = [pattern]
            candidates += ({"context": context, "selector": kind} for kind in _list_kinds_at(root, span))
            if reading := next((one for one in candidates if _finds(root, one, span)), None):
                readings.append(reading)
        if readings:
            break
    return readings


def is_code(context: str, language: str) -> bool:
    return any(_is_sound(SgRoot(f"{sample}\n", language).root()) for sample in _fill_in(context))


def _fill_in(pattern: str) -> list[str]:
    """Returns the pattern with something for each metavariable, in several ways, as not every place takes a name."""

    def fill(one: str, many: str, module: str) -> str:
        def choose(found: re.Match[str]) -> str:
            before, after = pattern[: found.start()].rstrip(), pattern[found.end() :].lstrip()
            if found[0].startswith("$$$"):
                return one if before.endswith(",") or after.startswith(",") else many
            # A module's name is a string in JavaScript and Go.
            return module if before.endswith(("from", "import")) and not after.strip(";") else one

        return METAVARIABLE.sub(choose, pattern)

    ways = [("x", "x", "x"), ("x", "", "x"), ("X", "", "X"), ("x", "x", '"x"'), ("$x", "", "$x"), ('"x"', "", '"x"')]
    return list(dict.fromkeys(fill(*way) for way in ways))


def _is_sound(root: SgNode) -> bool:
    pending = [root]
    while pending:
        node = pending.pop()
        # A token that the parser made up has no text.
        if node.kind() == "ERROR" or (node.is_leaf() and not node.text() and not node.is_named()):
            return False
        pending += node.children()
    return True


def _list_kinds_at(root: SgNode, span: tuple[int, int]) -> list[str]:
    """Returns the kinds of the nodes that are this span, the innermost first."""
    kinds: list[str] = []
    node: SgNode | None = root
    while node:
        if node is not root and node.is_named() and _covers(node, span) and not _STATEMENTS.search(node.kind()):
            kinds.insert(0, node.kind())
        inner = (one for one in node.children() if one.range().start.index <= span[0] < one.range().end.index)
        node = next(inner, None)
    return kinds


def _finds(root: SgNode, reading: str | Json, span: tuple[int, int]) -> bool:
    config: Json = {"rule": {"pattern": reading}}
    with suppress(RuntimeError):
        return any(_covers(node, span) for node in root.find_all(config))  # type: ignore[call-overload]
    return False


def _covers(node: SgNode, span: tuple[int, int]) -> bool:
    start = node.range().start.index
    return start == span[0] and span[1] - start in (len(node.text().rstrip()), len(node.text().rstrip("; \n")))
