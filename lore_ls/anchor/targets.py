"""Finds the line that a caller names by number, symbol or snippet. An error lists the nearest alternatives."""

from collections.abc import Iterable

from lore_ls.anchor.line_table import MAX_LINE_CHARACTERS, to_key
from lore_ls.anchor.ranges import find_noted_lines
from lore_ls.errors import LoreError
from lore_ls.syntax.outline import Symbol, prefer_definitions
from lore_ls.syntax.source import Source
from lore_ls.text.place import Place

_SUGGESTIONS = 3
_LISTED = 8
_SHOWN_CHARACTERS = 80


def find_line(source: Source, line: int | None, symbol: str | None, snippet: str | None) -> int:
    """Returns the line that all the given arguments agree on; one is enough. A snippet overrules a stale number."""
    symbols = find_symbols(source, symbol) if symbol else []
    if snippet and snippet.strip():
        line = _find_snippet(source, snippet, line, symbols)
    if line is None:
        return _pick_declaration(source, symbol or "", prefer_definitions(symbols or find_symbols(source, "")))
    _require_line(source, line)
    if not source.line(line).strip():
        nearest = _suggest(source, _find_nearest_text(source, line))
        raise LoreError(f"line {line} of {source.path} is blank; note a line with text on it{nearest}")
    if symbols and not _is_inside(line, symbols):
        spans = ", ".join(f"{found.start}-{found.end}" for found in symbols[:_LISTED])
        raise LoreError(f"line {line} of {source.path} is not in {symbol} (lines {spans}); give only one of the two")
    return line


def find_range(source: Source, first: int, last: int) -> tuple[int, int]:
    """Checks a range of lines, and returns it without any blank lines at its ends."""
    count, named = len(source.lines), f"the range {first}-{last}"
    if min(first, last) < 1:
        raise LoreError(f"{named} names line {min(first, last)}, but lines count from 1; {source.path} has 1-{count}")
    if min(first, last) > count:
        raise LoreError(f"{named} lies past the end of {source.path}; choose from its lines 1-{count}")
    if last < first:
        raise LoreError(f"{named} ends before it starts; write it as {last}-{min(first, count)}")
    if last > count:
        raise LoreError(f"{named} goes past the end of {source.path}; end it by line {count}")
    filled = [number for number in range(first, last + 1) if source.line(number).strip()]
    if not filled:
        nearest = _suggest(source, _find_nearest_text(source, (first + last) / 2))
        raise LoreError(f"lines {first}-{last} of {source.path} are blank; note lines with text on them{nearest}")
    return filled[0], filled[-1]


def find_symbols(source: Source, name: str) -> list[Symbol]:
    dotted = name.strip().removesuffix("()").replace("::", ".")
    found = source.outline.find(name) or source.outline.find(dotted) or source.outline.find(dotted.replace("#", "."))
    if found:
        return found
    symbols = source.outline.symbols
    why = f" (it {source.embedded.obstacle})" if source.embedded and source.embedded.obstacle else ""
    if not symbols:
        raise LoreError(
            f"{source.path} has no symbols that lore-ls can see{why}, so no {name!r}; give a line or a snippet"
        )
    from rapidfuzz import process  # slow to import, and only a refusal needs it

    closest = process.extract(dotted, [one.qualified for one in symbols], processor=str.lower, limit=_SUGGESTIONS)
    names = ", ".join(f"{symbols[index].qualified} (line {symbols[index].line})" for _, _, index in closest)
    raise LoreError(f"{source.path} has no symbol {name!r}{why}; the nearest are {names}")


def find_line_ranges(source: Source, symbol: str | None, line: int | None) -> list[tuple[int, int]]:
    """Returns the first and last lines of the symbol, and of the function that holds the line."""
    spans = [(found.start, found.end) for found in find_symbols(source, symbol)] if symbol else []
    if line is None:
        return spans
    _require_line(source, line)
    around = source.outline.symbol_at(line)
    return [*spans, (around.start, around.end) if around and around.kind == "function" else (line, line)]


def touches_ranges(source: Source, place: Place, spans: list[tuple[int, int]]) -> bool:
    """Whether a note at the place covers any of the spans. A note that is on no line of this file always does."""
    if place.path != source.path or place.line is None:
        return True
    first, last = find_noted_lines(source, place)
    return any(first <= end and start <= last for start, end in spans)


def _require_line(source: Source, line: int) -> None:
    count = len(source.lines)
    if not 1 <= line <= count:
        filled = [number for number, text in enumerate(source.lines, 1) if text.strip()]
        nearest = filled[:_SUGGESTIONS] if line < 1 else filled[-_SUGGESTIONS:]
        raise LoreError(f"{source.path} has no line {line}; its lines are 1 to {count}{_suggest(source, nearest)}")


def _find_nearest_text(source: Source, line: float) -> list[int]:
    filled = (number for number, text in enumerate(source.lines, 1) if text.strip())
    return sorted(filled, key=lambda number: abs(number - line - 0.25))[:_SUGGESTIONS]


def _pick_declaration(source: Source, name: str, symbols: list[Symbol]) -> int:
    # A type and its `impl` blocks, or a class that is reopened, are one thing, and its first declaration stands for it.
    if len({(one.qualified, one.kind) for one in symbols}) == 1 and (len(symbols) == 1 or symbols[0].kind == "class"):
        return symbols[0].line
    if len({one.qualified for one in symbols}) == 1:
        choices = _suggest(source, (one.line for one in symbols), "They are")
        raise LoreError(f"{source.path} has {len(symbols)} symbols called {name!r}; give the line of one{choices}")
    choices = ", ".join(f"{one.qualified} (line {one.line})" for one in symbols[:_LISTED])
    raise LoreError(f"{source.path} has {len(symbols)} symbols called {name!r}; give the full name or line: {choices}")


def _find_snippet(source: Source, snippet: str, line: int | None, symbols: list[Symbol]) -> int:
    wanted, *following = (to_key(part.strip()[:MAX_LINE_CHARACTERS]) for part in snippet.split("\n") if part.strip())
    keys = {number: to_key(text.strip()) for number, text in enumerate(source.lines, 1) if text.strip()}
    if line is not None and wanted in keys.get(line, ""):
        return line
    if symbols:
        keys = {number: key for number, key in keys.items() if _is_inside(number, symbols)}
    found = [number for number, key in keys.items() if key == wanted]
    found = found or [number for number, key in keys.items() if wanted in key]
    if len(found) > 1 and following:
        rest = "".join(following)
        after = {number: to_key("".join(source.lines[number : number + 2 * len(following)])) for number in found}
        found = [number for number in found if after[number].startswith(rest)] or found
    if len(found) == 1:
        return found[0]
    where = f"{symbols[0].qualified} in {source.path}" if symbols else source.path
    if found:
        raise LoreError(f"the snippet stands {len(found)} times in {where}; give its line{_suggest(source, found)}")
    from rapidfuzz import fuzz, process

    closest = [number for _, _, number in process.extract(wanted, keys, scorer=fuzz.ratio, limit=_SUGGESTIONS)]
    raise LoreError(f"the snippet is not in {where}; quote a line as it is now{_suggest(source, closest)}")


def _is_inside(line: int, symbols: list[Symbol]) -> bool:
    return any(symbol.start <= line <= symbol.end for symbol in symbols)


def _suggest(source: Source, lines: Iterable[int], heading: str = "The nearest") -> str:
    rows = [f"\n  line {number}: {source.line(number).strip()[:_SHOWN_CHARACTERS]}" for number in lines][:_LISTED]
    return f". {heading}:{''.join(rows)}" if rows else ""
