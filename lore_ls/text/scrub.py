"""Takes secrets and `<private>` spans out of text before it is stored or sent.

Every pattern either starts at a literal and reads a bounded stretch, or consumes all that it reads, so the time is
linear in the text. Text may be JSON inside JSON: a quote can follow backslashes, and a line can end in `\\n`.
"""

import re
from collections.abc import Callable
from itertools import pairwise

# One replacement can uncover another, such as a token glued to the end of a key block. Two passes settle real text.
_PASSES = 5

_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=\\u00[0-9a-f]{2})|(?<=[\[;]\dm)|(?<=[\[;]\d\dm))"
_VENDORS = {
    "api-key": r"sk-(?!ecdsa-|ssh-)[\w-]{16,}|(?:gsk_|xai-|pplx-|r8_|nvapi-|tvly-|pcsk_|lsv2_(?:pt|sk)_)[\w-]{30,}",
    "aws-key": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Z0-9])",
    "github-token": r"gh[pousr]_\w{20,}|github_pat_\w{22,}",
    "gitlab-token": r"gl(?:pat|dt|rt|ptt|ft|cbt|soat|oas|imt|agent)-[\w-]{20,}(?:\.\w\w\.\w{9})?|GR1348941[\w-]{20,}",
    "google-api-key": r"AIza[\w-]{35,}",
    "google-token": r"ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}|1//0[\w-]{40,}",
    "slack-token": r"(?:xox[a-z]|xapp)-[\w-]{10,}",
    "hf-token": r"hf_[A-Za-z0-9]{30,}",
    "stripe-key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{10,}|whsec_[A-Za-z0-9+/=]{24,}",
    "npm-token": r"npm_[A-Za-z0-9]{20,}",
    "pypi-token": r"pypi-Ag[\w-]{50,}",
    "jwt": r"(?<![_-])eyJ[\w-]{5,}+\.[\w-]{5,}+(?:\.[\w-]*+){1,3}",
    "token": "|".join(
        [
            r"SG\.[\w-]{22}\.[\w-]{43,}",  # SendGrid
            r"SK[0-9a-f]{32}\b|key-[0-9a-f]{32}\b|[0-9a-f]{32}-us\d\d?\b",  # Twilio, Mailgun, Mailchimp
            r"shp(?:at|ca|pa|ss)_[0-9a-f]{32,}|sq0(?:atp|csp)-[\w-]{22,}",  # Shopify, Square
            r"do[opr]_v1_[0-9a-f]{64,}|dapi[0-9a-f]{32,}|dckr_pat_[\w-]{20,}",  # DigitalOcean, Databricks, Docker
            r"hv[sbr]\.[\w-]{24,}|dp\.(?:pt|st|sa|ct)\.[\w.-]{40,}",  # Vault, Doppler
            r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60,}|AGE-SECRET-KEY-1[A-Z0-9]{58,}",  # Terraform, age
            r"(?:ATATT3|sntry[su]_|glsa_|glc_|PMAK-|NRAK-|figd_|tskey-|sb_secret_)[\w+/=-]{24,}",
            r"(?:lin_api_|ntn_|sbp_|rubygems_|pul-|nfp_|AKC)[A-Za-z0-9]{36,}",
            r"\d{8,10}:AA[\w-]{33,}|[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,38}(?![\w-])",  # Telegram, Discord
        ]
    ),
}
_LABELS = list(_VENDORS)
_TOKEN = re.compile(f"{_START}(?:{'|'.join(f'({shape})' for shape in _VENDORS.values())})", re.ASCII)
# Trying every vendor at every character is slow, so they are tried only in runs that are long enough to hold a token.
_RUN = re.compile(r"[\w.:+/=%;\\\[-]{15,}", re.ASCII)
# Plain words, as in `sk-learn-compatible-estimators`. No vendor's random part is short lowercase words.
_WORDS = re.compile(r"[a-z]+\d?(?:[-_.](?:[a-z]{1,15}\d{0,2}|\d{1,4})){2,}[-_]?")

