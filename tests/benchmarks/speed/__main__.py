"""How fast lore-ls is, each figure beside what it is compared with. Times are medians unless a row says otherwise."""

import argparse
import platform
import sys
from pathlib import Path

from tests.benchmarks.speed import (
    editor,
    gate,
    hook,
    indexing,
    keystrokes,
    names,
    no_inotify,
    report,
    rules,
    sessions,
    tools,
)
from tests.benchmarks.speed.repositories import Repositories

MEASURES = {
    "index": indexing.cold,
    "server-index": indexing.cold_server,
    "read": tools.read,
    "read-edited": tools.read_after_edit,
    "search": names.search,
    "hook": hook.measure,
    "hook-cold": hook.with_empty_cache,
    "hook-changes": hook.after_mass_changes,
    "hover": editor.hover,
    "keystroke": keystrokes.measure,
    "listing": editor.listing,
    "start": editor.start,
    "memory": editor.memory,
    "no-inotify": no_inotify.measure,
    "switch": indexing.switch,
    "check": gate.measure,
    "rules": rules.measure,
    "sessions": sessions.search,
    "capture": sessions.capture,
}


def _checkout(text):
    if not Path(text, ".git").exists():
        raise argparse.ArgumentTypeError(f"{text} is not the top folder of a git checkout")
    return Path(text).resolve()


def _file(text):
    file = Path(text).resolve()
    if not file.is_file() or not any((folder / ".git").exists() for folder in file.parents):
        raise argparse.ArgumentTypeError(f"{text} is not a file in a git checkout")
    return file


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Without an option, all of its choices are run.")
    parser.add_argument("--measure", nargs="+", choices=MEASURES, default=MEASURES)
    parser.add_argument("--notes", nargs="+", type=int, default=[report.SMALL, report.LARGE, report.HUGE])
    for flag, kind, what in (("--checkout", _checkout, "A git checkout"), ("--file", _file, "A large file in one")):
        usage = f"{what}, which is cloned and never changed. Repeatable. By default a released package's."
        parser.add_argument(flag, action="append", type=kind, default=[], metavar="PATH", help=usage)
    options = parser.parse_args()
    if sys.platform != "linux":
        parser.error("this benchmark reads memory and CPU time from /proc, so it runs on Linux only")
    repositories = Repositories(options.notes, options.checkout, options.file)
    print(f"Python {platform.python_version()}. Times are medians unless a row says otherwise.")
    for name in options.measure:
        MEASURES[name](repositories)


if __name__ == "__main__":
    main()
