"""A scenario is several files, each after a `--- path` line. «Marks» show every use that means the target."""

import re
from textwrap import dedent

import pytest

from lore_ls.syntax.references import find_references, refers_to
from lore_ls.syntax.source import Source
from lore_ls.syntax.surface import surface_from_json, surface_to_json


def check(target, scenario, *, reading=True):
    sources, marked = {}, set()
    _, *pieces = re.split(r"^--- (\S+)\n", dedent(scenario), flags=re.MULTILINE)
    for path, text in zip(pieces[::2], pieces[1::2], strict=True):
        sources[path] = Source(path, re.sub("[«»]", "", text))
        for number, line in enumerate(text.split("\n"), 1):
            for count, mark in enumerate(re.finditer("«(.*?)»", line)):
                start = mark.start() - 2 * count
                marked.add((path, number, start, start + len(mark[1])))
    path, qualified = target.split()
    home = sources[path]
    symbol = home.outline.find_exact(qualified)[0]
    found = {
        (source.path, reference.line, reference.column, reference.end_column)
        for source in sources.values()
        for reference in find_references(source)
        if refers_to(reference, source, symbol, home, sources, sources.get if reading else None)
    }
    assert found == marked
    for surface in filter(None, (source.surface for source in sources.values())):
        assert surface_from_json(surface_to_json(surface), surface.settings) == surface


def test_a_reference_has_the_declared_name_and_columns_in_code_points():
    source = Source("a.py", "from pay import charge as bill\nx = '😀é', bill()\n")
    assert [(one.name, one.line, one.column, one.end_column) for one in find_references(source)] == [
        ("charge", 1, 16, 22),
        ("charge", 1, 26, 30),
        ("charge", 2, 10, 14),
    ]


@pytest.mark.parametrize("path", ["a.txt", "a.json"])
def test_a_file_without_a_query_has_no_references(path):
    assert find_references(Source(path, "charge()")) == []


def test_a_long_chain_is_no_error():
    assert find_references(Source("a.js", "a" + ".b()" * 490 + ";\nc()"))[-1].name == "c"


def test_python_in_one_file():
    check(
        "a.py charge",
        """
        --- a.py
        def charge(): return «charge»()  # charge()
        «charge»("charge()"), retry(«charge»), gateway.charge(), make().charge()
        def parameter(charge=None): charge()
        def default(other=charge): «charge»()
        def variable():
            charge()
            for charge in all: pass
        def nested():
            def charge(): pass
            charge()
        def imported():
            from other import charge
            charge()
        lambda charge: charge()
        [charge() for charge in all]
        class Cart:
            def charge(self): «charge»(), self.charge()
        """,
    )


@pytest.mark.parametrize(
    "rival", ["def charge(): pass", "charge = other", "from fast import charge", "with lock as charge: pass"]
)
def test_python_name_bound_twice(rival):
    check("a.py charge", f"--- a.py\ndef charge(): pass\n{rival}\ncharge()\n--- b.py\nfrom a import charge\n")


def test_python_methods():
    check(
        "a.py Cart.add",
        """
        --- a.py
        class Cart:
            def add(self): pass
            def fill(self, other):
                self.«add»(), Cart.«add»(other), other.add(), self.items.add(), add()
                def later(): self.«add»()
                def unrelated(self): self.add()
            @classmethod
            def make(cls): cls.«add»()
        class Set:
            def fill(self): self.add()
        --- b.py
        from a import Cart
        Cart.«add»(cart), cart.add()
        """,
    )


def test_python_nested_function_is_no_attribute():
    check("a.py outer.inner", "--- a.py\ndef outer():\n  def inner(): pass\n  «inner»()\nouter.inner(), inner()\n")


def test_python_imports():
    check(
        "src/shop/pay.py Card",
        """
        --- src/shop/__init__.py
        from .pay import «Card»
        --- src/shop/pay.py
        class Card: pass
        --- src/shop/game.py
        class Card: pass
        --- src/shop/web/views.py
        from .. import pay, game
        from ..pay import «Card» as «Plastic»
        class Debit(«Plastic»): pass
        def use(card: pay.«Card», other: game.Card): «Plastic».parse()
        --- tests/test_pay.py
        import shop.pay
        import shop.pay as p
        from shop import «Card»
        shop.pay.«Card»(), p.«Card»(), shop.«Card»()
        --- star.py
        from shop.pay import *
        «Card»()
        --- stars.py
        from shop.pay import *
        from shop.game import *
        Card()
        --- src/shop/elsewhere.py
        from pay import Card
        from stripe.shop.pay import Card as Other
        --- other.js
        import {Card} from './src/shop/pay.py'
        """,
    )


def test_python_import_that_could_mean_two_files():
    check(
        "a/shop/__init__.py charge",
        """
        --- a/shop/__init__.py
        def charge(): pass
        --- b/shop/__init__.py
        --- main.py
        from shop import charge
        """,
    )


def test_python_script_is_seen_only_from_its_folder():
    check(
        "tools/json.py load",
        """
        --- tools/json.py
        def load(): pass
        --- tools/run.py
        from json import «load»
        --- app.py
        from json import load
        """,
    )


def test_without_reading_only_direct_imports_are_followed():
    check(
        "shop/pay.py charge",
        """
        --- shop/pay.py
        def charge(): pass
        --- shop/__init__.py
        from .pay import «charge»
        --- main.py
        from shop import charge
        from shop.pay import «charge»
        """,
        reading=False,
    )
