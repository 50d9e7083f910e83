import asyncio

from lore_ls.mcp import idle
from lore_ls.syntax.languages import language_for
from lore_ls.workspace.warm_up import warm_up


def test_warming_up_compiles_the_queries_of_the_files_language(monkeypatch):
    compiled = []
    monkeypatch.setattr(type(language_for("a.go")), "query", lambda one, name: compiled.append((one.name, name)))
    for path in ("cart/total.go", "no language", ""):
        list(warm_up(path))
    assert compiled == [("go", name) for name in ("symbols", "references", "context", "meaning")]


def test_idle_work_stops_for_a_call_and_is_finished_after_it(monkeypatch):
    done = []
    monkeypatch.setattr(idle, "warm_up", lambda path: (done.append((path, step)) for step in range(3)))
    monkeypatch.setattr(idle, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(idle, "_BETWEEN_STEPS", 0)

    async def pass_turns(count):
        for _ in range(count):
            await asyncio.sleep(0)

    async def serve():
        work = idle.IdleWork()
        with work.paused("a.go"):
            await pass_turns(9)
            assert done == []
        await pass_turns(2)
        with work.paused(None):
            await pass_turns(9)
            assert done == [("a.go", 0)]
        await pass_turns(9)

    asyncio.run(serve())
    assert done[1:] == [("a.go", step) for step in range(3)]
