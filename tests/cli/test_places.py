"""Ranges, several places and globs: on the command line, in the Python interface and typed in a note's file."""

import json
from contextlib import chdir

import pytest
from click.testing import CliRunner

from lore_ls import Lore, LoreError
from lore_ls.cli.main import cli
from tests.cli.shop import CODE, PAY, change_charge, delete_refund, note
from tests.cli.terminal import in_terminal
from tests.scratch import LORE_LS

API = "web/api.py"
API_CODE = "def submit(client, order):\n    reply = client.post(order, retries=3)\n    return reply.status\n"
TYPED = ".lore/notes/typed.md"
TEAM_WARNING = ("--title", "In step", "--team", "--type", "warning")


@pytest.fixture
def shop(shop):
    shop.write(API, API_CODE)
    shop.write("src/gen/stub.py", "STUB = 1\n")
    shop.write("src/deep/tax.py", "RATE = 20\n")
    shop.commit()
    return shop


def run(repo, *args, cwd=".", code=0):
    """Runs the real command in this process, which is quicker than starting one."""
    with chdir(repo.root / cwd):
        done = CliRunner().invoke(cli, args, catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done


def data(repo, *args, **options):
    return json.loads(run(repo, *args, "--json", **options).stdout)


def add(repo, *args, **options):
    return data(repo, "add", *args, *TEAM_WARNING, **options)


def places(record, *keys):
    return [tuple(one[key] for key in keys or ("path", "line", "end_line")) for one in record["places"]]


def applies(repo, path):
    with Lore(repo.root) as lore:
        return bool(lore.read(path))


def type_note(repo, keys):
    repo.write(TYPED, f"---\n{keys}\n---\n\n# Typed\n")


def test_each_spelling_through_the_installed_command(shop):
    record = shop.json(
        "add", "pay.py:2-4", "--also", "../web/api.py#submit", "--also", "deep/*.py", *TEAM_WARNING, cwd="src"
    )
    assert places(record) == [(PAY, 2, 4), (API, 1, None), ("src/deep/", None, None)]
    assert (record["line"], record["end_line"]) == (2, 4)
    text = shop.run("list").stdout
    assert "(lines 2-4)" in text and f"also {API}:1 (submit)" in text and "also src/deep/*.py" in text


@pytest.mark.parametrize("name", ["app/[id]/page.tsx", "app/{a,b}.py", "notes#1.md"])
def test_a_file_of_that_very_name_wins(shop, name):
    shop.write(name, "one\ntwo\n")
    record = add(shop, name, "--also", f"{name}:1-2")
    assert places(record, "path", "end_line", "match") == [(name, None, None), (name, 2, None)]


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ([f"{PAY}:4-2"], "ends before it starts"),
        ([f"{PAY}:2-99"], "past the end"),
        ([PAY, "--also", f"{API}:2-99"], f"past the end of {API}"),
        (["src/*.rs"], "src/*.rs matches no file today"),
        (["nope/*.py"], "there is no folder nope"),
        (["*.py"], "`*` stops at a slash; try **/*.py"),
        (["src/*.py:3"], "is a glob, so it has no lines"),
        (["src/*.py", "--exclude", "**/pay.py"], "is excluded"),
        (["src", "--exclude", "*.md"], "write it like src/**/*.md"),
        ([PAY, "--exclude", "src/gen"], "nothing to exclude"),
        (["../*.py"], "outside the repository"),
        ([PAY, "--also", "../other.py:1"], "outside the repository"),
        (["src", "--exclude", "../x"], "outside the repository"),
        ([PAY, *["--also", API] * 20], "at most 20 places"),
    ],
)
def test_a_bad_place_is_refused_with_its_cause(shop, args, words):
    assert words in run(shop, "add", *args, *TEAM_WARNING, code=1).stderr
    assert not (shop.root / ".lore").exists()


def test_a_long_range_is_echoed_with_both_ends(shop):
    text = run(shop, "add", f"{PAY}:1-11", *TEAM_WARNING).stdout
    assert "1 | def charge" in text and "| … 2 more lines\n    11 |     return entry.total" in text


def test_a_glob_that_the_shell_expanded(shop):
    assert "put it in quotes" in run(shop, "add", PAY, API, *TEAM_WARNING, code=2).stderr
    assert "unexpected extra argument (step)" in run(shop, "add", PAY, "--title", "In", "step", code=2).stderr


