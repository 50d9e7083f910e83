"""What the wording of one English sentence shows: a wish, a chore, agreement, a proposal, a report or a doubt.

Wording alone decides little: `decision_rules` and `questions` combine it with a sentence's place in the conversation.
"""

import re

from lore_ls.sessions.transcripts.sentences import stem_words


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


def _words(words: str) -> str:
    return rf"(?:{'|'.join(words.split())})\b"


# Lead-in words that say nothing. The second group counts only before a pause: "No tests run" must keep its "No".
_OPENER = (
    r"(?:(?:ok(?:ay)?|yes|yeah|yep|thanks|hm+|oh|ah|actually|so|and|but|also|then|now|please|just|hey|hi|alright)"
    r"[\s,.:!—–-]++|(?:no|nope|right|good|great|fine|sure|hello|wait|perfect|nice|cool|done|fixed|got it|understood"
    r"|sorry|one more thing|on second thoughts?)(?:[,.:!]| [—–-])\s++|[^\w`\"'(./@#$~-]++)*+"
)
_ADVERBS = r"(?:(?:just|also|only|maybe|please|still|simply|then|now|actually|completely|instead|rather|try to) )*+"
_ASKS = (
    r"(?:let'?s|(?:can|could|can't|would|will) (?:you|we)|we (?:need|want|have) to|help me"
    r"|i(?:'d like| would like| (?:do )?(?:also )?(?:want|need)) (?:you )?to)"
)
# Verbs that say what the product is to be like, unlike those that only start work: fix, check, update, write.
SHAPES = _words(
    """add adopt allow avoid bring cache call cap change combine consolidate convert default delete disable display drop
    enable exclude expose extract fall filter group hide ignore include inline introduce keep leave limit log make
    migrate move name pass pin prefer prevent print put record refactor reject rely remove rename replace require
    retry return reuse save send set show simplify skip sort split standardi[sz]e stay stick store support swap switch
    track treat turn unify use warn wrap go.with get.rid"""
)

# The user's words.
WISH = _any(
    rf"^{_OPENER}{_ADVERBS}{SHAPES} ",
    rf"(?<!\d )(?<!> )\b(?:{_ASKS}|(?:we|i)(?:'ll|'d| will| would| could| can)|why not) {_ADVERBS}{SHAPES}",
    r"\b(?:how about|i(?:'d| would)? (?:prefer|rather|suggest)|i(?:'d like| want) (?!to\b|you\b)|(?:we|i) don'?t need)",
    r"(?<=[\w`\"] )(?:should(?:n't)?|must)\b(?! (?:i|you|work|have \w+ed|be (?:fine|ok|good|able))\b)",
    r"\b(?:(?:should|could|can|would)(?:n't|'t) (?:we|it|th\w+)|should we|why don't we)\b",
    r"\bwould (?:it )?be (?:better|nice|good|great)\b",
    r"\b(?:(?:can|could) we|let'?s|we need to|i'd like(?: us)? to) "
    r"(?!(?:fix|do|go|get|start|try|continue|address|respond|work|wait|be|update|say|not)\b)\w+ ",
)
RULE = _any(
    r"^(?:design )?decision\s?:|\b(?:the decision is|from now on|going forward)\b",
    r"\b(?:i|we)(?:'ve| have)? (?:decided|agreed|settled on|chose|chosen|opted|ruled out)\b",
    r"\b(?:let'?s|we'll|we will|we're going to|we should) (?:just |only |not )?(?:use|go with|stick|keep|stay)\b"
    r"(?! (?:it|that|this)\b)",
    r"\b(?:we(?:'re| are) (?:not (?:going to|adding|using)|going with)|we (?:won't|will not|must|never|always))\b",
    r"\b(?:we (?:don't|do not)|i don't think we) need\b(?! (?:it|that|this|to)\b)",
    r"\b(?:(?:i|we) (?:don't|do not) want|i prefer|must (?:not|never|always|stay|remain)|should (?:never|always))\b",
    rf"^{_OPENER}(?:never (?!mind)|always |(?:don'?t|do not) {SHAPES}|stop using|stick (?:with|to)|use |go with )",
)
AGREEMENT = _any(
    r"^\W*(?:(?:ok(?:ay)?|cool|great)\W+)*(?:y|yes|yeah|yep|yup|sure|agreed|go ahead|go for it|do (?:it|that)|lgtm"
    r"|(?:sounds|looks|all) good|makes sense|please do|(?:it'?s )?perfect|implement (?:it|that|the plan))\b",
    rf"^{_OPENER}(?:let'?s )?(?:(?:do|try) (?:it|that|this)|go|go with (?:that|your \w+))\W*$|^ok(?:ay)?\W*$",
)
REFUSAL = _any(
    r"^\W*(?:no|nope|nah)(?: ?[,.:!—–-]|$| thanks| need| don'?t)", r"^\W*(?:don'?t|let'?s not) do (?:that|it)\b"
)
AGAINST = _any(r"\b(?:not|no|neither|never|too|risky|worse|overkill|bad)\b|n't\b")
RESERVATION = _any(r"\b(?:but|instead|except)\b")
PICK = _any(
    rf"^{_OPENER}(?:(?:let'?s|i think|i like|i prefer|we can) )?(?:(?:go with|go for|do|use|take|try|implement) )?"
    r"(?:(?:options?|approach) ([1-9a-d])\b|#?([1-9a-d])(?:[^\w\s'](?!\w)|$| (?:please|is|for now|sounds|[-—–])(?!\w)))"
)
# What follows an option's label to turn it down.
RULES_OUT = _any(r"\W*(?:(?:is|would|will|does|can|sounds|seems) ?(?:be )?)?(?:not|n't|'t|won't|too|out|overkill)\b")
REVERSAL = _any(
    r"\b(?:actually|after all|on second thought|scratch that|changed my mind|change of plan|thinking again)\b"
)
UNDO = _any(
    rf"(?:^{_OPENER}|\b{_ASKS} ){_ADVERBS}(?:revert|undo|roll back|scrap|abandon|go back to|(?:put|change) \w+ back)\b"
)
DISMISSAL = _any(rf"^{_OPENER}(?:never mind|don'?t worry|not sure|no idea)\b")
# A wish whose object is only "it" or "that".
POINTS_BACK = _any(
    rf"^(?:i think )?(?:we should )?{SHAPES} (?:it|(?:this|that|these|those|them)(?= (?:to|so|in|into|for|with)\b))\b"
)
QUOTATION = _any(r"^you (?:also )?(?:wrote|said|mentioned)\b")
REQUEST = _any(rf"^{_OPENER}(?:can|can't|could|would|will) (?:you|we) ")

