"""Stored text stays text in Markdown, as a CommonMark parser with GitHub's tables reads it."""

import re

from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from lore_ls.render.markdown import format_block, format_inline, format_quote, format_span

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKUP = [
    *(
        "<img src=x>",
        "<!--",
        "</details>",
        "![a](b)",
        "[a](b)",
        "[a]: b",
        "[^1]",
        "[!NOTE]",
        "<a@b.c>",
        "&lt;",
        "&#64;x",
    ),
    *("@octocat", "(@org/team)", "#12", "a/b#3", "GH-7", "!5", "https://a.b/c", "www.a.b", "0123abc", ":smile:", "$x$"),
    *(
        "`",
        "``",
        "```",
        "~~~",
        "` `",
        "\\",
        "|",
        "a | b\n--- | ---",
        "*a*",
        "_a_",
        "~~a~~",
        "# a",
        "---",
        "===",
        "- [ ] a",
    ),
]
PIECES = [
    *MARKUP,
    "1.",
    "2)",
    "-",
    "+",
    ">",
    "(",
    ")",
    "'",
    ".",
    "!",
    "word",
    " ",
    " ",
    "\n",
    "\n\n",
    "\r",
    "    ",
    "\t",
]
# What GitHub or GitLab would turn into a link or a picture, wherever it is outside code.
LINKED = re.compile(r"[@#$<]|!\d|GH-\d|://|www\.|[0-9a-f]{7}|:\w+:")

texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def read(markdown):
    """The kinds of all tokens, and the text. Fails if a host would link any of the text."""
    tokens = [one for block in PARSER.parse(markdown) for one in block.children or [block]]
    assert [one.content for one in tokens if one.type == "text" and LINKED.search(one.content)] == []
    return {re.sub("_open|_close", "", one.type) for one in tokens}, "".join(one.content for one in tokens)


def letters(text):
    return re.sub(r"[\s`]", "", text)


@given(texts)
@example(" ".join(MARKUP))
@example("\n".join(MARKUP))
def test_any_text_is_only_text(text):
    for markdown in format_inline(text, 999), format_span(text, 999), format_quote(text, 999), format_block([text]):
        kinds, shown = read(f"{markdown}\n\nafter")
        assert kinds <= {"paragraph", "blockquote", "text", "code_inline", "fence", "inline"}
        assert letters(shown) == letters(text) + "after"
        assert PARSER.render(f"{markdown}\n\nafter").endswith("<p>after</p>\n")


def test_prose_reads_as_it_was_written():
    text = "Don't call `send(x)` (or retry_all()), it's slow: ask @ops, 3 times."
    assert format_inline(text, 99) == "Don't call `send(x)` (or `retry_all()`), it's slow: ask `@ops`, 3 times."
