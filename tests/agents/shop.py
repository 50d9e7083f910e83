"""A repository whose notes each hold a word that nothing else does, so that a request shows which it carries."""

import sys
from functools import partial

from lore_ls import Lore

WORDS = ("aardvark", "bobcat", "capybara", "dingo", "echidna", "ferret", "gazelle", "heron")
GENERAL, ON_PROMPT, ON_CHARGE, ON_REFUND, RULE, ON_TAX, ON_SHIP, ON_ERROR = WORDS
ERROR = "ledger snapshot is out of date"
PROMPT = "Tidy up before the quarterly warehouse stocktake."
"""It matches one note, and names no other's file or function."""

_FILES = {
    "src/pay.py": """
        def charge(gateway, amount):
            return gateway.send(amount, retries=3)
        """,
    "src/refund.py": """
        def refund(gateway, amount):
            return gateway.credit(amount, audit=True)
        """,
    "src/mail.py": """
        def notify(outbox, text):
            outbox.queue(text)
        """,
    "src/stock.py": """
        def count(shelves):
            return sum(shelves)
        """,
    "src/ship.py": """
        def ship(parcel):
            return parcel.post(insured=True)
        """,
    "src/ledger.py": """
        def balance(entries):
            return entries.total
        """,
    "src/tax.py": """
        def rate(country):
            return country.vat
        """,
}


def stock(sandbox):
    for path, text in _FILES.items():
        sandbox.repo.write(path, text)
    sandbox.run(sys.executable, "-P", __file__)
    sandbox.run("sh", "-c", "git add -A && git commit -qm 'Open the shop'")
    return sandbox


def _write_notes():
    with Lore() as lore:
        write = partial(lore.write, scope="team")
        write(".", "Money is in cents", f"Ask the {GENERAL}.", type="ai-instruction")
        write("src/stock.py", "The quarterly warehouse stocktake locks the shelves", f"Ask the {ON_PROMPT}.")
        write("src/pay.py", "The gateway needs three tries", f"Ask the {ON_CHARGE}.", symbol="charge", type="warning")
        write("src/refund.py", "Each credit is audited", f"Ask the {ON_REFUND}.", symbol="refund", type="warning")
        write("src/mail.py", "Mail is queued", f"Ask the {RULE}.", type="ai-instruction", forbid=["send_now"])
        write("src/tax.py", "Rates change in January", f"Ask the {ON_TAX}.")
        write("src/ledger.py", "Rebuild after a pull", f"It fails with `{ERROR}`. Ask the {ON_ERROR}.")
        write("src/ship.py", "Insure each parcel", f"Ask the {ON_SHIP}.", symbol="ship", type="ai-instruction")


if __name__ == "__main__":
    _write_notes()
