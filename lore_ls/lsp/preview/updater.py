"""Keeps one document's preview on the latest exact view, while the worker makes the next and the user types on."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from lore_ls.lsp.edits import LineEdit
from lore_ls.lsp.views import NeedsExactView, View
from lore_ls.workspace.records import CallSite
from lore_ls.workspace.workspace import Workspace

if TYPE_CHECKING:
    from lore_ls.lsp.preview.basis import Basis
    from lore_ls.lsp.preview.preview import Preview

T = TypeVar("T")
_Run = Callable[[Callable[[Workspace], "Basis | None"]], "asyncio.Future[Basis | None]"]

# Within this time of an edit, the update at the next pause is still to come or under way.
_TYPING_SECONDS = 1


@dataclass(eq=False)
class _Awaited:
    """A basis that the worker has been asked for, and what has happened since."""

    basis: "asyncio.Future[Basis | None]"
    made: Sequence[View]
    edits: list[LineEdit] = field(default_factory=list)
    is_outdated: bool = False


class PreviewUpdater:
    def __init__(self) -> None:
        self.current: Preview | None = None
        self.has_old_call_sites = False
        self._typing_until = 0.0
        self._is_outdated = False
        """Whether something besides this document's text has changed since its basis."""
        self._awaited: list[_Awaited] = []

    @property
    def is_awaiting(self) -> bool:
        return bool(self._awaited)

    @property
    def is_being_typed(self) -> bool:
        return time.monotonic() < self._typing_until

    def is_final(self) -> bool:
        return self.current is not None and not self._is_outdated and self.current.is_final()

    def edit(self, edit: LineEdit) -> None:
        self._typing_until = time.monotonic() + _TYPING_SECONDS
        if self.current:
            self.current.edit(edit)
        for awaited in self._awaited:
            awaited.edits.append(edit)

    def outdate(self) -> None:
        self._is_outdated = True
        for awaited in self._awaited:
            awaited.is_outdated = True

    def drop(self) -> None:
        self.current, self._awaited = None, []

    def renew(self, run: _Run, made: Sequence[View], call_sites: Sequence[CallSite] | None) -> None:
        """Queues a new basis. By then `made` has the view of the text as it is at this call, unless that expired."""
        earlier, may_stay = (self.current.basis, self.current.can_answer()) if self.current else (None, False)

        def build(workspace: Workspace) -> "Basis | None":
            from lore_ls.lsp.preview.basis import build_basis  # slow, and the first hover does not need it

            if not made:
                return None
            # The members of half-typed text are not those that it will have.
            if earlier and may_stay and made[0].is_half_typed and earlier.has_notes_of(made[0]):
                return earlier
            return build_basis(workspace, made[0], call_sites, earlier)

        self._awaited.append(awaited := _Awaited(run(build), made))
        awaited.basis.add_done_callback(lambda _: self._receive(awaited))

    async def ask(
        self, ask: "Callable[[Preview], T]", find_exact: Callable[[], asyncio.Future[Any] | None], is_final: bool
    ) -> T | None:
        """Returns None if the exact result is ready, will be before a preview is, or is the only one that will do."""
        while not ((exact := find_exact()) and exact.done()):
            if self.current and (not is_final or self.is_final()):
                with suppress(NeedsExactView):
                    return ask(self.current)
            if exact or not self._awaited:
                break
            await asyncio.wait([(awaited := self._awaited[0]).basis])
            self._receive(awaited)
        return None

    def _receive(self, awaited: _Awaited) -> None:
        if awaited not in self._awaited:
            return
        self._awaited.remove(awaited)
        if awaited.basis.cancelled() or (basis := awaited.basis.result()) is None:
            return
        from lore_ls.lsp.preview.preview import Preview  # the worker has imported the slow parts

        if self.current and self.current.basis is basis:
            self.current.confirm(awaited.made[0])
            self._is_outdated = awaited.is_outdated
        elif basis.view.lines is awaited.made[0].lines:  # An earlier basis that was to stay may have been replaced.
            self.current, self._is_outdated = Preview(basis), awaited.is_outdated
            for edit in awaited.edits:
                self.current.edit(edit)
