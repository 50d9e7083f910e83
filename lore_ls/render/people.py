"""Records as lines for a person at a terminal."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from lore_ls.actor import Actor
from lore_ls.anchor.model import Candidate
from lore_ls.render import claims
from lore_ls.render.colours import bold, cyan, dim, green, red, yellow
from lore_ls.render.common import (
    alarm_if_open,
    flatten,
    format_gist,
    format_place,
    list_excludes,
    strip_controls,
)
from lore_ls.render.excerpts import (
    SUMMARY_CHARACTERS,
    PathFormatter,
    format_code,
    format_command,
    format_evidence,
    format_former_line,
    format_next_steps,
    format_noted_code,
    indent_lines,
    join_paragraphs,
)
from lore_ls.text.counts import format_count
from lore_ls.workspace.records import (
    ASK_USER,
    Detail,
    Drift,
    Hits,
    InvalidFile,
    PlaceState,
    Record,
    describe_change,
    is_team_rule,
    needs_review,
)
from lore_ls.workspace.rule_records import Violation

# `check` lists them all.
_VIOLATIONS_SHOWN = 5

_COLOURS = {"changed": yellow, "lost": red, "broken": red, "unchecked": red, "resolved": green, "retired": green}
_ADVICE = {
    "changed": "`lore-ls show ID` shows what changed; if the note still holds, `lore-ls verify ID`",
    "lost": "`lore-ls show ID` offers places to reattach it; or `lore-ls resolve ID`",
    "broken": "`lore-ls check` lists the code that breaks a rule",
    "unchecked": "`lore-ls show ID` says why a rule cannot be run",
}
_FRESHNESS = {
    "fresh": f"{green('fresh')}: the noted code has not changed",
    "changed": f"{yellow('changed')}: the noted code is not what the note was written or last verified on",
    "unknown": "unknown: there is no earlier code to compare with",
}


def format_list(details: Sequence[Detail], violations: Sequence[Violation] = ()) -> list[str]:
    """Lists notes by file, then their count and what to do about those that need attention."""
    lines = []
    by_file: dict[str, list[Violation]] = {}
    for one in violations:
        by_file.setdefault(one.record.file, []).append(one)
    for heading, group in groupby(details, key=lambda detail: _format_heading(detail.record)):
        lines.append(bold(heading))
        for detail in group:
            lines += indent_lines(_format_entry(detail, violations=by_file.get(detail.record.file, ())), 2)
        lines.append("")
    states = [_state_of(detail.record) for detail in details]
    states += [mark for detail in details for mark in _list_rule_marks(by_file.get(detail.record.file, ()))]
    resolved = f", {states.count('resolved'):,} resolved" if "resolved" in states else ""
    records = [detail.record for detail in details]
    count = sum(record.kind == "claim" for record in records)
    lines.append(f"{_format_totals({'note': len(records) - count, 'claim': count})}{resolved}.")
    if waiting := sum(needs_review(record) for record in records):
        lines.append(f"{yellow(f'{waiting:,} to review')}: `lore-ls review` goes through them.")
    for state, advice in _ADVICE.items():
        if state in states:
            lines.append(f"{_COLOURS[state](f'{states.count(state):,} {state}')}: {advice}.")
    return lines


def format_hits(found: Hits, details: Sequence[Detail], query: str) -> list[str]:
    """Lists search hits, best first. `details` are those of the notes among them."""
    by_file = {detail.record.file: detail for detail in details}
    lines = []
    for record in found.records:
        if record.kind == "session":
            entry = [format_headline(record), *indent_lines([format_gist(record, query)] if record.body else [], 2)]
            lines += [bold(f"Session of {record.created}"), *indent_lines(entry, 2), ""]
        elif detail := by_file.get(record.file):
            lines += [bold(describe_place(detail.record)), *indent_lines(_format_entry(detail, query), 2), ""]
    noun = "record" if any(record.claim for record in found.records) else "note"
    total = _format_totals(dict(zip((noun, "session"), found.counts, strict=True)))
    if found.partial == found.total:
        total += " with only a partial match"
    elif found.partial:
        total += f", and {found.partial:,} more with a partial match"
    if found.total > len(found.records):
        return [*lines, f"The best {len(found.records):,} of {total}; --limit {found.total} shows all."]
    return [*lines, f"{total}."]


def format_detail(
    detail: Detail, format_path: PathFormatter, reader: Actor, violations: Sequence[Violation] = ()
) -> list[str]:
    """Formats a note in full, with the violations of its rules. One with several places gets a section for each."""
    record = detail.record
    facts = {
        "Written": flatten(" by ".join(filter(None, [record.created, record.author]))),
        "Verified": flatten(record.verified or ""),
        "Because": flatten(record.verified_reason or "", 1000),
        "Edited": flatten(record.edited or ""),
        **(claims.collect_grounds(record.claim, record.standing) if record.claim and record.standing else {}),
        "File": flatten(record.file, 1000),
    }
    if detail.also:
        sections = [_format_facts(facts)]
        for one in detail.every_place:
            sections += [_format_facts(_collect_place_facts(one, f"Place {one.place + 1}")), *_format_code_of(one)]
    else:
        sections = [_format_facts(_collect_place_facts(detail, "Place") | facts), *_format_code_of(detail)]
    return join_paragraphs(
        [format_headline(record) + "".join(map(_format_mark, _list_rule_marks(violations)))],
        _format_body(record),
        _format_rules_in_full(record, violations),
        _format_citations(record),
        *sections,
        format_next_steps(detail, format_path, reader),
    )


def format_rules(record: Record, violations: Sequence[Violation] = ()) -> list[str]:
    """Formats a line for each rule, with how often it is broken."""
    lines = []
    for rule in record.rules:
        own = [one for one in violations if one.rule == rule]
        count = sum(one.state in ("matched", "missing") for one in own)
        said = red(f"  broken in {format_count(count, 'place')}") if count else ""
        said += red("  not checked") if "unchecked" in _list_rule_marks(own) else ""
        lines.append(f"{dim(rule.kind)} {flatten(rule.text, SUMMARY_CHARACTERS)}{said}")
    return lines


def format_review(detail: Detail) -> list[str]:
    record = detail.record
    code = []
    for one in detail.every_place:
        code += [bold(describe_place(one.record)), *format_evidence(one), *_format_change(one)]
    return join_paragraphs([format_headline(record), *_format_body(record)], _format_citations(record), code)


def format_related(records: Sequence[Record]) -> list[str]:
    return ["", "On the same subject:", *indent_lines(map(format_headline, records), 2)] if records else []


def format_outcome(verb: str, record: Record) -> str:
    """Formats one line on what a command did."""
    return f"{verb} {cyan(flatten(record.id))} {bold(flatten(record.title))}"


def format_outcome_at(verb: str, detail: Detail) -> list[str]:
    """Formats an outcome with each place and its code, so that a wrong number is seen at once."""
    lines = []
    for one in detail.every_place:
        code = format_noted_code(one) if one.state.end_line else _format_first_line(one)
        lines += [describe_place(one.record), *code]
    return [format_outcome(verb, detail.record), *indent_lines(lines, 2)]


def format_drift(drift: Drift) -> list[str]:
    rows = [f"{dim('stored')} {format_candidate(drift.stored)}"]
    if drift.found:
        rows.append(f"{dim('found ')} {format_candidate(drift.found)}")
    certainty = "lost" if drift.found is None else "certain" if drift.certain else "to be confirmed"
    return [format_headline(drift.record), *indent_lines([*rows, dim(f"{certainty}: {flatten(drift.how, 400)}")])]


def format_candidate(place: Candidate) -> str:
    return f"{format_place(place)}{dim(' | ')}{flatten(place.text, 80)}" if place.text else format_place(place)


def format_invalid(problem: InvalidFile) -> str:
    return f"{flatten(problem.file, 1000)}:{problem.line}: {flatten(problem.cause, 1000)}"


def format_verify_advice(record: Record, reader: Actor) -> list[str]:
    if alarm_if_open(record) != "changed":
        return []
    must_ask = reader.is_agent and is_team_rule(record)
    advice = ASK_USER.strip() if must_ask else f"If it holds here: {format_command('verify', record.id)}"
    changed = [format_place(one) for one in record.places if one.alarm] if len(record.places) > 1 else ["this"]
    verb = "is" if len(changed) == 1 else "are"
    return [
        f"The note is {yellow('changed')}: {' and '.join(changed)} {verb} not the code that it was written on.",
        advice,
    ]


def format_headline(record: Record) -> str:
    if record.kind == "session":
        mark = f"  {yellow('[superseded]')}" if record.status == "resolved" else ""
        return f"{cyan(flatten(record.id))}  {bold(flatten(record.title))}{mark}"
    state = _state_of(record)
    marks = [state, "lost"] if record.status == "resolved" and record.trouble == "lost" else [state]
    tags = "".join(map(_format_mark, marks))
    tags += "".join(f"  {yellow(f'[{mark}]')}" for mark in claims.list_marks(record))
    kind = f"claim, {record.claim.category}" if record.claim else record.type
    labels = dim(f"({kind}, {record.scope}{', advisory' * record.advisory})")
    return f"{cyan(flatten(record.id))}  {bold(claims.format_title(record))}  {labels}{tags}"


def describe_place(record: Record) -> str:
    """Describes the one place that the record's `path` and `line` give."""
    return _format_heading(record) if record.scope == "user" else _describe_state(record.here)


