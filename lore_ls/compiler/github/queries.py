"""The GraphQL that we send. One query reads many pull requests, where REST takes five calls for each."""

from typing import NamedTuple


class PagedList(NamedTuple):
    """A list inside a node, which may go on beyond its first page."""

    owner: str
    name: str
    size: int
    """The size of the first page. GitHub charges for the product of nested sizes."""
    fields: str

    def first_page(self) -> str:
        return f"{self.name}(first: {self.size}) {{ {_PAGE} nodes {{ {self.fields} }} }}"

    def next_page(self) -> str:
        page = f"{self.name}(first: $size, after: $after) {{ {_PAGE} nodes {{ {self.fields} }} }}"
        return (
            f"query($id: ID!, $size: Int!, $after: String) {{ node(id: $id) {{ ... on {self.owner} {{ {page} }} }} }}"
        )


_PAGE = "pageInfo { hasNextPage endCursor }"
_ACTOR = "{ __typename login }"
_WRITING = f"author {_ACTOR} authorAssociation body url createdAt"
_COMMENT = f"{_WRITING} minimizedReason"

COMMITS = PagedList("PullRequest", "commits", 30, "commit { message }")
REPLIES = PagedList("PullRequestReviewThread", "comments", 20, f"{_COMMENT} state diffHunk originalCommit {{ oid }}")
THREADS = PagedList(
    "PullRequest",
    "reviewThreads",
    50,
    f"id path subjectType originalLine originalStartLine diffSide {REPLIES.first_page()}",
)
PARTS = (
    PagedList("PullRequest", "files", 100, "path"),
    PagedList("PullRequest", "comments", 100, _COMMENT),
    PagedList("PullRequest", "reviews", 100, f"{_COMMENT} state"),
    THREADS,
)

LISTING = f"""
query($owner: String!, $name: String!, $states: [PullRequestState!], $size: Int!, $after: String) {{
  repository(owner: $owner, name: $name) {{
    pullRequests(states: $states, first: $size, after: $after, orderBy: {{field: UPDATED_AT, direction: DESC}}) {{
      {_PAGE}
      nodes {{ id number updatedAt author {_ACTOR} headRefName body {COMMITS.first_page()} }}
    }}
  }}
}}"""

DETAILS = f"""
query($ids: [ID!]!) {{
  nodes(ids: $ids) {{
    ... on PullRequest {{
      id number title state updatedAt {_WRITING} repository {{ nameWithOwner }} baseRefOid
      {" ".join(part.first_page() for part in PARTS)}
    }}
  }}
}}"""
