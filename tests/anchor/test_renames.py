"""Lines whose names change, lines that are split, and functions of which only a signature is left."""

import pytest

from tests.anchor.markers import check

COLLECT = """\
def collect(folder, pattern):
    check_access(folder)
    files = []
    for entry in scan(folder, pattern):
        files.append(entry.path)
    if not files:
        raise LookupError(pattern)
    return files
"""


@pytest.mark.parametrize("noted", ["files = []", "if not files:", "return files"])
def test_follows_a_short_line_whose_only_name_is_renamed(noted):
    before = COLLECT.replace(noted, f"{noted}  «note»")
    check(before, after=before.replace("files", "matches").replace("«note»", "«line»"))


def test_follows_a_renamed_declaration_that_is_only_a_name():
    code = "#include <stdio.h>\n\nstatic void\n{}() {{  «{}»\n    puts(last_error);\n    fflush(stdout);\n}}\n"
    check(code.format("print_error", "note"), after=code.format("report", "line"), path="log.c")


def test_a_short_line_that_is_replaced_is_not_taken_for_renamed():
    check(
        before=COLLECT.replace("    files = []", "    flush()  «note»\n    files = []"),
        after=COLLECT.replace("    files = []", "    connect()\n    files = []").replace("):\n", "):  «symbol»\n", 1),
    )


def test_the_pieces_of_a_split_line_are_no_rivals():
    code = "function sign(proxy, options) {{\n  check(proxy);\n{}\n  options.headers.auth = 'Basic ' + token;\n}}\n"
    check(
        before=code.format("  if (DEBUG && proxy.kind !== 'socks' && isNaN(parseInt(proxy.port))) fail(14)  «note»"),
        after=code.format(
            "  if (  «line changed»\n    process.env.MODE !== 'live' &&\n    proxy.kind !== 'socks' &&\n"
            "    isNaN(parseInt(proxy.port))\n  )\n    fail(14)"
        ),
        path="sign.js",
        knowing=["old text"],
    )


def test_a_signature_does_not_stand_for_a_body_that_is_gone():
    check(
        before="trait Input {\n    fn parse(&self) -> Time {\n        self.lax_time()  «note»\n    }\n}\n",
        after="trait Input {\n    fn parse(&self) -> Time;\n}\n",
        path="input.rs",
        knowing=["old text"],
    )
