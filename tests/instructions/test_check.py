"""`lore-ls check --docs` on real git histories."""

import json

import pytest

from lore_ls import Lore
from lore_ls.instructions import gone_symbols, timeline
from lore_ls.instructions.documents import read_document
from lore_ls.instructions.excuses import is_excused
from tests.instructions.scene import PAY, set_scene
from tests.scratch import Repo


def stale(repo, **options):
    with Lore(repo.root) as lore:
        return [(one.pattern, one.replacement) for one in lore.check(docs=True, **options)]


def move(old, new):
    return lambda repo: repo.git("mv", old, new)


def edit(path, old, new):
    return lambda repo: repo.replace(path, old, new)


def remove(path):
    return lambda repo: repo.git("rm", "-rq", path)


CASES = [
    (
        "`src/pay.py` and `pay.py`",
        move("src/pay.py", "src/bill.py"),
        [("src/pay.py", "src/bill.py"), ("pay.py", "bill.py")],
    ),
    ("`pay.py` and `charge_card`", move("src/pay.py", "docs/pay.py"), []),
    ("`src/tax/`", move("src/tax", "src/vat"), [("src/tax/", "src/vat/")]),
    ("[it](./docs/style.md#a)", move("docs/style.md", "docs/a b.md"), [("./docs/style.md", "./docs/a%20b.md")]),
    ("@docs/style.md", remove("docs"), [("docs/style.md", None)]),
    ("`charge_card(amount)`", edit("src/pay.py", "charge_card", "bill_card"), [("charge_card", "bill_card")]),
    ("`Cart.total()`", edit("src/pay.py", "total", "price"), [("total", "price")]),
    ("`Cart.total()`", edit("src/pay.py", "Cart", "Basket"), [("Cart", "Basket")]),
    ("`Cart.clear()`", edit("src/pay.py", "def clear(self):", "if True:"), [("clear", None)]),
    ("`clear()`", edit("src/pay.py", "    def clear(self):\n        self.items.clear()\n", ""), [("clear", None)]),
    ("`old_refund`", edit("src/pay.py", PAY[PAY.index("def old") :], "# old_refund went\n"), [("old_refund", None)]),
    ("`card.send()`, `total` and `src/never.py`", remove("src/pay.py"), []),
    ("`npm run lint`", edit("package.json", '"lint"', '"lint:js"'), [("lint", "lint:js")]),
    ("```sh\npnpm e2e\nyarn lint\n```", edit("package.json", ', "e2e": "playwright test"', ""), [("e2e", None)]),
    ("```sh title=Setup\n./src/pay.py\n```", remove("src/pay.py"), [("./src/pay.py", None)]),
    (
        "```py\nfrom pay import charge_card\ncharge_card(1)  # charge_card()\n```",
        edit("src/pay.py", "charge_card", "bill_card"),
        [("charge_card", "bill_card")] * 2,
    ),
    ("```py\ndef charge_card(): ...\ncharge_card()\n```", remove("src/pay.py"), []),
    ("```py\n# Bad:\ncharge_card(1)\n```", remove("src/pay.py"), []),
    ("`make docs`", edit("Makefile", "\ndocs:", "\nmanual:"), [("docs", "manual")]),
    ("`just fmt src`", edit("justfile", "fmt ", "format "), [("fmt", "format")]),
    ("`docs/style.md` <!-- lore-ls: ignore -->", remove("docs"), []),
    ("`docs/style.md`", lambda repo: (remove("docs")(repo), repo.write(".gitignore", "docs/\n")), []),
]


@pytest.mark.parametrize(("text", "change", "expected"), CASES, ids=[case[0] for case in CASES])
def test_finds_what_a_change_made_stale_before_and_after_its_commit(repo, text, change, expected):
    set_scene(repo, f"Use this:\n\n{text}\n")
    change(repo)
    assert stale(repo, since="HEAD") == expected
    repo.commit()
    assert stale(repo) == expected


@pytest.mark.parametrize(
    ("text", "is_meant"),
    [
        ("Do NOT add\n`a/b.py` again.", False),
        ("Don’t use `x_y` or `a/b.py`.", False),
        ("We deleted `a/b.py` in March.", False),
        ("`a/b.py` and `x_y` were removed.", False),
        ("This was renamed from `a/b.py`.", False),
        ("Use the cache instead of `a/b.py`.", False),
        ("Name files in snake_case (e.g. `a/b.py`).", False),
        ("Never use these:\n\n- `a/b.py`", False),
        ("## Legacy patterns to avoid\n\n- Options in `a/b.py`", False),
        ("## Naming\n\nAn example:\n\n- Module: `a/b.py`", False),
        ("## Removed\n\n- `a/b.py`", False),
        ("[`a/b.py`](https://example.com/a/b.py)", False),
        ("The legacy parser is in `a/b.py`.", True),
        ("Do not forget to update `a/b.py`.", True),
        ("Never hard-code a rate; use `a/b.py`.", True),
        ("Rows don't have a factory (`a/b.py` builds them).", True),
        ("Do not guess. Read `a/b.py`.", True),
        ("`a/b.py` is not thread-safe.", True),
        ("Deleted rows are handled in `a/b.py`.", True),
        ("The parser was moved to `a/b.py`.", True),
        ("`x_y` was replaced by `a/b.py`.", True),
        ("Follow a good handler, e.g. `a/b.py`.", True),
    ],
)
def test_a_cue_counts_only_where_it_governs_the_reference(text, is_meant):
    document = read_document("AGENTS.md", text)
    meant = [one.name for part in document.paragraphs for one in part.references if not is_excused(document, part, one)]
    assert ("a/b.py" in meant) == is_meant


