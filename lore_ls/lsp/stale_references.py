"""Shows the stale references of an open instruction file, and offers their new names.

Judging them reads history, so it is done on a thread of its own, after a pause in the typing or a change on disk. Until
then the last findings are carried over to the text as it is.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from lsprotocol import types

from lore_ls.instructions.names import ENDINGS
from lore_ls.lsp.diagnostics import SOURCE
from lore_ls.lsp.edits import Lines, source_position
from lore_ls.lsp.open_repo import OpenDocument
from lore_ls.render.common import flatten
from lore_ls.text.lines import Encoding
from lore_ls.workspace.check_records import Finding

if TYPE_CHECKING:
    from lore_ls.workspace.stale_reference_buffers import BufferCheck

_CODE = "reference"


@dataclass
class _State:
    check: "BufferCheck | None" = None
    is_running: bool = False
    is_due: bool = False


class StaleReferences:
    def __init__(self, on_change: Callable[[OpenDocument], None]) -> None:
        self._on_change = on_change
        self._states: WeakKeyDictionary[OpenDocument, _State] = WeakKeyDictionary()
        self._thread = ThreadPoolExecutor(1)

    async def judge(self, document: OpenDocument) -> None:
        """Brings the findings up to date. Calls that come meanwhile make one more round."""
        if document.is_note or not document.repo.is_active or not document.file.name.endswith(ENDINGS):
            return
        state = self._states.setdefault(document, _State())
        state.is_due = True
        if state.is_running:
            return
        state.is_running = True
        try:
            while state.is_due and document in document.repo.documents:
                state.is_due, before = False, state.check.findings if state.check else ()
                state.check = await self._run(document, state.check)
                if state.check.findings != before:
                    self._on_change(document)
        finally:
            state.is_running = False

    async def diagnostics(self, document: OpenDocument, encoding: Encoding) -> list[types.Diagnostic]:
        lines = document.lines
        return [_to_diagnostic(one, lines, encoding) for one in await self._find(document)]

    async def fixes(
        self,
        document: OpenDocument,
        params: types.CodeActionParams,
        encoding: Encoding,
        build_edit: Callable[[OpenDocument, types.TextEdit], types.WorkspaceEdit],
    ) -> list[types.CodeAction]:
        """Offers the new name of each stale reference on the selected lines."""
        lines, actions = document.lines, []
        for one in await self._find(document):
            shown = _to_diagnostic(one, lines, encoding)
            is_selected = params.range.start.line <= shown.range.start.line <= params.range.end.line
            if one.replacement and is_selected and document.lines is lines:
                title = flatten(f"Change “{one.pattern}” to “{one.replacement}”", 300)
                edit = build_edit(document, types.TextEdit(shown.range, one.replacement))
                actions.append(types.CodeAction(title, types.CodeActionKind.QuickFix, [shown], True, edit=edit))
        return actions

    async def _run(self, document: OpenDocument, earlier: "BufferCheck | None") -> "BufferCheck":
        workspace, text = await document.repo.run(lambda workspace: workspace), "".join(document.lines)

        def check() -> "BufferCheck":
            from lore_ls.workspace.stale_reference_buffers import check_buffer  # slow, and only Markdown needs it

            return check_buffer(workspace, document.file, text, earlier)

        return await asyncio.wrap_future(self._thread.submit(check))

    async def _find(self, document: OpenDocument) -> list[Finding]:
        check = state.check if (state := self._states.get(document)) else None
        return await asyncio.to_thread(check.carry_over, "".join(document.lines)) if check and check.findings else []


def _to_diagnostic(finding: Finding, lines: Lines, encoding: Encoding) -> types.Diagnostic:
    ends = (source_position(lines, finding.line or 1, at or 0, encoding) for at in (finding.column, finding.end_column))
    message = flatten(finding.message[:1].upper() + finding.message[1:], 1000)
    return types.Diagnostic(types.Range(*ends), message, types.DiagnosticSeverity.Warning, code=_CODE, source=SOURCE)