_PRIVATE_TAG = re.compile(r"<(/?)private(?:\s[^<>]{0,100})?>", re.IGNORECASE)
# Someone naming the tag, or a generic type such as `PKey<Private>`.
_PRIVATE_MENTION = re.compile(r"(?<=`)<private>`|(?<=[\w:])<Private>")

_KEY_EDGE = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}+"
_KEY_BLOCK = re.compile(
    # A block that was cut short, or is spread over string literals, ends with its last row of base64.
    rf"-----?\ ?BEGIN{_KEY_EDGE}(?:(?!\\*+[\"'`])(?:(?!---- ?BEGIN|---- ?END).)*+-?-{{4}} ?END{_KEY_EDGE}"
    r"|(?:(?:\W|\d{1,6}\b|(?<=\\)[nr]){0,24}+(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info): [\w,-]++))++)"
    r"|PuTTY-User-Key-File-\d(?:(?!PuTTY-User-|Private-MAC).)*+Private-MAC: \w+",
    re.DOTALL,
)
# The end of a block whose start was cut off.
_KEY_END = re.compile(rf"-----END{_KEY_EDGE}")
_KEY_ROWS_BACKWARDS = re.compile(
    r"(?:(?:\s|[nr]\\+){1,8}+[A-Za-z0-9+/=]{1,80}?(?=\s|[nr]\\|\Z))"
    r"(?:(?:\s|[nr]\\+){1,8}+[A-Za-z0-9+/=]{40,80}?(?=\s|[nr]\\|\Z))++"
)
_LONGEST_KEY = 16_000

_MARKER = r"\[REDACTED:[a-z-]+\]"
_BARE = rf"(?:{_MARKER}|[^\s\"'`\\])"
# Up to the quote that matches the opening one, at the same depth of escaping.
_QUOTED = (
    r"(?P<quote>(?P<depth>\\{0,7}+)[\"'`])(?P<quoted>(?:(?!(?P=quote))(?:(?P=depth)\\.|[^\n])){1,4000}+)(?=(?P=quote))"
)
_PLACEHOLDER = re.compile(
    rf"{_MARKER}|\$[A-Z_][A-Z0-9_]*|\$[a-z_]+|\$\d|[$#]?\{{.*|\$\(.*|<[^<>]*>?|%\(?\w*\)?[sr%]|[*.…•]+|x{{3,}}|string\??",
    re.DOTALL,
)

