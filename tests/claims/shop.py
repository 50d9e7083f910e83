"""A repository with captured sessions, compiled in this process through the loopback model."""

import itertools
from contextlib import closing

from lore_ls.actor import PERSON
from lore_ls.compiler import run
from lore_ls.compiler.models.providers import choose_model
from lore_ls.sessions.discovery import capture_all
from lore_ls.workspace import claims
from lore_ls.workspace.workspace import Workspace
from tests.sessions.samples import PAY, START, write

NEVER_RETRY = "Never retry the charge after a timeout."


def claim(statement=NEVER_RETRY, *quotes, **fields):
    """As the model gives one. By default it quotes its own statement."""
    given = {"statement": statement, "category": "gotcha", "adoption": "current", "quotes": list(quotes or [statement])}
    return given | fields


def place(record):
    return record.path, record.symbol


class Shop:
    def __init__(self, repo, home, server):
        self.repo, self.home, self.server = repo, home, server
        self._serial = itertools.count(1)
        if not (repo.root / "src").exists():
            repo.write("src/pay.py", PAY)
            repo.write("src/mail.py", "def send_receipt(order):\n    return post(order.email)\n")
            repo.commit()

    def call(self, function, *args, **options):
        with closing(Workspace.open(self.repo.root, PERSON)) as workspace:
            return function(workspace, *args, **options)

    def session(self, *steps, id=None, agent="claude-code", start=START):
        """With the id of an earlier one and more steps, it is resumed."""
        id = id or f"session-{next(self._serial)}"
        path = write(agent, self.home, self.repo.root, steps, session=id, start=start)
        [captured] = self.call(lambda workspace: list(capture_all(workspace.roots, [path])))
        assert captured.error is None
        return id

    def compile(self, *found, **options):
        """With claims given, the model finds those in whatever it is sent."""
        if found:
            self.server.replies = [{"claims": list(found)}]
        return self.call(run.compile_sessions, choose_model(sleep=lambda _: None), **options)

    def import_prs(self, *found, state="all", limit=50, all_authors=False):
        if found:
            self.server.replies = [{"claims": list(found)}]
        model, options = (
            choose_model(sleep=lambda _: None),
            {"state": state, "limit": limit, "all_authors": all_authors},
        )
        return self.call(run.import_pull_requests, model, "acme/shop", **options)[0]

    def claims(self):
        return self.call(claims.list_all)

    def sent(self):
        return "\n".join(request.prompt for request in self.server.requests)
