"""The table of transcript formats: where each agent keeps its transcripts, and how they are read."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from lore_ls.agents import AGENTS
from lore_ls.sessions.transcripts import claude, codex, copilot, cursor, gemini, opencode
from lore_ls.sessions.transcripts.entries import Fact, RawRecord, StoredSession, TranscriptEntry


@dataclass(frozen=True)
class SessionDatabase:
    """How to read the files of an agent that keeps many sessions in one."""

    list_sessions: Callable[[Path, str], Iterable[StoredSession]]
    read_session: Callable[[Path, str], Iterable[tuple[str, str, Iterable[RawRecord]]]]


@dataclass(frozen=True)
class TranscriptFormat:
    agent: str
    subfolders: tuple[str, ...]
    """The folders that hold transcripts, relative to the agent's home."""
    is_own_record: Callable[[RawRecord], bool]
    parse_entries: Callable[[RawRecord], Iterable[TranscriptEntry]]
    find_candidates: Callable[[Path, Sequence[Path]], Iterable[Path]]
    """Lists the files in one of those folders that may belong to these checkouts."""
    read_side_files: Callable[[Path, Sequence[Path]], Iterable[Fact]] = lambda path, checkouts: ()
    """Reads what the files around a transcript say about it, the most reliable first."""
    subagents: str = ""
    """A glob for subagents' transcripts, from the folder of the main one, whose stem is `{}`."""
    has_cwd: bool = True
    """Whether the records name the folder that the session ran in."""
    has_timestamps: bool = True
    cuts_undone_turns: bool = False
    """Whether an undo removes the turns from the file."""
    has_branches: bool = False
    """Whether an undo leaves the turns in the file, as a branch that later records do not continue."""
    was_typed: Callable[[Path, str], bool] = lambda path, text: True
    """Says whether the user typed a message that came too soon after the agent's to be an answer to it."""
    database: SessionDatabase | None = None

    def folders(self) -> list[Path]:
        """Returns where the agent keeps transcripts, unless the user's settings name other folders."""
        agent = AGENTS[self.agent]
        return [(agent.data or agent.home)() / name for name in self.subfolders]


_FORMATS = (
    TranscriptFormat(
        "claude-code",
        ("projects",),
        claude.is_own_record,
        claude.parse_entries,
        claude.find_candidates,
        subagents="{}/subagents/*.jsonl",
        has_branches=True,
    ),
    TranscriptFormat(
        "codex", ("sessions", "archived_sessions"), codex.is_own_record, codex.parse_entries, codex.find_candidates
    ),
    TranscriptFormat(
        "cursor",
        ("projects",),
        cursor.is_own_record,
        cursor.parse_entries,
        cursor.find_candidates,
        cursor.read_side_files,
        subagents="subagents/*.jsonl",
        has_cwd=False,
        has_timestamps=False,
        cuts_undone_turns=True,
    ),
    TranscriptFormat(
        "gemini",
        ("tmp",),
        gemini.is_own_record,
        gemini.parse_entries,
        gemini.find_candidates,
        gemini.read_side_files,
        has_cwd=False,
        was_typed=gemini.was_typed,
    ),
    TranscriptFormat(
        "copilot",
        ("session-state",),
        copilot.is_own_record,
        copilot.parse_entries,
        copilot.find_candidates,
        copilot.read_side_files,
        cuts_undone_turns=True,
    ),
    TranscriptFormat(
        "opencode",
        ("",),
        opencode.is_own_record,
        opencode.parse_entries,
        opencode.find_candidates,
        database=SessionDatabase(opencode.list_sessions, opencode.read_session),
    ),
)

TRANSCRIPT_FORMATS = {format.agent: format for format in _FORMATS}
