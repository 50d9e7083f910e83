"""Fetching pull requests, with the real `gh`."""

import pytest

from lore_ls.compiler.github.authorship import detect_agent
from lore_ls.compiler.github.gh import GitHubError, RateLimitError
from lore_ls.compiler.github.pull_requests import FetchCounts, fetch_pull_requests, parse_repository
from lore_ls.compiler.github.records import GitHubUser
from tests.claims.github_server import REPOSITORY, comment, review, thread
from tests.claims.model_server import Raw

SECRET = "gh" + "o_" + "a1B2" * 9
TRAILER = "Fix it\n\nCo-Authored-By: Claude <noreply@anthropic.com>"
SPENT = Raw(
    200,
    {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]},
    {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1800000000"},
)


def fetch(repository=REPOSITORY, **options):
    return list(fetch_pull_requests(repository, **{"sleep": lambda _: None} | options))


def numbers(**options):
    return [pull.number for pull in fetch(**options)]


def test_all_that_was_said_comes_with_its_author_and_place(github, variables):
    variables(GH_FORCE_TTY=1, CLICOLOR_FORCE=1, GH_DEBUG="api")
    hunk = "@@ -1,2 +1,3 @@\n def charge():\n+    retry()"
    inline = [comment("Never retry"), comment("Why?", "passer-by", "NONE"), comment("Draft", state="PENDING")]
    github.add(
        7,
        "Retry 日本\r\n\r\nMore",
        state="CLOSED",
        paths=["pay.py"],
        comments=[comment("Buy now", minimizedReason="SPAM"), comment("Old", None, "NONE", minimizedReason="outdated")],
        reviews=[
            review("COMMENTED"),
            review("PENDING", "Draft"),
            review("CHANGES_REQUESTED", "No"),
            review("APPROVED"),
        ],
        threads=[
            thread("pay.py", 2, *inline, commit="d" * 40, hunk=hunk, originalStartLine=1),
            thread("old.py", 1, comment("Keep"), commit=None, subjectType="FILE", diffSide="LEFT"),
            thread("pay.py", 1, comment("Draft", state="PENDING")),
        ],
    )
    [pull] = fetch("ACME/Shop")
    assert (pull.repository, pull.title, pull.body, pull.paths) == (
        REPOSITORY,
        "Change 7",
        "Retry 日本\n\nMore",
        ("pay.py",),
    )
    assert (pull.state, pull.author) == ("closed", GitHubUser("copilot-swe-agent", "contributor", True))
    assert [(said.author.login, said.body) for said in pull.comments] == [("ghost", "Old")]
    assert [(said.verdict, said.body) for said in pull.reviews] == [("changes_requested", "No"), ("approved", "")]
    first, second = pull.threads
    assert (first.path, first.start_line, first.line, first.side) == ("pay.py", 1, 2, "right")
    assert (first.commit, first.diff_hunk) == ("d" * 40, hunk)
    assert [(said.url, said.author.is_outsider) for said in first.comments] == [
        (inline[0]["url"], False),
        (inline[1]["url"], True),
    ]
    assert (second.line, second.side, second.commit) == (None, "left", None)


def test_all_text_is_scrubbed(github):
    threads = [thread("a.py", 1, comment(SECRET), hunk=SECRET)]
    github.add(
        1, SECRET, title=SECRET, comments=[comment(SECRET)], reviews=[review("APPROVED", SECRET)], threads=threads
    )
    text = repr(fetch())
    assert SECRET not in text and text.count("[REDACTED:github-token]") == 6


def test_state_authors_and_limit(github):
    github.add(1, files=None)
    github.add(2, state="CLOSED")
    github.add(3, state="OPEN")
    github.add(4, author="maintainer")
    tally = FetchCounts()
    closed, merged = fetch(tally=tally)
    assert tally == FetchCounts(listed=3, by_people=1, fetched=2)
    assert (closed.state, merged.state) == ("closed", "merged")
    assert [pull.state for pull in fetch(state="open")] == ["open"]
    assert numbers(state="merged", all_authors=True) == [4, 1]
    tally = FetchCounts()
    assert numbers(state="all", limit=2, tally=tally) == [3, 2] and tally.has_older


