"""A repository with a team note, a personal note and a session, and every everyday command on it."""

import json
import os
from pathlib import Path

from lore_ls import Lore
from lore_ls.sessions import writes
from lore_ls.sessions.records import Draft
from lore_ls.sessions.store import Store
from tests.faults.process import run
from tests.scratch import Repo
from tests.sessions import samples
from tests.workspace.project import add_note, lay_out

READS = [
    "list",
    "show {team}",
    "search retry",
    "check",
    "reanchor",
    "index",
]
NOTE_CHANGES = [
    "add shop/pay.py:8 --title Added --body Why. --team",
    "add shop/stock.py --title Added --body Why.",
    "verify {team}",
    "resolve {team}",
    "reattach {team} shop/stock.py:4",
    "share {personal}",
    "unshare {team}",
    "forget {team}",
]
SESSION_READS = ["session list", "session show {session}", "stats", "project list"]
SESSION_CHANGES = [
    "session save --title Added",
    "session pin {session}",
    "capture {transcript}",
]


class Shop(Repo):
    def stock(self, home):
        lay_out(self)
        self.commit()
        self.home = Path(os.environ["LORE_HOME"])
        self.team = add_note(self)
        with Lore(self.root) as lore:
            self.personal = lore.write("shop/stock.py", "Levels can go negative", "Backorders.", line=5)
        self.commit()
        self.session = writes.save(Store(self.root), Draft(title="Made the retry safe")).id
        self.transcript = samples.write("claude-code", home, self.root, samples.WEBHOOKS)
        return self

    def lore(self, command, *more, **options):
        names = {"team": self.team.id, "personal": self.personal.id}
        words = [word.format(**vars(self) | names) for word in command.split()]
        return run(self.root, *words, *more, **options)

    def hook(self, event="PreToolUse", **options):
        """What an agent is told before it reads the noted file, or at another event."""
        tool = {"tool_name": "Read", "tool_input": {"file_path": str(self.root / "shop/pay.py")}}
        payload = {"hook_event_name": event, "session_id": os.urandom(4).hex(), "cwd": str(self.root), **tool}
        return self.lore("hook", stdin=json.dumps(payload), **options).ok()


def contents(folder):
    """Every file under the folder."""
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}
