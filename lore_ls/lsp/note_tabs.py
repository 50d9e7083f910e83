"""Remembers what the text in a note's tab started from, and what others have done to its file since."""

from dataclasses import dataclass
from pathlib import Path

from lore_ls.errors import LoreError
from lore_ls.lsp.edits import Lines
from lore_ls.notes.layout import read_layout
from lore_ls.notes.store import read_file
from lore_ls.text.lines import normalize_newlines


@dataclass
class Draft:
    """A draft that this server made."""

    text: str
    was_opened: bool = False


class NoteTab:
    def __init__(self, file: Path, lines: Lines) -> None:
        saved = read_text(file)
        self._file, self._was_saved = file, saved is not None
        twin = file.parent.with_name("notes" if file.parent.name == "local" else "local") / file.name
        self.likely_homes = set() if twin.exists() else {twin}
        """Where the note has gone before, or would if it were shared or unshared. A save may come too soon after a
        move for the file to be seen missing, and the same note in any other file is then a copy, to be left alone."""
        self.base = to_text(lines) if saved is None else saved
        """The version of the file that the tab's text comes from."""
        self.origin = self.base
        """The text when the tab was opened or last saved. Unlike `base`, it rests on no guess about reloads."""
        self._later: list[str] = []
        """The versions seen since. The last may be the tab's own: a client writes before it says that it saved."""
        self.is_gone = False
        self.moved_to: Path | None = None
        self.copies: set[Path] = set()
        """The files that held the same note while this one was in place. Vim takes a file away while it saves."""
        self.is_following = False
        """Whether the editor is being asked to rename the tab. The file at the old path is then only a copy."""
        self.is_autosaved = False
        self.announced: object = None
        """The last move or rewrite that the editor was told of."""

    def look(self, lines: Lines) -> None:
        """Reads the file again."""
        if self.is_following:
            return
        saved = read_text(self._file)
        if saved is None:
            self.is_gone = self._was_saved and not self._file.exists()
            return
        self._was_saved = True
        if _is_half_written(saved, to_text(lines)):
            return
        if self.is_gone and saved == to_text(lines) and (self.moved_to is None or self.moved_to.exists()):
            return  # the tab has written it, and `saved` follows
        self.is_gone, self.moved_to = False, None
        if saved != (self._later or [self.base])[-1]:
            self._later.append(saved)

    def notice_early_move(self, other: Path) -> bool:
        """Records and returns whether the note had moved to `other` before the tab's own file was first read.

        `other` must have the text that the tab opened with. Any difference may be unsaved, and a merge would drop it.
        """
        if self._was_saved or other in self.copies or read_text(other) != self.origin:
            return False
        self._was_saved = True
        return True

    def notice_reload(self, lines: Lines) -> None:
        """Takes the text before an edit. If that is a later version, the tab was reloaded and starts from it.

        The text after an edit proves nothing: it may be on disk already because the tab was saved.
        """
        if (text := to_text(lines)) in self._later:
            self.rebase(text)

    def rebase(self, text: str) -> None:
        self.base = text
        self._later = self._later[self._later.index(text) + 1 :] if text in self._later else []

    def find_rewrite(self, typed: str) -> str | None:
        """Returns the latest version that someone else wrote, if the tab does not have it yet."""
        return next((one for one in reversed(self._later) if one != typed and not _is_half_written(one, typed)), None)

    def is_dirty(self, typed: str) -> bool:
        return typed != self.base and typed not in self._later

    def keep_rewrite(self, theirs: str) -> None:
        """Remembers a version that a save has overwritten, and that could not be merged into it yet."""
        self._later.insert(0, theirs)

    def saved(self, text: str) -> None:
        self.base, self.origin, self._later, self._was_saved = text, text, [], True


def _is_half_written(saved: str, typed: str) -> bool:
    """Editors empty a file and then write it. Merged as a rewrite, what is read between would delete the note."""
    return saved != typed and (not saved.strip() or typed.startswith(saved))


def to_text(lines: Lines) -> str:
    return normalize_newlines("".join(lines).removeprefix("\ufeff"))


def read_text(file: Path) -> str | None:
    try:
        return "\n".join(read_layout(read_file(file, Path(file.anchor))).lines)
    except LoreError:
        return None
