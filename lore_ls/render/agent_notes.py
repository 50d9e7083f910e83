"""Lists of notes for a coding agent."""

from collections.abc import Mapping, Sequence

from lore_ls.render import claims, fence
from lore_ls.render.agent_details import format_change
from lore_ls.render.common import format_gist, rank_nearness
from lore_ls.render.fence import BUDGET, NOTE_CHARACTERS
from lore_ls.text.counts import format_count
from lore_ls.workspace.records import CallSite, Hits, InvalidFile, Record, claim_rank, is_binding

_CALL_SITES_SHARE = 0.2
_INVALID_SHARE = 0.06


def format_notes(
    path: str,
    records: Sequence[Record],
    sites: Sequence[CallSite] = (),
    invalid: Sequence[InvalidFile] = (),
    offset: int = 0,
    budget: int = BUDGET,
    past: str = "",
    changes: Mapping[str, str] = {},
) -> str:
    """Formats the notes that apply to `path`, which is written as in a record. `records` come broadest first.

    `offset` skips that many of the most important. `past` is the block on past sessions. `changes` says, by a note's
    file, what has changed in its code.
    """
    extras = [] if offset else [_format_call_sites(sites, records, budget), past, _format_invalid(invalid, budget)]
    ranked = sorted(records, key=lambda record: _rank_note(record, path))[offset:]
    limit = min(NOTE_CHARACTERS, budget // 4)

    def format_full(record: Record) -> str | None:
        if record.status != "open":
            return None
        return fence.join_lines(fence.format_note(record, limit), format_change(changes.get(record.file, "")))

    choice = fence.choose(ranked, budget - fence.measure(extras), format_full, fence.format_mention)
    full = dict(zip((record.file for record in ranked), choice.full, strict=False))
    blocks = [full[record.file] for record in records if record.file in full]
    blocks.append(choice.format_mentions())
    shown = "the repository" if path == "." else fence.inline(path)
    heading = f"{len(records)} Lore note(s) apply to {shown}:" if records else f"No Lore notes apply to {shown}."
    return fence.enclose(heading, [*blocks, *extras], [_format_paging("lore_read", len(records), offset, len(choice))])


def format_hits(query: str, hits: Hits, offset: int = 0, budget: int = BUDGET) -> str:
    """Formats the search hits from `offset` on, best first."""
    shown = fence.inline(query, 100)
    remarks = (f"{fence.inline(one, 500)}." for one in hits.remarks)
    problem = fence.join_lines(fence.format_sessions_error(hits.problem), *remarks)
    if not hits.total:
        return fence.join_lines(f'No Lore notes match "{shown}".', problem)
    room = budget - fence.FRAME_CHARACTERS - len(problem)
    blocks = fence.take_fitting((_format_hit(record, query) for record in hits.records[offset:]), room)
    paging = _format_paging("lore_search", hits.total, offset, len(blocks))
    (notes, sessions), is_partial = hits.counts, hits.partial == hits.total
    found = f"{notes} Lore note(s)" + f" and {sessions} session(s)" * bool(sessions)
    heading = f'{found} match "{shown}"{" only in part" * is_partial}:'
    others = f"Besides those, {hits.partial:,} match only in part." if hits.partial and not is_partial else ""
    return fence.enclose(heading, blocks, [others, paging, problem])


def format_with_gist(record: Record, query: str = "") -> str:
    gist = " | ".join(filter(None, [fence.escape(format_gist(record, query)), fence.list_rules(record)]))
    return f"{fence.format_mention(record)}: {gist}" if gist else fence.format_mention(record)


def _rank_note(record: Record, path: str) -> tuple[object, ...]:
    """Returns a sort key that puts the most important note first."""
    is_own = record.path.rstrip("/") == path.rstrip("/")
    is_lost, nearness = record.here.trouble == "lost", rank_nearness(record)
    return (record.status != "open", not is_binding(record), not is_own, is_lost, nearness, claim_rank(record))


def _format_paging(tool: str, total: int, offset: int, shown: int) -> str:
    if total and offset >= total:
        return f"offset={offset} is past the last of them; give a smaller one."
    return fence.format_left_out(total - offset - shown, f"call {tool} again with offset={offset + shown}")


def _format_call_sites(sites: Sequence[CallSite], known: Sequence[Record], budget: int) -> str:
    """Lists the instructions and warnings on what the file calls or imports."""
    files = {record.file for record in known}
    used = {one.file: one for site in sites for one in site.records if is_binding(one) and one.file not in files}
    heading = "On symbols that this file uses (lore_get has the whole text):"
    advice = "call lore_read on the files that this one imports from"
    return fence.fit_section(heading, list(used.values()), format_with_gist, advice, int(budget * _CALL_SITES_SHARE))


def _format_invalid(invalid: Sequence[InvalidFile], budget: int) -> str:
    if not invalid:
        return ""
    rows = (f"- {fence.inline(one.file, 120)}:{one.line} > {fence.inline(one.cause, 120)}" for one in invalid)
    heading = f"{format_count(len(invalid), 'invalid note file')} could not be served (`lore-ls check` says why):"
    return fence.join_lines(heading, *fence.take_fitting(rows, int(budget * _INVALID_SHARE)))


def _format_hit(record: Record, query: str) -> str:
    title = f"# {claims.format_title(record, 120)}"
    text = fence.join_lines(title, *claims.format_addenda(record), format_gist(record, query))
    return fence.join_lines(fence.format_label(record), fence.quote(text, NOTE_CHARACTERS), fence.format_rules(record))
