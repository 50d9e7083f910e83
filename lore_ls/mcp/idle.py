"""Uses the time between an agent's calls: it is likely to edit a file that it has asked about, and to ask again."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from lore_ls.workspace.warm_up import warm_up

# Calls that come together are closer than this, and a model takes longer to write an edit.
_QUIET_SECONDS = 0.2
# A step cannot be interrupted. This lets a call that came meanwhile get in before the next one.
_BETWEEN_STEPS = 0.002


class IdleWork:
    def __init__(self) -> None:
        self._paths: dict[str, str] = {}
        """One path for each ending, among those that calls have named since the work was last done."""
        self._calls = 0
        self._task: asyncio.Task[None] | None = None

    @contextmanager
    def paused(self, path: object) -> Iterator[None]:
        """Stops the work for a call. `path` is the call's argument of that name, if it has one."""
        if isinstance(path, str):
            self._paths[path.rpartition(".")[2]] = path
        if self._task:
            self._task.cancel()
        self._calls += 1
        try:
            yield
        finally:
            self._calls -= 1
            self._task = asyncio.create_task(self._work()) if self._paths and not self._calls else None

    async def _work(self) -> None:
        await asyncio.sleep(_QUIET_SECONDS)
        for ending, path in list(self._paths.items()):
            for _ in warm_up(path):
                await asyncio.sleep(_BETWEEN_STEPS)
            del self._paths[ending]
