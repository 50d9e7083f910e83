"""The HTTP providers, against a loopback server."""

import email.utils
import socket
import time
import traceback

import pytest

from lore_ls.compiler.models.failures import BadReplyError, CutOffError, ModelError, TooLongError, TransientError
from lore_ls.compiler.models.providers import choose_model
from tests.claims.model_server import ModelServer, Raw, Stopped, failure

CLAIM = {"type": "object", "properties": {"statement": {"type": "string"}, "maxItems": {"type": "string"}}}
SCHEMA = {
    "type": "object",
    "properties": {"claims": {"type": "array", "maxItems": 9, "items": CLAIM | {"required": ["statement"]}}},
    "required": ["claims"],
}
GOOD = {"claims": [{"statement": "Never retry"}]}
KEY = "plain-words-for-a-key"


@pytest.fixture
def pauses():
    return []


@pytest.fixture
def ask(model_server, pauses):
    def asking(*replies):
        model_server.replies = list(replies)
        return choose_model(pauses.append).ask("Find claims.", "We never retry.", SCHEMA)

    return asking


@pytest.fixture(params=["openai", "anthropic"])
def provider(request, model_server, variables):
    variables(LORE_MODEL_PROVIDER=request.param, **{f"{request.param.upper()}_API_KEY": KEY})
    return request.param


def test_openai_gets_a_strict_schema_and_only_its_own_key(ask, model_server, variables):
    variables(OPENAI_API_KEY=KEY, ANTHROPIC_API_KEY="the-other-key")
    assert ask({"claims": [{"statement": "Never retry", "maxItems": None}]}) == GOOD
    [request] = model_server.requests
    assert (request.path, request.body["model"], request.prompt) == (
        "/v1/chat/completions",
        "loopback",
        "We never retry.",
    )
    assert request.headers["authorization"] == f"Bearer {KEY}" and "the-other-key" not in repr(request)
    assert request.system.startswith("Find claims.") and '"required":["claims"]' in request.system
    shape = request.body["response_format"]["json_schema"]
    assert shape["strict"] is True
    assert shape["schema"]["properties"]["claims"]["items"] == {
        "type": "object",
        "properties": {"statement": {"type": "string"}, "maxItems": {"anyOf": [{"type": "string"}, {"type": "null"}]}},
        "required": ["statement", "maxItems"],
        "additionalProperties": False,
    }


def test_anthropic_gets_a_closed_schema_and_only_its_own_key(ask, model_server, variables):
    variables(LORE_MODEL_PROVIDER="anthropic", ANTHROPIC_API_KEY=KEY, OPENAI_API_KEY="the-other-key", LORE_MODEL=None)
    assert ask(GOOD) == GOOD
    [request] = model_server.requests
    assert (request.path, request.headers["x-api-key"]) == ("/v1/messages", KEY)
    assert request.headers["anthropic-version"] == "2023-06-01" and "the-other-key" not in repr(request)
    assert "haiku" in request.body["model"] and request.body["max_tokens"] > 0
    assert request.body["output_config"]["format"]["schema"]["properties"]["claims"] == {
        "type": "array",
        "items": CLAIM | {"required": ["statement"], "additionalProperties": False},
    }


def test_passing_failures_are_retried_with_growing_pauses(ask, provider, pauses):
    in_body = Raw(200, {"error": {"code": 502, "message": "upstream"}})
    assert ask(failure(529, "Overloaded"), Raw(None), Raw(200, '{"choi'), in_body, GOOD) == GOOD
    assert len(pauses) == 4 and pauses == sorted(set(pauses))


def test_retries_end(ask, model_server):
    with pytest.raises(ModelError, match=r"busy or down \(HTTP 503: <h1>down</h1>\); try again later"):
        ask(Raw(503, "<h1>down</h1>"))
    assert len(model_server.requests) == 5


@pytest.mark.parametrize(
    ("headers", "least", "most"),
    [
        (lambda: {"Retry-After": "7"}, 7, 7),
        (lambda: {"Retry-After": "1", "retry-after-ms": "250"}, 0.25, 0.25),
        (lambda: {"Retry-After": email.utils.formatdate(time.time() + 100, usegmt=True)}, 10, 100),
        (lambda: {"Retry-After": "-3"}, 0, 0),
        (lambda: {"Retry-After": "nan"}, 2, 2.5),
    ],
)
def test_retry_after_is_obeyed(ask, pauses, headers, least, most):
    assert ask(failure(429, "Rate limit reached", headers()), GOOD) == GOOD
    assert len(pauses) == 1 and least <= pauses[0] <= most


@pytest.mark.parametrize(
    ("reply", "kind", "message"),
    [
        (failure(401, f"Incorrect API key provided: {KEY}"), ModelError, "check the key in OPENAI_API_KEY"),
        (failure(403, "Forbidden"), ModelError, "denied access"),
        (failure(429, "You exceeded your current quota", code="insufficient_quota"), ModelError, "add credit"),
        (failure(400, "Your credit balance is too low"), ModelError, "add credit"),
        (failure(402, "Pay"), ModelError, "add credit"),
        (failure(429, "Slow down", {"retry-after": "3600"}), TransientError, "asks for 60 minutes"),
        (failure(404, "model 'loopback' not found\x1b[2J"), ModelError, r"not found \[2J.*check LORE_MODEL"),
        (failure(400, "Too much", code="context_length_exceeded"), TooLongError, "too long"),
        (failure(400, "prompt is too long: 210000 tokens > 200000 maximum"), TooLongError, "too long"),
        (failure(500, "the request exceeds the available context size"), TooLongError, "too long"),
        (failure(429, "Request too large for it on tokens per min (TPM)"), TooLongError, "too long"),
        (Raw(413, "<html>"), TooLongError, "too long"),
        (failure(400, "Filtered", code="content_filter"), BadReplyError, "declined"),
        (Raw(200, {"choices": [{"message": {"content": None, "refusal": "No."}}]}), BadReplyError, r"\(No.\)"),
        (Raw(200, "<html>", {"content-type": "text/html"}), ModelError, "a web page"),
        (Raw(200, {"choices": []}), ModelError, "another API"),
        (Raw(200, iter([b" " * 9_000_000])), ModelError, "more than any"),
    ],
)
def test_what_a_retry_cannot_help_stops_at_once(ask, model_server, variables, pauses, reply, kind, message):
    variables(OPENAI_API_KEY=KEY)
    with pytest.raises(ModelError, match=message) as raised:
        ask(reply, GOOD)
    assert type(raised.value) is kind
    assert (len(model_server.requests), pauses) == (1, [])
    assert KEY not in "".join(traceback.format_exception(raised.value))


