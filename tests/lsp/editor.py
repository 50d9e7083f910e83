"""An editor for tests: pytest-lsp's client on a real server, with documents that it edits by their text."""

import asyncio
import contextlib
import inspect
import os
import re
from pathlib import Path

from lsprotocol import types
from lsprotocol.converters import get_converter
from pygls.uris import to_fs_path
from pytest_lsp import ClientServerConfig

from lore_ls.actor import PERSON
from lore_ls.workspace import writes
from lore_ls.workspace.workspace import Workspace
from tests.forking.command import command_line
from tests.scratch import dedent

PAY = dedent("""
    import gateway


    def charge(amount):
        for attempt in range(3):
            receipt = gateway.send(amount, attempt)
        return receipt


    def refund(receipt):
        if receipt is None:
            return None
        gateway.cancel(receipt.number)
        return None
    """)

CAPABILITIES = {
    "textDocument": {
        "publishDiagnostics": {},
        "hover": {"contentFormat": ["markdown"]},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
        "documentLink": {"tooltipSupport": True},
    },
    "window": {"showDocument": {"support": True}},
    "workspace": {"applyEdit": True, "configuration": True, "workspaceEdit": {"documentChanges": True}},
}
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_BREAK = re.compile(r"\r\n|\r|\n")


async def until(probe, expected):
    """Waits for `probe()` to give `expected`. The limit only keeps a failing test from hanging."""
    for _ in range(1000):
        found = await found if inspect.isawaitable(found := probe()) else found
        if found == expected:
            return
        await asyncio.sleep(0.02)
    assert found == expected, found


def note(repo, path, text=None, title="Keep it", body="Because.", type="warning", scope="team", last=None, **rules):
    """Writes a note on the line that holds `text`, or from there to `last`. Returns its file."""
    workspace = Workspace.open(repo.root, PERSON)
    try:
        line = repo.line_of(path, text) if isinstance(text, str) else text
        target = workspace.place(repo.root / path, line, end_line=last and repo.line_of(path, last))
        new = writes.NewNote(title, body, type, scope, **rules)
        return workspace.root / writes.write(workspace, target, new).record.file
    finally:
        workspace.close()


@contextlib.asynccontextmanager
async def editor_with(capabilities=CAPABILITIES, env=None, settings=None, **params):
    environment = env or dict(os.environ)
    client = await ClientServerConfig(command_line(["serve"], environment), server_env=environment).start()
    editor = Editor(client)
    client.set_configuration(settings, section="lore")
    try:
        start = get_converter().structure({"capabilities": capabilities, **params}, types.InitializeParams)
        editor.offered = (await client.initialize_session(start)).capabilities
        yield editor
    finally:
        await asyncio.wait_for(client.shutdown_session(), 20)
        await client.stop()


