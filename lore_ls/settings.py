"""The table of settings, and where lore-ls keeps the user's files. Hooks import this, so it loads almost nothing."""

import codecs
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from lore_ls.agents import AGENTS
from lore_ls.errors import LoreError
from lore_ls.frozen import frozen

Value = TypeVar("Value")
SettingSource = Literal["default", "user", "repository", "variable"]
Reach = Literal["variable", "user", "repository", "repository-off"]
"""What may set a setting: only its variable; the user's file too; a repository's too; or that only to turn it off."""

_APP = "lore-ls"
_PLATFORM_FOLDERS = {
    "linux": {"config": ".config", "data": ".local/share", "cache": ".cache"},
    "darwin": {
        "config": "Library/Application Support",
        "data": "Library/Application Support",
        "cache": "Library/Caches",
    },
}
_FLAG_WORDS = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(("0", "false", "no", "off"), False)


@frozen
class ValueType(Generic[Value]):
    expects: str
    read: Callable[[Any], Value | None]
    """Converts a TOML value or a variable's text. Returns None if it is invalid."""
    is_harmless: bool = False
    """Whether no value of it can name a command, an endpoint or a folder."""


@frozen
class Setting(Generic[Value]):
    name: str
    """Its key in the files, with dots between tables."""
    kind: ValueType[Value]
    default: Value
    variable: str | None = None
    reach: Reach = "user"


class SettingValue(NamedTuple, Generic[Value]):
    value: Value
    source: SettingSource
    origin: str | None
    """The variable's name or the file."""


def _parse_flag(raw: object) -> bool | None:
    return raw if isinstance(raw, bool) else _FLAG_WORDS.get(str(raw).lower())


def _parse_count(raw: object) -> int | None:
    return int(str(raw)) if str(raw).isdecimal() else None


def _parse_folder(raw: object) -> Path | None:
    is_path = isinstance(raw, str) and raw and "\0" not in raw
    return Path(os.path.realpath(os.path.expanduser(str(raw)))) if is_path else None


def _parse_folders(raw: object) -> tuple[Path, ...] | None:
    found = [_parse_folder(one) for one in (raw if isinstance(raw, list) else [raw])]
    return None if None in found else tuple(filter(None, found))


def _parse_encoding(raw: object) -> str | None:
    """Returns one name for each encoding. Only those that keep ASCII will do: the others are known by their mark."""
    try:
        name = codecs.lookup(str(raw)).name if b"a\n".decode(str(raw)) == "a\n" else None
    except (LookupError, ValueError):
        return None
    return "latin-1" if name == "iso8859-1" else name


def one_of(*choices: str) -> ValueType[str]:
    return ValueType(f"one of {', '.join(choices)}", lambda raw: raw if raw in choices else None, is_harmless=True)


FLAG: ValueType[bool] = ValueType("true or false", _parse_flag, is_harmless=True)
COUNT: ValueType[int] = ValueType("a whole number, 0 or more", _parse_count, is_harmless=True)
MILLISECONDS: ValueType[int | None] = ValueType("a whole number of milliseconds, 0 or more", _parse_count)
TEXT: ValueType[str] = ValueType("text in quotes", lambda raw: raw if isinstance(raw, str) else None)
ENCODING: ValueType[str] = ValueType(
    'the name of an encoding, such as "shift_jis", "gbk" or "cp1251"', _parse_encoding, is_harmless=True
)
FOLDER: ValueType[Path | None] = ValueType("a folder's path in quotes", _parse_folder)
FOLDERS: ValueType[tuple[Path, ...] | None] = ValueType("a folder's path in quotes, or a list of them", _parse_folders)

SETTINGS: dict[str, Setting[Any]] = {}


def define(
    name: str, kind: ValueType[Value], default: Value, variable: str | None = None, reach: Reach = "user"
) -> Setting[Value]:
    """Adds a row to the table."""
    if reach.startswith("repository") and not kind.is_harmless:
        raise ValueError(f"{name} could name a command, endpoint or folder, so a repository may not set it")
    SETTINGS[name] = setting = Setting(name, kind, default, variable, reach)
    return setting


# The table. Each row is also one in docs/setup.md.
HOME = define("home", FOLDER, None, "LORE_HOME", "variable")
ROOT = define("root", FOLDER, None, "LORE_ROOT", "variable")
SOURCE_ENCODING = define("source.encoding", ENCODING, "latin-1", reach="repository")
BRIEFING_TOKENS = define("briefing.tokens", COUNT, 1000, "LORE_BRIEFING_TOKENS", "repository")
CHECK_DOCS = define("check.docs", FLAG, False, "LORE_CHECK_DOCS", "repository")
SEND_BACK = define("rules.send_back", FLAG, True, "LORE_SEND_BACK", "repository-off")
HOOK_DEADLINE: Setting[int | None] = define("hook.deadline", MILLISECONDS, None, "LORE_HOOK_DEADLINE")
AUTO_CAPTURE = define("capture.auto", FLAG, False, "LORE_AUTO_CAPTURE", "repository-off")
MODEL_PROVIDER = define(
    "model.provider",
    one_of("auto", "claude-cli", "codex-cli", "anthropic", "openai", "none"),
    "auto",
    "LORE_MODEL_PROVIDER",
)
MODEL = define("model.name", TEXT, "", "LORE_MODEL")
MODEL_BASE_URL = define("model.base_url", TEXT, "", "LORE_MODEL_BASE_URL")
MODEL_TIMEOUT = define("model.timeout", COUNT, 300, "LORE_MODEL_TIMEOUT")
SEMANTIC = define("search.semantic", FLAG, False, "LORE_SEMANTIC")
EMBEDDING_MODEL = define("embedding.model", TEXT, "Xenova/all-MiniLM-L6-v2", "LORE_EMBEDDING_MODEL")
EMBEDDING_BASE_URL = define("embedding.base_url", TEXT, "", "LORE_EMBEDDING_BASE_URL")
AUTO_COMPILE = define("compile.auto", FLAG, False, "LORE_AUTO_COMPILE")
COMPILE_INTERVAL = define("compile.interval", COUNT, 600, "LORE_COMPILE_INTERVAL")
COMPILE_KEEP = define("compile.keep", one_of("lean", "balanced", "rich"), "balanced", "LORE_COMPILE_KEEP")
COMPILE_DAILY_CALLS = define("compile.daily_calls", COUNT, 200, "LORE_COMPILE_DAILY_CALLS")
TRANSCRIPT_FOLDERS = {name: define(f"capture.folders.{name}", FOLDERS, None) for name in AGENTS}


