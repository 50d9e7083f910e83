"""The `Model` type, which asks any provider for JSON, retries failures and parses the reply."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from lore_ls.compiler.models.failures import GarbledError
from lore_ls.remote.replies import Json, redact
from lore_ls.remote.retries import call_with_retries
from lore_ls.text.lines import SURROGATE

_SHAPE = "\n\nReply with one JSON object and nothing else. It must follow this JSON schema:\n"
_REMINDER = "\n\nYour last reply was not such an object. Give valid JSON with every required key."

_TYPES: dict[str, type] = {"array": list, "object": dict, "string": str, "boolean": bool}
# Some chat templates put the opening tag into the prompt, so only the closing one is certain.
_THOUGHT_END = re.compile(r"</think(?:ing)?>")
_OPENING = re.compile(r'\{\s*["}]')
# Small models put real line breaks inside strings.
_DECODER = json.JSONDecoder(strict=False)


class Backend(Protocol):
    @property
    def location(self) -> str:
        """Says in words where prompts go."""

    def complete(self, system: str, prompt: str, schema: Json) -> str:
        """Returns the text of one reply."""


@dataclass(frozen=True)
class Model:
    provider: str
    """The provider's name as in `LORE_MODEL_PROVIDER`, but never `auto`."""
    name: str | None
    """The model's name, or None if the endpoint chooses."""
    backend: Backend
    sleep: Callable[[float], None]

    def describe(self) -> str:
        return f"{self.name or 'the default model'} through {self.backend.location} ({self.provider})"

    def ask(self, system: str, prompt: str, schema: Json) -> Json:
        """Returns the reply, with the top-level keys that the schema requires. Nothing below them has been checked.

        The schema describes an object, and the model is shown it. Keys whose value is null are left out.
        """
        system = _replace_surrogates(system) + _SHAPE + json.dumps(schema, separators=(",", ":"))
        prompt = _replace_surrogates(prompt)
        reminder = ""

        def attempt() -> Json:
            nonlocal reminder
            try:
                return self._ask_once(system + reminder, prompt, schema)
            except GarbledError:
                reminder = _REMINDER
                raise

        return call_with_retries(attempt, self.sleep)

    def _ask_once(self, system: str, prompt: str, schema: Json) -> Json:
        text = self.backend.complete(system, prompt, schema)
        found = parse(text, schema)
        if found is None:
            said = redact(text) or "an empty reply"
            raise GarbledError(f"{self.describe()} did not give the JSON asked for ({said}); try a larger LORE_MODEL")
        return found


def parse(text: str, schema: Json) -> Json | None:
    """Returns the last object in the text that has the schema's required keys, bare, fenced or amid prose."""
    if not _OPENING.match(text.lstrip()):
        text = _THOUGHT_END.split(text, maxsplit=1)[-1]
    if text.lstrip().startswith("<think"):
        return None
    try:
        fitting = [found for found in _scan_objects(text) if _has_required_keys(found, schema)]
        return dict(_tidy(fitting[-1])) if fitting else None
    except (ValueError, RecursionError):
        return None


def _replace_surrogates(text: str) -> str:
    """Replaces lone surrogates, which JSON can hold and UTF-8 cannot."""
    return SURROGATE.sub("\ufffd", text)


def _scan_objects(text: str) -> Iterator[Json]:
    """Yields each JSON object. A broken one raises, since an example before it or an object in it is no answer."""
    position = 0
    while opening := _OPENING.search(text, position):
        found, position = _DECODER.raw_decode(text, opening.start())
        yield found


def _has_required_keys(found: Json, schema: Json) -> bool:
    """Whether it has the required keys. Only the top level counts, so that one bad item does not lose the others."""
    properties = schema.get("properties", {})
    return all(
        name in found and isinstance(found[name], _TYPES.get(str(properties.get(name, {}).get("type")), object))
        for name in schema.get("required", ())
    )


def _tidy(value: Any) -> Any:
    if isinstance(value, dict):
        return {_replace_surrogates(key): _tidy(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_tidy(item) for item in value]
    return _replace_surrogates(value) if isinstance(value, str) else value
