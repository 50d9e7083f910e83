"""Classifies an English sentence by its role in a conversation: decision, proposal, agreement, refusal or open point.

A decision that is missed can still be found by search, while a false one misleads every later session. So each cue is
narrow.
"""

import re

from lore_ls.sessions.transcripts.sentences import Sentence, stem_words


def _compile_any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


# Lead-in words that say nothing. The second group counts only before a pause: "No tests run" must keep its "No".
_OPENER = (
    r"(?:(?:ok(?:ay)?|yes|yeah|yep|thanks|hmm+|actually|so|and|but|also|then|now|please|just|hey|hi|alright)[\s,.:!—–]++"
    r"|(?:no|nope|right|good|great|fine|sure|hello|wait|perfect|nice|cool|one more thing|on second thoughts?)"
    r"(?:[,.:!]| [—–-])\s++)*+"
)
_CHOOSE = (
    r"(?:use|go with|keep|stick (?:with|to)|switch|move|drop|store|adopt|stay (?:on|with)|standardi[sz]e|treat|pin|cap"
    r"|default to|leave|make (?:it|them)|put|require|support|rely|return|reject)\b"
)
_CONTRAST = r"(?:\binstead\b|\brather than\b|, not\b|\bin favou?r of\b)"
_REASON = r"(?:\bbecause\b|\bsince\b|\bso that\b|\bto avoid\b|\botherwise\b)"
_DECIDED = (
    r"^(?:design )?decision\s?:",
    r"\b(?:i|we)(?:'ve| have)? (?:decided|agreed|settled on|chose|chosen|opted|went with|ruled out)\b",
    r"\b(?:the decision is|from now on|going forward)\b",
    r"\b(?:i'm|we're|we are|i'll|we'll|^) ?(?:go(?:ing)?|stick(?:ing)?|staying) with\b",
)
_USER_DECIDES = _compile_any(
    *_DECIDED,
    rf"\b(?:let'?s|we'll|we will|we should|we're going to|i'd rather|i want to) (?:just |only |not )?{_CHOOSE}",
    r"\b(?:let'?s not|we(?:'re| are) not (?:going to|\w+ing)|we (?:won't|will not|shouldn't|must|never|always))\b",
    r"\b(?:(?:i|we) (?:don't|do not) want|i prefer|must (?:not|never|always|stay|remain)|should (?:never|always))\b",
    rf"^{_OPENER}(?:don'?t|do not|never|always|stop using|stick (?:with|to)|keep (?!going|working|trying))\s*\w",
    rf"^{_OPENER}(?:use|go with|switch (?:\w+ ){{0,3}}to)\b",
    rf"^{_OPENER}{_CHOOSE}.*(?:{_CONTRAST}|{_REASON})",
)
_AGENT_DECIDES = _compile_any(
    *_DECIDED,
    r"^(?:(?:so|and|but|instead),? )?(?:(?:i|we)(?:'ve|'ll|'m| will| have| am)? )?"
    r"(?:us(?:e|ed|ing)|ke(?:ep|pt|eping)|switch(?:ed|ing)?|mov(?:e|ed|ing)|stor(?:e|ed|ing)|left|put|made|picked"
    rf"|dropped|replaced|pinned|capped|implemented|did not|didn't|won't)\b.*(?:{_CONTRAST}|{_REASON})",
    r"\b(?:i|we)(?:'ve| have)? (?:deliberately|intentionally)\b",
)
_HEDGED = _compile_any(
    r"\b(?:maybe|perhaps|might|not sure|wonder|whether|if you|haven't decided|could either|probably)\b",
    r"^(?:if|unless|when|once|why|what|how)\b",
)
# About how the work is done in this session, not about the product.
_CHORE = _compile_any(
    r"\b(?:don'?t|do not|never) (?:worry|bother|know|think|understand|see|mind|forget|care|remember|stop|ask)\b",
    r"\b(?:commit|push|run|start|change anything|edit anything|write (?:any )?code)\b.*\b(?:yet|for now)\b",
    r"\b(?:grep|rg|ripgrep|sed|cat|find command|sub-?agents?|todo list)\b",
    r"\b(?:read|edit|write|bash|search|task|glob) tool\b",
    r"\bto (?:read|look|check|see|inspect|search|find|explore|verify|confirm|understand|investigate|debug|reproduce)\b",
    r"\b(?:let me|keep in mind|keep (?:it|this|your \w+) (?:short|brief)|move on|your (?:best )?judge?ment)\b",
)
_DECISION_HEADING = _compile_any(r"^\W*(?:key |design |main )?(?:decisions?|choices)(?: made| taken)?\W*$")
_OPEN_HEADING = _compile_any(
    r"open (?:questions?|points?|issues?)|unresolved|still open|to (?:be )?decided?\b|undecided"
)
_LEFT_OPEN = _compile_any(
    r"\b(?:open question|still (?:open|unclear|undecided|unknown)|remains? (?:open|unclear|unknown)|undecided|TBD)\b",
    r"\b(?:need|have|has|needs) to (?:decide|figure out|work out) (?:wh|if|how|on)|\bto be (?:decided|determined)\b",
    r"\b(?:haven't|have not|not yet) decided\b|\b(?:unclear|not sure|don't know|do not know)(?: yet)? (?:whether|if)\b",
    r"\bcould(?: not|n't) (?:determine|confirm|tell|establish|work out) (?:wh|if|how)",
)
_NOTHING_OPEN = _compile_any(
    r"^(?:none|nothing|n/a)\b|\bno (?:\w+ )?open question|\b(?:settles|answers|resolves|closes) th"
)
_DEFERS = _compile_any(
    r"\b(?:not sure|no idea|dunno|don't know|do not know|undecided|TBD|haven't decided|(?:decide|that|it) later)\b",
    r"\b(?:need to|have to|i'll|will|let me) (?:ask|check with|talk to|think about|get back)\b",
    r"\b(?:leave (?:\w+ ){1,3}open|park (?:it|that)|(?:can't|cannot|couldn't|could not) (?:tell|determine|say))\b",
)
_COURTESY = _compile_any(
    r"\b(?:anything else|makes? sense|(?:sounds?|looks?) (?:good|right|ok)|what would you like|how can i help)\b",
    r"\b(?:me to|i) (?:go ahead|proceed|continue|commit|push|run|start|open a|create a p|explain|show|apply|do that)",
    r"\b(?:what next|what's next|thoughts|ready to|work on next|what do you think)\b",
)
_OFFER = _compile_any(r"^(?:(?:do you )?want me to|would you like me to|shall i|should i) (?:also )?")
_PROPOSAL = _compile_any(
    r"\b(?:i(?:'d| would)? (?:recommend|suggest|propose|lean)|my (?:recommendation|suggestion|proposal))\b",
    r"\bi'd (?:go|use)\b|^(?:we|i) could\b|^(?:should|shall) we\b",
)
_AGREES = _compile_any(
    r"^\W*(?:yes|yeah|yep|sure|agreed|go ahead|go for it|do (?:it|that)|sounds good|lgtm|makes sense|please do)\b",
    rf"^{_OPENER}(?:let'?s )?(?:do (?:it|that)|go ahead|go with (?:that|your \w+))\W*$|^ok(?:ay)?\W*$",
)
_REFUSES = _compile_any(
    r"^\W*(?:no|nope|nah)(?: ?[,.:!—–-]|$| thanks| need| don'?t)", r"^\W*(?:don'?t|let'?s not) do (?:that|it)\b"
)
_PICKS = _compile_any(
    rf"^{_OPENER}(?:let'?s )?(?:go with |do |use |take )?(?:option |approach |#)?([1-9a-d])(?:[.,!](?!\d)|$| please)"
)
_REVERSES = _compile_any(
    r"\b(?:actually|after all|on second thought|scratch that|changed my mind|change of plan|revert|back to)\b"
)
_REJECTED = _compile_any(
    r"(?:instead of|rather than|, not|(?:switch|mov)\w* (?:away )?from|\bdrop|stop using"
    r"|(?:don'?t|do not|let'?s not) use)"
    r" ((?:(?!to\b|and\b|for\b|because\b|since\b|in\b|so\b)[\w`-]+ ?){1,3})"
)
_DISMISSES = _compile_any(rf"^{_OPENER}(?:never mind|don'?t worry|not sure|no idea)\b")
_LEAD_IN = _compile_any(f"^{_OPENER}")
_ASKS_FOR_WORK = re.compile(rf"^{_OPENER}(?:(?:can|could|would|will) (?:you|we) (?:please )?)", re.IGNORECASE)
_PREAMBLE = re.compile(
    rf"^{_OPENER}(?:(?:can|could|would|will) you |i(?:'d like| want| need) (?:you )?to |help me |let'?s )?(?:please )?",
    re.IGNORECASE,
)
_NARRATION = _compile_any(
    rf"^{_OPENER}(?:first,? |next,? )?(?:let me|let's|i'll|i will|i'm going to|i need to|now i)\b",
    r"^(?:you're (?:absolutely )?right|good (?:catch|question|point|call)|here(?:'s| is| are)\b)",
    r"^(?:you're welcome|happy to|glad |hello\b|all done)",
)


