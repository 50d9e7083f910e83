"""The hook as a whole process, against the peer's and against a bare interpreter, which is called a start."""

import itertools
import json
import os
import re
import shutil
import signal
import statistics
import sys
import tempfile
import uuid
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from tests.benchmarks.speed import corpus, peer, report
from tests.benchmarks.speed.processes import git, run
from tests.scratch import LORE_LS

_CALLS, _EDITS = 21, 7
# The peer takes seconds for each call at the largest size.
_FEW_CALLS = 5
_OURS, _BARE = [LORE_LS, "hook", "--agent", "claude-code"], [sys.executable, "-c", "import json, sqlite3"]
_MOST_STARTS = 40
# Calls are repeated until nothing is left unchecked, or this often.
_MOST_CALLS = 15
_UNCHECKED = "Not checked yet"
_RULE = '---\ntype: warning\npath: .\nforbid: ["sleep(", "/FIXME/"]\n---\n# Avoid\n'
# After a command, the first is the one that an agent sends.
_EVENTS = {
    "after a command": ("PostToolUse", "Bash"),
    "at a stop": ("Stop", None),
    "on a prompt": ("UserPromptSubmit", None),
    "before a read": ("PreToolUse", "Read"),
    "after an edit": ("PostToolUse", "Edit"),
    "at a start": ("SessionStart", None),
}


def measure(repositories):
    for size, repository in repositories.items():
        repository.index()
        rival, session = peer.peer_of(repository), str(uuid.uuid4())
        first, *files = repository.noted_files(_CALLS + 1)
        ours = _Hook(_OURS, repository.root, repository.home, session)
        other = _Hook([rival.program, "claude-hook"], rival.root, rival.home, session)
        for hook in (ours, other):
            hook.call("Read", first)
        theirs = files[:_FEW_CALLS] if size > report.LARGE else files
        times = report.medians(
            new=ours.reads(files, is_new=True),
            told=ours.reads(files),
            their_new=other.reads(theirs, is_new=True),
            their_told=other.reads(theirs),
            bare=(run(_BARE, repository.folder, repository.home).seconds for _ in files),
        )
        for kind, what in (("new", "notes new to the session"), ("told", "notes already told")):
            title = f"hook, {what}, {repository.label}"
            report.faster(title, times[kind], peer.NAME, times[f"their_{kind}"], 10 if size == report.LARGE else None)
            report.within("", times[kind], "json, sqlite3", times["bare"], 3 if size == report.SMALL else None)
        after = report.medians(edit=(ours.after_edit(repository, path) for path in files[:_EDITS]))["edit"]
        report.row(f"hook, after an edit, {repository.label}", report.duration(after))


def with_empty_cache(repositories):
    """Each event as the first of its session."""
    for name, repository in [*repositories.of_checkouts(), *_large(repositories)]:
        [path] = repository.noted_files(1)
        titles = [note["title"] for note in repository.notes if note["path"] == path]
        for when, (event, tool) in _EVENTS.items():
            with _session(repository) as hook:
                seconds, output = hook.call(tool, path, event)
            is_told = tool not in ("Read", "Edit") or any(title in output for title in titles)
            report.require(is_told, f"the first hook told nothing of {path}")
            title = f"first hook, empty cache, {when}, {name}, {repository.label}"
            report.within(title, seconds, "a start", _time_start(repository), _MOST_STARTS)


def after_mass_changes(repositories):
    """The slowest of the calls that follow, with every event in turn, and a rule on the whole repository."""
    changes = {"half deleted": _delete_half, "half reformatted": _reformat_half, "half renamed": _rename_half}
    for name, repository in [*repositories.of_checkouts(), *_large(repositories)]:
        commits = int(git(repository.root, "rev-list", "--count", "--first-parent", "HEAD"))
        older = {f"{commits // 4:,} commits back": partial(_switch, f"main~{commits // 4}")} if commits > 100 else {}
        for what, change in (changes | older).items():
            _follow(f"{what}, {name}", repository, change, is_alarming=change not in (_reformat_half, _rename_half))
    for path, repository in repositories.of_large_files():
        _follow(f"noted line removed, {Path(path).name}", repository, partial(_remove_line, repository.notes[0]), True)


def _large(repositories):
    return [("generated", repositories[report.LARGE])] if report.LARGE in list(repositories) else []


