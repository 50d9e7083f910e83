"""Suggests rules for an instruction, from the code that its text has in backticks."""

import re
from contextlib import suppress

from lore_ls.rules.matching import RuleError, find_matches
from lore_ls.syntax.source import Source
from lore_ls.text.rule import Rule, RuleKind

MAX_SUGGESTIONS = 3

_FENCE = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
_SPAN = re.compile(r"(?<!`)(`{1,2})([^`]+)\1(?!`)")
_CODE = "\0"
# What follows one of these words is no longer governed by a "never" before it.
_CLAUSE_END = re.compile(
    r"[.!?;:](?=\s|$)|\n\s*(?:\n|[-*] )|[—–]| - |\b(?:but|because|since|so|always|only)\b"
    r"|(?:,|\band)\s+(?=(?:use|call|pass|keep|prefer|go)\b)"
)
_NEGATION = r"\b(?:never|not|no|cannot|avoid|stop|dont|forbid\w*|ban(?:ned)?|prohibit\w*|disallow\w*)\b|n['’]t\b"
_REMOVAL = r"\b(?:remov|delet|drop|omit|skip|forg[eo]t|bypass|chang|replac|renam|disabl|los[et]|touch)\w*"
# The code after these says where or when the instruction applies, and is not what it asks for.
_CIRCUMSTANCE = r"\b(?:in|inside|within|from|when|while|if|unless|until|before|after|outside|except)\b"


def suggest_rules(text: str, source: Source, first: int, last: int) -> list[Rule]:
    """Returns rules for the code in the text that occurs between these lines, in the text's order."""
    prose = _FENCE.sub("\n\n", text)
    codes = (" ".join(span[2].split()) for span in _SPAN.finditer(prose))
    clauses = _CLAUSE_END.split(_SPAN.sub(_CODE, prose.replace(_CODE, " ")).lower())
    kinds = (_choose_kind(one[: at.start()], one[at.end() :]) for one in clauses for at in re.finditer(_CODE, one))
    rules: dict[str, Rule] = {}
    for code, kind in zip(codes, kinds, strict=False):
        if len(rules) == MAX_SUGGESTIONS:
            break
        # Prose writes a call as `send()` or `send(...)`, whatever its arguments.
        code_or_call = re.sub(r"(?<=[\w!])\((?:\.\.\.|…)?\)$", "(", code)
        if kind and not _is_own_name(code_or_call.removesuffix("("), source, first, last):
            for rule in (Rule(kind, "code", code), Rule(kind, "code", code_or_call)):
                if code not in rules and _occurs(rule, source, first, last):
                    rules[code] = rule
    return list(dict.fromkeys(rules.values()))


def _choose_kind(before: str, after: str) -> RuleKind | None:
    """Returns what a clause asks of the code between its two parts, or None if it only mentions it."""
    if re.search(r"\b(?:instead of|rather than)\b[^,]*$", before):
        return "forbid"
    if negations := list(re.finditer(_NEGATION, before)):
        governed = before[negations[-1].end() :]
        if re.search(rf"\bwithout\b|{_REMOVAL}", governed):
            return None if re.search(r"\b(?:with|by|to)\s+$", governed) and _CODE in governed else "require"
        is_conditional = re.search(r"\b(?:without|unless|until|before|after|outside|except|twice)\b", after)
        return None if is_conditional or re.search(_CIRCUMSTANCE, governed) else "forbid"
    if re.search(_REMOVAL, before):
        return None
    # "`x` must not be used" forbids it, and "`x` must not be removed" does not.
    if negated := re.match(rf"\s+(?:is|are|must|should|may)\s*(?:{_NEGATION})(.*)", after, re.DOTALL):
        if re.search(_REMOVAL, negated[1]):
            return "require"
        is_ban = re.search(r"\b(?:forbidden|banned|prohibited|\w*allowed|used|called|logged|imported)\b", negated[0])
        return "forbid" if is_ban else None
    return "require"


def _is_own_name(name: str, source: Source, first: int, last: int) -> bool:
    """Whether this names a function or class that the lines declare or lie in: a rule for it would always hold."""
    symbols = source.outline.find(re.sub(r"::|#", ".", name))
    return any(one.kind != "value" and one.start <= last and first <= one.end for one in symbols)


def _occurs(rule: Rule, source: Source, first: int, last: int) -> bool:
    # A note would read text between slashes as a regex.
    if re.search(r"\w", rule.text) and not rule.text.startswith("/"):
        with suppress(RuleError):
            return any(first <= match.line <= last for match in find_matches(rule, source))
    return False
