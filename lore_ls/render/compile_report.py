"""Reports of a compiler run, for people."""

from lore_ls.compiler.github.pull_requests import FetchCounts
from lore_ls.compiler.run import CompileReport
from lore_ls.render.colours import bold, dim, yellow
from lore_ls.render.common import flatten, format_counts
from lore_ls.render.people import describe_place, format_outcome
from lore_ls.text.counts import format_count

NOTHING_NEW = "No captured session has anything new. `lore-ls capture` reads your agents' transcripts."


def format_plan(report: CompileReport) -> list[str]:
    if not report.sources:
        return [NOTHING_NEW]
    lines = []
    for source in report.sources:
        size = f"{format_count(source.characters, 'character')} in {format_count(source.parts, 'part')}"
        lines += [bold(flatten(source.title)), "  " + dim(f"{flatten(source.id)}, {size}")]
    calls = format_count(sum(source.parts for source in report.sources), "call")
    return [*lines, f"This would take about {calls} to {flatten(report.model or 'a model')}. Nothing was sent."]


def format_run(report: CompileReport, noun: str) -> list[str]:
    """Formats what a run did. `noun` names one source, such as "session"."""
    lines = []
    for record in report.added:
        about = [describe_place(record)]
        if record.claim and record.claim.conflicts:
            about.append(yellow(f"disagrees with {flatten(', '.join(record.claim.conflicts))}"))
        if record.claim and record.claim.is_withheld:
            about.append(yellow("rests on an outsider's words, so agents do not get it until you accept it"))
        lines += [format_outcome("added", record), f"      {', '.join(about)}"]
    statuses = [source.status for source in report.sources]
    work = format_counts({"failed": statuses.count("failed"), "left for the next run": statuses.count("waiting")})
    calls = format_count(report.calls, "model call") + (f" and {report.cached} from the cache" if report.cached else "")
    compiled = format_count(statuses.count("compiled"), noun)
    lines.append(f"Compiled {compiled}, with {calls}{f'; {work}' if work else ''}.")
    claims = {
        "added": len(report.added),
        "added from outsiders and withheld until a person reviews them": report.withheld,
        "merged into others": report.merged,
        "already known": report.known,
        "stopped because they were forgotten": report.forgotten,
        "dropped for want of a real quote": report.uncited,
        "dropped as malformed": report.malformed,
    }
    if any(claims.values()) or "compiled" in statuses:
        lines.append(f"Claims: {format_counts(claims) or 'the model found none'}.")
    if report.added:
        lines.append("They are yours alone, and unreviewed. `lore-ls review` goes through them.")
    return lines


def format_skipped(tally: FetchCounts) -> list[str]:
    counts = {"unchanged": tally.unchanged, "by people (--all-authors takes those too)": tally.by_people}
    lines = [f"Passed over: {format_counts(counts)}."] if any(counts.values()) else []
    return lines + (["There are older ones; a higher --limit reaches them."] if tally.has_older else [])
