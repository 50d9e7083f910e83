"""Notes with their code, for a coding agent: one whole record, and those that its work has disturbed."""

from collections.abc import Callable, Sequence

from lore_ls.render import claims, fence
from lore_ls.render.common import alarm_if_open, flatten, format_place
from lore_ls.render.fence import BUDGET, NOTE_CHARACTERS, WHOLE_CHARACTERS
from lore_ls.text.counts import format_count
from lore_ls.workspace.check_records import CheckReport, CodeChange, Finding, Touch
from lore_ls.workspace.records import Detail, Record, describe_change, is_binding, is_team_rule

_CODE_CHARACTERS = 1200
_MAX_CANDIDATES = _MAX_UNCHECKED = 3
# In a reply on many notes, the diffs of one note's places get this share of the budget.
_PLACES_SHARE = 0.2
_QUOTE_CHARACTERS, _CITATIONS_CHARACTERS = 600, 3000

_ASK = (
    "A team instruction or warning: if your change goes against it, fix the code. Otherwise tell your user,"
    " who alone may run `lore-ls verify ID`, `reattach` or `resolve`."
)
_ADVICE = {
    "changed": "A changed note: if it still holds, lore_update(id, verify=true). If not, fix the code, or give"
    ' lore_update a new body with verify=true, or status="resolved".',
    "lost": 'A lost note: lore_update(id, path, line) moves it to its code; if that is gone, give status="resolved".',
    "broken": "A broken rule: fix the code, or tell your user why it cannot be kept. Verifying does not clear it.",
    "excused": "A broken rule that is advisory, or that a comment excuses, fails nothing: make sure your user knows.",
    "unchecked": "A rule that cannot be run checks nothing: tell your user the cause.",
    "slip": "A note with a slip in its file is served as far as it can be read: correct that line.",
    "invalid": "An invalid note file is not served: repair it.",
    "conflict": "Two claims disagree: tell your user, who can keep one with `lore-ls settle ID`.",
    "notice": "An instruction or warning was removed, edited or re-verified: make sure that your user knows.",
}


def format_detail(detail: Detail, neighbours: Sequence[Record], more: Sequence[str] = ()) -> str:
    """Formats one note in full. `neighbours` apply to its path, and `more` are blocks on other related records."""
    record = detail.record
    file = fence.inline(record.file)
    facts = [("file", record.file), ("created", record.created), ("verified", record.verified)]
    text = fence.join_lines(
        fence.format_note(record, WHOLE_CHARACTERS, f"the rest is in {file}"),
        *(f"{name}: {fence.inline(value)}" for name, value in facts if value),
        _format_grounds(record),
        _format_every_place(detail),
    )
    heading = f"Lore {record.kind} {fence.inline(record.id, 64)}:"
    advice = _advise(record) if record.alarm else ""
    return fence.enclose(heading, [text, _format_neighbours(record, neighbours), *more], [advice])


