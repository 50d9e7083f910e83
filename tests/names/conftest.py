import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.names.mac_disk import CannotMount, finds_as, mount_stand_in
from tests.scratch import Repo


@pytest.fixture(scope="module")
def folding_disk(tmp_path_factory):
    """A folder on a disk that ignores case: the machine's own, or the stand-in. CI may have neither."""
    with ExitStack() as mounted:
        folder = tmp_path_factory.mktemp("disk")
        try:
            folder = folder if finds_as(folder, "a", "A") else mounted.enter_context(mount_stand_in())
        except CannotMount as error:
            pytest.skip(f"this disk minds case, and the stand-in cannot be mounted: {error}")
        yield folder


@pytest.fixture
def mac(folding_disk, home):
    """An empty git repository, in a folder named `Shop` on that disk."""
    repo = Repo(Path(tempfile.mkdtemp(dir=folding_disk), "Shop"))
    # Without the sample hooks, each of which the stand-in takes a while to write.
    repo.git("init", "-q", "-b", "main", "--template=")
    return repo


@pytest.fixture
def linux(repo):
    """An empty git repository on a disk that minds case."""
    if finds_as(repo.root, "a", "A"):
        pytest.skip("this disk ignores case")
    return repo
