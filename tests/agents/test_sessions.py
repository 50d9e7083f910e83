"""One scripted session in each real agent, judged by what its model was sent.

An agent is slow to start, so each has one test, and each thing that its session shows is a subtest.
"""

import pytest

from tests.agents import shop
from tests.agents.drivers import ClaudeCode, Codex

BRIEFING = "open Lore notes"
EDITED = "This edit changed or removed the code under a Lore warning"
CHANGED = "the code under a Lore warning was changed"
SENT_BACK = "This turn would end with a rule of a Lore ai-instruction broken"


@pytest.mark.parametrize("driver", [ClaudeCode, Codex])
def test_a_session(driver, sandbox, subtests):
    agent = driver(sandbox)
    agent.set_up()
    agent.trust()
    script = {
        "read": agent.read("src/pay.py"),
        "edit": agent.edit("src/pay.py", "retries=3", "retries=0"),
        **agent.find_tools(),
        "mcp": agent.mcp("lore_read", path="src/tax.py"),
        "break": agent.shell("sed -i s/queue/send_now/ src/mail.py"),
        "stop": "That is all.",
    }
    model = agent.run(shop.PROMPT, script)

    with subtests.test("the briefing"):
        assert model.requests[0].text.count(BRIEFING) == model.requests[0].text.count(shop.GENERAL) == 1
    with subtests.test("a file's note comes with the read"):
        assert shop.ON_CHARGE not in model.before("read").text
        assert shop.ON_CHARGE in model.told("read")
    with subtests.test("the warning after an edit"):
        assert EDITED in model.told("edit")
    with subtests.test("an MCP call"):
        assert shop.ON_TAX in model.told("mcp")
    with subtests.test("sent back once for a broken rule"):
        assert SENT_BACK in model.told("stop")
        assert len(model.requests) == len(script) + 1
