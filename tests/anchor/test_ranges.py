"""Where a range is after an edit, with its old text and without. `«` and `»` mark its first and last line."""

import argparse
import re
from pathlib import Path
from random import Random

import pytest

from lore_ls.anchor.capture import capture_line
from lore_ls.anchor.model import Anchor, Origin
from lore_ls.anchor.ranges import capture_range, place_range
from lore_ls.anchor.resolve import Resolver
from lore_ls.anchor.stored import dump_anchor, dump_range_anchor, load_anchor, load_range_anchor
from lore_ls.anchor.vocabulary import Vocabulary
from lore_ls.syntax.source import Source
from tests.anchor.memory import MemoryFiles
from tests.scratch import dedent

BOTH = pytest.mark.parametrize("has_history", [True, False])


def unmarked(files, path):
    texts, span = {}, None
    for name, text in ({path: files} if isinstance(files, str) else files).items():
        marked = dedent(text)
        if "«" in marked:
            span = (name, *(marked.count("\n", 0, marked.index(mark)) + 1 for mark in "«»"))
        texts[name] = re.sub(" *[«»]", "", marked)
    return texts, span


def place(before, after, has_history, path="pay.py", stored=lambda text: text):
    """Where the range is, and where it should be."""
    (old, (noted, first, last)), (new, span) = unmarked(before, path), unmarked(after, path)
    past = MemoryFiles(old, new)
    source = past.source(noted)
    captured = capture_range(capture_line(source, first), source, last)
    anchor = load_anchor(Anchor(**vars(captured.bare())), dump_anchor(captured))
    anchor = load_range_anchor(anchor, stored(dump_range_anchor(captured)))
    origin = Origin(source, first, past) if has_history else Origin()
    return place_range(Resolver(MemoryFiles(new), Vocabulary()), anchor, origin), span


def check(before, after, freshness, has_history, path="pay.py"):
    placed, span = place(before, after, has_history, path)
    assert (placed.placement, placed.path, placed.line, placed.end_line) == ("line", *span), placed
    assert placed.freshness == freshness


BODY = """\
    fee = compute_fee(amount, card.country)  «
    total = amount + fee
    for attempt in range(3):
        reply = gateway.send(card, total)
    ledger.record(card, reply.code)  »
"""
CHARGE = f"def charge(card, amount):\n    validate(card, strict=True)\n{BODY}    return reply\n"
REFUND = "\n\ndef refund(payment):\n    queue.push(payment.id)\n    return None\n"
PAY = CHARGE + REFUND
FIRST, *_, LAST = BODY.splitlines(keepends=True)


def edit(text, *changes):
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new, 1)
    return text


EDITS = {
    "code is added just before": ("fresh", FIRST, "    fee = compute_fee(0, None)\n" + FIRST),
    "code is added just after": ("fresh", LAST, LAST + "    ledger.record(card, reply.text)\n    flush()\n"),
    "its last line is repeated after it": ("fresh", LAST, LAST + "    wait()\n" + LAST.replace("»", "")),
    "its ends are wrapped": (
        "fresh",
        *(FIRST, "    fee = compute_fee(  «\n        amount, card.country\n    )\n"),
        *(LAST, "    ledger.record(\n        card,\n        reply.code,\n    )  »\n"),
    ),
    "it grows": ("changed", "    total =", "    log(fee)\n    check_limit(fee)\n\n    total ="),
    "it shrinks": ("changed", "    total = amount + fee\n", ""),
    "its last line changes": ("changed", "reply.code", "reply.status"),
    "its first line is deleted": ("changed", FIRST, "", "+ fee", "+ fee  «"),
    "its last line is deleted": ("changed", LAST, "", "total)", "total)  »"),
    "its first line is rewritten": ("changed", FIRST, "    rate = RATES.lookup()  «\n"),
    "its last line is rewritten": ("changed", LAST, "    emit(Paid())  »\n"),
    "its first two lines swap": ("changed", FIRST, "", "+ fee\n", "+ fee  «\n" + FIRST.replace("«", "")),
    "one line is left": ("changed", BODY, "    ledger.record(card, reply.code)  «»\n"),
    "its function is renamed and moved": ("fresh", REFUND, "", "def charge", REFUND + "\n\ndef bill"),
}


@BOTH
@pytest.mark.parametrize("name", EDITS)
def test_a_range_covers_exactly_its_lines(name, has_history):
    freshness, *changes = EDITS[name]
    check(PAY, edit(PAY, *changes), freshness, has_history)


@BOTH
def test_it_moves_to_another_file_even_without_its_first_line(has_history):
    check(PAY, {"pay.py": REFUND, "cards.py": CHARGE}, "fresh", has_history)
    check(PAY, {"pay.py": REFUND, "cards.py": edit(CHARGE, FIRST, "", "+ fee", "+ fee  «")}, "changed", has_history)


@BOTH
def test_it_stays_with_the_edited_original_and_not_a_copy(has_history):
    copy = re.sub("[«»]", "", CHARGE).replace("charge", "_old_charge")
    check(PAY, copy + edit(PAY, "    for attempt in range(3):\n    ", ""), "changed", has_history)


