"""Gives the sessions that an older release captured today's summary, from their stored events.

No transcript is read: it may be gone, and capturing what it has gained is the user's choice. Each session is a
transaction of its own, so this can be stopped at any point.
"""

from dataclasses import replace
from pathlib import Path

from lore_ls.sessions import bookmarks, conversations, events, session_rows, validation, writes
from lore_ls.sessions.conversations import Mark, MarkCollector
from lore_ls.sessions.records import Draft, Session
from lore_ls.sessions.removed_worktrees import WorktreePaths, names_worktree
from lore_ls.sessions.store import Store, Transaction
from lore_ls.sessions.transcripts.cues import find_subject
from lore_ls.sessions.transcripts.reader import parse_facts
from lore_ls.sessions.transcripts.summary import Summariser, Summary


def resummarise_outdated() -> None:
    """Summarises every project's outdated sessions again. What a person, an agent or a model wrote stays."""
    store = Store()
    with store.reading() as db:
        outdated = bookmarks.list_outdated(db)
    for number in outdated:
        with store.reading() as db:
            if not bookmarks.is_outdated(db, number):
                continue
            last = events.last_number(db, number)
            root = _find_root(db, number)
            draft, marks = _summarise(db, number, mend_paths(session_rows.load(db, number), root))
        changes = writes.clean_draft(draft)
        with store.writing() as db:
            # Otherwise it has been captured or deleted meanwhile.
            if bookmarks.is_outdated(db, number) and events.last_number(db, number) == last:
                writes.apply(db, number, mend_paths(session_rows.load(db, number), root), changes, "capture")
                conversations.link_parts(db, number, marks)
                bookmarks.mark_current(db, number)


def to_draft(summary: Summary) -> Draft:
    return Draft(
        title=summary.title,
        summary=summary.summary,
        decisions=summary.decisions,
        open_questions=summary.open_questions,
        artifacts=summary.artifacts,
        skills=summary.skills,
    )


def mend_paths(session: Session, root: Path | None) -> Session:
    """Takes the prefix of a removed worktree off the captured paths that still have one."""
    if not root:
        return session
    paths = WorktreePaths(root, str(root))
    mended = {one.path: paths.find(str(root / one.path)) for one in session.edits if names_worktree(one.path)}
    edits = validation.sort_edits([one._replace(path=mended.get(one.path) or one.path) for one in session.edits])
    if "artifacts" in session.authors:
        return replace(session, edits=edits)
    return replace(session, edits=edits, artifacts=tuple(mended.get(one) or one for one in session.artifacts))


def _find_root(db: Transaction, number: int) -> Path | None:
    query = "SELECT folder FROM repositories JOIN sessions USING (project) WHERE number = ?"
    return next(filter(Path.is_dir, map(Path, db.column(query, number))), None)


def _summarise(db: Transaction, number: int, session: Session) -> tuple[Draft, list[Mark]]:
    stored = bookmarks.load_furthest(db, number).position.get("facts", {})
    facts = parse_facts(stored)
    summariser, marks = Summariser(), MarkCollector(session.id, session.agent or "")
    # Claude Code's title may be the summary of another conversation. Then this one did not use its words.
    subject = find_subject(facts.title) if session.agent == "claude-code" and "name" not in stored else frozenset()
    unsaid = subject
    for event in events.replay_events(db, number):
        summariser.add(event)
        marks.add(event)
        if event.kind == "message" and 2 * len(unsaid) > len(subject):
            unsaid -= find_subject(event.text)
    if 2 * len(unsaid) > len(subject):
        facts = replace(facts, title="")
    edited = {edit.path for edit in session.edits}
    summary = summariser.summarise(facts, [path for path in dict.fromkeys(session.artifacts) if path in edited])
    return replace(to_draft(summary), title=summary.title or None), marks.list_marks(facts)


if __name__ == "__main__":
    resummarise_outdated()
