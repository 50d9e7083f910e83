"""Typing in a large file, where requests are answered from a preview and the exact work waits for a pause."""

import asyncio
import json
import random
import re
import shutil
import threading
from contextlib import closing, contextmanager, suppress
from types import SimpleNamespace

import pytest
from lsprotocol import types

from lore_ls.actor import PERSON
from lore_ls.lsp import edits
from lore_ls.lsp.client import ClientFeatures
from lore_ls.lsp.diagnostics import start_of
from lore_ls.lsp.preview.basis import build_basis
from lore_ls.lsp.preview.changed_lines import ChangedLines
from lore_ls.lsp.preview.preview import Preview
from lore_ls.lsp.publisher import Publisher
from lore_ls.lsp.repos import OpenRepos
from lore_ls.lsp.tracker import Tracker
from lore_ls.lsp.views import LARGE_LINES, NeedsExactView
from lore_ls.workspace.workspace import Workspace
from tests.lsp.editor import editor_with, note, until
from tests.lsp.test_random_edits import change
from tests.syntax.editing import versions

FILLER = "".join(f"    int step{number}() {{\n        return {number};\n    }}\n\n" for number in range(10))
MEMBERS = """
    static final int RETRIES = 3;

    // The gateway drops one
    // request in a hundred.
    int charge(int amount) {
        int receipt = 0;
        for (int attempt = 0; attempt < RETRIES; attempt++) {
            receipt = gateway.send(amount, attempt);
        }
        return receipt;
    }

    void refund(int number) {
        audit(number);
        gateway.cancel(number);
        charge(0);
    }
"""
PYTHON = '''
    # The gateway drops one
    # request in a hundred.
    @audited
    def charge(self, amount):
        """Safe to call twice."""
        for attempt in range(RETRIES):
            receipt = gateway.send(amount, attempt)
        return receipt

    def refund(self, number):
        audit(number)
        gateway.cancel(number)
        self.charge(0)
'''
# What is edited, after what stands above it and before what stands below.
FILES = {
    "Pay.java": (f"package shop;\n\npublic class Pay {{\n{FILLER}", MEMBERS, "}\n"),
    "Pay.cs": (f"namespace Shop\n{{\nclass Pay\n{{\n{FILLER}", MEMBERS.replace("static final", "const"), "}\n}\n"),
    "pay.cpp": (
        f"#ifndef OFF\nAPI void broken(int x) CHECKED(1 +);\nnamespace shop {{\n{FILLER}",
        MEMBERS.replace("final", "const"),
        "}\n#endif\n",
    ),
    "pay.py": ("RETRIES = 3\n\n\nclass Pay:\n" + "    def step(self):\n        return 1\n\n" * 14, PYTHON, ""),
}
LARGE = "".join(FILES["Pay.java"]) + "\n" * LARGE_LINES
PULLING = {"textDocument": {"diagnostic": {}}}


def write_noted(repo, name, text):
    file = repo.write(name, text)
    for title in ("drops", "def charge" if name.endswith(".py") else "int charge", "for ", "gateway.send", "cancel"):
        note(repo, name, title, title=title.strip())
    note(repo, name, "audit(n", last="gateway.cancel", title="range")
    repo.commit()
    return file


def replace_text(document, old, new):
    text = "".join(document.lines)
    document.lines, edit = edits.apply(document.lines, *change(text, text.replace(old, new)), "utf-32")
    document.repo.edit(document, edit)


def states(view):
    records = (one.record for one in view.details)
    return {one.title: (one.line, one.end_line, one.symbol, one.placement, one.freshness) for one in records}


