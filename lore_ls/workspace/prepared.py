"""Passes the result of a step that is too long for a hook's call from the worker, which rehearses it, to the call."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from lore_ls import deadline
from lore_ls.index.database import detect_damage
from lore_ls.index.snapshot import Snapshot
from lore_ls.text.hashes import hash_repr

T = TypeVar("T")


def use_prepared(
    snap: Snapshot,
    question: object,
    work_out: Callable[[], T],
    parse: Callable[[Any], T],
    dump: Callable[[T], object] = lambda answer: answer,
) -> T:
    """Returns the worker's answer, however late it is. Without one it works it out, and may raise `OutOfTime`.

    `question` is JSON data that holds all that the answer depends on, besides git's history. If it is None, or this is
    not the worker, nothing is stored.
    """
    key = ("prepared", hash_repr(json.dumps(question), 24))
    if stored := snap.history.stored.load(*key):
        with detect_damage():
            return parse(stored[0])
    with deadline.interruptible():
        deadline.check()
        answer = work_out()
    if question is not None and deadline.is_lifted():
        snap.history.stored.store([dump(answer)], *key)
    return answer
