"""The requests that show notes: hover, pulled diagnostics, inlay hints, code lenses and workspace symbols."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby

from lsprotocol import types

from lore_ls.lsp import diagnostics, edits
from lore_ls.lsp.project import Document
from lore_ls.lsp.publishing import result_id
from lore_ls.lsp.session import Session
from lore_ls.lsp.views import View, shown_line
from lore_ls.render import claims
from lore_ls.render.common import one_line, where
from lore_ls.render.hover import Card, hover
from lore_ls.workspace import reads
from lore_ls.workspace.records import Record

_LABEL_CHARACTERS = 60
# Editors ask again as the query grows.
_MAX_SYMBOLS = 200


async def hover_at(session: Session, params: types.HoverParams) -> types.Hover | None:
    document = session.projects.document(params.text_document.uri)
    if not document or not (cards := await cards_at(session, document, params.position)):
        return None
    kind = types.MarkupKind.Markdown if session.client.reads_markdown else types.MarkupKind.PlainText
    return types.Hover(types.MarkupContent(kind, hover(cards, session.client.reads_markdown)))


async def cards_at(session: Session, document: Document, position: types.Position) -> list[Card]:
    if document.is_note or position.line >= len(document.lines):
        return []
    view, usages = await document.project.view(document), await document.project.usages(document)
    index, column = edits.locate(view.lines, position, session.client.encoding)
    # The file's own notes come before the inherited ones, and the nearest folder's first.
    here = sorted(view.on_line(index), key=lambda one: (not one.record.line, -len(one.record.path)))
    cards = {
        one.record.file: Card(one.record, _uri(session, view, one.record), False, one.diff, one.candidates)
        for one in here
    }
    for usage in usages:
        if usage.line == index + 1 and usage.column <= column < usage.end_column:
            for record in usage.records:
                cards.setdefault(record.file, Card(record, _uri(session, view, record), is_elsewhere=True))
    return list(cards.values())


async def document_diagnostics(
    session: Session, params: types.DocumentDiagnosticParams
) -> types.RelatedFullDocumentDiagnosticReport | types.RelatedUnchangedDocumentDiagnosticReport:
    uri = params.text_document.uri
    document = session.projects.document(uri)
    found = await session.diagnostics_of(document) if document else session.publisher.of_closed_file(uri)
    if (result := result_id(found)) == params.previous_result_id:
        return types.RelatedUnchangedDocumentDiagnosticReport(result_id=result)
    return types.RelatedFullDocumentDiagnosticReport(items=found, result_id=result)


async def workspace_diagnostics(
    session: Session, params: types.WorkspaceDiagnosticParams
) -> types.WorkspaceDiagnosticReport:
    return await session.publisher.workspace_report(params, session.projects.documents.keys())


async def inlay_hints(session: Session, params: types.InlayHintParams) -> list[types.InlayHint]:
    document = session.projects.document(params.text_document.uri)
    if document is None or document.is_note:
        return []
    view = await document.project.view(document)
    first, last = params.range.start.line, params.range.end.line
    hinted = (one for one in diagnostics.marked(view) if first <= shown_line(one) <= last and _gets_hint(session, one))
    return [_hint(session, view, shown_line(record), label) for record, label in line_labels(view, hinted)]


async def code_lenses(session: Session, params: types.CodeLensParams) -> list[types.CodeLens]:
    document = session.projects.document(params.text_document.uri)
    if document is None or document.is_note or not session.settings.code_lens:
        return []
    view = await document.project.view(document)
    return [
        types.CodeLens(
            edits.text_range(view.lines, shown_line(record), session.client.encoding),
            types.Command(
                title=_label(record), command="lore-ls.open", arguments=[{"note": _uri(session, view, record)}]
            ),
        )
        for record in diagnostics.marked(view)
    ]


async def workspace_symbols(session: Session, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    """Each open note by its title, at its code. One that is on no file leads to the note itself."""
    symbols: dict[str, types.SymbolInformation] = {}
    for project in session.projects.active():
        for record in await project.run_indexed(partial(reads.find_by_title, query=params.query, limit=_MAX_SYMBOLS)):
            is_on_file = record.placement != "lost" and record.path != "." and not record.path.endswith("/")
            start = types.Position(shown_line(record), 0)
            uri = session.projects.spellings.uri(project.top / (record.path if is_on_file else record.file_on_disk))
            symbols[f"{uri} {project.top / record.file}"] = types.SymbolInformation(
                name=one_line(record.title),
                kind=types.SymbolKind.String,
                location=types.Location(uri, types.Range(start, start)),
                container_name=where(record),
            )
    return list(symbols.values())


def _gets_hint(session: Session, record: Record) -> bool:
    """Left to itself, a hint shows a title only where nothing else does."""
    settings = session.settings
    if settings.inlay_hints is not None:
        return settings.inlay_hints
    is_drawn = session.client.draws_diagnostics_inline and settings.severity(diagnostics.code_of(record, settings))
    return not is_drawn and not settings.code_lens


def line_labels(view: View, records: Iterable[Record]) -> Iterator[tuple[Record, str]]:
    """For each line, its most pressing note, and a label that names it and counts the others."""

    def rank(record: Record) -> tuple[int, bool, bool]:
        return shown_line(record), record.placement != "lost" and record.freshness != "changed", not view.is_own(record)

    for _, (first, *others) in groupby(sorted(records, key=rank), shown_line):
        yield first, _label(first) + (f" +{len(others)}" if others else "")


def _hint(session: Session, view: View, index: int, label: str) -> types.InlayHint:
    end = edits.position(view.lines, index, len(edits.line_at(view.lines, index)), session.client.encoding)
    return types.InlayHint(end, label, padding_left=True)


def _label(record: Record) -> str:
    states = {"lost": " (lost)", "symbol": " (line gone)"}
    state = states.get(record.placement, " (changed)" if record.freshness == "changed" else "")
    state = state or "".join(f" ({mark})" for mark in claims.marks(record)[-1:])
    return one_line(record.title, _LABEL_CHARACTERS) + state


def _uri(session: Session, view: View, record: Record) -> str:
    return session.projects.spellings.uri(view.top / record.file)
