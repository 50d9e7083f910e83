"""Reads and writes note files. Creation is exclusive, and replacement is atomic and checked against what was read."""

import contextlib
import os
import re
import stat
import time
from collections.abc import Callable, Collection, Container, Iterator
from pathlib import Path

from lore_ls.errors import LoreError, cause_and_fix
from lore_ls.notes.layout import MAX_NOTE_BYTES, TOO_LARGE
from lore_ls.notes.model import InvalidNoteError
from lore_ls.notes.names import derive_id, find_free_names, make_name, new_id

# A write holds the lock for milliseconds, so a longer wait means a stuck process.
_LOCK_SECONDS = 15
# Windows refuses to replace or delete a file while a reader or a virus scanner has it open, which is brief.
_BUSY_WAITS_SECONDS = (0.01, 0.05, 0.2, 0.5) if os.name == "nt" else ()

# Hidden files, the owner files of office programs, and the copies that `git mergetool` makes.
_TEMPORARY = re.compile(r"\.|~\$|.*_(?:BACKUP|BASE|LOCAL|REMOTE)_\d+\.md$")
_STAGED = re.compile(r"\.[0-9a-z]{8}\.(?:tmp|reserved)")
_ABANDONED_SECONDS = 600
# Without O_NONBLOCK, opening a named pipe would wait for ever.
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def create(folder: Path, title: str, data: bytes, avoid: Collection[Path] = ()) -> Path:
    """Writes a new note under a name that is free in `folder` and in each folder of `avoid`."""
    with _explain_errors(f"write a note in {folder}"):
        return _add(folder, make_name(title), data, avoid=avoid)


def replace(file: Path, expected: bytes, data: bytes, locks: Path) -> None:
    """Writes `data` to `file` if it still holds `expected`. A symlink stays one."""
    with _explain_errors(f"rewrite {file}"), _lock(locks):
        target = Path(os.path.realpath(file))
        _require_content(target, expected)
        if data != expected:
            with _stage(target.parent, data, _get_mode(target)) as staged:
                _require_content(target, expected)  # an editor takes no lock, and may have saved during the slow write
                _rename_over(staged, target)


def put(file: Path, data: bytes) -> None:
    """Writes a generated file atomically, over whatever is there."""
    with _explain_errors(f"write {file}"):
        file.parent.mkdir(parents=True, exist_ok=True)
        with _stage(file.parent, data) as staged:
            _rename_over(staged, file)


def move(file: Path, folder: Path, expected: bytes, data: bytes, locks: Path) -> Path:
    """Writes `data` in `folder`, under the same name if it is free, and deletes `file`, if that holds `expected`."""
    if os.path.realpath(folder) == os.path.realpath(file.parent):
        replace(file, expected, data, locks)
        return file
    with _explain_errors(f"move {file} to {folder}"), _lock(locks):
        _require_content(file, expected)
        moved = _add(folder, file.name, data, permissions=_get_mode(file))
        try:
            _sync_folder(folder)
            _require_content(file, expected)
            retry_while_busy(file.unlink)
        except (OSError, LoreError):
            if file.exists():
                moved.unlink()
                raise
        return moved


def retry_while_busy(change: Callable[[], object]) -> None:
    """Replaces or deletes a file, and on Windows waits a moment for whoever has it open."""
    for seconds in _BUSY_WAITS_SECONDS:
        with contextlib.suppress(PermissionError):
            change()
            return
        time.sleep(seconds)
    change()


def is_note_name(name: str) -> bool:
    return name[-3:].lower() == ".md" and not _TEMPORARY.match(name)


def list_note_files(folder: Path, but: Container[str] = ()) -> dict[str, os.stat_result]:
    """Stats the note files in `folder`. A symlink is not followed, so that a bad one can be reported."""
    found = {}
    with (
        _explain_errors(f"list the notes in {folder}"),
        contextlib.suppress(FileNotFoundError, NotADirectoryError),
        os.scandir(folder) as entries,
    ):
        for entry in entries:
            if entry.name not in but and is_note_name(entry.name):
                try:
                    status = entry.stat(follow_symlinks=False)
                except FileNotFoundError:
                    continue
                if not stat.S_ISDIR(status.st_mode):
                    found[entry.name] = status
    return found


def read_start(file: str, size: int) -> bytes:
    """Reads the first `size` bytes with none of `read_file`'s checks, so the result may be used as a hint only."""
    descriptor = os.open(file, _READ_FLAGS | getattr(os, "O_NOFOLLOW", 0))
    try:
        return os.read(descriptor, size)
    finally:
        os.close(descriptor)


def read_file(file: Path, within: Path) -> bytes:
    try:
        target = os.path.realpath(file)
        if not _is_inside(target, str(within)) and not _is_inside(target, os.path.realpath(within)):
            raise InvalidNoteError(1, f"a symlink leads outside {within}; put the note itself in its place")
        return _read_regular_file(target)
    except OSError as error:
        raise InvalidNoteError(1, f"the file cannot be read: {cause_and_fix(error)}") from error


