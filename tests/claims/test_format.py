"""A claim's file."""

from dataclasses import replace

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from lore_ls.errors import LoreError
from lore_ls.notes.claim import Citation, Claim, Correction, Provenance, join_statement, split_statement
from lore_ls.notes.model import InvalidNoteError, Note, note_from_json, note_to_json
from lore_ls.notes.reader import read_note
from lore_ls.notes.writer import dump_note
from lore_ls.workspace import claims, edits
from tests.claims.ledger import SAID, claim, now, stocked, within

STORED = """\
---
path: '.'
type: note
status: open
id: 'k3f9q2'
kind: claim
category: decision
adoption: not_adopted
action: Use the unique key.
cues:
  - redis key
accepted: '2026-03-02 by tester'
conflicts:
  - aaaa
supersedes:
  - bbbb
corrections:
  - text: Only for charges.
    by: tester
citations:
  - quote: The gateway drops one request in ten.
    source: session
    origin: s1
    ref: 'e4'
    actor: user
    date: '2026-03-01'
provenance:
  via: compile
  model: tiny
---

# Not adopted: Keep keys in Redis.

It loses them.
"""
texts = st.text(st.characters(codec="utf-8"), min_size=1, max_size=30).filter(str.strip)


def read(keys):
    return read_note(f"---\n{keys}\n---\n# Title\n".encode(), "a.md")


def test_the_stored_form():
    whole = Claim(
        "decision",
        "not_adopted",
        "Use the unique key.",
        ("redis key",),
        "2026-03-02 by tester",
        ("aaaa",),
        ("bbbb",),
        (Correction("Only for charges.", "tester"),),
        (SAID,),
        Provenance("compile", "tiny"),
    )
    note = Note("k3f9q2", *split_statement("Keep keys in Redis. It loses them.", "not_adopted"), claim=whole)
    assert dump_note(note).decode() == STORED
    assert read_note(STORED.encode(), "a.md") == note == note_from_json(note_to_json(note))


@settings(max_examples=100)
@given(texts, texts, texts)
def test_any_text_reads_back_here_and_in_a_yaml_parser(quote, action, cue):
    note = Note("a", "Title", "", claim=Claim(action=action, cues=(cue,), citations=(Citation(quote),)))
    data = dump_note(note)
    assert read_note(data, "a.md") == note
    keys = yaml.safe_load(data.decode().split("\n---\n")[0])
    assert (keys["citations"][0]["quote"], keys["action"], keys["cues"]) == (quote, action, [cue])


@pytest.mark.parametrize(
    ("statement", "title"),
    [
        ("Retry thrice. Then give up.", "Retry thrice."),
        ("Use a queue, e.g. Redis. It is there.", "Use a queue, e.g. Redis."),
        ("Call pay.Charge() first", "Call pay.Charge() first"),
    ],
)
def test_the_title_is_the_first_sentence(statement, title):
    assert split_statement(statement, "current")[0] == title
    assert join_statement(*split_statement(statement, "not_adopted")) == statement


def test_another_tools_keys_make_no_claim():
    assert read("category: decision\nadoption: maybe\ncitations: 3").claim is None


def test_a_claim_is_never_an_instruction(repo):
    assert read("kind: claim\ntype: ai-instruction").type == "note"
    made = claim(stocked(repo), "Retry thrice.")
    with pytest.raises(LoreError, match="cannot be an ai-instruction"):
        within(repo, edits.update, made.id, edits.Changes(type="ai-instruction"))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("adoption: declined", "must be current or not_adopted"),
        ("citations:\n  - association: none", "without 'quote:'"),
        ("citations:\n  - quote: x\n    association: [none]", "must be text"),
    ],
)
def test_what_would_change_a_claims_meaning_makes_it_invalid(keys, cause):
    with pytest.raises(InvalidNoteError, match=cause):
        read(f"kind: claim\n{keys}")


def test_amending_keeps_unknown_keys_and_adds_nothing_twice(repo):
    made = claim(stocked(repo), "Retry thrice.")
    repo.replace(made.file, "    actor: user\n", "    actor: user\n    mood: calm\n")
    repo.replace(made.file, "kind: claim\n", "kind: claim\nticket: PAY-1\n")
    before = repo.read(made.file)
    within(repo, claims.amend, made.id, citations=[replace(SAID, ref="e9")])
    assert repo.read(made.file) == before
    within(repo, claims.amend, made.id, citations=[replace(SAID, origin="s2")], cues=["flaky"])
    assert set(before.split("\n")) < set(repo.read(made.file).split("\n"))
    assert [one.origin for one in now(repo, made).claim.citations] == ["s1", "s2"]
