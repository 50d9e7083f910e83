"""What a caller asks to have changed in a note."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

from lore_ls.notes.model import Note
from lore_ls.notes.rule_keys import GivenRule, parse_rules
from lore_ls.text.place import Place
from lore_ls.text.rule import RULE_KINDS, Rule, RuleKind

# These say how another change is made.
_MODIFIERS = ("place_number", "keeps_path", "choices", "reason")


@dataclass(frozen=True)
class Changes:
    """What to change in a note. None leaves a field as it is."""

    title: str | None = None
    body: str | None = None
    type: str | None = None
    status: str | None = None
    place: Place | None = None
    """Moves the note. That alone does not make it fresh."""
    place_number: int | None = None
    """Which of several places to move, from 1. It can be left out where only one is plainly meant."""
    also: Sequence[Place] | None = None
    """Replaces the places after the first. One that the note already has keeps its freshness."""
    exclude: Sequence[str] | None = None
    """Replaces the globs, from `Workspace.glob`, that are left out of the note's folders and globs."""
    keeps_path: bool = False
    """Whether the new place is in the file where the note is now, whatever its `path`."""
    verify: bool = False
    """Confirms that the note holds for the code as it is now. Ends a merge conflict that is only in the anchor."""
    choices: Mapping[int, Place] | None = None
    """Where to verify the places whose line is gone, by index. One that is missing raises `LineGone`, so that a person
    can be asked. With None, such a place stays on its symbol, and a remark says so."""
    reason: str | None = None
    """With `verify`: why the note still holds."""
    require: Sequence[GivenRule] | None = None
    """Replaces the note's rules of this kind, as `forbid` does."""
    forbid: Sequence[GivenRule] | None = None
    advisory: bool | None = None
    add_places: Sequence[Place] = ()
    remove_places: Sequence[int] = ()
    """Their numbers, from 1. Without the first place, the next becomes the first."""
    add_excludes: Sequence[str] = ()
    remove_excludes: Sequence[str] = ()
    add_rules: Sequence[tuple[RuleKind, GivenRule]] = ()
    remove_rules: Sequence[Rule] = ()

    def list_changed(self, note: Note) -> set[str]:
        """Returns the names of the fields that ask for something other than what the note has."""
        given = {one.name: value for one in fields(self) if (value := getattr(self, one.name)) != one.default}
        same = (name for name in ("title", "body", "type", "status", "advisory") if given.get(name) == vars(note)[name])
        return given.keys() - {*_MODIFIERS, *same}

    def list_rules(self, note: Note) -> list[Rule]:
        """Returns the rules that the note is to have."""
        rules = []
        for kind, given in zip(RULE_KINDS, (self.require, self.forbid), strict=True):
            own = [one for one in note.rules if one.kind == kind]
            kept = [one for one in own if one not in self.remove_rules]
            rules += kept if given is None else parse_rules(kind, given, own)
            added = parse_rules(kind, (one for its_kind, one in self.add_rules if its_kind == kind), own)
            rules += [one for one in added if one not in rules]
        return rules
