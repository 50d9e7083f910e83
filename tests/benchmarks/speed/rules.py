"""Fifty `forbid` rules over 3,000 real files, against one parse of them and against the same notes without rules."""

import argparse
import json
import resource
import subprocess
import tempfile
import time
from pathlib import Path

from lore_ls.syntax.source import Source
from tests.benchmarks.releases import release
from tests.benchmarks.speed import report
from tests.benchmarks.speed.processes import LanguageServer, environment, git
from tests.scratch import LORE_LS

_FILES, _RUNS, _KEYS = 3000, 5, 20
_SUFFIXES = (".py", ".js", ".ts", ".go", ".rs", ".java", ".html")
# Some match nowhere and some a few hundred times, and most have words that are common.
_CODE = """
    eval( | exec( | time.sleep( | except Exception | except: | os.system( | shell=True | pickle.loads( | yaml.load(
    breakpoint() | pdb.set_trace( | datetime.utcnow( | datetime.now() | == None | != None | == True | import *
    verify=False | hashlib.md5( | random.random( | tempfile.mktemp( | sys.exit( | os.getcwd() | print( | globals()
    .extra( | mark_safe( | .raw( | assertEquals( | __import__( | os.environ[ | raise Exception( | type(self) ==
    console.log( | document.write( | .innerHTML = | debugger | setTimeout( | len(self) == 0 | sys.path.insert(
"""
_REGEXES = (
    *(r"/TODO|FIXME/", r"/http:..localhost:\d+/", r"/(?i)password\s*=\s*.\w{12}/", r"/sleep\(\d{2,}/", r"/\bXXX\b/"),
    *(r"/^<{7} /", r"/AKIA[0-9A-Z]{16}/", r"/SELECT \* FROM/", r"/\.only\(.\w+__/", r"/# ?type: ?ignore$/"),
)
RULES = [*(one.strip() for line in _CODE.strip().splitlines() for one in line.split("|")), *_REGEXES]


def measure(_=None, source=None):
    files = _read_folder(source) if source else release("django", "new")
    ranked = sorted((path for path in files if path.endswith(_SUFFIXES)), key=lambda path: path.endswith(".html"))
    files = {path: files[path] for path in ranked[:_FILES]}
    edited = min(
        (path for path in files if not path.endswith(".html")), key=lambda path: abs(len(files[path]) - 40_000)
    )
    with tempfile.TemporaryDirectory() as folder:
        ruled, plain = (_Project(Path(folder, name), files, name == "ruled") for name in ("ruled", "plain"))
        start = time.process_time()
        trees = sum(Source(path, (ruled.root / path).read_text(errors="replace")).tree is not None for path in files)
        parse = time.process_time() - start
        cold, found = ruled.run("check", "--json")
        plain.run("check")
        found = [one["rule"] for one in json.loads(found)]
        report.require(set(found) == {"broken"}, f"check found {set(found)}")
        print(
            f"{len(RULES)} rules on {len(files):,} files, {trees:,} with a grammar: {len(found):,} matches. CPU time."
        )
        report.within("rules: cold check", cold, "one parse", parse, 3)
        for title, trial in {
            "warm check": lambda one: one.run("check", "--json")[0],
            "check --since, one file edited": lambda one: one.after_edit(edited, one.run, "check", "--since", "HEAD"),
            "hook, nothing changed": lambda one: one.hook(edited)[0],
            "hook, one file edited": lambda one: one.after_edit(edited, one.hook, edited),
        }.items():
            times = report.medians(ruled=map(trial, [ruled] * _RUNS), plain=map(trial, [plain] * _RUNS))
            report.within(f"rules: {title}", times["ruled"], "without rules", times["plain"])
        title = f"rules: keystroke in {len(files[edited].splitlines()):,} lines"
        report.within(title, ruled.type_in(edited), "without rules", plain.type_in(edited))


class _Project:
    def __init__(self, folder, files, has_rules):
        self.root, self.home = folder / "repo", folder / "home"
        self._has_rules = has_rules
        keys = [f"forbid: {json.dumps([rule])}\n" * has_rules for rule in RULES]
        notes = {
            f".lore/notes/{number}.md": f"---\ntype: warning\npath: .\n{key}---\n# Avoid\n"
            for number, key in enumerate(keys)
        }
        for path, data in (files | {path: text.encode() for path, text in notes.items()}).items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(data)
        for command in (["init", "-q"], ["add", "-Af"], ["commit", "-qm", "Start"]):
            git(self.root, *command)

    def run(self, *arguments, stdin=""):
        """The CPU seconds of the command and of its children, and its output."""
        # A hook's whole work is measured here.
        variables = environment(self.home) | {"LORE_HOOK_DEADLINE": "600000"}
        options = {"cwd": self.root, "env": variables, "input": stdin, "text": True}
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = subprocess.run([LORE_LS, *arguments], capture_output=True, check=False, **options)
        report.require(done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stderr)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, done.stdout

    def hook(self, path):
        call = {
            "hook_event_name": "PostToolUse",
            "tool_name": "Edit",
            "tool_input": {"file_path": str(self.root / path)},
        }
        payload = {"session_id": "benchmark", "cwd": str(self.root), **call}
        return self.run("hook", "--agent", "claude-code", stdin=json.dumps(payload))

    def after_edit(self, path, command, *arguments):
        with (self.root / path).open("a") as file:
            file.write("\neval(text)\n")
        seconds, output = command(*arguments)
        report.require(not self._has_rules or "forbidden" in output, f"the new match was not reported: {output}")
        return seconds

    def type_in(self, path):
        with LanguageServer([LORE_LS, "serve"], self.root, self.home, pulls=True) as server:
            server.open(path)
            server.request("textDocument/diagnostic", server.document(path))
            server.wait_until_idle()
            before = server.cpu_seconds()
            for version in range(1, _KEYS + 1):
                server.replace(path, version, (0, 0), (0, 0), "\n")
                server.request("textDocument/diagnostic", server.document(path))
            return (server.cpu_seconds() - before) / _KEYS


def _read_folder(folder):
    listed = subprocess.check_output(["git", "ls-files", "-z"], cwd=folder, text=True).split("\0")
    return {path: (folder / path).read_bytes() for path in listed if (folder / path).is_file()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "source", nargs="?", type=Path, help="A git checkout to copy the files from. By default Django."
    )
    measure(source=parser.parse_args().source)
