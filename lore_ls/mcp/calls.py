"""What each tool does: find the checkout, call the workspace, and render the answer."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lore_ls.errors import LoreError
from lore_ls.mcp.checkouts import Checkouts
from lore_ls.render import agent_briefing, agent_details, agent_notes, agent_sessions, fence
from lore_ls.render.common import counted
from lore_ls.sessions.filters import Filter
from lore_ls.sessions.records import HERE, Draft
from lore_ls.text.scrub import scrub
from lore_ls.workspace import (
    briefing,
    changing,
    checking,
    details,
    past_work,
    reading,
    reviewing,
    searching,
    sessions,
    writing,
)
from lore_ls.workspace.anchoring import Target
from lore_ls.workspace.background import start_embedding
from lore_ls.workspace.moment import together
from lore_ls.workspace.records import Record
from lore_ls.workspace.standing import served
from lore_ls.workspace.usages import usages
from lore_ls.workspace.workspace import Workspace
from lore_ls.workspace.writing import Actor

# More hits than this never fit in a reply.
_MAX_HITS = 100
# Scrubbing can be wrong, so the agent hears of it and can reword the note.
_SCRUBBED = "Text that looked like a secret, or was marked <private>, was left out of the note."


@dataclass(frozen=True)
class Call:
    checkouts: Checkouts
    by: Actor


def read(call: Call, path: str, symbol: str | None = None, line: int | None = None, offset: int = 0) -> str:
    workspace, file = call.checkouts.at(path)
    is_folder, is_file = os.path.isdir(file), os.path.isfile(file)
    shown = workspace.shown(workspace.locate(file), is_folder)
    if (symbol or line) and not is_file:
        raise LoreError(f"{shown} is not a file, so it has no lines or symbols; correct the path or leave them out")
    with together(workspace):
        records, invalid = reading.read(workspace, file, symbol, line), reading.invalid_files(workspace)
        used = usages(workspace, file, only_binding=True) if is_file else []
        work = past_work.brief(workspace, file, symbol, line)
        inside = reading.count_inside(workspace, file) if is_folder else 0
    past, problem = agent_sessions.past_work(work), fence.unavailable(work.problem)
    budget = agent_notes.BUDGET - len(problem)
    reply = agent_notes.applying(shown, records, used, invalid, offset, budget, past)
    if inside:
        reply += f"\nWhat is inside it has {counted(inside, 'note')}: call lore_read on a file, or lore_search."
    elif not is_folder and not is_file:
        reply += "\nThis path does not exist yet."
    return call.checkouts.signed(workspace, fence.lines([served(records, reply), problem]))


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
    found = [(one, searching.search(one, query, kind, within, wanted, only)) for one, within in places]
    for workspace, hits in found:
        if hits.remarks:  # which may say that records wait to be embedded
            start_embedding(workspace.roots)
    found = [(workspace, hits) for workspace, hits in found if hits.total] or found[:1]
    budget = agent_notes.BUDGET // len(found)
    replies = ((one, served(hits.records, agent_notes.matching(query, hits, offset, budget))) for one, hits in found)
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
    target, clean = Target(file, line, symbol, snippet), (scrub(title), scrub(body))
    record = writing.write(workspace, target, *clean, type, scope, call.by)
    wrote = f'Wrote {record.scope} note "{fence.inline(record.title)}" to {fence.inline(record.file, 400)}.'
    scrubbed = _SCRUBBED if clean != (title, body) else ""
    return call.checkouts.signed(workspace, fence.lines([wrote, fence.label(record), scrubbed]))


def get(call: Call, id: str) -> str:
    workspace = call.checkouts.holding(id)
    detail = sessions.note_or_session(workspace, id)
    if isinstance(detail, sessions.Whole):
        related = searching.related(workspace, detail.session, [record.id for record in detail.records])
        return agent_sessions.whole(detail, agent_sessions.on_the_subject(related))
    file = workspace.root / detail.record.path
    # A lost note's path may have become a symlink that leads outside.
    neighbours = reading.read(workspace, file) if workspace.roots.repo_path(file) else []
    linking = sessions.linked_to(workspace, detail.record)
    shown = [*(one.id for one in linking), *(one.id for one in neighbours if one.path == detail.record.path)]
    related = searching.related(workspace, detail.record, shown)
    more = [agent_sessions.linking(linking), agent_sessions.on_the_subject(related)]
    return call.checkouts.signed(workspace, served([detail.record], agent_details.whole(detail, neighbours, more)))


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
    given, title, body = (title, body), title and scrub(title), body and scrub(body)
    scrubbed = _SCRUBBED if given != (title, body) else ""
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
        gone, trash = changing.forget(workspace, id, call.by)
        reply = f"Forgot {_named(gone)}. Its file is kept at {fence.inline(str(trash), 400)}."
        return call.checkouts.signed(workspace, reply)

    # Once the text is known to be acceptable, only the first step can be refused. The edit comes last, because a new
    # type can put the note out of an agent's reach.
    if edits:
        changing.check_edit(workspace, id, title, body, type, call.by)
    done = []
    if is_moved:
        target = Target(file or workspace.root / reading.get(workspace, id).path, line, symbol, snippet)
        record = changing.reattach(workspace, id, target, call.by)
        id = record.file
        done.append("reattached")
    if verify:
        record = changing.verify(workspace, id, call.by)
        id = record.file
        done.append("verified")
    if edits:
        record = changing.edit(workspace, id, **edits, by=call.by)
        done += [f"set {key}" for key in edits]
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
    return call.checkouts.signed(workspace, served(whole.general, agent_briefing.opening(whole).text))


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
    record = reviewing.give_feedback(workspace, id, verdict, correction, call.by)
    return call.checkouts.signed(workspace, f"Marked {_named(record)} as {verdict}.\n{fence.label(record)}")


def _check(workspace: Workspace, files: list[Path], budget: int) -> str:
    report = checking.check(workspace, files, since="HEAD")
    found = details.details(workspace, [finding.file for finding in (*report.findings, *report.minor)])
    reply = agent_details.disturbed(report, found, budget)
    # A deleted file is worth checking, but a misspelled one must not pass for an undisturbed one.
    absent = ", ".join(workspace.shown(workspace.locate(file)) for file in files if not os.path.exists(file))
    return fence.lines([reply, absent and f"Not on disk (deleted or misspelled): {fence.inline(absent)}"])


def _named(record: Record) -> str:
    return f"{record.scope} {record.kind} {fence.inline(record.id, 64)}"
