"""Chooses the titles, decisions and questions that are worth an agent's attention in a briefing.

What capture picked was said inside a conversation, and must show that it stands without one. A lack of bad signs is too
little: a decision needs a form with one place for its subject and one for the choice, and a title needs a word of the
work that was done. What a person, an agent or a model wrote down was meant for a later reader: it goes only if it is
said twice or has been reversed.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import PurePosixPath

from lore_ls.sessions.digests import comparison_key
from lore_ls.sessions.records import Session
from lore_ls.sessions.transcripts import cues, plans
from lore_ls.sessions.transcripts.decisions import overrules, repeats
from lore_ls.sessions.transcripts.sentences import is_unspaced

# A briefing cuts a longer line short.
_LINE_CHARACTERS = 190
# The words of subject that a decision or a question needs, and that a title needs.
_CLEAR_WORDS, _TITLE_WORDS = 2, 3
# A later decision that has this share of a question's subject has answered it.
_ANSWERED = 0.6

_GENERAL = cues.find_subject("direction way prefer like want existing feature missing old real generic clear thing")
# Work on tests, comments and merges, which the repository shows as well as a briefing could.
_UPKEEP = re.compile(
    r"[_.](?:test|spec)\.\w|\btests?\b|(?-i:Test[A-Z]|\bassert[A-Z])|\b(?:unused|branch name|boilerplate)\b"
    r"|\b(?:adr|readme|changelog|(?:claude|agents)\.md|current branch|(?:into|separate) (?:\w+ )?commits)\b"
    r"|\b(?:clarif(?:y|ies)|docstrings?|incoming|linter)\b|`git (?:reset|read-tree|restore|stash|rebase|merge|gc)\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<=[.?!。])\s+(?=[^a-z])")
_CODE = re.compile(r"`[^`]*`|\"[^\"]*\"")
_LASTING = re.compile(r"\b(?:always|never|must|from now on)\b", re.IGNORECASE)
_LABEL = re.compile(r"(?:Agreed|Chosen|Declined): ")
# It points at something that was said or shown.
_POINTER = re.compile(
    r"^(?:it|its|this|that|these|those|they|both|so|but|or|and|also|then|same|rationale|raised|files?:)(?!\w)"
    r"|^\W*\(|\b(?:this|these|those)\b(?! (?:service|project|repo\w*|codebase|app|package|library|tool|team)\b)"
    r"|\b(?:add|use|do|fix|for|with|in|on|of|to) that\b|\b(?:that|(?:for|in) \d\d?)\W*$"
    r"|^\w+ (?:it|them|this|that|these|those)\b|\b(?:above|as (?:suggested|discussed)|another|the other|here)\b"
    r"|\b(?:option|approach) [a-d1-9]\b|\b(?:pr|task|step|phase|comments?|item|issue|session|line) #?\d\d?\b"
    r"|\bthe remaining\b|\(\d\d?, \d|https?://|\[REDACTED|/(?:users|home)/|:$",
    re.IGNORECASE,
)
# It is talk between the two, or is not settled.
_TALK = re.compile(
    r"\b(?:you|your|me|my|please|sorry|fyi|i (?:think|feel|wonder|guess|mean|just|can|would)|i'd|i'll)\b|[:;]-?[()]\W*$"
    r"|^i (?!\w+ed\b|chose|went|kept|left|made|(?:do )?(?:not |don't )?want)"
    r"|^(?:consider|right now)\b|\.\.\.$|\banyway\b"
    r"|\b(?:could|might|maybe|perhaps|probably|something like|if possible|for now|somehow|actually|easily|nice)\b",
    re.IGNORECASE,
)
# What may come before a statement: a short label such as `Fix:`, and words that tell who decided.
_LEAD = r"(?:[\w -]{1,15}: )?(?:let's |(?:we|i)(?:'ll| will| need to)? )?"
_PREPOSITION = r"(?:to|in|into|for|from|with|as|on|at|by|when|that|not|over|instead of|rather than|because) "
# How the product is or has to be: `Totals are now whole cents`. What follows a longer opening is only a clause.
# `Should` is not among the verbs: it is as often a complaint, or a quoted warning.
_STATE = re.compile(rf"{_LEAD}((?:(?!\()[^\s,;:—–]+ ){{1,5}}?)(?:now|no longer|must) (.+)", re.IGNORECASE)
# What is to be done with what: `Store amounts in cents`.
_ORDER = re.compile(rf"{_LEAD}(?:(?:do not|don't|not|won't) )?{cues.SHAPES} ([^:]+?) {_PREPOSITION}(.+)", re.IGNORECASE)
# It says of itself that it is a rule or a decision.
_DECLARATION = re.compile(
    rf"{_LEAD}(?:must )?(?:never|always) |(?:design )?decision: |from now on\b"
    r"|(?:we|i)(?:'ve| have)? (?:decided|agreed|chose|opted|settled on|went with|ruled out) "
    r"|we(?:'re| are) (?:going with|not adding|not using) ",
    re.IGNORECASE,
)
_DESIGN_QUESTION = re.compile(
    r"^(?:what|which|where|when|who|why|how|whether|(?:do|can|are) we)\b|\bshould\b", re.IGNORECASE
)
_IDENTIFIER = re.compile(r"`|\w[_./]\w|[a-z][A-Z]")
_DEFINITE = re.compile(r"(?:the|all|both|our) ", re.IGNORECASE)
# A title that names a change, as a commit's subject or a plan's heading does. Most first requests only ask or remark.
_HEADLINE = re.compile(rf"{_LEAD}(?:(?:feat|fix|perf|implement)\b|{cues.SHAPES}|(?-i:\S+ [A-Z][a-z]))", re.IGNORECASE)


@dataclass(frozen=True)
class Statement:
    text: str
    time: str
    is_captured: bool

    @cached_property
    def subject(self) -> frozenset[str]:
        return cues.find_subject(self.text)

    @cached_property
    def key(self) -> tuple[str, ...]:
        return comparison_key(self.text)


class Selection:
    """Admits a briefing's statements one by one, the most wanted first. `decided` are the project's latest."""

    def __init__(self, decided: Sequence[Statement]) -> None:
        self._decided = decided
        self._admitted: list[Statement] = []

    def condense(self, parts: Sequence[Session]) -> Session:
        """Returns the last part of a conversation, with what is worth telling of all. Any field may be left empty."""
        last = parts[-1]
        stated = (one for part in reversed(parts) for one in _list_statements(part, "decisions"))
        decisions = self.admit_decisions(stated, last.pinned)
        # A conversation that went on did not end on its earlier questions.
        asked = [part for part in parts if part is last or not _is_captured(part, "open_questions")]
        raised = (one for part in asked for one in _list_statements(part, "open_questions"))
        questions = list(filter(None, map(self._admit_question, raised)))
        work = cues.find_subject(" ".join([*decisions, *questions, *_list_edited_names(parts)]))
        titles = (
            one.title
            for one in reversed(parts)
            if not _is_captured(one, "title")
            or (_is_telling(one.title, work) and not (decisions and repeats(one.title, decisions[0])))
        )
        return replace(
            last,
            title=next(titles, ""),
            decisions=tuple(decisions),
            open_questions=tuple(questions),
            summary=next((one.summary for one in reversed(parts) if not _is_captured(one, "summary")), ""),
        )

    def admit_decisions(self, decisions: Iterable[Statement], is_pinned: bool = False) -> list[str]:
        trimmed = (
            replace(one, text=_trim(one.text, is_first=not index)) if one.is_captured else one
            for index, one in enumerate(decisions)
        )
        standing = (one for one in trimmed if one.text and (is_pinned or not self._is_reversed(one)))
        return [one.text for one in standing if self._admit(one)]

    def _admit_question(self, question: Statement) -> str:
        if question.is_captured:
            sentences, subject = _SENTENCE_END.split(question.text), question.subject
            if not _is_design_question(sentences[0]) or _POINTER.search(sentences[-1]):
                return ""
            if any(len(subject & one.subject) >= _ANSWERED * len(subject) for one in self._list_later(question)):
                return ""
        return question.text if self._admit(question) else ""

    def _admit(self, new: Statement) -> bool:
        for one in self._admitted:
            is_loose = new.is_captured and bool(new.subject & one.subject)
            if repeats(new.text, one.text) if is_loose else new.key == one.key:
                return False
        self._admitted.append(new)
        return True

    def _is_reversed(self, decision: Statement) -> bool:
        related = (one for one in self._list_later(decision) if _shares_subject(one, decision))
        return any(overrules(one.text, decision.text) for one in related)

    def _list_later(self, statement: Statement) -> Iterable[Statement]:
        return (one for one in self._decided if one.time > statement.time)


def list_leading(session: Session) -> tuple[str, ...]:
    """Returns the decisions that can be told apart from their session. Of captured ones, the rest refine the first."""
    return session.decisions[:1] if _is_captured(session, "decisions") else session.decisions


def _is_captured(session: Session, field: str) -> bool:
    return session.source == "captured" and session.authors.get(field, "capture") == "capture"


def _list_statements(session: Session, field: str) -> list[Statement]:
    return [Statement(text, session.active, _is_captured(session, field)) for text in getattr(session, field)]


def _shares_subject(one: Statement, other: Statement) -> bool:
    shared = len(one.subject & other.subject)
    return shared > 1 or 2 * shared >= min(len(one.subject), len(other.subject)) > 0


def _list_edited_names(parts: Sequence[Session]) -> list[str]:
    """Returns the names of the edited files, their folders and their symbols, split into words."""
    names = (
        f"{' '.join(PurePosixPath(edit.path).parts[-2:])} {edit.symbol or ''}" for one in parts for edit in one.edits
    )
    return [f"{name} {re.sub('(?<=[a-z])(?=[A-Z])', ' ', name)}" for name in names]


def _trim(decision: str, is_first: bool) -> str:
    """Returns the sentence of a captured decision that states it, with the reason if that follows and fits a line."""
    sentences = _SENTENCE_END.split(decision)
    # A question and the answer that was picked make one statement.
    if len(sentences) > 1 and sentences[0].endswith("?") and _LABEL.match(sentences[1]):
        return " ".join(sentences[:2]) if _is_design_question(sentences[0]) and _stands_alone(sentences[1], 1) else ""
    if _is_chore(sentences[0]):
        return ""
    for index, (sentence, following) in enumerate(pairwise([*sentences, ""])):
        sets_task = is_first and (not index or bool(plans.GOAL_LABEL.match(sentence)))
        if _states_choice(sentence, sets_task) and _stands_alone(sentence, _CLEAR_WORDS):
            both = f"{sentence} {following}"
            is_reason = cues.REASON.search(following) and _stands_alone(following, _CLEAR_WORDS)
            return both if is_reason and len(both) <= _LINE_CHARACTERS else sentence
    return ""


def _states_choice(sentence: str, sets_task: bool) -> bool:
    """Returns whether the sentence names both a subject and what holds for it."""
    if is_unspaced(sentence) or _DECLARATION.match(sentence):
        return True
    # Other orders than the session's task are mostly steps and small corrections, above all those that quote code.
    is_weighty = sets_task or ("`" not in sentence and cues.RULE.search(sentence))
    forms = [_STATE.match(sentence), _ORDER.match(sentence) if is_weighty else None]
    return any(all(map(_names_something, form.groups())) for form in forms if form)


def _is_design_question(sentence: str) -> bool:
    return bool(_DESIGN_QUESTION.search(sentence)) and _stands_alone(sentence.rstrip("?"), _CLEAR_WORDS)


def _names_something(phrase: str) -> bool:
    # `The script` is whichever one they were talking about, while `the release script` can be found.
    words = cues.find_subject(phrase) - _GENERAL
    return bool(_IDENTIFIER.search(phrase)) or len(words) > bool(_DEFINITE.match(phrase))


def _is_chore(sentence: str) -> bool:
    return cues.is_chore(sentence) or bool(_UPKEEP.search(sentence) and not _LASTING.search(sentence))


def _stands_alone(sentence: str, words: int) -> bool:
    prose = _CODE.sub("code", _LABEL.sub("", sentence))
    if cues.is_question(sentence) or _is_chore(sentence) or _POINTER.search(prose) or _TALK.search(prose):
        return False
    return len(cues.find_subject(sentence) - _GENERAL) >= words or is_unspaced(sentence)


def _is_telling(title: str, work: frozenset[str]) -> bool:
    """Returns whether the title is a whole headline with a word of `work`."""
    is_about_work = bool(_HEADLINE.match(title) and (cues.find_subject(title) - _GENERAL) & work)
    return (is_about_work or is_unspaced(title)) and not title.endswith("…") and _stands_alone(title, _TITLE_WORDS)
