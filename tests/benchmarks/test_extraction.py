import pytest

from lore_ls.compiler.models.providers import choose_model
from tests.benchmarks import extraction
from tests.claims.model_server import ModelServer


@pytest.mark.parametrize(("adoption", "found", "advised"), [("not_adopted", 1, 0), ("current", 0, 1)])
def test_the_scorer_tells_declined_work_from_advice(monkeypatch, adoption, found, advised):
    claim = {"statement": "Cache products in Redis.", "adoption": adoption, "quotes": ["put the results in Redis"]}
    with ModelServer({"claims": [claim]}) as server:
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        counts = extraction.run(choose_model())
    assert (counts["found"], counts["declined work given as advice"]) == (found, advised)
    assert counts["dropped for want of a quote"] == len(extraction.SESSIONS) - 1
