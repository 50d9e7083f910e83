"""Chooses the titles, decisions and questions that are worth an agent's attention in a briefing.

What capture picked was said inside a conversation, and must show that it stands without one. What a person, an agent
or a model wrote down was meant for a later reader: it goes only if it is said twice or has been reversed.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from lore_ls.sessions.digests import comparison_key
from lore_ls.sessions.records import Session
from lore_ls.sessions.transcripts import cues
from lore_ls.sessions.transcripts.decisions import overrules, repeats

# A briefing cuts a longer line short.
_LINE_CHARACTERS = 190
# The words of subject that a sentence needs: if it is a rule or names code, if it is neither, and if the sentence that
# led up to it has been dropped.
_CLEAR_WORDS, _PLAIN_WORDS, _UNAIDED_WORDS = 2, 3, 5
# A later decision that has this share of a question's subject has answered it.
_ANSWERED = 0.6

_GENERAL = cues.find_subject("direction way prefer like want existing feature missing old real generic clear thing")
_ASIDE = re.compile(r" [-—–+] | \(")
# Work on tests, comments and merges, which the repository shows as well as a briefing could.
_UPKEEP = re.compile(
    r"[_.](?:test|spec)\.\w|\btests?\b|(?-i:Test[A-Z]|\bassert[A-Z])|\b(?:unused|branch name|boilerplate)\b|^extracted "
    r"|\b(?:adr|readme|(?:claude|agents)\.md|current branch|(?:into|separate) (?:\w+ )?commits)\b"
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
    r"|\bthe remaining\b|\(\d\d?, \d|https?://|\[REDACTED|/(?:users|home)/|:$"
    r"|^(?:\w+ )?the (?:script|message|approach|function|method|signature|check|test|helper|logic|code|lock)\b",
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
# An item of a list, whose subject was the list's heading: `Idempotent - exits cleanly`, `Sets the flag`.
_FRAGMENT = re.compile(
    r"(?!(?:Fix|Agreed|Chosen|Declined|Decision|[A-Z]+-\d+):)[^.?:—–]{1,45}?(?::| [-—–]) "
    r"|(?:Sets|Uses|Adds|Returns|Calls|Checks|Keeps|Skips|Creates|Two|Three|Four|No) "
)
# A request to find something out, or to see to what is amiss, says nothing of what came of it.
_ERRAND = re.compile(
    r"^(?:q:|i(?:'m| am| have| opened)|we|need|talk|respond|address|based on|got|are|is|do|does|can|why|what|how|when"
    r"|untitled|brainstorm|explore|explain|understand|have a look)\b"
    r"|^/|\b(?:we|feedback|failing|failures?|branch off|parent branch)\b|\?$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Statement:
    text: str
    time: str
    is_captured: bool

    @cached_property
    def subject(self) -> frozenset[str]:
        return cues.find_subject(self.text)


class Selection:
    """Admits a briefing's statements one by one, the most wanted first. `decided` are the project's latest."""

    def __init__(self, decided: Sequence[Statement]) -> None:
        self._decided = decided
        self._admitted: list[Statement] = []

    def condense(self, parts: Sequence[Session]) -> Session:
        """Returns the last part of a conversation, with what is worth telling of all. Any field may be left empty."""
        last = parts[-1]
        titles = (one.title for one in reversed(parts) if not _is_captured(one, "title") or _is_telling(one.title))
        title = next(titles, "")
        stated = (one for part in reversed(parts) for one in _list_statements(part, "decisions"))
        decisions = self.admit_decisions(stated, last.pinned, has_heading=bool(title))
        # A conversation that went on did not end on its earlier questions.
        asked = [part for part in parts if part is last or not _is_captured(part, "open_questions")]
        questions = (self._admit_question(one) for part in asked for one in _list_statements(part, "open_questions"))
        if _is_captured(last, "title") and (repeats(title, decisions[0]) if decisions else not _is_whole(title)):
            title = ""
        return replace(
            last,
            title=title,
            decisions=tuple(decisions),
            open_questions=tuple(filter(None, questions)),
            summary=next((one.summary for one in reversed(parts) if not _is_captured(one, "summary")), ""),
        )

    def admit_decisions(
        self, decisions: Iterable[Statement], is_pinned: bool = False, has_heading: bool = False
    ) -> list[str]:
        trimmed = (replace(one, text=_trim(one.text)) if one.is_captured else one for one in decisions)
        usable = (one for one in trimmed if has_heading or not (one.is_captured and _FRAGMENT.match(one.text)))
        standing = (one for one in usable if one.text and (is_pinned or not self._is_reversed(one)))
        weighty = (one for index, one in enumerate(standing) if not (index and _is_slight(one)))
        return [one.text for one in weighty if self._admit(one)]

    def _admit_question(self, question: Statement) -> str:
        if question.is_captured:
            sentences, subject = _SENTENCE_END.split(question.text), question.subject
            if len(cues.find_subject(sentences[0]) - _GENERAL) < _CLEAR_WORDS or _is_chore(sentences[0]):
                return ""
            if _POINTER.search(sentences[0]) or (sentences[1:] and _POINTER.search(sentences[-1])):
                return ""
            if any(len(subject & one.subject) >= _ANSWERED * len(subject) for one in self._list_later(question)):
                return ""
        return question.text if self._admit(question) else ""

    def _admit(self, new: Statement) -> bool:
        for one in self._admitted:
            is_loose = new.is_captured and bool(new.subject & one.subject)
            if repeats(new.text, one.text) if is_loose else comparison_key(new.text) == comparison_key(one.text):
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
    if not _is_captured(session, "decisions"):
        return session.decisions
    return tuple(text for text in session.decisions[:1] if not _FRAGMENT.match(text))


def _is_captured(session: Session, field: str) -> bool:
    return session.source == "captured" and session.authors.get(field, "capture") == "capture"


def _list_statements(session: Session, field: str) -> list[Statement]:
    return [Statement(text, session.active, _is_captured(session, field)) for text in getattr(session, field)]


def _shares_subject(one: Statement, other: Statement) -> bool:
    shared = len(one.subject & other.subject)
    return shared > 1 or 2 * shared >= min(len(one.subject), len(other.subject)) > 0


def _trim(decision: str) -> str:
    """Returns the sentences of a captured decision that stand without their conversation and fit a line."""
    sentences = _SENTENCE_END.split(decision)
    # A question and the answer that was picked make one statement.
    if len(sentences) > 1 and sentences[0].endswith("?") and _LABEL.match(sentences[1]):
        return " ".join(sentences[:2]) if _stands_alone(sentences[1], 1) and not cues.is_chore(sentences[0]) else ""
    if _is_chore(sentences[0]):
        return ""
    kept: list[str] = []
    for index, sentence in enumerate(sentences):
        if not kept:
            kept = [sentence] if (_is_specific if index else _can_open)(sentence) else []
        elif len(" ".join([*kept, sentence])) <= _LINE_CHARACTERS and _adds_to(sentence):
            kept.append(sentence)
        else:
            break
    return " ".join(kept)


def _can_open(sentence: str) -> bool:
    # An option's name is followed by what spoke for it, which does not say what it was an option for.
    name = _ASIDE.split(sentence)[0] if _LABEL.match(sentence) else sentence
    return _stands_alone(sentence, 0) and _stands_alone(name, _CLEAR_WORDS if _is_firm(sentence) else _PLAIN_WORDS)


def _is_firm(text: str) -> bool:
    return "`" in text or any(cue.search(text) for cue in (cues.RULE, cues.CONTRAST, cues.REASON))


def _is_slight(decision: Statement) -> bool:
    """Returns whether it looks like one of the small corrections that follow a session's first decision."""
    text = decision.text
    is_plain = decision.is_captured and text.isascii() and not (_is_firm(text) or _LABEL.search(text))
    return is_plain and len(decision.subject - _GENERAL) < _UNAIDED_WORDS


