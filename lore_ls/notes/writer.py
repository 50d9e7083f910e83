"""Writes the bytes of a new note, or changes some keys, the title or the body of one and no other byte."""

import json
import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from lore_ls.errors import LoreError
from lore_ls.notes import yaml_events
from lore_ls.notes.claim_keys import dump_claim
from lore_ls.notes.frontmatter import Frontmatter, FrontmatterEntry, ListItem, read_frontmatter
from lore_ls.notes.keys import KEY_PARSERS, Value, normalize_key
from lore_ls.notes.layout import NoteLayout, read_layout
from lore_ls.notes.markdown import DRAFT_HINT, format_heading
from lore_ls.notes.model import InvalidNoteError, Note
from lore_ls.notes.place_keys import dump_item, dump_place
from lore_ls.notes.reader import NoteFile, parse_note_file
from lore_ls.notes.rule_keys import dump_rules
from lore_ls.notes.signatures import dump_verification
from lore_ls.notes.yaml_values import Writable, format_entry, format_scalar
from lore_ls.text.lines import SURROGATE, normalize_newlines, split_with_endings
from lore_ls.text.rule import RULE_KINDS

_DRAFT = f"---\n---\n\n# \n\n{DRAFT_HINT}\n".encode()

_KEY_AND_COLON = re.compile(r"""\s*+(?:"[^"]*"|'[^']*'|[^:?][^:]*+)[ \t]*:""")
_LINE_ENDING = re.compile(r"\r\n|\r|\n")
_RANKS = {key: rank for rank, key in enumerate(KEY_PARSERS)}


class _Edit(NamedTuple):
    """Replaces a range of old lines with new ones, which have no endings."""

    old: range
    new: list[str]


def dump_note(note: Note) -> bytes:
    """Returns the bytes of a new note file. Raises `LoreError` for a note that would not read back as given."""
    fields = vars(note) | dump_place(note.place) | {"also": list(map(dump_item, note.also))}
    fields |= {kind: dump_rules(note.rules, kind) for kind in RULE_KINDS} | {"advisory": note.advisory or None}
    fields |= dump_verification(note.verified, note.verified_reason)
    values = {key: fields[key] for key in KEY_PARSERS}
    if note.claim:
        values |= dump_claim(note.claim)
    if note.is_draft:
        return rewrite_note(_DRAFT, "note.md", values)
    return rewrite_note(b"---\n---\n", "note.md", values, title=note.title, body=note.body)


def rewrite_note(
    data: bytes,
    file_name: str,
    changes: Mapping[str, Writable | None],
    *,
    title: str | None = None,
    body: str | None = None,
) -> bytes:
    """Returns `data` with `changes` made; None removes a key. It also stores the id, so that it survives a rename."""
    file = parse_note_file(data, file_name)
    wanted = {"id": file.note.id, **{normalize_key(key): value for key, value in changes.items()}}
    differing = {key: value for key, value in wanted.items() if not _has_value(file, key, value)}
    title = " ".join(filter(None, map(str.strip, _LINE_ENDING.split(title or ""))))
    if body is None or body == file.note.body:
        body = file.note.body
    else:
        # A new body may hold a heading, which must not become the title.
        title = title or file.note.title
        body = _tidy_body(body, title)

    text = _apply_edits(
        file.layout, [*_edit_keys(file.layout, file.frontmatter, differing), *_edit_markdown(file, title, body)]
    )
    try:
        result = file.layout.encode(text)
        after = parse_note_file(result, file_name)
    except UnicodeEncodeError as error:
        fix = "remove it" if SURROGATE.match(text, error.start) else "save the note file as UTF-8 first"
        raise LoreError(f"{text[error.start]!r} cannot be written in {file.layout.encoding}; {fix}") from None
    except InvalidNoteError as error:
        raise LoreError(f"the note was not written, because it would be invalid: {error.cause}") from None

    wrong = [key for key, value in wanted.items() if not _has_value(after, key, value)]
    wrong += ["title"] * (after.note.title != (title or file.note.title)) + ["body"] * (after.note.body != body)
    wrong += ["other keys"] * (_get_other_values(file, wanted) != _get_other_values(after, wanted))
    if wrong:
        raise LoreError(
            f"the note was not written, because its {wrong[0]} would not read back as given; "
            "use another value, or edit the file by hand"
        )
    return result


