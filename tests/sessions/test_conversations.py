"""Conversations that branch inside a transcript, or go on in another."""

import json
from datetime import timedelta

import pytest

from lore_ls.sessions import capture as capturing
from lore_ls.sessions import links, reads
from lore_ls.sessions.events import list_events
from lore_ls.sessions.store import Store
from lore_ls.sessions.transcripts import finding
from tests.sessions.samples import SESSION, START, agent, lines, user, write

CARDS, REDIS, POSTGRES = "Never log card numbers.", "Always use Redis for the queue.", "Always keep jobs in Postgres."
PLAN = '# Cap the retries\n\nThe gateway bans a "noisy" client, so stop after three tries and tell the merchant.'


def record(id, parent, text="", type=None, **fields):
    """A record of Claude Code's. The first letter of its id says whether it is the user's, the agent's or a hook's."""
    type = type or {"u": "user", "a": "assistant", "h": "system"}[id[0]]
    message = {"role": type, "content": text or "Fine."}
    return {"uuid": id, "parentUuid": parent, "type": type, "message": message, **fields}


def call(id, parent, name="Read", **arguments):
    return record(id, parent, [{"type": "tool_use", "id": id, "name": name, "input": arguments}])


def result(id, parent):
    return record(id, parent, [{"type": "tool_result", "tool_use_id": parent, "content": "Read."}])


def capture(repo, records, id=SESSION, hours=0):
    times = (START + timedelta(hours=hours, minutes=index) for index in range(len(records)))
    stamped = [
        {"timestamp": time.isoformat(), "sessionId": id, **one} for one, time in zip(records, times, strict=True)
    ]
    return capture_file(repo, repo.write(f"{id}.jsonl", lines(stamped)))


def capture_file(repo, file):
    return capturing.capture(repo.root, finding.identify(file)).session


TWO_TURNS = [
    record("u1", None, CARDS),
    record("a1", "u1"),
    record("h1", "a1"),
    record("u2", "h1", REDIS),
    record("a2", "u2"),
]
COMPACTED = [
    record("h2", None, subtype="compact_boundary", logicalParentUuid="a2"),
    record("u8", "h2", "So far.", isCompactSummary=True),
]
COMMAND = "<command-name>/model</command-name>"
ALL, REWOUND = (CARDS, REDIS, POSTGRES), (CARDS, POSTGRES)


@pytest.mark.parametrize(
    ("between", "parent", "decisions"),
    [
        ([], "a2", ALL),
        ([], "h1", REWOUND),
        ([], "a1", REWOUND),
        ([], None, (POSTGRES,)),
        ([], "unknown", ALL),
        ([record("u3", "h1", COMMAND), record("h3", "u3")], "h3", REWOUND),
        ([record("u3", "h1", "Always sign the webhooks."), record("a3", "u3")], "h1", REWOUND),
        ([record("u3", None, COMMAND.replace("model", "clear"))], "u3", ALL),
        ([call("a3", "a2"), call("a4", "a3"), result("u4", "a4"), result("u3", "a3")], "u4", ALL),
        ([record("u3", "h1", "Look.", isSidechain=True), record("u4", None, "See.", isSidechain=True)], "a2", ALL),
        ([record("u3", "a2", COMMAND), record("a3", "a2")], "a3", ALL),
        (COMPACTED, "u8", ALL),
        (COMPACTED, "h1", REWOUND),
        (TWO_TURNS, "a2", ALL),
    ],
)
@pytest.mark.parametrize("in_parts", [False, True])
def test_only_a_branch_that_the_user_left_drops_out(between, parent, decisions, in_parts, repo):
    records = [*TWO_TURNS, *between, record("u9", parent, POSTGRES), record("a9", "u9")]
    for end in range(len(TWO_TURNS), len(records)) if in_parts else ():
        capture(repo, records[:end])
    assert capture(repo, records).decisions == decisions


