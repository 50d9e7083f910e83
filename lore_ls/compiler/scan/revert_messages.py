"""Reads commit messages: which are reverts, of what and why, and whose change has landed again."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lore_ls.compiler.scan.proposals import QUOTE_CHARACTERS
from lore_ls.git.log import Message
from lore_ls.sessions.transcripts.cleanup import cut_unscrubbed, sanitise
from lore_ls.sessions.transcripts.sentences import split_sentences, stem_words

# A reason stands near the start, and what follows in a long message is a log or a list of commits.
_READ_CHARACTERS = 4000
_SUBJECT_CHARACTERS = 400
_MOST_SENTENCES = 4
# A sentence that names no harm must have this many words that the subject lacks.
_LEAST_NEW_WORDS = 3
# A revert that names no commit is often a tidying-up within a branch, so it must say more.
_LEAST_WORDS_UNNAMED = 6
# "It broke the build" tells the next person nothing.
_VAGUE = stem_words(
    "revert commit change PR issue update fix address somehow broke broken break breaks cause fail failure test "
    "build CI downstream upstream internal some several main master"
)

_SCOPE = r"(?:\[[^\]]{1,40}\]\s*|[\w/.-]{1,30}(?:\([^)]{0,40}\))?!?:\s+){0,2}?"
_PARTLY = r"(?:partial(?:ly)?|partly|mostly)"
_UNDO = r"(?:revert(?:s|ed|ing)?|roll(?:s|ed)? ?back(?= of\b| [\"“'])|back(?:s|ed)? ?out)"
_REVERT = re.compile(
    rf"(?i){_SCOPE}(?:(?:{_PARTLY}|temporar\w+|automated|manually)\s+)?{_UNDO}(?: of)?"
    r"(?:\([^)]{0,40}\))?(?:!?:\s*|\s+|$)"
)
_RELAND = re.compile(
    rf"(?i){_SCOPE}(?:re-?(?:land|appl[yi]|introduc|merg|add|do|submit|enabl|instat)\w*|roll ?forward|un-?revert\w*)"
    r"(?: of)?:?\s+"
)
_QUOTED = re.compile(r"[\"“](.+)[\"”](.*)|'(.+)'(.*)|[\"“](.+)()")
_REVERTS_COMMIT = re.compile(rf"(?im)^(?:this )?(?:{_PARTLY} )?(?:reverts?|backs out) (?:commit )?([0-9a-f]{{7,64}})\b")
_SAYS_RELANDED = re.compile(r"(?i)\b(?:re-?(?:land|appl[yi]|introduc|submit)\w*|roll(?:s|ing)? ?forward)\b[^\n]{0,200}")
_COMMIT_OR_NUMBER = re.compile(r"\b[0-9a-f]{7,64}\b|#\d+\b")
_NUMBER = re.compile(r"\s*\([#!]\d+\)")
_MERGE = re.compile(r"Merge (?:pull request|branch|remote|tag)\b")

# All that follows one of these was written by a tool, or describes the change that was reverted.
_TOOLS_TEXT = re.compile(
    r"(?im)^(?:<!-- This is an auto-generated|#* ?Summary by \w+|#? ?Conflicts:|\W{0,9}Generated (?:with|by) "
    r"|\*+ Original change description|> \[!NOTE\]|-{5,}$|#+ (?:Checklist|Test(?:ing| plan))|Test Plan:)"
)
_NOT_SAID = re.compile(
    r"(?s:<!--.*?(?:-->|\Z))|<INSERT[^>]*>|(?s:<details>.*?(?:</details>|\Z))"
    r"|(?i:^Original (?:commit|change|PR|issue).*:\n+(?:(?:[ \t>].*\n+)+|(?s:.*)))"
    r"|^(?:[A-Za-z]+(?:-\w+)+|Bug|BUG|TBR|R|Fixed|Refs?|Cc|CC|Reviewers|Differential Revision|Approved by)[:=].*"
    r"|^[ \t]*[-*] \[[ xX]\].*|^\(cherry picked from.*|(?i:^Reverted https?://\S+ on behalf of \S+ due to )"
    r"|^[#* ]*(?i:reason(?: for (?:the )?(?:revert|rollback))?|why) ?[:*\n]+",
    re.MULTILINE,
)
_BOILERPLATE = re.compile(
    rf"(?i)\b(?:this (?:{_PARTLY} )?reverts commit|reverts commit) [0-9a-f]{{7,64}}"
    r"(?:,\s+reversing\s+changes\s+made\s+to\s+[0-9a-f]+)?(?:\.|$)",
    re.MULTILINE,
)
_LINKS = re.compile(r"https?://\S+|[\w./-]*[#!]\d+|\b[0-9a-f]{7,64}\b|\b[A-Z]+-\d+\b|@[\w-]+")
_HARM = re.compile(
    r"(?i)\b(?:br(?:eak|oke)\w*|regress\w*|crash\w*|caus(?:e[sd]?|ing)|fail\w*|slow\w*|leak\w*|deadlock\w*"
    r"|hang(?:s|ing)?|flak\w+|incompatib\w+|corrupt\w*|panic\w*|segfault\w*|races?|racy|unsafe|insecure|incorrect\w*"
    r"|wrong\w*|ooms?|time[sd] out|(?:led|leads?) to|result(?:s|ed) in|(?:does|did|do)(?: not|n't) work"
    r"|too (?:much|many|\w+ for))\b"
)
_BECAUSE = re.compile(r"(?i)\b(?:because|since|due to|as (?:it|they|this)|turn(?:s|ed) out|otherwise)\b")
# These say why the revert is made today, and not what is wrong with the change.
_HOUSEKEEPING = re.compile(
    r"(?i)\b(?:temporar\w+|for (?:now|the (?:moment|time being|release))|until|pending|unblock\w*|investigat\w+"
    r"|re-?(?:land|appl[yi])\w*|(?:will|we'll|i'll|let's) (?:\w+ )?(?:re\w+|try|fix|look|bring|land|add)|discuss\w*"
    r"|accident\w*|unintention\w+|by mistake|mistakenly|premature\w*|too (?:early|soon)|not (?:yet )?ready|out of scope"
    r"|(?:separate|another|in this|follow-?(?:up|on)|later|wrong) (?:PR|pull request|branch|commit|CL)|unrelated"
    r"|to re-?enable"
    r"|(?:no longer|not|n't) (?:be )?(?:needed|necessary|required|used)|as requested|merge conflicts?|try again"
    r"|(?:per|after|address\w*) (?:the |code )?review|needs? more \w+)\b"
)
# A revert that is a guess, or that ends an experiment, says nothing against the change.
_NO_VERDICT = re.compile(
    r"(?i)\b(?:speculative\w*|to (?:see|check|test) (?:if|whether)|bisecting|served (?:its|their) purpose|debugged)\b"
)
# A change that was meant to be undone, or a program that reverts something of its own.
_NO_STANDING = re.compile(r"(?i)^\W*temp(?:orar\w+)?\b|\brevert \S+(?: \S+)? (?:when|if|on|upon)\b")
_DESCRIBES = re.compile(
    r"(?i)(?:(?:this|it|we|i)(?:'ve)?(?: (?:commit|change|PR|patch|pull request))? )?"
    r"(?:(?:also|do|now|just|\w+ly) )?"
    r"(?:revert|restor|remov|undo|roll|back|(?P<keeps>keep|kept)|go(?:es|ing)? back|switch|bring|re-?instat|updat"
    r"|add|fix|clos|resolv|see|ref|relat|part of|follow|thank|sorry|cc)(?:e|e?s|ed|ing)?\b"
)
_POINTS_AWAY = re.compile(r"(?i)(?::|\b(?:here|see|at|in))\s*https?://\S+$")


@dataclass(frozen=True)
class Revert:
    message: Message
    change: str | None
    """The subject of the commit that it reverts, if that is known."""
    reason: str
    is_partial: bool


class MessageLog:
    """The messages of the latest commits, the newest first."""

    def __init__(self, messages: Sequence[Message]) -> None:
        self._messages = messages
        self._by_name: dict[str, Message] = {}
        # For each subject, commit and pull request, the position of the newest commit that lands it or lands it again.
        self._landed: dict[str, int] = {}
        for message in messages:
            self._by_name[message.id[:7]] = message
            for number in _NUMBER.findall(message.subject)[-1:]:
                self._by_name[number.strip(" ()")] = message
        for position, message in enumerate(messages):
            for name in self._list_landed(message):
                self._landed.setdefault(name, position)

    def list_reverts(self) -> Iterator[Revert]:
        """Yields the reverts that give a reason, and that no later message takes back."""
        for position, message in enumerate(self._messages):
            if len(message.parents) > 1 or not _is_revert(message):
                continue
            target, (quoted, rest) = self._find_target(message), _split_subject(message.subject)
            change = quoted or (target.subject if target else None)
            if (change and _unwrap(change)[1]) or _NO_STANDING.search(change or message.subject):
                continue
            names = {message.id[:7], *_list_names(message.subject)}
            names |= {_unwrap(change)[0]} if change else set()
            names |= {target.id[:7], _unwrap(target.subject)[0]} if target else set()
            if any(self._landed.get(name, position) < position for name in names if name):
                continue
            if reason := _find_reason(rest, message.body, change or ""):
                is_partial = re.search(rf"(?i)\b{_PARTLY}\s+revert", f"{message.subject} {message.body}")
                yield Revert(message, _tidy(change) if change else None, reason, bool(is_partial))

    def _find_target(self, message: Message) -> Message | None:
        named = _REVERTS_COMMIT.findall(message.body)
        names = [one[:7] for one in named] or _list_names(_NUMBER.sub("", message.subject))
        names = names or _list_names("".join(re.findall(r"(?im)^Reverts \S+", message.body)))
        found = {self._by_name.get(name) for name in names} - {message, None}
        return found.pop() if len(found) == 1 else None

    def _list_landed(self, message: Message) -> Iterator[str]:
        core, is_undone = _unwrap(message.subject)
        if not is_undone:
            yield core
        # Whatever reverts a revert lands its change again.
        if "evert" in message.body:
            for commit in re.findall(r"(?i)\breverts commit ([0-9a-f]{7})", message.body):
                if (target := self._by_name.get(commit)) and _is_revert(target):
                    yield commit
        if not is_undone:
            for said in _SAYS_RELANDED.findall(f"{message.subject}\n{message.body[:300]}"):
                yield from _list_names(said)


def _is_revert(message: Message) -> bool:
    """Whether the commit as a whole is a revert. A squashed branch lists its own reverts among its other commits."""
    if _RELAND.match(message.subject) and not _REVERT.match(message.subject):
        return False
    if _REVERT.match(message.subject):
        return True
    is_list = message.body.startswith("* ") or re.search(r"(?m)^(?:\* )?Revert \"", message.body)
    return not is_list and "evert" in message.body and bool(_REVERTS_COMMIT.search(message.body))


def _split_subject(subject: str) -> tuple[str | None, str]:
    """Returns the subject that a revert's subject quotes, and its own words."""
    start = _REVERT.match(subject)
    quoted = _QUOTED.fullmatch(subject[start.end() : _SUBJECT_CHARACTERS]) if start else None
    if not quoted or not quoted.lastindex:
        return None, _NUMBER.sub("", subject)
    return quoted[quoted.lastindex - 1], _NUMBER.sub("", quoted[quoted.lastindex]).strip(" :,;.-–—")


