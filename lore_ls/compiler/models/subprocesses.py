"""Runs an agent's command as a child that ends with its call."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lore_ls.compiler.models.failures import ModelError, NoModelError, SlowError


def find(program: str) -> str:
    found = shutil.which(program)
    # A relative answer lies in the current folder, which may be a stranger's repository.
    if not found or not os.path.isabs(found):
        raise NoModelError(f"`{program}` is not on PATH")
    return found


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yields an empty folder, in which an agent finds no project's instructions, settings or files."""
    try:
        with tempfile.TemporaryDirectory(prefix="lore-ls-model-", ignore_cleanup_errors=True) as folder:
            yield Path(folder)
    except OSError as error:
        raise ModelError(f"cannot run the model's command ({error}); check its install, and TMPDIR") from None


def run(
    command: list[str], folder: Path, variables: dict[str, str | None], stdin: str, seconds: float
) -> subprocess.CompletedProcess[str]:
    """Runs the command with `variables` added to the environment. A variable given as None is removed."""
    _refuse_shell_syntax(command)
    # Git sets its own for hooks, and they would lead the agent back to the repository.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    changed = inherited | variables | {"LORE_MODEL_CALL": "1", "LORE_MODEL_API_KEY": None, "PWD": str(folder)}
    # Files, as a pipe stays open for as long as any process that the agent leaves behind.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        given.write(stdin.encode())
        given.seek(0)
        environment = {name: value for name, value in changed.items() if value is not None}
        child = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=given, stdout=output, stderr=errors, start_new_session=True
        )
        try:
            child.wait(seconds)
        except subprocess.TimeoutExpired:
            raise SlowError(f"`{Path(command[0]).stem}`", seconds) from None
        finally:
            if child.returncode is None:
                _kill(child)
        output.seek(0)
        errors.seek(0)
        texts = [file.read().decode(errors="replace") for file in (output, errors)]
    return subprocess.CompletedProcess(command, child.returncode, *texts)


def _refuse_shell_syntax(command: list[str]) -> None:
    """On Windows npm installs a program as a batch file, and cmd.exe reads that file's arguments as code."""
    program, *arguments = command
    found = re.search(r"[&|<>^\n]|%\w+%", " ".join(arguments))
    if found and program.lower().endswith((".cmd", ".bat")):
        raise ModelError(
            f"{program} is a batch file, which cannot be given {found[0]!r}; take that out of LORE_MODEL, TEMP and the"
            " agent's settings, or install the agent as an .exe"
        )


def _kill(child: subprocess.Popen[bytes]) -> None:
    """Kills the child and its own children, since the command is often a launcher for the real program."""
    with suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True, check=False)
        else:
            os.killpg(child.pid, signal.SIGKILL)
    child.kill()
    child.wait()
