import pytest

from tests.agents import shop
from tests.agents.sandbox import Sandbox
from tests.systems.needs import require


@pytest.fixture
def sandbox(tmp_path):
    require("linux", "namespaces and forks")
    return shop.stock(Sandbox(tmp_path))
