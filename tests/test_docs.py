"""The manual names only what exists."""

import re
from pathlib import Path

import click
import pytest

from lore_ls import settings
from lore_ls.cli.main import cli

ROOT = Path(__file__).parent.parent
PATTERNS = ("README.md", "docs/**/*.md", "tests/*/README.md", "editors/*/README.md", "editors/claude-code/**/*.md")
PAGES = sorted(page for pattern in PATTERNS for page in ROOT.glob(pattern))
FENCED = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
SPAN = re.compile(r"`([^`]+)`")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def links(page):
    """Each relative link's file and anchor."""
    targets = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", SPAN.sub("", prose(page)))
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in targets]


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def command_lines(page):
    blocks = "\n".join(FENCED.findall(page.read_text(encoding="utf-8"))).replace("\\\n", "")
    found = re.findall(r"(?:^|\$ |&& |run: |bin/)lore-ls (.+?)(?= #| &&|$)", blocks, re.MULTILINE)
    return found + [span.removeprefix("lore-ls ") for span in SPAN.findall(prose(page)) if span.startswith("lore-ls ")]


def unknown_words(line):
    command, words = cli, line.split()
    while isinstance(command, click.Group) and words and words[0][0].islower():
        name, context = words.pop(0), click.Context(command)
        if name not in command.list_commands(context):
            return [name]
        command = command.get_command(context, name)
    flags = {flag for param in command.params for flag in (*param.opts, *param.secondary_opts)} | {"--help"}
    return [flag for flag in re.findall(r"(?<![\w-])--?[a-z][\w-]*", " ".join(words)) if flag not in flags]


@each_page
def test_links_resolve(page):
    broken = [(file, name) for file, name in links(page) if not file.exists() or (name and name not in anchors(file))]
    assert broken == []


@each_page
def test_commands_and_flags_exist(page):
    assert {line: words for line in command_lines(page) if (words := unknown_words(line))} == {}


@each_page
def test_paths_in_this_repository_exist(page):
    named = re.findall(r"`((?:lore_ls|tests|editors|docs)/[\w./-]*)`", prose(page))
    assert [path for path in named if not (ROOT / path).exists()] == []


def test_the_readme_links_every_page():
    assert set(ROOT.glob("docs/**/*.md")) - {file for file, _ in links(ROOT / "README.md")} == set()


def test_the_table_of_settings_is_complete():
    table = prose(ROOT / "docs/setup.md").partition("\n## Settings\n")[2]
    listed = dict(re.findall(r"^\| `([\w.-]+)` \| (?:`(\w+)` )?\|", table, re.MULTILINE))
    assert listed == {name: setting.variable or "" for name, setting in settings.SETTINGS.items()}