@pytest.mark.parametrize(
    ("cwd", "glob", "exclude"),
    [(".", "src/**/*.py", "src/gen"), ("src", "**/*.py", "gen"), ("web", "src/**/*.py", "src/gen")],
)
def test_a_glob_covers_future_files_and_follows_its_folder(shop, cwd, glob, exclude):
    record = add(shop, glob, "--exclude", exclude, cwd=cwd)
    assert places(record, "path", "match", "exclude") == [("src/", "**/*.py", ["gen"])]
    paths = [PAY, "src/new/later.py", "src/gen/stub.py", "src/a.md", API]
    assert [applies(shop, path) for path in paths] == [True, True, False, False, False]
    shop.commit()
    shop.git("mv", "src", "lib")
    assert [applies(shop, path) for path in ("lib/later.py", "lib/gen/stub.py", "src/later.py")] == [True, False, False]
    assert "found  lib/**/*.py" in run(shop, "reanchor", "--write").stdout
    assert "path: lib/\nmatch: '**/*.py'\nexclude:\n  - gen\n" in shop.read(record["file"])


def test_list_and_search_give_a_note_at_the_place_that_was_asked_for(shop):
    add(shop, f"{PAY}:2-4", "--also", f"{API}:2", "--also", "src/deep/*.py")
    for path, expected in [(API, [API]), ("web/*.py", [API]), ("src/deep/new.py", ["src/deep/"]), ("src/gen", [])]:
        assert [one["path"] for one in data(shop, "list", path)] == expected
        assert [one["path"] for one in data(shop, "search", "step", "--path", path)] == expected
    assert run(shop, "list", API).stdout.startswith(f"{API}\n")
    assert len(data(shop, "list")) == 1


def test_check_and_show_say_which_place_has_changed(shop):
    id = add(shop, f"{API}#submit", "--also", f"{PAY}:2-4", "--also", "src/*.py")["id"]
    base = shop.commit()
    shop.replace(PAY, "return True", "return attempt")
    [finding] = data(shop, "check", "--since", base, code=1)
    assert (finding["path"], finding["line"], finding["end_line"]) == (PAY, 2, 4)
    assert f"Changed: {PAY}:2-4. Not changed: {API}:1. Also on: src/*.py." in finding["message"]
    text = run(shop, "check", API, code=1).stdout
    assert text.startswith(f"{PAY}:2-4: changed:") and "return attempt" in text
    assert f"file={PAY},line=2,endLine=4," in run(shop, "check", "--format", "github", code=1).stdout
    [result] = json.loads(run(shop, "check", "--format", "sarif", code=1).stdout)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["region"] == {
        "startLine": 2,
        "startColumn": 1,
        "endLine": 4,
        "endColumn": 27,
    }

    first, second = run(shop, "show", id).stdout.split("Place 2")
    assert "has not changed" in first and "client.post" in first and "What changed" in second
    shown = data(shop, "show", id)
    assert (shown["freshness"], shown["diff"], shown["also"][0]["freshness"]) == ("changed", [], "changed")
    assert shown["also"][0]["diff"]
    assert data(shop, "check", "--since", shop.commit()) == []
    assert places(data(shop, "verify", id)[0], "freshness")[:2] == [("fresh",), ("fresh",)]


def test_a_change_that_removes_a_name_of_the_note_comes_first_with_its_commit(shop):
    note(shop, "Retry", "charge", type="warning")
    named = note(shop, "Status", "submit", path=API, type="warning", body="Keep `retries` here.")
    shop.commit()
    change_charge(shop)
    shop.replace(API, ", retries=3", "")
    commit = shop.commit("Trust the gateway")
    first, second = data(shop, "check", code=1)
    assert first["id"] == named.id and "removed `retries`" in first["message"]
    assert "removed" not in second["message"]
    for text in (second["message"], run(shop, "show", named.id).stdout):
        assert f"Changed in {commit[:7]}" in text and "Trust the gateway" in text


def test_a_harmless_edit_is_not_blamed_for_an_older_change(shop):
    add(shop, f"{PAY}#charge")
    shop.commit()
    change_charge(shop)
    base = shop.commit()
    shop.replace(PAY, "gateway, amount)", "gateway, amount: int)")
    assert data(shop, "check", "--since", base) == []
    change_charge(shop, attempts=7)
    assert [one["rule"] for one in data(shop, "check", "--since", base, code=1)] == ["changed"]


def test_a_lost_place_does_not_hide_a_change_that_fails(shop):
    run(shop, "add", f"{PAY}#refund", "--also", f"{PAY}#charge", "--title", "Mine", "--type", "warning")
    delete_refund(shop)
    assert data(shop, "check") == []
    change_charge(shop)
    assert [(one["rule"], one["line"]) for one in data(shop, "check", code=1)] == [("changed", 1)]


def test_dropping_a_place_is_noticed_since_a_commit(shop):
    file = add(shop, PAY, "--also", API)["file"]
    base = shop.commit()
    text = shop.read(file)
    shop.write(file, text[: text.index("also:")] + text[text.rindex("---") :])
    assert "It no longer covers the whole of web/api.py." in run(shop, "check", "--since", base).stdout


