"""Saves what this version stores, as a fixture that later ones must open: `python -m tests.released.save`.

Run it once for each release that changes a stored format, and never change a saved folder. It also saves the interface,
which is all that any other release needs: see `interface.py`.
"""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from tests.claims.model_server import ModelServer
from tests.claims.shop import NEVER_RETRY, claim
from tests.released import interface
from tests.released.stored import FOLDER, LORE, REMOTE, answers
from tests.scratch import Repo
from tests.sessions.samples import agent, edit, user, write

# Fixed, because the database records where its repositories and transcripts were.
_SCRATCH = Path("/tmp/lore-ls-release")

_FILES = {
    "src/pay.py": """
        class Payments:
            def charge(self, amount):
                # The bank counts in cents.
                cents = round(amount * 100)
                return self.gateway.send(cents, timeout=30)

            def refund(self, receipt):
                return self.gateway.undo(receipt)
        """,
    "web/cart.ts": "export function total(prices: number[]) {\n  return prices.reduce((a, b) => a + b, 0);\n}\n",
    "src/fees.py": """
        from src.rates import CARD_RATE


        def fee(amount):
            percent = amount * CARD_RATE
            floor = max(percent, 25)
            return round(floor)
        """,
    "src/rates.py": "CARD_RATE = 0.014\n",
    "config/limits.toml": "[cards]\ndaily = 5000\n",
    "src/cards.py": "# Keep this in sync with config/limits.toml.\nDAILY_LIMIT = 5000\n",
    "runbook.txt": "Restart the workers one at a time.\nThen drain the queue.\n",
}


def main():
    target = FOLDER / version("lore-ls")
    interface.save()
    _SCRATCH.mkdir()
    try:
        home = _SCRATCH / "home"
        for name in [name for name in os.environ if name not in ("PATH", "LANG")]:
            del os.environ[name]
        os.environ.update(HOME=str(home), LORE_HOME=str(home / "lore"), GIT_CONFIG_NOSYSTEM="1")
        Repo(home).write(".gitconfig", "[user]\nname = tester\nemail = tester@example.com\n")
        Repo(home).write("lore/config.toml", '[compile]\nkeep = "lean"\n\n[capture]\nauto = true\n')
        repo = Repo.create(_SCRATCH / "shop")
        repo.git("remote", "add", "origin", REMOTE)
        for path, text in _FILES.items():
            repo.write(path, text)
        repo.write(".lore/lore-ls.toml", "[briefing]\ntokens = 800\n")
        repo.commit()
        _notes(repo)
        _claims(repo, home)
        _sessions(repo)
        _copy(repo, home / "lore", target)
    finally:
        shutil.rmtree(_SCRATCH)


def _run(repo, *arguments, **options):
    done = repo.run(*arguments, **options)
    assert done.returncode == 0, done.stderr


def _notes(repo):
    def add(place, title, *options):
        return repo.json("add", place, "--title", title, "--body", f"Why: {title.lower()}.", *options)["id"]

    add(".", "Amounts are in cents", "--team", "--type", "ai-instruction")
    add("web/", "Runs in old browsers", "--team", "--type", "doc")
    add("config/limits.toml", "Read once at the start", "--team")
    add("config/limits.toml:2", "Agreed with the bank", "--team")
    add("src/pay.py:1", "One for each request", "--team")
    add("src/pay.py:3", "Not for the yen", "--team", "--type", "todo")
    add("src/fees.py:5-7", "The least fee", "--team", "--type", "warning")
    add("src/fees.py#fee", "Quoted in the cart", "--team", "--also", "web/cart.ts:1-3", "--also", "config/")
    add("src/**/*.py", "No floats for money", "--team", "--exclude", "src/rates.py")
    rules = ("--require", "round(", "--forbid", "/float\\(/", "--forbid", '{pattern: "int($A)"}')
    add("src/fees.py#fee", "Round, never cut", "--team", "--type", "ai-instruction", *rules)
    add("web/", "No logging", "--team", "--forbid", "console.log(", "--advisory")
    add("runbook.txt:2", "Takes an hour")
    add("web/cart.ts:1", "税抜きの合計", "--team", "--type", "warning")
    add(".", "Short commit subjects", "--user")
    _run(repo, "resolve", add("src/pay.py:8", "Log each refund", "--type", "todo"))
    verified, moved = add("src/pay.py:5", "The bank's own limit", "--team"), add("src/pay.py:4", "Round it", "--team")
    repo.replace("src/pay.py", "timeout=30", "timeout=45")
    repo.replace("src/pay.py", "amount * 100", "amount * 100.0")
    _run(repo, "verify", verified, "--reason", "The bank raised it.")
    _run(repo, "reattach", moved, "src/pay.py:4")


