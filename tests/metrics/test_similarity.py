"""Similarity, diversity and stability, against the definitions written as plain loops."""

import json
from itertools import permutations, product
from math import acos, log, pi

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from planted import plant
from scipy.spatial.distance import jensenshannon

from sktopic import LDA
from sktopic.metrics import (
    embedding_coherence,
    embedding_diversity,
    inverted_rbo,
    jaccard_similarity,
    retrieval_scores,
    topic_diversity,
    topic_similarity,
    topic_stability,
)

WORDS = list("abcdefgh")
VECTORS = dict(zip(WORDS, np.random.default_rng(0).normal(size=(8, 4)), strict=True))
TOPICS = st.lists(
    st.lists(st.sampled_from(WORDS), min_size=2, max_size=6, unique=True), min_size=2, max_size=4
)


def cos(u, v):
    return u @ v / np.linalg.norm(u) / np.linalg.norm(v)


def ang(u, v):
    return 1 if np.allclose(u, v) else 1 - acos(cos(u, v)) / pi


def centroid(words):
    return np.mean([VECTORS[word] for word in words], axis=0)


def rank_biased(agreement, p=0.9):
    def measure(a, b):
        n = min(len(a), len(b))
        at = [agreement(a[:d], b[:d]) for d in range(1, n + 1)]
        return (1 - p) * sum(p**d * value for d, value in enumerate(at)) + p**n * at[-1]

    return measure


def greedy(a, b):
    pairs, total = {(u, v): ang(VECTORS[u], VECTORS[v]) for u, v in product(a, b)}, 0
    while pairs:
        u, v = max(pairs, key=pairs.get)
        total += pairs[u, v]
        pairs = {pair: value for pair, value in pairs.items() if pair[0] != u and pair[1] != v}
    return total / len(a)


def modularity(a, b):
    graph = np.array([[ang(VECTORS[u], VECTORS[v]) for v in a + b] for u in a + b])
    side, degrees = np.arange(len(graph)) < len(a), graph.sum(axis=1)
    excess = graph - np.outer(degrees, degrees) / degrees.sum()
    return excess[side[:, None] == side].sum() / degrees.sum()


DEFINITIONS = {
    "jaccard": lambda a, b: len(set(a) & set(b)) / len(set(a) | set(b)),
    "rbo": rank_biased(lambda a, b: len(set(a) & set(b)) / len(a)),
    "wecs": lambda a, b: cos(centroid(a), centroid(b)),
    "weps": lambda a, b: np.mean([cos(VECTORS[u], VECTORS[v]) for u, v in product(a, b)]),
    "werbo_m": rank_biased(greedy),
    "werbo_c": rank_biased(lambda a, b: ang(centroid(a), centroid(b))),
    "wgm": modularity,
}


@pytest.mark.parametrize("metric", DEFINITIONS)
@given(left=TOPICS, right=TOPICS)
def test_similarities_of_word_lists(metric, left, right):
    expected = [[DEFINITIONS[metric](a, b) for b in right] for a in left]
    assert_allclose(topic_similarity(left, right, metric, embeddings=VECTORS), expected, atol=1e-9)


@given(TOPICS)
def test_diversities_are_means_over_pairs(topics):
    def mean(metric):
        return np.mean([DEFINITIONS[metric](a, b) for a, b in permutations(topics, 2)])

    assert inverted_rbo(topics) == pytest.approx(1 - mean("rbo"))
    assert jaccard_similarity(topics) == pytest.approx(mean("jaccard"))
    assert embedding_diversity(topics, VECTORS) == pytest.approx(1 - mean("werbo_m"))
    assert embedding_diversity(topics, VECTORS, metric="wgm") == pytest.approx(mean("wgm"))
    pairs = [topic[:2] for topic in topics]
    expected = len({word for pair in pairs for word in pair}) / (2 * len(pairs))
    assert topic_diversity(topics, top_n=2) == expected
    assert topic_diversity(pairs, average=False).mean() == pytest.approx(expected)


def test_rbo_reference_values(shared):
    cases = json.loads((shared / "reference/metric_cases.json").read_bytes())["rbo_cases"]
    found = [topic_similarity([case["a"]], [case["b"]], p=case["p"]).item() for case in cases]
    assert_allclose(found, [case["exact"] for case in cases], rtol=0, atol=1e-9)


def test_p_may_be_zero_but_not_one():
    assert inverted_rbo([["a", "b"], ["a", "c"]], p=0) == 0
    with pytest.raises(ValueError, match="less than 1"):
        inverted_rbo([["a"], ["b"]], p=1)


def test_similarities_of_distributions():
    a, b = np.random.default_rng(0).dirichlet([0.5] * 8, (2, 3))
    a[0, :4] = 0
    matrix = np.array(list(VECTORS.values()))
    for metric, definition in {
        "cosine": cos,
        "jensen_shannon": lambda u, v: 1 - jensenshannon(u, v, base=2) ** 2,
        "wess": lambda u, v: cos(u @ matrix, v @ matrix),
    }.items():
        found = topic_similarity(a, b, metric, embeddings=VECTORS, vocabulary=WORDS)
        assert_allclose(found, [[definition(u, v) for v in b] for u in a], atol=1e-12)