def is_question(text: str) -> bool:
    return text.rstrip("\"')*").endswith(("?", "？"))


def is_decision(sentence: Sentence, role: str) -> bool:
    text = sentence.text
    if is_question(text) or text.endswith(":") or not stem_words(text) or is_left_open(sentence):
        return False
    if _DECISION_HEADING.match(sentence.heading):
        return True
    cue = _USER_DECIDES if role == "user" else _AGENT_DECIDES
    return bool(cue.search(text)) and not (_HEDGED.search(text) or _CHORE.search(text))


def is_left_open(sentence: Sentence) -> bool:
    text = sentence.text
    if _NOTHING_OPEN.search(text) or text.endswith(":") or len(stem_words(text)) < 2:
        return False
    return bool(_OPEN_HEADING.search(sentence.heading) or _LEFT_OPEN.search(text))


def is_work_question(text: str) -> bool:
    """Returns whether the text is a question about the work, and not a courtesy or a polite request."""
    return is_question(text) and bool(stem_words(text)) and not (_COURTESY.search(text) or _ASKS_FOR_WORK.match(text))


def is_offer(text: str) -> bool:
    return bool(_OFFER.match(text)) and " or " not in text


def is_proposal(text: str) -> bool:
    """Returns whether a plain yes or no in reply to the text settles something."""
    if is_question(text) and " or " in text:
        return False
    return bool(_PROPOSAL.search(text) or _OFFER.match(text)) and not (_COURTESY.search(text) or _CHORE.search(text))


