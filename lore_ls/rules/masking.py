"""Paints over what is not code in a file, so that a plain search of the result finds only code.

A mask has the length and the whitespace of the file's text. A comment becomes spaces and a string becomes `TEXT`, but
for its opening quote, which becomes `QUOTE`, and the code that is interpolated in it.
"""

import re
from functools import cache

from tree_sitter import Query, QueryCursor, Tree

from lore_ls.rules.dialects import MARKUP, Dialect
from lore_ls.rules.model import RuleError
from lore_ls.syntax.languages import Language
from lore_ls.syntax.parser import MAX_STEPS, MAX_TREE_DEPTH
from lore_ls.syntax.roles import named_types, roles_of
from lore_ls.syntax.source import MAX_PARSED_BYTES, Source

TEXT = "\x01"
QUOTE = "\x02"
DASH = "\x03"
"""A dash within the name of an attribute, in a language where it is otherwise a minus."""

# Fingerprints keep these whole or reflow them, so the roles of `syntax` do not list them as strings.
_MORE_STRINGS = (
    "string raw_string ansi_c_string heredoc_body nowdoc_body char char_literal character character_literal"
    " rune_literal regex regex_literal sigil charlist string_array string_lit quoted_template heredoc_template"
    " interpolated_string multiline_string template_literal_type quoted_key jsx_text xml_text text string_content"
    " string_fragment"
)
_MORE_INTERPOLATIONS = (
    "command_substitution expansion simple_expansion arithmetic_expansion template_interpolation template_if_intro"
    " template_for_start template_type"
)
_SHEBANGS = "hash_bang_line shebang shebang_line shebang_directive"

_OPENING = re.compile(rb"""[\w@$]{0,3}#*["'`]""")
_INTERPOLATION = rb"\$\{[^{}]*\}|\$\([^()]*\)|\$[A-Za-z_]\w*"
_ATTRIBUTE_WITH_CODE = r"""(?<!\S)(?:[@:#]|v-|on)[\w.:\[\]-]*+="(?P<code>[^"]*+)\""""
_INNER_DASH = re.compile(rb"(?<=\w)-(?=\w)")


def _make_paint(color: str, kept: bytes) -> bytes:
    """Returns a table for `translate`. Later bytes of a character become invalid UTF-8, which decoding then drops."""
    return bytes(byte if byte in kept else 0xFF if 0x80 <= byte < 0xC0 else ord(color) for byte in range(256))


BLANK = _make_paint(" ", b"\n\t")
_AS_TEXT = _make_paint(TEXT, b"\n\t ")


def build_mask(source: Source, dialect: Dialect) -> str:
    mask = bytearray(source.data)
    if dialect.uses_tree and source.language and source.language.grammar:
        _paint_by_tree(mask, source, source.language, dialect)
    elif not source.embedded:
        _paint_by_marks(mask, 0, len(mask), dialect)
    for start, end in list_outside_code(source):
        if is_notebook(source):
            mask[start:end] = mask[start:end].translate(_AS_TEXT)
        else:
            _paint_by_marks(mask, start, end, MARKUP)
            _paint_dashes(mask, start, end)
    return mask.decode(errors="ignore").replace("\\\n", " \n")


def is_notebook(source: Source) -> bool:
    return source.path.lower().endswith(".ipynb")


def list_outside_code(source: Source) -> list[tuple[int, int]]:
    """Returns the byte ranges of a component or notebook that its grammar does not read."""
    if not source.embedded:
        return []
    edges = [0, *(edge for span in source.embedded.spans for edge in span), len(source.data)]
    return list(zip(edges[::2], edges[1::2], strict=True))


def require_tree(source: Source) -> Tree:
    """Returns the tree of a file that has a grammar, or raises a `RuleError` that names the limit it is past."""
    require_size(source)
    if source.tree is None:
        limit = f"{MAX_TREE_DEPTH:,} levels of nesting or {MAX_STEPS:,} steps"
        raise _make_limit_error(source, f"is too deep or intricate to parse (the limit is {limit})")
    return source.tree