def _unwrap(subject: str) -> tuple[str, bool]:
    """Returns the innermost subject in a form to compare, and whether the reverts and relands around it undo it."""
    is_undone, is_settled, subject = False, False, subject[:_SUBJECT_CHARACTERS]
    while (found := _REVERT.match(subject) or _RELAND.match(subject)) and found.end():
        is_settled |= found.re is _RELAND
        is_undone ^= not is_settled
        subject = subject[found.end() :].lstrip("\"“'")
    return " ".join(re.findall(r"\w+", _NUMBER.sub("", subject).lower())), is_undone


def _list_names(text: str) -> list[str]:
    return [name if name.startswith("#") else name[:7] for name in _COMMIT_OR_NUMBER.findall(text)]


def _tidy(change: str) -> str | None:
    """Returns a subject as a title, or None if it does not say what the change was."""
    while found := re.fullmatch(r"(?i)re-?(?:land|apply):? [\"“](.+)[\"”].*", change):
        change = found[1]
    return None if _MERGE.match(change) else _NUMBER.sub("", change).strip(" .") or None


def _find_reason(subject: str, body: str, change: str) -> str:
    """Returns the sentences that say what was wrong with the change, or nothing if there are none."""
    body = sanitise(cut_unscrubbed(body, _READ_CHARACTERS).replace("\r\n", "\n"))
    # A code host cuts a long subject, and starts the body with the rest.
    body = re.sub(r"\A….*", "", _TOOLS_TEXT.split(body, maxsplit=1)[0])
    body = _BOILERPLATE.sub("\n", _NOT_SAID.sub("", f"{body}\n"))
    # Commit messages are wrapped at a width, so only a blank line, a list or an indent starts anew.
    body = re.sub(r"(?m)^([^\s>#`|].{38,}[^\s:])\n(?=[^\s>#*|-])(?!```|\d+\. )", lambda line: f"{line[1]}\r", body)
    sentences = [one.text for one in split_sentences(body.replace("\r", " "))]
    if _HARM.search(subject) or _BECAUSE.search(subject):
        sentences.insert(0, sanitise(subject))
    sentences = [one for one in sentences if not one.lower().startswith('revert "')]
    said = " ".join([subject, *sentences])
    if _NO_VERDICT.search(said):
        return ""
    is_housekeeping = bool(_HOUSEKEEPING.search(said))
    reasons = [one for one in sentences if _is_reason(one, change or subject, is_housekeeping)]
    kept: list[str] = []
    for sentence in reasons[:_MOST_SENTENCES]:
        if len(" ".join([*kept, sentence])) <= QUOTE_CHARACTERS:
            kept.append(sentence if sentence[-1] in ".!?:。" else f"{sentence}.")
    reason = " ".join(kept)
    said_anew = stem_words(_LINKS.sub("", reason)) - _VAGUE - stem_words(change)
    is_enough = len(said_anew) >= (1 if change else _LEAST_WORDS_UNNAMED)
    return re.sub(r"\b([0-9a-f]{12})[0-9a-f]{28}\b", r"\1", reason) if is_enough else ""


def _is_reason(sentence: str, subject: str, is_housekeeping: bool) -> bool:
    words = _LINKS.sub("", sentence)
    new = stem_words(words) - stem_words(subject) - _VAGUE
    describes = _DESCRIBES.match(words)
    if (describes and describes["keeps"]) or sentence.startswith(("}", ")", "]")):
        return False
    if _HARM.search(_HOUSEKEEPING.sub("", words)):
        return len(stem_words(words)) > 1
    if is_housekeeping or len(new) < _LEAST_NEW_WORDS:
        return False
    return bool(_BECAUSE.search(words)) or not (describes or _POINTS_AWAY.search(sentence))
