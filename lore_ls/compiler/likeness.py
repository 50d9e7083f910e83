"""Judges whether two claims say the same, disagree, or neither. It uses no model.

A wrong merge hides a claim and lends its citations to another, while a missed one only leaves two. So two claims are
duplicates only if every term of each is in the other, in the same role and order and with the same sign.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import Literal, NamedTuple

from lore_ls.compiler import lexicon
from lore_ls.compiler.gist import Term, make_gist

Likeness = Literal["duplicate", "conflicting", "similar", "unrelated"]
_Terms = Sequence[Term]

# The share of all their terms that two claims have in common. Lower stops more rewordings of a forgotten claim, and
# more claims that only resemble it.
_SIMILAR = 0.25
_REWORDED, _REWORDED_IN_PLACE = 0.6, 0.4
# A disagreement needs a subject: this many shared terms.
_LEAST_SHARED = 2
_HTTP_STATUS = re.compile(r"[345][012]\d")
_CHOICE_ROLES = ("with", "as")


class Wording(NamedTuple):
    statement: str
    is_adopted: bool = True


def judge(one: Wording, other: Wording) -> Likeness:
    share = _measure_overlap(one, other)
    first, second = make_gist(*one), make_gist(*other)
    if not first.terms or not second.terms:
        return "duplicate" if one == other else "unrelated"
    if not share:
        return "unrelated"
    if any(_is_same(*pair) for pair in product(first.readings, second.readings)):
        if one.is_adopted != other.is_adopted:
            return "similar" if _is_denial(first.terms) else "conflicting"
        # Two causes of one thing are two claims.
        return "similar" if first.reason and second.reason and first.reason != second.reason else "duplicate"
    if (one.is_adopted or other.is_adopted) and _is_conflict(one, other):
        return "conflicting"
    return "similar" if share >= _SIMILAR else "unrelated"


def is_rewording(one: Wording, other: Wording, on_same_symbol: bool = False) -> bool:
    """Whether one restates the other, a looser test than a duplicate. An opposite is new, and is no rewording."""
    verdict = judge(one, other)
    if verdict != "similar":
        return verdict == "duplicate"
    first, second = _read_stance(one)[0], _read_stance(other)[0]
    ours, theirs = _to_texts(first), _to_texts(second)
    own = [{term for term in terms if not term.isalpha()} for terms in (ours - theirs, theirs - ours)]
    # Each names a number or a piece of code that the other does not.
    if all(own) or _is_denial(first) != _is_denial(second):
        return False
    return _measure_overlap(one, other) >= (_REWORDED_IN_PLACE if on_same_symbol else _REWORDED)


def _measure_overlap(one: Wording, other: Wording) -> float:
    """Returns the share of all their terms that the two have in common."""
    first, second = (_to_texts(make_gist(*wording).terms) for wording in (one, other))
    return len(first & second) / max(1, len(first | second))


def _is_same(one: _Terms, other: _Terms) -> bool:
    """Whether the terms agree. Phrases may move, but order counts within a role: a list of maps is no map of lists."""

    def by_role(terms: _Terms) -> list[tuple[int, Term]]:
        ordered = sorted(_drop_use(terms), key=lambda term: (term.role or "", term.is_setting))
        return [(term.clause, term) for term in ordered]

    return by_role(one) == by_role(other)


def _is_conflict(one: Wording, other: Wording) -> bool:
    first, second = _read_stance(one), _read_stance(other)
    if one.is_adopted != other.is_adopted:
        return _is_contrary(first[0], second[0])
    return _is_contrary(first[0], second[0]) or _is_swapped(first, second) or _is_rival(first[0], second[0])


def _read_stance(wording: Wording) -> tuple[_Terms, ...]:
    """Returns the readings, with the main terms denied if the claim was not adopted."""
    readings = make_gist(*wording).readings
    if wording.is_adopted or _is_denial(readings[0]):
        return readings
    return tuple([replace(term, is_denied=True) if _is_main(term) else term for term in one] for one in readings)


def _is_contrary(one: _Terms, other: _Terms) -> bool:
    """Whether one denies what the other asserts, and they are not about different cases."""
    first, second = _to_texts(one), _to_texts(other)
    if not (first <= second or second <= first) or len(first & second) < min(_LEAST_SHARED, len(first | second)):
        return False
    return _denies(one, other) or _denies(other, one)


def _denies(one: _Terms, other: _Terms) -> bool:
    """Whether `one` denies a term of `other`. A denied main clause does not deny a phrase like `after a timeout`."""
    asserted = [term for term in _drop_use(other) if not term.is_denied]
    return any(
        term.text == theirs.text and (_is_main(theirs) or not _is_main(term))
        for term, theirs in product(one, asserted)
        if term.is_denied and replace(term, is_denied=False) not in one and term not in other
    )


def _is_swapped(first: Sequence[_Terms], second: Sequence[_Terms]) -> bool:
    """Whether they have the same terms, of which two have changed places or roles."""
    one, other = first[0], second[0]
    if _to_texts(one) != _to_texts(other) or _is_denial(one) != _is_denial(other):
        return False
    for a, b in product(first, second):
        roles = [{(term.text, term.role) for term in side} for side in (a, b)]
        lost, gained = ({role for _, role in mine - theirs} for mine, theirs in (roles, roles[::-1]))
        if (lost and lost == gained) or (lost, gained) in (({"before"}, {"after"}), ({"after"}, {"before"})):
            return True
        if not lost and _is_exchanged(*([term.text for term in side if _is_main(term)] for side in (a, b))):
            return True
    return False


def _is_exchanged(first: list[str], second: list[str]) -> bool:
    """Whether three terms are in reverse order, as when two things have changed places about a verb."""
    places = [second.index(text) for text in dict.fromkeys(first) if text in second]
    return any(a > b > c for a, b, c in combinations(places, 3))


def _is_rival(one: _Terms, other: _Terms) -> bool:
    """Whether they differ only in one place, by different numbers, opposite words or different choices."""
    common = _to_texts(one) & _to_texts(other) | {lexicon.CHOOSING}
    ours, theirs = ([term for term in side if term.text not in common] for side in (one, other))
    if not (ours and theirs) or _is_denial(one) != _is_denial(other):
        return False
    if len(ours) == len(theirs) and all(map(_exclude_each_other, ours, theirs)):
        # `Retry on 502` and `retry on 503` are two cases.
        return not (_is_http_status(ours[0]) and _is_http_status(theirs[0]))
    return not _is_denial(one) and _is_choice(ours, one) and _is_choice(theirs, other)


def _exclude_each_other(one: Term, other: Term) -> bool:
    texts = {one.text, other.text}
    short, long = sorted(texts, key=len)
    return (
        (one.is_number and other.is_number)
        or any(texts <= group for group in lexicon.RIVALS)
        or any(long == prefix + short for prefix in lexicon.NEGATIVE_PREFIXES)
    )


def _is_http_status(term: Term) -> bool:
    return term.is_setting and bool(_HTTP_STATUS.fullmatch(term.text))


def _is_choice(own: _Terms, terms: _Terms) -> bool:
    """Whether `own` is all that the statement uses for a purpose, or all that it does something with."""
    if terms[0].text == lexicon.CHOOSING and any(term.is_setting for term in terms):
        return list(own) == [term for term in terms[1:] if _is_main(term)]
    return any(list(own) == [term for term in terms if term.role == role] for role in _CHOICE_ROLES)


def _drop_use(terms: _Terms) -> list[Term]:
    return [term for term in terms if term.text != lexicon.CHOOSING] or list(terms)


def _to_texts(terms: _Terms) -> set[str]:
    return {term.text for term in _drop_use(terms)}


def _is_main(term: Term) -> bool:
    return term.role is None and not term.is_setting


def _is_denial(terms: _Terms) -> bool:
    return any(term.is_denied for term in terms if _is_main(term))
