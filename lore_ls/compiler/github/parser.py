"""Converts GitHub's JSON, with all its pages, to records."""

from lore_ls.compiler.github.records import Comment, GitHubUser, PullRequest, Review, Thread
from lore_ls.remote.replies import Json
from lore_ls.text.scrub import scrub

# A comment that was hidden as outdated or resolved still tells what was decided.
_MODERATED = ("spam", "abuse")


def get_nodes(connection: Json | None) -> list[Json]:
    """Returns a list's nodes without the nulls that GitHub gives for what it cannot show, such as a huge diff."""
    return [node for node in (connection or {}).get("nodes") or () if node]


def parse_pull_request(node: Json) -> PullRequest:
    comments = tuple(map(_parse_comment, _get_published(node["comments"])))
    reviews = tuple(
        Review(**vars(_parse_comment(review)), verdict=review["state"].lower())
        for review in _get_published(node["reviews"])
        # Every inline comment is wrapped in a review that says nothing.
        if review["body"].strip() or review["state"] != "COMMENTED"
    )
    threads = tuple(filter(None, map(_parse_thread, get_nodes(node["reviewThreads"]))))
    return PullRequest(
        repository=node["repository"]["nameWithOwner"],
        number=node["number"],
        title=scrub(node["title"]),
        **vars(_parse_comment(node)),
        updated=node["updatedAt"],
        base_commit=node["baseRefOid"],
        paths=tuple(file["path"] for file in get_nodes(node["files"])),
        comments=comments,
        reviews=reviews,
        threads=threads,
        state=node["state"].lower(),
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
        path=node["path"],
        line=node["originalLine"] if is_on_line else None,
        start_line=node["originalStartLine"] if is_on_line else None,
        side="left" if node["diffSide"] == "LEFT" else "right",
        commit=(first["originalCommit"] or {}).get("oid"),
        diff_hunk=_clean(first["diffHunk"]),
        comments=tuple(map(_parse_comment, comments)),
    )


def _clean(text: str) -> str:
    return scrub(text.replace("\r\n", "\n"))
