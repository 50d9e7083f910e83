import json
import shlex

from tests.cli.shop import CODE, PAY, change_charge, delete_refund, duplicate_refund, note
from tests.scratch import Repo
from tests.systems.needs import needs


def test_list_json_gives_todays_place(shop):
    written = note(shop, "Retry", "charge", type="ai-instruction")
    shop.write(PAY, "import os\n\n\n" + CODE)
    assert shop.json("list") == [
        {
            "id": written.id,
            "kind": "note",
            "title": "Retry",
            "body": "Because.",
            "type": "ai-instruction",
            "scope": "team",
            "status": "open",
            "file": ".lore/notes/retry.md",
            "path": PAY,
            "line": 4,
            "symbol": "charge",
            "placement": "line",
            "freshness": "fresh",
            "author": "tester",
            "created": written.created,
            "verified": None,
            "claim": None,
            "standing": None,
            "end_line": None,
            "place": 0,
            "rules": [],
            "advisory": False,
            "verified_reason": None,
            "edited": None,
            "places": [
                {"path": PAY, "line": 4, "end_line": None, "symbol": "charge", "placement": "line"}
                | {"freshness": "fresh", "match": None, "exclude": []}
            ],
        }
    ]


def test_list_groups_by_file_and_marks_what_needs_attention(shop):
    folder, retry, refund = note(shop, "Src", path="src"), note(shop, "Retry", "charge"), note(shop, "Refund", "refund")
    shop.run("resolve", folder.id)
    change_charge(shop)
    delete_refund(shop)
    lines = [line for line in shop.run("list").stdout.splitlines() if "Because." not in line]
    assert lines[:-2] == [
        "src/",
        f"  {folder.id}  Src  (note, team)  [resolved]",
        "",
        PAY,
        f"  {retry.id}  Retry  (note, team)  [changed]",
        "       1 | def charge(gateway, amount):",
        f"  {refund.id}  Refund  (note, team)  [lost]",
        "     was | def refund(ledger, receipt):",
        "",
        "3 notes, 1 resolved.",
    ]
    assert "lore-ls verify" in lines[-2] and "reattach" in lines[-1]


def test_list_reports_invalid_files_and_still_succeeds(shop):
    note(shop, "Good")
    shop.write(".lore/notes/bad.md", "---\ntype: note\npath: ../up\n---\n# Bad\n")
    done = shop.run("list", "--json")
    assert done.returncode == 0
    assert [one["title"] for one in json.loads(done.stdout)] == ["Good"]
    assert done.stderr.startswith(".lore/notes/bad.md:3: ")


def test_list_is_never_capped(shop):
    for number in range(300):
        shop.write(f".lore/notes/{number}.md", f"# Note {number}\n")
    assert len(shop.json("list")) == shop.run("list").stdout.count("(note, team)") == 300


def test_a_path_starts_at_the_current_folder_then_at_the_root(shop):
    shop.write("pay.py", "top = 1\n")
    shop.write("only_top.py", "only = 1\n")
    for path in (PAY, "pay.py", "only_top.py"):
        note(shop, path, path=path)
    for typed, meant in {"pay.py": PAY, "../pay.py": "pay.py", "only_top.py": "only_top.py", ".": PAY}.items():
        assert [one["path"] for one in shop.json("list", typed, cwd="src")] == [meant]
    assert len(shop.json("list", cwd="src")) == 3


def test_lore_root_wins_over_an_unrelated_current_folder(shop, tmp_path):
    note(shop, "Retry", "charge")
    elsewhere = Repo.create(tmp_path / "elsewhere")
    elsewhere.write(PAY, "other = 1\n")
    for args in ([], [PAY], ["."]):
        assert [one["title"] for one in elsewhere.json("list", *args, env={"LORE_ROOT": str(shop.root)})] == ["Retry"]


def test_a_path_leads_into_a_nested_repository(shop):
    inner = Repo.create(shop.root / "vendor")
    inner.write("lib.py", "size = 1\n")
    added = shop.json("add", "vendor/lib.py:1", "--title", "Size", "--team")
    assert shop.json("list") == []
    assert shop.json("list", "vendor") == inner.json("list") == [added]
    assert shop.json("show", "vendor/.lore/notes/size.md")["id"] == added["id"]


def test_a_personal_notes_file_is_read_against_the_current_worktree(shop, tmp_path):
    written = note(shop, "Retry", "charge", scope="personal")
    shop.git("worktree", "add", "-q", str(tmp_path / "tree"))
    tree = Repo(tmp_path / "tree")
    change_charge(tree)
    assert tree.json("show", shop.root / written.file)["freshness"] == "changed"
    assert shop.json("list", tree.root / PAY)[0]["freshness"] == "changed"


def test_a_path_outside_the_repository_is_refused(shop):
    done = shop.run("list", "..")
    assert done.returncode == 1
    assert "outside the repository" in done.stderr


def test_show_explains_a_changed_note(shop):
    written = note(shop, "Retry", "charge")
    change_charge(shop)
    detail, text = shop.json("show", written.id[:4]), shop.run("show", written.file).stdout
    assert (detail["id"], detail["code"]["first_line"], detail["candidates"]) == (written.id, 1, [])
    assert "+    for attempt in range(5):" in detail["diff"]
    for part in ("Because.", detail["how"], "-    for attempt in range(3):", f"lore-ls verify {written.id}"):
        assert part in text


def test_a_file_note_shows_no_freshness(shop):
    text = shop.run("show", note(shop, "Payments").id).stdout
    assert PAY in text
    assert "Freshness" not in text and "unknown" not in text


@needs("posix", "splits the command as a POSIX shell does")
def test_show_offers_commands_that_work_from_the_current_folder(shop):
    written = note(shop, "Refund", "refund")
    duplicate_refund(shop)
    shop.write("docs/src/new one.py", "decoy = 1\n")
    [offer] = [line for line in shop.run("show", written.id, cwd="docs").stdout.splitlines() if "new one.py:1" in line]
    moved = shop.json(*shlex.split(offer, comments=True)[1:], cwd="docs")
    assert (moved["path"], moved["line"], moved["freshness"]) == ("src/new one.py", 1, "fresh")


def test_search(shop):
    note(shop, "Retries are needed", "charge")
    note(shop, "Gateway", path=".", body="It may retry on its own.")
    note(shop, "Ledger", "refund")
    assert [one["title"] for one in shop.json("search", "retry")] == ["Retries are needed", "Gateway"]
    assert shop.json("search", "retry", "--kind", "session") == []
    text = shop.run("search", "why", "retry", "--limit", "1").stdout
    assert "1 | def charge" in text and "The best 1 of 2 notes" in text
    assert shop.run("search", "zebra").stdout.startswith("Nothing matches")


def test_index_resolves_only_what_changed(shop):
    shop.write(".lore/notes/retry.md", f"---\npath: {PAY}\nsymbol: charge\n---\n# Retry\n")
    shop.write(".lore/notes/all.md", "# All\n")
    shop.commit()
    assert shop.json("index") == {"notes": 2, "placed": 2, "embedded": 0}
    assert shop.run("index").stdout.startswith("2 notes in the index; 0 placed")
