import json
import tracemalloc
from itertools import combinations
from math import log

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from sktopic import metrics
from sktopic.metrics import cv_coherence, npmi_coherence, uci_coherence, umass_coherence

T = [text.split() for text in ["a b", "a b", "c d", "c d", "e f"]]
COHERENCES = pytest.mark.parametrize(
    "coherence", [npmi_coherence, uci_coherence, umass_coherence, cv_coherence]
)
DOCUMENTS = st.lists(st.lists(st.sampled_from("abcxy"), max_size=15), max_size=6)
WINDOWS = st.none() | st.integers(2, 8)


def by_brute_force(topic, texts, size):
    windows = [
        set(text[i : i + size] if size else text)
        for text in texts
        for i in range(max(1, len(text) - size + 1) if size else 1)
    ]

    def p(*words):
        return sum(set(words) <= window for window in windows) / len(windows)

    def pmi(a, b):
        return log((p(a, b) + 1e-12) / (p(a) * p(b)))

    def npmi(a, b):
        return 1 if p(a, b) == 1 else pmi(a, b) / -log(p(a, b) + 1e-12)

    pairs = list(combinations(topic, 2))
    profiles = np.array([[npmi(a, b) for b in topic] for a in topic])
    total = profiles.sum(axis=0)
    return {
        npmi_coherence: np.mean([npmi(a, b) for a, b in pairs]),
        uci_coherence: np.mean([pmi(a, b) for a, b in pairs]),
        umass_coherence: np.mean([log((p(a, b) + 1e-12) / p(a)) for a, b in pairs]),
        cv_coherence: np.mean(
            [r @ total / np.linalg.norm(r) / np.linalg.norm(total) for r in profiles]
        ),
    }


@given(DOCUMENTS, WINDOWS)
def test_against_brute_force_and_reversal(texts, size):
    texts = [*texts, list("abc")]
    for coherence, expected in by_brute_force("cab", texts, size).items():
        score = coherence([list("cab")], texts, window_size=size)
        assert score == pytest.approx(expected, abs=1e-9)
        assert coherence([list("cab")], [text[::-1] for text in texts], window_size=size) == score


@pytest.mark.parametrize("number", [0, 1], ids=["BBC_News", "M10"])
@pytest.mark.parametrize("topic_set", ["lda", "never_cooccurring"])
def test_reference_values(shared, number, topic_set):
    corpus = json.loads((shared / "reference/metric_cases.json").read_bytes())["corpora"][number]
    lines = (
        (shared / "data/octis" / corpus["corpus"] / "corpus.tsv").read_text("utf-8").splitlines()
    )
    texts = [line.split("\t")[0].split() for line in lines]
    case = corpus["topic_sets"][topic_set]
    for name, kind, coherence, options in [
        ("c_npmi", "exact", npmi_coherence, {}),
        ("c_npmi", "exact_zero_pairs_minus_one", npmi_coherence, {"epsilon": 0}),
        ("c_npmi_whole_document", "exact", npmi_coherence, {"window_size": None}),
        ("c_uci", "exact", uci_coherence, {}),
        ("u_mass", "exact", umass_coherence, {}),
        ("c_v", "exact", cv_coherence, {}),
    ]:
        expected = case["coherence"][name][kind]
        scores = coherence(case["topics"], texts, average=False, **options)
        assert_allclose(scores, expected["per_topic"], rtol=0, atol=1e-9)
        assert abs(coherence(case["topics"], texts, **options) - expected["mean"]) < 1e-9
    for name, values in case.get("diversity", {}).items():
        function = getattr(metrics, name.removeprefix("pairwise_"))
        assert abs(function(case["topics"]) - values["exact"]) < 1e-9


@COHERENCES
def test_absent_words_are_penalised_and_named(coherence):
    good = coherence([["a", "b"]], T[:-1])
    for topic in ["a", "e"], ["a", "b", "zzz"], ["e", "zzz"]:
        with pytest.warns(UserWarning, match=repr(topic[-1])) as caught:
            score = coherence([topic, topic], T[:-1])
        assert len(caught) == 1
        assert (-1 if coherence in (npmi_coherence, cv_coherence) else log(1e-12)) <= score < good
    with pytest.warns(UserWarning, match="left out"):
        assert coherence([["a", "zzz", "b"]], T[:-1], unknown="drop") == good
    with pytest.raises(ValueError, match="'zzz'"):
        coherence([["a", "zzz"]], T, unknown="raise")
    with pytest.warns(UserWarning, match="zzz"), pytest.raises(ValueError, match="fewer than two"):
        coherence([["a", "zzz"]], T, unknown="drop")


