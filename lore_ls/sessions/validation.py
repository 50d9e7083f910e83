"""Validates, scrubs and normalises each value before it is stored. `what` names the value in error messages."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, get_args

from lore_ls.errors import LoreError
from lore_ls.sessions import times
from lore_ls.sessions.records import STORED_FIELDS, EditedCode, Persona, Session, SessionScope, SessionSource, WrittenBy
from lore_ls.sessions.store import to_json
from lore_ls.text.paths import repo_path
from lore_ls.text.scrub import scrub

# Far above a day's conversation, and still indexed in about a second.
MAX_CHARACTERS = 2_000_000
_MAX_NESTING = 50
_ID = re.compile(r"[^\x00-\x1f\x7f-\x9f\ud800-\udfff]{1,200}")


def clean_text(value: object, what: str, scrub: Callable[[str], str] = scrub) -> str:
    if not isinstance(value, str):
        raise LoreError(f"{what} must be text, not {type(value).__name__}")
    if len(value) > MAX_CHARACTERS:
        raise LoreError(f"{what} has {len(value):,} characters; shorten it to {MAX_CHARACTERS:,}")
    return scrub(value.replace("\0", "").encode(errors="replace").decode())


def clean_line(value: object, what: str) -> str:
    return " ".join(clean_text(value, what).split())


def clean_name(value: object, what: str) -> str:
    if not (cleaned := clean_line(value, what)):
        raise LoreError(f"{what} is empty; give one")
    return cleaned


def clean_names(values: object, what: str) -> tuple[str, ...]:
    """Cleans a list of names, dropping empty ones and those that repeat another in any case."""
    found: dict[str, str] = {}
    for cleaned in filter(None, (clean_line(value, f"each of {what}") for value in _check_list(values, what))):
        found.setdefault(cleaned.casefold(), cleaned)
    return tuple(found.values())


def check_id(value: object, what: str) -> str:
    """Validates an id. It must stay as its owner knows it, so one that scrubbing would change is refused."""
    if not isinstance(value, str) or not _ID.fullmatch(value := value.strip()) or scrub(value) != value:
        raise LoreError(f"{what} must be 1 to 200 characters with no control character or secret; use another")
    return value


def check_choice(value: object, options: object, what: str) -> Any:
    """Returns the value if it is one of `options`, a Literal type, and raises otherwise."""
    if value not in get_args(options):
        raise LoreError(f"{what} cannot be {value!r}; use one of {', '.join(get_args(options))}")
    return value


def clean_mapping(value: object, what: str) -> dict[str, Any]:
    """Returns a JSON object with every string scrubbed."""
    if not isinstance(value, Mapping):
        raise LoreError(f"{what} must be a JSON object, not {type(value).__name__}")
    return dict(_clean_json(value, what, _MAX_NESTING))


def clean_field(key: str, value: object) -> Any:
    """Cleans a value by the rule for the `Session` field named `key`."""
    return _FIELDS[key](value, key.replace("_", " "))


def clean_session(session: Session) -> dict[str, Any]:
    return {key: clean_field(key, getattr(session, key)) for key in STORED_FIELDS}


def _clean_json(value: object, what: str, depth: int) -> Any:
    if depth < 0:
        raise LoreError(f"{what} is nested more than {_MAX_NESTING} deep; flatten it")
    if isinstance(value, Mapping):
        return dict(
            _scrub_pair(clean_text(str(key), what), _clean_json(item, what, depth - 1)) for key, item in value.items()
        )
    if isinstance(value, list | tuple):
        return [_clean_json(item, what, depth - 1) for item in value]
    return value if value is None or isinstance(value, int | float) else clean_text(value, what)


def _scrub_pair(key: str, value: object) -> tuple[str, object]:
    """Scrubs a value together with its key: `{"password": "x"}` is recognised as a secret only by the key."""
    if isinstance(value, str) and "\n" not in value:
        opening = f'{to_json(key)}: "'
        if found := re.fullmatch(r'(\[REDACTED:[a-z-]+\])"', scrub(opening + to_json(value)[1:]).removeprefix(opening)):
            return key, found[1]
    return key, value


def _check_list(values: object, what: str) -> Iterable[Any]:
    if not isinstance(values, list | tuple):
        raise LoreError(f"{what} must be a list, not {type(values).__name__}")
    return values


def _clean_texts(values: object, what: str) -> tuple[str, ...]:
    cleaned = (clean_text(value, f"each of {what}").strip() for value in _check_list(values, what))
    return tuple(dict.fromkeys(filter(None, cleaned)))


def _clean_personas(values: object, what: str) -> tuple[Persona, ...]:
    """Cleans a list of personas. Where a name repeats, its last note wins."""
    given = (value if isinstance(value, Persona) else Persona(value) for value in _check_list(values, what))
    cleaned = (Persona(clean_name(p.name, "a persona's name"), _or_none(clean_text)(p.note, "its note")) for p in given)
    return tuple({persona.name.casefold(): persona for persona in cleaned}.values())


def _clean_edits(values: object, what: str) -> tuple[EditedCode, ...]:
    given = (value if isinstance(value, EditedCode) else EditedCode(value) for value in _check_list(values, what))
    return sort_edits(
        EditedCode(repo_path(clean_text(edit.path, "an edited path")), _or_none(clean_line)(edit.symbol, "a symbol"))
        for edit in given
    )


def sort_edits(edits: Iterable[EditedCode]) -> tuple[EditedCode, ...]:
    return tuple(sorted(set(edits), key=lambda edit: (edit.path, edit.symbol or "")))


def _check_flag(value: object, what: str) -> bool:
    if value not in (True, False):
        raise LoreError(f"{what} must be true or false, not {value!r}")
    return bool(value)


def _check_authors(value: object, what: str) -> dict[str, WrittenBy]:
    return {key: check_choice(author, WrittenBy, "an author") for key, author in clean_mapping(value, what).items()}


def _or_none(clean: Callable[[Any, str], str]) -> Callable[[object, str], str | None]:
    return lambda value, what: None if value in (None, "") else clean(value, what) or None


_FIELDS: dict[str, Callable[[Any, str], object]] = {
    "id": check_id,
    "title": clean_line,
    "summary": clean_text,
    "started": times.parse,
    "personas": _clean_personas,
    "edits": _clean_edits,
    "extra": clean_mapping,
    "authors": _check_authors,
    "scope": lambda value, what: check_choice(value, SessionScope, what),
    "source": lambda value, what: check_choice(value, SessionSource, what),
    **dict.fromkeys(("previous_summary", "reasoning_notes"), _or_none(clean_text)),
    **dict.fromkeys(("project", "agent", "surface", "branch", "origin"), _or_none(clean_line)),
    **dict.fromkeys(("ended", "expires", "created", "updated"), _or_none(times.parse)),
    **dict.fromkeys(("decisions", "artifacts", "open_questions", "cues"), _clean_texts),
    **dict.fromkeys(("tags", "skills"), clean_names),
    **dict.fromkeys(("pinned", "external"), _check_flag),
}
