"""The GitHub Action's steps, run as a runner runs them, on shallow checkouts of a local bare repository."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from tests.cli.reference import PROJECT
from tests.cli.shop import CODE, PAY, change_charge, note
from tests.extras import HAS_RULES
from tests.scratch import Repo, program
from tests.systems.needs import require

ACTION = yaml.safe_load((PROJECT / "action.yml").read_text())
INSTALL, CHECK = ACTION["runs"]["steps"]
NO_COMMIT = "0" * 40
WORKFLOW = """\
on: [pull_request, push, merge_group]
permissions:
  contents: read
jobs:
  notes:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: ./lore-ls
        id: lore
        with: {since: none, paths: src, strict: "true", working-directory: ., extras: rules}
      - run: cat "$REPORT"
        env:
          REPORT: ${{ steps.lore.outputs.report }}
"""


def run_step(step, workspace, temp, env, event=(), inputs=()):
    context = {f"inputs.{name}": one["default"] for name, one in ACTION["inputs"].items()}
    context |= {f"inputs.{name}": value for name, value in dict(inputs).items()}
    context |= {f"github.event.{name}": value for name, value in dict(event).items()}

    def expand(text):
        return re.sub(r"\$\{\{ (.+?) \}\}", lambda found: context.get(found[1], ""), text)

    summary, output = temp / "summary", temp / "output"
    summary.write_text(""), output.write_text("")
    runner = {
        "RUNNER_TEMP": temp,
        "GITHUB_ACTION_PATH": PROJECT,
        "GITHUB_STEP_SUMMARY": summary,
        "GITHUB_OUTPUT": output,
    }
    done = subprocess.run(
        [step["shell"], "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
        cwd=workspace / expand(step.get("working-directory", ".")),
        env=env | runner | {name: expand(value) for name, value in step["env"].items()},
        capture_output=True,
        text=True,
        check=False,
    )
    outputs = dict(line.split("=", 1) for line in output.read_text().splitlines())
    failing = re.findall(r"^::error file=[^:]*::(\w+):", done.stdout, re.MULTILINE)
    log = done.stdout + done.stderr
    return SimpleNamespace(code=done.returncode, log=log, summary=summary.read_text(), failing=failing, **outputs)


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    """A runner's temporary folder and variables, after the first step. pip finds the dependencies already there."""
    require("posix", "the steps are run with bash and a PATH of Unix folders")
    temp, workspace = tmp_path_factory.mktemp("runner"), tmp_path_factory.mktemp("workspace")
    (workspace / "venv.py").write_text("raise SystemExit('the change ran')")
    env = {
        "PATH": os.pathsep.join([str(Path(sys.base_prefix, "bin")), os.defpath]),
        "PYTHONPATH": str(Path(yaml.__file__).parent.parent),
    }
    pip = {"HOME": str(temp), "PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0"}
    done = run_step(INSTALL, workspace, temp, env | pip, inputs={} if HAS_RULES else {"extras": ""})
    assert done.code == 0, done.log
    return temp, env


class Host:
    """A bare repository whose `main` has two warnings, one already in trouble, and a branch that disturbs the other."""

    def __init__(self, repo, runner):
        self.repo, self.runner, self.bare, self.jobs = repo, runner, repo.root.parent / "origin.git", 0
        repo.write(PAY, CODE)
        note(repo, "Retry", "charge", type="warning", body="The gateway drops calls.")
        note(repo, "Refund", "refund", type="warning")
        self.first = repo.commit()
        repo.git("switch", "-qc", "work")
        repo.commit("one")
        change_charge(repo)
        self.guilty = repo.commit("two")
        self.last = repo.commit("three")
        repo.git("switch", "-q", "main")
        repo.replace(PAY, "entry.total", "entry.sum")
        self.main = repo.commit()
        repo.git("init", "-q", "--bare", str(self.bare))
        repo.git("push", "-q", str(self.bare), "main", "work")

    def push_merge(self, ref):
        self.repo.git("switch", "-q", "--detach", "main")
        self.repo.git("merge", "-q", "--no-edit", "work")
        self.repo.git("push", "-q", str(self.bare), f"HEAD:{ref}")

    def check_out(self, ref):
        """As actions/checkout does by default."""
        self.jobs += 1
        job = Repo.create(self.repo.root.parent / f"job {self.jobs}")
        job.git("remote", "add", "origin", self.bare.as_uri())
        local = ref.replace("refs/heads/", "refs/remotes/origin/").replace("refs/pull/", "refs/remotes/pull/")
        job.git("fetch", "-q", "--no-tags", "--depth=1", "origin", f"+{ref}:{local}")
        job.git("checkout", "-q", "--force", local)
        return job

    def run(self, name, ref, event=(), base="", job=None, **inputs):
        temp, env = self.runner
        env = os.environ | env | {"GITHUB_EVENT_NAME": name, "GITHUB_REF": ref, "GITHUB_BASE_REF": base}
        event = {"repository.default_branch": "main", **dict(event)}
        return run_step(CHECK, (job or self.check_out(ref)).root, temp, env, event, inputs)


