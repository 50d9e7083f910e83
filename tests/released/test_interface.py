"""Whatever a program could use in a release still works: its interface.json is a subset of today's interface."""

import json
import shutil

import click
import pytest

from tests.released.interface import DECLARATIONS, commands, lsp_replies, signature
from tests.released.scenario import command_shapes, shape
from tests.released.stored import FOLDER
from tests.scratch import program

RELEASES = {file.parent.name: json.loads(file.read_bytes()) for file in sorted(FOLDER.glob("*/interface.json"))}

# Unlike any other fact, a limit on callers may go away, and may not appear.
LIMITS = ("required", "choices", "minimum", "maximum")


def declaration_breaks(then, today, path):
    """Yields each way in which what is declared today refuses, or misreads, a caller of what was declared then."""
    if isinstance(then, dict) and isinstance(today, dict):
        for key, old in then.items():
            if key in today:
                yield from declaration_breaks(old, today[key], (*path, key))
            elif not is_limit(key, old):
                yield at(*path, key, "is gone")
        for key, new in today.items():
            # What a new field holds binds only the callers who give that field.
            is_old_ground = key not in then and ("." not in key or key.rpartition(".")[0] in then)
            if is_old_ground and (is_limit(key, new) or (isinstance(new, dict) and new.get("required") is True)):
                yield at(*path, key, "is a new demand on callers")
    elif isinstance(then, list) and isinstance(today, list):
        yield from (at(*path, f"has lost {one!r}") for one in then if one not in today)
    elif then != today and not (today < then if path[-1] == "minimum" else path[-1] == "maximum" and today > then):
        yield at(*path, f"was {then!r} and is {today!r}")


def is_limit(key, value):
    """An argument may itself be named `required`, and is then a dict."""
    return key in LIMITS and not isinstance(value, dict)


def shape_breaks(then, today, path):
    """Yields each key that is gone from a JSON shape and each type that has changed. Null goes with any type."""
    if isinstance(then, dict) and isinstance(today, dict):
        for key, old in then.items():
            yield from shape_breaks(old, today[key], (*path, key)) if key in today else [at(*path, key, "is gone")]
    elif isinstance(then, list) and isinstance(today, list):
        if then:
            yield from shape_breaks(then[0], today[0], (*path, "[]")) if today else [at(*path, "is now empty")]
    elif then != today and "null" not in (then, today):
        old, new = ({dict: "object", list: "array"}.get(type(one), one) for one in (then, today))
        yield at(*path, f"was {old} and is {new}")


def at(*parts):
    *path, problem = parts
    return f"{' > '.join(path)} {problem}"


def check(section, today, breaks, without=()):
    assert "0.1.0" in RELEASES
    found = []
    for release, interface in RELEASES.items():
        then = {key: value for key, value in interface[section].items() if key not in without}
        found += breaks(then, today, (release, section))
    assert not found, "\n".join(["Programs rely on the released interface, which must be restored:", *found])


@pytest.mark.parametrize("section", DECLARATIONS)
def test_what_a_release_declared_still_holds(section):
    check(section, DECLARATIONS[section](), declaration_breaks)


def test_each_commands_json_keeps_its_shape():
    today, not_run = command_shapes(), set() if shutil.which("gh") else {"import-prs"}
    check("command_output", today, shape_breaks, without=not_run)
    with_json = {name.removeprefix("lore-ls ") for name, flags in commands().items() if "--json" in flags}
    assert with_json - set(today) == not_run, "add a step for each of these commands to scenario.py"
    program("gh")


def test_each_lsp_reply_keeps_its_shape():
    today = lsp_replies()
    check("lsp_replies", today, shape_breaks)
    assert set(DECLARATIONS["lsp_commands"]()) == set(today), "add a step for each new command to scenario.py"


