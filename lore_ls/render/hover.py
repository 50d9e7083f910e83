"""Notes as an editor's hover, in Markdown or plain text."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from lore_ls.anchor.model import Candidate
from lore_ls.render import claims
from lore_ls.render.common import flatten, format_count, format_place, strip_controls
from lore_ls.render.markdown import choose_fence, enclose_span
from lore_ls.text.counts import join_first
from lore_ls.workspace import records
from lore_ls.workspace.records import PlaceState, Record, Trouble, claim_rank, describe_spread, is_binding

# A hover shares its window with the main language server's. The rest is a click away, in the note's file.
_MAX_NOTES = 6
_MAX_BODY_LINES = 30
_MAX_BODY_CHARACTERS = 2000
_MAX_NAMED = 10
_MAX_RULES = 8
_MAX_QUOTE_CHARACTERS = 300
_MAX_WARNING_CHARACTERS = 1500

_RULE_LABELS = {"require": "Requires", "forbid": "Forbids"}
_TROUBLES: dict[Trouble, str] = {
    "lost": "lost: its code was not found in {path}",
    "line-gone": "the noted line is gone from {symbol}",
    "changed": "the code has changed since this was {event}",
}

_FENCE = re.compile(r"( *)(`{3,}(?=[^`]*$)|~{3,})\s*([\w+#.-]*).*")
_SAFE_URL = r"(?i:https?|file)://[^\s<>()`\\|]+"
_DANGER = r"(?P<angle>\\?<(?![\s=]))|(?P<escaped>\\.)|(?P<opener>`|~(?=~~)|!(?=\[))|(?P<closer>\][(:])"
_INLINE = re.compile(
    rf"(?P<link>\]\({_SAFE_URL}(?: \"[\w ,.-]*\")?\)|<{_SAFE_URL}>)"
    rf"|(?P<code>(?P<ticks>`++).+?(?<!`)(?P=ticks)(?!`))|{_DANGER}"
)
_INLINE_WITHOUT_CODE = re.compile(_DANGER)
_MARKUP = re.compile(r"[<\]]")
# Some renderers let a bare URL run on into a backtick.
_ENDS_IN_URL = re.compile(r"(?i)(?:://|www\.|@)\S*$")
# An underscore within a word is no emphasis, and a name between backticks is harmless.
_SIGN = re.compile(r"(?P<name>`[\w.$-]+`)|[\\`*\[\]<~|]|&(?=#?\w+;)|(?<=\])[(:]|(?<![^\W_])_|_(?![^\W_])")


@dataclass(frozen=True)
class Card:
    """One note in a hover."""

    record: Record
    uri: str
    """The URI of the note's file."""
    is_elsewhere: bool = False
    """The hover is on a use of the note's symbol, so the card says where the note is."""
    diff: Sequence[str] = ()
    candidates: Sequence[Candidate] = ()
    change: str = ""
    """What is known of the change besides its diff."""
    others: Sequence[tuple[PlaceState, str | None]] = ()
    """The note's other places, each with its URI if it has a file to go to."""
    violations: Sequence[str] = ()
    """How the code under the hover breaks the note's rules, or why they could not be checked."""


def format_hover(cards: Sequence[Card], markdown: bool) -> str:
    kept, more = _choose_cards(cards, markdown)
    parts = [*map(_format_with_link if markdown else _format_plain, kept), more]
    return ("\n\n---\n\n" if markdown else "\n\n").join(filter(None, parts))


def format_hover_parts(cards: Sequence[Card]) -> list[tuple[str, Record | None]]:
    """Formats each note's Markdown separately, for an editor that adds its own links."""
    kept, more = _choose_cards(cards, markdown=True)
    return [*((_format_markdown(card), card.record) for card in kept), *([(more, None)] if more else [])]


def describe_trouble(record: Record) -> str | None:
    """Says why the note needs attention, if it does. The cause may lie at another of its places."""
    place = next((one for one in (record.here, *record.places) if one.trouble == record.trouble), record.here)
    path, symbol = flatten(place.path), flatten(place.symbol or "here")
    event = "verified" if record.verified else "written"
    return _TROUBLES[record.trouble].format(path=path, symbol=symbol, event=event) if record.trouble else None


