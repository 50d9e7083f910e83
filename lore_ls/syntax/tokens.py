"""Tokenises code in a normal form, which leaves out what a formatter may change: layout, quotes, number spelling.

Stored fingerprints are hashes of these tokens, so they hold no node type and little of the tree's shape. The only marks
of structure are `OPEN` and `CLOSE`: around operator expressions and tuples, where they replace the parentheses, and
around what only indentation delimits.
"""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from tree_sitter import Node

from lore_ls.syntax.roles import Roles, Types

OPEN = "⟨"
CLOSE = "⟩"

_STRING_END = "”"
CLOSERS = frozenset({")", "]", "}", ">", CLOSE})
# Formatters regroup chains of these. They leave `a + (b + c)` alone, as it can round differently.
_ASSOCIATIVE = frozenset({"&&", "||", "??", "and", "or", "|", "&"})
_LOOSE_TOKEN = re.compile(r'"(?:\\.|[^"\\\n])*"|\w+|\\(?!\n)|[^\s;\\]')
_OPENING = re.compile(r"""([\w@$]*)(#*)("{3}|'{3}|["'`])""")
_ESCAPE = re.compile(r"""\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[uN]\{[\w -]+\}|.)""", re.DOTALL)
_MARGIN = re.compile(r"\n([ \t]*)\S")
_DECIMAL = re.compile(r"([-+]?)([\d_]*)(\.[\d_]*)?(?:e\+?(-?)0*(\d+))?([a-z%]\w*|%)?")


@dataclass(slots=True)
class _Text:
    """Part of a string's content."""

    text: str


# A finished token, or a node with the type of its parent and the associative operator whose operand it is.
_Step = str | _Text | tuple[Node, str, str]


class Quoting:
    """The prefix, quotes and margin of one string literal, which determine how its content is normalised."""

    def __init__(self, literal: str, raw_quotes: tuple[str, ...]) -> None:
        opening = _OPENING.match(literal)
        prefix, hashes, self._quote = opening.groups() if opening else ("", "", "")
        if literal == prefix + hashes + self._quote:
            self._quote = self._quote[0]
        self.opening_length = len((prefix + hashes + self._quote).encode())
        self.closing_length = len(self._quote + hashes) if literal.endswith(self._quote + hashes) else 0
        letters = set(prefix.lower())
        self._raw = "r" in letters or self._quote in raw_quotes
        self._doubles_quote = self._quote in raw_quotes
        self._doubles_braces = "f" in letters
        self.kind = "".join(sorted(letters - set("fru")))
        """The prefix letters that change the literal's type, not its escaping: `b` for bytes."""
        margin = min(map(len, _MARGIN.findall(literal)), default=0)
        self._margin = re.compile(rf"\n[ \t]{{1,{margin}}}") if margin else None

    def normalize(self, text: str) -> str:
        """Returns part of the literal's content without its margin or the escapes that only its quotes need."""
        if self._margin:
            text = self._margin.sub("\n", text)
        if self._doubles_braces:
            text = text.replace("{{", "{").replace("}}", "}")
        if self._doubles_quote:
            text = text.replace(self._quote * 2, self._quote)
        return text.replace("\\", "\\\\") if self._raw else _ESCAPE.sub(_normalize_escape, text)


def tokenize(
    nodes: Sequence[Node], data: bytes, roles: Roles, *, without: Node | None = None, limit: int = sys.maxsize
) -> list[str]:
    """Returns the normalised tokens of `nodes`, leaving out the node `without`. Stops once it has more than `limit`."""
    found: list[str] = []
    steps: list[_Step] = [(node, "", "") for node in reversed(nodes)]
    # The two spare tokens are those that may still be removed: a trailing comma, and the end of a joined string.
    while steps and len(found) - 2 <= limit:
        step = steps.pop()
        if isinstance(step, str):
            if step in CLOSERS and found and found[-1] == ",":
                found.pop()
            found.append(step)
        elif isinstance(step, tuple):
            if without is None or step[0] != without:
                steps += reversed(expand(*step, data, roles))
        elif found[-1].startswith("“"):
            found[-1] += step.text
        elif step.text:
            found.append("“" + step.text)
    return found


