"""Parses a search query. There are no syntax errors: a mark that is out of place counts as punctuation."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from lore_ls.errors import LoreError
from lore_ls.search.terms import extract_compounds, extract_keywords, is_unspaced, split_words, to_term

# A pasted stack trace fits. More is a mistake, such as a whole file.
MAX_QUERY_CHARACTERS = 10_000
# More words only slow the search. A trace has its message at the start or the end, so those are kept.
_MAX_WORDS = 64
# A query with more parts or brackets than this was pasted, and SQLite could not parse it.
_MAX_PARTS, _MAX_DEPTH = 100, 6
_PART = re.compile(r'"[^"]*"|“[^”]*”|[()]|[^\s()"“]+')
_OPERATORS = ("AND", "OR")
# These join words without making a name of them.
_NO_NAME = re.compile(r"['’*,;]")


class Name(NamedTuple):
    """Words that were typed as one: an identifier, a dotted name or a path."""

    match: str
    """An FTS5 expression for the records that have the words in this order, joined in any way."""
    whole: str
    """A narrower one, for those that have each of its identifiers as one, and not as a part of a longer one."""


@dataclass(frozen=True)
class Query:
    text: str
    words: tuple[str, ...]
    """The keywords. A record that has any of them matches, and they determine its score."""
    prefixes: frozenset[str]
    """The keywords that also match any word that starts with them."""
    pairs: tuple[tuple[str, str], ...]
    """The keywords that are adjacent in the query."""
    required: str | None
    """An FTS5 expression for the query's quoted phrases and ANDs, which a record must match."""
    is_strict: bool
    """Whether every part is required, so that the search is not relaxed when nothing matches."""
    names: tuple[Name, ...]
    plain_words: tuple[str, ...]
    """The keywords that stand outside the names. A record with all of these and all names matches in full."""
    has_choice: bool
    """Whether it has an OR, so that one part is enough for a full match."""

    @property
    def only_name(self) -> Name | None:
        return self.names[0] if len(self.names) == 1 and not (self.plain_words or self.required) else None


class _Condition(NamedTuple):
    match: str
    is_required: bool


def parse(text: str) -> Query:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise LoreError(f"the query has {len(text):,} characters; keep it under {MAX_QUERY_CHARACTERS:,}")
    text = text.replace("\0", " ").strip().encode(errors="replace").decode()
    parts = _PART.findall(text)
    plain = " ".join(part for part in parts if part not in _OPERATORS) or text
    ordered = split_words(plain)
    keywords = extract_keywords(plain) or list(dict.fromkeys(ordered))
    if len(keywords) > _MAX_WORDS:
        keywords = keywords[: _MAX_WORDS // 2] + keywords[-_MAX_WORDS // 2 :]
    prefixes = {word for part in parts if part.endswith("*") for word in split_words(part)[-1:]}
    keywords += sorted(prefixes.difference(keywords))[:_MAX_WORDS]
    prefixes |= {word for word in keywords if len(word) == 1 and is_unspaced(word)}
    kept = set(keywords)
    conditions = _parse_conditions(parts)
    required = [condition.match for condition in conditions if condition.is_required]
    by_term = {to_term(word): word for word in keywords}
    named = {part: name for part in parts if (name := _parse_name(part))}
    outside = " ".join(part for part in parts if part not in named)
    plain_terms = set(map(to_term, (*split_words(outside), *extract_compounds(outside))))
    return Query(
        text=text,
        words=tuple(by_term.values()),
        prefixes=frozenset(prefixes),
        pairs=tuple(dict.fromkeys(pair for pair in pairwise(ordered) if kept.issuperset(pair)))[:_MAX_WORDS],
        required=" AND ".join(required) or None,
        is_strict=len(required) == len(conditions),
        names=tuple(dict.fromkeys(named.values()))[:_MAX_WORDS],
        plain_words=tuple(word for term, word in by_term.items() if term in plain_terms),
        has_choice="OR" in parts,
    )


def _parse_name(part: str) -> Name | None:
    bare = part.strip("'‘’,;")
    found = split_words(bare)
    if not 1 < len(found) <= _MAX_WORDS or part[0] in '"“' or _NO_NAME.search(bare) or any(map(is_unspaced, found)):
        return None
    match = f'("{" ".join(map(to_term, found))}" OR "{to_term("".join(found))}")'
    return Name(match, " AND ".join([match, *(f'"{to_term(one)}"' for one in extract_compounds(bare))]))


def _parse_conditions(parts: list[str]) -> list[_Condition]:
    if len(parts) > _MAX_PARTS:
        return [_Condition("", False)]
    return _parse_sequence(parts[::-1], 0)


def _parse_sequence(parts: list[str], depth: int) -> list[_Condition]:
    """Parses the reversed `parts`, popping them up to the bracket that closes this depth. AND binds before OR."""
    choices: list[list[list[_Condition]]] = []
    operator = None
    while parts and not ((part := parts.pop()) == ")" and depth):
        if part in _OPERATORS:
            operator = part
        elif operand := _parse_group(parts, depth + 1) if part == "(" and depth < _MAX_DEPTH else _parse_operand(part):
            if not choices or operator is None:
                choices.append([[operand]])
            elif operator == "OR":
                choices[-1].append([operand])
            else:
                choices[-1][-1].append(operand)
            operator = None
    return [_join("OR", [_join("AND", every) for every in choice]) for choice in choices]


def _parse_group(parts: list[str], depth: int) -> _Condition | None:
    conditions = _parse_sequence(parts, depth)
    if required := [condition for condition in conditions if condition.is_required]:
        return _join("AND", required)
    return _join("OR", conditions) if conditions else None


def _join(operator: str, conditions: list[_Condition]) -> _Condition:
    if len(conditions) == 1:
        return conditions[0]
    match = f" {operator} ".join(condition.match for condition in conditions)
    return _Condition(f"({match})", operator == "AND" or any(condition.is_required for condition in conditions))


def _parse_operand(part: str) -> _Condition | None:
    found = split_words(part)
    if not found:
        return None
    is_prefix = part.endswith("*") or (len(found[-1]) == 1 and is_unspaced(found[-1]))
    spellings = [" ".join(map(to_term, found))]
    if is_prefix:
        spellings.append(" ".join([*map(to_term, found[:-1]), found[-1]]))
    elif len(found) == 1 and not is_unspaced(found[0]):
        # `C++` is not `C`.
        spellings = [to_term(whole) for whole in extract_compounds(part)] or spellings
    choices = [_Condition(f'"{spelling}"{"*" * is_prefix}', False) for spelling in dict.fromkeys(spellings)]
    return _Condition(_join("OR", choices).match, part[0] in '"“')
