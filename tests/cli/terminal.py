"""Running a program in a pseudo-terminal."""

import os
import select
import subprocess

from tests.systems.needs import require

_PATIENCE_SECONDS = 60


def in_terminal(repo, command, dialogue=(), env=None):
    """Types each answer once its prompt has shown. Returns the exit code and all that was on the screen."""
    require("posix", "pseudo-terminals")
    ours, theirs = os.openpty()
    env = os.environ | {"TERM": "xterm", "NO_COLOR": "1"} | (env or {})
    process = subprocess.Popen(
        command, cwd=repo.root, env=env, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
    )
    os.close(theirs)
    screen, seen, waiting = b"", 0, list(dialogue)
    try:
        while chunk := _read(ours, screen):
            screen += chunk
            if waiting and waiting[0][0].encode() in screen[seen:]:
                seen = len(screen)
                os.write(ours, waiting.pop(0)[1].encode())
        assert not waiting, screen
        return process.wait(_PATIENCE_SECONDS), screen.decode().replace("\r\n", "\n")
    finally:
        process.kill()
        process.wait()
        os.close(ours)


def _read(terminal, screen):
    assert select.select([terminal], [], [], _PATIENCE_SECONDS)[0], f"stuck after {screen!r}"
    try:
        return os.read(terminal, 65536)
    except OSError:
        # Linux's way of saying that the program has closed its end.
        return b""
