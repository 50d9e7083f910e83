"""Reads what an agent's message put to the user, and finds which part of it the user's answer takes up."""

import re
from dataclasses import replace
from itertools import groupby

from lore_ls.sessions.transcripts import cues
from lore_ls.sessions.transcripts.sentences import Sentence, complete

# A question further from a message's end than this many sentences is rhetorical, unless options or questions follow.
_LAST_SENTENCES = 3
_MAX_SENTENCES = 40
# An answer with more words about its subject than this is a new request, even if it names an option.
_SHORT_ANSWER = 8
# In a message of no more statements than this, "want me to do that?" can mean only one thing.
_SHORT_MESSAGE = 4

_ORDINALS = {"first": 0, "former": 0, "second": 1, "third": 2, "last": -1, "latter": -1}
_ORDINAL = re.compile(
    rf"\bthe ({'|'.join(_ORDINALS)})(?: one| option| approach|\W*$| sounds| is| please)", re.IGNORECASE
)
_INVITES_CHOICE = re.compile(r"\b(?:which|prefer\w*|options?|or|approach\w*|like me to|should i)\b", re.IGNORECASE)
_ASKS_FOR_FACT = re.compile(r"(?:was|were|did|have|has|are you|do you (?:mean|know|see))\b", re.IGNORECASE)
_RECOMMENDED = re.compile(r" ?\((?:my )?recommend\w*\)", re.IGNORECASE)
_QUESTION_LABEL = re.compile(r"^[\w ]{0,30}\bquestion(?: \d+)?(?: of \d+)?: ", re.IGNORECASE)
_POINTS_BACK = re.compile(r"^\w+ (?:it|this|that|these|those|them)\b(?!.*\b(?:by|to|with|into)\b)")
_FIX_HEADING = re.compile(r"\b(?:fix|solution|propos\w+|recommend\w+|suggest\w+|approach)\b")


def list_questions(reply: list[Sentence]) -> list[Sentence]:
    """Returns the questions to which the message awaits an answer."""
    ending = [one for one in reply if not one.is_listed][-_LAST_SENTENCES:]
    last = reply[-1].paragraph if reply else 0
    return [
        one
        for one in reply[-_MAX_SENTENCES:]
        if cues.is_question(one.text) and (one in ending or (one.item and last - one.paragraph <= 2 * _LAST_SENTENCES))
    ]


def find_picked(reply: list[Sentence], answer: str) -> list[str]:
    """Returns the option that the answer picks by its label, place or words, after the question that it answers."""
    options = _list_options(reply)
    is_invited = any(_INVITES_CHOICE.search(one.text) for one in list_questions(reply))
    if label := cues.PICK.match(answer):
        # "Option 2, how would that work?" takes nothing yet.
        if cues.is_question(answer) and not re.match(r"[^?]{0,60}(?:[.!] |\()", answer[label.end() - 1 :]):
            return []
        is_invited = is_invited or bool(label[1] or len(answer.split()) < 4 or (label[2] or "").isalpha())
        picked = options.get((label[1] or label[2]).lower(), []) if is_invited else []
    elif not is_invited or cues.is_question(answer):
        return []
    elif options:
        picked = _match_option(list(options.values()), answer)
    else:
        return _pick_alternative(reply, answer)
    if not picked or cues.is_chore(picked[0]):
        return []
    name = strip_recommendation(picked[0]).rstrip("?")
    if label and cues.RULES_OUT.match(answer, label.end()):
        return [f"Declined: {name}"]
    return [*find_subject_question(reply)[:1], f"Chosen: {name}", *picked[1:2]]


def find_subject_question(reply: list[Sentence]) -> list[str]:
    texts = [_QUESTION_LABEL.sub("", one.text) for one in reply if cues.is_question(one.text) and not one.item]
    return [
        text for text in texts if _names_subject(text) and not (cues.OFFERS_WORK.search(text) or text.startswith("Or "))
    ]


def find_proposal(reply: list[Sentence]) -> list[str]:
    """Returns what a plain yes or no to the message is about: the offer itself, or what its "this" stands for."""
    questions = [one.text for one in list_questions(reply)]
    offers = [text[found.end() :].rstrip("?") for text in questions if (found := cues.OFFER.search(text))]
    if len(offers) > 1 or any(" or " in offer or cues.is_chore(offer) for offer in offers):
        return []
    if offers and len(cues.find_subject(offers[0])) > 1 and not _POINTS_BACK.search(offers[0]):
        return offers
    if questions and not offers and not cues.COURTESY.search(questions[-1]):
        return []
    reply = [replace(one, text=complete(reply, index)) for index, one in enumerate(reply)]
    statements = [one for one in reply if _names_subject(one.text) and not cues.is_question(one.text)]
    proposed = [one.text for one in statements if _FIX_HEADING.search(one.heading)][:2]
    proposed = proposed or [one.text for one in statements if cues.PROPOSAL.search(one.text)][-1:]
    if proposed or not offers or len(statements) > _SHORT_MESSAGE:
        return proposed
    return [one.text for one in statements if cues.NEED.search(one.text)][-1:] or [one.text for one in statements[-1:]]


def strip_recommendation(option: str) -> str:
    return _RECOMMENDED.sub("", option)


def _names_subject(text: str) -> bool:
    return len(cues.find_subject(text)) > 1 and not (cues.COURTESY.search(text) or cues.NARRATION.search(text))


def _list_options(reply: list[Sentence]) -> dict[str, list[str]]:
    """Returns the sentences of each item in the message's last numbered or lettered list."""
    options: dict[str, list[str]] = {}
    above: list[str] = []
    for (label, is_listed, _), sentences in groupby(reply, lambda one: (one.item, one.is_listed, one.paragraph)):
        if label in ("1", "a"):
            options = {}
        if label:
            above = options[label] = []
        # The points under an option describe it.
        above = above if is_listed else []
        above += [one.text for one in sentences]
    return options


def _match_option(options: list[list[str]], answer: str) -> list[str]:
    if place := _ORDINAL.search(answer):
        return next(iter(options[_ORDINALS[place[1].lower()] :]), [])
    words = cues.find_subject(answer)
    if len(words) > _SHORT_ANSWER or cues.DEFERRAL.search(answer) or cues.AGAINST.search(answer):
        return []
    shared = [len(words & cues.find_subject(option[0])) for option in options]
    best = max(shared)
    return options[shared.index(best)] if best and 3 * best >= len(words) and shared.count(best) == 1 else []


def _pick_alternative(reply: list[Sentence], answer: str) -> list[str]:
    """Picks from alternatives that one sentence joins with "or". What precedes that sentence gives their subject."""
    for index in reversed(range(len(reply))[-_LAST_SENTENCES:]):
        if cues.COURTESY.search(reply[index].text) or _ASKS_FOR_FACT.match(reply[index].text):
            continue
        parts = re.split(r",? or ", reply[index].text.rstrip("?."))
        if (
            len(parts) > 1
            and not cues.is_chore(reply[index].text)
            and (picked := _match_option([[part] for part in parts], answer))
        ):
            subject = [one.text for one in reply[:index][-1:] if _names_subject(one.text) and not one.is_listed]
            others = " or ".join(cues.OFFER.sub("", part) for part in parts if part != picked[0])
            if not subject and len(cues.find_subject(reply[index].text)) < 4:
                return []
            return [f"Chosen: {cues.OFFER.sub('', picked[0])} (rather than: {others})", *subject]
    return []
