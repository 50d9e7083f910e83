"""Lists a repository's pull requests, and reads in full only those that are wanted and have changed."""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from lore_ls.compiler.github import parser, queries
from lore_ls.compiler.github.authorship import detect_agent
from lore_ls.compiler.github.gh import Gh, GitHubError, UnansweredError
from lore_ls.compiler.github.records import PullRequest
from lore_ls.remote.replies import Json
from lore_ls.text.scrub import scrub

STATES = {"closed": ["CLOSED", "MERGED"], "merged": ["MERGED"], "open": ["OPEN"], "all": None}
DEFAULT_LIMIT = 50

# GitHub ends a query after ten seconds. Each size is halved when that happens.
_LISTED_AT_ONCE = 50
_READ_AT_ONCE = 10
_LONGEST_PAGE = 100
# Without a bound, a large repository that uses no agent would be listed to its end, on every run.
_LISTED_PER_WANTED = 20
_FEWEST_LISTED = 500

_HOST = r"[a-z0-9][a-z0-9.-]*\.[a-z0-9-]+(?::\d+(?=/))?"
_REPOSITORY = re.compile(
    rf"(?:(?:https://|ssh://git@|git@)?(?:www\.)?({_HOST})[/:])?(\w[\w-]*)/([\w.-]+?)(?:\.git)?/?",
    re.ASCII | re.IGNORECASE,
)


@dataclass
class FetchCounts:
    """The counts of a fetch, which are updated as it goes."""

    listed: int = 0
    by_people: int = 0
    """How many were skipped because no agent wrote them."""
    unchanged: int = 0
    fetched: int = 0
    has_older: bool = False
    """Whether the fetch ended before the list did, so that a higher limit may find more."""


def parse_repository(text: str) -> tuple[str | None, str, str]:
    """Returns the host if one is named, the owner and the name."""
    found = _REPOSITORY.fullmatch(text.strip())
    if not found:
        raise GitHubError(
            f"{scrub(text)!r:.80} does not name a repository; write OWNER/REPO, HOST/OWNER/REPO or its URL"
        )
    return found[1], found[2], found[3]


def fetch_pull_requests(
    repository: str,
    *,
    known: Mapping[int, str] | None = None,
    all_authors: bool = False,
    limit: int = DEFAULT_LIMIT,
    state: str = "closed",
    tally: FetchCounts | None = None,
    sleep: Callable[[float], None] = time.sleep,
) -> Iterator[PullRequest]:
    """Yields those of the `limit` most recently updated matches that are new or changed, newest first.

    `known` gives the `updated` of each number that the caller has. Those count towards the limit, so a repeated call
    finishes the same job and does not reach further back.
    """
    host, owner, name = parse_repository(repository)
    if state not in STATES:
        raise GitHubError(f"the state must be one of {', '.join(STATES)}, not {state!r:.40}")
    if limit < 1:
        raise GitHubError(f"the limit must be 1 or more, not {limit}")
    fetch = _Fetch(Gh(host, f"{owner}/{name}", sleep), dict(known or {}), all_authors, limit, tally or FetchCounts())
    return fetch.run({"owner": owner, "name": name, "states": STATES[state]})


@dataclass
class _Fetch:
    gh: Gh
    known: dict[int, str]
    all_authors: bool
    limit: int
    tally: FetchCounts
    read_at_once: int = _READ_AT_ONCE

    def run(self, variables: Json) -> Iterator[PullRequest]:
        seen: set[int] = set()
        matched, most_listed = 0, max(_FEWEST_LISTED, self.limit * _LISTED_PER_WANTED)
        for page in self._list_pages(variables):
            # An update during the fetch can bring one up on two pages.
            waiting = [node for node in parser.get_nodes(page) if node["number"] not in seen]
            changed = []
            while waiting and matched < self.limit:
                node = waiting.pop(0)
                seen.add(node["number"])
                self.tally.listed += 1
                if not (self.all_authors or self._is_by_agent(node)):
                    self.tally.by_people += 1
                    continue
                matched += 1
                if self.known.get(node["number"]) == node["updatedAt"]:
                    self.tally.unchanged += 1
                else:
                    changed.append(node["id"])
            yield from self._read(changed)
            if matched >= self.limit or len(seen) >= most_listed:
                self.tally.has_older = bool(waiting) or page["pageInfo"]["hasNextPage"]
                return

    def _list_pages(self, variables: Json) -> Iterator[Json]:
        size, after = min(self.limit, _LISTED_AT_ONCE) if self.all_authors else _LISTED_AT_ONCE, None
        while True:
            data, size = self._fetch_page(queries.LISTING, variables | {"after": after}, size)
            page = data["repository"]["pullRequests"]
            yield page
            if not page["pageInfo"]["hasNextPage"]:
                return
            after = page["pageInfo"]["endCursor"]

    def _is_by_agent(self, node: Json) -> bool:
        def has_traces() -> bool:
            login = (node["author"] or {}).get("login", "")
            messages = [entry["commit"]["message"] for entry in parser.get_nodes(node["commits"])]
            return detect_agent(login, node["headRefName"], node["body"], messages) is not None

        return has_traces() or (self._read_all_pages(node, queries.COMMITS) and has_traces())

    def _read(self, waiting: list[str]) -> Iterator[PullRequest]:
        while waiting:
            batch = waiting[: self.read_at_once]
            try:
                data = self.gh.query(queries.DETAILS, {"ids": batch}, can_shrink=len(batch) > 1)
            except UnansweredError:
                if len(batch) == 1:
                    raise
                self.read_at_once = len(batch) // 2
                continue
            del waiting[: len(batch)]
            for node in parser.get_nodes(data):
                for part in queries.PARTS:
                    self._read_all_pages(node, part)
                for thread in parser.get_nodes(node["reviewThreads"]):
                    self._read_all_pages(thread, queries.REPLIES)
                self.tally.fetched += 1
                yield parser.parse_pull_request(node)

    def _read_all_pages(self, node: Json, connection: queries.PagedList) -> bool:
        """Adds the further pages of one of the node's lists to it, and says whether it had any."""
        page, size, has_grown = node[connection.name], _LONGEST_PAGE, False
        while page and page["pageInfo"]["hasNextPage"]:
            variables = {"id": node["id"], "after": page["pageInfo"]["endCursor"]}
            data, size = self._fetch_page(connection.next_page(), variables, size)
            page, has_grown = (data["node"] or {}).get(connection.name), True
            node[connection.name]["nodes"] += parser.get_nodes(page)
        return has_grown

    def _fetch_page(self, query: str, variables: Json, size: int) -> tuple[Json, int]:
        """Returns one page, halving its size until GitHub answers, and the size that worked."""
        while size > 1:
            try:
                return self.gh.query(query, variables | {"size": size}, can_shrink=True), size
            except UnansweredError:
                size //= 2
        return self.gh.query(query, variables | {"size": 1}), 1
