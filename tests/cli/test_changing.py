import json
from pathlib import Path

from tests.cli.shop import PAY, change_charge, delete_refund, findings, note, states


def test_resolve_and_undo(shop):
    written = note(shop, "Retry", "charge")
    assert shop.json("resolve", written.id)["status"] == "resolved"
    assert shop.run("resolve", written.id, "--undo").stdout == f"Reopened {written.id} Retry\n"
    assert shop.json("list")[0]["status"] == "open"


def test_reattach_to_other_code_asks_for_verify(shop):
    written = note(shop, "Refund", "refund")
    delete_refund(shop)
    assert f"lore-ls verify {written.id}" in shop.run("reattach", written.id, PAY, "--symbol", "charge").stdout
    assert states(shop) == {"Refund": ("line", "changed")}


def test_reattach_to_a_folder_needs_no_verify(shop):
    written = note(shop, "Refund", "refund")
    assert "verify" not in shop.run("reattach", written.id, ".", cwd="src").stdout
    assert shop.json("list")[0]["path"] == "src/"


def test_share_and_unshare_move_the_file_and_keep_the_id(shop):
    written = note(shop, "Retry", "charge", scope="personal")
    assert "Commit .lore/notes/retry.md" in shop.run("share", written.id).stdout
    assert ".lore/notes/retry.md" in shop.git("status", "--porcelain", "-uall")
    unshared = shop.json("unshare", "../.lore/notes/retry.md", cwd="src")
    assert (unshared["id"], unshared["file"]) == (written.id, ".lore/local/retry.md")
    assert not (shop.root / ".lore/notes/retry.md").exists()


def test_unshare_stores_no_anchor_in_code_that_has_a_merge_conflict(shop):
    for name in ("calm", "torn"):
        shop.write(f".lore/notes/{name}.md", f"---\npath: {PAY}\nline: 2\nid: {name}\n---\n# Retry\n")
    shop.commit()
    assert "anchor:" in shop.read(shop.json("unshare", "calm")["file"])
    shop.replace(PAY, "    return entry.total\n", "<<<<<<< ours\n    return 1\n=======\n    return 2\n>>>>>>> theirs\n")
    assert "anchor:" not in shop.read(shop.json("unshare", "torn")["file"])


def test_forget_keeps_the_file_in_the_trash(shop):
    first, second = note(shop, "Retry", "charge"), note(shop, "Refund", "refund")
    data = (shop.root / first.file).read_bytes()
    trash = Path(shop.json("forget", first.id)["trash"])
    assert trash.read_bytes() == data
    assert str(trash.with_name("refund.md")) in shop.run("forget", second.id).stdout
    assert shop.json("list") == []


def test_verify_goes_on_after_a_failure(shop):
    retry, refund = note(shop, "Retry", "charge"), note(shop, "Refund", "refund")
    change_charge(shop)
    delete_refund(shop)
    done = shop.run("verify", refund.id, "nonsense", retry.id, "--json")
    [verified] = json.loads(done.stdout)
    assert (done.returncode, verified["id"], verified["freshness"]) == (1, retry.id, "fresh")
    assert verified["verified"].endswith("by tester")
    assert "is lost" in done.stderr and "no note has the id or file 'nonsense'" in done.stderr


def test_verify_settles_a_merge_conflict_in_the_anchor(shop):
    written, file = note(shop, "Retry", "charge", type="warning"), ".lore/notes/on retries.md"
    (shop.root / written.file).rename(shop.root / file)
    shop.commit()
    shop.git("switch", "-qc", "side")
    shop.replace(PAY, "return False", "return None")
    shop.run("verify", written.id, "--reason", "Only the result")
    shop.commit()
    shop.git("switch", "-q", "main")
    change_charge(shop)
    shop.run("verify", written.id)
    shop.commit()
    shop.git("merge", "side", check=False)
    assert shop.git("diff", "--name-only", "--diff-filter=U").splitlines() == [file]
    assert findings(shop) == (1, [("invalid", "error", written.id)])
    assert f"lore-ls verify '{file}'" in shop.run("check").stdout
    assert [one["id"] for one in shop.json("list", PAY, env={"CLAUDECODE": "1"})] == [written.id]
    assert f"lore-ls verify {written.id}" in shop.run("resolve", written.id).stderr

    assert shop.run("verify", written.id).returncode == 0
    assert "<<<<" not in shop.read(file)
    assert states(shop) == {"Retry": ("line", "fresh")}
