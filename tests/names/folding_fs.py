"""A FUSE file system that treats names as APFS does: it keeps each as it was made, and finds it in any case or form.

`python folding_fs.py STORE MOUNT` prints a line once it is mounted, and unmounts when its input closes.
"""

import errno
import os
import signal
import sys
import threading
import unicodedata
from functools import lru_cache

from fuse import FUSE

# libfuse gives this name to a file that is deleted while it is open.
HIDDEN = b".fuse_hidden"
# fusepy decodes paths, and this encoding loses no byte.
BYTES = "latin-1"
STAT_FIELDS = ("st_mode", "st_ino", "st_nlink", "st_uid", "st_gid", "st_size")


@lru_cache(100_000)
def fold(name):
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", os.fsdecode(name)).casefold())


def find(path):
    """The stored path that a path means. A name that is not there stays as it is."""
    if os.access(path, os.F_OK, follow_symlinks=False):
        return path
    folder, name = os.path.split(path)
    folder = find(folder)
    return os.path.join(folder, next((one for one in os.listdir(folder) if fold(one) == fold(name)), name))


class FoldingFiles:
    use_ns = True

    def __init__(self, store):
        self._files, self._deleted = (os.fsencode(os.path.join(store, name)) for name in ("files", "deleted"))
        os.mkdir(self._files)
        os.mkdir(self._deleted)

    def __call__(self, operation, *arguments):
        return getattr(self, operation)(*arguments)

    def _find(self, path):
        name = os.path.basename(path := path.encode(BYTES))
        return os.path.join(self._deleted, name) if name.startswith(HIDDEN) else find(self._files + path)

    def init(self, _):
        print("mounted", flush=True)

    def getattr(self, path, descriptor=None):
        stat = os.fstat(descriptor) if descriptor else os.lstat(self._find(path))
        times = {"st_atime": stat.st_atime_ns, "st_mtime": stat.st_mtime_ns, "st_ctime": stat.st_ctime_ns}
        return {name: getattr(stat, name) for name in STAT_FIELDS} | times

    def access(self, path, mode):
        if not os.access(found := self._find(path), mode):
            raise OSError(errno.EACCES if os.path.exists(found) else errno.ENOENT, path)

    def readdir(self, path, _):
        return [".", "..", *(name.decode(BYTES) for name in os.listdir(self._find(path)))]

    def readlink(self, path):
        return os.readlink(self._find(path)).decode(BYTES)

    def mkdir(self, path, mode):
        os.mkdir(self._find(path), mode)

    def mknod(self, path, mode, device):
        os.mknod(self._find(path), mode, device)

    def symlink(self, path, target):
        os.symlink(target.encode(BYTES), self._find(path))

    def link(self, path, target):
        os.link(self._find(target), self._find(path), follow_symlinks=False)

    def unlink(self, path):
        os.unlink(self._find(path))

    def rmdir(self, path):
        os.rmdir(self._find(path))

    def rename(self, old, new):
        source, target = self._find(old), self._find(new)
        if source == target:
            target = os.path.join(os.path.dirname(target), os.path.basename(new.encode(BYTES)))
        os.rename(source, target)

    def chmod(self, path, mode):
        os.chmod(self._find(path), mode)

    def chown(self, path, user, group):
        os.chown(self._find(path), user, group, follow_symlinks=False)

    def utimens(self, path, times=None):
        os.utime(self._find(path), **({"ns": times} if times else {}), follow_symlinks=False)

    def truncate(self, path, length, descriptor=None):
        os.truncate(descriptor or self._find(path), length)

    def create(self, path, mode):
        return os.open(self._find(path), os.O_RDWR | os.O_CREAT, mode)

    def open(self, path, flags):
        return os.open(self._find(path), flags & os.O_ACCMODE)

    def read(self, _, size, offset, descriptor):
        return os.pread(descriptor, size, offset)

    def write(self, _, data, offset, descriptor):
        return os.pwrite(descriptor, data, offset)

    def release(self, _, descriptor):
        os.close(descriptor)


def unmount_at_end_of_input():
    sys.stdin.read()
    signal.pthread_kill(threading.main_thread().ident, signal.SIGTERM)


if __name__ == "__main__":
    store, mount = sys.argv[1:]
    os.umask(0)
    threading.Thread(target=unmount_at_end_of_input, daemon=True).start()
    # The kernel takes two spellings for two files, so it must not remember what it saw of either.
    options = {"attr_timeout": 0, "use_ino": True, "big_writes": True}
    FUSE(FoldingFiles(store), mount, encoding=BYTES, foreground=True, nothreads=True, **options)