def escape_markdown(markdown: str) -> str:
    """Escapes Markdown so that it cannot run a command, load an image, hold HTML or reach past its end.

    Renderers differ on where code ends, so each block gets a fence of ours and every other line stands alone.
    """
    return "\n".join(_escape_blocks(iter(strip_controls(markdown).split("\n"))))


def _choose_cards(cards: Sequence[Card], markdown: bool) -> tuple[list[Card], str | None]:
    """Returns the cards to show, in their order, and a line that names the rest."""
    ranked = sorted(cards, key=_rank_card)
    kept, left_out = [card for card in cards if card in ranked[:_MAX_NOTES]], ranked[_MAX_NOTES:]
    if not left_out:
        return kept, None
    titles = "; ".join(flatten(card.record.title, 60) for card in left_out[:_MAX_NAMED])
    more = f"{format_count(len(left_out), 'more note')}: {titles}{'; …' if len(left_out) > _MAX_NAMED else '.'}"
    return kept, f"{_escape_line(more) if markdown else more} `lore-ls list` shows them all."


def _rank_card(card: Card) -> tuple[object, ...]:
    """Puts broken rules first, then open instructions and warnings."""
    return not card.violations, card.record.status != "open", not is_binding(card.record), claim_rank(card.record)


def _format_with_link(card: Card) -> str:
    uri = card.uri.rpartition("%23")[0] if card.record.is_crewlore else card.uri
    return f"{_format_markdown(card)} · {_format_link('open note', uri)}"


def _format_link(text: str, uri: str | None) -> str:
    target = uri and quote(uri, safe="%/:@!$&'*+,;=#")
    return f"[{_escape_text(text)}]({target})" if target else _escape_text(text)


def _format_markdown(card: Card) -> str:
    record, (body, cut) = card.record, _shorten(card.record.body)
    parts = [f"**{_escape_line(claims.format_title(record))}**", escape_markdown(body), cut and f"*{cut}*"]
    parts += [f"**{_escape_line(label)}:** {_escape_line(text)}" for label, text in claims.list_addenda(record)]
    parts += [f"> {_escape_line(quote)}" for quote in _format_quotes(record)]
    parts += [f"**{label}:** {_format_rules(rules, _quote_code)}" for label, rules in _group_rules(record)]
    parts += [f"⚠ {_escape_line(flatten(one, _MAX_WARNING_CHARACTERS))}" for one in card.violations[:_MAX_RULES]]
    if warning := _format_warning(card):
        parts.append(f"⚠ {_escape_text(warning)}")
    if card.diff:
        parts.append(_format_code([strip_controls(row).replace("\n", " ") for row in card.diff], "diff"))
    if card.others:
        parts.append(f"Also on {', '.join(_format_link(_spell(place), uri) for place, uri in card.others)}")
    parts.append(_escape_text(_format_facts(card)))
    return "\n\n".join(filter(None, parts))


def _format_plain(card: Card) -> str:
    record, (body, cut) = card.record, _shorten(card.record.body)
    parts = [claims.format_title(record), body, cut, *claims.format_addenda(record), *_format_quotes(record)]
    parts += [f"{label}: {_format_rules(rules, str)}" for label, rules in _group_rules(record)]
    parts += [flatten(one, _MAX_WARNING_CHARACTERS) for one in card.violations[:_MAX_RULES]]
    facts = f"{_format_facts(card)} · {flatten(record.file_on_disk, 400)}"
    others = f"Also on {', '.join(_spell(place) for place, _ in card.others)}" if card.others else None
    parts += [_format_warning(card), strip_controls("\n".join(card.diff)), others, facts]
    return "\n".join(filter(None, parts))


