"""A project's digest as Markdown, for people and agents alike."""

from collections.abc import Sequence

from lore_ls.render import fence
from lore_ls.render.common import counted, one_line
from lore_ls.sessions.digests import Digest, DigestItem

_ENTRY_CHARACTERS = 500
# Decisions are usually the more numerous, and must not crowd out the questions.
_QUESTIONS_SHARE = 0.4


def as_markdown(digest: Digest, room: int = 2**31) -> str:
    period = (
        f", {digest.first_active[:10]} to {digest.last_active[:10]}"
        if digest.first_active and digest.last_active
        else ""
    )
    surface = f" ({digest.surface})" if digest.surface else ""
    title = f"# {one_line(digest.project + surface)}\n\nFrom {counted(digest.session_count, 'session')}{period}."
    labels = {"Tags": digest.tags, "Skills": digest.skills, "Files": digest.files}
    used = fence.section(
        "## Most used", [f"- {name}: {one_line(', '.join(some), 300)}" for name, some in labels.items() if some]
    )
    room -= fence.size([title, used])
    questions = _section(
        "Open questions", digest.open_questions, int(room * (_QUESTIONS_SHARE if digest.decisions else 1))
    )
    decisions = _section("Decisions", digest.decisions, room - fence.size([questions]))
    return "\n\n".join(filter(None, [title, decisions, questions, used]))


def _section(name: str, entries: Sequence[DigestItem], room: int) -> str:
    rows = (
        f"- {one_line(one.text, _ENTRY_CHARACTERS)} ({one.time[:10]}, {one_line(one.session_id)})" for one in entries
    )
    kept = fence.fitting(rows, room)
    left = len(entries) - len(kept)
    return fence.section(f"## {name}", [*kept, f"- {left:,} more left out."] if left else kept)
