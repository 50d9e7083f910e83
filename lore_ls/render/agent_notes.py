"""Lists of notes for a coding agent."""

from collections.abc import Sequence

from lore_ls.render import claims, fence
from lore_ls.render.common import counted, excerpt, rank_nearness
from lore_ls.render.fence import BUDGET, NOTE_CHARACTERS
from lore_ls.workspace.records import CallSite, Hits, InvalidFile, Record, claim_rank, is_binding

_CALL_SITES_SHARE = 0.2
_INVALID_SHARE = 0.06


def applying(
    path: str,
    records: Sequence[Record],
    sites: Sequence[CallSite] = (),
    invalid: Sequence[InvalidFile] = (),
    offset: int = 0,
    budget: int = BUDGET,
    past: str = "",
) -> str:
    """The notes that apply to `path`, spelled as in a record. `records` come broadest first, as `read` gives them.

    `offset` skips that many of the most important. `past` is the block on past sessions.
    """
    extras = [] if offset else [_used(sites, records, int(budget * _CALL_SITES_SHARE)), past, _invalid(invalid, budget)]
    ranked = sorted(records, key=lambda record: _importance(record, path))[offset:]
    limit = min(NOTE_CHARACTERS, budget // 4)
    choice = fence.choose(
        ranked,
        budget - fence.FRAME_CHARACTERS - fence.size(extras),
        lambda record: fence.note(record, limit) if record.status == "open" else None,
        fence.mention,
    )
    full = dict(zip((record.file for record in ranked), choice.full, strict=False))
    blocks = [full[record.file] for record in records if record.file in full]
    blocks.append(choice.format_mentions())
    shown = "the repository" if path == "." else fence.inline(path)
    heading = f"{len(records)} Lore note(s) apply to {shown}:" if records else f"No Lore notes apply to {shown}."
    return fence.fenced(heading, [*blocks, *extras], [_paging("lore_read", len(records), offset, len(choice))])


def matching(query: str, hits: Hits, offset: int = 0, budget: int = BUDGET) -> str:
    """Search hits from `offset` on, best first."""
    shown = fence.inline(query, 100)
    problem = fence.lines([fence.unavailable(hits.problem), *(f"{fence.inline(one, 500)}." for one in hits.remarks)])
    if not hits.total:
        return fence.lines([f'No Lore notes match "{shown}".', problem])
    room = budget - fence.FRAME_CHARACTERS - len(problem)
    blocks = fence.fitting((_hit(record, query) for record in hits.records[offset:]), room)
    paging = _paging("lore_search", hits.total, offset, len(blocks))
    sessions = f" and {hits.sessions} session(s)" if hits.sessions else ""
    heading = f'{hits.total - hits.sessions} Lore note(s){sessions} match "{shown}":'
    return fence.fenced(heading, blocks, [paging, problem])


def _importance(record: Record, path: str) -> tuple[object, ...]:
    """Least first. Among inherited notes, the nearer folder has the longer path."""
    is_own = record.path.rstrip("/") == path.rstrip("/")
    is_lost, nearness = record.trouble == "lost", rank_nearness(record)
    return (record.status != "open", not is_binding(record), not is_own, is_lost, nearness, claim_rank(record))


def _paging(tool: str, total: int, offset: int, shown: int) -> str:
    if total and offset >= total:
        return f"offset={offset} is past the last of them; give a smaller one."
    return fence.format_left_out(total - offset - shown, f"call {tool} again with offset={offset + shown}")


def _used(sites: Sequence[CallSite], known: Sequence[Record], room: int) -> str:
    """The instructions and warnings on what the file calls or imports."""
    files = {record.file for record in known}
    used = {one.file: one for site in sites for one in site.records if is_binding(one) and one.file not in files}
    heading = "On symbols that this file uses (lore_get has the whole text):"
    advice = "call lore_read on the files that this one imports from"
    return fence.fit_section(heading, list(used.values()), with_gist, advice, room)


def with_gist(record: Record, query: str = "") -> str:
    gist = fence.harmless(excerpt(record, query))
    return f"{fence.mention(record)}: {gist}" if gist else fence.mention(record)


def _invalid(invalid: Sequence[InvalidFile], budget: int) -> str:
    if not invalid:
        return ""
    rows = (f"- {fence.inline(one.file, 120)}:{one.line} > {fence.inline(one.cause, 120)}" for one in invalid)
    heading = f"{counted(len(invalid), 'invalid note file')} could not be served (`lore-ls check` says why):"
    return fence.lines([heading, *fence.fitting(rows, int(budget * _INVALID_SHARE))])


def _hit(record: Record, query: str) -> str:
    text = fence.lines([f"# {claims.title(record, 120)}", *fence.addenda(record), excerpt(record, query)])
    return fence.lines([fence.label(record), fence.quoted(text, NOTE_CHARACTERS)])
