"""Tells a copy of the noted code from the code itself, once the original has been edited.

The copy is then more like the old text than the original is, so no score can tell them apart. What does is that the
original is still there, and makes no use of the copy.
"""

import re

from lore_ls.anchor.line_profile import LineProfile
from lore_ls.anchor.line_table import get_table, to_key
from lore_ls.anchor.words import estimate_overlap, hash_words
from lore_ls.syntax.outline import Symbol, prefer_definitions
from lore_ls.syntax.source import Source

# The share of its words that a copy of a function has in common with the old one. Lower takes in more of the blocks
# that were moved out of a function for good.
_COPIED_BODY = 0.8
# The share of a file's lines that its copy has too. A file that was split has next to none in common with its parts.
_COPIED_LINES = 0.6
# Fewer shared lines may be the imports and the boilerplate of any two files.
_FEWEST_COPIED_LINES = 3


def is_copied_file(home: Source | None, other: Source, earlier: Source | None) -> bool:
    """Whether `other`, whose old version is `earlier`, has gained most of the lines that the note's file still has."""
    if home is None:
        return False
    ours, theirs = _collect_keys(home), _collect_keys(other)
    shared = (ours & theirs) - (_collect_keys(earlier) if earlier else set())
    # Two files that have always been alike are still told apart by what they declare.
    names = [{symbol.qualified for symbol in source.outline.symbols} for source in (home, other)]
    has_same_names = len(names[0] & names[1]) >= _COPIED_LINES * len(names[0])
    return has_same_names and len(shared) >= max(_FEWEST_COPIED_LINES, _COPIED_LINES * len(ours))


def find_original(noted: LineProfile, old: Source | None, home: Source | None) -> Symbol | None:
    """Returns the function or class that held the noted line, if the note's file still has it and no namesake."""
    found = prefer_definitions(home.outline.find_exact(noted.scope or "")) if home else []
    had_namesakes = old and len(prefer_definitions(old.outline.find_exact(noted.scope or ""))) > 1
    is_original = len(found) == 1 and found[0].kind != "section" and not found[0].prototype and not had_namesakes
    return found[0] if is_original else None


def is_copied_symbol(noted: LineProfile, home: Source, original: Symbol, source: Source, symbol: Symbol) -> bool:
    """Whether `symbol` is what the original was. If the original names it, the code was extracted and not copied."""
    if source is home and symbol.start <= original.end and original.start <= symbol.end:
        return False
    name, body = hash_words(symbol.name), get_table(source, noted.is_words).words_in(symbol)
    if estimate_overlap(noted.body, body, noted.sample_size, name + hash_words(original.name)) < _COPIED_BODY:
        return False
    own = get_table(home, noted.is_words).words_in(original)
    aliases = re.findall(rf"\b{re.escape(symbol.name)}\s+as\s+(\w+)", home.text)
    # A copy under the same name has that name in it as often as the original had.
    allowed = body.count(name) if symbol.name == original.name else 0
    return own.count(name) <= allowed and not any(hash_words(alias) in own for alias in aliases)


def has_other_signature(home: Source, original: Symbol, source: Source, symbol: Symbol) -> bool:
    """Whether two namesakes may always have been two, as overloads or a getter and its setter are."""
    headers = (one.lines[found.start - 1 : found.line] for one, found in ((home, original), (source, symbol)))
    return symbol.name == original.name and len({to_key("".join(header)) for header in headers}) > 1


def _collect_keys(source: Source) -> set[str]:
    """Returns the distinct lines, but for those of a character or two, such as a brace."""
    return {key for key in get_table(source, with_comments=False).counts if len(key) > 2}
