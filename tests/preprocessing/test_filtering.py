import numpy as np
import pandas as pd
import polars as pl
import pytest

from sktopic.datasets import read_corpus
from sktopic.preprocessing import TextVectorizer, filter_documents

TABLE = {
    "id": ["a", "b", "c", "d", "e"],
    "text": ["Cats purr softly", "Oh, cats!", "cats  purr SOFTLY", "Dogs bark", "Cows moo"],
    "links": [["b", "c"], ["d"], ["e"], ["c", "a", "elsewhere"], []],
}


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_labels_and_links_stay_aligned(frame):
    table, labels, names = filter_documents(frame(TABLE), np.arange(5), list("vwxyz"), min_words=2)
    assert type(table) is frame
    assert table["id"].to_list() == ["a", "d", "e"]
    assert table["links"].to_list() == [["e"], ["a", "elsewhere"], []]
    assert (labels.tolist(), names) == ([0, 3, 4], ["v", "y", "z"])


def test_links_by_row_number_get_an_id_column():
    table = filter_documents(
        pd.DataFrame({"text": ["", "cats", "dogs"], "links": [[], [2, 0], []]})
    )
    assert table.to_dict("list") == {"text": ["cats", "dogs"], "links": [[2], []], "id": [1, 2]}


def test_rare_words_count():
    texts = [f"apples pears {i}" for i in range(60)] + ["quantum chromodynamics"]
    assert filter_documents(texts) == texts


def test_options():
    texts = TABLE["text"]
    assert filter_documents(texts, min_words=0, drop_duplicates=False) == texts
    assert (
        len(filter_documents(texts, min_words=2, vectorizer=TextVectorizer(stop_words=None))) == 4
    )
    assert filter_documents([["a"], [], ["a"], ["A"]]) == [["a"], ["A"]]
    with pytest.raises(ValueError, match="5 documents, but 2 rows"):
        filter_documents(texts, [1, 2])
    with pytest.raises(ValueError, match="Lower min_words"):
        filter_documents(texts, min_words=9)


def test_bbc_loses_its_duplicates(shared):
    corpus = read_corpus(shared / "data/raw/bbc.jsonl.gz")
    assert 98 <= len(corpus) - len(filter_documents(corpus)) < 110
