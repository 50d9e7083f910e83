"""How often does a harmless change leave a note fresh (quiet), and a real one make it changed (alert)?"""

import argparse
import re
from collections import Counter, defaultdict
from random import Random

import lore_ls
from tests.benchmarks import parsing
from tests.benchmarks.changes import compare_releases, script_changes
from tests.benchmarks.releases import PACKAGES, release
from tests.benchmarks.trial import replace_files, scratch_folder
from tests.scratch import Repo

MODES = ("history", "shallow")
# Per kind of change and package.
NOTES_EACH = 6
RELEASED_NOTES_EACH = 25


def scripted(package, random):
    """A trial as old files, new files and changes."""
    source = PACKAGES[package].get("source", "(?!)")
    texts = {
        path: data.decode()
        for path, data in release(package, "new").items()
        if re.match(source, path) and parsing.suffix(path) in parsing.CODE and b"\r" not in data
    }
    changes, new = script_changes(texts, random, NOTES_EACH)
    return {path: text.encode() for path, text in texts.items()}, new, changes


def released(package, random):
    old, new = (
        {path: data for path, data in release(package, which).items() if path.endswith(".py") and "test" not in path}
        for which in ("old", "new")
    )
    found = [
        change for path in sorted(old.keys() & new.keys()) for change in compare_releases(path, old[path], new[path])
    ]
    random.shuffle(found)
    kinds = ([one for one in found if one.is_harmless == is_harmless] for is_harmless in (True, False))
    return old, new, [change for some in kinds for change in some[:RELEASED_NOTES_EACH]]


def run(old, new, changes):
    """Yields each mode with the notes' records, in the order of the changes. Each reader starts with no cache."""
    with scratch_folder() as folder:
        repo = Repo.create(folder / "repo")
        replace_files(repo, old, "history")
        with lore_ls.Lore(repo.root) as lore:
            for number, one in enumerate(changes):
                lore.write(one.path, f"Note {number}", one.note, line=one.line, end_line=one.end_line, scope="team")
        repo.commit()
        replace_files(repo, new, "history")
        repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(folder / "clone"))
        for mode, reader in zip(MODES, (repo, Repo(folder / "clone")), strict=True):
            records = {one["title"]: one for one in reader.json("list", env={"LORE_HOME": str(folder / mode)})}
            yield mode, [records[f"Note {number}"] for number in range(len(changes))]


def main():
    packages = [name for name, pinned in PACKAGES.items() if "old" in pinned]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--package", nargs="+", choices=packages, default=packages)
    parser.add_argument("--seed", type=int, default=0, help="chooses the functions and the scripted changes")
    parser.add_argument("-v", "--verbose", action="store_true", help="print each note that is not right")
    options = parser.parse_args()
    table = defaultdict(Counter)
    for package in options.package:
        for suite in (scripted, released):
            old, new, changes = suite(package, Random(f"{options.seed} {package}"))
            for mode, records in run(old, new, changes) if changes else ():
                for change, record in zip(changes, records, strict=True):
                    # A lost note stops a gate too.
                    got = "changed" if record["placement"] == "lost" else record["freshness"]
                    is_right = got == ("fresh" if change.is_harmless else "changed")
                    for kind in (change.kind, ""):
                        table[not change.is_harmless, not kind, kind].update({mode: is_right, f"{mode} notes": 1})
                    if options.verbose and not is_right:
                        place = f"{change.path}:{change.line}-{change.end_line or ''}"
                        print(f"{mode} {change.kind}: {package} {place} is {record['placement']} {record['freshness']}")
    print(f"{'':22}{'notes':>6}" + "".join(f"{mode:>9}" for mode in MODES))
    for (is_real, _, kind), row in sorted(table.items()):
        shares = "".join(f"{row[mode] / row[f'{mode} notes']:9.1%}" for mode in MODES)
        print(f"{'  ' + kind if kind else 'alert' if is_real else 'quiet':22}{row['history notes']:6}{shares}")


if __name__ == "__main__":
    main()
