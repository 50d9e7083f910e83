"""Each limit of docs/security.md, at it and past it, with 1 GB of memory and 20 seconds of processor time."""

import json

import pytest

from lore_ls.disk.files import MAX_SOURCE_BYTES, MAX_SOURCE_LINES
from lore_ls.notes.layout import MAX_NOTE_BYTES
from lore_ls.search.query import MAX_QUERY_CHARACTERS
from lore_ls.syntax.parser import MAX_TREE_DEPTH
from lore_ls.syntax.source import MAX_PARSED_BYTES
from lore_ls.text.scrub import scrub
from tests.faults.process import Capped, run
from tests.lsp.editor import editor_with

PYTHON, SCRIPT = "def keep(a):\n    return a + 41\n", "function keep(a) {\n  return a + 41\n}\n"


def capped(repo, *arguments, **options):
    return run(repo.root, *arguments, fault=Capped(), **options)


def padded(start, size, unit="x"):
    return (start + unit * (size // len(unit)))[: size - 1] + "\n"


def nested(depth):
    return f"---\nx: {'[' * depth}{']' * depth}\n---\n# Title\n"


@pytest.mark.parametrize(
    ("at", "past", "cause"),
    [
        (padded("# Title\n", MAX_NOTE_BYTES, "[a `b\n"), padded("# Title\n", MAX_NOTE_BYTES + 1), "1 MiB"),
        (nested(31), nested(33), "32 levels"),
        (f"---\n{''.join(f'k{n}: [a]{chr(10)}' for n in range(5_000))}---\n# Title\n", nested(500_000), "32 levels"),
    ],
    ids=["size", "depth", "far deeper"],
)
def test_a_note(repo, at, past, cause):
    repo.write(".lore/notes/at.md", at)
    repo.write(".lore/notes/past.md", past)
    done = capped(repo, "list", "--json")
    assert [one["title"] for one in json.loads(done.stdout)] == ["Title"]
    assert "past.md" in done.stderr and cause in done.stderr
    assert capped(repo, "resolve", "at.md").code == (cause == "1 MiB"), "a rewrite may not take it past the limit"


def test_a_body_that_is_too_large_is_not_written(repo):
    capped(repo, "add", ".", "--title", "T", "--body", "-", stdin="x" * MAX_NOTE_BYTES).refused("1 MiB")
    assert not list(repo.root.rglob("*.md"))


# The file's name and text, and whether it is parsed.
SOURCES = {
    "the largest parsed": ("a.py", lambda: padded(PYTHON + "# ", MAX_PARSED_BYTES - 9), True),
    "too large to parse": ("a.py", lambda: padded(PYTHON + "# ", MAX_PARSED_BYTES + 1), False),
    "the deepest": ("a.js", lambda: SCRIPT + "[" * (MAX_TREE_DEPTH - 5) + "]" * (MAX_TREE_DEPTH - 5), True),
    "too deep": ("a.js", lambda: SCRIPT + "if (a) b()\n" + "else if (a) b()\n" * MAX_TREE_DEPTH, False),
    "too many steps": ("a.ts", lambda: SCRIPT + "a<b<(c,\n" * 50_000, False),
    "one wide error": ("a.py", lambda: PYTHON + "x = " + "([{" * 50_000, False),
    "the largest, on one line": ("a.cfg", lambda: padded(PYTHON + "      ", MAX_SOURCE_BYTES - 9, '"\\'), False),
    "the most lines": ("a.cfg", lambda: PYTHON + "/* x\n\n\n\n" * (MAX_SOURCE_LINES // 4 - 1), False),
}


@pytest.mark.parametrize("case", SOURCES)
def test_a_note_follows_its_line_in_a_file_that_is(repo, case):
    name, text, is_parsed = SOURCES[case]
    repo.write(name, text())
    note = capped(repo, "add", f"{name}:2", "--title", "T", "--json").json()
    assert note["symbol"] == ("keep" if is_parsed else None)
    repo.write(name, "\n\n" + text())
    [note] = capped(repo, "list", "--json").json()
    assert (note["line"], note["freshness"]) == (4, "fresh")


def test_a_parse_whose_steps_grow_slow_is_given_up(repo):
    # Python's scanner reads to the end of a run of comments from each of them.
    repo.write("a.py", PYTHON + "# c\n" * 200_000)
    assert capped(repo, "add", "a.py:2", "--title", "T", "--json").json()["line"] == 2


def test_a_change_at_the_far_end_of_a_long_line_is_seen(repo):
    for name in ("a.txt", "a.cfg"):
        repo.write(name, f"first\n{'word, ' * 500_000}yes\n")
        capped(repo, "add", f"{name}:2", "--title", "T").ok()
        repo.replace(name, "yes", "no")
    assert [(one["line"], one["freshness"]) for one in capped(repo, "list", "--json").json()] == [(2, "changed")] * 2


@pytest.mark.parametrize("tail", ["\n" * MAX_SOURCE_LINES, "#" * MAX_SOURCE_BYTES], ids=["lines", "bytes"])
def test_a_file_that_is_too_large_takes_only_file_notes_and_its_old_ones_do_not_wander(repo, tail):
    repo.write("a.py", PYTHON)
    note = capped(repo, "add", "a.py:2", "--title", "T", "--json").json()
    repo.write("a.py", PYTHON + tail)
    repo.write("b.py", PYTHON)
    shown = capped(repo, "show", note["id"], "--json").json()
    assert shown["placement"] == "lost" and "too large" in shown["how"]
    capped(repo, "add", "a.py:2", "--title", "T").refused("over 16 MB or 300,000 lines")
    capped(repo, "add", "a.py", "--title", "T").ok()


async def test_an_editors_buffer_has_the_same_limit(repo):
    file = repo.write("a.py", PYTHON)
    capped(repo, "add", "a.py:2", "--title", "Keep").ok()
    async with editor_with() as editor:
        buffer = editor.open(file, PYTHON + "\n" * MAX_SOURCE_LINES)
        assert "Keep" not in await buffer.hover("return")
        buffer.set(PYTHON)
        assert "Keep" in await buffer.hover("return")


def test_a_query(shop):
    query = " ".join(f"retry{number} OR (safe*" for number in range(1000))[:MAX_QUERY_CHARACTERS]
    assert shop.lore("search --json", query, fault=Capped()).json()
    shop.lore("search", query + "x", fault=Capped()).refused("10,001 characters")


@pytest.mark.parametrize("unit", ["password=", "key:", "pwd=a("])
def test_a_long_run_of_secret_names(repo, unit):
    done = run(
        repo.root, "session", "save", "--title", "T", "--summary", "-", stdin=unit * 30_000, fault=Capped(seconds=8)
    )
    done.ok()
    for place in ("password=§", "password=§&key=a", 'password="§ token=a"'):
        assert "hunter22" not in scrub("key=a&" * 40 + place.replace("§", "hunter22"))
