"""What the hook says when an agent's work makes a reference in an instruction file stale."""

import pytest

from tests.instructions.scene import set_scene

pytestmark = pytest.mark.usefixtures("no_failures")


def test_an_agent_is_told_once_with_the_line(repo, session):
    repo.write(".lore/lore-ls.toml", "[check]\ndocs = true\n")
    set_scene(repo, "# Shop\n\nPay with `charge_card`.\n\nSee `src/shop.py`.\n")
    told = session.edit("src/pay.py", "charge_card", "bill_card")
    assert "AGENTS.md:3: `charge_card` is now `bill_card`\n> Pay with `charge_card`." in told
    assert not session.edit("src/pay.py", "range(3)", "range(4)")
    said = session.shell("git rm src/shop.py && git commit -a", lambda: (repo.git("rm", "src/shop.py"), repo.commit()))
    assert "AGENTS.md:5: `src/shop.py` is gone" in str(said) and "charge_card" not in str(said)


def test_nothing_is_said_unless_the_setting_is_on(repo, session):
    repo.write(".lore/lore-ls.toml", "")
    set_scene(repo, "Pay with `charge_card`.\n")
    assert not session.edit("src/pay.py", "charge_card", "bill_card")
