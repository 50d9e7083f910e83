import pytest

from lore_ls.syntax.languages import language_for
from tests.extras import require_grammar
from tests.syntax.test_references import check


def test_javascript_named_imports():
    check(
        "lib/pay.ts charge",
        """
        --- lib/pay.ts
        export function charge(amount: number): void;
        export function charge(amount) {}
        const api = { charge() {}, run() { «charge»(); this.charge() } };
        items.map(charge => charge()); items.map(({ charge }) => charge());
        --- lib/index.ts
        export * from './pay';
        export { «charge» as «bill» } from './pay.js';
        --- a.js
        import { «charge», «charge» as «take» } from './lib/pay';
        import * as lib from './lib'; use(lib);
        «charge»(); «take»(); lib.«charge»(); other.charge();
        --- b.js
        const pay = require('./lib/pay'), { «charge» } = require('./lib/pay');
        pay.«charge»(); «charge»();
        --- c.js
        import { charge } from 'lib/pay';
        --- d.js
        charge();
        """,
    )


@pytest.mark.parametrize(
    "home",
    [
        "export default function settle() {}",
        "const settle = () => {}; export default settle",
        "function settle() {} export { settle as default }",
        "module.exports = function settle() {}",
        "function settle() {} module.exports = settle",
    ],
)
def test_javascript_default_exports(home):
    users = """
        --- a.js
        import «finish» from './settle.js'; import settle from './other.js'; «finish»(); settle();
        --- b.js
        var «done» = require('./settle'); «done»();
        --- other.js
        export default function settle() {}
        """
    check("settle.js settle", f"{users}--- settle.js\n        {home}\n")


@pytest.mark.parametrize(
    "home",
    [
        "function merge() {} export default { merge }",
        "function merge() {} module.exports = { merge: merge }",
        "exports.merge = function () {}",
        "module.exports = { merge() {} }",
    ],
)
def test_javascript_exported_objects(home):
    check("u.js merge", f"--- u.js\n{home}\n--- a.js\nimport u from './u'; u.«merge»(); u.other.merge()\n")


def test_javascript_export_under_another_name_hides_the_private_function():
    check("u.js f", "--- u.js\nfunction f() {} function g() {} export { g as f }\n--- a.js\nimport { f } from './u'\n")


def test_javascript_this():
    check(
        "a.js Cart.add",
        """
        --- a.js
        class Cart {
          add() {}
          onClick = () => this.«add»();
          fill() { this.«add»(); add(); each(() => this.«add»()); each(function () { this.add() }) }
          wrap() { return { go() { this.add() } } }
        }
        Cart.prototype.more = function () { this.«add»() };
        """,
    )


def test_typescript_types_and_components():
    check(
        "cart.tsx Cart",
        """
        --- cart.tsx
        export class Cart {}
        --- a.tsx
        import { «Cart» } from './cart';
        class Big extends «Cart» {}
        const show = (cart: «Cart»[]) => <«Cart» of={new «Cart»()} />;
        function generic<Cart>(cart: Cart) {}
        """,
    )


def test_typescript_declaration_file():
    check("a.d.ts A", "--- a.d.ts\nexport interface A {}\n--- b.ts\nimport type { «A» } from './a'; let a: «A»\n")


def test_go_functions():
    check(
        "pkg/errors/new.go New",
        """
        --- go.mod
        module example.com/shop
        --- pkg/errors/new.go
        package errors
        func New() {}
        --- pkg/errors/wrap.go
        package errors
        func Wrap() { «New»() }
        func Hide() { New := other; New() }
        --- main.go
        package main
        import ("example.com/shop/pkg/errors"; e "example.com/shop/pkg/errors")
        func main() { errors.«New»(); e.«New»(); New() }
        func hide(errors Maker) { errors.New() }
        --- other.go
        package main
        import "example.org/pkg/errors"
        func other() { errors.New() }
        """,
    )


def test_go_methods_across_files():
    check(
        "add.go Cart.Add",
        """
        --- add.go
        package shop
        func (c *Cart) Add() {}
        --- cart.go
        package shop
        type Cart struct{}
        func (cart *Cart) Fill(other Set) { cart.«Add»(); other.Add(); Add() }
        """,
    )


