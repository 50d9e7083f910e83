"""Files for tests of rules, with each expected match between « and »."""

import json

from lore_ls.rules.matching import find_matches
from lore_ls.syntax.source import Source
from lore_ls.text.rule import Rule
from tests.extras import require_rules


def make_rule(given):
    if isinstance(given, dict):
        return Rule("forbid", "ast-grep", json.dumps(given))
    return Rule("forbid", "regex" if given.startswith("/") and given.endswith(("/", "/i")) else "code", given)


def find(given, path, text):
    if isinstance(given, dict):
        require_rules()
    return find_matches(make_rule(given), Source(path, text))


def check(given, path, marked):
    text = marked.replace("«", "").replace("»", "")
    lines = [list(line) or [""] for line in text.split("\n")]
    for match in find(given, path, text):
        start, end = lines[match.line - 1], lines[match.end_line - 1]
        start[match.column] = "«" + start[match.column]
        end[max(match.end_column - 1, 0)] += "»"
    assert "\n".join(map("".join, lines)) == marked


def make_notebook(*cells):
    listed = [{"cell_type": kind, "metadata": {}, "source": text.splitlines(keepends=True)} for kind, text in cells]
    notebook = {"cells": listed, "metadata": {"language_info": {"name": "python"}}, "nbformat": 4}
    return json.dumps(notebook, indent=1, ensure_ascii=False)
