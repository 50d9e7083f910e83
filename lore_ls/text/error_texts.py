"""Finds the error texts that a note quotes, and looks for them in a command's output.

Both sides are reduced to their words, without what differs from run to run: colours, numbers, hashes, folders and
labels such as `error:`. The words are joined without spaces, so it does not matter where a line was wrapped. A quote's
paths and placeholders become gaps. A quote counts only if it reads as an error and says more than a stock message.

Patterns are left to `re` to compile on first use, since most notes quote nothing.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice

ErrorText = Sequence[str]
"""The runs of letters that an output must have in this order, with a gap between each two."""

# These bound the work on one note. A longer quote is not one message.
_MAX_TEXTS, _MAX_CHARACTERS, _MAX_NOTE_CHARACTERS = 30, 500, 20_000
# A gap holds a name or a few words. A run that recurs without the others is given up after this many places.
_GAP_LETTERS, _MAX_TRIES = 60, 200
# Fewer words than this are a name, or part of too many messages.
_MIN_WORDS = 3
# A quote with no word of failure needs more, since only its note says that it is an error.
_MIN_PLAIN_WORDS = 4
# How far before a quote the note may say that it is an error.
_LEAD_CHARACTERS = 60

_FENCED = r"(?ms)^[ \t>]*(```+|~~~+) ?(\w*)[^\n`]*\n(.*?)(?:^[ \t>]*\1|\Z)"
# A block in any other language is code.
_OUTPUT_LANGUAGES = (
    "",
    "bash",
    "console",
    "log",
    "none",
    "output",
    "plain",
    "plaintext",
    "pytb",
    "sh",
    "shell",
    "text",
    "txt",
)
_SET_OFF = r"(?m)^(?: {4}|\t| *>)(.+)"
# A quote may be wrapped, but does not span paragraphs.
_INSIDE = rf"((?:[^\n]|\n(?!\s*\n)){{1,{_MAX_CHARACTERS}}}?)"
_MARKS = {"``": "``", "`": "`", "“": "”", "„": "“", "«": "»", "「": "」", "‘": "’(?![A-Za-z])"} | {
    f"(?<![A-Za-z0-9]){mark}": f"{mark}(?![A-Za-z0-9])" for mark in "\"'"
}
_QUOTED = "|".join(opening + _INSIDE + closing for opening, closing in _MARKS.items())
# Code that raises an error quotes its text.
_RAISED = r"""(?:Error|Exception|Errorf|errors\.New|panic!?|bail!)\(f?(["'`])(.+?)\1"""
_CODE = r"\w\(|[{;]\s*$|:=|==|=>| = |^\s*(?:#|//|(?:raise|except|catch|throw|return|class|def|func|if) )"
_COMMAND = (
    r"^(?:\$ |\./|[\w.-]+(?: [\w:./=-]+)* (?:--?[a-z]|\./|&&)"
    r"|(?:npm|npx|pnpm|yarn|git|go|cargo|make|mise|uv|docker) [a-z\d :./-]+$)"
)

_COLOUR = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\([A-Z])"
_FOLDERS = r"(?<![\w.~@+:/\\-])[\w.~@+:/\\-]*[/\\]"
_PATH = rf"{_FOLDERS}[\w.@+-]*"
_LOCATION = r"(?<![\w.~@+/\\-])[\w.~@+/\\-]+\.[a-z]+[:(]\d+"
# An echoed command, code that a diff adds, and a test that starts or passes, whose name may be an error's text.
_NO_ERROR_LINE = r"(?m)^[ \t]*+(?:\[[\w:-]+\][ \t]*+)?(?:\$ |\+\s|=== |--- (?:PASS|SKIP)|[✓✔]|(?=.*\bPASSED\b)).*"
_DIFF_LINE_IN_JSON = r"\\n[+-](?:\\t|  )(?:[^\\\n]|\\[^n])*"
_PLACEHOLDER = (
    r"\.{3}|…|<[\w -]{1,30}>|\$?\{[\w.!:]{0,30}\}|%[-+#.\d]*[a-z]\b|\$\w+|\*+|\b(?:[XYN]|X{3,}|x{3,}|N{3,})\b"
)
_HASH = r"(?i)\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=[a-f]*\d)[0-9a-f]{7,64})\b"
_UNSPACED = "\u3041-\u30ff\u4e00-\u9fff"
_WORD = rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+"
# The digits of `TS2589` and `E0382` are the message.
_ERROR_CODE = r"[A-Z]{1,5}\d{3,5}"
_PART = r"[A-Z]+(?![a-z])\d*|[^\W\d_][^\WA-Z_]*"


def _word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_LABELS = _word_set("debug e err error fatal info npm remote stderr warn warning")
"""What tools put before a message, or before each line of it."""

_FAILURE_WORDS = _word_set(
    """aborted already bad broken cannot conflict corrupt corrupted couldn crashed deadlock declined denied
    deprecated disallowed doesn duplicate err errno error exceeded exceeds exception exhausted expected expired
    fail failed failure fatal fault forbidden illegal incompatible insufficient invalid killed locked malformed
    mismatch missing must no not overflow panic panicked refused refusing rejected required stale timed timeout
    too unable unauthorized unavailable undefined unexpected unknown unreachable unrecognized unresolved
    unsupported unused violates violation warning 错 败 敗"""
)
_CALLED_AN_ERROR = (
    r"(?i)\b(?:errors?|fail\w*|crash\w*|panic\w*|die[sd]?|abort\w*|complain\w*|rejected|refus\w*|message|says|prints"
    r"|reports|symptom|(?:you|we)(?:'ll| will| may)? (?:see|get)|(?:exit|stop|end|break)\w* with)\b[^.`]*$"
    "|错|失败|エラー"
)
_STOCK_MESSAGES = (
    r"no such file or directory|(?:permission|access(?: is)?) denied|operation not permitted|most recent call last"
    r"|connection (?:refused|reset(?: by peer)?|timed out)|context (?:deadline exceeded|cancell?ed)|broken pipe"
    r"|cannot read propert\w+ of|index out of (?:range|bounds)|invalid memory address|nil pointer dereference"
    r"|null pointer|segmentation fault|core dumped|(?:declared|imported) (?:and|but) (?:not|never) used"
    r"|has no attribute|no module named|internal server|something went wrong|non zero|during handling of the above"
    r"|another exception occurred|not assignable to|no field or method|nothing to commit|working tree clean"
    r"|short test summary|complete log of this run|for more information|too many errors|unexpected token"
    r"|(?:not enough|too (?:many|few)|wrong number of) arguments|no matches|merge conflict"
    r"|no (?:local )?changes (?:added )?to \w+"
)
_STOCK_WORDS = (
    _FAILURE_WORDS
    | _LABELS
    | _word_set(
        """a actual an and are argument arguments as assert assertion at attribute bash be been build but by call
        called can check checked code command compile content could created defined did directory do does eacces
        econnrefused eexist elifecycle empty enoent eof equal errors exist exists exit exited false file files find
        finished flag for found from function get go got has have http import in index input is issues it key line
        lint load make messages module name nil none null object occurred of ok on open option or os out package
        parse pass passed please process read received recovered reference request result return returned run running
        runtime s script see setup sh should signal stat status step string such syntax t task test tests that the
        this to trace traceback true try type unhandled usage use value want was were while with write"""
    )
)


def list_error_texts(prose: Sequence[str], quotes: Sequence[str] = ()) -> list[ErrorText]:
    """Returns the distinctive error texts that `prose` quotes, or that are a line of one of `quotes`."""
    found = [pair for text in (*prose, *quotes) for pair in _find_quotes(text[:_MAX_NOTE_CHARACTERS])]
    found += [(line, False) for text in quotes for line in text[:_MAX_NOTE_CHARACTERS].splitlines()]
    texts = (_reduce(quote, is_called_error) for quote, is_called_error in found if len(quote) <= _MAX_CHARACTERS)
    return list(dict.fromkeys(islice(filter(None, texts), _MAX_TEXTS)))


class Output:
    """What a command printed."""

    def __init__(self, text: str) -> None:
        text = re.sub(_COLOUR, "", text)
        for pattern in (_NO_ERROR_LINE, _DIFF_LINE_IN_JSON, _FOLDERS):
            text = re.sub(pattern, " ", text)
        words = _split_words(text)
        self._letters = "".join(words)
        self._word_edges = {0, *accumulate(map(len, words))}

    def has(self, error: ErrorText) -> bool:
        first, *others = error
        ends = set(islice(self._find_ends(first, 0, len(self._letters)), _MAX_TRIES))
        for run in others:
            ends = {one for at in ends for one in self._find_ends(run, at, at + _GAP_LETTERS + len(run))}
        return bool(ends)

    def _find_ends(self, run: str, start: int, stop: int) -> Iterator[int]:
        """Yields where the run ends, at each place where it is made of whole words."""
        while (found := self._letters.find(run, start, stop)) >= 0:
            if found in self._word_edges and found + len(run) in self._word_edges:
                yield found + len(run)
            start = found + 1


def _find_quotes(text: str) -> Iterator[tuple[str, bool]]:
    """Yields each quote, and whether the words before it call it an error."""
    if "```" in text or "~~~" in text:
        for found in re.finditer(_FENCED, text):
            lines, is_output = found[3].splitlines(), found[2].lower() in _OUTPUT_LANGUAGES
            # A longer block also has the lines around the error.
            is_called_error = len(lines) == 1 and _follows_word_of_error(found)
            yield from ((line, is_called_error) for line in lines if is_output or re.search(_RAISED, line))
        text = re.sub(_FENCED, "\n\n", text)
    yield from ((line, False) for line in re.findall(_SET_OFF, text))
    if any(mark in text for mark in "`\"'“‘«「"):
        for found in re.finditer(_QUOTED, text):
            yield "".join(filter(None, found.groups())), _follows_word_of_error(found)


def _follows_word_of_error(quote: re.Match[str]) -> bool:
    return bool(re.search(_CALLED_AN_ERROR, quote.string[max(0, quote.start() - _LEAD_CHARACTERS) : quote.start()]))


def _reduce(quote: str, is_called_error: bool) -> ErrorText:
    """Returns the quote as an output must have it, or nothing if it is no distinctive error."""
    quote = " ".join(re.sub(_COLOUR, "", quote).split())
    if " " not in quote and quote.isascii():
        # Notes name a class or a constant for many reasons.
        return _reduce_name(quote) if is_called_error else ()
    if raised := re.search(_RAISED, quote):
        quote = raised[2]
    elif not _reads_as_error(quote, is_called_error):
        return ()
    quote = re.sub(_PLACEHOLDER, "\0", re.sub(_LOCATION, "\0", quote))
    # A file's name need not be the same if the message says enough without it.
    for pattern, own_words in ((_PATH, 2), (_FOLDERS, 1)):
        if _count_own_words(text := re.sub(pattern, "\0", quote)) >= own_words:
            return tuple(filter(None, ("".join(_split_words(piece)) for piece in text.split("\0"))))
    return ()


def _reduce_name(quote: str) -> ErrorText:
    name = quote.rpartition(".")[2]
    is_error = re.fullmatch(rf"\w+(?:Error|Exception)|[A-Z]+_[A-Z\d_]+|E[A-Z]{{5,}}|{_ERROR_CODE}", name)
    return ("".join(_split_words(name)),) if is_error and not _STOCK_WORDS.issuperset(_split_parts(name)) else ()


def _reads_as_error(quote: str, is_called_error: bool) -> bool:
    if re.match(rf"{_LOCATION}[\d:,)]*: ", quote):
        return True
    parts = _split_parts(quote)
    if _FAILURE_WORDS.isdisjoint(parts) and not (is_called_error and len(parts) >= _MIN_PLAIN_WORDS):
        return False
    # A message may show code or a command, after its own words.
    opening = re.split(r": | ['\"`]", quote)[0]
    return not (re.search(_CODE, opening) or re.search(_COMMAND, opening))


def _count_own_words(text: str) -> int:
    """Counts the words that no stock message has. A text that is too short has none."""
    parts = _split_parts(re.sub(_HASH, " ", text))
    rest = re.sub(_STOCK_MESSAGES, " ", " ".join(parts)).split()
    own = sum(word not in _STOCK_WORDS and (len(word) > 1 or not word.isascii()) for word in rest)
    # Two characters of Chinese or Japanese make about one word.
    size = sum(0.5 if len(word) == 1 else 1 for word in parts if own > 1 or word not in _LABELS)
    return own if size >= _MIN_WORDS else 0


def _split_words(text: str) -> list[str]:
    """Returns the words that stay the same from run to run, in lower case."""
    words = re.findall(r"[A-Za-z\d]+" if text.isascii() else _WORD, re.sub(_HASH, " ", text))
    kept = (word for word in words if not word[0].isdigit())
    bare = (word if word.isalpha() or re.fullmatch(_ERROR_CODE, word) else word.rstrip("0123456789") for word in kept)
    return [word for word in map(str.casefold, bare) if word not in _LABELS]


def _split_parts(text: str) -> list[str]:
    """Returns the words in lower case, with names such as `KeyError` taken apart."""
    words = re.findall(r"[A-Za-z\d]+" if text.isascii() else _WORD, text)
    return [part.casefold() for word in words if not word[0].isdigit() for part in re.findall(_PART, word)]
