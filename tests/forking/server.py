"""Loads lore-ls once, and runs its entry point in a fork for each relay that connects. It ends with its stdin.

Usage: python -m tests.forking.server ADDRESS EXECUTABLE MODULE...
"""

import atexit
import gc
import importlib
import marshal
import os
import pickle
import select
import signal
import socket
import sys
import tempfile
import threading
import time
from contextlib import suppress

from lore_ls.__main__ import main


def accept_in_fork(address):
    """Returns once for each relay, in a new process."""
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        os.write(1, b"ready\n")
        while select.select([0, listener], [], [])[0] == [listener]:
            relay, _ = listener.accept()
            if os.fork() == 0:
                return relay
            relay.close()
            with suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass
    os._exit(0)


def supervise(child, relay):
    """Tells the relay how the child ended. A relay that is killed, as at a timeout, takes the child with it."""

    def kill_with_relay():
        relay.recv(1)
        os.kill(child, signal.SIGKILL)

    threading.Thread(target=kill_with_relay).start()
    with suppress(BrokenPipeError):
        relay.sendall(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    os._exit(0)


def take_place_of(relay, executable):
    """Returns in a process that has the relay's streams, folder, environment and arguments."""
    with relay, relay.makefile("rb") as request:
        streams = socket.recv_fds(relay, 1, 3)[1]
        folder, environment, arguments, fault = marshal.load(request)
        child = os.fork()
        for number, stream in enumerate(streams):
            if not child:
                os.dup2(stream, number)
            os.close(stream)
        if child:
            supervise(child, relay)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = [executable, *arguments]
    # These two keep what they found in the server's environment.
    tempfile.tempdir = None
    time.tzset()
    if fault:
        pickle.loads(bytes.fromhex(fault))()


def serve(address, executable, *modules):
    code = 1

    # Registered first, so it runs last. Freeing every module would take as long as most commands do.
    @atexit.register
    def end():
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)

    for module in modules:
        importlib.import_module(module)
    gc.freeze()
    take_place_of(accept_in_fork(address), executable)
    try:
        sys.exit(main())
    except SystemExit as stop:
        code = stop.code or 0


if __name__ == "__main__":
    serve(*sys.argv[1:])
