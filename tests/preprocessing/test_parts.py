"""Counting a vocabulary in parts gives what one whole fit gives."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sktopic._data import texts as _texts
from sktopic.preprocessing import TextVectorizer, _detection

WORDS = ["new", "york", "city", "hall", "the", "cat", ".", "Köln", "x"]
DOCUMENTS = st.lists(st.lists(st.sampled_from(WORDS), max_size=12), max_size=70)
SETTINGS = st.fixed_dictionaries(
    {
        "phrases": st.booleans(),
        "phrase_min_df": st.integers(1, 3),
        "phrase_threshold": st.sampled_from([-1, 0]),
        "min_df": st.sampled_from(["auto", 2, 0.3]),
        "max_features": st.sampled_from([None, 3]),
        "vocabulary": st.sampled_from([None, ["new_york", "cat"]]),
    }
)


def outcome(fit, corpus):
    try:
        fitted = fit(corpus)
    except ValueError as error:
        return str(error)
    return list(fitted.vocabulary_), [list(p.items()) for p in fitted.phrases_], fitted._spared


@settings(max_examples=60, derandomize=True, deadline=None)
@given(DOCUMENTS, SETTINGS, st.booleans(), st.integers(1, 9))
def test_parts_give_what_the_whole_gives(documents, parameters, raw, n_parts):
    texts = [" ".join(tokens) for tokens in documents] if raw else documents

    def total(function):
        function = pickle.loads(pickle.dumps(function))
        return sum(function(texts[start::n_parts]) for start in range(n_parts))

    whole = outcome(TextVectorizer(**parameters).fit, texts)
    assert outcome(TextVectorizer(**parameters)._fit_in_parts, total) == whole


class Again:
    def __init__(self, make):
        self.make = make

    def __iter__(self):
        return iter(self.make())


def test_streams_of_texts_and_of_tables(monkeypatch):
    monkeypatch.setattr(_texts, "BATCH_SIZE", 100)
    texts = ["New York cats", "dogs in New York", "cats, dogs"] * 6
    tables = [pd.DataFrame({"id": range(6), "text": texts[i : i + 6]}) for i in (0, 6, 12)]
    fit = TextVectorizer(phrases=True).fit
    expected = outcome(fit, texts)
    assert "new_york" in expected[0]
    assert outcome(fit, Again(lambda: texts)) == outcome(fit, Again(lambda: tables)) == expected
    assert list(TextVectorizer().fit(iter(texts)).vocabulary_) == ["cats", "dogs", "new", "york"]


def test_streams_that_will_not_do(monkeypatch):
    monkeypatch.setattr(_texts, "BATCH_SIZE", 1)
    once = iter(["cats and dogs", "birds"])
    with pytest.raises(ValueError, match="can be read only once"):
        TextVectorizer(phrases=True).fit(once)
    with pytest.raises(ValueError, match="had 2 documents, but 0 when it was read again"):
        TextVectorizer(phrases=True).fit(Again(lambda: once))
    with pytest.raises(ValueError, match="Give all the same form"):
        TextVectorizer().fit(iter(["cats", ["dogs"]]))
    with pytest.raises(ValueError, match="starts at document 1"):
        TextVectorizer().fit(iter(["cats", b"dogs"]))


def test_a_stream_is_not_held(monkeypatch):
    monkeypatch.setattr(_texts, "BATCH_SIZE", 10_000)
    monkeypatch.setattr(_detection, "LARGEST_SAMPLE", 20)
    words = [f"word{i}" for i in range(20)]

    def peak(n_documents):
        rng = np.random.default_rng(0)
        stream = Again(lambda: (" ".join(rng.choice(words, 50)) for _ in range(n_documents)))
        tracemalloc.start()
        try:
            TextVectorizer(phrases=True).fit(stream)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(800) < 1.5 * peak(100)