_NAMES = (
    r"pass(?:word|wd|phrase)?|pwd|secret(?:[_-]?key(?:[_-]?base)?)?|token|credentials?|auth"
    r"|api[ _-]?key|(?:access|private|account|signing|encryption|master|license)[_-]?key|key(?:-data)?"
)
_NAME = re.compile(rf"(?:{_NAMES})(?:\\*+[\"']\]?|\*\*)?[ \t]{{0,40}}+(?::|=|\?=)")
_ASSIGNMENT = re.compile(
    rf"(?P<name>{_NAMES})(?P<closer>\\*+[\"']\]?|\*\*)?"
    r"(?P<sign>[ \t]*+(?::[ \t]?&?[\w.\[\]| ]{1,30}? = |[:?]=|=>|=(?![=~])|:(?!:)(?:\*\*)?)[ \t]{0,40}+)"
    rf"(?:[bru]?(?:\"\"(?=\")|''(?='))?{_QUOTED}|(?P<open>\\{{0,7}}[\"'])?(?P<bare>{_BARE}{{1,4000}}+))",
    re.IGNORECASE,
)
# After this many names in one unbroken run, a value ends at the next name. Each would read the rest of the run again.
_MAX_NAMES_IN_RUN = 16
_UNBROKEN = re.compile(r"[^\s\"'`\\]+")
_NAME_START = re.compile(r"(?:\\[nrt])?([\w-]*)\Z", re.ASCII)
_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}
# These name a secret only now and then, so their value must look like one.
_VAGUE_NAMES = {"key", "key-data", "auth", "pass", "pwd", "credential", "credentials"}
_CODE = re.compile(
    # In code no word follows a closing bracket, as one does in `pa(ss)w0rd`.
    r"(?!\w+\(\w*\)\w)(?:[(\[{<|>]|[&*!@:-]*[A-Za-z_$][\w$]*+(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*+)*+(?:!?\(|[\[<])"
    r"|[&*!@]*[A-Za-z_$][\w$]*+(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*+)++\W*\Z|~?\.{0,2}/[a-z.]+/|\w+://)"
)
_NOT_A_VALUE = re.compile(
    r"(?i:none|null|nil|true|false|undefined|required|optional|string|str|bytes|boolean|number|object|unknown|await)"
    r"|[A-Za-z_]*(?i:pass(?:word|wd|phrase)|secret|token|key|auth|credential)s?"
    r"|[a-z]+(?:_[a-z]+)+|[A-Z]+(?:_[A-Z]+)+|[a-zA-Z][a-z]*(?:[A-Z][a-z]+)+"
)
# A type such as `Ed25519PrivateKey`.
_TYPE_NAME = re.compile(r"[A-Z]\w{0,40}(?:Key|Token|Secret|Password)(?:Types?)?")
_VALUE_END = re.compile(r"&\w++=|[,;]\w++[=:]|(?<![,;)\]}])[,;)\]}]++:?\Z")
_LINE_END = re.compile(r"[ \t]{0,40}(?:[\r\n\"'`#]|\\+[nr\"]|\Z)")
# A test runner's verdict. A password may well begin with `Test`, so the name alone does not tell.
_VERDICT = re.compile(
    r"(?<=--- )PASS: (?:Test|Benchmark|Example|Fuzz)|PASS: +(?:[^\s\\]{1,200}+ \(\d+(?:\.\d+)? ?m?s\)"
    r"|test(?:_[a-z]+\d*){2}|[\w./-]{0,200}(?:test|spec)[\w./-]{0,200}?\.(?:go|py|sh|rb|rs|[jt]sx?|c|cc|cpp|t)\b)"
)
# Words that only end like `pass`.
_PASS_COMPOUND = re.compile(r"(?:^|[_-])(?:by|com|encom|sur|over|under|tres|low|high|band|multi)\Z", re.IGNORECASE)
_SWITCH = re.compile(r"\d\d?|yes|no|on|off|enabled|disabled", re.IGNORECASE)
# The tokens that a language model or a lexer counts, as in `MAX_TOKEN=4096`.
_COUNTED = re.compile(
    r"(?:^|[_-]|(?<=[a-z])(?=[A-Z]))(?i:max|min|maximum|minimum|num|n|total|avg|count|limit|per|input|output|prompt"
    r"|completion|context|chunk|eos|bos|pad|unk)(?![a-z])"
)
_QUANTITY = re.compile(r"(?:\d{1,7}|\d{1,3}(?:[_,]\d{3}){1,2})(?:\.\d+)?(?:e-?\d\d?)?[kKM]?\.?")
_RANDOM = re.compile(r"[\w+/=.~-]{20,}", re.ASCII)

_VALUE = rf"(?:\\{{0,7}}[\"'])?(?P<value>{_BARE}++)"


def _is_mixed(value: str) -> bool:
    """Returns whether the value is more than a word or a number."""
    return len(value) >= 6 and bool(re.search(r"[A-Za-z]", value) and re.search(r"[\d!@#$%^&+]", value.rstrip("!")))


def _is_random(value: str) -> bool:
    if not _RANDOM.fullmatch(value) or _WORDS.fullmatch(value.lower()):
        return False
    return len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", value)) >= 4


def _is_literal(value: str) -> bool:
    return _is_mixed(value) and not _CODE.match(value)