def test_go_function_for_one_platform():
    check("a_linux.go f", "--- a_linux.go\npackage a\nfunc f() { «f»() }\n--- b.go\npackage a\nfunc g() { f() }\n")


RUST = """
    --- Cargo.toml
    [package]
    name = "my-shop"
    --- src/lib.rs
    mod pay;
    --- src/pay/mod.rs
    """


def test_rust_paths():
    check(
        "src/pay/card.rs charge",
        RUST
        + """pub use self::card::«charge»;
    fn child() { card::«charge»() }
    --- src/pay/card.rs
    pub fn charge() {}
    fn hide(charge: F) { charge() }
    mod tests { use super::*; fn a() { «charge»(); super::«charge»() } }
    --- src/pay/cash.rs
    use super::card::«charge» as «take»;
    fn a() { «take»(); charge(); x.charge() }
    --- src/cart.rs
    use crate::{pay::{card::{self, «charge»}}, other};
    fn a() { «charge»::<u8>(); card::«charge»(); crate::pay::«charge»(); other::charge(); stripe::pay::charge() }
    --- tests/pay.rs
    use my_shop::pay::«charge»;
    """,
    )


@pytest.mark.parametrize(
    ("target", "home", "user"),
    [
        ("Card", "impl «Card» { fn new() {} }", "use crate::pay::«Card»; fn a(c: &«Card») { «Card»::new() }"),
        (
            "Card.new",
            "impl Card { fn new() {} fn b(&self) { Self::«new»(); self.«new»(); new() } }",
            "use crate::pay::Card; fn a() { Card::«new»(); Vec::new() }",
        ),
    ],
)
def test_rust_types(target, home, user):
    check(f"src/pay/mod.rs {target}", f"{RUST}struct Card; {home}\n    --- src/a.rs\n    {user}\n")


def test_java():
    check(
        "src/shop/Pay.java Pay.charge",
        """
        --- src/shop/Pay.java
        package shop;
        class Pay {
          static void charge() {}
          void a(Other o) { «charge»(); this.«charge»(); o.charge(); new Other() { void b() { this.charge(); } }; }
        }
        --- src/shop/Near.java
        package shop;
        class Near { void a() { Pay.«charge»(); charge(); } }
        --- src/web/A.java
        package web;
        import shop.Pay;
        import static shop.Pay.«charge»;
        class A { void a() { Pay.«charge»(); «charge»(); run(Pay::«charge»); } }
        --- src/web/B.java
        package web;
        import java.util.*;
        import shop.*;
        class B { void a() { Pay.«charge»(); } }
        --- src/web/C.java
        package web;
        class C { void a() { Pay.charge(); shop.Pay.«charge»(); } }
        """,
    )


def test_java_constructions_mean_the_class_and_overloads_mean_nothing():
    check("A.java A", "--- A.java\nclass A { A() {} «A» copy() { return new «A»(); } }\n")
    check("A.java A.f", "--- A.java\nclass A { void f() {} void f(int x) { f(); } }\n")


@pytest.mark.parametrize("target", ["src/pay.c charge", "include/pay.h charge"])
def test_c_function_through_its_header(target):
    uses = "«charge»" if target.startswith("src") else "charge"
    check(
        target,
        f"""
        --- include/pay.h
        int charge(void);
        --- src/pay.c
        #include "pay.h"
        int charge(void) {{ return {uses}(); }}
        --- src/a.c
        #include <pay.h>
        void a(void) {{ «charge»(); p->charge(); }}
        void b(int (*charge)(void)) {{ charge(); }}
        --- src/b.c
        void a(void) {{ charge(); }}
        --- src/c.c
        #include "pay.h"
        static int charge(void) {{ return charge(); }}
        """,
    )


def test_c_static_function_stays_in_its_file():
    check(
        "pay.c charge",
        """
        --- pay.h
        --- pay.c
        #include "pay.h"
        static int charge(void);
        int a(void) { return «charge»(); }
        static int charge(void) { return 0; }
        --- a.c
        #include "pay.h"
        void a(void) { charge(); }
        """,
    )


def test_c_headers_that_are_alternatives():
    user = '#ifdef A\n#include "a/net.h"\n#else\n#include "b/net.h"\n#endif\nvoid f(void) { up(); }'
    check("a/net.h up", f"--- a/net.h\nint up(void);\n--- b/net.h\nint up(void);\n--- f.c\n{user}\n")


