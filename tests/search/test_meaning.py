"""Search by meaning: with the real model, and with a served one whose every answer is known."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from lore_ls.cli.doctor.checks import check_search
from lore_ls.remote.retries import patiently
from lore_ls.search.terms import format_terms
from lore_ls.sessions import writes
from lore_ls.settings import data_folder, sessions_file
from lore_ls.workspace import embeddings, search
from tests.cli.terminal import in_terminal
from tests.lsp.editor import editor_with, until
from tests.mcp.agent import connect
from tests.scratch import LORE_LS
from tests.search.endpoint import serving


async def test_a_paraphrase_finds_what_another_process_saved(shop, real_model):
    title, body = "Worker memory leak", "It grew 200 MB an hour until Kubernetes killed the pod."
    query = "process consumes ever more RAM, then crashes"
    assert not set(format_terms(query).split()) & set(format_terms(f"{title} {body}").split())
    shop.note("fonts", "Fonts are self-hosted", "Loading them from a CDN broke the privacy policy.")
    shop.session("tax", "Roll out the tax engine", "VAT is rounded for each line.")
    async with connect(shop.repo.root) as agent:
        assert title not in await agent.call("lore_search", query=query)
        assert shop.repo.run("session", "save", "--title", title, "--summary", body).returncode == 0
        reply = await agent.call("lore_search", query=query, limit=1)
        assert f"> # {title}" in reply
        await agent.write(".", "Hash passwords with argon2", "Old accounts still have bcrypt.")
    query = "how is a login secret protected?"
    assert shop.repo.json("search", query)[0]["title"] == "Hash passwords with argon2"
    assert shop.repo.json("search", query, env={"LORE_SEMANTIC": "0"}) == []


def test_related_records_need_share_no_word(shop, real_model, monkeypatch):
    session = shop.session("leak", "Worker memory leak", "The heap grows until the pod is killed.")
    shop.session("ram", "Process runs out of RAM", "Objects are never freed by garbage collection, so it crashes.")
    shop.note("fonts", "Fonts are self-hosted", "Loading them from a CDN broke the privacy policy.")
    assert [one.id for one in search.find_related(shop.workspace, session)] == ["ram"]
    assert [one.session.id for one in search.find_related_sessions(shop.workspace, "leak", 5)] == ["ram"]
    assert shop.ids("zeppelin") == []
    monkeypatch.setenv("LORE_SEMANTIC", "0")
    assert search.find_related(shop.workspace, session) == ()


def test_index_embeds_once_with_a_bar_from_a_folder(shop, real_model):
    shop.note("one", "One")
    shop.session("two", "Two")
    env = {"LORE_EMBEDDING_MODEL": str(real_model), "HF_HUB_OFFLINE": "1"}
    code, screen = in_terminal(shop.repo, [LORE_LS, "index"], env=env)
    assert code == 0 and "2/2" in screen and "2 records embedded" in screen
    assert shop.repo.json("index", env=env)["embedded"] == 0


def test_a_model_that_cannot_be_had(shop, real_model, tmp_path, monkeypatch):
    shop.note("one", "Gateway")
    (tmp_path / "tokenizer.json").write_bytes((real_model / "tokenizer.json").read_bytes())
    (tmp_path / "model.onnx").write_text("cut short")
    for name, cause in [(tmp_path, "cannot load"), (tmp_path / "none", "no model in"), ("./model", "relative path")]:
        monkeypatch.setenv("LORE_EMBEDDING_MODEL", str(name))
        hits = shop.hits("gateway")
        assert hits.total == 1 and "keywords only" in hits.remarks[0] and cause in hits.remarks[0]
    monkeypatch.setenv("LORE_EMBEDDING_MODEL", "nobody/nothing")
    [result] = check_search()
    assert (result.status, result.fix) == ("notice", "run `lore-ls index`") and "keywords only" in result.message
    done = shop.repo.run("index", env={"HF_HUB_OFFLINE": "1"})
    assert done.returncode == 1 and done.stderr.startswith("lore-ls: cannot download tokenizer.json of nobody/nothing")


def test_without_the_extra(shop, monkeypatch):
    shop.note("one", "Gateway")
    assert next(check_search()).message.startswith("by keywords only")
    monkeypatch.setenv("LORE_SEMANTIC", "1")
    script = "import sys; sys.modules['numpy'] = None; from lore_ls.__main__ import main; main()"
    for command, code in [(["search", "gateway"], 0), (["index"], 1)]:
        line = [sys.executable, "-c", script, *command]
        done = subprocess.run(line, cwd=shop.repo.root, capture_output=True, text=True, check=False)
        assert done.returncode == code and "`semantic` extra" in done.stderr
        assert ("Gateway" in done.stdout) == (code == 0)


def test_a_repository_chooses_nothing(shop, endpoint, monkeypatch):
    for name in ("SEMANTIC", "EMBEDDING_BASE_URL", "EMBEDDING_MODEL"):
        monkeypatch.delenv(f"LORE_{name}")
    shop.repo.write(".lore/lore-ls.toml", f'search.semantic = true\nembedding.base_url = "{endpoint.url}"\n')
    monkeypatch.chdir(shop.repo.root)
    shop.note("car", "Car")
    assert shop.ids("automobile") == [] and endpoint.texts == []


def test_what_an_endpoint_is_sent(shop, endpoint, monkeypatch):
    token = "ghp_" + "aB3dE5" * 6
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai-alone")
    shop.note("car", "Car", f"The token is {token}")
    assert shop.ids(f"automobile {token}") == ["car"]
    assert endpoint.last == ("/v1/embeddings", "topics", None)
    assert not [text for text in endpoint.texts if token[4:].lower() in text.lower()]
    monkeypatch.setenv("LORE_EMBEDDING_API_KEY", "ours")
    monkeypatch.setenv("LORE_EMBEDDING_MODEL", "e5-small")
    assert shop.ids("automobile") == ["car"] and endpoint.last[1:] == ("e5-small", "Bearer ours")
    assert {"passage: Car", "query: automobile"} <= set(endpoint.texts)


def test_an_endpoint_on_this_machine_is_not_reached_through_a_proxy(shop, endpoint, monkeypatch):
    with serving() as proxy:
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        shop.note("car", "Car")
        assert shop.ids("automobile") == ["car"] and endpoint.texts and not proxy.texts


def test_cues_and_late_passages_count_and_filters_hold(shop, endpoint):
    shop.session("cued", "One", cues=["the doctor"], tags=["ops"])
    shop.session("long", "Two", "Nothing of note was said.\n" * 60 + "A doctor came.")
    shop.session("foreign", "Doctor", project="blog")
    assert set(shop.ids("physician")) == {"cued", "long"}
    assert shop.ids("physician", tags=["ops"]) == ["cued"]
    assert shop.ids('physician "note was said"') == ["long"]


def test_vectors_are_never_stale(shop, endpoint):
    shop.note("note", "Car")
    shop.session("session", "Car")
    assert len(shop.ids("automobile")) == 2
    endpoint.texts.clear()
    shop.session("session", "Car", tags=["unchanged-text"])
    assert len(shop.ids("automobile")) == 2 and "Car" not in endpoint.texts
    shop.note("note", "Sofa")
    shop.session("session", "Sofa")
    assert shop.ids("automobile") == [] and len(shop.ids("couch")) == 2


def test_a_session_changed_while_it_is_embedded_does_not_get_the_old_vectors(shop, endpoint):
    model = embeddings.load_model()
    shop.session("session", "Car")
    endpoint.meanwhile = lambda: shop.session("session", "Sofa")
    assert list(embeddings.embed(shop.workspace, model)) == [1]
    assert shop.ids("automobile") == [] and shop.ids("couch") == ["session"]


def test_deleting_a_session_erases_its_terms_and_vectors(shop, endpoint):
    shop.session("secret", "Car of xylophonist")
    shop.session("other", "Sofa")
    assert shop.ids("automobile") == ["secret"]
    with closing(sqlite3.connect(sessions_file())) as db:
        [(vectors,)] = db.execute("SELECT data FROM vectors JOIN sessions USING (number) WHERE id = 'secret'")
    writes.delete(shop.store, "secret")
    assert shop.ids("automobile") == []
    stored = b"".join(file.read_bytes() for file in data_folder().rglob("*") if file.is_file())
    assert vectors not in stored and b"xylophon" not in stored


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((401, ""), "set LORE_EMBEDDING_API_KEY"),
        ((404, '{"error": {"message": "no such model"}}'), "no such model); check the address, and that it serves"),
        ((429, '{"error": {"message": "Pay", "code": "insufficient_quota"}}'), "has no quota left"),
        ((429, "", ("Retry-After", "20")), "limits the rate of requests (HTTP 429: Too Many Requests)"),
        ((503, "", ("Retry-After", "3600")), "it asks for 60 minutes"),
        ((200, "<html>"), "did not answer with embeddings"),
        ((200, '{"data": [{"embedding": [1]}]}'), "one vector of a fixed size"),
    ],
)
def test_a_failing_endpoint_leaves_the_keywords(shop, endpoint, reply, cause):
    shop.note("car", "Car")
    assert shop.ids("automobile") == ["car"]
    endpoint.reply = reply
    endpoint.texts.clear()
    hits = shop.hits("car")
    assert hits.total == 1 and cause in hits.remarks[0]
    assert len(endpoint.texts) <= 2  # one request, with the question and its rare words


def test_a_search_retries_briefly_and_then_leaves_the_endpoint_alone(shop, endpoint, monkeypatch):
    shop.note("car", "Car")
    assert shop.ids("automobile") == ["car"]
    pauses = []
    monkeypatch.setattr("time.sleep", pauses.append)
    endpoint.failures = [(429, "", ("Retry-After", "1")), "drop", (502, "<html>")]
    assert shop.ids("automobile") == ["car"] and len(pauses) == 3 and pauses[0] == 1

    pauses.clear()
    monkeypatch.setenv("LORE_EMBEDDING_API_KEY", "plain-secret")
    endpoint.reply = (503, "plain-secret is loading")
    [remark] = shop.hits("car").remarks
    assert "busy or down (HTTP 503: [LORE_EMBEDDING_API_KEY] is loading)" in remark
    assert len(pauses) == 4 and sum(pauses) < 5
    endpoint.texts.clear()
    assert list(shop.hits("car").remarks) == [remark] and not endpoint.texts


def test_indexing_waits_for_an_endpoint_as_for_a_model(shop, endpoint):
    shop.note("car", "Car")
    model, pauses = embeddings.load_model(), []
    endpoint.failures = [(500, ""), (429, "", ("Retry-After", "60")), "drop"]
    with patiently(pauses.append):
        assert list(embeddings.embed(shop.workspace, model)) == [1]
    assert 2 <= pauses[0] <= 2.5 and pauses[1] == 60 and 8 <= pauses[2] <= 10

    shop.note("sofa", "Sofa")
    endpoint.failures = [(429, "", ("Retry-After", "0"))] * 4
    assert shop.repo.json("index")["embedded"] == 1
    endpoint.reply = (429, "", ("Retry-After", "0"))
    done = shop.repo.run("index")
    assert done.returncode == 1 and "limits the rate" in done.stderr and "topics" not in done.stderr


def test_a_backlog_is_reported_and_still_found_by_keywords(shop, endpoint, monkeypatch):
    monkeypatch.setattr(embeddings, "_CATCH_UP_SECONDS", 0)
    for number in range(20):
        shop.note(f"n{number}", "Car")
    hits = shop.hits("car")
    assert hits.total == 20 and "keywords only: 12;" in hits.remarks[0]


async def test_the_servers_embed_unasked(shop, endpoint):
    shop.session("session", "Car")
    async with connect(shop.repo.root):
        await until(lambda: embeddings.count_unembedded(shop.workspace, None), 0)
    shop.note("note", "Sofa")
    async with editor_with() as editor:
        editor.open(shop.repo.write("a.py", "pass\n"))
        await until(lambda: embeddings.count_unembedded(shop.workspace, None), 0)
        assert [one["id"] for one in (await editor.command("search", query="couch"))["records"]] == ["note"]
