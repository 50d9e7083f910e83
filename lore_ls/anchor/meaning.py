"""Tells a harmless change of the noted code from a real one.

A change is harmless if the code keeps its shape (see `meaning_form`), each name that differs was renamed where it is
declared, and the note's text names nothing that differs. The stored `meaning` settles that where it can. It holds only
short hashes of a few names, so the old text is asked next, if there is one.

A stored `meaning` is the letter `m` and then these parts, in letters and digits. Lists start with a dot.

| Characters | A hash of |
|---|---|
| 3 | The shape |
| 7 | The fingerprint, the shape, and the names that are not listed |
| 2 | How the locals are declared and how often they are used, if that is outside the noted code |
| 2, 3 | The docstrings; the types |
| List of 2 each | The name of each of the first locals |
| List of 5 each | A function that is declared or called: its position among the names, its name, and its code |
| List of 2 each | Each word of the types. It is `_` if there are too many. |
"""

import re
import string
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from lore_ls.anchor.freshness import check_freshness, compute_fingerprint, is_of_plain_text
from lore_ls.anchor.hashes import hash_parts
from lore_ls.anchor.meaning_form import Form, Name, read_noted_form
from lore_ls.anchor.meaning_renames import Declared, find_declared, was_renamed
from lore_ls.anchor.model import Anchor, Baseline, Files, Freshness
from lore_ls.syntax.erasure import contains
from lore_ls.syntax.reads import Span
from lore_ls.syntax.source import Source
from lore_ls.text.place import Place

# More would clear more changes without history, and make a note's file harder to review.
_MAX_LOCALS, _MAX_FUNCTIONS, _MAX_TYPE_WORDS = 12, 4, 10

# How the fingerprints of these start.
_FUNCTION, _CLASS = "te", "tf"
_DIGITS = string.digits + string.ascii_letters
_DIGIT = "[0-9a-zA-Z]"
_STORED = re.compile(
    r"m(?P<shape>#{3})(?P<rest>#{7})(?P<uses>##)(?P<docstrings>##)(?P<types>#{3})"
    r"(?:\.(?P<locals>(?:##)*))?(?:\.(?P<functions>(?:#{5})*))?(?:\.(?P<type_words>(?:##)*|_))?".replace("#", _DIGIT)
)
_WORD = re.compile(r"\w+")
_QUOTED = re.compile(r"`([^`]+)`")
# `t.Optional` is about `Optional`.
_TYPE_WORD = re.compile(r"\w+\b(?!\s*\.)")
# These are names only in backticks.
_COMMON_WORD = re.compile(r"an?|and|a[st]|b[ey]|do|for|i[fnst]?|not?|o[fnr]|so|the|to|we", re.IGNORECASE)
_DOCSTRING_WORDS = {"docstring", "docstrings", "doctest", "doctests", "__doc__"}
_ANNOTATION_WORDS = {"annotation", "annotations", "annotated", "hint", "hints", "signature", "type", "types", "typed"}


def capture_meaning(files: Files, anchor: Anchor) -> str:
    """Returns what the anchor stores as `meaning` for a line or range of today's files."""
    form = _read_form(anchor, files.source(anchor.path), anchor.line, anchor.end_line)
    if form is None:
        return ""
    functions = dict(islice(_list_functions(form, files), _MAX_FUNCTIONS))
    words = _list_type_words(form.types.values())
    lists = (
        "".join(_hash_name(local.name) for local in form.locals[:_MAX_LOCALS]),
        "".join(_DIGITS[number] + hashes for number, hashes in functions.items()),
        "".join(sorted(_hash(2, word) for word in words)) if len(words) <= _MAX_TYPE_WORDS else "_",
    )
    rest = _hash_rest(anchor, form, _MAX_LOCALS, functions)
    head = _hash(3, form.shape) + rest + _hash_uses(form) + _hash(2, *form.docstrings) + _hash_types(form)
    return ".".join((f"m{head}", *lists)).rstrip(".")


