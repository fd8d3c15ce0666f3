"""Bytes become text as UTF-8, a byte-order mark or `encoding=` says, or else are refused."""

import codecs
import gzip
import random

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sktopic._files import content
from sktopic.cli._values import parse_value
from sktopic.datasets import attach_edges, read_corpus, read_edges
from sktopic.model_selection import load_space

CZECH = "Děkuji za rychlé doručení"
MARKED = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
LEGACY = {
    "cp1250": CZECH,
    "ISO-8859-2": CZECH,
    "iso8859_16": "Mulțumesc și pe curând",
    "windows-1254": "Teşekkürler, çok hızlı",
    "cp1252": "Café “crème” for 5 €",
    "latin-1": "Café crème",
    "latin1": "Café \x81 crème",
    "mac_roman": "Café crème",
    "cp850": "Café crème",
    "cp1251": "Кошки гоняют собак",
    "koi8_r": "Кошки гоняют собак",
    "cp932": "猫が犬を追いかける",
    "gb18030": "猫追狗",
}


@pytest.fixture(params=["whole", "chunks"])
def read(request, tmp_path, monkeypatch):
    def write_and_read(data, name="a.csv", **options):
        (path := tmp_path / name).write_bytes(data)
        if request.param == "whole":
            return read_corpus(path, **options)["text"].tolist()
        monkeypatch.setattr(content, "BLOCK", 7 if len(data) < 1000 else 2**12)
        return pd.concat(read_corpus(path, chunk_size=500, **options))["text"].tolist()

    return write_and_read


def table(text):
    return f"id;text\r\n1;plain\r\n2;{text}\r\n"


@pytest.mark.parametrize("encoding", MARKED)
@pytest.mark.parametrize("named", [None, "cp1252", "utf-8-sig", "utf-16", "utf-32"])
def test_a_byte_order_mark_decides(read, encoding, named):
    assert read(("\ufeff" + table(CZECH)).encode(encoding), encoding=named) == ["plain", CZECH]


@pytest.mark.parametrize(("encoding", "text"), LEGACY.items())
def test_other_encodings_are_refused_until_named(read, encoding, text):
    data = table(text).encode(encoding)
    message = "a.csv, line 3: .* not valid UTF-8. Save it as CSV UTF-8, or pass encoding="
    with pytest.raises(ValueError, match=message):
        read(data)
    assert read(data, encoding=encoding) == ["plain", text]
    assert read(gzip.compress(data), "a.csv.gz", encoding=encoding) == ["plain", text]


@pytest.mark.parametrize(
    ("encoding", "named"),
    [*zip(MARKED[1:], MARKED[1:], strict=True), ("utf-16-le", "utf-16"), ("utf-32-le", "utf-32")],
)
def test_wide_text_without_a_mark_must_be_named(read, encoding, named):
    with pytest.raises(ValueError, match=r"line 1: .*NUL.*encoding="):
        read(table(CZECH).encode(encoding))
    assert read(table(CZECH).encode(encoding), encoding=named) == ["plain", CZECH]


@pytest.mark.parametrize(
    ("data", "encoding", "message"),
    [
        (b"text\n" + b"plain\r\n" * 5000 + b"caf\xe9\n", None, "line 5002: .*UTF-8"),
        ("text\rcafé\r".encode() + b"caf\xc3", None, "line 3: .*UTF-8"),
        (b"text\n" + b"one\n" * 99 + b"\0", None, "line 101: .*NUL"),
        ("text\none\ntwo".encode("utf-16")[:-1], None, "line 3: .*UTF-16"),
        (codecs.BOM_UTF8 + b"text\ncaf\xe9", "cp1252", "line 2: .*UTF-8"),
        (b"text\n\x81", "cp1252", "line 2: .*CP1252"),
        (random.Random(0).randbytes(5000), None, "not a text file"),
        (random.Random(0).randbytes(5000), "latin-1", "not a text file"),
        (b"text\none", "klingon", "no encoding named 'klingon'"),
        (b"text\none", "zlib", "no encoding named 'zlib'"),
    ],
    ids=range(10),
)
def test_a_refusal_gives_the_cause_and_the_line(read, data, encoding, message):
    with pytest.raises(ValueError, match=message):
        read(data, encoding=encoding)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff") | st.sampled_from("\r\n")),
    st.sampled_from(MARKED),
    st.integers(1, 9),
)
def test_any_text_survives_blocks_of_any_size(tmp_path_factory, text, encoding, size):
    data, path = f"\ufeff{text}".encode(encoding), tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(content, "BLOCK", size)
        assert content.decode(data, path) == text.replace("\r\n", "\n").replace("\r", "\n")


def test_folders_vocabularies_and_edges_take_the_encoding(tmp_path):
    (folder := tmp_path / "folder").mkdir()
    (folder / "a.txt").write_bytes(CZECH.encode("cp1250"))
    (folder / "b.txt").write_bytes(CZECH.encode("utf-16"))
    (tmp_path / "a.ldac").write_bytes(b"1 0:2\n")
    (tmp_path / "vocab.txt").write_bytes("děkuji\n".encode("cp1250"))
    (tmp_path / "pairs.txt").write_bytes("děkuji a\n".encode("cp1250"))
    for function, name, culprit, column, expected in [
        (read_corpus, "folder", "a.txt", "text", [CZECH, CZECH]),
        (read_corpus, "a.ldac", "vocab.txt", "text", ["děkuji děkuji"]),
        (read_edges, "pairs.txt", "pairs.txt", "source", ["děkuji"]),
    ]:
        with pytest.raises(ValueError, match=f"{culprit}, line 1: .*encoding="):
            function(tmp_path / name)
        assert function(tmp_path / name, encoding="cp1250")[column].tolist() == expected


@pytest.mark.parametrize(
    ("name", "use"),
    [
        ("a.txt", lambda path: attach_edges(pd.DataFrame({"text": ["a"]}), path)),
        ("a.txt", lambda path: parse_value("must_link", f"@{path}")),
        ("a.txt", lambda path: parse_value("stop_words", f"@{path}")),
        ("a.toml", load_space),
    ],
)
def test_no_option_is_offered_where_there_is_none(tmp_path, name, use):
    (path := tmp_path / name).write_bytes("děkuji a\n".encode("cp1250"))
    with pytest.raises(ValueError, match=r"line 1: .* Save it as (CSV )?UTF-8\.$"):
        use(path)
