"""Asks what to do about a note whose line is gone: a plain verify would pin it to its symbol, guarding nothing."""

from collections.abc import Sequence
from contextlib import suppress

from pygls.exceptions import JsonRpcException

from lore_ls.anchor.model import Candidate
from lore_ls.errors import LoreError
from lore_ls.lsp.connection import Connection
from lore_ls.render.common import flatten, format_place

# It has to fit in a menu or on a button.
_CODE_CHARACTERS = 40


async def ask_for_place(
    connection: Connection, title: str, symbol: Candidate, candidates: Sequence[Candidate]
) -> Candidate:
    """Returns the candidate that the user chooses, or the symbol's declaration. No answer is a refusal."""
    name = flatten(symbol.symbol or symbol.path, 80)
    problem = f"the line of “{flatten(title)}” is gone from {name}"
    choices = {f"Reattach to {describe_candidate(one)}": one for one in candidates}
    choices[f"Keep it on the whole of {name}"] = symbol
    with suppress(JsonRpcException):
        answer = await connection.ask(f"{problem}. Where does the note hold now?", choices)
        if answer in choices:
            return choices[answer]
    likeliest = f" (the likeliest places are {', '.join(map(format_place, candidates))})" if candidates else ""
    raise LoreError(
        f"{problem}, so it is not verified; reattach it{likeliest},"
        f" or use the code action that keeps it on the whole of {name}"
    )


def describe_candidate(candidate: Candidate) -> str:
    return format_place(candidate) + (f": {flatten(candidate.text, _CODE_CHARACTERS)}" if candidate.text else "")
