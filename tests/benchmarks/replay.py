"""How often does the gate stop a real project's commits, and how often for a reason that touches the note's point?

It writes notes at an old commit of a clone, then applies each later commit and runs `check --since` the one before.
None of the project's code is run, and the clone is only read. The labels are a TOML file:

| Key | Holds |
|---|---|
| `start`, `end` | The commit that the notes are written at, and the last one to replay |
| `notes.ID` | `places` and `text`, whose first sentence is the title. Optional: `type`, `exclude`, `require`, `forbid`, and `search`, regexes that stand for its ast-grep rules in a plain search. |
| `verdicts.ID.COMMIT` | `point` or `noise`, with the reason. Optional: `edit` (new `places`, `require` or `forbid`) or `resolve`, for what the team does after an alarm. It verifies the note in any case. |
| `planted` | Violations to try after the last commit: `note`, `path`, `new`, and the `old` text that it replaces, if any |

A notice fails nothing, so the team ignores it.
"""  # noqa: E501

import argparse
import re
import tomllib
from collections import Counter
from contextlib import closing, suppress
from itertools import pairwise
from pathlib import Path

from lore_ls.actor import PERSON
from lore_ls.errors import LoreError
from lore_ls.text.rule import RULE_KINDS
from lore_ls.workspace import checks, edits, writes
from lore_ls.workspace.workspace import Workspace
from tests.benchmarks.trial import scratch_folder
from tests.scratch import Repo

COMMIT_DIGITS = 8


def replay(clone, labels, with_rules, report=print):
    """Returns the counts. An alarm is one note that fails one commit, however many findings it has."""
    counts = Counter()
    with scratch_folder() as folder:
        Repo(folder).git("clone", "-q", "--shared", "--no-checkout", str(clone), "repo")
        repo = Repo(folder / "repo")
        repo.git("checkout", "-q", "-B", "replay", labels["start"])
        (repo.root / ".lore").mkdir()
        with closing(Workspace.open(repo.root, PERSON)) as workspace:
            for name, note in labels["notes"].items():
                write_note(workspace, name, note, with_rules)
            repo.commit()
            for parent, commit in list_steps(repo, labels):
                repo.git("read-tree", "-m", "-u", parent, commit)
                repo.git("commit", "-q", "--allow-empty", "-m", commit)
                errors, notices = run_gate(workspace, "HEAD~1")
                counts.update({"commits": 1, "commits stopped": bool(errors), "notices": len(notices.keys() - errors)})
                for name in labels["notes"]:
                    verdict = labels.get("verdicts", {}).get(name, {}).get(commit, {})
                    if outcome := name_outcome(verdict, name in errors, name in notices):
                        counts[outcome] += 1
                        found = [*errors.get(name, ()), *notices.get(name, ())]
                        report(f"{commit} {name}: {outcome}", *map(format_finding, found), sep="\n    ")
                    if name in errors:
                        counts["alarms"] += 1
                        respond(workspace, name, verdict, with_rules, report)
                if errors:
                    repo.commit()
            for violation in labels.get("planted", ()):
                is_caught = violation["note"] in try_violation(repo, workspace, violation)
                counts.update({"planted": 1, "planted, caught": is_caught})
                report(f"planted {violation['note']} in {violation['path']}: {'caught' if is_caught else 'missed'}")
    return counts


def list_steps(repo, labels):
    later = repo.git("rev-list", "--first-parent", "--reverse", f"{labels['start']}..{labels['end']}").split()
    return pairwise(commit[:COMMIT_DIGITS] for commit in (labels["start"], *later))


def write_note(workspace, name, note, with_rules):
    title, _, body = note["text"].partition(". ")
    first, *also = map(workspace.parse_place, note["places"])
    exclude = [workspace.glob(one) for one in note.get("exclude", ())]
    kind, rules = note.get("type", "ai-instruction"), select_rules(note, with_rules)
    writes.write(
        workspace, first, writes.NewNote(title, body, kind, "team", id=name, also=also, exclude=exclude, **rules)
    )


def select_rules(given, with_rules):
    return {kind: given[kind] for kind in RULE_KINDS if with_rules and kind in given}


def run_gate(workspace, since):
    """Returns the errors and the notices, each as lists of findings by note."""
    workspace.expire_notes()
    result, levels = checks.check(workspace, since=since), {"error": {}, "notice": {}}
    for finding in (*result.findings, *result.minor):
        if finding.rule != "edited":  # These tell a reviewer of the team's own responses.
            levels[finding.level].setdefault(finding.id, []).append(finding)
    return levels["error"], levels["notice"]