def test_names_the_first_commit_and_the_last_name_through_rewording(repo, monkeypatch):
    monkeypatch.setattr(gone_symbols, "MAX_VERSIONS", 2)
    set_scene(repo, "Payments go through `charge_card`.\n", "CLAUDE.md")
    repo.replace("src/pay.py", "charge_card", "bill_card")
    repo.commit()
    broke = repo.git("rev-parse", "--short", "HEAD").strip()
    repo.replace("src/pay.py", "bill_card", "bill")
    repo.git("mv", "CLAUDE.md", "AGENTS.md")
    repo.write("AGENTS.md", "All payments go through `charge_card`.\n\nSomeone liked `charge_card` a lot, it seems.\n")
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.commit()
    with Lore(repo.root) as lore:
        found = [(one.path, one.line, one.commit, one.replacement) for one in lore.check(docs=True)]
    assert found == [("AGENTS.md", 1, broke, "bill")]
    assert stale(repo, since="HEAD~1") == []


def test_text_written_on_a_branch_while_another_removed_the_file(repo):
    set_scene(repo, "Be brief.\n")
    repo.git("switch", "-qc", "side")
    repo.write("AGENTS.md", "See @docs/more.md\n")
    repo.write("docs/more.md", "Read `src/shop.py`.\n")
    repo.commit()
    repo.git("switch", "-q", "main")
    repo.git("rm", "-q", "src/shop.py")
    repo.commit()
    repo.git("merge", "-q", "side", "-m", "Merge")
    assert stale(repo) == [("src/shop.py", None)]


def test_the_command_is_opt_in_and_every_format_shows_it(repo):
    set_scene(repo, "# Shop\n\nPrices are in `src/pay.py`.\n")
    repo.git("mv", "src/pay.py", "src/bill.py")
    (repo.root / "src/pay.py").write_text(PAY)
    assert repo.run("check", "--docs", "--staged").returncode == 1
    (repo.root / "src/pay.py").unlink()
    repo.commit("Rename")
    assert repo.run("check").returncode == 0
    repo.write(".lore/lore-ls.toml", "[check]\ndocs = true\n")
    assert repo.run("check", "--no-docs").returncode == 0
    for format in ("text", "markdown", "github", "gitlab", "sarif", "json"):
        done = repo.run("check", "--format", format, "--since", "HEAD~1")
        assert done.returncode == 1 and "src/bill.py" in done.stdout and "Rename" in done.stdout, done
    assert [(one["rule"], one["path"], one["line"]) for one in json.loads(done.stdout)] == [
        ("reference", "AGENTS.md", 3)
    ]


@pytest.mark.parametrize(("option", "advice"), [("--depth=1", "--unshallow"), ("--filter=blob:none", "--refetch")])
def test_says_what_an_incomplete_clone_cannot_judge(repo, tmp_path, option, advice):
    set_scene(repo, "Use `old_refund` and `src/shop.py`.\n")
    repo.write("src/pay.py", "")
    repo.commit()
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", option, repo.root.as_uri(), str(tmp_path / "clone"))
    done = Repo(tmp_path / "clone").run("check", "--docs")
    assert done.returncode == 0 and "1 reference names" in done.stdout and advice in done.stdout, done


def test_looks_no_further_back_than_its_limit(repo, monkeypatch):
    set_scene(repo, "Use `src/shop.py` and `src/pay.py`.\n")
    for path in ("src/shop.py", "src/pay.py"):
        repo.git("rm", "-q", path)
        repo.commit()
    monkeypatch.setattr(timeline, "MAX_COMMITS", 1)
    assert stale(repo) == [("src/pay.py", None)]


def test_paths_choose_the_files_that_apply_however_those_are_saved(repo):
    repo.write("docs/AGENTS.md", "")
    (repo.root / "docs/AGENTS.md").write_bytes("Read `style.md`.\r\n".encode("utf-16"))
    set_scene(repo, "Use `src/shop.py`.\n")
    repo.git("rm", "-q", "src/shop.py", "docs/style.md")
    assert stale(repo, paths=["src"]) == [("src/shop.py", None)]
    assert stale(repo, paths=["docs/AGENTS.md"]) == [("style.md", None)]


def test_finds_a_short_lived_symbol_in_a_history_too_long_to_search_whole(repo, monkeypatch):
    monkeypatch.setattr(gone_symbols, "MAX_VERSIONS", 1)
    set_scene(repo, "Be brief.\n")
    repo.write("src/pay.py", PAY + "\n\ndef pay_later():\n    return 1\n")
    repo.write("src/later.py", "print(pay_later())\n")
    repo.write("AGENTS.md", "Call `pay_later`.\n")
    repo.commit()
    repo.write("src/pay.py", PAY)
    repo.git("rm", "-q", "src/later.py")
    repo.commit()
    assert stale(repo) == [("pay_later", None)]


def test_finds_a_renamed_method_among_its_many_callers(repo):
    def write(name):
        repo.write("z/Base.cs", f"class Base {{\n    protected void {name}(int code) {{ Log(code); }}\n}}\n")
        for one in range(40):
            repo.write(f"a/C{one}.cs", f"class C{one} {{\n    void Run() {{\n        {name}(1);\n    }}\n}}\n")

    write("HandleError")
    set_scene(repo, "Call `HandleError(code)`.\n")
    write("ReportError")
    assert stale(repo, since="HEAD") == [("HandleError", "ReportError")]


def test_a_deleted_file_is_not_taken_for_a_like_one_that_moved(repo):
    repo.write("old/pay.py", PAY.replace("range(3)", "range(4)"))
    set_scene(repo, "See `src/pay.py`.\n")
    repo.git("mv", "old", "new")
    repo.git("rm", "-q", "src/pay.py")
    repo.commit()
    assert stale(repo) == [("src/pay.py", None)]
