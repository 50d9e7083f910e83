import pytest

from lore_ls.rules.suggesting import suggest_rules
from lore_ls.syntax.source import Source

CODE = """class Payments:
    def charge(self, key):
        time.sleep(1)  # backoff
        return send(card, idempotency_key=key)
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Always pass `idempotency_key=key`.", ["require idempotency_key=key"]),
        ("Never call `time.sleep()` here.", ["forbid time.sleep("]),
        ("Don’t log `card`. Pass `key`.", ["forbid card", "require key"]),
        ("Use `send(...)`, not `time.sleep`.", ["require send(", "forbid time.sleep"]),
        ("Instead of `sleep`, use `send`.", ["forbid sleep", "require send"]),
        ("Never `sleep`, use `send`.", ["forbid sleep", "require send"]),
        ("Never call `send` without `idempotency_key`.", ["require idempotency_key"]),
        ("Do not remove `time.sleep(1)`.", ["require time.sleep(1)"]),
        ("`sleep` must not be removed; `card` must never be logged.", ["require sleep", "forbid card"]),
        ("`sleep` is forbidden.", ["forbid sleep"]),
        ("`send` is not thread-safe.", []),
        ("`charge`, `charge()` and `Payments.charge` need `key` and `key`.", ["require key"]),
        ("Keep `backoff`, `retry()`, `=` and `# why`.\n```\n`send`\n```", []),
    ],
)
def test_suggests(text, expected):
    assert [f"{rule.kind} {rule.text}" for rule in suggest_rules(text, Source("a.py", CODE), 1, 4)] == expected


def test_suggests_only_code_of_the_noted_lines():
    source = Source("a.py", "first()\nsecond()")
    assert [rule.text for rule in suggest_rules("Call `first()` and `second()`.", source, 2, 2)] == ["second()"]
