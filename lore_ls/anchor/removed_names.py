"""Finds the names that a note's text uses and a change took out of its code."""

import re
from collections.abc import Iterable

_MAX_NAMES = 5
_WORD = re.compile(r"[^\W\d]\w*")
_QUOTED = re.compile(r"`+([^`]+)`+")
# Outside backticks a word must look like code: `max_tries`, `maxTries`, `utf8`, `send()` or `gateway.send`.
_SPELLED_AS_CODE = re.compile(r"\b(?:\w*(?:_|[a-z][A-Z]|[A-Za-z]\d)\w*|\w+(?=\((?!s\)))|\w\w+(?:(?:\.|::|->)\w\w+)+)")
# A note may shout a plain word, so capitals count only where the code has them too. These stand in SQL.
_CAPITALS = re.compile(r"\b(?!(?:AND|NOT|ALL|ANY|END|FROM|ONLY|WHEN|THEN|WITH)\b)[A-Z]{3,}\b")


def find_removed_names(text: str, old_code: Iterable[str], new_code: Iterable[str]) -> tuple[str, ...]:
    """Returns them in the order of the text. A plain word is no name, even if the code has it too."""
    removed = set(_WORD.findall("\n".join(old_code))).difference(_WORD.findall("\n".join(new_code)))
    spelled = (found for pattern in (_QUOTED, _SPELLED_AS_CODE, _CAPITALS) for found in pattern.findall(text))
    names = removed.intersection(_WORD.findall(" ".join(spelled)))
    return tuple(word for word in dict.fromkeys(_WORD.findall(text)) if word in names)[:_MAX_NAMES]
