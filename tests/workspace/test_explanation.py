"""What a changed note says of its change: the diff, the reason, the commit and the names that went."""

import re
import textwrap
from contextlib import closing

import pytest

from lore_ls import Lore
from lore_ls.actor import PERSON
from lore_ls.anchor.removed_names import find_removed_names
from lore_ls.git.commands import Git
from lore_ls.index import blame
from lore_ls.workspace import details, edits
from lore_ls.workspace.workspace import Workspace
from tests.workspace.project import clear_cache, the_note

PAY = """\
from limits import TRIES

WAIT = 2


def charge(amount):
    key = make_key(amount)
    for attempt in range(TRIES):
        send(amount, WAIT, idempotency_key=key)
    return key


def refund(receipt):
    return receipt.cancel()
"""
LOOP = "    for attempt in range(TRIES):\n        send(amount, WAIT, idempotency_key=key)\n"
IN_TRY = f"    try:\n{textwrap.indent(LOOP, '    ')}    except Down:\n        pass\n"


def add(repo, text, path="pay.py", title="Keep it", body=""):
    with Lore(repo.root) as lore:
        note = lore.write(path, title, body, line=repo.line_of(path, text), scope="team", type="warning")
    repo.commit("Add a note")
    return note


@pytest.fixture
def pay(repo):
    repo.write("pay.py", PAY)
    repo.write("limits.py", "TRIES = 3\nOTHER = 1\n")
    repo.commit("Start")
    return repo


@pytest.fixture
def workspace(pay):
    with closing(Workspace.open(pay.root, PERSON)) as opened:
        yield opened


def explain(repo, note):
    with closing(Workspace.open(repo.root, PERSON)) as workspace:
        return details.explain(workspace, note.file)


def commit(repo, subject, *edit):
    """Makes an edit and commits it. Returns the commit as an explanation names it."""
    repo.replace(*edit)
    return f"{repo.commit(subject)[:7]} {subject}"


def forget_history(repo):
    repo.delete_git_folder()
    repo.git("init", "-q", "-b", "main")
    repo.commit("Import")
    clear_cache()


def test_a_change_to_the_imported_file_alone_reaches_a_warm_cache(pay):
    add(pay, "for attempt")
    with Lore(pay.root) as lore:
        for old, new, state in [("OTHER = 1", "OTHER = 22", "fresh"), ("3", "55", "changed"), ("55", "3", "fresh")]:
            pay.replace("limits.py", old, new)
            assert [record.freshness for record in lore.records()] == [state]
            assert the_note(pay.root).freshness == state


def test_a_constant_is_followed_to_a_new_file_of_its_package(repo):
    repo.write("pay.go", "package pay\n\nfunc charge() {\n\tsend(limit)\n}\n")
    repo.write("limits.go", "package pay\n\nconst limit = 3\n")
    add(repo, "send", "pay.go")
    with Lore(repo.root) as lore:
        (repo.root / "limits.go").unlink()
        assert [record.freshness for record in lore.records()] == ["fresh"]
        repo.write("moved.go", "package pay\n\nconst limit = 4\n")
        assert [record.freshness for record in lore.records()] == ["changed"]


def test_new_type_hints_do_not_crowd_the_real_change_out_of_the_diff(repo):
    steps = "".join(f"    step{number} = run({number})\n" for number in range(12))
    repo.write("pay.py", f"def charge():\n{steps}    return send(3)\n")
    note = add(repo, "def charge")
    repo.write("pay.py", f"def charge() -> bool:\n{steps.replace(' =', ': int =')}    return send(5)\n")
    found = explain(repo, note)
    assert found.diff == ("     step11 = run(11)", "-    return send(3)", "+    return send(5)")
    assert found.reason == "The diff leaves out type annotations."


def test_the_diff_shows_the_constant_and_the_commit_that_changed_it(pay):
    note = add(pay, "for attempt")
    changing = commit(pay, "Try harder", "limits.py", "TRIES = 3", "TRIES = 5")
    commit(pay, "Raise the other", "limits.py", "OTHER = 1", "OTHER = 2")
    commit(pay, "Void a receipt", "pay.py", "cancel", "void")
    detail = explain(pay, note)
    assert (detail.diff, detail.commit) == (("-TRIES = 3", "+TRIES = 5"), changing)
    assert "`TRIES` in limits.py" in detail.reason
    forget_history(pay)
    detail = explain(pay, note)
    assert (detail.diff, detail.commit) == ((" TRIES = 5",), None)
    assert "`TRIES` in limits.py" in detail.reason


def test_a_constant_that_is_read_in_place_of_another_is_not_said_to_have_changed(repo):
    repo.write("pay.py", "TRIES = 3\nLIMIT = 9\n\n\ndef charge():\n    return send(TRIES)\n")
    note = add(repo, "def charge")
    repo.write("pay.py", "LIMIT = 9\n\n\ndef charge():\n    return send(LIMIT)\n")
    assert explain(repo, note).reason == "The noted code reads the constant `LIMIT` in pay.py in place of another."