def test_a_rewind_that_is_found_late_takes_back_only_its_branch(repo, monkeypatch):
    records = [*TWO_TURNS, record("u9", "h1", POSTGRES), record("a9", "u9")]
    assert capture(repo, [one | {"parentUuid": None} for one in records]).decisions == ALL
    before = list_events(Store(), SESSION)
    monkeypatch.setattr(capturing, "_BATCH_EVENTS", 1)
    assert capture(repo, records).decisions == REWOUND
    after = list_events(Store(), SESSION)
    late = after.pop(4)
    assert (after, late.kind, late.back_to) == (before, "rewind", 3)


@pytest.mark.parametrize("name", ["copilot", "cursor"])
@pytest.mark.parametrize("seen_cut", [False, True])
def test_turns_that_an_undo_cuts_from_the_file_drop_out(name, seen_cut, home, repo):
    first = [user(CARDS), agent("Fine.")]
    file = write(name, home, repo.root, first)
    kept = file.read_bytes()
    other = write(name, home / "other", repo.root, [*first, user(POSTGRES), agent("Good.")], session="other")
    added = other.read_bytes().splitlines(keepends=True)[len(kept.splitlines()) :]
    capture_file(repo, write(name, home, repo.root, [*first, user(REDIS), agent("Fine.")]))
    if seen_cut:
        file.write_bytes(kept)
        assert capture_file(repo, file).decisions == (CARDS, REDIS)
    file.write_bytes(kept + b"".join(added))
    assert capture_file(repo, file).decisions == REWOUND


def continued():
    found = {link for id in ("first", "second") for link in reads.get(Store(), id).links}
    return [(link.from_id, link.type, link.to_id) for link in found]


FIRST = [*(one | {"slug": "calm-blue-otter"} for one in TWO_TURNS), call("a3", "a2", "ExitPlanMode", plan=PLAN)]
NEXT = [record("u9", None, POSTGRES), record("a9", "u9")]
POINTER = "If you need specific details, read the full transcript at: /home/me/.claude/projects/shop/first.jsonl"


@pytest.mark.parametrize(
    ("second", "is_linked"),
    [
        ([*TWO_TURNS, record("u9", "a2", POSTGRES)], True),
        ([*TWO_TURNS[3:], record("u9", "a2", POSTGRES)], True),
        ([record("u9", "a3", POSTGRES)], True),
        ([one | {"forkedFrom": {"sessionId": "first"}} for one in NEXT], True),
        ([one | {"slug": "calm-blue-otter"} for one in NEXT], True),
        ([record("u8", None, f"So far. {POINTER}", isCompactSummary=True), record("u9", "u8", POSTGRES)], True),
        ([record("h8", None, subtype="compact_boundary", logicalParentUuid="a3"), record("u9", "h8", POSTGRES)], True),
        ([record("u9", None, f"Implement the following plan:\n\n{PLAN}")], True),
        ([record("u9", None, f"Implement the following plan:\n\n# Edited since\n\n{POINTER}")], True),
        ([record("u7", None, CARDS), record("a7", "u7")], False),
        ([record("u9", None, f"Implement the following plan:\n\n{PLAN.replace('three', 'five')}")], False),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_the_parts_of_a_conversation_are_linked(second, is_linked, order, repo):
    for part in [(FIRST, "first", 0), (second, "second", 1)][::order]:
        capture(repo, *part)
    assert continued() == [("second", "continues", "first")] * is_linked


def test_a_fork_of_codex_is_linked_until_the_user_unlinks_it(home, repo):
    def fork(steps):
        file = write("codex", home, repo.root, steps, "second", start=START + timedelta(hours=1))
        meta, *rest = map(json.loads, file.read_bytes().splitlines())
        meta["payload"]["forked_from_id"] = "first"
        file.write_bytes(lines([meta, *rest]))
        capture_file(repo, file)

    capture_file(repo, write("codex", home, repo.root, [user(CARDS)], "first"))
    fork([user(CARDS), user(REDIS)])
    assert continued() == [("second", "continues", "first")]
    links.unlink(Store(), "first", "second")
    fork([user(CARDS), user(REDIS), user(POSTGRES)])
    assert continued() == []
