"""Daily work in real VS Code, from a project without notes to a crowded one. The tests share one window."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.editors.vscode.workbench import until, workbench
from tests.lsp.editor import note
from tests.scratch import Repo

FILES = {
    "bank.py": "def post(batch):\n    book.lock()\n    book.append(batch)\n    book.release()\n    return len(batch)\n",
    "cart.py": "def total(prices):\n    net = sum(prices)\n    tax = net * 0.2\n    return round(net + tax, 2)\n",
    "mail.py": "def send(letter):\n    letter.sign(key)\n    print(letter)\n    return smtp.deliver(letter)\n",
    "client.py": "# Keep in sync with TIMEOUT in server.py\nTIMEOUT = 30\n",
    "server.py": "TIMEOUT = 30\n",
    ".cursor/rules/style.mdc": "Prices are added up in `cart.py`.\n",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Repo(tmp_path_factory.mktemp("work") / "project")
    for name, text in FILES.items():
        project.write(name, text)
    project.git("init", "-q")
    project.commit()
    return project


@pytest.fixture(scope="module")
def window(project, tmp_path_factory):
    with workbench(project.root, tmp_path_factory.mktemp("vscode")) as code:
        code.icon.click()
        expect(code.sidebar).to_contain_text("No notes here yet")
        yield code


@pytest.fixture
def code(window, project):
    """The window, which each test leaves without tabs, notes or changed code."""
    yield window
    window.press("Escape", "Control+K", "Control+W")
    expect(window.tabs).to_have_count(0)
    for file in project.root.glob(".lore/*/*.md"):
        file.unlink()
    project.git("checkout", "-q", ".")
    expect(window.sidebar).to_contain_text("No notes here yet")


def records(project):
    return {record["title"]: record for record in project.json("list")}


def test_an_empty_sidebar_says_how_to_start_and_scans(code):
    expect(code.sidebar).to_contain_text("Put the cursor on a line of code")
    code.sidebar.get_by_role("button", name="Scan the Repository").click()
    until(lambda: len(code.rows_under("To review")), 1)
    expect(code.row("TIMEOUT")).to_contain_text("client.py")


def test_a_menu_whose_row_was_replaced_asks_and_spares_the_note_at_the_cursor(code, project):
    def rename():
        moved = meant.rename(meant.with_name("other.md"))
        moved.write_text(moved.read_text().replace("# Meant", "# Meant still"))
        until(lambda: "Meant still" in code.labels(), True)

    note(project, "bank.py", "book.lock", title="At the cursor")
    meant = note(project, "cart.py", "tax = net", title="Meant")
    code.open("bank.py")
    code.put_cursor("book.lock")
    code.menu("Meant", "Resolve", meanwhile=rename)
    code.answer("Which note?", "Meant", "Meant still")
    until(lambda: records(project)["Meant still"]["status"], "resolved")
    assert records(project)["At the cursor"]["status"] == "open"


def test_a_range_is_tinted_moved_and_given_another_place(code, project):
    note(project, "bank.py", "book.lock", last="book.append", title="In this order")
    code.open("bank.py")
    expect(code.tinted_lines).to_have_count(2)
    code.select_lines("book.lock", 3)
    code.command("Lore: Reattach Note")
    code.answer("Which note moves here?", "", "In this order")
    expect(code.row("In this order")).to_contain_text("bank.py:2-4")
    expect(code.tinted_lines).to_have_count(3)
    assert list(code.titles()) == ["book.lock()"]

    code.open("cart.py")
    code.select_lines("net = sum", 2)
    code.command("Lore: Add Another Place")
    code.answer("Which note also applies here?", "", "In this order")
    expect(code.row("In this order")).to_contain_text("bank.py:2-4, cart.py:2-3")
    code.put_cursor("tax = net")
    code.command("Lore: Next Place")
    code.is_at("bank.py", 2)
    code.command("Lore: Remove a Place")
    code.answer("Which place is removed?", "bank", "bank.py:2-4")
    expect(code.tinted_lines).to_have_count(0)


def test_keys_step_through_the_notes_of_the_file_and_the_project(code, project):
    for path, line in [("bank.py", 2), ("bank.py", 4), ("bank.py", 5), ("cart.py", 3)]:
        note(project, path, line, title=f"Stop {line}")
    expect(code.row("Stop")).to_have_count(4)
    code.open("bank.py")
    code.put_cursor("def post")
    for keys, path, line in [
        (["Shift+Alt+J"] * 3, "bank.py", 5),
        (["Shift+Alt+J"], "bank.py", 2),
        (["Shift+Alt+K"], "bank.py", 5),
        (["Control+Shift+Alt+J"], "cart.py", 3),
        (["Control+Shift+Alt+K"], "bank.py", 5),
    ]:
        code.press(*keys)
        code.is_at(path, line)


def test_the_walk_shows_each_diff_and_verifies_resolves_reattaches_or_skips(code, project):
    note(project, "server.py", "TIMEOUT", title="As the proxy's")
    for path, text in [("bank.py", "len(batch)"), ("cart.py", "0.2"), ("mail.py", "sign(key)")]:
        note(project, path, text, title=f"About {path}")
    (project.root / "server.py").unlink()
    for path, old, new in [("bank.py", "len(", "sum("), ("cart.py", "0.2", "0.3"), ("mail.py", "key", "seal")]:
        project.write(path, FILES[path].replace(old, new))
    expect(code.status).to_contain_text("4 to check")
    expect(code.icon).to_contain_text("4")

    code.command("Lore: Review Notes")
    code.choose("1 of 4: As the proxy's", "Reattach")
    expect(code.toasts).to_contain_text("Select the code for “As the proxy's”")
    code.open("client.py")
    code.put_cursor("TIMEOUT = 30")
    code.press("Enter")
    expect(code.row("As the proxy's")).to_contain_text("client.py:2")
    expect(code.panel).to_contain_text(re.compile(r"\+\s*return\ssum\(batch\)"))
    code.choose("2 of 4: About bank.py", "Verify")
    code.answer("Why does it still hold?", "Still a count")
    expect(code.panel).to_contain_text(re.compile(r"-\s*tax\s=\snet\s\*\s0\.2"))
    code.is_at("cart.py", 3)
    code.choose("3 of 4: About cart.py", "Resolve")
    code.choose("4 of 4: About mail.py", "Skip")
    expect(code.status).to_contain_text("1 still to check")
    expect(code.panel).to_be_hidden()
    found = records(project)
    assert found["About bank.py"]["verified_reason"] == "Still a count"
    assert found["About cart.py"]["status"] == "resolved"
    assert found["About mail.py"]["freshness"] == "changed"
    assert project.read("client.py") == FILES["client.py"]


def test_commands_act_on_the_note_around_the_cursor_and_make_rules(code, project):
    note(project, "cart.py", "def total", title="Elsewhere")
    file = note(project, "mail.py", "def send", title="Letters are signed")
    code.open("mail.py")
    until(code.titles, {"def send(letter):": "Letters are signed"})
    code.put_cursor("smtp.deliver")
    code.command("Lore: Change Note Type")
    code.answer("Type", "AI", "AI instruction")
    until(lambda: "type: ai-instruction" in file.read_text(), True)

    code.put_cursor("letter.sign")
    code.press("Shift+Home")
    code.command("Lore: Require the Selected Code")
    code.answer("Which note gets the rule?", "", "Letters are signed")
    code.put_cursor("print(letter)")
    code.press("Shift+Home")
    code.command("Lore: Forbid the Selected Code")
    code.answer("Which note gets the rule?", "new", "A new note")
    code.answer("Scope", "team", "Team")
    code.answer("Title", "Letters are private")
    expect(code.row("Letters are private")).to_be_visible()
    rules = {title: [(one["kind"], one["text"]) for one in found["rules"]] for title, found in records(project).items()}
    assert rules == {
        "Elsewhere": [],
        "Letters are signed": [("require", "letter.sign(key)")],
        "Letters are private": [("forbid", "print(letter)")],
    }


def test_a_notes_tab_takes_commands_and_follows_it_with_what_was_typed(code, project):
    note(project, "bank.py", "book.lock", title="Unrelated", scope="personal")
    personal = note(project, "cart.py", "tax = net", title="The rate is fixed", scope="personal")
    team = project.root / ".lore/notes" / personal.name
    code.menu("The rate is fixed", "Open Note")
    code.shows(f"local/{personal.name}")
    code.type_at_end("By law.")
    code.press("Alt+N")
    code.answer("What to do with this note", "share", "Share Note")
    code.confirm("Share")
    code.shows(f"notes/{team.name}")
    code.type_at_end(" Since May.")
    code.change_type_to_todo()
    code.type_at_end(" Ask first.")
    code.press("Control+S")
    until(lambda: "By law. Since May. Ask first." in team.read_text(), True)
    assert "type: todo" in team.read_text()
    expect(code.page.locator(".tab.dirty")).to_have_count(0)
    assert not personal.exists()

    team.rename(team.with_name("renamed.md"))
    code.shows("notes/renamed.md")
    expect(code.tabs).to_have_count(1)


def test_a_draft_leaves_nothing_or_gets_its_first_sentence_as_title(code, project):
    def open_draft():
        code.put_cursor("book.lock")
        code.press("Alt+N")
        code.answer("Type", "", "Note")
        code.answer("Scope", "team", "Team")
        code.answer("Title", "")
        expect(code.tabs.last).to_contain_text(".md")
        expect(code.line("path: bank.py")).to_be_visible()

    code.open("bank.py")
    open_draft()
    code.tabs.last.click(button="middle")
    until(lambda: list(project.root.glob(".lore/notes/*.md")), [])
    open_draft()
    code.type_at_end("\nThe book is shared. Two writers corrupt it.")
    code.press("Control+S")
    expect(code.line("# The book is shared")).to_be_visible()
    expect(code.line("<!--")).to_have_count(0)


@pytest.mark.parametrize("name", ["cart.py", "basket.py"], ids=["closed", "renamed"])
def test_a_verified_note_leaves_the_problems(code, project, name):
    note(project, "cart.py", "tax = net", title="The rate is fixed")
    project.write("cart.py", FILES["cart.py"].replace("0.2", "0.3"))
    code.open("cart.py")
    expect(code.problems).to_have_attribute("aria-label", re.compile("Warnings: 1"))
    if name == "cart.py":
        code.tabs.click(button="middle")
    else:
        project.git("mv", "cart.py", name)
    expect(code.row("The rate is fixed")).to_contain_text(f"changed · {name}")
    code.menu("The rate is fixed", "Verify Note")
    code.answer("Why does it still hold?", "")
    expect(code.problems).to_have_attribute("aria-label", re.compile("No Problems"))
    project.git("reset", "-q", "--hard")


def test_enter_straight_after_a_pasted_search_waits_for_its_rows(code, project):
    note(project, "bank.py", "book.lock", title="Locks first")
    note(project, "mail.py", "smtp", title="Never twice", body="The relay bills each delivery.")
    expect(code.row("Never twice")).to_be_visible()
    code.command("Lore: Search Notes")
    expect(code.quick_input.locator(".monaco-list-row.focused")).to_contain_text("Locks first")
    code.answer("Search notes", "billed deliveries")
    code.is_at("mail.py", 4)


def test_an_instruction_file_of_no_known_language_shows_a_stale_reference(code, project):
    (project.root / "cart.py").unlink()
    code.open("style.mdc")
    expect(code.squiggles).to_have_count(1)


def test_a_notebook_cell_has_the_title_and_the_hover(code, project):
    sources = [["import pandas\n"], ["seed = 7\n", "rate = 0.01\n"]]
    cells = [{"cell_type": "code", "metadata": {}, "outputs": [], "source": source} for source in sources]
    notebook = {"cells": cells, "metadata": {"language_info": {"name": "python"}}, "nbformat": 4, "nbformat_minor": 4}
    project.write("train.ipynb", json.dumps(notebook, indent=1))
    note(project, "train.ipynb", "rate = 0.01", title="Higher rates diverge", body="Tried up to 0.1.")
    code.row("Higher rates diverge").click()
    until(code.titles, {"rate = 0.01": "Higher rates diverge"})
    code.line("rate = 0.01").get_by_text("rate").first.hover()
    expect(code.page.locator(".monaco-hover:visible")).to_contain_text("Tried up to 0.1.")


def test_the_sidebar_groups_by_file_follows_the_editor_and_filters(code, project):
    note(project, "bank.py", "book.lock", title="Locks first")
    note(project, "bank.py", "return len", title="Count the failures", type="todo")
    note(project, "mail.py", "smtp", title="Never twice", body="The relay bills each delivery.")
    selected = code.sidebar.locator("[role=treeitem][aria-selected=true]")
    expect(code.row("Never twice")).to_be_visible()
    code.open("mail.py")
    expect(selected).to_contain_text("Never twice")
    code.command("Lore: Group Notes by File")
    until(lambda: code.rows_under("bank.py"), ["Locks first", "Count the failures"])
    expect(selected).to_contain_text("mail.py")
    code.open("bank.py")
    expect(selected).to_contain_text("bank.py")

    code.command("Lore: Filter Notes by Text")
    code.answer("Words in", "relay")
    until(code.labels, ["mail.py", "Never twice"])
    code.command("Lore: Filter Notes by Type")
    code.quick_input.get_by_text("To-do").click()
    code.quick_input.get_by_role("button", name="OK").click()
    expect(code.sidebar).to_contain_text("No note matches the filters")
    expect(code.status).to_contain_text("3 notes")
    code.command("Lore: Filter Notes by Text")
    code.answer("Words in", "")
    until(code.labels, ["bank.py", "Count the failures"])
    code.command("Lore: Clear Note Filters")
    code.command("Lore: Group Notes by State")
    until(lambda: len(code.rows_under("project")), 4)


def test_a_long_group_starts_closed_and_is_divided_by_file(code, project):
    for number in range(201):
        path = "bank.py" if number else "cart.py"
        project.write(f".lore/notes/{number}.md", f"---\npath: {path}\n---\n# Note {number}\n")
    expect(code.row("Team")).to_contain_text("201")
    expect(code.row("Team")).to_have_attribute("aria-expanded", "false")
    code.row("Team").click()
    expect(code.row("bank.py")).to_contain_text("200")
    code.open("cart.py")
    expect(code.row("Note 0")).to_be_visible()
