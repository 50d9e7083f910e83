import pytest

from tests.cli.shop import CODE, PAY


@pytest.fixture
def shop(repo):
    repo.write(PAY, CODE)
    repo.commit()
    return repo
