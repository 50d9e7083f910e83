"""Whether search is by keywords only, and why. It downloads nothing."""

from collections.abc import Iterator
from contextlib import closing
from importlib.util import find_spec

from lore_ls import settings
from lore_ls.actor import shell_actor
from lore_ls.cli.doctor.results import REINSTALL, Result, from_error
from lore_ls.errors import LoreError
from lore_ls.render.common import counted
from lore_ls.setup.repository import current_roots


def check() -> Iterator[Result]:
    from lore_ls.workspace import embeddings
    from lore_ls.workspace.workspace import Workspace

    try:
        model = embeddings.load_model(may_download=False)
    except LoreError as error:
        failure = from_error(error, REINSTALL)
        yield failure._replace(status="notice", message=f"by keywords only, since {failure.message}")
        return
    if model is None:
        needs = "" if find_spec("onnxruntime") else "needs the `semantic` extra and "
        yield Result("ok", f"by keywords only; search by meaning {needs}is turned on by {settings.SEMANTIC.variable}=1")
        return
    yield Result("ok", f"by keywords and by meaning, with {settings.get(settings.EMBEDDING_MODEL)}")
    if current_roots():
        with closing(Workspace.open(None, shell_actor())) as workspace:
            if left := embeddings.count_unembedded(workspace, model):
                yield Result("notice", f"{counted(left, 'record')} not embedded yet", "run `lore-ls index`")
