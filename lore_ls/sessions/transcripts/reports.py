"""Finds the agent's own words for what was decided: its report of the work, its assent, or a list under a heading."""

import re

from lore_ls.sessions.transcripts import cues
from lore_ls.sessions.transcripts.sentences import Sentence, complete, split_sentences

# The fewest words about its subject that a report needs. One that leads in to code or a table, which are left out,
# needs more.
_WORDS, _LEAD_IN_WORDS = 3, 5

# Where in the code something happened, which the session's edits record better.
_PLACE = re.compile(r"^`?[\w./-]+\.\w{1,4}(?::[\d-]+)?`?(?: [-—–]|:) | \(lines? [\d, -]+\)")


def find_report(closing: list[Sentence], wish: str) -> list[str]:
    """Returns the one or two sentences of the agent's closing message that best say what it changed for the wish."""
    subject = cues.find_subject(wish)
    ranked = []
    for index, one in enumerate(closing):
        if not cues.REPORT.search(cues.tidy(one.text)) or len(cues.find_subject(one.text)) < 2:
            continue
        text = cues.tidy(_PLACE.sub("", complete(closing, index)))
        words = cues.find_subject(text)
        is_whole = len(words) >= (_LEAD_IN_WORDS if text.endswith(":") else _WORDS)
        if is_whole and not text.endswith("now:") and _is_statement(text) and not cues.CHOICE.search(text):
            fit = min(3, len(subject & words)) + bool(cues.BEHAVIOUR.search(text))
            ranked += [(fit + (not one.is_listed), -index, text)] if fit else []
    best = sorted(ranked, reverse=True)[:2]
    # A second sentence has to clear a higher bar to be worth its room.
    return [text for place, (score, _, text) in enumerate(best) if score > place]


def find_assent(opening: str) -> list[str]:
    """Returns the sentence in which the agent at once takes up what the user said: "Good point, it belongs in X"."""
    said = split_sentences(opening)
    if not (said and cues.ASSENT.match(f"{said[0].text} ")):
        return []
    texts = [cues.tidy(cues.ASSENT.sub("", complete(said, index))) for index in range(len(said))[:2]]
    return [text for text in texts if cues.is_clear(text) and _is_statement(text) and not cues.HEDGE.match(text)][:1]


def list_under(said: list[Sentence], heading: re.Pattern[str]) -> list[str]:
    """Returns the first sentence of each list item under such a heading."""
    items: dict[int, str] = {}
    for one in said:
        if one.is_listed and heading.search(one.heading):
            items.setdefault(one.paragraph, one.text)
    return list(items.values())


def list_left_out(said: list[Sentence]) -> list[str]:
    """Returns what a message lists as out of scope, as the sentences of one decision."""
    return [f"Left out: {text}" for text in list_under(said, cues.EXCLUDED_HEADING)]


def _is_statement(text: str) -> bool:
    return not (cues.is_chore(text) or cues.is_question(text) or cues.NARRATION.search(text))
