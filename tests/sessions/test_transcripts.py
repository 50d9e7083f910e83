"""The readers, on each agent's own format."""

import json
import tracemalloc
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lore_ls.sessions.transcripts import json_records
from lore_ls.sessions.transcripts.finding import identify
from lore_ls.sessions.transcripts.model import FileEdit
from lore_ls.sessions.transcripts.reader import TranscriptReader
from tests.sessions import samples
from tests.sessions.samples import AGENTS, SESSION, START, WEBHOOKS, agent, create, edit, mcp, shell, user, write

TOKEN = "gho_" + "q7Zk2Lm9Xw4Rt8Vb1Nc6Hy3Jd5Fg0PsAq7Zk"
each_agent = pytest.mark.parametrize("name", AGENTS)


def read(path):
    return list({event.ref: event for event in TranscriptReader(identify(path))}.values())


def said(events):
    return [(event.role, event.text) for event in events if event.kind == "message"]


def append(path, *found):
    with path.open("ab") as file:
        file.write(samples.lines(found))


@each_agent
def test_every_agent_gives_the_same_events(name, home, tmp_path):
    steps = [user("Fix it."), shell("ls", "a.py"), edit("a.py", "x = 1", "x = 2"), create("b.py", "y"), agent("Done.")]
    path = write(name, home, tmp_path, steps)
    transcript, events = identify(path), read(path)
    assert (transcript.agent, transcript.session_id, transcript.folder) == (name, SESSION, str(tmp_path))
    assert said(events) == [("user", "Fix it."), ("agent", "Done.")]
    calls = [event for event in events if event.kind == "tool_call"]
    assert calls[0].text == "ls"
    assert [one for call in calls for one in call.edits] == [
        FileEdit(str(tmp_path / "a.py"), "change", "x = 1", "x = 2"),
        FileEdit(str(tmp_path / "b.py"), "write", "", "y"),
    ]
    results = [(event.target, event.ok) for event in events if event.kind == "tool_result"]
    assert results == ([] if name == "cursor" else [(call.ref, True) for call in calls])
    assert START <= events[0].time <= START + timedelta(seconds=10)


@each_agent
def test_everything_readable_is_read(name, home, tmp_path):
    path = write(name, home, tmp_path, [user("One\u2028line."), agent("Two."), user("Three."), user("Cut short.")])
    rows = path.read_bytes().split(b"\n")
    last = next(index for index, row in enumerate(rows) if b"Cut short." in row)
    odd = [b'{"type": "from-the-future", "payload": 7}', b"not JSON \xff", b""]
    path.write_bytes(b"\n".join([*rows[:2], *odd, *rows[2:last], rows[last][:-9]]))
    reading = TranscriptReader(identify(path))
    assert list(dict.fromkeys(said(reading))) == [("user", "One\u2028line."), ("agent", "Two."), ("user", "Three.")]
    assert reading.unreadable == 1
    with path.open("ab") as file:
        file.write(rows[last][-9:] + b"\n")
    assert said(TranscriptReader(identify(path), reading.position)) == [("user", "Cut short.")]


def test_claudes_blocks_and_what_is_not_speech(home, tmp_path):
    path = write("claude-code", home, tmp_path, [user("Start.")])

    def message(content, **more):
        return {"type": "user", "message": {"role": "user", "content": content}, **more}

    blocks = [
        {"type": "text", "text": "In <private>my"},
        {"type": "image"},
        {"type": "text", "text": "x</private>blocks."},
    ]
    append(
        path,
        message(blocks),
        message("Caveat", isMeta=True),
        message("So far", isCompactSummary=True),
        message("<command-name>/clear</command-name>"),
        message("<local-command-stdout>\x1b[1mSet</local-command-stdout>"),
        message("<command-name>/review</command-name><command-args>src</command-args>"),
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Meanwhile."}},
    )
    assert [(event.tool, event.text) for event in read(path)] == [
        ("", "Start."),
        ("", "In blocks."),
        ("review", "src"),
        ("", "Meanwhile."),
    ]


def test_a_record_that_follows_a_dead_writers_half_line(home, tmp_path):
    path = write("claude-code", home, tmp_path, [user("First."), user("Lost."), user("Third.")])
    *start, lost, third = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join([*start, lost[:-20], third]))
    assert said(read(path)) == [("user", "First."), ("user", "Third.")]


@each_agent
def test_what_lore_ls_said_is_not_learned_again(name, home, tmp_path):
    hook = "<lore-hook>\nOURS\n<lore-notes>\n> OURS\n</lore-notes>\nOURS too\n</lore-hook>"
    steps = [
        samples.injected(hook),
        user(f"{hook}\nMine."),
        user(hook.replace("<", "&lt;").replace(">", "&gt;") + "\nMine too."),
        mcp("lore-ls", "lore_read", {"path": "OURS.py"}, "OURS"),
        mcp("lore", "get_recent_sessions", {}, "OURS"),
        shell("cd src && uvx lore-ls show k3f9", "OURS"),
        shell("cat .lore/notes/a.md", "OURS"),
        shell("make lore-ls", f"built\n\n{hook}"),
        agent("The <lore-hook> tag wraps notes."),
    ]
    events = read(write(name, home, tmp_path, steps))
    assert "OURS" not in repr(events).replace(str(tmp_path), "")
    assert [text for _, text in said(events)] == ["Mine.", "Mine too.", "The <lore-hook> tag wraps notes."]
    assert [event.text for event in events if event.kind == "tool_call"] == ["make lore-ls"]


