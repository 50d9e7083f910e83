"""When a path last changed, as evidence where no call saw it happen."""

import os
from contextlib import suppress
from pathlib import Path


def read_change_time(file: Path) -> float:
    """Returns when the file was last written or renamed. For one that is gone, the nearest folder above it tells."""
    for path in (file, *file.parents):
        with suppress(OSError):
            stat = os.stat(path)
            return max(stat.st_mtime, stat.st_ctime)
    return 0