def format_check(report: CheckReport, details: Sequence[Detail], budget: int = BUDGET, since: str = "") -> str:
    """Formats all the report's findings, minor ones too. `details` are those of the findings' files.

    `since` is the revision that was compared with, if that was not the last commit.
    """
    findings = [*report.findings, *report.minor]
    changes = f"changes since {fence.inline(since, 80)}" if since else "uncommitted changes"
    unchecked = [f"Not checked: {fence.inline(one, 300)}" for one in report.unchecked[:_MAX_UNCHECKED]]
    unchecked.append(fence.format_left_out(len(report.unchecked) - len(unchecked), "`lore-ls check` names them"))
    if not findings:
        what = f"are disturbed by the {changes}" if report.is_since_commit else "need attention"
        return fence.join_lines(f"No Lore notes {what} ({report.checked:,} checked).", *unchecked)
    by_file, limit = {detail.record.file: detail for detail in details}, min(NOTE_CHARACTERS, budget // 8)
    topics = {finding: _name_topic(finding) for finding in findings}
    broken: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.rule == "broken" and finding.file in by_file:
            broken.setdefault(finding.file, []).append(finding)
    # A note comes once, with all its broken rules and what changed in its code.
    items = [(found[0], by_file.get(file)) for file, found in broken.items()]
    items += [
        (one, by_file.get(one.file) if topics[one] in ("changed", "lost") else None)
        for one in findings
        if one.file not in broken or topics[one] not in ("broken", "excused", "changed", "lost")
    ]
    items.sort(key=lambda item: (topics[item[0]] != "broken", not (item[1] and is_binding(item[1].record))))

    def format_full(finding: Finding, detail: Detail | None) -> str:
        if detail is None:
            return _format_finding(finding, topics[finding])
        room, breaks = int(budget * _PLACES_SHARE), broken.get(finding.file, [])
        troubled = [one for one in detail.every_place if one.state.trouble]
        return fence.join_lines(
            fence.format_note(detail.record, limit, with_caution=not breaks),
            fence.fit_section("Where its rules are broken:", breaks, _format_break, "give fewer paths", room),
            _format_places(troubled, _format_evidence, room),
        )

    advice = dict.fromkeys(
        _advise(detail.record) if detail and finding.file not in broken else _ADVICE[topics[finding]]
        for finding, detail in items
    )
    choice = fence.choose(
        items,
        budget - fence.measure([*advice, *unchecked]),
        lambda item: format_full(*item),
        lambda item: fence.format_mention(item[1].record) if item[1] else format_full(*item),
    )
    what = f"The {changes} disturb" if report.is_since_commit else "With no commit to compare with, look at"
    left_out = fence.format_left_out(len(items) - len(choice), "settle these and check again, or give fewer paths")
    return fence.enclose(
        f"{what} {format_count(len(items), 'Lore note')}:",
        [*choice.full, choice.format_mentions("lore_get has the text and the diff")],
        [left_out, *advice, *unchecked],
    )


def format_touched(touched: Sequence[Touch], since: str, budget: int) -> str:
    """Formats notes that a change touches although `check` has nothing on their code, the most important first."""
    if not touched:
        return ""

    def format_full(touch: Touch) -> str:
        note = fence.format_note(touch.record, min(NOTE_CHARACTERS, budget // 6))
        changes = fence.take_fitting(map(_format_code_change, touch.changes), budget // 3)
        written = f"The change {touch.note_change} this note." if touch.note_change else ""
        return fence.join_lines(note, written, *changes, fence.format_left_out(len(touch.changes) - len(changes)))

    ranked = sorted(touched, key=lambda one: (not is_binding(one.record), not one.changes))
    choice = fence.choose(ranked, budget, format_full, lambda one: fence.format_mention(one.record))
    return fence.enclose(
        f"The changes since {fence.inline(since, 80)} also touch {format_count(len(ranked), 'Lore note')}:",
        [*choice.full, choice.format_mentions()],
        [fence.format_left_out(len(ranked) - len(choice), "give fewer paths, or run `lore-ls list --since REV`")],
    )


def format_changed_places(details: Sequence[Detail], budget: int) -> str:
    """Formats what happened at these places of one note or, where that is not known, their code."""
    return _format_places(details, lambda one: _format_evidence(one) or _format_code(one), int(budget * _PLACES_SHARE))


def format_change(summary: str) -> str:
    """Quotes what `describe_change` says, which holds names from the code and a commit's subject."""
    return summary and _quote_section("What changed:", [flatten(summary, 500)])


def _format_every_place(detail: Detail) -> str:
    """Formats the code of all of a note's places. Those in trouble come first, since the last may find no room."""
    details = sorted(detail.every_place, key=lambda one: not one.state.trouble)

    def format_one(one: Detail) -> str:
        how = f"placed: {fence.inline(one.how)}" if not detail.also or one.state.trouble else ""
        return fence.join_lines(how, _format_code(one), _format_evidence(one))

    return _format_places(details, format_one, BUDGET)


def _format_places(details: Sequence[Detail], format_one: Callable[[Detail], str], room: int) -> str:
    """Formats some places of one note. If it has several, each is under the number that `lore_update` takes."""
    if not details or len(details[0].record.places) < 2:
        return fence.join_lines(*map(format_one, details))
    headings = [f"Place {one.place + 1}: {fence.format_one_place(one.state)}" for one in details]
    blocks = [fence.join_lines(heading, format_one(one)) for heading, one in zip(headings, details, strict=True)]
    full = fence.take_fitting(blocks, room) or blocks[:1]
    rest = fence.take_fitting(headings[len(full) :], room // 2)
    return fence.join_lines(*full, *rest, fence.format_left_out(len(details) - len(full) - len(rest)))


def _format_code_change(change: CodeChange) -> str:
    rows = [*filter(None, [change.remark, flatten(", ".join(change.files), 400)]), *change.diff]
    heading = f"The change {change.how} its code, in {fence.inline(change.path)}"
    return _quote_section(f"{heading}:", rows) or f"{heading}."


def _format_code(detail: Detail) -> str:
    rows = enumerate(detail.code.lines, detail.code.first_line) if detail.code else ()
    return _quote_section("Code now:", [f"{number} {text}" for number, text in rows])


def _format_evidence(detail: Detail) -> str:
    """Formats what changed, and where a note whose line was not found may belong."""
    is_gone = detail.state.trouble in ("lost", "line-gone") and not detail.diff
    candidates = [f"{format_place(one)}: {flatten(one.text, 100)}".rstrip(": ") for one in detail.candidates]
    return fence.join_lines(
        format_change(describe_change(detail)),
        _quote_section("Diff of the noted code:", detail.diff),
        _quote_section("The noted line was:", [flatten(detail.snippet)] if is_gone and detail.snippet else []),
        _quote_section("It may belong at:", candidates[:_MAX_CANDIDATES]),
    )


def _advise(record: Record) -> str:
    # `check` also reports a team's claim that is retired on this machine, whose record is resolved.
    if not (alarm := alarm_if_open(record)):
        return ""
    return _ASK if is_team_rule(record) else _ADVICE[alarm]


def _format_grounds(record: Record) -> str:
    if not (record.claim and record.standing):
        return ""
    facts = claims.collect_grounds(record.claim, record.standing)
    quotes = (
        f"Said by {fence.inline(claims.format_source(one), 300)}:\n{fence.quote(one.quote, _QUOTE_CHARACTERS)}"
        for one in record.claim.vetted_citations
    )
    rows = [f"{name.lower()}: {fence.inline(fact)}" for name, fact in facts.items() if name != "Cues"]
    return fence.join_lines(*rows, *fence.take_fitting(quotes, _CITATIONS_CHARACTERS))


def _name_topic(finding: Finding) -> str:
    """Returns the finding's key in `_ADVICE`."""
    if finding.rule == "broken":
        return "broken" if finding.level == "error" else "excused"
    if finding.pattern is not None:
        return "unchecked"
    if finding.edits or finding.rule == "edited":
        return "notice"
    return "slip" if finding.rule == "invalid" and finding.level == "notice" and finding.id else finding.rule


def _format_break(finding: Finding) -> str:
    place = fence.inline(finding.path) + (f":{finding.line}" if finding.line else "")
    return fence.join_lines(f"{place}:", fence.quote(fence.join_lines(finding.message, finding.code or ""), 600))


def _format_finding(finding: Finding, topic: str) -> str:
    line = f":{finding.line}" if finding.line else ""
    what = "invalid note file" if topic == "invalid" else fence.inline(finding.id or "", 64)
    return f"- [{what}] {fence.inline(finding.path)}{line} > {fence.inline(finding.message, 300)}"


def _quote_section(heading: str, rows: Sequence[str]) -> str:
    return fence.join_lines(heading, fence.quote("\n".join(rows), _CODE_CHARACTERS)) if rows else ""


def _format_neighbours(record: Record, neighbours: Sequence[Record]) -> str:
    related = [other for other in neighbours if other.path == record.path and other.file != record.file]
    related.sort(key=lambda other: (other.symbol != record.symbol, other.status != "open", not is_binding(other)))
    heading = "Related, on the same symbol or path:"
    return fence.fit_section(heading, related, fence.format_mention, "call lore_read on the path")
