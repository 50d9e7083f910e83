"""A GitHub for the real `gh` to talk to. It runs each query against the part of GitHub's schema that we use.

    def test_it(github):                             # the fixture points `gh` at it; the repository is acme/shop
        github.add(7, body="Retry", threads=[thread("pay.py", 12, comment("Never retry"))])

`gh` reaches it through a Unix socket, whatever host it asks for, so no request can leave the machine.
"""

import itertools
import json
import socketserver
import tempfile
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from graphql import build_schema, graphql_sync

from tests.claims.model_server import Raw, send

REPOSITORY = "acme/shop"
TOKEN = "made-up"
TIME = "2026-01-02T03:04:05Z"

_WRITING = "author: Actor authorAssociation: String! body: String! url: String! createdAt: String!"
_COMMENT = f"{_WRITING} minimizedReason: String"
_PAGED = "(first: Int!, after: String)"
_LISTS = "PullRequest PullRequestCommit File IssueComment PullRequestReview PullRequestReviewThread InlineComment"
_SCHEMA = build_schema(
    f"""
    type Query {{
      repository(owner: String!, name: String!): Repository node(id: ID!): Node nodes(ids: [ID!]!): [Node]!
    }}
    interface Node {{ id: ID! }}
    interface Actor {{ login: String! }}
    type User implements Actor {{ login: String! }}
    type Bot implements Actor {{ login: String! }}
    enum PullRequestState {{ OPEN CLOSED MERGED }}
    enum Word {{ UPDATED_AT DESC CLOSED_EVENT }}
    input Order {{ field: Word! direction: Word! }}
    type PageInfo {{ hasNextPage: Boolean! endCursor: String }}
    type Repository {{
      nameWithOwner: String!
      pullRequests(states: [PullRequestState!], first: Int!, after: String, orderBy: Order!): PullRequestPage!
    }}
    type PullRequest implements Node {{
      id: ID! number: Int! title: String! updatedAt: String! {_WRITING} repository: Repository!
      headRefName: String! baseRefOid: String!
      state: PullRequestState! closedAt: String mergedBy: Actor mergeCommit: Commit
      timelineItems(last: Int!, itemTypes: [Word!]): Timeline!
      commits{_PAGED}: PullRequestCommitPage! files{_PAGED}: FilePage comments{_PAGED}: IssueCommentPage!
      reviews{_PAGED}: PullRequestReviewPage reviewThreads{_PAGED}: PullRequestReviewThreadPage!
    }}
    type Timeline {{ nodes: [ClosedEvent] }}
    type ClosedEvent {{ actor: Actor url: String! }}
    type Commit {{ oid: String! message: String! }}
    type PullRequestCommit {{ commit: Commit! }}
    type File {{ path: String! }}
    type IssueComment {{ {_COMMENT} }}
    type PullRequestReview {{ {_COMMENT} state: String! commit: Commit }}
    type InlineComment {{ {_COMMENT} state: String! diffHunk: String! originalCommit: Commit }}
    type PullRequestReviewThread implements Node {{
      id: ID! path: String! subjectType: String! originalLine: Int originalStartLine: Int diffSide: String!
      comments{_PAGED}: InlineCommentPage!
    }}
    """
    + "".join(f"type {name}Page {{ pageInfo: PageInfo! nodes: [{name}] }}" for name in _LISTS.split())
)
_serial = itertools.count(1)


def actor(login):
    """`name[bot]` is an app, and None a deleted account."""
    return login and {"__typename": "Bot" if login.endswith("[bot]") else "User", "login": login.removesuffix("[bot]")}


def comment(body, author="maintainer", association="MEMBER", **fields):
    """Further fields, here and below, have GitHub's names."""
    url = f"https://github.localhost/{REPOSITORY}/comment/{next(_serial)}"
    return {
        "author": actor(author),
        "authorAssociation": association,
        "body": body,
        "url": url,
        "createdAt": TIME,
    } | fields


def review(state, body="", commit="a" * 40, **options):
    return comment(body, state=state, commit={"oid": commit}, **options)


def thread(path, line, *comments, commit="a" * 40, hunk="", **fields):
    place = {"state": "SUBMITTED", "diffHunk": hunk, "originalCommit": commit and {"oid": commit}}
    return {
        "__typename": "PullRequestReviewThread",
        "id": f"thread-{next(_serial)}",
        "path": path,
        "subjectType": "LINE",
        "originalLine": line,
        "diffSide": "RIGHT",
        "comments": [place | one for one in comments],
    } | fields


