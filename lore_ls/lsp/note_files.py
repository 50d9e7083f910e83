"""Help inside a note's own file: completion in its frontmatter, and a link to each of its places."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from lsprotocol import types

from lore_ls.errors import LoreError
from lore_ls.lsp import edits
from lore_ls.lsp.connection import Connection
from lore_ls.lsp.diagnostics import find_path_line
from lore_ls.lsp.open_repo import OpenDocument
from lore_ls.lsp.rule_completion import complete_rule
from lore_ls.notes.model import NOTE_TYPES, STATUSES, InvalidNoteError
from lore_ls.render.common import format_place
from lore_ls.text.paths import ROOT, RepoPath, is_within, lineage, relative_to, repo_path
from lore_ls.text.rule import RULE_KINDS
from lore_ls.workspace import reads
from lore_ls.workspace.workspace import Workspace

# The keys that a person types. lore-ls writes the others.
_KEYS = {
    "path": "The file or folder that the note is about",
    "symbol": "The function or class, by its dotted name",
    "line": "The line, from 1",
    "snippet": "That line's text",
    "end_line": "The last line of a range",
    "end_snippet": "That line's text",
    "match": "A glob that starts at the folder in path, such as **/*.py",
    "exclude": "Globs that start there too, for the files to leave out",
    "also": "A list of further places, such as src/pay.py:10-14 or src/pay.py#charge",
    "type": ", ".join(NOTE_TYPES),
    "status": ", ".join(STATUSES),
    "require": "A list of what the noted code must have: code, a /regex/ or an ast-grep rule",
    "forbid": "A list of what the noted code must not have: code, a /regex/ or an ast-grep rule",
    "advisory": "true makes every finding of the note a notice",
    "author": "Who wrote it",
    "created": "YYYY-MM-DD",
}
_NOTE_KEYS = ("also", "type", "status", *RULE_KINDS, "advisory", "author", "created")
_CHOICES: Mapping[str, tuple[str, ...]] = {"type": NOTE_TYPES, "status": STATUSES, "advisory": ("true", "false")}
_ENTRY = re.compile(r"""(?P<key>\w+):(?P<gap>[ \t]*)(?P<value>['"]?(?P<text>.*?)['"]?)[ \t]*""")
# What stands before a key or an item of a list.
_LEAD = re.compile(r"[ \t]*(?P<dash>-[ \t]+)?")
_ITEM = re.compile(r"""(?P<value>['"]?(?P<text>.*?)['"]?)""")
# What stands before the path of a place in `also`.
_BEFORE_PLACE = r"""(?:\b(?:path|also):\s*|^\s*-\s+|[\[,]\s*)['"]?(?:\./)?"""
_PLAIN_YAML = re.compile(r"[\w.][\w./#-]*")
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
    owner, lead, values = _read_surroundings(lines, frontmatter, index)
    start, end, kind = lead.end(), len(line), types.CompletionItemKind.Value
    if rule_lines := _read_rule_lines(lines, frontmatter, index, column):
        if (rule := complete_rule(rule_lines)) is None:
            return None
        start, end = rule.start, column + len(re.split(r"\W", line[column:])[0])
        kind = types.CompletionItemKind.Property if rule.are_keys else kind
        gap = " " if line[:start].endswith(":") else ""
        colon = ": " if rule.are_keys and not line.startswith(":", end) else ""
        offers = [(word, gap + word + colon, about) for word, about in rule.words.items()]
    elif typed := _ENTRY.fullmatch(line, start, column):
        found = await _complete_value(document, typed["key"].lower(), typed["text"], values.get("path"))
        start, gap = typed.start("value"), "" if typed["gap"] else " "
        offers = [(value, gap + _quote_yaml(value), about) for value, about in found.items()]
    elif lead["dash"] and owner in ("also", "exclude") and (typed := _ITEM.fullmatch(line, start, column)):
        found = await _complete_value(document, owner, typed["text"], values.get("path"))
        offers = [(value, _quote_yaml(value), about) for value, about in found.items()]
    elif owner in (None, "also") and re.fullmatch(r"\w*", line[start:]):
        kind, taken = types.CompletionItemKind.Property, {*values, *(_NOTE_KEYS if owner else ())}
        offers = [(key, f"{key}: ", about) for key, about in _KEYS.items() if key not in taken]
    else:
        return None
    span = types.Range(*(edits.position(lines, index, at, encoding) for at in (start, end)))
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
    places, found = view.details[0].record.places if view.details else (), []
    for number, index, ends in _find_typed_places(view.lines, view.file.name, len(places)):
        if (place := places[number]).placement != "lost":
            span = types.Range(*(edits.position(view.lines, index, end, connection.client.encoding) for end in ends))
            target = connection.repos.uris.link(view.top / place.path, place.line)
            found.append(types.DocumentLink(span, target, tooltip=format_place(place)))
    return found


def _find_typed_places(lines: edits.Lines, file_name: str, count: int) -> Iterator[tuple[int, int, tuple[int, int]]]:
    """Yields the index of each of the saved note's `count` places, with the line and the columns of its path."""
    from lore_ls.notes.reader import parse_note_file  # slow to import, and the first hover does not need it

    index = find_path_line(lines)
    if count and index is not None and (entry := _ENTRY.fullmatch(edits.line_at(lines, index))):
        yield 0, index, entry.span("text")
    try:
        typed = parse_note_file("".join(lines).encode(errors="replace"), file_name)
    except InvalidNoteError:
        return
    # While places are being added or removed, the saved ones do not line up with the text.
    if not typed.note.also or len(typed.note.places) != count:
        return
    span = typed.frontmatter.entries["also"].lines
    index, column = span.start, 0
    for number, place in enumerate(typed.note.also, 1):
        pattern = re.compile(rf"""{_BEFORE_PLACE}({re.escape(place.path)}[^\s'",\]}}]*)""")
        for other in range(index, span.stop):
            if found := pattern.search(edits.line_at(lines, other), column if other == index else 0):
                index, column = other, found.end()
                yield number, index, found.span(1)
                break


def _read_surroundings(
    lines: edits.Lines, frontmatter: range, index: int
) -> tuple[str | None, re.Match[str], dict[str, str]]:
    """Returns the key that a line is nested under, the line's lead, and the values of the keys that go with it.

    Those are the other keys of its item in `also`, or else the note's own.
    """
    own: dict[str, str] = {}
    values, last_key, found = own, None, None
    for other in frontmatter:
        lead = _LEAD.match(line := edits.line_at(lines, other))
        assert lead
        entry = _ENTRY.fullmatch(line, lead.end())
        if entry and not lead[0]:
            values, last_key = own, entry["key"].lower()
        elif lead["dash"] and last_key == "also":
            values = {}
        if other == index:
            found = (last_key, lead, values) if lead[0] else (None, lead, own)
        elif entry and (not lead[0] or values is not own):
            values.setdefault(entry["key"].lower(), entry["text"])
    assert found
    return found


def _read_rule_lines(lines: edits.Lines, frontmatter: range, index: int, column: int) -> list[str]:
    """Returns the text from `require:` or `forbid:` up to the cursor, if the cursor is in that key's value."""
    above = [edits.line_at(lines, other) for other in range(frontmatter.start, index)]
    above.append(edits.line_at(lines, index)[:column])
    for start in reversed(range(len(above))):
        if above[start][:1].isalpha() or (start == len(above) - 1 and not above[start]):
            key, colon, _ = above[start].partition(":")
            return above[start:] if colon and key.lower() in RULE_KINDS else []
    return []


def _frontmatter_lines(lines: edits.Lines) -> range:
    """Returns the lines between the two `---`. While the second is not typed yet, all the rest."""
    filled = [index for index, line in enumerate(lines) if line.strip()]
    if not filled or not lines[filled[0]].lstrip("\ufeff").startswith("---"):
        return range(0)
    return range(filled[0] + 1, next((index for index in filled[1:] if lines[index].strip() == "---"), len(lines)))


async def _complete_value(document: OpenDocument, key: str, typed: str, path: str | None) -> Mapping[str, str | None]:
    """Returns each value that the key may take, with its description if it has one."""
    repo = document.repo
    bases = {folder.folder: folder.base for folder in repo.disk.layout.note_folders if folder.scope != "user"}
    base = bases.get(document.file.parent) or repo.roots.repo_path(document.file.parent.parent.parent)
    if base and repo.is_active:
        file, sign, name = typed.partition("#")
        if key == "also" and sign:
            symbols = await repo.run(lambda workspace: _complete_symbol(workspace, repo.top / base, file, name))
            return {f"{file}#{symbol}": about for symbol, about in symbols.items()}
        if key in ("path", "also"):
            return dict.fromkeys(await repo.run(lambda workspace: _complete_path(workspace, base, typed)))
        if key in ("match", "exclude") and (folder := repo.roots.repo_path(repo.top / base / (path or ROOT))):
            inside = await repo.run(lambda workspace: _complete_path(workspace, folder, typed))
            return dict.fromkeys(one for one in inside if one != ROOT)
        if key == "symbol" and path:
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
