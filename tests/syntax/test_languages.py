import sys
from collections import Counter

import pytest

from lore_ls.syntax.languages import Language, language_for, languages
from lore_ls.syntax.source import Source
from tests.extras import require_grammar


@pytest.mark.parametrize(
    ("path", "first_line", "expected"),
    [
        ("src/app.py", "", "python"),
        ("types/index.d.ts", "", "typescript"),
        ("analysis.R", "", "r"),
        ("include/cart.h", "", "cpp"),
        ("docs/Makefile", "", "make"),
        ("Dockerfile.dev", "", "dockerfile"),
        ("base.Dockerfile", "", "dockerfile"),
        ("dockerfile.go", "", "go"),
        ("Gemfile", "", "ruby"),
        (".bashrc", "", "bash"),
        ("bin/run", "#!/bin/sh -e", "bash"),
        ("bin/run", "#! /usr/bin/env -S LANG=C python3.12 -u", "python"),
        ("run.rb", "#!/bin/sh", "ruby"),
        ("bin/run", "#!", None),
        ("bin/go", "", None),
        ("a.py/notes", "python", None),
        ("notes.txt", "", None),
    ],
)
def test_detects_by_name_extension_and_shebang(path, first_line, expected):
    language = language_for(path, first_line)
    assert (language and language.name) == expected


@pytest.mark.parametrize("key", ["extensions", "file_names", "file_stems", "interpreters"])
def test_no_two_languages_claim_one_kind_of_file(key):
    claims = Counter(value.lower() for language in languages() for value in language.description.get(key, ()))
    assert max(claims.values()) == 1


@pytest.mark.parametrize("language", languages(), ids=lambda language: language.name)
def test_the_grammar_loads_and_the_queries_fit_it(language):
    require_grammar(language)
    for name in {file.stem for ancestor in language.lineage for file in ancestor.folder.glob("*.scm")} | {"symbols"}:
        assert language.query(name) is not None
    assert language.line_comment or language.block_comment
    assert "tree_sitter_languages" not in sys.modules


def test_a_language_inherits_all_but_its_files_and_its_grammar():
    tsx = language_for("a.tsx")
    assert [language.name for language in tsx.lineage] == ["javascript", "typescript", "tsx"]
    assert (tsx.line_comment, tsx.block_comment) == (("//",), ("/*", "*/"))
    assert "interpreters" not in tsx.description


@pytest.mark.parametrize(
    "description",
    [
        {"module": "tree_sitter_absent"},
        {"module": "tree_sitter_python", "entry": "absent"},
        {"module": "time", "entry": "gmtime"},
        {"bundled": "absent"},
    ],
)
def test_a_grammar_that_does_not_load_leaves_plain_text(tmp_path, description):
    source = Source("a.py", "def f(): pass\n")
    source.language = Language("broken", tmp_path, description)
    assert (source.tree, source.outline.symbols) == (None, ())


def test_a_query_that_does_not_fit_is_reported_and_finds_nothing(tmp_path, caplog):
    (tmp_path / "symbols.scm").write_text("(no_such_node) @function")
    source = Source("a.py", "def f(): pass\n")
    source.language = Language("broken", tmp_path, {"module": "tree_sitter_python"})
    assert source.outline.symbols == ()
    assert "symbols.scm does not fit" in caplog.text
