"""The shapes in which a conversation decides something, one rule to each.

A rule reads one turn together with the message that it answers, and yields the sentences of each decision, the
essential one first. They are whole sentences from the conversation. A user's words often lean on what came before
("move it there"), so the agent's report of the work is added to them.

A missed decision can still be found by search, while a false one misleads every later session: when in doubt, a rule
yields nothing.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from lore_ls.sessions.transcripts import cues, offers, plans, reports
from lore_ls.sessions.transcripts.dialogue import Turn
from lore_ls.sessions.transcripts.sentences import Sentence, complete

# A user's words need this many words about their subject to stand without the agent's.
_SELF_CONTAINED = 3
_PICK_CHARACTERS = 200
# Agents put their weightiest decisions first in a list, and pad it with details.
_MAX_LISTED = 4


@dataclass(frozen=True)
class Exchange:
    """A turn between its neighbours."""

    before: Turn
    turn: Turn
    after: Turn
    # The agent's message that the user answers, and the one with which it ends this turn.
    offer: list[Sentence]
    closing: list[Sentence]

    @property
    def answer(self) -> str:
        return self.turn.said[0].text if self.turn.said else ""

    @property
    def is_carried_out(self) -> bool:
        """Whether edits followed, in this turn or, if the user broke in, in the next."""
        return bool(self.turn.edits or (not self.closing and self.after.edits))

    def find_report(self, wish: str) -> list[str]:
        return reports.find_report(self.closing, wish) if self.turn.edits else []


Rule = Callable[[Exchange], Iterator[list[str]]]


def approved_plan(exchange: Exchange) -> Iterator[list[str]]:
    """The user hands over a plan, or approves the agent's."""
    turn, before = exchange.turn, exchange.before
    if plans.is_handed_over(turn.prompt):
        yield from plans.list_decisions(turn.prompt)
        yield [text for text in exchange.find_report(plans.find_title(turn.prompt)) if cues.BEHAVIOUR.search(text)][:1]
    elif turn.plan and exchange.is_carried_out:
        yield from plans.list_decisions(turn.plan)
    elif _agrees(exchange) and not before.edits and (before.plan or plans.is_proposed(before.reply)):
        yield from plans.list_decisions(before.plan or before.reply)


def numbered_answers(exchange: Exchange) -> Iterator[list[str]]:
    """The agent asks several numbered questions, and the user answers by their numbers."""
    asked = {one.item: one.text for one in offers.list_questions(exchange.offer) if one.item}
    for one in exchange.turn.said:
        question = asked.pop(one.item, "")
        if question and _is_answer(one.text) and not cues.is_chore(question):
            yield _keep_substantial([f"{question} {one.text}"])


def picked_option(exchange: Exchange) -> Iterator[list[str]]:
    """The agent offers several ways, and the user takes one, perhaps with a reason or a condition."""
    # A lone "B. It is simpler" is a pick and no list.
    labels = {one.item for one in exchange.turn.said if one.item}
    first_line = exchange.turn.prompt.partition("\n")[0][:_PICK_CHARACTERS]
    answer = first_line if len(labels) < 2 and cues.PICK.match(first_line) else exchange.answer
    if picked := offers.find_picked(exchange.offer, answer):
        remarks = [cues.tidy(one.text) for one in exchange.turn.said if _is_answer(one.text)]
        remarks = [text for text in remarks if _keep_substantial([text]) and not cues.is_chore(text)]
        # A rule among them is a decision of its own.
        remarks = [text for text in remarks if not cues.RULE.search(text)]
        yield _add_report([*picked[:2], *remarks[:1], *picked[2:]], exchange)


def declined_offer(exchange: Exchange) -> Iterator[list[str]]:
    """The agent offers to do something, and the user says no."""
    was_offered = any(cues.OFFER.search(one.text) for one in exchange.offer[-2:])
    if was_offered and cues.REFUSAL.match(exchange.answer) and (proposal := offers.find_proposal(exchange.offer)):
        yield [f"Declined: {proposal[0]}"]


def wish_carried_out(exchange: Exchange) -> Iterator[list[str]]:
    """The user says how something is to be, and edits follow."""
    if exchange.is_carried_out and (wishes := _list_wishes(exchange.turn)):
        clear = list(filter(cues.is_clear, wishes))
        report = exchange.find_report(" ".join(wishes)) or (reports.find_assent(exchange.turn.opening) if clear else [])
        if report:
            yield [*clear[:1], *report[:1], *clear[1:2], *report[1:]]
        else:
            yield _keep_substantial([text for text in clear if not cues.POINTS_BACK.match(text)][:2])


def accepted_proposal(exchange: Exchange) -> Iterator[list[str]]:
    """The user says yes to what the agent proposes, which may be the user's own idea of the turn before."""
    was_offered = any(cues.OFFER.search(one.text) for one in exchange.offer)
    if not (_agrees(exchange) and (was_offered or exchange.is_carried_out)):
        return
    proposal = offers.find_proposal(exchange.offer)
    if proposal and not cues.is_chore(proposal[0]):
        yield _add_report([f"Agreed: {proposal[0]}", *proposal[1:]], exchange)
    elif not (proposal or exchange.before.edits):
        yield [text for text in exchange.find_report(exchange.before.prompt) if cues.BEHAVIOUR.search(text)]


