"""Converts sessions to what search indexes and ranks."""

from lore_ls.search.corpus import Corpus
from lore_ls.search.documents import Document
from lore_ls.sessions.filters import SUPERSEDED, Filter, build_where
from lore_ls.sessions.records import Session
from lore_ls.sessions.store import Transaction

# An ancient session loses this share of its score: enough to settle a near tie, too little to hide a better match.
_AGE_SHARE = 0.05
_HALF_AGED_DAYS = 30
# A superseded session keeps this share of its score, so that it ranks below its replacement but is still found.
_SUPERSEDED_SHARE = 0.5
_TEXT = "s.title || char(10) || s.summary || char(10) || s.decisions || s.open_questions || s.artifacts"


def document(session: Session) -> Document:
    return Document(
        title=session.title,
        body="\n".join(filter(None, [session.summary, session.reasoning_notes])),
        cues=session.cues,
        labels=[*session.tags, *session.skills],
        points=[*session.decisions, *session.open_questions],
        places=[*session.artifacts, *(" ".join(filter(None, edit)) for edit in session.edits), session.branch or ""],
    )


def session_corpus(db: Transaction, wanted: Filter) -> Corpus:
    """Returns the sessions that pass the filter as a search corpus, with older and superseded ones ranked lower."""
    age = f"max(0, julianday('{db.now}') - julianday(s.active))"
    boost = f"iif({SUPERSEDED}, {_SUPERSEDED_SHARE}, 1) * (1 - {_AGE_SHARE} * {age} / ({age} + {_HALF_AGED_DAYS}))"
    sql, values = build_where(db, wanted)
    return Corpus(db.connection, "sessions", "s.active", boost, "s.id", _TEXT, sql, values)
