"""crewlore's tools, with its names, arguments and JSON keys."""

from collections.abc import Sequence
from contextlib import suppress

from lore_ls.errors import LoreError
from lore_ls.mcp.arguments import Argument
from lore_ls.mcp.checkouts import Caller
from lore_ls.mcp.compat import replies
from lore_ls.mcp.tools import define_tool
from lore_ls.notes.claim import Claim, join_statement
from lore_ls.render import claims, fence
from lore_ls.workspace import reads, search
from lore_ls.workspace.claims import give_feedback
from lore_ls.workspace.records import VERDICTS, Record, claim_rank, describe_spread, format_place

# More than this never fit in a reply.
_MAX_CLAIMS = 50
_MAX_EXPLAINED = 10


def lore_query(caller: Caller, task: str, limit: int = 5) -> str:
    hits = search.search(caller.workspace, task, "claim", limit=_MAX_CLAIMS)
    found = _filter_open_claims(hits.records)[:limit]
    reply = replies.format_array("The claims on this task, best first:", list(map(_claim_to_json, found)))
    return reads.count_as_served(found, reply)


def lore_explain(caller: Caller, scope: str) -> str:
    workspace = caller.workspace
    scopes, found = [scope], []
    with suppress(LoreError):
        workspace, path = caller.checkouts.locate(scope)
        if path.exists():
            found = reads.list_records(workspace, path)
            scopes = [workspace.roots.display_path(workspace.roots.locate(path), path.is_dir())]
    if not found and not (workspace.root / scopes[0]).exists():
        every = _filter_open_claims(reads.list_records(workspace))
        named = {path for one in every for path in _list_scopes(one) if scope.strip() in path}
        found, scopes = [one for one in every if not named.isdisjoint(_list_scopes(one))], sorted(named) or scopes
    found = sorted(_filter_open_claims(found), key=lambda one: (scopes[0] not in _list_scopes(one), claim_rank(one)))
    is_ambiguous = len(scopes) > 1
    shown = [] if is_ambiguous else found[:_MAX_EXPLAINED]
    pairs = {tuple(sorted((one.id, rival.id))) for one in shown if one.standing for rival in one.standing.rivals}
    paths = {path for one in found for path in _list_scopes(one)} - {scopes[0]}
    inside = {path for path in paths if scopes[0] == "." or path.startswith(scopes[0])}
    reply = {
        "scope": scope if is_ambiguous else scopes[0],
        "claims": list(map(_claim_to_json, shown)),
        "conflicts": [{"id": "|".join(pair), "reason": "they disagree", "claim_ids": pair} for pair in sorted(pairs)],
        "ambiguous": scopes if is_ambiguous else [],
        "narrower": [] if is_ambiguous else sorted(inside),
    }
    left = 0 if is_ambiguous else len(found) - len(shown)
    more = fence.format_left_out(left, "give a narrower scope, or call lore_query")
    text = replies.format_object("The claims on this scope:", reply)
    return reads.count_as_served(shown, fence.join_lines(text, more))


def lore_feedback(caller: Caller, claim_ids: Sequence[str], verdict: str, note: str = "") -> str:
    if not claim_ids:
        raise LoreError("claim_ids is empty; give the id of at least one claim")
    holders = {id: caller.checkouts.find_holder(id) for id in claim_ids}
    # All are looked up first, so that a wrong id leaves nothing half recorded.
    for id, workspace in holders.items():
        if reads.get(workspace, id).kind != "claim":
            raise LoreError(f"{id} is a note, and feedback is for claims; change it with lore_update")
    correction = note if verdict == "corrected" else None
    records = [give_feedback(workspace, id, verdict, correction) for id, workspace in holders.items()]
    written = {"written_to": [one.file for one in records]} if correction else {}
    return replies.format_status({"recorded": verdict, "claims": [one.id for one in records]} | written)


def _filter_open_claims(records: Sequence[Record]) -> list[Record]:
    return [one for one in records if one.claim and one.status == "open"]


def _list_scopes(record: Record) -> list[str]:
    """Returns the paths and globs of the record's places. crewlore joins several with commas."""
    return list(dict.fromkeys(format_place(one) if one.match else one.path for one in record.places))


def _claim_to_json(record: Record) -> dict[str, object]:
    claim = record.claim or Claim()
    keys = ("ref", "quote", "actor", "login", "association")
    return {
        "id": record.id,
        "statement": join_statement(record.title, record.body),
        "kind": claim.category,
        "adoption": claim.adoption,
        "scope": ", ".join(_list_scopes(record)),
        "topic": next(iter(claim.cues), None),
        "action": claim.action,
        "authority": claim.authority,
        "anchors": [{key: getattr(one, key) for key in keys} for one in claim.vetted_citations],
        "corrections": [{"note": one.text, "author": one.by, "at": one.date} for one in claim.corrections],
        "line": record.line,
        "places": list(map(fence.format_one_place, record.places)),
        "state": [*claims.list_marks(record), *filter(None, [fence.format_caution(record), describe_spread(record)])],
    } | ({"rules": fence.list_rules(record)} if record.rules else {})


CREWLORE = (
    define_tool(
        lore_query,
        "reads",
        "Call before a task. Gives the claims that bear on it, with the words that each rests on.",
        Argument("task", "What you are about to do", is_required=True),
        Argument("limit", "Default 5", "integer"),
    ),
    define_tool(
        lore_explain,
        "reads",
        "Gives the claims on a file or folder, and the conflicts among them.",
        Argument("scope", "A path, or a part of one", is_required=True),
    ),
    define_tool(
        lore_feedback,
        "changes",
        "Call after a task, to say which claims shaped it, were rightly gone against, or are wrong.",
        Argument("claim_ids", type="array", is_required=True),
        Argument("verdict", is_required=True, choices=VERDICTS),
        Argument("note", "For corrected: what is right"),
    ),
)
