"""A repository in memory, and the three things that a note can know about its past."""

from lore_ls.anchor.capture import capture_line
from lore_ls.anchor.model import Anchor, Origin
from lore_ls.anchor.stored import dump_anchor, load_anchor
from lore_ls.syntax.source import Source
from lore_ls.text.paths import Paths, is_within


class MemoryFiles:
    def __init__(self, texts, today=None):
        self._sources = {path: Source(path, text) for path, text in texts.items()}
        self._paths = Paths(list(self._sources))
        self._changed = {path for path in {*texts, *(today or ())} if today and texts.get(path) != today.get(path)}

    def paths(self):
        return self._paths

    def kind(self, path):
        return "file" if path in self._sources else "folder" if self.has_files_in(path) else None

    def has_files_in(self, path):
        return path not in self._sources and any(is_within(other, path) for other in self._sources)

    def source(self, path):
        return self._sources.get(path)

    def blob(self, path):
        return self._sources[path].blob if path in self._sources else None

    version = blob

    def changed(self):
        return self._changed


def knowledge(past, path, line):
    """The anchor and origin of a note on this line: with the old text, with its stored anchor, with Lore's keys."""
    source = past.source(path)
    holders = [other for other in past.paths() if source.line(line).strip() in past.source(other).text]
    captured = capture_line(source, line, holders)
    plain = Anchor(path, line, captured.symbol, captured.snippet)
    anchor = load_anchor(plain, dump_anchor(captured))
    return {
        "old text": (anchor, Origin(source, line, past)),
        "anchor": (anchor, Origin()),
        "snippet": (plain, Origin()),
    }
