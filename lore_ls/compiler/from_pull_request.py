"""Converts a pull request to material."""

import re
from collections.abc import Iterator
from dataclasses import replace

from lore_ls.compiler.github.records import Comment, PullRequest, Thread
from lore_ls.compiler.material import Material, Remark, ReviewedLine, clip
from lore_ls.notes.claim import Citation
from lore_ls.sessions.records import EditedCode
from lore_ls.sessions.transcripts.cleanup import clean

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


def format_origin(pull: PullRequest) -> str:
    return f"{pull.repository}#{pull.number}"


def make_material(pull: PullRequest) -> Material:
    state = pull.state
    is_turned_down = state == "open" and _asks_for_changes(pull)
    description = Comment(pull.author, f"{pull.title}\n\n{pull.body}", pull.url, pull.created)
    said = [(description, "description", None), *_list_comments(pull)]
    in_time = sorted(range(len(said)), key=lambda at: said[at][0].created)
    remarks = []
    for at, (comment, what, thread) in enumerate(said):
        is_declined = comment is description and (state == "closed" or is_turned_down)
        if thread and comment is thread.comments[0]:
            code = "\n".join(thread.diff_hunk.split("\n")[-_HUNK_LINES:])[-_HUNK_CHARACTERS:]
            remarks.append(Remark(f"code under review in {thread.path}", code))
        if remark := _make_remark(pull, comment, what):
            reviewed = _find_reviewed_line(pull, thread) if thread else None
            remarks.append(replace(remark, number=in_time.index(at), reviewed=reviewed, is_declined=is_declined))
    about = f"A pull request. {_TURNED_DOWN if is_turned_down else _OUTCOMES[state]}"
    return Material(about, tuple(remarks), edits=tuple(map(EditedCode, pull.paths)))


def _list_comments(pull: PullRequest) -> Iterator[tuple[Comment, str, Thread | None]]:
    for thread in pull.threads:
        yield from ((comment, "comment on that code", thread) for comment in thread.comments)
    general = [(comment, "comment") for comment in pull.comments]
    general += [(review, f"review ({review.verdict.replace('_', ' ')})") for review in pull.reviews]
    yield from ((comment, what, None) for comment, what in sorted(general, key=lambda pair: pair[0].created))


def _make_remark(pull: PullRequest, comment: Comment, what: str) -> Remark | None:
    text, author = clean(_NOT_SAID.sub("", comment.body), _LONGEST_COMMENT), comment.author
    if not text:
        return None
    actor, day = "agent" if author.is_bot else "user", comment.created[:10]
    cited = Citation("", "pull-request", format_origin(pull), comment.url, actor, author.login, author.association, day)
    role = "its author" if author == pull.author else "an outsider" if author.is_outsider else "a maintainer"
    is_report = author.is_bot and author != pull.author
    return Remark(f"{what} by {role}", clip(text, _LONGEST_FROM_BOT) if is_report else text, text, cited)


def _asks_for_changes(pull: PullRequest) -> bool:
    """Whether any maintainer's last verdict asks for changes."""
    verdicts = {
        review.author.login: review.verdict
        for review in sorted(pull.reviews, key=lambda review: review.created)
        if not review.author.is_outsider and review.verdict != "commented"
    }
    return "changes_requested" in verdicts.values()


def _find_reviewed_line(pull: PullRequest, thread: Thread) -> ReviewedLine:
    """Returns the commented line, or the first with text of a range."""
    sign, commit = ("+", thread.commit) if thread.side == "right" else ("-", pull.base_commit)
    lines = [line[1:] for line in thread.diff_hunk.split("\n") if line[:1] in (sign, " ")]
    if thread.line is None or not lines:
        return ReviewedLine(thread.path, thread.start_line or thread.line, commit, "", "")
    length = min(len(lines), max(1, thread.line - (thread.start_line or thread.line) + 1))
    at = next((at for at in range(len(lines) - length, len(lines)) if lines[at].strip()), len(lines) - 1)
    above = next((line for line in reversed(lines[:at]) if line.strip()), "")
    text, *below = "\n".join(line.strip() for line in lines[at:]).rstrip().split("\n")
    return ReviewedLine(thread.path, thread.line - (len(lines) - 1 - at), commit, text, above.strip(), tuple(below))
