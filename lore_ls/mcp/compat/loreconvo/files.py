"""LoreConvo's tools that read or write files. As everywhere, no path leads outside the repository."""

import json
import os
import re
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version

from lore_ls.errors import LoreError
from lore_ls.exchange import loreconvo_format
from lore_ls.exchange.exporter import write_file
from lore_ls.exchange.importer import LORECONVO_EXPORT, import_path
from lore_ls.mcp.checkouts import Caller
from lore_ls.mcp.compat import replies
from lore_ls.render import exchange, fence
from lore_ls.render.fence import WHOLE_CHARACTERS
from lore_ls.sessions import reads, records
from lore_ls.sessions.filters import Filter
from lore_ls.sessions.records import Session
from lore_ls.workspace import sessions


def get_server_info(caller: Caller) -> str:
    ours = {"name": "lore-ls", "version": version("lore-ls")}
    theirs = {f"product_{key}": value for key, value in ours.items()}
    return replies.format_status({"status": "ok", **ours, **theirs, "database": str(caller.store.file)})


def rebuild_index(caller: Caller) -> str:
    return replies.format_status({"status": "ok", "indexed": sessions.reindex(caller.workspace)})


def export_sessions(
    caller: Caller,
    output_path: str | None = None,
    project: str | None = None,
    tags: Sequence[str] = (),
    days_back: int | None = None,
    limit: int = 1000,
    format: str = "json",
) -> str:
    wanted = Filter(project=project, tags=tags, days=days_back, expired=True, external=True, user_scope=not project)
    found = reads.list_recent(caller.store, wanted, limit)
    filters = {"project": project, "tags": tags or None, "days_back": days_back}
    text = loreconvo_format.format_export(found.sessions, filters, as_lines=format == "jsonl")
    if not output_path:
        text = json.dumps({"status": "exported", "session_count": len(found.sessions), "format": format, "data": text})
    return _deliver(caller, text, output_path, found, format)


def export_for_anthropic(
    caller: Caller,
    output_path: str | None = None,
    project: str | None = None,
    session_ids: Sequence[str] = (),
    days_back: int | None = None,
) -> str:
    ids = [reads.get(caller.store, id).session.id for id in session_ids] or None
    is_named = bool(ids)
    wanted = Filter(
        project=project,
        ids=ids,
        days=days_back,
        user_scope=not project,
        superseded=is_named,
        expired=is_named,
        external=is_named,
    )
    found = reads.list_recent(caller.store, wanted, None)
    text = json.dumps({"memories": list(map(_memory_to_json, found.sessions))}, indent=2) + "\n"
    return _deliver(caller, text, output_path, found)


def import_sessions(caller: Caller, file_path: str, on_conflict: str = "skip", dry_run: bool = False) -> str:
    file = caller.checkouts.locate(file_path)[1]
    if not file.is_file():
        raise LoreError(f"{file_path} is not a file; give the path of an export")
    imported = import_path(
        caller.workspace,
        file,
        on_conflict="overwrite" if on_conflict == "replace" else "keep",
        dry_run=dry_run,
        formats=[LORECONVO_EXPORT],
    )
    outcomes, errors = Counter(item.outcome for item in imported.items), exchange.format_failures(imported)
    known = outcomes.total() - outcomes["added"] - len(errors)
    counts = {"total_in_file": outcomes.total(), "imported": outcomes["added"], "replaced": 0, "skipped": 0}
    counts["replaced" if on_conflict == "replace" else "skipped"] = known
    return replies.format_status({"status": "dry_run" if dry_run else "done", **counts, "errors": errors})


def _memory_to_json(session: Session) -> dict[str, str]:
    folder, name = (re.sub(r"[^\w-]+", "-", part) for part in (session.project or "no-project", session.id))
    content = f"# {session.title}\n\n{session.active[:10]}\n\n{records.format_markdown(session)}\n"
    return {"path": f"/sessions/{folder}/{name}.md", "content": content}


def _deliver(caller: Caller, text: str, output_path: str | None, found: reads.SessionList, format: str = "json") -> str:
    """Writes the export to `output_path`, or without one returns it in the reply."""
    count, left = len(found.sessions), found.total - len(found.sessions)
    if not output_path:
        if len(text) > WHOLE_CHARACTERS - fence.FRAME_CHARACTERS:
            raise LoreError(f"these {count:,} sessions do not fit in a reply; give output_path, or export fewer")
        remark = fence.format_left_out(left, "raise the limit")
        # In JSON this escape is the same character, so the export stays exact and cannot end its fence.
        return fence.enclose("The export:", [text.strip().replace("<", "\\u003c")], [remark])
    holder, file = caller.checkouts.locate(output_path)
    if ".git" in holder.roots.locate(file).lower().split("/"):
        raise LoreError(f"{output_path} is inside git's own folder; name a file elsewhere in the repository")
    if os.path.lexists(file) or not os.path.isdir(file.parent):
        raise LoreError(f"cannot create {output_path}; name a new file in an existing folder")
    write_file(file, text, overwrite=False)
    warning = "Sessions are private: do not commit this file unless your user asks."
    return replies.format_status(
        {"status": "exported", "path": str(file), "session_count": count, "format": format}
        | {"left_out": left, "warning": warning}
    )
