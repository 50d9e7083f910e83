import errno
import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from lore_ls.errors import LoreError
from lore_ls.notes import store
from lore_ls.notes.layout import MAX_NOTE_BYTES
from lore_ls.notes.model import InvalidNoteError
from tests.systems.needs import needs

posix = needs("posix", "permissions, symlinks or pipes")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "repo" / "notes"


@pytest.fixture
def locks(tmp_path):
    return tmp_path / "locks"


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def failing(code):
    def fail(*_, **__):
        raise OSError(code, os.strerror(code))

    return fail


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Payment retry_loop (v2)!", "payment-retry-loop-v2.md"),
        ("word " * 30, "word-" * 11 + "word.md"),
        ("Café déjà vu", "cafe-deja-vu.md"),
        ("支払いのリトライ：注意", "支払いのリトライ-注意.md"),
        ("𠮷" * 99, "𠮷" * 60 + ".md"),
        ("?!… ⚠️", "note.md"),
        ("", "note.md"),
        ("../../a\\b", "a-b.md"),
        ("CON", "con-note.md"),
        ("com¹.", "com1-note.md"),
    ],
)
def test_file_names(folder, title, name):
    assert store.create(folder, title, b"text") == folder / name
    assert contents(folder) == {name: b"text"}


def test_a_name_is_not_reused_in_another_case_or_an_avoided_folder(folder, tmp_path):
    store.create(folder, "x", b"first").rename(folder / "Retry.MD")
    store.create(tmp_path / "local", "Retry 2", b"personal")
    assert store.create(folder, "Retry", b"new", avoid=[tmp_path / "local", tmp_path / "none"]).name == "retry-3.md"


WRITER = """
import os, sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from lore_ls.notes import store

def unsupported(*_):
    raise PermissionError

folder, name, links = sys.argv[1:]
if links == "no links":
    os.link = unsupported
print(flush=True)
input()
with ThreadPoolExecutor(10) as pool:
    list(pool.map(lambda n: store.create(Path(folder), "Same", f"{name}{n}".encode()), range(10)))
"""


@pytest.mark.parametrize("links", ["links", "no links"])
def test_twenty_writes_of_one_title_from_two_processes_give_twenty_notes(folder, links):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, folder, name, links], **pipes) for name in "ab"]
    for writer in writers:
        writer.stdout.readline()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda writer: writer.communicate(b"\n"), writers))
    assert [writer.returncode for writer in writers] == [0, 0]
    assert sorted(contents(folder).values()) == [f"{name}{n}".encode() for name in "ab" for n in range(10)]


def test_a_full_disk_is_explained_and_leaves_everything_as_it_was(folder, locks, tmp_path, monkeypatch):
    file = store.create(folder, "a", b"old")
    monkeypatch.setattr(os, "fsync", failing(errno.ENOSPC))
    for write in (
        lambda: store.create(folder, "b", b"new"),
        lambda: store.replace(file, b"old", b"new", locks),
        lambda: store.move(file, tmp_path / "other", b"old", b"new", locks),
        lambda: store.ignore_in_git(folder),
    ):
        with pytest.raises(LoreError, match="free some disk space"):
            write()
    assert (contents(folder), contents(tmp_path / "other")) == ({"a.md": b"old"}, {})


def test_a_file_in_place_of_the_folder_is_explained(tmp_path):
    (tmp_path / "notes").touch()
    with pytest.raises(LoreError, match="where a folder is needed"):
        store.create(tmp_path / "notes", "a", b"")


def test_a_file_that_changed_or_went_is_not_replaced_or_moved(folder, locks, tmp_path):
    file = store.create(folder, "a", b"edited")
    with pytest.raises(LoreError, match="changed since it was read"):
        store.replace(file, b"old", b"new", locks)
    with pytest.raises(LoreError, match="changed since it was read"):
        store.move(file, tmp_path / "other", b"old", b"new", locks)
    with pytest.raises(LoreError, match="moved or deleted"):
        store.replace(folder / "gone.md", b"old", b"new", locks)
    assert contents(folder) == {"a.md": b"edited"}


