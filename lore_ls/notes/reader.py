"""Parses a note file's bytes into a `Note`."""

from typing import Any, NamedTuple

from lore_ls.errors import LoreError
from lore_ls.notes.claim_keys import read_claim
from lore_ls.notes.frontmatter import Frontmatter, read_frontmatter
from lore_ls.notes.keys import KEY_PARSERS, Value
from lore_ls.notes.layout import NoteLayout, read_layout
from lore_ls.notes.markdown import Markdown, read_markdown, refuse_stray_frontmatter
from lore_ls.notes.model import NOTE_TYPES, STATUSES, InvalidNoteError, Note
from lore_ls.notes.names import derive_id, strip_suffix
from lore_ls.notes.place_keys import ANCHOR_KEYS, PLACE_KEYS, read_other_places, read_place
from lore_ls.notes.rule_keys import find_rule_slips, read_rules
from lore_ls.notes.signatures import read_verification
from lore_ls.text.rule import RULE_KINDS

_OWN_KEYS = KEY_PARSERS.keys() - {*PLACE_KEYS, *ANCHOR_KEYS, *RULE_KINDS, "also"}
# The first of each is the default.
_CHOICES: dict[str, tuple[str, ...]] = {"type": NOTE_TYPES, "status": STATUSES, "advisory": ("false", "true")}
# What people write for a choice, where the spelling alone does not show which they mean.
_SYNONYMS = {
    **dict.fromkeys(("done", "closed", "fixed", "complete", "completed", "archived"), "resolved"),
    **dict.fromkeys(("active", "new", "pending", "todo"), "open"),
    **dict.fromkeys(("rule", "instruction"), "ai-instruction"),
    **dict.fromkeys(("caution", "danger", "gotcha"), "warning"),
    **dict.fromkeys(("fixme", "task"), "todo"),
    "documentation": "doc",
    **dict.fromkeys(("yes", "y", "on", "1"), "true"),
    **dict.fromkeys(("no", "n", "off", "0"), "false"),
}


class Slip(NamedTuple):
    """Something that is wrong in a note's file, but does not keep the note from being served."""

    item: int | None
    """The item that it is in, if any: of the key itself if that lists rules, else of `also`."""
    key: str
    text: str


class NoteFile(NamedTuple):
    """A note, and where each part of it stands in its file."""

    note: Note
    layout: NoteLayout
    frontmatter: Frontmatter
    markdown: Markdown
    positions: tuple[int, ...]
    """For each place after the first, which item of `also` it is."""
    slips: tuple[Slip, ...]

    @property
    def remarks(self) -> list[tuple[int, str]]:
        """The text of each slip, after its line."""
        return sorted((self.find_line(slip.key, slip.item), slip.text) for slip in self.slips)

    def find_item(self, index: int) -> int | None:
        """Returns which item of `also` holds the note's place of this index, or None for the first place."""
        return self.positions[index - 1] if index else None

    def find_line(self, key: str, item: int | None = None) -> int:
        """Returns the number of the line that has a key, or else the place's `line` or `path` that stands for it."""
        entries, start = self.frontmatter.entries, 0
        if item is not None and key in RULE_KINDS:
            return (entries[key].items[item] if entries[key].items else entries[key]).lines.start + 1
        if item is not None:
            also = entries["also"]
            entries, start = (also.items[item].keys, also.items[item].lines[0]) if also.items else ({}, also.lines[0])
        names = (key, "line" if key == "end_line" else "path", "path")
        return next((entries[name].lines.start for name in names if name in entries), start) + 1

    def find_rule_line(self, index: int) -> int:
        """Returns the number of the line on which the note's rule of this index starts."""
        kind = self.note.rules[index].kind
        return self.find_line(kind, sum(one.kind == kind for one in self.note.rules[:index]))


def read_note(data: bytes, file_name: str) -> Note:
    """Returns the note. Whatever the bytes, the only error that it raises is `InvalidNoteError`."""
    return parse_note_file(data, file_name).note


def parse_note_file(data: bytes, file_name: str) -> NoteFile:
    layout = read_layout(data)
    frontmatter = read_frontmatter(layout.lines, layout.frontmatter)
    markdown = read_markdown(layout.lines, layout.markdown_start)
    if layout.frontmatter is None:
        refuse_stray_frontmatter(layout.lines)

    values = {key: entry.value for key, entry in frontmatter.entries.items()}
    slips: list[Slip] = []
    try:
        first = read_place(values, lambda key, text: slips.append(Slip(None, key, text)))
    except LoreError as error:
        raise InvalidNoteError(frontmatter.entries["path"].lines.start + 1, str(error)) from None
    others = read_other_places(values.get("also"), lambda item, key, text: slips.append(Slip(item, key, text)))
    fields: dict[str, Any] = {"place": first.bare(), "anchor": first.anchor, "range_anchor": first.range_anchor}
    fields |= {"also": tuple(others.values()), "rules": read_rules(values)}
    for key in values.keys() & _OWN_KEYS:
        if (value := KEY_PARSERS[key](values[key])) is not None:
            fields[key] = value
        elif key in _CHOICES and values[key]:
            slips.append(Slip(None, key, _describe_wrong_choice(key, values[key])))
    fields |= read_verification(fields.get("verified"), fields.get("verified_reason"))
    slips += map(Slip._make, find_rule_slips(frontmatter.entries))
    if "id" not in fields:
        fields["id"] = derive_id(file_name)
    title = markdown.title or (markdown.first_sentence if markdown.awaits_title else "")
    title = title or strip_suffix(file_name).replace("-", " ").strip() or file_name
    claim = read_claim(frontmatter.entries)
    if claim and fields.get("type") == "ai-instruction":
        del fields["type"]  # a model's words never bind an agent
    if claim and (rules := fields.pop("rules")):
        slips.append(Slip(None, rules[0].kind, "a claim has no rules, so these are not checked; move them to a note"))
    note = Note(title=title, body=markdown.body, is_draft=markdown.is_draft, claim=claim, **fields)
    return NoteFile(note, layout, frontmatter, markdown, tuple(others), tuple(slips))


def _describe_wrong_choice(key: str, value: Value) -> str:
    import difflib  # slow to import, and few notes have such a slip

    choices, word = _CHOICES[key], str(value).strip().lower()
    close = [one for one in choices if word and one.startswith(word)] or difflib.get_close_matches(word, choices, 1)
    nearest = _SYNONYMS[word] if _SYNONYMS.get(word) in choices else close and close[0]
    fix = f"did you mean {nearest!r}?" if nearest else f"use one of {', '.join(choices)}"
    return f"there is no {key} {str(value)[:40]!r}, so it is read as {choices[0]!r}; {fix}"