@pytest.mark.parametrize("seed", range(5))
def test_lines_that_no_edit_touched_are_found(seed):
    chance, old = random.Random(seed), [f"line {number}\n" for number in range(30)]
    lines, changes = old, ChangedLines(old)
    for text in versions("".join(old), chance, 20):
        lines, edit = edits.apply(lines, *change("".join(lines), text), "utf-32")
        changes.apply(edit)
        assert changes.read_new(range(len(lines))) == [line.rstrip("\n") for line in lines]
        for index in (one for one in range(len(old)) if not changes.within(one, one + 1)):
            assert lines[changes.move(index)] == old[index] and index in changes.trace(changes.move(index))


@pytest.mark.parametrize("name", FILES)
def test_a_final_preview_says_what_the_exact_view_does(repo, name):
    above, code, below = FILES[name]
    file, chance, seen = write_noted(repo, name, above + code + below), random.Random(name), []
    with closing(Workspace.open(file.parent, PERSON)) as workspace:
        for _ in range(6):
            tracker = Tracker(workspace, file, lines := edits.split(above + code + below))
            preview = Preview(build_basis(workspace, tracker.view(), [], None))
            for text in versions(code, chance, 3):
                lines, edit = edits.apply(lines, *change("".join(lines), above + text + below), "utf-32")
                tracker.edit(lines, edit)
                preview.edit(edit)
                exact = tracker.view()
                with suppress(NeedsExactView):
                    shown = preview.view(lines)
                    if preview.is_final() and not exact.is_half_typed:
                        assert states(shown) == states(exact), text
                        assert [one.diff for one in shown.details] == [one.diff for one in exact.details], text
                        seen.append({one[-1] for one in states(shown).values()})
    assert {"fresh"} in seen and {"fresh", "changed"} in seen


@contextmanager
def previewing(file):
    """Yields a function that makes replacements, and returns the preview, the lines and the exact view."""
    with closing(Workspace.open(file.parent, PERSON)) as workspace:
        tracker = Tracker(workspace, file, lines := edits.split(file.read_text()))
        preview = Preview(build_basis(workspace, tracker.view(), [], None))

        def after(*replacements):
            nonlocal lines
            for old, new in replacements:
                text = "".join(lines)
                lines, edit = edits.apply(lines, *change(text, text.replace(old, new)), "utf-32")
                tracker.edit(lines, edit)
                preview.edit(edit)
            return preview, lines, tracker.view()

        yield after


@pytest.mark.parametrize("name", FILES)
def test_one_edited_name_is_judged_as_the_whole_file_judges_it(repo, name):
    above, code, below = FILES[name]
    seen = set()
    with previewing(write_noted(repo, name, text := above + code + below)) as after:
        for word in re.finditer(r"\b(amount|attempt|charge|receipt|send|drops|twice|number)\b", code):
            edited = above + f"{code[: word.end()]}x{code[word.end() :]}" + below
            preview, lines, exact = after((text, edited))
            assert states(preview.view(lines)) == states(exact), edited
            seen.add(states(exact)["def charge" if name.endswith(".py") else "int charge"][-1])
            after((edited, text))
    assert seen == {"fresh", "changed"}


@pytest.mark.parametrize("name", ["Pay.java", "Pay.cs", "pay.py"])
def test_a_note_on_a_long_class_is_judged_by_its_heading(repo, name):
    file = repo.write(name, "".join(FILES[name]))
    note(repo, name, "class Pay", title="class")
    with previewing(file) as after:
        for old, new, freshness in (("class Pay", "class  Pay", "fresh"), ("  Pay", " Pays", "changed")):
            preview, lines, exact = after((old, new))
            assert states(preview.view(lines)) == states(exact) and states(exact)["class"][-1] == freshness
        assert not preview.is_final()


