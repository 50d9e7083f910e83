"""Files are read by their byte order mark, else as UTF-8, else in one legacy encoding. Nothing is guessed."""

import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lore_ls.text.encoding import EncodingError, decode_document, decode_source

TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\ufeff")) | st.text("+/v8é“日\x1b\x85 a")
UNICODE = [
    (b"", "utf-8"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
]


@pytest.mark.parametrize(("mark", "encoding"), UNICODE)
@given(text=TEXT)
def test_unicode_reads_back_however_odd_the_text(mark, encoding, text):
    data = mark + text.encode(encoding)
    assert decode_source(data) == text
    assert decode_document(data) == (mark, encoding, text)


@pytest.mark.parametrize(
    "data", ["x = '“é”'".encode("cp1252"), "# 税抜き、合計".encode("shift_jis"), "é".encode() + b"\xe9"]
)
def test_other_source_is_latin_1_as_stored_fingerprints_expect(data):
    assert decode_source(data) == data.decode("latin-1")


def test_a_binary_file_has_no_text():
    assert decode_source(b"\x89PNG\r\n\x1a\n\0\0") is None


def test_another_document_is_windows_1252():
    assert decode_document("“Café” €5".encode("cp1252")) == (b"", "cp1252", "“Café” €5")


@pytest.mark.parametrize(
    "data", ["é\r\n\n".encode() + b"\xe9", "\n\n税抜き、合計".encode("shift_jis"), codecs.BOM_UTF8 + b"\n\n\xe9"]
)
def test_a_document_that_would_be_garbled_is_refused_at_its_line(data):
    with pytest.raises(EncodingError, match="save the file as UTF-8") as raised:
        decode_document(data)
    assert raised.value.line == 3
