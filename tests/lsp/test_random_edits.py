"""The notes of a file under random edits: reusing earlier work must not change what the editor is told."""

import random
from contextlib import closing

import pytest
from lsprotocol import types
from rapidfuzz.distance import Postfix, Prefix

from lore_ls.actor import PERSON
from lore_ls.index import verdicts
from lore_ls.lsp import edits
from lore_ls.lsp.tracker import Tracker
from lore_ls.render.hover import Card, format_hover
from lore_ls.syntax import parser, source
from lore_ls.syntax.pieces import Piece, Pieces
from lore_ls.workspace.workspace import Workspace
from tests.lsp.editor import note
from tests.scratch import dedent
from tests.syntax.editing import versions
from tests.workspace.project import add_note, strip_anchor

CODE = dedent('''
    """Taking payments,
    and giving them back."""
    # The gateway drops one
    # request in a hundred.
    import gateway

    first = 1; second = 2


    @audited
    def charge(amount):
        """Safe to call twice."""
        for attempt in range(3):
            receipt = gateway.send(amount, attempt)
        return receipt


    class Ledger:
        limit = 100

        def refund(self, receipt):
            gateway.cancel(receipt.number)
            return None
    ''')
NOTED = ("giving", "drops", "first =", "def charge", "Safe", "gateway.send", "class", "limit", "cancel", None)
RANGES = (("# The gateway", "import"), ("@audited", "return receipt"), ("for att", "send"), ("limit", "return None"))


def change(old, new):
    """The smallest range of `old` to replace, and its new text."""
    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    ends = (types.Position(old.count("\n", 0, at), at - old.rfind("\n", 0, at) - 1) for at in (head, len(old) - tail))
    return types.Range(*ends), new[head : len(new) - tail]


def told(file, texts):
    """After each edit, the notes with their places, freshness and diffs, and their hovers."""
    with closing(Workspace.open(file.parent, PERSON)) as workspace:
        tracker = Tracker(workspace, file, lines := edits.split(CODE))
        tracker.view()
        for text in texts:
            lines, edit = edits.apply(lines, *change("".join(lines), text), "utf-32")
            tracker.edit(lines, edit)
            yield [(one, format_hover([Card(one.record, "", diff=one.diff)], True)) for one in tracker.view().details]


@pytest.mark.parametrize("seed", range(3))
def test_notes_are_as_if_each_text_were_read_afresh(repo, monkeypatch, seed):
    file, chance = repo.write("pay.py", CODE), random.Random(seed)
    notes = [add_note(repo, "pay.py", text) for text in NOTED]
    strip_anchor(repo, notes[5])
    for first, last in RANGES:
        note(repo, "pay.py", first, last=last)
    repo.commit()
    texts = [text for _ in range(8) for text in (*versions(CODE, chance, 4), CODE)]
    quickly = list(told(file, texts))

    monkeypatch.setattr(source, "parse_as", lambda language, data, _: parser.parse_as(language, data))
    monkeypatch.setattr(verdicts, "_make_key", lambda *_: object())
    monkeypatch.setattr(Pieces, "at", lambda self, _: Piece(self._whole, 0))
    for text, quick, slow in zip(texts, quickly, told(file, texts), strict=True):
        assert quick == slow, text
    assert {"fresh", "changed"} <= {detail.record.freshness for details in quickly for detail, _ in details}


@pytest.mark.parametrize("seed", range(5))
def test_a_range_holds_exactly_its_own_lines(repo, seed):
    """Lines are added, changed and deleted, and some of that is undone. Each line knows whether it is in the range."""
    chance, rows = random.Random(seed), [(f"step_{number}({number})\n", 4 <= number < 10) for number in range(14)]
    lines, noted = edits.split("".join(text for text, _ in rows)), [text for text, is_in in rows if is_in]
    file = repo.write("steps.py", "".join(lines))
    note(repo, "steps.py", "step_4", last="step_9")
    with closing(Workspace.open(file.parent, PERSON)) as workspace:
        tracker = Tracker(workspace, file, lines)
        tracker.view()

        def splice(start, stop, new):
            nonlocal lines
            span = types.Range(types.Position(start, 0), types.Position(stop, 0))
            lines, edit = edits.apply(lines, span, "".join(text for text, _ in new), "utf-32")
            tracker.edit(lines, edit)
            rows[start:stop] = new
            inside = [number for number, (_, is_in) in enumerate(rows, 1) if is_in]
            [record] = (detail.record for detail in tracker.view().details)
            assert (record.line, record.end_line) == (inside[0], inside[-1]), rows
            assert (record.freshness == "fresh") == ([text for text, is_in in rows if is_in] == noted), rows

        for number in range(14, 54):
            at, text = chance.randrange(1, len(rows)), f"step_{number}({number})\n"
            count, new = chance.choice(
                [(0, [(text, rows[at - 1][1] and rows[at][1])]), (1, [(text, rows[at][1])]), (1, []), (2, [])]
            )
            old = rows[at : at + count]
            if sum(is_in for _, is_in in rows[:at] + rows[at + count :]) > 1:
                splice(at, at + len(old), new)
                if chance.random() < 0.5:
                    splice(at, at + len(new), old)
