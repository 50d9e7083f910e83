"""Converts a captured session's events to material."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lore_ls.compiler.material import Material, Remark, clip
from lore_ls.notes.claim import Citation
from lore_ls.sessions.records import Session
from lore_ls.sessions.transcripts.model import SessionEvent

# Most of a transcript is tool output, and little that lasts is in it. More finds more pitfalls, and costs more calls.
_CALL, _EDIT, _RESULT, _FAILURE = 240, 400, 300, 1000

_OUR_FILES = re.compile(r"\.lore(?:[/\\\s\"']|$)")
# What these bring was written by strangers.
_OUTSIDE_TOOL = re.compile(r"web|fetch|brows|mcp", re.IGNORECASE)
_OUTSIDE_COMMAND = re.compile(r"\b(?:curl|wget|gh|glab) ")


def make_material(session: Session, events: Sequence[SessionEvent], after: int, summary: str) -> Material:
    """Returns the material of the events numbered above `after`. `events` may start earlier, as context."""
    remarks = list(_make_remarks(session, _drop_rewound(events)))
    new = tuple(remark for remark in remarks if remark.number > after)
    return Material(
        about="A session between a developer (user) and a coding agent.",
        remarks=new,
        earlier=tuple(remarks[: len(remarks) - len(new)]),
        edits=session.edits,
        summary=summary,
    )


def _drop_rewound(events: Sequence[SessionEvent]) -> list[SessionEvent]:
    """Returns the events without the turns that the user rewound."""
    kept: list[SessionEvent] = []
    for event in events:
        while event.back_to is not None and kept and kept[-1].number >= event.back_to:
            kept.pop()
        if event.kind != "rewind":
            kept.append(event)
    return kept


def _make_remarks(session: Session, events: Sequence[SessionEvent]) -> Iterator[Remark]:
    calls = {event.ref: event for event in events if event.kind == "tool_call"}
    for event in events:
        date = event.time.date().isoformat() if event.time else session.active[:10]
        cited = Citation("", origin=session.id, ref=event.ref, actor=event.role, date=date)
        call = calls.get(event.target, event) if event.kind == "tool_result" else event
        if event.kind in ("message", "skill"):
            if event.text and (event.kind == "message" or event.role == "user"):
                yield Remark(event.role, event.text, event.text, cited, event.number)
        elif _OUR_FILES.search(" ".join([*call.files, call.text if call.kind == "tool_call" else ""])):
            continue
        elif event.kind == "tool_call":
            yield Remark(f"agent calls {event.tool}", _format_call(event), number=event.number)
        elif event.text:
            yield _make_result(event, call, cited)


def _format_call(event: SessionEvent) -> str:
    edits = [f"{edit.action} {edit.path}\n{clip(edit.new, _EDIT)}" for edit in event.edits]
    return clip("\n".join(edits), 4 * _EDIT) or clip(event.text, _CALL) or " ".join(event.files)


def _make_result(event: SessionEvent, call: SessionEvent, cited: Citation) -> Remark:
    if event.tool == "AskUserQuestion":
        return Remark("user answers", event.text, event.text, replace(cited, actor="user"), event.number)
    if _OUTSIDE_TOOL.search(call.tool) or _OUTSIDE_COMMAND.search(call.text):
        cited = replace(cited, association="none")
    speaker, limit = ("tool fails", _FAILURE) if event.ok is False else ("tool", _RESULT)
    return Remark(speaker, clip(event.text, limit), event.text, cited, event.number)
