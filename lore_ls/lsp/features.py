"""The requests that show notes: hover, pulled diagnostics, inlay hints, code lenses and workspace symbols."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

from lsprotocol import types

from lore_ls.lsp import diagnostics, edits
from lore_ls.lsp.connection import Connection
from lore_ls.lsp.notebooks import Cell
from lore_ls.lsp.open_repo import OpenDocument
from lore_ls.lsp.views import View, is_in_file, other_places, shown_line
from lore_ls.render import claims
from lore_ls.render.common import flatten, format_place
from lore_ls.render.hover import Card, format_hover
from lore_ls.workspace import reads
from lore_ls.workspace.records import Record, describe_change

_LABEL_CHARACTERS = 60
_TROUBLE_LABELS = {"lost": "lost", "line-gone": "line gone", "changed": "changed"}
# Editors ask again as the query grows.
_MAX_SYMBOLS = 200


async def hover_at(connection: Connection, params: types.HoverParams) -> types.Hover | None:
    if not (cards := await cards_at(connection, params.text_document.uri, params.position)):
        return None
    kind = types.MarkupKind.Markdown if connection.client.reads_markdown else types.MarkupKind.PlainText
    return types.Hover(types.MarkupContent(kind, format_hover(cards, connection.client.reads_markdown)))


async def cards_at(connection: Connection, uri: str, position: types.Position) -> list[Card]:
    """Returns the notes on the line, those whose rules it breaks, and those on the symbol that is used there."""
    document, cell = connection.repos.document(uri), connection.repos.cells.get(uri)
    if document is None or document.is_note or position.line >= len(cell.rows if cell else document.lines):
        return []
    of_file = cell and cell.shows(0) and not position.line
    position = cell.to_file(position, connection.client.encoding) if cell else position
    call_sites = await document.repo.current_call_sites(document, position.line)
    view = await document.repo.current_view(document, None if of_file else position.line)
    index, column = edits.locate(view.lines, position, connection.client.encoding)
    # The file's own notes come before the inherited ones, and the nearest folder's first.
    here = view.on_lines(index, index) + (view.on_lines(0, 0) if of_file else [])
    here.sort(key=lambda one: (not one.record.line, -len(one.record.path)))
    cards: dict[str, Card] = {}
    for one in here:
        # Where two places of a note overlap, the one with something to explain is shown.
        if one.record.file not in cards or one.record.here.trouble:
            card = build_card(connection, view.top, one.record)
            cards[one.record.file] = replace(
                card, diff=one.diff, candidates=one.candidates, change=describe_change(one)
            )
    for violation in view.violations_on(index, index):
        card = cards.get(violation.record.file) or build_card(connection, view.top, violation.record)
        if violation.state != "allowed" and violation.message not in card.violations:
            card = replace(card, violations=(*card.violations, violation.message))
        cards[violation.record.file] = card
    for site in call_sites:
        if site.line == index + 1 and site.column <= column < site.end_column:
            for record in site.records:
                card = build_card(connection, view.top, record)
                cards.setdefault(record.file, replace(card, is_elsewhere=True))
    return list(cards.values())


async def document_diagnostics(
    connection: Connection, params: types.DocumentDiagnosticParams
) -> types.RelatedFullDocumentDiagnosticReport | types.RelatedUnchangedDocumentDiagnosticReport:
    uri = params.text_document.uri
    document = connection.repos.document(uri)
    # A client that cannot be asked to pull again keeps this answer.
    is_final = types.WORKSPACE_DIAGNOSTIC_REFRESH not in connection.client.refreshes
    if document:
        view = await document.repo.current_view(document, None, is_final)
        found, is_preview = await connection.diagnostics_in(document, view), view.is_preview
    else:
        found, is_preview = connection.publisher.of_closed_file(uri), False
    if cell := connection.repos.cells.get(uri):
        connection.publisher.stop_pushing(connection.client, cell)
        found = diagnostics.in_cell(cell, found, connection.client.encoding)
    if document and is_preview:
        connection.publisher.record_preview((cell or document).uri, found)
    elif document:
        connection.publisher.record_exact((cell or document).uri, found)
    if (result := connection.publisher.record_pull(uri, found)) == params.previous_result_id:
        return types.RelatedUnchangedDocumentDiagnosticReport(result_id=result)
    return types.RelatedFullDocumentDiagnosticReport(items=found, result_id=result)


async def workspace_diagnostics(
    connection: Connection, params: types.WorkspaceDiagnosticParams
) -> types.WorkspaceDiagnosticReport:
    return await connection.publisher.workspace_report(params, connection.repos.is_open)


async def inlay_hints(connection: Connection, params: types.InlayHintParams) -> list[types.InlayHint]:
    document = connection.repos.document(params.text_document.uri)
    if document is None or document.is_note:
        return []
    view = await document.repo.current_view(document)
    cell, hints = connection.repos.cells.get(params.text_document.uri), []
    hinted = (one for one in _give_marks(connection, cell or document, view) if _needs_hint(connection, one))
    for record, label in line_labels(view, hinted):
        lines, index = _find_mark(view, cell, record)
        if params.range.start.line <= index <= params.range.end.line:
            end = edits.position(lines, index, len(edits.line_at(lines, index)), connection.client.encoding)
            hints.append(types.InlayHint(end, label, padding_left=True))
    return hints


async def code_lenses(connection: Connection, params: types.CodeLensParams) -> list[types.CodeLens]:
    document = connection.repos.document(params.text_document.uri)
    if document is None or document.is_note or not connection.settings.code_lens:
        return []
    view, cell = await document.repo.current_view(document), connection.repos.cells.get(params.text_document.uri)
    return [
        types.CodeLens(
            edits.text_range(*_find_mark(view, cell, record), connection.client.encoding),
            types.Command(
                title=_format_label(record),
                command="lore-ls.open",
                arguments=[{"note": _note_uri(connection, view, record)}],
            ),
        )
        for record in _give_marks(connection, cell or document, view)
    ]


async def workspace_symbols(
    connection: Connection, params: types.WorkspaceSymbolParams
) -> list[types.SymbolInformation]:
    """Lists the open notes whose title matches, at each of their places. One on no file leads to the note itself."""
    symbols: dict[str, types.SymbolInformation] = {}
    for repo in connection.repos.active():
        for record in await repo.run_indexed(partial(reads.find_by_title, query=params.query, limit=_MAX_SYMBOLS)):
            for place in list(filter(is_in_file, record.places)) or [record.here]:
                start = types.Position(shown_line(place), 0)
                uri = connection.repos.uris.uri(repo.top / (place.path if is_in_file(place) else record.file_on_disk))
                symbols[f"{uri} {start.line} {repo.top / record.file}"] = types.SymbolInformation(
                    name=flatten(record.title),
                    kind=types.SymbolKind.String,
                    location=types.Location(uri, types.Range(start, start)),
                    container_name=format_place(place),
                )
    return list(symbols.values())


def line_labels(view: View, records: Iterable[Record]) -> Iterator[tuple[Record, str]]:
    """Yields for each line its most pressing note, and a label that names it and counts the others."""

    def rank(record: Record) -> tuple[int, bool, bool]:
        return shown_line(record), not record.alarm, not view.is_own(record)

    for _, (first, *others) in groupby(sorted(records, key=rank), shown_line):
        yield first, _format_label(first) + (f" +{len(others)}" if others else "")


def build_card(connection: Connection, top: Path, record: Record) -> Card:
    others = [
        (one, connection.repos.uris.link(top / one.path, one.line) if is_in_file(one) else None)
        for one in other_places(record)
    ]
    return Card(record, connection.repos.uris.uri(top / record.file), others=others)


def _needs_hint(connection: Connection, record: Record) -> bool:
    """Whether to show the title as an inlay hint. By default that is only where nothing else shows it."""
    settings = connection.settings
    if settings.inlay_hints is not None:
        return settings.inlay_hints
    severity = diagnostics.choose_severity(record, diagnostics.code_of(record, settings), settings)
    is_drawn = connection.client.draws_diagnostics_inline and severity
    return not is_drawn and not settings.code_lens


def _give_marks(connection: Connection, shown: OpenDocument | Cell, view: View) -> list[Record]:
    """Returns the notes that have a mark in the document or cell, and records that the client has them."""
    marked = diagnostics.marked_records(view)
    connection.publisher.record_marks(shown.uri, marked)
    return [one for one in marked if not isinstance(shown, Cell) or shown.shows(shown_line(one))]


def _find_mark(view: View, cell: Cell | None, record: Record) -> tuple[edits.Lines, int]:
    """Returns the text that the editor shows, and the line in it, from 0, that has the note's mark."""
    return (cell.lines, cell.find_line(record.line) - 1) if cell else (view.lines, shown_line(record))


def _format_label(record: Record) -> str:
    states = [_TROUBLE_LABELS[record.trouble]] if record.trouble else claims.list_marks(record)[-1:]
    return flatten(record.title, _LABEL_CHARACTERS) + "".join(f" ({state})" for state in states)


def _note_uri(connection: Connection, view: View, record: Record) -> str:
    return connection.repos.uris.uri(view.top / record.file)
