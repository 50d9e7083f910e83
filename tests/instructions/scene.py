"""A small repository whose instructions name its code."""

PAY = """\
class Cart:
    def total(self):
        return sum(item.price * item.count for item in self.items)

    def clear(self):
        self.items.clear()


def charge_card(amount, card):
    for attempt in range(3):
        if card.send(amount, attempt):
            return True
    return False


def old_refund(receipt):
    return receipt.undo()
"""
FILES = {
    "src/pay.py": PAY,
    "src/shop.py": "def buy(cart):\n    cart.items.clear()\n",
    "src/tax/rates.py": "RATES = {'low': 7, 'high': 19}\n",
    "docs/style.md": "# Style\n\nShort lines.\n",
    "tests/test_pay.py": "def test_refund(mocker):\n    old_refund = mocker.Mock()\n",
    "package.json": '{"scripts": {"lint": "eslint src --max-warnings 0", "e2e": "playwright test"}}\n',
    "Makefile": ".PHONY: docs\ndocs:\n\tsphinx-build docs out\n",
    "justfile": "fmt path='.':\n    ruff format {{path}}\n",
}


def set_scene(repo, instructions, file="AGENTS.md"):
    for path, text in (FILES | {file: instructions}).items():
        repo.write(path, text)
    repo.commit("Start")
