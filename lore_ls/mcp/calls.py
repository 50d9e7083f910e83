"""The handlers of the default tools. Each finds the checkout, calls the workspace and formats the reply."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from lore_ls.background_embedding import start_embedding
from lore_ls.compiler.alike_notes import find_alike
from lore_ls.errors import LoreError
from lore_ls.mcp import blanks
from lore_ls.mcp.checkouts import Caller
from lore_ls.notes.rule_keys import GivenRule
from lore_ls.render import agent_briefing, agent_details, agent_notes, agent_replies, agent_rules, fence
from lore_ls.sessions.filters import Filter
from lore_ls.sessions.records import HERE, Draft
from lore_ls.sessions.replaced_values import find_replaced, list_earlier
from lore_ls.text.place import Place
from lore_ls.workspace import briefing, checks, claims, details, edits, reads, search, sessions, watched_code, writes
from lore_ls.workspace.change_summaries import summarise_changes
from lore_ls.workspace.checks import touches
from lore_ls.workspace.reads import count_as_served
from lore_ls.workspace.records import LinkedSession, Record
from lore_ls.workspace.superprojects import make_paths_absolute
from lore_ls.workspace.workspace import Workspace

# More records than this never fit in a reply.
MAX_LISTED = 100


def lore_read(caller: Caller, path: str, symbol: str | None = None, line: int | None = None, offset: int = 0) -> str:
    workspace, file, spelled = _locate_to_read(caller, path)
    symbol = blanks.drop_placeholder_symbol(workspace, file, symbol)
    # One line of a range would leave out the notes on its other functions.
    line = line or (None if spelled.end_line else spelled.line)
    with workspace.shared_snapshot():
        found = briefing.gather_file_context(workspace, file, symbol or spelled.symbol, line)
        changes = summarise_changes(workspace, found.records)
    for outer in caller.checkouts.list_superprojects(workspace):
        inherited = [make_paths_absolute(one, outer.root) for one in reads.read(outer, file) if one.scope != "user"]
        found = replace(found, records=[*inherited, *found.records])
    reply = agent_replies.format_file_context(found, offset, changes)
    return caller.checkouts.append_root(workspace, count_as_served(found.records, reply))


def lore_search(
    caller: Caller,
    query: str,
    kind: str | None = None,
    path: str | None = None,
    limit: int = 10,
    offset: int = 0,
    project: str = HERE,
    **filters: Any,
) -> str:
    checkouts, count = caller.checkouts, offset + min(limit, MAX_LISTED)
    path = checkouts.drop_placeholder(path)
    places: list[tuple[Workspace, Path | None]]
    places = [_locate_to_read(caller, path)[:2]] if path else [(one, None) for one in checkouts.list_repositories()]
    outer = [(one, within) for inner, within in places for one in checkouts.list_superprojects(inner)]
    places = list(dict.fromkeys([*places, *outer]))
    wanted = Filter(project=None if project == "*" else project or HERE, **filters)
    # Every repository would give the same sessions of another project.
    places = places if wanted.project == HERE else places[:1]
    found = [(one, search.search(one, query, kind, within, count, wanted)) for one, within in places]
    for workspace, hits in found:
        if hits.remarks:  # which may say that records wait to be embedded
            start_embedding(workspace.roots)
    found = [(workspace, hits) for workspace, hits in found if hits.total] or found[:1]
    replies = []
    for workspace, hits in found:
        reply = agent_notes.format_hits(query, hits, offset, fence.BUDGET // len(found))
        replies.append(checkouts.append_root(workspace, count_as_served(hits.records, reply)))
    return "\n\n".join(replies)


def lore_write(
    caller: Caller,
    path: str,
    title: str,
    body: str,
    symbol: str | None = None,
    line: int | None = None,
    snippet: str | None = None,
    type: str = "note",
    scope: str = "personal",
    end_line: int | None = None,
    require: Sequence[GivenRule] = (),
    forbid: Sequence[GivenRule] = (),
    **lists: list[str],
) -> str:
    workspace, place = caller.checkouts.locate_place(path)
    symbol, snippet = _drop_placeholders(workspace, workspace.roots.top / place.path, symbol, snippet)
    new = writes.NewNote(
        title, body, type, scope, require=require, forbid=forbid, **_convert_lists(caller, workspace, lists)
    )
    written = writes.write(workspace, _narrow(place, line=line, symbol=symbol, snippet=snippet, end_line=end_line), new)
    alike = []
    with suppress(LoreError):  # the note is written, and an error would make the agent write it again
        alike = find_alike(workspace, written.record)
    return caller.checkouts.append_root(workspace, agent_replies.format_write(written, alike))


def lore_get(caller: Caller, id: str, earlier: int | None = None) -> str:
    workspace = caller.checkouts.find_holder(id, to_read=True)
    found = search.get_with_related(workspace, id, with_neighbours=True)
    reply = agent_replies.format_record_context(found)
    if isinstance(found.subject, LinkedSession):
        values = list_earlier(found.subject.session)
        return agent_replies.format_earlier(values, earlier) if earlier and values else reply
    return caller.checkouts.append_root(workspace, count_as_served([found.subject.record], reply))


def lore_update(
    caller: Caller,
    id: str,
    path: str | None = None,
    symbol: str | None = None,
    line: int | None = None,
    snippet: str | None = None,
    end_line: int | None = None,
    place: int | None = None,
    verify: bool = False,
    forget: bool = False,
    feedback: str | None = None,
    correction: str | None = None,
    **fields: Any,
) -> str:
    """Changes a note, forgets it, or records feedback on a claim. `fields` are those of `edits.Changes`."""
    path = caller.checkouts.drop_placeholder(path)
    # Naming a path first makes its checkout the one whose note is meant.
    named, spelled = caller.checkouts.locate_place(path) if path else (None, Place())
    workspace = caller.checkouts.find_holder(id)
    if named and named is not workspace:
        spelled = replace(spelled, path=workspace.roots.locate(named.roots.top / spelled.path))
    workspace.expire_notes()
    record = _find_note(workspace, id)
    file = workspace.root / record.places[0].path if record and not path else workspace.roots.top / spelled.path
    symbol, snippet = _drop_placeholders(workspace, file, symbol, snippet)
    is_move, is_feedback = bool(path or symbol or line or snippet or end_line), bool(feedback or correction)
    if place and not is_move:
        raise LoreError("place only says which place to move; give path, symbol, line or snippet too")
    target = _narrow(spelled, line=line, symbol=symbol, snippet=snippet, end_line=end_line) if is_move else None
    convert = partial(_convert_lists, caller, workspace)
    if record:
        states = record.places[place - 1 : place] if place else record.places
        is_moved = target is not None and not blanks.is_at(workspace, target, states, keeps_path=not path)
        has_other_change = is_moved or verify or forget or is_feedback
        fields, left_alone = blanks.sift_note(workspace, fields, record, has_other_change, convert)
    else:
        fields, left_alone = blanks.sift(fields, dict.fromkeys(fields, True), has_other_change=verify)
    _require_one_action(is_edit=bool(fields or is_move or verify), is_forget=forget, is_feedback=is_feedback)
    if is_feedback:
        verdict = feedback or "corrected"
        reply = agent_replies.format_feedback(claims.give_feedback(workspace, id, verdict, correction), verdict)
    elif forget:
        reply = agent_replies.format_forget(*edits.forget(workspace, id))
    else:
        fields |= convert(fields)
        # An agent that read the note at its second place may take `also` for the others, and so drop that one.
        before = record.places[1:] if record and "also" in fields else ()
        changes = edits.Changes(place=target, place_number=place, keeps_path=not path, verify=verify, **fields)
        reply = agent_replies.format_update(edits.update(workspace, id, changes), is_move, verify, fields, before)
        reply = fence.join_lines(reply, agent_replies.format_left_alone(left_alone))
    return caller.checkouts.append_root(workspace, reply)


def lore_check(caller: Caller, paths: list[str] | None = None, since: str = "") -> str:
    checkouts = caller.checkouts
    places: dict[Workspace, list[Path]] = {} if paths else {workspace: [] for workspace in checkouts.list_visited()}
    for workspace, file, _ in (_locate_to_read(caller, path) for path in paths or []):
        places.setdefault(workspace, []).append(file)
    budget = fence.BUDGET // len(places)
    replies = []
    for workspace, files in places.items():
        inherited = [
            checkouts.append_root(outer, agent_rules.format_violations("submodule", found, budget // 3).text)
            for outer in checkouts.list_superprojects(workspace)
            if (found := watched_code.list_in_submodule(outer, workspace, since.strip() or "HEAD", files))
        ]
        own = _check(workspace, files, since.strip(), budget - fence.measure(inherited))
        replies += [*inherited, checkouts.append_root(workspace, own)]
    return "\n\n".join(replies)


def lore_context(caller: Caller, topics: list[str] | None = None, agent: str | None = None) -> str:
    checkouts, briefings = caller.checkouts, {}
    for workspace in checkouts.list_to_brief():
        briefings[workspace] = briefing.build(workspace, checkouts.get_start_folder(workspace), topics or [], agent)
        for outer in checkouts.list_superprojects(workspace):
            if outer not in briefings and (around := briefing.build(outer, workspace.root, topics or [])).total:
                briefings[outer] = around
    replies: list[str] = []
    for holder, found in briefings.items():
        # The user's notes hold everywhere, and the first briefing has them.
        one = replace(found, general=tuple(note for note in found.general if note.scope != "user" or not replies))
        reply = agent_briefing.format_briefing(one, agent_briefing.BUDGET // len(briefings)).text
        replies.append(checkouts.append_root(holder, count_as_served(one.general, reply)))
    return "\n\n".join(replies)


def lore_save_session(
    caller: Caller,
    id: str | None = None,
    continues: str | None = None,
    supersedes: str | None = None,
    notes: Sequence[str] = (),
    **fields: Any,
) -> str:
    for artifact in filter(os.path.isabs, fields.get("artifacts", ()) if caller.checkouts.is_empty else ()):
        with suppress(LoreError):
            caller.checkouts.locate(artifact)
    workspace, left_alone = caller.workspace, list[str]()
    before = sessions.get_session(workspace, id) if id else None
    if before:
        is_linking = _adds_link(before, notes, continues=continues, supersedes=supersedes)
        fields, left_alone = blanks.sift_session(fields, before.session, is_linking)
    draft = Draft(**fields, agent=None if id else caller.actor.name)
    saved = sessions.save(workspace, draft, id, continues=continues, supersedes=supersedes, notes=notes)
    return fence.join_lines(
        agent_replies.format_saved_session(saved, is_new=not id),
        agent_replies.format_left_alone(left_alone),
        agent_replies.format_replaced(find_replaced(before.session, saved) if before else ()),
    )


def _adds_link(stored: LinkedSession, notes: Sequence[str], **targets: str | None) -> bool:
    known = [(str(link.type), link.to_id) for link in stored.links] + [("note", one.id) for one in stored.records]
    wanted = [*targets.items(), *(("note", note) for note in notes)]
    return any(id and not any(type == kind and to.startswith(id) for kind, to in known) for type, id in wanted)


def _find_note(workspace: Workspace, id: str) -> Record | None:
    """Returns None for a note that cannot be read, since `verify` can still end a merge conflict in it."""
    with suppress(LoreError):
        return reads.get(workspace, id)
    return None


def _drop_placeholders(
    workspace: Workspace, file: Path, symbol: str | None, snippet: str | None
) -> tuple[str | None, str | None]:
    return (
        blanks.drop_placeholder_symbol(workspace, file, symbol),
        blanks.drop_placeholder_snippet(workspace, file, snippet),
    )


def _locate_to_read(caller: Caller, path: str) -> tuple[Workspace, Path, Place]:
    """Locates a path, or the file or folder of a place as replies spell one. The place holds its lines or symbol."""
    workspace, file = caller.checkouts.locate(path)
    if not os.path.lexists(file):
        workspace, place = caller.checkouts.locate_place(path)
        # Without a `*`, it is likelier to be a file that is about to be created, such as `[id].tsx` or `C#/a.cs`.
        if "*" in (place.match or "") or os.path.isfile(workspace.roots.top / place.path):
            return workspace, workspace.roots.top / place.path, place
    return workspace, file, Place()


def _narrow(place: Place, **within: str | int | None) -> Place:
    """Adds the arguments that name code to the place that `path` spelled."""
    given: dict[str, Any] = {name: value for name, value in within.items() if value}
    if twice := [name for name in given if getattr(place, name) not in (None, given[name])]:
        raise LoreError(f"path and {twice[0]} name different code; give only the file as path")
    return replace(place, **given)


def _convert_lists(caller: Caller, workspace: Workspace, given: Mapping[str, Any]) -> dict[str, Any]:
    """Converts those of `also` and `exclude` that were given."""
    to_file = partial(caller.checkouts.locate_beside, workspace)
    converters: dict[str, Callable[[str], object]] = {
        "also": lambda text: workspace.parse_place(text, to_file),
        "exclude": lambda text: workspace.glob(to_file(text)),
    }
    return {name: list(map(convert, given[name])) for name, convert in converters.items() if name in given}


def _require_one_action(is_edit: bool, is_forget: bool, is_feedback: bool) -> None:
    if is_feedback and (is_edit or is_forget):
        raise LoreError("feedback cannot be combined with another change; give it in a call of its own")
    if is_forget and is_edit:
        raise LoreError("forget cannot be combined with another change; give it alone, or leave it out")
    if not (is_edit or is_forget or is_feedback):
        raise LoreError(
            "nothing to change; give title, body, type, status, path, symbol, line, snippet, also, exclude, require,"
            " forbid, verify, forget or feedback"
        )


def _check(workspace: Workspace, files: list[Path], since: str, budget: int) -> str:
    report = checks.check(workspace, files, since=since or "HEAD")
    touched = touches.list_touched(workspace, since, files) if since else []
    found = details.explain_many(workspace, [finding.file for finding in (*report.findings, *report.minor)])
    # A deleted file is worth checking, but a misspelled one must not pass for an undisturbed one.
    absent = [workspace.roots.display_path(workspace.roots.locate(one)) for one in files if not os.path.exists(one)]
    reported = {finding.file for finding in report.findings if not finding.edits} | {one.file for one in report.minor}
    others = [one for one in touched if one.record.file not in reported]
    reply = agent_details.format_check(report, found, budget // 2 if others else budget, since)
    more = agent_details.format_touched(others, since, budget - fence.measure([reply]))
    return fence.join_lines(reply, more, agent_replies.format_absent(absent))
