"""The English that the judge of likeness knows. A word that is not here is taken to matter, so it blocks a merge."""

import re


def _groups(text: str) -> list[list[str]]:
    return [group.split() for group in text.split(",")]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PARTICIPLES = dict(
    _groups(
        """kept keep, written write, run run, sent send, built build, made make, held hold, shown show, thrown throw,
        taken take, given give, done do, chosen choose, caught catch, hidden hide, found find, read read, set set,
        reset reset, split split, put put, used use"""
    )
)
_IRREGULAR = _PARTICIPLES | {"has": "have", "indices": "index", "using": "use", "goes": "go", "ran": "run"}
_PLURAL = re.compile(r"(?<=\w[^\Wsu])s$")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|(?<=\w{3}t)ion|(?<=\w{5})ment)$")
_TAIL = re.compile(r"(?<=\w\w)(?:ie|[eiy])$|(?<=\w([b-df-hj-np-tv-z]))\1$")


def stem(word: str) -> str:
    """Takes off little more than inflections: a bolder stemmer joins words such as `stateful` and `state`."""
    bare = _ENDING.sub("", _PLURAL.sub("", _IRREGULAR.get(word, word)))
    return _TAIL.sub("", _TAIL.sub("", bare))


def is_participle(word: str) -> bool:
    return word.endswith("ed") or word in _PARTICIPLES


PHRASES = [
    (re.compile(rf"\b(?:{pattern})\b"), meaning)
    for pattern, meaning in {
        r"can ?not|can't": "not",
        r"won't|\w+n't": "not",
        r"no longer": "not",
        r"nor": "or",
        r"(if|when|whenever|unless|until) any": r"\1 some",
        r"(?:not|never) (?:forget|fail) to|(?:make|be) sure(?: to| that)?|remember to|note that|ensure(?: that)?": "",
        r"not (?:need|have) to|need not|no need to": "optional",
        r"not always": "sometimes",
        r"not (?:all|every)": "some",
        r"(?:we |the team )?(?:decided|agreed|chose) (?:to|that)|(?:has|have|needs?|ought) to|it is important to": "",
        r"(?:the user|i|we) (?:prefers?|likes?|wants?)": "prefer",
        r"(?:is|are) (?:forbidden|prohibited|banned|discouraged|harmful|wrong|a mistake|a bad idea)": "not",
        r"it is (?:a mistake|a bad idea|wrong) (?:to|for)": "not",
        r"instead of|rather than|as opposed to": "instead",
        r"prior to|ahead of": "before",
        r"and then": "then",
        r"(?:depends?|rel(?:y|ies)) on": "need",
        r"at least": "minimum",
        r"at most|up to": "maximum",
        r"by hand": "manually",
        r"due to|so that|given that|in order to": "because",
    }.items()
]
DECLINED = re.compile(
    r"\b(?:was|were|is|has been) (?:(?:proposed|considered|tried) (?:and|but) )?"
    r"(?:rejected|declined|abandoned|turned down|not adopted|ruled out)\b"
)
"""In a claim that is not adopted, these only repeat that."""

FILLER = _words(
    "a an the is are be been being was were it its this that these those we you our your them do does "
    "must should shall will always please also each every any all and of here there which just s"
)
AUXILIARIES = _words("is are be been was were")
NEGATIONS = _words("not never no avoid avoids avoiding dont neither")
REASONS = _words("because since")
CHOOSING = stem("use")

# Each starts a phrase, and gives its words a role. None stands for the loose ones, which people swap freely.
ROLES: dict[str, str | None] = {
    **dict.fromkeys(("in", "on", "at", "for", "during", "within", "inside")),
    **dict.fromkeys(("if", "when", "whenever", "unless"), "if"),
    **dict.fromkeys(("with", "without", "via", "through"), "with"),
    **dict.fromkeys(("to", "into", "onto"), "to"),
    **{word: word for word in ("from", "by", "as", "than", "before", "after", "then", "until", "instead")},
}
NEGATIVE_ROLES = _words("unless without instead")

SYNONYMS = {
    stem(word): stem(group[0])
    for group in _groups(
        """use prefer choose, remove delete, check verify validate, need require, call invoke, run execute,
        config configuration, temporary temp, database db, repository repo, folder directory dir, raise throw,
        start begin launch, change modify edit, store save persist, get fetch retrieve, show display, allow permit,
        argument arg, parameter param, environment env, production prod, development dev, maximum max, minimum min,
        keep retain preserve, dependency dep, documentation doc, integer int, string str, boolean bool, large big,
        deduplicate dedupe dedup, skip ignore, second sec, minute mins, millisecond ms, hour hr, fast quick,
        synchronous synchronously, asynchronous asynchronously async, identifier id, application app"""
    )
    for word in group
}
NUMBERS = {
    word: str(value)
    for value, word in enumerate(
        _groups(
            """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
            seventeen eighteen nineteen twenty"""
        )[0]
    )
} | {"thirty": "30", "forty": "40", "fifty": "50", "sixty": "60", "ninety": "90", "hundred": "100"}
UNITS = {"s": "second", "m": "minute", "min": "minute", "h": "hour", "d": "day"}
"""Directly after a number."""

# Of each group, only one can be true of a thing.
RIVALS = [
    frozenset(SYNONYMS.get(stem(word), stem(word)) for word in group)
    for group in _groups(
        """enable disable, allow deny forbid block reject, accept reject, keep remove drop skip discard, add remove,
        include exclude, inclusive exclusive, required optional, true false, minimum maximum, ascending descending,
        increase decrease reduce, up down, first last, more less fewer, above below, over under, public private,
        open close, start stop, show hide, synchronous asynchronous, eager lazy, eagerly lazily, higher lower,
        uppercase lowercase, absolute relative, left right, old new, oldest newest, pass fail, succeed fail,
        fast slow, faster slower, long short, large small, manually automatically, stateful stateless, read write,
        < >, <= >=, < <=, > >=, == !=, millisecond second minute hour day week month year, kb mb gb"""
    )
]
NEGATIVE_PREFIXES = ("un", "in", "im", "non", "dis")
