"""Cursor: `projects/<slug of the folder>/agent-transcripts/<id>/<id>.jsonl`. It records no results and no folder."""

import os
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from lore_ls.sessions.transcripts.entries import (
    Fact,
    Header,
    Malformed,
    Message,
    RawRecord,
    ToolUse,
    TranscriptEntry,
    as_dict,
    as_list,
    as_str,
    extract_tag,
    parse_time,
    slugify,
)
from lore_ls.sessions.transcripts.json_records import read_small_json

_TRANSCRIPTS = "agent-transcripts"
_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
# `Monday, Mar 2, 2026, 3:41 PM (UTC+1)`
_TIME = re.compile(
    rf"({'|'.join(_MONTHS)})\w{{0,6}} (\d\d?), (\d{{4}}), (\d\d?):(\d\d) ([AP])M \(UTC(?:([+-])(\d\d?)(:\d\d)?)?\)"
)


def is_own_record(record: RawRecord) -> bool:
    return record.get("role") in ("user", "assistant") and isinstance(record.get("message"), dict)


def find_candidates(home: Path, checkouts: Sequence[Path]) -> Iterator[Path]:
    starts = tuple(map(slugify, checkouts))
    for project in [home, *home.glob("*/")]:
        if slugify(project.name).startswith(starts):
            yield from project.glob(f"{_TRANSCRIPTS}/*.jsonl")
            yield from project.glob(f"{_TRANSCRIPTS}/*/*.jsonl")


def read_side_files(path: Path, checkouts: Sequence[Path]) -> Iterator[Fact]:
    """Yields the session's folder. The slug `shop-api` may also mean `shop/api`, so just one match must exist."""
    project = next((folder.parent for folder in path.parents if folder.name == _TRANSCRIPTS), None)
    if project is None:
        return
    yield Fact("cwd", as_str(read_small_json(project / ".workspace-trusted").get("workspacePath")))
    name = slugify(project.name)
    root, rest = (Path(f"{name[:1]}:/"), name[2:]) if os.name == "nt" else (Path("/"), name)
    if len(folders := {os.path.realpath(folder): folder for folder in _find_by_slug(root, rest)}) == 1:
        yield Fact("cwd", str(*folders.values()))


def _find_by_slug(folder: Path, rest: str) -> Iterator[Path]:
    """Yields the folders below `folder` whose relative path has the slug `rest`."""
    try:
        names = os.listdir(folder)
    except OSError:
        return
    for name in names:
        part, child = slugify(name), folder / name
        if part == rest and os.path.isdir(child):
            yield child
        elif rest.startswith(f"{part}-") or not (part or os.path.islink(child)):
            yield from _find_by_slug(child, rest.removeprefix(f"{part}-"))


def parse_entries(record: RawRecord) -> Iterator[TranscriptEntry]:
    role, content = record.get("role"), as_dict(record.get("message")).get("content")
    if role not in ("user", "assistant"):
        return
    if not isinstance(content, str | list):
        yield Malformed()
    for block in [{"type": "text", "text": content}] if isinstance(content, str) else map(as_dict, as_list(content)):
        text = as_str(block.get("text"))
        if block.get("type") == "tool_use":
            yield ToolUse("", as_str(block.get("name")), block.get("input"), result_follows=False)
        elif role == "assistant":
            # Cursor leaves this in place of the model's thoughts.
            yield Message("agent", text.strip().removesuffix("[REDACTED]"))
        else:
            yield Header("", _parse_timestamp(extract_tag(text, "timestamp")))
            yield Message("user", _extract_query(text))


def _extract_query(text: str) -> str:
    if "<user_query>" in text:
        return text.partition("<user_query>")[2].rsplit("</user_query>", 1)[0]
    return "" if text.lstrip().startswith(("<", "[Previous conversation summary]")) else text


def _parse_timestamp(text: str) -> datetime | None:
    if not (found := _TIME.search(text)):
        return parse_time(text)
    month, day, year, hour, minute, half, sign, hours, minutes = found.groups("")
    date = f"{year}-{_MONTHS.index(month) + 1:02}-{day:0>2}"
    time = f"{int(hour) % 12 + 12 * (half == 'P'):02}:{minute}"
    return parse_time(f"{date}T{time}{sign or '+'}{hours:0>2}{minutes or ':00'}")
