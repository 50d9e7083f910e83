"""Makes the cached notes a corpus for search, and matches them against an agent's prompt."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from lore_ls.index.catalogue import Catalogue, NoteEntry
from lore_ls.index.path_filter import PathFilter
from lore_ls.search.corpus import Corpus
from lore_ls.search.terms import extract_topic_words, to_term

# An open note should rank above a resolved one, which should still be found.
_RESOLVED_SHARE = 0.7
_PLACE_KEYS = ("path", "symbol", "snippet", "end_snippet", "match")


def _join_keys(column: str, keys: Iterable[str]) -> str:
    return " || char(10) || ".join(f"ifnull(json_extract({column}, '$.{key}'), '')" for key in keys)


_TEXT = (
    _join_keys("s.note", ("title", "body", *(f"place.{key}" for key in _PLACE_KEYS)))
    + f" || (SELECT ifnull(group_concat(char(10) || {_join_keys('value', _PLACE_KEYS)}, ''), '')"
    + " FROM json_each(s.note, '$.also'))"
)

# What a word counts for, by the best place in which the note has it.
_WEIGHTS = {"body": 0.5, "places": 0.75, "labels": 0.75, "title": 1.0}
# A sentence is about a note if their shared words weigh this much and are this share of the sentence's words,
_MIN_WEIGHT, _SENTENCE_SHARE = 1.5, 0.5
# or if it has at least two words of the title, and this share of them.
_TITLE_SHARE = 0.6
# A word tells nothing once it is in this share of the notes, and in more than a few.
_COMMON_SHARE, _FEW = 0.25, 5
# In a long prompt the request stands at the start or the end, and what lies between was pasted.
_END_CHARACTERS = 1000
_SENTENCE_END = re.compile(r"\n|(?<=[.!?])\s|[。！？]")
# Of a path only the file's name tells: its folders and its extension are shared with many others.
_FOLDERS_AND_EXTENSION = re.compile(r"(?<!\S)\S*[/\\]|(?<=\w)\.[a-z]{1,4}\b(?!\()")
# Only the heaviest matches of a sentence are worth reading.
_CANDIDATES = 10


def build_note_corpus(
    catalogue: Catalogue,
    around: PathFilter | None = None,
    kind: str | None = None,
    since: str | None = None,
    before: str | None = None,
) -> Corpus:
    """Returns the notes that pass the filters. A date filter leaves out the notes that have no date."""
    parts: dict[str, Sequence[object]] = {catalogue.visible_sql: ()}
    if kind:
        parts["s.kind = ?"] = [kind]
    if around and not around.matches_all:
        query, values = around.sql("path")
        above = catalogue.entries_at_paths(around.at_or_above)
        missed = json.dumps([one.number for one in above if one.placed and not around.matches_place(one.placed)])
        places = f"number IN ({query}) AND number NOT IN (SELECT value FROM json_each(?))"
        parts[f"s.number IN (SELECT number - place FROM notes WHERE {places})"] = [*values, missed]
    if since:
        parts["s.created >= ?"] = [since[:10]]
    if before:
        parts["s.created != '' AND substr(s.created, 1, 10) || 'T00:00:00.000000Z' < ?"] = [before]
    return Corpus(
        catalogue.db,
        "notes",
        time="s.created",
        boost=f"iif(s.is_open, 1, {_RESOLVED_SHARE})",
        name="s.name",
        text=_TEXT,
        where=" AND ".join(parts),
        values=[value for values in parts.values() for value in values],
        is_unfiltered=len(parts) == 1 and not catalogue.count_withheld(),
    )


def find_strong_matches(catalogue: Catalogue, prompt: str) -> list[NoteEntry]:
    """Returns the notes that a sentence or line of the prompt is about, best first. A whole prompt matches too much."""
    if len(prompt) > 2 * _END_CHARACTERS:
        prompt = f"{prompt[:_END_CHARACTERS]}\n{prompt[-_END_CHARACTERS:]}"
    common = max(_FEW, catalogue.count_notes() * _COMMON_SHARE)

    @cache
    def weights(word: str) -> dict[int, float]:
        term, columns = to_term(word), _WEIGHTS.items()
        found = {number: weight for column, weight in columns for number in catalogue.numbers_with_term(term, column)}
        return found if len(found) <= common else {}

    best: dict[int, tuple[float, NoteEntry]] = {}
    for sentence in dict.fromkeys(_SENTENCE_END.split(prompt)):
        words = extract_topic_words(_FOLDERS_AND_EXTENSION.sub(" ", sentence))
        totals: Counter[int] = Counter()
        for word in words:
            totals.update(weights(word))
        for number, total in totals.most_common(_CANDIDATES):
            shared = [weights(word)[number] for word in words if number in weights(word)]
            for entry in catalogue.entries_by_number(number) if total >= _MIN_WEIGHT else []:
                in_title = shared.count(_WEIGHTS["title"])
                is_titled = in_title >= max(2, _TITLE_SHARE * len(extract_topic_words(entry.note.title)))
                if is_titled or len(shared) >= _SENTENCE_SHARE * len(words):
                    best[number] = (max(total, best.get(number, (0,))[0]), entry)
    return [entry for _, entry in sorted(best.values(), key=lambda pair: -pair[0])]