def test_an_edit_saved_during_a_move_survives(folder, locks, tmp_path, monkeypatch):
    file = store.create(folder, "a", b"old")
    monkeypatch.setattr(os, "fsync", lambda _: file.write_bytes(b"edited"))
    with pytest.raises(LoreError, match="changed since it was read"):
        store.move(file, tmp_path / "other", b"old", b"new", locks)
    assert (contents(folder), contents(tmp_path / "other")) == ({"a.md": b"edited"}, {})


def test_of_racing_replacements_exactly_one_wins(folder, locks):
    file = store.create(folder, "a", b"old")
    with ThreadPoolExecutor(8) as pool:
        attempts = [pool.submit(store.replace, file, b"old", b"%d" % n, locks) for n in range(8)]
    [winner] = [n for n, attempt in enumerate(attempts) if attempt.exception() is None]
    assert contents(folder) == {"a.md": b"%d" % winner}


def test_replaces_without_a_lock_where_none_can_be_made(folder, locks):
    locks.touch()
    store.replace(store.create(folder, "a", b"old"), b"old", b"new", locks)
    assert contents(folder) == {"a.md": b"new"}


@posix
def test_keeps_permissions_and_symlinks(folder, locks, tmp_path):
    file = store.create(folder, "a", b"old")
    file.chmod(0o640)
    (folder / "link.md").symlink_to("a.md")
    store.replace(folder / "link.md", b"old", b"new", locks)
    assert (folder / "link.md").is_symlink()
    assert stat.S_IMODE(store.move(file, tmp_path / "other", b"new", b"new", locks).stat().st_mode) == 0o640


def test_a_move_keeps_the_name_unless_it_is_taken(folder, locks, tmp_path):
    team = tmp_path / "team"
    for text in (b"first", b"second"):
        store.move(store.create(folder, "a", b"old"), team, b"old", text, locks)
    assert store.move(team / "a.md", team, b"first", b"same place", locks) == team / "a.md"
    assert (contents(folder), contents(team)) == ({}, {"a.md": b"same place", "a-2.md": b"second"})


def test_lists_only_note_files(folder):
    assert store.list_note_files(folder) == {}
    (folder / "folder.md").mkdir(parents=True)
    for name in ("a.md", "B.MD", ".a.md", ".#a.md", "#a.md#", "a.md~", "~$a.md", "a_BASE_12.md", "folder.md/c.md"):
        (folder / name).write_bytes(b"abc")
    assert {name: status.st_size for name, status in store.list_note_files(folder).items()} == {"a.md": 3, "B.MD": 3}


def test_does_not_read_a_file_that_is_too_large(folder):
    with pytest.raises(InvalidNoteError, match="1 MiB"):
        store.read_file(store.create(folder, "a", b"x" * (MAX_NOTE_BYTES + 1)), folder.parent)


@posix
def test_reads_only_regular_files_inside_the_repository(folder, tmp_path):
    store.create(folder, "a", b"text")
    outside = store.create(tmp_path / "repo-beside", "b", b"private")
    for name, target in {"inside.md": "a.md", "outside.md": outside, "broken.md": "gone", "loop.md": "loop.md"}.items():
        (folder / name).symlink_to(target)
    (folder.parent / "linked").symlink_to(outside.parent)
    (tmp_path / "alias").symlink_to(folder.parent)
    os.mkfifo(folder / "pipe.md")

    assert len(store.list_note_files(folder)) == 6
    assert store.read_file(tmp_path / "alias/notes/inside.md", tmp_path / "alias") == b"text"
    causes = {
        "notes/outside.md": "leads outside",
        "linked/b.md": "leads outside",
        "notes/broken.md": "cannot be read",
        "notes/loop.md": "cannot be read",
        "notes/pipe.md": "not a regular file",
    }
    for path, cause in causes.items():
        with pytest.raises(InvalidNoteError, match=cause):
            store.read_file(folder.parent / path, folder.parent)


def test_a_personal_folder_ignores_itself(repo):
    local = repo.root / ".lore" / "local"
    for _ in range(2):
        store.ignore_in_git(local)
    store.create(local, "Mine", b"text")
    assert repo.read(".lore/local/.gitignore") == "*\n"
    assert repo.git("status", "--porcelain") == ""


def test_ignoring_keeps_rules_that_are_there(repo):
    file = repo.write("local/.gitignore", "*.bak")
    store.ignore_in_git(file.parent)
    assert file.read_bytes() == b"*.bak\n*\n"