def get(setting: Setting[Value], *roots: Path) -> Value:
    return resolve(setting, *roots).value


def resolve(setting: Setting[Value], *roots: Path) -> SettingValue[Value]:
    """Returns a setting's value and its source.

    The variable wins, then the file of the first root that sets it, then the user's file, then the default.
    A repository that turns something off has the last word, over the variable too.
    """
    if setting.reach == "repository-off":
        for found in _find_in_repositories(setting, roots):
            if not found.value:
                return found
    if setting.variable and (text := os.environ.get(setting.variable, "").strip()):
        return SettingValue(_parse_value(setting, text, setting.variable), "variable", setting.variable)
    if setting.reach == "repository":
        for found in _find_in_repositories(setting, roots):
            return found
    if setting.reach != "variable" and (own := _find_in_file(setting, user_file(), None)):
        return own
    return SettingValue(setting.default, "default", None)


def explain_ignored(root: Path | None = None) -> list[str]:
    """Returns a reason for each key that has no effect, in a root's settings file or else in the user's."""
    file = repository_file(root) if root else user_file()
    reasons = []
    for name, raw in _load_file(file, root).items():
        setting = SETTINGS.get(name)
        if setting is None:
            reasons.append(f"{name} in {file} is not a setting of this version")
        elif setting.reach == "variable":
            reasons.append(f"{name} in {file} is ignored: only {setting.variable} sets it")
        elif root and setting.reach == "user":
            reasons.append(f"{name} in {file} is ignored: only your own settings may set it")
        elif _parse_value(setting, raw, f"{name} in {file}") and root and setting.reach == "repository-off":
            reasons.append(f"{name} in {file} is ignored: a repository may only turn it off")
    return reasons


def user_file() -> Path:
    return (get(HOME) or _platform_folder("config")) / "config.toml"


def repository_file(root: Path) -> Path:
    return root / ".lore" / f"{_APP}.toml"


def data_folder() -> Path:
    """Returns the folder for what must be kept, such as user notes and the trash."""
    return get(HOME) or _platform_folder("data")


def sessions_file() -> Path:
    return data_folder() / "sessions.db"


def cache_folder() -> Path:
    """Returns the folder for what may be deleted at any time."""
    return home / "cache" if (home := get(HOME)) else _platform_folder("cache")


def _platform_folder(kind: str) -> Path:
    """Returns our config, data or cache folder, without platformdirs if it can: that is a quarter of a hook's time."""
    home, chosen = os.environ.get("HOME", ""), os.environ.get(f"XDG_{kind.upper()}_HOME")
    if chosen is None and os.path.isabs(home) and (usual := _PLATFORM_FOLDERS.get(sys.platform)):
        return Path(home, usual[kind], _APP)
    import platformdirs

    return Path(getattr(platformdirs, f"user_{kind}_dir")(_APP, appauthor=False))


def _parse_value(setting: Setting[Value], raw: object, where: str) -> Value:
    value = setting.kind.read(raw)
    if value is None:
        raise LoreError(f"{where} must be {setting.kind.expects}, not {raw!r:.60}; correct or remove it")
    return value


def _find_in_repositories(setting: Setting[Value], roots: tuple[Path, ...]) -> Iterator[SettingValue[Value]]:
    return (found for root in roots if (found := _find_in_file(setting, repository_file(root), root)))


def _find_in_file(setting: Setting[Value], file: Path, root: Path | None) -> SettingValue[Value] | None:
    values = _load_file(file, root)
    if setting.name not in values:
        return None
    value = _parse_value(setting, values[setting.name], f"{setting.name} in {file}")
    return SettingValue(value, "repository" if root else "user", str(file))


def _load_file(file: Path, root: Path | None) -> dict[str, object]:
    """Returns the file's values by dotted name. A repository's file must lie within its `root`."""
    if not os.path.exists(file):
        return {}
    if not file.is_file() or (root and not file.resolve().is_relative_to(root.resolve())):
        raise LoreError(f"{file} is not a file of its own; put the settings themselves in its place")
    import tomllib

    try:
        return dict(_flatten(tomllib.loads(file.read_bytes().decode("utf-8-sig")), ""))
    except UnicodeDecodeError:
        raise LoreError(f"{file} is not UTF-8 text; save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise LoreError(f"{file} is not valid TOML ({error}); correct it") from None
    except OSError as error:
        raise LoreError(f"cannot read {file} ({error.strerror}); check its permissions") from error


def _flatten(table: dict[str, object], prefix: str) -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, dict) and prefix + key not in SETTINGS:
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