# The agent's words.
OFFER = _any(r"\b(?:(?:do you )?want me to|would you like me to|shall (?:i|we)|should (?:i|we)) (?:also )?")
OFFERS_WORK = _any(r"\b(?:want me to|like me to|shall i|should i|do you want to|would you like)\b")
PROPOSAL = _any(
    r"\b(?:i(?:'d| would)? (?:recommend|suggest|propose|lean)|my (?:recommendation|suggestion|proposal))\b",
    r"\bi'd (?:go|use)\b|^(?:we|i) (?:could|can|should)\b",
    r"^(?:the|a) (?:\w+ )?(?:fix|solution|approach)(?::| is| would be)",
    r"\bwould be (?:better|cleaner|simpler)",
)
NEED = _any(r"\b(?:should|must|needs? (?!to be))")
REPORT = _any(
    r"(?<=\w )(?<!for )now\b(?!-)|`\)? now\b|^now (?!let|i\b|i'|we need|add|update|run|fix)|\bno longer\b",
    r"^(?:i(?:'ve| have)? )?(?:also )?(?:added|changed|moved|removed|renamed|replaced|switched|extracted|made|dropped"
    r"|kept|used|updated|implemented|refactored|created|simplified|converted|reverted|introduced|rewrote)\b",
    r"(?: [-—–]|:) (?:added|changed|moved|removed|renamed|replaced|switched)\b",
    r"^the fix\b|\b(?:has|have) been \w+ed\b",
)
# Of the reports, those that tell how the product behaves and not only what was typed.
BEHAVIOUR = _any(r"\b(?:now(?!-)|no longer|instead of|rather than|so that)\b|^the fix\b|\b(?:has|have) been \w+ed\b")
CHOICE = _any(
    r"\b(?:i|we)(?:'ve| have)? (?:decided|chose|chosen|opted|went with|deliberately|intentionally)\b",
    r"^(?:(?:i|we)(?:'ve| have)? )?(?:used|kept|left|stored|picked|pinned|capped|did not|didn't)\b"
    r".*\b(?:instead of|rather than|because|since|to avoid)\b",
)
ASSENT = _any(
    r"^(?:(?:you're|that's) (?:absolutely )?right|(?:good|great) (?:point|idea|call|catch|thinking)|agreed|got it"
    r"|understood|(?:that )?makes sense|exactly|good|perfect)[\s,.:!—–-]++"
)
NARRATION = _any(
    rf"^{_OPENER}(?:first,? |next,? )?(?:let me|let's|i'll|i will|i'm going to|i need to|i (?:now )?(?:see|have a))\b",
    r"^(?:you're (?:absolutely )?right|good (?:catch|question|point|call)|here(?:'s| is| are)\b|now i\b)",
    r"^(?:you're welcome|happy to|glad |hello\b|all done)|\blet me\b|^looking at\b|\byou can now\b",
    r"\bi (?:was|should have|missed|apologi[sz]e)\b|^question\b",
)
COURTESY = _any(
    r"\b(?:anything else|makes? sense|(?:sounds?|looks?) (?:good|right|ok|complete)|what would you like|can i help)\b",
    r"\b(?:me to|i) (?:go ahead|proceed|continue|commit|push|run|start|open a|create a p|explain|show|look)",
    r"\b(?:what next|what's next|thoughts|ready to|work on next|what do you think|any (?:other|concerns|changes))\b",
    r"^does (?:this|that)\b|\b(?:which (?:pr|branch)|be committed|ready for review)\b",
    r"^(?:can|could) you (?:try|run|share|check|paste)",
)

