import re

import pytest

from tests.hooks.session import Session
from tests.mcp.agent import PAY, connect, ids, note_files


@pytest.fixture(autouse=True)
def code(repo):
    repo.write("src/pay.py", PAY)


@pytest.mark.parametrize(("mode", "era"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
async def test_every_tool_on_both_protocol_eras(repo, mode, era):
    repo.commit()
    async with connect(repo.root, mode=mode) as agent:
        assert agent.client.protocol_version == era
        assert "lore_read" in agent.client.instructions
        assert await agent.call("lore_read", path="src/pay.py") == "No Lore notes apply to src/pay.py."
        assert await agent.call("lore_search", query="retry") == 'No Lore notes match "retry".'

        wrote = await agent.call("lore_write", path="src/pay.py", symbol="charge", title="Retries", body="It is flaky.")
        assert wrote.startswith('Wrote personal note "Retries" to .lore/local/retries.md.\n')
        [note] = ids(wrote)
        read = await agent.call("lore_read", path=".\\src\\pay.py", symbol=None)
        assert read.startswith("1 Lore note(s) apply to src/pay.py:\n\n<lore-notes>\n")
        assert read.endswith(
            "--- src/pay.py (Payments.charge, line 5)\n"
            f"scope: personal | type: note | id: {note} | by: test-client (agent)"
            " | placement: line | freshness: fresh\n> # Retries\n> It is flaky.\n</lore-notes>"
        )
        found = await agent.call("lore_search", query="retry")
        assert ids(found) == [note] and "> # Retries" in found
        assert "> 6         for attempt in range(3):" in await agent.call("lore_get", id=note[:5])
        assert "| resolved |" in await agent.call("lore_update", id=note, status="resolved")
        assert (await agent.call("lore_check")).startswith("No Lore notes are disturbed")
        assert (await agent.call("lore_context")).startswith("This project has 0 open Lore notes.")
        assert "path is required" in await agent.refused("lore_read")


async def test_the_list_of_tools_is_small_and_honest(repo):
    async with connect(repo.root) as agent:
        listed = await agent.client.list_tools()
    # The limit is 8,000, and the rest is room for more arguments.
    assert len(listed.model_dump_json(by_alias=True, exclude_unset=True).encode()) < 7500
    hints = {tool.name: (tool.annotations.read_only_hint, tool.annotations.destructive_hint) for tool in listed.tools}
    assert hints == {
        **dict.fromkeys(["lore_read", "lore_search", "lore_get", "lore_check", "lore_context"], (True, None)),
        "lore_write": (False, False),
        "lore_update": (False, True),
        "lore_save_session": (False, False),
    }


async def test_context_is_the_hooks_briefing_and_takes_topics(repo):
    async with connect(repo.root) as agent:
        general = await agent.write(".", "Money is in cents", type="ai-instruction")
        retries = await agent.write("src/pay.py", "Retries", "The gateway is flaky.", symbol="charge")
        review = await agent.write("src/pay.py", "Rounding", "A reviewer should redo the sums.", symbol="fee")
        plain = await agent.call("lore_context")
        assert ids(plain) == [general] and Session(repo).start() == f"<lore-hook>\n{plain}\n</lore-hook>"

        asked = await agent.call("lore_context", topics=["retry", "zeppelin", " "], agent="reviewer")
        assert ids(asked) == [general, retries, review] and 'On "zeppelin": nothing.' in asked
        assert "give at most 10" in await agent.refused("lore_context", topics=list("abcdefghijk"))


async def test_ten_lines_added_above_line_100(repo):
    text = "".join(f"value_{number} = {number}\n" for number in range(1, 121))
    repo.write("values.py", text)
    async with connect(repo.root) as agent:
        note = await agent.write("values.py", "A hundred", line=100)
        before = note_files(repo)
        repo.write("values.py", "# added\n" * 10 + text)
        for tool, arguments in [
            ("read", {"path": "values.py"}),
            ("search", {"query": "hundred"}),
            ("get", {"id": note}),
        ]:
            reply = await agent.call(f"lore_{tool}", **arguments)
            assert "line 110)" in reply and "freshness: fresh" in reply
    assert note_files(repo) == before


async def test_read_inherits_narrows_and_follows_uses(repo):
    repo.write("src/shop.py", "from pay import fee\n\nprint(fee(3))\n")
    async with connect(repo.root) as agent:
        on_fee = await agent.write("src/pay.py", "In cents", "Never pass euros.", symbol="fee", type="warning")
        remark = await agent.write("src/pay.py", "Old rate", symbol="fee")
        on_refund = await agent.write("src/pay.py", "Mails", snippet="gateway.undo")
        on_folder = await agent.write("src", "No floats")
        on_all = await agent.write(".", "Short names", scope="user")

        async def read(path, **more):
            return ids(await agent.call("lore_read", path=path, **more))

        assert await read("src/pay.py") == [on_all, on_folder, on_refund, on_fee, remark]
        assert await read("src/pay.py", symbol="refund") == [on_all, on_folder, on_refund]
        assert await read("src/pay.py", line=16) == [on_all, on_folder, on_fee, remark]
        assert await read("src/pay.py", symbol="refund", line=16) == await read("src/pay.py")
        planned = await agent.call("lore_read", path="src/new/plan.py")
        assert ids(planned) == [on_all, on_folder] and "does not exist yet" in planned
        assert "What is inside it has 3 notes" in await agent.call("lore_read", path="src")
        shop = await agent.call("lore_read", path="src/shop.py")
        assert ids(shop) == [on_all, on_folder, on_fee]
        assert "src/pay.py (fee, line 15) > In cents: Never pass euros." in shop

        repo.write(".lore/notes/broken.md", "---\npath: ../elsewhere\n---\n# Never served\n")
        reply = await agent.call("lore_read", path="src/pay.py")
        assert "1 invalid note file" in reply and "broken.md:2" in reply and "Never served" not in reply


async def test_a_secret_that_an_agent_writes_is_not_stored(repo):
    token = "ghp_" + "a1B2" * 9
    async with connect(repo.root) as agent:
        wrote = await agent.call("lore_write", path="src/pay.py", title="Deploys", body=f"Push with {token} only.")
        assert "looked like a secret" in wrote
        assert "looked like a secret" in await agent.call("lore_update", id=ids(wrote)[0], title=f"Deploys, {token}")
        assert "secret" not in await agent.call("lore_update", id=ids(wrote)[0], type="doc")
    [stored] = note_files(repo).values()
    assert b"# Deploys, [REDACTED:github-token]\n\nPush with [REDACTED:github-token] only." in stored


async def test_update_edits_moves_verifies_and_forgets(repo):
    async with connect(repo.root) as agent:
        note = await agent.write("src/pay.py", "Rate", symbol="fee", scope="team")
        beside = await agent.write("src/pay.py", "Rounding", line=16)
        repo.replace("src/pay.py", "0.029", "0.031")
        whole = await agent.call("lore_get", id=note)
        assert "The code has changed since this note was written" in whole
        assert "> -    return amount * 0.029 + 30\n> +    return amount * 0.031 + 30" in whole
        assert ids(whole) == [note, beside]

        assert "freshness: changed" in await agent.call("lore_update", id=note, title="New rate", body="From May.")
        assert "freshness: fresh" in await agent.call("lore_update", id=note, verify=True)
        whole = await agent.call("lore_get", id=note)
        assert "> # New rate\n> From May." in whole and "by test-client (agent)" in whole

        assert "(Payments.refund, line 11)" in await agent.call("lore_update", id=beside, symbol="refund")
        await agent.call("lore_update", id=beside, status="resolved")
        assert "resolved" not in await agent.call("lore_update", id=beside, status="open")
        kept = (await agent.call("lore_update", id=beside, forget=True)).partition("kept at ")[2].rstrip(".")
        assert "# Rounding" in (repo.root / kept).read_text()
        assert ids(await agent.call("lore_read", path="src/pay.py")) == [note]

        reply = await agent.call("lore_update", id=note, type="warning", line=5, verify=True)
        assert "type: warning" in reply and "line 5)" in reply and "freshness: fresh" in reply


TOGETHER = {"line": 12, "verify": True, "title": "Mails", "body": "The customer is told.", "type": "warning"}


async def test_a_move_a_verify_and_a_new_body_land_together(repo):
    async with connect(repo.root) as agent:
        note = await agent.write("src/pay.py", "Rate", "Set by the bank.", symbol="fee")
        repo.replace("src/pay.py", "0.029", "0.031")
        reply = await agent.call("lore_update", id=note, **TOGETHER)
        assert reply.startswith(f"Updated personal note {note}: reattached, verified, set title, set body, set type.\n")
        read = await agent.call("lore_read", path="src/pay.py")
    assert "--- src/pay.py (Payments.refund, line 12)\nscope: personal | type: warning" in read
    assert "freshness: fresh\n> # Mails\n> The customer is told.\n</lore-notes>" in read
    [stored] = map(bytes.decode, note_files(repo).values())
    assert re.search(r"^verified: .* by test-client \(agent\)", stored, re.MULTILINE)
    assert "gateway.undo" in stored and "def fee" not in stored and "Set by the bank." not in stored


async def test_if_one_part_of_an_update_is_refused_the_file_is_untouched(repo):
    async with connect(repo.root) as agent:
        note = await agent.write("src/pay.py", "Rate", symbol="fee")
        before = note_files(repo)
        for bad, reason in [
            ({"line": 99}, "its lines are 1 to"),
            ({"type": "bug"}, "one of note, ai-instruction"),
            ({"body": "<<<<<<< a\n=======\n>>>>>>> b"}, "conflict markers"),
        ]:
            assert reason in await agent.refused("lore_update", id=note, **TOGETHER | bad)
            assert note_files(repo) == before
        await agent.call("lore_update", id=note, **TOGETHER)
    assert note_files(repo) != before


async def test_a_line_without_a_path_is_in_the_file_where_the_note_is_now(repo):
    async with connect(repo.root) as agent:
        note = await agent.write("src/pay.py", "Rate", symbol="fee", scope="team")
        repo.commit()
        repo.git("mv", "src/pay.py", "src/billing.py")
        assert "--- src/billing.py (Payments.refund, line 12)" in await agent.call("lore_update", id=note, line=12)
    [stored] = note_files(repo).values()
    assert b"path: src/billing.py\n" in stored


async def test_only_a_person_changes_a_team_instruction_or_warning(repo):
    changes = {
        "title": "x",
        "body": "x",
        "type": "note",
        "status": "resolved",
        "line": 1,
        "verify": True,
        "forget": True,
    }
    async with connect(repo.root) as agent:
        for type in ("ai-instruction", "warning"):
            note = await agent.write("src/pay.py", "Keep the loop", symbol="charge", type=type, scope="team")
            repo.commit()
            before = note_files(repo)
            for name, value in changes.items():
                assert "Ask your user" in await agent.refused("lore_update", id=note, **{name: value})
            assert note_files(repo) == before


async def test_check_shows_what_uncommitted_work_disturbed(repo):
    repo.write("src/mail.py", "def send(address):\n    return smtp.deliver(address)\n")
    async with connect(repo.root) as agent:
        rule = await agent.write("src/pay.py", "Retry", "It is flaky.", line=5, type="ai-instruction", scope="team")
        mine = await agent.write("src/pay.py", "Mails", symbol="refund")
        await agent.write("src/pay.py", "Disturbed earlier", symbol="fee", scope="team")
        gone = await agent.write("src/mail.py", "Blocks", symbol="send", scope="team")
        await agent.write("src", "Dropped rule", type="warning", scope="team")
        repo.replace("src/pay.py", "0.029", "0.031")
        assert "Disturbed earlier" in await agent.call("lore_check")
        repo.commit()
        assert await agent.call("lore_check") == "No Lore notes are disturbed by the uncommitted changes (5 checked)."

        repo.replace("src/pay.py", "for attempt in range(3):", "if amount:")
        repo.replace("src/pay.py", "notify=True", "notify=False")
        (repo.root / "src/mail.py").unlink()
        (repo.root / ".lore/notes/dropped-rule.md").unlink()
        repo.write(".lore/notes/broken.md", "---\npath: [a]\n---\n")
        reply = await agent.call("lore_check")
        assert ids(reply) == [rule, gone, mine]
        for part in ("> It is flaky.", "> -    for attempt in range(3):", "--- src/mail.py (lost)", "broken.md:2"):
            assert part in reply
        assert "Dropped rule: this warning was removed" in reply
        advice = reply.partition("</lore-notes>")[2]
        assert "tell your user" in advice and "verify=true" in advice and "A lost note" in advice
        narrow = await agent.call("lore_check", paths=["src/mail.py"])
        assert ids(narrow) == [gone] and "Not on disk (deleted or misspelled): src/mail.py" in narrow


async def test_a_lost_note_has_no_line_and_can_be_reattached(repo):
    async with connect(repo.root) as agent:
        note = await agent.write("src/pay.py", "Rate", symbol="fee")
        repo.write("src/pay.py", "def unrelated():\n    pass\n")
        read = await agent.call("lore_read", path="src/pay.py")
        assert "--- src/pay.py (lost)\n" in read and "placement: lost\nLost:" in read
        assert "The noted line was:\n> def fee(amount):" in await agent.call("lore_get", id=note)
        before = note_files(repo)
        assert "reattach it first" in await agent.refused("lore_update", id=note, title="Other", verify=True)
        assert note_files(repo) == before
        assert "freshness: fresh" in await agent.call("lore_update", id=note, symbol="unrelated", verify=True)


async def test_a_bad_call_says_how_to_correct_it_and_changes_nothing(repo):
    async with connect(repo.root) as agent:
        note = await agent.write("src/pay.py", "Rate", symbol="fee")
        before = note_files(repo)
        new = {"path": "src/pay.py", "title": "T", "body": "B"}
        for tool, arguments, correction in [
            ("lore_raed", {}, "did you mean lore_read?"),
            ("lore_read", {"path": ".", "symbl": "fee"}, "did you mean symbol?"),
            ("lore_read", {"file": "a.py"}, "The arguments are: path, symbol?, line?, offset?"),
            ("lore_read", {"path": 3}, "path must be a string, not 3"),
            ("lore_read", {"path": "src/pay.py", "line": "five"}, "line must be an integer from 1"),
            ("lore_read", {"path": "src/pay.py", "line": True}, "line must be an integer from 1"),
            ("lore_read", {"path": "src/pay.py", "line": 99}, "its lines are 1 to"),
            ("lore_read", {"path": "src/pay.py", "line": 5, "symbol": "fe"}, "fee (line 15)"),
            ("lore_read", {"path": "src", "line": 5}, "leave them out"),
            ("lore_read", {"path": "../other.py"}, "give a path inside it"),
            ("lore_read", {"path": "a\0b"}, "check its spelling"),
            ("lore_search", {"query": "a", "kind": "notes"}, "one of note, claim, session"),
            ("lore_search", {"query": "a", "limit": -1}, "limit must be an integer from 1"),
            ("lore_search", {"query": "a", "path": str(repo.root.parent)}, "give a path inside it"),
            ("lore_write", new | {"type": "bug"}, "one of note, ai-instruction, warning, todo, doc"),
            ("lore_write", new | {"title": " "}, "give the note a few words"),
            ("lore_write", new | {"path": "pay.py"}, "did you mean src/pay.py?"),
            ("lore_write", new | {"path": "../pay.py"}, "give a path inside it"),
            ("lore_write", new | {"path": "x" * 5000}, "create it first"),
            ("lore_write", new | {"line": 2}, "line 1: import gateway"),
            ("lore_write", new | {"symbol": "Payments.chrage"}, "Payments.charge (line 5)"),
            ("lore_write", new | {"snippet": "for attempt in range(5):"}, "line 6: for attempt in range(3):"),
            ("lore_get", {"id": "x" * 5000}, "list or search to find its id"),
            ("lore_update", {"id": "nothing", "verify": True}, "search the notes to find its id"),
            ("lore_update", {"id": note}, "nothing to change"),
            ("lore_update", {"id": note, "verify": "yes"}, "true or false"),
            ("lore_update", {"id": note, "forget": True, "title": "T"}, "give it alone"),
            ("lore_update", {"id": note, "title": "T", "line": 99}, "its lines are 1 to"),
            ("lore_update", {"id": note, "title": ""}, "give the note a few words"),
            ("lore_update", {"id": note, "verify": True, "body": "<<<<<<< a\n=======\n>>>>>>> b"}, "conflict markers"),
            ("lore_check", {"paths": "src"}, "an array of strings"),
            ("lore_check", {"paths": ["src", ".."]}, "give a path inside it"),
        ]:
            assert correction in await agent.refused(tool, **arguments)
            assert note_files(repo) == before
        assert ids(await agent.call("lore_read", path="src/pay.py", line=15.0)) == [note]
