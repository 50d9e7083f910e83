"""Finds the questions that a session ended on. One that the conversation moved past is not open."""

from collections.abc import Iterator

from lore_ls.sessions.transcripts import cues, offers
from lore_ls.sessions.transcripts.dialogue import Turn
from lore_ls.sessions.transcripts.sentences import Sentence, join_sentences

_MAX_QUESTIONS, _MAX_CHARACTERS = 5, 300
_CONTEXT_SENTENCES = 2


def find_open_questions(turns: list[Turn]) -> list[str]:
    if not turns:
        return []
    found = [*turns[-1].waiting, *_asked_by_agent(turns[-1].closing)]
    # A last "commit it" or "thanks" settles nothing that was expressly left open before it.
    for index in reversed(range(len(turns))):
        turn = turns[index]
        found += _put_off(turns[index - 1].closing if index else [], turn.said)
        found += _asked_by_user(turn) if turn is turns[-1] or turn.is_finished else []
        found += [cues.tidy(one.text) for one in (*turn.said, *turn.closing) if _is_left_open(one)]
        if turn.edits or any(cues.find_subject(one.text) and not cues.is_chore(one.text) for one in turn.said):
            break
    return list(dict.fromkeys(found))[:_MAX_QUESTIONS]


def _asked_by_agent(reply: list[Sentence]) -> Iterator[str]:
    """Yields the questions of the agent's last message. One that names no subject gets what it refers to."""
    for question in offers.list_questions(reply):
        text = question.text
        if cues.COURTESY.search(text) or cues.is_chore(text):
            continue
        if len(cues.find_subject(text)) > (2 if cues.OFFERS_WORK.search(text) else 1):
            yield text
            continue
        options = [one.text for one in reply if one.item][-_CONTEXT_SENTENCES - 1 :]
        before = [one.text for one in reply[: reply.index(question)] if cues.is_clear(one.text)]
        before = [text for text in before[-_CONTEXT_SENTENCES:] if not cues.is_chore(text)]
        if text.lower().startswith("which") and (options or before):
            yield join_sentences([text, *(options or before)], _MAX_CHARACTERS)
        elif before and len(joined := f"{join_sentences(before[-1:], _MAX_CHARACTERS)} {text}") <= _MAX_CHARACTERS:
            yield joined


def _put_off(reply: list[Sentence], said: list[Sentence]) -> Iterator[str]:
    """Yields the agent's questions to which the user had no answer yet."""
    questions = offers.list_questions(reply)
    for question in questions:
        answer = [one for one in said if one.item == question.item] if len(questions) > 1 else said[:1]
        if any(cues.DEFERRAL.search(one.text) for one in answer):
            yield from _asked_by_agent([question] if question.item else reply)


def _asked_by_user(turn: Turn) -> Iterator[str]:
    """Yields the user's questions, if the agent did not get to an answer or said that it had none."""
    closing = turn.closing
    if any(cues.DEFERRAL.search(one.text) for one in closing[:2]) or not (closing or turn.edits):
        for one in turn.said:
            is_request = cues.REQUEST.match(one.text) or cues.is_chore(one.text)
            if cues.is_question(one.text) and not is_request and len(cues.find_subject(one.text)) > 1:
                yield cues.tidy(one.text)


def _is_left_open(sentence: Sentence) -> bool:
    text = sentence.text
    if cues.NOTHING_OPEN.search(text) or text.endswith(":") or len(cues.find_subject(text)) < 2:
        return False
    return bool(cues.OPEN_HEADING.search(sentence.heading) or cues.LEFT_OPEN.search(text))
