"""Tells from the words around a reference that it is not meant to name anything that exists.

That is so in a prohibition, in history and in an example of naming. A cue counts only where it governs the reference:
"do not forget to update X" and "the legacy parser is in X" still mean X.
"""

import re

from lore_ls.instructions.documents import CODE, Document, Paragraph, Reference

IGNORE = re.compile(r"<!--\s*lore-ls:\s*ignore\s*-->")

_NEGATION = r"(?:do not|don't|dont|never|must not|mustn't|should not|shouldn't|avoid|stop|no need to|not to)"
_GONE = (
    r"(?:removed|deleted|dropped|retired|renamed|replaced|superseded|deprecated|obsolete|gone|moved|merged|folded"
    r"|split|migrated|eliminated|banned|forbidden|prohibited)"
)
# Other references, and the words that join them to this one.
_LIST = rf"(?:[\s,/(]|{CODE}|\b(?:and|or|nor|the|an?|any|its|our)\b)*"
_NOUN = r"(?:\s+[\w-]+){0,2}?"
# After one of these a sentence goes on to what is allowed, or to where something is.
_TURN = re.compile(
    r"[;:—–]| - |\b(?:without|unless|until|before|after|because|since|but|except|outside|other than|which|when|if|so)\b"
    r"|,\s*(?:and |then |always |just |only )?(?:use|run|call|see|prefer|put|import|go|edit|add|keep)\b|\(see\b"
)
# With these a negation demands the thing, or only describes it.
_NO_BAN = "forget|skip|omit|bypass|hesitate|miss|ignore|duplicat|have|support|work|know|match|belong"
_PROHIBITION = re.compile(rf"\b{_NEGATION}\b(?!\s+(?:{_NO_BAN}))(.*)")
_PLACE = re.compile(rf"\b(?:in|from|into|to|under|inside|by|of|on|with|for){_LIST}$")
_BEFORE = re.compile(
    rf"""(?:
        \b(?:not|no|(?:instead\ of|rather\ than)(?:\ \w+ing)?|in\ place\ of)
      | \b(?:replaces|replaced(?!\ (?:by|with))|supersedes|no\ longer\ \w+)
      | \b(?:formerly|previously|originally|once|used\ to\ \w+)(?:\ (?:called|named|known|lived?|was))?
        (?:\ (?:as|in|at))?
      | \b(?:old|former|removed|deleted|retired|dropped|obsolete|deprecated|defunct)(?:\ (?!(?:in|from|by|to)\b)\w+)?:?
      | \b(?:renamed|moved|migrated|migrating|extracted|ported)(?:\ (?:from|out\ of))?
      | \b(?:was|were)\ (?:called|named) | \(was:?
      | \b(?:named|names?|naming)\ (?:like|such\ as) | [❌✗🚫]\s*(?:\w+:)?
    ){_LIST}$""",
    re.VERBOSE,
)
_AFTER = re.compile(
    rf"""{_LIST}{_NOUN}[\s,():—–-]*(?:which\ |that\ )?(?:
        (?:is|are|was|were|has\ been|have\ been|had\ been|got|has|have)\ (?:now\ |since\ |\w+ly\ )?{_GONE}\b
      | (?<=[(—–:])\s*(?:now\ )?{_GONE}\s*(?:[).,;]|$|in\b)
      | (?:is|are)\ no\ longer | no\ longer\ exist
      | used\ to\ (?:be|live|hold|have|exist) | (?:does|do)(?:\ not|n't)\ exist | became\b
      | (?:must|should)\ (?:not|never)\ be\ (?:used|added|re)
    )""",
    re.VERBOSE,
)
_NAMING = re.compile(
    r"\b(?:naming|(?:kebab|snake|camel|pascal)[ _-]?case|(?:file|class|function|test)[ -]?names?\b(?! is)|suffix|prefix"
    r"|name (?:it|them|files?|tests?|your|new|each)|named (?:after|for|like))"
)
_EXAMPLE = re.compile(r"\be\.g\b|\bexamples?\b|\bsuch as\b|\blike\b|\bfor instance\b|✅|\bgood\b|\(")
_DEAD_HEADING = re.compile(
    r"^\W*(?:(?:what (?:was|we) |recently )?(?:removed|deleted|renamed|retired)|history|changelog|before\W*$"
    r"|anti-?patterns?|(?:do not|don't|never|avoid)(?: (?:use|add|do)(?: th\w+)?)?\W*$"
    r"|don'ts|forbidden|bad\b|wrong\b)|❌|\b(?:patterns?|apis?|names) (?:to avoid|not to use)\W*$"
)
_DEAD_LEAD_IN = re.compile(
    rf"(?:\b{_NEGATION}(?: (?:use|add|create|call|import|run|re\w+|bring back))?"
    r"(?: (?:any of )?(?:th\w+|the following))?(?: \w+)?"
    rf"|\b(?:were|was|been|are) {_GONE}[^.:]*|\bno longer exists?[^.:]*)\W*:\W*$"
)
_VERDICT = re.compile(
    r"(❌|✗|\b(?:bad|wrong|don't|avoid|before|old|incorrect)\b\s*(?:[:(-]|$))"
    r"|✅|✓|\b(?:good|correct|after|do)\b"
)


def is_excused(document: Document, paragraph: Paragraph, reference: Reference) -> bool:
    """Whether the reference is silenced, or its text does not say that the thing exists."""
    if IGNORE.search(document.lines[reference.line - 1]):
        return True
    context = [_normalise(text) for text in (*paragraph.headings[-1:], *paragraph.lead_ins)]
    if any(_DEAD_HEADING.search(text) or _DEAD_LEAD_IN.search(text) for text in context):
        return True
    if paragraph.kind == "code" and _is_under_bad_example(document, paragraph, reference):
        return True
    before, after = _normalise(reference.before), _normalise(reference.after)
    if _BEFORE.search(before) or _AFTER.match(after) or _is_prohibited(before):
        return True
    is_about_names = _NAMING.search(before) or any(re.search(r"\bnaming\b", text) for text in context)
    return bool(is_about_names and (_EXAMPLE.search(before) or any("example" in text for text in context)))


def _normalise(text: str) -> str:
    return text.lower().replace("’", "'").replace("*", "").replace("\n", " ")


def _is_prohibited(before: str) -> bool:
    """Whether it is what is forbidden, and not the place where something is: "never log secrets in X"."""
    found = _PROHIBITION.search(_TURN.split(before)[-1])
    return bool(found and not (_PLACE.search(found[1]) and len(found[1].split()) > 2))


def _is_under_bad_example(document: Document, paragraph: Paragraph, reference: Reference) -> bool:
    for line in reversed(document.lines[paragraph.line - 1 : reference.line]):
        comment = re.search(r"(?:^|\s)(?://|#|<!--|--)\s(.*)", line)
        if comment and (verdict := _VERDICT.search(_normalise(comment[1]))):
            return bool(verdict[1])
    return False