def ignore_in_git(folder: Path) -> None:
    """Makes `folder` ignore itself, so that keeping a personal note changes no tracked file."""
    file = folder / ".gitignore"
    with _explain_errors(f"write {file}"):
        # Git does not follow a symlink here, so one is replaced and never written through.
        rules = file.read_bytes() if file.is_file() and not file.is_symlink() else b""
        if b"*" not in rules.splitlines():
            folder.mkdir(parents=True, exist_ok=True)
            separator = b"\n" if rules and not rules.endswith(b"\n") else b""
            with _stage(folder, rules + separator + b"*\n") as staged:
                _rename_over(staged, file)


def _is_inside(path: str, folder: str) -> bool:
    return os.path.normcase(path).startswith(os.path.normcase(os.path.join(folder, "")))


def _read_regular_file(file: str | Path) -> bytes:
    descriptor = os.open(file, _READ_FLAGS)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise InvalidNoteError(1, "this is not a regular file; move it out of the notes folder")
        if status.st_size > MAX_NOTE_BYTES:
            raise InvalidNoteError(1, TOO_LARGE)
        with open(descriptor, "rb", buffering=0, closefd=False) as stream:
            return stream.readall()
    finally:
        os.close(descriptor)


def _require_content(file: Path, expected: bytes) -> None:
    if _read_regular_file(file) != expected:
        raise LoreError(f"{file} has changed since it was read, so it was left as it is; try again")


def _get_mode(file: Path) -> int:
    return stat.S_IMODE(file.stat().st_mode)


def _add(folder: Path, name: str, data: bytes, avoid: Collection[Path] = (), permissions: int | None = None) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    taken = os.listdir(folder)
    _clear_abandoned(folder, taken)
    for other in avoid:
        with contextlib.suppress(LoreError):
            taken += list_note_files(other)
    with _stage(folder, data, permissions) as staged:
        return next(folder / free for free in find_free_names(name, taken) if _publish(staged, folder / free))


def _clear_abandoned(folder: Path, names: list[str]) -> None:
    """Deletes the temporary files that a killed write left, which would be committed with the notes."""
    for name in filter(_STAGED.fullmatch, names):
        with contextlib.suppress(OSError):
            if time.time() - (folder / name).lstat().st_mtime > _ABANDONED_SECONDS:
                (folder / name).unlink()


@contextlib.contextmanager
def _stage(folder: Path, data: bytes, permissions: int | None = None) -> Iterator[Path]:
    """Yields a hidden file that holds all of `data`, and deletes it afterwards."""
    file = folder / f".{new_id()}.tmp"
    try:
        with file.open("xb") as stream:
            # Windows has only a read-only flag, with which this file could not be deleted again.
            if permissions is not None and os.name != "nt":
                with contextlib.suppress(OSError):  # FAT and some network shares have none
                    file.chmod(permissions)
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        yield file
    finally:
        with contextlib.suppress(OSError):
            file.unlink()


def _publish(staged: Path, file: Path) -> bool:
    """Gives `staged` the name `file`. Returns False if that is taken."""
    try:
        os.link(staged, file)
    except FileExistsError:
        return False
    except OSError:
        return _publish_by_rename(staged, file)
    return True


def _publish_by_rename(staged: Path, file: Path) -> bool:
    """Publishes on a file system without hard links. A rename would overwrite, so writers first reserve the name."""
    reservation = file.with_name(f".{derive_id(file.name.casefold())}.reserved")
    try:
        reservation.touch(exist_ok=False)
    except FileExistsError:
        return False
    try:
        if os.path.lexists(file):
            return False
        staged.rename(file)
        return True
    finally:
        reservation.unlink()


def _rename_over(staged: Path, file: Path) -> None:
    retry_while_busy(lambda: os.replace(staged, file))


def _sync_folder(folder: Path) -> None:
    """Syncs the folder to disk, where the system allows it, so that a power cut cannot lose both copies."""
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextlib.contextmanager
def _lock(locks: Path) -> Iterator[None]:
    import filelock  # slow to import, and reading never needs it

    with contextlib.ExitStack() as stack:
        try:
            locks.mkdir(parents=True, exist_ok=True)
            stack.enter_context(filelock.FileLock(locks / "notes.lock", timeout=_LOCK_SECONDS))
        except filelock.Timeout:
            raise LoreError(
                f"another lore-ls has held the lock in {locks} for {_LOCK_SECONDS} seconds; stop it, or try again"
            ) from None
        except (OSError, NotImplementedError):
            pass  # the check against what was read still catches all but the closest race
        yield


@contextlib.contextmanager
def _explain_errors(action: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LoreError(f"cannot {action}: {cause_and_fix(error)}") from error
