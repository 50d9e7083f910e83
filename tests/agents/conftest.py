import sys

import pytest

from tests.agents import shop
from tests.agents.sandbox import Sandbox
from tests.scratch import missing


@pytest.fixture
def sandbox(tmp_path):
    if sys.platform != "linux":
        missing("Linux")
    return shop.stock(Sandbox(tmp_path))
