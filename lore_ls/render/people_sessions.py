"""Sessions and projects as lines for a person at a terminal."""

from collections.abc import Mapping, Sequence

from lore_ls.render import people
from lore_ls.render.colours import bold, cyan, dim, yellow
from lore_ls.render.common import flatten, format_counts, strip_controls
from lore_ls.render.excerpts import SUMMARY_CHARACTERS, indent_lines, join_paragraphs
from lore_ls.render.session_facts import collect_facts, describe_links, format_minute, list_states, project_label
from lore_ls.sessions import records
from lore_ls.sessions.digests import LogEntry
from lore_ls.sessions.named_agents import NamedAgent
from lore_ls.sessions.projects import ProjectDetail
from lore_ls.sessions.records import Project, Session
from lore_ls.sessions.search import RelatedSession
from lore_ls.sessions.statistics import Statistics
from lore_ls.sessions.suggestions import Suggestions
from lore_ls.text.counts import format_count
from lore_ls.workspace.records import LinkedSession

_TOP_COUNTS = 10


def format_headline(session: Session) -> str:
    labels = flatten(", ".join(filter(None, [session.active[:10], project_label(session), session.agent])))
    marks = "".join(f"  {yellow(f'[{state}]')}" for state in list_states(session))
    return f"{cyan(flatten(session.short_id))}  {bold(flatten(session.title))}  {dim(f'({labels})')}{marks}"


def format_list(sessions: Sequence[Session], total: int) -> list[str]:
    lines = []
    for session in sessions:
        gist = next(iter(filter(None, [*session.decisions, *session.open_questions, session.summary])), "")
        lines += [format_headline(session), *indent_lines([flatten(gist, SUMMARY_CHARACTERS)] if gist else [], 2)]
    if total > len(sessions):
        return [*lines, "", f"{len(sessions):,} of {format_count(total, 'session')}; --limit {total} shows all."]
    return [*lines, "", f"{format_count(total, 'session')}."] if total else ["No sessions."]


def format_session(found: LinkedSession) -> list[str]:
    more = {"Id": found.session.id, "Transcript": ", ".join(found.transcripts)}
    text = strip_controls(records.format_markdown(found.session)).splitlines()
    return join_paragraphs(
        [format_headline(found.session)],
        indent_lines([bold(line[3:]) if line.startswith("## ") else line for line in text], 2),
        _format_table(collect_facts(found.session) | more),
        format_links(found),
    )


def format_links(found: LinkedSession) -> list[str]:
    lines = [flatten(line.replace(" > ", ": ", 1), 400) for line in describe_links(found)]
    return [*lines, *(f"note {people.format_headline(record)}" for record in found.records)]


def format_related(found: Sequence[RelatedSession]) -> list[str]:
    lines = []
    for one in found:
        shared = ", ".join([*one.shared_files, *one.shared_terms])
        why = "; ".join(filter(None, [one.link and f"linked ({one.link})", shared and f"shares {shared}"]))
        lines += [format_headline(one.session), f"  {flatten(why or 'alike in meaning', SUMMARY_CHARACTERS)}"]
    return lines or ["No related sessions."]


def format_suggestions(found: Suggestions) -> list[str]:
    lines = []
    for one in found.suggestions:
        word = "Open" if one.type == "open_questions" else "Decided"
        lines += [format_headline(one.session), *(f"  {word}: {flatten(item)}" for item in one.items)]
    gaps = [
        f"The skill {flatten(gap.skill)} is expected, and was "
        + (f"last used on {gap.last_used[:10]}." if gap.last_used else "never used.")
        for gap in found.skill_gaps
    ]
    return join_paragraphs(lines, gaps) or [f"Nothing to pick up in {format_count(found.scanned, 'session')}."]


def format_projects(found: Sequence[Project]) -> list[str]:
    return [_format_project_line(project) for project in found] or ["No projects yet. Saving a session makes one."]


def format_project(found: ProjectDetail, named: Sequence[NamedAgent]) -> list[str]:
    one = found.project
    table = {
        "Remotes": ", ".join(one.remotes),
        "Persona": one.default_persona or "",
        "Expects": ", ".join(one.expected_skills),
        "Skills used": _format_top(found.statistics.by_skill),
    }
    return join_paragraphs(
        [_format_project_line(one)],
        indent_lines(strip_controls(one.instructions).strip().splitlines(), 2),
        _format_table(table),
        list(map(format_agent, named)),
        list(map(format_headline, found.statistics.newest)),
    )


def format_agent(named: NamedAgent) -> str:
    state = "retired" if named.retired else "" if named.enabled else "disabled"
    topics = flatten(", ".join(named.topics), 2200) or "no topics"
    return f"Agent {bold(flatten(named.name))}: {topics}  {yellow(state and f'[{state}]')}".rstrip()


def format_log(entries: Sequence[LogEntry]) -> list[str]:
    return [
        f"{format_minute(one.time)}  {flatten(' '.join(filter(None, [one.project, one.surface])))}  {one.cause}:"
        f" {format_count(one.decisions, 'decision')} and {format_count(one.open_questions, 'open question')} from"
        f" {format_count(one.sessions, 'session')}; left out {one.superseded:,} superseded and"
        f" {one.repeated:,} repeated"
        for one in entries
    ] or ["The log is empty. `lore-ls project digest --consolidate` adds to it."]


def format_statistics(found: Statistics) -> list[str]:
    kinds = ("with_open_questions", "pinned", "expired", "superseded", "external")
    counts = format_counts({kind.replace("_", " "): getattr(found, kind) for kind in kinds})
    tallies = {
        f"{name.title()}s": _format_top(getattr(found, f"by_{name}"))
        for name in ("project", "agent", "surface", "tag", "skill", "persona")
    }
    table = {
        "Sessions": f"{found.total:,}" + (f" ({counts})" if counts else ""),
        "Period": " to ".join(time[:10] for time in (found.first_active, found.last_active) if time),
        "Text": f"about {format_count(found.estimated_tokens, 'token')}" if found.total else "",
    }
    size = f"{found.file_bytes / 1e6:,.1f} MB" if found.file_bytes else "not created yet"
    return _format_table(table | tallies | {"Database": f"{found.file} ({size})"})


def _format_project_line(one: Project) -> str:
    last = f", last on {one.last_active[:10]}" if one.last_active else ""
    about = format_count(one.session_count, "session") + last
    return f"{bold(flatten(one.name))}  {dim(f'({about})')}  {flatten(one.description)}".rstrip()


def _format_top(counts: Mapping[str, int]) -> str:
    top = [f"{name} {count:,}" for name, count in list(counts.items())[:_TOP_COUNTS]]
    return ", ".join(top) + (f", and {len(counts) - len(top):,} more" if len(counts) > len(top) else "")


def _format_table(rows: Mapping[str, str]) -> list[str]:
    return [f"{dim(f'{name:<11}')} {flatten(value, 2000)}" for name, value in rows.items() if value]