def test_reattach_moves_one_place(shop):
    id = add(shop, f"{PAY}#refund", "--also", f"{API}:2")["id"]
    assert places(data(shop, "reattach", id, f"{API}:2-3")) == [(PAY, 8, None), (API, 2, 3)]
    assert f"1 is {PAY}:8, 2 is {API}:2-3" in run(shop, "reattach", id, "src/**/*.py", code=1).stderr
    assert "no place 3" in run(shop, "reattach", id, PAY, "--place", "3", code=1).stderr
    assert "already place 1" in run(shop, "reattach", id, f"{PAY}:8", "--place", "2", code=1).stderr
    assert places(data(shop, "reattach", id, "web/*.py", "--place", "2"), "match") == [(None,), ("*.py",)]
    delete_refund(shop)
    assert f"lore-ls reattach --place 1 {id}" in run(shop, "check", code=1).stdout
    assert places(data(shop, "reattach", id, f"{PAY}#charge"), "line", "freshness")[0] == (1, "changed")


def test_reanchor_keeps_a_range_as_fresh_as_it_was(shop):
    shop.write(
        "src/call.py", "def call(client):\n    return client.post(\n        'orders',\n        retries=3\n    )\n"
    )
    joined = add(shop, "src/call.py:2-5")["id"]
    changed = add(shop, f"{PAY}:2-4")["id"]
    shop.commit()
    unknown = add(shop, API)["id"]
    run(shop, "reattach", unknown, f"{API}:2-3")
    shop.write("src/call.py", "def call(client):\n    return client.post('orders', retries=3)\n")
    shop.replace(PAY, "return True", "return True or attempt")
    assert {one["record"]["id"] for one in data(shop, "reanchor", "--write") if one["written"]} == {joined, changed}
    states = {one["id"]: (one["end_line"], one["freshness"]) for one in data(shop, "list")}
    assert states == {joined: (None, "fresh"), changed: (4, "changed"), unknown: (3, "unknown")}


def test_a_widened_glob_excludes_the_same_files(shop):
    id = add(shop, "src/**/*.py", "--exclude", "src/gen")["id"]
    assert places(data(shop, "reattach", id, "**/*.py"), "path", "exclude") == [(".", ["src/gen"])]


def test_moving_between_folders_and_scopes_keeps_every_place(shop):
    run(shop, "init", "src")
    record = add(shop, f"{PAY}:2-4", "--also", "src/deep/*.py", "--also", f"{PAY}#refund")
    assert record["file"].startswith("src/.lore/notes/")
    assert places(data(shop, "unshare", record["id"])) == places(record)
    moved = data(shop, "reattach", record["id"], f"{API}:2", "--place", "3")
    assert moved["file"].startswith(".lore/local/")
    assert data(shop, "share", record["id"])["places"][:2] == record["places"][:2]


def test_verify_settles_a_conflict_in_a_range_and_a_further_place(shop):
    record = add(shop, f"{PAY}:2-4", "--also", f"{API}:2-3")
    shop.commit()
    for branch, path, old, new in [("side", API, "retries=3", "retries=4"), ("main", PAY, "range(3)", "range(4)")]:
        shop.git("checkout", "-qB", branch, "main")
        shop.replace(path, old, new)
        run(shop, "verify", record["id"])
        shop.commit()
        if branch == "side":
            shop.git("checkout", "-q", "main")
            shop.commit("another base")
    shop.git("merge", "side", check=False)
    assert "<<<<<<<" in shop.read(record["file"])
    [settled] = data(shop, "verify", record["id"])
    assert places(settled, "end_line", "freshness") == [(4, "fresh"), (3, "fresh")]


def test_typed_places_are_served_and_anchored_with_their_comments(shop):
    type_note(shop, f"path: {PAY}\nline: 2-4\nalso:\n  # client\n  - {API}:2-3\n  - path: src/**/*.py\n    why: true")
    shop.commit()
    shop.write(PAY, "import os\n" + CODE)
    expected = [(PAY, 3, 5), (API, 2, 3), ("src/", None, None)]
    assert places(data(shop, "list")[0]) == expected
    assert places(data(shop, "verify", TYPED)[0]) == expected
    assert "  # client\n  - path: web/api.py" in shop.read(TYPED) and "    why: true\n" in shop.read(TYPED)


