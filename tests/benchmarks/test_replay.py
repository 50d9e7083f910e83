"""The replay benchmark counts rightly on a history whose alarms are known."""

import tomllib
from pathlib import Path

import pytest

from tests.benchmarks import replay

PAY = "def charge(amount, key):\n    return send(amount, idempotency_key=key)\n"


@pytest.fixture
def labels(repo):
    repo.write("pay.py", PAY)
    start = repo.commit()
    repo.replace("pay.py", "send(amount", "send(round(amount)")
    rounded = repo.commit()[: replay.COMMIT_DIGITS]
    repo.replace("pay.py", "idempotency_key=", "once=")
    end = repo.commit()
    renamed = {"point": "The key has another name", "edit": {"require": ["once=key"]}}
    return {
        "start": start,
        "end": end,
        "notes": {
            "send-key": {"places": ["pay.py#charge"], "text": "Send the key", "require": ["idempotency_key=key"]},
            "no-print": {"places": ["*.py"], "text": "Do not print. Use the log.", "forbid": ["print("]},
        },
        "verdicts": {"send-key": {rounded: {"noise": "Rounding"}, end[: replay.COMMIT_DIGITS]: renamed}},
        "planted": [
            {"note": "send-key", "path": "pay.py", "old": ", once=key", "new": ""},
            {"note": "no-print", "path": "new.py", "new": "print(card)\n"},
        ],
    }


@pytest.mark.parametrize(("with_rules", "noise", "caught"), [(False, 1, 1), (True, 0, 2)])
def test_counts_alarms_by_their_verdicts(repo, labels, with_rules, noise, caught):
    counts = replay.replay(repo.root, labels, with_rules)
    assert (counts["commits"], counts["alarms"], counts["alarms on the point"]) == (2, 1 + noise, 1)
    assert (counts["alarms that are noise"], counts["planted, caught"]) == (noise, caught)
    assert not (repo.root / ".lore").exists()


def test_a_plain_search_finds_the_commit_that_removed_required_code(repo, labels):
    [found] = replay.search_diffs(repo.root, labels)
    assert found.startswith(f"{labels['end'][: replay.COMMIT_DIGITS]} send-key: require")


@pytest.mark.parametrize("project", ["flask", "chi"])
def test_each_label_is_about_a_note_and_has_one_verdict(project):
    labels = tomllib.loads((Path(__file__).parent / "labels" / f"replay-{project}.toml").read_text(encoding="utf-8"))
    assert {*labels["verdicts"], *(one["note"] for one in labels["planted"])} <= labels["notes"].keys()
    assert all(("point" in one) != ("noise" in one) for note in labels["verdicts"].values() for one in note.values())