def test_a_cut_off_reply_is_never_taken_even_if_it_parses(ask, provider):
    with pytest.raises(CutOffError):
        ask(Stopped('{"claims": []}', {"openai": "length", "anthropic": "max_tokens"}[provider]))
    with pytest.raises(BadReplyError, match="declined"):
        ask(Stopped('{"claims": []}', {"openai": "content_filter", "anthropic": "refusal"}[provider]))


def test_broken_json_is_asked_for_again_and_is_never_no_claims(ask, model_server, pauses):
    assert ask('{"claims": [', "", GOOD) == GOOD
    assert ["last reply" in request.system for request in model_server.requests] == [False, True, True]
    with pytest.raises(BadReplyError, match=r"did not give the JSON asked for \({}\)"):
        ask({})
    assert (len(model_server.requests), pauses) == (6, [])


def test_what_an_endpoint_rejects_is_left_out_from_then_on(model_server):
    def picky(request):
        if "max_tokens" in request.body:
            return failure(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if "response_format" in request.body:
            return Raw(422, {"detail": [{"loc": ["body", "response_format"], "msg": "Extra inputs are not permitted"}]})
        return failure(500, "System role not supported") if len(request.body["messages"]) > 1 else GOOD

    model_server.replies = [picky]
    model = choose_model(pytest.fail)
    assert [model.ask("Find claims.", "Text", SCHEMA) for _ in range(2)] == [GOOD, GOOD]
    formats = [request.body.get("response_format", {}).get("type") for request in model_server.requests]
    assert formats == ["json_schema", "json_schema", "json_object", None, None, None]
    last = model_server.requests[-1]
    assert (
        "max_completion_tokens" in last.body and last.prompt.startswith("Find claims.") and last.prompt.endswith("Text")
    )


def test_an_anthropic_model_without_structured_output(ask, model_server, variables):
    variables(LORE_MODEL_PROVIDER="anthropic")
    assert ask(failure(400, "'loopback' does not support output format."), GOOD) == GOOD
    assert ["output_config" in request.body for request in model_server.requests] == [True, False]


def test_room_for_the_reply_is_given_up_to_fit_a_small_context(ask):
    full = failure(
        400, "This model's maximum context length is 4096 tokens (9 in the messages, 8192 in the completion)"
    )
    assert ask(lambda request: full if any(key.startswith("max_") for key in request.body) else GOOD) == GOOD


def test_a_redirect_is_not_followed(ask, provider):
    with ModelServer() as other, pytest.raises(ModelError, match=f"redirects to {other.origin}/v1/messages, which"):
        ask(Raw(307, "", {"location": f"{other.origin}/v1/messages?ticket=1"}))
    assert other.requests == []


def test_a_local_model_is_not_reached_through_a_proxy(ask, variables):
    with ModelServer() as proxy:
        variables(HTTP_PROXY=proxy.origin, ALL_PROXY=proxy.origin)
        assert ask(GOOD) == GOOD
    assert proxy.requests == []


def test_a_silent_or_trickling_endpoint_times_out(ask, model_server, variables):
    def blanks():
        while not model_server.closing.wait(0.05):
            yield b" "

    variables(LORE_MODEL_TIMEOUT=1)
    with pytest.raises(ModelError, match="did not answer in 1 s; raise LORE_MODEL_TIMEOUT"):
        ask(lambda _: model_server.closing.wait() and GOOD, Raw(200, blanks()))


def test_a_local_server_that_is_not_running(variables):
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        variables(LORE_MODEL_PROVIDER="openai", LORE_MODEL_BASE_URL=f"http://127.0.0.1:{bound.getsockname()[1]}")
        with pytest.raises(ModelError, match="start the server"):
            choose_model(pytest.fail).ask("", "", SCHEMA)


def test_auto_keeps_the_vendors_key_from_a_server_and_says_so(ask, model_server, variables):
    variables(LORE_MODEL_PROVIDER=None, LORE_MODEL=None, OPENAI_API_KEY=KEY)
    with pytest.raises(
        ModelError, match="OPENAI_API_KEY is not sent there, so put that endpoint's key in LORE_MODEL_API"
    ):
        ask(failure(401, "No key"))
    variables(LORE_MODEL_API_KEY="its-own")
    assert ask(GOOD) == GOOD
    assert [request.headers.get("authorization") for request in model_server.requests] == [None, "Bearer its-own"]
    assert "model" not in model_server.requests[0].body
    assert choose_model().describe() == f"the default model through {model_server.origin} (openai)"


def test_half_a_surrogate_pair_goes_neither_out_nor_in(model_server):
    model_server.replies = ['{"claims": ["\\ud83d"]}']
    assert choose_model().ask("", "日本 \ud83d", SCHEMA) == {"claims": ["\ufffd"]}
    assert model_server.requests[0].prompt == "日本 \ufffd"
