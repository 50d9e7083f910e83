"""Ending the process when its client has gone."""

import asyncio
import os
from concurrent.futures import wait
from typing import NoReturn

from lore_ls.lsp.connection import Connection

# `:wq` saves and quits at once, and the save may have a note to rewrite. Indexing is not worth waiting for.
_LAST_WORK_SECONDS = 2
_CLIENT_CHECK_SECONDS = 2


def finish_work(connection: Connection) -> None:
    wait(connection.repos.close_all(), _LAST_WORK_SECONDS)


def leave(connection: Connection, code: int) -> NoReturn:
    """A normal exit would wait for the threads that read the input or index a repository."""
    finish_work(connection)
    os._exit(code)


async def leave_with_client(connection: Connection, process_id: int | None) -> None:
    """The input usually ends with the client, but not if another process has inherited the pipe."""
    # On Windows signal 0 is no probe. An id that is unknown from the start belongs to another machine or container.
    if os.name == "nt" or not process_id or process_id < 0 or not _is_running(process_id):
        return
    while _is_running(process_id):
        await asyncio.sleep(_CLIENT_CHECK_SECONDS)
    leave(connection, 1)


def _is_running(process_id: int) -> bool:
    try:
        os.kill(process_id, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True
