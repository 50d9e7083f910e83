"""Keeps one document's preview on the latest exact view, while the worker makes the next and the user types on."""

import asyncio
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from lore_ls.lsp.edits import LineEdit

if TYPE_CHECKING:
    from lore_ls.lsp.preview import Basis, Preview


@dataclass(eq=False)
class _Awaited:
    """A basis that the worker has been asked for, and what has happened since."""

    basis: "asyncio.Future[Basis | None]"
    edits: list[LineEdit] = field(default_factory=list)
    is_outdated: bool = False


class Previews:
    def __init__(self) -> None:
        self.current: Preview | None = None
        self._is_outdated = False
        """Whether something besides this document's text has changed since its basis."""
        self._awaited: list[_Awaited] = []

    @property
    def is_awaiting(self) -> bool:
        return bool(self._awaited)

    def is_final(self) -> bool:
        return self.current is not None and not self._is_outdated and self.current.is_final()

    def edit(self, edit: LineEdit) -> None:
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

    def expect(self, basis: "asyncio.Future[Basis | None]") -> None:
        """Takes a basis that will be for the text as it is at this call."""
        self._awaited.append(awaited := _Awaited(basis))
        basis.add_done_callback(lambda _: self._receive(awaited))

    async def wait(self) -> None:
        """Returns once the bases that have been asked for are in."""
        for awaited in list(self._awaited):
            await asyncio.wait([awaited.basis])
            self._receive(awaited)

    def _receive(self, awaited: _Awaited) -> None:
        if awaited not in self._awaited:
            return
        self._awaited.remove(awaited)
        if not awaited.basis.cancelled() and (basis := awaited.basis.result()):
            from lore_ls.lsp.preview import Preview  # the worker has imported it

            self.current, self._is_outdated = Preview(basis), awaited.is_outdated
            for edit in awaited.edits:
                self.current.edit(edit)
