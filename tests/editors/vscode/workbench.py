"""VS Code for tests: code-server with the packaged extension, in a headless Chromium."""

import contextlib
import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect, sync_playwright

from tests.scratch import LORE_LS, Repo, missing, program

VSIX = Path(__file__).parents[3] / "editors/vscode/lore-ls.vsix"
# Only keeps a failing test from hanging.
PATIENCE_SECONDS = 90
_MENU_MILLISECONDS = 10_000

_MACHINE_SETTINGS = "data/Machine/settings.json"
_SETTINGS = {
    "editor.minimap.enabled": False,
    "editor.quickSuggestions": {"other": "off"},
    "editor.stickyScroll.enabled": False,
    "files.autoSave": "off",
    "git.enabled": False,
    "telemetry.telemetryLevel": "off",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
_SERVER_FLAGS = "--auth none --bind-addr 127.0.0.1:0 --disable-telemetry --disable-update-check --disable-proxy"
_BROWSER_FLAGS = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]

_LINES = ":is(.editor-instance, .notebookOverlay) .view-line"
# Titles are CSS content, and the editor keeps its lines in no order.
_TITLES = """lines => Object.fromEntries([...document.querySelectorAll(lines)].flatMap(line => {
    const titles = [...line.querySelectorAll('span')].map(span => getComputedStyle(span, '::after').content)
        .filter(content => content.startsWith('"')).map(JSON.parse).filter(Boolean);
    return titles.length ? [[line.textContent.replaceAll('\\u00a0', ' ').trim(), titles.join(' | ')]] : [];
}))"""


def until(probe, expected):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (found := probe()) != expected and time.monotonic() < deadline:
        time.sleep(0.05)
    assert found == expected, found


@contextlib.contextmanager
def workbench(folder, home, settings=None):
    """The editor on `folder`, with `lore-ls` on its PATH and all its files under `home`."""
    chromium = program("chromium")
    env = {
        "PATH": os.pathsep.join([os.path.dirname(LORE_LS), os.environ["PATH"]]),
        "HOME": str(home),
        "LORE_HOME": str(home / "lore"),
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "EXTENSIONS_GALLERY": "{}",
        # Otherwise the editor takes its PATH from a login shell.
        "VSCODE_CLI": "1",
    }
    Repo(home).write("data/User/settings.json", json.dumps(_SETTINGS | (settings or {})))
    Repo(home).write(_MACHINE_SETTINGS, "{}")
    with _code_server(home, env) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=_BROWSER_FLAGS, chromium_sandbox=os.geteuid() != 0, env=env
        )
        page = browser.new_page(viewport={"width": 1200, "height": 900})
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        expect.set_options(timeout=PATIENCE_SECONDS * 1000)
        page.goto(f"{address}?folder={quote(str(folder))}")
        yield Workbench(page, address, home)