# Either's words.
CONTRAST = _any(r"\binstead\b|\brather than\b|, not\b|\bin favou?r of\b")
REASON = _any(r"\b(?:because|so that|to (?:avoid|prevent|break)|avoids?|prevents?|no need)\b")
HEDGE = _any(
    r"\b(?:maybe|perhaps|might|not sure|wonder|whether|if you|haven't decided|could either|probably)\b",
    r"^(?:if|unless|when|once|why|what|how)\b",
)
DEFERRAL = _any(
    r"\b(?:not sure|no idea|dunno|don't know|do not know|undecided|TBD|haven't decided|(?:decide|that|it) later)\b",
    r"\b(?:need to|have to|i'll|will|let me) (?:ask|check with|talk to|think about|get back)\b",
    r"\b(?:leave (?:\w+ ){1,3}open|park (?:it|that)|(?:can't|cannot|couldn't|could not) (?:tell|determine|say))\b",
)
LEFT_OPEN = _any(
    r"\b(?:open question|still (?:unclear|undecided|unknown)|remains? (?:unclear|unknown)|undecided)\b",
    r"\b(?:need|have|has|needs) to (?:decide|figure out|work out) (?:wh|if|how|on)|\bto be (?:decided|determined)\b",
    r"\b(?:haven't|have not|not yet) decided\b|\b(?:unclear|not sure|don't know|do not know)(?: yet)? (?:whether|if)\b",
    r"\bcould(?: not|n't) (?:determine|confirm|tell|establish|work out) (?:wh|if|how)",
)
NOTHING_OPEN = _any(r"^(?:none|nothing|n/a)\b|\bno (?:\w+ )?open question|\b(?:settles|answers|resolves|closes) th")
DECIDED_HEADING = _any(r"^\W*(?:\w+ ){0,2}(?:decisions?|choices)(?: made)?\W*$")
EXCLUDED_HEADING = _any(
    r"(?:out of|not in) scope|non-goals|not (?:doing|included|changed|addressed)|won't (?:do|fix)|^\W*skipped"
)
OPEN_HEADING = _any(r"open (?:questions?|points?)|unresolved|still open|to (?:be )?decided?\b|undecided")

