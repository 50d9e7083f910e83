"""What a test may need of the system. Where that is absent, the test skips and says why."""

import os
import sys
import tempfile

import pytest


def _has_symlinks():
    with tempfile.TemporaryDirectory() as folder:
        link = os.path.join(folder, "link")
        try:
            os.symlink("target", link)
        except OSError:
            return False
        # Wine reports success and makes none.
        return os.path.islink(link)


_NEEDS = {
    "linux": (sys.platform == "linux", "needs Linux"),
    "windows": (sys.platform == "win32", "needs Windows"),
    "posix": (os.name == "posix", "needs POSIX"),
    "symlinks": (_has_symlinks(), "needs symlinks, which take a privilege on Windows"),
}


def needs(what, why=""):
    """Marks a test or a case, or as `pytestmark` a module."""
    is_met, reason = _NEEDS[what]
    return pytest.mark.skipif(not is_met, reason=f"{reason}: {why}" if why else reason)


def require(what, why=""):
    """Does the same from within a fixture or a step."""
    is_met, reason = _NEEDS[what]
    if not is_met:
        pytest.skip(f"{reason}: {why}" if why else reason)


def skip_at_missing_calls(monkeypatch):
    """A test that makes a symlink or a named pipe needs no mark: it skips at that call."""

    def symlink(target, link, *_, **__):
        # Pytest links its latest temporary folder under such a name, and can do without.
        if not str(link).endswith("current"):
            require("symlinks")

    if not _NEEDS["symlinks"][0]:
        monkeypatch.setattr(os, "symlink", symlink)
    if not hasattr(os, "mkfifo"):
        monkeypatch.setattr(os, "mkfifo", lambda *_: require("posix", "named pipes"), raising=False)
