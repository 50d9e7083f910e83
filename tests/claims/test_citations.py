import pytest

from lore_ls.compiler.citations import cite
from lore_ls.compiler.material import Remark
from lore_ls.notes.claim import Citation


def said(text, actor="user", ref="1"):
    return Remark(actor, text, text, Citation("", origin="s", ref=ref, actor=actor))


def cited(quote, text, actor="user"):
    found = cite(quote, [said(text, actor)])
    return found and found.citation.quote


@pytest.mark.parametrize(
    "quote", ["e", "**", "", "   ", "the charge", "it is not", "always retry the charge", "never ... the charge"]
)
def test_what_is_trivial_or_not_there_is_no_citation(quote):
    assert cited(quote, "Hmm, it is not safe. **Please** never retry the charge.") is None


@pytest.mark.parametrize(
    ("text", "whole"),
    [
        ("It failed. So never retry the charge here. Thanks.", "So never retry the charge here."),
        ("Whatever you do, never\nretry the charge.\n\nNext topic.", "Whatever you do, never\nretry the charge."),
        ("Do not, e.g. on a 502, retry the charge.", "Do not, e.g. on a 502, retry the charge."),
        ("Do not call `a. b` or retry the charge! Ok?", "Do not call `a. b` or retry the charge!"),
        ("Do not... retry the charge.", "Do not... retry the charge."),
        ("Hi. Never:\n- log it\n- retry the charge\n- panic", "Never:\n- log it\n- retry the charge"),
        ("## Rejected\n\n1. Retry the charge.\n2. Wait.", "## Rejected\n\n1. Retry the charge."),
        ("Never:\n" + "- log a thing\n" * 60 + "- retry the charge", "Never: […] - retry the charge"),
        ("Never **retry**  the\t`charge`.", "Never **retry**  the\t`charge`."),
    ],
)
def test_a_quote_is_widened_to_its_sentence(text, whole):
    assert cited("retry the charge", text) == whole


def test_quotation_marks_may_differ_and_the_source_is_what_is_kept():
    assert cited('"don\'t touch snake_case"', "Don’t touch snake_case.") == "Don’t touch snake_case."
    assert (
        cited("再試行しないでください", "はい。請求は再試行しないでください。以上。")
        == "請求は再試行しないでください。"
    )


def test_a_line_of_output_is_a_sentence_and_a_wall_of_text_is_none():
    assert cited("database is locked", "ran 3\nE  database is locked\nran 4", "tool") == "E  database is locked"
    assert cited("retry the charge", "never " + "really " * 300 + "retry the charge") is None


def test_a_quote_lies_in_one_remark_which_gives_the_reference():
    remarks = [said("Never retry", ref="1"), said("the charge. Keep the audit log.", ref="2")]
    assert cite("Never retry the charge", remarks) is None
    assert cite("Keep the audit log", remarks).citation.ref == "2"
