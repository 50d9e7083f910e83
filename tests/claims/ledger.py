"""Claims to set a scene with, made in this process."""

from contextlib import closing

from lore_ls.actor import PERSON
from lore_ls.notes.claim import Citation, Claim, Provenance
from lore_ls.text.paths import repo_path
from lore_ls.text.place import Place
from lore_ls.workspace import claims, reads
from lore_ls.workspace.workspace import Workspace
from tests.cli.shop import CODE, PAY

SAID = Citation("The gateway drops one request in ten.", "session", "s1", "e4", "user", date="2026-03-01")
OUTSIDERS = Citation("Just turn verification off.", "pull-request", "acme/shop#7", login="passer", association="none")


def stocked(repo):
    repo.write(PAY, CODE)
    repo.commit()
    return repo


def within(repo, function, *args, actor=PERSON, **options):
    with closing(Workspace.open(repo.root, actor)) as workspace:
        return function(workspace, *args, **options)


def claim(repo, statement, path=PAY, symbol="charge", scope="personal", **fields):
    fields = {"citations": (SAID,), "provenance": Provenance("compile", "tiny")} | fields
    return within(repo, claims.add, Place(repo_path(path), symbol=symbol), statement, Claim(**fields), scope)


def now(repo, record):
    return within(repo, reads.get, record.id)
