"""Finds a run of tokens. The rule becomes regular expressions over the file's mask, with its literals between them."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from lore_ls.rules.dialects import Dialect
from lore_ls.rules.file_text import FileText
from lore_ls.rules.masking import DASH, QUOTE
from lore_ls.rules.model import OtherLanguageError, RuleError, Span

# `?.` and `<-` are left out: `.unwrap()` is in `f()?.unwrap()`, and `x<-1` may be a comparison.
_OPERATORS = (
    *("<<<", ">>>=", ">>>", "<<=", ">>=", "===", "!==", "<=>", "**=", "//=", "&&=", "||=", "??=", "..=", "..."),
    *("==", "!=", "<=", ">=", "&&", "||", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<", ">>"),
    *("->", "=>", "::", ":=", "**", "//", "??", "..", "=~", "!~", "~=", "|>"),
)
_OPENERS = ("(", "[", "{")
_CLOSERS = (")", "]", "}")
# A formatter that wraps what follows one of these may put it in parentheses.
_BEFORE_WRAPPING = frozenset({"import", "return", "=", "=>", "if", "elif", "while", "assert", "with", "in", "&&"})
_GAP = r"\s*+"
_ANY_QUOTE = r"""\\?["'`]"""
_ONLY_COMMENT = re.compile(r"(?:#(?:\s|$)|//|--\s)[^\n]*|/\*(?:(?!\*/).)*(?:\*/)?|<!--(?:(?!-->).)*(?:-->)?", re.DOTALL)
_STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")


class _Token(NamedTuple):
    kind: Literal["name", "mark", "closing angle", "literal"]
    text: str
    """For a literal, its content."""
    pattern: str = ""
    """For a literal, what matches it in the file's text."""


class _Step(NamedTuple):
    pattern: re.Pattern[str]
    is_literal: bool


class _Plan(NamedTuple):
    needles: list[str]
    """Pieces of text that a file with a match must hold, the longest first."""
    hint: re.Pattern[str]
    """A closer test that still needs no parse."""
    steps: list[_Step]
    is_one_statement: bool


def check_code(text: str) -> None:
    if not text.strip():
        raise RuleError("a rule is empty; write the code that it is about, or remove it")
    if _ONLY_COMMENT.fullmatch(text.strip()):
        raise RuleError(f"`{text}` is only a comment, and code never matches in one; write it as a /regex/")
    if "$$$" in text:
        raise RuleError(f'`{text}` has `$$$`, which is a wildcard only for ast-grep; write it as {{pattern: "..."}}')


def find_code(text: str, file: FileText) -> Iterator[Span]:
    plan = _make_plan(text, file.dialect)
    if plan is None:
        raise OtherLanguageError(f"`{text}` is only a comment in {file.source.path}; to find comments, use a /regex/")
    haystack = file.lowered if file.dialect.any_case else file.text
    for needle in plan.needles:
        if needle not in haystack:
            return
    if file.unread_cells and all(needle in file.unread_cells for needle in plan.needles):
        raise file.make_notebook_error()
    if not plan.hint.search(file.text):
        return
    first, position = plan.steps[0], 0
    while hit := first.pattern.search(file.text if first.is_literal else file.mask, position):
        end = _follow(plan.steps, file, hit.start())
        # `return self` is not a bare `return` and the next line's `self`.
        if end and plan.is_one_statement and file.crosses_statements((hit.start(), end)):
            end = None
        position = end or hit.start() + 1
        if end:
            yield hit.start(), end


def _follow(steps: list[_Step], file: FileText, position: int) -> int | None:
    """Returns the end of the match that starts here, if one does."""
    for pattern, is_literal in steps:
        found = pattern.match(file.text if is_literal else file.mask, position)
        if not found or (is_literal and file.mask[found.start("quote")] not in (QUOTE, found["quote"][0])):
            return None
        position = found.end()
    return position


@lru_cache(maxsize=4096)
def _make_plan(text: str, dialect: Dialect) -> _Plan | None:
    tokens = _split(text, dialect)
    # A comma before a closing bracket is optional, in the rule as in the file.
    tokens = [one for one, after in _pair(tokens) if not (one == ("mark", ",", "") and after and _is_closer(after))]
    if not tokens:
        return None
    flags, steps, code = re.IGNORECASE if dialect.any_case else re.NOFLAG, [], ""
    for number, token in enumerate(tokens):
        code += _write_gap(tokens[:number], token) if number else ""
        if token.kind == "literal":
            steps += [_Step(re.compile(code, flags), False)] if code else []
            steps.append(_Step(re.compile(token.pattern), True))
            code = ""
        elif token.text == "," and 0 < number == len(tokens) - 1:
            # `f(a,` asks for another argument. `retries=3,` was only copied with its comma.
            is_open = sum((one.text in _OPENERS) - (one.text in _CLOSERS) for one in tokens) > 0
            code += rf",(?!{_GAP}[)\]}}])" if is_open else r"(?:,|(?=[)\]}]))"
        else:
            code += _write_token(token, tokens[:number][-1:], tokens[number + 1 :][:1], dialect)
    steps += [_Step(re.compile(code, flags), False)] if code else []
    words = {word for token in tokens for word in re.findall(r"\w+", token.text)} or {tokens[0].text[:1].strip("\"'`")}
    needles = sorted((word.lower() if dialect.any_case else word for word in words), key=len, reverse=True)
    return _Plan(
        needles, re.compile(_write_hint(tokens, dialect), flags), steps, not re.search("[\n;:{}]", text.strip())
    )


def _split(text: str, dialect: Dialect) -> list[_Token]:
    if dialect.quotes and not re.search("[\"'`]", text):
        text = text.translate(_STRAIGHT_QUOTES)
    tokens: list[_Token] = []
    open_angles = 0
    for part in _compile_splitter(dialect).finditer(text.strip()):
        if part["quote"]:
            tokens.append(_read_literal(part))
        elif part["name"]:
            tokens.append(_Token("name", part[0]))
        elif mark := part["mark"]:
            is_attached = not part.string[part.start() - 1 : part.start()].isspace()
            if not mark.strip(">") and is_attached and open_angles >= len(mark):
                tokens += [_Token("closing angle", ">")] * len(mark)
                open_angles -= len(mark)
            else:
                tokens.append(_Token("mark", mark))
                open_angles += mark == "<"
    return tokens


@cache
def _compile_splitter(dialect: Dialect) -> re.Pattern[str]:
    # With lifetimes, an apostrophe opens a literal only if another closes it.
    apostrophe = r"'(?=(?:\\.|[^'\\])*+'(?!\w))" if dialect.has_lifetimes else "'"
    quote = f'"""|\'\'\'|["`]|{apostrophe}' if dialect.quotes else "(?!)"
    literal = (
        rf"(?P<prefix>(?i:[rbfu]{{1,2}})|\$@?|@\$?|)(?:(?<=r)#+)?(?P<quote>{quote})"
        r"(?P<content>(?:\\.|(?!(?P=quote)).)*+)(?P<closing>(?P=quote)#*)?"
    )
    name = rf"\d\w*(?:\.\d\w*)+|[\w{re.escape(dialect.name_marks)}]+{_write_ending(dialect, '(?:{})?')}"
    mark = "|".join(map(re.escape, _OPERATORS))
    return re.compile(rf"{dialect.comment}|\\\n|{literal}|(?P<name>{name})|(?P<mark>{mark}|\S)", re.DOTALL)


def _read_literal(part: re.Match[str]) -> _Token:
    """Returns a literal that matches in any quotes. One that the rule leaves open matches all that start with it."""
    # Only `f`, `b` and `$` change what a literal is.
    letters = set(part["prefix"].lower()) - set("ru@")
    needed = "".join(rf"(?=[\w$@]?(?i:{re.escape(letter)}))" for letter in sorted(letters))
    prefix = rf"(?:(?<!\w){needed}[A-Za-z$@]{{1,3}}8?){'' if letters else '?'}"
    pieces = re.findall(rf"{_ANY_QUOTE}|\\.|.", part["content"], re.DOTALL)
    content = "".join(_ANY_QUOTE if re.fullmatch(_ANY_QUOTE, piece) else re.escape(piece) for piece in pieces)
    closing = "(?P=quote)(?P=hashes)" if part["closing"] else ""
    pattern = f"{prefix}(?P<hashes>#{{0,9}})(?P<quote>(?>\"\"\"|'''|[\"'`])){content}{closing}"
    return _Token("literal", part["content"], pattern)


def _write_token(token: _Token, before: list[_Token], after: list[_Token], dialect: Dialect) -> str:
    """Returns a pattern for a token that is no part of a longer one. Its text comes first, which makes search quick."""
    text = re.escape(token.text)
    if token.kind == "closing angle":
        return text
    if token.kind == "name":
        left, right = (
            rf"[\w{re.escape(dialect.name_marks)}{'' if side and side[0].text == '-' else DASH}]"
            for side in (before, after)
        )
        whole = f"{text}(?<!{left}{text})(?!{right}){_write_ending(dialect, '(?!{})')}"
        return whole + (rf"(?<!\d\.{text})(?!\.\d)" if token.text[0].isdigit() else "")
    guards = [
        f"(?!(?<={re.escape(longer[: start + len(token.text)])}){re.escape(longer[start + len(token.text) :])})"
        for longer in _OPERATORS
        for start in range(len(longer))
        if longer != token.text and longer.startswith(token.text, start)
    ]
    return (f"[-{DASH}]" if token.text == "-" else text) + "".join(guards)


def _write_ending(dialect: Dialect, template: str) -> str:
    return template.format(f"[{dialect.name_endings}](?![=~])") if dialect.name_endings else ""


def _write_gap(before: list[_Token], token: _Token) -> str:
    """Returns a pattern for what a formatter may put before the token."""
    last, mark = ("" if one.kind == "literal" else one.text for one in (before[-1], token))
    if _is_closer(token):
        return f"{_GAP}(?:[,;]{_GAP})?" if mark == "}" else f"{_GAP}(?:,{_GAP})?"
    if last in _BEFORE_WRAPPING and mark != "(":
        return rf"{_GAP}(?:\([ \t]*+\n{_GAP})?"
    if mark in (":", ";") and any(one.text in _BEFORE_WRAPPING for one in before):
        return rf"{_GAP}(?:\){_GAP})?"
    return _GAP


def _write_hint(tokens: list[_Token], dialect: Dialect) -> str:
    """Returns a pattern for the longest name and what may follow it in the text, or else for a literal's start."""
    names = [(token, after) for token, after in _pair(tokens) if token.kind == "name"]
    if not names:
        # A literal's own pattern starts with what is optional, so a search for it tries every character.
        starts = (re.split(r"""["'`\\]""", token.text)[0] for token in tokens if token.kind == "literal")
        return next((f"[\"'`]{re.escape(start)}" for start in starts), "")
    token, after = max(names, key=lambda pair: len(pair[0].text))
    # A name may touch the text of the string that it is interpolated in, but never a letter of it.
    text = re.escape(token.text)
    whole = rf"{text}(?!\w)" + (rf"(?<!\w{text})" if token.text[0].isalnum() else "")
    if after is None or after.kind == "literal" or after.text == "," or not dialect.uses_tree:
        return whole
    return rf"{whole}{_GAP}(?:[{re.escape(after.text[0])}#/\\,;()<]|--|=begin)"


def _is_closer(token: _Token) -> bool:
    return token.kind == "closing angle" or (token.kind == "mark" and token.text in _CLOSERS)


def _pair(tokens: list[_Token]) -> Iterator[tuple[_Token, _Token | None]]:
    return zip(tokens, [*tokens[1:], None], strict=False)