def normalize_number(text: str, one_type: bool = False) -> str:
    """Returns a number's canonical form: `0.5` for `.50`, `0xff` for `0XFF` and, with `one_type`, `1` for `1.0`."""
    text = text.lower()
    if text.isdigit() or not (match := _DECIMAL.fullmatch(text)):
        return text
    sign, whole, fraction, exponent_sign, exponent, suffix = match.groups("")
    fraction = fraction.rstrip("0")
    if fraction == "." and (one_type or exponent):
        fraction = ""
    return f"{sign}{whole or '0'}{fraction}{f'e{exponent_sign}{exponent}' if exponent else ''}{suffix}"


def has_role(kind: str, parent: str, role: Types) -> bool:
    """Whether the role lists this node type, alone or as `parent > type`."""
    return kind in role or f"{parent} > {kind}" in role


def find_sole_string(node: Node, roles: Roles) -> Node | None:
    """Returns the string that is the whole of `node`, brackets aside, if there is one."""
    if node.type in roles.strings:
        return node
    named = [child for child in _code_children(node, roles) if child.is_named or child.type == ","]
    return named[0] if len(named) == 1 and named[0].type in roles.strings else None


def expand(node: Node, parent: str, chain: str, data: bytes, roles: Roles) -> Sequence[_Step]:
    """Returns what stands for a node, one level down: tokens, text, and nodes that are still to be expanded."""
    kind = node.type
    if kind in roles.special and node.is_named:
        if kind in roles.comments:
            return ()
        if kind in roles.strings and has_role(kind, parent, roles.optional_quotes):
            return (_unquote(node, data, roles),)
        if kind in roles.strings:
            return _expand_strings([node], data, roles, only_words=kind in roles.reflowed)
        if kind in roles.concatenations and all(child.type in roles.strings for child in _code_children(node, roles)):
            return _expand_strings(_code_children(node, roles), data, roles)
        if kind in roles.numbers:
            return (normalize_number(_text(node, data), roles.one_number_type),)
        if kind in roles.any_case:
            return _text(node, data).lower().split()
        if kind in roles.reflowed:
            return _text(node, data).split()
        if kind in roles.verbatim:
            return (_text(node, data),)
        if kind in roles.retokenized:
            return _LOOSE_TOKEN.findall(_text(node, data))
        return _normalize_structure(node, parent, chain, data, roles)
    return _expand_children(node, data, roles)


def _expand_children(node: Node, data: bytes, roles: Roles, chain: str = "") -> list[_Step]:
    """Returns the steps for a node's children, and for any text between them that has no node."""
    kind = node.type
    position, last = node.byte_range
    if not node.child_count:
        return _expand_leaf(node, data[position:last])
    parts: list[_Step] = []
    special = roles.special
    for child in node.children:
        start, end = child.byte_range
        if start > position and not data[position:start].isspace():
            parts += _LOOSE_TOKEN.findall(data[position:start].decode(errors="replace"))
        position = end
        child_kind = child.type
        if kind in roles.keep_semicolons and data[start:end] == b";":
            parts.append(";")
        elif child.child_count or (child_kind in special and child.is_named):
            if child_kind not in roles.comments:
                parts.append((child, kind, chain))
        elif child_kind != ";":
            parts += _expand_leaf(child, data[start:end])
    if last > position:
        parts += _LOOSE_TOKEN.findall(data[position:last].decode(errors="replace"))
    if parts and parts[-1] == "," and kind not in roles.tuples:
        parts.pop()
    return parts


def _expand_leaf(node: Node, text: bytes) -> list[_Step]:
    token = text.strip().decode(errors="replace")
    if " " in token and not node.is_named:
        token = "".join(token.split())  # `#  define`
    return [token] if token and token != "\\" else []


