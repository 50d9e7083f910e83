"""Tells which agent wrote a file, and finds a repository's transcripts."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from lore_ls import settings
from lore_ls.disk.real_names import spell_path
from lore_ls.errors import LoreError
from lore_ls.sessions.transcripts.cleanup import clean
from lore_ls.sessions.transcripts.entries import Fact, RawRecord
from lore_ls.sessions.transcripts.formats import TRANSCRIPT_FORMATS, TranscriptFormat
from lore_ls.sessions.transcripts.json_records import ReadOffset, open_bytes, read_records, read_small_text
from lore_ls.sessions.transcripts.model import Transcript

# How far into a file to look for its format and its folder. Bookkeeping records can come first.
_HEAD_RECORDS = 200
# Every agent puts at least this many characters of a session's id in its transcript's path.
_ID_IN_PATH = 8
# The types of record that Claude Code writes without a session's id.
_BOOKKEEPING = ("summary", "file-history-snapshot")
_SQLITE_MAGIC = b"SQLite format 3\0"


class NoConversation(LoreError):
    """The file is no transcript, or nothing has been said in it yet."""


class EmptyTranscript(NoConversation):
    """The file holds nothing, or only what an agent writes before the first message."""


def identify(path: Path, checkouts: Sequence[Path] = ()) -> Transcript:
    """Identifies a transcript by its first records. `checkouts` help where an agent only hints at its folder."""
    path = locate_file(path.absolute())
    with open_bytes(path) as stream:
        found = (
            name
            for record in _first_records(read_records(stream))
            for name in TRANSCRIPT_FORMATS
            if TRANSCRIPT_FORMATS[name].is_own_record(record)
        )
        name = next(found, None)
    if name is None and _is_empty(path):
        raise EmptyTranscript(f"nothing has been said in {path} yet; capture it when its session has begun")
    if name is None:
        raise NoConversation(
            f"{path} holds no known conversation; name a transcript of {', '.join(TRANSCRIPT_FORMATS)}"
        )
    return _make_transcript(name, path, _read_opening_facts(TRANSCRIPT_FORMATS[name], path, checkouts))


def identify_all(path: Path, checkouts: Sequence[Path]) -> list[Transcript]:
    """Identifies a file's one session, or those of these checkouts in a database."""
    with open_bytes(locate_file(path.absolute())) as stream:
        is_database = stream.read(len(_SQLITE_MAGIC)) == _SQLITE_MAGIC
    if not is_database:
        return [identify(path, checkouts)]
    roots = _spell_out(checkouts)
    found: dict[Transcript, float] = {}
    for format in TRANSCRIPT_FORMATS.values():
        found |= _find_stored(format, path.absolute(), roots, "")
    if not found:
        raise NoConversation(f"{path} holds no session of this repository; run this in the one that they were held in")
    return sorted(found, key=found.__getitem__)


def find(
    checkouts: Sequence[Path], session_id: str = "", unreadable: dict[Path, LoreError] | None = None
) -> list[Transcript]:
    """Finds the sessions that started in these checkouts or their subfolders, the least recently written first.

    A repository inside a checkout is another project. A database that cannot be read is put in `unreadable`.
    """
    roots = _spell_out(checkouts)
    found: dict[Transcript, float] = {}
    for name, format in TRANSCRIPT_FORMATS.items():
        for path in _list_candidates(format, roots):
            try:
                found |= _find_stored(format, path, roots, session_id)
            except LoreError as error:
                if unreadable is None:
                    raise
                unreadable[path] = error
            if format.database or session_id[:_ID_IN_PATH] not in str(path):
                continue
            with suppress(LoreError, OSError, ValueError):
                facts = _read_opening_facts(format, path, roots)
                if "subagent" not in facts and _is_in_checkout(facts["cwd"], roots):
                    found[_make_transcript(name, path, facts)] = path.stat().st_mtime
    wanted = (one for one in found if session_id in ("", one.session_id))
    return sorted(wanted, key=lambda one: (found[one], one.path))