def test_a_pair_in_every_window_scores_one():
    assert npmi_coherence([["a", "b"]], T[:2]) == npmi_coherence([["a", "b"]], T) == 1


def test_each_list_is_cut_to_top_n():
    topics = [["a", "b"], ["c", "d", "a", "a"]]
    assert_array_equal(npmi_coherence(topics, T, top_n=2, average=False), [1, 1])


def test_terms_of_several_words_are_counted():
    texts = [
        ["new", "york", "city"],
        ["york", "new", "city"],
        ["new"],
        ["york"],
        ["new york", "city"],
    ]
    joined = [["ny", "city"], ["city"], [], [], ["ny", "city"]]
    assert npmi_coherence([["new york", "city"]], texts) == npmi_coherence([["ny", "city"]], joined)


@COHERENCES
def test_a_count_matrix_is_counted_by_whole_documents_only(coherence):
    vectorizer = CountVectorizer(analyzer=list)
    X, words = vectorizer.fit_transform(T), vectorizer.get_feature_names_out()
    expected = coherence([list("abc")], T, window_size=None)
    assert coherence([list("abc")], X, vocabulary=words, window_size=None) == expected
    frame = pd.DataFrame(X.toarray(), columns=words)
    assert coherence([list("abc")], frame, window_size=None) == expected
    with pytest.raises(ValueError, match="window_size=None"):
        coherence([list("abc")], X, vocabulary=words, window_size=10)


def test_stored_zeros_and_repeated_entries_are_not_occurrences():
    X = sparse.csr_array(([1, 1, 1, 0, 1], [0, 0, 1, 0, 1], [0, 3, 5]), (2, 2))
    score = umass_coherence([["b", "a"]], X, vocabulary=["a", "b"])
    assert score == umass_coherence([["b", "a"]], [["a", "b"], ["b"]])


@pytest.mark.slow
def test_a_stream_is_read_in_memory_that_does_not_grow():
    documents = [list("abcxy" * 40), list("ab" * 90), list("cx" * 110)]

    def peak(n_copies):
        tracemalloc.start()
        score = npmi_coherence([list("abc")], (d for _ in range(n_copies) for d in documents))
        assert score == pytest.approx(npmi_coherence([list("abc")], documents), abs=1e-14)
        return tracemalloc.get_traced_memory()[1], tracemalloc.stop()

    assert peak(20_000)[0] < 1.2 * peak(4000)[0]


@pytest.mark.slow
def test_memory_is_not_quadratic_in_the_vocabulary():
    words = [f"w{i}" for i in range(50_000)]
    topics = np.reshape(words, (-1, 10)).tolist()
    tracemalloc.start()
    try:
        assert npmi_coherence(topics, topics) == 1
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("topics", "texts", "options", "message"),
    [
        ([["a"] * 10], T, {}, "'a' repeated 10 times"),
        ([["a"]], T, {}, "needs 2"),
        ([], T, {}, "no topics"),
        (["a", "b"], T, {}, r"write \[words\]"),
        ([[("a", 0.5), ("b", 0.5)]], T, {}, "without weights"),
        ([["a", "b"]], ["a b"], {}, "not strings"),
        ([["a", "b"]], iter(["a b"]), {}, "not strings"),
        ([["a", "b"]], [["a", 1]], {}, "must be a string"),
        ([["a", "b"]], [], {}, "no documents"),
        ([["a", "b"]], iter([]), {}, "used up"),
        ([["a", "b"]], np.eye(2), {}, "vocabulary="),
        ([["a", "b"]], T, {"top_n": 1}, "top_n"),
        ([["a", "b"]], T, {"window_size": 0}, "window_size"),
        ([["a", "b"]], T, {"unknown": "ignore"}, "unknown"),
        ([["a", "b"]], T, {"epsilon": 0}, "epsilon"),
    ],
)
def test_bad_input(topics, texts, options, message):
    with pytest.raises(ValueError, match=message):
        uci_coherence(topics, texts, **options)