@pytest.mark.parametrize("name", ["claude-code", "codex", "gemini", "copilot"])
@pytest.mark.parametrize("size", [2_000_000, 5_000_000])
def test_a_huge_result_is_trimmed_and_later_turns_stay(name, size, home, tmp_path):
    steps = [user("Build."), shell("make", "start\n" + 'a "line"\n' * (size // 9)), agent("Built.")]
    events = read(write(name, home, tmp_path, steps))
    [result] = [event.text for event in events if event.kind == "tool_result"]
    assert "start\n" in result and "[… trimmed …]" in result and len(result) <= 2000
    assert said(events)[-1] == ("agent", "Built.")


def test_no_cut_leaves_half_a_secret(home, tmp_path):
    edges = [1480, 16_000, 20_200, 64_000, 68_200, 131_072]
    steps = [shell(text, text) for edge in edges for text in ["." * (edge - 20) + f" {TOKEN} " + "." * 5000]]
    events = read(write("claude-code", home, tmp_path, steps))
    assert len(events) == 2 * len(edges) and TOKEN[:9] not in repr(events)


@pytest.mark.parametrize("is_one_document", [False, True])
def test_memory_grows_with_neither_the_file_nor_a_line(is_one_document, home, tmp_path, monkeypatch):
    monkeypatch.setattr(json_records, "_LINE_BYTES", 200_000)
    steps = [user("Go."), shell("cat log", "\n" * 6_000_000), agent("End.")]
    path = samples.write_old_gemini(home, tmp_path, steps) if is_one_document else write("codex", home, tmp_path, steps)
    tracemalloc.start()
    events = read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert said(events) == [("user", "Go."), ("agent", "End.")]
    assert peak < path.stat().st_size / 3


def test_a_patch_with_several_files_a_move_and_a_header(home, tmp_path):
    patch = (
        "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n@@ def charge(self):\n keep\n-old\n+new\n"
        "*** Delete File: c.py\n*** End Patch"
    )
    [call, _] = read(write("codex", home, tmp_path, [shell(f"apply_patch <<'EOF'\n{patch}\nEOF")]))
    a, b, c = (str(tmp_path / name) for name in ("a.py", "b.py", "c.py"))
    assert call.edits == (
        FileEdit(b, "change", "keep\nold", "keep\nnew", "def charge(self):", a),
        FileEdit(c, "delete"),
    )


def test_of_a_subagent_only_the_edits_count(home, tmp_path):
    path = write("claude-code", home, tmp_path, [user("Delegate.")])
    steps = [user("You are a subagent."), shell("ls"), edit("a.py", "1", "2"), agent("Report.")]
    other = path.with_suffix("") / "subagents" / "agent-a1.jsonl"
    other.parent.mkdir(parents=True)
    append(other, *samples.records("claude-code", tmp_path, steps, session="other"))
    assert [(event.kind, len(event.edits)) for event in read(path)] == [
        ("message", 0),
        ("tool_call", 1),
        ("tool_result", 0),
    ]


@settings(max_examples=40)
@given(name=st.sampled_from(AGENTS), cuts=st.lists(st.floats(0, 1), max_size=4))
def test_reading_in_any_parts_gives_the_same_events(name, cuts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts")
    path = write(name, folder, folder, [*WEBHOOKS[4:11], user("é"), user("é")])
    transcript, whole, data = identify(path), read(path), path.read_bytes()
    position, parts = None, {}
    for cut in [*sorted(cuts), 1]:
        path.write_bytes(data[: int(cut * len(data))])
        reading = TranscriptReader(transcript, position)
        parts |= {event.ref: event for event in reading}
        position = json.loads(json.dumps(reading.position))
    assert list(parts.values()) == whole


ODD = st.sampled_from([None, True, -1, 1e300, "", "\ud800", "\0", "user", [], [None], [[]], {}, {"type": []}])


def places(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value if isinstance(value, list) else []):
        yield value, key
        yield from places(inner)


@settings(max_examples=150)
@given(name=st.sampled_from(AGENTS), data=st.data())
def test_no_value_of_the_wrong_type_stops_a_reader(name, data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    steps = [user("Hi."), edit("a", "b", "c"), shell("ls"), samples.skill("s"), samples.title("T"), user("Last.")]
    path = write(name, folder, folder, steps)
    transcript, found = identify(path), samples.records(name, folder, steps)
    spots = list(places(found[: len(samples.records(name, folder, steps[:-1]))]))
    for index in data.draw(st.lists(st.integers(0, len(spots) - 1), min_size=1, max_size=12)):
        holder, key = spots[index]
        holder[key] = data.draw(ODD)
    path.write_text("".join(json.dumps(record) + "\n" for record in found))
    events = list(TranscriptReader(transcript))
    assert said(events)[-1] == ("user", "Last.")
    assert "".join(event.text + event.tool for event in events).encode()
