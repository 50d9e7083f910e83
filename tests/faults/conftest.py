import pytest

from tests.faults.mounts import private_mounts
from tests.faults.shop import Shop
from tests.systems.needs import require


@pytest.fixture(autouse=True)
def linux():
    require("linux", "namespaces and forks")


@pytest.fixture
def shop(repo, home):
    return Shop(repo.root).stock(home)


@pytest.fixture
def mounts():
    with private_mounts() as private:
        yield private
