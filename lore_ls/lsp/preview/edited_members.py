"""Cuts out the members (see `syntax.members`) that edits have changed, and tells what else those edits may reach."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from lore_ls.errors import LoreError
from lore_ls.lsp.preview.basis import Basis
from lore_ls.lsp.preview.changed_lines import ChangedLines, Region
from lore_ls.lsp.tracker import has_new_error
from lore_ls.syntax import context
from lore_ls.syntax.comments import comment_on
from lore_ls.syntax.members import Member
from lore_ls.syntax.source import Source
from lore_ls.syntax.token_edits import TokenEdit, find_token_edit
from lore_ls.text.rule import Rule

# The member that is being typed in, before and after a few edits.
_PARSED_MEMBERS = 4
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class EditedMember:
    member: Member
    start: int
    """Its first line in the new text, from 0."""
    text: str


class EditedMembers:
    def __init__(self, basis: Basis, changes: ChangedLines) -> None:
        self._basis, self._changes = basis, changes
        self._parsed = {one.member.text: one.member for one in basis.noted.values() if one.member}
        self._parse_before = lru_cache(_PARSED_MEMBERS)(self._read_before)
        self._parse_after = lru_cache(_PARSED_MEMBERS)(basis.members.read)
        self._cuts: dict[Member, EditedMember] = {}

    def forget_cuts(self) -> None:
        """To be called after each edit."""
        self._cuts.clear()

    def parse(self, edited: EditedMember) -> Source:
        return self._parse_after(edited.text, self._parse_before(edited.member))

    def cut(self, start: int, stop: int) -> EditedMember | None:
        """Returns the members that hold these old lines, and every edit that reaches into them."""
        changes = self._changes
        while member := self._basis.members.around(start, stop):
            regions = changes.within(member.start, member.stop)
            start = min([member.start, *(one.old.start for one in regions[:1])])
            stop = max([member.stop, *(one.old.stop for one in regions[-1:])])
            resized = (one for one in regions if len(one.old) != len(one.new))
            # A line that is added to a heading may be in its block.
            if member.is_heading and not all(map(changes.is_spacing, resized)):
                break
            if (start, stop) == (member.start, member.stop):
                if member not in self._cuts:
                    lines = range(changes.move(start), changes.move(stop))
                    self._cuts[member] = EditedMember(member, lines.start, member.enclose(changes.read_new(lines)))
                return self._cuts[member]
        return None

    def is_half_typed(self, edited: EditedMember | None) -> bool:
        return edited is not None and has_new_error(self.parse(edited), self._parse_before(edited.member))

    def find_rename(self, region: Region) -> TokenEdit | None:
        """Returns the edit, if all that its member has had is that a function got a name which the file lacked."""
        is_one_line = len(region.old) == len(region.new) == 1
        if not is_one_line or region.old.start + 1 not in self._basis.members.function_lines:
            return None
        if (edited := self.cut(region.old.start, region.old.stop)) is None or self.is_half_typed(edited):
            return None
        edit = find_token_edit(before := self._parse_before(edited.member), self.parse(edited))
        if not (edit and edit.renamed) or edit.new in self._basis.members.function_names:
            return None
        fields = (one.node for one in context.find_matches(before, "field"))
        return None if any(one.start_byte <= edit.span[0] < one.end_byte for one in fields) else edit

    def may_be_rename(self, member: Member) -> bool:
        """Whether the member's edits may follow the rename of a function outside it, which is no change."""
        own, functions = self._changes.within(member.start, member.stop), self._basis.members.function_names
        swapped = {pair for region in own for pair in self._list_swapped_words(region)}
        if any(new in functions and old not in functions for old, new in swapped):
            return True
        others = (region for region in self._changes.regions if swapped and region not in own)
        return any(swapped & self._list_swapped_words(region) for region in others)

    def may_reach_others(self, region: Region) -> bool:
        """Whether an edit of more than blank lines may matter to a rule, or to a note outside its member."""
        edited = self.cut(region.old.start, region.old.stop)
        if edited is None or edited.member.is_heading:
            return True
        if self.is_half_typed(edited):
            return False
        member, noted = edited.member, self._basis.noted.values()
        before, after = self._parse_before(member), self.parse(edited)
        rules = {rule for one in self._basis.view.details for rule in one.record.rules}
        if any(_list_matches(rule, before) != _list_matches(rule, after) for rule in rules):
            return True
        classes = [one for one in noted if one.is_of_class and one.covered[0] <= member.start < one.covered[1]]
        if (rename := self.find_rename(region)) and all(one.class_judge for one in classes):
            return any(one.may_depend_on(rename) for one in noted)
        if (edit := find_token_edit(before, after)) and not edit.renamed:
            after = before  # It has the same symbols and comments, which are known.
        old_names, new_names = ([one.name for one in source.outline.symbols] for source in (before, after))
        # This may be the last step of a rename.
        if any(one.mentions(name) for name in set(new_names).difference(old_names) for one in noted):
            return True
        for source, lines, start in ((before, region.old, member.start), (after, region.new, edited.start)):
            for line in (index - start + len(member.head) + 1 for index in lines):
                symbol = source.outline.symbol_at(line)
                if symbol and symbol.kind == "function" and (line != symbol.line or old_names == new_names):
                    continue
                is_code = source.line(line).split() != comment_on(source, line).split()
                # A line of a class that declares nothing may end the class, as where indentation does.
                name = symbol.name if symbol and (symbol.kind != "class" or line == symbol.line) else None
                if is_code and (not name or classes or any(one.may_read(name) for one in noted)):
                    return True
        return False

    def _read_before(self, member: Member) -> Source:
        text = member.enclose(self._changes.read_old(range(member.start, member.stop)))
        source = self._parsed.get(text) or self._basis.members.read(text)
        _ = source.tree  # The edited text's parse starts from it.
        return source

    def _list_swapped_words(self, region: Region) -> set[tuple[str, str]]:
        """Returns each word that another has replaced, with that other, unless words also came or went."""
        sides = self._changes.read_old(region.old), self._changes.read_new(region.new)
        old, new = (_WORD.findall(" ".join(lines)) for lines in sides)
        return {pair for pair in zip(old, new, strict=True) if pair[0] != pair[1]} if len(old) == len(new) else set()


def _list_matches(rule: Rule, source: Source) -> list[tuple[str, ...]]:
    from lore_ls.rules.matching import find_matches  # slow to import, and only a file under a rule needs it

    with suppress(LoreError):
        return [match.allowed_by for match in find_matches(rule, source)]
    return []