@pytest.fixture
def host(repo, runner):
    return Host(repo, runner)


def test_a_pull_request_gets_annotations_and_a_summary(host):
    host.push_merge("refs/pull/1/merge")
    job = host.check_out("refs/pull/1/merge")
    done = host.run("pull_request", "refs/pull/1/merge", base="main", job=job)
    assert (done.code, done.failing) == (1, ["Retry"]), done.log
    assert f"::error file={PAY},line=2," in done.log and "The gateway drops calls." in done.log
    assert "+    for attempt in range(5):" in done.summary and "Refund" not in done.summary
    assert Path(done.report).read_text() == done.summary
    assert job.git("status", "--porcelain") == ""


def test_a_merge_group_is_compared_with_its_base(host):
    host.push_merge(ref := "refs/heads/gh-readonly-queue/main/pr-1")
    assert host.run("merge_group", ref, {"merge_group.base_sha": host.main}).failing == ["Retry"]


def test_a_push_is_blamed_only_for_its_own_commits(host):
    done = host.run("push", "refs/heads/work", {"before": host.guilty})
    assert (done.code, done.summary.splitlines()[0]) == (0, "## lore-ls: no problems"), done.log
    assert host.run("push", "refs/heads/work", {"before": NO_COMMIT}).failing == ["Retry"]

    host.repo.git("rebase", "-q", "main", "work")
    host.repo.git("push", "-qf", str(host.bare), "work")
    assert host.run("push", "refs/heads/work", {"before": host.last}).failing == ["Retry"]


def test_a_forced_push_to_the_default_branch(host):
    host.repo.git("commit", "-q", "--amend", "-m", "reworded")
    host.repo.git("push", "-qf", str(host.bare), "main")
    for before, is_compared in (host.main, True), ("1" * 40, False):
        done = host.run("push", "refs/heads/main", {"before": before})
        assert (done.failing, "the changes since" in done.summary) == (["Refund"], is_compared), done.log


def test_inputs_stay_data(host):
    job = host.check_out("refs/heads/work")
    paths = "$(touch ran); `touch ran`\r\n\n  --strict\nsrc/*.py\n"
    done = host.run("workflow_dispatch", "refs/heads/work", job=job, since="main", paths=paths, strict="true")
    assert done.failing == ["Retry"] and "--strict does not exist" in done.log
    done = host.run("schedule", "refs/heads/work", job=job, since="$(touch ran)")
    assert (done.code, done.summary) == (1, "") and "no revision '$(touch ran)'" in done.log
    assert not (job.root / "ran").exists()
    assert not any("${{" in step["run"] for step in ACTION["runs"]["steps"])


def test_the_input_docs_checks_the_instruction_files_too(host):
    assert "0 instruction files" in host.run("schedule", "refs/heads/main", docs="true").summary
    assert "docs must be true or false" in host.run("schedule", "refs/heads/main", docs="yes").log


def test_what_cannot_be_checked_fails_with_the_fix(host):
    assert "true or false" in host.run("push", "refs/heads/main", strict="yes").log
    done = host.run("pull_request_target", "refs/heads/main", base="main")
    assert done.code == 1 and "Run this on pull_request" in done.log
    job = host.check_out("refs/heads/work")
    shutil.rmtree(host.bare)
    done = host.run("push", "refs/heads/work", {"before": host.guilty}, job=job)
    assert done.code == 1 and "fetch-depth: 0" in done.log


def test_the_action_and_our_own_and_the_documented_workflows_pass_actionlint(repo):
    pages = [page.read_text(encoding="utf-8") for page in (PROJECT / "README.md", *PROJECT.glob("docs/**/*.md"))]
    blocks = [block for page in pages for block in re.findall(r"(?ms)^```yaml\n(.*?)^```", page)]
    documented = [block for block in blocks if re.search(r"(?m)^jobs:", block)]
    own = [file.read_text(encoding="utf-8") for file in PROJECT.glob(".github/workflows/*.yml")]
    assert documented and own
    repo.write("lore-ls/action.yml", (PROJECT / "action.yml").read_text())
    for number, workflow in enumerate([WORKFLOW, *documented, *own]):
        # As a local action, its metadata and the inputs that a workflow gives it are checked too.
        repo.write(f".github/workflows/{number}.yml", re.sub(r"uses: \S+/lore-ls@\S+", "uses: ./lore-ls", workflow))
    done = subprocess.run([program("actionlint")], cwd=repo.root, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (0, "")


def test_our_workflow_tests_the_oldest_and_the_newest_python_that_we_claim():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    claimed = re.findall(r"Python :: (3\.\d+)", " ".join(project["classifiers"]))
    workflow = yaml.safe_load((PROJECT / ".github/workflows/tests.yml").read_text(encoding="utf-8"))
    assert workflow["jobs"]["tests"]["strategy"]["matrix"]["python"] == [claimed[0], claimed[-1]]
    assert project["requires-python"] == f">={claimed[0]}"
