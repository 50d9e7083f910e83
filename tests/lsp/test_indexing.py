"""A project with more notes than are indexed in one go."""

import asyncio
import json
import subprocess
import threading

import pytest

from lore_ls.lsp import indexer, listing
from lore_ls.lsp.repos import OpenRepos
from lore_ls.workspace import reads
from tests.lsp.editor import PAY, note
from tests.lsp.test_process import Raw
from tests.scratch import LORE_LS
from tests.workspace.project import clear_cache

pytestmark = pytest.mark.asyncio(loop_scope="module")


def crowd(repo, count):
    """Notes on other code, a lost one among them, and one on `pay.py`. Nothing is indexed."""
    note(repo, "pay.py", "gateway.send", title="On the open file")
    repo.write("other.py", "VALUE = 1\n")
    for number in range(count):
        path = "other.py" if number else "gone.py"
        repo.write(f".lore/notes/n{number}.md", f"---\npath: {path}\n---\n# Note {number}\n")
    clear_cache()


async def test_an_open_file_is_answered_first_and_a_list_waits_for_all(repo, pay, monkeypatch):
    monkeypatch.setattr(indexer, "_SLICE_SECONDS", 0)
    crowd(repo, 800)
    repos = OpenRepos(lambda _: None, (begun := []).append)
    opened, asked = repos.repo_for(pay), threading.Event()
    try:
        # The thread waits until all is asked, so that the order of its work does not depend on timing.
        opened.run(lambda _: asked.wait())
        document = repos.open(pay.as_uri(), 1, PAY)
        listed = asyncio.create_task(opened.run_indexed(reads.list_records))
        early = asyncio.gather(opened.view(document), opened.call_sites(document), opened.summarise(False))
        await asyncio.sleep(0)
        is_indexing = opened.run(lambda workspace: workspace.is_indexing)
        asked.set()
        view, call_sites, summary = await early
        assert [(one.record.title, one.record.line) for one in view.details] == [("On the open file", 6)]
        assert (call_sites, summary.lost, await is_indexing, begun) == ([], (), True, [opened])

        assert len(await listed) == 801
        assert [one.title for one in (await opened.summarise(False)).lost] == ["Note 0"]
    finally:
        await asyncio.gather(*map(asyncio.wrap_future, repos.close_all()))


async def test_a_long_list_lets_other_work_in_and_has_a_note_that_moves_meanwhile_once(repo, pay, monkeypatch):
    monkeypatch.setattr(listing, "_PAGE_NOTES", 10)
    crowd(repo, 40)
    repos = OpenRepos(lambda _: None, lambda _: None)
    opened, converted, between = repos.repo_for(pay), [], []

    def move_all(workspace):
        for file in (repo.root / ".lore/notes").glob("n*.md"):
            file.write_text(file.read_text().replace("other.py", "pay.py"))
        workspace.expire_notes()
        return len(converted)

    def convert(record):
        converted.append(record)
        if len(converted) == 1:
            between.append(opened.run(move_all))
        return record

    try:
        assert await listing.list_in_pages(opened, lambda one: one) == await opened.run_indexed(reads.list_records)
        listed = await listing.list_in_pages(opened, convert)
        assert await between[0] <= 10
        assert len(listed) == len({one.id for one in listed}) == 41
        assert {"other.py", "pay.py"} <= {one.path for one in listed if one.title.startswith("Note")}
    finally:
        await asyncio.gather(*map(asyncio.wrap_future, repos.close_all()))


async def test_the_editor_is_shown_the_progress_and_then_the_lost_notes(repo, pay):
    crowd(repo, 2000)
    with subprocess.Popen([LORE_LS, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        raw, steps, tokens, is_lost_told = Raw(process), [], set(), False
        try:
            raw.ask(
                "initialize", {"capabilities": {"window": {"workDoneProgress": True}}, "rootUri": repo.root.as_uri()}
            )
            raw.send({"method": "initialized", "params": {}})
            while not (is_lost_told and steps and steps[-1]["kind"] == "end"):
                message = raw.receive()
                if message["method"] == "window/workDoneProgress/create":
                    tokens.add(message["params"]["token"])
                    raw.send({"id": message["id"], "result": None})
                elif message["method"] == "$/progress":
                    assert {message["params"]["token"]} == tokens
                    steps.append(message["params"]["value"])
                else:
                    is_lost_told |= "Note 0 (lost" in json.dumps(message)
        finally:
            process.kill()
    assert (steps[0]["kind"], steps[0]["title"]) == ("begin", f"Indexing the notes of {repo.root.name}")
    shares = [step["percentage"] for step in steps[:-1]]
    assert shares == sorted(set(shares))
    assert 0 < shares[-1] <= 100
