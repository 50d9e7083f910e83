"""A model that can be asked for JSON, whoever provides it."""

import json
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from lore_ls.compiler.models.failures import GarbledError, ModelError, PassingError, SlowError, quoted
from lore_ls.compiler.models.schemas import Json
from lore_ls.text.lines import SURROGATE

# Tries for each kind of failure. A slow or garbled reply has been paid for; a refused request has not.
_TRIES: dict[type[ModelError], int] = {PassingError: 5, SlowError: 2, GarbledError: 3}
_FIRST_PAUSE = 2.0
# Rate limits are per minute. A longer wait is better spent outside the program.
_LONGEST_PAUSE = 120.0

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
    def place(self) -> str:
        """Where prompts go, in words."""

    def complete(self, system: str, prompt: str, schema: Json) -> str:
        """The text of one reply."""


@dataclass(frozen=True)
class Model:
    provider: str
    """As in `LORE_MODEL_PROVIDER`, but never `auto`."""
    name: str | None
    """None if the endpoint chooses."""
    backend: Backend
    sleep: Callable[[float], None]

    def describe(self) -> str:
        return f"{self.name or 'the default model'} through {self.backend.place} ({self.provider})"

    def ask(self, system: str, prompt: str, schema: Json) -> Json:
        """The reply, with the top-level keys that the schema requires. Nothing below them has been checked.

        The schema describes an object, and the model is shown it. Keys whose value is null are left out.
        """
        system = encodable(system) + _SHAPE + json.dumps(schema, separators=(",", ":"))
        prompt = encodable(prompt)
        failures: Counter[type[ModelError]] = Counter()
        while True:
            try:
                return self._once(system + (_REMINDER if failures[GarbledError] else ""), prompt, schema)
            except (PassingError, GarbledError) as error:
                failures[type(error)] += 1
                if failures[type(error)] >= _TRIES[type(error)]:
                    raise
                if isinstance(error, PassingError):
                    self.sleep(_pause(error, failures[type(error)]))

    def _once(self, system: str, prompt: str, schema: Json) -> Json:
        text = self.backend.complete(system, prompt, schema)
        found = parse(text, schema)
        if found is None:
            said = quoted(text) or "an empty reply"
            raise GarbledError(f"{self.describe()} did not give the JSON asked for ({said}); try a larger LORE_MODEL")
        return found


def _pause(error: PassingError, failures: int) -> float:
    if error.retry_after is None:
        return _FIRST_PAUSE * 2.0 ** (failures - 1) * random.uniform(1, 1.25)
    if error.retry_after > _LONGEST_PAUSE:
        raise ModelError(f"{error}: it asks for {error.retry_after / 60:.0f} minutes") from None
    return error.retry_after


def parse(text: str, schema: Json) -> Json | None:
    """The object that has the schema's required keys, bare, fenced or amid prose. Of several, the last."""
    if not _OPENING.match(text.lstrip()):
        text = _THOUGHT_END.split(text, maxsplit=1)[-1]
    if text.lstrip().startswith("<think"):
        return None
    try:
        fitting = [found for found in _objects(text) if _fits(found, schema)]
        return dict(_tidied(fitting[-1])) if fitting else None
    except (ValueError, RecursionError):
        return None


def encodable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which UTF-8 cannot."""
    return SURROGATE.sub("\ufffd", text)


def _objects(text: str) -> Iterator[Json]:
    """Raises at a broken object: an example before it, or a whole object inside it, is not the answer."""
    position = 0
    while opening := _OPENING.search(text, position):
        found, position = _DECODER.raw_decode(text, opening.start())
        yield found


def _fits(found: Json, schema: Json) -> bool:
    """Only the top level counts, so that one bad item does not cost the caller all the others."""
    properties = schema.get("properties", {})
    return all(
        name in found and isinstance(found[name], _TYPES.get(str(properties.get(name, {}).get("type")), object))
        for name in schema.get("required", ())
    )


def _tidied(value: Any) -> Any:
    if isinstance(value, dict):
        return {encodable(key): _tidied(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_tidied(item) for item in value]
    return encodable(value) if isinstance(value, str) else value