def require_size(source: Source) -> None:
    if len(source.data) > MAX_PARSED_BYTES:
        raise _make_limit_error(source, f"is too large to parse (the limit is {MAX_PARSED_BYTES:,} bytes)")


def _make_limit_error(source: Source, problem: str) -> RuleError:
    return RuleError(f"{source.path} {problem}; leave it out of the note's places, or use a /regex/")


def _paint_by_tree(mask: bytearray, source: Source, language: Language, dialect: Dialect) -> None:
    data, captures = source.data, QueryCursor(_compile_query(language)).captures(require_tree(source).root_node)
    parts = [(node.start_byte, -node.end_byte, role) for role, nodes in captures.items() for node in nodes]
    loose: list[tuple[int, int]] = []
    # An outer part comes before those inside it, which paint over it.
    for start, negated_end, role in sorted(parts):
        end = -negated_end
        if role == "comment":
            mask[start:end] = data[start:end].translate(BLANK)
        elif role == "interpolation":
            mask[start:end] = data[start:end]
        elif role == "attribute":
            _paint_dashes(mask, start, end)
        elif role == "loose":
            if not loose or start >= loose[-1][1]:
                loose.append((start, end))
        elif mask[start:end] == data[start:end]:
            _paint_string(mask, start, end)
    for start, end in loose:
        _paint_by_marks(mask, start, end, dialect)


@cache
def _compile_query(language: Language) -> Query:
    roles, known = roles_of(language), named_types(language)
    types = {
        "comment": {*roles.comments, *_SHEBANGS.split()},
        "string": {*roles.strings, *_MORE_STRINGS.split()},
        "interpolation": {*roles.interpolations, *_MORE_INTERPOLATIONS.split()},
        "loose": roles.retokenized,
    }
    patterns = [f"({name}) @{role}" for role, names in types.items() for name in sorted(known & names)]
    if "jsx_attribute" in known:
        patterns.append("(jsx_attribute (property_identifier) @attribute)")
    assert language.grammar
    return Query(language.grammar, " ".join([*patterns, "(ERROR) @loose"]))


def _paint_by_marks(mask: bytearray, start: int, end: int, dialect: Dialect) -> None:
    """Paints text that has no tree, such as a C macro's body, by its quotes and comment marks."""
    for part in _compile_marks(dialect).finditer(bytes(mask[start:end])):
        left, right = start + part.start(), start + part.end()
        if part.lastgroup == "comment":
            mask[left:right] = part[0].translate(BLANK)
        elif part.lastgroup == "code":
            _paint_by_marks(mask, start + part.start("code"), right - 1, dialect)
        else:
            _paint_string(mask, left, right)
            pattern = _INTERPOLATION + (rb"|\{[^{}]*\}" if dialect.is_markup else b"")
            for code in re.finditer(pattern, part[0]) if part[0].startswith(b'"') else ():
                mask[left + code.start() : left + code.end()] = code[0]


@cache
def _compile_marks(dialect: Dialect) -> re.Pattern[bytes]:
    forms = [f"(?P<comment>{dialect.comment})"]
    if dialect.is_markup:
        forms.append(_ATTRIBUTE_WITH_CODE)
    if dialect.quotes == "'":
        forms.append(r"'[^']*+'")
    elif dialect.quotes:
        forms += [r'""".*?"""', r"'''.*?'''", r'(?<!\\)"(?:\\.|[^"\\\n])*+"', r"(?<![\w\\])'(?:\\.|[^'\\\n])*+'(?!\w)"]
    return re.compile("|".join(forms).encode(), re.DOTALL)


def _paint_string(mask: bytearray, start: int, end: int) -> None:
    text = mask[start:end]
    mask[start:end] = text.translate(_AS_TEXT)
    if opening := _OPENING.match(text):
        mask[start + opening.end() - 1] = ord(QUOTE)


def _paint_dashes(mask: bytearray, start: int, end: int) -> None:
    mask[start:end] = _INNER_DASH.sub(DASH.encode(), mask[start:end])