@BOTH
def test_a_comment_whose_code_is_deleted_is_a_changed_range(has_history):
    comment = "    # The gateway drops one request in fifty.  «"
    before = edit(PAY, BODY, f"{comment}\n{BODY.replace('«', '')}")
    check(before, edit(PAY, BODY, f"{comment}»\n"), "changed", has_history)
    check(before, edit(before, comment, "    # Retry, since  «\n    # it is flaky."), "fresh", has_history)


@BOTH
def test_a_deleted_range_is_at_its_symbol_or_lost_and_never_on_its_twin(has_history):
    twin = "\n\n" + re.sub("[«»]", "", CHARGE).replace("charge", "renew")
    placed, _ = place(PAY + twin, edit(PAY, BODY, "") + twin, has_history)
    assert (placed.placement, placed.symbol, placed.end_line, placed.freshness) == ("symbol", "charge", None, "changed")
    assert place(PAY + twin, REFUND + twin, has_history)[0].placement == "lost"


@BOTH
def test_closing_brackets_go_with_the_code_that_opened_them(has_history):
    before = "function pay(card) {\n  if (card.valid) {  «\n    send(card, 3);\n  }  »\n}\nexport default pay;\n"
    check(before, edit(before, "»\n", "»\n  if (debug) {\n    log(card);\n  }\n"), "fresh", has_history, "a.js")
    check(before, edit(before, "3);\n", "3);\n    if (debug) {\n      log();\n    }\n"), "changed", has_history, "a.js")
    check(before, edit(before, "{  «\n    send(card, 3);\n  }", "send(card, 3);  «"), "changed", has_history, "a.js")


@BOTH
def test_a_bracket_that_a_formatter_joins_to_the_line_above_is_still_its_start(has_history):
    before = "def pay(card):\n    send(\n        card\n    )  «\n    ledger.record(card, now())  »\n"
    check(before, edit(before, "\n        card\n    )", "card)"), "fresh", has_history)


@BOTH
def test_prose_is_followed_when_it_is_wrapped_anew(has_history):
    before = "Each charge is sent to the\ngateway up to three times, as  «\nit drops requests at night.»\nAsk first.\n"
    after = "Each charge is sent\nto the gateway up to  «\nthree times, as it drops\nrequests at night. Ask»\nfirst.\n"
    check(before, after, "fresh", has_history, "pay.md")


@BOTH
def test_the_template_of_a_component_counts_as_its_script_does(has_history):
    before = '<template>\n<b :n="total">Pay now</b>  «\n</template>\n<script>\nconst total = 3;  »\n</script>\n'
    check(before, edit(before, '"total"', '"count"'), "changed", has_history, "Pay.vue")
    check(before, edit(before, "3;", "3; // cents"), "fresh", has_history, "Pay.vue")


def test_an_end_that_is_a_guess_is_not_certain():
    assert place(PAY, edit(PAY, "reply.code", "reply.status"), True)[0].is_certain
    assert not place(PAY, edit(PAY, LAST, "    emit(Paid())  »\n"), True)[0].is_certain


@pytest.mark.parametrize("kept", [0, 5, 44, 50, 62, 80])
def test_a_damaged_range_anchor_still_gives_the_first_line(kept):
    placed, (_, first, last) = place(PAY, "import os\n" + PAY, False, stored=lambda text: text[:kept])
    assert placed.line == first <= placed.end_line <= last


def test_the_largest_range_anchor_stays_under_300_bytes():
    source = Source("argparse.py", Path(argparse.__file__).read_text(encoding="utf-8"))
    lines = [number for number, text in enumerate(source.lines, 1) if text.strip()]
    spans = [(lines[start], lines[start + length]) for start in range(0, 1500, 100) for length in (1, 9, 300)]
    sizes = [len(dump_range_anchor(capture_range(capture_line(source, first), source, last))) for first, last in spans]
    assert 150 < max(sizes) < 300


@BOTH
def test_random_edits_around_and_inside_a_range(has_history):
    names = [f"{one}_{other}" for one in ("card", "fee", "user", "row", "key") for other in ("id", "sum", "map", "log")]
    for seed in range(120):
        random = Random(seed)

        def write(random=random):
            return "    {} = {}({}, {})".format(*random.sample(names, 4))

        lines = [(write(), "before") for _ in range(6)] + [(write(), "own") for _ in range(random.randint(4, 14))]
        lines += [(write(), "after") for _ in range(6)]
        before, own = render(lines), [line for line in lines if line[1] == "own"]
        # A line that is added where an end was deleted cannot be told from that end, rewritten.
        adds = random.random() < 0.5
        for _ in range(random.randint(1, 3)):
            at = random.randrange(len(lines))
            text, part = lines[at]
            if random.random() < 0.3:
                lines[at] = (text.replace(")", ", 7)"), part)
            elif adds:
                lines[at:at] = [(write(), "new") for _ in range(random.randint(1, 3))]
            else:
                del lines[at]
        inside = [number for number, (_, part) in enumerate(lines) if part == "own"]
        placed, span = place(before, render(lines), has_history)
        assert (placed.path, placed.line, placed.end_line) == span, seed
        assert placed.freshness == ("fresh" if lines[inside[0] : inside[-1] + 1] == own else "changed"), seed


def render(lines):
    own = [number for number, (_, part) in enumerate(lines) if part == "own"]
    marked = (text + "«" * (number == own[0]) + "»" * (number == own[-1]) for number, (text, _) in enumerate(lines))
    return "\n".join(["def run():", *marked, ""])