def describe_places(record: Record) -> str:
    return "; ".join(map(_describe_state, record.places)) if len(record.places) > 1 else describe_place(record)


def format_feedback(verb: str, record: Record) -> list[str]:
    is_retired = record.standing and record.standing.retired
    advice = f"  It is retired on this machine. To undo that: {format_command('resolve', record.id)} {cyan('--undo')}"
    return [format_outcome(verb, record), *([advice] if is_retired else [])]


def format_settlement(before: Record, both: bool) -> list[str]:
    """Formats how a conflict was settled. `before` is the claim that was kept, as it was while in conflict."""
    rivals = before.standing.rivals if before.standing else ()
    verb = "Kept" if both else "Resolved"
    lines = [format_outcome("Kept", before)]
    lines += [f"{verb} {cyan(flatten(one.id))} {flatten(one.title)}" for one in rivals]
    if not both and before.scope == "personal" and any(one.scope == "team" for one in rivals):
        lines.append(f"That changed a team claim. To give the team its successor: {format_command('share', before.id)}")
    return lines


def _format_totals(counts: dict[str, int]) -> str:
    return " and ".join(format_count(count, noun) for noun, count in counts.items() if count)


def _format_body(record: Record) -> list[str]:
    added = [f"{bold(f'{label}:')} {text}" for label, text in claims.list_addenda(record, None)]
    return indent_lines([*strip_controls(record.body).strip("\n").splitlines(), *added], 2)


