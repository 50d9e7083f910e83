"""Harmless changes through the real parts: the stored anchor, git's history and the cache."""

import re

import pytest

from lore_ls import Lore
from tests.workspace.project import add_note, clear_cache, lay_out, the_note


@pytest.fixture
def shop(repo):
    lay_out(repo)
    repo.commit()
    return repo


def rename(repo, path, old, new):
    repo.write(path, re.sub(rf"\b{old}\b", new, repo.read(path)))


def forget_history(repo):
    repo.delete_git_folder()
    repo.git("init", "-q", "-b", "main")
    repo.commit()
    clear_cache()


def freshness(repo):
    return the_note(repo.root).freshness


def make_harmless_changes(repo):
    repo.replace("shop/pay.py", "amount):", 'amount: int) -> bool:\n        """Charges once."""')
    rename(repo, "shop/pay.py", "attempt", "turn")
    for path in ("shop/pay.py", "shop/gateway.py"):
        rename(repo, path, "send", "submit")


def test_the_stored_anchor_is_enough(shop):
    note = add_note(shop, text="def charge")
    assert re.search(r"(?m)^  meaning: m\S{17,50}$", shop.read(note.file))
    make_harmless_changes(shop)
    forget_history(shop)
    assert freshness(shop) == "fresh"
    shop.replace("shop/pay.py", "range(3)", "range(4)")
    assert freshness(shop) == "changed"


def test_a_note_stored_without_a_meaning_is_quiet_through_history(shop):
    note = add_note(shop, text="def charge")
    shop.write(note.file, re.sub(r"(?m)^  (meaning|context): .*\n", "", shop.read(note.file)))
    shop.commit()
    make_harmless_changes(shop)
    shop.commit()
    clear_cache()
    assert freshness(shop) == "fresh"
    forget_history(shop)
    assert freshness(shop) == "changed"


def test_the_text_counts_as_it_is_today(shop):
    note = add_note(shop, text="def charge")
    make_harmless_changes(shop)
    forget_history(shop)
    assert freshness(shop) == "fresh"
    shop.replace(note.file, "It makes a retry safe.", "Each `attempt` uses it.")
    assert freshness(shop) == "changed"


def test_the_cache_follows_the_file_that_declares_a_function(shop):
    add_note(shop)
    shop.commit()
    rename(shop, "shop/pay.py", "send", "submit")
    assert freshness(shop) == "changed"
    rename(shop, "shop/gateway.py", "send", "submit")
    assert freshness(shop) == "fresh"
    shop.git("checkout", "shop/gateway.py")
    assert freshness(shop) == "changed"


def test_a_range_stays_fresh_once_it_is_anchored_again(shop):
    add_note(shop, text="for attempt", end_line=shop.line_of("shop/pay.py", "time.sleep"))
    shop.commit()
    make_harmless_changes(shop)
    assert shop.run("reanchor").returncode == 0
    forget_history(shop)
    with Lore(shop.root) as lore:
        [note] = lore.records()
    assert (note.freshness, note.end_line) == ("fresh", shop.line_of("shop/pay.py", "time.sleep"))