def correction(exchange: Exchange) -> Iterator[list[str]]:
    """The user finds fault with the work, without saying what to do, and the agent changes it."""
    if exchange.offer and not cues.is_chore(exchange.answer) and (report := exchange.find_report(exchange.turn.prompt)):
        shared = cues.find_subject(exchange.turn.prompt) & cues.find_subject(report[0])
        if len(shared) > (0 if cues.BEHAVIOUR.search(report[0]) else 2):
            why = [
                one.text
                for one in exchange.turn.said
                if cues.is_clear(one.text) and cues.find_subject(one.text) & shared
            ]
            yield [report[0], *(f"Raised: {cues.tidy(text)}" for text in _keep_substantial(why[:1])), *report[1:]]


def design_answer(exchange: Exchange) -> Iterator[list[str]]:
    """While they talk a design over, the user steers and the agent goes along with it."""
    if exchange.turn.edits or cues.UNDO.search(exchange.answer):
        return
    assent, asked = reports.find_assent(exchange.turn.opening), offers.find_subject_question(exchange.offer)
    wishes = [text for text in _list_wishes(exchange.turn) if cues.is_clear(text) or (assent and _is_answer(text))]
    if assent and (wishes or (asked and not cues.HEDGE.search(exchange.answer))):
        yield [*(wishes or asked)[:1], *assent]
    elif _keep_substantial(wishes[:1]) and (exchange.after.edits or asked) and not cues.HEDGE.search(wishes[0]):
        yield [*asked[:1], *wishes[:2]]


def stated_rule(exchange: Exchange) -> Iterator[list[str]]:
    """The user lays down a rule, which holds whether or not anything is edited."""
    for one in [] if plans.is_handed_over(exchange.turn.prompt) else exchange.turn.said:
        text = one.text
        is_firm = _is_answer(text) and not (cues.HEDGE.search(text) or cues.PICK.match(text) or text.endswith(":"))
        if cues.RULE.search(text) and is_firm and not cues.is_chore(text):
            yield [cues.tidy(text)]


def answer_in_tool(exchange: Exchange) -> Iterator[list[str]]:
    """The agent asks through a tool, and the user picks or types an answer."""
    for question, answer in exchange.turn.answers:
        if _is_answer(answer) and not (cues.is_chore(answer) or cues.COURTESY.search(question)):
            yield [f"{question} Chosen: {offers.strip_recommendation(answer)}"]


def agents_choice(exchange: Exchange) -> Iterator[list[str]]:
    """The agent says that it chose between ways, in the work that it did."""
    if not exchange.turn.edits:
        return
    listed = filter(cues.is_clear, reports.list_under(exchange.closing, cues.DECIDED_HEADING))
    yield from ([text] for text in islice(listed, _MAX_LISTED))
    for one in exchange.closing:
        if cues.CHOICE.search(one.text) and not cues.is_chore(one.text):
            yield [cues.tidy(one.text)]


# Readings of the user's message. The first that yields something holds.
_READINGS: tuple[Rule, ...] = (
    approved_plan,
    numbered_answers,
    picked_option,
    declined_offer,
    wish_carried_out,
    accepted_proposal,
    correction,
    design_answer,
)
# These hold besides.
_ADDITIONS: tuple[Rule, ...] = (stated_rule, answer_in_tool, agents_choice)


def apply_rules(exchange: Exchange) -> Iterator[tuple[Rule, list[str]]]:
    for rule in _READINGS:
        if found := [(rule, sentences) for sentences in rule(exchange) if sentences]:
            yield from found
            break
    for rule in _ADDITIONS:
        yield from ((rule, sentences) for sentences in rule(exchange) if sentences)


def _agrees(exchange: Exchange) -> bool:
    answer = exchange.answer
    return bool(cues.AGREEMENT.match(answer)) and not (cues.RESERVATION.search(answer) or cues.DEFERRAL.search(answer))


def _is_answer(text: str) -> bool:
    return bool(text) and not (cues.is_question(text) or cues.DEFERRAL.search(text))


def _list_wishes(turn: Turn) -> list[str]:
    wishes = [
        cues.to_imperative(complete(turn.said, index))
        for index, one in enumerate(turn.said)
        if (cues.WISH.search(one.text) or cues.RULE.search(one.text)) and not cues.is_chore(one.text)
    ]
    return [text for text in wishes if not (cues.is_chore(text) or cues.QUOTATION.match(text))]


def _keep_substantial(sentences: list[str]) -> list[str]:
    return sentences if len(cues.find_subject(" ".join(sentences))) >= _SELF_CONTAINED else []


def _add_report(sentences: list[str], exchange: Exchange) -> list[str]:
    report = exchange.find_report(" ".join(sentences)) or reports.find_assent(exchange.turn.opening)
    return [*sentences, *report[:1]]
