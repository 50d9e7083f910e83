"""Gathers what an agent should know unasked: at its start, on its prompt, on its files and on a failed command.

Sessions, search and references are slow to import, and the hook on each file needs none, so they are imported late.
"""

import os
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

from lore_ls import settings
from lore_ls.anchor.model import Placed
from lore_ls.errors import LoreError
from lore_ls.index.catalogue import NoteEntry
from lore_ls.index.placements import attach_placements, notes_applying_to, one_per_note, refresh
from lore_ls.index.snapshot import Snapshot
from lore_ls.workspace.reads import count_inside, list_invalid_files, make_record, make_records, read
from lore_ls.workspace.records import Briefing, FileContext, Hits, Record, Topic, interleave
from lore_ls.workspace.standing import boost_by_standing
from lore_ls.workspace.workspace import Workspace, operation

# More than a few notes on a prompt or a failure read as noise, however well they match.
_ON_A_PROMPT = _ON_A_FAILURE = 3
_ON_A_TOPIC = 3
_MAX_TOPICS = 10


@operation
def build(snap: Snapshot, folder: Path | None = None, topics: Sequence[str] = (), agent: str | None = None) -> Briefing:
    """Builds the briefing for an agent's start. `agent` adds its stored topics or, if it has none, its name as one."""
    names = list(dict.fromkeys(filter(None, map(str.strip, topics))))
    if len(names) > _MAX_TOPICS:
        raise LoreError(f"there are {len(names)} topics; give at most {_MAX_TOPICS}, or search for the others")
    agent = agent and agent.strip()
    recalled = None
    if os.path.exists(settings.sessions_file()):
        from lore_ls.workspace.sessions import recall

        recalled = recall(snap, names, agent, _ON_A_TOPIC)
    on_topics = dict.fromkeys(names, Hits((), 0)) | dict(recalled.topics if recalled else {})
    if agent and not (recalled and recalled.agent):
        on_topics.setdefault(agent, Hits((), 0))
    general = _make_open_records(snap, notes_applying_to(snap, [snap.roots.locate(folder or snap.roots.root)]))
    changed_or_moved = make_records(snap, snap.catalogue.changed_or_moved_entries())
    return Briefing(
        general=tuple(general),
        topics=tuple(_search_topic(snap, name, sessions) for name, sessions in on_topics.items()),
        notes=snap.catalogue.count_open(),
        alarms=sum(one.alarm is not None for one in changed_or_moved),
        invalid=len(snap.catalogue.load_errors()),
        recall=recalled,
        tokens=settings.get(settings.BRIEFING_TOKENS, snap.roots.root, snap.roots.top),
    )


def gather_file_context(
    workspace: Workspace, file: Path, symbol: str | None = None, line: int | None = None
) -> FileContext:
    """Gathers all that an agent should know of a file or folder, which need not exist, from one snapshot."""
    from lore_ls.workspace.details import find_call_sites
    from lore_ls.workspace.past_work import find_past_work

    is_folder, is_file = os.path.isdir(file), os.path.isfile(file)
    path = workspace.roots.display_path(workspace.roots.locate(file), is_folder)
    if (symbol or line) and not is_file:
        raise LoreError(f"{path} is not a file, so it has no lines or symbols; correct the path or leave them out")
    with workspace.shared_snapshot():
        return FileContext(
            path=path,
            kind="file" if is_file else "folder" if is_folder else None,
            records=read(workspace, file, symbol, line),
            call_sites=find_call_sites(workspace, file, only_binding=True) if is_file else [],
            invalid=list_invalid_files(workspace),
            past_work=find_past_work(workspace, file, symbol, line),
            inside=count_inside(workspace, file) if is_folder else 0,
        )


@operation
def find_for_files(snap: Snapshot, files: Sequence[Path]) -> list[Record]:
    """Returns the open notes that apply to any of the files, which need not exist."""
    return _make_open_records(snap, notes_applying_to(snap, list(map(snap.roots.locate, files))))


@operation
def find_for_prompt(snap: Snapshot, prompt: str) -> list[Record]:
    """Returns the few open notes that the prompt is plainly about, best first."""
    from lore_ls.index.prompts import find_strong_matches

    refresh(snap)
    return _make_open_records(snap, attach_placements(snap, find_strong_matches(snap.catalogue, prompt)))[:_ON_A_PROMPT]


@operation
def find_for_failure(snap: Snapshot, output: str) -> list[Record]:
    """Returns the few open notes that quote an error in a failed command's output, best first."""
    from lore_ls.index.quoted_errors import find_quoting

    refresh(snap)
    return _make_open_records(snap, attach_placements(snap, find_quoting(snap.catalogue, output)))[:_ON_A_FAILURE]


def _search_topic(snap: Snapshot, name: str, sessions: Hits) -> Topic:
    from lore_ls.index.corpus import build_note_corpus
    from lore_ls.search.query import parse
    from lore_ls.search.ranking import rank

    corpus = boost_by_standing(snap, build_note_corpus(snap.catalogue))
    ranking = rank([corpus], parse(name), _ON_A_TOPIC, date.today())
    entries = [entry for match in ranking.matches for entry in snap.catalogue.entries_by_number(match.number)]
    notes = make_records(snap, entries)
    return Topic(name, interleave(notes, sessions.records), ranking.totals[corpus] + sessions.total)


def _make_open_records(snap: Snapshot, found: Iterable[tuple[NoteEntry, Placed]]) -> list[Record]:
    records = (make_record(snap, entry, placed) for entry, placed in one_per_note(found) if entry.note.status == "open")
    return [one for one in records if one.status == "open"]
