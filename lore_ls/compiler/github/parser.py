"""Converts GitHub's JSON, with all its pages, to records."""

from lore_ls.compiler.github.records import Closure, Comment, GitHubUser, PullRequest, Review, Thread
from lore_ls.remote.replies import Json
from lore_ls.text.scrub import scrub

# A comment that was hidden as outdated or resolved still tells what was decided.
_MODERATED = ("spam", "abuse")


def get_nodes(connection: Json | None) -> list[Json]:
    """Returns a list's nodes without the nulls that GitHub gives for what it cannot show, such as a huge diff."""
    return [node for node in (connection or {}).get("nodes") or () if node]


def parse_pull_request(node: Json, agent: str | None) -> PullRequest:
    opening = _parse_comment(node)
    comments = tuple(map(_parse_comment, _get_published(node["comments"])))
    reviews = tuple(
        Review(**vars(_parse_comment(review)), verdict=review["state"].lower(), commit=_get_oid(review["commit"]))
        for review in _get_published(node["reviews"])
        # Every inline comment is wrapped in a review that says nothing.
        if review["body"].strip() or review["state"] != "COMMENTED"
    )
    threads = tuple(filter(None, map(_parse_thread, get_nodes(node["reviewThreads"]))))
    replies = [reply for thread in threads for reply in thread.comments]
    return PullRequest(
        repository=node["repository"]["nameWithOwner"],
        number=node["number"],
        title=scrub(node["title"]),
        **vars(opening),
        updated=node["updatedAt"],
        agent=agent,
        base_commit=node["baseRefOid"],
        paths=tuple(file["path"] for file in get_nodes(node["files"])),
        comments=comments,
        reviews=reviews,
        threads=threads,
        outcome=_parse_closure(node, [said.author for said in (opening, *comments, *reviews, *replies)]),
    )


def _get_published(connection: Json | None) -> list[Json]:
    """Returns the nodes without those that moderators hid, and without the drafts of the user's own review."""
    return [
        node
        for node in get_nodes(connection)
        if node.get("state") != "PENDING" and (node["minimizedReason"] or "").lower() not in _MODERATED
    ]


def _parse_comment(node: Json) -> Comment:
    author = _parse_author(node["author"], node["authorAssociation"].lower())
    return Comment(author, _clean(node["body"]), node["url"], node["createdAt"])


def _parse_author(actor: Json | None, association: str) -> GitHubUser:
    if not actor:
        return GitHubUser("ghost", "none", False)
    return GitHubUser(actor["login"], association, actor["__typename"] == "Bot")


def _parse_thread(node: Json) -> Thread | None:
    comments = _get_published(node["comments"])
    if not comments:
        return None
    first, is_on_line = get_nodes(node["comments"])[0], node["subjectType"] != "FILE"
    return Thread(
        id=node["id"],
        path=node["path"],
        line=node["originalLine"] if is_on_line else None,
        start_line=node["originalStartLine"] if is_on_line else None,
        side="left" if node["diffSide"] == "LEFT" else "right",
        commit=_get_oid(first["originalCommit"]),
        diff_hunk=_clean(first["diffHunk"]),
        comments=tuple(map(_parse_comment, comments)),
    )


def _parse_closure(node: Json, writers: list[GitHubUser]) -> Closure:
    if node["state"] == "OPEN":
        return Closure("open", None, node["url"], None, None)
    closing = next(iter(get_nodes(node["timelineItems"])), {})
    is_merged = node["state"] == "MERGED"
    actor = node["mergedBy"] if is_merged else closing.get("actor")
    author = _parse_author(actor, "unknown") if actor else None
    if author:
        author = next((one for one in writers if (one.login, one.is_bot) == (author.login, author.is_bot)), author)
    commit = _get_oid(node["mergeCommit"]) if is_merged else None
    return Closure(
        "merged" if is_merged else "closed", author, closing.get("url") or node["url"], node["closedAt"], commit
    )


def _get_oid(commit: Json | None) -> str | None:
    return commit["oid"] if commit else None


def _clean(text: str) -> str:
    return scrub(text.replace("\r\n", "\n"))
