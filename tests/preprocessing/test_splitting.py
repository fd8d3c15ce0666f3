"""Cutting long documents into passages."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sktopic.datasets import read_corpus
from sktopic.preprocessing import split_documents
from sktopic.preprocessing._breaks import count_words, cut

PIECES = ["word ", "End. ", "Mr. ", "a, ", "\n\n", "\n", " ", "語", "。", "「", "ไทย", "\xa0", '"']
LONG = "One two three four. " * 6


def texts_of(text, max_words):
    return split_documents([text], max_words)["text"].tolist()


@given(st.lists(st.sampled_from([*PIECES, "\x1c"]), max_size=150), st.integers(1, 30))
def test_no_text_is_lost_and_no_passage_is_too_long_or_tiny(pieces, max_words):
    passages = texts_of(text := "".join(pieces), max_words)
    lengths = list(map(count_words, passages))
    assert "".join(passages) == text
    assert max(lengths) <= max_words
    assert len(passages) == 1 or min(lengths) >= max_words / 4
    assert max(len(passage.split()) for passage in passages) <= max_words


@given(st.lists(st.sampled_from([*PIECES, "<p>", "<", "\ud800"]), max_size=150), st.integers(1, 30))
def test_markup_and_broken_characters_are_kept(pieces, max_words):
    assert "".join(cut(text := "".join(pieces), max_words)) == text


@pytest.mark.parametrize(
    "sentence",
    [
        "We thank Mr. Lee and Dr. J. Smith of the U.S. Army today. ",
        "He said that “it is over now, at long last.” ",
        "Am 3. Oktober kamen z. B. viele Gäste, die lange blieben. ",
        "all is in lower case, as people often type it. ",
        "Мы обсудили налоги, цены и новый бюджет страны! ",
        "我们今天讨论了税收，价格和国家的新预算。",
        "彼は「税金は高い、でも必要だ。」",
        "हमने आज कर, कीमतों और बजट पर चर्चा की। ",
        "هل ناقشنا الضرائب، والأسعار والميزانية اليوم؟ ",
        "วันนี้เราพูดถึงภาษีและงบประมาณของประเทศ ",
    ],
)
def test_cuts_fall_between_sentences(sentence):
    passages = texts_of(sentence * 23, 37)
    assert len(passages) > 3
    assert all(passage.replace(sentence, "") == "" for passage in passages)


@pytest.mark.parametrize("mark", ["\n\n", "\r\n\r\n", "\n", "</p><p class='A. B'>"])
def test_a_paragraph_is_preferred_to_a_nearer_sentence(mark):
    first, second = "One two three four. " * 3 + mark, "One two three four. " * 7
    assert texts_of(first + second, 30) == [first, second]


def test_a_wrapped_line_is_not_a_paragraph():
    sentence = "One two three\nFour five six seven. "
    assert all(p.endswith("seven. ") for p in texts_of(sentence * 9, 20))


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame])
def test_passages_keep_their_parents_id_and_columns(kind):
    table = kind({"party": ["a", "b", None], "text": [LONG, "", "Short."], "id": [7, 3, 5]})
    passages = split_documents(table, 12)
    assert type(passages) is kind
    assert list(passages.columns) == ["id", "parent_id", "passage", "party", "text"]
    assert list(passages["id"]) == ["7#0", "7#1", "3#0", "5#0"]
    assert list(passages["parent_id"]) == [7, 7, 3, 5]
    assert list(passages["passage"]) == [0, 1, 0, 0]
    assert list(passages["party"])[:3] == ["a", "a", "b"]
    assert list(passages["text"]) == [LONG[:60], LONG[60:], "", "Short."]
    assert list(table["text"]) == [LONG, "", "Short."]


@pytest.mark.parametrize("form", [list, pd.Series, lambda lists: pl.DataFrame({"words": lists})])
def test_tokens_are_cut_evenly(form):
    passages = split_documents(form([list("abcdefg"), [], list("xy")]), 3)
    assert ["".join(tokens) for tokens in passages["text"]] == ["ab", "cd", "efg", "", "xy"]


def test_the_index_is_no_id_unless_it_is_named_so():
    table = pd.DataFrame({"text": [LONG, "Hi"], 0: pd.Categorical(["x", "y"])}, index=[9, 9])
    passages = split_documents(table, 12)
    assert passages["parent_id"].tolist() == [0, 0, 1]
    assert passages.index.tolist() == [0, 1, 2]
    assert passages[0].dtype == "category"
    named = table.set_axis(pd.Index(["a", "b"], name="id"))
    assert split_documents(named, 12)["parent_id"].tolist() == ["a", "a", "b"]


def test_columns_in_the_way_are_renamed():
    table = pd.DataFrame({"text": [LONG], "parent_id": ["t3_x"], "passage": ["Mark 4"]})
    passages = split_documents(table, 12)
    assert passages.iloc[1, :3].tolist() == ["0#1", 0, 1]
    assert passages.loc[1, ["parent_id_", "passage_"]].tolist() == ["t3_x", "Mark 4"]


def test_links_and_embeddings_are_not_inherited():
    table = pd.DataFrame({"text": [LONG, "Hi"], "links": [[1], []], "embedding": list(np.eye(2))})
    with pytest.warns(UserWarning, match="do not inherit 'embedding', 'links'"):
        assert list(split_documents(table, 12)) == ["id", "parent_id", "passage", "text"]


def test_splitting_twice_keeps_the_first_parent():
    once = split_documents(pd.DataFrame({"id": ["a", "b"], "text": [LONG, LONG]}), 12)
    pd.testing.assert_frame_equal(split_documents(once, 12), once)
    twice = split_documents(once[::-1], 4).sort_values(["parent_id", "passage"])
    assert twice["id"].tolist() == [f"{parent}#{n}" for parent in "ab" for n in range(6)]
    assert "".join(twice["text"]) == 2 * LONG


def test_the_tables_notes_are_copied(tmp_path):
    (path := tmp_path / "a.csv").write_text(f"Key,Speech\nk,{LONG}\n", "utf-8")
    corpus = read_corpus(path, id_column="Key", text_column="Speech")
    passages = split_documents(corpus, 12)
    assert passages.attrs["headings"] == {"text": "Speech"}
    assert passages.attrs["reading"] == corpus.attrs["reading"] | {"split": 12}
    assert "split" not in corpus.attrs["reading"]


def test_no_documents_give_no_passages():
    assert split_documents([]).shape == (0, 4)


@pytest.mark.parametrize(
    ("X", "max_words", "message"),
    [
        ([LONG], 0, "max_words must be a positive integer"),
        (LONG, 5, "single str"),
        (np.eye(3), 5, "holds no text"),
        ([LONG, None], 5, "Document 1 .* missing"),
        (pd.DataFrame({"text": ["a", "b"], "id": [1, 1]}), 5, "2 rows have the id 1"),
        (pd.DataFrame({"text": ["a", "b"], "id": [1, "1"]}), 5, "would have the id '1#0'"),
        (pd.DataFrame({"text": ["a"], "parent_id": [None], "passage": [0]}), 5, "Row 0 lacks"),
    ],
)
def test_bad_input_is_explained(X, max_words, message):
    with pytest.raises(ValueError, match=message):
        split_documents(X, max_words)
