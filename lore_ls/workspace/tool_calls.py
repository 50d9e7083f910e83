"""The tool call that a hook runs before or after, and the files as they were before it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from lore_ls.anchor.model import Files
from lore_ls.frozen import frozen
from lore_ls.index.snapshot import Snapshot


@frozen
class ToolCall:
    files: Sequence[Path] = ()
    action: Literal["read", "edit", "shell", "delegate"] | None = None
    has_run: bool = False
    is_bracketed: bool = False
    """Whether the last checkpoint was taken just before this tool ran, so that it caused any change since."""
    replaced: tuple[str, str] | None = None
    """The old and the new text, if it replaced one with the other."""

    @property
    def has_written(self) -> bool:
        return self.has_run and self.action != "read"


def undo_replacement(snap: Snapshot, call: ToolCall) -> Files | None:
    """Returns the files as they were before the call's replacement, if that can be found."""
    from lore_ls.disk.files import BufferedFiles  # like `Source`, slow to import
    from lore_ls.syntax.source import Source

    paths = {snap.roots.locate(file) for file in call.files}
    if not (call.has_written and call.replaced and len(paths) == 1):
        return None
    [path], (old, new) = paths, call.replaced
    source = snap.disk.source(path)
    if source is None or source.text.count(new) != 1:
        return None
    return BufferedFiles(snap.disk, {path: Source(path, source.text.replace(new, old))})
