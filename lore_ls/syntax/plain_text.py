"""Splits text into statements, tokens and words without a parse tree, so the result does not depend on any grammar."""

import re
from collections.abc import Iterator
from functools import cache

from lore_ls.syntax.comments import line_comment_pattern
from lore_ls.syntax.languages import Language
from lore_ls.syntax.source import Source
from lore_ls.syntax.tokens import CLOSE, OPEN, Quoting
from lore_ls.text.lines import measure_indent

# How far a statement is followed. More would cover longer blocks, but cost more after an unclosed bracket.
MAX_STATEMENT_LINES = 400
# The rest of a longer line counts as one token, which bounds the cost of a minified file.
MAX_SPLIT_CHARACTERS = 5_000

_BRACKETS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_TOKEN = r"""((?<!\\)"(?:\\.|[^"\\])*"|(?<![\w\\])'(?:\\.|[^'\\])*'|\w+|[^\s;])"""
# List markers and quotation marks, which formatters renumber and repeat on each line.
_LINE_MARKERS = re.compile(r"(?:\s|>(?!=)|\+\s|\d+[.)]\s)*")
_WORD = re.compile(r"(?<![^\s(])-\d+|[^\W_]+|(?<![-=<>!+])(?:[=!]==|[<>=!]=|[<>+=])(?![=<>!+])")


def extract_words(line: str) -> list[str]:
    """Returns a line's words, signs and comparisons, without markup, comment markers or other punctuation."""
    markers = _LINE_MARKERS.match(line)
    return _WORD.findall(line, markers.end() if markers else 0, MAX_SPLIT_CHARACTERS) + _overflow_token(line)


def tokenize_statement(source: Source, first: int) -> tuple[list[str], int]:
    """Returns the tokens and last line of the statement at `first`, with its continuation and indented lines."""
    found: list[str] = []
    indents, depth, last, continued = [measure_indent(source.line(first))], 0, first, True
    for number in range(first, min(first + MAX_STATEMENT_LINES, len(source.lines) + 1)):
        if not (tokens := _tokenize_line(source, number)):
            continue
        if not depth and not continued and tokens[0] != "{":
            indent = measure_indent(source.line(number))
            if indent <= indents[0]:
                break
            while indent < indents[-1]:
                indents.pop()
                found.append(CLOSE)
            if indent > indents[-1]:
                indents.append(indent)
                found.append(OPEN)
        continued = tokens[-1] == "\\"
        for token in tokens[:-1] if continued else tokens:
            step = _BRACKETS.get(token, 0)
            if step < 0 and found[-1:] == [","]:
                found.pop()
            depth = max(0, depth + step)
            found.append(token)
        last = number
    return found[:-1] if found[-1:] == [","] else found, last


def tokenize_enclosing(source: Source, line: int) -> Iterator[list[str]]:
    """Yields the tokens of the statement that starts at `line`, then those of each enclosing statement."""
    yield tokenize_statement(source, line)[0]
    # A closing bracket is level with the line that opened it.
    indent = measure_indent(source.line(line)) + source.line(line).lstrip().startswith((")", "]", "}"))
    for number in range(line - 1, max(0, line - MAX_STATEMENT_LINES), -1):
        if indent == 0:
            return
        if measure_indent(source.line(number)) < indent and _tokenize_line(source, number):
            indent = measure_indent(source.line(number))
            tokens, last = tokenize_statement(source, number)
            if last >= line:
                yield tokens


def _tokenize_line(source: Source, number: int) -> list[str]:
    line = source.line(number)
    # The comment markers of embedded code mean nothing in the text around it.
    tokens = _token_pattern(None if source.embedded else source.language).findall(line, 0, MAX_SPLIT_CHARACTERS)
    split = [_normalize_string(token) if len(token) > 1 and token[0] in "'\"" else token for token in tokens if token]
    return split + _overflow_token(line)


def _overflow_token(line: str) -> list[str]:
    return [rest] if (rest := line[MAX_SPLIT_CHARACTERS:].strip()) else []


def _normalize_string(string: str) -> str:
    return '"' + Quoting(string, ()).normalize(string[1:-1])


@cache
def _token_pattern(language: Language | None) -> re.Pattern[str]:
    # In an unknown language a marker after code may be an operator, so only `#` and `//` between spaces count there.
    after_code = line_comment_pattern(language) if language else r"(?:#|//)\s"
    return re.compile(rf"^\s*(?:{line_comment_pattern(language)}).*|\s(?:{after_code}).*|{_TOKEN}")
