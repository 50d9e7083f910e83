"""A small project with one note, and ways to read that note in a new workspace."""

import re
import shutil

from lore_ls import Lore
from lore_ls.settings import cache_folder

PAY = """
    import time

    from shop.gateway import send


    class Payments:
        def charge(self, customer, amount):
            key = f"charge:{customer.id}"
            for attempt in range(3):
                if send(key, amount, timeout=30):
                    return True
                time.sleep(2**attempt)
            return False

        def refund(self, receipt):
            ledger = receipt.ledger()
            ledger.credit(receipt.amount, reason="refund")
            return ledger.balance
"""
FILES = {
    "shop/pay.py": PAY,
    "shop/gateway.py": "import http.client\n\n\ndef send(key, amount, timeout):\n    return bool(key and amount)\n",
    "shop/stock.py": "LEVELS = {}\n\n\ndef reserve(item, count):\n    LEVELS[item] -= count\n",
    "README.md": "# Shop\n\nSells things.\n",
}
NOTED = "if send(key, amount, timeout=30):"


def lay_out(repo):
    for path, text in FILES.items():
        repo.write(path, text)


def add_note(repo, path="shop/pay.py", text=NOTED, **options):
    """A team note on the line that holds `text`, or with None on the whole path."""
    with Lore(repo.root) as lore:
        line = text and repo.line_of(path, text)
        return lore.write(path, "Keep the key", "It makes a retry safe.", line=line, **{"scope": "team"} | options)


def strip_anchor(repo, note):
    """Leaves what Lore's own tools would have written."""
    repo.write(note.file, re.sub(r"(?m)^(id:.*\n|anchor:\n(  .*\n)+)", "", repo.read(note.file)))


def the_note(folder):
    with Lore(folder) as lore:
        [record] = lore.records()
    return record


def state(repo):
    """The note's placement, path, line of code and freshness."""
    note = the_note(repo.root)
    text = note.line and repo.read(note.path).split("\n")[note.line - 1].strip()
    return note.placement, note.path, text, note.freshness


def clear_cache():
    shutil.rmtree(cache_folder(), ignore_errors=True)