# Secrets known by their context: a word that the text must hold, the label, the pattern, and a test of the value.
_CONTEXTS: list[tuple[str, str, re.Pattern[str], Callable[[str], bool]]] = [
    (hint, label, re.compile(pattern), looks_right)
    for hint, label, pattern, looks_right in [
        (":", "uri-password", r":(?:\\*+/){2}[^\s:/\"'\\\[]{0,200}+:(?!\d+[?#,])(?P<value>[^\s/\"`\\]{1,500})@", bool),
        (
            "hooks",
            "webhook",
            r"(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks)/(?P<value>[\w/-]{20,})",
            bool,
        ),
        (
            "authorization",
            "authorization",
            r"(?i:authorization)[\\\"'\]]{0,9} ?[:=,] ?[\\\"'`]{0,9}(?i:bearer|basic|token|bot|apikey) +"
            rf"(?P<value>(?:{_MARKER}|[\w.~+/=:|-])++)",
            lambda value: value.lower() not in ("token", "auth", "header", "scheme", "authentication"),
        ),
        ("bearer", "authorization", r"(?i:bearer) +(?P<value>[\w.~+/=-]{12,}+)", _is_mixed),
        (
            "cookie",
            "cookie",
            r"(?i:cookie)[\\\"']{0,9}: ?[\\\"']{0,9}(?P<value>[\w.-]{1,80}+=[^\r\n\"'\\]{12,}+)",
            _is_mixed,
        ),
        ("sig", "secret", r"[?&](?:sig|(?:X-Amz-|X-Goog-)?Signature)=(?P<value>[\w%+/=-]{16,}+)", bool),
        (
            "--",
            "secret",
            rf"--(?:[a-z]{{1,20}}-){{0,2}}(?:password|passphrase|token|secret|api-key) +{_VALUE}",
            _is_literal,
        ),
        ("curl", "secret", rf"curl [^\n]{{0,200}}? (?:-u|--user) ?[\\\"']{{0,9}}[\w.@-]{{0,80}}+:{_VALUE}", bool),
        ("mysql", "secret", rf"mysql(?:dump|admin)? (?:[^\n|&;]{{0,120}}? )?-p{_VALUE}", bool),
        ("sshpass", "secret", rf"sshpass -p ?{_VALUE}", bool),
        (
            "password",
            "secret",
            rf"(?i:(?:password is|login \S{{1,80}}+\s{{1,9}}password|PASSWORD(?= '))) +`?{_VALUE}",
            _is_literal,
        ),
        ("identified", "secret", r"(?i:identified by) '(?P<value>[^'\n]{1,200}+)'", bool),
        ("</", "secret", r"<(?i:\w{0,20}(?:password|secret|token|apikey))>(?P<value>[^<\s]{1,4000}+)</", bool),
        (
            "value",
            "secret",
            rf"(?:PASSWORD|SECRET|TOKEN|_KEY)[\\\"',\sn]{{1,60}}+[vV]alue[\\\"']{{0,9}}[:=] ?{_VALUE}",
            bool,
        ),
    ]
]


def scrub(text: str) -> str:
    """Returns the text without its `<private>` spans, and with `[REDACTED:label]` for each secret.

    Scrub before cutting a text short: half a secret is no longer recognised.
    """
    for _ in range(_PASSES):
        before = text
        for step in (_drop_private, _redact_key_blocks, _redact_tokens, _redact_by_context, _redact_assignments):
            text = step(text)
        if text == before:
            break
    return text


def _format_marker(label: str) -> str:
    return f"[REDACTED:{label}]"


def _drop_private(text: str) -> str:
    tags = list(_PRIVATE_TAG.finditer(text))
    last_closing = max((tag.start() for tag in tags if tag[1]), default=-1)
    kept, start, depth = [], 0, 0
    for tag in tags:
        if tag[1]:
            if depth:
                depth, start = depth - 1, tag.end()
        elif depth or tag.start() < last_closing or not _PRIVATE_MENTION.match(text, tag.start()):
            if not depth:
                kept.append(text[start : tag.start()])
            depth += 1
    return "".join(kept) + ("" if depth else text[start:])


def _redact_key_blocks(text: str) -> str:
    if "PRIVATE KEY" not in text and "PuTTY" not in text:
        return text
    text = _KEY_BLOCK.sub(_format_marker("private-key"), text)
    kept, start, previous = [], 0, 0
    for end in _KEY_END.finditer(text):
        if rows := _KEY_ROWS_BACKWARDS.match(text[max(previous, end.start() - _LONGEST_KEY) : end.start()][::-1]):
            kept += [text[start : end.start() - rows.end()], _format_marker("private-key")]
            start = end.end()
        previous = end.end()
    return "".join(kept) + text[start:]