def _claims(repo, home):
    said = {
        "kept": "Never refund a receipt twice.",
        "declined": "No queue for refunds, the bank needs an answer at once.",
        "team": "Limits are reviewed every quarter.",
        "personal": "The cart is tested in a headless browser.",
    }
    steps = [user(NEVER_RETRY), edit("src/pay.py", "timeout=30", "timeout=45"), agent("I changed `Payments.charge`.")]
    _run(repo, "capture", write("codex", home, repo.root, [*steps, *map(user, said.values())]))
    declined = {"category": "decision", "adoption": "not_adopted", "action": "Call the bank directly."}
    found = [
        claim(path="src/pay.py", symbol="Payments.charge", cues=["double billing"]),
        claim("Put refunds on a queue.", said["declined"], **declined),
        *(claim(said[name]) for name in ("kept", "team", "personal")),
    ]
    with ModelServer({"claims": found}) as server:
        added = repo.json("compile", env=server.variables)["added"]
    retry, queue, kept, team, personal = (next(r["id"] for r in added if c["statement"] in r["title"]) for c in found)
    # An unreviewed personal claim would retire in time.
    [scanned] = repo.json("scan")["added"]
    _run(repo, "accept", queue, kept, scanned["id"])
    _run(repo, "feedback", kept, "--corrected", "A partial refund may follow another.")
    _run(repo, "feedback", retry, "--influential")
    for shared in (retry, team):
        _run(repo, "share", shared)
    for forgotten in (team, personal):
        _run(repo, "forget", forgotten)


def _sessions(repo):
    def save(title, *options):
        return repo.json("session", "save", "--title", title, "--summary", f"About: {title.lower()}.", *options)["id"]

    _run(repo, "project", "set", "--description", "A shop.", "--instructions", "Ask finance.", "--skill", "billing")
    _run(repo, "project", "agent", "reviewer", "--topic", "refunds")
    note = next(one["id"] for one in repo.json("list") if one["title"] == "Round it")
    old = save("Choose a gateway", "--decision", "Use the bank's own", "--tag", "payments", "--skill", "billing")
    lists = ("--decision", "Use a broker", "--question", "Who pays the fees?", "--persona", "ops:billing")
    new = save("Change the gateway", *lists, "--artifact", "src/pay.py:refund", "--supersedes", old, "--note", note)
    _run(repo, "session", "pin", new)
    _run(repo, "session", "expire", save("Try the sandbox", "--reasoning", "It was down."), "2020-01-01")
    _run(repo, "session", "delete", save("A mistake"), "--yes")
    save("How I like reviews", "--user")
    _run(repo, "project", "digest", "--consolidate")


def _copy(repo, data, target):
    given = json.dumps(answers(repo, data), indent=1, ensure_ascii=False)
    shutil.copytree(repo.root, target / "repo", ignore=shutil.ignore_patterns(".git", ".gitignore", "*.lock"))
    (target / "repo/.lore").rename(target / "repo" / LORE)
    shutil.copytree(data, target / "data", ignore=shutil.ignore_patterns("cache", "trash", "sessions.db*", "*.lock"))
    with closing(sqlite3.connect(data / "sessions.db")) as database:
        database.execute("VACUUM INTO ?", [str(target / "data/sessions.db")])
    (target / "answers.json").write_text(given + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
