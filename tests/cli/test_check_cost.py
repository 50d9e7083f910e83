"""A check of a tree without changes parses nothing, whatever was wrong before. It still misses nothing."""

import pytest

from tests.cli.gate import check, write_rule
from tests.cli.shop import PAY, change_charge, delete_refund, findings, note
from tests.cli.test_main import modules_loaded_by

PARSERS = {"yaml", "tree_sitter", "rapidfuzz", "lore_ls.index.placer", "lore_ls.workspace.checks.review"}


def test_old_trouble_costs_no_parser(shop):
    note(shop, "Retry", "charge", type="warning")
    note(shop, "Refund", "refund", type="warning")
    note(shop, "Mine", "charge", type="warning", scope="personal")
    write_rule(shop, "src", "forbid: gateway.send")
    shop.write(".lore/notes/broken.md", "---\npath: [\n---\n")
    shop.commit()
    change_charge(shop)
    delete_refund(shop)
    shop.commit()
    assert {rule for rule, _, _ in findings(shop)[1]} == {"changed", "lost", "broken", "invalid"}
    assert check(shop, "--since", "HEAD") == (0, "Checked 4 notes: no problems.\n")
    for more in ([], ["--json"]):
        assert not PARSERS & modules_loaded_by(shop, "check", "--since", "HEAD", *more)


def test_sound_notes_are_checked_and_listed_without_a_parse(shop):
    note(shop, "Retry", "charge", type="warning")
    shop.commit()
    assert check(shop)[0] == 0
    assert not PARSERS & modules_loaded_by(shop, "check")
    assert "tree_sitter_python" not in modules_loaded_by(shop, "list")


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_note_that_git_takes_for_unchanged_is_compared_by_its_bytes(shop, ending):
    shop.git("config", "core.autocrlf", "input")
    text = f"---\nid: w\ntype: warning\npath: {PAY}\n---\n# Mind\n\nNever twice.\n".replace("\n", ending)
    file = shop.write(".lore/notes/w.md", "")
    file.write_bytes(text.encode())
    shop.commit()
    shop.git("update-index", "--assume-unchanged", ".lore/notes/w.md")
    assert findings(shop, "--since", "HEAD") == (0, [])
    file.write_bytes(text.replace("Never", "Always").encode())
    assert findings(shop, "--since", "HEAD") == (0, [("edited", "notice", "w")])


def test_a_note_that_git_has_lost_is_refused(shop):
    written = note(shop, "Retry", "charge", type="warning")
    shop.commit()
    blob = shop.git("rev-parse", f"HEAD:{written.file}").strip()
    (lost := shop.root / ".git/objects" / blob[:2] / blob[2:]).chmod(0o600)
    lost.unlink()
    code, said = check(shop, "--since", "HEAD")
    assert code == 1 and f"lacks the object for {written.file}" in said
