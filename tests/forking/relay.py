"""Stands in for the executable: hands its streams, folder and environment to the server, and ends as the fork ends."""

import _socket  # `socket` takes as long to import as Python takes to start
import marshal
import os
import sys

address, fault, *arguments = sys.argv[1:]
server = _socket.socket(_socket.AF_UNIX)
server.connect(address)
streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
server.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
server.sendall(marshal.dumps((os.getcwd(), dict(os.environ), arguments, fault)))
code = int(server.recv(16))
if code < 0:
    os.kill(os.getpid(), -code)
os._exit(code)