def test_storing_a_new_place_does_not_clear_a_changed_constant(pay, workspace):
    note = add(pay, "for attempt")
    changing = commit(pay, "Wait longer", "pay.py", "WAIT = 2", "WAIT = 9")
    assert pay.run("reattach", note.file, f"pay.py:{pay.line_of('pay.py', 'for attempt')}").returncode == 0
    detail = explain(pay, note)
    assert (detail.record.freshness, detail.diff, detail.commit) == ("changed", ("-WAIT = 2", "+WAIT = 9"), changing)
    assert edits.verify(workspace, note.file).freshness == "fresh"


def test_a_note_without_a_context_is_judged_by_it_only_after_verify(pay, workspace):
    note = add(pay, "for attempt")
    pay.write(note.file, re.sub(r"(?m)^  (context|meaning):.*\n", "", pay.read(note.file)))
    pay.replace("limits.py", "3", "55")
    assert the_note(pay.root).freshness == "fresh"
    edits.verify(workspace, note.file)
    pay.replace("limits.py", "55", "3")
    assert the_note(pay.root).freshness == "changed"


def test_the_new_block_is_shown_with_and_without_history(pay):
    note = add(pay, "for attempt")
    wrapping = commit(pay, "Catch an outage", "pay.py", LOOP, IN_TRY)
    for expected in (wrapping, None):
        detail = explain(pay, note)
        assert detail.diff == ("+try:", "     for attempt in range(TRIES):")
        assert (detail.reason, detail.commit) == ("The noted code is now inside `try:`.", expected)
        forget_history(pay)


def test_a_block_that_went_is_named_with_and_without_history(pay):
    note = add(pay, "send(")
    commit(pay, "Send once", "pay.py", "for attempt in range(TRIES):\n        ", "")
    assert explain(pay, note).diff[0] == "-for attempt in range(TRIES):"
    forget_history(pay)
    assert explain(pay, note).reason == "The noted code is no longer inside a loop."


@pytest.mark.parametrize(
    ("old", "new", "row", "cause"),
    [
        ("    for", "    return None\n    for", "+return None", "it comes after `return None`"),
        ("def refund", "def charge", "+def charge(receipt):", "a later definition, `def charge(receipt):`"),
    ],
)
def test_what_made_the_code_dead_is_shown(pay, old, new, row, cause):
    note = add(pay, "for attempt")
    killing = commit(pay, "Stop charging", "pay.py", old, new)
    detail = explain(pay, note)
    assert row in detail.diff and cause in detail.reason and detail.commit == killing


def test_the_commit_is_the_one_that_made_the_note_changed(pay):
    note = add(pay, "for attempt")
    commit(pay, "Wrap a line", "pay.py", "send(amount, ", "send(amount,\n             ")
    pay.replace("pay.py", ", idempotency_key=key", "")
    assert explain(pay, note).commit is None
    changing = f"{pay.commit('Drop the key')[:7]} Drop the key"
    commit(pay, "Void a receipt", "pay.py", "cancel", "void")
    commit(pay, "Send twice as much", "pay.py", "send(amount", "send(2 * amount")
    pay.git("mv", "pay.py", "billing.py")
    pay.commit("Rename the module")
    pay.replace("billing.py", "void", "undo")
    assert explain(pay, note).commit == changing


def test_a_commit_with_the_same_code_stands_in_for_a_text_that_was_never_committed(pay):
    pay.replace("pay.py", "WAIT = 2", "WAIT = 2  # seconds")
    with Lore(pay.root) as lore:
        note = lore.write("pay.py", "Keep it", "", symbol="refund", scope="team")
    pay.replace("pay.py", "  # seconds", "")
    changing = commit(pay, "Void a receipt", "pay.py", "cancel", "void")
    clear_cache()
    detail = explain(pay, note)
    assert (detail.diff[1:], detail.commit) == (
        ("-    return receipt.cancel()", "+    return receipt.void()"),
        changing,
    )


def test_the_commit_is_found_behind_a_merge(pay):
    note = add(pay, "for attempt")
    pay.git("switch", "-qc", "side")
    changing = commit(pay, "Drop the key", "pay.py", ", idempotency_key=key", "")
    pay.git("switch", "-q", "main")
    commit(pay, "Void a receipt", "pay.py", "cancel", "void")
    pay.git("merge", "-q", "--no-edit", "side")
    assert explain(pay, note).commit == changing


