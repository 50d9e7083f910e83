"""What the editor can do, worked out once from its `initialize` request."""

import re
from dataclasses import dataclass
from typing import Any

from lsprotocol import types

from lore_ls.text.lines import Encoding

_VS_CODE_NAMES = ("visual studio code", "code - oss", "code-server", "vscodium", "cursor", "windsurf")


@dataclass(frozen=True)
class ClientFeatures:
    encoding: Encoding = "utf-16"
    reads_markdown: bool = False
    pulls_diagnostics: bool = False
    draws_diagnostics_inline: bool = False
    shows_failed_commands: bool = False
    shows_documents: bool = False
    shows_progress: bool = False
    asks_questions: bool = False
    applies_edits: bool = False
    versions_edits: bool = False
    renames_files: bool = False
    takes_pushes: bool = False
    takes_code_actions: bool = False
    """A client without this takes bare commands."""
    gives_settings: bool = False
    registers_for_settings: bool = False
    wants_note_changes: bool = False
    refreshes: frozenset[str] = frozenset()
    """The refresh requests that it answers."""


def read_client_features(params: types.InitializeParams, encoding: str) -> ClientFeatures:
    def has(path: str) -> Any:
        part: Any = params.capabilities
        for name in path.split("."):
            part = getattr(part, name, None)
        return part

    info, options = params.client_info, params.initialization_options
    name = info.name.lower() if info else ""
    version = tuple(map(int, re.findall(r"\d{1,9}", info.version or "")[:2])) if info else ()
    # A client that pulls sees a change on disk only if it can be told to pull again. Neovim, when told so by a server
    # with workspace diagnostics, leaves out the files that are open.
    can_repull = has("workspace.diagnostics.refresh_support") and name != "neovim"
    pulls = bool(has("text_document.diagnostic") and (can_repull or not has("text_document.publish_diagnostics")))
    refreshes = {
        types.WORKSPACE_DIAGNOSTIC_REFRESH: pulls and can_repull,
        types.WORKSPACE_INLAY_HINT_REFRESH: has("workspace.inlay_hint.refresh_support"),
        types.WORKSPACE_CODE_LENS_REFRESH: has("workspace.code_lens.refresh_support"),
    }
    return ClientFeatures(
        encoding=types.PositionEncodingKind(encoding).value,
        reads_markdown=types.MarkupKind.Markdown in (has("text_document.hover.content_format") or ["markdown"]),
        pulls_diagnostics=pulls,
        draws_diagnostics_inline=name == "helix" or (name == "neovim" and () < version < (0, 11)),
        shows_failed_commands=name == "neovim" or name.startswith(_VS_CODE_NAMES),
        shows_documents=bool(has("window.show_document.support")),
        shows_progress=bool(has("window.work_done_progress")),
        asks_questions=has("window.show_message") is not None,
        applies_edits=bool(has("workspace.apply_edit")),
        versions_edits=bool(has("workspace.workspace_edit.document_changes")),
        renames_files=bool(has("workspace.apply_edit"))
        and types.ResourceOperationKind.Rename in (has("workspace.workspace_edit.resource_operations") or ()),
        takes_pushes=has("text_document.publish_diagnostics") is not None,
        takes_code_actions=bool(has("text_document.code_action.code_action_literal_support")),
        gives_settings=bool(has("workspace.configuration")),
        registers_for_settings=bool(has("workspace.did_change_configuration.dynamic_registration")),
        wants_note_changes=isinstance(options, dict) and options.get("notifyNotesChanged") is True,
        refreshes=frozenset(method for method, is_supported in refreshes.items() if is_supported),
    )