def _format_rules_in_full(record: Record, violations: Sequence[Violation]) -> list[str]:
    lines = []
    for number, rule in enumerate(record.rules, 1):
        own = [one for one in violations if one.rule == rule and one.state != "allowed"]
        marks = "".join(map(_format_mark, _list_rule_marks(own)))
        lines += _format_facts({f"Rule {number}": f"{rule.kind} {flatten(rule.text, 2000)}{marks}"})
        rows = [
            f"{flatten(one.path, 400)}{f':{one.line}' if one.line else ''}"
            + (f"{dim(' | ')}{flatten(one.code, 80)}" if one.state == "matched" else f": {flatten(one.message, 600)}")
            for one in own[:_VIOLATIONS_SHOWN]
        ]
        if more := len(own) - len(rows):
            rows.append(dim(f"and {more:,} more, which `lore-ls check` lists"))
        lines += indent_lines(rows, 13)
    return lines


def _list_rule_marks(violations: Sequence[Violation]) -> list[str]:
    states = {one.state for one in violations}
    return ["broken"] * bool(states & {"matched", "missing"}) + ["unchecked"] * ("unchecked" in states)


def _format_citations(record: Record) -> list[str]:
    lines = []
    for citation in record.claim.citations if record.claim else ():
        quote = "" if claims.is_repeated(record, citation) else strip_controls(citation.quote)
        lines += [f"{dim('>')} {line}" for line in quote.strip().splitlines()]
        lines.append(dim(f"  {', '.join(filter(None, [claims.format_source(citation), flatten(citation.ref or '')]))}"))
    warning = [yellow(claims.explain_withholding(record.claim))] if record.claim and record.claim.is_withheld else []
    return ["Why we hold this claim:", *indent_lines(lines, 2), *warning] if lines else []


