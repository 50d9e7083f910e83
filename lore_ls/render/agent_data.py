"""JSON for an agent, for tools whose replies are JSON elsewhere. Stored text in it is cleaned, capped and fenced."""

import json
from collections.abc import Mapping, Sequence

from lore_ls.render import fence
from lore_ls.render.agent_details import WHOLE_CHARACTERS
from lore_ls.render.agent_notes import BUDGET, NOTE_CHARACTERS

# The characters of a text and the items of a list, tried in this order until the whole fits.
_CAPS = ((WHOLE_CHARACTERS, 1000), (6000, 50), (1500, 30), (600, 20), (300, 10), (200, 5), (120, 3), (60, 1))
# A mapping with more keys than any of our records has is a tally, and is cut like a list.
_RECORD_KEYS = 30


def plain(value: Mapping[str, object], fenced: Mapping[str, str] | None = None) -> str:
    """For a reply that only says what was done. `fenced` has the texts that bring their own fence and cap."""
    return json.dumps(json.loads(_fitted(value, BUDGET // 2)) | dict(fenced or {}), ensure_ascii=False)


def one(heading: str, value: Mapping[str, object]) -> str:
    return fence.fenced(heading, [_fitted(value, WHOLE_CHARACTERS - fence.FRAME_CHARACTERS)])


def many(heading: str, items: Sequence[Mapping[str, object]], total: int | None = None) -> str:
    """An array of as many as fit. `total` counts those beyond the caller's limit too."""
    rows = fence.fitting((_fitted(item, NOTE_CHARACTERS) for item in items), BUDGET - fence.FRAME_CHARACTERS)
    left = (len(items) if total is None else total) - len(rows)
    array = "[\n" + ",\n".join(rows) + "\n]" if rows else "[]"
    return fence.fenced(heading, [array], [f"{left:,} more left out: narrow the request." if left else ""])


def _fitted(value: object, room: int) -> str:
    for characters, items in _CAPS:
        text = json.dumps(_cut(value, characters, items), ensure_ascii=False)
        if fence.size([text]) <= room:
            break
    return text


def _cut(value: object, characters: int, items: int) -> object:
    if isinstance(value, str):
        text = fence.harmless(value)
        return text if len(text) <= characters else f"{text[:characters]}…"
    if isinstance(value, Mapping):
        keys = list(value)[: items if len(value) > _RECORD_KEYS else None]
        kept = {fence.inline(str(key), 60): _cut(value[key], characters, items) for key in keys}
        return kept | ({"…": f"{len(value) - len(keys):,} more"} if len(keys) < len(value) else {})
    if isinstance(value, list | tuple):
        more = [f"… {len(value) - items:,} more"] if len(value) > items else []
        return [*(_cut(item, characters, items) for item in value[:items]), *more]
    return value
