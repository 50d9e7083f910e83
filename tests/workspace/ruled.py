"""A small project for the tests of rules, and short ways to write its notes and read what `check` finds."""

import json

from lore_ls import Lore

PAY = """
    import time


    def charge(customer, amount):
        key = make_key(customer)
        audit.record("charge", customer.id)
        reply = gateway.send(customer, amount, idempotency_key=key)
        return reply.receipt


    def refund(receipt):
        ledger = open_ledger(receipt.account)
        time.sleep(5)
        ledger.credit(receipt.amount)
        notify(receipt.customer, template="refunded")
        return ledger.balance


    def report(day):
        rows = load_rows(day)
        totals = summarise(rows)
        return render_table(totals)
"""
SLEEP, KEY = "time.sleep(", "idempotency_key=key"


def lay_out(repo):
    repo.write("src/pay.py", PAY)
    repo.write("src/stock.py", "def reserve(item, count):\n    levels[item] -= count\n    return levels[item]\n")
    repo.write("tools/wait.py", "def wait_for(port):\n    while not is_open(port):\n        time.sleep(0.1)\n")


def write_note(repo, path="src/", id="rule1234", folder=".lore/notes", **keys):
    """A note as a person would type it."""
    keys = {"id": id, "type": "ai-instruction", "path": path} | keys
    head = "".join(f"{name}: {json.dumps(value)}\n" for name, value in keys.items())
    return repo.write(f"{folder}/{id}.md", f"---\n{head}---\n# Mind the rule\n\nWorkers are scarce.\n\nMore.\n")


def anchor_note(repo, rules, path="src/pay.py", text=None, **place):
    """A note with a full anchor. `rules` is the YAML of its further keys."""
    with Lore(repo.root) as lore:
        place |= {"line": repo.line_of(path, text)} if text else {}
        note = lore.write(path, "Mind the rule", "Why.", **{"type": "ai-instruction", "scope": "team"} | place)
    repo.replace(note.file, "\n---\n", f"\n{rules}\n---\n")
    return note


def check(repo, *paths, **options):
    with Lore(repo.root) as lore:
        return lore.check(paths, **options)


def broken(repo, *paths, **options):
    """The path of each failing `broken` finding, and the code on its line."""
    found = (one for one in check(repo, *paths, **options) if (one.rule, one.level) == ("broken", "error"))
    return [(one.path, one.line and repo.read(one.path).split("\n")[one.line - 1].strip()) for one in found]


def kinds(repo, *paths, **options):
    return [(one.rule, one.level) for one in check(repo, *paths, **options) if one.rule != "edited"]
