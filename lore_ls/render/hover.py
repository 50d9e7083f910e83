"""Notes as an editor's hover, in Markdown or plain text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from lore_ls.anchor.model import Candidate
from lore_ls.render import claims
from lore_ls.render.common import flatten, format_place, strip_controls
from lore_ls.render.editor_markdown import escape_line, escape_markdown, escape_text, format_code_block
from lore_ls.render.markdown import enclose_span
from lore_ls.text.counts import format_count, join_first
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


def _choose_cards(cards: Sequence[Card], markdown: bool) -> tuple[list[Card], str | None]:
    """Returns the cards to show, in their order, and a line that names the rest."""
    ranked = sorted(cards, key=_rank_card)
    kept, left_out = [card for card in cards if card in ranked[:_MAX_NOTES]], ranked[_MAX_NOTES:]
    if not left_out:
        return kept, None
    titles = "; ".join(flatten(card.record.title, 60) for card in left_out[:_MAX_NAMED])
    more = f"{format_count(len(left_out), 'more note')}: {titles}{'; …' if len(left_out) > _MAX_NAMED else '.'}"
    return kept, f"{escape_line(more) if markdown else more} `lore-ls list` shows them all."


def _rank_card(card: Card) -> tuple[object, ...]:
    """Puts broken rules first, then open instructions and warnings."""
    return not card.violations, card.record.status != "open", not is_binding(card.record), claim_rank(card.record)


def _format_with_link(card: Card) -> str:
    uri = card.uri.rpartition("%23")[0] if card.record.is_crewlore else card.uri
    return f"{_format_markdown(card)} · {_format_link('open note', uri)}"


def _format_link(text: str, uri: str | None) -> str:
    target = uri and quote(uri, safe="%/:@!$&'*+,;=#")
    return f"[{escape_text(text)}]({target})" if target else escape_text(text)


def _format_markdown(card: Card) -> str:
    record, (body, cut) = card.record, _shorten(card.record.body)
    parts = [f"**{escape_line(claims.format_title(record))}**", escape_markdown(body), cut and f"*{cut}*"]
    parts += [f"**{escape_line(label)}:** {escape_line(text)}" for label, text in claims.list_addenda(record)]
    parts += [f"> {escape_line(quote)}" for quote in _format_quotes(record)]
    parts += [f"**{label}:** {_format_rules(rules, _quote_code)}" for label, rules in _group_rules(record)]
    parts += [f"⚠ {escape_line(flatten(one, _MAX_WARNING_CHARACTERS))}" for one in card.violations[:_MAX_RULES]]
    if warning := _format_warning(card):
        parts.append(f"⚠ {escape_text(warning)}")
    if card.diff:
        parts.append(format_code_block([strip_controls(row).replace("\n", " ") for row in card.diff], "diff"))
    if card.others:
        parts.append(f"Also on {', '.join(_format_link(_spell(place), uri) for place, uri in card.others)}")
    parts.append(escape_text(_format_facts(card)))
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
    return escape_line(enclose_span(code))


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
