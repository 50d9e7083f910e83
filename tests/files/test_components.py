"""A Vue or Svelte script is read as a file of its language would be, and the rest as text."""

import pytest

from lore_ls import LoreError
from lore_ls.syntax.pieces import Pieces
from lore_ls.syntax.source import Source
from tests.anchor.markers import check
from tests.files.samples import CHANGED, COMPONENT, FRESH, note, states
from tests.lsp.editor import editor_with, until


@pytest.mark.parametrize("path", ["Pay.vue", "Pay.svelte"])
def test_a_function_is_a_symbol_and_a_comment_is_no_change(repo, path):
    repo.write(path, COMPONENT)
    done = repo.run("add", path, "--symbol", "charge", "--type", "warning", "--title", "Retry", "--body", "Because.")
    assert done.returncode == 0, done.stderr
    repo.replace(path, "send(amount)", "send(amount /* in cents */)")
    [found] = repo.json("list")
    assert (found["symbol"], found["line"], found["freshness"]) == ("charge", 13, "fresh")
    repo.replace(path, "attempt < 3", "attempt < 1")
    assert repo.json("list")[0]["freshness"] == "changed"


@pytest.mark.parametrize(
    ("text", "language", "names"),
    [
        (COMPONENT, "typescript", ["label", "charge"]),
        ("<script context='module' lang='tsx'>const f = () => <b/></script>", "tsx", ["f"]),
        ("<script\n  setup\n>\nfunction f() {}\n</script>\n<p>function g() {}</p>", "javascript", ["f"]),
        ('<script src="a.js" />\n<p>let g</p>\n<script>let f</script>', "javascript", ["f"]),
        ('<script type="application/ld+json">{"a": 1}</script>\n<script>let f</script>', "javascript", ["f"]),
        ("<!--\n<script>let g</script>\n-->\n<p>{'<script>'}</p>", "javascript", []),
        ("<script>\nfunction f() {}\n", "javascript", ["f"]),
    ],
)
def test_only_the_scripts_are_code(text, language, names):
    source = Source("a.svelte", text)
    assert (source.language.name, [one.name for one in source.outline.symbols]) == (language, names)
    assert not source.has_error


def test_a_script_in_another_language_says_so(repo):
    repo.write("a.vue", '<script lang="coffee">\nf = -> 1\n</script>\n')
    with pytest.raises(LoreError, match=r"neither JavaScript nor TypeScript.*give a line or a snippet"):
        note(repo, "a.vue", symbol="f")


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("<button", "(total)", "(0)"),
        ("<button", "支払う", "払う"),
        ("color", "red", "blue"),
        ("brand", "brand", "shop"),
    ],
)
def test_a_note_on_the_template_or_the_style_follows_its_own_text(repo, text, old, new):
    repo.write("Pay.vue", COMPONENT)
    note(repo, "Pay.vue", text)
    repo.commit()
    repo.replace("Pay.vue", "<template>", "<template>\n  <h1>Cart</h1>")
    repo.replace("Pay.vue", "attempt < 3", "attempt < 1")
    assert states(repo) == [FRESH]
    repo.replace("Pay.vue", old, new)
    assert states(repo) == [CHANGED]


def test_a_note_follows_a_function_from_a_component_to_a_module():
    function = "function charge(amount) {\n  return gateway.send(amount, retries)  «%s»\n}\n"
    check(
        before={"Pay.vue": f"<script>\n{function % 'note'}</script>\n"},
        after={"Pay.vue": "<script>\nimport { charge } from './bank'\n</script>\n", "bank.ts": function % "line fresh"},
    )


def test_the_text_while_typing_is_parsed_as_it_would_be_afresh():
    source = Source("Pay.vue", COMPONENT)
    pieces = Pieces(source)
    for old, new in (("< 3", "< 4"), ("<script>\n", "<!--\n<script>\n"), ("<!--\n", ""), (' lang="ts"', "")):
        pieces.at(13)
        source = Source("Pay.vue", source.text.replace(old, new), source)
        pieces = Pieces(source, pieces)
        piece, above = pieces.at(13)
        assert (above, str(piece.tree.root_node)) == (0, str(Source("Pay.vue", source.text).tree.root_node))


async def test_the_editor_judges_a_script_while_it_is_typed(repo):
    file = repo.write("Pay.vue", COMPONENT)
    note(repo, "Pay.vue", symbol="charge")
    async with editor_with() as editor:
        buffer = editor.open(file)
        buffer.insert("/* in cents */\n  ", before="for (")
        buffer.insert("<h1>Cart</h1>\n  ", before="<button")
        await until(buffer.diagnostics, [(14, "Information", "Keep it")])
        buffer.replace("< 3", "< 1")
        await until(lambda: [one[:2] for one in buffer.diagnostics()], [(14, "Warning")])


@pytest.mark.parametrize(
    ("old", "new", "state"),
    [("receipt", "answer", FRESH), ("amount: number", "amount: Cents", FRESH), ("gateway", "bank", CHANGED)],
)
def test_a_script_is_judged_by_meaning(repo, old, new, state):
    repo.write("Pay.vue", COMPONENT)
    note(repo, "Pay.vue", symbol="charge")
    repo.write("Pay.vue", COMPONENT.replace(old, new))
    assert states(repo) == [state]


def test_a_constant_of_another_script_counts(repo):
    repo.write("Pay.vue", COMPONENT.replace("< 3", "< TRIES").replace("<script>\n", "<script>\nconst TRIES = 3\n"))
    note(repo, "Pay.vue", symbol="charge")
    repo.replace("Pay.vue", "TRIES = 3", "TRIES = 1")
    assert states(repo) == [CHANGED]


@pytest.mark.parametrize(
    ("first", "last", "old", "new", "state"),
    [
        (14, 17, "(amount)", "(amount /* cents */)", FRESH),
        (14, 17, "return true", "return 1", CHANGED),
        (1, 4, "return true", "return 1", FRESH),
        (1, 4, "(total)", "(0)", CHANGED),
        (14, 17, "receipt", "answer", FRESH),
        (13, 26, "(amount)", "(amount /* cents */)", FRESH),
        (13, 26, "red", "blue", CHANGED),
    ],
)
def test_a_range_covers_script_and_text_alike(repo, first, last, old, new, state):
    repo.write("Pay.vue", COMPONENT)
    note(repo, "Pay.vue", line=first, end_line=last)
    repo.write("Pay.vue", COMPONENT.replace(old, new))
    assert states(repo) == [state]