def test_a_typed_team_range_is_served_at_once_and_judged_once_committed(shop):
    type_note(shop, f"path: {API}\nalso:\n  - {PAY}:2-4")
    assert places(data(shop, "list")[0], "line", "end_line", "placement")[1] == (2, 4, "line")
    shop.commit()
    shop.replace(PAY, "return True", "return attempt")
    assert places(data(shop, "list")[0], "end_line", "freshness")[1] == (4, "changed")


def test_verify_ties_a_personal_note_to_its_typed_lines(shop):
    shop.write(".lore/local/typed.md", f"---\npath: {PAY}\nline: 2-4\n---\n# Typed\n")
    assert "for attempt in range(3)" in run(shop, "verify", "typed").stderr
    assert places(data(shop, "list")[0], "line", "end_line", "freshness") == [(2, 4, "fresh")]


@pytest.mark.parametrize(
    ("keys", "line", "words"),
    [
        (f"path: {PAY}\nline: 4-2", 3, "ends before it starts"),
        (f"path: {PAY}\nline: 9\nend_line: 99", 4, f"goes past the end of {PAY}"),
        (f"path: {PAY}\nalso:\n  - {API}\n  - src/*.rs", 5, "src/*.rs matches no file today"),
        (f"path: {PAY}\nmatch: '*.py'", 3, "is a file"),
        (f"path: {PAY}\nalso: ../other.py", 3, "holds '..'"),
        (f"path: {PAY}\ntype: warn", 3, "did you mean 'warning'?"),
        (f"path: {PAY}\nstatus: done", 3, "did you mean 'resolved'?"),
    ],
)
def test_a_typed_slip_is_reported_and_fails_nothing(shop, keys, line, words):
    type_note(shop, keys)
    base = shop.commit()
    listed = run(shop, "list")
    assert "Typed  (note, team)\n" in listed.stdout
    assert listed.stderr.startswith(f"{TYPED}:{line}: ") and words in listed.stderr
    [notice] = data(shop, "check", "--strict")
    assert (notice["level"], notice["path"], notice["line"]) == ("notice", TYPED, line)
    assert data(shop, "check", "--since", base) == []


def test_doctor_mentions_a_slip(shop):
    type_note(shop, "type: warn")
    assert f"line 2 of {TYPED}" in shop.run("doctor").stdout


def test_a_rewrite_never_erases_a_slip(shop):
    type_note(shop, f"path: {PAY}\nalso:\n  - ../other.py\n  - {API}:3-2")
    shop.commit()
    assert "first mend line 5" in run(shop, "verify", TYPED, code=1).stderr
    run(shop, "reattach", TYPED, f"{API}:2-3", "--place", "2")
    run(shop, "verify", TYPED)
    assert "  - ../other.py\n" in shop.read(TYPED)


@pytest.fixture
def line_gone(shop):
    written = note(shop, "Reverse", text="ledger.reverse", type="warning")
    shop.replace(PAY, '    ledger.reverse(entry, reason="refund")\n', "")
    return written


def test_verify_in_a_script_keeps_the_symbol_and_says_so(shop, line_gone):
    text = run(shop, "check", code=1).stdout
    assert text.index("lore-ls reattach") < text.index(f"lore-ls verify {line_gone.id} --keep-symbol")
    said = run(shop, "verify", line_gone.id).stderr
    assert "now on the whole of refund" in said and f"the likeliest places are {PAY}:" in said
    assert places(data(shop, "list")[0], "line", "freshness") == [(8, "fresh")]


@pytest.mark.parametrize(
    ("answer", "code", "state"),
    [("\n", 1, (8, "changed")), ("s\n", 0, (8, "fresh")), ("2\n", 0, (9, "fresh")), (f"{PAY}:10\n", 0, (10, "fresh"))],
)
def test_verify_in_a_terminal_asks_where_the_note_belongs(shop, line_gone, answer, code, state):
    status, screen = in_terminal(shop, [LORE_LS, "verify", line_gone.id], [("Where?", answer)])
    assert status == code and f"2) {PAY}:9" in screen
    assert places(data(shop, "list")[0], "line", "freshness") == [state]


def test_keep_symbol_is_a_stated_choice(shop, line_gone):
    assert in_terminal(shop, [LORE_LS, "verify", line_gone.id, "--keep-symbol"])[0] == 0


def test_the_python_interface(shop):
    with Lore(shop.root) as lore:
        record = lore.write(
            PAY, "In step", line=2, end_line=4, also=[f"{API}#submit", "src/**/*.py"], exclude="src/gen"
        )
        assert [(one.path, one.end_line, one.exclude) for one in record.places] == [
            (PAY, 4, ()),
            (API, None, ()),
            ("src/", None, ("gen",)),
        ]
        assert [one.line for one in lore.read(API)] == [1]
        with pytest.raises(LoreError, match="needs its first line"):
            lore.write(PAY, "Half", end_line=4)