def test_a_removed_name_is_found_with_and_without_history_and_comes_first(pay):
    add(pay, "key = make_key", title="A key for each amount")
    note = add(pay, "send(", title="Always send the key", body="Without idempotency_key a retry charges twice.")
    pay.replace("pay.py", "make_key(amount)", "make_key()")
    commit(pay, "Simplify", "pay.py", ", idempotency_key=key", "")
    assert explain(pay, note).removed_names == ("idempotency_key",)
    with Lore(pay.root) as lore:
        first, second = lore.check()
    assert first.file == note.file and "removed `idempotency_key`" in first.message
    assert "removed" not in second.message
    forget_history(pay)
    assert explain(pay, note).removed_names == ("idempotency_key",)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Keep the key, and send it for each attempt. Do NOT drop the item(s).", ()),
        ("Keep `key`, and call send() with maxTries or TRIES", ("key", "send", "maxTries", "TRIES")),
        ("gateway.send needs `amount`", ("gateway", "send")),
    ],
)
def test_only_what_is_spelled_as_code_is_a_name(text, names):
    old = ["for attempt in range(TRIES):", "gateway.send(amount, key, maxTries, item, NOT)"]
    assert find_removed_names(text, old, ["post(amount)"]) == names


@pytest.mark.parametrize(
    ("path", "text", "noted", "old", "new", "shown"),
    [
        (
            "pay.sql",
            "CREATE TABLE pay (\n  id int,\n  cents bigint not null\n);\n",
            "CREATE",
            "bigint not null",
            "real",
            "+  cents real",
        ),
        (
            "pay.go",
            'package pay\n\ntype Pay struct {\n\tCents int64 `json:"cents"`\n}\n',
            "type Pay",
            '"cents"',
            '"amount"',
            'json:"amount"',
        ),
        ("kind.py", "class Kind(Enum):\n    CARD = 1\n    CASH = 2\n", "class", "= 2", "= 3", "+    CASH = 3"),
        (
            "pay.c",
            "void pay(void) {\n  open();\n  charge(3);\n}\n",
            "charge",
            "  charge(3);\n",
            "#if 0\n  charge(3);\n#endif\n",
            "+#if 0",
        ),
    ],
)
def test_the_gate_stops_a_change_that_leaves_the_noted_line_alone(repo, path, text, noted, old, new, shown):
    repo.write(path, text)
    add(repo, noted, path)
    changing = commit(repo, "Tidy up", path, old, new)
    done = repo.run("check", "--since", "HEAD~")
    assert done.returncode == 1
    assert shown in done.stdout and changing in " ".join(done.stdout.split())


def type_in(workspace, repo, note, text, path="pay.py"):
    """Lays unsaved text over a file, with the note tracked in it, and returns how the note is explained."""
    lines = [number for number, line in enumerate(text.split("\n"), 1) if "for attempt" in line]
    workspace.set_buffer(repo.root / path, text, {(note.file, 0): (lines[0], None)} if lines else {})
    [detail] = details.explain_file(workspace, repo.root / "pay.py")
    return detail


def test_each_unsaved_edit_is_judged_as_the_whole_text_would_be(pay, workspace):
    note = add(pay, "for attempt")
    for old, new, row in [
        ("cancel", "void", None),
        ("WAIT = 2", "WAIT = 20", "+WAIT = 20"),
        ("WAIT = 2", "WAIT = 21", "+WAIT = 21"),
        ("WAIT = 2", "WAIT: int = 2", None),
        ("make_key(amount)", "make_key()", None),
        ("key = make_key(amount)", "return", "+return"),
        ("cancel", "undo", None),
        ("def refund", "def charge", "+def charge(receipt):"),
        ("from limits import TRIES", "TRIES = 4", "+TRIES = 4"),
        ("=key", "=None", "+    send(amount, WAIT, idempotency_key=None)"),
        ("cancel", "void", None),
    ]:
        detail = type_in(workspace, pay, note, PAY.replace(old, new))
        assert detail.record.freshness == ("changed" if row else "fresh"), new
        assert row is None or row in detail.diff


def test_an_unsaved_edit_of_an_imported_constant_changes_the_note(pay, workspace):
    note = add(pay, "for attempt")
    for text, state in [("TRIES = 3\n", "fresh"), ("TRIES = 30\n", "changed"), ("TRIES = (3\n", "fresh")]:
        detail = type_in(workspace, pay, note, text, "limits.py")
        assert (detail.record.freshness, "-TRIES = 3" in detail.diff) == (state, state == "changed")


def test_typing_elsewhere_reads_neither_history_nor_the_whole_file(pay, workspace, monkeypatch):
    note = add(pay, "for attempt")
    changing = commit(pay, "Try harder", "limits.py", "3", "5")
    type_in(workspace, pay, note, PAY.replace("cancel", "c"))
    for read in ("read_blob", "read_file"):
        monkeypatch.setattr(Git, read, lambda *_: pytest.fail("an old file was read"))
    monkeypatch.setattr(blame, "read_log", lambda *_: pytest.fail("the log was read"))
    detail = type_in(workspace, pay, note, PAY.replace("cancel", "ca"))
    assert (detail.commit, detail.diff) == (changing, ("-TRIES = 3", "+TRIES = 5"))
    assert not {"outline", "bindings"} & vars(workspace.buffer_at("pay.py")[0]).keys()
