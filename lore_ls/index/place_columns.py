"""A place as the cache holds it: the JSON of its placement, and the texts by which search finds it."""

import json

from lore_ls.anchor.model import Candidate, Placed
from lore_ls.text.place import Place


def placed_to_json(placed: Placed) -> str:
    """Leaves out the fields that have their default, which most do, since every read parses the rest."""
    fields = {name: value for name, value in vars(placed).items() if value != getattr(Placed, name)}
    fields.pop("shortlist", None)
    # Queries read `placement`, so it is always there.
    return json.dumps(fields | {"placement": placed.placement}, default=vars)


def placed_from_json(stored: str) -> Placed:
    fields = dict(json.loads(stored))
    fields |= {name: tuple(value) for name, value in fields.items() if isinstance(value, list)}
    if "candidates" in fields:
        fields["candidates"] = tuple(Candidate(**one) for one in fields["candidates"])
    return Placed(**fields)


def list_place_words(stored: Place, found: Place | None = None) -> list[str]:
    """Returns the texts by which search finds a place. Its path and symbol are today's once it has been `found`."""
    now = found or stored
    return list(filter(None, (now.path, now.symbol, stored.snippet, stored.end_snippet, stored.match)))
