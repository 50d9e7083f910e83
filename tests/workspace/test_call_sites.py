"""A file's uses of noted code, and the cache of where its references lead."""

from contextlib import closing

from lore_ls.actor import PERSON
from lore_ls.syntax import source
from lore_ls.workspace.details import find_call_sites
from lore_ls.workspace.workspace import Workspace
from tests.workspace.project import add_note, lay_out


def used(repo):
    with closing(Workspace.open(repo.root, PERSON)) as workspace:
        return [(site.line, site.records[0].path) for site in find_call_sites(workspace, "shop/pay.py")]


def lay_out_with_a_reexport(repo):
    lay_out(repo)
    repo.write("shop/__init__.py", "from shop.gateway import send\n")
    repo.replace("shop/pay.py", "from shop.gateway import", "from shop import")
    add_note(repo)
    add_note(repo, "shop/gateway.py", "def send")
    with closing(Workspace.open(repo.root, PERSON)) as workspace:
        workspace.update_index()


def test_after_an_edit_the_files_that_it_imports_are_not_parsed_again(repo, monkeypatch):
    lay_out_with_a_reexport(repo)
    before = used(repo)
    repo.write("shop/pay.py", "import os\n" + repo.read("shop/pay.py"))
    parsed, parse = [], source.parse_as
    monkeypatch.setattr(
        source, "parse_as", lambda language, data, *more: parsed.append(data) or parse(language, data, *more)
    )
    assert len(before) == 2
    assert used(repo) == [(line + 1, "shop/gateway.py") for line, _ in before]
    assert parsed and all(b"class Payments" in data for data in parsed)


def test_a_file_on_the_way_that_passes_on_another_name_is_seen(repo):
    lay_out_with_a_reexport(repo)
    assert used(repo)
    repo.write("shop/__init__.py", "from shop.stock import reserve as send\n")
    assert used(repo) == []


def test_a_name_that_was_not_worth_following_is_followed_once_it_has_a_note(repo):
    lay_out(repo)
    add_note(repo)
    assert used(repo) == []
    add_note(repo, "shop/gateway.py", "def send")
    assert [path for _, path in used(repo)] == ["shop/gateway.py"] * 2
