"""Matches the notes against an agent's prompt. Nobody asked for them, so only a plain match counts."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from lore_ls.index.catalogue import Catalogue, NoteEntry
from lore_ls.search.terms import UNSPACED, extract_topic_words, split_words, to_term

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
# Chinese and Japanese join whole sentences with commas.
_SENTENCE_END = re.compile(r"\n|(?<=[.!?])\s|[。！？，；、]")
# Of a path only the file's name tells: its folders and its extension are shared with many others.
_FOLDERS_AND_EXTENSION = re.compile(r"(?<!\S)[!-~]*[/\\]|(?<=\w)\.[a-z]{1,4}\b(?!\()")
# As in `Python 3.8`, `node>=22` and `Go v1.25`.
_NAME_AND_NUMBER = re.compile(r"([A-Za-z]{2,}?)[ <=>~^@-]{0,4}v?(\d+(?:\.\d+)*)(?![\w%])", re.ASCII)
# The particles of Chinese and Japanese, and their words that any request has. Compiled only for a prompt that needs it.
_UNSPACED_FILLER = (
    "为什么|為什麼|怎么|怎麼|什么|什麼|如何|是否|可以|能否|能不能|需要|应该|必须|不要|不能|一下|一个|这个|那个|这里|现在|然后|我们|帮我|帮忙"
    "|麻烦|谢谢|继续|看看|修改|修复|添加|增加|更新|检查|解释|运行|使用|代码|文件|函数|测试|问题|错误|失败|提交"
    "|[的了吗呢吧啊请請把被给我你它这那是在和与或也都就很再\u3041-\u309f]"
)
# Only the heaviest matches of a sentence are worth reading.
_CANDIDATES = 10


class _Unit(NamedTuple):
    """A word. In a script without spaces, a character: it is half a word, and matches by a pair that it is in."""

    terms: tuple[str, ...]
    size: float = 1


def find_strong_matches(catalogue: Catalogue, prompt: str) -> list[NoteEntry]:
    """Returns the notes that a sentence or line of the prompt is about, best first. A whole prompt matches too much."""
    if len(prompt) > 2 * _END_CHARACTERS:
        prompt = f"{prompt[:_END_CHARACTERS]}\n{prompt[-_END_CHARACTERS:]}"
    common = max(_FEW, catalogue.count_notes() * _COMMON_SHARE)

    @cache
    def weigh(terms: tuple[str, ...]) -> dict[int, float]:
        """Returns the weight of any of the terms in each note."""
        pairs = ((term, column) for column in _WEIGHTS for term in terms)
        found = {number: _WEIGHTS[pair[1]] for pair in pairs for number in catalogue.numbers_with_term(*pair)}
        return found if len(found) <= common else {}

    best: dict[int, tuple[float, NoteEntry]] = {}
    for sentence in dict.fromkeys(_SENTENCE_END.split(prompt)):
        text = _FOLDERS_AND_EXTENSION.sub(" ", sentence)
        units, versions = _split_units(text), list(_find_versions(text))
        # Few notes share a name and its version by chance, so that is enough. The version alone is one more word.
        named = [_Unit((f"{name} {number}",), 2) for name, number in versions]
        words = [*units, *(_Unit((number,)) for _, number in versions if " " in number)]
        totals: Counter[int] = Counter()
        for unit in (*words, *named):
            totals.update({number: weight * unit.size for number, weight in weigh(unit.terms).items()})
        for number, total in totals.most_common(_CANDIDATES):
            shared = [unit for unit in words if number in weigh(unit.terms)]
            in_title = _measure([unit for unit in shared if weigh(unit.terms)[number] == _WEIGHTS["title"]])
            has_version = any(number in weigh(unit.terms) for unit in named)
            for entry in catalogue.entries_by_number(number) if total >= _MIN_WEIGHT else []:
                is_titled = in_title >= max(2, _TITLE_SHARE * _measure(_split_units(entry.note.title)))
                # A note in English cannot share the Chinese around the English names in a prompt.
                comparable = [unit for unit in units if unit.size == 1 or not entry.note.title.isascii()]
                if is_titled or has_version or _measure(shared) >= _SENTENCE_SHARE * _measure(comparable):
                    best[number] = (max(total, best.get(number, (0,))[0]), entry)
    return [entry for _, entry in sorted(best.values(), key=lambda pair: -pair[0])]


def _split_units(text: str) -> list[_Unit]:
    units = []
    if not text.isascii():
        for run in re.findall(f"[{UNSPACED}]{{2,}}", re.sub(_UNSPACED_FILLER, " ", text)):
            pairs = split_words(run)
            units += [_Unit(tuple(pairs[max(0, at - 1) : at + 1]), 0.5) for at in range(len(pairs) + 1)]
        text = re.sub(f"[{UNSPACED}]", " ", text)
    return [*units, *(_Unit((to_term(word),)) for word in extract_topic_words(text))]


def _find_versions(text: str) -> Iterator[tuple[str, str]]:
    """Yields each name that has a version, with the terms of the version's first two numbers."""
    for name, number in dict.fromkeys(_NAME_AND_NUMBER.findall(text)):
        # `step 2` is no version, but `Node 22` is.
        if extract_topic_words(name) and ("." in number or (len(number) == 2 and name[0].isupper())):
            yield " ".join(map(to_term, split_words(name))), " ".join(number.split(".")[:2])


def _measure(units: Sequence[_Unit]) -> float:
    return sum(unit.size for unit in units)
