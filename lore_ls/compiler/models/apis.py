"""The wire formats: Anthropic's Messages, and OpenAI's Chat Completions as other servers speak it too."""

import json
import re
from abc import ABC, abstractmethod
from typing import Any, ClassVar

from lore_ls.compiler.models import schemas
from lore_ls.compiler.models.endpoints import Endpoint
from lore_ls.compiler.models.failures import Complaint, CutOffError, ModelError, TooLongError, make_refusal
from lore_ls.compiler.models.transport import CHECK_SETTINGS, post
from lore_ls.remote.replies import Json, redact

# Room for dozens of claims and some reasoning. It also ends a small model that repeats itself.
_REPLY_TOKENS = 8192
# Servers that do not know a parameter answer with any of these.
_REJECTIONS = (400, 422, 500, 501)


class Api(ABC):
    """Asks with every feature, and goes without each one that the endpoint rejects from then on."""

    features: ClassVar[dict[str, str]]
    """The optional features, each with a pattern of the errors about it. Of two that match, the first is dropped."""

    def __init__(self, endpoint: Endpoint, name: str | None, seconds: float) -> None:
        self.location = endpoint.origin
        self._endpoint = endpoint
        self._name = name
        self._seconds = seconds
        self._rejected: set[str] = set()

    def complete(self, system: str, prompt: str, schema: Json) -> str:
        while True:
            features = [feature for feature in self.features if feature not in self._rejected]
            body = self._build_body(system, prompt, schema, features)
            reply = post(self._endpoint, self._build_headers(), body, self._seconds)
            if not isinstance(reply, Complaint):
                break
            blamed = [feature for feature in features if re.search(self.features[feature], reply.text, re.IGNORECASE)]
            error = reply.to_error(self.location, self._endpoint.login_fix, CHECK_SETTINGS)
            if not blamed or reply.status not in _REJECTIONS:
                raise error
            if isinstance(error, TooLongError):
                # Some servers count the room kept for the reply against a small context.
                blamed = [feature for feature in blamed if feature.startswith("max_")]
                if not blamed:
                    raise error
            self._rejected.add(blamed[0])
        try:
            return self._read_text(reply)
        except (LookupError, TypeError, AttributeError):
            raise ModelError(
                f"{self.location} sent a reply of another API ({redact(json.dumps(reply))}); "
                "check LORE_MODEL_PROVIDER and LORE_MODEL_BASE_URL"
            ) from None

    @abstractmethod
    def _build_headers(self) -> dict[str, str]: ...

    @abstractmethod
    def _build_body(self, system: str, prompt: str, schema: Json, features: list[str]) -> Json: ...

    @abstractmethod
    def _read_text(self, reply: Json) -> str: ...


class Messages(Api):
    features: ClassVar = {"json_schema": r"output_config|output.format|schema|grammar|structured output"}

    def _build_headers(self) -> dict[str, str]:
        key = self._endpoint.key
        return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})

    def _build_body(self, system: str, prompt: str, schema: Json, features: list[str]) -> Json:
        messages = [{"role": "user", "content": prompt}]
        body: Json = {"model": self._name, "max_tokens": _REPLY_TOKENS, "system": system, "messages": messages}
        if "json_schema" in features:
            body["output_config"] = {"format": {"type": "json_schema", "schema": schemas.to_anthropic(schema)}}
        return body

    def _read_text(self, reply: Json) -> str:
        text, reason = _join_text(reply["content"]), reply.get("stop_reason")
        if reason in ("max_tokens", "model_context_window_exceeded"):
            raise CutOffError(self.location)
        if reason == "refusal":
            raise make_refusal(self.location, text or reason)
        return text


class ChatCompletions(Api):
    features: ClassVar = {
        "json_schema": r"response.format|schema|grammar|structured output",
        "json_object": r"response.format|json.(?:object|mode)|grammar",
        "max_tokens": r"max_tokens|max_new_tokens|in the completion|output tokens",
        "max_completion_tokens": r"max_(?:completion_|new_)?tokens|in the completion|output tokens",
        "system": r"system.{0,20}(?:role|message|prompt)|role.{0,40}system|roles must alternate|developer instruction",
    }

    def __init__(self, endpoint: Endpoint, name: str | None, seconds: float) -> None:
        super().__init__(endpoint, name, seconds)
        # OpenAI has replaced it, while other servers may ignore its successor and set no limit.
        if not endpoint.is_custom:
            self._rejected.add("max_tokens")

    def _build_headers(self) -> dict[str, str]:
        return {"authorization": f"Bearer {self._endpoint.key}"} if self._endpoint.key else {}

    def _build_body(self, system: str, prompt: str, schema: Json, features: list[str]) -> Json:
        body: Json = {"model": self._name} if self._name else {}
        if "system" in features:
            body["messages"] = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
        else:
            body["messages"] = [{"role": "user", "content": f"{system}\n\n{prompt}"}]
        if limits := [feature for feature in features if feature.startswith("max_")]:
            body[limits[0]] = _REPLY_TOKENS
        if "json_schema" in features:
            shape = {"name": "reply", "strict": True, "schema": schemas.to_openai(schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        elif "json_object" in features:
            body["response_format"] = {"type": "json_object"}
        return body

    def _read_text(self, reply: Json) -> str:
        choice = reply["choices"][0]
        message, reason = choice["message"], choice.get("finish_reason")
        if reason in ("length", "model_length"):
            raise CutOffError(self.location)
        if message.get("refusal") or reason == "content_filter":
            raise make_refusal(self.location, str(message.get("refusal") or reason))
        return _join_text(message.get("content") or "")


def _join_text(content: Any) -> str:
    """Returns the text of a reply's content, which is a string, or blocks that may include the model's thinking."""
    return content if isinstance(content, str) else "".join(part["text"] for part in content if part["type"] == "text")
