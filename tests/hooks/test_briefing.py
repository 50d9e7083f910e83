"""What an agent is told at its start and on a prompt."""

import pytest

from tests.hooks.session import LOOP, NO_LOOP, Session, note, titles

pytestmark = pytest.mark.usefixtures("no_failures")

NOTES = """\
src/pay.py | Keep the payment retry loop | The gateway drops about one request in fifty at night. Three tries hide it.
src/pay.py | Refunds must be idempotent | Support often clicks twice. The receipt number is the idempotency key.
src/pay.py | Card fee is rounded up | The processor rounds half a cent up, and our ledger has to agree with theirs.
src/webhook.py | Compare webhook signatures in constant time | A plain comparison leaks the secret through timing.
src/webhook.py | Events arrive out of order | No order is promised, so check the version before applying one.
src/db.py | Connection pool size is 8 | The managed database allows 100 connections and we run twelve workers.
src/db.py | No queries inside a template | They caused the slow order page. Load everything in the view.
migrations/ | Never edit an applied migration | Production has run it already. Write a new one.
migrations/ | Create indexes concurrently | A plain index locks the orders table for minutes.
src/auth.py | Session tokens expire after 12 hours | Agreed with the security review. Refresh happens in the middleware.
src/auth.py | Passwords are hashed with argon2 | Old bcrypt hashes are upgraded at login.
src/auth.py | Login is rate limited by account | Limiting by address locked out whole offices.
src/cache.py | Redis keys carry the tenant id | Without it one shop saw another's prices.
src/cache.py | Cache invalidation goes through the queue | Deleting keys in the request raced with the transaction.
src/mail.py | Emails are sent after commit | Otherwise a rollback leaves the customer with a receipt for nothing.
src/mail.py | Outlook ignores flexbox | The templates use tables for that reason.
src/export.py | CSV export starts with a BOM | Excel shows broken accents without it.
src/export.py | Large exports are streamed | Building the file in memory killed the worker.
src/search.py | Search index is rebuilt nightly | Incremental updates drift when products are deleted in bulk.
src/dates.py | Store timestamps in UTC | Convert to the shop's timezone only for display.
src/tax.py | VAT depends on the delivery country | Not on the billing address, since 2021.
src/cart.py | Discount codes do not stack | Marketing asked twice; finance declined both times.
src/cart.py | Stock is reserved at checkout | Reserving when adding to the cart let bots empty the shelf.
src/upload.py | Strip EXIF data from uploaded images | Photos held the sellers' home coordinates.
src/log.py | Do not log request bodies | They hold card numbers and addresses.
src/flags.py | Feature flags default to off | A flag service outage must not launch anything.
src/api.py | Pagination uses cursors | Offsets skipped rows while orders were being added.
src/api.py | Error responses keep their codes | Mobile clients match on the error code, and old versions live for years.
tests/ | Tests must not touch the network | Use the fake gateway in the fixtures.
tests/ | Freeze the clock in billing tests | They failed on the last day of each month.
web/ | Buttons come from the design system | Do not restyle them locally.
Dockerfile | The base image is pinned by digest | A silent update once broke the image library.
deploy/ | Deploy workers before the web app | New job types fail on old workers.
src/jobs.py | Background jobs time out after 30 seconds | Split longer work into batches.
src/pay.py | 決済の再試行 | ゲートウェイは夜間に失敗します。
pyproject.toml | Two customers cannot upgrade their interpreter | Their servers have Python 3.8 until next spring.
package.json | The bundler needs a recent runtime | It crashes below `node>=22`.
src/invoice.py | 发票编号必须连续 | 税务局会核对每一张发票，作废的也要保留编号。
src/points.py | 会员积分在年底清零 | 财务要求每年十二月三十一日结算。
"""

LOG = "".join(
    f"2026-03-01 10:00:{n % 60:02} {row}\n"
    for n, row in enumerate(
        [
            "INFO worker started, waiting for jobs in the queue",
            "DEBUG GET /orders?page=2 200 in 31 ms",
            'File "/app/venv/lib/python3.11/site-packages/requests/adapters.py", line 519, in send',
            "WARNING deprecated option in the image library, update before version 12",
            "npm ERR! code ELIFECYCLE, failed at the build script",
        ]
        * 400
    )
)

