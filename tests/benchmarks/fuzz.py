"""Coverage-guided fuzzing of what reads other people's bytes, with the properties that the seeded tests hold.

    pip install atheris
    python -m tests.benchmarks.fuzz notes -max_total_time=90

Further arguments are libFuzzer's. An input that fails is saved in the temporary folder; name its file to replay it.
"""

import contextlib
import sys
import tempfile
from pathlib import Path

import atheris

from lore_ls.text.place import Place

with atheris.instrument_imports(include=["lore_ls"]):
    from lore_ls.errors import LoreError
    from lore_ls.notes.model import Note
    from lore_ls.notes.reader import read_note
    from lore_ls.notes.writer import dump_note
    from lore_ls.sessions.transcripts.finding import identify
    from lore_ls.sessions.transcripts.reader import TranscriptReader
    from tests.notes import test_properties as note_properties
    from tests.search import test_query
    from tests.sessions import samples, test_scrub


def text_of(data):
    return data.decode(errors="replace")


def notes(data, _scratch):
    changes = {"snippet": text_of(data[-8:]) or None, "line": 3, "anchor": {"v": "1"}}
    note_properties.test_any_bytes_are_a_note_or_are_reported.hypothesis.inner_test(data, changes)
    title, body, snippet, *_ = text_of(data).split("\n\n") * 3
    with contextlib.suppress(LoreError):
        written = dump_note(Note(id="a", title=title.strip(), body=body.strip(), place=Place(snippet=snippet or None)))
        try:
            assert read_note(written, "a.md").place.snippet == (snippet or None)
        except LoreError as error:
            raise AssertionError("what was written cannot be read") from error


def transcripts(data, scratch):
    file = scratch / "transcript.jsonl"
    file.write_bytes(data)
    with contextlib.suppress(LoreError):
        for event in TranscriptReader(identify(file)):
            (event.text + event.tool).encode()


def scrubber(data, _scratch):
    text, token = text_of(data), test_scrub.TOKENS[len(data) % len(test_scrub.TOKENS)]
    test_scrub.test_scrubbing_again_changes_nothing.hypothesis.inner_test(text)
    test_scrub.test_no_surroundings_let_a_token_through.hypothesis.inner_test(text[:40], token, text[40:])


def query(data, _scratch):
    test_query.test_no_query_is_an_error.hypothesis.inner_test(text_of(data))


TARGETS = {
    "notes": (notes, [file.read_bytes() for file in Path(".lore/notes").glob("*.md")]),
    "transcripts": (
        transcripts,
        [samples.lines(samples.records(name, Path("/shop"), samples.WEBHOOKS)) for name in samples.AGENTS],
    ),
    "scrubber": (scrubber, [piece.encode() for piece in test_scrub.PIECES]),
    "query": (query, [" ".join(test_query.PIECES).encode(errors="replace"), b'(red OR "a b") AND blue* last week']),
}

if __name__ == "__main__":
    if sys.argv[1:2] == [] or sys.argv[1] not in TARGETS:
        sys.exit(f"{__doc__}\nThe targets are {', '.join(TARGETS)}.")
    check, seeds = TARGETS[sys.argv[1]]
    scratch = Path(tempfile.mkdtemp(prefix="lore-ls-fuzz-"))
    (scratch / "corpus").mkdir()
    for number, seed in enumerate(seeds):
        (scratch / "corpus" / str(number)).write_bytes(seed)
    options = [f"-artifact_prefix={scratch}/", "-timeout=5", *sys.argv[2:]]
    corpus = [str(scratch / "corpus")] if all(option.startswith("-") for option in options) else []
    atheris.Setup([sys.argv[0], *options, *corpus], lambda data: check(data, scratch))
    atheris.Fuzz()
