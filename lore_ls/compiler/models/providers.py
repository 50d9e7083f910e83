"""Chooses a model from the user's settings."""

import re
import time
from collections.abc import Callable

from lore_ls import settings
from lore_ls.compiler.models import endpoints
from lore_ls.compiler.models.agent_commands import Claude, Codex
from lore_ls.compiler.models.failures import ModelError, NoModelError
from lore_ls.compiler.models.model import Backend, Model

# In the order that `auto` tries them: a subscription before a key that is billed by the token.
_DEFAULT_MODELS = {
    "claude-cli": "haiku",
    "codex-cli": "gpt-6-luna",
    "anthropic": "claude-haiku-5-5",
    "openai": "gpt-6-luna",
}
# `auto` passes over the providers that cannot have a model of the name that the user gave.
_FAMILIES = {
    r"claude-": ("claude-cli", "anthropic"),
    r"(?:haiku|sonnet|opus)$": ("claude-cli",),
    r"gpt-\d|o\d": ("codex-cli", "openai"),
}
_COMMANDS: dict[str, type[Claude | Codex]] = {"claude-cli": Claude, "codex-cli": Codex}
# The system's timers overflow somewhere above it.
_LONGEST_TIMEOUT = 86_400
_WAYS = (
    "To get a model, log in to `claude` or `codex`, set ANTHROPIC_API_KEY or OPENAI_API_KEY, or set "
    "LORE_MODEL_BASE_URL to an OpenAI-compatible server, such as http://127.0.0.1:11434/v1 for Ollama."
)


def choose_model(sleep: Callable[[float], None] = time.sleep) -> Model:
    """Returns the first model that is available, without sending it anything. `sleep` waits between retries."""
    provider = settings.resolve(settings.MODEL_PROVIDER)
    name, base_url = settings.get(settings.MODEL).strip(), settings.get(settings.MODEL_BASE_URL).strip()
    if provider.value == "none":
        raise NoModelError(f"models are turned off by {provider.origin}; set the provider to `auto` to use one")
    if name.startswith("-") or not name.isprintable():
        raise ModelError(f"LORE_MODEL (model.name) must be a model's name, not {name!r:.60}; correct or remove it")
    is_named = provider.value != "auto"
    reasons = []
    for candidate in (provider.value,) if is_named else _list_providers(name, base_url):
        try:
            return Model(candidate, *_connect(candidate, name, base_url, is_named), sleep)
        except NoModelError as error:
            reasons.append(str(error))
    if is_named:
        raise NoModelError(f"{provider.origin} asks for {provider.value}, but {reasons[0]}. Mend that, or set `auto`.")
    raise NoModelError(f"no model is available: {'; '.join(reasons)}. {_WAYS}")


def _list_providers(name: str, base_url: str) -> tuple[str, ...]:
    # Whoever names a server wants their text to go nowhere else.
    if base_url:
        return (endpoints.detect_provider(base_url),)
    return next((some for family, some in _FAMILIES.items() if re.match(family, name)), tuple(_DEFAULT_MODELS))


def _connect(provider: str, name: str, base_url: str, is_named: bool) -> tuple[str | None, Backend]:
    seconds = min(settings.get(settings.MODEL_TIMEOUT) or _LONGEST_TIMEOUT, _LONGEST_TIMEOUT)
    usual = name or _DEFAULT_MODELS[provider]
    if provider in _COMMANDS:
        command = _COMMANDS[provider](usual, seconds)
        if not is_named:
            command.check_login()
        return usual, command
    endpoint = endpoints.locate(provider, base_url, is_named=is_named)
    # The variable alone is often left by a gateway that `claude` logs in to in another way.
    if provider == "anthropic" and not (is_named or endpoint.key):
        raise NoModelError("ANTHROPIC_API_KEY is not set")
    # The HTTP library takes longer to load than all the rest.
    from lore_ls.compiler.models.apis import ChatCompletions, Messages

    if provider == "anthropic":
        return usual, Messages(endpoint, usual, seconds)
    chosen = (name or None) if endpoint.is_custom else usual
    return chosen, ChatCompletions(endpoint, chosen, seconds)
