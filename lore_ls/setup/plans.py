"""Plans the changes to a settings file, and applies them."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lore_ls.errors import LoreError
from lore_ls.settings import data_folder
from lore_ls.setup import files, receipts
from lore_ls.setup.document import Change, SettingsDocument
from lore_ls.setup.model import Target
from lore_ls.setup.receipts import Receipt


@dataclass(frozen=True)
class Plan:
    target: Target
    executable: str | None
    """The path to register, or None to remove lore-ls."""
    before: bytes | None
    document: SettingsDocument

    @property
    def changes(self) -> list[Change]:
        return self.document.changes


def opened(file: Path) -> SettingsDocument:
    return _load_document(file, files.read(file))


def plan(target: Target, executable: str | None) -> Plan:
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
    current = shown if files.read(file) == shown.before else plan(shown.target, shown.executable)
    if not current.changes:
        return None
    files.check_writable(file)
    try:
        return _add(current) if current.executable else _remove(current)
    except OSError as error:
        where = Path(error.filename).parent if error.filename else file.parent
        raise LoreError(f"cannot change {file} ({error.strerror}); check that {where} can be written to") from error


def _load_document(file: Path, data: bytes | None) -> SettingsDocument:
    receipt = receipts.load(file) if data is not None else None
    return SettingsDocument(file, files.decode(file, data), receipt.memory if receipt else None)


def _add(plan: Plan) -> Path | None:
    file, before = plan.target.file, plan.before
    after = files.encode(plan.document.text, before)
    backup = _back_up(plan)
    receipt = receipts.load(file) if before is not None else None
    is_untouched = receipt is None or receipt.written == receipts.digest(before)
    if receipt is None:
        missing = [str(folder) for folder in file.parents if not folder.exists()]
        receipt = Receipt(str(file), before is None, missing, str(backup) if backup else None, receipts.digest(before))
    receipt.written = receipts.digest(after) if is_untouched else None
    receipt.memory = plan.document.memory
    # The receipt comes first, so that nothing is ever added without a record of it.
    receipts.save(receipt)
    files.replace(file, before, after, 0o600 if plan.target.is_private else 0o666)
    return backup


def _remove(plan: Plan) -> Path | None:
    file, before = plan.target.file, plan.before
    receipt = receipts.load(file) or Receipt(str(file))
    is_untouched = receipt.written == receipts.digest(before)
    after: bytes | None = files.encode(plan.document.text, before)
    if receipt.is_new and plan.document.text.strip() in ("", "{}"):
        after = None
    elif is_untouched and (original := _read_original(plan.target, receipt)) is not None:
        after = original
    backup = None if is_untouched else _back_up(plan)
    files.replace(file, before, after)
    receipts.discard(file)
    for folder in receipt.folders:
        with suppress(OSError):
            Path(folder).rmdir()
    return backup


def _read_original(target: Target, receipt: Receipt) -> bytes | None:
    """Returns the first backup, unless lore-ls is in that too. It preserves how an empty table or file was written."""
    with suppress(LoreError):
        data = files.read(Path(receipt.original)) if receipt.original else None
        if data is not None and receipts.digest(data) == receipt.original_digest:
            document = SettingsDocument(target.file, files.decode(target.file, data))
            target.remove(document)
            return None if document.changes else data
    return None


def _back_up(plan: Plan) -> Path | None:
    file = plan.target.file
    folder = file.parent if plan.target.is_private else data_folder() / "backups"
    return None if plan.before is None else files.back_up(file, plan.before, folder)
