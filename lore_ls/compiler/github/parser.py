"""From GitHub's JSON, with all its pages, to records."""

from lore_ls.compiler.github.gh import Json
from lore_ls.compiler.github.records import Closure, Comment, GitHubUser, PullRequest, Review, Thread
from lore_ls.text.scrub import scrub

# A comment that was hidden as outdated or resolved still tells what was decided.
_MODERATED = ("spam", "abuse")


def nodes(connection: Json | None) -> list[Json]:
    """GitHub gives null for what it cannot show, such as the files of a huge diff."""
    return [node for node in (connection or {}).get("nodes") or () if node]


def pull_request(node: Json, agent: str | None) -> PullRequest:
    opening = _comment(node)
    comments = tuple(map(_comment, _published(node["comments"])))
    reviews = tuple(
        Review(**vars(_comment(review)), verdict=review["state"].lower(), commit=_oid(review["commit"]))
        for review in _published(node["reviews"])
        # Every inline comment is wrapped in a review that says nothing.
        if review["body"].strip() or review["state"] != "COMMENTED"
    )
    threads = tuple(filter(None, map(_thread, nodes(node["reviewThreads"]))))
    replies = [reply for thread in threads for reply in thread.comments]
    return PullRequest(
        repository=node["repository"]["nameWithOwner"],
        number=node["number"],
        title=scrub(node["title"]),
        **vars(opening),
        updated=node["updatedAt"],
        agent=agent,
        base_commit=node["baseRefOid"],
        paths=tuple(file["path"] for file in nodes(node["files"])),
        comments=comments,
        reviews=reviews,
        threads=threads,
        outcome=_outcome(node, [said.author for said in (opening, *comments, *reviews, *replies)]),
    )


def _published(connection: Json | None) -> list[Json]:
    """Without what moderators hid, and the drafts of the user's own review."""
    return [
        node
        for node in nodes(connection)
        if node.get("state") != "PENDING" and (node["minimizedReason"] or "").lower() not in _MODERATED
    ]


def _comment(node: Json) -> Comment:
    author = _author(node["author"], node["authorAssociation"].lower())
    return Comment(author, _text(node["body"]), node["url"], node["createdAt"])


def _author(actor: Json | None, association: str) -> GitHubUser:
    return (
        GitHubUser(actor["login"], association, actor["__typename"] == "Bot")
        if actor
        else GitHubUser("ghost", "none", False)
    )


def _thread(node: Json) -> Thread | None:
    comments = _published(node["comments"])
    if not comments:
        return None
    first, is_on_line = nodes(node["comments"])[0], node["subjectType"] != "FILE"
    return Thread(
        id=node["id"],
        path=node["path"],
        line=node["originalLine"] if is_on_line else None,
        start_line=node["originalStartLine"] if is_on_line else None,
        side="left" if node["diffSide"] == "LEFT" else "right",
        commit=_oid(first["originalCommit"]),
        diff_hunk=_text(first["diffHunk"]),
        comments=tuple(map(_comment, comments)),
    )


def _outcome(node: Json, writers: list[GitHubUser]) -> Closure:
    if node["state"] == "OPEN":
        return Closure("open", None, node["url"], None, None)
    closing = next(iter(nodes(node["timelineItems"])), {})
    is_merged = node["state"] == "MERGED"
    actor = node["mergedBy"] if is_merged else closing.get("actor")
    author = _author(actor, "unknown") if actor else None
    if author:
        author = next((one for one in writers if (one.login, one.is_bot) == (author.login, author.is_bot)), author)
    commit = _oid(node["mergeCommit"]) if is_merged else None
    return Closure(
        "merged" if is_merged else "closed", author, closing.get("url") or node["url"], node["closedAt"], commit
    )


def _oid(commit: Json | None) -> str | None:
    return commit["oid"] if commit else None


def _text(text: str) -> str:
    return scrub(text.replace("\r\n", "\n"))
