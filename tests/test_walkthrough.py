"""The manual's first day, run from its page.

A `python` block is a file, named by the comment on its first line. In a `console` block, each `$` line is a command and
the lines below it are its output.
"""

import os
import re
import subprocess
from pathlib import Path

from tests.scratch import LORE_LS
from tests.systems.needs import needs

PAGE = Path(__file__).parent.parent / "docs" / "notes.md"
ADDED = re.compile(r"^Added (\w{8}) ")


def blocks():
    section = PAGE.read_text(encoding="utf-8").partition("\n## Your first day\n")[2].partition("\n## ")[0]
    return re.findall(r"^```(\w*)\n(.*?)^```", section, re.MULTILINE | re.DOTALL)


class Terminal:
    """Runs the page's commands, translating between the ids on the page and the random ones of this run."""

    def __init__(self, folder):
        self.folder, self.status, self.ids = folder, 0, {}

    def run(self, command, shown):
        assert self.status == 0 or command == "echo $?", "the page does not show that the last command failed"
        done = subprocess.run(
            ["sh", "-c", f"(exit {self.status}); {self.with_real_ids(command)}"],
            cwd=self.folder,
            env=os.environ | {"PATH": os.pathsep.join([os.path.dirname(LORE_LS), os.environ["PATH"]])},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=120,
            check=False,
        )
        if (on_page := ADDED.match(shown)) and (real := ADDED.match(done.stdout)):
            self.ids[on_page[1]] = real[1]
        assert done.stdout == self.with_real_ids(shown), command
        self.status = done.returncode

    def with_real_ids(self, text):
        for on_page, real in self.ids.items():
            text = text.replace(on_page, real)
        return text


@needs("posix", "the page's commands are run with sh")
def test_the_first_day_goes_as_the_page_shows(repo):
    terminal = Terminal(repo.root)
    for language, text in blocks():
        if language == "python":
            repo.write(text.partition("\n")[0].removeprefix("# "), text)
            continue
        assert (language, text[:2]) == ("console", "$ ")
        for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
            command, _, shown = step.partition("\n")
            terminal.run(command, shown)

    assert terminal.status == 0
    [note] = repo.json("list")
    assert (note["path"], note["freshness"], bool(note["verified"])) == ("billing.py", "fresh", True)
    assert repo.git("status", "--porcelain") == ""
