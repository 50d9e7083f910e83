"""Reads a written plan: its heading, its goal, and the choices that it argues for."""

import re
from dataclasses import replace

from lore_ls.sessions.transcripts import cues, reports
from lore_ls.sessions.transcripts.sentences import Sentence, complete, measure_overlap, split_sentences

# More finds more of a plan's choices, and more of its mere steps.
_MAX_CHOICES = 2
# A goal with this share of the heading's words makes the heading needless.
_RESTATES = 0.7

_TITLE = re.compile(r"^#{1,2} +(?:(?:\w+ )?plan\b ?[:—–-]? *)?(.*)", re.IGNORECASE | re.MULTILINE)
_PLAN_SUFFIX = re.compile(r"(?: [-—–]|:)? (?:implementation )?plan$", re.IGNORECASE)
_HANDED_OVER = re.compile(
    r"[^\n]{0,200}\b(?:implement|execute|follow)\b[^\n]{0,40}\bplan\b[^\n]{0,200}\s+#", re.IGNORECASE
)
_PROPOSED = re.compile(r"<proposed_plan>|^#{1,2} .{0,30}\bplan\b", re.IGNORECASE | re.MULTILINE)
_GOAL = re.compile(r"(?:the |proposed )?(?:goal|summary|overview|objective|approach|solution|fix|design)\b")
GOAL_LABEL = re.compile(r"(?:the )?(?:goal|fix|solution|approach|key insight): ", re.IGNORECASE)
_CONTEXT = re.compile(r"context|background|problem")
_AIM = re.compile(
    r"\b(?:we (?:need|want|'ll|will)|needs? to|should|this (?:plan|change)|the (?:fix|goal|solution))\b", re.IGNORECASE
)
_DECISIONS = re.compile(r"\b(?:decisions?|choices)\b")
_CONSTRAINT = re.compile(r"\b(?:only (?:\w+ )?(?:if|when)|never|must|without)\b|(?:^|\()no\b", re.IGNORECASE)
_STEP = re.compile(r"\blines? ~?\d|\bimports?\b|→|^(?:add|update|remove|if) ", re.IGNORECASE)
_NOT_DESIGN = re.compile(r"^$|verif|test|current|context|background|problem|cause|files|setup")


def is_handed_over(prompt: str) -> bool:
    """Returns whether the prompt is an order to carry out a plan, followed by that plan."""
    return bool(_HANDED_OVER.match(prompt))


def is_proposed(reply: str) -> bool:
    return bool(_PROPOSED.search(reply))


def find_title(plan: str) -> str:
    found = _TITLE.search(plan)
    title = _PLAN_SUFFIX.sub("", found[1].strip()) if found else ""
    return "" if _GOAL.fullmatch(title.lower()) or _CONTEXT.fullmatch(title.lower()) else title


def list_decisions(plan: str) -> list[list[str]]:
    """Returns the sentences of each decision: first the plan's goal, then its choices."""
    said = split_sentences(plan)
    said = [
        replace(one, text=complete(said, index)) for index, one in enumerate(said) if not cues.is_question(one.text)
    ]
    said = [one for one in said if not cues.is_chore(one.text) or _GOAL.match(one.heading)]
    title, goal = find_title(plan), _find_goal(said)
    if not goal or measure_overlap(title, goal[0]) < _RESTATES:
        goal.insert(0, title)
    listed = [one.paragraph for one in said if _DECISIONS.search(one.heading)]
    argued = [one.paragraph for one in sorted(said, key=_weigh, reverse=True) if _weigh(one) and one.text not in goal]
    paragraphs = list(dict.fromkeys(listed)) or sorted(list(dict.fromkeys(argued))[:_MAX_CHOICES])
    choices = [[one.text for one in said if one.paragraph == paragraph] for paragraph in paragraphs]
    return [goal, *choices, reports.list_left_out(said)]


def _find_goal(said: list[Sentence]) -> list[str]:
    """Returns what the plan calls its goal or approach, or else the aim with which its opening section ends."""
    stated = [one.text for one in said if _GOAL.fullmatch(one.heading) or GOAL_LABEL.match(one.text)]
    opening = [one.text for one in said if _CONTEXT.match(one.heading) and not one.is_listed]
    return stated[:2] or [text for text in opening if _AIM.search(text)][:2] or opening[:3]


def _weigh(sentence: Sentence) -> int:
    """Returns how strongly a sentence argues for one way over another. A mere step gets 0."""
    text = sentence.text
    if _NOT_DESIGN.search(sentence.heading) or _STEP.search(text) or len(cues.find_subject(text)) < 5:
        return 0
    return sum(bool(cue.search(text)) for cue in (cues.CONTRAST, cues.REASON, _CONSTRAINT))
