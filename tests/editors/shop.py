"""The repository that every editor opens, and the environment in which it finds this lore-ls."""

import os
from pathlib import Path

from tests.lsp.editor import PAY, note
from tests.scratch import LORE_LS

EDITORS = Path(__file__).parents[2] / "editors"


def stock(repo):
    """`pay.py`, with a warning on line 5."""
    repo.write("pay.py", PAY)
    note(repo, "pay.py", "for attempt", title="Keep the retries", body="The gateway drops requests.")
    repo.commit()


def check_the_day(repo):
    """What `neovim_day.lua` and `emacs_day.el` both leave behind."""
    notes = {one["title"]: one for one in repo.json("list")}
    assert set(notes) == {"Keep the retries", "In step", "Do not use `gateway.cancel`", "Rates are yearly"}
    step = notes["In step"]
    assert [(one["path"], one["line"], one["end_line"]) for one in step["places"]] == [
        ("pay.py", 13, 14),
        ("tax.py", 2, None),
    ]
    assert (step["type"], step["scope"], step["body"].split()) == ("todo", "team", ["One.", "Two.", "Three."])
    assert notes["Keep the retries"]["verified_reason"] == "Five now"
    assert (notes["Rates are yearly"]["body"], notes["Rates are yearly"]["status"]) == ("Rates are yearly.", "resolved")
    assert len(list(repo.root.glob(".lore/[nl]*/*.md"))) == len(notes)


def environment(**more):
    return os.environ | {"PATH": os.pathsep.join([os.path.dirname(LORE_LS), os.environ["PATH"]])} | more
