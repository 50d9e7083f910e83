"""The report of a scan, for people."""

from lore_ls.compiler.scan.run import Proposal, ScanReport
from lore_ls.render.colours import bold, cyan, dim, yellow
from lore_ls.render.common import flatten, format_counts, format_place
from lore_ls.text.counts import format_count

# `review` and `check --docs` have the rest.
_SHOWN = 3
_LINE_CHARACTERS = 114
# By the source of its citations: what one is called, and the heading over those.
_SOURCES = {
    "commit": ("revert", "Reverts, with their reasons"),
    "comment": ("keep-in-sync group", "Code to keep in sync"),
    "document": ("paragraph", "Paragraphs about one symbol"),
}


def format_scan(report: ScanReport) -> list[str]:
    """Formats a few of each kind, or in a dry run all, and then the summary."""
    lines: list[str] = []
    for source, (_, heading) in _SOURCES.items():
        proposals = [one for one in report.proposals if one.source == source]
        shown = proposals if report.dry_run else proposals[:_SHOWN]
        lines += _format_section(heading, [_format_proposal(one) for one in shown], len(proposals))
    stale = [[f"{flatten(one.path, 400)}:{one.line}: {flatten(one.message, 400)}"] for one in report.stale[:_SHOWN]]
    lines += _format_section("Stale references in instruction files", stale, len(report.stale))
    read = [format_count(report.commits, "commit"), format_count(report.files, "file")]
    lines.append(f"Read {', '.join(read)} and {format_count(report.instruction_files, 'instruction file')}.")
    lines += [yellow(flatten(sentence, 600)) for sentence in report.unchecked]
    return [*lines, *summarise_scan(report), *_format_next_steps(report)]


def summarise_scan(report: ScanReport) -> list[str]:
    sources = [one.source for one in report.proposals] + ["commit"] * report.withheld
    kinds = [format_count(sources.count(source), noun) for source, (noun, _) in _SOURCES.items() if source in sources]
    old = {"already known": report.known, "rejected before": report.forgotten, "merged into others": report.merged}
    if not (sources or report.stale or any(old.values())):
        return ["Found nothing: no revert with a reason, keep-in-sync pair, paragraph on a symbol or stale reference."]
    verb = "Would propose" if report.dry_run else "Proposed"
    lines = [
        f"{verb} {format_count(len(sources), 'claim')}: {', '.join(kinds)}." if sources else "No new claim to propose."
    ]
    lines += [f"Passed over: {format_counts(old)}."] if any(old.values()) else []
    if report.withheld:
        lines.append(f"Left out above, until a person reviews them: {format_count(report.withheld, 'revert')}.")
    if report.stale:
        lines.append(f"Found {format_count(len(report.stale), 'stale reference')}.")
    elif report.instruction_files:
        lines.append("Found no stale reference.")
    return lines


def _format_section(heading: str, entries: list[list[str]], total: int) -> list[str]:
    more = [dim(f"and {total - len(entries):,} more")] if total > len(entries) else []
    return [bold(heading), *(f"  {line}" for entry in (*entries, more) for line in entry), ""] if total else []


def _format_proposal(one: Proposal) -> list[str]:
    title = " ".join(filter(None, [one.id and cyan(one.id), flatten(one.title, _LINE_CHARACTERS - 9)]))
    body = [f"  {flatten(one.body, _LINE_CHARACTERS)}"] if one.body else []
    return [title, *body, *(f"  {dim(format_place(place))}" for place in one.places)]


def _format_next_steps(report: ScanReport) -> list[str]:
    steps = {}
    if report.dry_run and (report.proposals or report.withheld):
        steps["lore-ls scan"] = "stores them, as yours alone; nothing was stored"
    elif report.waiting:
        steps["lore-ls review"] = "accept, share or reject each claim; until you share one, it is yours alone"
    if report.stale:
        steps["lore-ls check --docs"] = "lists every stale reference"
    if not steps:
        return [f"Next, write a note: {cyan('lore-ls add PATH:LINE --title TEXT')}"]
    width = max(map(len, steps))
    return ["", "Next:", *(f"  {cyan(command.ljust(width))}  {what}" for command, what in steps.items())]
