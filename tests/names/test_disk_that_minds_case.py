"""On Linux, a note whose path was spelt on a Mac is found, and two files whose names differ in case stay two."""

import pytest

from lore_ls import Lore
from lore_ls.errors import LoreError
from tests.names.shop import (
    COMPOSED,
    DECOMPOSED,
    OTHER,
    PAY,
    misspell,
    places,
    places_warm_and_cold,
    stored_paths,
    write,
)


@pytest.mark.parametrize(("real", "typed"), [("Src/Pay.py", "src/pay.py"), (f"{COMPOSED}/a.py", f"{DECOMPOSED}/a.py")])
def test_finds_a_misspelt_note_and_mends_it_at_the_next_write(linux, real, typed):
    linux.write(real, PAY)
    linux.commit()
    folder, typed_folder = (f"{path.partition('/')[0]}/" for path in (real, typed))
    notes = [write(linux.root, real, "Line", 3), write(linux.root, real, "File"), write(linux.root, folder, "Folder")]
    for note, path in zip(notes, (typed, typed, typed_folder), strict=True):
        misspell(linux, note, path)
    linux.write(".lore/notes/typed.md", f"---\npath: {typed}\nline: 2\n---\n# By hand\n")
    linux.commit()
    assert places(linux.root)["Line"] == (real, 3, "line")

    linux.write(real, "import gateway\n" + PAY.replace("amount, attempt", "amount, attempt, 30"))
    expected = {"Line": (real, 4, "line"), "By hand": (real, 3, "line")}
    expected |= {"File": (real, None, "path"), "Folder": (folder, None, "path")}
    assert places_warm_and_cold(linux.root, real) == expected
    assert stored_paths(linux) == [typed_folder, typed, typed, typed]

    assert linux.json("edit", notes[0].id, "--title", "Retry")["freshness"] == "changed"
    linux.json("resolve", notes[1].id)
    linux.json("verify", notes[2].id)
    assert stored_paths(linux) == sorted([folder, real, real, typed])


def test_a_misspelt_note_is_found_while_just_one_file_fits(linux):
    linux.write(".lore/notes/typed.md", "---\npath: pay.py\n---\n# Typed\n")
    assert places(linux.root) == {"Typed": ("pay.py", None, "lost")}
    linux.write("Pay.py", PAY)
    assert places(linux.root) == {"Typed": ("Pay.py", None, "path")}
    linux.write("PAY.py", OTHER)
    assert places(linux.root) == {"Typed": ("pay.py", None, "lost")}
    linux.write("pay.py", "")
    assert places(linux.root) == {"Typed": ("pay.py", None, "path")}


@pytest.mark.parametrize(("twin", "is_committed"), [(PAY, True), (OTHER, False)])
def test_notes_do_not_jump_to_another_file_with_the_name_in_another_case(linux, twin, is_committed):
    linux.write("pay.py", twin)
    linux.commit()
    linux.write("Pay.py", PAY)
    if is_committed:
        linux.commit()
    write(linux.root, "Pay.py", "Line", 3)
    write(linux.root, "Pay.py", "File")
    assert stored_paths(linux) == ["Pay.py", "Pay.py"]
    assert places(linux.root, "pay.py") == {}
    (linux.root / "Pay.py").unlink()
    assert places(linux.root) == {"Line": ("Pay.py", None, "lost"), "File": ("Pay.py", None, "lost")}


def test_a_path_in_the_wrong_case_is_refused_with_the_right_one(linux):
    linux.write("Refund.py", PAY)
    with pytest.raises(LoreError, match=r"REFUND\.PY does not exist; did you mean Refund\.py\?"):
        write(linux.root, "REFUND.PY", "Line", 2)


def test_the_finders_files_are_neither_notes_nor_code(repo):
    repo.write("old/pay.py", PAY)
    write(repo.root, "old", "Folder")
    repo.commit()
    assert places(repo.root) == {"Folder": ("old/", None, "path")}
    for path in ("old/.DS_Store", "old/._pay.py", ".lore/notes/.DS_Store", ".lore/notes/._folder.md"):
        repo.write(path, b"\0\5\26\7\0\2\0\0Mac OS X")
    repo.write("new/pay.py", PAY)
    (repo.root / "old/pay.py").unlink()
    assert places_warm_and_cold(repo.root) == {"Folder": ("new/", None, "path")}
    with Lore(repo.root) as lore:
        assert lore.check() == []
