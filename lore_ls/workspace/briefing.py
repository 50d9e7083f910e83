"""What an agent should know without having asked: at its start, on its prompt and on the files that it opens."""

import os
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from lore_ls import settings
from lore_ls.anchor.model import Placed
from lore_ls.errors import LoreError
from lore_ls.frozen import frozen
from lore_ls.index.catalogue import Entry
from lore_ls.text.paths import lineage
from lore_ls.workspace.moment import Moment, operation
from lore_ls.workspace.placing import placed_at, record, settle, with_places
from lore_ls.workspace.records import Hits, Record, in_turns
from lore_ls.workspace.standing import weighed

if TYPE_CHECKING:
    from lore_ls.workspace.recall import Recall

# More than a few notes on a prompt read as noise, however well they match.
_ON_A_PROMPT = 3
_ON_A_TOPIC = 3
_MAX_TOPICS = 10


@frozen
class Topic:
    name: str
    records: tuple[Record, ...]
    """The best matches."""
    total: int


@frozen
class Briefing:
    general: tuple[Record, ...]
    """The open notes that hold everywhere: the user's, the repository's, and those of the agent's folder."""
    topics: tuple[Topic, ...]
    notes: int
    """How many open notes there are."""
    doubtful: int
    """How many instructions and warnings are lost, or stand on code that has changed."""
    invalid: int
    recall: "Recall | None"
    """None until a session or project has been stored."""
    tokens: int
    """The budget that the settings ask for."""

    @property
    def total(self) -> int:
        """How many things there are to tell of: notes, sessions, the project's instructions, or a problem."""
        past = self.recall and self.recall.past
        stored = past.total + bool(past.project.instructions) if past else 0
        return self.notes + stored + bool(self.recall and self.recall.problem)


@operation
def briefing(now: Moment, folder: Path | None = None, topics: Sequence[str] = (), agent: str | None = None) -> Briefing:
    """`agent` adds its stored topics; if it has none, its name is a topic."""
    names = list(dict.fromkeys(filter(None, map(str.strip, topics))))
    if len(names) > _MAX_TOPICS:
        raise LoreError(f"there are {len(names)} topics; give at most {_MAX_TOPICS}, or search for the others")
    agent = agent and agent.strip()
    recalled = None
    if os.path.exists(settings.sessions_file()):
        # Imported here, so that the hook on each file does not pay for it.
        from lore_ls.workspace.recall import recall

        recalled = recall(now, names, agent, _ON_A_TOPIC)
    on_topics = dict.fromkeys(names, Hits((), 0)) | dict(recalled.topics if recalled else {})
    if agent and not (recalled and recalled.agent):
        on_topics.setdefault(agent, Hits((), 0))
    general = _open(now, placed_at(now, lineage(now.workspace.locate(folder or now.workspace.root))))
    places = [placed for _, placed in with_places(now, now.catalogue.doubtful())]
    return Briefing(
        general=tuple(general),
        topics=tuple(_topic(now, name, sessions) for name, sessions in on_topics.items()),
        notes=now.catalogue.count_open(),
        doubtful=sum(placed.placement == "lost" or placed.freshness == "changed" for placed in places),
        invalid=len(now.catalogue.problems()),
        recall=recalled,
        tokens=settings.get(settings.BRIEFING_TOKENS, now.workspace.root, now.workspace.roots.top),
    )


@operation
def applying(now: Moment, files: Sequence[Path]) -> list[Record]:
    """The open notes that apply to any of the files, which need not exist."""
    return _open(now, placed_at(now, {path for file in files for path in lineage(now.workspace.locate(file))}))


@operation
def relevant(now: Moment, prompt: str) -> list[Record]:
    """The few open notes that the prompt is plainly about, the best first."""
    # Imported here, so that the hook on each file does not pay for it.
    from lore_ls.index.relevance import strong_matches

    settle(now)
    return _open(now, with_places(now, strong_matches(now.catalogue, prompt)))[:_ON_A_PROMPT]


def _topic(now: Moment, name: str, sessions: Hits) -> Topic:
    # Imported here, so that the hook on each file does not pay for it.
    from lore_ls.index.corpus import note_corpus
    from lore_ls.search.query import parse
    from lore_ls.search.ranking import rank

    corpus = weighed(now, note_corpus(now.catalogue))
    ranking = rank([corpus], parse(name), _ON_A_TOPIC, date.today())
    entries = [entry for match in ranking.matches for entry in now.catalogue.numbered(match.number)]
    notes = [record(now, *pair) for pair in with_places(now, entries)]
    return Topic(name, in_turns(notes, sessions.records), ranking.totals[corpus] + sessions.total)


def _open(now: Moment, found: Iterable[tuple[Entry, Placed]]) -> list[Record]:
    records = (record(now, entry, placed) for entry, placed in found if entry.note.status == "open")
    return [one for one in records if one.status == "open"]
