"""Plans the changes to a settings file, and applies them.

A receipt records what setup did to each file, so that it can later take out exactly that.
"""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from lore_ls.errors import LoreError
from lore_ls.settings import data_folder
from lore_ls.setup import files
from lore_ls.setup.document import SettingsChange, SettingsDocument
from lore_ls.setup.targets import SetupTarget


@dataclass(frozen=True)
class Plan:
    target: SetupTarget
    executable: str | None
    """The path to register, or None to remove lore-ls."""
    before: bytes | None
    document: SettingsDocument

    @property
    def changes(self) -> list[SettingsChange]:
        return self.document.changes


@dataclass
class Receipt:
    file: str
    is_new: bool = False
    """Whether setup created the file."""
    folders: list[str] = field(default_factory=list)
    """The folders that it created for the file, the deepest first."""
    original: str | None = None
    """The backup of the file as it was before setup first changed it."""
    original_digest: str | None = None
    written: str | None = None
    """The digest of what setup wrote last, while nobody else has changed the file since that backup."""
    memory: dict[str, Any] = field(default_factory=dict)


def open_document(file: Path) -> SettingsDocument:
    return _load_document(file, files.read(file))


def make_plan(target: SetupTarget, executable: str | None) -> Plan:
    """Works out the changes in memory, and writes nothing."""
    before = files.read(target.file)
    document = _load_document(target.file, before)
    if executable:
        target.add(document, executable)
    elif before is not None:
        target.remove(document)
    return Plan(target, executable, before, document)


def apply(shown: Plan) -> Path | None:
    """Writes the planned changes. Returns the backup, if one was needed."""
    file = shown.target.file
    # A running agent may have rewritten its settings while the user was reading the plan.
    current = shown if files.read(file) == shown.before else make_plan(shown.target, shown.executable)
    if not current.changes:
        return None
    files.check_writable(file)
    try:
        return _add(current) if current.executable else _remove(current)
    except OSError as error:
        where = Path(error.filename).parent if error.filename else file.parent
        raise LoreError(f"cannot change {file} ({error.strerror}); check that {where} can be written to") from error


def load_receipt(file: Path) -> Receipt | None:
    """Returns a file's receipt. A damaged one counts as none: most of what setup adds can be recognised without it."""
    try:
        return Receipt(**json.loads(files.read(_receipt_file(file)) or b""))
    except (LoreError, ValueError, TypeError):
        return None


def discard_receipt(file: Path) -> None:
    _receipt_file(file).unlink(missing_ok=True)


def _load_document(file: Path, data: bytes | None) -> SettingsDocument:
    receipt = load_receipt(file) if data is not None else None
    return SettingsDocument(file, files.decode(file, data), receipt.memory if receipt else None)


def _add(plan: Plan) -> Path | None:
    file, before = plan.target.file, plan.before
    after = files.encode(plan.document.text, before)
    backup = _back_up(plan)
    receipt = load_receipt(file) if before is not None else None
    is_untouched = receipt is None or receipt.written == _digest(before)
    if receipt is None:
        missing = [str(folder) for folder in file.parents if not folder.exists()]
        receipt = Receipt(str(file), before is None, missing, str(backup) if backup else None, _digest(before))
    receipt.written = _digest(after) if is_untouched else None
    receipt.memory = plan.document.memory
    # The receipt comes first, so that nothing is ever added without a record of it.
    _save_receipt(receipt)
    files.replace(file, before, after, 0o600 if plan.target.is_private else 0o666)
    return backup


def _remove(plan: Plan) -> Path | None:
    file, before = plan.target.file, plan.before
    receipt = load_receipt(file) or Receipt(str(file))
    is_untouched = receipt.written == _digest(before)
    after: bytes | None = files.encode(plan.document.text, before)
    if (receipt.is_new or plan.target.is_ours) and plan.document.text.strip() in ("", "{}"):
        after = None
    elif is_untouched and (original := _read_original(plan.target, receipt)) is not None:
        after = original
    backup = None if is_untouched else _back_up(plan)
    files.replace(file, before, after)
    discard_receipt(file)
    for folder in receipt.folders:
        with suppress(OSError):
            Path(folder).rmdir()
    return backup


def _read_original(target: SetupTarget, receipt: Receipt) -> bytes | None:
    """Returns the first backup, unless lore-ls is in that too. It preserves how an empty table or file was written."""
    with suppress(LoreError):
        data = files.read(Path(receipt.original)) if receipt.original else None
        if data is not None and _digest(data) == receipt.original_digest:
            document = SettingsDocument(target.file, files.decode(target.file, data))
            target.remove(document)
            return None if document.changes else data
    return None


def _back_up(plan: Plan) -> Path | None:
    file = plan.target.file
    folder = file.parent if plan.target.is_private else data_folder() / "backups"
    return None if plan.before is None else files.back_up(file, plan.before, folder)


def _save_receipt(receipt: Receipt) -> None:
    place = _receipt_file(Path(receipt.file))
    files.replace(place, files.read(place), json.dumps(asdict(receipt), indent=2).encode())


def _digest(data: bytes | None) -> str:
    return hashlib.sha256(data or b"").hexdigest()


def _receipt_file(file: Path) -> Path:
    return data_folder() / "setup" / f"{_digest(os.fsencode(os.path.realpath(file)))[:16]}.json"
