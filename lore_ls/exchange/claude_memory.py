"""Imports Claude Code's memory: `projects/<slug of the folder>/memory/*.md`, a file for each fact, and an index."""

import os
import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from lore_ls.errors import LoreError
from lore_ls.exchange.import_run import ImportRun
from lore_ls.exchange.source import ImportSource
from lore_ls.git.identity import identify
from lore_ls.notes.frontmatter import read_frontmatter
from lore_ls.notes.layout import read_layout
from lore_ls.notes.markdown import read_markdown
from lore_ls.notes.model import InvalidNoteError
from lore_ls.notes.store import read_file
from lore_ls.sessions import session_rows, times
from lore_ls.sessions.records import HERE, Session
from lore_ls.sessions.transcripts import finding
from lore_ls.sessions.transcripts.entries import slugify
from lore_ls.text.encoding import decode_source

_INDEX = "MEMORY.md"
_INDEX_LINE = re.compile(r"\s*(?:#.*|[-*]\s*\[.*\]\(.*\.md\).*)?")
_SUBHEADING = re.compile(r"\A#+(?= )")
_ID_DIGITS = 12


def has_memories(source: ImportSource) -> bool:
    return bool(_find_folders(source.path))


def import_memories(run: ImportRun, source: ImportSource) -> None:
    for folder in _find_folders(source.path):
        project = _find_project(run, folder)
        files = _list_files(folder) if source.path.is_dir() else [folder / source.path.name]
        for file in files:
            with run.attempt("session", str(file)):
                if session := _to_session(folder, file, project):
                    run.add_session(session)


def _find_folders(path: Path) -> list[Path]:
    """Returns the memory folders for Claude Code's folder, any folder from there down to one, or one memory file."""
    path = Path(os.path.realpath(path))
    if not path.is_dir():
        is_memory = path.suffix == ".md" and (path.parent.name == "memory" or _is_memory(path))
        return [path.parent] if is_memory else []
    if path.name == "memory" and _list_files(path):
        return [path]
    below = (sorted(path.glob(pattern)) for pattern in ("projects/*/memory/", "*/memory/", "memory/"))
    found = [folder for folders in below for folder in folders if _is_standard(folder) and _list_files(folder)]
    # A setting can move the folder anywhere. A repository that has a MEMORY.md is not one.
    return list(dict.fromkeys(found)) or ([path] if any(map(_is_memory, path.glob("*.md"))) else [])


def _list_files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("*.md") if not file.name.startswith(".") and not file.is_dir())


def _is_standard(folder: Path) -> bool:
    return folder.name == "memory" and folder.parent.parent.name == "projects"


def _is_memory(file: Path) -> bool:
    with suppress(LoreError):
        return {"name", "description"} <= _read(file.parent, file)[0].keys()
    return False


def _find_project(run: ImportRun, folder: Path) -> str | None:
    """Returns the folder's project. A slug cannot be turned back into a path, but its transcripts name one."""
    roots = run.workspace.roots
    if not _is_standard(folder):
        return None
    if slugify(folder.parent.name) in (slugify(roots.main), slugify(roots.top)):
        return HERE
    for transcript in sorted(folder.parent.glob("*.jsonl")):
        with suppress(LoreError, OSError):
            if began := finding.identify(transcript).folder:
                identity = identify(Path(began))
                return "/".join(identity.remote.split("/")[-2:]) if identity.remote else identity.name
    return None


def _read(folder: Path, file: Path) -> tuple[dict[str, Any], str]:
    """Returns a memory's frontmatter and body. A model wrote the YAML; if it is broken, the whole file is the body."""
    data = read_file(file, folder)
    try:
        layout = read_layout(data)
        entries = read_frontmatter(layout.lines, layout.frontmatter).entries
    except InvalidNoteError:
        return {}, (decode_source(data) or "").strip()
    body = "\n".join(layout.lines[layout.markdown_start :]).strip()
    return {key: entry.value for key, entry in entries.items()}, body


def _find_heading(body: str) -> str:
    """Returns the heading that the text opens with, of whatever level, or else its first main one."""
    with suppress(InvalidNoteError):
        return read_markdown(_SUBHEADING.sub("#", body).splitlines(), 0).title
    return ""


def _to_session(folder: Path, file: Path, project: str | None) -> Session | None:
    """Converts a memory file to a session. Returns None for an index that only points to the other files."""
    keys, body = _read(folder, file)
    if file.name == _INDEX and all(map(_INDEX_LINE.fullmatch, body.split("\n"))):
        return None
    nested = keys["metadata"] if isinstance(keys.get("metadata"), dict) else {}
    name, description, type = (
        value if isinstance(value := keys.get(key) or nested.get(key), str) else ""
        for key in ("name", "description", "type")
    )
    words = re.sub(r"[-_]+", " ", name or file.stem)
    place = f"{folder.parent.name if _is_standard(folder) else folder}/{file.relative_to(folder).as_posix()}"
    changed = times.to_timestamp(datetime.fromtimestamp(file.stat().st_mtime, UTC))
    return Session(
        id=session_rows.hash_id(f"claude-code\n{place!a}")[:_ID_DIGITS],
        title=description or ("" if name else _find_heading(body)) or words,
        summary=body,
        cues=(words,),
        tags=(type,),
        project=project,
        agent="claude-code",
        started=changed,
        created=changed,
        source="memory",
        origin="claude-code",
        extra={"file": place, "frontmatter": keys},
    )