def _redact_tokens(text: str) -> str:
    def replace(token: re.Match[str]) -> str:
        return token[0] if _WORDS.fullmatch(token[0]) else _format_marker(_LABELS[(token.lastindex or 0) - 1])

    return _RUN.sub(lambda run: _TOKEN.sub(replace, run[0]), text)


def _redact_by_context(text: str) -> str:
    lowered = text.lower()
    for hint, label, pattern, looks_right in _CONTEXTS:
        if hint in lowered:
            found = (match for match in pattern.finditer(text) if not _PLACEHOLDER.fullmatch(match["value"]))
            text = _redact(text, [match.span("value") for match in found if looks_right(match["value"])], label)
    return text


def _redact(text: str, spans: list[tuple[int, int]], label: str) -> str:
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return _format_marker(label).join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _redact_assignments(text: str) -> str:
    spans: list[tuple[int, int]] = []
    # Searching lowercase text is several times faster than ignoring case; `lower` itself can change the length.
    names = _NAME.finditer(text.lower() if text.isascii() else text.translate(_ASCII_LOWER))
    run_end = in_run = 0
    for start, following in pairwise([*(name.start() for name in names), len(text)]):
        if spans and start < spans[-1][1]:
            continue
        if start >= run_end and (run := _UNBROKEN.match(text, start)):
            run_end, in_run = run.end(), 0
        in_run += 1
        end = following if in_run > _MAX_NAMES_IN_RUN and following < run_end else len(text)
        if (found := _ASSIGNMENT.match(text, start, end)) and (span := _find_assigned_secret(found)):
            spans.append(span)
    return _redact(text, spans, "secret")


def _is_harmless(found: re.Match[str], prefix: str, value: str) -> bool:
    """Returns whether the name means something else here: a verdict, a switch or a count."""
    name = found["name"].lower()
    if name == "pass" and (_PASS_COMPOUND.search(prefix) or _VERDICT.match(found.string, found.start())):
        return True
    if name == "token" and _COUNTED.search(prefix) and _QUANTITY.fullmatch(value):
        return True
    return bool(prefix and not found["quoted"] and _SWITCH.fullmatch(value))


def _find_assigned_secret(found: re.Match[str]) -> tuple[int, int] | None:
    """Returns the span of an assignment's value if it is a secret, and not code that fetches one."""
    text, name, quoted = found.string, found["name"].lower(), found["quoted"]
    start = found.start("quoted" if quoted else "bare")
    value = quoted or _VALUE_END.split(found["bare"], maxsplit=1)[0]
    if not value or _PLACEHOLDER.fullmatch(value) or _PLACEHOLDER.fullmatch(found["bare"] or ""):
        return None
    # `input("Password: ")` and `"token=" + token`: the quote closes a string.
    if (quoted or found["open"]) and not found["closer"] and re.match(r"[\s),;+]|\.\w+\(|\\n", value):
        return None
    before = _NAME_START.search(text[max(0, found.start() - 40) : found.start()])
    prefix = before[1] if before else ""
    if _is_harmless(found, prefix, value):
        return None
    variable = found["name"].isupper() and found["sign"] == "="
    if name in _VAGUE_NAMES and not (name in ("pass", "pwd") and variable and prefix.endswith("_")):
        secret = _is_literal(value) if name in ("pass", "pwd") else _is_random(value)
        secret = secret and (name != "key" or prefix.isupper() or prefix.lower().startswith(("x-", "ocp-")))
    elif quoted:
        secret = name != "token" or (len(value) >= 4 and not re.search(r"\s|^\W", value)) or _is_random(value)
    elif (_CODE.match(found["bare"]) and not _is_random(value)) or (not variable and _TYPE_NAME.fullmatch(value)):
        secret = False
    elif variable or _is_mixed(value):
        secret = not (value.isalpha() and value.lower() in ("none", "null", "true", "false"))
    elif name == "token" and found["name"].islower() and found["sign"].startswith(" "):
        secret = False
    else:
        rest = start + len(value)
        ends = _LINE_END.match(text, rest) or (found["sign"] == "=" and text[rest : rest + 1] in " &;")
        secret = len(value) >= 6 and bool(ends) and not _NOT_A_VALUE.fullmatch(value.rstrip(".:"))
    return (start, start + len(value)) if secret else None