def to_statement(proposal: str) -> str:
    """Turns a proposal such as `Should I add an index?` into `add an index.`"""
    rest = re.sub(r"(?i)^(?:should|shall) we ", "", _OFFER.sub("", proposal))
    return proposal if rest == proposal else f"{rest.rstrip('?')}."


def parse_verdict(reply: str) -> bool | None:
    """Returns True if the reply agrees, False if it refuses, and None if it does neither."""
    return False if _REFUSES.match(reply) else True if _AGREES.match(reply) else None


def parse_option(reply: str) -> str:
    """Returns the number or letter of the option that the reply chooses, or "" if it chooses none."""
    found = _PICKS.match(reply)
    return found[1].lower() if found else ""


def is_deferral(text: str) -> bool:
    return bool(_DEFERS.search(text))


def is_reversal(text: str) -> bool:
    return bool(_REVERSES.search(text))


def find_rejected(decision: str) -> frozenset[str]:
    """Returns the stems of the words for what a decision turns down."""
    return stem_words(" ".join(_REJECTED.findall(decision)))


def is_dismissal(text: str) -> bool:
    return bool(_DISMISSES.match(text))


def is_narration(text: str) -> bool:
    return bool(_NARRATION.match(text))


def tidy(sentence: str) -> str:
    """Removes a sentence's lead-in, and capitalises it unless it starts with a name from code."""
    text = _LEAD_IN.sub("", sentence) or sentence
    return text[0].upper() + text[1:] if re.match(r"[a-z']+[ ,]", text) else text


def strip_preamble(request: str) -> str:
    rest = _PREAMBLE.sub("", request) or request
    return tidy(rest.rstrip("?") if _ASKS_FOR_WORK.match(request) else rest)