# About how the work is done in this session, and not about the product.
_STEP = rf"(?:^{_OPENER}|\b(?:{_ASKS}|me to|should(?: i| we)?|and|then|don'?t) ){_ADVERBS}"
_FEW_WORDS = r"(?:[^\s,]+ ){0,3}?"
_CHORES = {
    "version control": _any(
        rf"{_STEP}(?:commit|push|rebase|pull|stash|squash|amend|cherry-pick|check ?out|merge (?:it|in|main|the))\b",
        rf"\b(?:create|cut|make|open|switch to|update|new|delete) {_FEW_WORDS}(?:branch|pr|pull request|worktree)\b",
        r"\b(?:(?:a|the) commit (?:for|now)|make a commit|committed|pushed|merge conflicts?)\b",
        r"\b(?:pr (?:description|title|comments?)|review comments?)\b",
    ),
    "checks": _any(
        rf"{_STEP}(?:re-?)?(?:run|test|build it|format)\b|\b(?:lint\w*|typos?|unused imports?)\b",
        r"\b(?:tests?|build|ci|checks)\b.{0,30}\b(?:pass|fail|green|clean)",
        r"\b(?:(?:now|is) (?:implemented|complete|fixed|resolved|satisfied)|rebuild the|you can (?:test|try))\b",
        r"^all (?:\w+ )?(?:clean|pass|green|done|good|bugs|issues|fixes|changes|tasks)",
    ),
    "upkeep": _any(
        rf"\b(?:add|writ|updat|fix|remov|creat)\w* {_FEW_WORDS}(?:tests?|comments?|docs|documentation|changelog)\b",
        r"\b(?:debug (?:logs?|logging|output|prints?)|dead code|(?:a|this|the) comment|all references)\b",
        r"\bimports?\W*$",
        r"\b(?:(?:unit|integration|regression) tests?|be tested|\w+_tests)\b|[-—–] verifies\b",
        r"\b(?:be tests|assertions?|test (?:suite|coverage|cases?)|each test)\b|(?-i:\b(?:Test[A-Z]|test_))",
    ),
    "tracking": _any(r"\b(?:create|log|file|open|raise|close) (?:an? |the )?(?:\w+[ -])?(?:issues?|tickets?|linear)\b"),
    "looking": _any(
        _STEP + _words("look take.a.look check see review explain explore investigate verify analy[sz]e summari[sz]e"),
        _STEP + _words("think discuss debug figure.out talk show.me tell.me give.me"),
        r"\bto (?:read|look|check|see|inspect|explore|verify|confirm|understand|investigate|debug|reproduce)\b",
    ),
    "the agent's ways": _any(
        r"\b(?:grep|rg|ripgrep|sed|todo list|(?:read|edit|write|bash|search|task|glob|lsp) tool)\b",
        rf"\b(?:use|using|invoke) {_FEW_WORDS}(?:sub-?agents?|skills?|plugin|reviewer)\b|\bsub-?agent.(?:driven|per)",
        r"^use (?:[\w-]+:|/)[\w-]+\W*$",
        r"\b(?:keep (?:in mind|going|working|trying)|move (?:on|to #)|your (?:best )?judge?ment|(?:the|a|this) plan\b)",
        r"\b(?:don'?t|do not) (?:\w+ ){1,2}(?:anything|yet)\b|\bkeep (?:it|this|your \w+) (?:short|brief)",
    ),
}
# Words that fit any piece of work, and so name no subject.
_VAGUE = stem_words(
    """add added address agreed ahead apply approach back better bit branch bug change check chosen code comment
    commit continue current declined different done example feedback file fine first fix following four further help
    implement implementation improve issue item look made new next option other plan possible pr prefer problem proceed
    pull put remove request rest review right same second see simple some somehow something start step suggest summary
    take task three try two update updated well work"""
)
_URL = re.compile(r"https?://\S+|^/\S+|@?/?(?:[\w.-]+/){3,}\S*")
_LEAD_IN = _any(f"^{_OPENER}")
_PREAMBLE = _any(rf"^{_OPENER}(?:{_ASKS} )?(?:please |also |just |maybe )*")


def is_question(text: str) -> bool:
    return text.rstrip("\"')*").endswith(("?", "？"))


def is_chore(text: str) -> bool:
    return any(cue.search(text) for cue in _CHORES.values())


def is_clear(text: str) -> bool:
    """Returns whether the text is a whole statement that names a subject."""
    return len(find_subject(text)) > 1 and not (is_question(text) or text.endswith(":"))


def find_subject(text: str) -> frozenset[str]:
    """Returns the stems of the words that tell this text's subject from that of other work."""
    return frozenset(stem for stem in stem_words(_URL.sub(" ", text)) - _VAGUE if not stem.isdigit())


def tidy(sentence: str) -> str:
    """Removes a sentence's lead-in, and capitalises it unless it starts with a name from code."""
    text = _LEAD_IN.sub("", sentence) or sentence
    return text[0].upper() + text[1:] if re.match(r"[a-z']+[ ,]", text) else text


def to_imperative(request: str) -> str:
    """Turns `Ok, could we cap the retries?` into `Cap the retries`."""
    rest = _PREAMBLE.sub("", request) or request
    return tidy(rest.rstrip("?") if REQUEST.match(request) else rest)