def is_harmless(
    anchor: Anchor, find_baseline: Callable[[], Baseline | None], files: Files, place: Place, text: str
) -> bool:
    """Whether noted code whose fingerprint has changed still does the same, and the note's `text` still fits it."""
    source = files.source(place.path)
    is_by_text = is_of_plain_text(anchor.fingerprint) and not place.end_line
    if is_by_text and source and source.embedded and place.line and (old := find_baseline()):
        # The note is from when embedded code was plain text. Its old text gives the fingerprint that it would get now.
        fingerprint = compute_fingerprint(old.source, old.line)
        if fingerprint.startswith("t") and not fingerprint.startswith(_CLASS):
            if check_freshness(fingerprint, source, place.line) == "fresh":
                return True
            anchor = replace(anchor, fingerprint=fingerprint)
    now = _read_form(anchor, source, place.line, place.end_line)
    if now is None:
        return False
    if stored := _STORED.fullmatch(anchor.meaning):
        # Most changes end here, without a call of git.
        if stored["shape"] != _hash(3, now.shape):
            return False
        if _agrees_with_stored(anchor, stored.groupdict(""), now, files, text):
            return True
    baseline = find_baseline()
    then = baseline and _read_form(anchor, baseline.source, baseline.line, baseline.end_line)
    return bool(baseline and then and _agrees_with_baseline(baseline, then, now, files, text))


class Rigidity(NamedTuple):
    """Where the edit of one name alone is certainly no harmless change."""

    span: Span
    loose: list[Span]
    """The parts of `span` where it may be: types, docstrings, locals that nothing uses, and declared names."""
    renamable: list[int]
    """Where the names start of the functions that `span` declares and does not mention again."""

    def holds_for(self, name: Span) -> bool:
        return contains(self.span, name) and not any(contains(one, name) for one in self.loose)

    def judge_rename(self, name: Span, old: str, new: str, text: str) -> Freshness | None:
        """Judges a function's new name, which must be no other word of the code. None if that takes `is_harmless`."""
        words = _list_words(text)
        if name[0] not in self.renamable or new in words:
            return None
        return "changed" if old in words else "fresh"


def find_rigidity(anchor: Anchor, source: Source, line: int) -> Rigidity | None:
    """Takes a line's noted code as it was fingerprinted."""
    if (form := _read_form(anchor, source, line, None)) is None:
        return None
    unused = (local.mentions[0][:2] for local in form.locals if len(local.mentions) == 1)
    declared = ((one.start, one.start + len(one.text.encode())) for one in form.names if source.outline.find(one.text))
    counts = Counter(one.text for one in form.names)
    renamable = [
        one.start
        for one in form.names
        if counts[one.text] == 1 and len(source.outline.find(one.text)) == 1
        if (found := find_declared(form, one, None)) and found.is_noted
    ]
    return Rigidity(form.span, [*form.erased, *unused, *declared], renamable)


def _read_form(anchor: Anchor, source: Source | None, line: int | None, end_line: int | None) -> Form | None:
    # A note on a comment, a docstring or a class's own line is about exactly what would be erased.
    kind = "" if end_line else (anchor.fingerprint or "x")[:2]
    is_of_code = not kind or (kind.startswith("t") and kind != _CLASS)
    return read_noted_form(source, line, end_line, kind == _FUNCTION) if source and line and is_of_code else None


def _agrees_with_baseline(baseline: Baseline, then: Form, now: Form, files: Files, text: str) -> bool:
    if then.shape != now.shape:
        return False
    locals_ = [(old, new) for old, new in zip(then.locals, now.locals, strict=True) if old.name != new.name]
    pairs = {(old.key, new.key): (old, new) for old, new in zip(then.names, now.names, strict=True)}
    names = [(old, new) for old, new in pairs.values() if old.text != new.text]
    changed = {_strip_sigil(name) for name in (*(old.name for old, _ in locals_), *(old.text for old, _ in names))}
    for position in then.types.keys() | now.types.keys():
        if (before := then.types.get(position, [])) != (after := now.types.get(position, [])):
            changed |= _list_type_words([before]) ^ _list_type_words([after]) | _ANNOTATION_WORDS
    if then.docstrings != now.docstrings:
        changed |= _list_absent_names(text, now).intersection(_WORD.findall(" ".join(then.docstrings)))
        changed |= _DOCSTRING_WORDS
    # If none of these differ, the fingerprint has seen something that the shape has not.
    if not changed or changed & _list_words(text):
        return False
    for old, new in locals_:
        is_enclosed = then.is_enclosed(old) and now.is_enclosed(new)
        is_clean = old.name not in now.list_neighbours(new) and new.name not in then.list_neighbours(old)
        if not (is_enclosed or (is_clean and then.identify(old) == now.identify(new))):
            return False
    is_throughout = len({old for old, _ in pairs}) == len(pairs)
    return is_throughout and all(was_renamed(then, old, baseline.past, now, new, files) for old, new in names)


