"""Keep-in-sync blocks and comments, and the groups that they make."""

import pytest

from tests.scan.scanning import list_places, propose

PAIR = [["src/api/codes.go:2-4", "web/codes.py:1-3"]]


def write_pair(repo, opens, closes, other_opens="LINT.IfChange", other_closes="LINT.ThenChange(//src/api/codes.go)"):
    repo.write("src/api/codes.go", f"package api\n// {opens}\nconst Declined = 51\n// {closes}\n")
    repo.write("web/codes.py", f"# {other_opens}\nDECLINED = 51\n# {other_closes}\n\nOTHER = 1\n")


@pytest.mark.parametrize(
    "target",
    [
        "../../web/codes.py",
        "/web/codes.py",
        "//web/codes.py:codes",
        "web/codes.py: codes",
        "//depot/google3/third_party/shop/web/codes.py",
        "<ROOT_DIR>/web/codes.py",
        "//web:codes",
        "//web/codes.py:DECLINED",
        '["/web/codes.py#codes", "gone.py"]',
        "/web/*.py",
    ],
)
def test_the_ways_to_name_the_other_end(repo, target):
    write_pair(repo, "LINT.IfChange", f"LINT.ThenChange({target})", "LINT.IfChange(codes)", "LINT.ThenChange()")
    if ":DECLINED" in target:
        assert list_places(repo) == [["src/api/codes.go:2-4", "web/codes.py:2"]]
    elif "codes.py:codes" in target or "codes.py: " in target or "#" in target:
        assert list_places(repo) == PAIR
    else:
        assert list_places(repo) == [["src/api/codes.go:2-4", "web/codes.py"]]


@pytest.mark.parametrize(
    "markers",
    [
        ("LINT.IfChange", "LINT.ThenChange(/web/codes.py)"),
        ('lint.ifchange("a")', 'lint.thenchange("/web/codes.py#b")', "LINT.Label(b)", "LINT.EndLabel"),
        ("if-changed(a)", "then-change(/web/codes.py:b)", "if-changed(b)", "then-change(/src/api/codes.go:a)"),
        ("sync-start:a 123 web/codes.py", "sync-end:a", "sync-start:a 456 src/api/codes.go", "sync-end:a"),
        ('<block affects="web/codes.py:b">', "</block>", '<block name="b">', "</block>"),
    ],
)
def test_each_dialect_makes_one_claim_for_a_pair(repo, markers):
    write_pair(repo, *markers)
    assert list_places(repo) == PAIR


@pytest.mark.parametrize(
    "target", ["", "GoogleInternalName1", "../../../outside.py", "gone.py", ":nothing", "https://a.b/c"]
)
def test_no_other_end(repo, target):
    repo.write("../outside.py", "X = 1\n")
    write_pair(repo, "LINT.IfChange", f"LINT.ThenChange({target})", "nothing", "nothing")
    assert propose(repo) == ()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(repo, encoding):
    write_pair(repo, "LINT.IfChange", "LINT.ThenChange(..\\..\\web\\codes.py)")
    for path in ("src/api/codes.go", "web/codes.py"):
        repo.write(path, repo.read(path).replace("\n", "\r\n").encode(encoding))
    assert list_places(repo) == PAIR


def test_nested_blocks_a_long_list_and_markdown(repo):
    repo.write(
        "a.c",
        """
        // LINT.IfChange
        int one = 1;
        // LINT.IfChange(inner)
        int two = 2;
        // LINT.ThenChange(b.py)
        // LINT.ThenChange(
        //  //depot/shop/docs/a.md:table,
        // )
        // LINT.IfChange
        int unclosed = 3;
        """,
    )
    repo.write("b.py", 'EXAMPLE = """\n# LINT.IfChange\nx = 1\n# LINT.ThenChange(a.c)\n"""\n')
    example = "```\n<!-- LINT.IfChange -->\nx\n<!-- LINT.ThenChange(/b.py) -->\n```\n"
    repo.write(
        "docs/a.md", f"<!--\n// LINT.IfChange(table)\n-->\nOne is 1.\n<!-- LINT.ThenChange(/a.c) -->\n\n{example}"
    )
    assert list_places(repo) == [["a.c:1-8", "docs/a.md:2-5"], ["a.c:3-5", "b.py"]]


def test_unlabelled_blocks_are_paired_by_their_words(repo):
    block = "# LINT.IfChange\n{}\n# LINT.ThenChange({})\n".format
    repo.write("a.py", block("RETRY_LIMIT = 3", "b.py") + block("CARD_KINDS = ['visa']", "b.py"))
    repo.write("b.py", block("cardKinds = ('visa',)", "a.py") + block("retryLimit = 3", "a.py"))
    assert list_places(repo) == [["a.py:1-3", "b.py:4-6"], ["a.py:4-6", "b.py:1-3"]]


@pytest.mark.parametrize(
    ("comment", "end"),
    [
        ("Keep in sync with web/fees.ts.", "web/fees.ts"),
        ("Keep this in\n# sync with `feeFor` in fees.ts.", "web/fees.ts:2"),
        ("NOTE: must be kept in sync with feeFor().", "web/fees.ts:2"),
        ("Must match FEE_RATE in web/fees.ts", "web/fees.ts:1"),
        ("If you change this, also update web/fees.ts.", "web/fees.ts"),
        ("Keep this and fees.ts in sync.", "web/fees.ts"),
        ("Keep in sync with the bank's price list.", None),
        ("Keep in sync with `feeFor` in server/gone.ts.", None),
        ("Keep in sync with index.ts.", None),
        ("There is no need to keep this in sync with web/fees.ts.", None),
        ("See web/fees.ts, which runs in sync mode.", None),
        ("Calls must be synchronized with `feeFor` across threads.", None),
        ("Rounds down (to keep totals in sync with the bank), unlike `feeFor`.", None),
        ("The result must match `feeFor`.", None),
    ],
)
def test_comments_in_words(repo, comment, end):
    repo.write("web/fees.ts", "export const FEE_RATE = 3;\nexport function feeFor(n) {\n  return n;\n}\n")
    repo.write("web/index.ts", "export {};\n")
    repo.write("app/index.ts", "export {};\n")
    repo.write("pay.py", f"import os\n\n# {comment}\ndef fee(amount):\n    return amount\n")
    assert list_places(repo) == ([[f"pay.py:{repo.line_of('pay.py', 'def fee')}", end]] if end else [])


def test_a_title_tells_namesakes_apart(repo):
    repo.write("old/host/tty.py", "# Keep in sync with new/host/tty.py.\nROWS = 24\nCOLUMNS = 80\n")
    repo.write("new/host/tty.py", "SIZE = 24, 80\n")
    [one] = propose(repo)
    assert one.title == "Keep old/host/tty.py in sync with new/host/tty.py."
    assert [at.line for at in one.places] == [None, None]


def test_three_comments_that_name_each_other_are_one_group(repo):
    for own, other in ("ab", "bc", "ca"):
        repo.write(f"{own}.py", f"import os\n\n# Keep in sync with {other}.py.\nLIMIT_{own.upper()} = 3\n")
    [one] = propose(repo)
    assert one.title == "Keep `LIMIT_A` in a.py in sync with `LIMIT_B` in b.py and `LIMIT_C` in c.py."
