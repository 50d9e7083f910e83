"""Commands that run lore-ls without inotify. They change nothing outside their own process."""

import sys

from tests.scratch import LORE_LS

# Each user namespace has a limit of its own, which also binds the watchfiles library.
_NO_INSTANCES = 'echo 0 > /proc/sys/user/max_inotify_instances && exec "$@"'
_NO_DISK_IS_LOCAL = (
    "import sys; from lore_ls.__main__ import main; from lore_ls.disk import inotify;"
    "inotify._LOCAL_FILE_SYSTEMS.clear(); sys.exit(main())"
)

AT_THE_LIMIT = ["unshare", "--map-root-user", "sh", "-c", _NO_INSTANCES, "sh", str(LORE_LS)]
"""The installed command, for which `inotify_init1` fails."""
ON_A_NETWORK_DISK = [sys.executable, "-c", _NO_DISK_IS_LOCAL]
"""It takes each disk for one that another machine may write, so it relies on no event."""