def described(**changes):
    """A group with one command, whose parameters are replaced, added or, by None, removed."""
    parameters = {
        "id": click.Argument(["id"]),
        "path": click.Argument(["path"], required=False),
        "yes": click.Option(["-y", "--yes"], is_flag=True),
        "kind": click.Option(["--kind"], type=click.Choice(["note", "claim"])),
        "tag": click.Option(["--tag"], multiple=True),
        "limit": click.Option(["--limit"], type=click.IntRange(1), default=10),
    }
    move = click.Command("move", params=list(filter(None, (parameters | changes).values())))
    return commands(click.Group(commands=[move]))


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"tag": None}, ["--tag is gone"]),
        ({"yes": click.Option(["--yes"], is_flag=True)}, ["-y is gone"]),
        ({"kind": click.Option(["--kind"], type=click.Choice(["note"]))}, ["--kind > choices has lost 'claim'"]),
        ({"yes": click.Option(["-y", "--yes"])}, [f"{y} > type was 'flag' and is 'text'" for y in ("-y", "--yes")]),
        ({"tag": click.Option(["--tag"])}, ["--tag > repeats is gone"]),
        ({"tag": click.Option(["--tag"], multiple=True, nargs=2)}, ["--tag > type was 'text' and is 'text text'"]),
        (
            {"id": None, "last": click.Argument(["id"])},
            ["ID > position was 0 and is 1", "PATH > position was 1 and is 0"],
        ),
        ({"path": click.Argument(["path"])}, ["PATH > required is a new demand on callers"]),
        ({"why": click.Option(["--why"], required=True)}, ["--why is a new demand on callers"]),
        (
            {"tag": click.Option(["--tag"], multiple=True, type=click.Choice(["a"]))},
            ["--tag > choices is a new demand on callers"],
        ),
        (
            {"limit": click.Option(["--limit"], type=click.IntRange(2), default=5)},
            ["--limit > minimum was 1 and is 2", "--limit > default was 10 and is 5"],
        ),
    ],
)
def test_a_break_in_a_command_is_reported_with_its_path(changes, expected):
    found = declaration_breaks(described(), described(**changes), ())
    assert list(found) == [f"lore-ls move > {one}" for one in expected]


def test_only_a_field_that_was_released_may_not_gain_a_required_part():
    today = {"claim": {}, "claim.scope": {"required": True}, "places": {}, "places.path": {"required": True}}
    assert list(declaration_breaks({"claim": {}}, today, ())) == ["claim.scope is a new demand on callers"]


def test_additions_to_the_commands_are_no_breaks():
    today = described(
        id=click.Argument(["id"], required=False),
        kind=click.Option(["-k", "--kind"], type=click.Choice(["session", "claim", "note"]), multiple=True),
        limit=click.Option(["--limit"], type=click.IntRange(0), default=10),
        rest=click.Argument(["rest"], nargs=-1),
        why=click.Option(["--why"]),
    )
    today |= commands(click.Command("new", params=[click.Argument(["id"])]), ("lore-ls", "new"))
    assert list(declaration_breaks(described(), today, ())) == []


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        (lambda self, path, body="", line=None, *, symbol=None: None, []),
        (lambda self, path, *, body="", line=None: None, ["write > body > position is gone"]),
        (lambda self, path, /, body="", *, line=None: None, ["write > path > keyword is gone"]),
        (lambda self, path, body="", *, line=1: None, ["write > line > default was 'None' and is '1'"]),
        (lambda self, path, body="", *, line=None, actor: None, ["write > actor is a new demand on callers"]),
    ],
)
def test_a_signature_may_only_widen(method, expected):
    then = signature(lambda self, path, body="", *, line=None: None)
    assert list(declaration_breaks(then, signature(method), ("write",))) == expected


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ({"line": None, "symbol": "charge", "rivals": [{"id": "b", "new": 1}], "cues": ["a"], "new": 1}, []),
        (
            {"line": 1, "rivals": [{}], "cues": []},
            ["list > [] > symbol is gone", "list > [] > rivals > [] > id is gone"],
        ),
        ({"line": "1", "symbol": None, "rivals": None, "cues": []}, ["list > [] > line was integer and is string"]),
        ({"line": 1, "symbol": None, "rivals": {}, "cues": []}, ["list > [] > rivals was array and is object"]),
        ({"line": 1, "symbol": None, "rivals": [], "cues": []}, ["list > [] > rivals is now empty"]),
    ],
)
def test_json_may_only_gain_keys(record, expected):
    then = shape([{"line": None, "symbol": None, "rivals": [], "cues": []}, {"line": 1, "rivals": [{"id": "a"}]}])
    assert list(shape_breaks(then, shape([record]), ("list",))) == expected


def test_a_failure_names_the_release_and_asks_for_the_interface_back():
    today = commands()
    del today["lore-ls check"]["--strict"]
    with pytest.raises(
        AssertionError, match=r"must be restored:\s+0\.1\.0 > commands > lore-ls check > --strict is gone"
    ):
        check("commands", today, declaration_breaks)