def locate_file(path: Path) -> Path:
    """Returns the file, or its compressed or decompressed form if only that exists by now."""
    other = path.with_suffix("") if path.suffix == ".zst" else Path(f"{path}.zst")
    return other if not os.path.exists(path) and os.path.exists(other) else path


def find_homeless(checkouts: Sequence[Path]) -> list[Transcript]:
    """Finds the sessions, of any project, whose folder is gone and lay outside these checkouts."""
    roots, found = _spell_out(checkouts), []
    for name, format in TRANSCRIPT_FORMATS.items():
        for path in _list_candidates(format, [Path(os.sep)]):
            with suppress(LoreError, OSError, ValueError):
                if format.database:
                    stored = format.database.list_sessions(path, "")
                    found += [Transcript(name, one.id, path, clean(one.folder, 1000)) for one in stored]
                elif "subagent" not in (facts := _read_opening_facts(format, path, ())):
                    found.append(_make_transcript(name, path, facts))
    gone = (one for one in found if os.path.isabs(one.folder) and not os.path.exists(one.folder))
    return [one for one in gone if not _is_in_checkout(one.folder, roots)]


def _list_candidates(format: TranscriptFormat, checkouts: Sequence[Path]) -> Iterator[Path]:
    configured = settings.get(settings.TRANSCRIPT_FOLDERS[format.agent])
    for folder in format.folders() if configured is None else configured:
        yield from format.find_candidates(folder, checkouts)


def _is_empty(path: Path) -> bool:
    with open_bytes(path) as stream:
        records = [one for one in islice(read_records(stream), _HEAD_RECORDS) if not isinstance(one, ReadOffset)]
        if records:
            return all(one and "type" in one and ("sessionId" in one or one["type"] in _BOOKKEEPING) for one in records)
    return not read_small_text(path).strip(" \t\r\n\0\ufeff")


def _spell_out(checkouts: Sequence[Path]) -> list[Path]:
    return list({spelling for path in checkouts for spelling in (Path(os.path.abspath(path)), path.resolve())})


def _find_stored(
    format: TranscriptFormat, path: Path, checkouts: Sequence[Path], session_id: str
) -> dict[Transcript, float]:
    """Returns the checkouts' sessions in a database, with when each was last written."""
    return {
        Transcript(format.agent, one.id, path, clean(one.folder, 1000)): one.updated.timestamp() if one.updated else 0
        for one in (format.database.list_sessions(path, session_id) if format.database else ())
        if _is_in_checkout(one.folder, checkouts)
    }


def _first_records(found: Iterable[RawRecord | ReadOffset | None]) -> Iterator[RawRecord]:
    return filter(None, islice((record for record in found if not isinstance(record, ReadOffset)), _HEAD_RECORDS))


def _read_opening_facts(format: TranscriptFormat, path: Path, checkouts: Sequence[Path]) -> dict[str, str]:
    facts: dict[str, str] = {}
    with open_bytes(path) as stream:
        for record in _first_records(read_records(stream)):
            for entry in format.parse_entries(record):
                if isinstance(entry, Fact) and entry.value:
                    facts.setdefault(entry.key, entry.value)
            if "cwd" in facts or (format.is_own_record(record) and not format.has_cwd):
                break
    if "cwd" not in facts:
        facts["cwd"] = next(
            (f.value for f in format.read_side_files(path, checkouts) if f.key == "cwd" and f.value), ""
        )
    return facts


def _make_transcript(agent: str, path: Path, facts: dict[str, str]) -> Transcript:
    stem = path.name.partition(".json")[0]
    session = facts.get("session_id") or (path.parent.name if stem == "events" else stem)
    # A subagent's records carry its parent's id. Stored under that, they would replace the parent's session.
    if path.parent.name == "subagents" or stem.startswith("agent-"):
        session = stem
    return Transcript(agent, clean(session, 200), path, clean(facts["cwd"], 1000))


def _is_in_checkout(folder: str, checkouts: Sequence[Path]) -> bool:
    if not os.path.isabs(folder) or "\0" in folder:
        return False
    start = Path(spell_path(os.path.realpath(folder)))
    for place in [start, *start.parents]:
        if place in checkouts:
            return True
        if os.path.exists(place / ".git"):
            break
    return False
