"""A pull request as material."""

import re
from collections.abc import Iterator
from dataclasses import replace

from lore_ls.compiler.github.records import Comment, PullRequest, Thread
from lore_ls.compiler.material import Material, Remark, ReviewedLine, clipped
from lore_ls.notes.claim import Citation
from lore_ls.sessions.records import EditedCode
from lore_ls.sessions.transcripts.cleanup import cleaned

_LONGEST_COMMENT = 16_000
# Bots post long reports on coverage and previews.
_LONGEST_FROM_BOT = 2000
_HUNK_LINES, _HUNK_CHARACTERS = 8, 800
# A quotation is someone else's words, and an HTML comment is hidden from the people who review.
_NOT_SAID = re.compile(r"<!--.*?(?:-->|\Z)|^ *>[^\n]*", re.MULTILINE | re.DOTALL)
_OUTCOMES = {
    "merged": "It was merged.",
    "closed": "It was closed without a merge, so what it proposes was not adopted.",
    "open": "It is still open, so what it proposes is not decided.",
}
_TURNED_DOWN = "It is still open, and its review asks for changes, so what it proposes was not adopted."


def origin(pull: PullRequest) -> str:
    return f"{pull.repository}#{pull.number}"


def material(pull: PullRequest) -> Material:
    state = pull.outcome.state
    is_turned_down = state == "open" and _asks_for_changes(pull)
    description = Comment(pull.author, f"{pull.title}\n\n{pull.body}", pull.url, pull.created)
    said = [(description, "description", None), *_discussion(pull)]
    in_time = sorted(range(len(said)), key=lambda at: said[at][0].created)
    remarks = []
    for at, (comment, what, thread) in enumerate(said):
        is_declined = comment is description and (state == "closed" or is_turned_down)
        if thread and comment is thread.comments[0]:
            code = "\n".join(thread.diff_hunk.split("\n")[-_HUNK_LINES:])[-_HUNK_CHARACTERS:]
            remarks.append(Remark(f"code under review in {thread.path}", code))
        if remark := _remark(pull, comment, what):
            spot = _spot(pull, thread) if thread else None
            remarks.append(replace(remark, number=in_time.index(at), spot=spot, is_declined=is_declined))
    about = f"A pull request. {_TURNED_DOWN if is_turned_down else _OUTCOMES[state]}"
    return Material(about, tuple(remarks), edits=tuple(map(EditedCode, pull.paths)))


def _discussion(pull: PullRequest) -> Iterator[tuple[Comment, str, Thread | None]]:
    for thread in pull.threads:
        yield from ((comment, "comment on that code", thread) for comment in thread.comments)
    general = [(comment, "comment") for comment in pull.comments]
    general += [(review, f"review ({review.verdict.replace('_', ' ')})") for review in pull.reviews]
    yield from ((comment, what, None) for comment, what in sorted(general, key=lambda pair: pair[0].created))


def _remark(pull: PullRequest, comment: Comment, what: str) -> Remark | None:
    text, author = cleaned(_NOT_SAID.sub("", comment.body), _LONGEST_COMMENT), comment.author
    if not text:
        return None
    actor = "agent" if author.is_bot else "user"
    cited = Citation(
        "", "pull-request", origin(pull), comment.url, actor, author.login, author.association, comment.created[:10]
    )
    standing = "its author" if author == pull.author else "an outsider" if author.is_outsider else "a maintainer"
    is_report = author.is_bot and author != pull.author
    return Remark(f"{what} by {standing}", clipped(text, _LONGEST_FROM_BOT) if is_report else text, text, cited)


def _asks_for_changes(pull: PullRequest) -> bool:
    """Each maintainer's last verdict counts."""
    verdicts = {
        review.author.login: review.verdict
        for review in sorted(pull.reviews, key=lambda review: review.created)
        if not review.author.is_outsider and review.verdict != "commented"
    }
    return "changes_requested" in verdicts.values()


def _spot(pull: PullRequest, thread: Thread) -> ReviewedLine:
    """Of a range, the first line with text, which is most often the statement or declaration that is meant."""
    sign, commit = ("+", thread.commit) if thread.side == "right" else ("-", pull.base_commit)
    rows = [row[1:] for row in thread.diff_hunk.split("\n") if row[:1] in (sign, " ")]
    if thread.line is None or not rows:
        return ReviewedLine(thread.path, thread.start_line or thread.line, commit, "", "")
    length = min(len(rows), max(1, thread.line - (thread.start_line or thread.line) + 1))
    at = next((at for at in range(len(rows) - length, len(rows)) if rows[at].strip()), len(rows) - 1)
    above = next((row for row in reversed(rows[:at]) if row.strip()), "")
    return ReviewedLine(thread.path, thread.line - (len(rows) - 1 - at), commit, rows[at].strip(), above.strip())
