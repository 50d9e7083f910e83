import os
from contextlib import closing
from pathlib import Path

import pytest

from lore_ls import settings
from lore_ls.actor import PERSON
from lore_ls.errors import LoreError
from lore_ls.workspace import embeddings
from lore_ls.workspace.workspace import Workspace
from tests.scratch import missing
from tests.search.endpoint import serving
from tests.search.store import Shop

# Worked out before the `home` fixture moves HOME, so that the model is downloaded once and kept between runs.
_HF_HOME = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "huggingface")
_HUB_CACHE = os.environ.get("HF_HUB_CACHE") or str(Path(_HF_HOME, "hub"))


@pytest.fixture
def shop(repo):
    with closing(Workspace.open(repo.root, PERSON)) as workspace:
        yield Shop(repo, workspace)


@pytest.fixture
def extra():
    try:
        import numpy  # noqa: F401
    except ImportError:
        missing("the `semantic` extra")


@pytest.fixture
def real_model(monkeypatch):
    """Turns on search by meaning with the default model, here and in child processes. Gives the model's folder."""
    monkeypatch.setenv("HF_HUB_CACHE", _HUB_CACHE)
    monkeypatch.setenv("LORE_SEMANTIC", "1")
    name = settings.EMBEDDING_MODEL.default
    try:
        embeddings.load_model()
    except LoreError as error:
        missing(f"the `semantic` extra or {name} ({error})")
    [weights, *_] = Path(_HUB_CACHE).glob(f"models--{name.replace('/', '--')}/snapshots/*/onnx/*.onnx")
    return weights.parent.parent


@pytest.fixture
def endpoint(extra, monkeypatch):
    """Turns on search by meaning with a server on the loopback address."""
    with serving() as server:
        monkeypatch.setenv("LORE_SEMANTIC", "1")
        monkeypatch.setenv("LORE_EMBEDDING_BASE_URL", server.url)
        monkeypatch.setenv("LORE_EMBEDDING_MODEL", "topics")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server