def _is_specific(sentence: str) -> bool:
    """Returns whether the sentence can do without the one that led up to it."""
    return "`" in sentence and _stands_alone(sentence, _UNAIDED_WORDS)


def _adds_to(sentence: str) -> bool:
    is_concrete = cues.REASON.search(sentence) or cues.CONTRAST.search(sentence) or cues.WISH.search(sentence)
    return bool(is_concrete) and _stands_alone(sentence, _CLEAR_WORDS)


def _is_chore(sentence: str) -> bool:
    return cues.is_chore(sentence) or bool(_UPKEEP.search(sentence) and not _LASTING.search(sentence))


def _stands_alone(sentence: str, words: int) -> bool:
    prose = _CODE.sub("code", _LABEL.sub("", sentence))
    if cues.is_question(sentence) or _is_chore(sentence) or _POINTER.search(prose) or _TALK.search(prose):
        return False
    # A script without spaces between its words has one long one.
    return len(cues.find_subject(sentence) - _GENERAL) >= words or not (sentence.isascii() or " " in sentence)


def _is_whole(title: str) -> bool:
    """Returns whether the title tells enough with no decision under it."""
    return not title.endswith("…") and (len(title.split()) >= _PLAIN_WORDS or not title.isascii())


def _is_telling(title: str) -> bool:
    return _stands_alone(title, _CLEAR_WORDS) and not _ERRAND.search(title)
