"""The notices of `check --since` about what a change did to the notes that guard code."""

import json

from lore_ls import Lore
from tests.cli.shop import CODE, PAY, change_charge, note

AGENT = {"CLAUDECODE": "1"}
LONG = "The gateway drops calls now and then. " * 8
TYPE = "type: ai-instruction\n"
# A name; the text to replace in the note's file, and with what; then each notice's rule, fields and some of its words.
BY_HAND = [
    ("title", "# title", "# other", [("edited", "title", "Its title was “title”, and is “other”.")]),
    ("body", "Always.", "Never.", [("edited", "body", "then. Always.”, and is “…")]),
    ("wrapped", "then. Always.", "then.\nAlways.", []),
    ("author", "author: tester", "author: other", []),
    ("warning", "ai-instruction", "warning", [("edited", "type", "was “ai-instruction”, and is “warning”")]),
    ("retyped", "ai-instruction", "todo", [("lost", "type", "was removed: it was made a todo.")]),
    ("advisory", TYPE, TYPE + "advisory: true\n", [("edited", "advisory", "was “false”, and is “true”")]),
    ("rule", TYPE, TYPE + "forbid: [sleep(]\n", [("edited", "forbid", "forbids was nothing, and is “sleep(”")]),
    ("blinded", " code=t", " code=z", [("edited", "anchor", "and is “one that does not”")]),
    ("id", "id: ", "id: X", [("edited", "id", "and is “X")]),
    ("claim", TYPE, "type: warning\ncategory: fact\nkind: claim\n", [("edited", "type kind", "and is “claim”")]),
    (
        "several",
        "status: open\n",
        "status: resolved\nadvisory: true\nrequire: [send(]\n",
        [("lost", "status", "it was resolved"), ("edited", "require advisory", "and is “send(”")],
    ),
]


def notices(repo, *args, **options):
    """Each note's notices about itself, by its title."""
    found = {}
    for one in json.loads(repo.run("check", "--since", "main", "--json", *args, **options).stdout):
        if one["edits"]:
            assert one["level"] == "notice"
            fields = " ".join(edit["field"] for edit in one["edits"])
            found.setdefault(one["message"].split(":")[0], []).append((one["rule"], fields, one["message"]))
    return found


def expect(found, expected):
    assert {name: [one[:2] for one in some] for name, some in found.items()} == {
        name: [one[:2] for one in some] for name, some in expected.items() if some
    }
    for name, some in expected.items():
        for (*_, words), (*_, message) in zip(some, found.get(name, []), strict=True):
            assert words in message


def add_keys(repo, written, keys):
    repo.replace(written.file, "status: open\n", f"status: open\n{keys}\n")


def test_edits_to_a_notes_file(shop):
    names = [case[0] for case in BY_HAND] + ["renamed", "renamed with a new id", "draft", "prefix"]
    notes = {name: note(shop, name, "charge", type="ai-instruction", body=LONG + "Always.") for name in names}
    notes |= {name: note(shop, name, "charge") for name in ("plain", "promoted", "ruled", "unruled")}
    for name in "ruled", "unruled":
        add_keys(shop, notes[name], "forbid: [exit(]")
    shop.commit()
    for name, old, new, _ in BY_HAND:
        shop.replace(notes[name].file, old, new)
    shop.git("mv", notes["renamed"].file, ".lore/notes/a.md")
    shop.git("mv", notes["renamed with a new id"].file, ".lore/notes/b.md")
    shop.replace(".lore/notes/b.md", "id: ", "id: Y")
    shop.write(notes["draft"].file, shop.read(notes["draft"].file).partition("# draft")[0] + "# \n")
    shop.git("rm", "-q", notes["prefix"].file)
    shop.write(".lore/notes/longer.md", f"---\nid: {notes['prefix'].id}0\npath: {PAY}\ntype: warning\n---\n# Longer\n")
    shop.replace(notes["plain"].file, "Because.", "Since.")
    shop.replace(notes["promoted"].file, "type: note", "type: warning")
    shop.replace(notes["ruled"].file, "Because.", "Since.")
    shop.replace(notes["unruled"].file, "forbid: [exit(]\n", "")

    expected = {name: found for name, _, _, found in BY_HAND} | {
        "renamed with a new id": [("edited", "id", "and is “Y")],
        "draft": [("lost", "status", "is a draft")],
        "prefix": [("lost", "status", "was removed.")],
        "promoted": [("edited", "type", "was “note”")],
        "ruled": [("edited", "body", "Its text was “Because.”, and is “Since.”.")],
        "unruled": [("edited", "forbid", "was “exit(”, and is nothing")],
    }
    expect(notices(shop), expected)
    done = shop.run("check", "--since", "main")
    assert done.returncode == 0 and "Never." in done.stdout and "    - The gateway" in done.stdout