def _agrees_with_stored(anchor: Anchor, stored: dict[str, str], now: Form, files: Files, text: str) -> bool:
    locals_, names = _split(stored["locals"], 2), _list_candidates(now)
    functions = {_DIGITS.index(entry[0]): entry[1:] for entry in _split(stored["functions"], 5)}
    if any(number >= len(names) for number in functions):
        return False
    if stored["rest"] != _hash_rest(anchor, now, len(locals_), functions):
        return False
    gone = {old for old, new in zip(locals_, now.locals, strict=False) if old != _hash_name(new.name)}
    if gone and stored["uses"] != _hash_uses(now):
        return False
    for number, hashes in functions.items():
        if (old := hashes[:2]) != _hash_name(names[number].text):
            declared = find_declared(now, names[number], files)
            if not declared or _hash_code(now, declared) != hashes[2:]:
                return False
            if any(_hash_name(sibling) == old for sibling in declared.list_siblings()):
                return False
            gone.add(old)
    doubted: set[str] = set()
    if stored["types"] != _hash_types(now):
        if stored["type_words"] == "_":
            return False
        # Which of today's words are in a type that has changed is not known.
        doubted |= _list_type_words(now.types.values())
        gone |= set(_split(stored["type_words"], 2)) - {_hash(2, word) for word in doubted}
        doubted |= _ANNOTATION_WORDS
    if stored["docstrings"] != _hash(2, *now.docstrings):
        doubted |= _list_absent_names(text, now) | _DOCSTRING_WORDS
    words = _list_words(text)
    return bool(gone or doubted) and not doubted & words and not any(_hash(2, word) in gone for word in words)


def _list_candidates(form: Form) -> list[Name]:
    """Returns the first mention of each name that may be a function's."""
    first: dict[tuple[str, bool], Name] = {}
    for name in form.names:
        if name.is_called or not name.is_foreign:
            first.setdefault(name.key, name)
    return list(first.values())[: len(_DIGITS)]


def _list_functions(form: Form, files: Files) -> Iterator[tuple[int, str]]:
    """Yields the position and hashes of each function that the code names, those of its own file first."""
    pending = dict(enumerate(_list_candidates(form)))
    for searched in (None, files):
        for number, name in list(pending.items()):
            if (declared := find_declared(form, name, searched)) and (code := _hash_code(form, declared)):
                del pending[number]
                yield number, _hash_name(name.text) + code


def _hash_name(name: str) -> str:
    return _hash(2, _strip_sigil(name))


def _hash_code(form: Form, declared: Declared) -> str | None:
    code = declared.hash_code()
    return code and _hash(2, code, "" if declared.home is form.source else declared.home.path)


def _hash_rest(anchor: Anchor, form: Form, local_count: int, functions: Iterable[int]) -> str:
    candidates = _list_candidates(form)
    listed = {candidates[number].key: str(number) for number in functions}
    names = (listed.get(name.key, name.text) for name in form.names)
    # With the fingerprint in it, a `meaning` that another tool has left behind clears nothing.
    fingerprint = anchor.range_fingerprint or anchor.fingerprint or ""
    return _hash(7, fingerprint, form.shape, *names, *(local.name for local in form.locals[local_count:]))


def _hash_uses(form: Form) -> str:
    return _hash(
        2, *("" if form.is_enclosed(one) else f"{form.identify(one)} {len(one.mentions)}" for one in form.locals)
    )


def _hash_types(form: Form) -> str:
    return _hash(3, repr(form.types))


def _list_type_words(types: Iterable[list[str]]) -> set[str]:
    return {word for tokens in types for word in _TYPE_WORD.findall(" ".join(tokens))}


def _list_words(text: str) -> set[str]:
    """Returns the words of a note that may be names, also without the capital that starts a sentence."""
    words = set(_WORD.findall(text))
    words |= {word[0].lower() + word[1:] for word in words}
    return {word for word in words if not _COMMON_WORD.fullmatch(word)} | _list_quoted_words(text)


def _list_quoted_words(text: str) -> set[str]:
    return set(_WORD.findall(" ".join(_QUOTED.findall(text))))


def _list_absent_names(text: str, form: Form) -> set[str]:
    """Returns the words that a note has in backticks, and the code nowhere."""
    code = form.source.data[form.span[0] : form.span[1]].decode(errors="replace")
    return _list_quoted_words(text).difference(_WORD.findall(code))


def _strip_sigil(name: str) -> str:
    """Returns the name as a word of a note: `total` for `$total`, and `empty` for `empty?`."""
    return max(_WORD.findall(name), key=len, default=name)


def _split(text: str, size: int) -> list[str]:
    return [text[start : start + size] for start in range(0, len(text), size)]


def _hash(length: int, *parts: str) -> str:
    number = int(hash_parts(parts), 16)
    return "".join(_DIGITS[number // len(_DIGITS) ** power % len(_DIGITS)] for power in range(length))
