"""How this repository's source files become text, for a front end that holds another reading of one."""

from pathlib import Path

from lore_ls.disk.decoding import read_encoding
from lore_ls.index.snapshot import Snapshot
from lore_ls.text.encoding import decode_source
from lore_ls.workspace.workspace import Workspace, operation


def decode(workspace: Workspace, data: bytes) -> str | None:
    """Returns a source file's text, or None for a binary file."""
    return decode_source(data, read_encoding(workspace.roots.top))


@operation
def explain_misreading(snap: Snapshot, file: Path) -> str | None:
    """Says why the file's text may be garbled, and names the setting. For an open file, the editor's text tells."""
    path = snap.roots.locate(file)
    return snap.disk.explain_misreading(path, snap.buffers[path].source.text if path in snap.buffers else None)