def _collect_place_facts(detail: Detail, label: str) -> dict[str, str]:
    state = detail.state
    return {
        label: describe_place(detail.record),
        "Placed": flatten(detail.how, 400),
        "Freshness": _FRESHNESS[state.freshness] if state.line else "",
    }


def _format_facts(facts: Mapping[str, str]) -> list[str]:
    return [f"{dim(f'{name:<10}')} {fact}" for name, fact in facts.items() if fact]


def _format_code_of(detail: Detail) -> list[list[str]]:
    """Returns the paragraphs on a place's code: as it is now, and what has changed."""
    evidence_hides_code = detail.diff or format_former_line(detail)
    return [
        format_noted_code(detail) if evidence_hides_code else [],
        (["What changed:"] if detail.diff else []) + format_evidence(detail) + _format_change(detail),
    ]


def _format_change(detail: Detail) -> list[str]:
    return [flatten(said, 1000)] if (said := describe_change(detail)) else []


def _describe_state(state: PlaceState) -> str:
    if state.path == "." and not state.match:
        return "The whole repository"
    but = flatten(f", except {', '.join(list_excludes(state))}", 400) if state.exclude else ""
    return f"{'last at ' if state.trouble == 'lost' else ''}{format_place(state)}{but}"


def _format_heading(record: Record) -> str:
    if record.scope == "user":
        return "Every repository"
    if record.here.match:
        return format_place(record)
    return "The whole repository" if record.path == "." else flatten(record.path, 1000)


def _format_first_line(detail: Detail) -> list[str]:
    return format_code(detail.code, 1) if detail.code else []


def _format_mark(state: str | None) -> str:
    return f"  {_COLOURS[state](f'[{state}]')}" if state else ""


def _state_of(record: Record) -> str | None:
    return claims.format_status(record) if record.status == "resolved" else record.alarm


def _format_entry(detail: Detail, query: str = "", violations: Sequence[Violation] = ()) -> list[str]:
    record = detail.record
    gist = format_gist(record, query, SUMMARY_CHARACTERS) if query else flatten(record.body, SUMMARY_CHARACTERS)
    summary = [gist] if gist else []
    summary += [flatten(line, SUMMARY_CHARACTERS) for line in claims.format_addenda(record)]
    state = detail.state
    aside = "shown here: the noted line is gone" if state.trouble == "line-gone" else ""
    aside = f"lines {state.line}-{state.end_line}" if state.end_line else aside
    code = [line + dim(aside and f"  ({aside})") for line in _format_first_line(detail)] + format_former_line(detail)
    if state.exclude and not query:
        code.append(f"{dim('on')} {_describe_state(state)}")
    if len(record.places) > 1:
        code[:1] = [line + _format_mark(state.alarm) for line in code[:1]]
        others = (one for index, one in enumerate(record.places) if index != record.place)
        code += [f"{dim('also')} {_describe_state(one)}{_format_mark(one.alarm)}" for one in others]
    headline = format_headline(record) + "".join(map(_format_mark, _list_rule_marks(violations)))
    return [headline, *indent_lines([*summary, *format_rules(record, violations), *code], 2)]
