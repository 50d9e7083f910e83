"""Which encoding a repository's files are in where they are not Unicode, and what to say when that seems wrong."""

from contextlib import suppress
from pathlib import Path

from lore_ls import settings
from lore_ls.errors import LoreError
from lore_ls.text.encoding import LATIN_1, find_encoding_of, read_source


def read_encoding(top: Path) -> str:
    """Returns the setting. A broken settings file must not hide every note, so `explain_misreading` reports it."""
    with suppress(LoreError):
        return settings.get(settings.SOURCE_ENCODING, top)
    return LATIN_1


def explain_misreading(top: Path, name: str, data: bytes, shown: str | None = None) -> str | None:
    """Says why a file's text may be garbled, and how to mend that. `shown` is its text in an editor, if it is open."""
    wanted = read_encoding(top)
    used, text = read_source(data, wanted) or ("utf-8", "")
    if used.startswith("utf") or (shown is not None and _find_letters(text) <= _find_letters(shown)):
        return None
    try:
        is_set = settings.resolve(settings.SOURCE_ENCODING, top).source != "default"
    except LoreError as error:
        return f"{name} is not UTF-8, and is read as {used} because {error}"
    where = settings.repository_file(Path()).as_posix()
    if shown is not None and (actual := find_encoding_of(data, shown)):
        fix = f'if the editor is right, put source.encoding = "{actual}" in {where}'
        return f"the editor reads {name} as {actual}, but lore-ls as {used}, so its notes may seem changed; {fix}"
    if not is_set:
        fix = f'if that is wrong, name its encoding in {where}, as in source.encoding = "shift_jis"'
        return f"{name} is not UTF-8, so it is read as {used}; {fix}"
    if used != wanted:
        return f"{name} is neither UTF-8 nor {wanted}, so it is read as {used}; convert it, or correct source.encoding"
    return None


def _find_letters(text: str) -> set[str]:
    """Returns the characters in which two readings of the same bytes can differ."""
    return {character for character in set(text) if not character.isascii()}