@pytest.mark.parametrize("name", FILES)
def test_a_renamed_function_changes_the_note_on_its_class_at_once(repo, name):
    file, refund = repo.write(name, "".join(FILES[name])), "def refund" if name.endswith(".py") else "void refund"
    note(repo, name, "namespace shop" if name.endswith(".cpp") else "class Pay", title="class")
    note(repo, name, refund, title="function")
    note(repo, name, refund, title="`refund` is logged")
    note(repo, name, "audit(n", title="statement")
    repo.commit()
    with previewing(file) as after:
        preview, lines, exact = after(("refund", "refunds"))
        shown = preview.view(lines)
        assert preview.is_final() and states(shown) == states(exact)
        assert {title for title, one in states(shown).items() if one[-1] == "fresh"} == {"function", "statement"}
        explained = [[(one.diff, one.reason, one.removed_names) for one in view.details] for view in (shown, exact)]
        assert explained[0] == explained[1]
        after(("cancel(", "void_payment("))
        assert not preview.is_final()
        preview, lines, exact = after(("refunds", "refund"))
        assert preview.is_final() and states(preview.view(lines)) == states(exact)


@pytest.mark.parametrize(
    ("old", "new", "freshness"),
    [("panics", "panicked", "fresh"), ("panics", "panic", "changed"), ("drops", "never drops", "fresh")],
)
def test_one_edited_token_elsewhere_in_a_function_counts_only_if_it_ends_it(repo, old, new, freshness):
    file = repo.write("pay.go", "package shop\n\nfunc pay() {\n\t// It drops one.\n\tpanics(0)\n\tsend(1)\n}\n")
    note(repo, "pay.go", "send(", title="send")
    repo.commit()
    with previewing(file) as after:
        preview, lines, exact = after((old, new))
        assert states(preview.view(lines)) == states(exact) and states(exact)["send"][-1] == freshness


@pytest.mark.parametrize("is_declaration_saved", [False, True])
def test_a_rename_across_members_is_not_previewed_as_a_change(repo, is_declaration_saved):
    file, declaration = repo.write("Pay.java", text := "".join(FILES["Pay.java"])), ("int charge", "int bill")
    note(repo, "Pay.java", "charge(0)", title="call")
    repo.commit()
    if is_declaration_saved:
        file.write_text(text.replace(*declaration))
    with previewing(file) as after:
        preview, lines, exact = after(("charge(0)", "bill(0)"), *([] if is_declaration_saved else [declaration]))
        assert states(exact)["call"][-1] == "fresh"
        with pytest.raises(NeedsExactView):
            preview.view(lines)


def test_the_rename_of_an_overload_is_not_previewed_as_harmless(repo):
    file = repo.write("Pay.java", "".join(FILES["Pay.java"]).replace("step3", "refund"))
    note(repo, "Pay.java", "void refund", title="function")
    repo.commit()
    with previewing(file) as after:
        preview, lines, exact = after(("void refund", "void repay"))
        with pytest.raises(NeedsExactView):
            preview.view(lines)
        assert states(exact)["function"][-1] == "changed"


def test_the_candidates_for_a_gone_line_move_with_the_text(repo):
    file = repo.write("Pay.java", text := "".join(FILES["Pay.java"]))
    note(repo, "Pay.java", "gateway.cancel")
    repo.commit()
    twins = "".join(f"void {name}() {{\n        gateway.cancel(number);\n    }}\n" for name in "ab")
    file.write_text(text[: text.index("void refund")] + twins + "}\n")
    with previewing(file) as after:
        preview, lines, exact = after(("package", "\n\npackage"))
        assert preview.view(lines).details[0].candidates == exact.details[0].candidates != ()


def test_a_client_that_pulled_a_preview_is_asked_to_pull_the_exact_view():
    sent = []
    publisher = Publisher(SimpleNamespace(protocol=SimpleNamespace(send_request=sent.append)))
    client = ClientFeatures(pulls_diagnostics=True, refreshes=frozenset([types.WORKSPACE_DIAGNOSTIC_REFRESH]))
    document = SimpleNamespace(uri="file:///Pay.java", version=1)
    publisher.record_preview(document.uri, [types.Diagnostic(start_of(0), "changed")])
    publisher.publish_open(client, document, [], [])
    publisher.refresh(client)
    assert sent == [types.WORKSPACE_DIAGNOSTIC_REFRESH]