ABOUT = {
    "Remove the retry loop from the payment code, it looks redundant": "Keep the payment retry loop",
    "why do we retry payments?": "Keep the payment retry loop",
    "Can you simplify how we verify webhook signatures?": "Compare webhook signatures in constant time",
    "bump the connection pool to 50": "Connection pool size is 8",
    "Let customers combine two discount codes on one order": "Discount codes do not stack",
    "accents look broken when I open the export in Excel": "CSV export starts with a BOM",
    "Users complain they get logged out. Make session tokens last a week.": "Session tokens expire after 12 hours",
    "add an index on the orders table": "Create indexes concurrently",
    "決済の再試行を削除してください": "決済の再試行",
    "Drop support for Python 3.8": "Two customers cannot upgrade their interpreter",
    "Drop python3.8 from the matrix and tidy the workflow names": "Two customers cannot upgrade their interpreter",
    "Can we go back to something older than Node 22?": "The bundler needs a recent runtime",
    "请帮我把发票的编号改成随机字符串，然后运行测试": "发票编号必须连续",
    "为什么积分到了年底会被清零？": "会员积分在年底清零",
    "把那个多余的 retry loop 从结账流程里面删掉吧": "Keep the payment retry loop",
    f"{LOG}\nIs the connection pool too small?": "Connection pool size is 8",
}
ABOUT_NOTHING = [
    "",
    "ok",
    "continue",
    "yes please, go ahead",
    "thanks, that works now",
    "run the tests",
    "fix the failing tests and commit",
    "the tests still fail with the same error",
    "write a commit message and open a pull request",
    "update the README with install steps",
    "explain what this code does",
    "add error handling to this function",
    "rename the variable to order_total",
    "make the button blue",
    "write it in Python",
    "that took 3.8 seconds, try Python 3.12",
    "请运行测试并修复失败的用例",
    "给订单列表页面加一个按编号排序的按钮",
    "clean up unused imports in the web app",
    "open src/inventory.py and web/app.js",
    "what time zone is Lisbon in?",
    "Refactor the user profile page so that it loads the avatar lazily and shows a spinner for slow requests",
    'title:gateway AND (NOT "bank* NEAR \0 \ud800',
    LOG,
    "x" * 1_000_000,
]


def test_a_prompt_gets_the_notes_that_it_is_plainly_about(repo):
    for number, row in enumerate(NOTES.splitlines()):
        path, title, body = row.split(" | ")
        repo.write(f"{path}a.txt" if path.endswith("/") else path, f"{path}\n")
        repo.write(f".lore/notes/n{number}.md", f"---\npath: {path}\n---\n# {title}\n\n{body}\n")
    session = Session(repo, session_id=None)
    told = {prompt[-80:]: titles(session.prompt(prompt)) for prompt in (*ABOUT, *ABOUT_NOTHING)}
    assert told == {prompt[-80:]: [ABOUT[prompt]] if prompt in ABOUT else [] for prompt in (*ABOUT, *ABOUT_NOTHING)}


def test_a_prompt_gets_at_most_three_notes_and_each_once(repo, session):
    for number in range(5):
        note(repo, ".", f"Invoice numbering {number}")
    assert len(titles(session.prompt("change the invoice numbering"))) == 3
    assert session.prompt("change the invoice numbering") == ""


def test_a_file_attached_to_a_prompt(rule, session):
    assert session.prompt("mail me@src/pay.py or @nobody") == ""
    assert titles(session.prompt("tidy up @src/pay.py, please")) == ["Keep the retry loop"]


def test_the_briefing(repo, rule, session):
    note(repo, ".", "Short names", scope="user")
    note(repo, ".", "Money is in cents", type="ai-instruction")
    note(repo, "src/", "Folder note")
    repo.write(".lore/notes/broken.md", "---\npath: [a, b]\n---\n# Broken\n")
    repo.replace("src/pay.py", LOOP, NO_LOOP)
    told = session.start()
    assert titles(told) == ["Money is in cents", "Short names"] and "has 4 open Lore notes" in told
    assert "code has changed or gone: 1 " in told and "invalid and not served: 1 " in told
    assert titles(session.read("src/pay.py")) == ["Keep the retry loop", "Folder note"]
    assert Session(repo, agent_id="a").send("SubagentStart", agent_type="Explore") == told
    assert "Folder note" in titles(Session(repo, "src", session_id="2").start())


@pytest.mark.parametrize("source", ["startup", "compact", "clear"])
def test_hooks_that_are_registered_twice_brief_once(repo, session, source):
    note(repo, ".", "Money is in cents")
    assert [titles(session.start(source)) for _ in range(2)] == [["Money is in cents"], []]
    session.prompt("ok")
    assert titles(session.start("compact")) == ["Money is in cents"]


def test_the_briefing_stays_short(repo, session):
    for number in range(200):
        repo.write(f".lore/notes/n{number}.md", f"# Convention {number}\n\n{'Long text. ' * 50}\n")
    told = session.start()
    assert len(told) < 4000 and "more left out: lore_read" in told


def test_no_notes_no_briefing(session):
    assert session.start() == ""


@pytest.mark.parametrize(
    ("title", "body", "place"),
    [
        ("Do not raise this floor", "The bank's servers are old.", {"line": 2}),
        ("Leave requires-python alone", "The bank still runs 3.8.", {}),
    ],
)
def test_a_prompt_that_names_a_version(repo, session, title, body, place):
    repo.write("pyproject.toml", '[project]\nrequires-python = ">=3.8"\n')
    note(repo, "pyproject.toml", title, body, **place)
    assert titles(session.prompt("Drop support for Python 3.8")) == [title]