def _follow(title, repository, change, is_alarming):
    root, [path], calls, is_finished = repository.root, repository.noted_files(1), [], False
    # Undoing the last change has given its files new times.
    repository.index()
    try:
        with _session(repository, repository.home) as hook:
            (root / ".lore/notes/rule.md").write_text(_RULE)
            git(root, "add", "--force", ".lore/notes/rule.md")
            hook.call("Bash", path)
            change(root)
            for event, tool in itertools.islice(itertools.cycle(_EVENTS.values()), _MOST_CALLS):
                calls.append(hook.call(tool, path, event))
                if is_finished := event != "Stop" and _UNCHECKED not in calls[-1].output:
                    break
    finally:
        git(root, "switch", "-qf", "main")
    counts = re.findall(r"code under (a|[\d,]+) Lore [\w ]+ was changed", "".join(call.output for call in calls))
    alarms = sum(1 if count == "a" else int(count.replace(",", "")) for count in counts)
    report.require(alarms or not (is_alarming and is_finished), f"no alarm for {title}")
    slowest = max(call.seconds for call in calls)
    report.within(
        f"slowest hook, {title}, {repository.label}", slowest, "a start", _time_start(repository), _MOST_STARTS
    )
    report.row("  calls until all is checked", f"{'' if is_finished else 'over '}{len(calls)}", f"alarms {alarms:,}")


@contextmanager
def _session(repository, filled_home=None):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        home = Path(folder).resolve()
        if filled_home:
            shutil.copytree(filled_home, home, dirs_exist_ok=True, ignore=shutil.ignore_patterns("hook*"))
        try:
            yield _Hook(_OURS, repository.root, home, str(uuid.uuid4()))
        finally:
            _end_workers(home)
        # A hook that fails is quick and silent.
        failures = "".join(file.read_text() for file in home.rglob("hook-failures.jsonl"))
        report.require(not failures, f"a hook failed: {failures}")


def _end_workers(home):
    """Ends the workers that this session's hooks have started. They alone run in its scratch home."""
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (folder / "cwd").readlink().is_relative_to(home):
                os.kill(int(folder.name), signal.SIGKILL)


def _time_start(repository):
    return statistics.median(run(_BARE, repository.folder, repository.home).seconds for _ in range(_FEW_CALLS))


def _half(root):
    return [root / path for path in corpus.main_language(root)[::2]]


def _delete_half(root):
    for file in _half(root):
        file.unlink()


def _reformat_half(root):
    for file in _half(root):
        file.write_bytes(file.read_bytes().replace(b"    ", b"  "))


def _rename_half(root):
    for file in _half(root):
        file.rename(file.with_stem(f"{file.stem}_new"))
    # So that the switch back removes them.
    git(root, "add", "--all", "--force")


def _switch(commit, root):
    git(root, "switch", "-q", "--detach", commit)
    git(root, "restore", "--source=main", "--overlay", "--worktree", ".lore")


def _remove_line(note, root):
    lines = (root / note["path"]).read_bytes().split(b"\n")
    (root / note["path"]).write_bytes(b"\n".join(lines[: note["line"] - 1] + lines[note["line"] :]))


class _Hook:
    def __init__(self, command, root, home, session):
        self._command, self._root, self._home, self._session = command, root, home, session

    def call(self, tool, path, event="PreToolUse"):
        common = {"session_id": self._session, "transcript_path": "t.jsonl", "cwd": str(self._root)}
        given = {"command": "make"} if tool == "Bash" else {"file_path": str(self._root / path)}
        # A start after compaction keeps the session's watch on the code.
        others = {"source": "compact", "prompt": "Make the handler close its connection after a timeout."}
        payload = {"hook_event_name": event} | ({"tool_name": tool, "tool_input": given} if tool else others)
        return run(self._command, self._root, self._home, json.dumps(common | payload))

    def reads(self, paths, is_new=False):
        for path in paths:
            seconds, output = self.call("Read", path)
            if is_new:
                report.require("additionalContext" in output, f"{self._command[0]} told nothing of {path}")
            yield seconds

    def after_edit(self, repository, path):
        self.call("Edit", path)
        with repository.edited(path):
            return self.call("Edit", path, "PostToolUse").seconds
