"""Follows a conversation turn by turn: what was asked and done, what was decided, and what is still open."""

import re
from dataclasses import dataclass, field

from lore_ls.sessions.transcripts import cues
from lore_ls.sessions.transcripts.sentences import Sentence, is_negated, measure_overlap, split_sentences, stem_words

# How many of each are remembered. More keeps more of a very long session, and takes longer.
_POINTS, _TURNS, _REPLY_SENTENCES = 40, 16, 40
_REQUEST_CHARACTERS, _OUTCOME_CHARACTERS = 240, 300
# The least share of words in common for two sentences to say the same, and to be on the same subject.
_SAME, _RELATED = 0.7, 0.5
# A reply with no more words than this is taken as the answer to a lone question, whatever its words.
_SHORT_REPLY = 5
_RESERVATION = re.compile(r"\b(?:but|instead|except)\b")


@dataclass
class Point:
    """A decision or a question. `since` and `until` number the events that raised and ended it, so rewinds work."""

    text: str
    role: str
    since: int
    until: int | None = None


@dataclass
class Turn:
    since: int
    request: str = ""
    outcome: str = ""
    edits: int = 0


@dataclass
class Dialogue:
    """The state of a conversation. A question's `role` is who asked it, or `nobody` if it was left open for later."""

    decisions: list[Point] = field(default_factory=list)
    questions: list[Point] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)
    # The agent's latest message, while nothing has followed it: its number and its last sentences.
    last: int = -1
    reply: list[Sentence] = field(default_factory=list)

    def add_user_message(self, message: str, number: int) -> None:
        said = split_sentences(message)
        if said and self.reply:
            self._apply_answer(said, number)
        self._collect_points(said, "user", number)
        for sentence in said:
            if cues.is_work_question(sentence.text):
                self._add_question(sentence.text, "user", number)
        self.begin_turn(_extract_request(said), number)

    def begin_turn(self, request: str, number: int) -> None:
        self.turns.append(Turn(number, request))
        self.reply = []
        if len(self.turns) > _TURNS:
            self.turns.remove(min(self.turns[1:-2], key=score_turn))

    def add_agent_message(self, message: str, number: int) -> None:
        said = split_sentences(message)
        self._drop_unawaited()
        unsure = any(cues.is_deferral(sentence.text) for sentence in said)
        for question in keep_current(self.questions):
            if question.role == "user" and unsure:
                question.role = "nobody"
            elif question.role == "user" and not all(cues.is_narration(sentence.text) for sentence in said):
                question.until = number
        self._collect_points(said, "agent", number)
        for index, sentence in enumerate(said):
            # A question that its own paragraph goes on to answer is rhetorical.
            awaits_reply = sentence.item or len(said) - index <= 3 or _are_questions(said[index : index + 2])
            if awaits_reply and cues.is_work_question(sentence.text):
                self._add_question(sentence.text, "agent", number)
        self.last, self.reply = number, said[-_REPLY_SENTENCES:]
        if not self.turns:
            self.turns.append(Turn(number))
        self.turns[-1].outcome = _extract_outcome(said) or self.turns[-1].outcome

    def add_tool_call(self, edits: int) -> None:
        self._drop_unawaited()
        if self.turns:
            self.turns[-1].edits += edits

    def decide(self, text: str, role: str, number: int, reversing: bool = False) -> None:
        turned_down = cues.find_rejected(text)
        turn = self.turns[-1].since if self.turns else 0
        for earlier in keep_current(self.decisions):
            shared, opposite = measure_overlap(text, earlier.text), is_negated(text) != is_negated(earlier.text)
            chosen = stem_words(earlier.text) - cues.find_rejected(earlier.text)
            swapped = bool(turned_down) and turned_down <= chosen and not is_negated(earlier.text.partition(", not")[0])
            least = _RELATED if earlier.since >= turn else _SAME
            echo = (role, earlier.role) == ("agent", "user") and shared >= least
            if echo or (stem_words(text) <= stem_words(earlier.text) and not (opposite or swapped or reversing)):
                return
            # An agent does not overrule its user, and nobody overrules themselves within one message.
            may_overrule = earlier.since < number and (role == "user" or earlier.role == "agent")
            conflicts = swapped or (reversing and shared >= _RELATED) or (opposite and _is_alike(text, earlier))
            if may_overrule and conflicts:
                earlier.until = number
        for question in keep_current(self.questions):
            if question.since < number and len(stem_words(text) & stem_words(question.text)) > 1:
                question.until = number if measure_overlap(text, question.text) >= _RELATED else None
        _append(self.decisions, Point(text, role, number))

    def rewind(self, number: int) -> None:
        for points in (self.decisions, self.questions):
            points[:] = [point for point in points if point.since < number]
            for point in points:
                point.until = None if point.until is None or point.until >= number else point.until
        self.turns = [turn for turn in self.turns if turn.since < number]
        self.reply = []

    def _drop_unawaited(self) -> None:
        """Drops the agent's last questions: an agent that carries on was not waiting for an answer."""
        if self.reply:
            self.questions = [q for q in self.questions if (q.role, q.since) != ("agent", self.last)]
        self.reply = []

    def _add_question(self, text: str, role: str, number: int) -> None:
        if not any(measure_overlap(text, known.text) >= _SAME for known in keep_current(self.questions)):
            _append(self.questions, Point(text, role, number))

    def _collect_points(self, said: list[Sentence], role: str, number: int) -> None:
        reversing = role == "user" and any(cues.is_reversal(sentence.text) for sentence in said)
        for sentence in said:
            if cues.is_left_open(sentence):
                self._add_question(sentence.text, "nobody", number)
            elif cues.is_decision(sentence, role) and not cues.parse_option(sentence.text):
                self.decide(cues.tidy(sentence.text), role, number, reversing)

    def _apply_answer(self, said: list[Sentence], number: int) -> None:
        """Ends those of the agent's last questions that the user's message answers, and records what it decides."""
        asked = [question for question in keep_current(self.questions) if question.since == self.last]
        waiting = [question for question in asked if question.role == "agent"]
        items = {one.text: one.item for one in self.reply if one.item}
        statements = [one for one in said if not cues.is_question(one.text)]
        direct = statements[:1] == said[:1] and _is_direct_answer(said)
        for question in asked:
            by_number = [one for one in statements if one.item and one.item == items.get(question.text)]
            about = by_number or [one for one in statements if stem_words(one.text) & stem_words(question.text)]
            about = said[:2] if direct and waiting == [question] else about
            if any(cues.is_deferral(one.text) for one in about):
                continue
            if by_number or (about and question.role == "agent") or cues.is_offer(question.text):
                question.until = number
            if by_number and cues.is_question(question.text):
                self.decide(f"{question.text} {by_number[0].text}", "user", number)
        if len(waiting) <= 1 and not said[0].item and (settled := _derive_decision(said[0].text, self.reply)):
            self.decide(settled, "user", number)


