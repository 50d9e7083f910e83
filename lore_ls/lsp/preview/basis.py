"""What a preview starts from."""

from collections.abc import Sequence
from dataclasses import dataclass
from dataclasses import replace as replace_fields

from lore_ls.lsp.views import View, key_of
from lore_ls.syntax.members import Members
from lore_ls.workspace.buffer_memory import sparing_memory
from lore_ls.workspace.details import find_call_sites
from lore_ls.workspace.member_judges import NotedLines, prepare_judges
from lore_ls.workspace.records import CallSite, Record
from lore_ls.workspace.workspace import PlaceKey, Workspace


@dataclass(frozen=True)
class Basis:
    """An exact view, with what a preview needs of its text. It does not keep the file's tree alive."""

    view: View
    call_sites: Sequence[CallSite]
    members: Members
    noted: dict[PlaceKey, NotedLines]

    def has_notes_of(self, view: View) -> bool:
        """Whether the view has the same notes, wherever they are."""
        return {key_of(one): _read_note(one.record) for one in self.view.details} == {
            key_of(one): _read_note(one.record) for one in view.details
        }


def build_basis(
    workspace: Workspace, view: View, call_sites: Sequence[CallSite] | None, earlier: Basis | None
) -> Basis | None:
    """Runs on the worker thread, and finds the call sites unless given. None if the workspace lacks the view's text."""
    path = workspace.roots.locate(view.file)
    if view.source is None or workspace.buffer_at(path)[0] is not view.source:
        return None
    members, on_lines = Members(view.source), [one for one in view.details if one.record.line]
    noted = prepare_judges(workspace, path, on_lines, members, earlier.noted.values() if earlier else ())
    if call_sites is None:
        gone = {key_of(one) for one in view.details if one.state.placement in ("symbol", "lost")}
        with sparing_memory(workspace, path):
            call_sites = find_call_sites(workspace, view.file, but=gone)
    return Basis(replace_fields(view, source=None), call_sites, members, noted)


def _read_note(record: Record) -> tuple[object, ...]:
    return record.title, record.body, record.type, record.status, record.verified, record.rules, record.advisory
