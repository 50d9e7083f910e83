"""Replies in JSON, for tools whose originals answer in JSON. Stored text in them is escaped, truncated and fenced."""

import json
from collections.abc import Mapping, Sequence

from lore_ls.render import agent_replies, fence
from lore_ls.render.fence import BUDGET, NOTE_CHARACTERS, WHOLE_CHARACTERS

# The characters of a text and the items of a list, tried in this order until the whole fits.
_CAPS = ((WHOLE_CHARACTERS, 1000), (6000, 50), (1500, 30), (600, 20), (300, 10), (200, 5), (120, 3), (60, 1))
# A mapping with more keys than any of our records has is a tally, and is cut like a list.
_RECORD_KEYS = 30


def format_status(value: Mapping[str, object], fenced: Mapping[str, str] | None = None) -> str:
    """Formats an unfenced reply that only says what was done. `fenced` has texts with their own fence and limit."""
    return json.dumps(json.loads(_dump_within(value, BUDGET // 2)) | dict(fenced or {}), ensure_ascii=False)


def describe_kept(left_alone: Sequence[str], replaced: str) -> dict[str, str]:
    """Returns the key of a status that says which fields an empty value left alone, and where replaced text is."""
    warning = " ".join(filter(None, [agent_replies.format_left_alone(left_alone), replaced]))
    return {"warning": warning} if warning else {}


def format_object(heading: str, value: Mapping[str, object]) -> str:
    return fence.enclose(heading, [_dump_within(value, WHOLE_CHARACTERS - fence.FRAME_CHARACTERS)])


def format_array(heading: str, items: Sequence[Mapping[str, object]], total: int | None = None) -> str:
    """Formats an array of as many items as fit. `total` also counts those beyond the caller's limit."""
    rows = fence.take_fitting((_dump_within(item, NOTE_CHARACTERS) for item in items), BUDGET - fence.FRAME_CHARACTERS)
    left = (len(items) if total is None else total) - len(rows)
    array = "[\n" + ",\n".join(rows) + "\n]" if rows else "[]"
    return fence.enclose(heading, [array], [fence.format_left_out(left, "narrow the request")])


def _dump_within(value: object, room: int) -> str:
    for characters, items in _CAPS:
        text = json.dumps(_truncate(value, characters, items), ensure_ascii=False)
        if fence.measure([text]) <= room:
            break
    return text


def _truncate(value: object, characters: int, items: int) -> object:
    if isinstance(value, str):
        text = fence.escape(value)
        return text if len(text) <= characters else f"{text[:characters]}…"
    if isinstance(value, Mapping):
        keys = list(value)[: items if len(value) > _RECORD_KEYS else None]
        kept = {fence.inline(str(key), 60): _truncate(value[key], characters, items) for key in keys}
        return kept | ({"…": f"{len(value) - len(keys):,} more"} if len(keys) < len(value) else {})
    if isinstance(value, list | tuple):
        more = [f"… {len(value) - items:,} more"] if len(value) > items else []
        return [*(_truncate(item, characters, items) for item in value[:items]), *more]
    return value