def _is_direct_answer(said: list[Sentence]) -> bool:
    if cues.parse_verdict(said[0].text) is not None or cues.parse_option(said[0].text):
        return True
    return 0 < len(stem_words(" ".join(one.text for one in said))) <= _SHORT_REPLY


def _derive_decision(answer: str, reply: list[Sentence]) -> str:
    """Returns the decision that a yes, a no or an option's number makes of the agent's proposal, or "" if none."""
    option, verdict = cues.parse_option(answer), cues.parse_verdict(answer)
    choice = next((one.text for one in reply if option and one.item == option), "")
    if choice and not cues.is_question(choice):
        return f"Chosen: {choice}"
    proposals = [one.text for one in reply if cues.is_proposal(one.text)][-2:]
    # "Yes, but ..." agrees to something other than what was proposed.
    if verdict is None or not proposals or cues.is_deferral(answer) or (verdict and _RESERVATION.search(answer)):
        return ""
    proposal = cues.to_statement(max(proposals, key=lambda text: len(stem_words(text))))
    return f"{'Agreed' if verdict else 'Declined'}: {proposal}"


def keep_current(points: list[Point]) -> list[Point]:
    return [point for point in points if point.until is None]


def score_turn(turn: Turn) -> int:
    """Scores how much a turn tells about the session."""
    return 3 * min(turn.edits, 3) + min(len(stem_words(turn.request)), 6) + min(len(stem_words(turn.outcome)), 12) // 2


def _is_alike(text: str, earlier: Point) -> bool:
    one, other = stem_words(text), stem_words(earlier.text)
    return len(one & other) >= _SAME * len(one | other)


def _append(points: list[Point], point: Point) -> None:
    """Appends a point. A full list drops an ended one first, then one of the agent's, then the oldest."""
    points.append(point)
    if len(points) > _POINTS:
        points.remove(min(points[:-1], key=lambda old: (old.until is None, old.role != "agent")))


def _are_questions(said: list[Sentence]) -> bool:
    return all(cues.is_question(sentence.text) for sentence in said)


def _has_content(text: str) -> bool:
    return len(stem_words(text)) > 1 or (bool(stem_words(text)) and len(text.split()) > 3) or not text.isascii()


def _extract_request(said: list[Sentence]) -> str:
    texts = (one.text for one in said if not (cues.parse_option(one.text) or cues.is_dismissal(one.text)))
    return _join_leading([cues.tidy(text) for text in texts if _has_content(text)], _REQUEST_CHARACTERS)


def _extract_outcome(said: list[Sentence]) -> str:
    statements = [one for one in said if _has_content(one.text) and not one.text.endswith(":")]
    statements = [one for one in statements if not (cues.is_question(one.text) or cues.is_narration(one.text))]
    # A list before a question holds options, which nobody has acted on.
    lists_options = any(cues.is_question(one.text) for one in said)
    return _join_leading([one.text for one in statements if not (one.is_listed and lists_options)], _OUTCOME_CHARACTERS)


def _join_leading(texts: list[str], limit: int) -> str:
    """Returns the first sentence, with the second if both fit."""
    ended = [text if text[-1] in ".!?。！？" else f"{text.rstrip(':,;')}." for text in texts[:2]]
    return " ".join(ended if len(" ".join(ended)) <= limit else ended[:1])