def test_cpp_methods_and_namespaces():
    check(
        "file.cpp io.File.close",
        """
        --- file.h
        namespace io { class File { void close(); void reset() { close(); } }; }
        --- file.cpp
        #include "file.h"
        namespace io {
        void File::close() { ::close(fd); }
        void File::open(Other o) { «close»(); this->«close»(); o.close(); }
        }
        --- a.cpp
        #include "file.h"
        using namespace io;
        void a() { io::File::«close»(); File::«close»(); close(); }
        """,
    )


@pytest.mark.parametrize(
    ("extension", "home", "users"),
    [
        (
            "cs",
            "namespace Shop.Money { class Pay {} }",
            ["using Shop.Money; class A : «Pay» {}", "namespace Shop.Money; class A : «Pay» {}", "class A : Pay {}"],
        ),
        (
            "kt",
            "package shop\nclass Pay",
            ["import shop.«Pay» as «P»\nval a = «P»()", "import shop.*\nval a: «Pay» = b", "val a = Pay()"],
        ),
        (
            "scala",
            "package shop\nclass Pay",
            [
                "import shop.«Pay»\nval a = new «Pay»",
                "import shop.{B, «Pay» => «P»}\nval a: «P» = b",
                "import shop._\nval a = «Pay»()",
                "val a = Pay()",
            ],
        ),
        (
            "php",
            "<?php namespace Shop; class Pay {}",
            [
                "<?php use Shop\\«Pay»; new «Pay»();",
                "<?php use Shop\\{«Pay» as «P»}; «P»::make(); new \\Shop\\«Pay»();",
                "<?php namespace Web; new Pay();",
            ],
        ),
    ],
)
def test_imports_by_package(extension, home, users):
    others = "".join(f"--- web/a{number}.{extension}\n{text}\n" for number, text in enumerate(users))
    check(f"lib/pay.{extension} Pay", f"--- lib/pay.{extension}\n{home}\n{others}")


@pytest.mark.parametrize(
    ("target", "text"),
    [
        ("a.cs A.F", "class A { void F() { «F»(); this.«F»(); x.F(); } void G(Action F) { F(); } }"),
        ("a.rb A.f", "class A\n def f; «f»(1); self.«f»; x.f; end\nend\nf(1)"),
        ("a.php f", "<?php function f() {} class A { function f() { «f»(); $this->f(); $f(); } }"),
        ("a.php A.f", "<?php class A { function f() { f(); $this->«f»(); self::«f»(); $x->f(); } }"),
        ("a.kt A.f", "class A {\n fun f() { «f»(); this.«f»(); x.f() }\n fun g(f: F) { f() }\n}"),
        ("a.swift A.f", "class A {\n func f() { «f»(); self.«f»(); x.f() }\n func g(f: F) { f() }\n}"),
        ("a.scala A.f", "class A {\n def f() = { «f»(); this.«f»(); x.f() }\n def g(f: F) = f()\n}"),
        ("a.lua f", "local function f() «f»() x.f() end\nfunction g(f) f() end"),
        ("a.lua M.f", "local M = {}\nfunction M:f() M.«f»() self:«f»() f() end"),
        ("a.sh f", "f() { :; }\n«f» 1\necho f"),
        ("a.ex A.f", "defmodule A do\n def f(x), do: «f»(x) + A.«f»(x) + B.f(x)\nend"),
        ("a.zig f", "fn f() void { «f»(); x.f(); }"),
        ("a.hs f", "f x = «f» x\ng f = f 1"),
        ("a.ml f", "let rec f x = «f» x + List.f x\nlet g f = f 1"),
        ("a.r f", "f <- function() «f»()\ng <- function(f) f()"),
        ("a.jl f", "f(x) = «f»(x)\ng(f) = f(1)"),
        ("a.pl f", "sub f { «f»(1); $x->f(1); A::f(1); }"),
        ("a.erl f", "f(X) -> «f»(X), m:f(X)."),
    ],
)
def test_calls_in_one_file(target, text):
    path = target.split()[0]
    require_grammar(language_for(path))
    check(target, f"--- {path}\n{text}\n")
