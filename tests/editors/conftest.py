import pytest

from tests.systems.needs import require


@pytest.fixture(autouse=True, scope="module")
def posix():
    require("posix", "the editors are driven through shells and process groups")
