"""Changing the user's own settings file."""

from typing import Any

from lore_ls import settings
from lore_ls.errors import LoreError
from lore_ls.settings import Setting
from lore_ls.setup import files
from lore_ls.setup.document import SettingsDocument


def store(setting: Setting[Any], value: bool | int | str | list[str] | None) -> None:
    """Stores a value in the user's own settings; None restores the default. The rest stays, comments included."""
    if setting.reach == "variable":
        raise LoreError(f"{setting.name} cannot be stored; set {setting.variable}")
    if value is not None and setting.kind.read(value) is None:
        raise LoreError(f"{setting.name} must be {setting.kind.expects}, not {value!r}")
    file, keys = settings.user_file(), tuple(setting.name.split("."))
    before = files.read(file)
    document = SettingsDocument(file, files.decode(file, before))
    if value is None:
        document.delete(keys)
    else:
        document.set(keys, value)
    if document.changes:
        files.check_writable(file)
        files.replace(file, before, files.encode(document.text, before))
