"""Reduces a statement to its gist: its terms in order, each with its role and whether it is denied."""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise

from lore_ls.compiler import lexicon

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
_TOKEN = re.compile(
    rf"[{_UNSPACED}]|(?<![\w-])--?[^\W\d][\w-]*|(?<![\w-])-?\d+(?:[.,:]\d+)*"
    rf"|[^\W{_UNSPACED}]+(?:[./][^\W{_UNSPACED}]+)*(?:\+\+|#)?|[<>=!]=|[,;:]|\.(?=\s)|[^\w\s.'\"`()“”‘’。、!-]|!(?=\w)"
)
_FLAG = re.compile(r"((?<![\w-])-[A-Za-z]\b)")
_BREAKS = (";", ".", "but", "while", "whereas")
_PAUSES = (",", ":")
_CONDITION = "if"


@dataclass(frozen=True)
class Term:
    text: str
    role: str | None = None
    is_denied: bool = False
    is_setting: bool = False
    """Whether it only says where or when the statement holds."""
    clause: int = field(default=0, compare=False)

    @property
    def is_number(self) -> bool:
        return self.text.lstrip("-")[:1].isdigit()


@dataclass(frozen=True)
class Gist:
    readings: tuple[tuple[Term, ...], ...]
    """The terms as written, then in the active voice and with `after` turned into `before`, where those differ."""
    reason: tuple[Term, ...]

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.readings[0]


@lru_cache(maxsize=8192)
def make_gist(statement: str, is_adopted: bool = True) -> Gist:
    tokens = _tokenize(statement, is_adopted)
    end = next((at for at, token in enumerate(tokens) if at and token in lexicon.REASONS), len(tokens))
    # What follows the reason's own clause is asserted again.
    resumed = next((at for at in range(end, len(tokens)) if tokens[at] in _BREAKS), len(tokens))
    said = tokens[:end] + tokens[resumed:]
    readings = [tuple(_parse_terms(one)) for one in (said, _to_active_voice(said))]
    readings += [_order_by_time(one) for one in readings]
    return Gist(tuple(dict.fromkeys(readings)), tuple(_parse_terms(tokens[end + 1 : resumed])))


def _tokenize(statement: str, is_adopted: bool) -> list[str]:
    parts = _FLAG.split(unicodedata.normalize("NFKC", statement).replace("’", "'").replace("**", ""))
    # `-d` and `-D` are different flags.
    text = " ".join("".join(part if at % 2 else part.lower() for at, part in enumerate(parts)).split())
    if not is_adopted:
        text = lexicon.DECLINED.sub("", text)
    for pattern, meaning in lexicon.PHRASES:
        text = pattern.sub(meaning, text)
    text = re.sub(r"(\bprefer\w* .+?) over ", r"\1 instead ", text)
    text = re.sub(r"(?:,| and) not (?!be\b)", " instead ", text)
    found = [lexicon.NUMBERS.get(token, token) for token in _TOKEN.findall(text)]
    return [lexicon.UNITS.get(token, token) if last[-1:].isdigit() else token for last, token in pairwise(["", *found])]


def _to_active_voice(tokens: list[str]) -> list[str]:
    """Rewrites `A is called by B` as `B called A`, and `A uses B` as `use B for A`."""
    for at in range(1, len(tokens) - 3):
        if tokens[at] in lexicon.AUXILIARIES and tokens[at + 2] == "by":
            return [*tokens[at + 3 :], tokens[at + 1], *tokens[:at]]
    for at in range(1, len(tokens) - 1):
        if tokens[at] in ("use", "uses") and lexicon.NEGATIONS.isdisjoint(tokens):
            return [*tokens[at:], "for", *tokens[:at]]
    return tokens


def _move_verb_first(words: list[str]) -> list[str]:
    """Rewrites `A is logged` as `logged A`."""
    for at, (word, following) in enumerate(pairwise(words)):
        if word in lexicon.AUXILIARIES and lexicon.is_participle(following):
            return [following, *words[:at], *words[at + 2 :]]
    return words


def _parse_terms(tokens: list[str]) -> list[Term]:
    found: list[Term] = []
    clause: list[str] = []
    for token in [*tokens, "."]:
        # In `do this and never that`, the denial does not reach back.
        if token in _BREAKS or (token in lexicon.NEGATIONS and clause[-1:] in (["and"], [","]) and _is_whole(clause)):
            number = found[-1].clause + 1 if found else 0
            found += [replace(term, clause=number) for term in _parse_clause(clause)]
            clause = []
        if token not in _BREAKS:
            clause.append(token)
    return found


def _is_whole(clause: list[str]) -> bool:
    return clause[0] not in lexicon.ROLES


def _parse_clause(tokens: list[str]) -> list[Term]:
    """Returns a clause's terms. A denial in a condition applies to it, and any other to the words in no phrase."""
    phrases: list[list[str]] = [[""]]
    for token in tokens:
        if token in lexicon.ROLES or token in _PAUSES:
            phrases.append([token])
        else:
            phrases[-1].append(token)
    denials = [sum(word in lexicon.NEGATIONS for word in phrase) for phrase in phrases]
    in_conditions = [lexicon.ROLES.get(phrase[0]) == _CONDITION for phrase in phrases]
    of_clause = sum(count for count, is_own in zip(denials, in_conditions, strict=True) if not is_own)
    found = []
    for (opener, *words), own, is_condition in zip(phrases, denials, in_conditions, strict=True):
        role, is_phrase = lexicon.ROLES.get(opener), opener in lexicon.ROLES
        count = (opener in lexicon.NEGATIVE_ROLES) + (own if is_condition else 0 if is_phrase else of_clause)
        said = _move_verb_first([word for word in words if word not in lexicon.NEGATIONS])
        kept = [word for word in said if word not in lexicon.FILLER]
        # In `log in` and `turn it on`, the small word is the point.
        if is_phrase and not kept:
            found.append(Term(opener))
        is_setting = is_phrase and role in (None, _CONDITION)
        found += [Term(_normalize(word), role, count % 2 == 1, is_setting) for word in kept]
    # Two denials need not cancel out.
    if max(of_clause, *denials) > 1 or (of_clause and not any(term.is_denied for term in found)):
        found.append(Term("not"))
    return found


def _normalize(word: str) -> str:
    stem = lexicon.stem(word) if word.isalpha() else word
    return lexicon.SYNONYMS.get(stem, stem)


def _order_by_time(terms: tuple[Term, ...]) -> tuple[Term, ...]:
    """Rewrites `B after A` and `A, then B` as `A before B`."""
    roles = {term.role for term in terms}
    if any(term.is_denied for term in terms) or len(roles & {"before", "after", "then"}) != 1:
        return terms
    if "after" in roles:
        first = [replace(term, role=None) for term in terms if term.role == "after"]
        return (*first, *(replace(term, role=term.role or "before") for term in terms if term.role != "after"))
    return tuple(replace(term, role="before") if term.role == "then" else term for term in terms)
