"""What each tool does: find the checkout, call the workspace, and render the answer."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lore_ls.actor import Actor
from lore_ls.background_embedding import start_embedding
from lore_ls.errors import LoreError
from lore_ls.mcp.checkouts import Checkouts
from lore_ls.render import agent_briefing, agent_details, agent_notes, agent_sessions, fence
from lore_ls.render.common import SCRUBBED, counted
from lore_ls.sessions.filters import Filter
from lore_ls.sessions.records import HERE, Draft
from lore_ls.workspace import briefing, checks, claims, details, sessions, writes
from lore_ls.workspace import edits as workspace_edits
from lore_ls.workspace import search as workspace_search
from lore_ls.workspace.reads import count_as_served
from lore_ls.workspace.records import LinkedSession, Record
from lore_ls.workspace.workspace import Workspace

# More hits than this never fit in a reply.
_MAX_HITS = 100


@dataclass(frozen=True)
class Call:
    checkouts: Checkouts
    by: Actor


def read(call: Call, path: str, symbol: str | None = None, line: int | None = None, offset: int = 0) -> str:
    workspace, file = call.checkouts.at(path)
    found = briefing.file_context(workspace, file, symbol, line)
    past, problem = agent_sessions.past_work(found.past_work), fence.unavailable(found.past_work.problem)
    budget = agent_notes.BUDGET - len(problem)
    reply = agent_notes.applying(found.path, found.records, found.call_sites, found.invalid, offset, budget, past)
    if found.inside:
        reply += f"\nWhat is inside it has {counted(found.inside, 'note')}: call lore_read on a file, or lore_search."
    elif not found.kind:
        reply += "\nThis path does not exist yet."
    return call.checkouts.signed(workspace, fence.lines([count_as_served(found.records, reply), problem]))


def search(
    call: Call,
    query: str,
    kind: str | None = None,
    path: str | None = None,
    limit: int = 10,
    offset: int = 0,
    project: str = HERE,
    **filters: Any,
) -> str:
    places = [call.checkouts.at(path)] if path else [(one, None) for one in call.checkouts.repositories()]
    wanted, only = (
        offset + min(limit, _MAX_HITS),
        Filter(project=None if project == "*" else project or HERE, **filters),
    )
    # Every repository would give the same sessions of another project.
    places = places if only.project == HERE else places[:1]
    found = [(one, workspace_search.search(one, query, kind, within, wanted, only)) for one, within in places]
    for workspace, hits in found:
        if hits.remarks:  # which may say that records wait to be embedded
            start_embedding(workspace.roots)
    found = [(workspace, hits) for workspace, hits in found if hits.total] or found[:1]
    budget = agent_notes.BUDGET // len(found)
    replies = (
        (one, count_as_served(hits.records, agent_notes.matching(query, hits, offset, budget))) for one, hits in found
    )
    return "\n\n".join(call.checkouts.signed(*reply) for reply in replies)


def write(
    call: Call,
    path: str,
    title: str,
    body: str,
    symbol: str | None = None,
    line: int | None = None,
    snippet: str | None = None,
    type: str = "note",
    scope: str = "personal",
) -> str:
    workspace, file = call.checkouts.at(path)
    written = writes.write(
        workspace, workspace.place(file, line, symbol, snippet), writes.NewNote(title, body, type, scope)
    )
    record = written.record
    wrote = f'Wrote {record.scope} note "{fence.inline(record.title)}" to {fence.inline(record.file, 400)}.'
    scrubbed = SCRUBBED * written.was_scrubbed
    return call.checkouts.signed(workspace, fence.lines([wrote, fence.label(record), scrubbed]))


def get(call: Call, id: str) -> str:
    workspace = call.checkouts.holding(id)
    found = workspace_search.get_with_related(workspace, id, with_neighbours=True)
    related = agent_sessions.on_the_subject(found.related)
    if isinstance(found.subject, LinkedSession):
        return agent_sessions.whole(found.subject, related)
    reply = agent_details.whole(found.subject, found.neighbours, [agent_sessions.linking(found.sessions), related])
    return call.checkouts.signed(workspace, count_as_served([found.subject.record], reply))


def update(
    call: Call,
    id: str,
    title: str | None = None,
    body: str | None = None,
    type: str | None = None,
    status: str | None = None,
    path: str | None = None,
    symbol: str | None = None,
    line: int | None = None,
    snippet: str | None = None,
    verify: bool = False,
    forget: bool = False,
    feedback: str | None = None,
    correction: str | None = None,
) -> str:
    edits = {"title": title, "body": body, "type": type, "status": status}
    edits = {key: value for key, value in edits.items() if value is not None}
    is_moved = bool(path or symbol or line or snippet)
    if feedback or correction:
        if edits or is_moved or verify or forget:
            raise LoreError("feedback cannot be combined with another change; give it in a call of its own")
        return _feedback(call, id, feedback or "corrected", correction)
    if forget and (edits or is_moved or verify):
        raise LoreError("forget cannot be combined with another change; give it alone, or leave it out")
    if not (edits or is_moved or verify or forget):
        raise LoreError(
            "nothing to change; give title, body, type, status, path, symbol, line, snippet, verify, forget or feedback"
        )
    # Naming a path first makes its checkout the one whose note is meant.
    file = call.checkouts.at(path)[1] if path else None
    workspace = call.checkouts.holding(id)
    if forget:
        gone, trash = workspace_edits.forget(workspace, id)
        reply = f"Forgot {_named(gone)}. Its file is kept at {fence.inline(str(trash), 400)}."
        return call.checkouts.signed(workspace, reply)

    place = workspace.place(file or workspace.root, line, symbol, snippet) if is_moved else None
    changes = workspace_edits.Changes(title, body, type, status, place, keeps_path=not file, verify=verify)
    written = workspace_edits.update(workspace, id, changes)
    record, scrubbed = written.record, SCRUBBED * written.was_scrubbed
    done = ["reattached"] * is_moved + ["verified"] * verify + [f"set {key}" for key in edits]
    updated = f"Updated {_named(record)}: {', '.join(done)}."
    return call.checkouts.signed(
        workspace, fence.lines([updated, fence.label(record), fence.caution(record), scrubbed])
    )


def check(call: Call, paths: list[str] | None = None) -> str:
    places: dict[Workspace, list[Path]] = {} if paths else {workspace: [] for workspace in call.checkouts.visited()}
    for workspace, file in map(call.checkouts.at, paths or []):
        places.setdefault(workspace, []).append(file)
    budget = agent_notes.BUDGET // len(places)
    return "\n\n".join(call.checkouts.signed(one, _check(one, files, budget)) for one, files in places.items())


def context(call: Call, topics: list[str] | None = None, agent: str | None = None) -> str:
    workspace, folder = call.checkouts.current()
    whole = briefing.briefing(workspace, folder, topics or [], agent)
    return call.checkouts.signed(workspace, count_as_served(whole.general, agent_briefing.opening(whole).text))


def save_session(
    call: Call,
    id: str | None = None,
    continues: str | None = None,
    supersedes: str | None = None,
    notes: Sequence[str] = (),
    **fields: Any,
) -> str:
    workspace, _ = call.checkouts.current()
    draft = Draft(**fields, agent=None if id else call.by.name)
    session = sessions.save(workspace, draft, id or None, continues=continues, supersedes=supersedes, notes=notes)
    edited = {edit.path for edit in session.edits}
    files = f", on {counted(len(edited), 'file')}" if edited else ""
    saved = f'{"Updated" if id else "Saved"} session {fence.inline(session.short_id)} "{fence.inline(session.title)}"'
    return f"{saved} in the project {fence.inline(session.project or '', 60)}{files}."


def _feedback(call: Call, id: str, verdict: str, correction: str | None) -> str:
    workspace = call.checkouts.holding(id)
    record = claims.give_feedback(workspace, id, verdict, correction)
    return call.checkouts.signed(workspace, f"Marked {_named(record)} as {verdict}.\n{fence.label(record)}")


def _check(workspace: Workspace, files: list[Path], budget: int) -> str:
    report = checks.check(workspace, files, since="HEAD")
    found = details.details(workspace, [finding.file for finding in (*report.findings, *report.minor)])
    reply = agent_details.disturbed(report, found, budget)
    # A deleted file is worth checking, but a misspelled one must not pass for an undisturbed one.
    absent = ", ".join(
        workspace.roots.display_path(workspace.roots.locate(file)) for file in files if not os.path.exists(file)
    )
    return fence.lines([reply, absent and f"Not on disk (deleted or misspelled): {fence.inline(absent)}"])


def _named(record: Record) -> str:
    return f"{record.scope} {record.kind} {fence.inline(record.id, 64)}"
