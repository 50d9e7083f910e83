"""A folder on a disk that ignores case. `python -m tests.names.mac_disk COMMAND...` runs a command with it as `{}`."""

import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path


class CannotMount(Exception):
    pass


def finds_as(folder, made, asked):
    """Whether the folder's disk opens a file that was made under one name by the other."""
    with tempfile.TemporaryDirectory(dir=folder) as trial:
        Path(trial, made).touch()
        return Path(trial, asked).exists()


@contextmanager
def mount_stand_in():
    with tempfile.TemporaryDirectory() as scratch:
        (disk := Path(scratch, "Disk").resolve()).mkdir()
        command = [sys.executable, Path(__file__).with_name("folding_fs.py"), scratch, disk]
        with open(Path(scratch, "log"), "w+") as log:
            # In a session of its own, it outlasts a Ctrl-C and unmounts in good order.
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            with subprocess.Popen(command, start_new_session=True, **pipes) as server:
                if not server.stdout.readline():
                    log.seek(0)
                    raise CannotMount(log.read().strip().rpartition("\n")[2])
                yield disk


if __name__ == "__main__":
    with mount_stand_in() as folder:
        sys.exit(subprocess.call([word.replace("{}", str(folder)) for word in sys.argv[1:]]))
