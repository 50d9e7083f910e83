"""Files that are not UTF-8: a message names the setting, and with it the editor and the command agree."""

import pytest

from lore_ls import Lore
from tests.files.samples import CHANGED, FRESH, note, receipt, states
from tests.lsp.editor import editor_with, until

SETTINGS = ".lore/lore-ls.toml"
WORDS = {
    "shift_jis": "税抜きの表",
    "EUC-JP": "税抜きの表",
    "gbk": "不含税的合计",
    "windows-1251": "Сумма без налога",
    "latin1": "déjà payé",
    "utf-16": "税抜きの表",
}


def add(repo):
    done = repo.run("add", "pay.py:3", "--type", "warning", "--title", "Keep it", "--body", "Because.")
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize("padding", [0, 2000])
@pytest.mark.parametrize("encoding", WORDS)
def test_the_setting_gives_the_true_text_of_short_and_long_files(repo, encoding, padding):
    text = receipt(WORDS[encoding]) + "# more\n" * padding
    repo.write(SETTINGS, "" if encoding == "utf-16" else f'source.encoding = "{encoding}"')
    repo.write("pay.py", text.encode(encoding))
    assert WORDS[encoding] in (repo.root / note(repo, "pay.py", line=3).file).read_text("utf-8")
    repo.write("pay.py", text)
    assert states(repo) == [FRESH]
    repo.write("pay.py", text.replace(f'{WORDS[encoding]}"', f'{WORDS[encoding][:-1]}"').encode(encoding))
    assert states(repo) == [CHANGED]


def test_the_command_names_the_setting_and_then_shows_a_readable_diff(repo):
    repo.write("pay.py", receipt().encode("shift_jis"))
    assert "read as latin-1; if that is wrong, name its encoding in .lore/lore-ls.toml" in add(repo)
    repo.write("pay.py", receipt().replace('"税抜き', '"税込み').encode("shift_jis"))
    [found] = repo.json("list")
    assert "source.encoding" in repo.run("show", found["id"]).stdout
    repo.write(SETTINGS, 'source.encoding = "shift_jis"')
    shown = repo.run("show", found["id"]).stdout
    assert '-return "税抜きの表"' in shown
    assert '+return "税込みの表"' in shown
    assert "source.encoding" not in shown


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("shift-jiss", "must be the name of an encoding"),
        ("utf-16", "must be the name"),
        ("gbk", "neither UTF-8 nor gbk"),
    ],
)
def test_a_setting_that_does_not_fit_is_named_and_hides_no_note(repo, setting, message):
    repo.write(SETTINGS, f'source.encoding = "{setting}"')
    repo.write("pay.py", receipt("payé").encode("latin-1"))
    assert message in add(repo)
    assert states(repo) == [FRESH]


def test_a_running_workspace_takes_up_the_setting(repo):
    repo.write("pay.py", receipt())
    note(repo, "pay.py", symbol="title")
    repo.write("pay.py", receipt().encode("shift_jis"))
    with Lore(repo.root) as lore:
        assert {one.freshness for _ in range(4) for one in lore.records()} == {"changed"}
        repo.write(SETTINGS, 'source.encoding = "shift_jis"')
        assert [one.freshness for one in lore.records()] == ["fresh"]


async def test_the_editor_names_the_encoding_and_agrees_once_it_is_set(repo):
    file = repo.write("pay.py", receipt().encode("shift_jis"))
    add(repo)
    async with editor_with() as editor:
        buffer = editor.open(file, receipt())
        await until(lambda: any('source.encoding = "shift_jis"' in one[2] for one in buffer.diagnostics()), True)
        buffer.close()
        repo.write(SETTINGS, 'source.encoding = "shift_jis"')
        buffer = editor.open(file, receipt())
        await until(buffer.diagnostics, [(3, "Information", "Keep it")])
        buffer.insert("import tax\n", before="def title")
        await until(buffer.diagnostics, [(4, "Information", "Keep it")])
        await editor.command("add", uri=buffer.uri, line=2, title="From the editor", body="Because.", type="warning")
        file.write_bytes(buffer.text.encode("shift_jis"))
        assert [one["freshness"] for one in repo.json("list")] == ["fresh", "fresh"]
        buffer.replace('"税抜き', '"税込み')
        hover = await buffer.hover("return")
        assert "税抜きの表" in hover and "税込みの表" in hover
