"""Reads, backs up and replaces settings files, which other programs may be using."""

import codecs
import itertools
import os
import secrets
import stat
from contextlib import suppress
from pathlib import Path
from typing import Any

from lore_ls import settings
from lore_ls.errors import LoreError
from lore_ls.notes.store import retry_while_busy
from lore_ls.settings import Setting
from lore_ls.setup.document import SettingsDocument

_OWNER_ONLY = 0o600


def read(file: Path) -> bytes | None:
    """Returns the file's bytes, or None if there is no such file."""
    try:
        if not stat.S_ISREG(file.stat().st_mode):
            raise LoreError(f"{file} is not a regular file; move it away")
        return file.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise LoreError(f"cannot read {file} ({error.strerror}); check the file and its folders") from error


def decode(file: Path, data: bytes | None) -> str:
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := (data or b"").decode("utf-8-sig")):
            return text
    raise LoreError(f"{file} is not UTF-8 text; save it as UTF-8")


def encode(text: str, original: bytes | None) -> bytes:
    """Encodes as UTF-8, with a byte order mark if the original had one."""
    return text.encode("utf-8-sig" if original and original.startswith(codecs.BOM_UTF8) else "utf-8")


def back_up(file: Path, data: bytes, folder: Path) -> Path:
    """Writes a copy under an unused name, which only its owner can read, and returns its path."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        backup = folder / f"{file.name}.lore-ls{f'-{number}' if number > 1 else ''}.bak"
        with suppress(FileExistsError):
            _create(backup, data, file.stat().st_mode & _OWNER_ONLY)
            break
    return backup


def replace(file: Path, expected: bytes | None, data: bytes | None, new_mode: int = _OWNER_ONLY) -> None:
    """Replaces the file atomically, if it still holds `expected`. None stands for no file. A symlink stays one."""
    target = Path(os.path.realpath(file))
    staged = target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")
    try:
        if data is not None:
            target.parent.mkdir(parents=True, exist_ok=True)
            _create(staged, data, new_mode if expected is None else _OWNER_ONLY)
            if expected is not None:
                _copy_access(target.stat(), staged)
        if read(target) != expected:
            raise LoreError(f"{file} changed while it was being edited; close the program that uses it and try again")
        if data is None:
            retry_while_busy(target.unlink)
        else:
            retry_while_busy(lambda: os.replace(staged, target))
    finally:
        with suppress(OSError):
            staged.unlink()


def check_writable(file: Path) -> None:
    """Refuses a read-only file. A rename would replace it, against its owner's wish."""
    if file.exists() and not (file.stat().st_mode & 0o222 and os.access(file, os.W_OK)):
        raise LoreError(f"{file} is read-only; make it writable, or make this change where the file is generated")


def store_setting(setting: Setting[Any], value: bool | int | str | list[str] | None) -> None:
    """Stores a value in the user's own settings; None restores the default. The rest stays, comments included."""
    if setting.reach == "variable":
        raise LoreError(f"{setting.name} cannot be stored; set {setting.variable}")
    if value is not None and setting.kind.read(value) is None:
        raise LoreError(f"{setting.name} must be {setting.kind.expects}, not {value!r}")
    file, keys = settings.user_file(), tuple(setting.name.split("."))
    before = read(file)
    document = SettingsDocument(file, decode(file, before))
    if value is None:
        document.delete(keys)
    else:
        document.set(keys, value)
    if document.changes:
        check_writable(file)
        replace(file, before, encode(document.text, before))


def _create(file: Path, data: bytes, mode: int) -> None:
    descriptor = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), mode)
    try:
        with open(descriptor, "wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(descriptor)
    except OSError:
        file.unlink()
        raise


def _copy_access(status: os.stat_result, file: Path) -> None:
    # Some file systems have neither owners nor modes.
    with suppress(OSError):
        if hasattr(os, "chown"):
            os.chown(file, status.st_uid, status.st_gid)
    with suppress(OSError):
        file.chmod(stat.S_IMODE(status.st_mode))
