"""Scans a scratch repository in this process, for the tables of cases."""

from contextlib import closing

from lore_ls.actor import SYSTEM
from lore_ls.compiler.scan import run
from lore_ls.workspace.records import format_place
from lore_ls.workspace.workspace import Workspace

PAY = """import gateway


def charge(card, amount):
    key = make_key(card, amount)
    return gateway.send(card, amount, key, retries=3)


def refund(card, amount):
    return gateway.give_back(card, amount)
"""
REASON = "The bank blocks a card after four attempts in a minute."


def propose(repo):
    with closing(Workspace.open(repo.root, SYSTEM)) as workspace:
        return run.scan(workspace, dry_run=True).proposals


def list_places(repo):
    return sorted(sorted(map(format_place, one.places)) for one in propose(repo))


def revert(repo, reason=REASON, old="retries=3", new="retries=9", subject="Retry nine times (#12)"):
    """Commits a change to pay.py and its revert, and returns the revert's id."""
    if not (repo.root / "pay.py").exists():
        repo.write("pay.py", PAY)
        repo.commit("Take payments")
    repo.replace("pay.py", old, new)
    changed = repo.commit(subject)
    repo.replace("pay.py", new, old)
    return repo.commit(f'Revert "{subject}"\n\nThis reverts commit {changed}.\n\n{reason}')
