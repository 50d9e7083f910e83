from tests.mcp.agent import PAY, connect


async def test_a_write_shows_the_note_that_it_repeats_or_contradicts(repo):
    repo.write("pay.py", PAY)
    async with connect(repo.root) as agent:
        retry = await agent.write("pay.py", "Retry the gateway 3 times", "It drops requests at night.", symbol="charge")
        cents = await agent.write(".", "Money", "Always store amounts in cents.")
        for title, body, place, expected in [
            ("Never retry the gateway", "", "#charge", f"contradict personal note {retry}"),
            ("Retry the gateway 5 times", "", ":6", f"contradict personal note {retry}"),
            ("The gateway is retried 3 times", "", "", f"repeat personal note {retry}"),
            ("Gateway retries need a pause", "", "#charge", f"overlap with personal note {retry}"),
            (
                "Units",
                "Ask the bank first. Do not store amounts in cents.",
                "#fee",
                f"contradict personal note {cents}",
            ),
            ("Never retry the gateway", "", "#refund", None),
            ("Log each attempt", "Support reads the log.", "#charge", None),
        ]:
            reply = await agent.call("lore_write", path=f"pay.py{place}", title=title, body=body)
            assert expected in reply if expected else "<lore-notes>" not in reply
            assert ("> It drops requests at night." in reply) == (retry in (expected or ""))
            await agent.call("lore_update", id=reply.split("id: ")[1].split()[0], status="resolved")


async def test_an_agent_corrects_its_team_instruction_until_it_is_committed(repo):
    repo.write("pay.py", PAY)
    repo.commit()
    async with connect(repo.root) as agent:
        id = await agent.write("pay.py", "Retry twice", symbol="charge", type="ai-instruction", scope="team")
        assert "set title" in await agent.call("lore_update", id=id, title="Retry three times")
        repo.commit()
        assert "Ask your user" in await agent.refused("lore_update", id=id, title="Never retry")
