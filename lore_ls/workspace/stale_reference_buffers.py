"""Finds the stale references in an editor's text of an instruction file."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from lore_ls import settings
from lore_ls.disk.files import BufferedFiles, DiskFiles, SourceCache
from lore_ls.disk.listing import Listing
from lore_ls.disk.roots import real_path
from lore_ls.git.commands import Git
from lore_ls.index.snapshot import Snapshot
from lore_ls.instructions.documents import Document, Reference, read_document
from lore_ls.instructions.excuses import is_excused
from lore_ls.instructions.files import find_instruction_files
from lore_ls.instructions.names import is_instruction_file
from lore_ls.instructions.stale import find_stale
from lore_ls.syntax.source import Source
from lore_ls.text.paths import ROOT
from lore_ls.workspace.check_records import Finding
from lore_ls.workspace.stale_references import to_finding
from lore_ls.workspace.workspace import Workspace, operation


@dataclass(frozen=True)
class BufferCheck:
    findings: tuple[Finding, ...] = ()
    key: object = None
    """What they depend on: the names in the text, the history and the files that differ from it."""
    lines: frozenset[str] = frozenset()
    """Those of the text that was judged."""

    def carry_over(self, text: str) -> list[Finding]:
        """Returns the findings that a later text still has, where they stand in it. It asks git nothing."""
        document, carried = read_document(ROOT, text), {}
        today = {line.strip() for line in document.lines}
        for reference in _list_meant(document):
            line = document.lines[reference.line - 1]
            for one in self.findings:
                is_edited = one.code not in today and line.strip() not in self.lines
                if (one.code == line.strip() or is_edited) and (span := _find_name(line, reference, one.pattern or "")):
                    moved = replace(one, line=reference.line, column=span[0], end_column=span[1])
                    carried[reference.line, span] = moved
        return list(carried.values())


def check_buffer(workspace: Workspace, file: Path, text: str, earlier: BufferCheck | None = None) -> BufferCheck:
    """May take seconds, and holds no lock meanwhile. Nothing fails here, so it is on unless `check.docs` says no."""
    roots = workspace.roots
    path, setting = roots.repo_path(real_path(file)), settings.resolve(settings.CHECK_DOCS, roots.root, roots.top)
    if roots.checkout is None or path is None or not (setting.value or setting.source == "default"):
        return BufferCheck()
    listing = _take_listing(workspace)
    disk = DiskFiles(roots.top, lambda: listing.files, SourceCache(), listing.encoding)
    if is_instruction_file(path):
        document: Document | None = read_document(path, text)
    else:
        document = find_instruction_files(roots.top, BufferedFiles(disk, {path: Source(path, text)})).get(path)
    if document is None:
        return BufferCheck()
    with closing(Git(roots.top, roots.checkout)) as git:
        changed = [*git.changed_since(git.head), *git.untracked] if git.head else []
        names = sorted((one.kind, one.name) for one in _list_meant(document))
        key = names, listing.history_key, {one: disk.version(one) for one in changed if one != path}
        if earlier and earlier.key == key:
            return earlier
        stale = find_stale(git, roots.checkout, disk, [document]).stale
        findings = tuple(to_finding(roots, one, document.lines) for one in stale)
        return BufferCheck(findings, None if git.has_failed else key, frozenset(map(str.strip, document.lines)))


@operation
def _take_listing(snap: Snapshot) -> Listing:
    len(snap.listing.files)  # loads them from the cache, which needs the lock
    return snap.listing


def _list_meant(document: Document) -> Iterator[Reference]:
    for paragraph in document.paragraphs:
        yield from (one for one in paragraph.references if not is_excused(document, paragraph, one))


def _find_name(line: str, reference: Reference, name: str) -> tuple[int, int] | None:
    """Returns the columns of the name, if it is the reference or one part of a dotted symbol."""
    written = line[reference.column : reference.end_column]
    if name not in written:
        return None
    parts = written.translate(str.maketrans(":#->", "....")) if reference.kind == "symbol" else None
    start = 0 if written == name else f".{parts}.".find(f".{name}.") if parts else -1
    return (reference.column + start, reference.column + start + len(name)) if start >= 0 else None
