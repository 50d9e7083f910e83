"""The first process in an agent's namespaces: `python init.py CHANNEL PORT COMMAND...`.

It opens the one port that the agent can reach, and hands it to the test over the socket CHANNEL. It then runs the
command, and ends when all that the command left running has ended too, such as the worker that captures the session.
"""

import os
import socket
import subprocess
import sys
from contextlib import suppress

# An agent reads these whatever its home folder is.
SYSTEM_SETTINGS = ("/etc/claude-code", "/etc/codex", "/etc/gemini-cli", "/etc/github-copilot", "/etc/opencode")


def main(channel, port, *command):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    for folder in filter(os.path.isdir, SYSTEM_SETTINGS):
        subprocess.run(["mount", "-t", "tmpfs", "empty", folder], check=True)
    with socket.socket(fileno=int(channel)) as test, socket.create_server(("127.0.0.1", int(port))) as listener:
        socket.send_fds(test, [b"."], [listener.fileno()])
    code = subprocess.run(command, check=False).returncode
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
