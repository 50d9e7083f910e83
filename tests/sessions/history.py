"""Thirty sessions of one user: most in the repository `shop`, some in `blog`, and one that holds everywhere."""

# ruff: noqa: E501

from datetime import UTC, datetime, timedelta

from lore_ls.sessions import links, projects, writes
from lore_ls.sessions.records import Draft, EditedCode
from lore_ls.sessions.store import Store
from tests.mcp.agent import PAY
from tests.scratch import Repo

INSTRUCTIONS = "Money is in cents. Ask before touching the ledger."

# id | days ago | title | summary | decisions | open questions | edits | tags | skills | personas
SHOP = """\
retry-1|40|Retry failed charges|The gateway times out at night, so charges retry with backoff.|Retry a charge five times||src/pay.py:Payments.charge|payments|debugging|backend:payments
retry-2|9|Cap the charge retries|Five attempts with backoff double-billed when the gateway was slow.|Retry a charge three times at most;Send an idempotency key||src/pay.py:Payments.charge|payments|debugging|backend:payments
retry-3|2|Jitter for gateway backoff|Retries of every charge hit the gateway in the same second.|Add jitter to the backoff|Should the retry budget be per merchant?|src/pay.py:Payments.charge|payments||backend
refund|12|Partial refunds|Support can now return part of an order.|A refund needs a receipt||src/pay.py:Payments.refund|payments,support||backend:payments
fees|70|Card fee rounding|The processor rounds half a cent up.|Round fees up||src/pay.py:fee|payments||finance
hooks-1|20|Verify webhook signatures|HMAC signatures are compared in constant time.|Reject a webhook older than five minutes||src/webhook.py|security|security-review|backend:webhooks
hooks-2|5|Rotate the webhook secret|Two HMAC secrets are valid during rotation, so signatures keep passing.|Keep the old secret for a day|Who is paged when rotation fails?|src/webhook.py|security|security-review|ops:oncall
pool|15|Connection pool exhaustion|Postgres ran out of connections under twelve workers.|Pool size is 8||src/db.py|database|debugging|ops:database
bouncer|6|Put pgbouncer before Postgres|Transaction pooling frees connections for more workers.|We decided that the pool size is 8;Use transaction pooling||src/db.py|database||ops:database
index|33|Slow order page|A missing composite index caused a sequential scan.|Create indexes concurrently||migrations/0007.sql|database,speed|profiling|ops:database
backup|50|Restore drill|Restoring last night's dump took 40 minutes.|Drill every quarter|Is 40 minutes acceptable?||||ops
deploy|8|Deploy order|New job types crashed old containers.|Ship consumers before the web app||deploy/run.sh|deploy||ops:deploy
opsec|25|Laptop policy|Disks are encrypted.|||||security-review|opsec
login|11|Rate limit logins|Limiting by address locked out whole offices.|Limit logins by account||src/auth.py|security||backend
argon|90|Move to argon2|Old bcrypt hashes upgrade at sign-in.|Hash with argon2id||src/auth.py|security|security-review|backend
cart|3|Reserve stock at checkout|Bots emptied the shelf by filling carts.|Reserve at checkout|How long does a reservation last?|src/cart.py|cart||product
coupon|18|Discount codes|Marketing asked for stacking and finance declined.|Discount codes do not stack||src/cart.py|cart||product
csv|22|CSV export in Excel|Accents were garbled without a BOM.|Start exports with a BOM||src/export.py|export||
mail|27|Receipts in Outlook|Outlook ignores flexbox.|Lay out emails with tables||src/mail.py|email|design|frontend
dark|4|Dark mode|Colours now come from CSS variables.|||web/theme.css|ui|design|frontend
vat|45|付加価値税の計算|配送先の国で税率を決めます。|税率は配送先で決める||src/tax.py|tax||finance
flaky|1|Flaky billing suite|It broke on the last day of each month.|Freeze the clock in billing tests||tests/test_billing.py|testing|debugging|
spike|7|GraphQL spike|A throwaway prototype.|Try GraphQL for a week||||research|
bot|2|Dependabot run|Bumped lodash.|Bump lodash||||||
blank|0|Said hello||||||||
"""
BLOG = """\
feed|1|Atom feed|Readers asked for full articles in the feed.|Publish whole articles|Keep the RSS alias?|src/feed.py|feed||
theme|6|Serif typography|Headings use Garamond.|Self-host the fonts||web/theme.css|ui|design|frontend
tips|3|Tip jar|Donations go through the same gateway.|Never retry a donation||src/pay.py|payments||
spam|30|Comment spam|A honeypot field stops most of it.|No captcha||src/comments.py|||
"""


def ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


def make(folder):
    """The repositories `shop` and `blog`, with their sessions stored."""
    shop, blog = Repo.create(folder / "shop"), Repo.create(folder / "blog")
    for repo, table in ((shop, SHOP), (blog, BLOG)):
        repo.write("src/pay.py", PAY)
        repo.write("src/mail.py", f"SENDER = '{repo.root.name}'\n")
        repo.commit()
        store = Store(repo.root)
        with store.writing():
            for number, row in enumerate(table.splitlines()):
                _save(store, row.split("|"), agent=("codex", "claude-code", "cursor")[number % 3])
    store = Store(shop.root)
    with store.writing():
        writes.save(store, Draft(title="Commit style", decisions=["Write imperative subjects"], scope="user"), "style")
        writes.update(store, "bot", Draft(external=True))
        writes.set_expiry(store, "spike", ago(1))
        links.link(store, "retry-2", "retry-1", "supersedes")
        projects.save_project(store, instructions=INSTRUCTIONS, expected_skills=["debugging", "profiling", "a11y"])
    return shop, blog


def _save(store, cells, agent):
    id, days, title, summary, decisions, questions, edit, tags, skills, personas = cells[:10]
    draft = Draft(
        title=title,
        summary=summary,
        started=ago(int(days)),
        decisions=decisions.split(";"),
        open_questions=questions.split(";"),
        edits=[EditedCode(*edit.split(":"))] if edit else [],
        tags=tags.split(","),
        skills=skills.split(","),
        personas=[personas] if personas else [],
        agent=agent,
        surface="chat" if id in ("coupon", "backup") else "code",
    )
    writes.save(store, draft, id)
