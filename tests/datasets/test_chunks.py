"""What only chunks must get right. test_read.py runs its files through chunks as well."""

import csv
import gzip
import json
import os
import tracemalloc

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from sktopic._files import content
from sktopic.datasets import _profile, read_corpus
from sktopic.preprocessing import TextVectorizer


def assert_chunks_are_slices(path, size):
    whole, chunks = read_corpus(path), read_corpus(path, chunk_size=size)
    assert chunks.n_documents == len(whole)
    for _ in range(2):
        for start, chunk in zip(range(0, len(whole), size), chunks, strict=True):
            assert_frame_equal(chunk, whole[start : start + size])
    return whole


CELLS = st.sampled_from(["", "1", "2", "1.1", "1.10", "007", "x", "[1]"])
VALUES = st.sampled_from([None, 1, -1, 2**63, 2**70, 0.5, True, "x", ["a"]])


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=4), st.integers(1, 3))
def test_a_late_cell_decides_the_type_of_earlier_chunks(tmp_path_factory, rows, size):
    path = tmp_path_factory.getbasetemp() / "late.csv"
    lines = ["text,n,links,", *(",".join(["a b", *row]) for row in rows)]
    path.write_text("\n".join(lines), encoding="utf-8")
    assert_chunks_are_slices(path, size)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.dictionaries(st.sampled_from("aAb"), VALUES), min_size=1, max_size=4))
def test_a_late_key_is_a_column_of_earlier_chunks(tmp_path_factory, records):
    path = tmp_path_factory.getbasetemp() / "late.jsonl"
    path.write_text(
        "\n".join(json.dumps({"text": "a"} | record) for record in records), encoding="utf-8"
    )
    assert_chunks_are_slices(path, 1)


def test_the_text_column_is_judged_by_the_whole_file(tmp_path, monkeypatch):
    monkeypatch.setattr(_profile, "ROWS_TO_JUDGE_BY", 8)
    rows = ["no,who,opinion", *["1,Ann,"] * 20, *["2,Bob,it was far too slow"] * 20]
    (path := tmp_path / "a.csv").write_text("\n".join(rows), encoding="utf-8")
    assert assert_chunks_are_slices(path, 7).columns.tolist() == ["no", "who", "text"]


def test_parquet_across_row_groups_and_folders(tmp_path):
    days = pd.date_range("2020", periods=700, tz="UTC")
    table = pd.DataFrame({"text": "a", "day": days, "n": pd.array([*range(699), None])})
    table.to_parquet(tmp_path / "a.parquet", row_group_size=130)
    assert_frame_equal(assert_chunks_are_slices(tmp_path / "a.parquet", 300), table)
    for name in "a.txt", "b.txt", "pets/c.txt":
        (path := tmp_path / "folder" / name).parent.mkdir(exist_ok=True)
        path.write_text(name, encoding="utf-8")
    assert assert_chunks_are_slices(tmp_path / "folder", 2)["label"].count() == 1


@pytest.mark.parametrize("name", ["a.csv", "a.tsv.gz", "a.json.gz", "a.txt"])
@pytest.mark.slow
def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch, name):
    monkeypatch.setattr(content, "BLOCK", 2**14)
    monkeypatch.setattr(_profile, "ROWS_TO_JUDGE_BY", 10)
    text = "cats and dogs " * 200
    header, line = {
        "a.csv": ("id,text\n", f"1,{text}\n"),
        "a.tsv.gz": ("id\ttext\n", f'1\t"Go," {text}\n'),
        "a.json.gz": ("", json.dumps({"text": text}) + "\n"),
        "a.txt": ("", text + "\n"),
    }[name]
    data = (header + line * 3000).encode()
    (path := tmp_path / name).write_bytes(gzip.compress(data) if "gz" in name else data)
    tracemalloc.start()
    try:
        chunks = read_corpus(path, chunk_size=50, max_expanded_bytes=len(data) // 4)
        assert sum(map(len, chunks)) == 3000
        assert tracemalloc.get_traced_memory()[1] < len(data) / 2.5
    finally:
        tracemalloc.stop()


def test_chunks_feed_the_vectorizer_and_leave_csv_alone(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "text\n" + "New York cats\ndogs of New York\n" * 5, encoding="utf-8"
    )
    chunks, limit = read_corpus(path, chunk_size=3), csv.field_size_limit()
    assert {csv.field_size_limit() for _ in chunks} == {limit}
    fit = TextVectorizer(phrases=True).fit
    assert dict(fit(chunks).vocabulary_) == fit(read_corpus(path)).vocabulary_


def test_refusals(tmp_path, monkeypatch):
    (path := tmp_path / "a.csv").write_text("id,text\n1,one\n", encoding="utf-8")
    for size in 0, 1.5, "3":
        with pytest.raises(ValueError, match="chunk_size must be"):
            read_corpus(path, chunk_size=size)
    chunks = read_corpus(path, chunk_size=1)
    path.write_text('id,text\n1,"open\n' + "2,two\n" * 50, encoding="utf-8")
    monkeypatch.setattr(content, "LONGEST_STREAMED_ROW", 100)
    with pytest.raises(ValueError, match="line 2: a quotation mark is unclosed"):
        read_corpus(path, chunk_size=1)
    path.write_text("id,text\n1," + "x" * 200, encoding="utf-8")
    with pytest.raises(ValueError, match="line 2: it has more than 100 characters"):
        read_corpus(path, chunk_size=1)
    with pytest.raises(ValueError, match="has changed"):
        list(chunks)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(ValueError, match="only once"):
        read_corpus(tmp_path / "pipe", chunk_size=5)
