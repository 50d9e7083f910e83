"""A captured session's events as material."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lore_ls.compiler.material import Material, Remark, clipped
from lore_ls.notes.claim import Citation
from lore_ls.sessions.records import Session
from lore_ls.sessions.transcripts.model import Event

# Most of a transcript is tool output, and little that lasts is in it. More finds more pitfalls, and costs more calls.
_CALL, _EDIT, _RESULT, _FAILURE = 240, 400, 300, 1000

_OUR_FILES = re.compile(r"\.lore(?:[/\\\s\"']|$)")
# What these bring was written by strangers.
_OUTSIDE_TOOL = re.compile(r"web|fetch|brows|mcp", re.IGNORECASE)
_OUTSIDE_COMMAND = re.compile(r"\b(?:curl|wget|gh|glab) ")


def material(session: Session, events: Sequence[Event], after: int, summary: str) -> Material:
    """Of the events numbered above `after`. `events` may start earlier, to give them their context."""
    remarks = list(_remarks(session, _standing(events)))
    new = tuple(remark for remark in remarks if remark.number > after)
    return Material(
        about="A session between a developer (user) and a coding agent.",
        remarks=new,
        earlier=tuple(remarks[: len(remarks) - len(new)]),
        edits=session.edits,
        summary=summary,
    )


def _standing(events: Sequence[Event]) -> list[Event]:
    """Without the turns that were taken back."""
    kept: list[Event] = []
    for event in events:
        while event.back_to is not None and kept and kept[-1].number >= event.back_to:
            kept.pop()
        if event.kind != "rewind":
            kept.append(event)
    return kept


def _remarks(session: Session, events: Sequence[Event]) -> Iterator[Remark]:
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
            yield Remark(f"agent calls {event.tool}", _call(event), number=event.number)
        elif event.text:
            yield _result(event, call, cited)


def _call(event: Event) -> str:
    edits = [f"{edit.action} {edit.path}\n{clipped(edit.new, _EDIT)}" for edit in event.edits]
    return clipped("\n".join(edits), 4 * _EDIT) or clipped(event.text, _CALL) or " ".join(event.files)


def _result(event: Event, call: Event, cited: Citation) -> Remark:
    if event.tool == "AskUserQuestion":
        return Remark("user answers", event.text, event.text, replace(cited, actor="user"), event.number)
    if _OUTSIDE_TOOL.search(call.tool) or _OUTSIDE_COMMAND.search(call.text):
        cited = replace(cited, association="none")
    speaker, limit = ("tool fails", _FAILURE) if event.ok is False else ("tool", _RESULT)
    return Remark(speaker, clipped(event.text, limit), event.text, cited, event.number)
