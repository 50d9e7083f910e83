"""The agents whose transcripts we read, and how to tell whose a file is and which files are a repository's."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from lore_ls import settings
from lore_ls.errors import LoreError
from lore_ls.sessions.transcripts import claude, codex, copilot, cursor, gemini
from lore_ls.sessions.transcripts.cleanup import cleaned
from lore_ls.sessions.transcripts.entries import Fact, RawRecord, TranscriptEntry
from lore_ls.sessions.transcripts.model import Transcript
from lore_ls.sessions.transcripts.records import Reached, opened, records

# How far into a file to look for its format and its folder. Bookkeeping records can come first.
_HEAD_RECORDS = 200
# Every agent puts at least so much of a session's id in its transcript's path.
_ID_IN_PATH = 8


class NoConversation(LoreError):
    """The file is no transcript, or nothing has been said in it yet."""


@dataclass(frozen=True)
class TranscriptFormat:
    # The variable that moves the agent's own folder, that folder's usual place in the home folder, and where in it
    # the transcripts are.
    variable: str
    usual: str
    within: tuple[str, ...]
    recognises: Callable[[RawRecord], bool]
    entries: Callable[[RawRecord], Iterable[TranscriptEntry]]
    # The files in one of its folders that may belong to these checkouts.
    candidates: Callable[[Path, Sequence[Path]], Iterable[Path]]
    # What the files around a transcript say about it, the most reliable first.
    beside: Callable[[Path, Sequence[Path]], Iterable[Fact]] = lambda path, checkouts: ()
    # Its subagents' transcripts, from the folder of the main one, whose stem is `{}`.
    subagents: str = ""
    names_its_folder: bool = True
    times_its_records: bool = True

    def folders(self) -> list[Path]:
        base = Path(os.environ.get(self.variable) or Path.home() / self.usual).expanduser().absolute()
        return [base / name for name in self.within]


AGENTS = {
    "claude-code": TranscriptFormat(
        "CLAUDE_CONFIG_DIR",
        ".claude",
        ("projects",),
        claude.recognises,
        claude.entries,
        claude.candidates,
        subagents="{}/subagents/*.jsonl",
    ),
    "codex": TranscriptFormat(
        "CODEX_HOME", ".codex", ("sessions", "archived_sessions"), codex.recognises, codex.entries, codex.candidates
    ),
    "cursor": TranscriptFormat(
        "",
        ".cursor",
        ("projects",),
        cursor.recognises,
        cursor.entries,
        cursor.candidates,
        cursor.beside,
        subagents="subagents/*.jsonl",
        names_its_folder=False,
        times_its_records=False,
    ),
    "gemini": TranscriptFormat(
        "GEMINI_CLI_HOME",
        "",
        (".gemini/tmp",),
        gemini.recognises,
        gemini.entries,
        gemini.candidates,
        gemini.beside,
        names_its_folder=False,
    ),
    "copilot": TranscriptFormat(
        "COPILOT_HOME",
        ".copilot",
        ("session-state",),
        copilot.recognises,
        copilot.entries,
        copilot.candidates,
        copilot.beside,
    ),
}


def identify(path: Path, checkouts: Sequence[Path] = ()) -> Transcript:
    """Whose transcript this is, by its first records. `checkouts` help where an agent only hints at its folder."""
    path = present(path.absolute())
    with opened(path) as stream:
        found = (
            name for record in _head(records(stream)) for name, agent in AGENTS.items() if agent.recognises(record)
        )
        name = next(found, None)
    if name is None:
        raise NoConversation(f"{path} holds no known conversation; name a transcript of {', '.join(AGENTS)}")
    return _transcript(name, path, _opening_facts(AGENTS[name], path, checkouts))


def find(checkouts: Sequence[Path], session_id: str = "") -> list[Transcript]:
    """The sessions that started in these checkouts or their subfolders, the least recently written first.

    A repository inside a checkout is another project.
    """
    roots = list({spelling for path in checkouts for spelling in (Path(os.path.abspath(path)), path.resolve())})
    found: dict[Transcript, float] = {}
    for name, agent in AGENTS.items():
        homes = settings.get(settings.TRANSCRIPT_FOLDERS[name])
        for home in agent.folders() if homes is None else homes:
            for path in agent.candidates(home, roots):
                if session_id[:_ID_IN_PATH] not in str(path):
                    continue
                with suppress(LoreError, OSError, ValueError):
                    facts = _opening_facts(agent, path, roots)
                    if "subagent" not in facts and _belongs(facts["cwd"], roots):
                        found[_transcript(name, path, facts)] = path.stat().st_mtime
    wanted = (one for one in found if session_id in ("", one.session_id))
    return sorted(wanted, key=lambda one: (found[one], one.path))


def present(path: Path) -> Path:
    """The file, or its compressed or decompressed form if only that exists by now."""
    other = path.with_suffix("") if path.suffix == ".zst" else Path(f"{path}.zst")
    return other if not os.path.exists(path) and os.path.exists(other) else path


def _head(found: Iterable[RawRecord | Reached | None]) -> Iterator[RawRecord]:
    return filter(None, islice((record for record in found if not isinstance(record, Reached)), _HEAD_RECORDS))


def _opening_facts(agent: TranscriptFormat, path: Path, checkouts: Sequence[Path]) -> dict[str, str]:
    facts: dict[str, str] = {}
    with opened(path) as stream:
        for record in _head(records(stream)):
            for entry in agent.entries(record):
                if isinstance(entry, Fact) and entry.value:
                    facts.setdefault(entry.key, entry.value)
            if "cwd" in facts or (agent.recognises(record) and not agent.names_its_folder):
                break
    if "cwd" not in facts:
        facts["cwd"] = next((f.value for f in agent.beside(path, checkouts) if f.key == "cwd" and f.value), "")
    return facts


def _transcript(agent: str, path: Path, facts: dict[str, str]) -> Transcript:
    stem = path.name.partition(".json")[0]
    session = facts.get("session_id") or (path.parent.name if stem == "events" else stem)
    # A subagent's records bear its parent's id, under which its own would replace the parent's.
    if path.parent.name == "subagents" or stem.startswith("agent-"):
        session = stem
    return Transcript(agent, cleaned(session, 200), path, cleaned(facts["cwd"], 1000))


def _belongs(folder: str, checkouts: Sequence[Path]) -> bool:
    if not os.path.isabs(folder):
        return False
    start = Path(os.path.realpath(folder))
    for place in [start, *start.parents]:
        if place in checkouts:
            return True
        if os.path.exists(place / ".git"):
            break
    return False
