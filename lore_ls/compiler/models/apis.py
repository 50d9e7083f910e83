"""The wire formats: Anthropic's Messages, and OpenAI's Chat Completions as other servers speak it too."""

import json
import re
from abc import ABC, abstractmethod
from typing import Any, ClassVar

from lore_ls.compiler.models import schemas
from lore_ls.compiler.models.endpoints import Endpoint
from lore_ls.compiler.models.failures import Complaint, ModelError, TooLongError, cut_off, quoted, refusal
from lore_ls.compiler.models.schemas import Json
from lore_ls.compiler.models.transport import CHECK_SETTINGS, post

# Room for dozens of claims and some reasoning. It also ends a small model that repeats itself.
_REPLY_TOKENS = 8192
# Servers that do not know a parameter answer with any of these.
_REJECTIONS = (400, 422, 500, 501)


class Api(ABC):
    """Asks with every feature, and goes without each one that the endpoint rejects from then on."""

    features: ClassVar[dict[str, str]]
    """For each, a pattern of the complaints that are about it. Of two that match, the first goes."""

    def __init__(self, endpoint: Endpoint, name: str | None, seconds: float) -> None:
        self.place = endpoint.origin
        self._endpoint = endpoint
        self._name = name
        self._seconds = seconds
        self._rejected: set[str] = set()

    def complete(self, system: str, prompt: str, schema: Json) -> str:
        while True:
            features = [feature for feature in self.features if feature not in self._rejected]
            reply = post(self._endpoint, self._headers(), self._body(system, prompt, schema, features), self._seconds)
            if not isinstance(reply, Complaint):
                break
            blamed = [feature for feature in features if re.search(self.features[feature], reply.text, re.IGNORECASE)]
            error = reply.error(self.place, self._endpoint.login_fix, CHECK_SETTINGS)
            if not blamed or reply.status not in _REJECTIONS:
                raise error
            if isinstance(error, TooLongError):
                # Some servers count the room kept for the reply against a small context.
                blamed = [feature for feature in blamed if feature.startswith("max_")]
                if not blamed:
                    raise error
            self._rejected.add(blamed[0])
        try:
            return self._text(reply)
        except (LookupError, TypeError, AttributeError):
            raise ModelError(
                f"{self.place} sent a reply of another API ({quoted(json.dumps(reply))}); "
                "check LORE_MODEL_PROVIDER and LORE_MODEL_BASE_URL"
            ) from None

    @abstractmethod
    def _headers(self) -> dict[str, str]: ...

    @abstractmethod
    def _body(self, system: str, prompt: str, schema: Json, features: list[str]) -> Json: ...

    @abstractmethod
    def _text(self, reply: Json) -> str: ...


class Messages(Api):
    features: ClassVar = {"json_schema": r"output_config|output.format|schema|grammar|structured output"}

    def _headers(self) -> dict[str, str]:
        key = self._endpoint.key
        return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})

    def _body(self, system: str, prompt: str, schema: Json, features: list[str]) -> Json:
        messages = [{"role": "user", "content": prompt}]
        body: Json = {"model": self._name, "max_tokens": _REPLY_TOKENS, "system": system, "messages": messages}
        if "json_schema" in features:
            body["output_config"] = {"format": {"type": "json_schema", "schema": schemas.for_anthropic(schema)}}
        return body

    def _text(self, reply: Json) -> str:
        text, reason = _joined(reply["content"]), reply.get("stop_reason")
        if reason in ("max_tokens", "model_context_window_exceeded"):
            raise cut_off(self.place)
        if reason == "refusal":
            raise refusal(self.place, text or reason)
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

    def _headers(self) -> dict[str, str]:
        return {"authorization": f"Bearer {self._endpoint.key}"} if self._endpoint.key else {}

    def _body(self, system: str, prompt: str, schema: Json, features: list[str]) -> Json:
        body: Json = {"model": self._name} if self._name else {}
        if "system" in features:
            body["messages"] = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
        else:
            body["messages"] = [{"role": "user", "content": f"{system}\n\n{prompt}"}]
        if limits := [feature for feature in features if feature.startswith("max_")]:
            body[limits[0]] = _REPLY_TOKENS
        if "json_schema" in features:
            shape = {"name": "reply", "strict": True, "schema": schemas.for_openai(schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        elif "json_object" in features:
            body["response_format"] = {"type": "json_object"}
        return body

    def _text(self, reply: Json) -> str:
        choice = reply["choices"][0]
        message, reason = choice["message"], choice.get("finish_reason")
        if reason in ("length", "model_length"):
            raise cut_off(self.place)
        if message.get("refusal") or reason == "content_filter":
            raise refusal(self.place, str(message.get("refusal") or reason))
        return _joined(message.get("content") or "")


def _joined(content: Any) -> str:
    """Content is text, or blocks among which may be the model's thinking."""
    return content if isinstance(content, str) else "".join(part["text"] for part in content if part["type"] == "text")
