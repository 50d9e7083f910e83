"""A model's reply in each wire format, as the shortest stream of server-sent events that the agents accept."""

import json
from typing import NamedTuple


class Call(NamedTuple):
    """A reply that calls a tool. Any other reply is a string."""

    name: str
    arguments: dict | str
    """A string is the input of one of OpenAI's custom tools."""
    namespace: str | None = None


def messages(reply, key):
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": f"toolu_{key}", "name": reply.name, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}, "tool_use"
    else:
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}, "end_turn"
    usage = {"input_tokens": 10, "output_tokens": 10}
    message = {"id": f"msg_{key}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    return _named(
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    )


def responses(reply, key):
    if isinstance(reply, Call):
        item = {"call_id": f"call_{key}", "name": reply.name, "namespace": reply.namespace}
        if isinstance(reply.arguments, str):
            item |= {"type": "custom_tool_call", "input": reply.arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(reply.arguments)}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply}]}
    usage = {"input_tokens": 10, "output_tokens": 10, "total_tokens": 20}
    return _named(
        {"type": "response.created", "response": {"id": f"resp_{key}"}},
        {"type": "response.output_item.done", "output_index": 0, "item": item | {"id": f"item_{key}"}},
        {"type": "response.completed", "response": {"id": f"resp_{key}", "usage": usage}},
    )


def chat(reply, key):
    if isinstance(reply, Call):
        function = {"name": reply.name, "arguments": json.dumps(reply.arguments)}
        call = {"index": 0, "id": f"call_{key}", "type": "function", "function": function}
        delta, stop = {"tool_calls": [call]}, "tool_calls"
    else:
        delta, stop = {"content": reply}, "stop"
    chunk = {"id": f"chat_{key}", "object": "chat.completion.chunk", "created": 1, "model": "mock"}
    usage = {"prompt_tokens": 10, "completion_tokens": 10, "total_tokens": 20}
    first = chunk | {"choices": [{"index": 0, "delta": {"role": "assistant"} | delta}]}
    last = chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": stop}], "usage": usage}
    return _unnamed(first, last) + "data: [DONE]\n\n"


def gemini(reply, key):
    is_call = isinstance(reply, Call)
    part = {"functionCall": {"id": key, "name": reply.name, "args": reply.arguments}} if is_call else {"text": reply}
    usage = {"promptTokenCount": 10, "candidatesTokenCount": 10, "totalTokenCount": 20}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return _unnamed({"candidates": [candidate], "usageMetadata": usage})


BY_PATH_END = {
    "/messages": messages,
    "/responses": responses,
    "/chat/completions": chat,
    ":streamGenerateContent": gemini,
}


def _named(*events):
    return "".join(f"event: {event['type']}\n{_unnamed(event)}" for event in events)


def _unnamed(*events):
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events)
