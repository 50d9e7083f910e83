"""Keeps track of which decisions stand: a later turn may repeat, refine, overrule or undo an earlier one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from lore_ls.sessions.transcripts import cues
from lore_ls.sessions.transcripts.decision_rules import (
    Exchange,
    Rule,
    agents_choice,
    apply_rules,
    approved_plan,
    design_answer,
)
from lore_ls.sessions.transcripts.dialogue import Turn
from lore_ls.sessions.transcripts.sentences import Sentence, is_negated, join_sentences, measure_overlap, stem_words

_MAX_DECISIONS, _MAX_CHARACTERS = 40, 300
# The least share of words in common for two decisions to say the same, and to be on the same subject.
_SAME, _RELATED = 0.7, 0.5

_REJECTED = re.compile(
    r"(?:instead of|rather than:?|, not|(?:switch|mov)\w* (?:away )?from|\bdrop|\breplace|\bremove|stop using"
    r"|(?:don'?t|do not|let'?s not) use)"
    r" ((?:(?!(?:to|and|for|because|since|in|so|with|from)\b)[\w`-]+ ?){1,3})",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Decision:
    text: str
    # The number of the turn that made it, and the rule that found it there.
    turn: int
    rule: Rule


def find_decisions(turns: list[Turn]) -> list[Decision]:
    """Returns the decisions that stand at the end of the conversation, oldest first."""
    standing: list[Decision] = []
    for exchange in _list_exchanges(turns):
        standing = _apply_undo(standing, exchange)
        for rule, sentences in apply_rules(exchange):
            new = Decision(join_sentences(sentences, _MAX_CHARACTERS), exchange.turn.number, rule)
            if len(new.text) <= _MAX_CHARACTERS and cues.find_subject(new.text):
                standing = [one for one in standing if not _replaces(new, one, exchange)]
                if not any(repeats(new.text, one.text) or _restates(new, one) for one in standing):
                    standing = [*standing, new][-_MAX_DECISIONS:]
    return standing


def repeats(later: str, earlier: str) -> bool:
    """Returns whether the later decision says little that the earlier does not."""
    words = stem_words(later)
    return len(words & stem_words(earlier)) >= _SAME * len(words)


def overrules(later: str, earlier: str) -> bool:
    """Returns whether the later decision turns down what the earlier chose, or says its opposite."""
    new, old = stem_words(later), stem_words(earlier)
    rejected = _find_rejected(later)
    if rejected and rejected <= old - _find_rejected(earlier) and not is_negated(earlier.partition(", not")[0]):
        return True
    return len(new & old) >= _SAME * len(new | old) and is_negated(later) != is_negated(earlier)


@lru_cache(2048)  # Each decision is compared with many.
def _find_rejected(decision: str) -> frozenset[str]:
    return cues.find_subject(" ".join(_REJECTED.findall(decision)))


def _restates(new: Decision, old: Decision) -> bool:
    """Returns whether a plan, or the report of it, only makes one of the plan's points again."""
    is_same_plan = new.turn == old.turn and new.rule is approved_plan
    return is_same_plan and measure_overlap(new.text, old.text) >= _RELATED


def _replaces(new: Decision, old: Decision, exchange: Exchange) -> bool:
    # An agent does not overrule its user, and nobody overrules themselves within one message.
    if (new.rule is agents_choice and old.rule is not agents_choice) or old.turn == new.turn:
        return False
    # An idea gives way to the form in which it is carried out, and a first attempt to what is done instead.
    is_carried_out = exchange.turn.edits and old.rule is design_answer
    is_amendment = old.turn == exchange.before.number and cues.CONTRAST.search(new.text)
    if (is_carried_out or is_amendment) and len(cues.find_subject(new.text) & cues.find_subject(old.text)) > 1:
        return True
    if cues.REVERSAL.search(exchange.answer) and measure_overlap(new.text, old.text) >= _RELATED:
        return True
    return overrules(new.text, old.text)


def _apply_undo(standing: list[Decision], exchange: Exchange) -> list[Decision]:
    """Drops what the user has taken back: the work that they name, or else that of the turn before."""
    for sentence in exchange.turn.said[:3]:
        if undo := cues.UNDO.search(sentence.text):
            named = cues.find_subject(re.split(r",| and | to ", sentence.text[undo.end() :])[0])
            if named and not undo[0].endswith("back to"):
                return [one for one in standing if len(named & stem_words(one.text)) <= _RELATED * len(named)]
            return [one for one in standing if one.turn != exchange.before.number]
    return standing


def _list_exchanges(turns: list[Turn]) -> Iterator[Exchange]:
    nothing = Turn(-1)
    offer: list[Sentence] = []
    for before, turn, after in zip([nothing, *turns], turns, [*turns[1:], nothing], strict=False):
        closing = turn.closing
        yield Exchange(before, turn, after, offer, closing)
        offer = closing
