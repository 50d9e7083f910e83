"""A note's fields by their frontmatter keys, those of its place included."""

from dataclasses import replace


def fields_of(note):
    return vars(note) | vars(note.place)


def with_fields(note, **changes):
    place = {key: changes.pop(key) for key in vars(note.place) if key in changes}
    return replace(note, place=replace(note.place, **place), **changes)
