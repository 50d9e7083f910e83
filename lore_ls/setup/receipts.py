"""What setup remembers of each file that it changed, so that it can take out exactly that."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from lore_ls.errors import LoreError
from lore_ls.settings import data_folder
from lore_ls.setup import files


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


def load(file: Path) -> Receipt | None:
    """Returns a file's receipt. A damaged one counts as none: most of what setup adds can be recognised without it."""
    try:
        return Receipt(**json.loads(files.read(_receipt_file(file)) or b""))
    except (LoreError, ValueError, TypeError):
        return None


def save(receipt: Receipt) -> None:
    place = _receipt_file(Path(receipt.file))
    files.replace(place, files.read(place), json.dumps(asdict(receipt), indent=2).encode())


def discard(file: Path) -> None:
    _receipt_file(file).unlink(missing_ok=True)


def digest(data: bytes | None) -> str:
    return hashlib.sha256(data or b"").hexdigest()


def _receipt_file(file: Path) -> Path:
    return data_folder() / "setup" / f"{digest(os.fsencode(os.path.realpath(file)))[:16]}.json"