async def test_keystrokes_are_answered_while_the_worker_is_busy(repo):
    file, repos = write_noted(repo, "Pay.java", LARGE), OpenRepos(lambda _: None, lambda _: None)
    document, released = repos.open(file.as_uri(), 1, LARGE), threading.Event()

    async def after(old, new):
        replace_text(document, old, new)
        view = await asyncio.wait_for(document.repo.current_view(document), 20)
        return {title: (one[0], *one[-2:]) for title, one in states(view).items()}

    def at(text):
        return next(number for number, line in enumerate(document.lines, 1) if text in line)

    try:
        await document.repo.current_call_sites(document, 0)
        document.repo.run(lambda _: released.wait())
        assert (await after("package", "\n\npackage"))["gateway.send"] == (at("gateway.send"), "line", "fresh")
        [site] = await document.repo.current_call_sites(document, at("charge(0)") - 1)
        assert [(one.title, one.line) for one in site.records] == [("int charge", at("int charge"))]
        assert (await after("audit(", 'audit("'))["range"] == (at("audit("), "line", "fresh")
        assert (await after('audit("', 'audit("x", '))["range"] == (at("audit("), "line", "changed")
        assert (await after('"x", ', '"x, '))["range"] == (at("audit("), "line", "changed")
        assert (await after('"x, ', ""))["range"] == (at("audit("), "line", "fresh")
        line = "        gateway.cancel(number);\n"
        assert (await after(line, ""))["cancel"] == (at("void refund"), "symbol", "changed")
        assert (await after("        charge(0)", f"{line}        charge(0)"))["cancel"][1:] == ("line", "fresh")
    finally:
        released.set()
        await asyncio.gather(*map(asyncio.wrap_future, repos.close_all()))


async def test_a_note_that_is_edited_while_its_view_waits_for_the_worker_is_read_again(repo):
    repo.write("pay.py", "pass\n")
    file = repo.write(".lore/notes/slip.md", "---\npath: pay.py\ntype: warn\n---\n# Slip\n")
    repos, released = OpenRepos(lambda _: None, lambda _: None), threading.Event()
    document = repos.open(file.as_uri(), 1, file.read_text())
    try:
        document.repo.run(lambda _: released.wait())
        waiting = asyncio.ensure_future(document.repo.view(document))
        await asyncio.sleep(0)
        replace_text(document, "warn", "warning")
        released.set()
        assert (await waiting).lines == (await document.repo.view(document)).lines == document.lines
    finally:
        released.set()
        await asyncio.gather(*map(asyncio.wrap_future, repos.close_all()))


async def test_a_hover_in_a_large_file_in_the_background_renews_only_its_own_call_sites(repo):
    files = [write_noted(repo, name, LARGE) for name in ("a/Pay.java", "b/Pay.java")]
    repos = OpenRepos(lambda _: None, lambda _: None)
    first, second = (repos.open(file.as_uri(), 1, LARGE) for file in files)
    line = next(index for index, text in enumerate(first.lines) if "audit(n" in text) + 2
    try:
        await second.repo.current_call_sites(second, 0)
        next(repo.root.glob(".lore/*/int-charge.md")).write_text(
            "---\npath: a/Pay.java\nsymbol: Pay.charge\n---\n# New\n"
        )
        first.repo.expire()
        views = [await one.repo.view(one) for one in (first, second)]
        await first.repo.run(lambda _: None)
        await first.repo.current_call_sites(first, line)
        await first.repo.run(lambda _: None)
        [site] = await first.repo.current_call_sites(first, line)
        assert [one.title for one in site.records] == ["New"]
        assert await second.repo.view(second) is views[1]
    finally:
        await asyncio.gather(*map(asyncio.wrap_future, repos.close_all()))


