"""How fast lore-ls is, each figure beside what it is compared with. Times are medians unless a row says otherwise."""

import argparse
import platform
import sys

from tests.benchmarks.speed import editor, hook, indexing, report, rules, sessions, tools
from tests.benchmarks.speed.repositories import with_notes

MEASURES = {
    "index": indexing.cold,
    "server-index": indexing.cold_server,
    "read": tools.read,
    "search": tools.search,
    "hook": hook.measure,
    "hover": editor.hover,
    "keystroke": editor.keystroke,
    "listing": editor.listing,
    "start": editor.start,
    "memory": editor.memory,
    "switch": indexing.switch,
    "rules": rules.measure,
    "sessions": sessions.search,
    "capture": sessions.capture,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Without an option, all of its choices are run.")
    parser.add_argument("--measure", nargs="+", choices=MEASURES, default=MEASURES)
    parser.add_argument("--notes", nargs="+", type=int, default=[report.SMALL, report.LARGE, report.HUGE])
    options = parser.parse_args()
    if sys.platform != "linux":
        parser.error("this benchmark reads memory and CPU time from /proc, so it runs on Linux only")
    repositories = {size: with_notes(size) for size in options.notes}
    print(f"Python {platform.python_version()}. Times are medians unless a row says otherwise.")
    for name in options.measure:
        MEASURES[name](repositories)


if __name__ == "__main__":
    main()