def _get_other_values(file: NoteFile, keys: Container[str]) -> dict[str, Value]:
    return {key: entry.value for key, entry in file.frontmatter.entries.items() if key not in keys}


def _is_removal(value: Writable | None) -> bool:
    return not value and not isinstance(value, int)


def _has_value(file: NoteFile, key: str, value: Writable | None) -> bool:
    """Whether the file already has this value, in whatever spelling."""
    entry = file.frontmatter.entries.get(key)
    if value is None or _is_removal(value):
        return entry is None
    parser: Callable[[Value], object] = KEY_PARSERS.get(key, lambda typed: typed)
    wanted = parser(_to_yaml_value(value))
    if wanted is None:
        raise LoreError(f"{value!r} is not a valid {key!r} for a note; give another value, or leave it out")
    return entry is not None and parser(entry.value) == wanted


def _to_yaml_value(value: Writable | None) -> Value:
    """Returns the value as it will be read back, with each scalar as text."""
    if value is None or isinstance(value, str | int):
        return value if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    if isinstance(value, Mapping):
        return {name: _to_yaml_value(part) for name, part in value.items()}
    return list(map(_to_yaml_value, value))


def _edit_keys(layout: NoteLayout, frontmatter: Frontmatter, changes: Mapping[str, Writable | None]) -> Iterator[_Edit]:
    if not changes:
        return
    if frontmatter.is_flow:
        raise LoreError("frontmatter in braces cannot be changed in place; write it with one 'key: value' a line")
    has_frontmatter = layout.frontmatter is not None
    if not has_frontmatter:
        yield _Edit(range(0), ["---"])
    for key in sorted(changes, key=_rank):
        value = None if _is_removal(changes[key]) else changes[key]
        if isinstance(value, str) and SURROGATE.search(value):
            raise LoreError(f"the {key} {value!r} is not valid Unicode; remove the broken character")
        entry = frontmatter.entries.get(key)
        if entry and entry.items and isinstance(value, list):
            yield from _edit_items(layout.lines, entry.items, value)
        elif entry:
            yield from _edit_entry(layout, frontmatter, key, entry, value)
        elif value is not None:
            index, indent = _find_insert_line(layout, frontmatter, key), frontmatter.indent
            first, *others = format_entry(key, value)
            yield _Edit(range(index, index), [indent + line for line in (f"{format_scalar(key)}:{first}", *others)])
    if not has_frontmatter:
        yield _Edit(range(0), ["---"])


def _rank(key: str) -> int:
    return _RANKS.get(key, len(_RANKS))


def _find_insert_line(layout: NoteLayout, frontmatter: Frontmatter, key: str) -> int:
    """Returns the line index for a new key: after the last key that comes before it in the usual order."""
    if layout.frontmatter is None:
        return 0
    ends = [entry.lines.stop for other, entry in frontmatter.entries.items() if _rank(other) <= _rank(key)]
    return max(ends, default=layout.frontmatter.start)


def _edit_entry(
    layout: NoteLayout, frontmatter: Frontmatter, key: str, entry: FrontmatterEntry, value: Writable | None
) -> Iterator[_Edit]:
    """Yields the edit of one entry. Its comments stay: the first where it was, the others on lines of their own."""
    indent = frontmatter.indent
    old = layout.lines[entry.lines.start : entry.lines.stop]
    head = _KEY_AND_COLON.match(old[0])
    if not head:
        raise LoreError(
            f"the key {key!r} is written in a way that cannot be changed in place; write it as '{key}: ...'"
        )
    comments = _find_comments(old, head.end(), entry)
    new = []
    if value is not None:
        # After an unquoted snippet, a comment would be read as part of the code.
        first, *others = format_entry(key, value, quote=key in ("snippet", "end_snippet") and bool(comments[0]))
        new = [head[0] + first + comments[0], *(indent + line for line in others)]
    for index, (line, comment) in enumerate(zip(old, comments, strict=True)):
        if comment and (index or value is None):
            # With its key gone, an indented comment could become part of a block of text above it.
            new.append(line if line == comment and value is not None else indent + comment.lstrip())
    yield _Edit(entry.lines, new)


