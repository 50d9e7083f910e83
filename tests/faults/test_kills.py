"""SIGKILL between the steps of a write, a migration, an import, a capture and a compile."""

import itertools
import os
import shutil
import sqlite3
import time
from contextlib import closing
from typing import NamedTuple

import pytest

from lore_ls import Lore
from lore_ls.actor import PERSON
from lore_ls.sessions import migrations, reads, writes
from lore_ls.sessions.events import list_events
from lore_ls.sessions.records import Draft
from lore_ls.sessions.store import Store
from lore_ls.workspace.claims import list_tombstones
from lore_ls.workspace.workspace import Workspace
from tests.claims.model_server import ModelServer
from tests.claims.shop import claim
from tests.faults.process import KilledAt
from tests.faults.shop import contents
from tests.sessions import samples

RULES = ["Never retry the charge after a timeout.", "Keep stock levels in the ledger table only."]


def killed(shop, command, every=1, fault=KilledAt, **options):
    """Yields after each kill, from the same start each time, until the command outruns it."""
    folders = [shop.root / ".lore", shop.home]
    start = {folder: contents(folder) for folder in folders}
    for step in itertools.count(1, every):
        done = shop.lore(command, fault=fault(step), **options)
        if not done.was_killed:
            assert done.code == 0 and step > 2 * every, done
            return
        yield
        for folder in folders:
            shutil.rmtree(folder)
            for name, data in start[folder].items():
                shop.write(folder / name, data)


def in_sessions(step):
    return KilledAt(step, "sessions.db")


def notes(shop):
    """No file is half written, or it would be invalid, a draft or another note."""
    with Lore(shop.root) as lore:
        found = lore.records()
    assert len(found) == len(list(shop.root.glob(".lore/[nl]*/*.md")))
    return sorted((one.title, one.body, one.scope, one.status, one.path, one.line) for one in found)


def sessions(shop):
    with closing(sqlite3.connect(shop.home / "sessions.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return sorted(one.title for one in reads.list_recent(Store(), limit=None).sessions)


@pytest.mark.parametrize("command", ["add README.md --title Added --body Whole.", "reattach {team} shop/stock.py:4"])
def test_a_note_is_as_before_or_as_after(shop, command):
    before = notes(shop)
    seen = [notes(shop) for _ in killed(shop, command, fault=in_sessions)]
    assert set(map(tuple, seen)) == {tuple(before), tuple(notes(shop))}


@pytest.mark.parametrize("command", ["share {personal}", "forget {personal}"])
def test_a_note_that_moves_is_in_one_place_or_in_both(shop, command):
    text = (shop.root / shop.personal.file).read_bytes()
    for _ in killed(shop, command, fault=in_sessions):
        copies = [file.read_bytes() for folder in (shop.root, shop.home) for file in folder.rglob("levels*.md")]
        assert copies in ([text], [text, text])


def test_what_a_killed_write_leaves_is_cleared_by_a_later_one(shop):
    for _ in killed(shop, "add README.md --title Added --team", fault=in_sessions):
        if left := list(shop.root.glob(".lore/notes/.*.tmp")):
            break
    os.utime(left[0], (time.time() - 3600,) * 2)
    shop.lore("add README.md --title Added --team").ok()
    assert shop.git("status", "--short", "-uall") == "?? .lore/notes/added.md\n"


def test_a_half_filled_cache_gives_whole_answers(shop):
    shop.replace("shop/pay.py", "import time\n", "import os\nimport time\n")
    expected = notes(shop)
    shutil.rmtree(shop.home / "cache")
    for _ in killed(shop, "index", every=9):
        assert notes(shop) == expected


def test_the_first_session_and_the_tables_for_it(shop):
    (shop.home / "sessions.db").unlink()
    for _ in killed(shop, "session save --title First", every=9, fault=in_sessions):
        writes.save(Store(shop.root), Draft(title="Second"))
        assert sessions(shop) in (["Second"], ["First", "Second"])


class Upgraded(NamedTuple):
    """A later release, whose migration rewrites more than SQLite keeps in memory."""

    step: int = 0

    def __call__(self):
        def rewrite(connection):
            connection.execute("UPDATE sessions SET title = 'half'")
            connection.execute("CREATE TABLE bulk AS SELECT randomblob(3000000)")
            connection.execute("UPDATE sessions SET title = 'Migrated'")

        migrations.MIGRATIONS.append(rewrite)
        in_sessions(self.step)()


def test_a_migration_is_undone_and_then_done_whole(shop):
    before = sessions(shop)
    for _ in killed(shop, "session list", every=2, fault=Upgraded):
        if "newer lore-ls" not in shop.lore("session list").stderr:
            assert sessions(shop) == before
        assert "Migrated" in shop.lore("session list", fault=Upgraded()).ok()


def test_an_import_is_finished_by_running_it_again(shop, tmp_path):
    writes.save(Store(shop.root), Draft(title="Second", decisions=["Keep it."]))
    expected = notes(shop), sessions(shop)
    assert shop.lore("export -o", tmp_path / "all.json").code == 0
    for file in [*shop.root.glob(".lore/*/*.md"), shop.home / "sessions.db"]:
        file.unlink()
    writes.save(Store(shop.root), Draft(title="Mine"))
    for _ in killed(shop, f"import {tmp_path}/all.json", every=7, fault=in_sessions):
        assert set(notes(shop)) <= set(expected[0])
        assert sessions(shop) in (["Mine"], sorted(["Mine", *expected[1]]))
        shop.lore("import", tmp_path / "all.json").ok()
        assert (notes(shop), sessions(shop)) == (expected[0], sorted(["Mine", *expected[1]]))


def test_a_capture_is_finished_by_running_it_again(shop):
    seen = []
    for _ in killed(shop, "capture {transcript}", every=17, fault=in_sessions):
        shop.lore("capture {transcript}").ok()
        seen.append((sessions(shop), list_events(Store(), samples.SESSION)))
    assert all(one == (sessions(shop), list_events(Store(), samples.SESSION)) for one in seen)


@pytest.fixture
def model(shop, home):
    """The variables for a model that finds two claims in a captured session."""
    samples.write("claude-code", home, shop.root, [samples.user(rule) for rule in RULES])
    shop.lore("capture {transcript}").ok()
    with ModelServer({"claims": [claim(rule) for rule in RULES]}) as server:
        yield server.variables | {"NO_PROXY": "*", "no_proxy": "*", "OPENAI_API_KEY": ""}


def claims(shop):
    with Lore(shop.root) as lore:
        return sorted((one.title, len(one.claim.citations)) for one in lore.records() if one.claim)


def test_a_compile_loses_no_claim_and_doubles_none(shop, model):
    for _ in killed(shop, "compile", every=7, fault=in_sessions, env=model):
        notes(shop)
        assert shop.lore("compile", env=model).code == 0
        assert claims(shop) == [(rule, 1) for rule in sorted(RULES)]


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_claim_is_never_gone_without_its_tombstone(shop, model, is_shared):
    assert shop.lore("compile", env=model).code == 0
    id = next(one["id"] for one in shop.lore("list --json").json() if one["title"] == RULES[0])
    if is_shared:
        assert shop.lore("share", id).code == 0
    for _ in killed(shop, f"forget {id}", every=2, fault=in_sessions):
        with closing(Workspace.open(shop.root, PERSON)) as workspace:
            assert len(claims(shop)) == 2 or [stone.id for stone in list_tombstones(workspace)] == [id]
    assert shop.lore("compile --rebuild", env=model).code == 0
    assert claims(shop) == [(RULES[1], 1)]
