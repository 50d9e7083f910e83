"""The notes in `notes-0.1.0` were written by that release, which read these files as plain text or as Latin-1."""

import shutil
from pathlib import Path

import pytest

from tests.files.samples import CHANGED, COMPONENT, FRESH, notebook, receipt, states

STORED = Path(__file__).parent / "notes-0.1.0"


def restore(repo, prefix, path, content, is_committed):
    repo.write(path, content)
    (folder := repo.root / ".lore" / "notes").mkdir(parents=True)
    count = len([shutil.copy(file, folder) for file in STORED.glob(f"{prefix}-*.md")])
    assert count
    if is_committed:
        repo.commit()
    return count


@pytest.mark.parametrize("has_history", [True, False])
def test_notes_in_a_component_stay_fresh(repo, has_history):
    count = restore(repo, "vue", "Pay.vue", COMPONENT, has_history)
    assert states(repo) == [FRESH] * count
    repo.replace("Pay.vue", "<template>", "<template>\n  <h1>Cart</h1>")
    assert states(repo) == [FRESH] * count
    if has_history:
        repo.replace("Pay.vue", "send(amount)", "send(amount /* in cents */)")
        assert states(repo) == [FRESH] * count
    repo.replace("Pay.vue", "attempt < 3", "attempt < 1")
    assert states(repo).count(CHANGED) == 1


@pytest.mark.parametrize("has_history", [True, False])
def test_notes_in_a_notebook_stay_fresh_and_cover_the_function_once_verified(repo, has_history):
    count = restore(repo, "notebook", "pay.ipynb", notebook(), has_history)
    assert states(repo) == [FRESH] * count
    repo.write("pay.ipynb", notebook(run=2))
    assert states(repo) == [FRESH] * count
    assert repo.run("verify", ".lore/notes/notebook-def.md").returncode == 0
    repo.replace("pay.ipynb", "range(3)", "range(1)")
    assert states(repo).count(CHANGED) == 1


@pytest.mark.parametrize("has_history", [True, False])
def test_notes_on_shift_jis_stay_fresh_with_or_without_the_setting(repo, has_history):
    count = restore(repo, "command", "pay.py", receipt().encode("shift_jis"), has_history)
    assert states(repo) == [FRESH] * count
    repo.write(".lore/lore-ls.toml", 'source.encoding = "shift_jis"')
    count += len([shutil.copy(file, repo.root / ".lore" / "notes") for file in STORED.glob("editor-*.md")])
    assert states(repo) == [FRESH] * count
    repo.write("pay.py", f"import tax\n{receipt()}".encode("shift_jis"))
    assert states(repo) == [FRESH] * count
    repo.write("pay.py", receipt().replace('"税抜き', '"税込み').encode("shift_jis"))
    assert states(repo) == [CHANGED, FRESH, CHANGED, CHANGED]