def _format_facts(card: Card) -> str:
    record = card.record
    facts = ["claim", record.claim.category] if record.claim else [record.type]
    facts += [record.scope, *claims.list_marks(record)]
    if record.advisory:
        facts.append("advisory")
    if record.status == "resolved":
        facts.append(claims.format_status(record))
    if record.claim:
        facts += filter(None, [format_count(record.claim.authority, "source"), claims.format_provenance(record.claim)])
    if record.line:
        facts.append("freshness unknown" if record.freshness == "unknown" else record.freshness)
    if (here := record.here).placement == "path" and record.scope != "user":
        but = f" except {flatten(', '.join(here.exclude))}" if here.exclude else ""
        facts.append("on the repository" if _spell(here) == "." else f"on {_spell(here)}{but}")
    elif card.is_elsewhere:
        facts.append(f"on {format_place(record)}")
    elif (record.end_line or 0) > (record.line or 0):
        facts.append(f"on lines {record.line}-{record.end_line}")
    if record.verified:
        reason = f": {flatten(record.verified_reason, _MAX_QUOTE_CHARACTERS)}" if record.verified_reason else ""
        facts.append(f"verified {flatten(record.verified, 80)}{reason}")
    return " · ".join(facts)


def _group_rules(record: Record) -> list[tuple[str, list[str]]]:
    groups = ((label, [one.text for one in record.rules if one.kind == kind]) for kind, label in _RULE_LABELS.items())
    return [(label, rules) for label, rules in groups if rules]


def _format_rules(rules: Sequence[str], quote_rule: Callable[[str], str]) -> str:
    return join_first([quote_rule(flatten(one, _MAX_QUOTE_CHARACTERS)) for one in rules], _MAX_RULES)


def _quote_code(code: str) -> str:
    return _escape_line(enclose_span(code))


def _format_quotes(record: Record) -> list[str]:
    """Formats the first citation, which the statement was made from."""
    cited = record.claim.citations[:1] if record.claim else ()
    if cited and claims.is_repeated(record, cited[0]):
        return [f"Source: {claims.format_source(cited[0])}"]
    return [f"“{flatten(one.quote, _MAX_QUOTE_CHARACTERS)}” ({claims.format_source(one)})" for one in cited]


def _format_warning(card: Card) -> str | None:
    if card.record.claim and card.record.claim.is_withheld:
        return claims.explain_withholding(card.record.claim)
    if not (reason := describe_trouble(card.record)):
        return None
    likeliest = f"The closest match is {format_place(card.candidates[0])}." if card.candidates else ""
    sentences = f"{reason[0].upper()}{reason[1:]}. {card.change} {describe_spread(card.record)} {likeliest}"
    return flatten(sentences, _MAX_WARNING_CHARACTERS)


def _spell(place: PlaceState) -> str:
    return flatten(records.format_place(place), 400)


def _shorten(body: str) -> tuple[str, str | None]:
    """Returns the start of the body, and a line that counts the rest."""
    whole = strip_controls(body).strip("\n")
    start = "\n".join(whole[:_MAX_BODY_CHARACTERS].split("\n")[:_MAX_BODY_LINES])
    if start == whole:
        return whole, None
    return start, f"… {format_count(len(whole[len(start) :].strip().splitlines()), 'more line')} in the note"


def _escape_blocks(lines: Iterator[str]) -> Iterator[str]:
    for line in lines:
        if not (opener := _FENCE.fullmatch(line)):
            yield _escape_line(line)
            continue
        indent, fence, language = opener.groups()
        code = []
        for inner in lines:
            if inner.strip().startswith(fence) and not inner.strip().strip(fence[0]):
                break
            code.append(inner.removeprefix(indent))
        yield _format_code(code, language)


def _format_code(lines: Sequence[str], language: str) -> str:
    fence = choose_fence("\n".join(lines))
    return "\n".join([fence + language, *lines, fence])


def _escape_text(text: str) -> str:
    """Escapes what was not written as Markdown, such as a path or a commit's subject, so that it reads as it is."""
    return _SIGN.sub(lambda sign: sign["name"] or ("&lt;" if sign[0] == "<" else f"\\{sign[0]}"), text)


def _escape_line(line: str) -> str:
    return _INLINE.sub(_escape_match, line)


def _escape_match(match: re.Match[str]) -> str:
    text, kind = match[0], match.lastgroup or ""
    # A table's cells are split before code is found, so code with a bar in it may be read as text.
    if kind == "code" and ("|" in text or _ENDS_IN_URL.search(match.string, 0, match.start())):
        return _INLINE_WITHOUT_CODE.sub(_escape_match, text) if _MARKUP.search(match.string) else text
    return {"angle": "&lt;", "opener": f"\\{text}", "closer": f"]\\{text[1:]}"}.get(kind, text)
