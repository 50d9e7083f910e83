"""Notes on lines that many files share, when those files move together."""

import shutil

import pytest

from tests.workspace.late import running
from tests.workspace.project import add_note, clear_cache, state, the_note
from tests.workspace.test_never_stale import everything, opened

SERVER = """\
package org.{top}.{name};

import java.net.ServerSocket;

public final class Server {{
    static final int PORT = Integer.parseInt(System.getProperty("port", "8080"));

    public static void main(String[] args) throws Exception {{
        ServerSocket socket = new ServerSocket(PORT);
        socket.setReuseAddress(true);
        new Handler("{name}").serve(socket);
    }}
}}
"""
NOTED = 'static final int PORT = Integer.parseInt(System.getProperty("port", "8080"));'
OLD, NEW = "org/shop/s17/Server.java", "org/store/s17/Server.java"


def write_servers(repo, top):
    for number in range(40):
        repo.write(f"org/{top}/s{number}/Server.java", SERVER.format(top=top, name=f"s{number}"))


def note_a_server(repo, **options):
    write_servers(repo, "shop")
    repo.commit()
    add_note(repo, OLD, NOTED, **options)
    repo.commit()


def rename_package(repo):
    shutil.rmtree(repo.root / "org/shop")
    write_servers(repo, "store")


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_note_follows_its_own_file_when_a_package_is_renamed(repo, is_committed):
    note_a_server(repo)
    rename_package(repo)
    if is_committed:
        repo.commit()
    clear_cache()
    assert state(repo) == ("line", NEW, NOTED, "fresh")


def test_without_history_a_note_follows_a_file_that_is_unchanged(repo):
    note_a_server(repo)
    (repo.root / "org/shop").rename(repo.root / "org/store")
    repo.delete_git_folder()
    clear_cache()
    assert state(repo) == ("line", NEW, NOTED, "fresh")


def test_without_history_a_note_does_not_go_to_a_copy_that_was_always_there(repo):
    repo.write("org/shop/s17/old/Server.java", SERVER.format(top="shop", name="s17"))
    note_a_server(repo)
    (repo.root / OLD).unlink()
    repo.delete_git_folder()
    clear_cache()
    assert state(repo)[:2] == ("lost", OLD)


def test_a_range_follows_too(repo):
    note_a_server(repo, end_line=10)
    rename_package(repo)
    note = the_note(repo.root)
    assert (note.path, note.line, note.end_line) == (NEW, 6, 10)


def test_the_note_of_a_deleted_file_does_not_go_to_a_sibling_that_moved(repo):
    note_a_server(repo)
    rename_package(repo)
    (repo.root / NEW).unlink()
    assert state(repo)[:2] == ("lost", OLD)


def test_a_moved_file_keeps_its_note_from_a_nearer_copy(repo):
    note_a_server(repo)
    repo.write("archive/2020/Server.java", repo.read(OLD))
    repo.write("org/shop/next/Server.java", SERVER.format(top="shop", name="next"))
    (repo.root / OLD).unlink()
    assert state(repo)[:2] == ("line", "archive/2020/Server.java")


def test_a_note_among_equal_lines_follows_a_file_that_is_only_renamed(repo):
    row = '        "0000000000000000000000000000000000000000" +\n'
    repo.write("Padding.java", f'class Padding {{\n    static final String ZEROS =\n{row * 300}        "";\n}}\n')
    repo.commit()
    repo.write(".lore/notes/row.md", "---\npath: Padding.java\nline: 150\n---\n# Counted\n")
    repo.commit()
    repo.git("mv", "Padding.java", "Filler.java")
    note = the_note(repo.root)
    assert (note.placement, note.path, note.line) == ("line", "Filler.java", 150)


def test_a_running_server_follows_each_step_of_a_move(repo):
    note_a_server(repo)
    text = SERVER.format(top="store", name="s17")
    steps = [
        (lambda: rename_package(repo), NEW),
        ((repo.root / NEW).unlink, OLD),
        (lambda: repo.write(NEW, "class Server {}\n"), OLD),
        (lambda: repo.write(NEW, f"// Moved.\n{text}"), NEW),
    ]
    with opened(repo) as server:
        running(server)
        for step, path in steps:
            step()
            with opened(repo, with_own_cache=True) as cold:
                [note] = everything(server)
                assert [note] == everything(cold) and note.record.path == path
