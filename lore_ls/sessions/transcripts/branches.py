"""Notices when a conversation leaves a branch behind, in transcripts whose records each name their parent.

Parallel tool calls, hooks and compaction fork the records too. So only one shape counts as a rewind: a new prompt that
hangs where an earlier prompt hung. Each prompt's *stem* is the few records that led up to it.
"""

from dataclasses import dataclass, field

from lore_ls.sessions.transcripts.entries import Link

# How far back a rewind is noticed. Each turn adds up to 300 bytes to the bookmark.
_TURNS = 200
_STEM_RECORDS = 6
_NO_PARENT = "-"


@dataclass
class Branches:
    """What is remembered of the branch that the conversation is on. The field names are stored in bookmarks."""

    # The ref of each prompt's first event, followed by its stem.
    turns: list[list[str]] = field(default_factory=list)
    # The records since the agent last worked, which will be the stem of the next prompt.
    tip: list[str] = field(default_factory=list)
    # The parent of the first record, which lies in another transcript.
    origin: str = ""
    # Whether any record has named a parent. Without that, having none means nothing.
    is_chained: bool = False

    def add(self, link: Link, prompt: str) -> str:
        """Takes the next record, and the ref of its prompt if it is one. Returns the first prompt that it undoes."""
        if not (self.tip or self.turns or self.origin):
            self.origin = link.parent
        self.is_chained = self.is_chained or bool(link.parent)
        if prompt:
            return self._add_prompt(link, prompt)
        if link.kind == "work":
            self.tip = [link.id]
            return ""
        # A local command or a hook may come between the rewind and the new prompt.
        if link.parent and link.parent not in self.tip and (index := self._find_turn(link.parent)) is not None:
            self.turns[index] = _extend(self.turns[index], link.id, keep=2)
        else:
            self.tip = _extend(self.tip, link.id, keep=1)
        return ""

    def _add_prompt(self, link: Link, prompt: str) -> str:
        parent, stem, self.tip = link.parent or _NO_PARENT, self.tip, [link.id]
        if any(turn[0] == prompt for turn in self.turns):
            return ""
        undone = ""
        if self.is_chained and parent not in stem and (index := self._find_turn(parent)) is not None:
            undone, *stem = self.turns[index]
            del self.turns[index:]
        # Only the first prompt hangs from nothing.
        if link.parent or not self.turns:
            stem = [parent, *(one for one in stem if one != parent)]
        self.turns = [*self.turns, [prompt, *stem[: _STEM_RECORDS + 1]]][-_TURNS:]
        return undone

    def _find_turn(self, record: str) -> int | None:
        return next((index for index, turn in enumerate(self.turns) if record in turn), None)


def _extend(records: list[str], record: str, keep: int) -> list[str]:
    """Adds a record. When there are too many, those go that follow the first `keep`."""
    return [*records[:keep], *[*records[keep:], record][-_STEM_RECORDS:]]
