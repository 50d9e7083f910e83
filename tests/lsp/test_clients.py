"""What differs from one client to another: pull or push, settings, and what it cannot do."""

import asyncio

import pytest
from lsprotocol import types

from lore_ls.lsp.client import read_client_features
from tests.lsp.editor import CAPABILITIES, PAY, editor_with, note, until

PULLING = {
    "textDocument": {"publishDiagnostics": {}, "diagnostic": {}},
    "workspace": {name: {"refreshSupport": True} for name in ("diagnostics", "inlayHint", "codeLens")},
}


async def test_a_pulling_client_is_told_to_pull_and_gets_no_push(repo, pay):
    async with editor_with(PULLING, rootUri=repo.root.as_uri()) as editor:
        client, buffer = editor.client, editor.open(pay)

        def pull(previous=None):
            params = types.DocumentDiagnosticParams(buffer.id, previous_result_id=previous)
            return client.text_document_diagnostic_async(params)

        def pull_all(*known):
            previous = [types.PreviousResultId(report.uri, report.result_id) for report in known]
            return client.workspace_diagnostic_async(types.WorkspaceDiagnosticParams(previous, partial_result_token=1))

        assert not (await pull()).items
        note(repo, "pay.py", "for attempt")
        await until(lambda: set(editor.heard), {"workspace/inlayHint/refresh", "workspace/codeLens/refresh"})
        assert client.diagnostic_refresh_count
        report = await pull()
        assert [one.message for one in report.items] == ["Keep it"]
        assert (await pull(report.result_id)).kind == "unchanged"

        waiting = asyncio.ensure_future(pull_all())
        broken = repo.write(".lore/notes/broken.md", "---\n")
        [invalid] = (await asyncio.wait_for(waiting, 20)).items
        assert (invalid.uri, invalid.items[0].code) == (broken.as_uri(), "invalid")
        broken.unlink()
        [cleared] = (await asyncio.wait_for(pull_all(invalid), 20)).items
        assert (cleared.uri, list(cleared.items), editor.published) == (broken.as_uri(), [], [])


async def count_attention(editor, _):
    return (await editor.command("review", limit=0))["total"]


async def list_lines(editor, _):
    return [one["line"] for one in (await editor.command("list"))["records"]]


async def pull_lines(editor, buffer):
    report = await editor.client.text_document_diagnostic_async(types.DocumentDiagnosticParams(buffer.id))
    return [one.range.start.line for one in report.items]


async def list_hints(_, buffer):
    return await buffer.hints()


async def list_lenses(editor, buffer):
    lenses = await editor.client.text_document_code_lens_async(types.CodeLensParams(buffer.id))
    return [lens.range.start.line for lens in lenses]


@pytest.mark.parametrize(
    ("ask", "prompt"),
    [
        (count_attention, "lore-ls/notesChanged"),
        (list_lines, "lore-ls/notesChanged"),
        (pull_lines, types.WORKSPACE_DIAGNOSTIC_REFRESH),
        (list_hints, types.WORKSPACE_INLAY_HINT_REFRESH),
        (list_lenses, types.WORKSPACE_CODE_LENS_REFRESH),
    ],
)
async def test_a_client_that_saw_an_edit_which_is_undone_at_once_is_told_to_ask_again(repo, pay, ask, prompt):
    note(repo, "pay.py", "for attempt")
    options = {"notifyNotesChanged": True, "inlayHints": True, "codeLens": True}
    async with editor_with(PULLING, rootUri=repo.root.as_uri(), initializationOptions=options) as editor:

        def count_prompts():
            is_pull = prompt == types.WORKSPACE_DIAGNOSTIC_REFRESH
            return editor.client.diagnostic_refresh_count if is_pull else editor.heard.count(prompt)

        buffer = editor.open(pay)
        await until(lambda: count_prompts() > 0, True)
        before = await ask(editor, buffer)
        await asyncio.sleep(0.5)  # A prompt that is left over from opening the file would hide a missing one.
        buffer.set("\n" + PAY.replace("range(3)", "range(5)"))
        assert await ask(editor, buffer) != before
        prompts = count_prompts()
        buffer.set(PAY)
        await until(lambda: count_prompts() > prompts, True)
        assert await ask(editor, buffer) == before


@pytest.mark.parametrize(("name", "can_refresh"), [("Neovim", True), ("other", False)])
def test_a_client_that_would_not_pull_again_gets_push(name, can_refresh):
    capabilities = types.ClientCapabilities(
        text_document=types.TextDocumentClientCapabilities(
            diagnostic=types.DiagnosticClientCapabilities(),
            publish_diagnostics=types.PublishDiagnosticsClientCapabilities(),
        ),
        workspace=types.WorkspaceClientCapabilities(
            diagnostics=types.DiagnosticWorkspaceClientCapabilities(can_refresh)
        ),
    )
    params = types.InitializeParams(capabilities, client_info=types.ClientInfo(name))
    assert not read_client_features(params, "utf-16").pulls_diagnostics


async def test_settings_come_from_both_places_and_a_bad_one_is_reported_once(repo, pay):
    note(repo, "pay.py", "for attempt")
    note(repo, "pay.py", "cancel", title="Later", type="todo")
    options = {"severity": {"warning": "error", "todo": "hint"}, "inlayHints": "yes"}
    async with editor_with(initializationOptions=options, settings={"severity": {"todo": "off"}}) as editor:
        client, buffer = editor.client, editor.open(pay)
        await until(buffer.diagnostics, [(5, "Error", "Keep it")])
        assert await buffer.hints() == {5: "Keep it", 13: "Later"}
        assert not await client.text_document_code_lens_async(types.CodeLensParams(buffer.id))

        client.set_configuration({"codeLens": True}, section="lore")
        client.workspace_did_change_configuration(types.DidChangeConfigurationParams(None))
        await until(buffer.diagnostics, [(5, "Error", "Keep it"), (13, "Hint", "Later")])
        lenses = await client.text_document_code_lens_async(types.CodeLensParams(buffer.id))
        assert [(lens.range.start.line, lens.command.title) for lens in lenses] == [(4, "Keep it"), (12, "Later")]
        assert await buffer.hints() == {}
        assert editor.messages() == ['lore-ls: the setting lore.inlayHints is "yes"; use one of "auto", true, false']
        assert editor.heard == []


async def test_an_editor_that_draws_diagnostics_inline_gets_hints_only_for_the_rest(repo, pay):
    note(repo, "pay.py", "for attempt")
    note(repo, "pay.py", "cancel", title="Later", type="todo")
    options = {"lore": {"severity.todo": "off"}}
    async with editor_with(CAPABILITIES, clientInfo={"name": "helix"}, initializationOptions=options) as editor:
        assert await editor.open(pay).hints() == {13: "Later"}


async def test_a_bare_client_gets_plain_text_commands_and_paths(repo, pay):
    note(repo, "pay.py", "for attempt")
    async with editor_with({"textDocument": {"hover": {"contentFormat": ["plaintext"]}}}) as editor:
        buffer = editor.open(pay)
        assert await buffer.hover("for attempt") == "Keep it\nBecause.\nwarning · team · fresh · .lore/notes/keep-it.md"
        command = (await buffer.actions("cancel"))["Add a personal note here"]
        await editor.client.workspace_execute_command_async(
            types.ExecuteCommandParams(command.command, command.arguments)
        )
        assert editor.messages() == [f"lore-ls: write the note in {repo.root / '.lore/local/refund.md'}"]
