"""The packaged extension in real VS Code. The tests share one window, and each has a source file of its own."""

import re

import pytest
from playwright.sync_api import expect

from tests.claims.ledger import claim
from tests.editors.vscode.workbench import until, workbench
from tests.lsp.editor import note
from tests.scratch import Repo

FILES = {
    "edited.py": "def charge(amount):\n    for attempt in range(3):\n        gateway.send(amount)\n",
    "written.py": "def refund(receipt):\n    wait = 30\n    bank.cancel(receipt, wait)\n",
    "ranged.py": "def post(batch):\n    book.lock()\n    book.append(batch)\n    book.release()\n    return 0\n",
    "doomed.py": "import ledger\nledger.open_books(2024)\n",
    "target.py": "def audit(entries):\n    return sorted(entries)\n",
    "hostile.py": "def render(page):\n    return page.html\n",
    "claimed.py": "def settle(batch):\n    return bank.post(batch)\n",
    "ruled.py": "def pay(card):\n    return bank.post(card)\n",
    "sought.py": "class Cart:\n    def total(self):\n        return sum(self.prices)\n",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Its name needs escaping in URIs and in Markdown links."""
    shop = Repo(tmp_path_factory.mktemp("work") / "shop (ü)")
    for name, text in FILES.items():
        shop.write(name, text)
    shop.write(".lore/notes/welcome.md", "# Amounts are in cents\n")
    shop.write("vendor/lib/.lore/notes/nested.md", "# Do not edit the vendored copy\n")
    shop.write(".vscode/settings.json", '{"lore.path": "/a/workspace/must/not/choose/this"}')
    for folder in (".", "vendor/lib"):
        shop.git("init", "-q", folder)
    return shop


@pytest.fixture(scope="module")
def code(shop, tmp_path_factory):
    with workbench(shop.root, tmp_path_factory.mktemp("vscode")) as code:
        code.status.get_by_text("2 notes").click()
        yield code


def listed(shop, title):
    return next((record for record in shop.json("list") if record["title"] == title), None)


def test_a_note_shows_once_and_follows_its_line(code, shop):
    note(shop, "edited.py", "for attempt", title="Keep the retries", body="The gateway drops requests.")
    code.open("edited.py")
    until(code.titles, {"for attempt in range(3):": "Keep the retries"})
    code.put_cursor("def charge")
    code.page.keyboard.type("\naudit = True\n")
    expect(code.row("Keep the retries")).to_contain_text("edited.py:4")
    until(code.titles, {"for attempt in range(3):": "Keep the retries"})
    expect(code.page.locator(".editor-instance .glyph-margin-widgets > *")).to_have_count(1)
    expect(code.squiggles).to_have_count(0)
    hover = code.hover("for attempt")
    expect(hover).to_contain_text("The gateway drops requests.")
    assert hover.inner_text().count("Keep the retries") == 1
    hover.get_by_text("Resolve").click()
    until(code.titles, {})
    expect(hover).to_have_count(0)
    assert listed(shop, "Keep the retries")["status"] == "resolved"


def test_write_a_note_change_its_code_and_verify_it(code, shop):
    code.open("written.py")
    code.put_cursor("wait = 30")
    code.page.keyboard.press("Alt+N")
    code.answer("Type", "warning", "Warning")
    code.answer("Scope", "team", "Team")
    code.answer("Title", "The bank needs this long")
    until(code.titles, {"wait = 30": "The bank needs this long"})
    written = listed(shop, "The bank needs this long")
    assert [written[key] for key in ("path", "line", "type", "scope")] == ["written.py", 2, "warning", "team"]

    code.put_cursor("wait = 30")
    code.page.keyboard.type("0")
    code.page.keyboard.press("Control+S")
    until(code.titles, {"wait = 300": "The bank needs this long (changed)"})
    expect(code.warnings).to_have_count(1)
    until(lambda: code.rows_under("Needs attention"), ["The bank needs this long"])
    expect(code.status).to_contain_text("1 to check")

    code.hover("wait = 300").get_by_text("Verify", exact=True).click()
    code.answer("Why does it still hold?", "")
    until(code.titles, {"wait = 300": "The bank needs this long"})
    expect(code.warnings).to_have_count(0)
    until(lambda: code.rows_under("Needs attention"), [])
    until(lambda: listed(shop, "The bank needs this long")["freshness"], "fresh")


def test_a_broken_rule_needs_attention_and_verifying_asks_why(code, shop):
    why = "Logs are kept\nfor years.\n\nMask it first."
    file = note(shop, "ruled.py", "def pay", title="Never print the card", body=why, forbid=["print("])
    code.open("ruled.py")
    code.put_cursor("def pay")
    code.page.keyboard.type("\nprint(card)")
    expect(code.page.locator(".editor-instance .squiggly-error")).to_have_count(1)
    until(lambda: code.rows_under("Needs attention"), ["Never print the card"])
    expect(code.status).to_contain_text("1 to check")
    code.press("Home")
    code.command("Show or Focus Hover")
    hover = code.page.locator(".editor-instance .monaco-hover:visible")
    expect(hover).to_contain_text("Mask it first.")
    assert [hover.inner_text().count(text) for text in ("Logs are kept for years.", "is forbidden")] == [1, 1]
    code.press("Escape")
    code.command("Quick Fix...")
    code.page.locator(".action-widget").get_by_text("Allow this despite").hover(force=True)
    code.page.keyboard.press("Enter")
    until(lambda: code.rows_under("Needs attention"), [])

    code.hover("def pay").get_by_text("Verify", exact=True).click()
    code.quick_input.get_by_placeholder("Why does it still hold?").press("Escape")
    code.put_cursor("def pay")
    code.command("Quick Fix...")
    code.page.locator(".action-widget").get_by_text("it still holds").hover(force=True)
    assert "verified" not in file.read_text()
    code.page.keyboard.press("Enter")
    code.answer("Why does it still hold?", "A test card")
    until(lambda: "verified_reason: A test card" in file.read_text(), True)


def test_a_selection_makes_a_range_and_the_sidebar_shows_each_place(code, shop):
    code.open("ranged.py")
    code.put_cursor("def post")
    for key in ("ArrowRight", *["Shift+ArrowDown"] * 3, "Alt+N"):
        code.page.keyboard.press(key)
    code.answer("Type", "doc", "Documentation")
    code.answer("Scope", "team", "Team")
    code.answer("Title", "In this order")
    until(code.titles, {"book.lock()": "In this order"})
    expect(code.row("In this order")).to_contain_text("ranged.py:2-4")
    expect(code.hover("book.release")).to_contain_text("on lines 2-4")
    code.page.keyboard.press("Escape")

    file = listed(shop, "In this order")["file"]
    shop.write(file, shop.read(file).replace("---\n", "---\nalso: [target.py#audit]\n", 1))
    expect(code.row("In this order")).to_contain_text("ranged.py:2-4, target.py:1")
    code.row("In this order").locator(".monaco-tl-twistie").click()
    code.sidebar.get_by_role("treeitem", name=re.compile("^target.py:1")).click()
    code.shows("target.py")
    (shop.root / file).unlink()
    expect(code.row("In this order")).to_have_count(0)


def test_the_sidebar_mends_what_needs_attention(code, shop):
    note(shop, "doomed.py", "open_books", title="Only once a year", scope="personal")
    (shop.root / "doomed.py").unlink()
    broken = shop.write(".lore/notes/broken.md", "---\npath: [\n---\n# Broken\n")
    until(lambda: code.rows_under("Needs attention"), ["Only once a year", "broken.md"])
    assert code.rows_under("lib") == ["Folders and repository", "Do not edit the vendored copy"]
    broken.unlink()
    until(lambda: code.rows_under("Needs attention"), ["Only once a year"])

    code.open("target.py")
    code.put_cursor("return sorted")
    code.menu("Only once a year", "Reattach Note at Cursor")
    until(code.titles, {"return sorted(entries)": "Only once a year (changed)"})
    expect(code.row("Only once a year")).to_contain_text("target.py:2")
    code.menu("Only once a year", "Verify Note")
    code.answer("Why does it still hold?", "")
    until(lambda: code.rows_under("Needs attention"), [])


def test_the_sidebar_shares_and_deletes(code, shop):
    personal = note(shop, "target.py", "def audit", title="Ask finance first", scope="personal")
    team = shop.root / ".lore/notes" / personal.name

    def group():
        rows = code.rows_under(shop.root.name)
        above = rows[: rows.index("Ask finance first")] if "Ask finance first" in rows else []
        return next((row for row in reversed(above) if row in ("Team", "Personal")), None)

    code.menu("Ask finance first", "Share Note with the Team")
    code.confirm("Share")
    until(group, "Team")
    assert team.exists()
    code.menu("Ask finance first", "Make Note Personal")
    until(group, "Personal")
    code.menu("Ask finance first", "Delete Note")
    code.confirm("Delete")
    until(group, None)
    assert not personal.exists() and not team.exists()
    assert list(code.home.glob(f"lore/trash/*/{personal.name}"))


def test_the_sidebar_reviews_claims(code, shop):
    place = {"path": "claimed.py", "symbol": "settle"}
    daily = claim(shop, "Batches settle daily.", **place)
    claim(shop, "Batches settle weekly.", conflicts=(daily.id,), **place)
    claim(shop, "Batches are sorted.", **place)
    claim(shop, "The bank is slow.", **place)
    until(lambda: len(code.rows_under("To review")), 4)
    expect(code.row("Batches settle daily.")).to_contain_text("in conflict")
    code.menu("Batches settle daily.", "Keep This Claim Only")
    code.confirm("Keep")
    until(lambda: code.rows_under("To review"), ["Batches are sorted.", "The bank is slow."])
    code.menu("Batches are sorted.", "Accept Claim")
    until(lambda: code.rows_under("To review"), ["The bank is slow."])
    code.menu("The bank is slow.", "Reject Claim")
    code.confirm("Reject")
    until(lambda: code.rows_under("To review"), [])
    assert listed(shop, "Batches are sorted.")["claim"]["accepted"]
    assert listed(shop, "Batches settle weekly.")["status"] == "resolved"
    assert listed(shop, "The bank is slow.") is None


def test_search_finds_a_note_by_its_body_and_goes_to_its_code(code, shop):
    note(shop, "sought.py", "return sum", title="No tax here", body="Rounding happens at checkout.")
    expect(code.row("No tax here")).to_be_visible()
    code.command("Lore: Search Notes")
    code.quick_input.get_by_placeholder("Search notes").fill("rounded")
    expect(code.quick_input.locator(".monaco-list-row")).to_have_count(1)
    code.answer("Search notes", "rounded", "No tax here")
    code.shows("sought.py")
    expect(code.status).to_contain_text("Ln 3, Col 1")


def test_a_notes_text_runs_no_command_and_loads_no_image(code, shop):
    requested = []
    code.page.on("request", lambda request: requested.append(request.url))
    image = f"{code.address}tracker.png"
    body = f"[one](command:lore.resolve) <a href='command:lore.delete'>two</a>\n\n![three]({image}) <img src='{image}'>"
    note(shop, "hostile.py", "page.html", title="[title](command:lore.delete)", body=body)
    code.open("hostile.py")
    until(code.titles, {"return page.html": "[title](command:lore.delete)"})
    hover = code.hover("page.html")
    expect(hover).to_contain_text("[one](command:lore.resolve)")
    assert [text.strip() for text in hover.locator("a[data-href^='command:']").all_inner_texts()] == ["Open", "Resolve"]
    assert hover.locator("img").count() == 0
    hover.get_by_text("Open", exact=True).click()
    code.shows("title-command-lore-delete.md")
    assert image not in requested


def test_the_editors_agent_is_offered_the_mcp_server(code):
    code.command("MCP: List Servers")
    code.quick_input.get_by_text(re.compile(r"^lore-ls \(.+\)$")).click()
    code.quick_input.get_by_text("Start Server").click()
    expect(code.panel).to_contain_text(re.compile(r"Discovered\s[1-9]\d*\stools"))
    code.command("View: Toggle Panel Visibility")


def test_a_missing_server_is_explained_and_found_again(code, shop):
    code.configure({"lore.path": str(shop.root / "nowhere")})
    expect(code.toasts).to_contain_text("pipx install .")
    expect(code.sidebar).to_contain_text("lore-ls is not running")
    code.toasts.get_by_role("button", name="Set Path").click()
    expect(code.page.get_by_role("textbox", name="lore.path")).to_have_value(str(shop.root / "nowhere"))
    code.configure({})
    expect(code.row("Amounts are in cents")).to_be_visible()
