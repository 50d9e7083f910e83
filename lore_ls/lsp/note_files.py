"""Help inside a note's own file: completion in its frontmatter, and a link to the noted code."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from lsprotocol import types

from lore_ls.errors import LoreError
from lore_ls.lsp import edits
from lore_ls.lsp.connection import Connection
from lore_ls.lsp.diagnostics import find_path_line
from lore_ls.lsp.open_repo import OpenDocument
from lore_ls.notes.model import NOTE_TYPES, STATUSES
from lore_ls.render.common import format_place
from lore_ls.text.paths import ROOT, RepoPath, is_within, lineage, relative_to, repo_path
from lore_ls.workspace import reads
from lore_ls.workspace.workspace import Workspace

# The keys that a person types. lore-ls writes the others.
_KEYS = {
    "path": "The file or folder that the note is about",
    "symbol": "The function or class, by its dotted name",
    "line": "The line, from 1",
    "snippet": "That line's text",
    "type": ", ".join(NOTE_TYPES),
    "status": ", ".join(STATUSES),
    "author": "Who wrote it",
    "created": "YYYY-MM-DD",
}
_CHOICES: Mapping[str, tuple[str, ...]] = {"type": NOTE_TYPES, "status": STATUSES}
_ENTRY = re.compile(r"""(?P<key>\w+):(?P<gap>[ \t]*)(?P<value>['"]?(?P<text>.*?)['"]?)[ \t]*""")
_PLAIN_YAML = re.compile(r"[\w.][\w./-]*")
# The client asks again as more is typed.
_MAX_ITEMS = 200


async def completions(connection: Connection, params: types.CompletionParams) -> types.CompletionList | None:
    document = connection.repos.document(params.text_document.uri)
    if document is None or not document.is_note:
        return None
    lines, encoding = document.lines, connection.client.encoding
    index, column = edits.locate(lines, params.position, encoding)
    frontmatter, line = _frontmatter_lines(lines), edits.line_at(lines, index)
    if index not in frontmatter:
        return None
    entries = (_ENTRY.fullmatch(edits.line_at(lines, other)) for other in frontmatter if other != index)
    values = {entry["key"].lower(): entry["text"] for entry in entries if entry}
    if typed := _ENTRY.fullmatch(line[:column]):
        found = await _complete_value(document, typed["key"].lower(), typed["text"], values.get("path"))
        start, gap, kind = typed.start("value"), "" if typed["gap"] else " ", types.CompletionItemKind.Value
        offers = [(value, gap + _quote_yaml(value), about) for value, about in found.items()]
    elif re.fullmatch(r"\w*", line):
        start, kind = 0, types.CompletionItemKind.Property
        offers = [(key, f"{key}: ", about) for key, about in _KEYS.items() if key not in values]
    else:
        return None
    span = types.Range(*(edits.position(lines, index, end, encoding) for end in (start, len(line))))
    opener = line[start : start + 1] if line.startswith(("'", '"'), start) else ""
    items = [
        types.CompletionItem(
            label, kind=kind, detail=about, filter_text=opener + label, text_edit=types.TextEdit(span, text)
        )
        for label, text, about in offers[:_MAX_ITEMS]
    ]
    return types.CompletionList(is_incomplete=len(offers) > _MAX_ITEMS, items=items)


async def links(connection: Connection, params: types.DocumentLinkParams) -> list[types.DocumentLink]:
    document = connection.repos.document(params.text_document.uri)
    if document is None or not document.is_note:
        return []
    view = await document.repo.view(document)
    index = find_path_line(view.lines)
    entry = None if index is None else _ENTRY.fullmatch(edits.line_at(view.lines, index))
    if index is None or entry is None or not view.details or view.details[0].record.trouble == "lost":
        return []
    record = view.details[0].record
    span = types.Range(
        *(edits.position(view.lines, index, end, connection.client.encoding) for end in entry.span("text"))
    )
    target = connection.repos.uris.uri(view.top / record.path) + (f"#L{record.line}" if record.line else "")
    return [types.DocumentLink(span, target, tooltip=format_place(record))]


def _frontmatter_lines(lines: edits.Lines) -> range:
    """Returns the lines between the two `---`. While the second is not typed yet, all the rest."""
    filled = [index for index, line in enumerate(lines) if line.strip()]
    if not filled or not lines[filled[0]].lstrip("\ufeff").startswith("---"):
        return range(0)
    return range(filled[0] + 1, next((index for index in filled[1:] if lines[index].strip() == "---"), len(lines)))


async def _complete_value(document: OpenDocument, key: str, typed: str, path: str | None) -> Mapping[str, str | None]:
    """Returns each value that the key may take, with its description if it has one."""
    repo = document.repo
    bases = {folder.folder: folder.base for folder in repo.layout.note_folders if folder.scope != "user"}
    base = bases.get(document.file.parent) or repo.roots.repo_path(document.file.parent.parent.parent)
    if key == "path" and base and repo.is_active:
        return dict.fromkeys(await repo.run(lambda workspace: _complete_path(workspace, base, typed)))
    if key == "symbol" and base and repo.is_active and path:
        return await repo.run(lambda workspace: _complete_symbol(workspace, repo.top / base, path, typed))
    return dict.fromkeys(_CHOICES.get(key, ()))


def _complete_path(workspace: Workspace, base: RepoPath, typed: str) -> list[str]:
    files = {relative_to(path, base) for path in reads.list_files(workspace) if is_within(path, base)}
    folders = {f"{folder}/" for file in files for folder in lineage(file)[1:-1]}
    found = (path for path in (ROOT, *folders, *files) if typed.removeprefix("./").casefold() in path.casefold())
    return sorted(found, key=lambda path: (not path.startswith(typed), path.rstrip("/").count("/"), path))


def _complete_symbol(workspace: Workspace, base: Path, path: str, typed: str) -> dict[str, str | None]:
    try:
        found = reads.list_symbols(workspace, base / repo_path(path))
    except LoreError:
        return {}  # the note's diagnostic says what is wrong with its path
    return {name: f"line {line}" for name, line in found if typed.casefold() in name.casefold()}


def _quote_yaml(value: str) -> str:
    return value if _PLAIN_YAML.fullmatch(value) else json.dumps(value, ensure_ascii=False)
