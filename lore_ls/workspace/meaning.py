"""The embedding model that the user chose. It is loaded once in a process, and only if it was turned on."""

import threading
import time

from lore_ls import settings
from lore_ls.errors import LoreError
from lore_ls.search.ranking import Embedder

INSTALL_EXTRA = 'install lore-ls again with the `semantic` extra, as in `pipx install --force ".[semantic]"`'

# A search waits this long for another thread's download, and then goes by keywords.
_PATIENCE_SECONDS = 15
# A download that failed is not tried again for every search.
_RETRY_SECONDS = 60

_loading = threading.Lock()
_loaded: dict[tuple[str, str], Embedder] = {}
_failed: dict[tuple[str, str, bool], tuple[float, str]] = {}


def is_loaded() -> bool:
    return bool(_loaded)


def model(may_download: bool = True) -> Embedder | None:
    """None if search is by keywords only. Raises `LoreError` if the model is wanted and cannot be had."""
    if not settings.get(settings.SEMANTIC):
        return None
    choice = (settings.get(settings.EMBEDDING_MODEL), settings.get(settings.EMBEDDING_BASE_URL))
    if not _loading.acquire(timeout=_PATIENCE_SECONDS):
        raise LoreError(f"{choice[0]} is still being loaded; search again in a while")
    try:
        if choice not in _loaded:
            until, cause = _failed.get((*choice, may_download), (0.0, ""))
            if time.monotonic() < until:
                raise LoreError(cause)
            try:
                _loaded[choice] = _load(*choice, may_download)
            except LoreError as error:
                _failed[*choice, may_download] = (time.monotonic() + _RETRY_SECONDS, str(error))
                raise
        return _loaded[choice]
    finally:
        _loading.release()


def _load(name: str, base_url: str, may_download: bool) -> Embedder:
    try:
        from lore_ls.search.embedding.similarity import ByModel

        if base_url:
            from lore_ls.search.embedding.endpoint import connect
            from lore_ls.text.scrub import scrub

            return ByModel(connect(name, base_url), scrub)
        from lore_ls.search.embedding.local import load

        return ByModel(load(name, may_download))
    except ImportError as error:
        raise LoreError(f"search by meaning needs a library that does not load ({error}); {INSTALL_EXTRA}") from error
