"""Conflicts as git itself leaves them."""

import pytest

from lore_ls.notes.conflicts import split_anchor_conflict
from lore_ls.notes.writer import rewrite_note

NAME = "retry.md"
BASE = b"""\
---
path: a.py
line: 3
snippet: x = 1
type: warning
id: 'a'
anchor:
  v: '1'
  blob: aaa
---

# Retry

```
<<<<<<< an example
=======
>>>>>>> in the body
```

The end.
"""
OURS = {"line": 4, "snippet": "x = 2", "verified": "2026-01-01 by a", "anchor": {"v": "1", "blob": "bbb"}}
THEIRS = {"line": 9, "snippet": "x = 3", "verified": "2026-01-02 by b", "anchor": {"v": "1", "blob": "ccc"}}


def merged(repo, ours, theirs, *options, base=BASE):
    for name, data in {"ours": ours, "base": base, "theirs": theirs}.items():
        repo.write(name, data)
    repo.git("merge-file", *options, "ours", "base", "theirs", check=False)
    data = (repo.root / "ours").read_bytes()
    assert b"<<<<<<< ours" in data
    return data


@pytest.mark.parametrize("options", [[], ["--diff3"], ["--marker-size=12"]])
@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_gives_both_sides_of_a_conflict_about_the_anchor(repo, options, ending):
    base = BASE.replace(b"\n", ending)
    sides = rewrite_note(base, NAME, OURS), rewrite_note(base, NAME, THEIRS)
    assert split_anchor_conflict(merged(repo, *sides, *options, base=base), NAME) == sides


def test_a_conflict_in_another_key_needs_a_person(repo):
    data = merged(repo, rewrite_note(BASE, NAME, OURS | {"type": "todo"}), rewrite_note(BASE, NAME, THEIRS))
    assert split_anchor_conflict(data, NAME) is None


def test_a_conflict_in_the_body_needs_a_person(repo):
    ours = rewrite_note(BASE, NAME, OURS).replace(b"The end", b"Ours")
    theirs = rewrite_note(BASE, NAME, THEIRS).replace(b"The end", b"Theirs")
    assert split_anchor_conflict(merged(repo, ours, theirs), NAME) is None


@pytest.mark.parametrize(
    "data",
    [BASE, b"# No keys", b"---\n<<<<<<< a\nline: 1\n---\n", b"---\n=======\n---\n", b"---\n<<<<<<< a\n", b"\0"],
)
def test_nothing_to_settle(data):
    assert split_anchor_conflict(data, NAME) is None
