"""A note's text cannot act in the editor that shows it."""

from dataclasses import replace

import pytest

from lore_ls.render.editor_markdown import escape_markdown
from lore_ls.render.hover import Card, format_hover
from lore_ls.workspace.records import Record

RECORD = Record(
    "id", "note", "T", "", "note", "team", "open", "n.md", "a.py", 1, None, "line", "fresh", None, None, None
)


@pytest.mark.parametrize(
    "text",
    [
        "See [the *docs*](https://example.com/a?b=1) and <https://example.com>, or [this](file:///a.py).",
        "Use `List<T>` and `[a](b)`, as a < b and x[0] <= 2.",
        "A `str | None` is fine.",
        "```html\n<img src=x> [a](command:b)\n```",
    ],
)
def test_ordinary_markdown_is_left_alone(text):
    assert escape_markdown(text) == text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("[a](command:quit)", r"[a]\(command:quit)"),
        ("[a]\n\n[a]: command:quit", "[a]\n\n[a]\\: command:quit"),
        ("<command:quit>", "&lt;command:quit>"),
        ("![a](https://example.com/a.png)", r"\![a](https://example.com/a.png)"),
        ("<img src='https://example.com'>", "&lt;img src='https://example.com'>"),
        ("<!-- never closed", "&lt;!-- never closed"),
        ("`a\n`<b>`", "\\`a\n`<b>`"),
        ("| `a | <b>` |", "| \\`a | &lt;b>\\` |"),
        ("~~~ py\nnever closed ```", "````py\nnever closed ```\n````"),
        ("- a\n  ```\n<b>", "- a\n```\n<b>\n```"),
        ("> ```\n<b>", "> \\`\\`\\`\n&lt;b>"),
        ("\x1b[31mred", "red"),
    ],
)
def test_what_could_act_becomes_text(text, shown):
    assert escape_markdown(text) == shown


def test_every_stored_field_is_inert():
    bad = "[a](command:quit)<b>"
    record = replace(RECORD, title=bad, body=bad, symbol=bad, path=bad, verified=bad, placement="symbol")
    shown = format_hover([Card(record, "file:///a (1).md", is_elsewhere=True)], markdown=True)
    assert "](command" not in shown and "<" not in shown
    assert shown.endswith("[open note](file:///a%20%281%29.md)")


def test_a_long_body_is_cut_and_its_fence_closed():
    shown = format_hover([Card(replace(RECORD, body="```\n" + "x\n" * 100), "file:///n.md")], markdown=True)
    assert "x\n```\n\n*… 71 more lines in the note*" in shown


def test_of_many_notes_the_warnings_stay_and_the_rest_are_named():
    records = [replace(RECORD, title=f"N{number}") for number in range(7)] + [
        replace(RECORD, title="W", type="warning")
    ]
    shown = format_hover([Card(record, "file:///n.md") for record in records], markdown=True)
    assert "**W**" in shown and "2 more notes: N5; N6." in shown