def _normalize_structure(node: Node, parent: str, chain: str, data: bytes, roles: Roles) -> Sequence[_Step]:
    kind = node.type
    if kind in roles.operators:
        return _expand_operation(node, chain, data, roles)
    if kind in roles.parenthesized:
        return _drop(_expand_children(node, data, roles, chain), "(", ")")
    if has_role(kind, parent, roles.docstrings) and (string := find_sole_string(node, roles)):
        return _expand_strings([string], data, roles, only_words=True)
    parts = _expand_children(node, data, roles)
    if kind in roles.token_trees:
        return _drop_arm_braces(parts, data, roles)
    if kind in roles.tuples and not has_role(kind, parent, roles.optional_parentheses):
        parts = _drop(parts, "(", ")")
        return [OPEN, *parts, CLOSE] if "," in parts or not parts else parts
    if kind in roles.keyed:
        parts = _unquote_key(node, parts, data, roles)
    if kind in roles.optional_commas:
        parts = _drop(parts, ",")
    if kind in roles.keep_lone_comma and parts.count(",") == 1 and parts[-2] == ",":
        parts[-2] = ",)"
    if has_role(kind, parent, roles.optional_parentheses):
        parts = _drop(parts, "(", ")")
        parts = parts[:-1] if parts[-1:] == [","] else parts
    if has_role(kind, parent, roles.optional_braces):
        parts = _drop(parts, "{", "}")
    if kind in roles.interpolations and (string := find_sole_string(node, roles)) and _text(string, data)[1:-1] == " ":
        return ()  # JSX writes a space at the end of a line as {" "}.
    return [OPEN, *parts, CLOSE] if kind in roles.delimited and parts else parts


def _expand_operation(node: Node, chain: str, data: bytes, roles: Roles) -> Sequence[_Step]:
    code = _code_children(node, roles)
    operator = code[1].type if len(code) == 3 and code[1].type in _ASSOCIATIVE else ""
    if len(code) == 2 and code[0].type in ("|", "&") and node.type in roles.optional_leaders:
        return [(code[1], node.type, chain)]
    parts = _expand_children(node, data, roles, operator)
    return parts if len(parts) < 2 or (operator and operator == chain) else [OPEN, *parts, CLOSE]


def _expand_strings(nodes: Sequence[Node], data: bytes, roles: Roles, only_words: bool = False) -> list[_Step]:
    """Returns the steps for adjacent strings as one: its kind, its text and interpolated code, and an end mark."""
    steps: list[_Step] = []
    for node in nodes:
        quoting = Quoting(_text(node, data), roles.raw_quotes)
        steps = steps or [f'{quoting.kind}"']
        position = node.start_byte + quoting.opening_length
        for code in (*(child for child in node.children if child.type in roles.interpolations), None):
            end = code.start_byte if code else node.end_byte - quoting.closing_length
            text = quoting.normalize(data[position:end].decode(errors="replace"))
            steps.append(_Text(" ".join(text.split()) if only_words else text))
            if code:
                steps += [OPEN, *_expand_children(code, data, roles), CLOSE]
                position = code.end_byte
    return [*steps, _STRING_END]


def _unquote_key(node: Node, parts: list[_Step], data: bytes, roles: Roles) -> list[_Step]:
    key = node.child_by_field_name("key") or node.child_by_field_name("name") or node.child_by_field_name("property")
    if key is None or key.type not in roles.strings:
        return parts
    return [_unquote(key, data, roles) if isinstance(part, tuple) and part[0] == key else part for part in parts]


def _unquote(string: Node, data: bytes, roles: Roles) -> str:
    text = _text(string, data)
    return Quoting(text, roles.raw_quotes).normalize(text[1:-1])


def _drop_arm_braces(parts: list[_Step], data: bytes, roles: Roles) -> list[_Step]:
    """Drops the braces of match arms and closures in unparsed code, which a formatter adds only to long ones."""
    bare: list[_Step] = []
    for part in _drop(parts, ",") if "=>" in parts else parts:
        if (
            bare
            and bare[-1] in ("=>", "|", "||")
            and isinstance(part, tuple)
            and data.startswith(b"{", part[0].start_byte)
        ):
            bare += _drop(_expand_children(part[0], data, roles), "{", "}")
        else:
            bare.append(part)
    return bare


def _code_children(node: Node, roles: Roles) -> list[Node]:
    """Returns the node's children, without comments and line continuations."""
    return [child for child in node.children if child.is_error or not (child.is_extra or child.type in roles.comments)]


def _drop(parts: list[_Step], *dropped: str) -> list[_Step]:
    return [part for part in parts if part not in dropped]


def _text(node: Node, data: bytes) -> str:
    return data[node.start_byte : node.end_byte].decode(errors="replace")


def _normalize_escape(match: re.Match[str]) -> str:
    escape = match[0]
    return escape[1] if escape[1] in "'\"`" else escape[:2] + escape[2:].lower()