def test_inner_lists_are_read_to_their_end(github):
    def many(count):
        return [comment(str(number)) for number in range(count)]

    github.add(
        1,
        author="maintainer",
        commits=["Step"] * 40 + [TRAILER],
        paths=[f"{number}.py" for number in range(101)],
        comments=many(201),
        reviews=[review("APPROVED")] * 101,
        threads=[thread("a.py", line, *many(21 if line == 51 else 1)) for line in range(1, 52)],
    )
    [pull] = fetch()
    assert (len(pull.paths), len(pull.reviews), len(pull.threads)) == (101, 101, 51)
    assert [said.body for said in pull.comments] == list(map(str, range(201)))
    assert len(pull.threads[-1].comments) == 21
    assert len(github.calls) == 9


def test_calls_are_few_and_fewer_the_second_time(github):
    for number in range(1, 151):
        github.add(number, author="maintainer", commits=[TRAILER if number % 2 else "Step"])
    known = {pull.number: pull.updated for pull in fetch()}
    assert (list(known), len(github.calls)) == (list(range(149, 50, -2)), 8)
    github.calls.clear()
    tally = FetchCounts()
    assert (numbers(known=known, tally=tally), tally.unchanged, len(github.calls)) == ([], 50, 2)
    github.pulls[51]["updatedAt"] = "2026-02-02T00:00:00Z"
    assert numbers(known=known) == [51]


def test_a_repository_without_agents_is_not_listed_to_its_end(github):
    for number in range(1, 520):
        github.add(number, author="maintainer")
    tally = FetchCounts()
    assert numbers(limit=1, tally=tally) == []
    assert (tally, len(github.calls)) == (FetchCounts(listed=500, by_people=500, has_older=True), 10)


def test_a_run_that_met_the_rate_limit_is_resumed(github):
    for number in range(1, 16):
        github.add(number)
    github.intercept = lambda _: SPENT if len(github.calls) == 3 else None
    known = {}
    with pytest.raises(RateLimitError, match=r"run this again after \d\d:\d\d"):
        for pull in fetch_pull_requests(REPOSITORY, known=known, sleep=pytest.fail):
            known[pull.number] = pull.updated
    assert (len(known), len(github.calls)) == (10, 3)
    assert numbers(known=known) == [5, 4, 3, 2, 1]


def test_pull_requests_that_move_or_vanish_during_the_fetch(github):
    for number in range(1, 53):
        github.add(number, author="claude[bot]" if number < 6 else "maintainer")

    def change(_):
        if len(github.calls) == 2:
            del github.pulls[5]
            github.add(60)
            github.add(61)

    github.intercept = change
    assert numbers() == [4, 3, 2, 1]


def test_a_query_that_github_gives_up_on_is_halved(github):
    def heavy(call):
        variables = call["variables"]
        if variables.get("size", 0) > 25 or len(variables.get("ids", ())) > 2:
            return Raw(502, "<html>", {"content-type": "text/html"})
        return None

    for number in range(1, 5):
        github.add(number)
    github.intercept = heavy
    assert (numbers(), len(github.calls)) == ([4, 3, 2, 1], 5)


def test_a_short_throttle_and_a_lost_connection_are_waited_out(github):
    github.add(1)
    replies = iter([Raw(403, {"message": "You have exceeded a secondary rate limit"}, {"retry-after": "9"}), Raw(None)])
    github.intercept = lambda _: next(replies, None)
    pauses = []
    assert (numbers(sleep=pauses.append), pauses) == ([1], [9, 8])


