"""Where annotations, SARIF results and Code Quality entries sit, and what they carry."""

import json
import re

import jsonschema
import pytest

from tests.cli.reference import PROJECT
from tests.cli.shop import note
from tests.scratch import missing

SCHEMA = PROJECT / ".ci/tools/sarif-2.1.0.json"
STEPS = "".join(f"    step_{number}(order)\n" for number in range(12))
FUNCTION = f"def NAME(order):\n{STEPS}    audit.record(order, 'NAME')\n    finish(order)\n    return order.total\n"
OTHER = "\n\ndef other(cart):\n    return [item.price for item in cart]\n"
HEAD = "import os\n\n\n"


@pytest.fixture
def change(repo):
    """A change with a finding of each kind. Returns each note's title, with the file and text of the line to mark."""
    names = ("edited", "shortened", "lost", "wrapped", "verified", "required", "forbidden", "reworded", "renamed")
    for name in names:
        repo.write(f"{name}.py", HEAD + FUNCTION.replace("NAME", name).replace("step", name) + OTHER)
    repo.write("conf.py", "NAME = 'shop'\n\nLIMIT = 5\n")
    repo.write("constant.py", "from conf import LIMIT\n\n\ndef constant(amount):\n    return amount > LIMIT\n")
    repo.write("deleted.py", "def deleted():\n    return unique_name_here\n")
    repo.commit()
    notes = {}
    for name in (*names, "constant", "deleted"):
        where = {"text": "audit.record"} if name == "wrapped" else {"symbol": name}
        notes[name] = note(repo, name, path=f"{name}.py", type="warning", body=f"Why {name}.\n100% sure.", **where)
    repo.replace(notes["required"].file, "status: open\n", "status: open\nrequire: [finish(order)]\n")
    repo.replace(notes["forbidden"].file, "status: open\n", "status: open\nforbid: [sleep(]\n")
    repo.commit()

    for name in "edited", "shortened", "wrapped", "verified", "required":
        repo.replace(f"{name}.py", "import os", "import sys")
    repo.replace("edited.py", "    edited_0(order)\n", "    # A remark.\n    edited_0(order)\n")
    repo.git("mv", "renamed.py", "newname.py")
    for name in "edited", "verified", "newname":
        repo.replace(f"{name}.py", "order.total", "order.sum")
    repo.replace("shortened.py", "    finish(order)\n", "")
    repo.replace("lost.py", FUNCTION.replace("NAME", "lost").replace("step", "lost") + "\n\n", "")
    repo.replace("wrapped.py", "    audit", "    if order.is_paid:\n        audit")
    repo.replace("required.py", "required_1(", "required_one(")
    repo.replace("required.py", "finish(order)", "stop(order)")
    repo.replace("forbidden.py", "    finish(order)\n", "    sleep(1)\n    finish(order)\n    sleep(1)\n")
    repo.replace("conf.py", "LIMIT = 5", "LIMIT = 6")
    repo.git("rm", "-q", "deleted.py")
    repo.run("verify", notes["verified"].id)
    repo.replace(notes["reworded"].file, "100% sure.", "100% sure. Or not.")
    return {
        ("edited", "changed"): ("edited.py", "return order.sum"),
        ("shortened", "changed"): ("shortened.py", "audit.record(order, 'shortened')"),
        ("lost", "lost"): ("lost.py", "def other(cart):"),
        ("wrapped", "changed"): ("wrapped.py", "audit.record(order, 'wrapped')"),
        ("verified", "changed"): ("verified.py", "return order.sum"),
        ("renamed", "changed"): ("newname.py", "return order.sum"),
        ("required", "broken"): ("required.py", "stop(order)"),
        ("forbidden", "broken"): ("forbidden.py", "sleep(1)"),
        ("constant", "changed"): ("conf.py", "LIMIT = 6"),
        ("reworded", "edited"): (notes["reworded"].file, "100% sure. Or not."),
        ("deleted", "lost"): (notes["deleted"].file, "---"),
    }


def run(repo, format):
    done = repo.run("check", "--since", "main", "--format", format)
    assert (done.returncode, done.stderr) == (1, "")
    return done.stdout if format == "github" else json.loads(done.stdout)


def test_each_format_marks_the_edited_line_and_carries_the_text(repo, change):
    pattern = r"::(?:error|notice) file=([^,]+)(?:,line=(\d+))?(?:,endLine=\d+)?,title=lore-ls (\w+)::((\w+): .+)"
    annotations = [re.fullmatch(pattern, line).groups() for line in run(repo, "github").splitlines()]
    places = [(path, int(line or 1)) for path, line, *_ in annotations]
    marked = {
        (title, rule): (path, repo.read(path).split("\n")[line - 1].strip())
        for (path, line), (*_, rule, _, title) in zip(places, annotations, strict=True)
    }
    assert {key: marked.get(key) for key in change} == change
    assert all(f"%0A%0AWhy {title}.%0A100%25 sure." in message for *_, message, title in annotations)
    assert annotations[-1][-1] == "forbidden", "a rule's second match comes after every other finding"

    issues = run(repo, "gitlab")
    assert sorted((one["location"]["path"], one["location"]["lines"]["begin"]) for one in issues) == sorted(places)
    assert {one["severity"] for one in issues} == {"major", "info"}
    assert all("100% sure." in one["description"] and one["check_name"] for one in issues)

    results = run(repo, "sarif")["runs"][0]["results"]
    locations = [one["locations"][0]["physicalLocation"] for one in results]
    assert sorted((one["artifactLocation"]["uri"], one["region"]["startLine"]) for one in locations) == sorted(places)
    fingerprints = [one["partialFingerprints"]["primaryLocationLineHash"] for one in results]
    assert fingerprints == [one["fingerprint"] for one in issues] and len(set(fingerprints)) == len(results)

    for file in repo.root.glob("*.py"):
        file.write_text("# Two more\n# lines.\n" + file.read_text())
    assert [one["fingerprint"] for one in run(repo, "gitlab")] == fingerprints


def test_sarif_is_valid_and_has_what_code_scanning_requires(repo, change):
    if not SCHEMA.exists():
        missing("the schema from .ci/sarif")
    repo.write(".lore/notes/bad.md", "---\npath: [a, b]\n---\n")
    log = run(repo, "sarif")
    jsonschema.validate(log, json.loads(SCHEMA.read_bytes()))
    [one] = log["runs"]
    rules = one["tool"]["driver"]["rules"]
    assert all(
        0 < len(rule[key]["text"]) <= 1024 for rule in rules for key in ("shortDescription", "fullDescription", "help")
    )
    assert {result["ruleId"] for result in one["results"]} == {"lost", "changed", "broken", "edited", "invalid"}
    for result in one["results"]:
        region = result["locations"][0]["physicalLocation"]["region"]
        assert rules[result["ruleIndex"]]["id"] == result["ruleId"]
        assert region["startLine"] == region["endLine"] and region["startColumn"] < region["endColumn"]
