"""`lore-ls.scan`, and how its claims read in a hover."""

import pytest

from tests.scan.scanning import REASON, revert

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_scan_from_the_editor(editor, repo):
    commit = revert(repo)
    buffer = editor.open(repo.root / "pay.py")
    dry = await editor.command("scan", uri=repo.root.as_uri(), dryRun=True)
    assert ([one["id"] for one in dry["proposals"]], dry["added"]) == ([None], [])
    [added] = (await editor.command("scan", uri=repo.root.as_uri()))["added"]
    assert (added["uri"], added["line"]) == (buffer.uri, 6)
    assert any("Proposed 1 claim: 1 revert." in message for message in editor.messages())
    hover = await buffer.hover("retries")
    assert hover.count(REASON.rstrip(".")) == 1
    assert f"commit {commit[:12]}" in hover