class Editor:
    def __init__(self, client):
        self.client, self.offered, self.buffers = client, None, {}
        self.applies_edits = True
        self.heard = []
        """The refresh requests and custom notifications that came, by method."""
        self.published = []
        # lsprotocol takes every code action that has a command for a bare command.
        converter = client.protocol._converter
        converter.register_structure_hook(
            types.Command | types.CodeAction,
            lambda data, _: converter.structure(
                data, types.Command if isinstance(data.get("command"), str) else types.CodeAction
            ),
        )
        client.feature(types.WORKSPACE_APPLY_EDIT)(lambda params: self._apply(params.edit))
        for method in (types.WORKSPACE_INLAY_HINT_REFRESH, types.WORKSPACE_CODE_LENS_REFRESH, "lore-ls/notesChanged"):
            client.feature(method)(lambda _, method=method: self.heard.append(method))
        features, method = client.protocol.fm.features, types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS
        keep = features[method]
        features[method] = lambda params: (self.published.append(params), keep(params))

    def open(self, file, text=None, uri=None):
        text = Path(file).read_bytes().decode() if text is None else text
        buffer = self.buffers[uri or file.as_uri()] = Buffer(self, file, uri or file.as_uri(), text)
        item = types.TextDocumentItem(buffer.uri, "any", buffer.version, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return buffer

    def diagnostics(self, file):
        """The last that were pushed, as (line from 1, severity, message)."""
        found = self.client.diagnostics.get(file if isinstance(file, str) else file.as_uri(), ())
        return [(one.range.start.line + 1, types.DiagnosticSeverity(one.severity).name, one.message) for one in found]

    def messages(self):
        return [message.message for message in self.client.messages]

    async def command(self, verb, **arguments):
        return await self.client.workspace_execute_command_async(
            types.ExecuteCommandParams(f"lore-ls.{verb}", [arguments])
        )

    def _apply(self, edit):
        for change in edit.document_changes if self.applies_edits else ():
            if isinstance(change, types.RenameFile):
                buffer = self.buffers[change.old_uri]
                moved = buffer.file.replace(to_fs_path(change.new_uri))
                buffer.close()
                self.open(moved, buffer.text)
                continue
            buffer = self.buffers[change.text_document.uri]
            assert change.text_document.version == buffer.version
            for one in change.edits:
                buffer.splice(buffer.offset(one.range.start), buffer.offset(one.range.end), one.new_text)
        return types.ApplyWorkspaceEditResult(self.applies_edits)


class Buffer:
    def __init__(self, editor, file, uri, text):
        self.editor, self.client, self.file, self.uri, self.text, self.version = (
            editor,
            editor.client,
            file,
            uri,
            text,
            1,
        )
        self.id = types.TextDocumentIdentifier(uri)

    def position(self, offset):
        codec, width = _CODECS[self.editor.offered.position_encoding]
        *above, start = _BREAK.split(self.text[:offset])
        return types.Position(len(above), len(start.encode(codec)) // width)

    def offset(self, position):
        return next(offset for offset in range(len(self.text) + 1) if self.position(offset) == position)

    def at(self, text):
        return self.position(self.text.index(text))

    def line_of(self, text):
        return self.at(text).line + 1

    def splice(self, start, end, new):
        span = types.Range(self.position(start), self.position(end))
        self._send(self.text[:start] + new + self.text[end:], types.TextDocumentContentChangePartial(span, new))

    def replace(self, old, new):
        self.splice(self.text.index(old), self.text.index(old) + len(old), new)

    def insert(self, new, before):
        self.splice(self.text.index(before), self.text.index(before), new)

    def set(self, text):
        self._send(text, types.TextDocumentContentChangeWholeDocument(text))

    def save(self, reason=types.TextDocumentSaveReason.Manual):
        self.client.text_document_will_save(types.WillSaveTextDocumentParams(self.id, reason))
        self.file.write_bytes(self.text.encode())
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.id, self.text))

    def close(self):
        del self.editor.buffers[self.uri]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id))

    def diagnostics(self):
        return self.editor.diagnostics(self.uri)

    def marked(self, code="broken"):
        """The text under each diagnostic with this code, and its severity. They may be for an earlier text."""
        found = [one for one in self.client.diagnostics.get(self.uri, ()) if one.code == code]
        offsets = {str(self.position(offset)): offset for offset in range(len(self.text) + 1)} if found else {}
        spans = (slice(offsets.get(str(one.range.start)), offsets.get(str(one.range.end))) for one in found)
        return [
            (self.text[span], types.DiagnosticSeverity(one.severity).name)
            for span, one in zip(spans, found, strict=True)
        ]

    async def hover(self, text):
        found = await self.client.text_document_hover_async(types.HoverParams(self.id, self.at(text)))
        return found.contents.value if found else ""

    async def hints(self):
        """By line, from 1."""
        whole = types.Range(types.Position(0, 0), self.position(len(self.text)))
        found = await self.client.text_document_inlay_hint_async(types.InlayHintParams(self.id, whole))
        return {hint.position.line + 1: hint.label for hint in found}

    async def actions(self, text, to=None, **context):
        """Those at `text`, or on the selection from there up to the text `to`."""
        span = types.Range(self.at(text), self.at(to or text))
        params = types.CodeActionParams(self.id, span, types.CodeActionContext([], **context))
        return {action.title: action for action in await self.client.text_document_code_action_async(params)}

    async def act(self, text, title, to=None):
        offered = await self.actions(text, to)
        [action] = [action for name, action in offered.items() if name.startswith(title)]
        if (command := action.command) is None:
            return self.editor._apply(action.edit)
        return await self.client.workspace_execute_command_async(
            types.ExecuteCommandParams(command.command, command.arguments)
        )

    def _send(self, text, change):
        self.text, self.version = text, self.version + 1
        identifier = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(identifier, [change]))
