"""A binding to Linux's dnotify, which works where the user's inotify instances or watches are used up.

It takes an open descriptor for each folder, and sends a signal that names the folder but not the file.
"""

import os
import signal
import struct
import sys
import threading
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress

from lore_ls.disk.inotify import CannotWatch

_SET_OWNER, _OWNER_IS_THREAD = 15, 0
# The descriptors that are left for the rest of the process.
_SPARE_DESCRIPTORS = 1024


def watch_with_dnotify(folders: Collection[str], stop: threading.Event, seconds: float) -> Iterator[set[str]]:
    """Yields the folders in which something has changed: none once the watch has begun, then every `seconds`.

    It blocks two signals in the calling thread for good, so it needs a thread of its own.
    """
    if sys.platform != "linux":
        raise CannotWatch
    import fcntl
    import resource

    def arm(descriptor: int) -> None:
        """Asks for one signal. A busy folder would otherwise fill the queue, which all of a user's programs share."""
        changes = fcntl.DN_MODIFY | fcntl.DN_ATTRIB | fcntl.DN_CREATE | fcntl.DN_DELETE | fcntl.DN_RENAME
        fcntl.fcntl(descriptor, fcntl.F_NOTIFY, changes)

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if (needed := len(os.listdir("/proc/self/fd")) + len(folders) + _SPARE_DESCRIPTORS) > hard:
        raise CannotWatch
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, needed), hard))
    # The kernel sends SIGIO instead when the queue is full.
    signals = {signal.SIGRTMIN, signal.SIGIO}
    signal.pthread_sigmask(signal.SIG_BLOCK, signals)
    with ExitStack() as opened:
        watched: dict[int, str] = {}
        for folder in folders:
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
                opened.callback(os.close, descriptor)
                watched[descriptor] = folder
        for descriptor in watched:
            fcntl.fcntl(descriptor, _SET_OWNER, struct.pack("ii", _OWNER_IS_THREAD, threading.get_native_id()))
            fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGRTMIN)
            arm(descriptor)
        yield set()
        while not stop.wait(seconds):
            fired: set[int] = set()
            while sent := signal.sigtimedwait(signals, 0):
                # Python has no `si_fd`, which on a 64-bit system lies where `si_status` does.
                is_named = sent.si_signo != signal.SIGIO and sent.si_status in watched
                fired.update([sent.si_status] if is_named else watched)
            for descriptor in fired:
                arm(descriptor)
            yield {watched[descriptor] for descriptor in fired}
