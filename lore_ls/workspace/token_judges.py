"""Judges a fresh note after the edit of one token (see `syntax.token_edits`), from what was read of the code before.

The cost does not grow with the noted code. Where the edit alone does not settle the verdict, there is none.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lore_ls.anchor.freshness import find_noted_class
from lore_ls.anchor.meaning import Rigidity
from lore_ls.anchor.model import Baseline, Freshness
from lore_ls.index.diffs import Explanation
from lore_ls.index.explanation import ExplainedLines, read_explained_lines
from lore_ls.syntax.source import Source
from lore_ls.syntax.token_edits import TokenEdit, find_token_edit, has_word


class MemberVerdict(NamedTuple):
    freshness: Freshness
    symbol: str | None
    change: Explanation


@dataclass(frozen=True)
class TokenJudge:
    """For a note on a line of a member. Its fingerprint is of tokens or of a comment's words."""

    old: Baseline
    """The member, in which the note is exactly as it is stored."""
    lines: tuple[int, int]
    """The first and last line of the noted code."""
    is_on_comment: bool
    rigidity: Rigidity | None
    explained: ExplainedLines

    def judge(self, member: Source, line: int, text: str) -> MemberVerdict | None:
        """`text` is the note's title and body."""
        if line != self.old.line or (edit := find_token_edit(self.old.source, member)) is None:
            return None
        if (freshness := self._judge_edit(edit, text)) is None:
            return None
        symbol, change = self.old.source.outline.symbol_at(line), Explanation()
        if freshness == "changed":
            change = self.explained.explain(text, {edit.line: (edit, member.line(edit.line))})
        return MemberVerdict(freshness, edit.qualify(symbol) if symbol else None, change)

    def _judge_edit(self, edit: TokenEdit, text: str) -> Freshness | None:
        if not self.lines[0] <= edit.line <= self.lines[1] or (edit.is_comment and not self.is_on_comment):
            return "fresh"
        if self.rigidity is None or edit.old.casefold() == edit.new.casefold():
            return None
        if edit.renamed:
            is_unused = not has_word(self.old.source.text, edit.new)
            return self.rigidity.judge_rename(edit.span, edit.old, edit.new, text) if is_unused else None
        return "changed" if self.rigidity.holds_for(edit.span) and not self.old.source.outline.find(edit.new) else None


@dataclass(frozen=True)
class ClassJudge:
    """For a note on a long class or namespace, whose fingerprint has the names of its members."""

    text: str
    """The note's title and body."""
    functions: Mapping[int, Sequence[str]]
    """The names of its own functions, by their line in the file."""
    explained: ExplainedLines

    def explain(self, renames: Mapping[int, tuple[TokenEdit, str]]) -> Explanation | None:
        """Takes functions that got a name which the file lacked, by line, each with that line's new text."""
        own = {line: one for line, one in renames.items() if one[0].old in self.functions.get(line, ())}
        return self.explained.explain(self.text, own) if own else None


def make_class_judge(source: Source, line: int, text: str) -> ClassJudge | None:
    if (owner := find_noted_class(source, line)) is None:
        return None
    functions: dict[int, list[str]] = {}
    for one in source.outline.symbols:
        if one.parent is owner and one.kind == "function":
            functions.setdefault(one.line, []).append(one.name)
    return ClassJudge(text, functions, read_explained_lines(source, line))
