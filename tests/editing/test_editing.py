"""What each edit does to names, words and shares, and what it refuses."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from planted import match, plant
from scipy import sparse
from sklearn import decomposition
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from sktopic import LDA, NMF, load, save
from sktopic.editing import add_topics, drop_topics, merge_topics, reduce_topics, split_topic
from sktopic.inspection import (
    assign_topics,
    covariate_effects,
    suggest_edits,
    top_documents,
    topic_table,
)
from sktopic.metrics import make_topic_scorer
from sktopic.plotting import ConvergenceDisplay

CORPUS = plant(n_documents=400, n_topics=5, n_words=150, length=25, alpha=0.03, beta=0.05)
TEXTS = CORPUS.texts
NAMES = list("abcde")


@pytest.fixture(scope="module")
def lda():
    return LDA(5, max_iter=100, random_state=0).fit(TEXTS).set_topic_names(NAMES)


def names(model):
    return model.get_feature_names_out().tolist()


def about(words, n, seed=0):
    rng = np.random.default_rng(seed)
    return [" ".join(rng.choice(words.split(), 12)) for _ in range(n)]


FERRIES, GARDENS = "ferry harbour sails anchor mast keel", "roses spade hedge lawn seeds weeds"


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.data())
def test_any_merges_and_drops_are_one_matrix(lda, data):
    model, members = lda, [[k] for k in range(5)]
    while len(members) > 1 and data.draw(st.booleans()):
        order = data.draw(st.permutations(range(len(members))))
        if data.draw(st.booleans()):
            model = merge_topics(model, [order[:2]])
            members[order[0]] = members[order[0]] + members[order[1]]
        else:
            model = drop_topics(model, [order[1]])
        del members[order[1]]
    theta = lda.transform(TEXTS[:20])
    expected = np.column_stack([theta[:, own].sum(axis=1) for own in members])
    assert_allclose(model.transform(TEXTS[:20]), expected / expected.sum(axis=1, keepdims=True))
    assert names(model) == [NAMES[own[0]] for own in members]
    sizes = lda._topic_sizes
    phi = [sizes[own] @ lda.components_[own] / sizes[own].sum() for own in members]
    assert_allclose(model.components_, phi, rtol=1e-6)


def test_an_edit_changes_neither_the_model_nor_an_earlier_edit():
    model = LDA(3, max_iter=20, random_state=0).fit(TEXTS)
    first = merge_topics(model, [[0, 1]])
    theta, words = first.transform(TEXTS), first.components_.copy()
    split_topic(first, TEXTS, 0).set_topic_names({1: "later"})
    clone(first).set_topic_names({0: "cloned"})
    model.set_params(random_state=1).fit(TEXTS[:50])
    assert_array_equal(first.transform(TEXTS), theta)
    assert_array_equal(first.components_, words)
    assert (names(first), len(first.edits_)) == (["lda0", "lda1"], 1)


def test_names_and_descriptions_follow_their_topics(lda):
    model = merge_topics(lda, []).set_topic_names({0: None})
    model = merge_topics(model.set_topic_descriptions({1: "B", 4: "E"}), [[0, "c"]])
    model = split_topic(drop_topics(model, "d"), TEXTS, "b")
    assert names(model) == ["c", "b 1", "e", "b 2"]
    assert model.topic_descriptions_ == {2: "E"}
    assert model.edits_[1:] == ["Dropped 2 (d).", "Split 1 (b) into 2."]


def test_a_split_recovers_merged_topics(lda):
    split = split_topic(merge_topics(lda, [[0, 1]]), TEXTS, 0)
    order, distances = match(split.components_[[0, 4]], lda.components_[:2])
    assert distances.max() < 0.15
    rows = lda.doc_topic_[:, :2].max(axis=1) > 0.8
    for theta in split.transform(TEXTS), split.doc_topic_:
        found = theta[rows][:, np.array([0, 4])[order]]
        assert_array_equal(found.argmax(axis=1), lda.doc_topic_[rows, :2].argmax(axis=1))


def test_a_split_by_other_documents_keeps_their_shares_and_the_sum_of_the_rest(lda):
    split = split_topic(lda, TEXTS[::-1], 0)
    assert_allclose(split.doc_topic_, split.transform(TEXTS[::-1]))
    assert_allclose(topic_table(split)["share"], topic_table(split, TEXTS)["share"], atol=0.005)


def test_names_stay_distinct_and_may_be_typed_in_any_case(lda):
    model = merge_topics(lda, []).set_topic_names({0: "lda1", 2: None})
    assert names(drop_topics(model, "B")) == ["lda1", "lda1_", "d", "e"]


def test_divergences_and_the_trace_survive_edits(lda):
    added = add_topics(lda, later := TEXTS[:100] + about(FERRIES, 20))
    assert 0 < make_topic_scorer("kl_diversity")(added, later) < np.inf
    line = ConvergenceDisplay.from_estimator(added).ax_.lines[0]
    assert_array_equal(line.get_ydata(), lda.log_likelihood_)


def test_duplicates_and_mixtures_are_suggested_and_reduced(lda):
    assert suggest_edits(lda, TEXTS).empty
    doubled = split_topic(lda, TEXTS, 3)
    assert suggest_edits(doubled, TEXTS)[["kind", "topics"]].values.tolist() == [
        ["duplicate", [3, 5]]
    ]
    assert_allclose(reduce_topics(doubled, TEXTS, 5).transform(TEXTS), lda.transform(TEXTS))
    mixed = suggest_edits(merge_topics(lda, [[1, 2]]), TEXTS)
    assert mixed[["kind", "topics"]].values.tolist() == [["mixture", [1]]]


def test_a_topic_of_unrelated_documents_is_junk():
    texts = TEXTS + about(" ".join(f"stray{i}" for i in range(200)), 80)
    model = LDA(6, max_iter=100, random_state=0).fit(texts)
    junk = [k for k, words in enumerate(model.top_words(1)) if words[0].startswith("stray")]
    assert suggest_edits(model, texts)[["kind", "topics"]].values.tolist() == [["junk", junk]]


def test_documents_of_a_dropped_topic_count_for_no_other(lda):
    dropped, is_gone = drop_topics(lda, [0]), lda.transform(TEXTS)[:, 0] > 0.5
    assert not is_gone[top_documents(dropped, TEXTS, n=400)["row"]].any()
    assert_allclose(
        topic_table(dropped, TEXTS)["share"], dropped.transform(TEXTS)[~is_gone].mean(0)
    )
    assert_allclose(topic_table(dropped)["share"], topic_table(dropped, TEXTS)["share"], atol=0.01)


def test_each_new_subject_becomes_a_topic_and_old_documents_keep_their_shares(lda):
    later = TEXTS[:200] + about(GARDENS, 12) + about(FERRIES, 20)
    added = add_topics(lda, later)
    assert [set(words) for words in added.top_words(6)[5:]] == [
        set(FERRIES.split()),
        set(GARDENS.split()),
    ]
    assert names(added) == [*NAMES, "lda5", "lda6"]
    assert_array_equal(added.transform(TEXTS[200:])[:, :5], lda.transform(TEXTS[200:]))
    unseen = [*about(FERRIES, 5, seed=1), *about(GARDENS, 5, seed=1), "", "zebra quartz"]
    assert assign_topics(added, unseen)["topic"].fillna(-1).tolist() == [5] * 5 + [6] * 5 + [-1] * 2
    assert (topic_table(added)["share"][5:] > 0.015).all()
    assert len(add_topics(added, later).edits_) == 1
    assert len(add_topics(lda, later, 1).components_) == 6


def test_topics_are_added_from_the_new_documents_alone(lda):
    added = add_topics(lda, about(FERRIES, 20))
    assert added.transform(TEXTS)[:, 5].max() == 0
    assert added.transform(about(FERRIES, 5, seed=1))[:, 5].min() > 0.9


def test_copies_of_one_message_and_scattered_misfits_add_nothing(lda):
    strays = about(" ".join(f"stray{i}" for i in range(3000)), 30)
    assert add_topics(lda, TEXTS[:100] + about(FERRIES, 1) * 30 + strays).edits_ == []


def test_counts_may_have_the_old_words_or_all(lda):
    added = add_topics(lda, later := TEXTS[:100] + about(FERRIES, 20))
    counts = CountVectorizer(vocabulary=added.words_).transform(later)
    assert_allclose(added.transform(counts), added.transform(later))
    assert_allclose(added.transform(counts[:100, : len(lda.words_)]), added.transform(later[:100]))


def test_a_pipeline_is_edited_and_learns_new_words(tmp_path):
    pipeline = make_pipeline(CountVectorizer(), LDA(5, max_iter=50, random_state=0)).fit(TEXTS)
    added = add_topics(merge_topics(pipeline, [[0, 1]]), TEXTS[:100] + about(FERRIES, 20))
    save(added, tmp_path / "added.sktopic")
    assert set(load(tmp_path / "added.sktopic").top_words(6)[-1]) == set(FERRIES.split())
    assert_array_equal(added.transform(TEXTS)[:, 1:4], pipeline.transform(TEXTS)[:, 2:])
    fits = (assign_topics(model, TEXTS)["fit"] for model in (added, pipeline))
    assert_allclose(*fits, atol=0.02)


def test_the_steps_before_an_edited_model_are_frozen_too(tmp_path):
    pipeline = make_pipeline(CountVectorizer(), TfidfTransformer(), NMF(5)).fit(TEXTS)
    edited = split_topic(merge_topics(pipeline, [[0, 1]]), TEXTS, 0)
    save(edited, tmp_path / "edited.sktopic")
    refitted = clone(load(tmp_path / "edited.sktopic")).fit(about(FERRIES, 9))
    assert_allclose(refitted.transform(TEXTS)[:, 1:4], pipeline.transform(TEXTS)[:, 2:])


def test_a_stream_keeps_its_shares_over_all_batches():
    order = np.argsort(CORPUS.labels, kind="stable")
    model = LDA(5, max_iter=20, vocabulary=CORPUS.words, random_state=0)
    for rows in np.array_split(order, 3):
        model.partial_fit(CORPUS.counts[rows])
    shares = topic_table(model)["share"].to_numpy()
    merged = topic_table(merge_topics(model, [[0, 4]]))["share"]
    assert_allclose(merged, [shares[0] + shares[4], *shares[1:4]])


@pytest.mark.parametrize("scale", ["auto", "theta"])
def test_the_effect_on_a_merged_topic_is_the_sum_of_its_parts(lda, scale):
    table = pd.DataFrame({"text": TEXTS, "x": CORPUS.theta[:, 0] + np.arange(400) % 3})
    whole, merged = (
        covariate_effects(model, table, "x", scale=scale).query("term == 'x'")
        for model in (lda, merge_topics(lda, [[0, 4]]))
    )
    estimates = whole["estimate"].to_numpy()
    assert_allclose(merged["estimate"], [estimates[0] + estimates[4], *estimates[1:4]])
    assert set(merged["scale"]) == set(whole["scale"])


def test_data_frames_have_the_new_names(lda):
    merged = merge_topics(lda, [[0, 1]]).set_output(transform="pandas")
    assert list(drop_topics(merged, "c").transform(TEXTS[:2])) == ["a", "d", "e"]
    assert isinstance(lda.transform(TEXTS[:2]), np.ndarray)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda m: merge_topics(m, [[0, 5]]), "no topic 5.* from 0 to 4"),
        (lambda m: merge_topics(m, [[0, -1]]), "no topic -1"),
        (lambda m: merge_topics(m, [[0, 1], [1, 2]]), "Topic 1 is in two groups"),
        (lambda m: merge_topics(m, [[2, 2]]), "two topics or more"),
        (lambda m: merge_topics(m, 2), "two topics or more"),
        (lambda m: drop_topics(m, range(5)), "Keep at least one"),
        (lambda m: drop_topics(m, ["z"]), "no topic 'z'"),
        (lambda m: reduce_topics(m, TEXTS, 6), "from 1 to 5"),
        (lambda m: reduce_topics(m, ["", "zebra"], 2), "No document of X has a word"),
        (lambda m: split_topic(m, TEXTS, 0, n=1), "from 2 to 100"),
        (lambda m: split_topic(m, ["", "zebra"], 0), "too few different documents"),
        (
            lambda m: split_topic(m, TEXTS[:1] * 50, int(m.doc_topic_[0].argmax())),
            "too few different",
        ),
        (lambda m: add_topics(m, TEXTS, 3, threshold=0), "Only 0 different"),
        (lambda m: add_topics(m, TEXTS, "all"), "n must be"),
        (lambda m: add_topics(m, []), "no documents"),
        (lambda m: drop_topics(make_pipeline(m, LogisticRegression()), [0]), r"pipeline\[:-1\]"),
        (lambda m: drop_topics(decomposition.NMF(2).fit(np.eye(3)), [0]), "Only sktopic's models"),
        (lambda m: drop_topics(clone(m), [0]), "not fitted"),
    ],
)
def test_bad_edits_are_refused(lda, edit, message):
    with pytest.raises(ValueError, match=message):
        edit(lda)


@pytest.mark.parametrize("X", [[""], ["", "N/A"], ["ferry"], sparse.csr_array((3, 1))])
def test_next_to_nothing_adds_nothing(lda, X):
    X = sparse.csr_array((3, len(lda.words_))) if sparse.issparse(X) else pd.Series(X)
    assert add_topics(lda, X).edits_ == []


def test_the_worst_documents_of_an_old_topic_are_no_new_one(lda):
    drawn = np.random.default_rng(0).choice(lda.words_, (20, 10), p=lda.components_[0])
    later = TEXTS[:200] + [
        " ".join(f"{word} odd{row}x{place} stray{row}x{place}" for place, word in enumerate(words))
        for row, words in enumerate(drawn)
    ]
    assert assign_topics(lda, later)["topic"][200:].isna().all()
    assert add_topics(lda, later).edits_ == []
