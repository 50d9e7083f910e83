"""The parts that every view of a session shares. Texts are as stored: the caller makes them safe to show."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from lore_ls.render import fence
from lore_ls.render.common import flatten
from lore_ls.sessions.digests import Digest, DigestItem
from lore_ls.sessions.records import Session
from lore_ls.text.counts import format_count
from lore_ls.workspace.records import LinkedSession

_INTERNAL = ("authors", "short_id")
_PASSIVE = {"continues": "continued by", "related": "related to", "supersedes": "superseded by"}
_ACTIVE = {"continues": "continues", "related": "related to", "supersedes": "supersedes"}

_ENTRY_CHARACTERS = 500
# Decisions are usually the more numerous, and must not crowd out the questions.
_QUESTIONS_SHARE = 0.4


def list_states(session: Session) -> list[str]:
    return [state for state in ("pinned", "superseded", "expired", "external") if getattr(session, state)]


def project_label(session: Session) -> str | None:
    return "every project" if session.scope == "user" else session.project


def format_minute(time: str | None) -> str:
    return f"{time[:10]} {time[11:16]} UTC" if time else ""


def collect_facts(session: Session) -> dict[str, str]:
    every = {
        "Project": project_label(session),
        "Time": " to ".join(
            dict.fromkeys(filter(None, [format_minute(session.started), format_minute(session.ended)]))
        ),
        "Agent": session.agent,
        "Surface": session.surface,
        "Branch": session.branch,
        "Edited": ", ".join(f"{path} ({symbol})" if symbol else path for path, symbol in session.edits),
        "Tags": ", ".join(session.tags),
        "Skills": ", ".join(session.skills),
        "Personas": ", ".join(f"{name} ({note})" if note else name for name, note in session.personas),
        "Expires": format_minute(session.expires),
    }
    return {name: value for name, value in every.items() if value}


def describe_links(found: LinkedSession) -> list[str]:
    lines = [
        f"{_ACTIVE[link.type]} {link.to_id} > {link.to_title}"
        if link.from_id == found.session.id
        else f"{_PASSIVE[link.type]} {link.from_id} > {link.from_title}"
        for link in found.links
    ]
    return [*lines, *(f"note {id}, which this checkout does not have" for id in found.absent_records)]


def session_to_json(session: Session) -> dict[str, Any]:
    """Returns the session as `--json` prints it."""
    data = {key: value for key, value in vars(session).items() if key not in _INTERNAL}
    lists = {key: [item._asdict() for item in getattr(session, key)] for key in ("edits", "personas")}
    return {"id": session.id, "kind": "session"} | data | lists


def linked_session_to_json(found: LinkedSession) -> dict[str, Any]:
    return session_to_json(found.session) | {
        "links": [dataclasses.asdict(link) for link in found.links],
        "notes": [*(record.id for record in found.records), *found.absent_records],
        "transcripts": found.transcripts,
    }


def format_digest(digest: Digest, room: int = 2**31) -> str:
    first, last = digest.first_active, digest.last_active
    period = f", {first[:10]} to {last[:10]}" if first and last else ""
    surface = f" ({digest.surface})" if digest.surface else ""
    title = f"# {flatten(digest.project + surface)}\n\nFrom {format_count(digest.session_count, 'session')}{period}."
    labels = {"Tags": digest.tags, "Skills": digest.skills, "Files": digest.files}
    rows = [f"- {name}: {flatten(', '.join(values), 300)}" for name, values in labels.items() if values]
    used = fence.format_section("## Most used", rows)
    room -= fence.measure([title, used])
    share = _QUESTIONS_SHARE if digest.decisions else 1
    questions = _format_section("Open questions", digest.open_questions, int(room * share))
    decisions = _format_section("Decisions", digest.decisions, room - fence.measure([questions]))
    return "\n\n".join(filter(None, [title, decisions, questions, used]))


def _format_section(name: str, entries: Sequence[DigestItem], room: int) -> str:
    rows = (f"- {flatten(one.text, _ENTRY_CHARACTERS)} ({one.time[:10]}, {flatten(one.session_id)})" for one in entries)
    kept = fence.take_fitting(rows, room)
    left = len(entries) - len(kept)
    return fence.format_section(f"## {name}", [*kept, f"- {left:,} more left out."] if left else kept)
