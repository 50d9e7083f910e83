import pytest

from lore_ls.compiler.models.model import parse

SCHEMA = {"type": "object", "properties": {"claims": {"type": "array"}}, "required": ["claims"]}


@pytest.mark.parametrize(
    "text",
    [
        '{"claims": ["a"]}',
        '\ufeff```json\n{"claims": ["a"]}\n```',
        'Here you are, with {braces} and f() {}:\n```\n{"claims": ["a"]}\n```\nAnything else?',
        '<think>Perhaps {"claims": [ or so.</think>{"claims": ["a"]}',
        'The shape is {"claims": []}, so: {"claims": ["a"], "summary": null}',
    ],
)
def test_the_object_is_found(text):
    assert parse(text, SCHEMA) == {"claims": ["a"]}


def test_strings_are_kept_as_they_are():
    assert parse('{"claims": ["```\n</think> {\\"a\\": 1}"]}', SCHEMA) == {"claims": ['```\n</think> {"a": 1}']}


@pytest.mark.parametrize(
    "text",
    [
        "No claims.",
        "[]",
        '{"claims": null}',
        '{"claims": "none"}',
        '{"error": {"claims": []}}',
        '{"claims": [{"claims": []}, ',
        'The shape is {"claims": []}, so: {"claims": ["a", ',
        '<think>I could say {"claims": []}',
        pytest.param('{"claims": ' + "[" * 100_000, id="deep"),
    ],
)
def test_nothing_else_is_taken_for_an_answer(text):
    assert parse(text, SCHEMA) is None