async def test_a_pause_in_half_typed_text_leaves_the_next_keystroke_quick(repo):
    file, repos = write_noted(repo, "Pay.java", LARGE), OpenRepos(lambda _: None, lambda _: None)
    document, released = repos.open(file.as_uri(), 1, LARGE), threading.Event()
    try:
        await document.repo.current_call_sites(document, 0)
        replace_text(document, "int receipt = 0;", "int receipt = 0; if (amount) {")
        document.repo.expire()
        assert (await document.repo.view(document)).is_half_typed
        await document.repo.run(lambda _: None)
        document.repo.run(lambda _: released.wait())
        replace_text(document, "audit(number)", "audit(0)")
        view = await asyncio.wait_for(document.repo.current_view(document, is_final=True), 20)
        assert (states(view)["range"][-1], states(view)["gateway.send"][-1]) == ("changed", "fresh")
    finally:
        released.set()
        await asyncio.gather(*map(asyncio.wrap_future, repos.close_all()))


async def test_an_idle_server_agrees_with_the_command(repo, tmp_path):
    file, chance = write_noted(repo, "Pay.java", LARGE), random.Random(7)
    changes = [
        ("RETRIES = 3", "RETRIES = 4"),
        ("int receipt = 0;", "int receipt = 1;"),
        ("        audit(number);", "        return;\n        audit(number);"),
        ("gateway.send(amount, ", "gateway.send(amount + 1, "),
        ("drops one", "drops two"),
        ("public class", "\n\npublic class"),
        ("void refund", "void repay"),
        ("        gateway.cancel(number);\n", "        \n"),
    ]
    chance.shuffle(changes)
    copy = shutil.copytree(repo.root, tmp_path / "copy")
    async with editor_with() as editor:
        buffer = editor.open(file)
        for some in (changes[:3], changes[3:6], changes[6:]):
            for old, new in some:
                buffer.replace(old, new)
                await buffer.hints()
            (copy / "Pay.java").write_text(buffer.text)
            listed = json.loads(repo.run("list", "--json", cwd=copy).stdout)
            expected = sorted((one["line"] or 1, one["freshness"] != "fresh") for one in listed)
            await until(lambda: sorted((one[0], one[1] == "Warning") for one in buffer.diagnostics()), expected)
        assert not editor.messages()


@pytest.mark.parametrize(
    ("old", "new", "code"), [("RETRIES = 3", "RETRIES = 4", "changed"), ("return 7;", "return sleep(7);", "broken")]
)
async def test_a_client_that_cannot_be_asked_to_pull_again_is_told_of_a_change_elsewhere(repo, old, new, code):
    file = repo.write("Pay.java", LARGE)
    note(repo, "Pay.java", "for (")
    note(repo, "Pay.java", type="note", forbid=["sleep("])
    async with editor_with(PULLING) as editor:
        buffer = editor.open(file)
        await buffer.hover("for (")
        buffer.replace(old, new)
        report = await editor.client.text_document_diagnostic_async(types.DocumentDiagnosticParams(buffer.id))
        [found] = [one for one in report.items if one.code == code]
        buffer.insert("\n", before="package")
        report = await editor.client.text_document_diagnostic_async(types.DocumentDiagnosticParams(buffer.id))
        [moved] = [one for one in report.items if one.code == code]
        assert (moved.range.start.line - 1, moved.range.end.character) == (
            found.range.start.line,
            found.range.end.character,
        )


async def test_a_long_list_comes_whole(repo, pay):
    for number in range(450):
        repo.write(f".lore/notes/n{number}.md", f"---\npath: pay.py\n---\n# Nöte {number}\n")
    async with editor_with(rootUri=repo.root.as_uri()) as editor:
        every, one = await editor.command("list", groupBy="file"), await editor.command("list", text="449")
        assert len(every["records"]) == every["total"] == len(every["groups"][0]["items"]) == 450
        assert one["records"][0] in every["records"]
