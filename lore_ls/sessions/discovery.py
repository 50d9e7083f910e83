"""Finds agents' transcripts and captures them as sessions, each into the project that it was held in."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from lore_ls import settings
from lore_ls.disk.roots import Roots, find_roots, real_path
from lore_ls.errors import LoreError
from lore_ls.sessions.capture import CaptureStatus, capture
from lore_ls.sessions.database import DatabaseProblem
from lore_ls.sessions.removed_worktrees import find_sessions
from lore_ls.sessions.resummarising import resummarise_outdated
from lore_ls.sessions.transcripts import finding
from lore_ls.sessions.transcripts.model import Transcript


@dataclass(frozen=True)
class Captured:
    transcript: str
    status: CaptureStatus | Literal["failed"]
    agent: str | None = None
    id: str | None = None
    title: str | None = None
    project: str | None = None
    new_events: int = 0
    unreadable: int = 0
    """How many broken records were passed over."""
    error: str | None = None


def capture_all(roots: Roots, files: Sequence[Path] = ()) -> Iterator[Captured]:
    """Captures the files, or else this repository's transcripts. One that fails does not hold up the others."""
    checkouts = _checkouts(roots)
    for file in files:
        try:
            found = finding.identify_all(file, checkouts)
        except finding.EmptyTranscript:
            yield Captured(str(file), "empty")
        except LoreError as error:
            yield Captured(str(file), "failed", error=str(error))
        else:
            yield from (_try_capture(transcript, roots) for transcript in found)
    if not files:
        unreadable: dict[Path, LoreError] = {}
        found = find_sessions(roots, finding.find_homeless(checkouts)) + finding.find(checkouts, unreadable=unreadable)
        yield from (_try_capture(transcript, roots) for transcript in found)
        yield from (Captured(str(file), "failed", error=str(error)) for file, error in unreadable.items())
    resummarise_outdated()


def capture_live(folder: Path, file: Path | None, session_id: str) -> None:
    """Captures the session of a hook that fired in `folder`. It may have left no transcript, or nothing in it yet."""
    roots = find_roots(folder)
    checkouts = _checkouts(roots)
    found = []
    if file and os.path.exists(finding.locate_file(file)):
        with suppress(finding.NoConversation):
            found = [finding.identify(file, checkouts)]
    elif session_id:
        found = finding.find(checkouts, session_id)
    for transcript in found:
        home = _home_of(transcript) or roots
        began = Path(transcript.folder) if os.path.isabs(transcript.folder) else folder
        if home.is_project and not (capture_opt_out(folder) or capture_opt_out(began)):
            _capture(transcript, home)
    resummarise_outdated()


def capture_opt_out(folder: Path) -> str | None:
    """Returns the repository's file that turns automatic capture off. The main checkout's binds its worktrees too."""
    roots = find_roots(folder)
    found = settings.resolve(settings.AUTO_CAPTURE, roots.root, roots.top, roots.main)
    return found.origin if found.source == "repository" else None


def _home_of(transcript: Transcript) -> Roots | None:
    """Returns the roots of the agent's folder, or None if that is unknown, or gone together with its repository."""
    if not os.path.isabs(transcript.folder):
        return None
    roots = find_roots(Path(transcript.folder))
    return roots if roots.checkout or os.path.isdir(transcript.folder) else None


def _try_capture(transcript: Transcript, roots: Roots) -> Captured:
    try:
        return _capture(transcript, _home_of(transcript) or roots)
    except DatabaseProblem:
        raise
    except LoreError as error:
        return Captured(str(transcript.path), "failed", error=str(error))


def _capture(transcript: Transcript, roots: Roots) -> Captured:
    done = capture(roots.top, transcript)
    return Captured(
        transcript=str(transcript.path),
        status=done.status,
        agent=transcript.agent,
        id=transcript.session_id,
        title=done.session.title if done.session else None,
        project=done.session.project if done.session else None,
        new_events=done.new_events,
        unreadable=done.unreadable,
    )


def _checkouts(roots: Roots) -> list[Path]:
    found = [roots.top, real_path(roots.main)]
    for pointer in roots.checkout.common_folder.glob("worktrees/*/gitdir") if roots.checkout else ():
        with suppress(OSError, LoreError):
            found.append(real_path(pointer.parent / os.fsdecode(pointer.read_bytes()).strip()).parent)
    return list(dict.fromkeys(found))
