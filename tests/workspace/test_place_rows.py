"""The cache has a row for each place, and still counts, finds and forgets whole notes."""

from contextlib import closing

import pytest

from lore_ls.actor import PERSON
from lore_ls.text.place import Place
from lore_ls.workspace import briefing, edits, embeddings, reads, search
from lore_ls.workspace.workspace import Workspace
from lore_ls.workspace.writes import NewNote, write
from tests.workspace.project import lay_out


@pytest.fixture
def workspace(repo):
    lay_out(repo)
    repo.commit()
    with closing(Workspace.open(repo.root, PERSON)) as opened:
        yield opened


@pytest.fixture
def noted(workspace):
    also = [workspace.parse_place(text) for text in ("shop/stock.py#reserve", "shop/pay.py:16-18", "*.md")]
    new = NewNote("In step", "Together.", "warning", "team", also=also)
    return write(workspace, Place("shop/gateway.py", symbol="send"), new).record


def found(workspace, query, path=None):
    hits = search.search(workspace, query, path=path)
    assert hits.total == len(hits.records)
    return [one.file for one in hits.records]


def count_rows(workspace):
    tables = ("notes", "words", "vectors", "pending", "depends", "search_deps")
    return [workspace.index.catalogue.db.execute(f"SELECT count(*) FROM {one}").fetchone()[0] for one in tables]


def test_a_note_counts_once(repo, workspace, noted):
    repo.replace("shop/stock.py", "-= count", "= 0")
    repo.replace("shop/gateway.py", "key and amount", "key")
    seen = []
    assert workspace.update_index(seen.append)[0] == 1
    assert all(0 <= one.done <= one.total for one in seen)
    opening = briefing.build(workspace)
    assert (opening.notes, opening.alarms) == (1, 1)
    assert reads.count_inside(workspace, "shop") == reads.count_inside(workspace, ".") == 1
    assert embeddings.count_unembedded(workspace, None) == 1
    assert reads.list_ids(workspace) == [noted.id]
    assert len(reads.list_records(workspace)) == len(reads.find_by_title(workspace, "step", 5)) == 1
    assert found(workspace, "together") == found(workspace, "together", "shop") == [noted.file]


def test_two_files_with_one_id_stay_two_notes(repo, workspace, noted):
    repo.write(".lore/notes/copy.md", repo.read(noted.file).replace("shop/stock.py", "shop/gone.py"))
    records = reads.read(workspace, "shop/pay.py")
    assert [(one.file, len(one.places)) for one in records] == [(".lore/notes/copy.md", 4), (noted.file, 4)]
    assert len(found(workspace, "together", "README.md")) == 2


def test_search_has_the_words_of_every_place_as_it_is_today(repo, workspace, noted):
    for query in ("gateway", "reserve", "ledger balance", "stock"):
        assert found(workspace, query) == [noted.file], query
    repo.git("mv", "shop/stock.py", "shop/inventory.py")
    assert found(workspace, "inventory") == found(workspace, "together", "shop/inventory.py") == [noted.file]
    assert found(workspace, "together", "shop/other.py") == found(workspace, "together", "shop/a.md") == []


def test_a_rewritten_or_deleted_note_leaves_no_rows(repo, workspace, noted):
    edits.update(workspace, noted.id, edits.Changes(also=[Place("README.md")]))
    assert reads.read(workspace, "shop/stock.py") == found(workspace, "reserve") == []
    assert count_rows(workspace)[:3] == [2, 1, 1]
    (repo.root / noted.file).unlink()
    assert reads.list_records(workspace) == [] and not any(count_rows(workspace))


def test_a_later_place_is_judged_again_when_a_file_that_it_depends_on_changes(repo, workspace):
    repo.write("shop/limits.py", "TRIES = 3\n")
    repo.write("shop/mail.py", "from shop.limits import TRIES\n\n\ndef mail(to):\n    return post(to, TRIES)\n")
    new = NewNote("Few tries", also=[Place("shop/mail.py", symbol="mail")])
    noted = write(workspace, Place("README.md"), new).record

    def freshness():
        with closing(Workspace.open(repo.root, PERSON)) as other:
            [state] = {reads.get(one, noted.id).places[1].freshness for one in (workspace, other)}
        return state

    assert freshness() == "fresh"
    repo.replace("shop/limits.py", "3", "9")
    assert freshness() == "changed"
    (repo.root / "shop/limits.py").unlink()
    freshness()
    repo.write("shop/limits.py", "TRIES = 3\n")
    assert freshness() == "fresh"
    (repo.root / noted.file).unlink()
    assert reads.list_records(workspace) == [] and not any(count_rows(workspace))