@pytest.mark.parametrize(
    ("reply", "message", "calls"),
    [
        (Raw(429, {"message": "Slow down"}, {"retry-after": "900"}), "again in 900 s", 1),
        (Raw(200, {"errors": [{"type": "FORBIDDEN", "message": "SAML enforcement"}]}), "denied access.*SAML", 1),
        (Raw(200, {"errors": [{"message": "Field 'x' doesn't exist"}]}), "refused the query.*too old", 1),
        (Raw(503, {"message": "Down"}), "HTTP 503: Down.*again later", 3),
        (Raw(200, '{"data": {"repos'), "did not answer", 3),
    ],
)
def test_refusals(github, reply, message, calls):
    github.intercept = lambda _: reply
    with pytest.raises(GitHubError, match=message):
        fetch(all_authors=True, limit=1)
    assert len(github.calls) == calls


def test_no_repository_no_login_and_no_gh(github, variables, tmp_path):
    with pytest.raises(GitHubError, match="does not find acme/shoe; check the name"):
        fetch("acme/shoe")
    variables(GH_TOKEN="expired")
    with pytest.raises(GitHubError, match=r"Bad credentials.*gh auth login"):
        fetch()
    variables(GH_TOKEN=None, GH_HOST=None)
    with pytest.raises(GitHubError, match="not logged in; run `gh auth login`"):
        fetch()
    variables(PATH=tmp_path)
    with pytest.raises(GitHubError, match="`gh` is not on PATH; install it"):
        fetch()
    assert len(github.calls) == 2


def test_a_url_names_the_host(github, variables):
    variables(GH_HOST="other.localhost")
    assert fetch(f"https://github.localhost/{REPOSITORY}.git") == []
    assert github.hosts == {"api.github.localhost"}


def test_how_a_repository_is_named():
    assert parse_repository(" a-b/c.js/ ") == (None, "a-b", "c.js")
    assert (
        parse_repository("git@git.example:a/b.git") == parse_repository("git.example/a/b") == ("git.example", "a", "b")
    )
    for wrong in ("shop", "a/b/c", "-a/b", "a/b c", "git.example/a", "https://me:hidden@git.example/a/b"):
        with pytest.raises(GitHubError, match="write OWNER/REPO") as raised:
            parse_repository(wrong)
        assert "hidden" not in str(raised.value)
    with pytest.raises(GitHubError, match="one of closed, merged, open, all"):
        fetch_pull_requests(REPOSITORY, state="done")
    with pytest.raises(GitHubError, match="1 or more"):
        fetch_pull_requests(REPOSITORY, limit=0)


@pytest.mark.parametrize(
    ("traces", "agent"),
    [
        ({"login": "Copilot"}, "copilot"),
        ({"login": "devin-ai-integration[bot]", "commit": TRAILER}, "devin"),
        ({"commit": TRAILER}, "claude-code"),
        ({"commit": "Fix\n\nAssisted-by: Claude Sonnet 4.5\r\n"}, "claude-code"),
        ({"commit": "Fix\n\nCo-authored-by: Cursor Agent <cursoragent@cursor.com>"}, "cursor"),
        ({"body": "🤖 Generated with [Claude Code](https://claude.com/claude-code)"}, "claude-code"),
        ({"body": "[Codex Task](https://chatgpt.com/codex/tasks/task_1)"}, "codex"),
        ({"branch": "codex/fix-retry"}, "codex"),
        ({"body": "- [x] This change is AI-assisted"}, "unspecified"),
        ({"body": "- [ ] This change is AI-assisted\n<!-- Say if it was generated with AI -->"}, None),
        ({"body": "This was not generated with Claude Code. AI-assisted: no"}, None),
        ({"body": "Move the cursor, and support Claude Code", "branch": "cursor-blink"}, None),
        ({"body": "The pages are generated by cursor pagination"}, None),
        (
            {"commit": "Fix\n\nCo-authored-by: Devin <devin@example.com>\nCo-authored-by: Claude B <b@example.com>"},
            None,
        ),
        ({"commit": "Update a.py\n\nCo-authored-by: Copilot <1+Copilot@users.noreply.github.com>"}, None),
        ({"login": "dependabot", "body": TRAILER}, None),
    ],
)
def test_who_wrote_it(traces, agent):
    given = {"login": "maintainer", "branch": "topic", "body": "", "commit": ""} | traces
    assert detect_agent(given["login"], given["branch"], given["body"], [given["commit"]]) == agent