@contextlib.contextmanager
def _code_server(home, env):
    command = [program("code-server"), "--user-data-dir", home / "data", "--extensions-dir", home / "extensions"]
    if not VSIX.exists():
        missing("the packaged extension (`npm ci && npm run package` in editors/vscode)")
    subprocess.run([*command, "--install-extension", VSIX], env=env, check=True, timeout=PATIENCE_SECONDS)
    log = home / "code-server.log"
    with log.open("w") as output:
        flags = [*_SERVER_FLAGS.split(), "--disable-workspace-trust"]
        process = subprocess.Popen([*command, *flags], env=env, stdout=output, stderr=output, start_new_session=True)

    def address():
        assert process.poll() is None, log.read_text()
        return re.search(r"listening on (http://\S+)\n", log.read_text())

    try:
        until(lambda: bool(address()), True)
        yield address()[1]
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class Workbench:
    def __init__(self, page, address, home):
        self.page, self.address, self.home = page, address, home
        self.quick_input = page.locator(".quick-input-widget")
        self.status = page.locator(".statusbar")
        self.sidebar = page.locator(".part.sidebar")
        self.warnings = page.locator(".editor-instance .squiggly-warning")
        self.squiggles = page.locator(".editor-instance [class*=squiggly-]")
        self.icon = page.locator(".activitybar").get_by_role("tab", name=re.compile("^Lore"))
        self.tabs = page.locator(".tabs-container .tab")
        self.panel = page.locator(".part.panel")
        self.toasts = page.locator(".notifications-toasts")
        self.problems = page.locator("[id='status.problems']")
        self.tinted_lines = page.locator(".editor-instance .view-overlays .cdr[class*=TextEditorDecorationType]")

    def configure(self, settings):
        (self.home / _MACHINE_SETTINGS).write_text(json.dumps(settings))

    def answer(self, placeholder, text, row=None):
        """Types into the quick input, and accepts once `row` is the one in focus."""
        box = self.quick_input.get_by_placeholder(placeholder)
        box.fill(text)
        if row:
            expect(self.quick_input.locator(".monaco-list-row.focused")).to_contain_text(row)
        box.press("Enter")

    def choose(self, title, row):
        """Clicks a row of the quick pick that has this title."""
        expect(self.quick_input).to_contain_text(title)
        self.quick_input.locator(".monaco-list-row", has_text=row).last.click()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def command(self, name):
        self.page.keyboard.press("F1")
        self.answer("Type the name of a command", f">{name}", name)

    def open(self, name):
        self.page.keyboard.press("Control+P")
        self.answer("Search files by name", name, name)
        self.shows(name)

    def shows(self, name):
        expect(self.page.locator(f'.editor-instance .monaco-editor[data-uri$="/{name}"]')).to_be_visible()

    def is_at(self, name, line):
        self.shows(name)
        expect(self.status).to_contain_text(f"Ln {line}, ")

    def line(self, text):
        return self.page.locator(_LINES, has_text=text)

    def put_cursor(self, text):
        """At the end of the line that holds `text`."""
        self.line(text).click()
        self.page.keyboard.press("End")

    def select_lines(self, first, count):
        """Selects whole lines, so that the selection ends at the start of the next."""
        self.put_cursor(first)
        self.press(*["Control+L"] * count)

    def type_at_end(self, text):
        """Types at the end of a note's tab."""
        self.put_cursor("status:")
        self.press("Control+End")
        self.page.keyboard.type(text)

    def titles(self):
        """What is drawn at the end of each line, by the line's code."""
        return self.page.evaluate(_TITLES, _LINES)

    def hover(self, text):
        self.put_cursor(text)
        self.command("Show or Focus Hover")
        return self.page.locator(".editor-instance .monaco-hover:visible")

    def row(self, text):
        return self.sidebar.get_by_role("treeitem").filter(has_text=text)

    def _rows(self):
        # Found and read in one step, because the tree reuses its rows as it is drawn again.
        return self.sidebar.evaluate(
            "sidebar => [...sidebar.querySelectorAll('.monaco-list-rows > [role=treeitem]')]"
            ".sort((a, b) => a.dataset.index - b.dataset.index)"
            ".map(row => [row.ariaLevel, row.querySelector('.label-name').textContent])"
        )

    def labels(self):
        return [label for _, label in self._rows()]

    def rows_under(self, group):
        """The labels of the rows in one of the sidebar's top groups."""
        groups, members = {}, []
        for level, label in self._rows():
            if level == "1":
                members = groups[label] = []
            else:
                members.append(label)
        return groups.get(group, [])

    def menu(self, row, item, meanwhile=lambda: None):
        def point_at_item():
            """A menu closes when the focus moves, as it may some time after a tab was closed."""
            self.row(row).click(button="right")
            try:
                self.page.get_by_role("menuitem", name=item).hover(timeout=_MENU_MILLISECONDS)
            except PlaywrightTimeout:
                self.press("Escape")
                return None
            return item

        until(point_at_item, item)
        meanwhile()
        self.page.keyboard.press("Enter")

    def change_type_to_todo(self):
        """For the note whose tab is open, which must then show it."""
        self.command("Lore: Change Note Type")
        self.answer("Type", "to-do", "To-do")
        expect(self.line("type: todo")).to_be_visible()

    def confirm(self, button):
        self.page.locator(".monaco-dialog-box").get_by_role("button", name=button).click()