def test_different_vocabularies_are_matched_by_word():
    left, right = pd.DataFrame({"a": [0.5], "b": [0.5]}), pd.DataFrame({"c": [0.5], "a": [0.5]})
    for metric in "cosine", "jensen_shannon":
        assert topic_similarity(left, right, metric).item() == pytest.approx(0.5)
    with pytest.raises(ValueError, match="2 and 3 words"):
        topic_similarity(np.eye(2), np.eye(3), "cosine")


def test_pmi():
    texts = [["a", "b"], ["a", "b"], ["a", "c"], ["d"]]
    found = topic_similarity([["a", "b"]], [["b"], ["a"]], "pmi", texts=texts)
    assert_allclose(found, [[(log(4 / 3) + log(2)) / 2, log(4 / 3)]])


def test_embedding_coherence():
    plain = {"a": [1, 0], "b": [1, 0], "c": [0, 1]}
    for method, mixed in ("pairwise", 0), ("centroid", 0.5**0.5):
        scores = embedding_coherence([["a", "b"], ["a", "c"]], plain, method=method, average=False)
        assert_allclose(scores, [1, mixed], atol=1e-12)
    expected = np.mean([cos(VECTORS[u], VECTORS[v]) for u, v in permutations(WORDS, 2)])
    assert embedding_coherence([WORDS], VECTORS) == pytest.approx(expected)
    expected = np.mean([cos(VECTORS[word], centroid(WORDS)) for word in WORDS])
    assert embedding_coherence([WORDS], VECTORS, method="centroid") == pytest.approx(expected)
    assert embedding_coherence([["a", "b"]], {"a": [1], "b": [-1]}, method="centroid") == 0


def test_words_without_vectors_are_reported():
    vectors = VECTORS | {"nil": np.zeros(4)}
    with pytest.warns(UserWarning, match=r"2 of 4 words \(50%\).*'zzz', 'nil'"):
        score = embedding_coherence([["a", "zzz", "b", "nil"]], vectors)
    assert score == embedding_coherence([["a", "b"]], vectors)
    with pytest.warns(UserWarning, match="'zzz'"):
        found = topic_similarity([["zzz", "a"]], [["a", "b"]], "werbo_c", embeddings=vectors)
    assert found.item() == pytest.approx(1)
    with pytest.warns(UserWarning, match="zzz"), pytest.raises(ValueError, match="needs 2"):
        embedding_coherence([["a", "zzz"]], vectors)
    with pytest.raises(ValueError, match="zzz"):
        embedding_coherence([["a", "b", "zzz"]], vectors, unknown="raise")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: inverted_rbo([["a"]]), "two topics"),
        (lambda: topic_diversity([["a", "a"]]), "repeated"),
        (lambda: topic_similarity([["a"]], metric="euclid"), "one of"),
        (lambda: topic_similarity([["a"]], metric="cosine"), "not lists of words"),
        (lambda: topic_similarity([["a"]], metric="wecs"), "embeddings="),
        (lambda: topic_similarity([["a"]], metric="pmi"), "texts="),
        (lambda: topic_similarity([["a"]], np.eye(2)), "vocabulary="),
        (lambda: embedding_coherence([WORDS], np.eye(8)), "dict"),
        (lambda: embedding_coherence([["a", "b"]], {"a": [1], "b": [1, 2]}), "equally long"),
        (lambda: embedding_coherence([["a", "b"]], {"a": [1], "b": [np.nan]}), "'b'"),
        (lambda: topic_stability([[["a"]]]), "two runs"),
        (lambda: retrieval_scores(np.eye(2), np.eye(2), k=3), "k must"),
        (lambda: retrieval_scores(np.eye(2), np.eye(2), exclude_self=True), "No pair"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@given(st.lists(st.integers(0, 2), min_size=4, max_size=4), st.integers(1, 4))
def test_ties_in_retrieval_count_as_the_mean_over_orders(scores, k):
    relevant = [True, False, True, False]
    orders = [sorted(order, key=lambda j: -scores[j]) for order in permutations(range(4))]
    hits = np.mean([sum(relevant[j] for j in order[:k]) for order in orders])
    found = retrieval_scores([scores, scores], [relevant, [False] * 4], k)
    assert found == pytest.approx((hits / k, hits / 2, 2 * hits / (k + 2)))


def test_retrieval_can_ignore_the_topic_itself():
    similarity = [[1, 0.8, 0.1], [0.8, 1, 0.9], [0.1, 0.9, 1]]
    relevant = [[0, 1, 0], [1, 0, 0], [0, 0, 0]]
    assert retrieval_scores(similarity, relevant, exclude_self=True) == (0.5, 0.5, 0.5)


@given(TOPICS, TOPICS)
def test_stability_takes_the_best_matching(first, second):
    few, many = sorted([first, second], key=len)
    best = max(sum(map(DEFINITIONS["jaccard"], few, order)) for order in permutations(many))
    assert topic_stability([first, second]) == pytest.approx(best / len(many))
    assert topic_stability([first, second], average=False).sum() == pytest.approx(best)
    assert topic_stability([first, first[::-1], first]) == 1


@pytest.mark.parametrize("metric", ["jaccard", "rbo", "cosine", "jensen_shannon"])
def test_planted_topics_are_more_stable_than_surplus_ones(metric):
    X = plant(n_documents=300, n_words=150, beta=0.3).counts
    right, surplus = (
        topic_stability(
            [LDA(k, max_iter=200, random_state=s).fit(X) for s in range(3)], metric=metric
        )
        for k in (3, 12)
    )
    assert right > 0.85
    assert surplus < right - 0.1