class GitHubServer:
    def __init__(self):
        self.pulls = {}
        self.calls = []
        self.hosts = set()
        self.intercept = lambda call: None
        """Gets each call's query and variables, and may give a `Raw` to send in place of the answer."""
        # A socket's path is limited to about 100 bytes, which pytest's folders can exceed.
        self._folder = tempfile.TemporaryDirectory()
        socket = Path(self._folder.name, "socket")
        Path(self._folder.name, "config.yml").write_text(f'version: "1"\nhttp_unix_socket: {socket}\n')
        self._server = socketserver.ThreadingUnixStreamServer(str(socket), _Handler)
        self._server.github = self
        self.variables = {
            "GH_CONFIG_DIR": self._folder.name,
            "GH_HOST": "github.localhost",
            "GH_TOKEN": TOKEN,
            "GH_TELEMETRY": "0",
            "GH_NO_UPDATE_NOTIFIER": "1",
        }

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        self._folder.cleanup()

    def add(
        self,
        number,
        body="",
        *,
        author="copilot-swe-agent[bot]",
        association="CONTRIBUTOR",
        state="MERGED",
        closer="maintainer",
        commits=("Change it",),
        paths=(),
        threads=(),
        **fields,
    ):
        """By default an agent's, merged. Of those updated at the same time, a higher number is newer."""
        url = f"https://github.localhost/{REPOSITORY}/pull/{number}"
        self.pulls[number] = comment(body, author, association, url=url) | {
            "__typename": "PullRequest",
            "id": f"pull-{number}",
            "number": number,
            "title": f"Change {number}",
            "updatedAt": TIME,
            "repository": {"nameWithOwner": REPOSITORY},
            "headRefName": "topic",
            "baseRefOid": "b" * 40,
            "state": state,
            "closedAt": None if state == "OPEN" else TIME,
            "mergedBy": actor(closer) if state == "MERGED" else None,
            "mergeCommit": {"oid": "c" * 40} if state == "MERGED" else None,
            "timelineItems": {"nodes": [] if state == "OPEN" else [{"actor": actor(closer), "url": f"{url}#event"}]},
            "commits": [{"commit": {"message": message}} for message in commits],
            "files": [{"path": path} for path in paths],
            "comments": [],
            "reviews": [],
            "reviewThreads": list(threads),
            **fields,
        }
        return self.pulls[number]

    def answer(self, call, headers):
        self.calls.append(call)
        self.hosts.add(headers["host"])
        if headers["authorization"] != f"token {TOKEN}":
            return Raw(401, {"message": "Bad credentials"})
        if reply := self.intercept(call):
            return reply
        root = {"repository": self._repository, "node": self._node, "nodes": lambda ids: list(map(self._node, ids))}
        done = graphql_sync(_SCHEMA, call["query"], root, variable_values=call["variables"], field_resolver=_resolve)
        errors = [
            error.formatted | ({"type": "NOT_FOUND"} if isinstance(error.original_error, LookupError) else {})
            for error in done.errors or ()
        ]
        return Raw(200, {"data": done.data} | ({"errors": errors} if errors else {}))

    def _repository(self, owner, name):
        if f"{owner}/{name}".lower() != REPOSITORY:
            return LookupError(f"Could not resolve to a Repository with the name '{owner}/{name}'.")
        return {"pullRequests": self._listed}

    def _listed(self, states=None, **_):
        pulls = [pull for pull in self.pulls.values() if not states or pull["state"] in states]
        return sorted(pulls, key=lambda pull: (pull["updatedAt"], pull["number"]), reverse=True)

    def _node(self, id):
        nodes = (node for pull in self.pulls.values() for node in (pull, *pull["reviewThreads"]))
        return next((node for node in nodes if node["id"] == id), LookupError(f"Could not resolve to a node: {id}"))


def _resolve(source, info, **arguments):
    value = source.get(info.field_name)
    value = value(**arguments) if callable(value) else value
    if "first" not in arguments or value is None:
        return value
    assert 1 <= arguments["first"] <= 100
    start = int(arguments.get("after") or 0)
    end = start + arguments["first"]
    return {"nodes": value[start:end], "pageInfo": {"hasNextPage": end < len(value), "endCursor": str(end)}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        send(self, self.server.github.answer(json.loads(b"".join(self._chunks())), self.headers))

    def _chunks(self):
        """`gh` streams what it reads from stdin."""
        while size := int(self.rfile.readline(), 16):
            yield self.rfile.read(size)
            self.rfile.readline()
        self.rfile.readline()

    def log_message(self, *_):
        pass
