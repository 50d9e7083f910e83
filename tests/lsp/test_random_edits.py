"""The notes of a file under random edits: reusing earlier work must not change what the editor is told."""

import random
from contextlib import closing

import pytest
from lsprotocol import types
from rapidfuzz.distance import Postfix, Prefix

from lore_ls.actor import PERSON
from lore_ls.lsp import edits
from lore_ls.lsp.tracker import Tracker
from lore_ls.render.hover import Card, format_hover
from lore_ls.syntax import parser, source
from lore_ls.syntax.pieces import Piece, Pieces
from lore_ls.workspace.workspace import Workspace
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
    repo.commit()
    texts = [text for _ in range(8) for text in (*versions(CODE, chance, 4), CODE)]
    quickly = list(told(file, texts))

    monkeypatch.setattr(source, "parse", lambda grammar, data, _: parser.parse(grammar, data))
    monkeypatch.setattr(Pieces, "at", lambda self, _: Piece(self._whole, 0))
    for text, quick, slow in zip(texts, quickly, told(file, texts), strict=True):
        assert quick == slow, text
    assert {"fresh", "changed"} <= {detail.record.freshness for details in quickly for detail, _ in details}