def _edit_items(lines: list[str], old: Sequence[ListItem], new: "Sequence[Writable | None]") -> Iterator[_Edit]:
    """Yields the edits of the items that differ, so that the others stay as they were typed."""
    indent = lines[old[0].lines.start].removesuffix(lines[old[0].lines.start].lstrip())
    before, after = [_spell(one.value) for one in old], [_spell(_to_yaml_value(one)) for one in new]
    for change, start, stop, first, last in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        end = old[stop - 1].lines.stop if stop else old[0].lines.start
        for item, values in (
            zip_longest(old[start:stop], ([one] for one in new[first:last])) if change != "equal" else ()
        ):
            own = lines[item.lines.start : item.lines.stop] if item else []
            if item and item.keys and values and isinstance(values[0], Mapping):
                yield _Edit(item.lines, _edit_mapping(own, len(indent), values[0]))
            else:
                comments = [indent + one.lstrip() for one in _find_item_comments(own, item) if one]
                added = [indent + line[2:] for line in format_entry("", values)[1:]] if values else []
                yield _Edit(item.lines if item else range(end, end), [*comments, *added])


def _edit_mapping(own: list[str], dash: int, new: Mapping[str, Writable | None]) -> list[str]:
    """Returns the lines of a list item with these keys. Without its dash, the item is a frontmatter like any other."""
    layout = read_layout("\n".join(["---", own[0].replace("-", " ", 1), *own[1:], "---"]).encode())
    keys = read_frontmatter(layout.lines, layout.frontmatter, is_item=True)
    old = {key: entry.value for key, entry in keys.entries.items()}
    changes = {key: value for key, value in new.items() if _to_yaml_value(value) != old.get(key)}
    changes |= dict.fromkeys(old.keys() - new.keys())
    first, *others = _apply_edits(layout, list(_edit_keys(layout, keys, changes))).split("\n")[1:-1]
    return [f"{first[:dash]}-{first[dash + 1 :]}", *others]


def _spell(value: Value) -> str:
    return json.dumps(value, sort_keys=True)


def _find_item_comments(own: list[str], item: ListItem | None) -> list[str]:
    return [] if item and item.is_verbatim else yaml_events.find_comments(own)


def _find_comments(old: list[str], colon_end: int, entry: FrontmatterEntry) -> list[str]:
    if not entry.is_one_line:
        code = {index for item in entry.items if item.is_verbatim for index in item.lines}
        return yaml_events.find_comments(
            ["" if index in code else old[index - entry.lines.start] for index in entry.lines]
        )
    typed = old[0][colon_end:]
    first = "" if entry.is_verbatim else yaml_events.find_comments([f"key: {typed.lstrip()}"])[0]
    return [first, *(line if line.strip() else "" for line in old[1:])]


def _tidy_body(body: str, title: str) -> str:
    """Returns the body as it will read back. Lore's tools pass one that starts with the title's own heading."""
    body = normalize_newlines(body).replace(DRAFT_HINT, "").strip()
    first, _, rest = body.partition("\n")
    return rest.strip() if first.rstrip() in (f"# {title}", format_heading(title)) else body


def _edit_markdown(file: NoteFile, title: str, body: str) -> Iterator[_Edit]:
    start, heading, lines = file.layout.markdown_start, file.markdown.heading, file.layout.lines
    end = len(lines) - (lines[-1] == "")
    is_new_body = body != file.note.body
    if heading is None:
        heading = range(start, start)
        if title:
            gap = [""] if not is_new_body and start < end and lines[start].strip() else []
            yield _Edit(heading, ["", format_heading(title), *gap])
        elif file.note.is_draft and not start:
            yield _Edit(heading, ["", "# "])  # an empty file stays a draft when it gains keys
    elif title and title != file.markdown.title:
        yield _Edit(heading, [format_heading(title)])
    if is_new_body:
        if any(line.strip() for line in lines[start : heading.start]):
            yield _Edit(range(start, heading.start), [""])
        yield _Edit(range(heading.stop, end), ["", *body.split("\n")] if body else [])


def _apply_edits(layout: NoteLayout, edits: list[_Edit]) -> str:
    lines = split_with_endings(layout.text)
    usual = found[0] if (found := _LINE_ENDING.search(layout.text)) else "\n"
    pieces: list[str] = []
    position = 0
    for old, new in sorted(edits, key=lambda edit: (edit.old.start, edit.old.stop)):
        pieces += lines[position : old.start]
        if new and pieces and not pieces[-1].endswith(("\n", "\r")):
            pieces.append(usual)
        own = _LINE_ENDING.search(lines[old.start]) if old else None
        pieces += [line + (own[0] if own else usual) for line in new]
        position = old.stop
    return "".join(pieces + lines[position:])
