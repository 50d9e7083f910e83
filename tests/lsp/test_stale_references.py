"""Stale references in an open instruction file."""

import pytest

from tests.instructions.scene import set_scene
from tests.lsp.editor import until

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_marks_follow_the_typing_and_the_fix_writes_the_new_name(editor, repo):
    set_scene(repo, "🙂 Pay with `charge_card` in `src/shop.py`.\n", ".cursor/rules/pay.mdc")
    repo.replace("src/pay.py", "charge_card", "bill_card")
    repo.commit()
    buffer = editor.open(repo.root / ".cursor/rules/pay.mdc")

    def marked():
        return [(line, message.split("`")[1]) for line, _, message in buffer.diagnostics()]

    await until(marked, [(1, "charge_card")])
    buffer.insert("# Pay\n\n", before="🙂")
    await until(marked, [(3, "charge_card")])
    (repo.root / "src/shop.py").unlink()
    await until(marked, [(3, "charge_card"), (3, "src/shop.py")])
    await buffer.act("charge_card", "Change “charge_card” to “bill_card”")
    assert buffer.text == "# Pay\n\n🙂 Pay with `bill_card` in `src/shop.py`.\n"
    await until(marked, [(3, "src/shop.py")])
    repo.write(".lore/lore-ls.toml", "[check]\ndocs = false\n")
    await until(marked, [])