def test_places(shop):
    shop.write("lib/a.py", "def area(width):\n    return width * width\n")
    shop.write("lib/b.py", "b = 1\n")
    loop = {"text": "for attempt", "type": "warning"}
    notes = {name: note(shop, name, **loop) for name in ("whole file", "other code", "gained")}
    notes["caught up"] = note(shop, "caught up", "area", path="lib/a.py", type="warning")
    notes["excluded"] = note(shop, "excluded", path="lib", type="warning")
    with Lore(shop.root) as lore:
        notes["dropped"] = lore.write(PAY, "dropped", also=["lib/b.py"], type="warning", scope="team")
    shop.commit()
    change_charge(shop)
    shop.git("mv", "lib/a.py", "lib/shapes.py")
    shop.run("reanchor", "--write")
    assert "shapes.py" in shop.read(notes["caught up"].file)
    shop.run("reattach", notes["whole file"].id, PAY)
    shop.run("reattach", notes["other code"].id, f"{PAY}#refund")
    add_keys(shop, notes["gained"], "also: [lib/b.py]")
    add_keys(shop, notes["excluded"], "exclude: [b.py]")
    shop.replace(notes["dropped"].file, "also:", "unused:")

    old = f"It was moved from {PAY}:2 (charge, `for attempt in range(3):`) to"
    expected = {
        "whole file": [("edited", "places", f"{old} the whole of {PAY}.")],
        "other code": [("edited", "places", f"{old} {PAY}:8 (refund")],
        "gained": [("edited", "places", "It also covers the whole of lib/b.py.")],
        "dropped": [("edited", "places", "It no longer covers the whole of lib/b.py.")],
        "excluded": [("edited", "exclude", "was nothing, and is “lib/b.py”")],
    }
    expect(notices(shop), expected)
    assert set(notices(shop, "lib/b.py")) == {"gained", "dropped", "excluded"}


def test_a_verification_shows_who_and_why_also_twice_in_a_day(shop):
    shop.write(PAY, "TRIES = 3\n" + CODE.replace("range(3)", "range(TRIES)"))
    reasoned, twice = (note(shop, name, "charge", type="warning") for name in ("reasoned", "twice"))
    shop.run("verify", twice.id)
    shop.commit()
    shop.replace(PAY, "TRIES = 3", "TRIES = 4")
    shop.run("verify", twice.id)
    shop.run("verify", reasoned.id, "--reason", "Four is enough", env=AGENT)
    expected = {
        "reasoned": [("changed", "verified verified_reason", "by claude-code (agent)). The reason: “Four is enough”")],
        "twice": [("changed", "verified", "by tester).")],
    }
    expect(notices(shop), expected)


def test_an_edit_says_whether_an_agent_signed_it(shop):
    written = note(shop, "Retry", "charge", type="ai-instruction")
    shop.commit()
    shop.run("edit", written.id, "--body", "Do not retry.", env=AGENT)
    expect(notices(shop), {"Retry": [("edited", "body", "was edited by an agent (")]})
    shop.commit()
    shop.run("edit", written.id, "--body", "Retry twice.")
    expect(notices(shop), {"Retry": [("edited", "body", "was edited. Its text was “Do not retry.”")]})