def name_outcome(verdict, is_alarm, is_notice):
    if is_alarm:
        return (
            "alarms on the point" if "point" in verdict else "alarms that are noise" if verdict else "alarms unlabelled"
        )
    if "point" in verdict:
        return "on the point, a notice" if is_notice else "on the point, silent"
    return "notices unlabelled" if is_notice and not verdict else None


def format_finding(finding):
    return f"{finding.path}:{finding.line} {finding.level} {finding.rule}: {finding.message}"


def respond(workspace, name, verdict, with_rules, report):
    if verdict.get("resolve"):
        edits.set_status(workspace, name, "resolved")
        return
    edit = verdict.get("edit", {})
    first, *also = [workspace.parse_place(one) for one in edit.get("places", ())] or [None]
    places = {"place": first, "place_number": 1, "also": also} if first else {}
    try:
        edits.update(workspace, name, edits.Changes(verify=True, **places, **select_rules(edit, with_rules)))
    except LoreError as error:
        report(f"    This needs an `edit` or `resolve` in the labels: {error}")


def try_violation(repo, workspace, violation):
    """Returns the errors that the violation causes, and takes it back."""
    path, before = violation["path"], ""
    with suppress(FileNotFoundError):
        before = repo.read(path)
    if "old" in violation:
        repo.replace(path, violation["old"], violation["new"])
    else:
        repo.write(path, (before + violation["new"]).encode())
    repo.git("add", path)
    errors, _ = run_gate(workspace, "HEAD")
    repo.git("reset", "-q", "--hard")
    return errors


def search_diffs(clone, labels):
    """Yields what may break a rule by plain search, without lore-ls: a `forbid` added, or a `require` removed.

    It knows nothing of places but their file type, so a person must read what it finds.
    """
    repo = Repo(clone)
    rules = [(name, *rule) for name, note in labels["notes"].items() for rule in list_searches(labels, name, note)]
    [suffix] = {
        Path(re.split("[#:]", one)[0]).suffix for note in labels["notes"].values() for one in note["places"]
    } - {""}
    for parent, commit in list_steps(repo, labels):
        diff = repo.git("diff", "-U0", "--no-renames", parent, commit, "--", f"*{suffix}")
        for path, changes in re.findall(r"(?ms)^diff --git \S+ b/(\S+)$(.*?)(?=^diff --git |\Z)", diff):
            added, removed = (re.findall(rf"(?m)^{sign}(?!{sign}{sign} )(.*)", changes) for sign in (r"\+", "-"))
            for name, kind, pattern in rules:
                more = sum(map(bool, map(pattern.search, added))) - sum(map(bool, map(pattern.search, removed)))
                if {"forbid": more > 0, "require": more < 0, "search": more != 0}[kind]:
                    yield f"{commit} {name}: {kind} {pattern.pattern} {more:+} in {path}"


def list_searches(labels, name, note):
    versions = [note, *(one.get("edit", {}) for one in labels.get("verdicts", {}).get(name, {}).values())]
    for kind in (*RULE_KINDS, "search"):
        for rule in dict.fromkeys(one for given in versions for one in given.get(kind, ()) if isinstance(one, str)):
            literal = r"\b" * rule[0].isalpha() + re.escape(rule)
            yield kind, re.compile(rule if kind == "search" else rule[1:-1] if re.fullmatch("/.+/", rule) else literal)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path, help="a clone of the project, with its history")
    parser.add_argument("labels", type=Path, help="such as tests/benchmarks/labels/replay-flask.toml")
    parser.add_argument("--no-rules", action="store_true", help="write the same notes without their rules")
    parser.add_argument("--search", action="store_true", help="only list what a plain search of the diffs finds")
    parser.add_argument("-v", "--verbose", action="store_true", help="print each alarm")
    options = parser.parse_args()
    clone, labels = options.clone.resolve(), tomllib.loads(options.labels.read_text(encoding="utf-8"))
    if not clone.is_dir() or not Repo(clone).git("rev-list", "-1", labels["start"], labels["end"], check=False):
        parser.error(f"{clone} is no clone with the commits {labels['start']} and {labels['end']}; clone it in full")
    if options.search:
        print(*search_diffs(clone, labels), sep="\n")
        return
    counts = replay(clone, labels, not options.no_rules, print if options.verbose else lambda *_, **__: None)
    for what, count in sorted(counts.items()):
        print(f"{what:26}{count:4}")


if __name__ == "__main__":
    main()
